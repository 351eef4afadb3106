/* Starts the recorder at boot, and keeps its time. */
#include <zephyr/init.h>

#include "support.h"

#if defined(CONFIG_TICKTRAIL_MODE_STREAM)
#define MODE TICKTRAIL_STREAM
#elif defined(CONFIG_TICKTRAIL_MODE_RING)
#define MODE TICKTRAIL_RING
#else
#define MODE TICKTRAIL_SNAPSHOTS
#endif

#ifdef CONFIG_TICKTRAIL_OWN_CLOCK
#define CLOCK_HZ CONFIG_TICKTRAIL_CLOCK_HZ
#else
#define CLOCK_HZ sys_clock_hw_cycles_per_sec()
#endif

#ifdef CONFIG_SMP
uint32_t ticktrail_zephyr_core(void) { return arch_curr_cpu()->id; }
#endif

/* A tickless kernel has no tick, and may have no interrupt at all while a thread hangs. */
static void tick(struct k_timer* timer) {
  ARG_UNUSED(timer);
  ticktrail_kernel_tick();
}
K_TIMER_DEFINE(ticktrail_zephyr_timer, tick, NULL);

static int start(void) {
  static __noinit uint64_t memory[CONFIG_TICKTRAIL_MEMORY_SIZE / 8];
  if (!ticktrail_start(memory, sizeof memory, MODE, CLOCK_HZ)) {
    printk("ticktrail: not started; the clock does not run, or the memory is too small\n");
    return -EINVAL;
  }
  if (IS_ENABLED(CONFIG_CORTEX_M_SYSTICK)) ticktrail_irq_named(15, "sys_clock_isr");
  ticktrail_zephyr_add_static_objects();
  const k_timeout_t period = K_MSEC(CONFIG_TICKTRAIL_PERIOD_MS);
  k_timer_start(&ticktrail_zephyr_timer, period, period);
  return 0;
}

/* After the system timer's driver, and before the first thread is created. */
SYS_INIT_NAMED(ticktrail_start_at_boot, start, PRE_KERNEL_2, 99);
