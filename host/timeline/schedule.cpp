#include "timeline/schedule.h"

#include <algorithm>
#include <utility>

#include "model/notes.h"
#include "model/vocabulary.h"

namespace ticktrail {

void Schedule::grow() {
  tasks_.resize(catalog_.tasks().size());
  cores_.resize(catalog_.cores().size());
}

void Schedule::run(const Event& event) {
  const Nanos now = event.time;
  const bool recorded = event.kind == Kind::kSwitch;
  const TaskId next = event.subject;
  CoreRecord& core = cores_[event.core];
  if (core.known && core.task == next && (event.task == kNone || event.task == next)) {
    if (next != kNone) will_leave(next, TaskState::kPreempted, kNone);
    return;
  }
  if (core.known && (!recorded || (event.task != kNone && event.task != core.task))) {
    catalog_.note(NoteKind::kMissingSwitch, "a task left a core that it was not seen to enter");
    forget_core(event.core, core.since);
  }
  if (next != kNone && core_of(next) != kNoCore) {
    // The other core has yet to record that the task left it.
    hand_over({now, core_of(next), next, tasks_[next].leaving, kNone, kUnstated, false});
  }
  const TaskId previous = core.known ? core.task : event.task;
  const bool left_here = previous != kNone && (core.known || core_of(previous) == kNoCore);
  auto state = recorded ? event.flavor_as<TaskState>() : TaskState::kUnknown;
  if (left_here && state == TaskState::kPreempted) state = tasks_[previous].leaving;
  if (next != kNone && event.value != kUnstated) {
    set_priority(next, event.value);
    TaskRecord& record = tasks_[next];
    record.lead += event.value == record.usual_priority ? 1 : -1;
    if (record.lead <= 0) {
      record.usual_priority = event.value;
      record.lead = 1;
    }
  }
  if (recorded) core.first_switch = std::min(core.first_switch, now);
  if (recorded && next != kNone && tasks_[next].is_new) {
    // Nothing told of its start, so its kernel is one whose tasks can run as soon as they exist.
    tasks_[next].state = TaskState::kReady;
    tasks_[next].since = std::max(tasks_[next].since, core.first_switch);
  }
  const std::int64_t priority = next == kNone ? kUnstated
                                : tasks_[next].priority != kUnstated
                                    ? tasks_[next].priority
                                    : catalog_.tasks()[next].priority;
  hand_over({now, event.core, left_here ? previous : kNone, state, next, priority, true, recorded});
  if (next != kNone) tasks_[next].cut = !recorded;
}

void Schedule::hand_over(const CoreChange& to) {
  CoreRecord& core = cores_[to.core];
  account(core, to.time);
  core.task = to.next;
  core.known = to.known;
  if (!to.known) core.first_switch = kMaxTime;
  observer_.on_core(to);
  if (to.previous != kNone) {
    tasks_[to.previous].core = kNoCore;
    change(to.previous, to.previous_state, {kNone, to.core}, to.time);
  }
  if (to.next != kNone) {
    tasks_[to.next].core = to.core;
    change(to.next, TaskState::kRunning, {kNone, to.core}, to.time);
  }
}

void Schedule::create(TaskId task, Nanos now) {
  TaskRecord& record = tasks_[task];
  if (record.state != TaskState::kUnknown && record.state != TaskState::kDead) return;
  record.is_new = true;
  record.since = now;
}

void Schedule::wake(TaskId task, const Actor& waker, Nanos now, Nanos late) {
  const TaskState state = tasks_[task].state;
  if (state == TaskState::kRunning) return will_leave(task, TaskState::kPreempted, kNone);
  if (state == TaskState::kReady || state == TaskState::kPreempted) return;
  // A timer that was set in the past cannot have been late before the task slept.
  late = is_blocked(state) ? std::min(late, now - tasks_[task].since) : 0;
  change(task, TaskState::kReady, waker, now);
  tasks_[task].late = late;
}

void Schedule::will_leave(TaskId task, TaskState state, ObjectId object) {
  TaskRecord& record = tasks_[task];
  if (record.leaving == TaskState::kDead) return;
  record.leaving = state;
  record.object = object;
}

void Schedule::stop(TaskId task, TaskState state, Nanos now) {
  will_leave(task, state, kNone);
  if (tasks_[task].state != TaskState::kRunning) change(task, state, {}, now);
}

void Schedule::set_priority(TaskId task, std::int64_t priority) {
  tasks_[task].priority = priority;
  if (catalog_.tasks()[task].priority == kUnstated) catalog_.task(task).priority = priority;
}

void Schedule::renew(TaskId task, Nanos now) {
  if (tasks_[task].state != TaskState::kUnknown) stop(task, TaskState::kDead, now);
  tasks_[task].priority = kUnstated;
}

void Schedule::store_usual_priorities() {
  for (TaskId task = 0; task < tasks_.size(); ++task) {
    if (tasks_[task].lead > 0) catalog_.task(task).priority = tasks_[task].usual_priority;
  }
}

void Schedule::set_interrupted(CoreId id, bool interrupted, Nanos now) {
  CoreRecord& core = cores_[id];
  if (core.interrupted == interrupted) return;
  account(core, now);
  core.interrupted = interrupted;
  if (core.task != kNone) update_away(core.task, now);
}

void Schedule::forget_core(CoreId id, Nanos time) {
  const CoreRecord& core = cores_[id];
  if (!core.known) return;
  hand_over(
      {std::max(time, core.since), id, core.task, TaskState::kUnknown, kNone, kUnstated, false});
}

void Schedule::forget_task(TaskId task, Nanos time) {
  TaskRecord& record = tasks_[task];
  record.is_new = false;
  if (record.state == TaskState::kDead) return;
  change(task, TaskState::kUnknown, {}, std::max(time, record.since));
}

void Schedule::change(TaskId task, TaskState state, const Actor& actor, Nanos now) {
  TaskRecord& record = tasks_[task];
  const bool waits = state == TaskState::kBlocked || state == TaskState::kSleeping;
  const ObjectId object = waits ? record.object : kNone;
  record.leaving = TaskState::kPreempted;
  record.object = kNone;
  record.is_new = false;
  if (record.state == state) return;
  const StateChange told{now,    task,         record.state,
                         state,  record.since, record.cut,
                         object, actor,        std::exchange(record.late, 0)};
  record.state = state;
  record.waits_for = object;
  record.since = now;
  record.cut = false;
  update_away(task, now);
  observer_.on_state(told);
}

void Schedule::update_away(TaskId task, Nanos now) {
  TaskRecord& record = tasks_[task];
  now = std::max(now, record.away_since);
  record.away = time_away(task, now);
  record.away_since = now;
  record.is_away = record.core != kNoCore ? cores_[record.core].interrupted
                                          : record.state != TaskState::kUnknown;
}

void Schedule::account(CoreRecord& core, Nanos now) {
  now = std::max(now, core.since);
  if (core.interrupted || (core.task != kNone && !catalog_.tasks()[core.task].idle)) {
    core.busy += now - core.since;
  }
  core.since = now;
}

}  // namespace ticktrail
