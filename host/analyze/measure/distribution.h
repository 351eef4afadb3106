#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "model/event.h"

namespace ticktrail {

/// Adds to a total of times that may overlap, and so can pass any bound; it stops at the largest.
inline void accumulate(Nanos& total, Nanos time) {
  total = static_cast<Nanos>(std::min<std::uint64_t>(static_cast<std::uint64_t>(total) + time,
                                                     std::numeric_limits<Nanos>::max()));
}

/// Durations, with exact extremes and total, and percentiles within 0.8%. It takes two bytes a
/// sample until a counter for each bucket in its range is smaller, so rare names cost little.
class Distribution {
 public:
  struct Bucket {
    Nanos value;
    std::uint64_t count;
  };

  /// `at` is when the duration began.
  void add(Nanos duration, Nanos at) {
    if (duration > max_ || count_ == 0) [[unlikely]] {
      max_ = duration;
      max_at_ = at;
    }
    min_ = std::min(min_, duration);
    ++count_;
    accumulate(total_, duration);
    const std::uint32_t bucket = bucket_of(duration);
    if (bucket - first_ < counts_.size()) [[likely]] {
      if (++counts_[bucket - first_] == 0) carry(bucket);
    } else {
      add_outside(bucket);
    }
  }

  std::uint64_t count() const { return count_; }
  Nanos total() const { return total_; }
  Nanos min() const { return count_ == 0 ? 0 : min_; }
  Nanos max() const { return max_; }
  Nanos max_at() const { return max_at_; }
  double mean() const;
  /// The least sample that `share` of the samples do not exceed; 0 if there are none.
  Nanos percentile(double share) const;
  /// How many samples lie in `low`..`high`, to the precision of a bucket.
  std::uint64_t count_between(Nanos low, Nanos high) const;
  /// Those that are not empty, in order. One may come in several parts.
  std::vector<Bucket> buckets() const;

 private:
  static constexpr int kStepBits = 6;  // 64 buckets to each doubling.
  static constexpr std::uint16_t kCarry = 0x8000;

  static std::uint32_t bucket_of(Nanos duration) {
    const auto value = static_cast<std::uint64_t>(duration);
    const auto shift = static_cast<std::uint32_t>(std::bit_width(value >> (kStepBits + 1)));
    return (shift << kStepBits) + static_cast<std::uint32_t>(value >> shift);
  }
  /// Calls `visit` with the number and the count of each bucket, in order, until it gives true.
  template <class Visit>
  void find_bucket(Visit visit) const;
  Nanos middle_of(std::uint32_t bucket) const;
  void add_outside(std::uint32_t bucket);
  void carry(std::uint32_t bucket);

  std::uint64_t count_ = 0;
  Nanos total_ = 0;
  Nanos min_ = std::numeric_limits<Nanos>::max();
  Nanos max_ = 0;
  Nanos max_at_ = 0;
  std::uint32_t first_ = 0;
  /// Of the buckets from `first_` on. They are narrow so that many histograms stay in the cache.
  std::vector<std::uint16_t> counts_;
  /// The bucket of each other sample, and with kCarry of each count that wrapped around.
  absl::InlinedVector<std::uint16_t, 8> outside_;
};

}  // namespace ticktrail
