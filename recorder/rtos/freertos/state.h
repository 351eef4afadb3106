/* What the hooks keep between calls.
 *
 * A hook is a macro that expands inside one of the kernel's functions. It reads that function's
 * variables and the kernel's private ones. It writes none of them, and never blocks. Only the
 * common cases are inline; src/freertos.cpp has the rest. */
#ifndef TICKTRAIL_RTOS_FREERTOS_STATE_H
#define TICKTRAIL_RTOS_FREERTOS_STATE_H

#include "../../include/ticktrail/hooks.h"

/* A stream buffer waits through a notification. Its own hook comes first, with no lock held. */
struct ticktrail_freertos_stream {
  volatile uint32_t task; /* The handle of the task that is about to wait, or 0. */
  const void* volatile buffer;
};

/* Where tasks.c keeps its tasks, for code that cannot see its types. A list is a ring of items, one
 * of which is part of the list itself and has no task. */
struct ticktrail_freertos_lists {
  const void* ready;                        /* An array, with a list for each priority. */
  const void* waiting[3];                   /* The last is NULL if the kernel cannot suspend. */
  const void* idle_tasks;                   /* An array, with a handle for each core. */
  const volatile void* scheduler_suspended; /* A UBaseType_t. */
  uint16_t priorities;
  uint16_t name_in_task; /* Each `in` is an offset in bytes. */
  uint16_t priority_in_task;
  uint8_t cores;
  uint8_t list_size;
  uint8_t end_in_list;
  uint8_t next_in_item;
  uint8_t task_in_item;
};

/* Each union is a set of bytes that a hook tests with one load. They are bytes and not bits because
 * different contexts write them. */
struct ticktrail_freertos_state {
  /* Why the running task is about to leave: a ticktrail_wait, or the handle that it waits for. A
   * hook sets it only when the kernel is about to put the task in a list of waiting ones. The
   * switch clears it, or the ready hook if the task is woken before it has left. */
  uint32_t waits[TICKTRAIL_CORES];

  /* Why the ready hook may not mean "the running task or interrupt wakes this task now". An earlier
   * hook sets each byte, and the ready hook clears it. */
  union {
    uint32_t any;
    struct {
      uint8_t not_a_wake;     /* The next ready hook is for a task that was not waiting. */
      uint8_t due_at_tick;    /* How many of the next ready hooks are the tick's doing. */
      uint8_t recorded_early; /* An interrupt's wake-up was recorded ahead of its ready hook. */
    } why;
  } special_ready;

  uint16_t families_off; /* A ticktrail_family for each that is switched off at run time. */
  bool names_pending;    /* Tasks or registered queues are waiting for their names. */
  bool scheduling;       /* The scheduler has chosen its first task. */
  bool in_tick[TICKTRAIL_CORES];
  struct ticktrail_freertos_stream streams[TICKTRAIL_CORES];
  const struct ticktrail_freertos_lists* lists;
  const void* timer_queue; /* The timer task's commands come through it. */
};
TICKTRAIL_EXTERN struct ticktrail_freertos_state ticktrail_freertos;

/* Why a queue's send or receive needs more, or less, than a record. As a member of the struct above
 * it would cost the kernel's functions a register. */
union ticktrail_freertos_queue_flags {
  uint16_t any;
  struct {
    uint8_t queues_off;  /* Repeats a bit of families_off. */
    uint8_t in_callback; /* A timer's callback ends at the timer task's next receive. */
  } why;
};
TICKTRAIL_EXTERN union ticktrail_freertos_queue_flags ticktrail_freertos_special_queue;

#define TICKTRAIL_FREERTOS_IF(condition, ...) \
  do {                                        \
    if (condition) {                          \
      __VA_ARGS__;                            \
    }                                         \
  } while (0)

#define TICKTRAIL_FREERTOS_IS_SWITCHED_ON(family) \
  ((ticktrail_freertos.families_off & (family)) == 0)
/* Whether a family, such as QUEUES, is compiled in and switched on. */
#define TICKTRAIL_FREERTOS_ON(family) \
  (TICKTRAIL_FREERTOS_##family && TICKTRAIL_FREERTOS_IS_SWITCHED_ON(TICKTRAIL_FAMILY_##family))

/* Call this in a critical section. */
TICKTRAIL_API void ticktrail_freertos_switch_families(uint32_t on);

#define TICKTRAIL_FREERTOS_WAIT ticktrail_freertos.waits[TICKTRAIL_THIS_CORE]

/* The wait of main, before the scheduler starts. No task is given this one. */
#define TICKTRAIL_FREERTOS_NOT_STARTED TICKTRAIL_SUSPENDED

/* Notes a wait for the switch to record. An object whose family is compiled out has no name, so the
 * wait then leaves it out. */
TICKTRAIL_HOOK void ticktrail_freertos_will_wait(bool compiled_in, const volatile void* object) {
  TICKTRAIL_FREERTOS_WAIT = compiled_in ? ticktrail_handle(object) : TICKTRAIL_BLOCKED + 0u;
}

#endif
