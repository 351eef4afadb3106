#pragma once

#include <memory>
#include <optional>

#include "analyze/measure/distribution.h"
#include "analyze/measure/instance.h"

namespace ticktrail {

/// The durations of whole instances, with the longest and a typical one for `explain` to follow.
class SpanTimes : public Distribution {
 public:
  void add(const Span& span) {
    if (count() == 0 || span.duration > max()) [[unlikely]] {
      longest_ = place_of(span);
      longest_cpu_ = span.cpu;
    }
    Distribution::add(span.duration, span.end - span.duration);
    if (count() == next_sample_) [[unlikely]] {
      sample(span.duration, instance_of(span));
    }
  }
  void add(const Instance& instance) {
    instance.unfinished ? keep_unfinished(instance) : add(instance.duration, instance);
  }
  /// Counts another measure of a whole instance than its duration, such as its time on a core.
  void add(Nanos value, const Instance& instance) {
    if (count() == 0 || value > max()) [[unlikely]] {
      keep(&Examples::worst, instance);
    }
    Distribution::add(value, instance.begin);
    if (count() == next_sample_) [[unlikely]] {
      sample(value, instance);
    }
  }

  Instance worst() const;
  /// The time that the longest span had on a core.
  Nanos worst_cpu() const { return longest_cpu_; }
  /// Of a few early instances, the nearest to the median. A name that is rare has none.
  std::optional<Instance> typical() const { return example(&Examples::typical); }
  /// The longest instance that the trace's end cut off. It is not in the distribution.
  std::optional<Instance> unfinished() const { return example(&Examples::unfinished); }

 private:
  struct Examples {
    std::unique_ptr<Instance> worst, typical, unfinished;
    Nanos typical_value = 0;
  };
  using Example = std::unique_ptr<Instance> Examples::*;

  std::optional<Instance> example(Example which) const;
  void keep(Example which, const Instance& instance);
  void sample(Nanos value, const Instance& instance);
  void keep_unfinished(const Instance& instance);

  Place longest_;
  Nanos longest_cpu_ = 0;
  std::uint64_t next_sample_ = 5;
  /// Apart, so that each of a million rare names costs only the pointer.
  std::unique_ptr<Examples> examples_;
};

}  // namespace ticktrail
