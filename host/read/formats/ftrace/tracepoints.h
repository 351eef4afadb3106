// The kernel's events that mean more than an instant, and the fields that they are read by.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "model/event.h"

namespace ticktrail::ftrace {

enum class Meaning : std::uint8_t {
  kInstant,
  kSwitch,
  /// The `wakeup` tracers' own records. For the switch, `other_value` numbers the state.
  kTracerSwitch,
  kTracerWake,
  kWake,
  kFirstWake,
  kNewTask,
  kRename,
  kIrqEntry,
  kIrqExit,
  /// An interrupt that has an event of its own, such as `local_timer_entry`.
  kVectorEntry,
  kVectorExit,
  kSoftEntry,
  kSoftExit,
  kIdle,
  kFrequency,
  /// System calls by number, from `raw_syscalls`.
  kRawEnter,
  kRawExit,
  kSyscallEnter,
  kSyscallExit,
  /// The kernel calls a function that was handed to it. The name of the event tells its family.
  kCallbackEntry,
  kCallbackExit,
  // The samples of the latency tracers.
  kTimerLatency,
  kNoise,
  kHardwareLatency,

  // The tracer's own records, which each form of trace holds in its own way.
  kMarker,
  kPrintk,
  kCall,
  kGraphEntry,
  kGraphExit,
};

constexpr bool is_tracer_record(Meaning meaning) {
  return meaning == Meaning::kMarker || meaning == Meaning::kPrintk || meaning == Meaning::kCall ||
         meaning == Meaning::kGraphEntry || meaning == Meaning::kGraphExit;
}

enum class Callback : std::uint8_t { kInitcall, kWork, kTimer, kHighResolutionTimer };

/// What an event says, whether it was text or binary.
struct Fields {
  std::string_view name;        ///< Of the task, the interrupt or the callback.
  std::int64_t id = kUnstated;  ///< Of the task, interrupt, system call or CPU.
  std::int64_t value = kUnstated;
  std::int64_t other_value = kUnstated;
  // Only a switch has the rest. Above are the task that leaves and its priority.
  std::string_view state;
  std::string_view next_name;
  std::int64_t next_id = kUnstated;
  std::int64_t next_priority = kUnstated;
};

/// Where a field goes. With neither place, it only ends the text before it.
struct FieldUse {
  std::string_view key;
  std::string_view Fields::*text = nullptr;
  std::int64_t Fields::*number = nullptr;
  bool optional = false;
};

struct Tracepoint {
  Meaning meaning = Meaning::kInstant;
  /// What its spans or instants are called.
  std::string_view title;
  /// In the order in which they are printed.
  std::span<const FieldUse> uses;
  Callback callback = Callback::kInitcall;
};

/// `title` may be a part of `name`.
Tracepoint tracepoint_named(std::string_view name);

/// The letters for a `prev_state` by the bits of Linux 4.14 and later.
std::string_view usual_state_letters(std::int64_t bits);

}  // namespace ticktrail::ftrace
