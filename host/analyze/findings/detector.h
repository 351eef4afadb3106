#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "analyze/findings/finding.h"
#include "analyze/measure/period_monitor.h"
#include "analyze/measure/profile.h"
#include "analyze/measure/scheduler_state.h"

namespace ticktrail {

/// What all detectors share.
struct Observations {
  const Profile& profile;
  SchedulerState& scheduler;
  /// Filled in before they conclude.
  const std::vector<Periodic>& periodic;
};

/// Looks for one kind of finding. Most need only the profile; the others say which events they
/// want.
class Detector {
 public:
  /// Each stands for the function of its name.
  enum class Hook : std::uint8_t { kLockWait, kContention, kLongWait, kInterrupt, kTransfer, kGap };
  static constexpr std::size_t kHooks = 6;
  static constexpr Nanos kLongWait = 50'000'000;

  explicit Detector(const Observations& observations, std::vector<Hook> wanted = {})
      : hooks(std::move(wanted)),
        profile(observations.profile),
        scheduler(observations.scheduler),
        periodic(observations.periodic) {}
  virtual ~Detector() = default;

  /// A wait for a lock has begun or ended, and the scheduler's state shows it.
  virtual void on_lock_wait(const Span& /*span*/, bool /*begins*/) {}
  /// So much time has passed, in the scheduler's present state, while a task waited for a lock.
  virtual void on_contention(Nanos /*length*/) {}
  /// A wait to run of `kLongWait` or more ends.
  virtual void on_long_wait(const StateChange& /*change*/) {}
  /// A whole hard interrupt has ended.
  virtual void on_interrupt(const Span& /*span*/) {}
  /// A send or a receive.
  virtual void on_transfer(const Event& /*event*/, const Actor& /*actor*/) {}
  virtual void on_gap(const Gap& /*gap*/) {}
  /// Findings with the same subject, such as those of two lifetimes, are merged afterwards.
  virtual Findings conclude(const Words& words) const = 0;

  const std::vector<Hook> hooks;

 protected:
  /// Whether nobody relies on its timing: an idle task, one of the kernel's own, or the tracer.
  bool is_housekeeping(TaskId task) const;
  /// The same, for the interrupts that Linux uses for itself.
  bool is_housekeeping_interrupt(NameId name) const;
  /// The mean time from one wake-up of the task to the next; the whole trace if it has none.
  Nanos period_of(TaskId task) const;

  const Profile& profile;
  SchedulerState& scheduler;
  const std::vector<Periodic>& periodic;
};

/// The threads that programs on Linux run at a real-time priority.
std::set<TaskId> real_time_threads(const Catalog& catalog);

/// ` This is the worst of 3 times.`, or nothing for once.
std::string recurrence(std::uint64_t count);

}  // namespace ticktrail
