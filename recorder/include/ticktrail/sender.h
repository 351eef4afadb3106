/* The loop of a sender task, for any kernel. */
#ifndef TICKTRAIL_SENDER_H
#define TICKTRAIL_SENDER_H

#include "ticktrail.h"

/* Sends all `size` bytes, at most 256, and may block. They are overwritten once it returns. */
typedef void (*ticktrail_write)(const uint8_t* bytes, size_t size);

/* Passes the trace to `write` for ever, and packs a long history. `pause` sleeps for that many of
 * the kernel's ticks, `longest_pause` at most, and yields for 0.
 *
 * Each wake-up adds three events to the trace, so the task sleeps for about as long as it takes to
 * fill one write: half as long after a busy spell, and twice as long after a quiet one. */
TICKTRAIL_HELPER void ticktrail_run_sender(ticktrail_write write, void (*pause)(uint32_t ticks),
                                           uint32_t longest_pause) {
  static uint32_t buffer[64]; /* Aligned, for DMA and for a fast copy. */
  uint32_t ticks = 1;
  for (;;) {
    pause(ticks); /* Also at the start, since the clock may be unknown until the first tick. */
    size_t sent = ticktrail_pack();
    size_t size;
    while ((size = ticktrail_read(buffer, sizeof buffer)) != 0) {
      write((const uint8_t*)buffer, size);
      sent += size;
      pause(0); /* On a slow link this loop does not end. */
    }
    if (sent > sizeof buffer) ticks /= 2;
    if (sent < sizeof buffer / 4) ticks *= 2;
    if (ticks > longest_pause) ticks = longest_pause;
    if (ticks == 0) ticks = 1;
  }
}

#endif
