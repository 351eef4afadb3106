/* Prints the nanoseconds of a round trip to a more urgent thread and back through two semaphores.
 * Under QEMU's -icount shift=0 those are instructions. It has no trace point, so it can be built
 * with any tracer or with none. */
#include <zephyr/kernel.h>

enum { TRIPS = 1000 };

K_SEM_DEFINE(there, 0, 1);
K_SEM_DEFINE(back, 0, 1);

static void reply(void* first, void* second, void* third) {
  while (k_sem_take(&there, K_FOREVER) == 0) k_sem_give(&back);
}
K_THREAD_DEFINE(echo, 1024, reply, NULL, NULL, NULL, -1, 0, 0);

int main(void) {
#ifdef CONFIG_TIMESLICING
  /* Each switch would restart SysTick, and the kernel's clock loses a few cycles each time. */
  k_sched_time_slice_set(0, 0);
#endif
  const uint32_t begin = k_cycle_get_32();
  for (int trip = 0; trip < TRIPS; ++trip) {
    k_sem_give(&there);
    k_sem_take(&back, K_FOREVER);
  }
  printk("round trip %u\ndone\n", (unsigned)(k_cyc_to_ns_near64(k_cycle_get_32() - begin) / TRIPS));
  return 0;
}
