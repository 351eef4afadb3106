/* What the TRAIL_ macros are made of. */
#ifndef TICKTRAIL_DETAIL_MACROS_H
#define TICKTRAIL_DETAIL_MACROS_H

#include "record.h"

/* Never called: it lets the compiler check a format, and counts as a use of the arguments. */
TICKTRAIL_API int ticktrail_check_format(const char* format, ...)
#ifdef __GNUC__
    __attribute__((format(printf, 1, 2)))
#endif
    ;
TICKTRAIL_API int ticktrail_mention(const char* text, ...);

#ifdef __GNUC__
#define TICKTRAIL_CHECK_FORMAT(...)                                           \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic error \"-Wformat\"") \
      _Pragma("GCC diagnostic error \"-Wformat-extra-args\"")                 \
          _Pragma("GCC diagnostic ignored \"-Wformat-zero-length\"")          \
              _Pragma("GCC diagnostic ignored \"-Wdouble-promotion\"")(void)( \
                  0 && ticktrail_check_format(__VA_ARGS__));                  \
  _Pragma("GCC diagnostic pop")
#else
#define TICKTRAIL_CHECK_FORMAT(...) (void)sizeof(ticktrail_check_format(__VA_ARGS__));
#endif

#if TICKTRAIL_ENABLED

#include "arguments.h"
#if TICKTRAIL_PORTABLE_IDS
#include "portable_site.h"
#else
#include "linked_site.h"
#endif

TICKTRAIL_EXTERN volatile uint32_t ticktrail_categories_off;
TICKTRAIL_HELPER uint32_t ticktrail_switched_off(void) {
  /* NOLINTNEXTLINE: this is C too. */
  return ticktrail_lacks_access() ? ticktrail_system_call(0, NULL) : ticktrail_categories_off;
}
#define TICKTRAIL_IS_ON(category)                    \
  (((TICKTRAIL_CATEGORIES) >> (category)&1u) != 0 && \
   (ticktrail_switched_off() >> (category)&1u) == 0)

#define TICKTRAIL_POINT(tag, text, detail)                           \
  do {                                                               \
    TICKTRAIL_SITE(ticktrail_id, TICKTRAIL_UNIQUE, text, detail, 0); \
    ticktrail_record0(ticktrail_id | (tag));                         \
  } while (0)

#define TICKTRAIL_POINT_WITH_ID(tag, text, id)                                           \
  do {                                                                                   \
    TICKTRAIL_SITE(ticktrail_id, TICKTRAIL_UNIQUE, text, "", 0);                         \
    TICKTRAIL_RECORD_WIDE1(ticktrail_id | (tag) | TICKTRAIL_TAG(0, 1), (uintptr_t)(id)); \
  } while (0)

#define TICKTRAIL_COUNTER_KIND(type) \
  ((type) >= TICKTRAIL_FLOAT ? 0u + TICKTRAIL_RECORD_REAL : TICKTRAIL_RECORD_UNSIGNED - (type) % 2u)
#define TICKTRAIL_COUNTER(text, value)                                                            \
  do {                                                                                            \
    TICKTRAIL_ASSERT(TICKTRAIL_TYPE_OF(value) != TICKTRAIL_STRING,                                \
                     "ticktrail: a counter's value is a number");                                 \
    TICKTRAIL_SITE(ticktrail_id, TICKTRAIL_UNIQUE, text, "", 0);                                  \
    TICKTRAIL_RECORD_ARGUMENTS(ticktrail_id, TICKTRAIL_COUNTER_KIND(TICKTRAIL_TYPE_OF(value)), 0, \
                               ~, value);                                                         \
  } while (0)

#define TICKTRAIL_LOG(level, ...)                                                                  \
  do {                                                                                             \
    TICKTRAIL_CHECK_FORMAT(__VA_ARGS__)                                                            \
    if ((level) >= TICKTRAIL_LOG_LEVEL) {                                                          \
      TICKTRAIL_SITE(ticktrail_id, TICKTRAIL_UNIQUE, TICKTRAIL_FIRST(__VA_ARGS__), "",             \
                     0 TICKTRAIL_EACH(TICKTRAIL_SIGNATURE_OF, __VA_ARGS__));                       \
      TICKTRAIL_RECORD_ARGUMENTS(ticktrail_id, TICKTRAIL_RECORD_LOG + (level),                     \
                                 TICKTRAIL_STRING_USE(TICKTRAIL_FIRST(__VA_ARGS__)), __VA_ARGS__); \
    }                                                                                              \
  } while (0)

/* What a scope does as it is left. */
struct ticktrail_scope {
  bool on;
  struct ticktrail_zone zone;
};
TICKTRAIL_HELPER void ticktrail_leave_zone(const struct ticktrail_scope* scope) {
  if (scope->on) ticktrail_record0(ticktrail_zone_end(&scope->zone));
}
TICKTRAIL_HELPER void ticktrail_leave_irq(const bool* on) {
  if (*on) ticktrail_irq_exit();
}

#ifdef __GNUC__
#define TICKTRAIL_ON_LEAVING(function, type, name) \
  __attribute__((cleanup(function), unused)) const type name
#define TICKTRAIL_VALUE_OF(name) name
#elif defined(__cplusplus)
extern "C++" template <class Type, void (*kLeave)(const Type*)>
struct ticktrail_guard {
  Type value;
  ~ticktrail_guard() { kLeave(&value); }
};
#define TICKTRAIL_ON_LEAVING(function, type, name) const ticktrail_guard<type, function> name
#define TICKTRAIL_VALUE_OF(name) name.value
#else
#define TICKTRAIL_ON_LEAVING(function, type, name) \
  _Static_assert(0, "ticktrail: this C compiler has no scopes; use TRAIL_BEGIN and TRAIL_END")
#endif

/* One more level of macro turns `unique` into a number, and the next makes a name of it. */
#define TICKTRAIL_ZONE(on, unique, detail, ...) \
  TICKTRAIL_ZONE_AS(TICKTRAIL_JOIN(ticktrail_zone_, unique), on, unique, detail, __VA_ARGS__)
#define TICKTRAIL_ZONE_AS(id, ...) TICKTRAIL_ZONE_NAMED(id, __VA_ARGS__)
#define TICKTRAIL_ZONE_NAMED(id, is_on, unique, detail, ...)                         \
  TICKTRAIL_SITE(id, unique, TICKTRAIL_FIRST(__VA_ARGS__), detail,                   \
                 0 TICKTRAIL_EACH(TICKTRAIL_SIGNATURE_OF, __VA_ARGS__));             \
  const bool id##_on = is_on;                                                        \
  if (id##_on) TICKTRAIL_RECORD_ARGUMENTS(id, 0, TICKTRAIL_AS_TEXT, __VA_ARGS__);    \
  TICKTRAIL_ON_LEAVING(ticktrail_leave_zone, struct ticktrail_scope, id##_scope) = { \
      id##_on, TICKTRAIL_ZONE_OF(id)}

TICKTRAIL_HELPER bool ticktrail_enter_irq(bool on) {
#ifdef TICKTRAIL_DISPATCHED_INTERRUPTS
  on = false; /* The dispatcher has recorded it. */
#endif
  if (on) ticktrail_irq_enter();
  return on;
}
#define TICKTRAIL_IRQ(on) \
  TICKTRAIL_ON_LEAVING(ticktrail_leave_irq, bool, ticktrail_irq_scope) = {ticktrail_enter_irq(on)}

#else

#define TICKTRAIL_IS_ON(category) (0 && (category))
#define TICKTRAIL_POINT(tag, text, detail) ((void)0)
#define TICKTRAIL_POINT_WITH_ID(tag, text, id) ((void)(0 && ticktrail_mention(text, id)))
#define TICKTRAIL_COUNTER(text, value) ((void)(0 && ticktrail_mention(text, value)))
#define TICKTRAIL_LOG(level, ...)       \
  do {                                  \
    TICKTRAIL_CHECK_FORMAT(__VA_ARGS__) \
  } while (0)
#define TICKTRAIL_ZONE(on, unique, detail, ...) ((void)(0 && ticktrail_mention(__VA_ARGS__)))
#define TICKTRAIL_IRQ(on) ((void)0)

#endif

#endif
