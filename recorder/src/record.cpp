// The entry points of the macros and hooks. An event is its tag and the raw clock, stored with
// interrupts masked. A port may have the short path in assembly; it does what try_store does.
#define TICKTRAIL_DEFINES_SHORT_PATH
#include "ring.h"

#if TICKTRAIL_ENABLED

namespace ticktrail {
namespace {

/// While a stream is full, it is looked at again after so many ticks, or at the next read or tick.
constexpr uint32_t kDroppingTicks = 1 << 16;

#ifdef TICKTRAIL_PORT_COPIES_PAYLOAD
using port::copy_payload;
#else
/// Long records are copied in pieces, which keeps their masked run short.
TICKTRAIL_INLINE void copy_payload(uint32_t* to, const uint32_t* from, uint32_t count) {
  struct TICKTRAIL_MAY_ALIAS Piece {
    uint32_t words[4];
  };
  if (count < 4) return wire::copy_words(to, from, count);
  // The second piece may overlap the first.
  *reinterpret_cast<Piece*>(to) = *reinterpret_cast<const Piece*>(from);
  auto* piece = reinterpret_cast<Piece*>(to + count % 4);
  const auto* next = reinterpret_cast<const Piece*>(from + count % 4);
  const Piece* const end = next + count / 4;
  do {
    *piece++ = *next++;
    TICKTRAIL_COMPILER_BARRIER();
  } while (next != end);
}
#endif

/// The short path. `store_words` is given the place for `count` words. The slow path, which has
/// found the caller alone and has just read the clock, passes true for `kChecked`.
template <bool kChecked = false, class StoreWords>
TICKTRAIL_INLINE bool try_store(uint32_t tag, uint32_t count, StoreWords store_words) {
  if (!kChecked && ticktrail_lacks_access()) return false;
  Mask mask;
  if (!kChecked && !mask.alone()) return false;
  Window& window = *state.gates[this_core()];
  const uintptr_t cursor = window.cursor;
  const uintptr_t limit = window.limit - 4 * count;
  uint32_t now = 0;
  if (!TICKTRAIL_LIKELY(cursor < limit) || (!kChecked && !state.clock.step(now))) return false;
  if (count != 0) {
    window.limit = limit;
    store_words(reinterpret_cast<uint32_t*>(limit + 4), count);
    TICKTRAIL_COMPILER_BARRIER();
  }
  commit(window, cursor, tag, kChecked ? state.clock.now() : now);
  return true;
}

struct FromArray {
  const uint32_t* words;
  TICKTRAIL_INLINE void operator()(uint32_t* to, uint32_t count) const {
    copy_payload(to, words, count);
  }
};

struct FromRegisters {
  uint32_t first;
  uint32_t second;
  TICKTRAIL_INLINE void operator()(uint32_t* to, uint32_t count) const {
    to[0] = first;
    if (count > 1) to[1] = second;
  }
};

/// Nothing is masked here. The count is kept in plain RAM and copied, since an exclusive access to
/// the user's memory faults on some chips if that is uncached and shareable.
TICKTRAIL_INLINE void count_refusal(wire::Header& memory, uint32_t index) {
  if (memory.stopped != 0) return;
  wire::Core& core = memory.core(index);
  volatile uint32_t& count = per_core[index].refused;
#if defined(__GCC_ATOMIC_INT_LOCK_FREE) && __GCC_ATOMIC_INT_LOCK_FREE == 2
  __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
#else
  count = count + 1;
#endif
  volatile uint32_t& copy = core.refused;
  while (copy != count) copy = count;
  TICKTRAIL_COMPILER_BARRIER();
  core.pending.each.refused = 1;
}

TICKTRAIL_INLINE bool is_still_dropping(uint32_t core) {
  return state.clock.now() - per_core[core].dropping_since < kDroppingTicks;
}

/// True if the event is not to be stored. It is then counted, unless nothing is being traced.
TICKTRAIL_INLINE bool turn_away() {
  Mask mask;
  const uint32_t index = this_core();
  const uintptr_t gate = state.gates[index]->cursor;
  wire::Header* const memory = state.memory;
  if (gate == kOff || memory == nullptr || mask.is_from_clock()) return true;
  if (!mask.alone()) {
    count_refusal(*memory, index);
    close_gate(index);
    return true;
  }
  if (gate != kDropping || !is_still_dropping(index)) return false;
  ++memory->core(index).dropped;
  return true;
}

TICKTRAIL_HOT TICKTRAIL_OUTLINE bool try_store_array(uint32_t tag, const uint32_t* words) {
#ifdef TICKTRAIL_CLOCK
  return try_store(tag, wire::words_of(tag), FromArray{words});  // The short path shares this.
#else
  return try_store<true>(tag, wire::words_of(tag), FromArray{words});
#endif
}

}  // namespace

TICKTRAIL_UNTRACED void refuse() {
  Mask mask;
  if (state.memory == nullptr) return;
  count_refusal(*state.memory, this_core());
  close_gate(this_core());
}

TICKTRAIL_HOT TICKTRAIL_OUTLINE void record_slowly(uint32_t tag, const uint32_t* words) {
  if (ticktrail_lacks_access()) return static_cast<void>(ticktrail_system_call(tag, words));
  if (turn_away()) return;
  update_clock();
  while (!try_store_array(tag, words) && !call_trigger_hook(tag, words) && make_room(tag)) {
  }
}

TICKTRAIL_HOT TICKTRAIL_OUTLINE void record_pair_slowly(uint32_t tag, uint32_t first,
                                                        uint32_t second) {
  const uint32_t words[] = {first, second};
  record_slowly(tag, words);
}

#ifdef TICKTRAIL_CLOCK
namespace {

TICKTRAIL_HOT TICKTRAIL_INLINE void record_array(uint32_t tag, const uint32_t* words) {
  if (!try_store_array(tag, words)) record_slowly(tag, words);
}
TICKTRAIL_HOT TICKTRAIL_INLINE void record0(uint32_t tag) {
  if (!try_store(tag, 0, FromRegisters{0, 0})) record_slowly(tag, nullptr);
}
TICKTRAIL_HOT TICKTRAIL_INLINE void record1(uint32_t tag, uint32_t first) {
  if (!try_store(tag, 1, FromRegisters{first, 0})) record_pair_slowly(tag, first, 0);
}
TICKTRAIL_HOT TICKTRAIL_INLINE void record2(uint32_t tag, uint32_t first, uint32_t second) {
  if (!try_store(tag, 2, FromRegisters{first, second})) record_pair_slowly(tag, first, second);
}

}  // namespace
#endif

}  // namespace ticktrail

using namespace ticktrail;

#ifdef TICKTRAIL_CLOCK

#ifdef TICKTRAIL_PORT_REGISTER_CLOCK_PATH
#include TICKTRAIL_PORT_REGISTER_CLOCK_PATH
#else
TICKTRAIL_HOT void TICKTRAIL_ENTRY(ticktrail_record)(uint32_t tag, const uint32_t* words) {
  record_array(tag, words);
}
TICKTRAIL_HOT void TICKTRAIL_ENTRY(ticktrail_record0)(uint32_t tag) { record0(tag); }
TICKTRAIL_HOT void TICKTRAIL_ENTRY(ticktrail_record1)(uint32_t tag, uint32_t first) {
  record1(tag, first);
}
TICKTRAIL_HOT void TICKTRAIL_ENTRY(ticktrail_record2)(uint32_t tag, uint32_t first,
                                                      uint32_t second) {
  record2(tag, first, second);
}
#endif

#else

#ifdef TICKTRAIL_PORT_DEFAULT_CLOCK_PATH
#include TICKTRAIL_PORT_DEFAULT_CLOCK_PATH
#else
TICKTRAIL_HOT void ticktrail_record(uint32_t tag, const uint32_t* words) {
  if (!try_store(tag, wire::words_of(tag), FromArray{words})) record_slowly(tag, words);
}
TICKTRAIL_HOT void ticktrail_record0(uint32_t tag) {
  if (!try_store(tag, 0, FromRegisters{0, 0})) record_slowly(tag, nullptr);
}
#endif
TICKTRAIL_HOT void ticktrail_record1(uint32_t tag, uint32_t first) {
  ticktrail_record(tag, &first);
}
TICKTRAIL_HOT void ticktrail_record2(uint32_t tag, uint32_t first, uint32_t second) {
  const uint32_t words[] = {first, second};
  ticktrail_record(tag, words);
}

#endif

namespace {

TICKTRAIL_INLINE void record_irq(uint32_t exit) {
#ifndef __arm__
  if (ticktrail_lacks_access()) return;  // Only on Arm may any code ask for the number.
#endif
  uint32_t number = port::active_interrupt();
#ifndef TICKTRAIL_CLOCK
  // Of several TRAIL_IRQ in SysTick's handler, the outermost is the hook.
  static uint8_t depth;
  if (!TICKTRAIL_LIKELY(number != port::kSysTick)) {
    if (exit == 0 && depth++ == 0) keep_time(kIrqHook);
    if (exit != 0 && depth != 0) --depth;
    number = port::kSysTick;
  }
#endif
  if (TICKTRAIL_IRQ_FILTER(number)) {
    ticktrail_record0(TICKTRAIL_TAG(TICKTRAIL_RECORD_IRQ + exit, 0) + number);
  }
}

}  // namespace

TICKTRAIL_HOT void ticktrail_irq_enter() { record_irq(0); }
TICKTRAIL_HOT void ticktrail_irq_exit() { record_irq(1); }

#endif
