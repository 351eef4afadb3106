// A periodic interrupt is entered well after it was due.
#include <fmt/format.h>

#include <algorithm>

#include "analyze/findings/detector.h"

namespace ticktrail {
namespace {

std::string tell_cause(const Explanation& explanation) {
  const Culprit culprit = explanation.culprit();
  if (culprit.actor.empty()) return explanation.main_cause();
  if (culprit.is_handler) {
    return fmt::format("It had to wait for interrupt {}.", culprit.actor_in_zone());
  }
  return culprit.kept_the_core("with interrupts masked, or in a handler that is not traced");
}

class LateInterrupts final : public Detector {
 public:
  using Detector::Detector;

  Findings conclude(const Words& words) const override {
    Findings findings;
    for (const Periodic& row : periodic) {
      if (row.task != kNone || is_housekeeping_interrupt(row.interrupt)) continue;
      const Distribution& delays = row.punctuality->delays;
      const Nanos limit = limit_of(row);
      if (delays.max() < limit) continue;
      const std::uint64_t count = std::max<std::uint64_t>(delays.count_between(limit, kMaxTime), 1);
      findings.push_back(
          {.subject = std::string(profile.catalog.name(row.interrupt)),
           .count = count,
           .time = delays.max_at(),
           .harm = share(delays.max(), row.period) * (starts_work(row) ? 2 : 1),
           .text = fmt::format("Interrupt {} comes every {}, but here it was {} late.{}", row.name,
                               words.duration(row.period), words.duration(delays.max()),
                               recurrence(count)),
           .instance = Instance{delays.max_at(), delays.max(), {.core = row.core}},
           .tell_cause = tell_cause});
    }
    return findings;
  }

 private:
  /// The least delay that neither its own jitter nor the usual runs of other handlers explain.
  Nanos limit_of(const Periodic& row) const {
    Nanos handlers = 0;
    for (const SpanStats& other : profile.interrupts) {
      if (other.id != row.interrupt && other.durations.count() >= 20) {
        accumulate(handlers, other.durations.percentile(0.9));
      }
    }
    // The median holds up where many beats are late, and the other where few are exactly on time.
    const Distribution& deviations = row.punctuality->deviations;
    const double jitter = std::min(20.0 * static_cast<double>(deviations.percentile(0.5)),
                                   5.0 * static_cast<double>(deviations.percentile(0.95)));
    const Nanos margin = std::clamp<Nanos>(row.period / 20, 10'000, 100'000);
    return std::max(static_cast<Nanos>(std::min(jitter, static_cast<double>(kMaxTime))),
                    std::min(handlers, row.period / 4) + margin);
  }

  /// Whether most of its entries set off a task, which is then late too.
  bool starts_work(const Periodic& row) const {
    return std::ranges::any_of(profile.chains, [&](const ChainStats& stats) {
      return stats.chain.from == row.interrupt &&
             stats.durations.count() * 2 > row.beats->intervals.count();
    });
  }
};

}  // namespace

std::unique_ptr<Detector> detect_late_interrupts(const Observations& observations) {
  return std::make_unique<LateInterrupts>(observations);
}

}  // namespace ticktrail
