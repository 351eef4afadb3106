/* What TRAIL_TRIGGER and TRAIL_ZONE_WITHIN are made of. */
#ifndef TICKTRAIL_DETAIL_TRIGGERS_H
#define TICKTRAIL_DETAIL_TRIGGERS_H

#include "macros.h"

#if TICKTRAIL_ENABLED && TICKTRAIL_TRIGGERS

TICKTRAIL_API void ticktrail_trigger(uint32_t site);
#define TICKTRAIL_TRIGGER(text)                                  \
  do {                                                           \
    TICKTRAIL_SITE(ticktrail_id, TICKTRAIL_UNIQUE, text, "", 0); \
    ticktrail_trigger(ticktrail_id);                             \
  } while (0)

struct ticktrail_limit {
  uint32_t ticks;
  uint32_t microseconds;
  uint32_t rate; /* at which `ticks` holds */
};

/* One for each TRAIL_ZONE_WITHIN, all zero at first. One load gives `end_tag` and the ticks. */
struct ticktrail_deadline {
  uint32_t end_tag;
  struct ticktrail_limit limit;
  uint32_t begin_tag; /* 0 until it is in the tick's list */
  /* The clock's reading at the last entry. While the zone is not open, the struct's own address,
   * which is already in a register. */
  volatile uint32_t began;
  uint32_t reported; /* entries that the tick has found overdue, and that have yet to end */
  struct ticktrail_deadline* next;
};

/* Sets the limit, and puts the deadline in the tick's list if it is not there. Returns `site`. */
TICKTRAIL_API uint32_t ticktrail_deadline_set(struct ticktrail_deadline* deadline, uint32_t site,
                                              uint32_t microseconds);
/* For a zone that is about to end, and seems to be late. Returns its end tag. */
TICKTRAIL_API uint32_t ticktrail_deadline_passed(struct ticktrail_deadline* deadline,
                                                 uint32_t began);
/* The reading that a record would get. */
TICKTRAIL_API uint32_t ticktrail_clock(void);

TICKTRAIL_HELPER uint32_t ticktrail_deadline_clock(void) {
#ifdef TICKTRAIL_CLOCK
  return (TICKTRAIL_CLOCK()) & 0xFFFFFFFFu;
#else
  return ticktrail_clock();
#endif
}

struct ticktrail_timed_scope {
  struct ticktrail_deadline* deadline;
  uint32_t began;
  uint32_t begin_tag;
};

/* Code that cannot reach the deadline records a plain zone. Both readings lie between the zone's
 * records, so a zone that triggers is also shown as late. */
TICKTRAIL_HELPER uint32_t ticktrail_enter_timed(struct ticktrail_deadline* deadline, uint32_t tag,
                                                bool lacks_access) {
  uint32_t began;
  ticktrail_record0(tag);
  if (lacks_access) return ticktrail_handle(deadline);
  began = ticktrail_deadline_clock();
  deadline->began = began;
  return began;
}
TICKTRAIL_HELPER uint32_t ticktrail_close_deadline(const struct ticktrail_timed_scope* scope) {
  struct ticktrail_deadline* const deadline = scope->deadline;
  const uint32_t elapsed = ticktrail_deadline_clock() - scope->began;
  uint32_t tag = deadline->end_tag;
  uint32_t ticks = deadline->limit.ticks;
#if defined(__GNUC__) && defined(__thumb2__)
  /* GCC would take two instructions for these. */
  __asm__("ldrd %0, %1, [%2]" : "=r"(tag), "=r"(ticks) : "r"(deadline), "m"(*deadline));
#endif
  if (!TICKTRAIL_LIKELY(elapsed < ticks)) {
    /* The task may have gained privilege within the zone. */
    if (TICKTRAIL_CHECKS_ACCESS && scope->began == ticktrail_handle(deadline))
      return scope->begin_tag + 1;
    tag = ticktrail_deadline_passed(deadline, scope->began);
  }
  deadline->began = ticktrail_handle(deadline);
  return tag;
}
TICKTRAIL_HELPER void ticktrail_leave_timed(const struct ticktrail_timed_scope* scope) {
  ticktrail_record0(ticktrail_lacks_access() ? scope->begin_tag + 1
                                             : ticktrail_close_deadline(scope));
}

#define TICKTRAIL_ZONE_WITHIN(unique, text, limit) \
  TICKTRAIL_WITHIN_AS(TICKTRAIL_JOIN(ticktrail_zone_, unique), unique, text, limit)
#define TICKTRAIL_WITHIN_AS(id, ...) TICKTRAIL_WITHIN_NAMED(id, __VA_ARGS__)
#define TICKTRAIL_WITHIN_NAMED(id, unique, text, given)                                       \
  static struct ticktrail_deadline id##_deadline;                                             \
  const uint32_t id##_limit = (given);                                                        \
  const bool id##_plain = ticktrail_lacks_access();                                           \
  uint32_t id##_tag = id##_plain ? 0 : id##_deadline.begin_tag;                               \
  if (!TICKTRAIL_LIKELY(id##_tag != 0 && (TICKTRAIL_IS_CONSTANT(given) ||                     \
                                          id##_limit == id##_deadline.limit.microseconds))) { \
    TICKTRAIL_SITE(id, unique, text, "", 0);                                                  \
    id##_tag = ticktrail_deadline_set(&id##_deadline, id, id##_limit);                        \
  }                                                                                           \
  TICKTRAIL_ON_LEAVING(ticktrail_leave_timed, struct ticktrail_timed_scope, id##_scope) = {   \
      &id##_deadline, ticktrail_enter_timed(&id##_deadline, id##_tag, id##_plain), id##_tag}

#else

#define TICKTRAIL_TRIGGER(text) ((void)0)
#if TICKTRAIL_ENABLED
#define TICKTRAIL_ZONE_WITHIN(unique, text, limit) \
  TICKTRAIL_ZONE(true, unique, "", text);          \
  (void)(limit)
#else
#define TICKTRAIL_ZONE_WITHIN(unique, text, limit) ((void)(0 && ticktrail_mention(text, limit)))
#endif

#endif

#endif
