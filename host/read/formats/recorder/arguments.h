// The arguments of logs and zones, as the recorder's macros store them.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/memory.h"

namespace ticktrail::recorder {

struct Value {
  ticktrail_argument_type type = TICKTRAIL_UINT32;
  /// An integer, extended by its sign; a string's address.
  std::uint64_t bits = 0;
  double real = 0;
  std::string text;
};

/// Reads as many values as both `signature` and `words` have. `format` is empty for a zone.
void read_values(std::uint32_t signature, std::string_view format,
                 std::span<const std::uint32_t> words, std::vector<Value>& values);

/// What printf would print.
std::string format_log(std::string_view format, std::span<const Value> values);

/// The arguments' names, from the spelling of their list.
std::vector<std::string> split_spelling(std::string_view spelling);

}  // namespace ticktrail::recorder
