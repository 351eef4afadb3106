/* How ESP-IDF's fork of FreeRTOS 10.5 differs. The component has the compiler read this first in
 * each of the kernel's sources.
 *
 * With two cores the fork takes a spinlock wherever FreeRTOS suspends the scheduler. Each ready
 * hook and each switch holds xKernelLock. The hooks in queue.c hold only their queue's lock. */
#ifndef TICKTRAIL_RTOS_FREERTOS_ESP_IDF_H
#define TICKTRAIL_RTOS_FREERTOS_ESP_IDF_H

#include "../../include/ticktrail/freertos.h"

#undef TICKTRAIL_FREERTOS_CHECK_VERSION
#define TICKTRAIL_FREERTOS_CHECK_VERSION()               \
  TICKTRAIL_ASSERT(TICKTRAIL_FREERTOS_VERSION == 100501, \
                   "ticktrail: the hooks for ESP-IDF need its fork of FreeRTOS 10.5.1")

#define pxCurrentTCB pxCurrentTCBs[portGET_CORE_ID()]

/* Interrupts use the hooks while flash cannot be read. */
#undef TICKTRAIL_FREERTOS_CONST
#define TICKTRAIL_FREERTOS_CONST

/* Semaphores have hooks of their own. */
#define traceQUEUE_SEMAPHORE_RECEIVE(queue) traceQUEUE_RECEIVE(queue)
#define traceQUEUE_GIVE_FROM_ISR(queue) traceQUEUE_SEND_FROM_ISR(queue)
#define traceQUEUE_GIVE_FROM_ISR_FAILED(queue) traceQUEUE_SEND_FAILED(queue)

/* Each core suspends its own scheduler, which can hold back a task that either core wakes. */
#undef TICKTRAIL_FREERTOS_IS_SUSPENDED
#define TICKTRAIL_FREERTOS_IS_SUSPENDED(counts) \
  ((TICKTRAIL_FREERTOS_COUNT(counts, 0) |       \
    TICKTRAIL_FREERTOS_COUNT(counts, configNUMBER_OF_CORES - 1)) != 0)

/* With two cores a queue has no such member, but each caller has a local copy. */
#undef TICKTRAIL_FREERTOS_QUEUE_LOCK
#define TICKTRAIL_FREERTOS_QUEUE_LOCK(queue, name) name

/* With two cores the kernel's state does not tell why a task is put in a ready list, so the name of
 * the calling function does. The compiler makes the comparison. */
#define TICKTRAIL_FREERTOS_IS_IN(function) (__builtin_strcmp(__func__, #function) == 0)
#undef traceMOVED_TASK_TO_READY_STATE
#define traceMOVED_TASK_TO_READY_STATE(task)                                                 \
  do {                                                                                       \
    if (TICKTRAIL_FREERTOS_IS_IN(xTaskPriorityInherit)) break;                               \
    if (TICKTRAIL_FREERTOS_IS_IN(xTaskIncrementTick) && ticktrail_active_interrupt() == 0) { \
      ticktrail_freertos.special_ready.why.due_at_tick = 1;                                  \
    }                                                                                        \
    TICKTRAIL_FREERTOS_READY(task, false);                                                   \
  } while (0)

/* An event group's hook notes a wait after it has begun. The other core may have ended it. */
#define traceTASK_SWITCHED_OUT()                                                                \
  TICKTRAIL_FREERTOS_IF(configNUMBER_OF_CORES > 1 && TICKTRAIL_FREERTOS_IS_READY(pxCurrentTCB), \
                        TICKTRAIL_FREERTOS_WAIT = TICKTRAIL_PREEMPTED)

/* It fires on each core, with no lock held. The scheduler is suspended whenever flash is off, so
 * names in flash and stacks in external RAM can be read here. */
#undef traceTASK_INCREMENT_TICK
#define traceTASK_INCREMENT_TICK(count)                                    \
  do {                                                                     \
    ticktrail_kernel_tick();                                               \
    if (portGET_CORE_ID() != 0 || uxSchedulerSuspended[0] != 0) break;     \
    prvENTER_CRITICAL_SAFE_SMP_ONLY(&xKernelLock);                         \
    if (ticktrail_freertos.names_pending) ticktrail_freertos_name_tasks(); \
    TICKTRAIL_FREERTOS_MEASURE_STACKS();                                   \
    prvEXIT_CRITICAL_SAFE_SMP_ONLY(&xKernelLock);                          \
  } while (0)

/* The component records interrupts and sleeps where they happen; see the folder esp-idf. */
#undef traceISR_ENTER
#undef traceISR_EXIT
#undef traceISR_EXIT_TO_SCHEDULER
#undef traceLOW_POWER_IDLE_BEGIN
#undef traceLOW_POWER_IDLE_END
#undef traceINCREASE_TICK_COUNT

#endif
