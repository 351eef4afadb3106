// What the support of every kernel needs: late names and stack headroom.
#include "state.h"

#if TICKTRAIL_ENABLED

namespace {

/// These two bound the work in one tick, and the share of the trace.
constexpr uint32_t kStackWordsPerTick = 32;
constexpr uint32_t kTicksBetweenStacks = 8;

struct {
  const void* task;
  const uint32_t* lowest;  ///< Null between measurements.
  uint32_t fill;
  uint32_t unused_words;
  uint32_t ticks_waited;
} stack;

}  // namespace

TICKTRAIL_UNTRACED bool ticktrail_has_started() {
  return !ticktrail_lacks_access() && ticktrail::state.memory != nullptr;
}

TICKTRAIL_UNTRACED void ticktrail_existed(ticktrail_object kind, const volatile void* object,
                                          const char* name, int32_t value) {
  if (ticktrail_lacks_access()) return;
  ticktrail::adopt(kind, object, name, value);
}

TICKTRAIL_UNTRACED bool ticktrail_measure_stack() {
  if (ticktrail_lacks_access()) return false;
  if (stack.lowest == nullptr) return ++stack.ticks_waited >= kTicksBetweenStacks;
  const uint32_t* word = stack.lowest + stack.unused_words;
  for (const uint32_t* const end = word + kStackWordsPerTick; word != end; ++word) {
    if (*word == stack.fill) continue;
    ticktrail_task_stack(stack.task, 4 * static_cast<uint32_t>(word - stack.lowest));
    stack.lowest = nullptr;
    break;
  }
  stack.unused_words += kStackWordsPerTick;
  return false;
}

TICKTRAIL_UNTRACED void ticktrail_choose_stack(const void* task, const void* lowest,
                                               uint32_t fill) {
  if (ticktrail_lacks_access()) return;
  stack.task = task;
  stack.lowest = static_cast<const uint32_t*>(lowest);
  stack.fill = fill;
  stack.unused_words = stack.ticks_waited = 0;
}

TICKTRAIL_UNTRACED void ticktrail_forget_stack(const void* task) {
  if (ticktrail_lacks_access()) return;
  if (stack.task == task) stack.lowest = nullptr;
}

#endif
