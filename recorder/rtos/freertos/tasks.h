/* The hooks in tasks.c for lifetimes, switches, wake-ups and priorities. All but the delays and
 * some ready hooks fire in a critical section. */
#ifndef TICKTRAIL_RTOS_FREERTOS_TASKS_H
#define TICKTRAIL_RTOS_FREERTOS_TASKS_H

#include "kernel.h"
#include "state.h"

/* Lifetimes. A task is recorded once both the scheduler and the recorder have started. Until then
 * it cannot be waiting to run, and the kernel's own lists hold its name at no cost. */

/* Whether ticktrail_start has been called. If so, it names the queues registered before that. */
TICKTRAIL_API bool ticktrail_freertos_can_name(void);
/* Names the tasks that were created before the scheduler or the recorder started, once both have.
 * No list may be half changed: call it in a critical section, while the scheduler is not suspended.
 */
TICKTRAIL_API void ticktrail_freertos_name_tasks(void);

#define TICKTRAIL_FREERTOS_IF_RUNNING(...) \
  TICKTRAIL_FREERTOS_IF(xSchedulerRunning != pdFALSE, __VA_ARGS__)

/* Shows the other hooks where the private data of tasks.c is. */
#define TICKTRAIL_FREERTOS_SHARE_LISTS()                                             \
  do {                                                                               \
    static TICKTRAIL_FREERTOS_CONST struct ticktrail_freertos_lists lists_ = {       \
        pxReadyTasksLists,                                                           \
        {&xDelayedTaskList1, &xDelayedTaskList2, TICKTRAIL_FREERTOS_SUSPENDED_LIST}, \
        &TICKTRAIL_FREERTOS_IDLE,                                                    \
        &uxSchedulerSuspended,                                                       \
        configMAX_PRIORITIES,                                                        \
        offsetof(TCB_t, pcTaskName),                                                 \
        offsetof(TCB_t, uxPriority),                                                 \
        TICKTRAIL_FREERTOS_CORES,                                                    \
        sizeof(List_t),                                                              \
        offsetof(List_t, xListEnd),                                                  \
        offsetof(ListItem_t, pxNext),                                                \
        offsetof(ListItem_t, pvOwner)};                                              \
    ticktrail_freertos.lists = &lists_;                                              \
  } while (0)

/* The kernel's next step is the ready hook. */
#define traceTASK_CREATE(task)                                                                  \
  do {                                                                                          \
    TICKTRAIL_FREERTOS_CHECK_VERSION();                                                         \
    TICKTRAIL_ASSERT(TICKTRAIL_CORES >= TICKTRAIL_FREERTOS_CORES,                               \
                     "ticktrail: define TICKTRAIL_CORES, as FreeRTOS has several");             \
    TICKTRAIL_FREERTOS_SHARE_LISTS();                                                           \
    if (xSchedulerRunning == pdFALSE) TICKTRAIL_FREERTOS_WAIT = TICKTRAIL_FREERTOS_NOT_STARTED; \
    if (xSchedulerRunning != pdFALSE && ticktrail_freertos_can_name()) {                        \
      ticktrail_task_created(task, (task)->pcTaskName, (int32_t)(task)->uxPriority);            \
    } else {                                                                                    \
      ticktrail_freertos.names_pending = true;                                                  \
    }                                                                                           \
  } while (0)

#define traceTASK_DELETE(task) TICKTRAIL_FREERTOS_IF_RUNNING(ticktrail_freertos_deleted(task))
TICKTRAIL_API void ticktrail_freertos_deleted(const void* task);

#define traceTASK_SUSPEND(task) TICKTRAIL_FREERTOS_IF_RUNNING(ticktrail_freertos_suspended(task))
TICKTRAIL_API void ticktrail_freertos_suspended(const void* task);

/* Switches. */

#define traceTASK_DELAY() (TICKTRAIL_FREERTOS_WAIT = TICKTRAIL_SLEEPING)
#define traceTASK_DELAY_UNTIL(time) traceTASK_DELAY()

#if TICKTRAIL_SAMPLE_STACK_WORDS > 0
/* The kernel then keeps where each stack ends, so that a sample never reads past that. */
#undef configRECORD_STACK_HIGH_ADDRESS
#define configRECORD_STACK_HIGH_ADDRESS 1
#define TICKTRAIL_FREERTOS_SWITCH_STACK() \
  ticktrail_stack_switched(pxCurrentTCB->pxStack, pxCurrentTCB->pxEndOfStack + 1)
#else
#define TICKTRAIL_FREERTOS_SWITCH_STACK() (void)0
#endif

/* It fires as the scheduler starts. It also fires before that, when the task that would run first
 * is suspended. */
#define traceTASK_SWITCHED_IN()                                 \
  do {                                                          \
    const uint32_t wait_ = TICKTRAIL_FREERTOS_WAIT;             \
    TICKTRAIL_FREERTOS_SWITCH_STACK();                          \
    if (wait_ == TICKTRAIL_PREEMPTED) {                         \
      ticktrail_freertos_preempted(pxCurrentTCB);               \
    } else if (TICKTRAIL_LIKELY(wait_ > TICKTRAIL_SUSPENDED)) { \
      ticktrail_freertos_blocked(pxCurrentTCB, wait_);          \
    } else if (xSchedulerRunning != pdFALSE) {                  \
      ticktrail_freertos_switched(pxCurrentTCB, wait_);         \
    }                                                           \
  } while (0)

/* The kernel may pick the same task again. */
TICKTRAIL_HOOK void ticktrail_freertos_preempted(const void* next) {
  if (ticktrail_handle(next) == ticktrail_tasks.running[TICKTRAIL_THIS_CORE]) return;
  ticktrail_task_switched(next, TICKTRAIL_PREEMPTED, NULL); /* NOLINT: this is C. */
}

/* The task that leaves waits for the object with this handle. */
TICKTRAIL_HOOK void ticktrail_freertos_blocked(const void* next, uint32_t object) {
  TICKTRAIL_FREERTOS_WAIT = TICKTRAIL_PREEMPTED;
  ticktrail_tasks.running[TICKTRAIL_THIS_CORE] = ticktrail_handle(next);
  ticktrail_record2(TICKTRAIL_TAG(TICKTRAIL_RECORD_SWITCH, 2) + TICKTRAIL_BLOCKED,
                    ticktrail_handle(next), object);
}

/* Any other switch, and so also the scheduler's first. `why` is a ticktrail_wait. */
TICKTRAIL_API void ticktrail_freertos_switched(const void* next, uint32_t why);

/* Wake-ups. The ready hook fires whenever a task is put in a ready list, for whatever reason. */

/* While a task has noted a wait and not yet left, the hook may be about that wait. */
TICKTRAIL_HOOK bool ticktrail_freertos_is_plain_wake(void) {
  uint32_t special = ticktrail_freertos.special_ready.any;
  int core;
  for (core = 0; core < TICKTRAIL_CORES; ++core) special |= ticktrail_freertos.waits[core];
  return special == 0;
}
#define traceMOVED_TASK_TO_READY_STATE(task) \
  TICKTRAIL_FREERTOS_READY(task, uxSchedulerSuspended != 0)
#define TICKTRAIL_FREERTOS_READY(task, scheduler_suspended)        \
  do {                                                             \
    if (TICKTRAIL_LIKELY(ticktrail_freertos_is_plain_wake())) {    \
      ticktrail_task_ready_by(task, ticktrail_active_interrupt()); \
    } else {                                                       \
      ticktrail_freertos_special_ready(task, scheduler_suspended); \
    }                                                              \
  } while (0)
TICKTRAIL_API void ticktrail_freertos_special_ready(const void* task, bool scheduler_suspended);

/* If an interrupt wakes a task while the scheduler is suspended, the ready hook fires only in
 * xTaskResumeAll: too late, and in the wrong context. So the wake-up is recorded early. */
TICKTRAIL_API void ticktrail_freertos_woken_early(const void* task);
#define traceTASK_RESUME_FROM_ISR(task)                                         \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_IS_SUSPENDED(&uxSchedulerSuspended), \
                        ticktrail_freertos_woken_early(task))

/* Priorities. A ready task whose priority changes is put in another ready list. */

#define TICKTRAIL_FREERTOS_NOT_A_WAKE_IF(condition) \
  TICKTRAIL_FREERTOS_IF(condition, ticktrail_freertos.special_ready.why.not_a_wake = 1)

/* An inherited priority hides a new one; since 11.0, only one that is not higher. */
#define traceTASK_PRIORITY_SET(task, priority)                                               \
  do {                                                                                       \
    const UBaseType_t base_ = (task)->TICKTRAIL_FREERTOS_BASE_PRIORITY;                      \
    const bool hidden_ = base_ != (task)->uxPriority &&                                      \
                         (tskKERNEL_VERSION_MAJOR < 11 || (priority) <= (task)->uxPriority); \
    if ((priority) == base_) break;                                                          \
    TICKTRAIL_FREERTOS_NOT_A_WAKE_IF(TICKTRAIL_FREERTOS_IS_READY(task));                     \
    if (hidden_ || xSchedulerRunning == pdFALSE) break;                                      \
    ticktrail_task_priority(task, (int32_t)(priority));                                      \
  } while (0)

/* This one follows its ready hook; see ticktrail_freertos_special_ready. */
#define traceTASK_PRIORITY_INHERIT(task, priority) \
  ticktrail_task_priority(task, (int32_t)(priority))

/* Either the running task gives its last mutex, or it has timed out waiting for another task's. For
 * a timeout, kernels before 10.4.1 pass the base priority even if a waiter keeps it higher. */
#define traceTASK_PRIORITY_DISINHERIT(task, priority)                                            \
  do {                                                                                           \
    const bool gives_ = (task) == pxCurrentTCB;                                                  \
    const bool stated_ = gives_ || TICKTRAIL_FREERTOS_VERSION >= 100401;                         \
    TICKTRAIL_FREERTOS_NOT_A_WAKE_IF(gives_ || TICKTRAIL_FREERTOS_IS_READY(task));               \
    ticktrail_task_priority(task, (int32_t)(stated_ ? (priority) : (uintptr_t)uxPriorityToUse)); \
  } while (0)

#endif
