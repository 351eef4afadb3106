#include "read/formats/ftrace/printk.h"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "io/line_reader.h"
#include "read/text/printf.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

// Each number is aligned to its size, or to four bytes if it is larger. Strings lie in place.
class Packed {
 public:
  Packed(std::string_view bytes, ByteOrder order) : bytes_(bytes), order_(order) {}

  std::uint64_t number(std::size_t size) {
    const std::size_t alignment = std::min<std::size_t>(size, 4);
    offset_ = (offset_ + alignment - 1) / alignment * alignment + size;
    return offset_ <= bytes_.size() ? order_.read(bytes_.data() + offset_ - size, size) : 0;
  }
  std::string text() {
    const std::string_view rest = bytes_.substr(std::min(offset_, bytes_.size()));
    const std::string_view found = rest.substr(0, rest.find('\0'));
    offset_ += found.size() + 1;
    return std::string(found);
  }

 private:
  std::string_view bytes_;
  ByteOrder order_;
  std::size_t offset_ = 0;
};

bool is_among(char each, std::string_view set) { return set.find(each) != kNowhere; }

}  // namespace

absl::flat_hash_map<std::uint64_t, std::string> parse_printk_formats(std::string_view text) {
  absl::flat_hash_map<std::uint64_t, std::string> formats;
  while (!text.empty()) {
    std::string_view line = take_line(text);
    std::uint64_t address = 0;
    if (take(line, "0x") && take_number(line, address, 16) && take(line, " : \"")) {
      formats[address] = absl::StrReplaceAll(std::string(line.substr(0, line.rfind('"'))),
                                             {{"\\n", "\n"}, {"\\t", "\t"}, {"\\\"", "\""}});
    }
  }
  return formats;
}

std::string format_printk(std::string_view format, std::string_view arguments,
                          const PageLayout& layout,
                          const std::function<std::string(std::uint64_t)>& function_at) {
  Packed packed(arguments, layout.order);
  const auto print = [&](Conversion conversion, std::string_view& rest) -> std::string {
    if (conversion.is_integer()) {
      const std::string_view length = conversion.length;
      const std::size_t size =
          conversion.short_size(length.empty()                    ? 4
                                : length == "ll" || length == "L" ? 8
                                                                  : layout.long_size);
      return conversion.print_integer(packed.number(size), size);
    }
    if (conversion.letter == 's') return conversion.print_text(packed.text());
    if (conversion.letter == 'c') {
      return conversion.print_text(std::string(1, static_cast<char>(packed.number(1))));
    }
    if (conversion.letter != 'p') return {conversion.letter};
    // What a pointer points to, such as an IP address, was printed when it was recorded.
    const auto kind = take_while(rest, [](char each) { return is_word(each) && each != '_'; });
    if (kind.empty() || is_among(kind.front(), "xKe")) {
      conversion.letter = 'x';
      return conversion.print_integer(packed.number(layout.long_size), layout.long_size);
    }
    return conversion.print_text(is_among(kind.front(), "sSfF")
                                     ? function_at(packed.number(layout.long_size))
                                     : packed.text());
  };
  return format_printf(
      format, [&] { return static_cast<std::int32_t>(packed.number(4)); }, print);
}

}  // namespace ticktrail::ftrace
