/* The link through a channel of SEGGER RTT. */
#include <SEGGER_RTT.h>

#include "support.h"

BUILD_ASSERT(CONFIG_TICKTRAIL_RTT_CHANNEL > 0 &&
                 CONFIG_TICKTRAIL_RTT_CHANNEL < CONFIG_SEGGER_RTT_MAX_NUM_UP_BUFFERS,
             "ticktrail: CONFIG_TICKTRAIL_RTT_CHANNEL is an up-buffer other than the terminal's");

size_t ticktrail_zephyr_write(const uint8_t* bytes, size_t size) {
  /* RTT's lock may be a mutex, whose use would be traced. Nothing else writes to this channel. */
  return SEGGER_RTT_WriteNoLock(CONFIG_TICKTRAIL_RTT_CHANNEL, bytes, size);
}

static int open_channel(void) {
  static char buffer[CONFIG_TICKTRAIL_RTT_BUFFER_SIZE];
  return SEGGER_RTT_ConfigUpBuffer(CONFIG_TICKTRAIL_RTT_CHANNEL, "ticktrail", buffer, sizeof buffer,
                                   SEGGER_RTT_MODE_NO_BLOCK_TRIM);
}
SYS_INIT_NAMED(ticktrail_open_rtt, open_channel, POST_KERNEL, 0);
