// What printf would print, for arguments that come from a trace.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace ticktrail {

/// One conversion of a format, such as `%-8.3lld`.
struct Conversion {
  /// Up to the length: `%-8.3`.
  std::string start;
  std::string_view length;
  char letter = 0;

  bool is_one_of(std::string_view letters) const {
    return letters.find(letter) != std::string_view::npos;
  }
  bool is_integer() const { return is_one_of("diuoxX"); }
  /// 1 for `hh` and 2 for `h`, or else `otherwise`.
  std::size_t short_size(std::size_t otherwise) const {
    return length == "hh" ? 1 : length == "h" ? 2 : otherwise;
  }

  /// Of the low `size` bytes of `bits`. The letter is that of an integer.
  std::string print_integer(std::uint64_t bits, std::size_t size) const;
  /// The letter is that of a floating-point number.
  std::string print_real(double value) const;
  /// With the width and the precision, whatever the letter.
  std::string print_text(std::string_view text) const;
};

/// `take_size` gives the argument of a `*`. `print` takes the argument of any conversion but `%%`,
/// and may take more off the `rest` of the format. Throws Error if the result is past the limit.
std::string format_printf(
    std::string_view format, absl::FunctionRef<std::int32_t()> take_size,
    absl::FunctionRef<std::string(const Conversion&, std::string_view& rest)> print);

}  // namespace ticktrail
