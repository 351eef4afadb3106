#pragma once

#include <deque>

#include "model/batch.h"

namespace ticktrail {

/// Puts the events of several cores, each in order by itself, into one order of time.
///
/// An event is held until no core can still bring an earlier one. Past kMostHeld, the oldest are
/// let go regardless; the timeline then moves and counts what comes late.
class CoreMerger {
 public:
  static constexpr std::size_t kMostHeld = 1 << 18;

  /// Where the reader adds the core's events and their details; the reference stays valid. A core
  /// is waited for from its first mention here or in `advance`, so mention all before draining.
  Batch& queue(CoreId core) { return stream(core).filling; }
  /// The core will bring nothing before `time`. Adding an event says the same of its time.
  void advance(CoreId core, Nanos time);
  /// The core will bring nothing more.
  void finish(CoreId core) { advance(core, kMaxTime); }
  void finish();

  /// Moves what is certain to `batch`, until that is full. Of equal times, the lowest core that has
  /// one queued comes first.
  void drain(Batch& batch);
  bool empty() const;

 private:
  struct Stream {
    Batch filling;
    Batch draining;
    std::size_t next = 0;  ///< In `draining`.
    Nanos promised = kMaxTime;
    bool mentioned = false;

    std::size_t held() const { return filling.size() + draining.size() - next; }
    Nanos reached() const;
    /// Its first event, or null.
    const Event* head();
  };

  Stream& stream(CoreId core);

  std::deque<Stream> streams_;
};

}  // namespace ticktrail
