/* A motor controller with a priority inversion that inheritance does not prevent.
 *
 * Zephyr lends a priority to a mutex's holder, but not on to the thread that the holder waits for.
 * So when control waits for display, and display for logger, radio can keep all three waiting. */
#include <ticktrail/ticktrail.h>
#include <zephyr/kernel.h>

K_MSGQ_DEFINE(samples, sizeof(uint32_t), 8, 4);
K_MUTEX_DEFINE(bus);
K_MUTEX_DEFINE(flash);

static void read_sensor(struct k_timer* timer) {
  const uint32_t sample = k_uptime_get_32();
  k_msgq_put(&samples, &sample, K_NO_WAIT);
}
K_TIMER_DEFINE(sensor, read_sensor, NULL);

static void use(struct k_mutex* mutex, uint32_t microseconds) {
  k_mutex_lock(mutex, K_FOREVER);
  k_busy_wait(microseconds);
  k_mutex_unlock(mutex);
}

static void steer(void* first, void* second, void* third) {
  for (uint32_t sample; k_msgq_get(&samples, &sample, K_FOREVER) == 0;) {
    TRAIL_ZONE("control_step");
    use(&bus, 200);
  }
}

static void transmit(void* first, void* second, void* third) {
  TRAIL_ZONE("transmit");
  k_busy_wait(6000);
}

static void draw(void* first, void* second, void* third) {
  TRAIL_ZONE("draw");
  k_mutex_lock(&bus, K_FOREVER);
  use(&flash, 300);
  k_mutex_unlock(&bus);
}

static void write_log(void* first, void* second, void* third) {
  TRAIL_ZONE("write_log");
  use(&flash, 3500);
}

/* The last number is the delay in milliseconds. */
K_THREAD_DEFINE(control, 1024, steer, NULL, NULL, NULL, 1, 0, 0);
K_THREAD_DEFINE(radio, 1024, transmit, NULL, NULL, NULL, 2, 0, 31);
K_THREAD_DEFINE(display, 1024, draw, NULL, NULL, NULL, 3, 0, 30);
K_THREAD_DEFINE(logger, 1024, write_log, NULL, NULL, NULL, 4, 0, 29);

int main(void) {
  k_timer_start(&sensor, K_MSEC(2), K_MSEC(2));
  k_msleep(60);
  ticktrail_stop();
  k_msleep(500); /* The ticktrail thread sends the rest. */
  printk("done\n");
  return 0;
}
