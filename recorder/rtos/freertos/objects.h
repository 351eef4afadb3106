/* The hooks for event groups, stream buffers and the heap. */
#ifndef TICKTRAIL_RTOS_FREERTOS_OBJECTS_H
#define TICKTRAIL_RTOS_FREERTOS_OBJECTS_H

#include "state.h"

/* Even with the family compiled out, the switch must know that the task waits. */
#define traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits) \
  ticktrail_freertos_will_wait(TICKTRAIL_FREERTOS_EVENT_GROUPS, group)
#define traceEVENT_GROUP_SYNC_BLOCK(group, set, bits) traceEVENT_GROUP_WAIT_BITS_BLOCK(group, bits)

#if TICKTRAIL_FREERTOS_EVENT_GROUPS
#define traceEVENT_GROUP_CREATE(group) ticktrail_created(TICKTRAIL_EVENT_GROUP, group, NULL, 0)
#define traceEVENT_GROUP_DELETE(group) ticktrail_deleted(group)
/* An interrupt only asks the timer task to set or clear, so its own hooks would count twice. */
#define traceEVENT_GROUP_SET_BITS(group, bits)               \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(EVENT_GROUPS), \
                        ticktrail_acted_with(TICKTRAIL_BITS_SET, group, (uint32_t)(bits)))
/* xEventGroupGetBits clears no bits. */
#define traceEVENT_GROUP_CLEAR_BITS(group, bits)                            \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(EVENT_GROUPS) && (bits) != 0, \
                        ticktrail_acted_with(TICKTRAIL_BITS_CLEARED, group, (uint32_t)(bits)))
#define traceEVENT_GROUP_WAIT_BITS_END(group, bits, timed_out)                         \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(EVENT_GROUPS), {                         \
    if ((timed_out) == pdFALSE) {                                                      \
      ticktrail_acted_with(TICKTRAIL_BITS_SEEN, group, (uint32_t)(uxReturn & (bits))); \
    } else if (xTicksToWait != 0) {                                                    \
      ticktrail_received(group, TICKTRAIL_FAILED);                                     \
    }                                                                                  \
  })
#define traceEVENT_GROUP_SYNC_END(group, set, bits, timed_out) \
  traceEVENT_GROUP_WAIT_BITS_END(group, bits, timed_out)
#endif

#if TICKTRAIL_FREERTOS_STREAM_BUFFERS
/* Another task may overwrite this before the wait begins. The wait is then shown as one for a
 * notification, which it also is. The last line catches a task that came between the stores. */
TICKTRAIL_HOOK void ticktrail_freertos_will_wait_for_stream(const void* buffer) {
  const uint32_t core = TICKTRAIL_THIS_CORE;
  struct ticktrail_freertos_stream* const stream = &ticktrail_freertos.streams[core];
  stream->task = 0;
  stream->buffer = buffer;
  stream->task = ticktrail_tasks.running[core];
  if (stream->buffer != buffer) stream->task = 0;
}

#define traceSTREAM_BUFFER_CREATE(buffer, type) \
  ticktrail_created(TICKTRAIL_STREAM_BUFFER, buffer, NULL, (int32_t)(buffer)->xLength - 1)
#define traceSTREAM_BUFFER_DELETE(buffer) ticktrail_deleted(buffer)
#define traceSTREAM_BUFFER_RESET(buffer)                       \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(STREAM_BUFFERS), \
                        ticktrail_acted(TICKTRAIL_RESET, buffer))
#define traceSTREAM_BUFFER_RESET_FROM_ISR(buffer) traceSTREAM_BUFFER_RESET(buffer)
#define traceBLOCKING_ON_STREAM_BUFFER_SEND(buffer) ticktrail_freertos_will_wait_for_stream(buffer)
#define traceBLOCKING_ON_STREAM_BUFFER_RECEIVE(buffer) \
  ticktrail_freertos_will_wait_for_stream(buffer)
/* An interrupt's hooks also fire when no bytes could be moved. */
#define traceSTREAM_BUFFER_SEND(buffer, bytes) \
  TICKTRAIL_FREERTOS_IF(                       \
      TICKTRAIL_FREERTOS_ON(STREAM_BUFFERS),   \
      ticktrail_sent(buffer, (bytes) != 0 ? prvBytesInBuffer(buffer) : TICKTRAIL_FAILED))
#define traceSTREAM_BUFFER_SEND_FROM_ISR(buffer, bytes) traceSTREAM_BUFFER_SEND(buffer, bytes)
#define traceSTREAM_BUFFER_SEND_FAILED(buffer)                 \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(STREAM_BUFFERS), \
                        ticktrail_sent(buffer, TICKTRAIL_FAILED))
#define traceSTREAM_BUFFER_RECEIVE(buffer, bytes)                              \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(STREAM_BUFFERS) && (bytes) != 0, \
                        ticktrail_received(buffer, prvBytesInBuffer(buffer)))
#define traceSTREAM_BUFFER_RECEIVE_FROM_ISR(buffer, bytes) traceSTREAM_BUFFER_RECEIVE(buffer, bytes)
#define traceSTREAM_BUFFER_RECEIVE_FAILED(buffer)                                   \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(STREAM_BUFFERS) && xTicksToWait != 0, \
                        ticktrail_received(buffer, TICKTRAIL_FAILED))
#endif

#if TICKTRAIL_FREERTOS_HEAP
#define traceMALLOC(block, size) \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(HEAP), ticktrail_allocated(NULL, block, size))
#define traceFREE(block, size) \
  TICKTRAIL_FREERTOS_IF(TICKTRAIL_FREERTOS_ON(HEAP), ticktrail_freed(NULL, block))
#endif

#endif
