/* What C code, which cannot include the port, knows of a Cortex-A or Cortex-R. */
#ifndef TICKTRAIL_PORTS_CORTEX_AR_CORE_H
#define TICKTRAIL_PORTS_CORTEX_AR_CORE_H

#include "../../include/ticktrail/detail/compiler.h"

/* Of Armv7-A, the cores that can divide have it: the Cortex-A7, A15 and A17. */
#if __ARM_ARCH >= 8 || (__ARM_ARCH_PROFILE == 'A' && defined(__ARM_FEATURE_IDIV)) || \
    defined(TICKTRAIL_GENERIC_TIMER_HZ)
#define TICKTRAIL_HAS_GENERIC_TIMER 1
#else
#define TICKTRAIL_HAS_GENERIC_TIMER 0
#endif

#ifndef __aarch64__
enum {
  TICKTRAIL_USER_MODE = 0,
  TICKTRAIL_FIQ_MODE = 1,
  TICKTRAIL_ABORT_MODE = 7,
  TICKTRAIL_UNDEFINED_MODE = 11
};
TICKTRAIL_HELPER uint32_t ticktrail_processor_mode(void) {
  uint32_t status;
  __asm volatile("mrs %0, cpsr" : "=r"(status));
  return status & 15;
}
#endif

#endif
