#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <string>
#include <string_view>

#include "read/formats/ftrace/ring_page.h"

namespace ticktrail::ftrace {

/// The strings that records refer to by address, from tracefs's `printk_formats`.
absl::flat_hash_map<std::uint64_t, std::string> parse_printk_formats(std::string_view text);

/// Prints what `trace_printk` packed. `function_at` names an address.
std::string format_printk(std::string_view format, std::string_view arguments,
                          const PageLayout& layout,
                          const std::function<std::string(std::uint64_t)>& function_at);

}  // namespace ticktrail::ftrace
