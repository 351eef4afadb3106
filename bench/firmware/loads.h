/* Loads of events whose times have seeded jitter. The program defines read_all, which each calls
 * now and then. */
#pragma once

#include "with_ticktrail.h"

enum { EVENTS = 28000 };

static uint32_t seed, events;
static uint32_t zones, jitter, reads_every = 150;

static uint32_t below(uint32_t limit) {
  seed = seed * 1664525 + 1013904223;
  return (uint32_t)((uint64_t)seed * limit >> 32);
}

static void read_all(void);

/* Lets time pass before an event, and reads now and then. */
__attribute__((noinline)) static void pass(uint32_t ticks, void (*read)(void)) {
  BOARD_CLOCK() = BOARD_CLOCK() + ticks;
  if (++events % reads_every == 0) read();
}
static void read_nothing(void) {}

/* Each load is made with its events and without. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the body is a block. */
#define LOAD(name, body)                                                \
  static inline __attribute__((always_inline)) void name(bool traced) { \
    void (*const read)(void) = traced ? read_all : read_nothing;        \
    while (events < EVENTS) body                                        \
  }                                                                     \
  static inline void name##_traced(void) { name(true); }                \
  static inline void name##_bare(void) { name(false); }
/* NOLINTEND(bugprone-macro-parentheses) */
#define STEP(ticks, event) \
  pass(ticks, read);       \
  if (traced) event
/* Sites are scattered among those of a larger program. Their tags are what the macros make. */
#define EDGE(ticks, site, end)                          \
  {                                                     \
    uint32_t tag = 2 + 2 * ((site)*379 % 1000) + (end); \
    __asm volatile("" : "+r"(tag));                     \
    STEP(ticks, ticktrail_record0(tag));                \
  }

LOAD(periodic, {
  for (uint32_t zone = 0; zone < zones; ++zone) {
    EDGE(zone == 0 ? 500 + below(20000) : 90 + 31 * zone + below(jitter + 1), zone, 0)
    EDGE(400 + 170 * zone + below(jitter + 1), zone, 1)
  }
})

LOAD(at_random, {
  const uint32_t zone = below(zones);
  EDGE(500 + below(19500), zone, 0)
  EDGE(500 + below(19500), zone, 1)
})

/* Records with words: a zone with a counter and a log in it. */
LOAD(with_values, {
  EDGE(100 + below(jitter + 1), 0, 0)
  STEP(100 + below(jitter + 1), TRAIL_COUNTER("counter", events));
  STEP(100 + below(jitter + 1), TRAIL_LOG("%d %d", 7, (int)events));
  EDGE(100 + below(jitter + 1), 0, 1)
})

/* What a kernel records when a word goes to a more urgent task and back, through two queues. */
static char low[80], high[80], there[80], back[80];
LOAD(round_trips, {
  STEP(100 + below(jitter + 1), ticktrail_sent(there, 1));
  STEP(100 + below(jitter + 1), ticktrail_task_ready(high));
  STEP(100 + below(jitter + 1),
       ticktrail_task_switched(high, TICKTRAIL_PREEMPTED, NULL)); /* NOLINT */
  STEP(100 + below(jitter + 1), ticktrail_received(there, 0));
  STEP(100 + below(jitter + 1), ticktrail_sent(back, 1));
  STEP(100 + below(jitter + 1), ticktrail_task_switched(low, TICKTRAIL_BLOCKED, there));
  STEP(100 + below(jitter + 1), ticktrail_received(back, 0));
})
