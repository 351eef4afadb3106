/* Recognises chips from what their SDKs put on the command line. config.h
 * includes this, because the number of cores must be the same in every file. */
#ifndef TICKTRAIL_PORTS_CHIPS_RECOGNIZE_H
#define TICKTRAIL_PORTS_CHIPS_RECOGNIZE_H

#if !defined(TICKTRAIL_CLOCK) && !defined(TICKTRAIL_SYSTICK) && !defined(TICKTRAIL_PORT)
#if defined(PICO_RP2350) && PICO_RP2350
#define TICKTRAIL_RP 2350
#elif defined(PICO_RP2040) && PICO_RP2040
#define TICKTRAIL_RP 2040
#elif defined(PICO_ON_DEVICE) && defined(__ARM_ARCH_6M__) /* SDK 1.x and Arduino's Mbed core */
#define TICKTRAIL_RP 2040
#endif
#endif

/* Two cores that shared a ring would corrupt it, so each has its own unless the user says that only
 * one has trace points. The register is SIO's CPUID. */
#ifdef TICKTRAIL_RP
#ifndef TICKTRAIL_CORES
#define TICKTRAIL_CORES 2
#endif
#ifndef TICKTRAIL_CORE_ID
#define TICKTRAIL_CORE_ID() (*(const volatile uint32_t*)0xD0000000)
#endif
#endif

#if defined(ESP_PLATFORM) && !defined(__ZEPHYR__) && (defined(__XTENSA__) || defined(__riscv))
#include "esp.h"
#endif

#if defined(NRF51) || defined(NRF51422_XXAA) || defined(NRF51422_XXAB) ||         \
    defined(NRF51422_XXAC) || defined(NRF51801_XXAB) || defined(NRF51802_XXAA) || \
    defined(NRF51822_XXAA) || defined(NRF51822_XXAB) || defined(NRF51822_XXAC) || \
    defined(NRF51824_XXAA)
#define TICKTRAIL_NRF 51
#elif defined(NRF52) || defined(NRF52_SERIES) || defined(NRF52805_XXAA) ||        \
    defined(NRF52810_XXAA) || defined(NRF52811_XXAA) || defined(NRF52820_XXAA) || \
    defined(NRF52832_XXAA) || defined(NRF52832_XXAB) || defined(NRF52833_XXAA) || \
    defined(NRF52840_XXAA)
#define TICKTRAIL_NRF 52
#elif defined(NRF5340_XXAA) || defined(NRF5340_XXAA_APPLICATION) || defined(NRF5340_XXAA_NETWORK)
#define TICKTRAIL_NRF 53
#elif defined(NRF9120_XXAA) || defined(NRF9160_XXAA)
#define TICKTRAIL_NRF 91
#endif

#endif
