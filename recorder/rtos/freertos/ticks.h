/* The hooks for the tick and for tickless idle. */
#ifndef TICKTRAIL_RTOS_FREERTOS_TICKS_H
#define TICKTRAIL_RTOS_FREERTOS_TICKS_H

#include "tasks.h"

/* The task whose stack is to be measured next, or NULL. */
TICKTRAIL_API const void* ticktrail_freertos_next_stack(void);
#define TICKTRAIL_FREERTOS_STACK_FILL 0xA5A5A5A5u

#define TICKTRAIL_FREERTOS_MEASURE_STACKS()                                                       \
  TICKTRAIL_FREERTOS_IF(                                                                          \
      tskSET_NEW_STACKS_TO_KNOWN_VALUE&& portSTACK_GROWTH < 0 && TICKTRAIL_FREERTOS_ON(STACKS) && \
          ticktrail_measure_stack(),                                                              \
      {                                                                                           \
        const TCB_t* const next_ = (const TCB_t*)ticktrail_freertos_next_stack();                 \
        if (next_ != NULL)                                                                        \
          ticktrail_choose_stack(next_, next_->pxStack, TICKTRAIL_FREERTOS_STACK_FILL);           \
      })

/* Counts the tasks that this tick is about to wake: the first ones of the delayed list, which is
 * sorted. The kernel swaps its two lists when the count wraps. */
#define TICKTRAIL_FREERTOS_COUNT_DUE(count)                                                  \
  do {                                                                                       \
    const TickType_t now_ = (TickType_t)((count) + 1);                                       \
    const List_t* const list_ = now_ != 0 ? pxDelayedTaskList : pxOverflowDelayedTaskList;   \
    const ListItem_t* item_ = listGET_HEAD_ENTRY(list_);                                     \
    uint8_t due_ = 0;                                                                        \
    for (; due_ < list_->uxNumberOfItems && due_ < UINT8_MAX; item_ = listGET_NEXT(item_)) { \
      if (listGET_LIST_ITEM_VALUE(item_) > now_) break;                                      \
      ++due_;                                                                                \
    }                                                                                        \
    ticktrail_freertos.special_ready.why.due_at_tick = due_;                                 \
  } while (0)

/* While the scheduler is suspended, a task may be changing the lists, and the tick wakes nobody;
 * xTaskResumeAll repeats it. Where the interrupt has a number, that names the waker. */
#define traceTASK_INCREMENT_TICK(count)                                         \
  do {                                                                          \
    ticktrail_kernel_tick();                                                    \
    if (portUSING_MPU_WRAPPERS) ticktrail_has_unprivileged_tasks();             \
    if (uxSchedulerSuspended != 0 || xSchedulerRunning == pdFALSE) break;       \
    if (ticktrail_freertos.names_pending) ticktrail_freertos_name_tasks();      \
    TICKTRAIL_FREERTOS_MEASURE_STACKS();                                        \
    if (ticktrail_active_interrupt() == 0) TICKTRAIL_FREERTOS_COUNT_DUE(count); \
  } while (0)

#if TICKTRAIL_FREERTOS_TICK_INTERRUPT
/* The ports fire the entry only for the tick, but the exit in every portYIELD_FROM_ISR too. */
TICKTRAIL_HOOK void ticktrail_freertos_isr_enter(void) {
  bool* const in_tick = &ticktrail_freertos.in_tick[TICKTRAIL_THIS_CORE];
  if (*in_tick || !TICKTRAIL_FREERTOS_ON(TICK_INTERRUPT)) return;
  *in_tick = true;
  ticktrail_irq_enter();
}
TICKTRAIL_HOOK void ticktrail_freertos_isr_exit(void) {
  bool* const in_tick = &ticktrail_freertos.in_tick[TICKTRAIL_THIS_CORE];
  if (!*in_tick) return;
  *in_tick = false;
  ticktrail_irq_exit();
}
#define traceISR_ENTER() ticktrail_freertos_isr_enter()
#define traceISR_EXIT() ticktrail_freertos_isr_exit()
#define traceISR_EXIT_TO_SCHEDULER() ticktrail_freertos_isr_exit()
#endif

/* These two record the sleep as a zone. The calls between them keep the clock. */
TICKTRAIL_API void ticktrail_freertos_falls_asleep(void);
TICKTRAIL_API void ticktrail_freertos_wakes_up(void);
#define TICKTRAIL_FREERTOS_TICKS ((uint32_t)(xTickCount + TICKTRAIL_FREERTOS_PENDED))
#define traceLOW_POWER_IDLE_BEGIN()                                                 \
  do {                                                                              \
    ticktrail_freertos_falls_asleep();                                              \
    taskENTER_CRITICAL();                                                           \
    ticktrail_kernel_sleep_begin(TICKTRAIL_FREERTOS_TICKS, (uint32_t)portMAX_DELAY, \
                                 configTICK_RATE_HZ);                               \
    taskEXIT_CRITICAL();                                                            \
  } while (0)
#define traceINCREASE_TICK_COUNT(count) ticktrail_kernel_stepped(TICKTRAIL_FREERTOS_TICKS)
#define traceLOW_POWER_IDLE_END()                         \
  do {                                                    \
    taskENTER_CRITICAL();                                 \
    ticktrail_kernel_sleep_end(TICKTRAIL_FREERTOS_TICKS); \
    taskEXIT_CRITICAL();                                  \
    ticktrail_freertos_wakes_up();                        \
  } while (0)

#endif
