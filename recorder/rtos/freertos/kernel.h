/* The kernel's private names that depend on its version or options.
 *
 * This file is read before the kernel defines its version, and perhaps before the options, so #if
 * cannot test them. Each macro here makes its choice when a hook is expanded. */
#ifndef TICKTRAIL_RTOS_FREERTOS_KERNEL_H
#define TICKTRAIL_RTOS_FREERTOS_KERNEL_H

#include "../../include/ticktrail/hooks.h"

/* 10.4.3 is 100403. */
#define TICKTRAIL_FREERTOS_VERSION \
  (tskKERNEL_VERSION_MAJOR * 10000L + tskKERNEL_VERSION_MINOR * 100L + tskKERNEL_VERSION_BUILD)

/* The first hook of tasks.c and of queue.c has this, so it is the first error in each. */
#ifdef ESP_PLATFORM
#define TICKTRAIL_FREERTOS_CHECK_VERSION() \
  TICKTRAIL_ASSERT(0, "ticktrail: with ESP-IDF, add ticktrail as a component")
#else
#define TICKTRAIL_FREERTOS_CHECK_VERSION()                                                      \
  TICKTRAIL_ASSERT(TICKTRAIL_FREERTOS_VERSION >= 100100 && TICKTRAIL_FREERTOS_VERSION < 120000, \
                   "ticktrail: FreeRTOS " tskKERNEL_VERSION_NUMBER                              \
                   " is not supported; the hooks need a kernel from 10.1 to 11")
#endif

/* Expands to `prefix` with the option's value appended. The value may be in parentheses: then
 * TICKTRAIL_FREERTOS_BARE takes them as its call. Either way that name is left in front of the
 * value, and pasting TICKTRAIL_DROP_ to it makes a macro that expands to nothing. */
#define TICKTRAIL_FREERTOS_PICK(prefix, option) \
  TICKTRAIL_FREERTOS_PICK_(prefix, TICKTRAIL_FREERTOS_BARE option)
#define TICKTRAIL_FREERTOS_PICK_(prefix, ...) \
  TICKTRAIL_JOIN(prefix, TICKTRAIL_JOIN(TICKTRAIL_DROP_, __VA_ARGS__))
#define TICKTRAIL_FREERTOS_BARE(value) TICKTRAIL_FREERTOS_BARE value
#define TICKTRAIL_DROP_TICKTRAIL_FREERTOS_BARE

#define TICKTRAIL_FREERTOS_SUSPENDED_LIST \
  TICKTRAIL_FREERTOS_PICK(TICKTRAIL_FREERTOS_SUSPENDED_LIST_, INCLUDE_vTaskSuspend)
#define TICKTRAIL_FREERTOS_SUSPENDED_LIST_0 NULL
#define TICKTRAIL_FREERTOS_SUSPENDED_LIST_1 &xSuspendedTaskList
#define TICKTRAIL_FREERTOS_SUSPENDED_LIST_1U &xSuspendedTaskList

/* The field of a task that holds its priority without inheritance. */
#define TICKTRAIL_FREERTOS_BASE_PRIORITY \
  TICKTRAIL_FREERTOS_PICK(TICKTRAIL_FREERTOS_BASE_PRIORITY_, configUSE_MUTEXES)
#define TICKTRAIL_FREERTOS_BASE_PRIORITY_0 uxPriority
#define TICKTRAIL_FREERTOS_BASE_PRIORITY_1 uxBasePriority
#define TICKTRAIL_FREERTOS_BASE_PRIORITY_1U uxBasePriority

/* The idle task's handle; since 11.0, an array with one for each core. */
#define TICKTRAIL_FREERTOS_IDLE TICKTRAIL_JOIN(TICKTRAIL_FREERTOS_IDLE_, tskKERNEL_VERSION_MAJOR)
#define TICKTRAIL_FREERTOS_IDLE_10 xIdleTaskHandle
#define TICKTRAIL_FREERTOS_IDLE_11 xIdleTaskHandles
#define TICKTRAIL_FREERTOS_CORES (sizeof TICKTRAIL_FREERTOS_IDLE / (sizeof(void*)))

/* The ticks that have come while the scheduler is suspended. TICKTRAIL_JOIN cannot be used
 * within its own expansion. */
#define TICKTRAIL_FREERTOS_PENDED \
  TICKTRAIL_JOIN(TICKTRAIL_FREERTOS_PENDED_, tskKERNEL_VERSION_MAJOR)
#define TICKTRAIL_FREERTOS_PENDED_10 TICKTRAIL_FREERTOS_PENDED_MINOR(tskKERNEL_VERSION_MINOR)
#define TICKTRAIL_FREERTOS_PENDED_MINOR(minor) TICKTRAIL_FREERTOS_PENDED_MINOR_(minor)
#define TICKTRAIL_FREERTOS_PENDED_MINOR_(minor) TICKTRAIL_FREERTOS_PENDED_10_##minor
#define TICKTRAIL_FREERTOS_PENDED_10_1 uxPendedTicks
#define TICKTRAIL_FREERTOS_PENDED_10_2 uxPendedTicks
#define TICKTRAIL_FREERTOS_PENDED_10_3 xPendedTicks
#define TICKTRAIL_FREERTOS_PENDED_10_4 xPendedTicks
#define TICKTRAIL_FREERTOS_PENDED_10_5 xPendedTicks
#define TICKTRAIL_FREERTOS_PENDED_10_6 xPendedTicks
#define TICKTRAIL_FREERTOS_PENDED_11 xPendedTicks

/* Two hooks need a local variable that only some of their callers have. Where it is absent, the
 * name refers to the function here, and the hook does not use its value. Unlike a variable, a
 * function can be shadowed without a warning. */
TICKTRAIL_HELPER void xCopyPosition(void) {}
TICKTRAIL_HELPER void uxPriorityToUse(void) {}

/* `counts` is the address of uxSchedulerSuspended. */
#define TICKTRAIL_FREERTOS_COUNT(counts, core) ((const volatile UBaseType_t*)(counts))[core]
#define TICKTRAIL_FREERTOS_IS_SUSPENDED(counts) (TICKTRAIL_FREERTOS_COUNT(counts, 0) != 0)

/* esp_idf.h changes these two. */
#define TICKTRAIL_FREERTOS_CONST const
#define TICKTRAIL_FREERTOS_QUEUE_LOCK(queue, name) (queue)->name

/* A running task is ready too. */
#define TICKTRAIL_FREERTOS_IS_READY(task) \
  (listLIST_ITEM_CONTAINER(&(task)->xStateListItem) == &pxReadyTasksLists[(task)->uxPriority])

#endif
