#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "read/formats/perfetto/fields.h"

namespace ticktrail::perfetto {

/// A bundle's switches and wakings, which are stored in columns. Times are differences.
class CompactSched {
 public:
  void read(std::string_view message) {
    names_.clear();
    for (auto& column : columns_) column.clear();
    for (Fields field(message); field.next();) {
      if (field.id() == compact::kInternTable) {
        names_.push_back(field.bytes());
      } else if (field.id() < columns_.size()) {
        field.append_varints(columns_[field.id()]);
      }
    }
    if (switches() != columns_[compact::kSwitchNextPid].size() ||
        wakings() != columns_[compact::kWakingPid].size()) {
      throw protozero::invalid_length_exception();
    }
  }

  std::size_t switches() const { return columns_[compact::kSwitchTimestamp].size(); }
  std::size_t wakings() const { return columns_[compact::kWakingTimestamp].size(); }
  std::uint64_t cell(Field column, std::size_t row) const {
    return row < columns_[column].size() ? columns_[column][row] : 0;
  }
  const std::vector<std::string_view>& names() const { return names_; }
  /// See compact::Name.
  bool is_from_ticktrail() const {
    return names_.size() == 2 && names_[0].empty() && names_[1].empty();
  }

 private:
  std::array<std::vector<std::uint64_t>, compact::kWakingFlags + 1> columns_;
  std::vector<std::string_view> names_;
};

}  // namespace ticktrail::perfetto
