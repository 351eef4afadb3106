#include "read/formats/perfetto/tracks.h"

#include "format/track_names.h"
#include "model/error.h"
#include "model/limits.h"
#include "model/vocabulary.h"
#include "read/tracks/chrome_phase.h"

namespace ticktrail::perfetto {

namespace names = track_names;

std::uint32_t TrackTable::add(Track track) {
  if (tracks_.size() >= limits::kPerfettoTracks) {
    throw Error("it has more than {} tracks, which is the limit", limits::kPerfettoTracks);
  }
  tracks_.push_back(track);
  return static_cast<std::uint32_t>(tracks_.size() - 1);
}

std::uint32_t TrackTable::by_uuid(std::uint64_t uuid) {
  const auto [entry, added] = by_uuid_.try_emplace(uuid);
  if (added) entry->second = add({uuid});
  return entry->second;
}

std::uint32_t TrackTable::of_thread(std::int64_t pid, std::int64_t tid) {
  const auto [entry, added] = by_thread_.try_emplace({pid, tid});
  if (added) entry->second = add({0, pid, tid});
  return entry->second;
}

const TrackTable::Track* TrackTable::owner_of(const Track& track) const {
  const Track* owner = &track;
  // The limit ends a cycle.
  for (int depth = 0; depth < 64 && owner->pid == kUnstated && owner->parent != kNone; ++depth) {
    owner = &tracks_[owner->parent];
  }
  return owner;
}

std::int64_t TrackTable::process_of(std::uint32_t track) const {
  return owner_of(tracks_[track])->pid;
}

std::uint32_t TrackTable::describe_thread(std::string_view descriptor) {
  const std::int64_t pid = integer_in(descriptor, thread::kPid);
  const std::int64_t tid = integer_in(descriptor, thread::kTid);
  const std::uint32_t track = of_thread(pid, tid);
  if (const std::string_view name = bytes_in(descriptor, thread::kName); !name.empty()) {
    tracks_[track].name = catalog_.intern(name);
  }
  threads_[tid] = {pid, tracks_[track].name};
  return track;
}

std::int64_t TrackTable::describe_process(std::string_view descriptor) {
  const std::int64_t pid = integer_in(descriptor, process::kPid);
  std::string_view name = bytes_in(descriptor, process::kName);
  if (name.empty()) name = bytes_in(descriptor, process::kCommandLine);
  if (!name.empty()) processes_.name_process(pid, name);
  return pid;
}

void TrackTable::describe_track(std::string_view descriptor) {
  Track& described = tracks_[by_uuid(number_in(descriptor, track::kUuid))];
  for (Fields field(descriptor); field.next();) {
    switch (field.id()) {
      case track::kName:
      case track::kStaticName:
      case track::kAtraceName: described.name = catalog_.intern(field.bytes()); break;
      case track::kParentUuid: described.parent = by_uuid(field.number()); break;
      case track::kProcess: described.pid = describe_process(field.bytes()); break;
      case track::kThread: {
        const Track& thread = tracks_[describe_thread(field.bytes())];
        described.pid = thread.pid;
        described.tid = thread.tid;
        break;
      }
      case track::kCounter:
        described.builtin = number_in(field.bytes(), counter::kBuiltinType) != 0;
        described.incremental = number_in(field.bytes(), counter::kIsIncremental) != 0;
        described.multiplier =
            std::max<std::int64_t>(integer_in(field.bytes(), counter::kMultiplier), 1);
        break;
      default: break;
    }
  }
  described.has_interrupts =
      drawn_core(catalog_.name(described.name), names::kInterrupts).has_value();
  if (described.tid == kUnstated) return;
  Track& thread = tracks_[of_thread(described.pid, described.tid)];
  if (thread.name == 0) threads_[described.tid].name = thread.name = described.name;
}

void TrackTable::read_process_tree(std::string_view tree) {
  for (Fields field(tree); field.next();) {
    const std::string_view entry = field.bytes();
    if (field.id() == process_tree::kProcesses) {
      const std::int64_t pid = integer_in(entry, process_tree::kPid);
      const std::string_view name = bytes_in(entry, process_tree::kCommandLine);
      if (!name.empty()) processes_.name_process(pid, name);
      threads_[pid].pid = pid;
    } else if (field.id() == process_tree::kThreads) {
      Thread& thread = threads_[integer_in(entry, process_tree::kTid)];
      thread.pid = integer_in(entry, process_tree::kTgid);
      const std::string_view name = bytes_in(entry, process_tree::kThreadName);
      if (!name.empty()) thread.name = catalog_.intern(name);
    }
  }
}

void TrackTable::decide(Track& track, SiteId first_slice) {
  const std::string name(catalog_.name(track.name));
  const bool under_thread = owner_of(track)->tid != kUnstated;
  const std::string_view title = first_slice != kNone ? catalog_.site_name(first_slice) : "";
  const bool is_in_group = !under_thread && track.parent != kNone;
  if (is_in_group && catalog_.name(tracks_[track.parent].name) == names::kStatesGroup) {
    track.kind = SpanKind::kState;
  } else if (is_in_group && (title == names::kHeld || title.starts_with(names::kHeldBy))) {
    track.kind = SpanKind::kLockHold;
    add_all_tasks();
  } else if (under_thread && track.tid == kUnstated) {
    track.kind = name == names::kFunctions   ? SpanKind::kFunction
                 : name == names::kSyscalls  ? SpanKind::kSyscall
                 : name == names::kLockWaits ? SpanKind::kLockWait
                                             : SpanKind::kZone;
  }
  const bool is_plain = track.kind == SpanKind::kZone;
  if (track.tid != kUnstated || (under_thread && !is_plain)) {
    track.use = Use::kThread;
  } else if (is_plain && (under_thread || name.empty() || name == title)) {
    track.use = Use::kAsync;
  } else {
    // Programs with no threads give each of their activities a named track.
    track.use = Use::kOwnTask;
    const Task task{
        .id = static_cast<std::int64_t>(track.uuid), .name = name, .process = owner_of(track)->pid};
    const bool is_drawn = !is_plain || track.has_interrupts || name == names::kLostDataOfAll ||
                          drawn_core(name, names::kLostData);
    track.task = is_drawn ? drawn_.add_track(task) : catalog_.add_task(task);
    own_tasks_.insert(track.task);
  }
}

TaskId TrackTable::task_of(Track& track) {
  if (track.task != kNone) return track.task;
  const Track& owner = *owner_of(track);
  if (owner.tid == kUnstated) return kNone;
  // The kernel's events show when an id passes to a new thread.
  if (!kernel_.empty() && owner.tid > 0) return kernel_.events().task_of(owner.tid);
  track.task = processes_.thread(owner.pid, owner.tid);
  const NameId name = tracks_[of_thread(owner.pid, owner.tid)].name;
  catalog_.rename(catalog_.task(track.task).name,
                  name != 0 ? catalog_.name(name) : thread_name(owner.tid));
  own_tasks_.insert(track.task);
  return track.task;
}

TaskId TrackTable::task_of_thread(std::int64_t tid) {
  Thread& thread = threads_[tid];
  if (thread.task == kNone) thread.task = task_of(tracks_[of_thread(thread.pid, tid)]);
  return thread.task;
}

std::string_view TrackTable::thread_name(std::int64_t tid) const {
  const auto found = threads_.find(tid);
  return catalog_.name(found != threads_.end() ? found->second.name : 0);
}

// A lock's hold names a task, which may have done nothing else so far.
void TrackTable::add_all_tasks() {
  if (std::exchange(has_all_tasks_, true) || !kernel_.empty()) return;
  // NOLINTNEXTLINE(modernize-loop-convert): the loop may add tracks.
  for (std::size_t index = 0; index < tracks_.size(); ++index) {
    if (tracks_[index].tid != kUnstated) task_of(tracks_[index]);
  }
}

void TrackTable::preview_slice(const Event& edge) {
  Track& track = tracks_[edge.task];
  if (!track.has_interrupts) return;
  if (edge.kind == Kind::kBegin && track.depth++ == 0) {
    interrupt_names_.insert(catalog_.sites()[edge.subject].name);
  }
  if (edge.kind == Kind::kEnd && track.depth > 0) --track.depth;
}

void TrackTable::place_sample(Track& track, Event& event) {
  if (event.subject != kNone) return;
  if (event.task != kNone && catalog_.name(track.name) == names::kHeadroom &&
      event.flavor_as<NumberType>() == NumberType::kSigned) {
    event = {.time = event.time,
             .value = event.value,
             .subject = event.task,
             .kind = Kind::kStackHeadroom};
    return;
  }
  if (track.site == kNone) {
    const auto id = static_cast<std::int64_t>(track.uuid);
    const std::string name =
        track.name != 0 ? std::string(catalog_.name(track.name)) : fmt::format("counter {}", id);
    track.site = processes_.counter(name, "", true, 0, id);
  }
  event.subject = track.site;
  if (track.multiplier == 1) return;
  event.value = std::bit_cast<std::int64_t>(event.number() * static_cast<double>(track.multiplier));
  event.flavor = flavor_of(NumberType::kReal);
}

bool TrackTable::place(Event& event) {
  if (event.kind == Kind::kMark && catalog_.site_name(event.subject) == names::kCut) return false;
  Track& track = tracks_[event.task];
  const std::uint32_t index = event.task;
  const bool is_slice = is_span_edge(event.kind) && !has_id(event);
  if (is_slice && track.use == Use::kUndecided &&
      (event.subject != kNone || track.tid != kUnstated)) {
    decide(track, event.subject);
  }
  event.task = task_of(track);
  if (event.kind == Kind::kCounter) place_sample(track, event);
  if (!is_slice) return true;
  if (track.has_interrupts && track.use == Use::kOwnTask) {
    // ticktrail 0.1 gave a nested interrupt no category, but most also come alone at some time.
    if (event.kind == Kind::kBegin &&
        interrupt_names_.contains(catalog_.sites()[event.subject].name)) {
      event.flavor = flavor_of(SpanKind::kInterrupt);
    }
  } else if (track.use == Use::kThread || track.use == Use::kOwnTask) {
    event.flavor = flavor_of(track.kind);
  } else if (event.value < 0) {
    event.flavor = flavor_of(SpanKind::kAsync);
    event.value = index;
  } else if (event.task == kNone) {
    event.task = track.task = processes_.thread(owner_of(track)->pid, 0);
  }
  return true;
}

void TrackTable::finish() {
  for (TaskId id = 0; id < catalog_.tasks().size(); ++id) {
    Task& task = catalog_.task(id);
    const auto thread = threads_.find(task.id);
    if (task.idle || own_tasks_.contains(id) || thread == threads_.end()) continue;
    task.process = thread->second.pid;
    if (thread->second.name != 0) catalog_.rename(task.name, catalog_.name(thread->second.name));
  }
  processes_.finish();
}

}  // namespace ticktrail::perfetto
