/* Puts the text of printk, stdout and the log in the trace. */
#include <zephyr/init.h>

#include "support.h"

/* Older kernels declare these in no header. */
void __printk_hook_install(int (*hook)(int));
void __stdout_hook_install(int (*hook)(int));

/* Text comes a character at a time, and a record for each would fill the trace. */
static int print(int character) {
  static struct k_spinlock lock;
  static char text[32];
  static size_t length;
  const k_spinlock_key_t key = k_spin_lock(&lock);
  text[length++] = (char)character;
  if (character == '\n' || length == sizeof text) {
    ticktrail_print(text, length);
    length = 0;
  }
  k_spin_unlock(&lock, key);
  return character;
}

static int take_console(void) {
  if (IS_ENABLED(CONFIG_PRINTK)) __printk_hook_install(print);
  if (IS_ENABLED(CONFIG_STDOUT_CONSOLE)) __stdout_hook_install(print);
  return 0;
}
/* After the console's driver, which installs its own hooks. */
SYS_INIT_NAMED(ticktrail_take_console, take_console, POST_KERNEL, 99);

#ifdef CONFIG_LOG_OUTPUT
#include <zephyr/logging/log_backend.h>
#include <zephyr/logging/log_output.h>

static int write_log(uint8_t* bytes, size_t size, void* context) {
  ARG_UNUSED(context);
  for (size_t index = 0; index < size; ++index) print(bytes[index]);
  return (int)size;
}
static uint8_t log_buffer[1];
LOG_OUTPUT_DEFINE(ticktrail_log_output, write_log, log_buffer, sizeof log_buffer);

static void process(const struct log_backend* backend, union log_msg_generic* message) {
  ARG_UNUSED(backend);
  log_output_msg_process(&ticktrail_log_output, &message->log,
                         LOG_OUTPUT_FLAG_LEVEL | LOG_OUTPUT_FLAG_CRLF_LFONLY |
                             LOG_OUTPUT_FLAG_TIMESTAMP | LOG_OUTPUT_FLAG_FORMAT_TIMESTAMP);
}

static void dropped(const struct log_backend* backend, uint32_t count) {
  ARG_UNUSED(backend);
  log_output_dropped_process(&ticktrail_log_output, count);
}

/* Nothing changes: the recorder works in any context. */
static void panic(const struct log_backend* backend) { ARG_UNUSED(backend); }

static const struct log_backend_api log_api = {
    .process = process, .dropped = dropped, .panic = panic};
LOG_BACKEND_DEFINE(ticktrail_log_backend, log_api, true);
#endif
