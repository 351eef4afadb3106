// ESP-IDF's OpenOCD saves a file for each core of a chip.
#pragma once

#include <memory>

#include "io/input.h"

namespace ticktrail::systemview {

/// If the two are the files of one recording, an input that holds both cores; else null.
std::unique_ptr<Input> join_cores(Input& first, Input& second);

}  // namespace ticktrail::systemview
