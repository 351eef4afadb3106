/* A clock that the program sets, so that every time in the trace is known exactly. */
#pragma once
#ifndef __ASSEMBLER__

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
extern volatile uint32_t own_clock;
#ifdef __cplusplus
}
#endif
#define TICKTRAIL_CLOCK() own_clock
#endif
