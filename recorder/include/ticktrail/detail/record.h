/* The entry points that the macros and hooks call. Each works in any context, an interrupt too.
 * A record that cannot be stored is counted as lost. */
#ifndef TICKTRAIL_DETAIL_RECORD_H
#define TICKTRAIL_DETAIL_RECORD_H

#include "../config.h"
#include "compiler.h"
#include "privilege.h"
#include "tag.h"

#if TICKTRAIL_ENABLED
#define TICKTRAIL_FUNCTION(type, signature) TICKTRAIL_API type signature;
#else
#define TICKTRAIL_FUNCTION(type, signature) \
  TICKTRAIL_HELPER type signature { TICKTRAIL_JOIN(TICKTRAIL_NO_, type) }
#define TICKTRAIL_NO_void
#define TICKTRAIL_NO_bool return false;
#define TICKTRAIL_NO__Bool return false;
#define TICKTRAIL_NO_ticktrail_success return true;
#define TICKTRAIL_NO_size_t return 0;
#define TICKTRAIL_NO_uint64_t return 0;
#endif

/* Compiled away, a function with this result succeeds. */
typedef bool ticktrail_success;

/* Brackets a list of TICKTRAIL_FUNCTION, whose parameters go unused when it is compiled away. */
#if !TICKTRAIL_ENABLED && defined(__GNUC__)
#define TICKTRAIL_FUNCTIONS_BEGIN \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wunused-parameter\"")
#define TICKTRAIL_FUNCTIONS_END _Pragma("GCC diagnostic pop")
#else
#define TICKTRAIL_FUNCTIONS_BEGIN
#define TICKTRAIL_FUNCTIONS_END
#endif

TICKTRAIL_FUNCTIONS_BEGIN
/* The tag says how many words there are. The short forms keep them in registers. */
TICKTRAIL_FUNCTION(void, ticktrail_record(uint32_t tag, const uint32_t* words))
TICKTRAIL_FUNCTION(void, ticktrail_record0(uint32_t tag))
TICKTRAIL_FUNCTION(void, ticktrail_record1(uint32_t tag, uint32_t first))
TICKTRAIL_FUNCTION(void, ticktrail_record2(uint32_t tag, uint32_t first, uint32_t second))
/* These take the interrupt's number from the core. */
TICKTRAIL_FUNCTION(void, ticktrail_irq_enter(void))
TICKTRAIL_FUNCTION(void, ticktrail_irq_exit(void))
TICKTRAIL_FUNCTIONS_END

/* What runs on each core, for whoever starts reading later. */
struct ticktrail_cores {
  uint32_t running[TICKTRAIL_CORES];
};
TICKTRAIL_EXTERN struct ticktrail_cores ticktrail_tasks;

/* The stack that each core runs on, as far as it has been told. */
struct ticktrail_stack {
  volatile uintptr_t start;
  volatile uintptr_t end;
};
TICKTRAIL_EXTERN struct ticktrail_stack ticktrail_stacks[TICKTRAIL_CORES];

/* Null until a trace that sends snapshots is started. It keeps each stack's last measurement. */
TICKTRAIL_EXTERN void (*ticktrail_stack_hook)(uint32_t task,
                                              uint32_t unused_bytes) TICKTRAIL_NOTHROW;

/* A trace knows a task, an object or a block of memory by the low half of its address. */
TICKTRAIL_HELPER uint32_t ticktrail_handle(const volatile void* pointer) {
  return TICKTRAIL_ADDRESS(pointer) & 0xFFFFFFFFu;
}

/* Records whose first word, or first two, are addresses or ids of type uintptr_t. On 64-bit Linux,
 * `ticktrail record` gets them whole. */
#if defined(__linux__) && !defined(TICKTRAIL_PORT) && TICKTRAIL_PORTABLE_IDS && \
    UINTPTR_MAX > 0xFFFFFFFFu
TICKTRAIL_FUNCTIONS_BEGIN
TICKTRAIL_FUNCTION(void, ticktrail_record_wide(uint32_t tag, uintptr_t first, uintptr_t second,
                                               uint32_t third))
TICKTRAIL_FUNCTIONS_END
#define TICKTRAIL_HAS_WIDE_RECORDS
#define TICKTRAIL_RECORD_WIDE1(tag, first) ticktrail_record_wide(tag, first, 0, 0)
#define TICKTRAIL_RECORD_WIDE2(tag, first, second) ticktrail_record_wide(tag, first, second, 0)
#define TICKTRAIL_RECORD_WIDE3(tag, first, second, third) \
  ticktrail_record_wide(tag, first, second, third)
#else
#define TICKTRAIL_LOW(word) ((word)&0xFFFFFFFFu)
#define TICKTRAIL_RECORD_WIDE1(tag, first) ticktrail_record1(tag, TICKTRAIL_LOW(first))
#define TICKTRAIL_RECORD_WIDE2(tag, first, second) \
  ticktrail_record2(tag, TICKTRAIL_LOW(first), TICKTRAIL_LOW(second))
#define TICKTRAIL_RECORD_WIDE3(tag, first, second, third) \
  do {                                                    \
    uint32_t ticktrail_words[3];                          \
    ticktrail_words[0] = TICKTRAIL_LOW(first);            \
    ticktrail_words[1] = TICKTRAIL_LOW(second);           \
    ticktrail_words[2] = (third);                         \
    ticktrail_record(tag, ticktrail_words);               \
  } while (0)
#endif

#endif
