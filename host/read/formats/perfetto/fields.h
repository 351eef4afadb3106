#pragma once

#include <bit>
#include <cstdint>
#include <protozero/pbf_reader.hpp>
#include <string_view>

#include "format/perfetto.h"

namespace ticktrail::perfetto {

/// The fields of a message. One of an unexpected wire type reads as 0 or empty. Throws
/// protozero::exception where the bytes are not a message.
class Fields {
 public:
  explicit Fields(std::string_view message) : reader_(message.data(), message.size()) {}

  bool next() {
    if (!reader_.next()) return false;
    id_ = reader_.tag();
    number_ = 0;
    bytes_ = {};
    switch (reader_.wire_type()) {
      case protozero::pbf_wire_type::varint: number_ = reader_.get_uint64(); break;
      case protozero::pbf_wire_type::fixed64: number_ = reader_.get_fixed64(); break;
      case protozero::pbf_wire_type::fixed32: number_ = reader_.get_fixed32(); break;
      default: {
        const protozero::data_view view = reader_.get_view();
        bytes_ = {view.data(), view.size()};
      }
    }
    return true;
  }

  bool is_bytes() const { return bytes_.data() != nullptr; }
  std::uint64_t number() const { return number_; }
  std::int64_t integer() const { return static_cast<std::int64_t>(number_); }
  double real() const { return std::bit_cast<double>(number_); }
  std::string_view bytes() const { return bytes_; }

  /// Appends the numbers of a repeated field, packed or not.
  template <class Numbers>
  void append_varints(Numbers& numbers) const {
    if (!is_bytes()) return numbers.push_back(number_);
    const char* const end = bytes_.data() + bytes_.size();
    for (const char* at = bytes_.data(); at != end;) {
      numbers.push_back(protozero::decode_varint(&at, end));
    }
  }
  template <class Numbers>
  void append_fixed64s(Numbers& numbers) const {
    if (!is_bytes()) return numbers.push_back(number_);
    for (std::size_t at = 0; at + 8 <= bytes_.size(); at += 8) {
      numbers.push_back(*protozero::const_fixed_iterator<std::uint64_t>(&bytes_[at]));
    }
  }

  Field id() const { return id_; }

 private:
  protozero::pbf_reader reader_;
  Field id_ = 0;
  std::uint64_t number_ = 0;
  std::string_view bytes_;
};

/// The last value of one field, or 0.
inline std::uint64_t number_in(std::string_view message, Field id) {
  std::uint64_t number = 0;
  for (Fields field(message); field.next();) {
    if (field.id() == id) number = field.number();
  }
  return number;
}

inline std::int64_t integer_in(std::string_view message, Field id) {
  return static_cast<std::int64_t>(number_in(message, id));
}

/// The first value of one field, or empty.
inline std::string_view bytes_in(std::string_view message, Field id) {
  for (Fields field(message); field.next();) {
    if (field.id() == id) return field.bytes();
  }
  return {};
}

}  // namespace ticktrail::perfetto
