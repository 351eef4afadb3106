// What the recorder keeps outside the user's memory, and what its files share.
// docs/recorder-internals.md has the invariants.
#pragma once

#include "port.h"

#if TICKTRAIL_ENABLED

/// Where a debugger finds the recorder's memory.
extern "C" struct ticktrail_range {
  ticktrail::wire::Header* address;
  size_t size;
} ticktrail_memory;

namespace ticktrail {

/// The free part of a core's open block.
struct TICKTRAIL_MAY_ALIAS Window {
  uintptr_t cursor;  ///< The next slot. Moving it commits a record.
  uintptr_t limit;   ///< The last free word.
};

// The cursors of three windows that have no room. Each says what becomes of an event.
constexpr uintptr_t kClosed = UINTPTR_MAX - 2;  ///< It takes the slow path.
constexpr uintptr_t kOff = UINTPTR_MAX - 1;     ///< It is ignored.
constexpr uintptr_t kDropping = UINTPTR_MAX;    ///< It is counted as lost.
/// Their limit, from which the longest record can be taken without wrapping.
constexpr uintptr_t kNoRoom = 4 * TICKTRAIL_MAX_WORDS;

/// A port's short path may rely on the order of the members up to `dropped`.
struct State {
  /// Each core reaches its block through its gate. Pointing the gate at a window with no room lets
  /// the short path's one comparison also catch a stop, a loss and a Sync that is pending.
  Window* gates[kCores];
  Clock clock;
  Window closed;
  Window off;
  Window dropping;
  uint32_t* dropped;  ///< The count of core 0.
  /// Null unless a trace has been started in this boot.
  wire::Header* memory;

  /// False in start-up code that runs before static data has been copied.
  TICKTRAIL_INLINE bool has_initial_values() const {
    return closed.cursor == kClosed && closed.limit == kNoRoom;
  }
};
extern State state;

/// What starts as zero, and so takes no flash.
struct PerCore {
  uint32_t inside;          ///< Not 0 while a Mask lives; see mask.h.
  uint32_t refused;         ///< The master copy of Core::refused.
  uint32_t dropping_since;  ///< The clock's reading when the stream was last found full.
};
extern PerCore per_core[kCores];
/// ticktrail_read has taken up this trace.
extern bool reader_attached;

/// What triggers and snapshots know of this trace. Each start clears it.
struct alignas(4) Flags {
  bool sends_snapshots;
  bool rate_changed;
  bool follows_waits;      ///< waits.cpp has its place in this trace.
  volatile uint8_t phase;  ///< A Phase; see triggers.h.
};
extern Flags flags;

/// Null until a trigger, deadline or watched task is first used, so that their code is linked only
/// then. Each tick calls it with a tag of 0, and so does each record that has found no room, with
/// its own. True if that record needs nothing more.
extern bool (*volatile trigger_hook)(uint32_t tag, const uint32_t* words) TICKTRAIL_NOTHROW;
TICKTRAIL_INLINE bool call_trigger_hook(uint32_t tag, const uint32_t* words) {
  const auto hook = TICKTRAIL_TRIGGERS ? trigger_hook : nullptr;
  return hook != nullptr && hook(tag, words);
}

TICKTRAIL_INLINE Window& window_of(wire::Core& core) {
  return reinterpret_cast<Window&>(core.window);
}
TICKTRAIL_INLINE void close_gate(uint32_t core) { state.gates[core] = &state.closed; }

/// Has each core write a Sync before its next record.
TICKTRAIL_INLINE void request_sync(wire::Header& memory, uint8_t wire::SyncCauses::Each::*cause) {
  for (uint32_t index = 0; index < kCores; ++index) {
    memory.core(index).pending.each.*cause |= 1;
    Barrier::between_cores();
    close_gate(index);
  }
}

/// Has the trace say that unprivileged code has run, if that code's events are neither stored nor
/// counted. Interrupts are masked.
TICKTRAIL_INLINE void note_unprivileged_code(wire::Header& memory) {
  if (TICKTRAIL_CHECKS_ACCESS && !TICKTRAIL_SYSTEM_CALL) memory.core(0).note_unprivileged_code();
}

/// The offset at which the name table ends. It may have grown into a ring's first blocks.
TICKTRAIL_INLINE uint32_t names_end(wire::Header& memory) {
  return wire::names_offset(kCores) + 4 * memory.names(kCores).capacity;
}

/// Where the recorder's memory starts in the user's, which need not be aligned for pointers.
TICKTRAIL_INLINE wire::Header& header_in(void* address, size_t& size) {
  const size_t skipped = reinterpret_cast<uintptr_t>(address) & (alignof(Window) - 1) & ~3U;
  size -= skipped;
  return *reinterpret_cast<wire::Header*>(static_cast<uint8_t*>(address) + skipped);
}

// record.cpp

/// Counts an event that is not stored, and not for lack of room.
TICKTRAIL_UNTRACED void refuse();

// ring.cpp

/// After update_clock: does what it can toward room for the record, and opens the caller's gate if
/// nothing else is in the way. False if the record is not to be stored. A tag of 0 only has a
/// pending Sync written.
TICKTRAIL_UNTRACED bool make_room(uint32_t tag);
/// Opens the core's next block, unless it has one open. kCores stands for the caller's core.
TICKTRAIL_UNTRACED void open_block(wire::Header& memory, uint32_t index = kCores == 1 ? 0 : kCores);
/// Seals the caller's block though it has room, and opens the next.
TICKTRAIL_UNTRACED void leave_block(wire::Header& memory);

// time.cpp

/// The calls that can stand in SysTick's handler.
enum TickHook : uint8_t {
  kNoHook = 0,
  kIrqHook = 1,
  kTickHook = 2,
  kKernelHook = 4,
  kWrapperHook = 8
};
/// Brings the default clock up to date, so that its now() is the present.
#ifdef TICKTRAIL_CLOCK
TICKTRAIL_INLINE void update_clock(TickHook /*hook*/ = kNoHook) {}
#else
TICKTRAIL_UNTRACED void update_clock(TickHook hook = kNoHook);
#endif
/// Notes how long this core has been silent, as of the clock's now(). Returns the ticks since the
/// start, or 0 if there is no trace or the caller may not enter the recorder.
TICKTRAIL_UNTRACED uint64_t measure_silence();
TICKTRAIL_INLINE uint64_t keep_time(TickHook hook = kNoHook) {
  update_clock(hook);
  if (hook != kNoHook) call_trigger_hook(0, nullptr);
  return measure_silence();
}
/// Writes the caller's pending Sync now, with no event after it.
TICKTRAIL_UNTRACED void sync_now();
/// Marks the time since the caller's last record, or the stop, as doubtful. Interrupts are masked.
TICKTRAIL_INLINE void doubt_time(wire::Header& memory, uint8_t cause = 0) {
  memory.core(this_core()).pending.each.clock |=
      memory.stopped != 0 ? wire::kPauseDoubtful : wire::kClockDoubtful | cause;
  close_gate(this_core());
}

/// What several cores need in order to keep one time.
struct SharedTime {
  wire::Ticks slept;  ///< Time that the clock has missed, for this core to add to its own.
  uint32_t coarse;    ///< This core's ticks since the start, in units of 2^24.
};
extern SharedTime shared_time[kCores];

// names.cpp

/// The table that holds names: a static one until the first start, or null if none has been given.
extern wire::NameTable* names;
/// Carries them over into a new trace's table, as many as fit in so many words. It is null until
/// the first name, so that firmware which gives none links neither it nor the static table.
extern void (*move_names)(wire::NameTable& table, uint32_t capacity) TICKTRAIL_NOTHROW;
/// Names something that has lived since before the first start, unless it has a name.
TICKTRAIL_UNTRACED void adopt(ticktrail_object kind, const volatile void* object, const char* name,
                              int32_t value);

/// The generation of the lifetime that has this handle now; 0 if the table has none.
TICKTRAIL_UNTRACED uint32_t generation_of(uint32_t handle);

// history.cpp

/// How much of the user's memory is the ring itself, once it is known whether it is a ring.
/// start_history then takes the rest.
#if TICKTRAIL_LONG_HISTORY
TICKTRAIL_UNTRACED size_t unpacked_bytes(const wire::Header& memory, size_t size);
TICKTRAIL_UNTRACED void start_history(wire::Header& memory, size_t size);
#else
TICKTRAIL_INLINE size_t unpacked_bytes(const wire::Header& /*memory*/, size_t size) { return size; }
TICKTRAIL_INLINE void start_history(wire::Header& /*memory*/, size_t /*size*/) {}
#endif

// build_id.cpp

/// Tells this build from others. 0 where sites send their own texts.
TICKTRAIL_UNTRACED uint32_t build_id();

}  // namespace ticktrail

#include "mask.h"

#endif
