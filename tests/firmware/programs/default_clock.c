/* The default clock under seeded trouble. Each mark is followed by a log of the true time just
 * before and just after it. FLAGS is a sum of the troubles. */
#include "trace_link.h"

enum {
  URGENT = 1,       /* an interrupt above the tick's, which also records */
  LATE = 2,         /* interrupts are masked for up to a period */
  SPARSE = 4,       /* most periods have no event of the main loop's */
  TWO_HOOKS = 8,    /* the handler has TRAIL_IRQ as well */
  NO_HOOK = 16,     /* it has neither */
  NEW_RELOADS = 32, /* SysTick is set up anew */
  LONG_MASKS = 64,  /* interrupts are masked for several periods */
  SLEEPS = 128,     /* the board's counter, which stands for the cycle counter, stops */
  READS_FLAG = 256, /* the handler reads COUNTFLAG first, as CMSIS-RTOS2's does */
  FAULTS = 512,     /* the end is sent slowly with interrupts masked, as by a fault handler */
  STALLS = 1024,    /* interrupts are masked for whole periods, and most of one more */
  PERIOD = 5000,
  TRUTH = 0x40001000, /* two down-counters */
  INTRUDER_TIMER = 0x40000000
};

static uint32_t memory[8192];
static volatile uint32_t ticks, flags_missed;

static uint32_t below(uint32_t* seed, uint32_t limit) {
  *seed = *seed * 1664525 + 1013904223;
  return (*seed >> 16) * limit >> 16;
}

static uint32_t truth(void) { return ~REGISTER(TRUTH + 4); }

static void sample(void) {
  const uint32_t before = truth();
  TRAIL_MARK("at");
  TRAIL_LOG("%lu %lu", (unsigned long)before, (unsigned long)truth());
}

static void wait(uint32_t length) {
  for (const uint32_t start = truth(); truth() - start < length;) {
  }
}

/* Either an event or the tick's hook is the first to see it. */
static void stall(bool records) {
  for (const uint32_t last = ticks; ticks == last;) {
  }
  __asm volatile("cpsid i");
  wait(3 * PERIOD);
  while (REGISTER(0xE000E018) - 750 > 100) {
  }
  if (records) sample();
  __asm volatile("cpsie i");
  sample();
}

void SysTick_Handler(void) {
  if (FLAGS & READS_FLAG) flags_missed = flags_missed + (~REGISTER(0xE000E010) >> 16 & 1);
  ticks = ticks + 1;
  if (FLAGS & NO_HOOK) return;
  if (FLAGS & TWO_HOOKS) {
    TRAIL_IRQ();
    ticktrail_tick();
  } else {
    ticktrail_tick();
  }
}

/* It comes at each moment of the tick's handler in turn. */
void Sensor_Handler(void) {
  static uint32_t seed = 2;
  REGISTER(INTRUDER_TIMER + 0xC) = 1;
  sample();
  REGISTER(INTRUDER_TIMER + 4) =
      PERIOD * below(&seed, 3) + below(&seed, 400) + REGISTER(0xE000E018);
}

int main(void) {
  uint32_t seed = 1;
  REGISTER(TRUTH + 8) = REGISTER(TRUTH + 4) = REGISTER(INTRUDER_TIMER + 8) = UINT32_MAX;
  REGISTER(TRUTH) = 1;
  ticktrail_start(memory, sizeof memory, TICKTRAIL_STREAM, BOARD_HZ);
  REGISTER(0xE000ED20) = 0xC0000000; /* SysTick's priority */
  board_start_ticks(PERIOD);
  while ((FLAGS & SLEEPS) && ticks == 0) {
  }
  if (FLAGS & URGENT) {
    REGISTER(INTRUDER_TIMER + 4) = PERIOD;
    REGISTER(INTRUDER_TIMER) = 9;
    REGISTER(0xE000E100) = 1 << 8;
  }
  for (uint32_t round = 0; round < 1500; ++round) {
    const bool masks = (FLAGS & (LATE | LONG_MASKS)) != 0 && round % 3 == 0;
    if (masks) __asm volatile("cpsid i");
    if (masks) wait(below(&seed, FLAGS & LONG_MASKS ? 5 * PERIOD : PERIOD - 1500));
    sample();
    __asm volatile("cpsie i");
    if ((FLAGS & STALLS) && round % 100 == 50) stall(round / 100 % 2 == 0);
    if ((FLAGS & NEW_RELOADS) && round % 100 == 50) {
      board_start_ticks(PERIOD + 1000 * (round / 100 % 2 == 0 ? 1 + below(&seed, 2) : 0));
      sample();
    }
    if ((FLAGS & SLEEPS) && REGISTER(0xE000E018) > 1000) {
      __asm volatile("cpsid i");
      const uint32_t length = below(&seed, REGISTER(0xE000E018) / 2 + 1);
      wait(length + 20);
      BOARD_CLOCK() = BOARD_CLOCK() - length;
      __asm volatile("cpsie i");
    }
    wait(below(&seed, FLAGS & SPARSE ? 6 * PERIOD : PERIOD / 2));
    if (round % 20 == 19) send_trace();
  }
  REGISTER(0xE000E180) = 1 << 8;
  ticktrail_stop();
  if (FLAGS & FAULTS) __asm volatile("cpsid i");
  for (int step = 0; (FLAGS & FAULTS) && step < 10; ++step) {
    wait(PERIOD / 3);
    ticktrail_tick();
  }
  send_trace();
  return (int)flags_missed;
}
