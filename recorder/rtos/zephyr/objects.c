/* Kernel objects: their lifetimes, and the parts of their hooks that are not inline. */
#include "support.h"

/* This bounds the time for which a queue's lock is held. */
#define MOST_ITEMS_COUNTED 32

const char ticktrail_zephyr_poll;

/* Semaphores that were initialized lately. A driver may put one on its stack for each transfer.
 * A new lifetime each time would cost a search of the names, and fill the report. */
static struct recent {
  const void* semaphore;
  uint32_t limit;
} recent[8];
static struct k_spinlock lock;

static int32_t capacity(uint32_t count) { return count <= INT16_MAX ? (int32_t)count : 0; }

void ticktrail_zephyr_created(enum ticktrail_object kind, const void* object, const char* name,
                              uint32_t value) {
  const bool is_semaphore = kind == TICKTRAIL_SEMAPHORE;
  struct recent* const entry = &recent[(uintptr_t)object / 8 % ARRAY_SIZE(recent)];
  const k_spinlock_key_t key = k_spin_lock(&lock);
  const bool is_same = is_semaphore && entry->semaphore == object && entry->limit == value;
  *entry = (struct recent){is_semaphore ? object : NULL, value};
  k_spin_unlock(&lock, key);
  if (is_same) return;
  ticktrail_created(kind, object, name, is_semaphore ? capacity(value) : (int32_t)value);
}

/* Older kernels keep FIFOs and LIFOs in the section of k_queue. */
extern struct k_fifo _k_fifo_list_start[] __weak, _k_fifo_list_end[] __weak;
extern struct k_lifo _k_lifo_list_start[] __weak, _k_lifo_list_end[] __weak;

#define ADD_ALL(option, type, kind, count)                                                   \
  if (IS_ENABLED(CONFIG_TRACING_##option)) {                                                 \
    STRUCT_SECTION_FOREACH(type, each) ticktrail_existed(kind, each, NULL, capacity(count)); \
  }

void ticktrail_zephyr_add_static_objects(void) {
  ADD_ALL(MESSAGE_QUEUE, k_msgq, TICKTRAIL_QUEUE, each->max_msgs)
  ADD_ALL(SEMAPHORE, k_sem, TICKTRAIL_SEMAPHORE, each->limit)
  ADD_ALL(STACK, k_stack, TICKTRAIL_QUEUE, each->top - each->base)
  ADD_ALL(QUEUE, k_queue, TICKTRAIL_QUEUE, 0)
  ADD_ALL(QUEUE, k_fifo, TICKTRAIL_QUEUE, 0)
  ADD_ALL(QUEUE, k_lifo, TICKTRAIL_QUEUE, 0)
  ADD_ALL(EVENT, k_event, TICKTRAIL_EVENT_GROUP, 0)
  if (IS_ENABLED(CONFIG_POLL)) {
    ticktrail_existed(TICKTRAIL_OTHER, &ticktrail_zephyr_poll, "k_poll", 0);
  }
}

size_t ticktrail_zephyr_queue_level(struct k_queue* queue, int change) {
  size_t count = 0;
  sys_sfnode_t* node;
  SYS_SFLIST_FOR_EACH_NODE(&queue->data_q, node) {
    if (++count > MOST_ITEMS_COUNTED) return TICKTRAIL_NO_LEVEL;
  }
  return count + change;
}

void ticktrail_zephyr_queue_inserted(struct k_queue* queue, bool at_back) {
  const size_t level = ticktrail_zephyr_queue_level(queue, 1);
  if (at_back || level == 1 || level == TICKTRAIL_NO_LEVEL) {
    ticktrail_sent(queue, level);
  } else {
    ticktrail_acted_with(TICKTRAIL_SENT_TO_FRONT, queue, level);
  }
}

void ticktrail_zephyr_queue_list_appended(struct k_queue* queue, void* head, void* tail) {
  for (void* item = head; item != NULL && tail != NULL; item = *(void**)item) {
    ticktrail_sent(queue, TICKTRAIL_NO_LEVEL);
    if (item == tail) break;
  }
}

void ticktrail_zephyr_run_timer(struct k_timer* timer) {
  const bool is_traced = timer != &ticktrail_zephyr_timer;
  if (is_traced) ticktrail_acted(TICKTRAIL_CALLBACK_BEGAN, timer);
  timer->expiry_fn(timer);
  if (is_traced) ticktrail_acted(TICKTRAIL_CALLBACK_ENDED, timer);
}

void ticktrail_zephyr_run_work(k_work_handler_t run, struct k_work* work) {
  ticktrail_about(TICKTRAIL_RECORD_FUNCTION, 0, (const void*)run);
  run(work);
  ticktrail_about(TICKTRAIL_RECORD_FUNCTION, 1, (const void*)run);
}
