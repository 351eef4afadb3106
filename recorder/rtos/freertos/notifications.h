/* The hooks in tasks.c for notifications. Before 10.4 a task has one notification, not an array,
 * and the hooks take no index; `__VA_ARGS__ + 0` is then 0. */
#ifndef TICKTRAIL_RTOS_FREERTOS_NOTIFICATIONS_H
#define TICKTRAIL_RTOS_FREERTOS_NOTIFICATIONS_H

#include "tasks.h"

#define TICKTRAIL_FREERTOS_VALUE(task, index) ((volatile uint32_t*)&(task)->ulNotifiedValue)[index]
#define TICKTRAIL_FREERTOS_STATE(task, index) ((volatile uint8_t*)&(task)->ucNotifyState)[index]

TICKTRAIL_API void ticktrail_freertos_notification(enum ticktrail_action action, const void* task,
                                                   uint32_t value, uint32_t index);
#define TICKTRAIL_FREERTOS_NOTIFICATION(action, task, index)                           \
  ticktrail_freertos_notification(action, task, TICKTRAIL_FREERTOS_VALUE(task, index), \
                                  (uint32_t)(index))

/* The task that is notified is the kernel's local pxTCB. */
#define TICKTRAIL_FREERTOS_NOTIFY(passed, index)                                                \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(NOTIFICATIONS) && xSchedulerRunning != pdFALSE, { \
    if (passed) {                                                                               \
      TICKTRAIL_FREERTOS_NOTIFICATION(TICKTRAIL_NOTIFIED, pxTCB, index);                        \
    } else {                                                                                    \
      ticktrail_sent(pxTCB, TICKTRAIL_FAILED);                                                  \
    }                                                                                           \
  })
#define TICKTRAIL_FREERTOS_NOTIFY_FROM_ISR(passed, index)                                    \
  do {                                                                                       \
    TICKTRAIL_FREERTOS_NOTIFY(passed, index);                                                \
    if (ucOriginalNotifyState == taskWAITING_NOTIFICATION) traceTASK_RESUME_FROM_ISR(pxTCB); \
  } while (0)
#define traceTASK_NOTIFY(...) TICKTRAIL_FREERTOS_NOTIFY(xReturn != pdFAIL, __VA_ARGS__ + 0)
#define traceTASK_NOTIFY_FROM_ISR(...) \
  TICKTRAIL_FREERTOS_NOTIFY_FROM_ISR(xReturn != pdFAIL, __VA_ARGS__ + 0)
#define traceTASK_NOTIFY_GIVE_FROM_ISR(...) \
  TICKTRAIL_FREERTOS_NOTIFY_FROM_ISR(true, __VA_ARGS__ + 0)

/* A task that waits for a notification may be waiting for a stream buffer. */
TICKTRAIL_HOOK void ticktrail_freertos_will_wait_for_notification(const void* task) {
  struct ticktrail_freertos_stream* const stream = &ticktrail_freertos.streams[TICKTRAIL_THIS_CORE];
  if (stream->task == ticktrail_handle(task)) {
    ticktrail_freertos_will_wait(true, stream->buffer);
  } else {
    ticktrail_freertos_will_wait(TICKTRAIL_FREERTOS_NOTIFICATIONS, task);
  }
}
#define traceTASK_NOTIFY_TAKE_BLOCK(...) ticktrail_freertos_will_wait_for_notification(pxCurrentTCB)
#define traceTASK_NOTIFY_WAIT_BLOCK(...) traceTASK_NOTIFY_TAKE_BLOCK()

/* These end every wait, so they also fire for a timeout, and for a poll that finds nothing. */
#define TICKTRAIL_FREERTOS_TAKE(found, index)                                             \
  do {                                                                                    \
    ticktrail_freertos.streams[TICKTRAIL_THIS_CORE].task = 0;                             \
    if (!TICKTRAIL_FREERTOS_ON(NOTIFICATIONS)) break;                                     \
    if (found) {                                                                          \
      TICKTRAIL_FREERTOS_NOTIFICATION(TICKTRAIL_NOTIFICATION_TAKEN, pxCurrentTCB, index); \
    } else if (xTicksToWait != 0) {                                                       \
      ticktrail_received(pxCurrentTCB, TICKTRAIL_FAILED);                                 \
    }                                                                                     \
  } while (0)
#define traceTASK_NOTIFY_TAKE(...)                                                      \
  TICKTRAIL_FREERTOS_TAKE(TICKTRAIL_FREERTOS_VALUE(pxCurrentTCB, __VA_ARGS__ + 0) != 0, \
                          __VA_ARGS__ + 0)
#define traceTASK_NOTIFY_WAIT(...)                                                          \
  TICKTRAIL_FREERTOS_TAKE(                                                                  \
      TICKTRAIL_FREERTOS_STATE(pxCurrentTCB, __VA_ARGS__ + 0) == taskNOTIFICATION_RECEIVED, \
      __VA_ARGS__ + 0)

#endif
