/* As much of ThreadX's header as the hooks for waits and timers, and the sender, need. */
#pragma once

#include <ticktrail/threadx.h>

typedef char CHAR;
typedef unsigned int UINT;
typedef unsigned long ULONG;

enum { TX_FALSE, TX_TRUE };
enum { TX_SUCCESS = 0, TX_DELETED = 1, TX_NO_INSTANCE = 13 };
enum { TX_NO_WAIT = 0, TX_NO_TIME_SLICE = 0, TX_AUTO_START = 1 };
enum { TX_MAX_PRIORITIES = 32, TX_TIMER_TICKS_PER_SECOND = 100 };
enum {
  TX_READY = 0,
  TX_SUSPENDED = 3,
  TX_QUEUE_SUSP = 5,
  TX_SEMAPHORE_SUSP = 6,
  TX_EVENT_FLAG = 7,
  TX_BLOCK_MEMORY = 8,
  TX_BYTE_MEMORY = 9,
  TX_MUTEX_SUSP = 13,
  TX_PRIORITY_CHANGE = 14
};

typedef struct {
  UINT tx_thread_state, tx_thread_priority, tx_thread_delayed_suspend;
  UINT tx_thread_suspend_status, tx_thread_suspend_option;
  ULONG tx_thread_suspend_info;
  void *tx_thread_suspend_control_block, *tx_thread_additional_suspend_info;
} TX_THREAD;
typedef struct {
  ULONG tx_semaphore_count;
} TX_SEMAPHORE;
typedef struct {
  UINT tx_queue_enqueued;
} TX_QUEUE;
typedef struct {
  UINT tx_block_pool_block_size;
} TX_BLOCK_POOL;

UINT tx_thread_create(TX_THREAD* thread, CHAR* name, void (*entry)(ULONG), ULONG input, void* stack,
                      ULONG stack_size, UINT priority, UINT threshold, ULONG slice, UINT starts);
UINT tx_thread_sleep(ULONG ticks);
void tx_thread_relinquish(void);
