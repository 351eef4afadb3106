/* What the boards with a GIC and a PL011 share. */
#include <ticktrail/gic.h>

#include "board.h"

int main(void);

__attribute__((used)) void start(void) {
  REGISTER(BOARD_GIC_DISTRIBUTOR) = 1;
  REGISTER(BOARD_GIC_DISTRIBUTOR + 0x100 + BOARD_TICK_ID / 32 * 4) = 1u << BOARD_TICK_ID % 32;
  REGISTER(BOARD_GIC_DISTRIBUTOR + 0x400 + BOARD_TICK_ID / 4 * 4) = 0xF0F0F0F0; /* The priority. */
  REGISTER(BOARD_GIC_DISTRIBUTOR + 0x800 + BOARD_TICK_ID / 4 * 4) = 0x01010101; /* To core 0. */
  REGISTER(BOARD_GIC_CPU + 4) = 0xFF;
  REGISTER(BOARD_GIC_CPU) = 1;
#ifdef __aarch64__
  __asm volatile("msr daifclr, #3");
#else
  __asm volatile("cpsie if");
#endif
  board_exit(main());
}

__attribute__((weak)) void board_tick_handler(void) {}

void board_dispatch(uint32_t id) {
  TRAIL_GIC_IRQ(id);
  if (id != BOARD_TICK_ID) return;
  board_clear_tick();
  board_tick_handler();
}

__attribute__((used)) void take_interrupt(void) {
  const uint32_t acknowledged = REGISTER(BOARD_GIC_CPU + 0x0C);
  board_dispatch(acknowledged & 0x3FF);
  REGISTER(BOARD_GIC_CPU + 0x10) = acknowledged;
}

void board_put(uint8_t byte) {
  while ((REGISTER(BOARD_PL011 + 0x18) & 0x20) != 0) {
  }
  REGISTER(BOARD_PL011) = byte;
}

/* Through semihosting. */
void board_exit(int status) {
  const uintptr_t request[2] = {0x20026, (uintptr_t)status};
#ifdef __aarch64__
  __asm volatile("mov x1, %0\nmov x0, #0x20\nhlt 0xF000" ::"r"(request) : "x0", "x1", "memory");
#elif defined(__thumb__)
  __asm volatile("mov r1, %0\nmov r0, #0x20\nsvc 0xAB" ::"r"(request) : "r0", "r1", "memory");
#else
  __asm volatile("mov r1, %0\nmov r0, #0x20\nsvc 0x123456" ::"r"(request) : "r0", "r1", "memory");
#endif
}
