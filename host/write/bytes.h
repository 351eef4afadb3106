#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <protozero/varint.hpp>
#include <string_view>
#include <type_traits>
#include <vector>

#include "io/output.h"

namespace ticktrail {

/// Output in the making. Unlike a string's, its appends are inlined, and writers do little else.
class Bytes {
 public:
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::string_view view() const { return {storage_.data(), size_}; }
  void clear() { size_ = 0; }

  /// Where up to `count` more bytes can be written. `advance_to` then takes their end.
  char* room(std::size_t count) {
    if (storage_.size() - size_ < count) [[unlikely]] {
      storage_.resize(std::max(size_ + count, size_ + size_ / 2));
    }
    return storage_.data() + size_;
  }
  void advance_to(const char* end) { size_ = end - storage_.data(); }

  Bytes& operator<<(std::string_view text) {
    advance_to(std::copy(text.begin(), text.end(), room(text.size())));
    return *this;
  }
  Bytes& operator<<(char letter) { return raw(letter); }
  /// In decimal; a real number with the fewest digits that read back the same.
  template <class Number>
  requires std::is_arithmetic_v<Number> Bytes& operator<<(Number number) {
    char* start = room(32);
    advance_to(std::to_chars(start, start + 32, number).ptr);
    return *this;
  }
  /// `number` divided by ten to the power of `decimals`, exactly.
  Bytes& fixed_point(std::uint64_t number, int decimals) {
    std::uint64_t scale = 1;
    for (int digit = 0; digit < decimals; ++digit) scale *= 10;
    *this << number / scale << scale + number % scale;
    storage_[size_ - decimals - 1] = '.';
    return *this;
  }

  /// Each value as it lies in memory.
  template <class... Values>
  Bytes& raw(const Values&... values) {
    static_assert(std::endian::native == std::endian::little);
    char* next = room((sizeof values + ...));
    ((std::memcpy(next, &values, sizeof values), next += sizeof values), ...);
    advance_to(next);
    return *this;
  }
  template <class Value>
  void overwrite(std::size_t offset, const Value& value) {
    std::memcpy(&storage_[offset], &value, sizeof value);
  }
  Bytes& varint(std::uint64_t number) {
    char* start = room(protozero::max_varint_length);
    advance_to(start + protozero::add_varint_to_buffer(start, number));
    return *this;
  }
  /// Adds `filler` until the size is `size`.
  Bytes& pad_to(std::size_t size, char filler) {
    if (size > size_) advance_to(std::fill_n(room(size - size_), size - size_, filler));
    return *this;
  }

  void drain(const Sink& sink) {
    sink(view());
    clear();
  }
  void drain_if_large(const Sink& sink) {
    if (size_ >= (256 << 10)) drain(sink);
  }

 private:
  std::vector<char> storage_;
  std::size_t size_ = 0;
};

/// The element at `index`, which is made if need be.
template <class Row>
[[gnu::always_inline]] inline Row& grown(std::vector<Row>& table, std::size_t index) {
  if (index >= table.size()) [[unlikely]] {
    table.resize(index + 1);
  }
  return table[index];
}

}  // namespace ticktrail
