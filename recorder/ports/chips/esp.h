/* Espressif's chips under ESP-IDF: the options that follow from the project's configuration. */
#ifndef TICKTRAIL_PORTS_CHIPS_ESP_H
#define TICKTRAIL_PORTS_CHIPS_ESP_H

#include <sdkconfig.h>

#define TICKTRAIL_ESP

/* The number in the trace of a core's first interrupt line. Any line can serve any peripheral, and
 * lower numbers would get the names of RISC-V's standard interrupts. */
#define TICKTRAIL_ESP_FIRST_LINE 32

/* ESP-IDF's linker script takes no section that it does not know. */
#ifndef TICKTRAIL_PORTABLE_IDS
#define TICKTRAIL_PORTABLE_IDS 1
#endif

#ifndef CONFIG_FREERTOS_UNICORE
#define TICKTRAIL_CORES 2
#ifdef __XTENSA__
#define TICKTRAIL_READ_CORE_ID "rsr %0, prid\nextui %0, %0, 13, 1"
#else
#define TICKTRAIL_READ_CORE_ID "csrr %0, mhartid"
#endif
#define TICKTRAIL_CORE_ID()                                           \
  __extension__({                                                     \
    uint32_t ticktrail_core_;                                         \
    __asm__ volatile(TICKTRAIL_READ_CORE_ID : "=r"(ticktrail_core_)); \
    ticktrail_core_;                                                  \
  })
#endif

/* The component records every interrupt. It keeps the number of each core's innermost one here. */
#ifdef CONFIG_TICKTRAIL
#define TICKTRAIL_DISPATCHED_INTERRUPTS ticktrail_esp_interrupts
#endif

#endif
