/* The ticks are an SP804's, which counts microseconds. */
#include "board.h"

enum { TIMER = 0x10011000 };

void board_clear_tick(void) { REGISTER(TIMER + 0x0C) = 1; }

void board_start_ticks(uint32_t period) {
  REGISTER(TIMER + 0x08) = 0;
  REGISTER(TIMER) = period / (BOARD_HZ / 1000000);
  if (period != 0) REGISTER(TIMER + 0x08) = 0xE2;
}
