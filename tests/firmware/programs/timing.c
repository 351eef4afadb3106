/* Zones of known length under a periodic interrupt, timed by whichever clock is configured. */
#include "trace_link.h"

static uint32_t memory[1024];
static volatile uint32_t ticks;

static void tick(void) {
  TRAIL_IRQ();
  ticktrail_tick();
  ticks = ticks + 1;
}

#ifndef __arm__
void board_tick_handler(void) { tick(); }
#else
void SysTick_Handler(void) { tick(); }

/* The reload happens while its interrupt is held back. */
static void across_pending_reload(void) {
  for (const uint32_t seen = ticks; ticks == seen;) {
  }
  board_wait_us(800);
  __asm volatile("cpsid i");
  TRAIL_BEGIN("pending");
  board_wait_us(400);
  TRAIL_END("pending");
  __asm volatile("cpsie i");
}
#endif

int main(void) {
  ticktrail_start(memory, sizeof memory, TICKTRAIL_STREAM, BOARD_HZ);
  board_start_ticks(BOARD_HZ / 1000);
  for (int round = 0; round < 8; ++round) {
    TRAIL_BEGIN("long");
    board_wait_us(3300);
    TRAIL_END("long");
#ifdef __arm__
    across_pending_reload();
#endif
    send_trace();
  }
  ticktrail_stop();
  send_trace();
  return 0;
}
