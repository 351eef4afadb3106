#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <utility>
#include <vector>

#include "model/batch.h"
#include "model/catalog.h"

namespace ticktrail::ftrace {

/// Adds the events of locks that Linux's `futex` calls stand for. Taking a free lock makes no call,
/// so the holder is known only when it wakes a waiter. Events are held back to find it.
class Futexes {
 public:
  explicit Futexes(Catalog& catalog) : catalog_(catalog) {}

  /// Call it with each batch. It empties one that has to wait.
  void hold(Batch& batch);
  /// Adds the oldest batch that is held to `batch`, if it has waited long enough or `all` is set.
  bool release(Batch& batch, bool all);
  bool holds_events() const { return !held_.empty(); }

 private:
  /// An address, and the process unless that is not known or processes share the futex.
  using Key = std::pair<std::uint64_t, std::int64_t>;
  struct Step {
    enum class Kind : std::uint8_t { kWait, kWoken, kFailed, kWake, kGap };
    std::size_t index = 0;  ///< Of the event in its batch.
    Kind kind = Kind::kGap;
    Key key;
  };
  struct Held {
    Batch batch;
    std::vector<Step> steps;
  };
  struct Waker {
    TaskId task = kNone;
    std::uint64_t gaps_before = 0;
  };
  /// As of the last event that was released.
  struct Futex {
    ObjectId object = kNone;
    TaskId holder = kNone;
    absl::flat_hash_set<TaskId> waiters;
    std::uint64_t gaps_before = 0;
    /// From the events that are still held.
    std::list<Waker> wakers;
    std::size_t waits_held = 0;
  };

  void find_steps(Held& held);
  void find_step_of_call(Held& held, std::size_t index);
  Key key_of(std::uint64_t address, std::int64_t process) const;
  void take(const Step& step, const Event& event, Batch& batch);
  TaskId next_waker(const Futex& futex) const;
  ObjectId object_for(const Key& key);

  Catalog& catalog_;
  std::size_t sites_seen_ = 0;
  absl::flat_hash_set<SiteId> calls_;
  std::deque<Held> held_;
  std::size_t held_bytes_ = 0;
  std::uint64_t gaps_held_ = 0;
  std::uint64_t gaps_released_ = 0;

  // As of the last event that was held.
  absl::flat_hash_map<TaskId, Key> waiting_;
  /// These wait for a lock that the trace shows by itself.
  absl::flat_hash_set<TaskId> in_traced_wait_;

  /// Those that are in use, or in a step that is held.
  std::map<Key, Futex> futexes_;
  absl::flat_hash_map<Key, ObjectId> objects_;
  /// For the addresses that are too many to have an object each.
  std::vector<ObjectId> spare_objects_;
};

}  // namespace ticktrail::ftrace
