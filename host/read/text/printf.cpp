#include "read/text/printf.h"

#include <fmt/printf.h>

#include <algorithm>

#include "model/error.h"
#include "model/limits.h"
#include "read/text/scan.h"

namespace ticktrail {

std::string Conversion::print_integer(std::uint64_t bits, std::size_t size) const {
  const std::size_t unused = 64 - 8 * size;
  if (is_one_of("di")) {
    return fmt::sprintf(start + "lld", static_cast<long long>(bits << unused) >> unused);
  }
  return fmt::sprintf(start + "ll" + letter,
                      static_cast<unsigned long long>(bits << unused >> unused));
}

std::string Conversion::print_real(double value) const {
  return fmt::sprintf(start + letter, value);
}

std::string Conversion::print_text(std::string_view text) const {
  return fmt::sprintf(start + 's', std::string(text));
}

std::string format_printf(
    std::string_view format, absl::FunctionRef<std::int32_t()> take_size,
    absl::FunctionRef<std::string(const Conversion&, std::string_view& rest)> print) {
  static constexpr Characters kFlags("-+ #0");
  static constexpr Characters kLengths("hljztLZ");
  const auto take_width = [&] {
    constexpr std::int32_t kWidest = 1024;
    std::int32_t size = 0;
    if (take(format, '*')) {
      size = take_size();
    } else if (const std::string_view digits = take_while(format, is_digit); !digits.empty()) {
      if (!is_number(digits, size)) size = kWidest;
    }
    return std::clamp(size, -kWidest, kWidest);
  };
  std::string text;
  for (std::string_view literal; take_until(format, "%", literal);) {
    text += literal;
    if (text.size() > limits::kLineBytes) {
      throw Error("a message is longer than {} MiB, which is the limit", limits::kLineBytes >> 20);
    }
    Conversion conversion;
    conversion.start = '%' + std::string(take_while(format, kFlags));
    if (const std::int32_t width = take_width(); width != 0) {
      conversion.start += std::to_string(width);
    }
    if (take(format, '.')) {
      // A negative precision counts as none.
      if (const std::int32_t digits = take_width(); digits >= 0) {
        conversion.start += '.' + std::to_string(digits);
      }
    }
    conversion.length = take_while(format, kLengths);
    if (format.empty()) break;
    conversion.letter = format.front();
    format.remove_prefix(1);
    text += conversion.letter == '%' ? "%" : print(conversion, format);
  }
  return text += format;
}

}  // namespace ticktrail
