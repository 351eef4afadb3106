/* Lets unprivileged FreeRTOS tasks record, through a system call. It needs version 1 of the MPU
 * wrappers, which is the only one that an application can add a call to. Include this in one C
 * file, and define TICKTRAIL_SYSTEM_CALL as 1. */
#ifndef TICKTRAIL_FREERTOS_MPU_H
#define TICKTRAIL_FREERTOS_MPU_H

#include <FreeRTOS.h>

#include "ticktrail.h"

#if !portUSING_MPU_WRAPPERS || (defined(configUSE_MPU_WRAPPERS_V1) && !configUSE_MPU_WRAPPERS_V1)
#error "ticktrail: unprivileged tasks can record only with version 1 of FreeRTOS's MPU wrappers"
#endif

#if TICKTRAIL_ENABLED
#if !TICKTRAIL_SYSTEM_CALL
#error "ticktrail: define TICKTRAIL_SYSTEM_CALL as 1 in ticktrail_config.h"
#endif

/* The kernel has no way to check an address, so the words are copied before privilege is raised.
 * The section is spelled out, since older kernels leave its macro empty in an application. */
__attribute__((noinline, section("freertos_system_calls"))) TICKTRAIL_UNTRACED uint32_t
ticktrail_system_call(uint32_t tag, const uint32_t* words) {
  uint32_t copy[TICKTRAIL_MAX_WORDS];
  uint32_t index;
  uint32_t categories_off;
  const bool raises = ticktrail_lacks_access();
  for (index = 0; index < TICKTRAIL_WORDS_OF(tag); ++index) {
    copy[index] = ((const volatile uint32_t*)words)[index];
  }
  if (raises) portRAISE_PRIVILEGE();
  categories_off = ticktrail_record_untrusted(tag, copy);
  if (raises) portRESET_PRIVILEGE();
  return categories_off;
}
#endif

#endif
