// Widens the 32-bit clock to 64 bits, and follows changes of its rate and sleeps that stop it.
#include "ring.h"

#if TICKTRAIL_ENABLED

namespace ticktrail {
namespace {

/// A shorter silence is left to the next record's 32 bits, so that ticks and reads do not push
/// every event off the short path.
constexpr uint32_t kLongSilence = 1U << 20;

TICKTRAIL_INLINE void skip(wire::Core& core, uint64_t ticks) {
  core.skipped.add(ticks);
  core.pending.each.clock |= wire::kClockAdjusted;
}

/// The cores share a clock, so one that was silent for a wrap or asleep learns that from the
/// others. `ticks` is its own count since the start; the result is the true one.
TICKTRAIL_INLINE uint64_t join_cores(wire::Header& memory, uint32_t index, uint32_t now,
                                     uint64_t ticks) {
  uint32_t latest = shared_time[index].coarse;
  for (uint32_t other = 0; other < kCores; ++other) {
    const volatile uint32_t& coarse = shared_time[other].coarse;
    if (static_cast<int32_t>(coarse - latest) > 0) latest = coarse;
    const volatile uint32_t& last = memory.core(other).context.clock;
    if (other != index && now - last >= kLongSilence) close_gate(other);
  }
  Barrier::between_cores();
  uint64_t missed = 0;
  if (shared_time[index].slept.value() != 0) {
    CoreLock lock;
    missed = shared_time[index].slept.value();
    shared_time[index].slept = {0, 0};
  }
  // Another core may have read the clock a moment after this one, which is no wrap.
  const auto behind = static_cast<int32_t>(latest - static_cast<uint32_t>((ticks + missed) >> 24));
  if (behind > 1) missed += uint64_t{static_cast<uint32_t>(behind + 254) >> 8} << 32;
  if (missed != 0) skip(memory.core(index), missed);
  shared_time[index].coarse = static_cast<uint32_t>((ticks + missed) >> 24);
  return ticks + missed;
}

}  // namespace

SharedTime shared_time[kCores];

#ifndef TICKTRAIL_CLOCK
TICKTRAIL_HOT TICKTRAIL_OUTLINE void update_clock(TickHook hook) {
  wire::Header* const memory = state.memory;
  if (memory == nullptr) return;
  const bool is_hook = state.clock.is_first_hook(hook);
  // The reading is judged with interrupts on, and taken again if one of them has read the clock.
  for (;;) {
    Clock::Reading reading;
    {
      Mask mask;
      if (!mask.alone()) return;
      state.clock.take(reading);
    }
    state.clock.judge(reading, is_hook);
    Mask mask;
    if (!state.clock.accept(reading)) continue;
    if (!reading.sure) doubt_time(*memory, state.clock.take_cause());
    memory->core(0).set_clock_source(state.clock.source());
    return;
  }
}
#endif

TICKTRAIL_HOT TICKTRAIL_OUTLINE uint64_t measure_silence() {
  Mask mask;
  if (!mask.alone() || state.memory == nullptr) return 0;
  const uint32_t index = this_core();
  wire::Core& core = state.memory->core(index);
  const uint32_t now = state.clock.now();
#ifdef TICKTRAIL_PORT_KNOWS_TASK_PRIVILEGE
  if (port::task_is_unprivileged()) note_unprivileged_code(*state.memory);
#endif
  follow_records(core);
  const uint32_t silence = now - core.context.clock;
  if (silence < core.silence) ++core.skipped.high;
  // Near a wrap, the next record could fall on either side of it. A Sync has no such doubt.
  if ((silence >> 31 | core.skipped.high) != 0) core.pending.each.clock |= wire::kClockAdjusted;
  uint64_t ticks = core.context.time.value() + core.skipped.value() + silence;
  if (kCores > 1) ticks = join_cores(*state.memory, index, now, ticks);
  // A silence is only stored behind a closed gate, since the short path does not clear it.
  if (silence >= kLongSilence || core.pending.any != 0 || state.gates[index]->cursor >= kClosed) {
    close_gate(index);
    core.silence = silence;
  }
  return ticks;
}

}  // namespace ticktrail

using namespace ticktrail;

TICKTRAIL_HOT void ticktrail_tick() {
  if (ticktrail_lacks_access()) return;
  keep_time(kTickHook);
}

TICKTRAIL_UNTRACED void ticktrail_set_clock_rate(uint32_t clock_hz) {
  if (ticktrail_lacks_access()) return;
  wire::Header* const memory = state.memory;
  if (memory == nullptr || (clock_hz = TICKTRAIL_CLOCK_START(clock_hz)) == 0) return;
  if (TICKTRAIL_TRIGGERS) flags.rate_changed |= clock_hz != memory->rate;
  memory->rate = clock_hz;
  for (uint32_t index = 0; index < kCores; ++index)
    memory->core(index).context.state.rate = clock_hz;
  request_sync(*memory, &wire::SyncCauses::Each::clock);
  sync_now();
  call_trigger_hook(0, nullptr);  // Deadlines follow the rate.
}

TICKTRAIL_UNTRACED uint64_t ticktrail_sleep_begin() {
  if (ticktrail_lacks_access()) return 0;
  return keep_time();
}

TICKTRAIL_UNTRACED void ticktrail_sleep_end(uint64_t begin, uint64_t microseconds,
                                            uint32_t slack_microseconds) {
  if (ticktrail_lacks_access()) return;
  wire::Header* const memory = state.memory;
  if (memory == nullptr) return;
  constexpr uint32_t kMillion = 1000000;
  const uint64_t passed =
      microseconds / kMillion * memory->rate + microseconds % kMillion * memory->rate / kMillion;
  const uint64_t slack = uint64_t{slack_microseconds} * memory->rate / kMillion;
  const uint64_t counted = keep_time() - begin;
  if (passed <= counted + slack) return;
  Mask mask;
  if (!mask.alone()) return;
  CoreLock lock;
  for (uint32_t index = 0; index < kCores; ++index)
    (kCores > 1 ? shared_time[index].slept : memory->core(index).skipped).add(passed - counted);
  request_sync(*memory, &wire::SyncCauses::Each::clock);
}

#endif
