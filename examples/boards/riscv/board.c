#include "board.h"

int main(void);

static void (*volatile second_entry)(void);
static uint32_t tick_period;

/* Each hart takes 16 KiB of stack. */
__asm(
    ".section .start, \"ax\"\n.globl _start\n_start:\n"
    "csrr a0, mhartid\nslli t0, a0, 14\nla sp, _estack\nsub sp, sp, t0\nj start\n.previous");

static void schedule_tick(void) {
  const uint64_t next = *(volatile uint64_t*)0x0200BFF8 + tick_period;
  REGISTER(0x02004004) = UINT32_MAX;
  REGISTER(0x02004000) = (uint32_t)next;
  if (tick_period != 0) REGISTER(0x02004004) = (uint32_t)(next >> 32);
}

__attribute__((weak)) void board_tick_handler(void) {}

__attribute__((interrupt, aligned(4))) static void trap(void) {
  long cause;
  __asm volatile("csrr %0, mcause" : "=r"(cause));
  if (cause >= 0) board_exit(99);
  board_tick_handler();
  schedule_tick();
}

__attribute__((used)) void start(unsigned long hart) {
  __asm volatile("csrw mtvec, %0" ::"r"(trap));
  if (hart == 0) board_exit(main());
  while (second_entry == NULL) {
  }
  second_entry();
}

void board_start_second_core(void (*entry)(void)) {
  __asm volatile("fence" ::: "memory");
  second_entry = entry;
}

void board_start_ticks(uint32_t period) {
  tick_period = period;
  schedule_tick();
  __asm volatile("csrs mie, %0\ncsrsi mstatus, 8" ::"r"(0x80));
}

void board_put(uint8_t byte) {
  volatile uint8_t* const uart = (volatile uint8_t*)0x10000000;
  while ((uart[5] & 0x20) == 0) {
  }
  uart[0] = byte;
}

void board_exit(int status) {
  REGISTER(0x100000) = status == 0 ? 0x5555 : (uint32_t)status << 16 | 0x3333;
}
