#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <deque>
#include <string>

#include "read/formats/perfetto/kernel_bundles.h"
#include "read/tracks/processes.h"

namespace ticktrail::perfetto {

/// What Perfetto's tracks stand for. A track may be described after it is used, so an event has the
/// index of its track in place of a task until `place` is given it.
class TrackTable {
 public:
  TrackTable(Catalog& catalog, KernelBundles& kernel, DrawnTracks& drawn)
      : catalog_(catalog), kernel_(kernel), drawn_(drawn) {}

  std::uint32_t by_uuid(std::uint64_t uuid);
  std::uint32_t of_thread(std::int64_t pid, std::int64_t tid);
  std::int64_t process_of(std::uint32_t track) const;
  bool is_incremental(std::uint32_t track) const { return tracks_[track].incremental; }
  /// A thread's own clock and the like, which come with each slice.
  bool is_builtin(std::uint32_t track) const { return tracks_[track].builtin; }

  void describe_track(std::string_view descriptor);
  /// Returns its track.
  std::uint32_t describe_thread(std::string_view descriptor);
  std::int64_t describe_process(std::string_view descriptor);
  void read_process_tree(std::string_view tree);

  /// Sees each begin and end in the order of the file.
  void preview_slice(const Event& edge);
  /// False if the event only decorates a slice.
  bool place(Event& event);
  /// For a trace that has no events of a kernel.
  TaskId task_of_thread(std::int64_t tid);
  std::string_view thread_name(std::int64_t tid) const;
  /// Names the tasks.
  void finish();
  Processes& processes() { return processes_; }

 private:
  enum class Use : std::uint8_t { kUndecided, kThread, kOwnTask, kAsync };
  struct Track {
    std::uint64_t uuid = 0;
    std::int64_t pid = kUnstated;
    std::int64_t tid = kUnstated;
    std::int64_t multiplier = 1;
    std::uint32_t parent = kNone;
    NameId name = 0;
    /// Of a counter.
    SiteId site = kNone;
    TaskId task = kNone;
    Use use = Use::kUndecided;
    SpanKind kind = SpanKind::kZone;
    bool incremental = false;
    bool builtin = false;
    /// ticktrail drew a core's interrupts on it.
    bool has_interrupts = false;
    std::uint32_t depth = 0;
  };
  struct Thread {
    std::int64_t pid = kUnstated;
    NameId name = 0;
    TaskId task = kNone;
  };

  std::uint32_t add(Track track);
  /// The nearest of a track and its ancestors that is a thread or a process.
  const Track* owner_of(const Track& track) const;
  void decide(Track& track, SiteId first_slice);
  TaskId task_of(Track& track);
  void add_all_tasks();
  void place_sample(Track& track, Event& event);

  Catalog& catalog_;
  KernelBundles& kernel_;
  DrawnTracks& drawn_;
  Processes processes_{catalog_};
  std::deque<Track> tracks_;
  absl::flat_hash_map<std::uint64_t, std::uint32_t> by_uuid_;
  absl::flat_hash_map<std::pair<std::int64_t, std::int64_t>, std::uint32_t> by_thread_;
  /// By tid, for threads that only the kernel's events tell of.
  absl::flat_hash_map<std::int64_t, Thread> threads_;
  /// The tasks that stand for tracks.
  absl::flat_hash_set<TaskId> own_tasks_;
  /// The names of the outermost slices on tracks of interrupts.
  absl::flat_hash_set<NameId> interrupt_names_;
  bool has_all_tasks_ = false;
};

}  // namespace ticktrail::perfetto
