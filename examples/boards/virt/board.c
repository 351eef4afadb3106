/* The ticks are the virtual timer's. */
#include "board.h"

#ifdef __aarch64__
#define READ_COUNT "mrs %0, cntvct_el0"
#define WRITE_DEADLINE "msr cntv_cval_el0, %0"
#define WRITE_CONTROL "msr cntv_ctl_el0, %0"
#else
#define READ_COUNT "mrrc p15, 1, %Q0, %R0, c14"
#define WRITE_DEADLINE "mcrr p15, 3, %Q0, %R0, c14"
#define WRITE_CONTROL "mcr p15, 0, %0, c14, c3, 1"
#endif

static uint64_t deadline;
static uint32_t tick_period;

static uint64_t count(void) {
  uint64_t now;
  __asm volatile(READ_COUNT : "=r"(now));
  return now;
}

uint32_t board_count(void) { return (uint32_t)count(); }

void board_clear_tick(void) { __asm volatile(WRITE_DEADLINE ::"r"(deadline += tick_period)); }

void board_start_ticks(uint32_t period) {
  __asm volatile(WRITE_CONTROL ::"r"((uintptr_t)0) : "memory");
  tick_period = period;
  deadline = count();
  board_clear_tick();
  __asm volatile(WRITE_CONTROL ::"r"((uintptr_t)(period != 0)) : "memory");
}
