// Xtensa LX, with either the call0 or the windowed ABI.
#pragma once

#ifdef __XTENSA_EB__
#error "ticktrail: the target must be little-endian"
#endif

#ifndef TICKTRAIL_XTENSA_LEVEL
#define TICKTRAIL_XTENSA_LEVEL 15
#endif

namespace ticktrail {
namespace port {

constexpr uint32_t kLevelBits = 15;  ///< PS.INTLEVEL

TICKTRAIL_INLINE void restore_interrupts(uint32_t status) {
  __asm volatile("wsr %0, ps\nrsync" ::"r"(status) : "memory");
}

TICKTRAIL_INLINE uint32_t mask_interrupts() {
  uint32_t status;
  __asm volatile("rsil %0, 15" : "=r"(status)::"memory");
  if (TICKTRAIL_XTENSA_LEVEL < kLevelBits) {
    // A caller at a higher level must keep it.
    const bool is_higher = (status & kLevelBits) > TICKTRAIL_XTENSA_LEVEL;
    restore_interrupts(is_higher ? status : (status & ~kLevelBits) | TICKTRAIL_XTENSA_LEVEL);
  }
  return status;
}

/// No register holds the number of the interrupt in progress, so its level stands for it.
TICKTRAIL_INLINE uint32_t active_interrupt() {
  uint32_t status;
  __asm volatile("rsr %0, ps" : "=r"(status));
  return status & kLevelBits;
}

TICKTRAIL_INLINE void memory_barrier() { __asm volatile("memw" ::: "memory"); }

// Each core has its own cycle counter, which runs on in WAITI. ESP-IDF changes its rate and value.
#if !defined(TICKTRAIL_CLOCK) && TICKTRAIL_CORES == 1 && !defined(TICKTRAIL_ESP)
#define TICKTRAIL_CLOCK_SOURCE wire::ClockSource::kCycles
#define TICKTRAIL_CLOCK() ::ticktrail::port::cycles()
TICKTRAIL_INLINE uint32_t cycles() {
  uint32_t count;
  __asm volatile("rsr %0, ccount" : "=r"(count));
  return count;
}
#endif

}  // namespace port
}  // namespace ticktrail
