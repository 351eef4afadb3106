/* What a FreeRTOS application can call. Include this where you would include task.h, and not in
 * FreeRTOSConfig.h. It is all inline, so that the recorder's sources need no kernel header. */
#ifndef TICKTRAIL_FREERTOS_API_H
#define TICKTRAIL_FREERTOS_API_H

#ifdef ESP_PLATFORM
#include <freertos/FreeRTOS.h>
#include <freertos/task.h>

#include "../../rtos/freertos/state.h" /* Only the kernel's own sources have the hooks. */
#else
#include <FreeRTOS.h>
#include <task.h>
#ifndef TICKTRAIL_FREERTOS_H
#error "ticktrail: add #include <ticktrail/freertos.h> to FreeRTOSConfig.h"
#endif
#endif

#include "sender.h"

/* The sender task's stack, in the kernel's words, which in ESP-IDF are bytes. The write function
 * runs on it. */
#if !defined(TICKTRAIL_FREERTOS_SENDER_STACK) && defined(ESP_PLATFORM)
#define TICKTRAIL_FREERTOS_SENDER_STACK (configMINIMAL_STACK_SIZE + 2048)
#elif !defined(TICKTRAIL_FREERTOS_SENDER_STACK)
#define TICKTRAIL_FREERTOS_SENDER_STACK (configMINIMAL_STACK_SIZE + 512 / sizeof(StackType_t))
#endif

/* The longest that the sender sleeps. The trace's memory must hold the events of that time. */
#ifndef TICKTRAIL_FREERTOS_SENDER_MS
#define TICKTRAIL_FREERTOS_SENDER_MS 20
#endif

/* Starts a task called "ticktrail" that passes the trace to `write`, and packs a long history.
 * Nothing else may then call ticktrail_read or ticktrail_pack. Call it once, before or after the
 * scheduler starts. The task is static if the kernel allows that; otherwise this returns false if
 * the heap has no room. */
TICKTRAIL_HELPER bool ticktrail_freertos_start_sender(ticktrail_write write, UBaseType_t priority);

/* Records only the families in `on`, a set of ticktrail_family. Call it from a task or from main.
 * A change is a gap of no length in the trace, so that nothing is paired across it. */
TICKTRAIL_HELPER void ticktrail_freertos_set_families(uint32_t on);

#if TICKTRAIL_ENABLED

static inline TICKTRAIL_UNTRACED void ticktrail_freertos_pause(uint32_t ticks) {
  if (ticks == 0) {
    taskYIELD();
  } else {
    vTaskDelay((TickType_t)ticks);
  }
}

static inline TICKTRAIL_UNTRACED void ticktrail_freertos_send(void* write) {
  ticktrail_run_sender(*(ticktrail_write*)write, ticktrail_freertos_pause,
                       (uint32_t)pdMS_TO_TICKS(TICKTRAIL_FREERTOS_SENDER_MS));
}

TICKTRAIL_HELPER bool ticktrail_freertos_start_sender(ticktrail_write write, UBaseType_t priority) {
  static ticktrail_write kept; /* ISO C cannot pass a function as a task's void* argument. */
#if configSUPPORT_STATIC_ALLOCATION
  static StackType_t stack[TICKTRAIL_FREERTOS_SENDER_STACK];
  static StaticTask_t task;
  if (ticktrail_lacks_access()) return false;
  kept = write;
#if defined(ESP_PLATFORM) && defined(TICKTRAIL_FREERTOS_SENDER_CORE)
  return xTaskCreateStaticPinnedToCore(ticktrail_freertos_send, "ticktrail", sizeof stack, &kept,
                                       priority, stack, &task,
                                       TICKTRAIL_FREERTOS_SENDER_CORE) != NULL;
#else
  return xTaskCreateStatic(ticktrail_freertos_send, "ticktrail", TICKTRAIL_FREERTOS_SENDER_STACK,
                           &kept, priority | portPRIVILEGE_BIT, stack, &task) != NULL;
#endif
#else
  if (ticktrail_lacks_access()) return false;
  kept = write;
  return xTaskCreate(ticktrail_freertos_send, "ticktrail", TICKTRAIL_FREERTOS_SENDER_STACK, &kept,
                     priority | portPRIVILEGE_BIT, NULL) == pdPASS;
#endif
}

/* No hook may come between the change and its record. Before the scheduler starts none can, and a
 * critical section would leave interrupts masked. */
TICKTRAIL_HELPER void ticktrail_freertos_set_families(uint32_t on) {
  if (ticktrail_lacks_access()) return;
  if (!ticktrail_freertos.scheduling) {
    ticktrail_freertos_switch_families(on);
    return;
  }
#ifdef ESP_PLATFORM
  static portMUX_TYPE lock = portMUX_INITIALIZER_UNLOCKED;
  taskENTER_CRITICAL(&lock);
  ticktrail_freertos_switch_families(on);
  taskEXIT_CRITICAL(&lock);
#else
  taskENTER_CRITICAL();
  ticktrail_freertos_switch_families(on);
  taskEXIT_CRITICAL();
#endif
}

#else

TICKTRAIL_HELPER bool ticktrail_freertos_start_sender(ticktrail_write write, UBaseType_t priority) {
  (void)write, (void)priority;
  return true;
}
TICKTRAIL_HELPER void ticktrail_freertos_set_families(uint32_t on) { (void)on; }

#endif
#endif
