#include "analyze/measure/distribution.h"

#include <cmath>

namespace ticktrail {
namespace {

using Samples = absl::InlinedVector<std::uint16_t, 256>;

}  // namespace

void Distribution::add_outside(std::uint32_t bucket) {
  outside_.push_back(static_cast<std::uint16_t>(bucket));
  const std::uint32_t first = bucket_of(min_);
  const std::size_t width = bucket_of(max_) - first + 1;
  if (outside_.size() <= 8 || outside_.size() * 2 < width - counts_.size()) return;
  std::vector<std::uint16_t> counts(width);
  if (!counts_.empty()) std::ranges::copy(counts_, counts.begin() + (first_ - first));
  counts_ = std::move(counts);
  first_ = first;
  // No bucket outside has as many samples as would wrap its count.
  const auto is_single = [](std::uint16_t sample) { return sample < kCarry; };
  for (const std::uint16_t sample : outside_) {
    if (is_single(sample)) ++counts_[sample - first];
  }
  outside_.erase(std::remove_if(outside_.begin(), outside_.end(), is_single), outside_.end());
}

void Distribution::carry(std::uint32_t bucket) {
  outside_.push_back(static_cast<std::uint16_t>(bucket | kCarry));
}

Nanos Distribution::middle_of(std::uint32_t bucket) const {
  const std::uint32_t shift = std::max(bucket >> kStepBits, 1U) - 1;
  const Nanos low = Nanos{bucket - (shift << kStepBits)} << shift;
  return std::clamp(low + (Nanos{1} << shift) / 2, min_, max_);
}

template <class Visit>
void Distribution::find_bucket(Visit visit) const {
  Samples outside(outside_.begin(), outside_.end());
  std::ranges::sort(outside, {}, [](std::uint16_t sample) { return sample % kCarry; });
  std::uint32_t index = 0;
  const auto finds_before = [&](std::uint32_t end) {
    for (; index < counts_.size() && first_ + index < end; ++index) {
      if (visit(first_ + index, counts_[index])) return true;
    }
    return false;
  };
  for (const std::uint16_t sample : outside) {
    const std::uint32_t bucket = sample % kCarry;
    if (finds_before(bucket) || visit(bucket, sample < kCarry ? 1U : 1U << 16)) return;
  }
  finds_before(kCarry);
}

std::vector<Distribution::Bucket> Distribution::buckets() const {
  std::vector<Bucket> buckets;
  buckets.reserve(std::min<std::uint64_t>(outside_.size() + counts_.size(), count_));
  find_bucket([&](std::uint32_t bucket, std::uint32_t count) {
    if (count != 0) buckets.push_back({middle_of(bucket), count});
    return false;
  });
  return buckets;
}

Nanos Distribution::percentile(double share) const {
  // The small allowance keeps 0.99 * 100 from rounding up to the hundredth sample.
  const auto rank =
      static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(count_) - 1e-7));
  if (rank >= count_) return max_;
  if (rank <= 1) return min_;
  // A rare name has only single samples, and those need not be sorted.
  if (counts_.empty()) {
    Samples samples(outside_.begin(), outside_.end());
    auto* const nth = samples.begin() + static_cast<std::ptrdiff_t>(rank - 1);
    std::ranges::nth_element(samples, nth);
    return middle_of(*nth);
  }
  std::uint64_t seen = 0;
  std::uint32_t found = 0;
  find_bucket([&](std::uint32_t bucket, std::uint32_t count) {
    found = bucket;
    return (seen += count) >= rank;
  });
  return middle_of(found);
}

std::uint64_t Distribution::count_between(Nanos low, Nanos high) const {
  std::uint64_t count = 0;
  for (const Bucket& bucket : buckets()) {
    if (bucket.value >= low && bucket.value <= high) count += bucket.count;
  }
  return count;
}

double Distribution::mean() const {
  return count_ == 0 ? 0 : static_cast<double>(total_) / static_cast<double>(count_);
}

}  // namespace ticktrail
