/* Include this in tx_user.h to trace Eclipse ThreadX 6 on a Cortex-M. docs/threadx.md is the
 * manual.
 *
 * The kernel's types do not exist yet, and the port's assembly reads that file too. */
#ifndef TICKTRAIL_THREADX_H
#define TICKTRAIL_THREADX_H

#if !defined(__GNUC__) || !defined(__ARM_ARCH_PROFILE) || __ARM_ARCH_PROFILE != 77 /* 'M' */
#error "ticktrail: ThreadX is supported on a Cortex-M, with GCC or Clang"
#endif
#if defined(TX_EXECUTION_PROFILE_ENABLE) || defined(TX_MISRA_ENABLE)
#error "ticktrail: TX_EXECUTION_PROFILE_ENABLE and TX_MISRA_ENABLE need ThreadX's hooks themselves"
#endif

#ifndef TX_ENABLE_EXECUTION_CHANGE_NOTIFY
#define TX_ENABLE_EXECUTION_CHANGE_NOTIFY
#endif

/* The tick's handler is the project's own file, and seldom reads tx_user.h. So the port's routine
 * gets this name, and rtos/threadx/execution.h defines the one that the handler calls. If the
 * assembler has not seen this header, no switch would be traced; the linker then reports this name
 * as undefined. */
#define TICKTRAIL_THREADX_PORT_TICK ticktrail_threadx_h_must_also_reach_the_assembler

#ifdef __ASSEMBLER__
#define _tx_timer_interrupt TICKTRAIL_THREADX_PORT_TICK

/* With the option above, two files of the ports for Cortex-M0 and M23 pop into lr, which those
 * cores cannot do. This goes through r1, as the ports' other files do. */
#if __ARM_ARCH_ISA_THUMB < 2
#define POP ticktrail_pop
/* clang-format off */
.macro ticktrail_pop first, rest:vararg
  .ifc "\first\rest", "{r0lr}"
    pop {r0, r1}
    mov lr, r1
  .else
    .ifb \rest
      pop \first
    .else
      pop \first, \rest
    .endif
  .endif
.endm
/* clang-format on */
#endif

#else

#ifdef __cplusplus
extern "C++" { /* tx_api.h reads tx_user.h with C linkage. */
#endif

#include "../../rtos/threadx/execution.h"
#include "ticktrail.h"

#ifdef __cplusplus
}
#endif

#endif
#endif
