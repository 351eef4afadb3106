#include "analyze/measure/span_times.h"

#include <cstdlib>

namespace ticktrail {

Instance SpanTimes::worst() const {
  return example(&Examples::worst).value_or(Instance{max_at(), max(), longest_});
}

std::optional<Instance> SpanTimes::example(Example which) const {
  if (!examples_ || !(*examples_.*which)) return std::nullopt;
  return *(*examples_.*which);
}

void SpanTimes::keep(Example which, const Instance& instance) {
  if (!examples_) examples_ = std::make_unique<Examples>();
  std::unique_ptr<Instance>& kept = *examples_.*which;
  if (!kept) kept = std::make_unique<Instance>();
  *kept = instance;
}

void SpanTimes::sample(Nanos value, const Instance& instance) {
  // Uneven steps do not fall in with work that is slow every Nth time.
  constexpr std::uint64_t kLastSample = 200;
  if (next_sample_ < kLastSample) next_sample_ += next_sample_ / 3 + 1;
  const Nanos median = percentile(0.5);
  if (examples_ && examples_->typical &&
      std::abs(examples_->typical_value - median) <= std::abs(value - median)) {
    return;
  }
  keep(&Examples::typical, instance);
  examples_->typical_value = value;
}

void SpanTimes::keep_unfinished(const Instance& instance) {
  const std::optional<Instance> kept = unfinished();
  if (!kept || instance.duration > kept->duration) keep(&Examples::unfinished, instance);
}

}  // namespace ticktrail
