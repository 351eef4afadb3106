// The privileged side of unprivileged trace points: takes their records from a system call, or
// lets the trace say that it has none of them.
#include "state.h"

#if TICKTRAIL_ENABLED

using namespace ticktrail;

TICKTRAIL_UNTRACED void ticktrail_has_unprivileged_tasks() {
  if (ticktrail_lacks_access()) return;
  Mask mask;
  if (mask.alone() && state.memory != nullptr) note_unprivileged_code(*state.memory);
}

#if TICKTRAIL_SYSTEM_CALL

namespace {

/// Whether a task's macros and hooks can make this tag. None of these records speaks for another
/// task, an interrupt, the clock or a name.
TICKTRAIL_INLINE bool is_allowed(uint32_t tag) {
  const uint32_t words = wire::words_of(tag);
  const uint32_t operand = tag & TICKTRAIL_OPERAND_MASK;
  switch (wire::kind_of(tag)) {
    case TICKTRAIL_RECORD_ZONE:
    case TICKTRAIL_RECORD_LOG:
    case TICKTRAIL_RECORD_LOG + 1:
    case TICKTRAIL_RECORD_LOG + 2:
    case TICKTRAIL_RECORD_LOG + 3: return operand >= 2;
    case TICKTRAIL_RECORD_MARK:
    case TICKTRAIL_RECORD_STATE:
    case TICKTRAIL_RECORD_TRIGGER: return operand >= 2 && words == 0;
    case TICKTRAIL_RECORD_SIGNED:
    case TICKTRAIL_RECORD_UNSIGNED:
    case TICKTRAIL_RECORD_REAL: return operand >= 2 && (words == 1 || words == 2);
    case TICKTRAIL_RECORD_ASYNC:
    case TICKTRAIL_RECORD_FLOW:
    case TICKTRAIL_RECORD_FLOW + 1:
    case TICKTRAIL_RECORD_FLOW + 2: return operand >= 2 && words == 1;
    case TICKTRAIL_RECORD_TEXT: return (operand + 3) / 4 == words;
    case TICKTRAIL_RECORD_FUNCTION: return operand <= 1 && words == 1;
    case TICKTRAIL_RECORD_LOCK: return operand <= 3 && words == 1;
    case TICKTRAIL_RECORD_SENT:
    case TICKTRAIL_RECORD_RECEIVED: return words == 1;
    case TICKTRAIL_RECORD_HEAP: return operand == 0 && (words == 2 || words == 3);
    default: return false;
  }
}

}  // namespace

TICKTRAIL_UNTRACED uint32_t ticktrail_record_untrusted(uint32_t tag, const uint32_t* words) {
  if (ticktrail_lacks_access()) return UINT32_MAX;
  if (!is_allowed(tag)) {
    if (tag != 0) refuse();
  } else if (wire::kind_of(tag) == TICKTRAIL_RECORD_TRIGGER) {
#if TICKTRAIL_TRIGGERS
    ticktrail_trigger(tag & TICKTRAIL_OPERAND_MASK);
#endif
  } else {
    // The caller's memory is not read with interrupts masked, where a fault could not be handled.
    uint32_t copy[TICKTRAIL_MAX_WORDS];
    wire::copy_words(copy, words, wire::words_of(tag));
    ticktrail_record(tag, copy);
  }
  return ticktrail_categories_off;
}

#endif
#endif
