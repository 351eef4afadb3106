#pragma once

#include <utility>
#include <vector>

#include "analyze/measure/priority_order.h"
#include "analyze/measure/rows.h"
#include "model/catalog.h"
#include "timeline/observer.h"

namespace ticktrail {

/// Who runs, waits and holds what, as of the last thing that the timeline told.
class SchedulerState {
 public:
  struct TaskView {
    TaskId id = kNone;
    TaskState state = TaskState::kUnknown;
    CoreId core = kNoCore;  ///< Where it runs, or last ran.
    ObjectId awaited = kNone;
    ObjectId lock = kNone;  ///< That it is trying to take.
    /// If that lock is a semaphore, since when. The timeline has no span for such a wait.
    Nanos semaphore_since = kUnstated;
    std::int64_t priority = kUnstated;
    /// When its state last became unknown, at a gap or the end, and what it was until then.
    Nanos cut_at = kUnstated;
    TaskState cut_state = TaskState::kUnknown;
  };
  struct CoreView {
    std::uint32_t id = 0;
    TaskId task = kNone;
    TaskId cut_task = kNone;  ///< It had the core when that last became unknown.
    bool known = false;
    bool idle = false;
    std::uint32_t handlers = 0;  ///< Interrupts in progress.
    Nanos since = 0;             ///< When `task` took the core.
    Nanos previous_since = 0;    ///< When the task before it did.
    Nanos busy_since = 0;        ///< When it was last idle or unknown.
    Nanos idled = 0;             ///< In all, up to `since`.

    Nanos idle_time(Nanos now) const { return idled + (idle ? now - since : 0); }
  };

  explicit SchedulerState(const Catalog& catalog) : catalog_(catalog) {}

  /// For the spans of locks and interrupts.
  void begin(const Span& span);
  void end(const Span& span);
  void apply(const CoreChange& change) {
    if (change.previous_state == TaskState::kPreempted && !is_idle(change.previous) &&
        !is_idle(change.next)) {
      order_.saw_preemption({change.next, change.next_priority},
                            {change.previous, tasks_[change.previous].priority});
    }
    has_started_ = has_started_ || change.recorded;
    CoreView& core = cores_[change.core];
    if (core.idle || !core.known) core.busy_since = change.time;
    core.idled = core.idle_time(change.time);
    if (!change.known) core.cut_task = core.task;
    core.task = change.next;
    core.known = change.known;
    core.idle = change.known && is_idle(change.next);
    core.previous_since = std::exchange(core.since, change.time);
    if (change.next != kNone) tasks_[change.next].priority = change.next_priority;
  }
  void apply(const StateChange& change) {
    TaskView& task = tasks_[change.task];
    task.state = change.to;
    task.awaited = change.object;
    if (change.to == TaskState::kRunning) task.core = change.actor.core;
    if (change.to == TaskState::kUnknown) {
      ++epoch_;
      task.cut_at = change.time;
      task.cut_state = change.from;
    }
    if (task.semaphore_since != kUnstated || change.object != kNone) follow_semaphore(task, change);
  }
  /// For a send or a receive. A semaphore serves as a lock if the task that took it gives it.
  void transfer(const Event& event, const Actor& actor);
  void set_priority(TaskId task, std::int64_t priority) { tasks_[task].priority = priority; }

  /// Whether there has been a context switch.
  bool has_started() const { return has_started_; }
  const PriorityOrder& order() const { return order_; }
  const TaskView& task(TaskId id) { return tasks_[id]; }
  const CoreView& core(CoreId id) { return cores_[id]; }
  bool is_idle(TaskId task) const { return task == kNone || catalog_.tasks()[task].idle; }
  /// The task that has the lock, or kNone.
  TaskId holder(ObjectId lock) const;
  /// The task that has the lock for which `waiter` is off its core, or kNone.
  TaskId blocker(TaskId waiter);

 private:
  struct LockView {
    ObjectId id = kNone;
    TaskId holder = kNone;
  };
  struct SemaphoreView {
    ObjectId id = kNone;
    bool is_lock = false;
    TaskId taker = kNone;
    std::uint64_t epoch = 0;
  };

  void follow_semaphore(TaskView& task, const StateChange& change);

  const Catalog& catalog_;
  Rows<TaskView> tasks_;
  Rows<CoreView> cores_;
  Rows<LockView> locks_;
  Rows<SemaphoreView> semaphores_;
  /// Who has a semaphore is not known after a gap.
  std::uint64_t epoch_ = 0;
  PriorityOrder order_;
  bool has_started_ = false;
};

/// A chain of tasks that wait for each other's locks is followed no further than this.
inline constexpr std::size_t kLongestChain = 16;

}  // namespace ticktrail
