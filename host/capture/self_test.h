// Judges a trace of examples/self_test/ticktrail_self_test.c.
//
// The recorder's clock is held to three things that do not depend on it: the host's clock, a loop
// that takes 256 times as long for 256 times the rounds, and the firmware's own sleep function.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "capture/verdict.h"
#include "model/batch.h"
#include "model/catalog.h"
#include "read/formats/recorder/capture_frames.h"

namespace ticktrail {

class SelfTest {
 public:
  void observe(const Batch& batch, const Catalog& catalog);
  /// The host's comparison of the stretch that the last observed events are in.
  void add(const recorder::ClockComparison& clock);

  /// Whether the trace has any of its events.
  bool is_seen() const { return is_seen_; }
  /// Whether it has run once from its beginning to its end.
  bool is_complete() const { return is_complete_; }

  /// The board, its build and its clock, for a bug report.
  std::string describe(const Catalog& catalog) const;
  /// `stored` is a comparison with the host's clock that may be of any stretch.
  std::vector<Verdict> judge(const std::optional<recorder::ClockComparison>& stored) const;

 private:
  /// The measurements of one name.
  struct Part {
    /// Sorted, and only those with no gap in them.
    std::vector<Nanos> durations;
    /// How many more there were, in which the recorder doubted its clock or lost events.
    std::size_t doubted = 0;
    std::size_t lost = 0;
    std::optional<Nanos> open_since;
    std::optional<recorder::ClockComparison> by_host;

    /// The duration that so many quarters of them do not exceed.
    double quartile(std::size_t quarters) const;
    /// Why its durations say nothing, if they do not.
    std::optional<Verdict> explain_absence(std::string_view subject) const;
  };
  struct Range {
    double low = 0;
    double high = 0;
  };
  enum PartId : std::uint8_t { kNoZones, kZones, kShortLoop, kMasked, kAwake, kAsleep, kParts };

  void observe_span(const Event& event, std::string_view name);
  void observe_gap(GapCause cause);

  /// The least step between two durations, which is no less than the clock's.
  double resolution() const;
  /// What `part` took beyond an empty loop. None if the ends of that are over `widest` times apart.
  std::optional<Range> beyond_empty_loop(PartId part, double widest) const;
  Verdict judge_rate(const std::optional<recorder::ClockComparison>& stored) const;
  Verdict judge_long_loop(PartId part, std::string_view subject, const std::string& advice) const;
  Verdict judge_sleep() const;
  Verdict judge_cost() const;

  std::array<Part, kParts> parts_;
  std::optional<PartId> current_;
  bool is_seen_ = false;
  bool is_complete_ = false;
  /// As the firmware states it at the beginning.
  std::optional<double> core_hertz_;
  std::string build_;
};

}  // namespace ticktrail
