// Perfetto orders events of one nanosecond by their kind and core, not as they were written. Where
// that would lose a state or name the wrong waker, the later event is moved by a nanosecond.
#include "write/perfetto/scheduling.h"

#include <algorithm>

namespace ticktrail::perfetto {

Scheduling::Runner Scheduling::runner_of(TaskId task, std::int64_t priority) {
  const std::int32_t tid = numbering_.scheduled_tid(task);
  if (tid == 0) return {};
  grown(tasks_, task);
  return {task, tid, numbering_.priority(task, priority)};
}

void Scheduling::on_core(const CoreChange& change) {
  const Runner previous = runner_of(change.previous, kUnstated);
  start(change.core, change.time, previous);
  if (previous.tid != 0 && previous.tid != cores_[change.core].runner.tid) {
    switch_to(change.core, change.time, TaskState::kUnknown, previous);
  }
  const Runner next = runner_of(change.next, change.next_priority);
  if (change.previous_state == TaskState::kPreempted && previous.tid != 0 && next.tid != 0) {
    grown(wins_of_higher_, catalog_.cores()[change.core].device) +=
        std::clamp(next.priority - previous.priority, -1, 1);
  }
  switch_to(change.core, change.time, change.previous_state, next, change.recorded);
}

// Kernels disagree on whether a higher number is more urgent, so that is taken from who preempts
// whom. If nobody does, it is so in all but Linux.
std::int32_t Scheduling::rank(TaskId id) const {
  constexpr std::int32_t kPerDevice = 1 << 12;
  const Task& task = catalog_.tasks()[id];
  if (task.priority == kUnstated || task.idle) return 0;
  const std::int64_t wins = task.device < wins_of_higher_.size() ? wins_of_higher_[task.device] : 0;
  const bool higher_is_first = wins != 0 ? wins > 0 : !is_thread_id(task.id);
  const auto priority =
      static_cast<std::int32_t>(std::clamp<std::int64_t>(task.priority, -1000, 1000));
  const auto later_devices = static_cast<std::int32_t>(catalog_.devices.size() - task.device);
  return (higher_is_first ? -priority : priority) - later_devices * kPerDevice;
}

void Scheduling::on_state(const StateChange& change) {
  if (numbering_.scheduled_tid(change.task) == 0 || catalog_.cores().empty()) return;
  if (grown(tasks_, change.task).shown != change.to) {
    if (change.to == TaskState::kUnknown) {
      if (!std::exchange(tasks_[change.task].is_forgotten, true)) forgotten_.push_back(change);
      return;
    }
    change.to == TaskState::kReady ? wake(change) : set_state(change);
  }
  const TaskRecord& task = tasks_[change.task];
  if (change.to == TaskState::kBlocked && change.object != kNone) {
    blocked_on_.resize(catalog_.objects().size());
    blocked_on_[change.object] = true;
    // Perfetto needs the reason after the switch, and from version 52 it may reorder a tie.
    add_plain(task.core, task.time + 1, 0, ftrace_event::kSchedBlockedReason, [&](Message& reason) {
      reason.add_int32(blocked_reason::kPid, numbering_.tid(change.task));
      reason.add_uint64(blocked_reason::kCaller, change.object + 1);
    });
  }
}

void Scheduling::on_gap(const Gap& gap) {
  for (const StateChange& change : forgotten_) {
    if (tasks_[change.task].is_forgotten) set_state(change);
  }
  forgotten_.clear();
  if (gap.end == gap.begin || gap.cause == GapCause::kBetweenSnapshots) return;
  for (std::size_t index = 0; index < cores_.size(); ++index) {
    const auto core = static_cast<CoreId>(index);
    if (!cores_[core].started || (gap.core != kNoCore && gap.core != core)) continue;
    std::int32_t& lost = grown(lost_tids_, core);
    if (lost == 0) lost = numbering_.spare_tid();
    switch_to(core, gap.begin, TaskState::kUnknown, {kNone, lost});
    switch_to(core, gap.end, TaskState::kUnknown, {});
  }
}

void Scheduling::add_power(CoreId core, const Event& sample, bool is_idle, std::uint32_t cpu) {
  grown(cores_, core);
  add_plain(core, sample.time, 0, is_idle ? ftrace_event::kCpuIdle : ftrace_event::kCpuFrequency,
            [&](Message& fields) {
              fields.add_uint32(cpu_power::kState, static_cast<std::uint32_t>(sample.value));
              fields.add_uint32(cpu_power::kCpu, cpu);
            });
}

void Scheduling::finish() {
  for (std::size_t core = 0; core < cores_.size(); ++core) flush(static_cast<CoreId>(core));
}

CoreId Scheduling::some_core(const StateChange& change) {
  if (change.actor.core != kNoCore) return change.actor.core;
  if (tasks_[change.task].core != kNoCore) return tasks_[change.task].core;
  const auto& cores = catalog_.cores();
  const auto found = std::ranges::find(cores, catalog_.tasks()[change.task].device, &Core::device);
  return static_cast<CoreId>(found == cores.end() ? 0 : found - cores.begin());
}

// Of a core's first switch, Perfetto takes only who runs afterwards.
void Scheduling::start(CoreId core, Nanos time, const Runner& runner) {
  if (std::exchange(grown(cores_, core).started, true)) return;
  add_switch(core, time, TaskState::kReady, runner, compact::kAdded);
}

void Scheduling::switch_to(CoreId core, Nanos true_time, TaskState leaving, const Runner& next,
                           bool recorded) {
  const Runner previous = cores_[core].runner;
  if (previous.tid == 0 && next.tid == 0) return;
  Nanos time = std::max(true_time, cores_[core].time + cores_[core].woke);
  for (const TaskId task : {previous.task, next.task}) {
    if (task != kNone) time = std::max(time, tasks_[task].time + (tasks_[task].core != core));
  }
  if (previous.task != kNone) tasks_[previous.task] = {leaving, core, time};
  if (next.task != kNone) tasks_[next.task] = {TaskState::kRunning, core, time};
  add_switch(core, time, leaving, next, recorded ? compact::kRecorded : compact::kAdded);
}

void Scheduling::add_switch(CoreId id, Nanos time, TaskState leaving, const Runner& next,
                            compact::Name name) {
  CoreRecord& core = cores_[id];
  core.columns[compact::kSwitchTimestamp].varint(time - std::exchange(core.last_switch, time));
  core.columns[compact::kSwitchPrevState].varint(
      core.runner.tid == 0 ? 0 : sched_switch::state_bits(leaving));
  core.columns[compact::kSwitchNextPid].varint(next.tid);
  core.columns[compact::kSwitchNextPriority].varint(next.priority);
  core.columns[compact::kSwitchNextComm].varint(name);
  core.runner = next;
  core.time = time;
  core.woke = false;
  count_event(id);
}

void Scheduling::wake(const StateChange& change) {
  const CoreId id = some_core(change);
  CoreRecord& core = grown(cores_, id);
  TaskRecord& task = tasks_[change.task];
  const std::int32_t tid = numbering_.tid(change.task);
  const std::int32_t waker = numbering_.scheduled_tid(change.actor.task);
  const Nanos time = std::max({change.time, task.time + (task.core != id), core.time});
  task = {TaskState::kReady, kNoCore, time};
  // A compact waking is by the task on the core.
  if (!core.started || waker != core.runner.tid) {
    return add_plain(id, time, waker, ftrace_event::kSchedWaking,
                     [&](Message& fields) { fields.add_int32(sched_waking::kPid, tid); });
  }
  constexpr std::uint32_t kInInterrupt = 8;
  core.columns[compact::kWakingTimestamp].varint(time - std::exchange(core.last_waking, time));
  core.columns[compact::kWakingPid].varint(tid);
  core.columns[compact::kWakingTargetCpu].varint(numbering_.cpu(id));
  core.columns[compact::kWakingPriority].varint(numbering_.priority(change.task));
  core.columns[compact::kWakingComm].varint(compact::kRecorded);
  core.columns[compact::kWakingFlags].varint(change.actor.interrupt != kNone ? kInInterrupt : 0);
  core.time = time;
  core.woke = true;
  count_event(id);
}

void Scheduling::set_state(const StateChange& change) {
  const CoreId core = some_core(change);
  start(core, change.time, {});
  const Runner interrupted = cores_[core].runner;
  switch_to(core, change.time, TaskState::kReady, runner_of(change.task, kUnstated));
  switch_to(core, change.time, change.to, interrupted);
}

template <class Fill>
void Scheduling::add_plain(CoreId core, Nanos time, std::int32_t tid, Field kind, Fill fill) {
  {
    Message events(cores_[core].plain_events);
    Message event(events, bundle::kEvent);
    event.add_uint64(ftrace_event::kTimestamp, time);
    event.add_int32(ftrace_event::kPid, tid);
    Message fields(event, kind);
    fill(fields);
  }
  count_event(core);
}

void Scheduling::count_event(CoreId core) {
  constexpr std::size_t kBundleEvents = 4096;
  if (++cores_[core].size >= kBundleEvents) flush(core);
}

void Scheduling::flush(CoreId id) {
  CoreRecord& core = cores_[id];
  if (core.size == 0) return;
  {
    Message events(core.plain_events);
    events.add_uint32(bundle::kCpu, numbering_.cpu(id));
    Message columns(events, bundle::kCompactSched);
    add_text(columns, compact::kInternTable, "");
    add_text(columns, compact::kInternTable, "");
    for (Field field = 0; field < core.columns.size(); ++field) {
      if (!core.columns[field].empty()) add_text(columns, field, core.columns[field].view());
      core.columns[field].clear();
    }
  }
  packets_.add(
      [&](Message& fields) { add_text(fields, packet::kFtraceEvents, core.plain_events); });
  core.plain_events.clear();
  core.last_switch = core.last_waking = 0;
  core.size = 0;
}

}  // namespace ticktrail::perfetto
