// The default clock: the generic timer, which runs on in sleep, or else the PMU's cycle counter.
#pragma once

namespace ticktrail {
namespace port {

#if TICKTRAIL_HAS_GENERIC_TIMER && !defined(TICKTRAIL_CYCLE_COUNTER)

/// A hypervisor may trap the physical count, but only that is surely the same on every core.
/// Without the isb, the core could read the count ahead of the code before it.
TICKTRAIL_INLINE uint32_t read_clock() {
  uint64_t count;
#if TICKTRAIL_CORES > 1
  __asm volatile("isb\n" TICKTRAIL_READ_CNTPCT : "=r"(count));
#else
  __asm volatile("isb\n" TICKTRAIL_READ_CNTVCT : "=r"(count));
#endif
  return static_cast<uint32_t>(count);
}

TICKTRAIL_INLINE wire::ClockSource& clock_source() {
  static wire::ClockSource source;
  return source;
}

/// CNTFRQ is only what boot code has written there. `given_hz` may be the core's rate instead.
TICKTRAIL_INLINE uint32_t set_up_clock(uint32_t given_hz) {
  uintptr_t stated_hz;
  __asm volatile(TICKTRAIL_READ(TICKTRAIL_CNTFRQ) : "=r"(stated_hz));
#ifdef TICKTRAIL_GENERIC_TIMER_HZ
  stated_hz = given_hz = TICKTRAIL_GENERIC_TIMER_HZ;
#endif
  clock_source() = given_hz == 0 || given_hz == stated_hz
                       ? wire::ClockSource::kGenericTimer
                       : wire::ClockSource::kDisputedGenericTimer;
  return static_cast<uint32_t>(stated_hz);
}
#define TICKTRAIL_CLOCK_SOURCE ::ticktrail::port::clock_source()

#else

#if TICKTRAIL_CORES > 1
#error "ticktrail: each core has its own cycle counter; define TICKTRAIL_CLOCK() as a shared timer"
#endif

TICKTRAIL_INLINE uint32_t read_clock() {
  uintptr_t count;
  __asm volatile(TICKTRAIL_READ(TICKTRAIL_PMCCNTR) : "=r"(count));
  return static_cast<uint32_t>(count);
}

/// Leaves the count and the divider as they are, since a vendor's delay loop may use them.
TICKTRAIL_INLINE uint32_t set_up_clock(uint32_t core_hz) {
  constexpr uintptr_t kEnabled = 1, kDivided = 8, kLong = 64;
  uintptr_t control;
  __asm volatile(TICKTRAIL_READ(TICKTRAIL_PMCR) : "=r"(control));
  __asm volatile(TICKTRAIL_WRITE(TICKTRAIL_PMCR)::"r"(control | kEnabled));
  __asm volatile(TICKTRAIL_WRITE(TICKTRAIL_PMCNTENSET) "\nisb" ::"r"(uintptr_t{1} << 31));
  return (control & (kDivided | kLong)) == kDivided ? core_hz / 64 : core_hz;
}
#ifdef TICKTRAIL_CYCLE_COUNTER
#define TICKTRAIL_CLOCK_SOURCE wire::ClockSource::kCycles
#else
#define TICKTRAIL_CLOCK_SOURCE wire::ClockSource::kPmuCycles
#endif

#endif

/// Returns the clock's rate, or 0 if it does not run. A fast core waits for a tick of 32 kHz.
TICKTRAIL_INLINE uint32_t start_clock(uint32_t given_hz) {
  const uint32_t rate = set_up_clock(given_hz);
  const uint32_t first = read_clock();
  for (uint32_t tries = 0; tries < 100000; ++tries) {
    if (read_clock() != first) return rate;
  }
  return 0;
}

}  // namespace port
}  // namespace ticktrail

#define TICKTRAIL_CLOCK() ::ticktrail::port::read_clock()
#define TICKTRAIL_CLOCK_START(given_hz) ::ticktrail::port::start_clock(given_hz)
