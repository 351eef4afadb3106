// What code that treats all kinds of event alike needs to know of each.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "model/catalog.h"
#include "model/event.h"

namespace ticktrail {

/// On a send, this argument says that the message went ahead of those that were in the queue.
inline constexpr std::string_view kToFrontArgument = "to_front";

/// On a gap, this argument is its length in nanoseconds, if it began later than its core's last
/// event.
inline constexpr std::string_view kLengthArgument = "length_ns";
/// On a gap, this argument says that time is in doubt because SysTick's interrupt was kept waiting.
inline constexpr std::string_view kTickWaitedArgument = "tick_waited";

/// On a trigger, this argument is the time since ticktrail_start, in nanoseconds.
inline constexpr std::string_view kUptimeArgument = "uptime_ns";
/// On a trigger, this argument is how long the zone or the wait had lasted, in nanoseconds.
inline constexpr std::string_view kElapsedArgument = "elapsed_ns";
/// On a trigger, this argument is how long before it the wait had ended, in nanoseconds.
inline constexpr std::string_view kEndedAgoArgument = "ended_ago_ns";

/// The site of an interrupt that woke a task, and of which the trace says nothing else.
inline constexpr std::string_view kUntracedInterrupt = "(untraced interrupt)";

/// Stands for the missing callers of a partial stack, where a format has only frames.
inline constexpr std::string_view kUnknownCallers = "(unknown callers)";

/// The name of a span, a function or an event that its source does not name.
inline constexpr std::string_view kUnknownName = "(unknown)";
/// The task of the kernels' hooks that sends the trace.
inline constexpr std::string_view kSenderName = "ticktrail";

/// The table of the catalog that an event's subject is a row of.
enum class Subject : std::uint8_t { kNothing, kSite, kTask, kObject };

/// The type of an event's flavor. kFailure is 0 or 1.
enum class Flavor : std::uint8_t {
  kNothing,
  kSpanKind,
  kLogLevel,
  kNumberType,
  kFlowPhase,
  kTaskState,
  kGapCause,
  kTriggerCause,
  kStackExtent,
  kFailure
};

struct KindTraits {
  /// Empty for a number that is no kind.
  std::string_view name;
  Subject subject = Subject::kNothing;
  Flavor flavor = Flavor::kNothing;
  bool subject_is_optional = false;
};

constexpr KindTraits describe(Kind kind) {
  constexpr bool kOptional = true;
  switch (kind) {
    case Kind::kBegin: return {"begin", Subject::kSite, Flavor::kSpanKind};
    case Kind::kEnd: return {"end", Subject::kSite, Flavor::kSpanKind, kOptional};
    case Kind::kMark: return {"mark", Subject::kSite};
    case Kind::kLog: return {"log", Subject::kSite, Flavor::kLogLevel};
    case Kind::kCounter: return {"counter", Subject::kSite, Flavor::kNumberType};
    case Kind::kState: return {"state", Subject::kSite};
    case Kind::kFlow: return {"flow", Subject::kSite, Flavor::kFlowPhase};
    case Kind::kTrigger: return {"trigger", Subject::kSite, Flavor::kTriggerCause};
    case Kind::kMissedTriggers:
      return {"missed_triggers", Subject::kNothing, Flavor::kNothing, kOptional};
    case Kind::kSample: return {"sample", Subject::kSite, Flavor::kStackExtent};
    case Kind::kCreate: return {"create", Subject::kTask};
    case Kind::kDelete: return {"delete", Subject::kTask};
    case Kind::kPriority: return {"priority", Subject::kTask};
    case Kind::kReady: return {"wake", Subject::kTask};
    case Kind::kBlock: return {"block", Subject::kObject, Flavor::kTaskState, kOptional};
    case Kind::kSwitch: return {"switch", Subject::kTask, Flavor::kTaskState, kOptional};
    case Kind::kRunning: return {"running", Subject::kTask, Flavor::kNothing, kOptional};
    case Kind::kSuspend: return {"suspend", Subject::kTask, Flavor::kTaskState};
    case Kind::kStackHeadroom: return {"stack_headroom", Subject::kTask};
    case Kind::kLockWait: return {"lock_wait", Subject::kObject};
    case Kind::kLockTake: return {"lock_take", Subject::kObject};
    case Kind::kLockGive: return {"lock_give", Subject::kObject};
    case Kind::kLockAbandon: return {"lock_abandon", Subject::kObject};
    case Kind::kSend: return {"send", Subject::kObject, Flavor::kFailure};
    case Kind::kReceive: return {"receive", Subject::kObject, Flavor::kFailure};
    case Kind::kAllocate: return {"allocate", Subject::kObject};
    case Kind::kFree: return {"free", Subject::kObject};
    case Kind::kGap: return {"gap", Subject::kNothing, Flavor::kGapCause, kOptional};
    case Kind::kProgress: return {"progress", Subject::kNothing, Flavor::kNothing, kOptional};
    case Kind::kWindowStart:
      return {"window_start", Subject::kNothing, Flavor::kNothing, kOptional};
    case Kind::kStart: return {"start", Subject::kNothing, Flavor::kNothing, kOptional};
    case Kind::kStop: return {"stop", Subject::kNothing, Flavor::kNothing, kOptional};
    case Kind::kNextTask: return {"next_task", Subject::kTask};
    case Kind::kNextObject: return {"next_object", Subject::kObject};
  }
  return {};
}

inline constexpr std::size_t kKindCount = [] {
  std::size_t count = 0;
  while (!describe(static_cast<Kind>(count)).name.empty()) ++count;
  return count;
}();

/// `describe` as a table, for code that runs for each event.
inline constexpr auto kKindTraits = [] {
  std::array<KindTraits, kKindCount> table;
  for (std::size_t kind = 0; kind < kKindCount; ++kind)
    table[kind] = describe(static_cast<Kind>(kind));
  return table;
}();

constexpr const KindTraits& traits_of(Kind kind) { return kKindTraits[flavor_of(kind)]; }

constexpr bool has_site(Kind kind) { return traits_of(kind).subject == Subject::kSite; }

/// Whether the event's value may name an interrupt whose entry is not in the trace.
constexpr bool may_state_interrupt(Kind kind) {
  return kind == Kind::kReady || kind == Kind::kSample;
}

constexpr bool value_is_site(const Event& event) {
  return event.kind == Kind::kState ||
         (may_state_interrupt(event.kind) && event.value != kUnstated);
}

constexpr bool is_span_edge(Kind kind) { return kind == Kind::kBegin || kind == Kind::kEnd; }

/// Kinds of span that are treated alike.
enum class SpanClass : std::uint8_t { kCall, kInterrupt, kAsync, kState, kLock };

constexpr SpanClass class_of(SpanKind kind) {
  switch (kind) {
    case SpanKind::kZone:
    case SpanKind::kFunction:
    case SpanKind::kSyscall: break;
    case SpanKind::kInterrupt:
    case SpanKind::kSoftInterrupt: return SpanClass::kInterrupt;
    case SpanKind::kAsync: return SpanClass::kAsync;
    case SpanKind::kState: return SpanClass::kState;
    case SpanKind::kLockHold:
    case SpanKind::kLockWait: return SpanClass::kLock;
  }
  return SpanClass::kCall;
}

/// A zone, a function or a system call.
constexpr bool is_call(SpanKind kind) { return class_of(kind) == SpanClass::kCall; }
/// A call or an interrupt: code that runs, and so is part of a stack.
constexpr bool is_on_stack(SpanKind kind) { return is_call(kind) || is_interrupt(kind); }
/// A hold or a wait. Its subject is an object.
constexpr bool is_lock(SpanKind kind) { return class_of(kind) == SpanClass::kLock; }
/// Made by the timeline from other events than a begin and an end.
constexpr bool is_derived(SpanKind kind) { return kind == SpanKind::kState || is_lock(kind); }

constexpr bool waits_to_run(TaskState state) {
  return state == TaskState::kReady || state == TaskState::kPreempted;
}

/// Whether the task waits for something other than a core.
constexpr bool is_blocked(TaskState state) {
  switch (state) {
    case TaskState::kSleeping:
    case TaskState::kBlocked:
    case TaskState::kSuspended: return true;
    case TaskState::kUnknown:
    case TaskState::kRunning:
    case TaskState::kReady:
    case TaskState::kPreempted:
    case TaskState::kDead: break;
  }
  return false;
}

// Each name is empty for a number that is no value of its type.

constexpr std::string_view name_of(TaskState state) {
  switch (state) {
    case TaskState::kUnknown: return "unknown";
    case TaskState::kRunning: return "running";
    case TaskState::kReady: return "ready";
    case TaskState::kPreempted: return "preempted";
    case TaskState::kSleeping: return "sleeping";
    case TaskState::kBlocked: return "blocked";
    case TaskState::kSuspended: return "suspended";
    case TaskState::kDead: return "dead";
  }
  return {};
}

constexpr std::string_view name_of(SpanKind kind) {
  switch (kind) {
    case SpanKind::kZone: return "zone";
    case SpanKind::kFunction: return "function";
    case SpanKind::kSyscall: return "syscall";
    case SpanKind::kInterrupt: return "irq";
    case SpanKind::kSoftInterrupt: return "softirq";
    case SpanKind::kAsync: return "async";
    case SpanKind::kState: return "state";
    case SpanKind::kLockHold: return "lock_hold";
    case SpanKind::kLockWait: return "lock_wait";
  }
  return {};
}

constexpr std::string_view name_of(LogLevel level) {
  switch (level) {
    case LogLevel::kDebug: return "debug";
    case LogLevel::kInfo: return "info";
    case LogLevel::kWarning: return "warning";
    case LogLevel::kError: return "error";
  }
  return {};
}

constexpr std::string_view name_of(GapCause cause) {
  switch (cause) {
    case GapCause::kDropped: return "dropped";
    case GapCause::kRefused: return "refused";
    case GapCause::kDamaged: return "damaged";
    case GapCause::kOverwritten: return "overwritten";
    case GapCause::kPaused: return "paused";
    case GapCause::kRebooted: return "rebooted";
    case GapCause::kClockStopped: return "clock_stopped";
    case GapCause::kBetweenSnapshots: return "between_snapshots";
  }
  return {};
}

constexpr std::string_view name_of(TriggerCause cause) {
  switch (cause) {
    case TriggerCause::kByHand: return "by_hand";
    case TriggerCause::kDeadline: return "deadline";
    case TriggerCause::kWait: return "wait";
    case TriggerCause::kBudget: return "budget";
  }
  return {};
}

}  // namespace ticktrail
