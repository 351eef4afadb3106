#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ticktrail::ftrace {

struct Field {
  enum class Place : std::uint8_t {
    kFixed,
    kToEnd,     ///< An array of no stated length.
    kLocated,   ///< `__data_loc`: the field holds the length and offset of the data.
    kRelative,  ///< `__rel_loc`: likewise, counted from the field's end.
  };

  std::string_view name;
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
  /// Of an array's element; 0 if the field is one number.
  std::uint32_t element_size = 0;
  Place place = Place::kFixed;
  bool is_signed = false;
  bool is_text = false;
};

/// A `format` file of tracefs, or its `header_page`. Its views are into that text.
struct EventFormat {
  explicit EventFormat(std::string_view text);

  /// Null if there is none.
  const Field* field(std::string_view field_name) const;

  std::string_view name;
  std::uint32_t id = 0;
  std::vector<Field> fields;
  std::string_view print_format;
};

}  // namespace ticktrail::ftrace
