#include "read/formats/recorder/arguments.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <bit>

#include "read/text/printf.h"

namespace ticktrail::recorder {
namespace {

std::uint64_t take_bits(std::span<const std::uint32_t>& words, std::size_t count) {
  const std::uint64_t bits = words[0] | (count == 2 ? std::uint64_t{words[1]} << 32 : 0);
  words = words.subspan(count);
  return bits;
}

bool take_text(std::span<const std::uint32_t>& words, std::string& text) {
  if (words.empty()) return false;
  const std::size_t length = words[0] & (TICKTRAIL_STRING_CUT - 1);
  if (length / 4 >= words.size()) return false;
  text.assign(reinterpret_cast<const char*>(words.data()) + 1, length);
  if ((words[0] & TICKTRAIL_STRING_CUT) != 0) text += "\u2026";
  words = words.subspan(length / 4 + 1);
  return true;
}

std::string print(const Conversion& conversion, const Value& value) {
  const bool wide = value.type != TICKTRAIL_INT32 && value.type != TICKTRAIL_UINT32;
  if (conversion.is_integer()) {
    return conversion.print_integer(value.bits, conversion.short_size(wide ? 8 : 4));
  }
  if (conversion.is_one_of("fFeEgGaA")) return conversion.print_real(value.real);
  switch (conversion.letter) {
    case 'p':
      return conversion.print_text(
          fmt::format("{:#x}", wide ? value.bits : value.bits & UINT32_MAX));
    case 'c': return conversion.print_text(std::string(1, static_cast<char>(value.bits)));
    case 's': return conversion.print_text(value.text);
    default: return "?";
  }
}

}  // namespace

void read_values(std::uint32_t signature, std::string_view format,
                 std::span<const std::uint32_t> words, std::vector<Value>& values) {
  values.clear();
  for (; signature % 8 != 0; signature /= 8) {
    Value value{static_cast<ticktrail_argument_type>(signature % 8)};
    const bool is_string = value.type == TICKTRAIL_STRING;
    const bool narrow = value.type <= TICKTRAIL_UINT32 || value.type == TICKTRAIL_FLOAT;
    if (!is_string || format.find('p') != std::string_view::npos) {
      if (words.size() < (narrow ? 1U : 2U)) return;
      value.bits = take_bits(words, narrow ? 1 : 2);
    }
    if (is_string && !take_text(words, value.text)) return;
    const auto low = static_cast<std::uint32_t>(value.bits);
    if (value.type == TICKTRAIL_INT32) value.bits = static_cast<std::int32_t>(low);
    value.real = narrow ? double{std::bit_cast<float>(low)} : std::bit_cast<double>(value.bits);
    values.push_back(std::move(value));
  }
}

std::string format_log(std::string_view format, std::span<const Value> values) {
  auto next = values.begin();
  std::string message = format_printf(
      format, [&] { return next != values.end() ? static_cast<std::int32_t>(next++->bits) : 0; },
      [&](const Conversion& conversion, std::string_view& /*rest*/) {
        return next != values.end() ? print(conversion, *next++) : "?";
      });
  // A log line ends by itself.
  message.erase(message.find_last_not_of("\r\n") + 1);
  return message;
}

std::vector<std::string> split_spelling(std::string_view spelling) {
  std::vector<std::string> names(1);
  int depth = 0;
  bool quoted = false;
  for (const char next : spelling) {
    if (next == '"') quoted = !quoted;
    if (!quoted) depth += next == '(' ? 1 : next == ')' ? -1 : 0;
    if (next == ',' && depth == 0 && !quoted) {
      names.emplace_back();
    } else {
      names.back() += next;
    }
  }
  for (std::string& name : names) absl::StripAsciiWhitespace(&name);
  return names;
}

}  // namespace ticktrail::recorder
