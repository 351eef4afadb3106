/* QEMU's RealView PB-A8, with a Cortex-R5 in place of its core. */
#pragma once

#define BOARD_HZ 24000000u
#define BOARD_CLOCK() (*(volatile uint32_t*)0x1000005C)
#define BOARD_PL011 0x10009000u
#define BOARD_GIC_DISTRIBUTOR 0x1E001000u
#define BOARD_GIC_CPU 0x1E000000u
#define BOARD_TICK_ID 36u

/* The core has no generic timer, so the recorder is given the board's counter. */
#if !defined(TICKTRAIL_CLOCK) && !defined(USE_PORT_CLOCK)
#define TICKTRAIL_CLOCK() BOARD_CLOCK()
#endif
