/* Unprivileged code cannot mask interrupts, and cannot find out whether an MPU has closed the
 * recorder's RAM to it. Every macro and call therefore asks ticktrail_lacks_access before it
 * touches RAM or a device. docs/unprivileged.md is the manual. */
#ifndef TICKTRAIL_DETAIL_PRIVILEGE_H
#define TICKTRAIL_DETAIL_PRIVILEGE_H

#include "../config.h"
#include "compiler.h"
#ifdef TICKTRAIL_CORTEX_AR
#include "../../../ports/cortex_ar/core.h"
#endif

#if defined(TICKTRAIL_PRIVILEGED) || !TICKTRAIL_ENABLED
#undef TICKTRAIL_IS_UNPRIVILEGED
#elif defined(TICKTRAIL_IS_UNPRIVILEGED) || defined(TICKTRAIL_PORT)
/* ticktrail_config.h has it, or the user's port may have its own way to mask. */
#elif defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
/* Unprivileged code reads the main stack pointer as 0. */
TICKTRAIL_HELPER uint32_t ticktrail_main_stack(void) {
  uint32_t pointer;
  __asm volatile("mrs %0, msp" : "=r"(pointer));
  return pointer;
}
#define TICKTRAIL_IS_UNPRIVILEGED() (ticktrail_main_stack() == 0)
#elif defined(TICKTRAIL_CORTEX_AR) && !defined(__aarch64__)
#define TICKTRAIL_IS_UNPRIVILEGED() (ticktrail_processor_mode() == TICKTRAIL_USER_MODE)
#endif

#ifdef TICKTRAIL_IS_UNPRIVILEGED
TICKTRAIL_HELPER bool ticktrail_is_unprivileged(void) {
  return !TICKTRAIL_LIKELY(!(TICKTRAIL_IS_UNPRIVILEGED()));
}
#else
TICKTRAIL_HELPER bool ticktrail_is_unprivileged(void) { return false; }
#endif

#if defined(TICKTRAIL_IS_UNPRIVILEGED) && !defined(TICKTRAIL_NO_MPU)
#define TICKTRAIL_CHECKS_ACCESS 1
#else
#define TICKTRAIL_CHECKS_ACCESS 0
#endif
TICKTRAIL_HELPER bool ticktrail_lacks_access(void) {
  return TICKTRAIL_CHECKS_ACCESS && ticktrail_is_unprivileged();
}

#if TICKTRAIL_SYSTEM_CALL && TICKTRAIL_ENABLED
/* A kernel's support defines this, and unprivileged code calls it. It enters the kernel, checks
 * that the caller may read the words, and returns what ticktrail_record_untrusted does. */
TICKTRAIL_API uint32_t ticktrail_system_call(uint32_t tag, const uint32_t* words);
/* Call this in the caller's task, with privilege. It reads TICKTRAIL_WORDS_OF(tag) words, once. A
 * record that is malformed, or that only a scheduler or an interrupt may make, is counted as lost.
 * A tag of 0 records nothing. Returns the categories that are off. */
TICKTRAIL_API uint32_t ticktrail_record_untrusted(uint32_t tag, const uint32_t* words);
#else
TICKTRAIL_HELPER uint32_t ticktrail_system_call(uint32_t tag, const uint32_t* words) {
  (void)tag;
  (void)words;
  return 0xFFFFFFFFu;
}
#endif

#endif
