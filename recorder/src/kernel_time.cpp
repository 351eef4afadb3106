// Keeps the recorder's clock from a kernel's tick, and through tickless sleep.
#include "state.h"

#if TICKTRAIL_ENABLED

namespace ticktrail {
namespace {

struct {
  uint64_t last_tick;  ///< Its time, or that of the end of the last sleep.
  uint32_t tick_count;
  uint32_t tick_mask;
  uint32_t tick_hz;
  volatile bool asleep;
  bool ticks_by_systick;
} idle;

TICKTRAIL_INLINE uint32_t ticks_slept(uint32_t tick_count) {
  return (tick_count - idle.tick_count) & idle.tick_mask;
}

}  // namespace
}  // namespace ticktrail

using namespace ticktrail;

TICKTRAIL_UNTRACED void ticktrail_kernel_starting() {
  if (ticktrail_lacks_access()) return;
#ifndef TICKTRAIL_CLOCK
  Mask mask;
  state.clock.announce_restart();
#endif
}

TICKTRAIL_HOT void ticktrail_kernel_tick() {
  if (ticktrail_lacks_access()) return;
  const uint64_t now = keep_time(kKernelHook);
  if (!idle.asleep) idle.last_tick = now;
}

TICKTRAIL_UNTRACED void ticktrail_kernel_sleep_begin(uint32_t tick_count, uint32_t tick_mask,
                                                     uint32_t tick_hz) {
  if (ticktrail_lacks_access()) return;
  const uint64_t now = keep_time();
  if (state.memory == nullptr) return;
  const uint32_t period = state.memory->rate / tick_hz;
  // No tick has been seen yet, or they were not those of this trace.
  if (now - idle.last_tick > 2 * uint64_t{period}) idle.last_tick = now;
  idle.tick_count = tick_count;
  idle.tick_mask = tick_mask;
  idle.tick_hz = tick_hz;
  idle.asleep = true;
#ifndef TICKTRAIL_CLOCK
  Mask mask;
  idle.ticks_by_systick = state.clock.period() - period + 1 <= 2;
  if (idle.ticks_by_systick) state.clock.begin_tickless();
#endif
}

TICKTRAIL_UNTRACED void ticktrail_kernel_stepped(uint32_t tick_count) {
  if (ticktrail_lacks_access()) return;
#ifndef TICKTRAIL_CLOCK
  if (!idle.asleep || !idle.ticks_by_systick) return;
  Mask mask;
  const uint32_t ticks = ticks_slept(tick_count);
  if (!state.clock.followed_sleep(ticks)) doubt_time(*state.memory);
  state.clock.announce_ticks(ticks);
#else
  (void)tick_count;
#endif
}

TICKTRAIL_UNTRACED void ticktrail_kernel_sleep_end(uint32_t tick_count) {
  if (ticktrail_lacks_access()) return;
  if (!idle.asleep) return;
#ifndef TICKTRAIL_CLOCK
  if (idle.ticks_by_systick) {
    Mask mask;
    state.clock.end_tickless(ticks_slept(tick_count));
  }
#endif
  // A clock that has stopped is made up from the kernel's count, to within a tick.
  constexpr uint32_t kMillion = 1000000;
  ticktrail_sleep_end(idle.last_tick, uint64_t{ticks_slept(tick_count)} * kMillion / idle.tick_hz,
                      kMillion / idle.tick_hz);
  idle.last_tick = keep_time();
  idle.asleep = false;
}

#endif
