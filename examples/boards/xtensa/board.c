#include "board.h"

int main(void);

static uint32_t tick_period;

/* The interrupt saves the registers that a call may change, and runs `trap` at level 1. */
#define FOR_SCRATCH(instruction) \
  ".irp n,0,2,3,4,5,6,7,8,9,10,11\n" instruction " a\\n, sp, 4 * \\n\n.endr\n"
/* clang-format off */
__asm(".pushsection .reset, \"ax\"\n.globl _start\n_start:\nj start\n"
      ".section .vector, \"ax\"\n"
      "addi sp, sp, -64\n" FOR_SCRATCH("s32i")
      "rsr a2, sar\ns32i a2, sp, 48\nrsr a2, ps\ns32i a2, sp, 52\n"
      "movi a2, 1\nwsr a2, ps\nrsync\ncall0 trap\n"
      "l32i a2, sp, 48\nwsr a2, sar\nl32i a2, sp, 52\nwsr a2, ps\nrsync\n"
      FOR_SCRATCH("l32i") "addi sp, sp, 64\nrfe\n"
      ".literal_position\n.align 4\nstart:\n"
      "movi sp, _estack\nmovi a2, _start\nwsr a2, vecbase\nmovi a2, 0\nwsr a2, ps\nrsync\n"
      "call0 main\ncall0 board_exit\n.popsection");
/* clang-format on */

static void schedule_tick(void) {
  enum { TIMER = 1 << 6, SOONEST = 64 };
  /* A comparison that the counter has already passed would take a whole wrap to come. */
  const uint32_t delay = tick_period < SOONEST ? tick_period + SOONEST : tick_period;
  __asm volatile("wsr %0, ccompare0" ::"r"(BOARD_CLOCK() + delay));
  __asm volatile("wsr %0, intenable\nrsync" ::"r"(tick_period != 0 ? TIMER : 0));
}

__attribute__((weak)) void board_tick_handler(void) {}

__attribute__((used)) void trap(void) {
  enum { LEVEL_1_INTERRUPT = 4 };
  uint32_t cause;
  __asm volatile("rsr %0, exccause" : "=r"(cause));
  if (cause != LEVEL_1_INTERRUPT) board_exit(99);
  board_tick_handler();
  schedule_tick();
}

void board_start_ticks(uint32_t period) {
  tick_period = period;
  schedule_tick();
}

enum { EXIT = 1, WRITE = 4 };
static void call_simulator(int call, int number, const uint8_t* byte) {
  __asm volatile("mov a2, %0\nmov a3, %1\nmov a4, %2\nmovi a5, 1\nsimcall" ::"r"(call), "r"(number),
                 "r"(byte)
                 : "a2", "a3", "a4", "a5", "memory");
}

void board_put(uint8_t byte) { call_simulator(WRITE, 1, &byte); }
void board_exit(int status) { call_simulator(EXIT, status, NULL); }

/* The compiler's library leaves this to the ESP8266's ROM. */
uint32_t __umodsi3(uint32_t number, uint32_t divisor) { /* NOLINT(bugprone-reserved-identifier) */
  for (int shift = 31; shift >= 0; --shift) {
    if (number >> shift >= divisor) number -= divisor << shift;
  }
  return number;
}
