// The parts of the ThreadX hooks that need none of the kernel's types. The headers in rtos/threadx
// say when each is called.
#include "state.h"

#if TICKTRAIL_ENABLED

#include "../rtos/threadx/threads.h"

ticktrail_threadx_state ticktrail_threadx;

namespace {

using Callback = ticktrail_threadx_callback;

/// A place is never given up, since a deleted timer's callback may be just about to run.
Callback callbacks[TICKTRAIL_THREADX_CALLBACKS];
const char* const* expired_timer;
size_t offset_in_timer;

TICKTRAIL_OUTLINE void run_callback(unsigned long input, size_t place) {
  const void* const timer = *expired_timer - offset_in_timer;
  void (*callback)(unsigned long) TICKTRAIL_NOTHROW = nullptr;
  callback = reinterpret_cast<decltype(callback)>(callbacks[place]);
  ticktrail_acted(TICKTRAIL_CALLBACK_BEGAN, timer);
  callback(input);
  ticktrail_acted(TICKTRAIL_CALLBACK_ENDED, timer);
}

/// A timer has no room for both a wrapper and its callback, so each place has its own wrapper.
template <size_t kPlace>
struct Wrappers {
  TICKTRAIL_UNTRACED static void wrapper(unsigned long input) { run_callback(input, kPlace); }
  TICKTRAIL_INLINE static Callback at(size_t place) {
    return place == kPlace ? wrapper : Wrappers<kPlace + 1>::at(place);
  }
};
template <>
struct Wrappers<TICKTRAIL_THREADX_CALLBACKS> {
  TICKTRAIL_INLINE static Callback at(size_t /*place*/) { return nullptr; }
};

}  // namespace

TICKTRAIL_UNTRACED void ticktrail_threadx_created(ticktrail_object kind, const void* object,
                                                  const char* name, int32_t value) {
  if (ticktrail_has_started()) return ticktrail_created(kind, object, name, value);
  ticktrail_threadx.names_pending = true;
}

TICKTRAIL_UNTRACED void ticktrail_threadx_deleted(const void* thread) {
  if (ticktrail_threadx.measured == thread) ticktrail_threadx.measured = nullptr;
  ticktrail_forget_stack(thread);
  ticktrail_deleted(thread);
}

TICKTRAIL_UNTRACED void ticktrail_threadx_resumed(const void* thread, bool is_ready) {
  is_ready ? ticktrail_task_ready_by(thread, ticktrail_active_interrupt())
           : ticktrail_task_suspended(thread);
}

/// What the thread gets has never entered the semaphore or queue, but is recorded as if it had.
TICKTRAIL_UNTRACED void ticktrail_threadx_receive_ends(const void* thread, const void* object,
                                                       bool succeeds, size_t level) {
  if (succeeds) ticktrail_sent(object, level + 1);
  ticktrail_received_for(thread, object, succeeds ? level : TICKTRAIL_FAILED);
}

TICKTRAIL_UNTRACED void ticktrail_threadx_send_ends(const void* thread, const void* queue,
                                                    bool succeeds, uint32_t level, bool to_front) {
  if (succeeds && to_front)
    return ticktrail_acted_for(thread, TICKTRAIL_SENT_TO_FRONT, queue, level);
  ticktrail_sent_for(thread, queue, succeeds ? level : TICKTRAIL_FAILED);
}

TICKTRAIL_UNTRACED void ticktrail_threadx_lock_ends(const void* thread, const void* mutex,
                                                    bool succeeds) {
  succeeds ? ticktrail_lock_taken_for(thread, mutex) : ticktrail_lock_abandoned_for(thread, mutex);
}

TICKTRAIL_UNTRACED void ticktrail_threadx_flags_end(const void* thread, const void* group,
                                                    uint32_t flags) {
  if (flags == 0) return ticktrail_received_for(thread, group, TICKTRAIL_FAILED);
  ticktrail_acted_for(thread, TICKTRAIL_BITS_SEEN, group, flags);
}

TICKTRAIL_UNTRACED void ticktrail_threadx_allocation_ends(const void* thread, const void* pool,
                                                          const void* block, uint32_t size) {
  ticktrail_allocated_for(thread, pool, block, size);
}

TICKTRAIL_UNTRACED Callback ticktrail_threadx_wrap(Callback callback, const void* expired,
                                                   size_t offset) {
  if (callback == nullptr) return nullptr;
  expired_timer = static_cast<const char* const*>(expired);
  offset_in_timer = offset;
  for (size_t place = 0; place < TICKTRAIL_THREADX_CALLBACKS; ++place) {
    if (callbacks[place] == nullptr) callbacks[place] = callback;
    if (callbacks[place] == callback) return Wrappers<0>::at(place);
  }
  static const char kFull[] =
      "ticktrail: a callback is not traced; raise TICKTRAIL_THREADX_CALLBACKS\n";
  ticktrail_print(kFull, sizeof kFull - 1);
  return callback;
}

#endif
