// Cortex-M0 to M85.
#pragma once

#include "clock.h"
#include "interrupt.h"

namespace ticktrail {
namespace port {

TICKTRAIL_INLINE volatile uint32_t& system_register(uintptr_t address) {
  return *reinterpret_cast<volatile uint32_t*>(address);
}

TICKTRAIL_INLINE uint32_t active_interrupt() { return ticktrail_active_interrupt(); }

TICKTRAIL_INLINE void memory_barrier() { __asm volatile("dmb" ::: "memory"); }

#ifdef TICKTRAIL_BASEPRI
static_assert(TICKTRAIL_BASEPRI > 0 && TICKTRAIL_BASEPRI < 256,
              "ticktrail: TICKTRAIL_BASEPRI is a priority shifted as the register takes it");
#define TICKTRAIL_MASK_REGISTER "basepri"
#define TICKTRAIL_RAISE_MASK "msr basepri_max, %1" : "=&r"(before) : "r"(TICKTRAIL_BASEPRI)
#else
#define TICKTRAIL_MASK_REGISTER "primask"
#define TICKTRAIL_RAISE_MASK "cpsid i" : "=r"(before) :
#endif

TICKTRAIL_INLINE uint32_t mask_interrupts() {
  uint32_t before;
  __asm volatile("mrs %0, " TICKTRAIL_MASK_REGISTER "\n" TICKTRAIL_RAISE_MASK : "memory");
  return before;
}

TICKTRAIL_INLINE void restore_interrupts(uint32_t before) {
  __asm volatile("msr " TICKTRAIL_MASK_REGISTER ", %0" ::"r"(before) : "memory");
}

#define TICKTRAIL_PORT_KNOWS_TASK_PRIVILEGE
/// In a handler, this is about the task that it has interrupted.
TICKTRAIL_INLINE bool task_is_unprivileged() {
  uint32_t control = 0;
  if (TICKTRAIL_CHECKS_ACCESS) __asm volatile("mrs %0, control" : "=r"(control));
  return (control & 1) != 0;
}

#ifndef TICKTRAIL_BASEPRI
#define TICKTRAIL_PORT_KNOWS_INTRUDERS
/// Whether a caller that finds PRIMASK set may have interrupted the recorder. Only NMI (2) and
/// HardFault (3) can.
TICKTRAIL_INLINE bool passes_mask() { return active_interrupt() / 2 == 1; }

#if defined(__GNUC__) && TICKTRAIL_CORES == 1
#define TICKTRAIL_PORT_DEFAULT_CLOCK_PATH "../ports/cortex_m/default_clock_path.h"
#if __ARM_ARCH_ISA_THUMB >= 2
#define TICKTRAIL_PORT_REGISTER_CLOCK_PATH "../ports/cortex_m/register_clock_path.h"
#endif
#endif
#endif

#if defined(__GNUC__) && __ARM_ARCH_ISA_THUMB >= 2
#define TICKTRAIL_PORT_COPIES_PAYLOAD
/// One word, two, and then four at a time. This is most of the longest run with interrupts masked,
/// and compilers take half as many instructions again.
TICKTRAIL_INLINE void copy_payload(uint32_t* to, const uint32_t* from, uint32_t count) {
  __asm volatile(
      ".syntax unified\n"
      "lsrs %2, %2, #1\n itt cs\n ldrcs r0, [%1], #4\n strcs r0, [%0], #4\n"
      "lsrs %2, %2, #1\n itt cs\n ldmcs %1!, {r0, r1}\n stmcs %0!, {r0, r1}\n"
      "beq 2f\n"
      "1: ldm %1!, {r0-r3}\n stm %0!, {r0-r3}\n subs %2, %2, #1\n bne 1b\n"
      "2:"
      : "+r"(to), "+r"(from), "+r"(count)
      :
      : "r0", "r1", "r2", "r3", "cc", "memory");
}
#endif

// No emulator has the DWT's counter, but one of its timers can stand in.
#ifndef TICKTRAIL_CYCLE_COUNTER_ADDRESS
#define TICKTRAIL_CYCLE_COUNTER_ADDRESS 0xE0001004
#endif

/// In default_clock_path.h.
TICKTRAIL_UNTRACED void read_clock_quickly();

struct Registers {
  static constexpr uintptr_t kReload = 0xE000E014;          // SYST_RVR, with SYST_CVR after it
  static constexpr uintptr_t kInterruptState = 0xE000ED04;  // ICSR
#if __ARM_ARCH_ISA_THUMB >= 2 && !defined(TICKTRAIL_SYSTICK)
  static constexpr bool kMayCount = true;
#else
  static constexpr bool kMayCount = false;
#endif

  TICKTRAIL_INLINE static uint32_t reload() { return system_register(kReload); }
  TICKTRAIL_INLINE static uint32_t value() { return system_register(kReload + 4); }
  TICKTRAIL_INLINE static bool pending() {
    return (system_register(kInterruptState) >> 26 & 1) != 0;
  }
  TICKTRAIL_INLINE static uint32_t active_interrupt() { return port::active_interrupt(); }
  TICKTRAIL_INLINE static uint32_t cycles() {
    return system_register(TICKTRAIL_CYCLE_COUNTER_ADDRESS);
  }

  /// False if the core has no cycle counter. It leaves the count as it is.
  TICKTRAIL_INLINE static bool start_cycles() { return kMayCount && enable_cycles(); }

  /// What default_clock_path.h needs besides the last reading.
  struct Addresses {
#if defined(TICKTRAIL_PORT_DEFAULT_CLOCK_PATH) && __ARM_ARCH_ISA_THUMB >= 2
    TICKTRAIL_UNTRACED constexpr explicit Addresses(uint32_t* /*mark*/) {}
    TICKTRAIL_INLINE void choose(ClockPath path) {
      code = reinterpret_cast<void (*)()>(reinterpret_cast<uintptr_t>(&read_clock_quickly) + path);
    }
    uintptr_t reload = kReload;
    uintptr_t cycles = TICKTRAIL_CYCLE_COUNTER_ADDRESS;
    void (*code)() = read_clock_quickly;
#else
    TICKTRAIL_UNTRACED constexpr explicit Addresses(uint32_t* own_mark) : mark(own_mark) {}
    TICKTRAIL_INLINE static void choose(ClockPath /*path*/) {}
    uintptr_t interrupt_state = kInterruptState;
    uintptr_t reload = kReload;
    uint32_t* mark;
#endif
  };

 private:
  TICKTRAIL_INLINE static bool enable_cycles() {
    system_register(0xE000EDFC) = system_register(0xE000EDFC) | 1U << 24;  // DEMCR.TRCENA
    __asm volatile("dsb" ::: "memory");
    system_register(0xE0001FB0) = 0xC5ACCE55;  // DWT_LAR: a Cortex-M7 starts locked
    system_register(0xE0001000) = system_register(0xE0001000) | 1;  // DWT_CTRL.CYCCNTENA
    const uint32_t before = cycles();
    __asm volatile("dsb\nisb" ::: "memory");
    return cycles() != before;
  }
};

#if defined(TICKTRAIL_CYCLE_COUNTER) && !defined(TICKTRAIL_CLOCK)
static_assert(Registers::kMayCount, "ticktrail: this core has no cycle counter");
#define TICKTRAIL_CLOCK() (*(volatile uint32_t*)TICKTRAIL_CYCLE_COUNTER_ADDRESS)
#define TICKTRAIL_CLOCK_START(core_hz) \
  (::ticktrail::port::Registers::start_cycles() ? (core_hz) : 0)
#define TICKTRAIL_CLOCK_SOURCE wire::ClockSource::kCycles
#endif

#define TICKTRAIL_PORT_HAS_CLOCK
using Clock = SysTickClock<Registers>;

// The architectures in which a core can have a data cache. Compilers call Armv8.1-M Armv8-M too.
#if defined(__ARM_ARCH_7EM__) || (__ARM_ARCH >= 8 && __ARM_ARCH_ISA_THUMB >= 2)
#define TICKTRAIL_PORT_HAS_CACHE
/// A reset discards what the data cache has not written back.
TICKTRAIL_INLINE void write_back(uintptr_t start, uint32_t size) {
  if (!TICKTRAIL_CHECKS_ACCESS && ticktrail_is_unprivileged()) return;
  if ((system_register(0xE000ED14) & 1U << 16) == 0) return;  // CCR.DC
  __asm volatile("dsb" ::: "memory");
  for (uintptr_t line = start & ~31U; line < start + size; line += 32) {
    system_register(0xE000EF68) = line;  // DCCMVAC
  }
  __asm volatile("dsb" ::: "memory");
}
#endif

}  // namespace port
}  // namespace ticktrail

#ifdef __GNUC__
#include "exceptions.h"
#endif
