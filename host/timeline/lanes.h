#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <vector>

#include "model/catalog.h"
#include "model/limits.h"
#include "timeline/observer.h"

namespace ticktrail {

/// A time, and how much of the time up to it the lane's owner was kept from running.
struct Moment {
  Nanos time = 0;
  Nanos away = 0;
};

/// What the source says of how a span ended.
struct StatedEnd {
  Nanos duration = kUnstated;
  /// The span is over, but its real end was not recorded.
  bool is_uncertain = false;
};

/// Pairs begins with ends, in each lane.
class Lanes {
 public:
  Lanes(Catalog& catalog, Observer& observer) : catalog_(catalog), observer_(observer) {}

  LaneId add(LaneOwner owner_kind, std::uint32_t owner);
  bool is_open(LaneId lane) const { return !lanes_[lane].open.empty(); }
  const Span& innermost(LaneId lane) const { return lanes_[lane].open.back().span; }
  void set_ended_by(LaneId lane, const Actor& actor) {
    lanes_[lane].open.back().span.ended_by = actor;
  }
  /// The innermost open interrupt or soft interrupt, or kNone.
  SiteId innermost_interrupt(LaneId lane) const;
  /// Lane by lane, from the outside in.
  std::vector<Span> open_spans() const;

  /// While this is on, a span that begins is cut.
  void begin_as_cut(bool on) { begins_cut_ = on; }
  void begin(LaneId id, SpanKind kind, std::uint32_t subject, const Actor& actor, Moment now,
             Details details, bool cut = false);
  /// Ends the innermost span of `kind` that is named like `subject`, or of any name for kNone.
  /// False if there is none.
  bool end(LaneId id, SpanKind kind, std::uint32_t subject, Moment now, Details details,
           StatedEnd stated = {});
  /// Shows a span of which only the end was seen, back to `known_since` if nothing is in the way.
  void show_orphan(LaneId id, SpanKind kind, std::uint32_t subject, const Actor& actor,
                   Nanos known_since, Nanos now);
  /// Ends every open span of the lane as cut.
  void cut(LaneId id, Nanos time);
  /// Warns that the span is about to be cut as one of many that never end.
  void note_lost_end(const Span& span);
  /// Takes the lane's innermost span out of it, because `task`, which runs it, leaves its core.
  void suspend(LaneId id, TaskId task, Nanos now);
  /// Puts back the task's suspended span; the time away is no part of it. False if it has none.
  bool resume(LaneId id, TaskId task, Nanos now);
  bool has_suspended() const { return !suspended_.empty(); }
  void forget_suspended(TaskId task) { suspended_.erase(task); }

 private:
  struct OpenSpan {
    OpenSpan() {}  // NOLINT(modernize-use-equals-default): that would first clear it all
    Span span;
    Moment first;  ///< The begin of its first piece.
    Nanos children = 0;
    Nanos interrupted = 0;  ///< By interrupts nested in the same lane.
  };
  struct Lane {
    LaneOwner owner_kind;
    std::uint32_t owner;
    Nanos last_time = 0;
    std::vector<OpenSpan> open;
  };

  /// What an end must match: a name, or an object.
  std::uint32_t key_of(SpanKind kind, std::uint32_t subject) const;
  void make_room(Nanos now);
  /// Ends the lane's spans from `index` on. Those that may go on are returned, innermost first,
  /// but at most `repeats` of one subject.
  std::vector<OpenSpan> take_out(Lane& lane, std::size_t index, Nanos now,
                                 bool (*goes_on)(SpanKind), std::size_t repeats);
  OpenSpan end_piece(Lane& lane, Nanos now);
  void begin_piece(Lane& lane, OpenSpan open, Nanos now);
  bool search_and_end(LaneId id, SpanKind kind, std::uint32_t subject, Moment now, Details details,
                      StatedEnd stated);
  void close_innermost(Lane& lane, Moment now, Details details, StatedEnd stated);
  void cut_innermost(Lane& lane, Nanos time);
  void close_under_others(Lane& lane, std::size_t index, Moment now, Details details,
                          StatedEnd stated);

  Catalog& catalog_;
  Observer& observer_;
  std::vector<Lane> lanes_;
  std::size_t open_spans_ = 0;
  std::size_t room_ = limits::kPatientOpenSpans;
  /// How many more open spans may be looked at in searches for a begin.
  std::size_t search_credit_ = limits::kOpenSpans;
  absl::flat_hash_map<TaskId, OpenSpan> suspended_;
  bool begins_cut_ = false;
};

// Most events take these paths, so they are compiled into the timeline's loop.

[[gnu::always_inline]] inline void Lanes::begin(LaneId id, SpanKind kind, std::uint32_t subject,
                                                const Actor& actor, Moment now, Details details,
                                                bool cut) {
  if (++open_spans_ > room_) make_room(now.time);
  Lane& lane = lanes_[id];
  const auto depth = static_cast<std::uint32_t>(lane.open.size());
  lane.last_time = now.time;
  OpenSpan& open = lane.open.emplace_back();
  open.first = now;
  Span& span = open.span;
  span.lane = id;
  span.owner_kind = lane.owner_kind;
  span.owner = lane.owner;
  span.kind = kind;
  span.subject = subject;
  span.actor = {actor.task, actor.core, actor.interrupt};
  span.depth = depth;
  span.begin = now.time;
  span.cut = cut || begins_cut_;
  observer_.on_begin(span, details);
}

[[gnu::always_inline]] inline void Lanes::close_innermost(Lane& lane, Moment now, Details details,
                                                          StatedEnd stated) {
  OpenSpan& open = lane.open.back();
  Span& span = open.span;
  span.end = lane.last_time = now.time;
  if (stated.is_uncertain || (!details.empty() && details.has(kCutArgument))) {
    span.cut = true;
  }
  span.duration = stated.duration >= 0 ? stated.duration : now.time - open.first.time;
  span.self = std::max<Nanos>(span.duration - open.children, 0);
  span.cpu = std::max<Nanos>(span.duration - (now.away - open.first.away) - open.interrupted, 0);
  if (&open != lane.open.data()) {
    OpenSpan& parent = (&open)[-1];
    // Its earlier pieces lay in other children of the parent.
    const Nanos last_piece = span.duration - (span.begin - open.first.time);
    parent.children = std::min(parent.children + std::max<Nanos>(last_piece, 0), kMaxTime);
    parent.interrupted += is_interrupt(span.kind) ? span.duration : open.interrupted;
  }
  observer_.on_end(span, details);
  lane.open.pop_back();
  --open_spans_;
}

[[gnu::always_inline]] inline bool Lanes::end(LaneId id, SpanKind kind, std::uint32_t subject,
                                              Moment now, Details details, StatedEnd stated) {
  Lane& lane = lanes_[id];
  if (lane.open.empty()) return false;
  const Span& last = lane.open.back().span;
  if (last.kind != kind || (last.subject != subject && subject != kNone)) [[unlikely]] {
    return search_and_end(id, kind, subject, now, details, stated);
  }
  close_innermost(lane, now, details, stated);
  return true;
}

}  // namespace ticktrail
