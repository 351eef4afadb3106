/* The link through a UART. It polls, since an interrupt for each byte would make more events than
 * the link can carry. */
#include <zephyr/drivers/uart.h>

#include "support.h"

#if DT_HAS_CHOSEN(ticktrail_uart)
#define NODE DT_CHOSEN(ticktrail_uart)
#elif DT_HAS_CHOSEN(zephyr_console)
#define NODE DT_CHOSEN(zephyr_console)
#else
#error "ticktrail: choose a UART in the devicetree, as in 'chosen { ticktrail,uart = &uart1; };'"
#endif

#if !DT_NODE_HAS_STATUS(NODE, okay)
#error "ticktrail: the trace's UART needs 'status = \"okay\";' in the devicetree"
#endif
#ifdef CONFIG_SHELL_BACKEND_SERIAL
BUILD_ASSERT(!DT_SAME_NODE(NODE, DT_CHOSEN(zephyr_shell_uart)),
             "ticktrail: the shell has this UART; choose another as ticktrail,uart");
#endif
BUILD_ASSERT(!IS_ENABLED(CONFIG_TICKTRAIL_SHARES_CONSOLE) || !IS_ENABLED(CONFIG_LOG_BACKEND_UART),
             "ticktrail: remove CONFIG_LOG_BACKEND_UART; the trace carries the log on this UART");

size_t ticktrail_zephyr_write(const uint8_t* bytes, size_t size) {
  const struct device* const uart = DEVICE_DT_GET(NODE);
  ARG_UNUSED(size);
  if (!device_is_ready(uart)) return 0;
  uart_poll_out(uart, bytes[0]);
  return 1;
}
