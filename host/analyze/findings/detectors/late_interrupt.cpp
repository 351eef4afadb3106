// A periodic interrupt is entered well after it was due.
#include <fmt/format.h>

#include <algorithm>

#include "analyze/findings/detector.h"

namespace ticktrail {
namespace {

constexpr std::string_view kMasked = "with interrupts masked, or in a handler that is not traced";

std::string tell_cause(const Explanation& explanation) {
  const Culprit culprit = explanation.culprit();
  if (culprit.actor.empty()) return explanation.main_cause();
  if (culprit.is_handler) {
    return fmt::format("It had to wait for interrupt {}.", culprit.actor_in_zone());
  }
  return culprit.kept_the_core(kMasked);
}

class LateInterrupts final : public Detector {
 public:
  explicit LateInterrupts(const Observations& observations)
      : Detector(observations, {Hook::kGap}) {}

  // With SysTick as the only clock, its own delay cannot be measured, and is a gap.
  void on_gap(const Gap& gap) override {
    if (!gap.tick_waited || gap.core == kNoCore) return;
    ++held_tick_.count;
    if (gap.end - gap.begin < held_tick_.gap.end - held_tick_.gap.begin) return;
    const TaskId task = scheduler.core(gap.core).cut_task;
    const auto innermost = [&](const auto& test) {
      const auto span = std::ranges::find_if(profile.cut_by_gap, test);
      return span != profile.cut_by_gap.end() ? span->subject : kNone;
    };
    held_tick_ = {
        held_tick_.count, gap, scheduler.is_idle(task) ? kNone : task,
        innermost([&](const Span& span) { return is_interrupt(span.kind); }),
        innermost([&](const Span& span) { return is_zone(span.kind) && span.actor.task == task; })};
  }

  Findings conclude(const Words& words) const override {
    Findings findings;
    if (held_tick_.count > 0) findings.push_back(describe_held_tick(words));
    // That clock misses the whole periods for which interrupts stay masked.
    const std::string_view bound = profile.catalog.clock == "SysTick" ? "at least " : "";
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
           .text = fmt::format("Interrupt {} comes every {}, but here it was {}{} late.{}",
                               row.name, words.duration(row.period), bound,
                               words.duration(delays.max()), recurrence(count)),
           .instance = Instance{delays.max_at(), delays.max(), {.core = row.core}},
           .tell_cause = tell_cause});
    }
    return findings;
  }

 private:
  /// The longest gap that a wait of the tick has made, and where the core was as it began.
  struct HeldTick {
    std::uint64_t count = 0;
    Gap gap;
    TaskId task = kNone;
    SiteId handler = kNone;
    SiteId zone = kNone;
  };

  Finding describe_held_tick(const Words& words) const {
    const auto& [count, gap, task, handler, zone] = held_tick_;
    // It may have waited for any number of periods, so it ranks as one that is a period late.
    Finding finding{.subject = "SysTick", .count = count, .time = gap.begin, .harm = 2};
    std::string cause = "The core was idle, or in a handler that is not traced.";
    if (handler != kNone) {
      finding.by = profile.catalog.site_name(handler);
      cause = fmt::format("It had to wait for interrupt {}.", finding.by);
    } else if (task != kNone) {
      finding.by = words.task(task);
      finding.tasks = {task};
      const std::string in_zone =
          zone != kNone ? fmt::format(" (in {})", profile.catalog.site_name(zone)) : "";
      cause = fmt::format("{}{} had the core, most likely {}.", words.distinct_task(task), in_zone,
                          kMasked);
    }
    finding.text = fmt::format(
        "SysTick's interrupt was kept waiting. It is the only clock, so for how long is not "
        "known.{} {}",
        recurrence(count), cause);
    return finding;
  }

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

  HeldTick held_tick_;
};

}  // namespace

std::unique_ptr<Detector> detect_late_interrupts(const Observations& observations) {
  return std::make_unique<LateInterrupts>(observations);
}

}  // namespace ticktrail
