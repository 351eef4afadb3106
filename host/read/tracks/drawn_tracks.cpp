#include "read/tracks/drawn_tracks.h"

#include <algorithm>

#include "format/track_names.h"
#include "model/error.h"
#include "model/limits.h"
#include "read/text/scan.h"
#include "read/tracks/drawn_triggers.h"

namespace ticktrail {
namespace {

namespace names = track_names;

/// From "7 events lost (dropped)" or "no data (clock stopped)".
std::optional<Event> parse_gap(std::string_view label) {
  std::int64_t lost = 0;
  const bool is_counted =
      take_number(label, lost) && (take(label, " events lost (") || take(label, " event lost ("));
  if ((!is_counted && !take(label, "no data (")) || !label.ends_with(')')) return std::nullopt;
  std::string name(label.substr(0, label.size() - 1));
  std::ranges::replace(name, ' ', '_');
  const auto cause = value_named<GapCause>(name);
  if (!cause) return std::nullopt;
  return Event{.value = lost, .kind = Kind::kGap, .flavor = flavor_of(*cause)};
}

}  // namespace

SpanKind drawn_kind(std::string_view category, std::int64_t thread) {
  if (!names::is_made_up(thread)) return SpanKind::kZone;
  const SpanKind kind = value_named<SpanKind>(category).value_or(SpanKind::kZone);
  return kind == SpanKind::kAsync ? SpanKind::kZone : kind;
}

std::optional<LogLevel> drawn_log(std::string_view category, std::string_view level) {
  return category == names::kLog ? value_named<LogLevel>(level) : std::nullopt;
}

std::optional<std::uint16_t> drawn_core(std::string_view track, std::string_view ending) {
  std::uint16_t number = 0;
  if (take(track, names::kCore) && take_number(track, number) && take(track, ' ') &&
      track == ending) {
    return number;
  }
  return std::nullopt;
}

bool count_shortfall(std::string_view label, Catalog& catalog) {
  if (take(label, names::kIncomplete)) {
    catalog.copy_note(label, "the trace that this file was made from is incomplete", 1);
    return true;
  }
  std::uint64_t count = 0;
  if (!take_number(label, count)) return false;
  if (label == names::kOverwritten) catalog.overwritten_events += count;
  if (label == names::kDamaged) catalog.damaged_bytes += count;
  return label == names::kOverwritten || label == names::kDamaged;
}

TaskId DrawnTracks::add_track(Task described) {
  if (made_up_.size() >= limits::kTasks) {
    throw Error("the trace has more than {} tracks, which is the limit", limits::kTasks);
  }
  made_up_.emplace_back(std::move(described), Track());
  return kFirstTrack + static_cast<TaskId>(made_up_.size() - 1);
}

TaskId DrawnTracks::thread(Processes& processes, std::int64_t process, std::int64_t id) {
  if (!names::is_made_up(id)) return processes.thread(process, id);
  processes_ = &processes;
  const auto [entry, added] = made_up_threads_.try_emplace(id);
  if (added) entry->second = add_track({.id = id});
  if (process != kUnstated) described(entry->second).process = process;
  return entry->second;
}

TaskId DrawnTracks::in_catalog(TaskId id) {
  if (!is_track(id)) return id;
  auto& [task, track] = made_up_[id - kFirstTrack];
  if (track.in_catalog != kNone) return track.in_catalog;
  // The scheduler's events in a JSON file may have added it already.
  track.in_catalog =
      processes_ != nullptr ? processes_->thread(task.process, task.id) : catalog_.add_task(task);
  Task& added = catalog_.task(track.in_catalog);
  if (!task.name.empty()) catalog_.rename(added.name, task.name);
  added.idle = task.idle;
  return track.in_catalog;
}

void DrawnTracks::add_other(const Event& event, Details details, Batch& batch) {
  if (event.core != kNoCore || !has_site(event.kind))
    return follow_scheduler(event, details, batch);
  if (event.task != kNone && is_span_edge(event.kind) && track_of(event).role == kGaps &&
      add_loss(track_of(event), event, batch)) {
    return;
  }
  if (event.time >= last_time_ && event.kind == Kind::kEnd && details.has(kCutArgument)) {
    return last_ends_.add(event, details);
  }
  // Something follows these, so they were cut for another reason than the trace's end.
  for (const Event& end : last_ends_.events()) convert(end, last_ends_.details(end), batch);
  last_ends_.clear();
  convert(event, details, batch);
}

void DrawnTracks::finish(Batch& batch) {
  if (wait_end_) abandon_wait(batch);
  if (!last_ends_.empty()) batch.add({.time = last_time_, .kind = Kind::kProgress});
}

void DrawnTracks::follow_scheduler(Event event, Details details, Batch& batch) {
  // A task that is found on another core is drawn to leave this one, even during a gap.
  const auto gap = gap_begins_.find(event.core);
  if (gap != gap_begins_.end() && event.time > gap->second + kMostMoved &&
      event.kind == Kind::kSwitch && event.subject == kNone)
    return;
  if ((event.kind == Kind::kSwitch || event.kind == Kind::kRunning) && event.subject != kNone) {
    index_tasks();
    latest_by_name_[slot(event.subject).name] = event.subject;
  } else if (event.kind == Kind::kReady) {
    // The waking only says that it came from some interrupt, and the core's track says which.
    const auto open = handlers_.find(event.core);
    if (open != handlers_.end() && !open->second.empty()) event.value = kUnstated;
  }
  event.task = in_catalog(event.task);
  if (traits_of(event.kind).subject == Subject::kTask) event.subject = in_catalog(event.subject);
  batch.add(event, details);
}

void DrawnTracks::index_tasks() {
  while (tracks_.size() < catalog_.tasks().size()) {
    tracks_.emplace_back();
    index(static_cast<TaskId>(tracks_.size() - 1));
  }
  while (made_up_indexed_ < made_up_.size()) {
    index(kFirstTrack + static_cast<TaskId>(made_up_indexed_++));
  }
}

void DrawnTracks::index(TaskId id) {
  const Task& task = described(id);
  const auto [name, added] =
      task_names_.try_emplace(task.name, static_cast<std::uint32_t>(latest_by_name_.size()));
  if (added) latest_by_name_.push_back(id);
  by_process_and_name_.try_emplace({task.process, name->second}, id);
  slot(id).name = name->second;
}

DrawnTracks::Track& DrawnTracks::track_of(const Event& event) {
  index_tasks();
  if (slot(event.task).role == kUnseen) recognise(event.task);
  return slot(event.task);
}

void DrawnTracks::recognise(TaskId id) {
  const Task& task = described(id);
  Track& track = slot(id);
  track.role = kOrdinary;
  if (!is_track(id)) return;
  if (const auto number = drawn_core(task.name, names::kInterrupts)) {
    track.role = kInterrupts;
    // ticktrail 0.1 gave the same names to the tracks of each device, whose CPUs are ten apart.
    for (std::int64_t cpu = *number; track.core == kNoCore; cpu += 10) {
      const CoreId core = catalog_.intern_core(cpu);
      if (handlers_.try_emplace(core).second) track.core = core;
    }
  } else if (const auto cpu = drawn_core(task.name, names::kLostData)) {
    track.role = kGaps;
    track.core = catalog_.intern_core(*cpu);
  } else if (task.name == names::kLostDataOfAll) {
    track.role = kGaps;
  } else if (task.name == names::kEventsOfAll || drawn_core(task.name, names::kEvents)) {
    track.role = kOfNoTask;
  } else {
    for (const std::string_view ending :
         {names::kZones, names::kFunctions, names::kSyscalls, names::kLockWaits}) {
      if (!task.name.ends_with(' ' + std::string(ending))) continue;
      const auto name = task_names_.find(task.name.substr(0, task.name.size() - ending.size() - 1));
      if (name == task_names_.end()) continue;
      const auto owner = by_process_and_name_.find({task.process, name->second});
      if (owner == by_process_and_name_.end()) continue;
      track.role = kOfTask;
      track.owner = owner->second;
    }
  }
}

void DrawnTracks::convert(Event event, Details details, Batch& batch) {
  if (event.kind == Kind::kMark && !details.empty() &&
      add_drawn_trigger(
          event, details, catalog_, [&](std::string_view name) { return task_named(name); },
          batch)) {
    return;
  }
  if (event.task == kNone) return batch.add(event, details);
  Track& track = track_of(event);
  const auto kind = is_span_edge(event.kind) ? event.flavor_as<SpanKind>() : SpanKind::kZone;
  if (track.role == kInterrupts && kind != SpanKind::kAsync) {
    return add_in_handler(track.core, event, details, batch);
  }
  if (track.role == kOfTask) event.task = track.owner;
  const bool is_cut = details.has(kCutArgument);
  switch (kind) {
    case SpanKind::kLockWait: return add_wait(track, event, is_cut, batch);
    case SpanKind::kLockHold: return add_hold(track, event, is_cut, batch);
    case SpanKind::kState:
      // A state ends when the next begins.
      if (event.kind == Kind::kEnd) return;
      return batch.add({.time = event.time,
                        .value = event.subject,
                        .subject = catalog_.intern_site(described(event.task).name),
                        .kind = Kind::kState,
                        .is_initial_state = is_cut});
    case SpanKind::kInterrupt:
    case SpanKind::kSoftInterrupt:
      // Its track has been renamed, so its core is not known.
      event.flavor = flavor_of(SpanKind::kZone);
      break;
    case SpanKind::kZone:
    case SpanKind::kFunction:
    case SpanKind::kSyscall:
    case SpanKind::kAsync: break;
  }
  // Counters and async spans are drawn on a thread that stands for their device.
  const bool is_of_device =
      is_track(event.task) && (event.kind == Kind::kCounter || kind == SpanKind::kAsync);
  const bool is_loose = track.role == kOfNoTask && !is_span_edge(event.kind);
  event.task = is_of_device || is_loose ? kNone : in_catalog(event.task);
  batch.add(event, details);
}

// False if the slice is not one of ours.
bool DrawnTracks::add_loss(Track& track, const Event& edge, Batch& batch) {
  if (edge.kind == Kind::kEnd) {
    std::optional<Event> gap = std::exchange(track.open_gap, std::nullopt);
    if (!gap) return false;
    gap_begins_.erase(track.core);
    gap->time = edge.time;
    batch.add(*gap);
    return true;
  }
  const std::string_view label = catalog_.site_name(edge.subject);
  track.open_gap =
      count_shortfall(label, catalog_) ? Event{.kind = Kind::kProgress} : parse_gap(label);
  if (!track.open_gap) return false;
  track.open_gap->core = track.core;
  gap_begins_[track.core] = edge.time;
  // A gap begins at the last event before it.
  batch.add({.time = edge.time, .core = track.core, .kind = Kind::kProgress});
  return true;
}

// The outermost slice is an interrupt. Inside it are others, and the zones of their handlers.
void DrawnTracks::add_in_handler(CoreId core, Event event, Details details, Batch& batch) {
  std::vector<OpenSlice>& open = handlers_[core];
  event.task = kNone;
  event.core = core;
  if (event.kind == Kind::kBegin) {
    auto kind = event.flavor_as<SpanKind>();
    const std::string_view name = catalog_.site_name(event.subject);
    if (open.empty() || is_interrupt(kind)) {
      kind = name.starts_with("softirq ") ? SpanKind::kSoftInterrupt : SpanKind::kInterrupt;
    }
    // No interrupt preempts itself, but a zone may have the name of its handler.
    const bool repeats = !open.empty() && catalog_.site_name(open.back().site) == name;
    if (repeats || is_derived(kind)) kind = SpanKind::kZone;
    open.push_back({event.subject, kind});
    event.flavor = flavor_of(kind);
  } else if (event.kind == Kind::kEnd) {
    const OpenSlice ended =
        open.empty() ? OpenSlice{event.subject, SpanKind::kInterrupt} : open.back();
    if (!open.empty()) open.pop_back();
    event.subject = ended.site;
    event.flavor = flavor_of(ended.kind);
  }
  batch.add(event, details);
}

TaskId DrawnTracks::task_named(std::string_view name) {
  index_tasks();
  const auto found = task_names_.find(std::string(name));
  return found != task_names_.end() ? in_catalog(latest_by_name_[found->second]) : kNone;
}

ObjectId DrawnTracks::object_named(std::string_view name, ObjectKind kind) {
  ObjectId& id = objects_[std::string(name)].id;
  if (id == kNone) id = catalog_.add_object({std::string(name)});
  if (kind != ObjectKind::kOther) catalog_.object(id).kind = kind;
  return id;
}

void DrawnTracks::add_wait(Track& track, const Event& edge, bool is_cut, Batch& batch) {
  if (wait_end_) abandon_wait(batch);
  if (edge.kind == Kind::kBegin) {
    std::string_view name = catalog_.site_name(edge.subject);
    take(name, names::kWaitFor);
    track.awaited = object_named(name, ObjectKind::kMutex);
    batch.add({.time = edge.time,
               .subject = track.awaited,
               .task = in_catalog(edge.task),
               .kind = Kind::kLockWait,
               .is_initial_state = is_cut});
  } else if (track.awaited != kNone) {
    wait_end_ = Event{.time = edge.time,
                      .subject = std::exchange(track.awaited, kNone),
                      .task = in_catalog(edge.task),
                      .kind = Kind::kLockAbandon,
                      .is_uncertain = is_cut};
  }
}

void DrawnTracks::abandon_wait(Batch& batch) {
  if (wait_end_) batch.add(*wait_end_);
  wait_end_.reset();
}

void DrawnTracks::add_hold(Track& track, const Event& edge, bool is_cut, Batch& batch) {
  const std::string& name = described(edge.task).name;
  NamedObject& named = objects_[name];
  if (track.lock == kNone) {
    if (named.has_track) named.id = kNone;
    named.has_track = true;
    track.lock = object_named(name, ObjectKind::kMutex);
  }
  Event event{.time = edge.time, .subject = track.lock};
  if (edge.kind == Kind::kEnd) {
    event.kind = Kind::kLockGive;
    event.is_uncertain = is_cut;
    return batch.add(event);
  }
  named.id = track.lock;
  event.kind = Kind::kLockTake;
  event.is_initial_state = is_cut;
  std::string_view holder = catalog_.site_name(edge.subject);
  if (take(holder, names::kHeldBy)) {
    if (wait_end_ && wait_end_->subject == track.lock &&
        catalog_.task(wait_end_->task).name == holder) {
      event.task = wait_end_->task;
      wait_end_.reset();
    } else {
      event.task = task_named(holder);
    }
  }
  batch.add(event);
}

}  // namespace ticktrail
