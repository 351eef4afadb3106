/* Fires the hooks of waits and timers as ThreadX does. */
#include "trace_link.h"
#include "tx_api.h"

static uint32_t memory[1024];
static TX_THREAD giver, waiter;
static TX_SEMAPHORE bell;
static TX_QUEUE jobs;
static uint32_t spi, flags, bytes, beat;

static void resume(TX_THREAD* thread) {
  const void* entry_ptr = thread;
  TX_TRACE_IN_LINE_INSERT(TX_TRACE_THREAD_RESUME, thread, thread->tx_thread_state, entry_ptr, 0, 0)
}

static void end_wait(UINT state, void* object, UINT status) {
  waiter.tx_thread_state = state;
  waiter.tx_thread_suspend_control_block = object;
  waiter.tx_thread_suspend_status = status;
  resume(&waiter);
}

static void get(TX_SEMAPHORE* semaphore) {
  TX_TRACE_IN_LINE_INSERT(TX_TRACE_SEMAPHORE_GET, semaphore, 1, semaphore->tx_semaphore_count, 0, 0)
}

static void first(ULONG input) { TRAIL_LOG("first %lu", input); }
static void second(ULONG input) { TRAIL_LOG("second %lu", input); }
static void third(ULONG input) { TRAIL_LOG("third %lu", input); }

static void expire(ticktrail_threadx_callback callback) {
  static const void* const expired = &beat + 1;
  ticktrail_threadx_wrap(callback, (const void*)&expired, sizeof beat)(7);
}

int main(void) {
  ticktrail_start(memory, sizeof memory, TICKTRAIL_STREAM, BOARD_HZ);
  ticktrail_threadx_created(TICKTRAIL_TASK, &giver, "giver", 2);
  ticktrail_threadx_created(TICKTRAIL_TASK, &waiter, "waiter", 1);
  ticktrail_threadx_created(TICKTRAIL_SEMAPHORE, &bell, "bell", 0);
  ticktrail_threadx_created(TICKTRAIL_QUEUE, &jobs, "jobs", 2);
  ticktrail_threadx_created(TICKTRAIL_MUTEX, &spi, "spi", 0);
  ticktrail_threadx_created(TICKTRAIL_EVENT_GROUP, &flags, "flags", 0);
  ticktrail_threadx_created(TICKTRAIL_HEAP, &bytes, "bytes", 0);
  ticktrail_threadx_created(TICKTRAIL_TIMER, &beat, "beat", 0);
  ticktrail_task_switched(&giver, TICKTRAIL_PREEMPTED, NULL);

  get(&bell);
  end_wait(TX_SEMAPHORE_SUSP, &bell, TX_NO_INSTANCE);
  end_wait(TX_SEMAPHORE_SUSP, &bell, TX_DELETED);
  end_wait(TX_SEMAPHORE_SUSP, &bell, TX_SUCCESS);
  bell.tx_semaphore_count = 1;
  end_wait(TX_SEMAPHORE_SUSP, &bell, TX_SUCCESS);
  get(&bell);

  waiter.tx_thread_suspend_info = TICKTRAIL_THREADX_SENDS;
  jobs.tx_queue_enqueued = 2;
  end_wait(TX_QUEUE_SUSP, &jobs, TX_SUCCESS);
  end_wait(TX_MUTEX_SUSP, &spi, TX_DELETED);
  end_wait(TX_MUTEX_SUSP, &spi, TX_SUCCESS);

  static ULONG result = 0x34;
  waiter.tx_thread_additional_suspend_info = &result;
  waiter.tx_thread_suspend_info = 0x18;
  end_wait(TX_EVENT_FLAG, &flags, TX_SUCCESS);
  end_wait(TX_BYTE_MEMORY, &bytes, TX_DELETED);

  expire(first);
  expire(second);
  expire(third);
  expire(first);
  ticktrail_stop();
  send_trace();
  return 0;
}
