#pragma once

#include <memory>

#include "read/reader.h"

namespace ticktrail::ftrace {

/// Reads ftrace's text from what another format has unpacked.
std::unique_ptr<Reader> open_text(std::unique_ptr<Input> text, Catalog& catalog);

}  // namespace ticktrail::ftrace
