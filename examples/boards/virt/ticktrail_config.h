/* QEMU's Arm virt machine, with a Cortex-A15 or A53. On one core the recorder needs no option. */
#pragma once

#define BOARD_HZ 50000000u
#define BOARD_CLOCK() board_count()
#define BOARD_PL011 0x09000000u
#define BOARD_GIC_DISTRIBUTOR 0x08000000u
#define BOARD_GIC_CPU 0x08010000u
#define BOARD_TICK_ID 27u

#ifdef TICKTRAIL_CORES
#define TICKTRAIL_CORE_ID()                      \
  __extension__({                                \
    unsigned long affinity;                      \
    __asm("mrs %0, mpidr_el1" : "=r"(affinity)); \
    affinity & 0xFF;                             \
  })
#endif
