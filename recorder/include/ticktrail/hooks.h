/* What a scheduler, a lock or an allocator tells the recorder. docs/rtos.md is the guide.
 *
 * A task or object is known by its address. Every hook works in any context; for unprivileged code,
 * see docs/unprivileged.md. */
#ifndef TICKTRAIL_HOOKS_H
#define TICKTRAIL_HOOKS_H

#include "detail/record.h"

/* A kernel's function has many hooks. At -O0 each inlined one would keep slots of its own in that
 * function's frame, and so on every task's stack. A kernel that runs from RAM needs them inlined.
 */
#if !TICKTRAIL_ENABLED || defined(__cplusplus) || defined(__OPTIMIZE__) || \
    defined(TICKTRAIL_RAM_SECTION) || defined(ESP_PLATFORM)
#define TICKTRAIL_HOOK TICKTRAIL_HELPER
#else
#define TICKTRAIL_HOOK static TICKTRAIL_UNTRACED inline
#endif

#if defined(__GNUC__) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "../../ports/cortex_m/interrupt.h"
#elif defined(TICKTRAIL_DISPATCHED_INTERRUPTS)
TICKTRAIL_EXTERN volatile uint32_t TICKTRAIL_DISPATCHED_INTERRUPTS[TICKTRAIL_CORES];
TICKTRAIL_HOOK uint32_t ticktrail_active_interrupt(void) {
  return TICKTRAIL_DISPATCHED_INTERRUPTS[TICKTRAIL_THIS_CORE];
}
#else
TICKTRAIL_HOOK uint32_t ticktrail_active_interrupt(void) { return 0; } /* Not known. */
#endif

TICKTRAIL_FUNCTIONS_BEGIN
/* A lifetime begins. The name is copied, up to 50 bytes, and may be NULL. `value` is a task's
 * priority or a queue's capacity. These three also work before ticktrail_start. */
TICKTRAIL_FUNCTION(void, ticktrail_created(enum ticktrail_object kind, const volatile void* object,
                                           const char* name, int32_t value))
/* Renames it, or names one that was not seen to be created. */
TICKTRAIL_FUNCTION(void, ticktrail_named(const volatile void* object, const char* name))
TICKTRAIL_FUNCTION(void, ticktrail_deleted(const volatile void* object))
TICKTRAIL_FUNCTIONS_END

TICKTRAIL_HOOK void ticktrail_about(unsigned kind, uint32_t operand, const volatile void* object) {
  TICKTRAIL_RECORD_WIDE1(TICKTRAIL_TAG(kind, 1) + operand, TICKTRAIL_ADDRESS(object));
}

/* A new task has not started. It waits to run from its first ticktrail_task_ready. */
TICKTRAIL_HOOK void ticktrail_task_created(const volatile void* task, const char* name,
                                           int32_t priority) {
  ticktrail_created(TICKTRAIL_TASK, task, name, priority);
}

/* Whatever runs now, a task or an interrupt, has woken `task`. */
TICKTRAIL_HOOK void ticktrail_task_ready(const volatile void* task) {
  ticktrail_about(TICKTRAIL_RECORD_READY, 0, task);
}

/* An interrupt, which need not record its entry, or TICKTRAIL_TICK has woken `task`. */
TICKTRAIL_HOOK void ticktrail_task_ready_by(const volatile void* task, uint32_t interrupt) {
  ticktrail_about(TICKTRAIL_RECORD_READY, interrupt, task);
}

/* `next` runs from now on, or nothing if it is NULL. `why` says why the task before it left, and
 * `object` what that one waits for, or NULL. */
TICKTRAIL_HOOK void ticktrail_task_switched(const volatile void* next, enum ticktrail_wait why,
                                            const volatile void* object) {
#if TICKTRAIL_ENABLED
  if (ticktrail_lacks_access()) return;
  ticktrail_tasks.running[TICKTRAIL_THIS_CORE] = ticktrail_handle(next);
#endif
  if (!object) {
    ticktrail_about(TICKTRAIL_RECORD_SWITCH, why, next);
  } else {
    ticktrail_record2(TICKTRAIL_TAG(TICKTRAIL_RECORD_SWITCH, 2) + why, ticktrail_handle(next),
                      ticktrail_handle(object));
  }
}

TICKTRAIL_HOOK void ticktrail_task_suspended(const volatile void* task) {
  ticktrail_about(TICKTRAIL_RECORD_SUSPEND, 0, task);
}

TICKTRAIL_HOOK void ticktrail_task_priority(const volatile void* task, int32_t priority) {
  ticktrail_record2(TICKTRAIL_TAG(TICKTRAIL_RECORD_PRIORITY, 2), ticktrail_handle(task),
                    TICKTRAIL_CAST(uint32_t, priority));
}

TICKTRAIL_HOOK void ticktrail_task_stack(const volatile void* task, uint32_t unused_bytes) {
#if TICKTRAIL_ENABLED && TICKTRAIL_TRIGGERS
  if (ticktrail_lacks_access()) return;
  if (ticktrail_stack_hook) ticktrail_stack_hook(ticktrail_handle(task), unused_bytes);
#endif
  ticktrail_record2(TICKTRAIL_TAG(TICKTRAIL_RECORD_STACK, 2), ticktrail_handle(task), unused_bytes);
}

/* For samples with stacks: what runs from now on has its stack from `start` up to `end`. */
TICKTRAIL_HOOK void ticktrail_stack_switched(const volatile void* start, const volatile void* end) {
#if TICKTRAIL_ENABLED && TICKTRAIL_SAMPLE_STACK_WORDS > 0
  struct ticktrail_stack* stack;
  if (ticktrail_lacks_access()) return;
  stack = &ticktrail_stacks[TICKTRAIL_THIS_CORE];
  stack->end = 0; /* A sample in between must not take one stack's start with another's end. */
  stack->start = TICKTRAIL_ADDRESS(start);
  stack->end = TICKTRAIL_ADDRESS(end);
#else
  (void)start;
  (void)end;
#endif
}

/* The running task has found the lock taken. Its wait ends with `taken` or `abandoned`. */
TICKTRAIL_HOOK void ticktrail_lock_wait(const volatile void* lock) {
  ticktrail_about(TICKTRAIL_RECORD_LOCK, 0, lock);
}
TICKTRAIL_HOOK void ticktrail_lock_taken(const volatile void* lock) {
  ticktrail_about(TICKTRAIL_RECORD_LOCK, 1, lock);
}
TICKTRAIL_HOOK void ticktrail_lock_given(const volatile void* lock) {
  ticktrail_about(TICKTRAIL_RECORD_LOCK, 2, lock);
}
TICKTRAIL_HOOK void ticktrail_lock_abandoned(const volatile void* lock) {
  ticktrail_about(TICKTRAIL_RECORD_LOCK, 3, lock);
}

/* For a queue, a semaphore and their like. `level` is what it holds afterwards, TICKTRAIL_NO_LEVEL
 * or TICKTRAIL_FAILED. A larger level is recorded as TICKTRAIL_NO_LEVEL. */
TICKTRAIL_HOOK uint32_t ticktrail_level(size_t level) {
  return level > TICKTRAIL_FAILED ? TICKTRAIL_NO_LEVEL : TICKTRAIL_OPERAND_MASK & level;
}
TICKTRAIL_HOOK void ticktrail_sent(const volatile void* queue, size_t level) {
  ticktrail_about(TICKTRAIL_RECORD_SENT, ticktrail_level(level), queue);
}
TICKTRAIL_HOOK void ticktrail_received(const volatile void* queue, size_t level) {
  ticktrail_about(TICKTRAIL_RECORD_RECEIVED, ticktrail_level(level), queue);
}

/* For notifications, event groups, timers and the rest of enum ticktrail_action. */
TICKTRAIL_HOOK void ticktrail_acted(enum ticktrail_action action, const volatile void* object) {
  ticktrail_about(TICKTRAIL_RECORD_ACTION, action, object);
}
TICKTRAIL_HOOK void ticktrail_acted_with(enum ticktrail_action action, const volatile void* object,
                                         uint32_t value) {
  TICKTRAIL_RECORD_WIDE2(TICKTRAIL_TAG(TICKTRAIL_RECORD_ACTION, 2) + action,
                         TICKTRAIL_ADDRESS(object), value);
}

/* `heap` is NULL for the main one. A NULL `block` is an allocation that failed. */
TICKTRAIL_HOOK void ticktrail_allocated(const volatile void* heap, const volatile void* block,
                                        size_t size) {
  TICKTRAIL_RECORD_WIDE3(TICKTRAIL_TAG(TICKTRAIL_RECORD_HEAP, 3), TICKTRAIL_ADDRESS(block),
                         TICKTRAIL_ADDRESS(heap), TICKTRAIL_CAST(uint32_t, size + 0ull));
}
TICKTRAIL_HOOK void ticktrail_freed(const volatile void* heap, const volatile void* block) {
  TICKTRAIL_RECORD_WIDE2(TICKTRAIL_TAG(TICKTRAIL_RECORD_HEAP, 2), TICKTRAIL_ADDRESS(block),
                         TICKTRAIL_ADDRESS(heap));
}

/* A kernel may hand a lock, a message or memory to a task that waits for it, or end its wait. These
 * record that as the doing of `task`, though it does not run. Call them after ticktrail_task_ready.
 */
TICKTRAIL_HOOK void ticktrail_about_for(const volatile void* task, unsigned kind, uint32_t operand,
                                        const volatile void* object) {
  ticktrail_record2(TICKTRAIL_TAG(kind, 2) + operand, ticktrail_handle(object),
                    ticktrail_handle(task));
}
TICKTRAIL_HOOK void ticktrail_lock_taken_for(const volatile void* task, const volatile void* lock) {
  ticktrail_about_for(task, TICKTRAIL_RECORD_LOCK, 1, lock);
}
TICKTRAIL_HOOK void ticktrail_lock_abandoned_for(const volatile void* task,
                                                 const volatile void* lock) {
  ticktrail_about_for(task, TICKTRAIL_RECORD_LOCK, 3, lock);
}
TICKTRAIL_HOOK void ticktrail_sent_for(const volatile void* task, const volatile void* queue,
                                       size_t level) {
  ticktrail_about_for(task, TICKTRAIL_RECORD_SENT, ticktrail_level(level), queue);
}
TICKTRAIL_HOOK void ticktrail_received_for(const volatile void* task, const volatile void* queue,
                                           size_t level) {
  ticktrail_about_for(task, TICKTRAIL_RECORD_RECEIVED, ticktrail_level(level), queue);
}
TICKTRAIL_HOOK void ticktrail_acted_for(const volatile void* task, enum ticktrail_action action,
                                        const volatile void* object, uint32_t value) {
  uint32_t words[3];
  words[0] = ticktrail_handle(object);
  words[1] = value;
  words[2] = ticktrail_handle(task);
  ticktrail_record(TICKTRAIL_TAG(TICKTRAIL_RECORD_ACTION, 3) + action, words);
}
TICKTRAIL_HOOK void ticktrail_allocated_for(const volatile void* task, const volatile void* heap,
                                            const volatile void* block, uint32_t size) {
  uint32_t words[4];
  words[0] = ticktrail_handle(block);
  words[1] = ticktrail_handle(heap);
  words[2] = size;
  words[3] = ticktrail_handle(task);
  ticktrail_record(TICKTRAIL_TAG(TICKTRAIL_RECORD_HEAP, 4), words);
}

/* The commonest case in one record: a send to an empty queue or semaphore, the waking of `task`,
 * and its receive. `interrupt` is as for ticktrail_task_ready_by, or 0. */
TICKTRAIL_HOOK void ticktrail_handed_over(const volatile void* task, const volatile void* queue,
                                          uint32_t interrupt) {
  ticktrail_record2(TICKTRAIL_TAG(TICKTRAIL_RECORD_READY, 2) + interrupt, ticktrail_handle(task),
                    ticktrail_handle(queue));
}

/* For a dispatcher that knows an interrupt's number better than the core does. */
TICKTRAIL_HOOK void ticktrail_irq_entered(uint32_t number) {
  if (TICKTRAIL_IRQ_FILTER(number)) {
    ticktrail_record0(TICKTRAIL_TAG(TICKTRAIL_RECORD_IRQ, 0) | (number & TICKTRAIL_OPERAND_MASK));
  }
}
TICKTRAIL_HOOK void ticktrail_irq_left(uint32_t number) {
  if (TICKTRAIL_IRQ_FILTER(number)) {
    ticktrail_record0(TICKTRAIL_TAG(TICKTRAIL_RECORD_IRQ + 1, 0) |
                      (number & TICKTRAIL_OPERAND_MASK));
  }
}
/* Names an interrupt that the ELF's vector table does not. */
TICKTRAIL_HOOK void ticktrail_irq_named(uint32_t number, const char* name) {
  ticktrail_created(TICKTRAIL_INTERRUPT, (const void*)(uintptr_t)(number + 1), name, 0);
}

/* The rest is what the support of every kernel needs besides its records; see also sender.h. */

TICKTRAIL_FUNCTIONS_BEGIN
/* Before the start there is room for only a few names. A kernel that can list what it has waits
 * for this to be true, and then passes each to ticktrail_existed, which keeps a name it has. */
TICKTRAIL_FUNCTION(bool, ticktrail_has_started(void))
TICKTRAIL_FUNCTION(void, ticktrail_existed(enum ticktrail_object kind, const volatile void* object,
                                           const char* name, int32_t value))

/* Stacks that grow down are measured in turn, 32 words at a call. Call the first at each tick. When
 * it returns true, choose the next stack: its lowest word, and what its unused words hold. Forget a
 * task before its stack is freed. None of the three may interrupt another. */
TICKTRAIL_FUNCTION(bool, ticktrail_measure_stack(void))
TICKTRAIL_FUNCTION(void,
                   ticktrail_choose_stack(const void* task, const void* lowest, uint32_t fill))
TICKTRAIL_FUNCTION(void, ticktrail_forget_stack(const void* task))

/* Has the trace say that it lacks the trace points of unprivileged tasks, if it does. */
TICKTRAIL_FUNCTION(void, ticktrail_has_unprivileged_tasks(void))

/* The last call before the kernel starts the tick's timer. */
TICKTRAIL_FUNCTION(void, ticktrail_kernel_starting(void))
/* Call this at each tick. It keeps the clock, and judges open deadlines and watched tasks. */
TICKTRAIL_FUNCTION(void, ticktrail_kernel_tick(void))
/* These bracket a sleep in which the tick stops, even one that is abandoned, and no tick may
 * interrupt them. `tick_mask` is the largest value of the kernel's `tick_count`. */
TICKTRAIL_FUNCTION(void, ticktrail_kernel_sleep_begin(uint32_t tick_count, uint32_t tick_mask,
                                                      uint32_t tick_hz))
TICKTRAIL_FUNCTION(void, ticktrail_kernel_sleep_end(uint32_t tick_count))
/* Between those two: the kernel has restarted the tick's timer, and adds the ticks that it slept.
 */
TICKTRAIL_FUNCTION(void, ticktrail_kernel_stepped(uint32_t tick_count))
TICKTRAIL_FUNCTIONS_END

#endif
