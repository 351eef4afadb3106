/* A record is a tag, a time and up to 31 words. This header defines the tags for the macros, the
 * recorder and the host; docs/wire-format.md explains them. Numbers here never change. */
#ifndef TICKTRAIL_DETAIL_TAG_H
#define TICKTRAIL_DETAIL_TAG_H

/* From the lowest bit: 21 of operand, 6 of kind, 5 for the number of words. */
#define TICKTRAIL_KIND_SHIFT 21
#define TICKTRAIL_WORDS_SHIFT 27
#define TICKTRAIL_MAX_WORDS 31u
#define TICKTRAIL_OPERAND_MASK 0x1FFFFFu
#define TICKTRAIL_TAG(kind, words) \
  ((0u + (kind)) << TICKTRAIL_KIND_SHIFT | (0u + (words)) << TICKTRAIL_WORDS_SHIFT)
#define TICKTRAIL_WORDS_OF(tag) ((tag) >> TICKTRAIL_WORDS_SHIFT)

/* Stands for a site that could not be given an id. */
#define TICKTRAIL_NAMELESS_SITE (TICKTRAIL_OPERAND_MASK - 1)

/* The comments give the operand, then the words. A site's id is even and not 0. */
enum ticktrail_record_kind {
  TICKTRAIL_RECORD_ZONE = 0,     /* site, plus 1 at the end; a begin's arguments */
  TICKTRAIL_RECORD_MARK = 1,     /* site */
  TICKTRAIL_RECORD_IRQ = 2,      /* its number. Two kinds: entry, exit */
  TICKTRAIL_RECORD_LOG = 4,      /* site; the arguments. Four kinds, from debug to error */
  TICKTRAIL_RECORD_SIGNED = 8,   /* site of a counter; its value in one word or two */
  TICKTRAIL_RECORD_UNSIGNED = 9, /* likewise */
  TICKTRAIL_RECORD_REAL = 10,    /* likewise */
  TICKTRAIL_RECORD_STATE = 11,   /* site */
  TICKTRAIL_RECORD_ASYNC = 12,   /* site, plus 1 at the end; id */
  TICKTRAIL_RECORD_FLOW = 13,    /* site; id. Three kinds: begin, step, end */
  TICKTRAIL_RECORD_HEAP = 16,    /* none; address, heap, and for an allocation its size */
  TICKTRAIL_RECORD_SYNC = 17,    /* none; a Sync. The only record that is not an event */
  TICKTRAIL_RECORD_TEXT = 18,    /* a count of bytes; those bytes, from ticktrail_print */
  TICKTRAIL_RECORD_TRIGGER = 19, /* site, or 0 for a task's wait; a Trigger, or its first words */
  TICKTRAIL_RECORD_SAMPLE =
      24, /* the interrupt that it fell in, or 0; a Sample, or its first word */
  TICKTRAIL_RECORD_STACK_WORDS = 25, /* none; words of the next sample's stack */

  /* From here on the first word says whom the record is about, and is predicted with the tag. */
  TICKTRAIL_RECORD_KEYED = 32,
  TICKTRAIL_RECORD_SWITCH = 32,   /* a ticktrail_wait; next task, and what is waited for if known */
  TICKTRAIL_RECORD_READY = 33,    /* the interrupt that woke it, or 0 if not stated; task */
  TICKTRAIL_RECORD_CREATED = 34,  /* a ticktrail_object; handle, serial, priority or capacity */
  TICKTRAIL_RECORD_DELETED = 35,  /* none; handle */
  TICKTRAIL_RECORD_PRIORITY = 36, /* none; task, priority */
  TICKTRAIL_RECORD_SUSPEND = 37,  /* none; task */
  TICKTRAIL_RECORD_STACK = 38,    /* none; task, unused bytes */
  TICKTRAIL_RECORD_LOCK = 39,     /* 0 wait, 1 taken, 2 given, 3 abandoned; lock */
  TICKTRAIL_RECORD_SENT = 40,     /* the level afterwards, or a value below; object */
  TICKTRAIL_RECORD_RECEIVED = 41, /* likewise */
  TICKTRAIL_RECORD_FUNCTION = 42, /* 1 at the exit; address */
  TICKTRAIL_RECORD_ACTION = 43    /* a ticktrail_action; object, and the action's values */
};

/* In place of an interrupt's number: the scheduler's tick, whichever interrupt that is. */
#define TICKTRAIL_TICK 0x1FFFFFu

/* Added to a Cortex-M's exception number by ticktrail_trace_all_interrupts. */
#define TICKTRAIL_WRAPPED 0x100000u

/* What TRAIL_IRQ records on a Cortex-A or R. A GIC gives no interrupt these numbers. */
#define TICKTRAIL_ARM_IRQ 1020u
#define TICKTRAIL_ARM_FIQ 1021u
#define TICKTRAIL_ARM_FAULT 1022u

/* In place of a level. */
#define TICKTRAIL_NO_LEVEL 0x1FFFFEu
#define TICKTRAIL_FAILED 0x1FFFFFu

/* A site's signature has three bits for each argument, the first lowest. */
enum ticktrail_argument_type {
  TICKTRAIL_INT32 = 1,
  TICKTRAIL_UINT32,
  TICKTRAIL_INT64,
  TICKTRAIL_UINT64,
  TICKTRAIL_FLOAT,
  TICKTRAIL_DOUBLE,
  TICKTRAIL_STRING /* a 64-bit address if a log's format has a p; a length byte; the text */
};
#define TICKTRAIL_STRING_CUT 0x80u /* in the length byte */

/* Why a task leaves its core. */
enum ticktrail_wait {
  TICKTRAIL_PREEMPTED, /* or it yields: it is still ready */
  TICKTRAIL_SLEEPING,  /* it waits for time to pass */
  TICKTRAIL_BLOCKED,   /* it waits for something to happen */
  TICKTRAIL_SUSPENDED
};

/* What else is done with an object. The comments give the values. */
enum ticktrail_action {
  TICKTRAIL_SENT_TO_FRONT, /* the queue's level afterwards */
  TICKTRAIL_PEEKED,
  TICKTRAIL_RESET,
  TICKTRAIL_NOTIFIED,           /* the task's notification value, and its index unless that is 0 */
  TICKTRAIL_NOTIFICATION_TAKEN, /* likewise */
  TICKTRAIL_BITS_SET,           /* the bits */
  TICKTRAIL_BITS_SEEN,          /* likewise */
  TICKTRAIL_BITS_CLEARED,       /* likewise */
  TICKTRAIL_TIMER_STARTED,      /* its period in ticks */
  TICKTRAIL_TIMER_STOPPED,
  TICKTRAIL_CALLBACK_BEGAN, /* a timer's */
  TICKTRAIL_CALLBACK_ENDED,
  TICKTRAIL_SLEEP_BEGAN, /* these two have no object */
  TICKTRAIL_SLEEP_ENDED,
  TICKTRAIL_FAMILIES_SWITCHED /* the object is the running task; each ticktrail_family now off */
};

/* The kinds of kernel events that can be switched off at run time. */
enum ticktrail_family {
  TICKTRAIL_FAMILY_QUEUES = 1, /* with semaphores */
  TICKTRAIL_FAMILY_MUTEXES = 2,
  TICKTRAIL_FAMILY_NOTIFICATIONS = 4,
  TICKTRAIL_FAMILY_EVENT_GROUPS = 8,
  TICKTRAIL_FAMILY_STREAM_BUFFERS = 16, /* with message buffers */
  TICKTRAIL_FAMILY_TIMERS = 32,
  TICKTRAIL_FAMILY_HEAP = 64,
  TICKTRAIL_FAMILY_TICK_INTERRUPT = 128,
  TICKTRAIL_FAMILY_STACKS = 256,
  TICKTRAIL_ALL_FAMILIES = 511
};

/* What a handle stands for. */
enum ticktrail_object {
  TICKTRAIL_OTHER,
  TICKTRAIL_TASK,
  TICKTRAIL_IDLE_TASK,
  TICKTRAIL_MUTEX,
  TICKTRAIL_SEMAPHORE,
  TICKTRAIL_QUEUE,
  TICKTRAIL_EVENT_GROUP,
  TICKTRAIL_STREAM_BUFFER,
  TICKTRAIL_TIMER,
  TICKTRAIL_HEAP,
  TICKTRAIL_INTERRUPT /* the handle is its number plus 1 */
};

#endif
