#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>

#include "format/memory.h"

namespace ticktrail::recorder {

/// The recorder numbers every trigger of a boot, so the numbers that no record has are those of the
/// triggers that it could not record.
class TriggerCount {
 public:
  void add_record(std::uint32_t number) {
    const std::int64_t whole = widen(number);
    first_ = std::min(first_.value_or(whole), whole);
    ++records_;
  }
  /// A stopped recorder has sent all that it had, and this was its last trigger.
  void add_last(std::uint32_t number) {
    widen(number);
    has_stopped_ = true;
  }

  /// How many have been missed since the last call. Those before the first record are not counted.
  std::uint32_t take_missed() {
    const std::int64_t missed = last_.value_or(0) - (first_.value_or(1) - 1) - records_;
    if (!has_stopped_ || missed <= told_) return 0;
    return static_cast<std::uint32_t>(missed - std::exchange(told_, missed));
  }

 private:
  /// Cores take turns at sending, so one's status or records may come before a whole ring of
  /// another's with lower numbers.
  static constexpr std::int64_t kMostOvertaking = 1 << 19;

  std::int64_t widen(std::uint32_t number) {
    const std::int64_t least = last_.value_or(number) - kMostOvertaking;
    const std::int64_t whole = least + ((number - least) & wire::kLastTrigger);
    last_ = std::max(last_.value_or(whole), whole);
    return whole;
  }

  std::optional<std::int64_t> first_;
  std::optional<std::int64_t> last_;
  std::int64_t records_ = 0;
  std::int64_t told_ = 0;
  bool has_stopped_ = false;
};

}  // namespace ticktrail::recorder
