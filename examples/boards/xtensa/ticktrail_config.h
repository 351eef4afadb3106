/* QEMU's Xtensa simulator with an ESP8266's core. The port's own clock is the cycle counter. */
#pragma once

#define BOARD_HZ 40000000u
#define BOARD_CLOCK()                                \
  __extension__({                                    \
    uint32_t cycles;                                 \
    __asm volatile("rsr %0, ccount" : "=r"(cycles)); \
    cycles;                                          \
  })
