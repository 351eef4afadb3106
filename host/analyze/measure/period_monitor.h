#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analyze/measure/distribution.h"
#include "analyze/measure/rows.h"
#include "analyze/measure/scheduler_state.h"
#include "analyze/measure/words.h"

namespace ticktrail {

/// When one task wakes, or one interrupt comes on one core.
struct Beats {
  Distribution intervals;
  /// An interval of the usual length: when it began, and how long it was.
  Nanos steady_at = 0;
  Nanos steady = 0;
  /// Of intervals that are like the one before: how many, their total, and the squares of the steps
  /// between them. These tell period and jitter more finely than the buckets of a histogram.
  std::uint64_t alike = 0;
  double alike_total = 0;
  double squared_steps = 0;
  /// For a task, what it was last woken from; kNone for a sleep.
  ObjectId awaited = kNone;
  /// For a task, the sleeps that ended late while something else kept its core.
  struct LateWakes {
    std::uint64_t count = 0;
    /// Of the worst.
    Nanos due = 0;
    Nanos delay = 0;
  } late_wakes;
};

/// How well an interrupt keeps its period on one core.
struct Punctuality {
  /// How far each interval was from the period.
  Distribution deviations;
  /// By how much and from when one was overdue, if the next was then on time.
  Distribution delays;
};

/// A task or interrupt that keeps a beat.
struct Periodic {
  std::string name;
  /// kNone for an interrupt.
  TaskId task = kNone;
  /// Of an interrupt.
  NameId interrupt = 0;
  CoreId core = kNoCore;
  Nanos period = 0;
  /// Cycle to cycle: the root mean square of the step from one interval to the next.
  Nanos jitter = 0;
  /// Intervals of one and a half periods or more.
  std::uint64_t missed = 0;
  /// Nine in ten intervals are within a tenth of the period. Of the others, seven in ten are.
  bool is_strict = false;
  const Beats* beats = nullptr;
  /// Null for a task.
  const Punctuality* punctuality = nullptr;
};

/// Watches when tasks wake and interrupts come.
class PeriodMonitor {
 public:
  explicit PeriodMonitor(const Catalog& catalog) : catalog_(catalog) {}

  /// For a whole hard interrupt, at its end.
  void on_interrupt(const Span& span, const SchedulerState::CoreView& core);
  /// `change` ends a wait for `awaited`, or a sleep. `core` is where the task ran last.
  void on_wake(const StateChange& change, ObjectId awaited, const SchedulerState::CoreView& core);
  /// No interval is measured across a gap.
  void on_gap() { ++epoch_; }

  /// The fastest first.
  std::vector<Periodic> periodic(const Words& words) const;

 private:
  struct Row : Beats {
    std::uint32_t id = 0;
    std::uint64_t epoch = 0;
    Nanos last = 0;
    Nanos last_interval = 0;
    /// For a task, the length of the last sleep that ended on time.
    Nanos usual_sleep = 0;
    /// As far as it is known yet, or 0.
    Nanos period = 0;
  };
  struct InterruptRow : Row, Punctuality {
    Nanos idle_time = 0;            ///< Of its core, up to `last`.
    Nanos previous_task_since = 0;  ///< Of its core, at `last`.
  };
  struct Named {
    NameId id = 0;
    std::optional<bool> is_timer;
    Rows<InterruptRow> cores;
  };
  struct LastHandler {
    std::uint32_t id = 0;
    Nanos begin = 0;
    Nanos end = 0;
  };

  void beat(Row& row, Nanos time) const;
  static void measure_sleep(Row& row, const StateChange& wake,
                            const SchedulerState::CoreView& core);
  bool was_stopped(const InterruptRow& row, const Span& span, const SchedulerState::CoreView& core);
  static void estimate(Row& row, Nanos interval);
  static void measure_delay(InterruptRow& row, Nanos interval);

  const Catalog& catalog_;
  std::uint64_t epoch_ = 1;
  Rows<Row> tasks_;
  Rows<Named> interrupts_;
  Rows<LastHandler> last_handlers_;
};

/// With its core, if the trace has several.
std::string interrupt_name(const Catalog& catalog, NameId name, CoreId core);

}  // namespace ticktrail
