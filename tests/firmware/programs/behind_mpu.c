/* Makes every call in a task that the MPU allows only the flash and its own stack. */
#include "trace_link.h"

#define UNTRACED __attribute__((no_instrument_function))

static uint32_t memory[2048];
static uint32_t stack[512] __attribute__((aligned(2048)));
static int object;

enum request { RECORD, RAISE, FINISH };

UNTRACED static uint32_t call_kernel(enum request request, uint32_t tag, const uint32_t* words) {
  register uint32_t r0 __asm("r0") = request;
  register uint32_t r1 __asm("r1") = tag;
  register const uint32_t* r2 __asm("r2") = words;
  __asm volatile("svc 0" : "+r"(r0) : "r"(r1), "r"(r2) : "memory");
  return r0;
}

UNTRACED static void set_control(uint32_t value) {
  __asm volatile("msr control, %0\nisb" ::"r"(value) : "memory");
}

#if TICKTRAIL_SYSTEM_CALL
uint32_t ticktrail_system_call(uint32_t tag, const uint32_t* words) {
  return call_kernel(RECORD, tag, words);
}
#endif

UNTRACED void SVC_Handler(void) {
  uint32_t* frame;
  __asm volatile("mrs %0, psp" : "=r"(frame));
  if (frame[0] == RAISE) set_control(2);
#if TICKTRAIL_SYSTEM_CALL
  if (frame[0] == RECORD) {
    frame[0] = ticktrail_record_untrusted(frame[1], (const uint32_t*)frame[2]);
    return;
  }
#endif
  if (frame[0] != FINISH) return;
  TRAIL_MARK("after");
  ticktrail_stop();
  send_trace();
  board_exit((int)frame[1]);
}

UNTRACED void board_tick_handler(void) { ticktrail_tick(); }

static void trace_points(void) {
  TRAIL_ZONE("zone");
  TRAIL_ZONE_ARGS("arguments", 1, 2, 3);
  TRAIL_ZONE_WITHIN("deadline", 100000);
  TRAIL_ZONE_IN(1, "on");
  TRAIL_ZONE_IN(2, "off");
  TRAIL_MARK("mark");
  TRAIL_COUNTER("counter", 7);
  TRAIL_STATE("machine", "state");
  TRAIL_LOG("log %d %d", 1, 2);
  TRAIL_LOG("log %s", "text");
  TRAIL_ASYNC_BEGIN("async", 1);
  TRAIL_ASYNC_END("async", 1);
  TRAIL_FLOW_BEGIN("flow", 1);
  TRAIL_FLOW_END("flow", 1);
  TRAIL_TRIGGER("trigger");
  ticktrail_print("printed\n", 8);
  ticktrail_lock_taken(&object);
  ticktrail_lock_given(&object);
  ticktrail_sent(memory, 1);
  ticktrail_allocated(NULL, stack, 8);
  ticktrail_freed(NULL, stack);
}

/* Seven records that a task may not make. */
UNTRACED static void forgeries(void) {
  TRAIL_IRQ();
  ticktrail_task_ready(&object);
  ticktrail_task_priority(&object, 1);
  ticktrail_record2(TICKTRAIL_TAG(TICKTRAIL_RECORD_SWITCH, 2), 0, 0);
  ticktrail_record0(TICKTRAIL_TAG(TICKTRAIL_RECORD_LOCK, 0));
  ticktrail_record(TICKTRAIL_TAG(TICKTRAIL_RECORD_SYNC, 7), stack);
}

/* True if any of them claims to have done something. */
UNTRACED static bool other_calls(void) {
  uint8_t bytes[16];
  ticktrail_created(TICKTRAIL_QUEUE, &object, "queue", 1);
  ticktrail_existed(TICKTRAIL_QUEUE, &object, "queue", 1);
  ticktrail_named(&object, "name");
  ticktrail_deleted(&object);
  ticktrail_task_switched(&object, TICKTRAIL_BLOCKED, NULL);
  ticktrail_task_stack(&object, 1);
  ticktrail_stack_switched(stack, stack + 1);
  ticktrail_choose_stack(&object, stack, 0);
  ticktrail_forget_stack(&object);
  ticktrail_has_unprivileged_tasks();
  ticktrail_kernel_starting();
  ticktrail_kernel_tick();
  ticktrail_kernel_sleep_begin(0, 1, 1);
  ticktrail_kernel_stepped(1);
  ticktrail_kernel_sleep_end(1);
  ticktrail_tick();
  ticktrail_set_clock_rate(1);
  ticktrail_sleep_end(ticktrail_sleep_begin(), 1000000, 0);
  ticktrail_set_categories(0);
  ticktrail_resume();
  ticktrail_stop();
  return ticktrail_start(memory, sizeof memory, TICKTRAIL_SNAPSHOTS, BOARD_HZ) ||
         ticktrail_read(bytes, sizeof bytes) != 0 || ticktrail_pack() != 0 ||
         ticktrail_recover(memory, sizeof memory) || ticktrail_watch_task(&object, 1) ||
         ticktrail_trace_all_interrupts() || ticktrail_has_started() || ticktrail_measure_stack();
}

UNTRACED static void task(void) {
  {
    TRAIL_ZONE_WITHIN("loses privilege", 100000);
    set_control(3);
  }
  {
    TRAIL_ZONE_WITHIN("gains privilege", 100000);
    call_kernel(RAISE, 0, NULL);
  }
  set_control(3);
#ifdef TOUCHES_RAM
  *(volatile int*)&object = 1;
#endif
  trace_points();
  forgeries();
  call_kernel(FINISH, other_calls(), NULL);
}

UNTRACED static void open_region(uint32_t number, uintptr_t address, uint32_t size_bits) {
  REGISTER(0xE000ED9C) = address | 16 | number;
  REGISTER(0xE000EDA0) = 3u << 24 | (size_bits - 1) << 1 | 1;
}

UNTRACED int main(void) {
  board_start_ticks(25000);
  ticktrail_start(memory, sizeof memory, TICKTRAIL_STREAM, BOARD_HZ);
  ticktrail_set_categories(~(1u << 2));
  __asm volatile("wfi");
  TRAIL_MARK("before");
  open_region(0, 0, 22);
  open_region(1, (uintptr_t)stack, 11);
  REGISTER(0xE000ED94) = 5; /* On, and privileged code can reach everything. */
  __asm volatile("msr psp, %0\nmsr control, %1\nisb\nbx %2" ::"r"(stack + 512), "r"(2), "r"(task)
                 : "memory");
  return 1;
}
