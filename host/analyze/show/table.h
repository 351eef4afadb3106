// Results as named, typed values, so that JSON, the terminal and the page all show the same ones.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "analyze/measure/number.h"
#include "analyze/measure/words.h"

namespace ticktrail {

/// The first alternative is for what is not known.
using Value = std::variant<std::monostate, bool, std::int64_t, std::uint64_t, double, std::string,
                           std::vector<std::string>>;

inline Value value_of(const Number& number) {
  return std::visit([](auto value) { return Value(value); }, number);
}

inline Value stated(std::int64_t value) { return value == kUnstated ? Value() : value; }

enum class Unit : std::uint8_t {
  kText,
  kNumber,
  kIdentity,
  kCount,
  kDuration,
  kMoment,  ///< Counted from the trace's start.
  kShare,
  kChange,  ///< A share, with its sign.
};

struct Field {
  std::string_view key;
  /// Empty for a field that only JSON has.
  std::string_view heading;
  Unit unit = Unit::kText;
  Value value;
  bool less_is_worse = false;
};

inline constexpr bool kLessIsWorse = true;

using Record = std::vector<Field>;

/// Rows are made on demand, since there may be millions. They all have the same fields.
struct Table {
  std::string_view key;
  std::string_view title;
  std::size_t size = 0;
  std::function<Record(std::size_t)> row;
};

template <class Item, class Describe>
Table make_table(std::string_view key, std::string_view title, std::vector<Item> items,
                 const Describe& describe) {
  const auto kept = std::make_shared<std::vector<Item>>(std::move(items));
  return {key, title, kept->size(),
          [kept, describe](std::size_t index) -> Record { return describe((*kept)[index]); }};
}

/// The rows of which `keeps` is true.
Table filtered(const Table& table, const std::function<bool(const Record&)>& keeps);

/// The index of the field with this key or heading, in any case and with or without its `_ns`.
std::optional<std::size_t> find_column(const Record& record, std::string_view column);

/// The worst first, or text in alphabetical order. None if the table has no such column.
std::optional<Table> sorted_by(const Table& table, std::string_view column);

/// The first `rows` rows and, of the others, the worst in each column, so that cutting a table
/// hides no extreme. They have only the fields with a heading and a value in some row, and no name
/// is much longer than `width`.
std::vector<Record> records_to_show(const Table& table, std::size_t rows, std::size_t width);

/// The value as people read it; not yet safe to show.
std::string text_of(const Field& field, const Words& words);

}  // namespace ticktrail
