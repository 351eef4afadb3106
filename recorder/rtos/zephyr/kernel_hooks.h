/* Zephyr's tracing macros, redefined. The build includes this first in each file of the kernel.
 *
 * A hook expands inside one of the kernel's functions, and may read that function's variables. It
 * writes none of them. Those that are not named here keep Zephyr's empty definitions. */
#ifndef TICKTRAIL_RTOS_ZEPHYR_KERNEL_HOOKS_H
#define TICKTRAIL_RTOS_ZEPHYR_KERNEL_HOOKS_H

#include "support.h"

#define TICKTRAIL_IF(condition, ...) \
  do {                               \
    if (condition) {                 \
      __VA_ARGS__;                   \
    }                                \
  } while (0)

/* Threads. */

#undef sys_port_trace_k_thread_create
#define sys_port_trace_k_thread_create(thread) ticktrail_zephyr_thread_created(thread)
#undef sys_port_trace_k_thread_name_set
#define sys_port_trace_k_thread_name_set(thread, result) \
  TICKTRAIL_IF((result) == 0, ticktrail_zephyr_thread_named(thread))
#undef sys_port_trace_k_thread_sched_abort
#define sys_port_trace_k_thread_sched_abort(thread) ticktrail_zephyr_thread_aborted(thread)
#undef sys_port_trace_k_thread_sched_ready
#define sys_port_trace_k_thread_sched_ready(thread) ticktrail_zephyr_thread_ready(thread)
#undef sys_port_trace_k_thread_suspend_exit
#define sys_port_trace_k_thread_suspend_exit(thread) ticktrail_zephyr_thread_suspended(thread)
#undef sys_port_trace_k_thread_switched_in
#define sys_port_trace_k_thread_switched_in() ticktrail_zephyr_switched_in()
#undef sys_port_trace_k_thread_sched_priority_set
#define sys_port_trace_k_thread_sched_priority_set(thread, priority) \
  TICKTRAIL_IF(((thread)->base.thread_state & _THREAD_DEAD) == 0,    \
               ticktrail_task_priority(thread, priority))
/* The thread's address is its own handle, so it cannot also be that of an object. */
#undef sys_port_trace_k_thread_join_blocking
#define sys_port_trace_k_thread_join_blocking(thread, timeout) \
  ticktrail_zephyr_will_wait(&(thread)->join_queue, NULL)

/* Mutexes. Locks nest, and only the outermost is recorded. */

#undef sys_port_trace_k_mutex_init
#define sys_port_trace_k_mutex_init(mutex, result) \
  ticktrail_zephyr_created(TICKTRAIL_MUTEX, mutex, NULL, 0)
#undef sys_port_trace_k_mutex_lock_blocking
#define sys_port_trace_k_mutex_lock_blocking(mutex, timeout) ticktrail_lock_wait(mutex)
#undef sys_port_trace_k_mutex_lock_exit
#define sys_port_trace_k_mutex_lock_exit(mutex, timeout, result)                \
  do {                                                                          \
    if ((result) == 0 && (mutex)->lock_count == 1) ticktrail_lock_taken(mutex); \
    if ((result) == -EAGAIN) ticktrail_lock_abandoned(mutex);                   \
  } while (0)
/* By the exit hook, the next holder may have run. */
#undef sys_port_trace_k_mutex_unlock_enter
#define sys_port_trace_k_mutex_unlock_enter(mutex) \
  TICKTRAIL_IF((mutex)->owner == _current && (mutex)->lock_count == 1, ticktrail_lock_given(mutex))

/* Semaphores and the three kinds of queue. An entry hook holds the object's lock, so what needs no
 * wait is recorded there, with an exact level. A poll that finds nothing is not recorded.
 *
 * The kernel hands an item straight to a waiting thread, and the object stays empty. The trace has
 * that as a send that leaves 1, and a receive when the thread runs. */

/* Zephyr's own definition is a block, in which a hook could not declare a variable for the exit. */
#undef SYS_PORT_TRACING_OBJ_FUNC_ENTER
#define SYS_PORT_TRACING_OBJ_FUNC_ENTER(type, function, ...) \
  SYS_PORT_TRACING_TYPE_MASK(type, sys_port_trace_##type##_##function##_enter(__VA_ARGS__))

#define TICKTRAIL_RECEIVING(object, timeout, is_empty, level_afterwards)        \
  const bool ticktrail_waits = (is_empty) && !K_TIMEOUT_EQ(timeout, K_NO_WAIT); \
  TICKTRAIL_IF(!(is_empty), ticktrail_received(object, level_afterwards))
#define TICKTRAIL_RECEIVED(object, succeeded, level) \
  TICKTRAIL_IF(ticktrail_waits,                      \
               ticktrail_received(object, (succeeded) ? (size_t)(level) : TICKTRAIL_FAILED))

/* For semaphores and message queues, one record has that send, the wake-up and the receive. With
 * several cores the waiter could time out before the kernel has taken it from the wait queue. */
#define TICKTRAIL_HANDS_OVER !IS_ENABLED(CONFIG_SMP)
#define TICKTRAIL_SENDING(object, plain_send)                                   \
  do {                                                                          \
    struct k_thread* const waiter_ =                                            \
        TICKTRAIL_HANDS_OVER ? z_waitq_head(&(object)->wait_q) : NULL;          \
    waiter_ != NULL ? ticktrail_zephyr_hand_over(waiter_, object) : plain_send; \
  } while (0)
#define TICKTRAIL_RECEIVED_UNLESS_HANDED(object, succeeded, level) \
  TICKTRAIL_IF(!(TICKTRAIL_HANDS_OVER && (succeeded)), TICKTRAIL_RECEIVED(object, succeeded, level))

#undef sys_port_trace_k_sem_init
#define sys_port_trace_k_sem_init(sem, result) \
  TICKTRAIL_IF((result) == 0,                  \
               ticktrail_zephyr_created(TICKTRAIL_SEMAPHORE, sem, NULL, (sem)->limit))
#undef sys_port_trace_k_sem_give_enter
#define sys_port_trace_k_sem_give_enter(sem)                                                 \
  TICKTRAIL_SENDING(sem, ticktrail_sent(sem, (sem)->count != (sem)->limit ? (sem)->count + 1 \
                                                                          : TICKTRAIL_FAILED))
#undef sys_port_trace_k_sem_take_enter
#define sys_port_trace_k_sem_take_enter(sem, timeout) \
  TICKTRAIL_RECEIVING(sem, timeout, (sem)->count == 0, (sem)->count - 1)
#undef sys_port_trace_k_sem_take_exit
#define sys_port_trace_k_sem_take_exit(sem, timeout, result) \
  TICKTRAIL_RECEIVED_UNLESS_HANDED(sem, (result) == 0, (sem)->count)
#undef sys_port_trace_k_sem_reset
#define sys_port_trace_k_sem_reset(sem) ticktrail_acted(TICKTRAIL_RESET, sem)

#undef sys_port_trace_k_msgq_init
#define sys_port_trace_k_msgq_init(msgq) \
  ticktrail_zephyr_created(TICKTRAIL_QUEUE, msgq, NULL, (msgq)->max_msgs)
#undef sys_port_trace_k_msgq_put_enter
#define sys_port_trace_k_msgq_put_enter(msgq, timeout) \
  TICKTRAIL_IF((msgq)->used_msgs < (msgq)->max_msgs,   \
               TICKTRAIL_SENDING(msgq, ticktrail_sent(msgq, (msgq)->used_msgs + 1)))
#undef sys_port_trace_k_msgq_put_exit
#define sys_port_trace_k_msgq_put_exit(msgq, timeout, result) \
  TICKTRAIL_IF((result) != 0, ticktrail_sent(msgq, TICKTRAIL_FAILED))
#undef sys_port_trace_k_msgq_put_front_enter
#define sys_port_trace_k_msgq_put_front_enter(msgq, timeout)                               \
  TICKTRAIL_IF((msgq)->used_msgs < (msgq)->max_msgs,                                       \
               TICKTRAIL_SENDING(msgq, ticktrail_acted_with(TICKTRAIL_SENT_TO_FRONT, msgq, \
                                                            (msgq)->used_msgs + 1)))
#undef sys_port_trace_k_msgq_put_front_exit
#define sys_port_trace_k_msgq_put_front_exit sys_port_trace_k_msgq_put_exit
#undef sys_port_trace_k_msgq_get_enter
#define sys_port_trace_k_msgq_get_enter(msgq, timeout)                     \
  struct k_thread* const ticktrail_writer = z_waitq_head(&(msgq)->wait_q); \
  TICKTRAIL_RECEIVING(msgq, timeout, (msgq)->used_msgs == 0, (msgq)->used_msgs - 1)
/* This also fires in a reader that has made room, as it adds the message of a waiting writer. */
#undef sys_port_trace_k_msgq_get_blocking
#define sys_port_trace_k_msgq_get_blocking(msgq, timeout) \
  TICKTRAIL_IF(!ticktrail_waits, ticktrail_sent_for(ticktrail_writer, msgq, (msgq)->used_msgs + 1))
#undef sys_port_trace_k_msgq_get_exit
#define sys_port_trace_k_msgq_get_exit(msgq, timeout, result) \
  TICKTRAIL_RECEIVED_UNLESS_HANDED(msgq, (result) == 0, (msgq)->used_msgs)
#undef sys_port_trace_k_msgq_peek
#define sys_port_trace_k_msgq_peek(msgq, result) \
  TICKTRAIL_IF((result) == 0, ticktrail_acted(TICKTRAIL_PEEKED, msgq))
#undef sys_port_trace_k_msgq_purge
#define sys_port_trace_k_msgq_purge(msgq) ticktrail_acted(TICKTRAIL_RESET, msgq)

/* A FIFO and a LIFO are a k_queue too. */
#undef sys_port_trace_k_queue_init
#define sys_port_trace_k_queue_init(queue) ticktrail_zephyr_created(TICKTRAIL_QUEUE, queue, NULL, 0)
/* An insertion never blocks. This fires once it is sure to succeed. */
#undef sys_port_trace_k_queue_queue_insert_blocking
#define sys_port_trace_k_queue_queue_insert_blocking(queue, allocates, timeout) \
  ticktrail_zephyr_queue_inserted(queue, is_append)
#undef sys_port_trace_k_queue_append_list_enter
#define sys_port_trace_k_queue_append_list_enter(queue) \
  ticktrail_zephyr_queue_list_appended(queue, head, tail)
#undef sys_port_trace_k_queue_get_enter
#define sys_port_trace_k_queue_get_enter(queue, timeout)                     \
  TICKTRAIL_RECEIVING(queue, timeout, sys_sflist_is_empty(&(queue)->data_q), \
                      ticktrail_zephyr_queue_level(queue, -1))
#undef sys_port_trace_k_queue_get_blocking
#define sys_port_trace_k_queue_get_blocking(queue, timeout) \
  TICKTRAIL_IF(ticktrail_waits, ticktrail_zephyr_will_wait(&(queue)->wait_q, queue))
/* These two do not hold the lock, without which the items cannot be counted. */
#define TICKTRAIL_UNLOCKED_LEVEL(queue) \
  (sys_sflist_is_empty(&(queue)->data_q) ? 0 : TICKTRAIL_NO_LEVEL)
#undef sys_port_trace_k_queue_get_exit
#define sys_port_trace_k_queue_get_exit(queue, timeout, item) \
  TICKTRAIL_RECEIVED(queue, (item) != NULL, TICKTRAIL_UNLOCKED_LEVEL(queue))
#undef sys_port_trace_k_queue_remove_exit
#define sys_port_trace_k_queue_remove_exit(queue, removed) \
  TICKTRAIL_IF(removed, ticktrail_received(queue, TICKTRAIL_UNLOCKED_LEVEL(queue)))

#define TICKTRAIL_STACK_LEVEL(stack) ((stack)->next - (stack)->base)
#undef sys_port_trace_k_stack_init
#define sys_port_trace_k_stack_init(stack) \
  ticktrail_zephyr_created(TICKTRAIL_QUEUE, stack, NULL, (stack)->top - (stack)->base)
#undef sys_port_trace_k_stack_push_enter
#define sys_port_trace_k_stack_push_enter(stack) \
  (stack)->next == (stack)->top                  \
      ? ticktrail_sent(stack, TICKTRAIL_FAILED)  \
      : ticktrail_acted_with(TICKTRAIL_SENT_TO_FRONT, stack, TICKTRAIL_STACK_LEVEL(stack) + 1)
#undef sys_port_trace_k_stack_pop_enter
#define sys_port_trace_k_stack_pop_enter(stack, timeout)                 \
  TICKTRAIL_RECEIVING(stack, timeout, TICKTRAIL_STACK_LEVEL(stack) == 0, \
                      TICKTRAIL_STACK_LEVEL(stack) - 1)
#undef sys_port_trace_k_stack_pop_exit
#define sys_port_trace_k_stack_pop_exit(stack, timeout, result) \
  TICKTRAIL_RECEIVED(stack, (result) == 0, TICKTRAIL_STACK_LEVEL(stack))

/* Events. A post changes the bits in `mask` to those in `bits`. */

#undef sys_port_trace_k_event_init
#define sys_port_trace_k_event_init(event) \
  ticktrail_zephyr_created(TICKTRAIL_EVENT_GROUP, event, NULL, 0)
#undef sys_port_trace_k_event_post_enter
#define sys_port_trace_k_event_post_enter(event, bits, mask)                          \
  do {                                                                                \
    const uint32_t cleared_ = (event)->events & (mask) & ~(bits);                     \
    const uint32_t set_ = (mask) & (bits);                                            \
    if (cleared_ != 0) ticktrail_acted_with(TICKTRAIL_BITS_CLEARED, event, cleared_); \
    if (set_ != 0) ticktrail_acted_with(TICKTRAIL_BITS_SET, event, set_);             \
  } while (0)
#undef sys_port_trace_k_event_wait_exit
#define sys_port_trace_k_event_wait_exit(event, wanted, seen)        \
  do {                                                               \
    if ((seen) != 0) {                                               \
      ticktrail_acted_with(TICKTRAIL_BITS_SEEN, event, seen);        \
    } else if ((wanted) != 0 && !K_TIMEOUT_EQ(timeout, K_NO_WAIT)) { \
      ticktrail_received(event, TICKTRAIL_FAILED);                   \
    }                                                                \
  } while (0)

/* Timers and work queues. */

#undef sys_port_trace_k_timer_init
#define sys_port_trace_k_timer_init(timer) ticktrail_zephyr_created(TICKTRAIL_TIMER, timer, NULL, 0)
#undef sys_port_trace_k_timer_start
#define sys_port_trace_k_timer_start(timer, duration, period)                            \
  TICKTRAIL_IF((timer) != &ticktrail_zephyr_timer && !K_TIMEOUT_EQ(duration, K_FOREVER), \
               ticktrail_acted_with(TICKTRAIL_TIMER_STARTED, timer, MAX((period).ticks, 0)))
#undef sys_port_trace_k_timer_stop
#define sys_port_trace_k_timer_stop(timer) ticktrail_acted(TICKTRAIL_TIMER_STOPPED, timer)
#undef sys_port_trace_k_timer_status_sync_blocking
#define sys_port_trace_k_timer_status_sync_blocking(timer, timeout) \
  ticktrail_zephyr_will_wait(&(timer)->wait_q, timer)

#undef sys_port_trace_k_work_queue_start_enter
#define sys_port_trace_k_work_queue_start_enter(queue) \
  ticktrail_zephyr_created(TICKTRAIL_OTHER, &(queue)->notifyq, "work items", 0)

/* No hook surrounds the calls `timer->expiry_fn(timer)` and `handler(work)`, so in those two files
 * the names are macros. */
#if defined(TICKTRAIL_IN_TIMER_C) && defined(CONFIG_TRACING_TIMER)
#define expiry_fn(timer) expiry_fn ? ticktrail_zephyr_run_timer(timer) : (void)0
#endif
#if defined(TICKTRAIL_IN_WORK_C) && defined(CONFIG_TRACING_WORK)
#define handler(work) ticktrail_zephyr_run_work(handler, work)
#endif

/* Memory. The hooks of k_heap lack sizes and blocks, so heaps.c records those. */

#undef sys_port_trace_k_heap_init
#define sys_port_trace_k_heap_init(heap) ticktrail_zephyr_created(TICKTRAIL_HEAP, heap, NULL, 0)
#undef sys_port_trace_k_heap_aligned_alloc_blocking
#define sys_port_trace_k_heap_aligned_alloc_blocking(heap, timeout) \
  ticktrail_zephyr_will_wait(&(heap)->wait_q, heap)
#undef sys_port_trace_k_heap_alloc_helper_blocking
#define sys_port_trace_k_heap_alloc_helper_blocking sys_port_trace_k_heap_aligned_alloc_blocking

#if TICKTRAIL_ZEPHYR_VERSION >= 305
#define TICKTRAIL_BLOCK_SIZE(slab) (slab)->info.block_size
#else
#define TICKTRAIL_BLOCK_SIZE(slab) (slab)->block_size
#endif
#undef sys_port_trace_k_mem_slab_init
#define sys_port_trace_k_mem_slab_init(slab, result) \
  ticktrail_zephyr_created(TICKTRAIL_HEAP, slab, NULL, 0)
#undef sys_port_trace_k_mem_slab_alloc_exit
#define sys_port_trace_k_mem_slab_alloc_exit(slab, timeout, result) \
  ticktrail_allocated(slab, (result) == 0 ? *mem : NULL, TICKTRAIL_BLOCK_SIZE(slab))
/* Until during the development of 3.5, `mem` pointed to the block's address. */
#undef sys_port_trace_k_mem_slab_free_enter
#define sys_port_trace_k_mem_slab_free_enter(slab) \
  ticktrail_freed(slab, _Generic(mem, void** : *(void**)mem, default : mem))

#endif
