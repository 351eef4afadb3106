// What the timeline tells writers and analyses. Times are the source's own; `on_start` gives the
// origin. Calls come in the order of the events that caused them. Only three things are told late,
// with an earlier time: the begin of a span that was found by its end, a gap, and what a gap cuts.
#pragma once

#include <cstdint>

#include "model/batch.h"
#include "model/catalog.h"
#include "model/event.h"
#include "model/vocabulary.h"

namespace ticktrail {

/// Dense, from 0. Within a lane, spans nest and time never goes back.
using LaneId = std::uint32_t;

/// Who did something.
struct Actor {
  /// In an interrupt, the task that it interrupted.
  TaskId task = kNone;
  CoreId core = kNoCore;
  /// The site of the innermost interrupt in progress on the core, or kNone.
  SiteId interrupt = kNone;
};

inline DeviceId device_of(const Catalog& catalog, const Actor& actor) {
  if (actor.core != kNoCore) return catalog.cores()[actor.core].device;
  return actor.task != kNone ? catalog.tasks()[actor.task].device : DeviceId{0};
}

/// What a lane's spans belong to.
enum class LaneOwner : std::uint8_t {
  kTask,    ///< Its zones, functions, system calls or waits for locks: a lane for each.
  kCore,    ///< Its interrupts and soft interrupts, with what their handlers do nested inside.
  kName,    ///< An async span or a state machine, by NameId. Overlapping spans get lanes of their
            ///< own.
  kObject,  ///< The holds of a lock.
};

struct Span {
  LaneId lane = 0;
  LaneOwner owner_kind = LaneOwner::kTask;
  std::uint32_t owner = kNone;
  SpanKind kind = SpanKind::kZone;
  /// The site; for a lock's hold or wait, the object.
  std::uint32_t subject = kNone;
  /// Who began it.
  Actor actor;
  /// How many spans of the lane enclose it.
  std::uint32_t depth = 0;
  Nanos begin = 0;
  /// Its begin or end is missing, or it meets a gap: draw it as cut, and compute nothing from it.
  bool cut = false;
  /// To keep a lane nested, a zone that outlives the zone around it is told in pieces, and so is a
  /// soft interrupt that is preempted. Each but the last has this set at its end, and counts for
  /// nothing.
  bool continues = false;

  // The rest is set at the end; `end` at once for a span that was found by it.
  Nanos end = 0;
  /// Of all its pieces, or as the source states it.
  Nanos duration = 0;
  /// The duration less that of its children in the lane.
  Nanos self = 0;
  /// The duration less the time known to be off the core or in other interrupts.
  Nanos cpu = 0;
  /// Who ended an async span.
  Actor ended_by;
};

struct StateChange {
  Nanos time = 0;
  TaskId task = kNone;
  TaskState from = TaskState::kUnknown;
  TaskState to = TaskState::kUnknown;
  /// When `from` began. With `to` unknown or `was_cut`, the stretch is only part of the real one.
  Nanos since = 0;
  bool was_cut = false;
  /// What it waits for in `to`.
  ObjectId object = kNone;
  /// The waker, for kReady. When it starts or stops running, `core` is the core.
  Actor actor;
  /// For a wait to run that a timer began: how long before `since` that timer was due.
  Nanos late = 0;
};

/// A core goes from one task to another. kNone with `known` is idle.
struct CoreChange {
  Nanos time = 0;
  CoreId core = 0;
  TaskId previous = kNone;
  TaskState previous_state = TaskState::kUnknown;
  TaskId next = kNone;
  std::int64_t next_priority = kUnstated;
  /// False at a gap and at the end of the trace, when it is not known what runs next.
  bool known = true;
  /// A context switch that the source recorded.
  bool recorded = false;
};

struct Gap {
  Nanos begin = 0;
  Nanos end = 0;
  CoreId core = kNoCore;  ///< kNoCore for all.
  GapCause cause = GapCause::kDropped;
  std::uint64_t lost_events = 0;
  /// It is there because the interrupt of the clock was kept waiting.
  bool tick_waited = false;
};

struct CoreTotals {
  /// In a task that is not idle, or in an interrupt.
  Nanos busy = 0;
  /// In gaps.
  Nanos missing = 0;
};

struct Totals {
  /// What times are counted from: `begin`, or the start of the trace that a window is cut from.
  Nanos origin = 0;
  Nanos begin = 0;
  Nanos end = 0;
  /// Time in which any core has a gap.
  Nanos missing = 0;
  /// Time between snapshots, which is neither recorded nor missing.
  Nanos between_snapshots = 0;
  std::uint64_t events = 0;
  std::uint64_t context_switches = 0;
  std::uint64_t lost_events = 0;
  std::vector<CoreTotals> cores;  ///< By CoreId.
};

class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_start(Nanos /*origin*/) {}
  /// Every begin is followed by its end, before the finish at the latest.
  virtual void on_begin(const Span& /*span*/, Details /*details*/) {}
  virtual void on_end(const Span& /*span*/, Details /*details*/) {}
  /// Comes before the state changes of the two tasks.
  virtual void on_core(const CoreChange& /*change*/) {}
  virtual void on_state(const StateChange& /*change*/) {}
  /// Every recorded event but a begin, an end and a switch, before the timeline acts on it.
  virtual void on_point(const Event& /*event*/, const Actor& /*actor*/, Details /*details*/) {}
  /// The last event of a counter, a queue or a stack before a window, or what `HeapBlocks` knew
  /// then. It counts for nothing.
  /// A kNextObject comes this way too: its object starts anew, and empty.
  virtual void on_initial_state(const Event& /*event*/, const Actor& /*actor*/,
                                Details /*details*/) {}
  /// Comes after everything that the gap cuts.
  virtual void on_gap(const Gap& /*gap*/) {}
  /// No event follows. The calls from here to the finish cut what was still open.
  virtual void on_last_event() {}
  /// Names in the catalog are final from here on.
  virtual void on_finish(const Totals& /*totals*/) {}
};

}  // namespace ticktrail
