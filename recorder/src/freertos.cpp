// The parts of the FreeRTOS hooks that need none of the kernel's types. The headers in
// rtos/freertos say when each is called.
#include "state.h"

#if TICKTRAIL_ENABLED

#include "../include/ticktrail/freertos.h"

ticktrail_freertos_state ticktrail_freertos;
ticktrail_freertos_queue_flags ticktrail_freertos_special_queue;

namespace {

constexpr uintptr_t kSendToFront = 1;
constexpr uintptr_t kOverwrite = 2;

struct RegistryEntry {
  const char* volatile name;
  const void* volatile queue;
};

/// The kernel's queue registry, while it holds names that the recorder has not been given.
struct {
  const RegistryEntry* entries;
  uint32_t size;
} registry;

/// The last task that an interrupt woke while the scheduler was suspended.
struct {
  const void* volatile task;
  volatile uint32_t interrupt;
} early_wake;

volatile bool in_tickless_sleep;

/// Only the timer task uses these.
struct {
  const void* running;   ///< Its callback has been recorded to begin, and not yet to end.
  const void* starting;  ///< Its start command is being handled, by a kernel before 10.4.4.
} timers;

TICKTRAIL_INLINE const char* member_at(const void* base, size_t offset) {
  return static_cast<const char*>(base) + offset;
}

/// The kernel's pointer at this offset from `base`.
TICKTRAIL_INLINE const void* pointer_at(const void* base, size_t offset) {
  return *reinterpret_cast<const void* const*>(member_at(base, offset));
}

TICKTRAIL_INLINE bool is_below(const void* left, const void* right) {
  return TICKTRAIL_ADDRESS(left) < TICKTRAIL_ADDRESS(right);
}

/// Goes through the kernel's lists of tasks. None of them may be half changed.
class TaskWalk {
 public:
  TICKTRAIL_INLINE TaskWalk() = default;

  /// Null after the last.
  TICKTRAIL_OUTLINE const void* next() {
    const ticktrail_freertos_lists& lists = *ticktrail_freertos.lists;
    while (item_ == nullptr || (item_ = pointer_at(item_, lists.next_in_item)) == end_) {
      if (lists_begun_ >= kWaitingLists) skip_empty_ready_lists(lists);
      if (lists_begun_ == kWaitingLists + lists.priorities) return nullptr;
      const size_t index = lists_begun_++;
      const void* const list =
          is_ready() ? member_at(lists.ready, (index - kWaitingLists) * lists.list_size)
                     : lists.waiting[index];
      item_ = end_ = list != nullptr ? member_at(list, lists.end_in_list) : nullptr;
    }
    return pointer_at(item_, lists.task_in_item);
  }
  /// Of the task that `next` gave last.
  TICKTRAIL_INLINE bool is_ready() const { return lists_begun_ > kWaitingLists; }

 private:
  /// CMSIS-RTOS2 has 56, nearly all empty, and the tick walks them with interrupts masked.
  TICKTRAIL_OUTLINE void skip_empty_ready_lists(const ticktrail_freertos_lists& lists) {
    const size_t size = lists.list_size;
    const size_t next_in_item = lists.next_in_item;
    const size_t begun = lists_begun_ - kWaitingLists;
    const char* end = member_at(lists.ready, begun * size + lists.end_in_list);
    size_t left = lists.priorities - begun;
    for (; left != 0 && pointer_at(end, next_in_item) == end; --left) end += size;
    lists_begun_ = kWaitingLists + lists.priorities - left;
  }

  static constexpr size_t kWaitingLists = sizeof(ticktrail_freertos_lists::waiting) / sizeof(void*);
  size_t lists_begun_ = 0;
  const void* item_ = nullptr;
  const void* end_ = nullptr;
};

/// The task with the lowest address above `after`, or null.
TICKTRAIL_INLINE const void* task_above(const void* after) {
  const void* lowest = nullptr;
  TaskWalk walk;
  while (const void* const task = walk.next()) {
    if (is_below(after, task) && (lowest == nullptr || is_below(task, lowest))) lowest = task;
  }
  return lowest;
}

/// Before the first switch, this also records that the task's lifetime begins.
TICKTRAIL_UNTRACED void name_task(const void* task, bool ready) {
  const ticktrail_freertos_lists& lists = *ticktrail_freertos.lists;
  const char* const name = member_at(task, lists.name_in_task);
  // The first byte of a UBaseType_t is its lowest, and the next holds the rest of any priority.
  const auto* const bytes =
      reinterpret_cast<const uint8_t*>(member_at(task, lists.priority_in_task));
  const int32_t priority = bytes[0] | bytes[1] << 8;
  ticktrail_object kind = TICKTRAIL_TASK;
  for (size_t core = 0; core < lists.cores; ++core) {
    if (pointer_at(lists.idle_tasks, core * sizeof task) == task) kind = TICKTRAIL_IDLE_TASK;
  }
  if (ticktrail_freertos.scheduling) return ticktrail_existed(kind, task, name, priority);
  ticktrail_created(kind, task, name, priority);
  ready ? ticktrail_task_ready(task) : ticktrail_task_suspended(task);
}

TICKTRAIL_UNTRACED void forget_early_wake(const void* task) {
  if (early_wake.task == task) ticktrail_freertos.special_ready.why.recorded_early = 0;
}

TICKTRAIL_UNTRACED void end_callback() {
  if (timers.running == nullptr) return;
  ticktrail_acted(TICKTRAIL_CALLBACK_ENDED, timers.running);
  timers.running = nullptr;
  ticktrail_freertos_special_queue.why.in_callback = 0;
}

TICKTRAIL_UNTRACED void begin_callback(const void* timer) {
  end_callback();
  if (!TICKTRAIL_FREERTOS_IS_SWITCHED_ON(TICKTRAIL_FAMILY_TIMERS)) return;
  timers.running = timer;
  ticktrail_freertos_special_queue.why.in_callback = 1;
  ticktrail_acted(TICKTRAIL_CALLBACK_BEGAN, timer);
}

}  // namespace

TICKTRAIL_UNTRACED void ticktrail_freertos_switch_families(uint32_t on) {
  const auto off = static_cast<uint16_t>(~on & TICKTRAIL_ALL_FAMILIES);
  if (off == ticktrail_freertos.families_off) return;
  ticktrail_freertos.families_off = off;
  ticktrail_freertos_special_queue.why.queues_off = off & TICKTRAIL_FAMILY_QUEUES;
  ticktrail_record2(TICKTRAIL_TAG(TICKTRAIL_RECORD_ACTION, 2) + TICKTRAIL_FAMILIES_SWITCHED,
                    ticktrail_tasks.running[TICKTRAIL_THIS_CORE], off);
}

// Names.

TICKTRAIL_UNTRACED bool ticktrail_freertos_can_name() {
  if (!ticktrail_has_started()) return false;
  for (uint32_t left = registry.size; left != 0; --left) {
    const RegistryEntry& entry = registry.entries[left - 1];
    if (entry.name != nullptr && entry.queue != nullptr) ticktrail_named(entry.queue, entry.name);
  }
  registry.size = 0;
  return true;
}

TICKTRAIL_UNTRACED void ticktrail_freertos_name_tasks() {
  if (!ticktrail_freertos_can_name()) return;
  TaskWalk walk;
  while (const void* const task = walk.next()) name_task(task, walk.is_ready());
  ticktrail_freertos.names_pending = false;
}

TICKTRAIL_UNTRACED void ticktrail_freertos_registered(const void* queue, const char* name,
                                                      const void* entries, uint32_t size) {
  if (ticktrail_freertos_can_name()) return ticktrail_named(queue, name);
  registry.entries = static_cast<const RegistryEntry*>(entries);
  TICKTRAIL_COMPILER_BARRIER();  // A tick may read the registry as soon as it has a size.
  registry.size = size;
  ticktrail_freertos.names_pending = true;  // So that the next tick comes back here.
}

// Tasks.

TICKTRAIL_UNTRACED void ticktrail_freertos_switched(const void* next, uint32_t why) {
  if (ticktrail_freertos.names_pending) ticktrail_freertos_name_tasks();
  TICKTRAIL_FREERTOS_WAIT = TICKTRAIL_PREEMPTED;
  ticktrail_task_switched(next, static_cast<ticktrail_wait>(why), nullptr);
  if (ticktrail_freertos.scheduling) return;
  ticktrail_freertos.scheduling = true;
  ticktrail_kernel_starting();
}

TICKTRAIL_UNTRACED void ticktrail_freertos_deleted(const void* task) {
  // It is in no list by the time that the others are named.
  if (ticktrail_freertos.names_pending && ticktrail_freertos_can_name()) name_task(task, false);
  ticktrail_forget_stack(task);
  forget_early_wake(task);
  ticktrail_deleted(task);
}

TICKTRAIL_UNTRACED void ticktrail_freertos_suspended(const void* task) {
  forget_early_wake(task);
  ticktrail_task_suspended(task);
}

TICKTRAIL_UNTRACED void ticktrail_freertos_special_ready(const void* task,
                                                         bool scheduler_suspended) {
  auto& why = ticktrail_freertos.special_ready.why;
  if (why.not_a_wake != 0) {
    why.not_a_wake = 0;
    return;
  }
  const uint32_t wait = TICKTRAIL_FREERTOS_WAIT;
  if (wait == TICKTRAIL_FREERTOS_NOT_STARTED) return;
  // Between noting its wait and resuming the scheduler, a task moves another only to lend it its
  // priority.
  if (wait != TICKTRAIL_PREEMPTED && scheduler_suspended) return;
  for (uint32_t core = 0; core < TICKTRAIL_CORES; ++core) {
    if (ticktrail_tasks.running[core] != ticktrail_handle(task)) continue;
    ticktrail_freertos.waits[core] = TICKTRAIL_PREEMPTED;  // It is woken before it has left.
  }
  if (why.due_at_tick != 0) {
    --why.due_at_tick;
    return ticktrail_task_ready_by(task, TICKTRAIL_TICK);
  }
  if (why.recorded_early != 0 && early_wake.task == task) return forget_early_wake(task);
  ticktrail_task_ready_by(task, ticktrail_active_interrupt());
}

TICKTRAIL_UNTRACED void ticktrail_freertos_woken_early(const void* task) {
  early_wake.task = task;
  early_wake.interrupt = ticktrail_active_interrupt();
  ticktrail_freertos.special_ready.why.recorded_early = 1;
  // In a sleep the clock may have yet to catch up, and that time is not the task's latency.
  if (!in_tickless_sleep) ticktrail_task_ready_by(task, early_wake.interrupt);
}

TICKTRAIL_UNTRACED void ticktrail_freertos_falls_asleep() {
  ticktrail_acted(TICKTRAIL_SLEEP_BEGAN, nullptr);
  early_wake.task = nullptr;
  in_tickless_sleep = true;
}

TICKTRAIL_UNTRACED void ticktrail_freertos_wakes_up() {
  ticktrail_acted(TICKTRAIL_SLEEP_ENDED, nullptr);
  in_tickless_sleep = false;
  const void* const task = early_wake.task;
  if (task != nullptr) ticktrail_task_ready_by(task, early_wake.interrupt);
}

TICKTRAIL_UNTRACED void ticktrail_freertos_notification(ticktrail_action action, const void* task,
                                                        uint32_t value, uint32_t index) {
  if (index == 0) return ticktrail_acted_with(action, task, value);
  const uint32_t words[] = {ticktrail_handle(task), value, index};
  ticktrail_record(TICKTRAIL_TAG(TICKTRAIL_RECORD_ACTION, 3) + action, words);
}

// Queues.

/// Any other `position` is the back. So is the address that a caller with no xCopyPosition passes.
TICKTRAIL_UNTRACED void ticktrail_freertos_special_send(const void* queue, size_t before,
                                                        uintptr_t position) {
  if (!TICKTRAIL_FREERTOS_IS_SWITCHED_ON(TICKTRAIL_FAMILY_QUEUES)) return;
  if (position == kSendToFront && before != 0) {
    return ticktrail_acted_with(TICKTRAIL_SENT_TO_FRONT, queue, (before + 1) & 0xFFFFFFFF);
  }
  ticktrail_sent(queue, position == kOverwrite ? 1 : before + 1);
}

TICKTRAIL_UNTRACED void ticktrail_freertos_special_receive(const void* queue, size_t before) {
  ticktrail_freertos_polled(queue);
  if (TICKTRAIL_FREERTOS_IS_SWITCHED_ON(TICKTRAIL_FAMILY_QUEUES))
    ticktrail_received(queue, before - 1);
}

// Timers.

TICKTRAIL_UNTRACED void ticktrail_freertos_timer_starting(const void* timer, bool expired) {
  timers.starting = timer;
  if (expired) begin_callback(timer);
}

TICKTRAIL_UNTRACED void ticktrail_freertos_timer_expired(const void* timer) {
  if (timer != timers.starting) return begin_callback(timer);
  // The callback has just returned. If the timer expired only after the command's hook, no begin
  // was recorded, and the host shows the callback as cut.
  if (TICKTRAIL_FREERTOS_IS_SWITCHED_ON(TICKTRAIL_FAMILY_TIMERS)) timers.running = timer;
  end_callback();
}

TICKTRAIL_UNTRACED void ticktrail_freertos_timer_queue_polled() {
  timers.starting = nullptr;
  end_callback();
}

// Stacks.

/// They take turns in the order of their tasks' addresses, since the lists keep changing.
TICKTRAIL_UNTRACED const void* ticktrail_freertos_next_stack() {
  static const void* last;
  return last = task_above(last);
}

#endif
