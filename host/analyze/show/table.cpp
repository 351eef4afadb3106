#include "analyze/show/table.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "analyze/show/short_names.h"

namespace ticktrail {
namespace {

/// Higher for a worse value; none for text and for what is not known.
std::optional<double> badness_of(const Field& field) {
  return std::visit(
      [&]<class Type>(const Type& value) -> std::optional<double> {
        if constexpr (std::is_arithmetic_v<Type>) {
          const auto number = static_cast<double>(value);
          if (!std::isnan(number)) return field.less_is_worse ? -number : number;
        }
        return std::nullopt;
      },
      field.value);
}

bool measures_something(const Field& field) {
  return !field.heading.empty() && (field.unit == Unit::kCount || field.unit == Unit::kDuration ||
                                    field.unit == Unit::kShare || field.unit == Unit::kChange);
}

std::set<std::size_t> rows_to_show(const Table& table, std::size_t rows) {
  std::set<std::size_t> chosen;
  for (std::size_t row = 0; row < std::min(rows, table.size); ++row)
    chosen.insert(chosen.end(), row);
  if (table.size <= rows) return chosen;
  const std::size_t per_column = std::max<std::size_t>(rows / 25, 1);
  std::map<std::size_t, std::set<std::pair<double, std::size_t>>> worst;
  for (std::size_t row = 0; row < table.size; ++row) {
    const Record record = table.row(row);
    for (std::size_t column = 0; column < record.size(); ++column) {
      const std::optional<double> badness = badness_of(record[column]);
      if (!badness || !measures_something(record[column])) continue;
      auto& kept = worst[column];
      const std::pair entry(-*badness, row);
      if (kept.size() < per_column || entry < *kept.rbegin()) kept.insert(entry);
      if (kept.size() > per_column) kept.erase(std::prev(kept.end()));
    }
  }
  for (const auto& [column, kept] : worst) {
    for (const auto& [goodness, row] : kept) chosen.insert(row);
  }
  return chosen;
}

void shorten_column(std::vector<Record>& records, std::size_t column, std::size_t width) {
  std::vector<std::string*> cells;
  std::vector<std::string> texts;
  for (Record& record : records) {
    auto* text = std::get_if<std::string>(&record[column].value);
    if (text == nullptr || text->size() <= width) continue;
    cells.push_back(text);
    texts.push_back(*text);
  }
  texts = short_names(texts, width);
  for (std::size_t index = 0; index < cells.size(); ++index)
    *cells[index] = std::move(texts[index]);
}

Table with_rows(const Table& table, std::vector<std::size_t> rows) {
  return make_table(table.key, table.title, std::move(rows), table.row);
}

std::string column_name(std::string_view text) {
  const std::string name =
      absl::StrReplaceAll(absl::AsciiStrToLower(std::string(text)), {{" ", "_"}, {"-", "_"}});
  return name.ends_with("_ns") ? name.substr(0, name.size() - 3) : name;
}

}  // namespace

Table filtered(const Table& table, const std::function<bool(const Record&)>& keeps) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < table.size; ++row) {
    if (keeps(table.row(row))) rows.push_back(row);
  }
  return with_rows(table, std::move(rows));
}

std::optional<std::size_t> find_column(const Record& record, std::string_view column) {
  const std::string wanted = column_name(column);
  for (std::size_t index = 0; index < record.size(); ++index) {
    const Field& field = record[index];
    if (column_name(field.key) == wanted || column_name(field.heading) == wanted) return index;
  }
  return std::nullopt;
}

std::optional<Table> sorted_by(const Table& table, std::string_view column) {
  const auto index = table.size > 0 ? find_column(table.row(0), column) : std::nullopt;
  if (!index) return std::nullopt;
  std::vector<std::pair<double, std::string>> keys;
  for (std::size_t row = 0; row < table.size; ++row) {
    const Field field = table.row(row)[*index];
    const auto* text = std::get_if<std::string>(&field.value);
    // Times and ids are no worse for being later or higher.
    const double sign = field.unit == Unit::kMoment || field.unit == Unit::kIdentity ? 1 : -1;
    const std::optional<double> badness = badness_of(field);
    keys.emplace_back(badness           ? sign * *badness
                      : text != nullptr ? 0
                                        : HUGE_VAL,
                      text != nullptr ? *text : "");
  }
  std::vector<std::size_t> rows(table.size);
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  std::ranges::stable_sort(rows, [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
  return with_rows(table, std::move(rows));
}

std::vector<Record> records_to_show(const Table& table, std::size_t rows, std::size_t width) {
  std::vector<Record> records;
  for (const std::size_t row : rows_to_show(table, rows)) records.push_back(table.row(row));
  for (auto column = records.empty() ? 0 : std::ssize(records.front()); column-- > 0;) {
    const auto says_nothing = [&](const Record& record) {
      return record[column].heading.empty() || record[column].value.index() == 0;
    };
    const bool has_names = records.front()[column].key != "text";
    if (has_names) shorten_column(records, static_cast<std::size_t>(column), width);
    if (!std::ranges::all_of(records, says_nothing)) continue;
    for (Record& record : records) record.erase(record.begin() + column);
  }
  return records;
}

std::string text_of(const Field& field, const Words& words) {
  return std::visit(
      [&]<class Type>(const Type& value) -> std::string {
        if constexpr (std::is_same_v<Type, std::monostate>) {
          return "-";
        } else if constexpr (std::is_same_v<Type, double>) {
          if (field.unit == Unit::kChange) return fmt::format("{:+.1f}%", value * 100);
          return field.unit == Unit::kShare ? percent(value) : fmt::format("{:.9g}", value);
        } else if constexpr (std::is_same_v<Type, std::int64_t>) {
          if (field.unit == Unit::kIdentity) return identity(value);
          if (field.unit == Unit::kDuration) return words.duration(value);
          if (field.unit == Unit::kMoment) return words.moment(words.origin() + value);
          return field.unit == Unit::kCount && value >= 0 ? grouped(value) : std::to_string(value);
        } else if constexpr (std::is_same_v<Type, std::uint64_t>) {
          return field.unit == Unit::kCount ? grouped(value) : std::to_string(value);
        } else if constexpr (std::is_same_v<Type, std::vector<std::string>>) {
          return value.empty() ? "-" : absl::StrJoin(value, " > ");
        } else {
          return fmt::format("{}", value);
        }
      },
      field.value);
}

}  // namespace ticktrail
