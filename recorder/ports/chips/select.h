// Picks a timer of the chip as the clock, where the user has named one or the chip is recognised.
// It then defines:
//
// TICKTRAIL_CLOCK()               reads the timer, a 32-bit up-counter
// TICKTRAIL_CLOCK_START(core_hz)  starts it unless the recorder already has, and gives its rate in
//                                 Hz, or 0 if it is in other use or does not count
#pragma once

#include "bus.h"

#if defined(TICKTRAIL_RP)
#include "rp.h"
#define TICKTRAIL_CHIP_TIMER RpTimer<TICKTRAIL_RP>

#elif defined(TICKTRAIL_ESP)
// The cores share esp_timer, and ESP-IDF keeps it right through changes of frequency and light
// sleep.
extern "C" TICKTRAIL_UNTRACED int64_t esp_timer_get_time();
#define TICKTRAIL_CLOCK() static_cast<uint32_t>(esp_timer_get_time())
#define TICKTRAIL_CLOCK_START(core_hz) ((void)(core_hz), 1000000U)
#define TICKTRAIL_CLOCK_SOURCE wire::ClockSource::kSystem

#elif defined(TICKTRAIL_STM32_TIMER)
#include "stm32_families.h"
#define TICKTRAIL_CHIP_TIMER stm32::timers::TICKTRAIL_STM32_TIMER

#elif defined(TICKTRAIL_STM32_TIMER_PAIR)
#include "stm32_families.h"
#define TICKTRAIL_CHIP_TIMER stm32::pairs::TICKTRAIL_STM32_TIMER_PAIR
#define TICKTRAIL_CLOCK() ::ticktrail::chips::Chosen::read()

#elif defined(TICKTRAIL_SAMD21_TIMER)
#include "samd21.h"
#define TICKTRAIL_CHIP_TIMER Samd21Timer<TICKTRAIL_SAMD21_TIMER>

#elif defined(TICKTRAIL_NRF_TIMER) && defined(TICKTRAIL_NRF)
#include "nrf.h"
#define TICKTRAIL_CHIP_TIMER NrfTimer<nrf_timer_address(TICKTRAIL_NRF_TIMER)>
#define TICKTRAIL_CLOCK() ::ticktrail::chips::Chosen::read()

// clang-format off
#elif defined(TICKTRAIL_NRF_TIMER)
#error "ticktrail: TICKTRAIL_NRF_TIMER needs the chip's name as Nordic's headers take it, such as -DNRF52840_XXAA"
#elif defined(TICKTRAIL_NRF) && TICKTRAIL_NRF == 51
#error "ticktrail: an nRF51 has no SysTick. Add '#define TICKTRAIL_NRF_TIMER 0' to ticktrail_config.h; see docs/chips.md"
#elif defined(TICKTRAIL_NRF) && !defined(TICKTRAIL_SYSTICK)
#error "ticktrail: this chip stops SysTick and the cycle counter in sleep. Add '#define TICKTRAIL_NRF_TIMER 2' to ticktrail_config.h; see docs/chips.md"
#endif
// clang-format on

#ifdef TICKTRAIL_CHIP_TIMER
namespace ticktrail {
namespace chips {
using Chosen = TICKTRAIL_CHIP_TIMER;
}
}  // namespace ticktrail

// Written as a plain load, the clock gets the port's short path.
#ifndef TICKTRAIL_CLOCK
#define TICKTRAIL_CLOCK() (*(volatile uint32_t*)::ticktrail::chips::Chosen::kCount)
#endif
#define TICKTRAIL_CLOCK_START(core_hz) \
  ::ticktrail::chips::start<::ticktrail::chips::Chosen>(core_hz)
#define TICKTRAIL_CLOCK_SOURCE wire::ClockSource::kChipTimer
#endif
