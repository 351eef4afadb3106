/* What a Zephyr application can call or define, besides ticktrail.h. See docs/zephyr.md. */
#ifndef TICKTRAIL_ZEPHYR_H
#define TICKTRAIL_ZEPHYR_H

#include "ticktrail.h"

/* With CONFIG_TICKTRAIL_OWN_LINK the application defines this, and the ticktrail thread calls it.
 * It sends some of the `size` bytes, at most 256, and returns how many. It may block. After a
 * result of 0 the thread sleeps for a millisecond and offers them again. */
TICKTRAIL_API size_t ticktrail_zephyr_write(const uint8_t* bytes, size_t size);

/* Stops the trace and sends the rest of it. This is for a fatal error handler that does not return:
 * call it with interrupts locked, and do not let the ticktrail thread run again. It gives up on
 * a link that takes nothing for half a second. */
#if TICKTRAIL_ENABLED && !defined(CONFIG_TICKTRAIL_RAM)
TICKTRAIL_API void ticktrail_zephyr_flush(void);
#else
TICKTRAIL_HELPER void ticktrail_zephyr_flush(void) { ticktrail_stop(); }
#endif

#endif
