#pragma once

#include <absl/container/flat_hash_map.h>

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/batch.h"
#include "model/catalog.h"
#include "model/vocabulary.h"
#include "read/tracks/processes.h"

namespace ticktrail {

/// The reverse of `name_of`.
template <class Enum>
std::optional<Enum> value_named(std::string_view name) {
  for (std::uint8_t each = 0; !name_of(static_cast<Enum>(each)).empty(); ++each) {
    if (name_of(static_cast<Enum>(each)) == name) return static_cast<Enum>(each);
  }
  return std::nullopt;
}

/// A writer may move an event by a nanosecond for each that it ties with, so events that are this
/// close were simultaneous.
inline constexpr Nanos kMostMoved = 16;

/// The kind of span that a slice's category names, if ticktrail made up its thread.
SpanKind drawn_kind(std::string_view category, std::int64_t thread);
/// The level of the log line that an instant stands for, if it does.
std::optional<LogLevel> drawn_log(std::string_view category, std::string_view level);
/// The number in "Core 0 interrupts", if `track` is named so with that `ending`.
std::optional<std::uint16_t> drawn_core(std::string_view track, std::string_view ending);
/// Tells the catalog what the trace lacks as a whole, if that is what `label` says.
bool count_shortfall(std::string_view label, Catalog& catalog);

/// Turns what ticktrail draws for a viewer back into interrupts, locks, states and gaps, by the
/// names in format/track_names.h. All else passes through.
///
/// An event's task is one of the catalog or a track of this class, and has its final name. The
/// flavor of a slice may be any SpanKind.
class DrawnTracks {
 public:
  explicit DrawnTracks(Catalog& catalog) : catalog_(catalog) {}

  /// An id for events to have as their task. The catalog gets a task only if it turns out to be
  /// one.
  TaskId add_track(Task described);
  static bool is_track(TaskId id) { return id >= kFirstTrack && id != kNone; }
  /// For a format that draws only on threads: a track if ticktrail made up the number.
  TaskId thread(Processes& processes, std::int64_t process, std::int64_t id);
  Task& described(TaskId id) {
    return is_track(id) ? made_up_[id - kFirstTrack].first : catalog_.task(id);
  }

  /// Comes first, with the time of the last slice or instant.
  void start(Nanos last_time) { last_time_ = last_time; }
  /// Comes before anything of this time is added to `batch`.
  void advance(Nanos time, Batch& batch) {
    if (wait_end_ && time > wait_end_->time) [[unlikely]] {
      abandon_wait(batch);
    }
  }
  /// Takes the events in order of time.
  void add(const Event& event, Details details, Batch& batch) {
    const bool is_ordinary = event.task < tracks_.size() && tracks_[event.task].role == kOrdinary &&
                             event.time < last_time_ && has_site(event.kind) &&
                             !(is_span_edge(event.kind) && is_derived(event.flavor_as<SpanKind>()));
    is_ordinary ? batch.add(event, details) : add_other(event, details, batch);
  }
  void finish(Batch& batch);

  /// Of several tasks with this name, the one that ran last. kNone if there is none.
  TaskId task_named(std::string_view name);
  /// The lock or other object of this name. Of several locks, the one that was taken last.
  ObjectId object_named(std::string_view name, ObjectKind kind);

 private:
  static constexpr TaskId kFirstTrack = 1U << 30;

  enum Role : std::uint8_t { kUnseen, kOrdinary, kOfTask, kOfNoTask, kInterrupts, kGaps };
  struct OpenSlice {
    SiteId site = kNone;
    SpanKind kind = SpanKind::kZone;
  };
  struct Track {
    Role role = kUnseen;
    CoreId core = kNoCore;
    /// For kOfTask.
    TaskId owner = kNone;
    /// The task that it turned out to be.
    TaskId in_catalog = kNone;
    /// That the track shows the holds of.
    ObjectId lock = kNone;
    /// That its task is waiting for.
    ObjectId awaited = kNone;
    /// Where its name is in `latest_by_name_`.
    std::uint32_t name = 0;
    std::optional<Event> open_gap;
  };

  void add_other(const Event& event, Details details, Batch& batch);
  void follow_scheduler(Event event, Details details, Batch& batch);
  void convert(Event event, Details details, Batch& batch);
  void index_tasks();
  Track& track_of(const Event& event);
  void index(TaskId id);
  void recognise(TaskId id);
  Track& slot(TaskId id) { return is_track(id) ? made_up_[id - kFirstTrack].second : tracks_[id]; }
  /// Makes a task of a track.
  TaskId in_catalog(TaskId id);

  bool add_loss(Track& track, const Event& edge, Batch& batch);
  void add_in_handler(CoreId core, Event event, Details details, Batch& batch);
  void add_wait(Track& track, const Event& edge, bool is_cut, Batch& batch);
  void add_hold(Track& track, const Event& edge, bool is_cut, Batch& batch);
  void abandon_wait(Batch& batch);

  Catalog& catalog_;
  std::deque<std::pair<Task, Track>> made_up_;
  std::size_t made_up_indexed_ = 0;
  absl::flat_hash_map<std::int64_t, TaskId> made_up_threads_;
  Processes* processes_ = nullptr;
  std::vector<Track> tracks_;  ///< Of the catalog's tasks.
  /// By CoreId, for the cores whose interrupts are drawn.
  absl::flat_hash_map<CoreId, std::vector<OpenSlice>> handlers_;
  /// When the gap began, for each core that is in one.
  absl::flat_hash_map<CoreId, Nanos> gap_begins_;
  absl::flat_hash_map<std::string, std::uint32_t> task_names_;
  /// A hold names its task, and of several with one name it is the one that ran last.
  std::vector<TaskId> latest_by_name_;
  absl::flat_hash_map<std::pair<std::int64_t, std::uint32_t>, TaskId> by_process_and_name_;
  struct NamedObject {
    ObjectId id = kNone;
    bool has_track = false;
  };
  absl::flat_hash_map<std::string, NamedObject> objects_;

  /// A wait that has just ended. It was abandoned, unless a hold begins at the same time.
  std::optional<Event> wait_end_;
  Nanos last_time_ = 0;
  /// A viewer needs an end for each slice. Those that are cut at the last moment were still open.
  Batch last_ends_;
};

}  // namespace ticktrail
