// Takes the next piece off the front of a text. Each leaves the text alone when it returns false.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <cstring>
#include <limits>
#include <string_view>

#include "model/event.h"

namespace ticktrail {

inline constexpr std::size_t kNowhere = std::string_view::npos;

constexpr bool is_digit(char each) { return each >= '0' && each <= '9'; }
constexpr bool is_space(char each) { return each == ' ' || each == '\t'; }

/// A set of characters that costs one load to test.
class Characters {
 public:
  constexpr explicit Characters(std::string_view members, bool and_words = false) {
    for (std::size_t code = 0; code < has_.size(); ++code) {
      const auto each = static_cast<char>(code);
      has_[code] = members.find(each) != kNowhere ||
                   (and_words && (is_digit(each) || each == '_' ||
                                  ((each | 0x20) >= 'a' && (each | 0x20) <= 'z')));
    }
  }
  constexpr bool operator()(char each) const { return has_[static_cast<unsigned char>(each)]; }

 private:
  std::array<bool, 256> has_{};
};

inline constexpr Characters is_word("", true);
inline constexpr Characters is_word_or_dot(".", true);

template <class Test>
std::string_view take_while(std::string_view& text, const Test& test) {
  std::size_t count = 0;
  while (count < text.size() && test(text[count])) ++count;
  const std::string_view taken(text.data(), count);
  text.remove_prefix(count);
  return taken;
}

/// Returns how many there were.
inline std::size_t skip_spaces(std::string_view& text) {
  return take_while(text, [](char each) { return is_space(each); }).size();
}

inline std::string_view take_word(std::string_view& text) { return take_while(text, is_word); }

inline std::string_view trimmed(std::string_view text) {
  skip_spaces(text);
  while (!text.empty() && (is_space(text.back()) || text.back() == '\n')) text.remove_suffix(1);
  return text;
}

inline bool take(std::string_view& text, char prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(1);
  return true;
}

/// Where the prefix is a literal, this becomes a comparison of a word or two.
[[gnu::always_inline]] inline bool take(std::string_view& text, std::string_view prefix) {
  if (text.size() < prefix.size() ||
      (!prefix.empty() && std::memcmp(text.data(), prefix.data(), prefix.size()) != 0)) {
    return false;
  }
  text.remove_prefix(prefix.size());
  return true;
}

/// Takes all up to the first `end`, and that too.
inline bool take_until(std::string_view& text, std::string_view end, std::string_view& taken) {
  const std::size_t place = text.find(end);
  if (place == kNowhere) return false;
  taken = text.substr(0, place);
  text.remove_prefix(place + end.size());
  return true;
}

template <class Integer>
[[gnu::always_inline]] inline bool take_number(std::string_view& text, Integer& number,
                                               int base = 10) {
  // Nearly every number is too short to overflow, and is read in half the time without the checks.
  if (base == 10) {
    std::uint64_t value = 0;
    std::size_t count = 0;
    for (; count < text.size() && is_digit(text[count]); ++count) {
      value = 10 * value + static_cast<unsigned>(text[count] - '0');
    }
    if (count > 0 && count <= std::numeric_limits<Integer>::digits10) [[likely]] {
      number = static_cast<Integer>(value);
      text.remove_prefix(count);
      return true;
    }
  }
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc()) return false;
  text.remove_prefix(end - text.data());
  return true;
}

/// Whether all of `text` is one number.
template <class Integer>
bool is_number(std::string_view text, Integer& number, int base = 10) {
  return take_number(text, number, base) && text.empty();
}

/// Takes `12` or `12.345` as a count of units of 10 to the power of -`kPlaces`, below kMaxTime.
template <std::size_t kPlaces>
bool take_decimal(std::string_view& text, std::int64_t& value) {
  constexpr std::array<std::uint64_t, 10> kPowers{
      1, 10, 100, 1000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};
  std::uint64_t whole = 0;
  std::string_view rest = text;
  if (!take_number(rest, whole) || whole >= kMaxTime / kPowers[kPlaces]) return false;
  std::uint64_t fraction = 0;
  std::size_t places = 0;
  for (const bool more = take(rest, '.'); more && !rest.empty() && is_digit(rest.front());
       rest.remove_prefix(1)) {
    if (places == kPlaces) continue;
    fraction = 10 * fraction + (rest.front() - '0');
    ++places;
  }
  value =
      static_cast<std::int64_t>(whole * kPowers[kPlaces] + fraction * kPowers[kPlaces - places]);
  text = rest;
  return true;
}

}  // namespace ticktrail
