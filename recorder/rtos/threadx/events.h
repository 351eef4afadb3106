/* Turns the points of ThreadX's own event trace into hooks.
 *
 * A hook is a macro that expands inside one of the kernel's functions, with interrupts masked, and
 * reads that function's variables. It fires before the function has done anything. So it records
 * only what is already certain; how a wait ends is recorded as the thread is woken, in threads.h.
 */
#ifndef TICKTRAIL_RTOS_THREADX_EVENTS_H
#define TICKTRAIL_RTOS_THREADX_EVENTS_H

#include "../../include/ticktrail/hooks.h"

#ifndef TX_ENABLE_EVENT_TRACE
#define TX_ENABLE_EVENT_TRACE
#endif

/* The event TX_TRACE_X runs TICKTRAIL_ON_TX_TRACE_X, if that is defined as a
 * TICKTRAIL_THREADX_HOOK: the comma in that moves its statements to the second place. */
#define TX_TRACE_IN_LINE_INSERT(event, a, b, c, d, filter)                  \
  {                                                                         \
    if (0) (void)(a), (void)(b), (void)(c), (void)(d);                      \
    TICKTRAIL_THREADX_SECOND(TICKTRAIL_ON_##event(a, b, c, d), (void)0, ~); \
  }
#define TICKTRAIL_THREADX_HOOK(statements) \
  ~, { statements; }
#define TICKTRAIL_THREADX_SECOND(...) TICKTRAIL_THREADX_SECOND_OF(__VA_ARGS__)
#define TICKTRAIL_THREADX_SECOND_OF(first, second, ...) second

/* In a service that cannot be done at once: whether the kernel will let the caller wait. */
#define TICKTRAIL_THREADX_WILL_WAIT() (wait_option != TX_NO_WAIT && _tx_thread_preempt_disable == 0)

struct ticktrail_threadx_state {
  void* measured;     /* The thread whose stack was measured last, or NULL. */
  bool names_pending; /* Something was created before the recorder started. */
  uint8_t tick_depth; /* SysTick's handler may announce itself, and then call the tick that does. */
};
TICKTRAIL_EXTERN struct ticktrail_threadx_state ticktrail_threadx;

/* What is created before the start waits in the kernel's lists; see execution.h. */
TICKTRAIL_API void ticktrail_threadx_created(enum ticktrail_object kind, const void* object,
                                             const char* name, int32_t value);

/* Each passes `call` an object's kind, address, name, and priority or capacity. */
#define TICKTRAIL_THREADX_THREAD(call, it) \
  call(TICKTRAIL_TASK, it, (it)->tx_thread_name, (int32_t)(it)->tx_thread_priority)
#define TICKTRAIL_THREADX_SEMAPHORE(call, it) \
  call(TICKTRAIL_SEMAPHORE, it, (it)->tx_semaphore_name, 0)
#define TICKTRAIL_THREADX_QUEUE(call, it) \
  call(TICKTRAIL_QUEUE, it, (it)->tx_queue_name, (int32_t)(it)->tx_queue_capacity)
#define TICKTRAIL_THREADX_MUTEX(call, it) call(TICKTRAIL_MUTEX, it, (it)->tx_mutex_name, 0)
#define TICKTRAIL_THREADX_EVENT_FLAGS_GROUP(call, it) \
  call(TICKTRAIL_EVENT_GROUP, it, (it)->tx_event_flags_group_name, 0)
#define TICKTRAIL_THREADX_TIMER(call, it) call(TICKTRAIL_TIMER, it, (it)->tx_timer_name, 0)
#define TICKTRAIL_THREADX_BYTE_POOL(call, it) call(TICKTRAIL_HEAP, it, (it)->tx_byte_pool_name, 0)
#define TICKTRAIL_THREADX_BLOCK_POOL(call, it) call(TICKTRAIL_HEAP, it, (it)->tx_block_pool_name, 0)
#define TICKTRAIL_THREADX_CREATED(type, it) \
  TICKTRAIL_THREADX_HOOK(TICKTRAIL_THREADX_##type(ticktrail_threadx_created, it))

#endif
