/* The recorder's options, from Zephyr's. The recorder is C++, so this includes no kernel header. */
#ifndef TICKTRAIL_RTOS_ZEPHYR_CONFIG_H
#define TICKTRAIL_RTOS_ZEPHYR_CONFIG_H

#ifndef CONFIG_TICKTRAIL
#define TICKTRAIL_ENABLED 0
#else

#ifdef TICKTRAIL_ZEPHYR_CONFIG_FILE
#include TICKTRAIL_ZEPHYR_CONFIG_FILE
#endif

#ifdef __cplusplus
extern "C" {
#endif
uint32_t sys_clock_cycle_get_32(void); /* What k_cycle_get_32 calls. */
uint32_t ticktrail_zephyr_core(void);
bool ticktrail_zephyr_is_user_thread(void);
#ifdef __cplusplus
}
#endif

/* The recorder's own reading of SysTick cannot follow a driver that keeps changing its period. */
#if defined(TICKTRAIL_CLOCK) || defined(TICKTRAIL_CYCLE_COUNTER) ||   \
    defined(TICKTRAIL_NRF_TIMER) || defined(TICKTRAIL_STM32_TIMER) || \
    defined(TICKTRAIL_STM32_TIMER_PAIR) || defined(TICKTRAIL_SAMD21_TIMER)
#ifndef CONFIG_TICKTRAIL_OWN_CLOCK
#error "ticktrail: for this clock, set CONFIG_TICKTRAIL_OWN_CLOCK and CONFIG_TICKTRAIL_CLOCK_HZ"
#endif
#elif defined(CONFIG_TICKTRAIL_OWN_CLOCK)
#error "ticktrail: CONFIG_TICKTRAIL_OWN_CLOCK is set, but CONFIG_TICKTRAIL_CONFIG_FILE has no clock"
#else
#define TICKTRAIL_CLOCK() sys_clock_cycle_get_32()
/* A clock that states its source has no trace point in it, so no record needs to check for one. */
#define TICKTRAIL_CLOCK_SOURCE wire::ClockSource::kUser
#endif

#ifdef CONFIG_SMP
#define TICKTRAIL_CORES CONFIG_MP_MAX_NUM_CPUS
#define TICKTRAIL_CORE_ID() ticktrail_zephyr_core()
#endif

#ifdef CONFIG_TICKTRAIL_LONG_HISTORY
#define TICKTRAIL_LONG_HISTORY 1
#endif

/* The level of irq_lock, so that the recorder does not delay zero-latency interrupts. */
#ifdef CONFIG_ZERO_LATENCY_IRQS
#include <zephyr/devicetree.h>
#define TICKTRAIL_BASEPRI \
  ((1 + CONFIG_ZERO_LATENCY_LEVELS) << (8 - DT_PROP(DT_NODELABEL(nvic), arm_num_irq_priority_bits)))
#endif

#ifdef CONFIG_USERSPACE
#define TICKTRAIL_SYSTEM_CALL 1
#ifndef CONFIG_CPU_CORTEX_M
#define TICKTRAIL_IS_UNPRIVILEGED() ticktrail_zephyr_is_user_thread()
#endif
#else
#define TICKTRAIL_PRIVILEGED
#endif

#endif
#endif
