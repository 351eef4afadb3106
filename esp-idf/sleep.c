/* Records each light sleep, whether the program or the idle task asks for it. The linker sends the
 * calls here. */
#include <esp_sleep.h>
#include <esp_timer.h>
#include <ticktrail/ticktrail.h>

__typeof__(esp_light_sleep_start) __real_esp_light_sleep_start;

/* ESP-IDF adds the sleep to esp_timer, but the recorder reads only 32 bits of that. All that it can
 * miss is whole wraps of 71 minutes, so the slack can be wide. */
enum { kSlackMicroseconds = 60 * 1000 * 1000 };

TICKTRAIL_UNTRACED esp_err_t __wrap_esp_light_sleep_start(void) {
  ticktrail_acted(TICKTRAIL_SLEEP_BEGAN, NULL);
  const uint64_t begin = ticktrail_sleep_begin();
  const int64_t before = esp_timer_get_time();
  const esp_err_t result = __real_esp_light_sleep_start();
  ticktrail_sleep_end(begin, (uint64_t)(esp_timer_get_time() - before), kSlackMicroseconds);
  ticktrail_acted(TICKTRAIL_SLEEP_ENDED, NULL);
  return result;
}
