/* The trace points of user threads. No thread gets access to any of the recorder's memory. */
#include "ticktrail_submit.h"

#include <ticktrail/hooks.h>

#if __has_include(<zephyr/internal/syscall_handler.h>)
#include <zephyr/internal/syscall_handler.h>
#else
#include <zephyr/syscall_handler.h>
#define K_OOPS Z_OOPS
#define K_SYSCALL_MEMORY_READ Z_SYSCALL_MEMORY_READ
#define K_SYSCALL_VERIFY Z_SYSCALL_VERIFY
#endif

/* These two run in user mode. */
bool ticktrail_zephyr_is_user_thread(void) { return k_is_user_context(); }
uint32_t ticktrail_system_call(uint32_t tag, const uint32_t* words) {
  return ticktrail_submit(tag, words);
}

uint32_t z_impl_ticktrail_submit(uint32_t tag, const uint32_t* words) {
  return ticktrail_record_untrusted(tag, words);
}

/* The recorder checks the tag. As in any system call, a bad pointer ends the calling thread. */
static inline uint32_t z_vrfy_ticktrail_submit(uint32_t tag, const uint32_t* words) {
  if (TICKTRAIL_WORDS_OF(tag) != 0) {
    K_OOPS(K_SYSCALL_VERIFY(((uintptr_t)words & 3) == 0));
    K_OOPS(K_SYSCALL_MEMORY_READ(words, TICKTRAIL_WORDS_OF(tag) * sizeof *words));
  }
  return z_impl_ticktrail_submit(tag, words);
}

#if __has_include(<zephyr/syscalls/ticktrail_submit_mrsh.c>)
#include <zephyr/syscalls/ticktrail_submit_mrsh.c>
#else
#include <syscalls/ticktrail_submit_mrsh.c>
#endif
