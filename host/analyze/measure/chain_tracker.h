#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "analyze/measure/instance.h"
#include "analyze/measure/rows.h"
#include "analyze/measure/words.h"
#include "model/catalog.h"

namespace ticktrail {

/// Dense, from 0.
using ChainId = std::uint32_t;

/// An interrupt, and the tasks that set each other off from it, in order.
struct Chain {
  NameId from = 0;
  std::vector<TaskId> tasks;

  /// `FROM,TO`. Chains that differ only in the tasks between have the same name.
  std::string name(const Catalog& catalog) const;
  /// `TIMER0 > filter > control`.
  std::string describe(const Catalog& catalog, const Words& words) const;
};

/// How a piece of work came to where it is: its latest legs.
struct Route {
  static constexpr std::size_t kLegs = 6;

  std::span<const Leg> legs() const { return {storage.data(), size}; }

  /// kNone if it does not start at an interrupt, or has outgrown a chain.
  ChainId chain = kNone;
  std::uint32_t size = 0;
  std::array<Leg, kLegs> storage;
};

/// Follows wake-ups and messages, to measure the response times of tasks and the latency of chains.
class ChainTracker {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    /// From a wake-up until the task waits for anything but a lock. It had `cpu` on a core.
    virtual void on_response(const Instance& instance, Nanos cpu) = 0;
    /// From an interrupt's entry until the chain's last task waits, or takes its next message.
    /// With `goes_on`, that task passed work to another, so this is the start of a longer chain.
    virtual void on_chain(ChainId id, const Instance& instance, bool goes_on) = 0;
  };

  ChainTracker(Catalog& catalog, Listener& listener) : catalog_(catalog), listener_(listener) {}

  /// For interrupts and waits for locks.
  void on_begin(const Span& span);
  void on_end(const Span& span);
  void on_state(const StateChange& change);
  void on_create(TaskId task) { tasks_[task].is_new = true; }
  /// For a send or a receive.
  void on_transfer(const Event& event, const Actor& actor, Details details);
  /// Its row of the catalog now stands for another object.
  void on_new_object(ObjectId id) { queues_[id] = {id, epoch_}; }
  void on_gap() { ++epoch_; }
  void on_last_event() { ended_ = true; }

  const Chain& chain(ChainId id) const { return chains_[id]; }
  /// Of what the actor is working on. Its last leg is the actor's own.
  Route route_of(const Actor& actor, Nanos now);

 private:
  /// What a task works on.
  struct Work {
    Route route;  ///< Empty for none.
    bool goes_on = false;
  };
  struct TaskRecord {
    TaskId id = kNone;
    bool is_new = false;
    bool wants_lock = false;
    /// Why it is off its core, if that is not for want of work.
    bool waits_for_lock = false;
    bool waits_for_room = false;
    /// Its next receive from `source` gets the message that woke it.
    bool awaits_message = false;
    /// What it last waited for, or kNone after a sleep.
    ObjectId source = kNone;
    Nanos woken_at = kUnstated;
    /// How long before that the timer that woke it was due.
    Nanos late = 0;
    Nanos cpu = 0;
    std::uint32_t messages = 0;  ///< Taken from `source` since it was woken.
    /// It may have both: a task that a timer wakes may then poll a queue.
    Work woken, received;
    /// The last answer of `chain_for`, which is usually the next too.
    std::uint64_t last_key = UINT64_MAX;
    ChainId last_chain = kNone;
  };
  struct Message {
    Route route;
    Nanos sent_at = 0;
  };
  struct Queue {
    ObjectId id = kNone;
    std::uint64_t epoch = 0;
    std::int64_t level = 0;
    /// A semaphore serves as a lock if the task that took it is the one that gives it.
    TaskId taker = kNone;
    bool is_lock = false;
    /// From `first` on, the newest messages in it.
    std::vector<Message> messages;
    std::size_t first = 0;

    std::size_t size() const { return messages.size() - first; }
    void keep_newest(std::size_t count);
  };
  struct CoreRecord {
    std::uint32_t id = 0;
    std::vector<Leg> handlers;
  };

  void wake(TaskRecord& task, const StateChange& change);
  void wait(TaskRecord& task, const StateChange& change);
  void receive(TaskRecord& task, ObjectId queue, const Message* message, Nanos now);
  /// Sets `route` to the actor's, and returns the work that it is from, if any.
  Work* find_route(const Actor& actor, Nanos now, Route& route);
  /// The same, and marks that work as passed on.
  void pass_on(const Actor& actor, Nanos now, Route& route);
  void extend(Route& route, TaskRecord& task, Nanos now);
  ChainId chain_for(const Route& route, TaskRecord& task);
  void finish(Work& work, Nanos now, bool unfinished = false);
  Queue& queue_of(ObjectId id);

  Catalog& catalog_;
  Listener& listener_;
  Rows<TaskRecord> tasks_;
  Rows<Queue> queues_;
  Rows<CoreRecord> cores_;
  std::vector<Chain> chains_;
  absl::flat_hash_map<std::pair<std::uint64_t, TaskId>, ChainId> chain_ids_;
  std::array<std::size_t, Route::kLegs> chains_by_length_{};
  std::uint64_t epoch_ = 0;
  bool ended_ = false;
  Instance finished_;  ///< Kept for the storage of its legs.
};

}  // namespace ticktrail
