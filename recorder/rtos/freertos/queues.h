/* The hooks in queue.c, for queues, semaphores and mutexes. They fire before the count changes. */
#ifndef TICKTRAIL_RTOS_FREERTOS_QUEUES_H
#define TICKTRAIL_RTOS_FREERTOS_QUEUES_H

#include "tasks.h"
#include "timers.h"

#define TICKTRAIL_FREERTOS_IS_MUTEX(queue) ((queue)->uxQueueType == queueQUEUE_IS_MUTEX)
/* The first value for a queue or a semaphore, and the second for a mutex. */
/* NOLINTBEGIN(bugprone-branch-clone): both may be 1. */
#define TICKTRAIL_FREERTOS_BY_KIND(queue, for_queue, for_mutex) \
  (((for_queue) && (for_mutex)) || (TICKTRAIL_FREERTOS_IS_MUTEX(queue) ? (for_mutex) : (for_queue)))
/* NOLINTEND(bugprone-branch-clone) */
#define TICKTRAIL_FREERTOS_IS_COMPILED_IN(queue) \
  TICKTRAIL_FREERTOS_BY_KIND(queue, TICKTRAIL_FREERTOS_QUEUES, TICKTRAIL_FREERTOS_MUTEXES)
#define TICKTRAIL_FREERTOS_IS_ON(queue) \
  TICKTRAIL_FREERTOS_BY_KIND(queue, TICKTRAIL_FREERTOS_ON(QUEUES), TICKTRAIL_FREERTOS_ON(MUTEXES))

/* Lifetimes and names are recorded even while a family is switched off. */

#define traceQUEUE_CREATE(queue)                                                                  \
  do {                                                                                            \
    TICKTRAIL_FREERTOS_CHECK_VERSION();                                                           \
    if (ucQueueType == queueQUEUE_TYPE_MUTEX || ucQueueType == queueQUEUE_TYPE_RECURSIVE_MUTEX) { \
      if (TICKTRAIL_FREERTOS_MUTEXES) ticktrail_created(TICKTRAIL_MUTEX, queue, NULL, 0);         \
    } else if (TICKTRAIL_FREERTOS_QUEUES) {                                                       \
      ticktrail_created((queue)->uxItemSize == 0 ? TICKTRAIL_SEMAPHORE : TICKTRAIL_QUEUE, queue,  \
                        NULL, (int32_t)(queue)->uxLength);                                        \
    }                                                                                             \
  } while (0)

/* `registry` is the kernel's: pairs of a name and a queue. Until the recorder starts, the names
 * wait there. */
TICKTRAIL_API void ticktrail_freertos_registered(const void* queue, const char* name,
                                                 const void* registry, uint32_t size);
#define traceQUEUE_REGISTRY_ADD(queue, name)    \
  TICKTRAIL_FREERTOS_IF(                        \
      TICKTRAIL_FREERTOS_IS_COMPILED_IN(queue), \
      ticktrail_freertos_registered(queue, name, xQueueRegistry, configQUEUE_REGISTRY_SIZE))

#define traceQUEUE_DELETE(queue) \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_IS_COMPILED_IN(queue), ticktrail_deleted(queue))

/* Sends and receives. `before` is the count of messages. `position` is the kernel's: 0 for the
 * back, 1 for the front, 2 to overwrite a queue of one. */

/* Zero if the operation needs only its record, and the new count fits in the record's tag. */
TICKTRAIL_HOOK size_t ticktrail_freertos_is_special(size_t before) {
  return ticktrail_freertos_special_queue.any | before / 0x100000u;
}

TICKTRAIL_API void ticktrail_freertos_special_send(const void* queue, size_t before,
                                                   uintptr_t position);
TICKTRAIL_HOOK void ticktrail_freertos_sent(const void* queue, size_t before, uintptr_t position) {
  if (!TICKTRAIL_FREERTOS_QUEUES) return;
  if (TICKTRAIL_LIKELY((ticktrail_freertos_is_special(before) | position) == 0)) {
    ticktrail_about(TICKTRAIL_RECORD_SENT, (before + 1) & 0xFFFFFFFFu, queue);
  } else {
    ticktrail_freertos_special_send(queue, before, position);
  }
}

TICKTRAIL_API void ticktrail_freertos_special_receive(const void* queue, size_t before);
TICKTRAIL_HOOK void ticktrail_freertos_received(const void* queue, size_t before) {
  if (!TICKTRAIL_FREERTOS_QUEUES) {
    ticktrail_freertos_polled(queue);
  } else if (TICKTRAIL_LIKELY(ticktrail_freertos_is_special(before) == 0)) {
    ticktrail_about(TICKTRAIL_RECORD_RECEIVED, (before - 1) & 0xFFFFFFFFu, queue);
  } else {
    ticktrail_freertos_special_receive(queue, before);
  }
}

/* Before the scheduler starts, no task can hold a mutex. */
#define TICKTRAIL_FREERTOS_LOCKS_ON \
  (TICKTRAIL_FREERTOS_ON(MUTEXES) && ticktrail_freertos.scheduling)

/* The kernel gives a new mutex once, with no holder. Before 10.4 this hook also fires for a queue
 * set, in a function with no xCopyPosition: see ticktrail_freertos_special_send. */
#define traceQUEUE_SEND(queue)                                                              \
  do {                                                                                      \
    if (!TICKTRAIL_FREERTOS_IS_MUTEX(queue)) {                                              \
      ticktrail_freertos_sent(queue, (queue)->uxMessagesWaiting, (uintptr_t)xCopyPosition); \
    } else if (TICKTRAIL_FREERTOS_LOCKS_ON && (queue)->u.xSemaphore.xMutexHolder != NULL) { \
      ticktrail_lock_given(queue);                                                          \
    }                                                                                       \
  } while (0)
#define traceQUEUE_SET_SEND(set) ticktrail_freertos_sent(set, (set)->uxMessagesWaiting, 0)

#define traceQUEUE_RECEIVE(queue)                                     \
  do {                                                                \
    if (!TICKTRAIL_FREERTOS_IS_MUTEX(queue)) {                        \
      ticktrail_freertos_received(queue, (queue)->uxMessagesWaiting); \
    } else if (TICKTRAIL_FREERTOS_LOCKS_ON) {                         \
      ticktrail_lock_taken(queue);                                    \
    }                                                                 \
  } while (0)

/* An interrupt is about to wake the first task of `list`; see ticktrail_freertos_woken_early. If
 * the queue is locked, the kernel picks the task later. */
#define TICKTRAIL_FREERTOS_WAKES_FIRST(list, lock)                                        \
  TICKTRAIL_FREERTOS_IF(                                                                  \
      listLIST_IS_EMPTY(list) == pdFALSE && (lock) == queueUNLOCKED &&                    \
          TICKTRAIL_FREERTOS_IS_SUSPENDED(ticktrail_freertos.lists->scheduler_suspended), \
      ticktrail_freertos_woken_early(listGET_OWNER_OF_HEAD_ENTRY(list)))

/* A semaphore, whose items have no size, is given by a function with no xCopyPosition. */
#define traceQUEUE_SEND_FROM_ISR(queue)                                               \
  do {                                                                                \
    ticktrail_freertos_sent(queue, (queue)->uxMessagesWaiting,                        \
                            (queue)->uxItemSize != 0 ? (uintptr_t)xCopyPosition : 0); \
    TICKTRAIL_FREERTOS_WAKES_FIRST(&(queue)->xTasksWaitingToReceive,                  \
                                   TICKTRAIL_FREERTOS_QUEUE_LOCK(queue, cTxLock));    \
  } while (0)
#define traceQUEUE_RECEIVE_FROM_ISR(queue)                                         \
  do {                                                                             \
    ticktrail_freertos_received(queue, (queue)->uxMessagesWaiting);                \
    TICKTRAIL_FREERTOS_WAKES_FIRST(&(queue)->xTasksWaitingToSend,                  \
                                   TICKTRAIL_FREERTOS_QUEUE_LOCK(queue, cRxLock)); \
  } while (0)

#define traceQUEUE_SEND_FAILED(queue) \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_IS_ON(queue), ticktrail_sent(queue, TICKTRAIL_FAILED))
#define traceQUEUE_SEND_FROM_ISR_FAILED(queue) traceQUEUE_SEND_FAILED(queue)

/* A timeout is recorded. A poll that finds nothing changes nothing, and is not. */
#define traceQUEUE_RECEIVE_FAILED(queue)                                   \
  do {                                                                     \
    if (xEntryTimeSet == pdFALSE) {                                        \
      ticktrail_freertos_polled(queue);                                    \
    } else if (TICKTRAIL_FREERTOS_IS_MUTEX(queue)) {                       \
      if (TICKTRAIL_FREERTOS_ON(MUTEXES)) ticktrail_lock_abandoned(queue); \
    } else if (TICKTRAIL_FREERTOS_ON(QUEUES)) {                            \
      ticktrail_received(queue, TICKTRAIL_FAILED);                         \
    }                                                                      \
  } while (0)

#define traceQUEUE_PEEK(queue) \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_IS_ON(queue), ticktrail_acted(TICKTRAIL_PEEKED, queue))
#define traceQUEUE_PEEK_FROM_ISR(queue) traceQUEUE_PEEK(queue)
#define traceRETURN_xQueueGenericReset(result)                                 \
  TICKTRAIL_FREERTOS_IF(xNewQueue == pdFALSE && TICKTRAIL_FREERTOS_ON(QUEUES), \
                        ticktrail_acted(TICKTRAIL_RESET, xQueue))

/* Waits. These fire with the scheduler suspended, and may repeat within one call. */

#define traceBLOCKING_ON_QUEUE_SEND(queue) \
  ticktrail_freertos_will_wait(TICKTRAIL_FREERTOS_IS_COMPILED_IN(queue), queue)
#define traceBLOCKING_ON_QUEUE_PEEK(queue) traceBLOCKING_ON_QUEUE_SEND(queue)
#define traceBLOCKING_ON_QUEUE_RECEIVE(queue)                       \
  do {                                                              \
    traceBLOCKING_ON_QUEUE_SEND(queue);                             \
    if (!TICKTRAIL_FREERTOS_IS_MUTEX(queue)) break;                 \
    if (TICKTRAIL_FREERTOS_ON(MUTEXES)) ticktrail_lock_wait(queue); \
  } while (0)

#endif
