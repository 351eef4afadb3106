// Tells the user where a trace's time came from, and why some of it is in doubt.
#pragma once

#include "format/memory.h"
#include "model/catalog.h"

namespace ticktrail::recorder {

/// Some records were timed by this source.
void describe_clock(Catalog& catalog, wire::ClockSource source);
/// Counts a stretch whose length is not known.
void note_doubt(Catalog& catalog, wire::ClockSource source, bool tick_waited = false);

}  // namespace ticktrail::recorder
