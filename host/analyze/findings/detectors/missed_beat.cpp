// A periodic task or interrupt leaves out a beat, or a periodic task is woken late or stops for
// good.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "analyze/findings/detector.h"

namespace ticktrail {
namespace {

std::string tell_late_wake(const Explanation& explanation) {
  const Culprit culprit = explanation.culprit();
  if (culprit.actor.empty() || culprit.is_handler) return explanation.main_cause();
  return culprit.kept_the_core("with interrupts masked or the scheduler suspended");
}

class MissedBeats final : public Detector {
 public:
  using Detector::Detector;

  Findings conclude(const Words& words) const override {
    Findings findings;
    for (const Periodic& row : periodic) {
      const bool is_task = row.task != kNone;
      if (!row.is_strict) continue;
      if (is_task ? is_housekeeping(row.task) : is_housekeeping_interrupt(row.interrupt)) continue;
      if (std::optional<Finding> stop = is_task ? stop_of(row, words) : std::nullopt) {
        findings.push_back(std::move(*stop));
      }
      if (is_task && row.beats->late_wakes.count > 0) findings.push_back(late_wake_of(row, words));
      if (row.missed <= row.beats->late_wakes.count) continue;
      if (is_task && (follows_its_interrupt(row) || follows_a_late_wake(row))) continue;
      const Distribution& intervals = row.beats->intervals;
      Finding finding{
          .subject =
              is_task ? words.task(row.task) : std::string(profile.catalog.name(row.interrupt)),
          .count = row.missed - row.beats->late_wakes.count,
          .time = intervals.max_at() + row.period,
          .harm = share(intervals.max() - row.period, row.period),
          .text = fmt::format("{} {} {} every {}, give or take {}, but here {} passed between two "
                              "beats. It missed {} of {}.",
                              is_task ? "Task" : "Interrupt", row.name, is_task ? "wakes" : "comes",
                              words.duration(row.period), words.duration(row.jitter),
                              words.duration(intervals.max()), grouped(row.missed),
                              grouped(intervals.count()))};
      if (is_task) {
        finding.tasks = {row.task};
        finding.instance = {intervals.max_at(), intervals.max(), {row.task}};
        finding.typical = {row.beats->steady_at, row.beats->steady, {row.task}};
      } else if (const Distribution& delays = row.punctuality->delays;
                 delays.max() >= row.period / 2) {
        // It was held up. Why one did not come at all, the trace does not show.
        finding.instance = {delays.max_at(), delays.max(), {.core = row.core}};
      }
      findings.push_back(std::move(finding));
    }
    return findings;
  }

 private:
  /// Whether the interrupt that gives the task its beat has left as long a hole.
  bool follows_its_interrupt(const Periodic& task) const {
    return std::ranges::any_of(periodic, [&](const Periodic& source) {
      return source.task == kNone && source.is_strict && source.missed > 0 &&
             !is_housekeeping_interrupt(source.interrupt) &&
             std::abs(source.period - task.period) <= task.period / 10 &&
             source.beats->intervals.max() + task.period / 2 >= task.beats->intervals.max() &&
             std::ranges::any_of(profile.chains, [&](const ChainStats& stats) {
               return stats.chain.from == source.interrupt &&
                      stats.chain.tasks.back() == task.task &&
                      stats.durations.count() * 2 > task.beats->intervals.count();
             });
    });
  }

  /// Whether its longest hole ends just after another task with the same beat was woken late.
  bool follows_a_late_wake(const Periodic& task) const {
    const Distribution& intervals = task.beats->intervals;
    return std::ranges::any_of(periodic, [&](const Periodic& source) {
      const Beats::LateWakes& late = source.beats->late_wakes;
      const Nanos after = intervals.max_at() + intervals.max() - (late.due + late.delay);
      return source.task != task.task && source.is_strict && late.count > 0 && after >= 0 &&
             after < task.period / 2 && std::abs(source.period - task.period) <= task.period / 10;
    });
  }

  static Finding late_wake_of(const Periodic& row, const Words& words) {
    const Beats::LateWakes& late = row.beats->late_wakes;
    return {.subject = words.task(row.task),
            .count = late.count,
            .time = late.due,
            .harm = share(late.delay, row.period),
            .text = fmt::format("Task {} wakes every {}, but here it was woken {} late.{}",
                                row.name, words.duration(row.period), words.duration(late.delay),
                                recurrence(late.count)),
            .tasks = {row.task},
            .instance = Instance{.begin = late.due,
                                 .duration = late.delay,
                                 .place = {row.task},
                                 .has_late_timer = true},
            .tell_cause = tell_late_wake};
  }

  /// A task that waits for its usual source has merely run out of work.
  std::optional<Finding> stop_of(const Periodic& row, const Words& words) const {
    const auto last = std::ranges::find(profile.ending.tasks, row.task, &StateChange::task);
    if (last == profile.ending.tasks.end() || last->from != TaskState::kBlocked ||
        last->object == kNone || last->object == row.beats->awaited) {
      return std::nullopt;
    }
    const Nanos length = last->time - last->since;
    if (length / 10 < row.beats->intervals.max()) return std::nullopt;
    return Finding{.subject = words.task(row.task),
                   .count = static_cast<std::uint64_t>(length / row.period),
                   .time = last->since,
                   .harm = share(length, row.period),
                   .text = fmt::format("Task {} woke every {}, and then never again.", row.name,
                                       words.duration(row.period)),
                   .tasks = {row.task},
                   .instance = Instance{last->since, length, {row.task}, true}};
  }
};

}  // namespace

std::unique_ptr<Detector> detect_missed_beats(const Observations& observations) {
  return std::make_unique<MissedBeats>(observations);
}

}  // namespace ticktrail
