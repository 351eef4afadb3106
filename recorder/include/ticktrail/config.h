/* Every option, with its default. Override them in a ticktrail_config.h on the include path, or
 * with -D, alike for the recorder's sources and for yours. */
#ifndef TICKTRAIL_DEFAULTS_H
#define TICKTRAIL_DEFAULTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __has_include
#if __has_include("ticktrail_config.h")
#include "ticktrail_config.h"
#endif
#endif

#ifndef __linux__
#include "../../ports/chips/recognize.h"
#endif

/* Not an option: the target is a Cortex-A or Cortex-R with no operating system like Linux. */
#if defined(__ARM_ARCH_PROFILE) && (__ARM_ARCH_PROFILE == 'A' || __ARM_ARCH_PROFILE == 'R') && \
    defined(__GNUC__) && defined(__ELF__) && !defined(__unix__) && !defined(__linux__)
#define TICKTRAIL_CORTEX_AR
#endif

/* 0 compiles every macro and call away. */
#ifndef TICKTRAIL_ENABLED
#define TICKTRAIL_ENABLED 1
#endif

/* How long ticktrail_read holds a few events back, hoping to fill a frame. */
#ifndef TICKTRAIL_FLUSH_MS
#define TICKTRAIL_FLUSH_MS 100
#endif

/* The most bytes copied from a %s argument, up to 119. The host shows a cut with an ellipsis. */
#ifndef TICKTRAIL_MAX_STRING
#define TICKTRAIL_MAX_STRING 31
#endif

/* Logs below this level are compiled out: 0 debug, 1 info, 2 warning, 3 error. */
#ifndef TICKTRAIL_LOG_LEVEL
#define TICKTRAIL_LOG_LEVEL 0
#endif

/* The categories that are compiled in, a bit each. */
#ifndef TICKTRAIL_CATEGORIES
#define TICKTRAIL_CATEGORIES 0xFFFFFFFFu
#endif

/* False for the interrupts that are not to be recorded. */
#ifndef TICKTRAIL_IRQ_FILTER
#define TICKTRAIL_IRQ_FILTER(number) 1
#endif

/* How much of the memory may hold the names of tasks and objects: a quarter of the first 8 KiB and
 * an eighth of the rest. A name takes 10 bytes and its text, rounded up to a multiple of 4. */
#ifndef TICKTRAIL_NAME_BYTES
#define TICKTRAIL_NAME_BYTES(memory_bytes) \
  ((memory_bytes) / 8 + ((memory_bytes) < 8192 ? (memory_bytes) / 8 : 1024))
#endif

/* The static RAM that holds names until ticktrail_start. */
#ifndef TICKTRAIL_EARLY_NAME_BYTES
#define TICKTRAIL_EARLY_NAME_BYTES 180
#endif

/* How many words of the stack a sample looks at, up to 1024. With 0 it has only the place. */
#ifndef TICKTRAIL_SAMPLE_STACK_WORDS
#define TICKTRAIL_SAMPLE_STACK_WORDS 0
#endif

/* How many interrupts ticktrail_trace_all_interrupts has room for, at 8 bytes of RAM each. It is at
 * least the chip's number, rounded up to a multiple of 32. */
#ifndef TICKTRAIL_INTERRUPTS
#if defined(__ARM_ARCH) && __ARM_ARCH == 6
#define TICKTRAIL_INTERRUPTS 32
#else
#define TICKTRAIL_INTERRUPTS 240
#endif
#endif

/* Firmware links the code of triggers and snapshots only if it uses them. 0 also leaves out the
 * places where that code is called, and makes a use an error. */
#ifndef TICKTRAIL_TRIGGERS
#define TICKTRAIL_TRIGGERS 1
#endif

/* How far a ring runs on after a trigger, in per cent of its length. */
#ifndef TICKTRAIL_AFTER_TRIGGER
#define TICKTRAIL_AFTER_TRIGGER 25
#endif

/* The most tasks that ticktrail_watch_task watches at a time. */
#ifndef TICKTRAIL_WATCHED_TASKS
#define TICKTRAIL_WATCHED_TASKS 4
#endif

/* The most tasks whose stack headroom is kept for snapshots. */
#ifndef TICKTRAIL_SNAPSHOT_STACKS
#define TICKTRAIL_SNAPSHOT_STACKS 16
#endif

/* 1 has a ring keep its past packed, by ticktrail_pack. */
#ifndef TICKTRAIL_LONG_HISTORY
#define TICKTRAIL_LONG_HISTORY 0
#endif

/* With a long history: how much of the memory is the ring itself, with its names. */
#ifndef TICKTRAIL_UNPACKED_BYTES
#define TICKTRAIL_UNPACKED_BYTES(memory_bytes) ((memory_bytes) / 12 + 1792 * TICKTRAIL_CORES)
#endif

/* 0 leaves out the hooks of -finstrument-functions. */
#ifndef TICKTRAIL_FUNCTIONS
#define TICKTRAIL_FUNCTIONS 1
#endif

/* 1 has unprivileged code pass its records to ticktrail_system_call; see docs/unprivileged.md. */
#ifndef TICKTRAIL_SYSTEM_CALL
#define TICKTRAIL_SYSTEM_CALL 0
#endif

/* 1 gives trace points their ids on first use and sends their text in the trace. It needs no GNU
 * extension and no ELF file, and costs the text in flash and 12 bytes of RAM a trace point. */
#ifndef TICKTRAIL_PORTABLE_IDS
#if defined(__GNUC__) && defined(__ELF__) && !defined(__linux__) && !defined(TICKTRAIL_PORT) && \
    (defined(__arm__) || defined(TICKTRAIL_CORTEX_AR) || defined(__riscv))
#define TICKTRAIL_PORTABLE_IDS 0
#else
#define TICKTRAIL_PORTABLE_IDS 1
#endif
#endif

/* These have no default:
 *
 * TICKTRAIL_CLOCK()      a 32-bit up-counter to use in place of the port's clock
 * TICKTRAIL_CORES        the number of cores, with TICKTRAIL_CORE_ID() and a shared clock
 * TICKTRAIL_STM32_TIMER  a timer of the chip as the clock; also _STM32_TIMER_PAIR, _NRF_TIMER and
 *                        _SAMD21_TIMER, as docs/chips.md says
 * TICKTRAIL_GENERIC_TIMER_HZ  Cortex-A and R: the generic timer's rate, where CNTFRQ is wrong
 * TICKTRAIL_CYCLE_COUNTER  Arm: the cycle counter alone, where it is known never to stop
 * TICKTRAIL_SYSTICK      Cortex-M: use SysTick even where there may be a cycle counter
 * TICKTRAIL_PRIVILEGED   no trace point is in unprivileged code; saves two instructions an event
 * TICKTRAIL_NO_MPU       Cortex-M: unprivileged code can reach the recorder's RAM
 * TICKTRAIL_IS_UNPRIVILEGED()  true in unprivileged code, on a core where no register tells
 * TICKTRAIL_BASEPRI      Cortex-M: mask with this BASEPRI value, not with PRIMASK
 * TICKTRAIL_XTENSA_LEVEL Xtensa: mask interrupts up to this level, not all of them
 * TICKTRAIL_RAM_SECTION  the section for the record path's code, such as ".RamFunc"
 * TICKTRAIL_PORT         a header to use as the port, in quotes
 */
#ifndef TICKTRAIL_CORES
#ifdef TICKTRAIL_CORE_ID
#error "ticktrail: TICKTRAIL_CORE_ID() is defined, so define TICKTRAIL_CORES too"
#endif
#define TICKTRAIL_CORES 1
#endif

#if TICKTRAIL_CORES > 1 && !defined(TICKTRAIL_CORE_ID)
#error "ticktrail: with several cores, define TICKTRAIL_CORE_ID(), from 0 to TICKTRAIL_CORES - 1"
#endif
#if TICKTRAIL_CORES > 1
#define TICKTRAIL_THIS_CORE (TICKTRAIL_CORE_ID())
#else
#define TICKTRAIL_THIS_CORE 0
#endif

#endif
