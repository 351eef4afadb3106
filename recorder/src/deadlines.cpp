// Zones with a deadline. Each is judged as it ends, and by every tick while it is open.
#include "triggers.h"

#if TICKTRAIL_ENABLED && TICKTRAIL_TRIGGERS

namespace ticktrail {
namespace {

ticktrail_deadline* volatile first_deadline;

TICKTRAIL_OUTLINE void fire_for(const ticktrail_deadline& deadline, uint32_t elapsed) {
  wire::Trigger trigger = overrun_of(deadline.limit, elapsed);
  fire(deadline.end_tag - 1, trigger, wire::kDeadlineWords);
}

TICKTRAIL_UNTRACED void check_open_zones() {
  for (ticktrail_deadline* each = first_deadline; each != nullptr; each = each->next) {
    const uint32_t closed = ticktrail_handle(each);
    const uint32_t began = each->began;
    Barrier::between_cores();
    // A closed one is asked too, so that its limit follows the clock's rate.
    const uint32_t elapsed = began != closed ? ticktrail_clock() - began : 0;
    if (!exceeds(each->limit, elapsed)) continue;
    bool is_news = false;
    exclusively(TICKTRAIL_JOB {
      is_news = each->began == began;
      if (!is_news) return;
      each->began = closed;
      ++each->reported;
    });
    if (is_news) fire_for(*each, elapsed);
  }
}

}  // namespace
}  // namespace ticktrail

using namespace ticktrail;

TICKTRAIL_UNTRACED uint32_t ticktrail_deadline_set(ticktrail_deadline* deadline, uint32_t site,
                                                   uint32_t microseconds) {
  if (ticktrail_lacks_access()) return site;
  deadline->end_tag = site + 1;
  deadline->limit.microseconds = microseconds;
  TICKTRAIL_COMPILER_BARRIER();
  // The zone's end then finds it late, and has the ticks worked out.
  deadline->limit.ticks = deadline->limit.rate = 0;
  exclusively(TICKTRAIL_JOB {
    if (deadline->begin_tag != 0) return;
    deadline->began = ticktrail_handle(deadline);
    deadline->next = first_deadline;
    Barrier::between_cores();
    first_deadline = deadline;
    deadline->begin_tag = site;
  });
  check_deadlines = check_open_zones;
  install_trigger_hook();
  return site;
}

TICKTRAIL_UNTRACED uint32_t ticktrail_deadline_passed(ticktrail_deadline* deadline,
                                                      uint32_t began) {
  const uint32_t elapsed = ticktrail_clock() - began;
  bool is_news = exceeds(deadline->limit, elapsed);
  exclusively(TICKTRAIL_JOB {
    if (!is_news) return;
    is_news = deadline->began == began || deadline->reported == 0;
    if (!is_news) --deadline->reported;
    deadline->began = ticktrail_handle(deadline);
  });
  if (is_news) fire_for(*deadline, elapsed);
  return deadline->end_tag;
}

#endif
