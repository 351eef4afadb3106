/* Stack headroom. The ticktrail thread measures, so that no interrupt is made longer. */
#include "support.h"

#define FILL 0xAAAAAAAAu

/* Keeps a thread from ending during a step of its measurement. */
static struct k_spinlock lock;

static void choose_if_its_turn(const struct k_thread* thread, void* threads_to_pass) {
  if ((*(int*)threads_to_pass)-- != 0) return;
  const uintptr_t lowest = thread->stack_info.start + (IS_ENABLED(CONFIG_STACK_SENTINEL) ? 4 : 0);
  const k_spinlock_key_t key = k_spin_lock(&lock);
  if ((thread->base.thread_state & _THREAD_DEAD) == 0) {
    ticktrail_choose_stack(thread, (const void*)lowest, FILL);
  }
  k_spin_unlock(&lock, key);
}

void ticktrail_zephyr_measure_stack(void) {
  static int turn;
  int threads_to_pass = turn;
  k_thread_foreach(choose_if_its_turn, &threads_to_pass);
  turn = threads_to_pass < -1 ? turn + 1 : 0;
  for (bool is_done = false; !is_done;) {
    const k_spinlock_key_t key = k_spin_lock(&lock);
    is_done = ticktrail_measure_stack();
    k_spin_unlock(&lock, key);
  }
}

void ticktrail_zephyr_forget_stack(struct k_thread* thread) {
  const k_spinlock_key_t key = k_spin_lock(&lock);
  ticktrail_forget_stack(thread);
  k_spin_unlock(&lock, key);
}
