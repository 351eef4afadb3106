/* The hooks for semaphores, queues, mutexes, event flags, pools and timers.
 *
 * A deletion is recorded last, after the waits and the hold that it ends. */
#ifndef TICKTRAIL_RTOS_THREADX_OBJECTS_H
#define TICKTRAIL_RTOS_THREADX_OBJECTS_H

#include "events.h"

/* Semaphores. What is sent to a waiting thread, here or by a queue, is recorded as that is woken.
 */

#define TICKTRAIL_ON_TX_TRACE_SEMAPHORE_CREATE(semaphore, ...) \
  TICKTRAIL_THREADX_CREATED(SEMAPHORE, semaphore)
#define TX_SEMAPHORE_DELETE_PORT_COMPLETION(semaphore) ticktrail_deleted(semaphore);

#define TICKTRAIL_ON_TX_TRACE_SEMAPHORE_PUT(semaphore, count, waiters, ...) \
  TICKTRAIL_THREADX_HOOK(if ((waiters) == 0) ticktrail_sent(semaphore, (count) + 1))
#define TICKTRAIL_ON_TX_TRACE_SEMAPHORE_CEILING_PUT(semaphore, count, waiters, ceiling) \
  TICKTRAIL_THREADX_HOOK({                                                              \
    if ((waiters) == 0)                                                                 \
      ticktrail_sent(semaphore, (count) < (ceiling) ? (count) + 1 : TICKTRAIL_FAILED);  \
  })
#define TICKTRAIL_ON_TX_TRACE_SEMAPHORE_GET(semaphore, wait, count, ...) \
  TICKTRAIL_THREADX_HOOK(if ((count) != 0) ticktrail_received(semaphore, (count)-1))

/* Queues. The kernel does not note whether a thread waits to send or to receive. The hooks do, in a
 * word of the thread that the kernel uses only for other waits. */

enum { TICKTRAIL_THREADX_RECEIVES, TICKTRAIL_THREADX_SENDS };

#define TICKTRAIL_ON_TX_TRACE_QUEUE_CREATE(queue, ...) TICKTRAIL_THREADX_CREATED(QUEUE, queue)
#define TX_QUEUE_DELETE_PORT_COMPLETION(queue) ticktrail_deleted(queue);
#define TICKTRAIL_ON_TX_TRACE_QUEUE_FLUSH(queue, ...) \
  TICKTRAIL_THREADX_HOOK(ticktrail_acted(TICKTRAIL_RESET, queue))

#define TICKTRAIL_THREADX_SEND(queue, record)                                   \
  TICKTRAIL_THREADX_HOOK({                                                      \
    if ((queue)->tx_queue_available_storage != 0) {                             \
      if ((queue)->tx_queue_suspended_count == 0) (record);                     \
    } else if (TICKTRAIL_THREADX_WILL_WAIT()) {                                 \
      _tx_thread_current_ptr->tx_thread_suspend_info = TICKTRAIL_THREADX_SENDS; \
    } else {                                                                    \
      ticktrail_sent(queue, TICKTRAIL_FAILED);                                  \
    }                                                                           \
  })
#define TICKTRAIL_ON_TX_TRACE_QUEUE_SEND(queue, message, wait, count) \
  TICKTRAIL_THREADX_SEND(queue, ticktrail_sent(queue, (count) + 1))
#define TICKTRAIL_ON_TX_TRACE_QUEUE_FRONT_SEND(queue, message, wait, count) \
  TICKTRAIL_THREADX_SEND(queue, ticktrail_acted_with(TICKTRAIL_SENT_TO_FRONT, queue, (count) + 1))
#define TICKTRAIL_ON_TX_TRACE_QUEUE_RECEIVE(queue, message, wait, count)           \
  TICKTRAIL_THREADX_HOOK({                                                         \
    if ((count) != 0) {                                                            \
      ticktrail_received(queue, (count)-1);                                        \
    } else if (TICKTRAIL_THREADX_WILL_WAIT()) {                                    \
      _tx_thread_current_ptr->tx_thread_suspend_info = TICKTRAIL_THREADX_RECEIVES; \
    }                                                                              \
  })

/* Mutexes. Before the scheduler starts, one has no holder. A thread that is ready changes its
 * priority by being resumed; for any other the kernel has no event, so these hooks tell it. */

#define TICKTRAIL_ON_TX_TRACE_MUTEX_CREATE(mutex, ...) TICKTRAIL_THREADX_CREATED(MUTEX, mutex)
#define TX_MUTEX_DELETE_PORT_COMPLETION(mutex) ticktrail_deleted(mutex);

#define TICKTRAIL_THREADX_LENDS_UNSEEN(mutex, holder)          \
  ((mutex)->tx_mutex_inherit == TX_TRUE && (holder) != NULL && \
   (holder)->tx_thread_state != TX_READY)

#define TICKTRAIL_ON_TX_TRACE_MUTEX_GET(mutex, wait, owner, depth)              \
  TICKTRAIL_THREADX_HOOK({                                                      \
    const TX_THREAD* const caller_ = _tx_thread_current_ptr;                    \
    const TX_THREAD* const holder_ = (mutex)->tx_mutex_owner;                   \
    if ((depth) == 0) {                                                         \
      if (caller_ != NULL) ticktrail_lock_taken(mutex);                         \
    } else if (holder_ != caller_ && TICKTRAIL_THREADX_WILL_WAIT()) {           \
      ticktrail_lock_wait(mutex);                                               \
      if (TICKTRAIL_THREADX_LENDS_UNSEEN(mutex, holder_) &&                     \
          holder_->tx_thread_priority > caller_->tx_thread_priority) {          \
        ticktrail_task_priority(holder_, (int32_t)caller_->tx_thread_priority); \
      }                                                                         \
    }                                                                           \
  })

/* With preemption disabled, the kernel itself is freeing a deleted mutex or a dead thread's. */
#define TICKTRAIL_ON_TX_TRACE_MUTEX_PUT(mutex, owner, depth, ...)                    \
  TICKTRAIL_THREADX_HOOK({                                                           \
    const TX_THREAD* const holder_ = (mutex)->tx_mutex_owner;                        \
    if ((depth) == 1 && holder_ != NULL &&                                           \
        (holder_ == _tx_thread_current_ptr || _tx_thread_preempt_disable != 0)) {    \
      ticktrail_lock_given(mutex);                                                   \
      if (TICKTRAIL_THREADX_LENDS_UNSEEN(mutex, holder_) &&                          \
          holder_->tx_thread_owned_mutex_count == 1) {                               \
        ticktrail_task_priority(holder_, (int32_t)holder_->tx_thread_user_priority); \
      }                                                                              \
    }                                                                                \
  })

/* Event flags. */

#define TICKTRAIL_ON_TX_TRACE_EVENT_FLAGS_CREATE(group, ...) \
  TICKTRAIL_THREADX_CREATED(EVENT_FLAGS_GROUP, group)
#define TX_EVENT_FLAGS_GROUP_DELETE_PORT_COMPLETION(group) ticktrail_deleted(group);

#define TICKTRAIL_ON_TX_TRACE_EVENT_FLAGS_SET(group, flags, option, ...)               \
  TICKTRAIL_THREADX_HOOK({                                                             \
    const bool clears_ = ((option)&TX_AND) != 0;                                       \
    ticktrail_acted_with(clears_ ? TICKTRAIL_BITS_CLEARED : TICKTRAIL_BITS_SET, group, \
                         clears_ ? ~(flags) : (flags));                                \
  })
#define TICKTRAIL_ON_TX_TRACE_EVENT_FLAGS_GET(group, wanted, current, option)                \
  TICKTRAIL_THREADX_HOOK({                                                                   \
    const ULONG seen_ = (wanted) & (current) & ~(group)->tx_event_flags_group_delayed_clear; \
    if (seen_ != 0 && (seen_ == (wanted) || ((option)&TX_AND) == 0)) {                       \
      ticktrail_acted_with(TICKTRAIL_BITS_SEEN, group, seen_);                               \
    }                                                                                        \
  })

/* Pools. A free block begins with a pointer, which is not given out. */

#define TICKTRAIL_ON_TX_TRACE_BLOCK_POOL_CREATE(pool, ...) \
  TICKTRAIL_THREADX_CREATED(BLOCK_POOL, pool)
#define TX_BLOCK_POOL_DELETE_PORT_COMPLETION(pool) ticktrail_deleted(pool);
#define TICKTRAIL_ON_TX_TRACE_BLOCK_RELEASE(pool, ...) \
  TICKTRAIL_THREADX_HOOK(ticktrail_freed(pool, block_ptr))
#define TICKTRAIL_ON_TX_TRACE_BLOCK_ALLOCATE(pool, block, wait, left)                       \
  TICKTRAIL_THREADX_HOOK({                                                                  \
    if ((left) != 0 || !TICKTRAIL_THREADX_WILL_WAIT()) {                                    \
      ticktrail_allocated(                                                                  \
          pool, (left) != 0 ? (pool)->tx_block_pool_available_list + sizeof(UCHAR*) : NULL, \
          (pool)->tx_block_pool_block_size);                                                \
    }                                                                                       \
  })

#define TICKTRAIL_ON_TX_TRACE_BYTE_POOL_CREATE(pool, ...) TICKTRAIL_THREADX_CREATED(BYTE_POOL, pool)
#define TX_BYTE_POOL_DELETE_PORT_COMPLETION(pool) ticktrail_deleted(pool);
#define TICKTRAIL_ON_TX_TRACE_BYTE_RELEASE(pool, ...) \
  TICKTRAIL_THREADX_HOOK(ticktrail_freed(pool, memory_ptr))
/* This follows each search. One that another thread has disturbed is repeated. */
#define TX_BYTE_ALLOCATE_EXTENSION                                                      \
  if (work_ptr != NULL ||                                                               \
      (pool_ptr->tx_byte_pool_owner == thread_ptr && !TICKTRAIL_THREADX_WILL_WAIT())) { \
    ticktrail_allocated(pool_ptr, work_ptr, memory_size);                               \
  }

/* Timers. No hook surrounds a callback, so the timer is given a function that records around it. */

/* How many different functions can be timers' callbacks and be traced. */
#ifndef TICKTRAIL_THREADX_CALLBACKS
#define TICKTRAIL_THREADX_CALLBACKS 16
#endif

typedef void (*ticktrail_threadx_callback)(unsigned long input);
/* Returns that function, or `callback` itself if there is no room. `expired` is the kernel's
 * pointer into the timer whose callback runs, and `offset` is how far into it that points. */
TICKTRAIL_API ticktrail_threadx_callback ticktrail_threadx_wrap(ticktrail_threadx_callback callback,
                                                                const void* expired, size_t offset);

#define TICKTRAIL_ON_TX_TRACE_TIMER_CREATE(timer, ticks, period, activates)                        \
  TICKTRAIL_THREADX_HOOK({                                                                         \
    TICKTRAIL_THREADX_TIMER(ticktrail_threadx_created, timer);                                     \
    (timer)->tx_timer_internal.tx_timer_internal_timeout_function = ticktrail_threadx_wrap(        \
        expiration_function, &_tx_timer_expired_timer_ptr, offsetof(TX_TIMER, tx_timer_internal)); \
    if ((activates) == TX_AUTO_ACTIVATE) TICKTRAIL_THREADX_TIMER_STARTS(timer);                    \
  })
#define TX_TIMER_DELETE_PORT_COMPLETION(timer) ticktrail_deleted(timer);

/* A timer that runs only once has its delay as its period. */
#define TICKTRAIL_THREADX_TIMER_STARTS(timer)                                                      \
  do {                                                                                             \
    const TX_TIMER_INTERNAL* const own_ = &(timer)->tx_timer_internal;                             \
    const ULONG period_ = own_->tx_timer_internal_re_initialize_ticks;                             \
    if (own_->tx_timer_internal_list_head != NULL || own_->tx_timer_internal_remaining_ticks == 0) \
      break;                                                                                       \
    ticktrail_acted_with(TICKTRAIL_TIMER_STARTED, timer,                                           \
                         period_ != 0 ? period_ : own_->tx_timer_internal_remaining_ticks);        \
  } while (0)
#define TICKTRAIL_ON_TX_TRACE_TIMER_ACTIVATE(timer, ...) \
  TICKTRAIL_THREADX_HOOK(TICKTRAIL_THREADX_TIMER_STARTS(timer))
#define TICKTRAIL_ON_TX_TRACE_TIMER_DEACTIVATE(timer, ...)                \
  TICKTRAIL_THREADX_HOOK({                                                \
    if ((timer)->tx_timer_internal.tx_timer_internal_list_head != NULL) { \
      ticktrail_acted(TICKTRAIL_TIMER_STOPPED, timer);                    \
    }                                                                     \
  })

#endif
