/* A motor controller with a priority inversion: the bus was created with TX_NO_INHERIT. So while
 * control waits for logger to give it up, radio can keep both of them waiting. */
#include <ticktrail/threadx_api.h>

#include "trace_link.h"

enum { RUN_MS = 55, SENSOR_TIMER = 0x40000000, SENSOR_IRQ = 8, THREADS = 4 };

static uint32_t trace_memory[4096];
static TX_QUEUE samples;
static TX_MUTEX bus;

void Sensor_Handler(void) {
  TRAIL_IRQ();
  static ULONG sample;
  REGISTER(SENSOR_TIMER + 0x0C) = 1;
  ++sample;
  tx_queue_send(&samples, &sample, TX_NO_WAIT);
}

static void use_bus(uint32_t microseconds) {
  tx_mutex_get(&bus, TX_WAIT_FOREVER);
  board_wait_us(microseconds);
  tx_mutex_put(&bus);
}

static void control(ULONG unused) {
  (void)unused;
  for (ULONG sample; tx_queue_receive(&samples, &sample, TX_WAIT_FOREVER) == TX_SUCCESS;) {
    TRAIL_ZONE("control_step");
    use_bus(200);
  }
}

static void radio(ULONG period) {
  for (;;) {
    tx_thread_sleep(period);
    TRAIL_ZONE("transmit");
    board_wait_us(6000);
  }
}

static void logger(ULONG period) {
  for (;;) {
    tx_thread_sleep(period);
    TRAIL_ZONE("write_log");
    use_bus(1500);
  }
}

static void blink(ULONG microseconds) { board_wait_us(microseconds); }

static void finish(ULONG ticks) {
  tx_thread_sleep(ticks);
  ticktrail_stop();
  tx_thread_sleep(50); /* The sender sends the rest. */
  board_exit(0);
}

static void start(CHAR* name, void (*entry)(ULONG), ULONG input, UINT priority) {
  static TX_THREAD threads[THREADS];
  static uint64_t stacks[THREADS][128];
  static size_t count;
  tx_thread_create(&threads[count], name, entry, input, stacks[count], sizeof stacks[count],
                   priority, priority, TX_NO_TIME_SLICE, TX_AUTO_START);
  ++count;
}

void tx_application_define(void* unused_memory) {
  (void)unused_memory;
  static ULONG sample_memory[8];
  static TX_TIMER blinker;
  tx_queue_create(&samples, "samples", TX_1_ULONG, sample_memory, sizeof sample_memory);
  tx_mutex_create(&bus, "bus", TX_NO_INHERIT);
  tx_timer_create(&blinker, "blink", blink, 50, 10, 10, TX_AUTO_ACTIVATE);
  start("finish", finish, RUN_MS, 1);
  start("control", control, 0, 2);
  start("radio", radio, 31, 3);
  start("logger", logger, 30, 4);
  ticktrail_threadx_start_sender(board_write, TX_MAX_PRIORITIES - 1);

  REGISTER(0xE000E400 + SENSOR_IRQ) = 0xA0;
  REGISTER(0xE000E100) = 1u << SENSOR_IRQ;
  REGISTER(SENSOR_TIMER + 0x08) = BOARD_HZ / 500 - 1;
  REGISTER(SENSOR_TIMER + 0x04) = BOARD_HZ / 1200;
  REGISTER(SENSOR_TIMER) = 9;
}

int main(void) {
  ticktrail_start(trace_memory, sizeof trace_memory, TICKTRAIL_STREAM, BOARD_HZ);
  tx_kernel_enter();
  return 1;
}
