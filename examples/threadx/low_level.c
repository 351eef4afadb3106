/* What ThreadX leaves to the board: the tick, and the priority of the switch. */
#include "board.h"
#include "tx_api.h"

void _tx_timer_interrupt(void);

void SysTick_Handler(void) { _tx_timer_interrupt(); }

void _tx_initialize_low_level(void) {
  __asm volatile("cpsid i");
  REGISTER(0xE000ED20) = 0x40FF0000;
  board_start_ticks(BOARD_HZ / TX_TIMER_TICKS_PER_SECOND);
}
