/* The little that the examples and tests need of an emulated board. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "ticktrail_config.h"

#ifdef __cplusplus
extern "C" {
#endif

#define REGISTER(address) (*(volatile uint32_t*)(uintptr_t)(address))

/* Start-up calls this before main, and board_exit with what main returns. */
void board_init(void);
void board_exit(int status);
/* Waits for the UART. */
void board_put(uint8_t byte);
/* Calls board_tick_handler from an interrupt, every so many ticks of BOARD_HZ; 0 stops it. */
void board_start_ticks(uint32_t period);
void board_tick_handler(void);
/* On a board with a GIC: runs an interrupt's handler, and ends the timer's request. */
void board_dispatch(uint32_t id);
void board_clear_tick(void);
/* On a board whose BOARD_CLOCK() is no register in memory. */
uint32_t board_count(void);
/* On a board with two cores. */
void board_start_second_core(void (*entry)(void));

static inline void board_write(const uint8_t* bytes, size_t size) {
  while (size-- > 0) board_put(*bytes++);
}

static inline void board_print(const char* text) {
  while (*text != '\0') board_put((uint8_t)*text++);
}

static inline void board_wait_us(uint32_t microseconds) {
  const uint32_t start = BOARD_CLOCK();
  while (BOARD_CLOCK() - start < microseconds * (BOARD_HZ / 1000000)) {
  }
}

#ifdef __cplusplus
}
#endif
