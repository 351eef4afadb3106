/* Runs the self-test as a project would. FLAGS is a sum of the board's traits, and it states that
 * its clock is FACTOR times as fast as it is. */
#include "trace_link.h"

enum {
  STOPS_IN_SLEEP = 1, /* the MPS2's counter, which is the clock or stands for the cycle counter */
  NO_HOOK = 2,
  SLOW_LINK = 4, /* so that each part lasts long enough, however fast the emulator is */
  NEVER_SLEEPS = 8,
  COUNTER_PRESCALER = 0x4002801C
};

void ticktrail_self_test(uint32_t core_hz, void (*send)(void), void (*sleep_ms)(uint32_t));

static uint32_t memory[1024];
static volatile uint32_t milliseconds;

/* No emulator stops a counter in sleep, so its prescaler does. */
static void set_counter_stopped(bool stopped) {
  if (!(FLAGS & STOPS_IN_SLEEP)) return;
  const uint32_t divisor = stopped ? INT32_MAX : 0;
  REGISTER(COUNTER_PRESCALER) = divisor;
  REGISTER(COUNTER_PRESCALER + 4) = divisor;
}

void board_tick_handler(void) {
  set_counter_stopped(false);
  if (!(FLAGS & NO_HOOK)) ticktrail_tick();
  milliseconds = milliseconds + 1;
}

static void sleep_for(uint32_t length) {
  for (; length != 0; --length) {
    const uint32_t before = milliseconds;
    set_counter_stopped(true);
    while (milliseconds == before) {
    }
  }
}

static void send(void) {
  send_trace();
  if (FLAGS & SLOW_LINK) board_wait_us(30000);
}

int main(void) {
  board_start_ticks(BOARD_HZ / 1000);
  ticktrail_start(memory, sizeof memory, TICKTRAIL_STREAM, FACTOR * BOARD_HZ);
  ticktrail_self_test(BOARD_HZ, send, FLAGS & NEVER_SLEEPS ? NULL : sleep_for);
  return 0;
}
