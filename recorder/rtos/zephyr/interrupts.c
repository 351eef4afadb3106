/* Interrupts. Zephyr's empty hooks are not weak before 4.3, so the linker wraps them. */
#include "support.h"

#ifdef CONFIG_CPU_CORTEX_M
#define SYSTICK 15
#define FIRST_DEVICE_INTERRUPT 16

#ifdef CONFIG_ZERO_LATENCY_IRQS
BUILD_ASSERT(TICKTRAIL_BASEPRI == _EXC_IRQ_DEFAULT_PRIO);
#endif

static ALWAYS_INLINE bool is_traced(void) {
  const uint32_t number = ticktrail_active_interrupt();
  if (IS_ENABLED(CONFIG_CORTEX_M_SYSTICK) && number == SYSTICK) return false; /* See below. */
#if defined(CONFIG_ZERO_LATENCY_IRQS) && !defined(CONFIG_TICKTRAIL_OWN_CLOCK)
  /* A zero-latency interrupt may have preempted the timer's driver, so it must not ask the time. */
  const volatile uint8_t* const priorities = (const volatile uint8_t*)0xE000E400; /* NVIC_IPR */
  return number >= FIRST_DEVICE_INTERRUPT &&
         priorities[number - FIRST_DEVICE_INTERRUPT] >= TICKTRAIL_BASEPRI;
#else
  return true;
#endif
}
#else
static ALWAYS_INLINE bool is_traced(void) { return true; }
#endif

void __wrap_sys_trace_isr_enter(void) {
  if (is_traced()) ticktrail_irq_enter();
}

void __wrap_sys_trace_isr_exit(void) {
  if (is_traced()) ticktrail_irq_exit();
}

#ifdef CONFIG_CORTEX_M_SYSTICK
/* SysTick's handler calls no hook before 4.1, and since then skips the exit on one path. */
void __real_sys_clock_isr(void);
void __wrap_sys_clock_isr(void) {
  ticktrail_irq_entered(SYSTICK);
  __real_sys_clock_isr();
  ticktrail_irq_left(SYSTICK);
}
#endif
