/* Uses each kind of kernel object a known number of times, and ends with the kernel's own figures
 * as counters, so that a trace can be checked against both. */
#include <ticktrail/ticktrail.h>
#include <zephyr/kernel.h>
#ifdef CONFIG_CPU_CORTEX_M
#include <cmsis_core.h>
#endif

K_SEM_DEFINE(doorbell, 0, 2);
K_MSGQ_DEFINE(jobs, sizeof(int), 2, 4);
K_FIFO_DEFINE(letters);
K_MUTEX_DEFINE(spi);
K_EVENT_DEFINE(status);
K_HEAP_DEFINE(pool, 256);
K_MEM_SLAB_DEFINE(frames, 32, 2, 8);

static struct k_thread helper;
K_THREAD_STACK_DEFINE(helper_stack, 1024);

static void call(void* function, void* second, void* third) { ((void (*)(void))function)(); }

/* It is less urgent than main, and has begun by the time that this returns. */
static void start_helper(const char* name, void (*function)(void)) {
  k_thread_create(&helper, helper_stack, K_THREAD_STACK_SIZEOF(helper_stack), call, function, NULL,
                  NULL, 5, 0, K_FOREVER);
  k_thread_name_set(&helper, name);
  k_msleep(20); /* Not started, and so not waiting to run. */
  k_thread_start(&helper);
  k_msleep(1);
}

static void answer(void) {
  for (int rings = 0; rings < 3; ++rings) k_sem_take(&doorbell, K_FOREVER);
}

static void ring(const void* unused) { k_sem_give(&doorbell); }

static void semaphores(void) {
  k_sem_take(&doorbell, K_NO_WAIT); /* Not recorded. */
  k_sem_take(&doorbell, K_MSEC(1));
  start_helper("porter", answer);
#ifdef CONFIG_CPU_CORTEX_M
  IRQ_CONNECT(CONFIG_NUM_IRQS - 1, 1, ring, NULL, 0);
  irq_enable(CONFIG_NUM_IRQS - 1);
  NVIC_SetPendingIRQ(CONFIG_NUM_IRQS - 1);
#else
  ring(NULL);
#endif
  k_msleep(1);
  ring(NULL);
  ring(NULL);
  k_thread_join(&helper, K_FOREVER);
}

static void consume(void) {
  int job;
  k_msleep(5);
  while (k_msgq_get(&jobs, &job, K_MSEC(5)) == 0) k_busy_wait(100);
  for (int count = 0; count < 3; ++count) k_fifo_get(&letters, K_FOREVER);
  k_event_wait(&status, 0x6, false, K_FOREVER);
}

static void queues(void) {
  static void* items[3];
  start_helper("consumer", consume);
  for (int job = 0; job < 3; ++job) k_msgq_put(&jobs, &job, K_NO_WAIT); /* The last fails. */
  k_msgq_put(&jobs, &(int){3}, K_FOREVER);
  k_msleep(10);
  k_fifo_put(&letters, &items[0]);
  k_msleep(1);
  k_fifo_put(&letters, &items[1]);
  k_fifo_put(&letters, &items[2]);
  k_msleep(1);
  k_event_post(&status, 0x2);
  k_thread_join(&helper, K_FOREVER);
}

static void hold_spi(void) {
  k_mutex_lock(&spi, K_FOREVER);
  k_mutex_lock(&spi, K_FOREVER);
  k_busy_wait(5000);
  k_mutex_unlock(&spi);
  k_mutex_unlock(&spi);
}

static void mutexes(void) {
  start_helper("holder", hold_spi);
  k_mutex_lock(&spi, K_MSEC(1)); /* It times out. */
  k_mutex_lock(&spi, K_FOREVER);
  k_mutex_unlock(&spi);
  k_thread_join(&helper, K_FOREVER);
}

static void blink(struct k_work* work) { k_busy_wait(300); }
K_WORK_DEFINE(blinking, blink);
static void on_beat(struct k_timer* timer) { k_work_submit(&blinking); }
K_TIMER_DEFINE(beat, on_beat, NULL);

static void timers_and_work(void) {
  k_timer_start(&beat, K_MSEC(10), K_MSEC(10));
  for (int beats = 0; beats < 3; ++beats) k_timer_status_sync(&beat);
  k_timer_stop(&beat);
  struct k_poll_event event =
      K_POLL_EVENT_INITIALIZER(K_POLL_TYPE_SEM_AVAILABLE, K_POLL_MODE_NOTIFY_ONLY, &doorbell);
  k_poll(&event, 1, K_MSEC(2));
}

static void memory(void) {
  k_free(k_malloc(100));
  void* block = k_heap_alloc(&pool, 40, K_NO_WAIT);
  k_heap_alloc(&pool, 4000, K_NO_WAIT); /* It fails. */
  k_heap_free(&pool, block);
  k_mem_slab_alloc(&frames, &block, K_NO_WAIT);
  k_mem_slab_alloc(&frames, &block, K_NO_WAIT);
  k_mem_slab_free(&frames, block);
}

static void crunch(void) {
  for (int round = 0; round < 10; ++round) {
    k_busy_wait(8000);
    k_msleep(2);
  }
  k_thread_suspend(k_current_get());
}

static void compare_with_kernel(void) {
  start_helper("cruncher", crunch);
  k_msleep(1500); /* Longer than SysTick can count in one period. */
  k_thread_runtime_stats_t stats;
  size_t headroom;
  k_thread_runtime_stats_get(&helper, &stats);
  k_thread_stack_space_get(&helper, &headroom);
  TRAIL_COUNTER("kernel run_ns", k_cyc_to_ns_near64(stats.execution_cycles));
  TRAIL_COUNTER("kernel headroom", headroom);
  TRAIL_COUNTER("kernel uptime_ns", k_ticks_to_ns_near64(k_uptime_ticks()));
}

int main(void) {
  semaphores();
  queues();
  mutexes();
  timers_and_work();
  memory();
  compare_with_kernel();
  ticktrail_stop();
  k_msleep(500); /* The ticktrail thread sends the rest. */
  printk("done\n");
  return 0;
}
