// What terminals and web pages add to a text.
#pragma once

#include <string>
#include <string_view>

namespace ticktrail {

/// A byte that neither a text nor a terminal's log of it holds.
constexpr bool is_binary(char each) {
  return static_cast<unsigned char>(each) < ' ' &&
         std::string_view("\a\b\t\n\f\r\x1b").find(each) == std::string_view::npos;
}

/// `line` with no colour or cursor codes, and with spaces for no-break spaces. It may be put in
/// `storage`.
std::string_view plain_text(std::string_view line, std::string& storage);

}  // namespace ticktrail
