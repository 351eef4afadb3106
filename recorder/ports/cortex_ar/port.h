// Cortex-A and Cortex-R, from Armv7, with 32 or 64 bits. docs/arm.md is the manual.
//
// It masks both IRQ and FIQ. Where the core does not allow that, Mask notices an FIQ that has
// interrupted the recorder.
#pragma once

#ifdef __aarch64__
#include "aarch64.h"
#else
#include "aarch32.h"
#endif

#ifdef TICKTRAIL_NO_MPU
#error "ticktrail: TICKTRAIL_NO_MPU is only for a Cortex-M"
#endif

namespace ticktrail {
namespace port {

TICKTRAIL_INLINE void memory_barrier() { __asm volatile("dmb sy" ::: "memory"); }

#define TICKTRAIL_PORT_HAS_CACHE
/// A reset discards what the data cache has not written back, and a probe does not see it.
TICKTRAIL_INLINE void write_back(uintptr_t start, uint32_t size) {
  uintptr_t cache_type;
  __asm volatile(TICKTRAIL_READ(TICKTRAIL_CTR) : "=r"(cache_type));
  const uintptr_t line_bytes = uintptr_t{4} << (cache_type >> 16 & 15);  // DminLine
  __asm volatile("dsb sy" ::: "memory");
  for (uintptr_t line = start & ~(line_bytes - 1); line < start + size; line += line_bytes) {
    __asm volatile(TICKTRAIL_CLEAN_LINE ::"r"(line));
  }
  __asm volatile("dsb sy" ::: "memory");
}

}  // namespace port
}  // namespace ticktrail

#ifndef TICKTRAIL_CLOCK
#include "clock.h"
#endif
