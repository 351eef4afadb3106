#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "read/formats/perfetto/compact_sched.h"
#include "read/formats/perfetto/track_events.h"

namespace ticktrail::perfetto {

/// Reads the scheduling that write/perfetto/scheduling.h draws. Not all of its switches happened:
/// some show what was found running, a change of state, or a gap.
class DrawnSchedule {
 public:
  DrawnSchedule(Catalog& catalog, TrackTable& tracks, SortedReader& unsorted)
      : catalog_(catalog), tracks_(tracks), unsorted_(unsorted) {}

  /// The threads have been described. `compact` is that of the bundle.
  void read_bundle(std::string_view bundle, const CompactSched& compact,
                   const SequenceState::Table& symbols);
  /// Follows the last packet.
  void finish();

 private:
  struct Switch {
    Nanos time = 0;
    TaskState leaving = TaskState::kUnknown;
    std::int64_t next = 0;
    std::int64_t priority = 0;
    bool is_added = false;
    /// That the task which leaves is blocked on.
    ObjectId object = kNone;
  };
  struct Cpu {
    CoreId core = kNoCore;
    bool has_started = false;
    /// If not, an added switch shows what was found running.
    bool is_known = false;
    /// The thread that the viewer shows; 0 for none.
    std::int64_t running = 0;
    /// An added switch, whose meaning depends on the next.
    std::optional<Switch> undecided;
  };

  void read_plain(std::string_view event, const SequenceState::Table& symbols);
  void follow(Cpu& cpu, const Switch& next);
  void add_switch(Cpu& cpu, const Switch& made);
  TaskId task_of(std::int64_t tid);

  Catalog& catalog_;
  TrackTable& tracks_;
  SortedReader& unsorted_;
  std::map<std::uint64_t, Cpu> cpus_;
  // Of the bundle at hand.
  absl::flat_hash_map<std::pair<std::int64_t, Nanos>, ObjectId> blocked_on_;
  std::vector<Event> plain_;
};

}  // namespace ticktrail::perfetto
