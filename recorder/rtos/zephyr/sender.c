/* The ticktrail thread. It sends the trace, packs a long history and measures stacks. */
#include <ticktrail/sender.h>

#include "support.h"

#define PRIORITY MIN(CONFIG_TICKTRAIL_THREAD_PRIORITY, K_LOWEST_APPLICATION_THREAD_PRIO)

BUILD_ASSERT(PRIORITY >= 0 || !IS_ENABLED(CONFIG_TICKTRAIL_UART),
             "ticktrail: the thread that polls the UART must have a preemptible priority");

/* Yields for 0. */
static void rest(uint32_t milliseconds) {
  if (k_timer_status_get(&ticktrail_zephyr_timer) != 0) ticktrail_zephyr_measure_stack();
  k_msleep((int32_t)milliseconds);
}

#ifdef CONFIG_TICKTRAIL_RAM

static void run(void) {
  for (;;) {
    ticktrail_pack();
    rest(CONFIG_TICKTRAIL_PERIOD_MS);
  }
}

#else

/* What has been read and not yet sent. A flush must finish it, or the host would lose its place. */
static const uint8_t* volatile unsent;
static const uint8_t* volatile unsent_end;

/* False if the link had no room. */
static bool send_some(void) {
  const size_t sent = ticktrail_zephyr_write(unsent, unsent_end - unsent);
  unsent += sent;
  return sent != 0;
}

static void hold(const uint8_t* bytes, size_t size) {
  unsent_end = NULL;
  unsent = bytes;
  unsent_end = bytes + size;
}

static void send(const uint8_t* bytes, size_t size) {
  for (hold(bytes, size); unsent < unsent_end;) {
    if (!send_some()) k_msleep(1);
  }
}

static void run(void) { ticktrail_run_sender(send, rest, CONFIG_TICKTRAIL_PERIOD_MS); }

void ticktrail_zephyr_flush(void) {
  static uint8_t bytes[64];
  ticktrail_stop();
  for (int stalled_ms = 0; stalled_ms < 500;) {
    if (unsent >= unsent_end) hold(bytes, ticktrail_read(bytes, sizeof bytes));
    if (unsent == unsent_end) return;
    stalled_ms = send_some() ? 0 : stalled_ms + 1;
    if (stalled_ms != 0) k_busy_wait(1000);
  }
}

#ifdef CONFIG_TICKTRAIL_FLUSH_ON_HALT
/* In place of the kernel's weak one. The application's fatal error handler has run by now. */
FUNC_NORETURN void arch_system_halt(unsigned int reason) {
  static atomic_t has_flushed; /* The fault may lie in the flush. */
  (void)arch_irq_lock();
  if (atomic_set(&has_flushed, 1) == 0) {
    TRAIL_LOG_ERROR("Zephyr halted: fatal error %u", reason);
    ticktrail_zephyr_flush();
  }
  for (;;) {
  }
}
#endif

#endif

static void enter(void* first, void* second, void* third) {
  ARG_UNUSED(first);
  ARG_UNUSED(second);
  ARG_UNUSED(third);
  run();
}
K_THREAD_DEFINE(ticktrail, CONFIG_TICKTRAIL_THREAD_STACK_SIZE, enter, NULL, NULL, NULL, PRIORITY, 0,
                0);
