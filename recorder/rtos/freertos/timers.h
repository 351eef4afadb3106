/* The hooks in timers.c. All but the first fire in the timer task.
 *
 * No hook follows a timer's callback. The task's next step is either another callback or a poll of
 * its queue, so the callback is taken to end at the hook of one of those. */
#ifndef TICKTRAIL_RTOS_FREERTOS_TIMERS_H
#define TICKTRAIL_RTOS_FREERTOS_TIMERS_H

#include "kernel.h"
#include "state.h"

TICKTRAIL_API void ticktrail_freertos_timer_expired(const void* timer);
/* For kernels before 10.4.4. If a timer has expired by the time that its start command is handled,
 * they call the callback first and traceTIMER_EXPIRED afterwards. */
TICKTRAIL_API void ticktrail_freertos_timer_starting(const void* timer, bool expired);
TICKTRAIL_API void ticktrail_freertos_timer_queue_polled(void);

/* For the receive hooks of queue.c. */
TICKTRAIL_HOOK void ticktrail_freertos_polled(const void* queue) {
  if (TICKTRAIL_FREERTOS_TIMERS && queue == ticktrail_freertos.timer_queue) {
    ticktrail_freertos_timer_queue_polled();
  }
}

#if TICKTRAIL_FREERTOS_TIMERS
#define traceTIMER_CREATE(timer)                                        \
  do {                                                                  \
    ticktrail_freertos.timer_queue = xTimerQueue;                       \
    ticktrail_created(TICKTRAIL_TIMER, timer, (timer)->pcTimerName, 0); \
  } while (0)

#define traceTIMER_EXPIRED(timer) ticktrail_freertos_timer_expired(timer)

#define TICKTRAIL_FREERTOS_TIMER_STARTED(timer, period) \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(TIMERS),  \
                        ticktrail_acted_with(TICKTRAIL_TIMER_STARTED, timer, (uint32_t)(period)))

/* `value` is the new period, or else the tick at which the command was sent. Kernels before 10.4.4
 * send themselves tmrCOMMAND_START_DONT_TRACE to reload a timer. */
#define traceTIMER_COMMAND_RECEIVED(timer, command, value)                                    \
  do {                                                                                        \
    const TickType_t period_ = (timer)->xTimerPeriodInTicks;                                  \
    switch (command) {                                                                        \
      case tmrCOMMAND_DELETE: ticktrail_deleted(timer); break;                                \
      case tmrCOMMAND_STOP:                                                                   \
      case tmrCOMMAND_STOP_FROM_ISR:                                                          \
        if (TICKTRAIL_FREERTOS_ON(TIMERS)) ticktrail_acted(TICKTRAIL_TIMER_STOPPED, timer);   \
        break;                                                                                \
      case tmrCOMMAND_CHANGE_PERIOD:                                                          \
      case tmrCOMMAND_CHANGE_PERIOD_FROM_ISR: TICKTRAIL_FREERTOS_TIMER_STARTED(timer, value); \
          break;                                                                              \
      default:                                                                                \
        if ((command) != tmrCOMMAND_START_DONT_TRACE)                                         \
          TICKTRAIL_FREERTOS_TIMER_STARTED(timer, period_);                                   \
        if (TICKTRAIL_FREERTOS_VERSION < 100404) {                                            \
          ticktrail_freertos_timer_starting(                                                  \
              timer, (TickType_t)(xTaskGetTickCount() - (value)) >= period_);                 \
        }                                                                                     \
    }                                                                                         \
  } while (0)
#endif

#endif
