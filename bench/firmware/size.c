/* One use of each common event. Its size with the recorder less that without is the recorder's. */
#include "trace_link.h"

uint32_t memory[1024];

int main(void) {
  static volatile int value;
  ticktrail_start(memory, sizeof memory, STREAMS ? TICKTRAIL_STREAM : TICKTRAIL_RING, BOARD_HZ);
#ifndef NAMELESS
  ticktrail_task_created(memory, "task", 1);
#endif
  ticktrail_task_switched(memory, TICKTRAIL_PREEMPTED, NULL);
  TRAIL_IRQ();
  TRAIL_ZONE("zone");
  TRAIL_COUNTER("counter", value);
  TRAIL_LOG("%d %d", value, value);
  if (STREAMS) send_trace();
  return (int)*(volatile uint32_t*)memory + value;
}
