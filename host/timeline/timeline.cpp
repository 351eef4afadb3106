#include "timeline/timeline.h"

#include <algorithm>

#include "model/notes.h"
#include "model/vocabulary.h"

namespace ticktrail {

Timeline::Timeline(Catalog& catalog, Observer& observer)
    : catalog_(catalog),
      observer_(observer),
      lanes_(catalog, observer),
      schedule_(catalog, observer) {}

void Timeline::grow() {
  task_lanes_.resize(catalog_.tasks().size());
  while (cores_.size() < catalog_.cores().size()) {
    cores_.push_back({lanes_.add(LaneOwner::kCore, static_cast<CoreId>(cores_.size()))});
  }
  totals_.cores.resize(cores_.size());
  schedule_.grow();
  timers_.grow();
}

void Timeline::feed(const Batch& batch) {
  if (batch.empty()) return;
  grow();
  if (!started_) {
    started_ = true;
    totals_.begin = totals_.end = known_since_ = batch.events().front().time;
    totals_.origin = catalog_.origin != kUnstated ? catalog_.origin : totals_.begin;
    observer_.on_start(totals_.origin);
  }
  for (const Event& event : batch.events()) {
    const Event& in_order = event.time >= totals_.end ? event : moved_up(event);
    if (event.is_initial_state) [[unlikely]] {
      apply_initial_state(in_order, batch.details(event));
    } else if (!event.is_uncertain ||
               !is_preempted_soft_interrupt(
                   event, &event != &batch.events().back() ? &event + 1 : nullptr)) [[likely]] {
      apply(in_order, batch.details(event));
    }
  }
}

const Event& Timeline::moved_up(const Event& event) {
  if (is_recorded(event.kind)) {
    catalog_.note(NoteKind::kOutOfOrder,
                  "an event was earlier than the one before it, and was moved");
  }
  moved_ = event;
  moved_.time = totals_.end;
  return moved_;
}

void Timeline::finish() {
  grow();
  if (!started_) observer_.on_start(0);
  schedule_.store_usual_priorities();
  observer_.on_last_event();
  forget(kNoCore, std::nullopt, totals_.end);
  for (std::size_t core = 0; core < cores_.size(); ++core) {
    const auto id = static_cast<CoreId>(core);
    totals_.cores[id].busy = schedule_.busy_time(id);
    // A window may lie wholly outside a device's recording.
    const bool is_absent = catalog_.devices.size() > 1 && cores_[id].last_time < 0;
    if (cores_[id].stopped || is_absent) count_unrecorded(id, totals_.end);
  }
  observer_.on_finish(totals_);
}

[[gnu::always_inline]] inline Actor Timeline::actor_of(const Event& event) const {
  if (event.core == kNoCore) return {event.task};
  return {event.task != kNone ? event.task : schedule_.task_on(event.core), event.core,
          cores_[event.core].interrupt};
}

[[gnu::always_inline]] inline void Timeline::apply(const Event& event, Details details) {
  if (event.kind == Kind::kBegin) {
    begin_span(event, actor_of(event), details);
  } else if (event.kind == Kind::kEnd) {
    end_span(event, actor_of(event), details);
  } else {
    apply_other(event, details);
  }
  totals_.end = event.time;
  totals_.events += is_counted(event) ? 1 : 0;
  if (event.core != kNoCore) cores_[event.core].last_time = event.time;
}

[[gnu::always_inline]] inline Actor Timeline::tell_point(const Event& event, Details details) {
  Actor actor = actor_of(event);
  if (event.kind == Kind::kReady) actor.interrupt = waking_interrupt(event, actor);
  observer_.on_point(event, actor, details);
  return actor;
}

[[gnu::always_inline]] inline void Timeline::switch_task(const Event& event) {
  const TaskId previous = event.task != kNone ? event.task : schedule_.task_on(event.core);
  keep_live(event.task);
  keep_live(event.subject);
  if (cores_[event.core].interrupt != kNone && event.kind == Kind::kSwitch) {
    suspend_soft_interrupt(event.core, previous, event.time);
  }
  schedule_.run(event);
  if (previous != kNone && schedule_.state_of(previous) == TaskState::kDead) [[unlikely]] {
    cut_task(previous, event.time);
  }
  if (lanes_.has_suspended()) [[unlikely]] {
    resume_soft_interrupt(event.core, event.subject, event.time);
  }
}

void Timeline::apply_other(const Event& event, Details details) {
  switch (event.kind) {
    case Kind::kSwitch: totals_.context_switches += event.is_to_scheduler ? 0 : 1; [[fallthrough]];
    case Kind::kRunning: return switch_task(event);
    case Kind::kGap: return apply_gap(event, details);
    case Kind::kStart:
      if (event.core != kNoCore) count_unrecorded(event.core, event.time);
      return;
    case Kind::kStop: return stop_device(static_cast<DeviceId>(event.value), event.time);
    case Kind::kCreate:
      tell_point(event, details);
      if (event.value != kUnstated) schedule_.set_priority(event.subject, event.value);
      keep_live(event.subject);
      return schedule_.create(event.subject, event.time);
    case Kind::kReady: {
      const Actor actor = tell_point(event, details);
      keep_live(event.subject);
      return schedule_.wake(event.subject, actor, event.time, timers_.lateness(event));
    }
    case Kind::kNextTask:
      cut_task(event.subject, event.time);
      task_lanes_[event.subject].born = event.time;
      return schedule_.renew(event.subject, event.time);
    case Kind::kNextObject:
      if (const auto holds = lock_lanes_.find(event.subject); holds != lock_lanes_.end()) {
        lanes_.cut(holds->second, event.time);
      }
      return observer_.on_initial_state(event, {}, {});
    case Kind::kDelete:
      tell_point(event, details);
      schedule_.stop(event.subject, TaskState::kDead, event.time);
      if (schedule_.core_of(event.subject) == kNoCore) cut_task(event.subject, event.time);
      return;
    case Kind::kSuspend:
      tell_point(event, details);
      keep_live(event.subject);
      return schedule_.stop(event.subject, event.flavor_as<TaskState>(), event.time);
    case Kind::kPriority:
      tell_point(event, details);
      return schedule_.set_priority(event.subject, event.value);
    case Kind::kBlock:
      if (const TaskId task = tell_point(event, details).task; task != kNone) {
        schedule_.will_leave(task, event.flavor_as<TaskState>(), event.subject);
      }
      return;
    case Kind::kState: return enter_state(event, tell_point(event, details));
    case Kind::kLockWait:
    case Kind::kLockTake:
    case Kind::kLockGive:
    case Kind::kLockAbandon: return apply_lock(event, tell_point(event, details));
    case Kind::kMark: {
      const Actor actor = tell_point(event, details);
      return timers_.on_mark(event, actor.interrupt == kNone ? actor.task : kNone, details);
    }
    case Kind::kSample: {
      Actor actor = actor_of(event);
      if (event.value != kUnstated) actor.interrupt = static_cast<SiteId>(event.value);
      return observer_.on_point(event, actor, details);
    }
    case Kind::kLog:
    case Kind::kCounter:
    case Kind::kFlow:
    case Kind::kTrigger:
    case Kind::kMissedTriggers:
    case Kind::kStackHeadroom:
    case Kind::kSend:
    case Kind::kReceive:
    case Kind::kAllocate:
    case Kind::kFree: tell_point(event, details); return;
    // These need nothing more than `apply` does.
    case Kind::kBegin:
    case Kind::kEnd:
    case Kind::kProgress:
    case Kind::kWindowStart: return;
  }
}

void Timeline::apply_initial_state(const Event& event, Details details) {
  totals_.end = event.time;
  lanes_.begin_as_cut(true);
  switch (event.kind) {
    case Kind::kBegin:
    case Kind::kRunning: apply(event, {}); break;
    case Kind::kState: enter_state(event, actor_of(event)); break;
    case Kind::kLockTake:
    case Kind::kLockWait: apply_lock(event, actor_of(event)); break;
    case Kind::kPriority: schedule_.set_priority(event.subject, event.value); break;
    case Kind::kBlock:
      if (event.task == kNone) break;
      keep_live(event.task);
      schedule_.restate(event.task, event.flavor_as<TaskState>(), event.subject, event.time);
      break;
    case Kind::kProgress:
    case Kind::kCounter:
    case Kind::kStackHeadroom:
    case Kind::kSend:
    case Kind::kReceive:
    case Kind::kAllocate:
    case Kind::kFree: observer_.on_initial_state(event, actor_of(event), details); break;
    // No state is told with these.
    case Kind::kEnd:
    case Kind::kMark:
    case Kind::kLog:
    case Kind::kFlow:
    case Kind::kTrigger:
    case Kind::kMissedTriggers:
    case Kind::kSample:
    case Kind::kCreate:
    case Kind::kDelete:
    case Kind::kReady:
    case Kind::kSwitch:
    case Kind::kSuspend:
    case Kind::kLockGive:
    case Kind::kLockAbandon:
    case Kind::kGap:
    case Kind::kWindowStart:
    case Kind::kStart:
    case Kind::kStop:
    case Kind::kNextTask:
    case Kind::kNextObject: break;
  }
  lanes_.begin_as_cut(false);
}

void Timeline::keep_live(TaskId task) {
  if (task == kNone || task_lanes_[task].live) return;
  task_lanes_[task].live = true;
  live_tasks_.push_back(task);
}

LaneId Timeline::task_lane(TaskId task, SpanKind kind) {
  keep_live(task);
  LaneId& lane = task_lanes_[task].ids[TaskLanes::index_of(kind)];
  if (lane == kNone) lane = lanes_.add(LaneOwner::kTask, task);
  return lane;
}

// Owns what happens on a core while no task is known to run there.
TaskId Timeline::stand_in(CoreId core) {
  if (cores_[core].stand_in == kNone) {
    const Core& described = catalog_.cores()[core];
    const Task wanted{.id = -1 - described.id,
                      .name = "core " + std::to_string(described.id),
                      .device = described.device};
    // The timeline that led up to a window may have added it.
    const std::vector<Task>& tasks = catalog_.tasks();
    const auto found = std::ranges::find(tasks, wanted);
    cores_[core].stand_in = found != tasks.end() ? static_cast<TaskId>(found - tasks.begin())
                                                 : catalog_.add_task(wanted);
    grow();
  }
  return cores_[core].stand_in;
}

[[gnu::always_inline]] inline std::pair<LaneId, Moment> Timeline::place_span(const Event& event,
                                                                             Actor& actor) {
  const auto kind = event.flavor_as<SpanKind>();
  // A source that names the task keeps one stack for it, whatever interrupts it.
  const bool in_handler = event.task == kNone && actor.interrupt != kNone;
  if (kind == SpanKind::kInterrupt || kind == SpanKind::kSoftInterrupt || in_handler) {
    return {cores_[event.core].lane, {event.time, 0}};
  }
  if (actor.task == kNone) actor.task = stand_in(event.core);
  const TaskLanes& known = task_lanes_[actor.task];
  const LaneId lane = known.ids[TaskLanes::index_of(kind)];
  return {lane != kNone && known.live ? lane : task_lane(actor.task, kind),
          {event.time, schedule_.time_away(actor.task, event.time)}};
}

void Timeline::track_interrupt(CoreId core, Nanos now) {
  cores_[core].interrupt = lanes_.innermost_interrupt(cores_[core].lane);
  schedule_.set_interrupted(core, cores_[core].interrupt != kNone, now);
}

[[gnu::always_inline]] inline void Timeline::begin_span(const Event& event, Actor actor,
                                                        Details details) {
  const auto kind = event.flavor_as<SpanKind>();
  if (kind == SpanKind::kAsync) return begin_async(event, actor_of(event), details);
  const auto [lane, now] = place_span(event, actor);
  if (kind == SpanKind::kInterrupt && actor.interrupt == event.subject) {
    // No interrupt preempts itself.
    catalog_.note(NoteKind::kInterruptWithoutExit, "an interrupt was entered and never left");
    lanes_.cut(lane, cores_[event.core].last_time);
    track_interrupt(event.core, cores_[event.core].last_time);
    actor.interrupt = kNone;
  }
  lanes_.begin(lane, kind, event.subject, actor, now, details, event.is_uncertain);
  if (is_interrupt(kind)) track_interrupt(event.core, event.time);
}

[[gnu::always_inline]] inline void Timeline::end_span(const Event& event, Actor actor,
                                                      Details details) {
  const auto kind = event.flavor_as<SpanKind>();
  if (kind == SpanKind::kAsync) return end_async(event, actor_of(event), details);
  const auto [lane, now] = place_span(event, actor);
  const bool ended =
      lanes_.end(lane, kind, event.subject, now, details, {event.value, event.is_uncertain != 0});
  if (ended && is_interrupt(kind)) {
    track_interrupt(event.core, event.time);
    CoreRecord& core = cores_[event.core];
    core.left = event.subject;
    core.left_at = event.time;
    if (kind == SpanKind::kSoftInterrupt) {
      core.has_resumed = false;
      has_soft_interrupt_exits_ |= !event.is_uncertain;
    }
  }
  if (event.is_uncertain) [[unlikely]] {
    if (ended) catalog_.note(NoteKind::kEndNotRecorded, "a span's end is not in the trace");
  } else if (!ended && !is_return_of_child(event, details)) [[unlikely]] {
    show_orphan(event);
  }
}

void Timeline::show_orphan(const Event& event) {
  const auto kind = event.flavor_as<SpanKind>();
  Actor actor = actor_of(event);
  const LaneId lane = place_span(event, actor).first;
  if (is_interrupt(kind)) {
    catalog_.note(NoteKind::kExitWithoutEntry,
                  "an interrupt was left that was not seen to be entered");
  } else {
    catalog_.note(NoteKind::kEndWithoutBegin, "a span ended whose begin is not in the trace");
  }
  const SiteId site = event.subject != kNone ? event.subject : catalog_.intern_site(kUnknownName);
  // An interrupt cannot have lasted since before whatever else the core did.
  const Nanos since = is_interrupt(kind)    ? cores_[event.core].last_time
                      : actor.task != kNone ? task_lanes_[actor.task].born
                                            : 0;
  lanes_.show_orphan(lane, kind, site, actor, std::max(since, known_since_), event.time);
}

}  // namespace ticktrail
