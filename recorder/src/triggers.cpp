// A trigger is a record. A ring then runs on for some blocks, and freezes where it would have
// opened the next.
#include "triggers.h"

#if TICKTRAIL_ENABLED && TICKTRAIL_TRIGGERS

namespace ticktrail {
namespace {

static_assert(TICKTRAIL_AFTER_TRIGGER >= 0 && TICKTRAIL_AFTER_TRIGGER <= 100,
              "ticktrail: TICKTRAIL_AFTER_TRIGGER is from 0 to 100");

struct {
  uint32_t last_block[kCores];  ///< The sequence at whose end the core freezes the trace.
  uint32_t cursors;             ///< Their sum, as a tick last saw it.
  uint32_t moved_at;            ///< The clock's reading when that last changed.
} run_on;

/// The ring's first blocks, which the name table has grown into.
TICKTRAIL_INLINE uint32_t blocks_of_names(wire::Header& memory) {
  const uint32_t end = names_end(memory);
  return end > memory.blocks ? (end - memory.blocks) / memory.block_bytes : 0;
}

/// Negative between two blocks.
TICKTRAIL_INLINE int32_t free_bytes(wire::Core& core) {
  return static_cast<int32_t>(window_of(core).limit - window_of(core).cursor) - 1;
}

/// The block whose end is nearest to TICKTRAIL_AFTER_TRIGGER from here.
TICKTRAIL_INLINE uint32_t last_block_of(wire::Header& memory, wire::Core& core) {
  const uint32_t skipped = blocks_of_names(memory);
  const uint32_t blocks = memory.block_count - skipped;
  const uint32_t size = memory.block_bytes;
  const uint32_t sequence = core.sequence;
  const uint32_t after = blocks * size / 100 * TICKTRAIL_AFTER_TRIGGER + size / 2;
  const int32_t beyond = static_cast<int32_t>(after) - free_bytes(core);
  uint32_t further = beyond > 0 ? static_cast<uint32_t>(beyond) / size : 0;
  // A block is kept in hand, since one more may be opened between the hook and its own record.
  const uint32_t most = blocks > 2 ? blocks - 2 : blocks - 1;
  if (further > most) further = most;
  const bool wraps = (sequence & (memory.block_count - 1)) + further >= memory.block_count;
  return sequence + further + (wraps ? skipped : 0);
}

/// As ticktrail_stop does, but with a cause of its own.
TICKTRAIL_OUTLINE void freeze(wire::Header& memory) {
  close_gate(this_core());
  keep_time();
  exclusively(TICKTRAIL_JOB {
    if (flags.phase != kRunningOn || memory.stopped != 0) return;
    flags.phase = kFrozen;
    for (uint32_t index = 0; index < kCores; ++index)
      memory.core(index).pending.each.paused = wire::kFrozenByTrigger;
    memory.freeze(kCores);
    Barrier::between_cores();
    for (uint32_t index = 0; index < kCores; ++index) close_gate(index);
  });
#ifdef TICKTRAIL_PORT_HAS_CACHE
  port::write_back(reinterpret_cast<uintptr_t>(&memory), ticktrail_memory.size);
#endif
}

TICKTRAIL_OUTLINE void begin_run_on(wire::Header& memory) {
  uint32_t last_block[kCores];
  for (uint32_t index = 0; index < kCores; ++index)
    last_block[index] = last_block_of(memory, memory.core(index));
  exclusively_if_possible(TICKTRAIL_JOB {
    if (flags.phase != kTriggered) return;
    wire::copy_words(run_on.last_block, last_block, kCores);
    run_on.cursors = 0;
    mark_history();
    Barrier::between_cores();
    flags.phase = kRunningOn;
  });
  if (TICKTRAIL_AFTER_TRIGGER == 0 && Mask().alone()) freeze(memory);
}

/// Whether the caller's open block has a trigger's record.
TICKTRAIL_INLINE bool holds_trigger(wire::Header& memory) {
  const auto* slot = reinterpret_cast<const wire::Slot*>(
      &memory.block(this_core(), memory.core(this_core()).sequence) + 1);
  const uintptr_t bytes = window_of(memory.core(this_core())).cursor - TICKTRAIL_ADDRESS(slot);
  for (uintptr_t left = bytes < memory.block_bytes ? bytes / sizeof *slot : 0; left != 0; --left) {
    if (wire::kind_of(slot++->tag) == TICKTRAIL_RECORD_TRIGGER) return true;
  }
  return false;
}

/// Whether the record, or a Sync before it, would take the caller's core past its last block.
TICKTRAIL_INLINE bool is_at_end(wire::Header& memory, uint32_t tag) {
  const uint32_t index = this_core();
  wire::Core& core = memory.core(index);
  const uint32_t bytes =
      4 * wire::words_of(tag) + uint32_t{sizeof(wire::Slot) + sizeof(wire::Sync)};
  return static_cast<int32_t>(core.sequence - run_on.last_block[index]) >= 0 &&
         free_bytes(core) < static_cast<int32_t>(bytes) &&
         !history_runs_on(memory, index, memory.block_count - blocks_of_names(memory));
}

/// After a hang no block may ever fill, so a second with no record ends the run too.
TICKTRAIL_INLINE bool has_fallen_silent(wire::Header& memory) {
  uint32_t cursors = 0;
  for (uint32_t index = 0; index < kCores; ++index)
    cursors += memory.core(index).window[0] + memory.core(index).sequence;
  bool silent = false;
  exclusively(TICKTRAIL_JOB {
    if (cursors != run_on.cursors) run_on.moved_at = state.clock.now();
    run_on.cursors = cursors;
    silent = state.clock.now() - run_on.moved_at >= memory.rate;
  });
  return silent;
}

TICKTRAIL_UNTRACED bool on_tick_or_slow_record(uint32_t tag, const uint32_t* words) {
  wire::Header* const memory = state.memory;
  if (memory == nullptr || !Mask().alone()) return false;
  // A trigger's own record looks for no further ones, which bounds the stack.
  const bool looks = wire::kind_of(tag) != TICKTRAIL_RECORD_TRIGGER;
  if (looks && check_deadlines != nullptr && (tag == 0 || memory->stopped == 0)) check_deadlines();
  if (looks && check_waits != nullptr && memory->stopped == 0) check_waits(*memory, 0, nullptr);

  // Whoever made the trigger may have been preempted just after its record.
  if (flags.phase == kTriggered && holds_trigger(*memory)) begin_run_on(*memory);
  if (flags.phase == kRunningOn && memory->stopped == 0 &&
      (tag != 0 ? is_at_end(*memory, tag) : has_fallen_silent(*memory))) {
    freeze(*memory);
  }
  // While tasks are watched the gate stays closed and not off, so that their records come here.
  if (memory->stopped == 0 || check_waits == nullptr) return false;
  if (looks && !check_waits(*memory, tag, words)) return false;
  close_gate(this_core());
  return true;
}

TICKTRAIL_INLINE uint32_t clock_rate() {
  const wire::Header* const memory = state.memory;
#ifdef TICKTRAIL_PORT_SOURCE
  if (memory == nullptr) return TICKTRAIL_CLOCK_START(0U);  // Under `ticktrail record`.
#endif
  return memory != nullptr ? memory->rate : 0;
}

/// A longer limit could not be told from a shorter one that the clock has wrapped past.
constexpr uint32_t kLongestLimit = 1U << 31;
constexpr uint32_t kMillion = 1000000;

}  // namespace

void (*volatile check_deadlines)() TICKTRAIL_NOTHROW;
bool (*volatile check_waits)(wire::Header&, uint32_t, const uint32_t*) TICKTRAIL_NOTHROW;

TICKTRAIL_UNTRACED void install_trigger_hook() { trigger_hook = on_tick_or_slow_record; }

TICKTRAIL_UNTRACED void fire(uint32_t site, wire::Trigger& trigger, uint32_t words) {
  install_trigger_hook();
  wire::Header* const memory = state.memory;
  bool is_first = false;
  trigger.number = 0;
  trigger.rate_changed = flags.rate_changed;
  if (memory != nullptr) {
    exclusively_if_possible(TICKTRAIL_JOB {
      memory->core(0).count_trigger();
      trigger.number = memory->core(0).triggers();
      is_first = memory->overwrites != 0 && memory->stopped == 0 &&
                 (flags.phase == kArmed || flags.phase == kFrozen);
      if (is_first) flags.phase = kTriggered;
    });
#ifdef TICKTRAIL_PORT_HAS_CACHE
    if (Mask().alone()) port::write_back(TICKTRAIL_ADDRESS(&memory->core(0).clock_source), 4);
#endif
  }
  ticktrail_record(TICKTRAIL_TAG(TICKTRAIL_RECORD_TRIGGER, words) + site, &trigger.number);
  if (is_first) begin_run_on(*memory);
}

TICKTRAIL_UNTRACED bool exceeds(ticktrail_limit& limit, uint32_t ticks) {
  const uint32_t rate = clock_rate();
  if (limit.rate != rate) {
    const uint64_t wanted = uint64_t{limit.microseconds} * rate / kMillion;
    limit.ticks = wanted < kLongestLimit ? static_cast<uint32_t>(wanted) : kLongestLimit;
    Barrier::between_cores();
    limit.rate = rate;
  }
  return rate != 0 && ticks > limit.ticks;
}

TICKTRAIL_UNTRACED wire::Trigger overrun_of(const ticktrail_limit& limit, uint32_t ticks) {
  const uint32_t rate = clock_rate();
  const uint32_t microseconds =
      limit.ticks != kLongestLimit || rate == 0
          ? limit.microseconds
          : static_cast<uint32_t>(uint64_t{kLongestLimit} * kMillion / rate);
  wire::Trigger trigger;
  trigger.microseconds = microseconds;
  trigger.rate = rate;
  trigger.elapsed = ticks;
  return trigger;
}

}  // namespace ticktrail

using namespace ticktrail;

TICKTRAIL_UNTRACED void ticktrail_trigger(uint32_t site) {
  if (ticktrail_lacks_access())
    return ticktrail_record0(TICKTRAIL_TAG(TICKTRAIL_RECORD_TRIGGER, 0) + site);
  wire::Trigger trigger;
  fire(site, trigger, wire::kByHandWords);
}

TICKTRAIL_HOT uint32_t ticktrail_clock() {
#ifdef TICKTRAIL_CLOCK
  return Clock::now();
#else
  {
    Mask mask;
    uint32_t time = 0;
    if (!mask.alone() || state.memory == nullptr || state.clock.step(time)) return time;
  }
  update_clock();
  Mask mask;
  return state.clock.now();
#endif
}

#endif
