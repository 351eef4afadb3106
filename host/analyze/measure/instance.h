// One span, wait or latency, described well enough to follow it in another pass over the trace.
#pragma once

#include <cstdint>
#include <vector>

#include "timeline/observer.h"

namespace ticktrail {

/// Whose time it is: a span's, a task's, or with neither, that of whatever had the core.
struct Place {
  TaskId task = kNone;
  LaneId lane = kNone;  ///< kNone for the task as a whole.
  std::uint32_t depth = 0;
  CoreId core = kNoCore;
  bool in_handler = false;
};

inline Place place_of(const Span& span) {
  return {span.actor.task, span.lane, span.depth, span.actor.core,
          span.owner_kind == LaneOwner::kCore};
}

/// A part of a critical path. It lasts until the next leg begins.
struct Leg {
  Nanos begin = 0;
  /// The task that had the work, or the site of the handler.
  std::uint32_t id = kNone;
  CoreId core = kNoCore;
  bool is_handler = false;
};

struct Instance {
  Nanos begin = 0;
  Nanos duration = 0;
  Place place;
  /// The trace ended before it did.
  bool unfinished = false;
  /// For what passes from task to task, its critical path. `place` is then where it ended.
  std::vector<Leg> legs;
  /// It counts from a timer's deadline, when the task was still asleep.
  bool has_late_timer = false;
  /// For a response, how many the task took from the queue that it waits for.
  std::uint32_t messages = 0;

  Nanos end() const { return begin + duration; }
  bool overlaps(const Instance& other) const {
    return begin <= other.end() && other.begin <= end();
  }
};

/// For a span that has ended.
inline Instance instance_of(const Span& span) {
  return {span.end - span.duration, span.duration, place_of(span), span.cut};
}

/// For the stretch that the change ends. A wait that a timer began counts from the timer's
/// deadline.
inline Instance instance_of(const StateChange& change) {
  return {.begin = change.since - change.late,
          .duration = change.time - change.since + change.late,
          .place = {change.task},
          .unfinished = change.to == TaskState::kUnknown,
          .has_late_timer = change.late > 0};
}

}  // namespace ticktrail
