/* Two threads signal there and back through two semaphores. It prints the instructions for a round
 * trip, if each takes 1 ns. Compare with a build whose tx_user.h is without ticktrail, and with
 * one that has TX_ENABLE_EVENT_TRACE in its place. */
#include "trace_link.h"
#include "tx_api.h"

enum { TRIPS = 2000 };

static uint32_t trace_memory[4096];
static TX_SEMAPHORE there, back;

static void echo(ULONG unused) {
  (void)unused;
  for (;;) {
    tx_semaphore_get(&there, TX_WAIT_FOREVER);
    tx_semaphore_put(&back);
  }
}

static void measure(ULONG trips) {
  tx_thread_sleep(2); /* The default clock starts with the tick. */
  const uint32_t begin = BOARD_CLOCK();
  for (; trips > 0; --trips) {
    tx_semaphore_put(&there);
    tx_semaphore_get(&back, TX_WAIT_FOREVER);
  }
  const uint32_t each = ((BOARD_CLOCK() - begin) * (1000000000 / BOARD_HZ) + TRIPS / 2) / TRIPS;
  for (uint32_t unit = 1000; unit > 0; unit /= 10) board_put((uint8_t)('0' + each / unit % 10));
  board_put('\n');
  board_exit(0);
}

void tx_application_define(void* unused_memory) {
  (void)unused_memory;
  static TX_THREAD threads[2];
  static uint64_t stacks[2][128];
#ifdef TICKTRAIL_THREADX_H
  ticktrail_start(trace_memory, sizeof trace_memory, TICKTRAIL_RING, BOARD_HZ);
#else
  tx_trace_enable(trace_memory, sizeof trace_memory, 8);
#endif
  tx_semaphore_create(&there, "there", 0);
  tx_semaphore_create(&back, "back", 0);
  tx_thread_create(&threads[0], "echo", echo, 0, stacks[0], sizeof stacks[0], 1, 1,
                   TX_NO_TIME_SLICE, TX_AUTO_START);
  tx_thread_create(&threads[1], "measure", measure, TRIPS, stacks[1], sizeof stacks[1], 2, 2,
                   TX_NO_TIME_SLICE, TX_AUTO_START);
}

int main(void) {
  tx_kernel_enter();
  return 1;
}
