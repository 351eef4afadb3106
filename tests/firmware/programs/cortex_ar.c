/* Zones of known length, one of them asleep, under a periodic interrupt from the GIC. */
#include "trace_link.h"

#ifndef GIVEN_HZ
#define GIVEN_HZ BOARD_HZ
#endif

static uint32_t memory[8192];
static volatile uint32_t ticks;
static int lock;

void board_tick_handler(void) {
#ifdef AS_FIQ
  TRAIL_IRQ();
#endif
  ticks = ticks + 1;
}

static void trace_points(void) {
  TRAIL_ZONE_WITHIN("points", 1000);
  TRAIL_IN(1, TRAIL_LOG("%d %s", -1, "text"));
  ticktrail_lock_taken(&lock);
  ticktrail_lock_given(&lock);
}

int main(void) {
#ifdef SET_UP
  SET_UP;
#endif
#ifdef AS_FIQ
  REGISTER(BOARD_GIC_CPU) = 9;
#endif
  if (!ticktrail_start(memory, sizeof memory, TICKTRAIL_STREAM, GIVEN_HZ)) return 1;
  ticktrail_irq_named(36, "SP804");
  REGISTER(BOARD_GIC_DISTRIBUTOR + 0x100) = 1u << 3;
  REGISTER(BOARD_GIC_DISTRIBUTOR + 0xF00) = 2u << 24 | 3; /* SGI 3, to this core. */

  board_start_ticks(BOARD_HZ / 1000);
  while (ticks == 0) {
  }
  const uint32_t start = BOARD_CLOCK();
  TRAIL_BEGIN("asleep");
  while (ticks < 6) __asm volatile("wfi");
  TRAIL_END("asleep");
  TRAIL_COUNTER("asleep_us", (BOARD_CLOCK() - start) / (BOARD_HZ / 1000000));
  TRAIL_BEGIN("awake");
  board_wait_us(3300);
  TRAIL_END("awake");
  trace_points();

  /* The tick falls on one instruction after another of the recorder. */
  board_start_ticks(BOARD_HZ / 1000000 * 3);
  for (uint32_t round = 0; round < 500; ++round) TRAIL_COUNTER("round", round);
  board_start_ticks(0);
  TRAIL_COUNTER("ticks", ticks);

  ticktrail_stop();
  send_trace();
#ifdef __arm__
  /* In User mode a system register would be an undefined instruction. */
  __asm volatile("mov r0, sp\nmov r1, lr\ncps #0x10\nmov sp, r0\nmov lr, r1" ::
                     : "r0", "r1", "memory");
  trace_points();
  ticktrail_resume();
  ticktrail_stop();
#endif
  return 0;
}
