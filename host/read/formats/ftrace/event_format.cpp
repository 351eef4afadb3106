#include "read/formats/ftrace/event_format.h"

#include <algorithm>
#include <bit>

#include "io/line_reader.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

constexpr bool is_word_size(std::uint32_t size) { return size <= 8 && std::has_single_bit(size); }

std::uint32_t attribute(std::string_view line, std::string_view key) {
  std::string_view before;
  std::uint32_t value = 0;
  if (take_until(line, key, before)) take_number(line, value);
  return value;
}

// `char name[16];  offset:8;  size:16;  signed:1;`
Field parse_field(std::string_view line) {
  std::string_view type;
  take_until(line, ";", type);
  Field field{.offset = attribute(line, "offset:"),
              .size = attribute(line, "size:"),
              .is_signed = attribute(line, "signed:") != 0};
  const std::size_t bracket = type.find('[');
  const std::uint32_t count = attribute(type, "[");
  field.name = type.ends_with(']') ? type.substr(0, bracket) : type;
  field.name.remove_prefix(field.name.find_last_of(" *") + 1);

  if (field.size == 4 && type.starts_with("__data_loc")) field.place = Field::Place::kLocated;
  if (field.size == 4 && type.starts_with("__rel_loc")) field.place = Field::Place::kRelative;
  if (field.size == 0) field.place = Field::Place::kToEnd;
  if (bracket == kNowhere && field.place == Field::Place::kFixed && is_word_size(field.size)) {
    return field;
  }
  const bool has_elements = field.place == Field::Place::kFixed && count > 0;
  field.element_size = has_elements && is_word_size(field.size / count) ? field.size / count : 1;
  field.is_text = type.find("char") != kNowhere && type.find("unsigned") == kNowhere &&
                  type.find('*') == kNowhere;
  return field;
}

}  // namespace

EventFormat::EventFormat(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = trimmed(take_line(text));
    if (take(line, "field:")) {
      fields.push_back(parse_field(trimmed(line)));
    } else if (take(line, "name: ")) {
      name = line;
    } else if (take(line, "ID: ")) {
      take_number(line, id);
    } else if (take(line, "print fmt: ")) {
      print_format = line;
    }
  }
}

const Field* EventFormat::field(std::string_view field_name) const {
  const auto found = std::ranges::find(fields, field_name, &Field::name);
  return found != fields.end() ? &*found : nullptr;
}

}  // namespace ticktrail::ftrace
