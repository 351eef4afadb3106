// Picks the port and the clock. docs/porting.md is the guide to writing a port.
#pragma once

// The recorder throws nothing, so it must not bring unwinding tables into the firmware.
#if defined(__GNUC__) && !defined(__clang__) && defined(__EXCEPTIONS) && !defined(__linux__)
#pragma GCC optimize("no-exceptions")
#endif

// A debug build then costs the same instructions, stack and flash as any other. The recorder
// says for each of its functions whether it is inlined.
#if defined(__GNUC__) && !defined(__clang__) && defined(__arm__) && !defined(__linux__)
#pragma GCC optimize("Os", "no-tree-dominator-opts")
// These repeat code to save jumps, which is worth its flash only on the short path.
#ifndef TICKTRAIL_DEFINES_SHORT_PATH
#pragma GCC optimize("no-expensive-optimizations")
#endif
#undef TICKTRAIL_FAST
#define TICKTRAIL_FAST \
  __attribute__((optimize("O2", "expensive-optimizations", "no-schedule-insns", "no-tree-pre")))
#endif

// Handlers and kernels of a Cortex-A or R often do not save the floating-point registers, which GCC
// would use to copy memory.
#if defined(__GNUC__) && __GNUC__ >= 9 && !defined(__clang__) && defined(__ARM_FP) && \
    defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE != 'M' && !defined(__unix__)
#pragma GCC target("general-regs-only")
#endif

#include "../include/ticktrail/ticktrail.h"

#if TICKTRAIL_ENABLED

#ifndef __GNUC__
#include <atomic>
#endif

#include "../format/memory.h"

#ifdef TICKTRAIL_RAM_SECTION
#define TICKTRAIL_HOT __attribute__((section(TICKTRAIL_RAM_SECTION))) TICKTRAIL_UNTRACED
#else
#define TICKTRAIL_HOT TICKTRAIL_UNTRACED
#endif

#if defined(TICKTRAIL_PORT)
#include TICKTRAIL_PORT
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "../ports/cortex_m/port.h"
#elif defined(__unix__) || defined(__APPLE__)
#include "../ports/posix/port.h"
#elif defined(TICKTRAIL_CORTEX_AR)
#include "../ports/cortex_ar/port.h"
#elif defined(__riscv)
#include "../ports/riscv/port.h"
#elif defined(__XTENSA__)
#include "../ports/xtensa/port.h"
#else
#error "ticktrail: there is no port for this target; write one and name it in TICKTRAIL_PORT"
#endif

#if defined(__linux__) && !defined(TICKTRAIL_PORT) && TICKTRAIL_PORTABLE_IDS
#include "../ports/linux/port.h"
#endif

#ifndef TICKTRAIL_CLOCK
#include "../ports/chips/select.h"
#endif
#ifndef TICKTRAIL_CLOCK_START
#define TICKTRAIL_CLOCK_START(core_hz) (core_hz)
#endif

#if TICKTRAIL_CORES > 1 && !defined(TICKTRAIL_CLOCK)
#error "ticktrail: with several cores, define TICKTRAIL_CLOCK() as a counter that they share"
#endif
#if !defined(TICKTRAIL_CLOCK) && !defined(TICKTRAIL_PORT_HAS_CLOCK)
#error "ticktrail: this port has no clock; define TICKTRAIL_CLOCK() as a 32-bit up-counter"
#endif

// The name under which an entry point is defined. A port may wrap it under its public name.
#ifndef TICKTRAIL_ENTRY
#define TICKTRAIL_ENTRY(name) name
#endif

namespace ticktrail {

constexpr uint32_t kCores = TICKTRAIL_CORES;
static_assert(kCores >= 1 && kCores <= 255, "ticktrail: TICKTRAIL_CORES is from 1 to 255");

TICKTRAIL_INLINE uint32_t this_core() { return static_cast<uint32_t>(TICKTRAIL_THIS_CORE); }

struct Barrier {
  TICKTRAIL_INLINE static void between_cores() {
#if TICKTRAIL_CORES > 1 || defined(TICKTRAIL_PORT_IS_THREADED)
    port::memory_barrier();
#endif
    TICKTRAIL_COMPILER_BARRIER();
  }
};

#ifndef TICKTRAIL_CLOCK
using port::Clock;
constexpr bool kClockMayBeTraced = false;
#else

#if defined(__GNUC__) && !defined(TICKTRAIL_PORT_IS_THREADED)
template <class Type>
using Reference = const Type&;

/// Whether reading the clock is one load from a fixed address.
TICKTRAIL_UNTRACED constexpr bool clock_is_register() {
  using Reading = decltype((TICKTRAIL_CLOCK()));
  __extension__ using Fixed = char[1 + __builtin_constant_p(reinterpret_cast<uintptr_t>(
                                           &static_cast<Reference<Reading> >(TICKTRAIL_CLOCK())))];
  return sizeof(Fixed) == 2 && sizeof(Reading) == 4;
}
constexpr bool kClockIsRegister = clock_is_register();

template <class Type>
TICKTRAIL_INLINE uintptr_t address_of(Type&& reading) {
  return reinterpret_cast<uintptr_t>(&reading);
}
TICKTRAIL_INLINE uintptr_t clock_address() {
  return kClockIsRegister ? address_of(TICKTRAIL_CLOCK()) : 0;
}
#else
constexpr bool kClockIsRegister = false;
#endif

#ifdef TICKTRAIL_CLOCK_SOURCE
constexpr bool kClockMayBeTraced = false;
#else
#define TICKTRAIL_CLOCK_SOURCE wire::ClockSource::kUser
constexpr bool kClockMayBeTraced = !kClockIsRegister;
#endif

/// A 32-bit up-counter, which needs no care.
struct Clock {
  TICKTRAIL_UNTRACED constexpr explicit Clock(Clock* /*self*/) {}
  TICKTRAIL_INLINE static void start() {}
  TICKTRAIL_INLINE static bool step(uint32_t& time) {
    time = now();
    return true;
  }
  TICKTRAIL_INLINE static uint32_t now() { return static_cast<uint32_t>(TICKTRAIL_CLOCK()); }
  TICKTRAIL_INLINE static wire::ClockSource source() { return TICKTRAIL_CLOCK_SOURCE; }
};
#endif

}  // namespace ticktrail

#endif
