#include "read/formats/perfetto/drawn_schedule.h"

#include <algorithm>

#include "format/ftrace.h"
#include "format/track_names.h"
#include "model/vocabulary.h"

namespace ticktrail::perfetto {
namespace {

TaskState state_of(std::uint64_t bits) {
  for (const TaskState state : {TaskState::kReady, TaskState::kPreempted, TaskState::kSleeping,
                                TaskState::kBlocked, TaskState::kSuspended, TaskState::kDead}) {
    if (sched_switch::state_bits(state) == bits) return state;
  }
  return TaskState::kUnknown;
}

// A time past the limit is refused when its event is added.
Nanos time_of(std::uint64_t timestamp) {
  return static_cast<Nanos>(std::min<std::uint64_t>(timestamp, kMaxTime + 1));
}

}  // namespace

TaskId DrawnSchedule::task_of(std::int64_t tid) {
  return tid == 0 ? kNone : tracks_.task_of_thread(tid);
}

void DrawnSchedule::read_bundle(std::string_view bundle, const CompactSched& compact,
                                const SequenceState::Table& symbols) {
  using namespace compact;
  const std::uint64_t number = number_in(bundle, bundle::kCpu);
  Cpu& cpu = cpus_[number];
  cpu.core = catalog_.intern_core(static_cast<std::int64_t>(number));
  blocked_on_.clear();
  plain_.clear();
  for (Fields field(bundle); field.next();) {
    if (field.id() == bundle::kEvent) read_plain(field.bytes(), symbols);
  }

  for (std::uint64_t row = 0, time = 0; row < compact.switches(); ++row) {
    time += compact.cell(kSwitchTimestamp, row);
    Switch next{time_of(time), state_of(compact.cell(kSwitchPrevState, row)),
                static_cast<std::int32_t>(compact.cell(kSwitchNextPid, row)),
                static_cast<std::int32_t>(compact.cell(kSwitchNextPriority, row)),
                compact.cell(kSwitchNextComm, row) == kAdded};
    // The reason follows by a nanosecond, or by none in a file of ticktrail 0.1.
    const std::int64_t leaver = cpu.undecided ? cpu.undecided->next : cpu.running;
    for (const Nanos told : {next.time, next.time + 1}) {
      const auto reason = blocked_on_.find({leaver, told});
      if (reason != blocked_on_.end() && next.leaving == TaskState::kBlocked) {
        next.object = reason->second;
      }
    }
    follow(cpu, next);
  }
  // Of one nanosecond, Perfetto too takes the wakings after the switches.
  for (std::uint64_t row = 0, time = 0; row < compact.wakings(); ++row) {
    time += compact.cell(kWakingTimestamp, row);
    Event waking{.time = time_of(time),
                 .subject = task_of(static_cast<std::int32_t>(compact.cell(kWakingPid, row))),
                 .core = cpu.core,
                 .kind = Kind::kReady};
    if (compact.cell(kWakingFlags, row) != 0) {
      waking.value = catalog_.intern_site(kUntracedInterrupt);
    }
    if (waking.subject != kNone) unsorted_.add_opaque(waking, {}, 1);
  }
  for (const Event& event : plain_) unsorted_.add_opaque(event, {}, 1);
}

void DrawnSchedule::read_plain(std::string_view event, const SequenceState::Table& symbols) {
  const Nanos time = time_of(number_in(event, ftrace_event::kTimestamp));
  for (Fields field(event); field.next();) {
    const std::string_view payload = field.bytes();
    if (field.id() == ftrace_event::kSchedWaking) {
      const TaskId woken = task_of(integer_in(payload, sched_waking::kPid));
      if (woken == kNone) continue;
      plain_.push_back({.time = time,
                        .subject = woken,
                        .task = task_of(integer_in(event, ftrace_event::kPid)),
                        .kind = Kind::kReady});
    } else if (field.id() == ftrace_event::kSchedBlockedReason) {
      const auto name = symbols.find(number_in(payload, blocked_reason::kCaller));
      if (name == symbols.end()) continue;
      blocked_on_[{integer_in(payload, blocked_reason::kPid), time}] =
          unsorted_.drawn().object_named(catalog_.name(name->second), ObjectKind::kOther);
    } else if (field.id() == ftrace_event::kCpuFrequency || field.id() == ftrace_event::kCpuIdle) {
      const bool is_idle = field.id() == ftrace_event::kCpuIdle;
      const std::int64_t state = integer_in(payload, cpu_power::kState);
      const std::string name =
          ftrace::power_counter_name({integer_in(payload, cpu_power::kCpu), is_idle});
      plain_.push_back({.time = time,
                        .value = is_idle ? static_cast<std::int32_t>(state) : state,
                        .subject = catalog_.intern_site(name),
                        .kind = Kind::kCounter});
    }
  }
}

void DrawnSchedule::follow(Cpu& cpu, const Switch& next) {
  if (!std::exchange(cpu.has_started, true)) {
    unsorted_.add_opaque({.time = next.time, .kind = Kind::kProgress}, {});
    return add_switch(cpu, next);
  }
  if (const std::optional<Switch> first = std::exchange(cpu.undecided, std::nullopt)) {
    if (next.is_added && next.time == first->time && next.next == cpu.running &&
        first->leaving == TaskState::kReady && first->next != 0) {
      // A run of no length, which only sets a state. A gap makes states unknown by itself.
      if (next.leaving == TaskState::kUnknown) return;
      return unsorted_.add_opaque({.time = next.time,
                                   .subject = task_of(first->next),
                                   .kind = Kind::kSuspend,
                                   .flavor = flavor_of(next.leaving)},
                                  {});
    }
    if (first->leaving == TaskState::kUnknown && first->next == 0 &&
        next.time <= first->time + kMostMoved) {
      // A gap begins here, and ends the run.
      cpu.is_known = false;
    }
    add_switch(cpu, *first);
  }
  if (next.is_added) {
    cpu.undecided = next;
  } else {
    add_switch(cpu, next);
  }
}

void DrawnSchedule::add_switch(Cpu& cpu, const Switch& made) {
  const std::int64_t previous = std::exchange(cpu.running, made.next);
  if (made.is_added && (tracks_.thread_name(previous) == track_names::kLostThread ||
                        tracks_.thread_name(made.next) == track_names::kLostThread)) {
    cpu.is_known = false;
    return;
  }
  Event event{.time = made.time,
              .value = made.next != 0 ? made.priority : kUnstated,
              .subject = task_of(made.next),
              .task = task_of(previous),
              .core = cpu.core,
              .kind = Kind::kSwitch,
              .flavor = flavor_of(previous != 0 ? made.leaving : TaskState::kPreempted)};
  const bool was_known = std::exchange(cpu.is_known, true);
  // ticktrail 0.1 also marked a real switch as added if it had to move it.
  if (made.is_added && (!was_known || made.leaving == TaskState::kUnknown)) {
    cpu.is_known = made.next != 0;
    if (made.next != 0) {
      event = {made.time, made.priority, event.subject, kNone, cpu.core, Kind::kRunning};
    } else if (was_known) {
      event.is_to_scheduler = true;
    } else {
      return;
    }
  }
  if (made.object != kNone && event.kind == Kind::kSwitch) {
    unsorted_.add_opaque({.time = made.time,
                          .subject = made.object,
                          .task = event.task,
                          .kind = Kind::kBlock,
                          .flavor = event.flavor,
                          .is_incidental = true},
                         {});
  }
  unsorted_.add_opaque(event, {});
}

void DrawnSchedule::finish() {
  Nanos end = unsorted_.latest();
  for (const auto& [number, cpu] : cpus_) {
    if (cpu.undecided) end = std::max(end, cpu.undecided->time);
  }
  for (auto& [number, cpu] : cpus_) {
    if (!cpu.undecided) continue;
    const Switch last = *cpu.undecided;
    // The trace ends with a switch to idle, since a viewer needs an end for each run.
    if (last.leaving == TaskState::kUnknown && last.next == 0 && last.time + kMostMoved >= end) {
      unsorted_.add_opaque({.time = last.time, .kind = Kind::kProgress}, {});
    } else {
      add_switch(cpu, last);
    }
  }
}

}  // namespace ticktrail::perfetto
