#ifndef TICKTRAIL_DETAIL_COMPILER_H
#define TICKTRAIL_DETAIL_COMPILER_H

/* Every function of the recorder is untraced, so that -finstrument-functions can be given to a
 * whole project. */
#ifdef __GNUC__
#define TICKTRAIL_UNTRACED __attribute__((no_instrument_function, nothrow))
#define TICKTRAIL_INLINE __attribute__((always_inline)) TICKTRAIL_UNTRACED inline
#define TICKTRAIL_OUTLINE __attribute__((noinline)) TICKTRAIL_UNTRACED
#define TICKTRAIL_MAY_ALIAS __attribute__((may_alias))
#define TICKTRAIL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define TICKTRAIL_IS_CONSTANT(value) __builtin_constant_p(value)
/* The compiler moves no memory access across this. In a loop, it also keeps the compiler from
 * calling memcpy or memset, which firmware need not have. */
#define TICKTRAIL_COMPILER_BARRIER() __atomic_signal_fence(__ATOMIC_SEQ_CST)
#else
#define TICKTRAIL_UNTRACED
#define TICKTRAIL_INLINE inline
#define TICKTRAIL_OUTLINE
#define TICKTRAIL_MAY_ALIAS
#define TICKTRAIL_LIKELY(condition) (condition)
#define TICKTRAIL_IS_CONSTANT(value) 0
#define TICKTRAIL_COMPILER_BARRIER() std::atomic_signal_fence(std::memory_order_seq_cst)
#endif

/* On a pointer to a function. Without it Clang links the C++ runtime, in case the call throws. */
#ifdef __clang__
#define TICKTRAIL_NOTHROW __attribute__((nothrow))
#else
#define TICKTRAIL_NOTHROW
#endif

/* For the few loops that are worth their speed where the rest is compiled for size. */
#ifndef TICKTRAIL_FAST
#define TICKTRAIL_FAST
#endif

#ifdef __cplusplus
#define TICKTRAIL_EXTERN extern "C"
#define TICKTRAIL_HELPER TICKTRAIL_INLINE
#define TICKTRAIL_CAST(type, value) static_cast<type>(value)
#define TICKTRAIL_ADDRESS(pointer) reinterpret_cast<uintptr_t>(pointer)
#define TICKTRAIL_ASSERT static_assert
#else
#define TICKTRAIL_EXTERN extern
#define TICKTRAIL_HELPER static TICKTRAIL_INLINE
#define TICKTRAIL_CAST(type, value) ((type)(value))
#define TICKTRAIL_ADDRESS(pointer) ((uintptr_t)(pointer))
#ifdef __GNUC__
#define TICKTRAIL_ASSERT __extension__ _Static_assert
#else
#define TICKTRAIL_ASSERT _Static_assert
#endif
#endif

#define TICKTRAIL_API TICKTRAIL_EXTERN TICKTRAIL_UNTRACED

#define TICKTRAIL_JOIN_(left, right) left##right
#define TICKTRAIL_JOIN(left, right) TICKTRAIL_JOIN_(left, right)
#define TICKTRAIL_SPELL_(...) #__VA_ARGS__
#define TICKTRAIL_SPELL(...) TICKTRAIL_SPELL_(__VA_ARGS__)

/* From 22, Clang's -Wpedantic objects wherever __COUNTER__ is expanded, which is in your code. */
#if defined(__clang__) && __clang_major__ >= 22
#pragma clang diagnostic ignored "-Wc2y-extensions"
#endif
#ifdef __COUNTER__
#define TICKTRAIL_UNIQUE __COUNTER__
#else
#define TICKTRAIL_UNIQUE __LINE__
#endif

#endif
