/* The hooks for threads' lifetimes, wake-ups and priorities. execution.h has the switches. */
#ifndef TICKTRAIL_RTOS_THREADX_THREADS_H
#define TICKTRAIL_RTOS_THREADX_THREADS_H

#include "objects.h"

#define TICKTRAIL_ON_TX_TRACE_THREAD_CREATE(thread, ...)               \
  TICKTRAIL_THREADX_HOOK({                                             \
    TICKTRAIL_THREADX_THREAD(ticktrail_threadx_created, thread);       \
    if (auto_start != TX_AUTO_START) ticktrail_task_suspended(thread); \
  })

TICKTRAIL_API void ticktrail_threadx_deleted(const void* thread);
#define TX_THREAD_DELETE_PORT_COMPLETION(thread) ticktrail_threadx_deleted(thread);

/* These record how a wait ends. They are functions since, at -O0, each inline helper would add to
 * the frame of a function that runs on every thread's stack. A `level` is the object's present one.
 * `flags` are those received, or 0, and `block` is NULL if there is none. */
TICKTRAIL_API void ticktrail_threadx_resumed(const void* thread, bool is_ready);
TICKTRAIL_API void ticktrail_threadx_receive_ends(const void* thread, const void* object,
                                                  bool succeeds, size_t level);
TICKTRAIL_API void ticktrail_threadx_send_ends(const void* thread, const void* queue, bool succeeds,
                                               uint32_t level, bool to_front);
TICKTRAIL_API void ticktrail_threadx_lock_ends(const void* thread, const void* mutex,
                                               bool succeeds);
TICKTRAIL_API void ticktrail_threadx_flags_end(const void* thread, const void* group,
                                               uint32_t flags);
TICKTRAIL_API void ticktrail_threadx_allocation_ends(const void* thread, const void* pool,
                                                     const void* block, uint32_t size);

#define TICKTRAIL_THREADX_COUNT(object) ((const TX_SEMAPHORE*)(object))->tx_semaphore_count
#define TICKTRAIL_THREADX_ENQUEUED(object) ((const TX_QUEUE*)(object))->tx_queue_enqueued

/* Calls the right one, if the thread is in a wait. */
#define TICKTRAIL_THREADX_WAIT_ENDS(thread, succeeds)                                              \
  do {                                                                                             \
    const void* const object_ = (thread)->tx_thread_suspend_control_block;                         \
    const void* const result_ = (thread)->tx_thread_additional_suspend_info;                       \
    const ULONG wanted_ = (thread)->tx_thread_suspend_info;                                        \
    const UINT in_ = (thread)->tx_thread_state;                                                    \
    if (in_ == TX_SEMAPHORE_SUSP) {                                                                \
      ticktrail_threadx_receive_ends(thread, object_, succeeds, TICKTRAIL_THREADX_COUNT(object_)); \
    } else if (in_ == TX_QUEUE_SUSP && wanted_ == TICKTRAIL_THREADX_RECEIVES) {                    \
      ticktrail_threadx_receive_ends(thread, object_, succeeds,                                    \
                                     TICKTRAIL_THREADX_ENQUEUED(object_));                         \
    } else if (in_ == TX_QUEUE_SUSP) {                                                             \
      ticktrail_threadx_send_ends(thread, object_, succeeds, TICKTRAIL_THREADX_ENQUEUED(object_),  \
                                  (thread)->tx_thread_suspend_option == TX_TRUE);                  \
    } else if (in_ == TX_MUTEX_SUSP) {                                                             \
      ticktrail_threadx_lock_ends(thread, object_, succeeds);                                      \
    } else if (in_ == TX_EVENT_FLAG) {                                                             \
      ticktrail_threadx_flags_end(thread, object_,                                                 \
                                  (succeeds) ? wanted_&*(const ULONG*)result_ : 0);                \
    } else if (in_ == TX_BLOCK_MEMORY || in_ == TX_BYTE_MEMORY) {                                  \
      ticktrail_threadx_allocation_ends(                                                           \
          thread, object_, (succeeds) ? *(void* const*)result_ : NULL,                             \
          in_ == TX_BYTE_MEMORY ? wanted_                                                          \
                                : ((const TX_BLOCK_POOL*)object_)->tx_block_pool_block_size);      \
    }                                                                                              \
  } while (0)

/* Whether the thread has waited to receive from `object`, which is still empty. */
#define TICKTRAIL_THREADX_RECEIVES_DIRECTLY(thread, object)                    \
  (TICKTRAIL_LIKELY((thread)->tx_thread_state == TX_SEMAPHORE_SUSP)            \
       ? TICKTRAIL_THREADX_COUNT(object) == 0                                  \
       : (thread)->tx_thread_state == TX_QUEUE_SUSP &&                         \
             (thread)->tx_thread_suspend_info == TICKTRAIL_THREADX_RECEIVES && \
             TICKTRAIL_THREADX_ENQUEUED(object) == 0)

/* Whoever ends a wait has stored its outcome by now, and the thread still has its old state. If it
 * was suspended during the wait, it stays so. */
#define TICKTRAIL_ON_TX_TRACE_THREAD_RESUME(thread, ...)                           \
  TICKTRAIL_THREADX_HOOK({                                                         \
    const void* const awaited_ = (thread)->tx_thread_suspend_control_block;        \
    const bool succeeds_ = (thread)->tx_thread_suspend_status == TX_SUCCESS;       \
    const bool runs_ = (thread)->tx_thread_delayed_suspend == TX_FALSE;            \
    TICKTRAIL_THREADX_NO_ENTRY();                                                  \
    if (TICKTRAIL_LIKELY(succeeds_ && runs_ &&                                     \
                         TICKTRAIL_THREADX_RECEIVES_DIRECTLY(thread, awaited_))) { \
      ticktrail_handed_over(thread, awaited_, ticktrail_active_interrupt());       \
    } else if ((thread)->tx_thread_state == TX_PRIORITY_CHANGE) {                  \
      ticktrail_task_priority(thread, (int32_t)(thread)->tx_thread_priority);      \
    } else if ((thread)->tx_thread_state >= TX_SUSPENDED) {                        \
      ticktrail_threadx_resumed(thread, runs_);                                    \
      TICKTRAIL_THREADX_WAIT_ENDS(thread, succeeds_);                              \
    }                                                                              \
  })
#define TICKTRAIL_ON_TX_TRACE_THREAD_SUSPEND(...) \
  TICKTRAIL_THREADX_HOOK(TICKTRAIL_THREADX_NO_ENTRY())

/* Around those two hooks the kernel prepares to amend its own trace's entry. Knowing that there is
 * none, the compiler leaves that out. With TX_NOT_INTERRUPTABLE, one hook has no such variable. */
#define TICKTRAIL_THREADX_NO_ENTRY() \
  TICKTRAIL_THREADX_SECOND(TICKTRAIL_JOIN(TICKTRAIL_WITHOUT_, TX_NOT_INTERRUPTABLE), (void)0, ~)
#define TICKTRAIL_WITHOUT_TX_NOT_INTERRUPTABLE ~, entry_ptr = NULL

/* These two overwrite the state of a waiting thread. With no cleanup, its wait has just ended. */
#define TICKTRAIL_THREADX_GIVES_UP(thread) \
  if ((thread)->tx_thread_suspend_cleanup != NULL) TICKTRAIL_THREADX_WAIT_ENDS(thread, false)
#define TICKTRAIL_ON_TX_TRACE_THREAD_WAIT_ABORT(thread, ...) \
  TICKTRAIL_THREADX_HOOK(TICKTRAIL_THREADX_GIVES_UP(thread))
#define TICKTRAIL_ON_TX_TRACE_THREAD_TERMINATE(thread, ...) \
  TICKTRAIL_THREADX_HOOK({                                  \
    TICKTRAIL_THREADX_GIVES_UP(thread);                     \
    ticktrail_task_suspended(thread);                       \
  })

/* For the thread that runs, the switch tells this. */
#define TICKTRAIL_ON_TX_TRACE_THREAD_SUSPEND_API(thread, state, ...)                     \
  TICKTRAIL_THREADX_HOOK({                                                               \
    if ((state) == TX_READY && ticktrail_handle(thread) != ticktrail_tasks.running[0]) { \
      ticktrail_task_suspended(thread);                                                  \
    }                                                                                    \
  })

/* A thread that is ready is resumed with its new priority. An inherited one outlasts the change. */
#define TICKTRAIL_ON_TX_TRACE_THREAD_PRIORITY_CHANGE(thread, priority, before, state)      \
  TICKTRAIL_THREADX_HOOK({                                                                 \
    const UINT lent_ = (thread)->tx_thread_inherit_priority;                               \
    if ((state) != TX_READY)                                                               \
      ticktrail_task_priority(thread, (int32_t)((priority) < lent_ ? (priority) : lent_)); \
  })

#endif
