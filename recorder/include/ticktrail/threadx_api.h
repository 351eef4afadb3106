/* What a ThreadX application can call. Include this where you would include tx_api.h, and not in
 * tx_user.h. It is all inline, so that the recorder's sources need no kernel header. */
#ifndef TICKTRAIL_THREADX_API_H
#define TICKTRAIL_THREADX_API_H

#include <tx_api.h>

#include "sender.h"

#ifndef TICKTRAIL_THREADX_H
#error \
    "ticktrail: add #include <ticktrail/threadx.h> to tx_user.h, and define TX_INCLUDE_USER_DEFINE_FILE"
#endif

/* The sender thread's stack, in bytes. The write function runs on it. */
#ifndef TICKTRAIL_THREADX_SENDER_STACK
#define TICKTRAIL_THREADX_SENDER_STACK 1024
#endif

/* The longest that the sender sleeps. The trace's memory must hold the events of that time. */
#ifndef TICKTRAIL_THREADX_SENDER_MS
#define TICKTRAIL_THREADX_SENDER_MS 20
#endif

/* Starts a thread called "ticktrail" that passes the trace to `write`, and packs a long history.
 * Nothing else may then call ticktrail_read or ticktrail_pack. Call it once, from
 * tx_application_define or a thread. Returns what tx_thread_create does. */
TICKTRAIL_HELPER UINT ticktrail_threadx_start_sender(ticktrail_write write, UINT priority);

#if TICKTRAIL_ENABLED

static inline TICKTRAIL_UNTRACED void ticktrail_threadx_pause(uint32_t ticks) {
  if (ticks == 0) {
    tx_thread_relinquish();
  } else {
    (void)tx_thread_sleep(ticks);
  }
}

static inline TICKTRAIL_UNTRACED void ticktrail_threadx_send(ULONG write) {
  ticktrail_run_sender((ticktrail_write)write, ticktrail_threadx_pause,
                       TICKTRAIL_THREADX_SENDER_MS * TX_TIMER_TICKS_PER_SECOND / 1000);
}

TICKTRAIL_HELPER UINT ticktrail_threadx_start_sender(ticktrail_write write, UINT priority) {
  static uint64_t stack[TICKTRAIL_THREADX_SENDER_STACK / 8];
  static TX_THREAD thread;
  static CHAR name[] = "ticktrail";
  return tx_thread_create(&thread, name, ticktrail_threadx_send, (ULONG)write, stack, sizeof stack,
                          priority, priority, TX_NO_TIME_SLICE, TX_AUTO_START);
}

#else

TICKTRAIL_HELPER UINT ticktrail_threadx_start_sender(ticktrail_write write, UINT priority) {
  (void)write, (void)priority;
  return TX_SUCCESS;
}

#endif
#endif
