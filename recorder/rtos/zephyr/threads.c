/* Threads: lifetimes, wake-ups and switches. */
#include "support.h"

static struct core {
  struct k_thread* running; /* NULL at first, and once it has been aborted. */
  const _wait_q_t* wait_queue;
  const void* its_object;
} cores[TICKTRAIL_CORES];

/* A switch reads the old thread's state outside the scheduler's lock. No wake-up may be recorded
 * between that reading and its record. */
static struct k_spinlock lock;

static bool has_state(const struct k_thread* thread, uint32_t bits) {
  return (thread->base.thread_state & bits) != 0;
}

void ticktrail_zephyr_thread_created(struct k_thread* thread) {
  ticktrail_zephyr_created(thread->base.prio == K_IDLE_PRIO ? TICKTRAIL_IDLE_TASK : TICKTRAIL_TASK,
                           thread, k_thread_name_get(thread), thread->base.prio);
}

void ticktrail_zephyr_thread_named(struct k_thread* thread) {
  if (!has_state(thread, _THREAD_DEAD)) ticktrail_named(thread, k_thread_name_get(thread));
}

void ticktrail_zephyr_thread_aborted(struct k_thread* thread) {
  /* Another thread may begin at its address before the next switch. */
  struct core* const core = &cores[TICKTRAIL_THIS_CORE];
  if (core->running == thread) core->running = NULL;
  ticktrail_zephyr_forget_stack(thread);
  ticktrail_deleted(thread);
}

/* What the next thread to become ready has been handed, or NULL. */
static const void* handed;

void ticktrail_zephyr_hand_over(struct k_thread* thread, const void* object) {
  if (has_state(thread, _THREAD_SUSPENDED)) { /* It does not become ready. */
    ticktrail_sent(object, 1);
    ticktrail_received_for(thread, object, 0);
  } else {
    handed = object;
  }
}

void ticktrail_zephyr_thread_ready(struct k_thread* thread) {
  const void* const object = handed;
  if (IS_ENABLED(CONFIG_SMP)) {
    const k_spinlock_key_t key = k_spin_lock(&lock);
    ticktrail_task_ready_by(thread, ticktrail_active_interrupt());
    k_spin_unlock(&lock, key);
  } else if (object != NULL) {
    handed = NULL;
    ticktrail_handed_over(thread, object, ticktrail_active_interrupt());
  } else {
    ticktrail_task_ready_by(thread, ticktrail_active_interrupt());
  }
}

void ticktrail_zephyr_thread_suspended(struct k_thread* thread) {
  const k_spinlock_key_t key = k_spin_lock(&lock);
  /* One that has suspended itself comes here when it is resumed. */
  if (has_state(thread, _THREAD_SUSPENDED) && !has_state(thread, _THREAD_DEAD)) {
    ticktrail_task_suspended(thread);
  }
  k_spin_unlock(&lock, key);
}

void ticktrail_zephyr_will_wait(const _wait_q_t* wait_queue, const void* object) {
  struct core* const core = &cores[TICKTRAIL_THIS_CORE];
  core->wait_queue = wait_queue;
  core->its_object = object;
}

static const void* awaited_by(const struct k_thread* thread, struct core* core) {
#ifdef CONFIG_POLL
  if (thread->poller.is_polling) return &ticktrail_zephyr_poll;
#endif
  const _wait_q_t* const wait_queue = thread->base.pended_on;
  if (wait_queue != core->wait_queue || wait_queue == NULL) return wait_queue;
  core->wait_queue = NULL; /* Its address may be used again. */
  return core->its_object;
}

/* For a thread that waits for no object. */
static enum ticktrail_wait wait_of(const struct k_thread* thread) {
#ifdef _THREAD_SLEEPING
  if (has_state(thread, _THREAD_SUSPENDED)) return TICKTRAIL_SUSPENDED;
  return has_state(thread, _THREAD_SLEEPING) ? TICKTRAIL_SLEEPING : TICKTRAIL_PREEMPTED;
#else
  /* Before 4.1, a thread that sleeps is suspended and has a timeout. */
  if (!has_state(thread, _THREAD_SUSPENDED)) return TICKTRAIL_PREEMPTED;
  return sys_dnode_is_linked(&thread->base.timeout.node) ? TICKTRAIL_SLEEPING : TICKTRAIL_SUSPENDED;
#endif
}

/* This also fires when the same thread goes on, and not always after switched_out. */
void ticktrail_zephyr_switched_in(void) {
  const k_spinlock_key_t key = k_spin_lock(&lock);
  struct core* const core = &cores[TICKTRAIL_THIS_CORE];
  struct k_thread* const old = core->running;
  struct k_thread* const next = _kernel.cpus[TICKTRAIL_THIS_CORE].current;
  if (next != old) {
    core->running = next;
#ifdef CONFIG_THREAD_STACK_INFO
    ticktrail_stack_switched((const void*)next->stack_info.start,
                             (const void*)(next->stack_info.start + next->stack_info.size));
#endif
    if (old != NULL && has_state(old, _THREAD_PENDING)) {
      ticktrail_task_switched(next, TICKTRAIL_BLOCKED, awaited_by(old, core));
    } else {
      ticktrail_task_switched(next, old != NULL ? wait_of(old) : TICKTRAIL_PREEMPTED, NULL);
    }
  }
  k_spin_unlock(&lock, key);
}
