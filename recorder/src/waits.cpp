// How long watched tasks wait to run. This reads the records that the scheduler's hooks have made,
// at each tick and change of block, so the hooks cost nothing more and any scheduler will do.
//
// The rings are searched with interrupts on. A record is then taken in with them masked, and only
// if nobody else has taken one meanwhile.
#include "triggers.h"

#if TICKTRAIL_ENABLED && TICKTRAIL_TRIGGERS

namespace ticktrail {
namespace {

struct Watch {
  uint32_t task;  ///< 0 if the place is free.
  uint32_t woken_at;
  bool waits;
  ticktrail_limit limit;
} watches[TICKTRAIL_WATCHED_TASKS];

/// How far a core's ring has been read.
struct Place {
  uint32_t sequence;
  uint32_t slot;
  uint32_t words;    ///< Of the slots before that one.
  uint32_t running;  ///< The task, after those slots.
} places[kCores];

volatile uint32_t changes;

struct Record {
  uint32_t tag;  ///< 0 for none.
  uint32_t clock;
  uint32_t task;
};

TICKTRAIL_OUTLINE Watch* watch_of(uint32_t task) {
  for (Watch& watch : watches) {
    if (watch.task == task) return &watch;
  }
  return nullptr;
}

TICKTRAIL_INLINE void forget_waits() {
  for (Watch& watch : watches) watch.waits = false;
}

TICKTRAIL_INLINE bool has_loss(wire::SyncCauses causes) {
  return causes.each.dropped != 0 || causes.each.refused != 0 ||
         (causes.each.clock & wire::kClockDoubtful) != 0;
}

/// Whether a reading was made after `now`, which may be a moment old. No limit is so long that
/// the clock could have come round instead.
TICKTRAIL_INLINE bool is_ahead(uint32_t reading, uint32_t now) {
  return reading - now - 1 < 1U << 30;
}

/// Switches, wake-ups, deletions and suspensions.
TICKTRAIL_INLINE bool is_about_scheduling(uint32_t tag) {
  constexpr uint32_t kKinds =
      1U << TICKTRAIL_RECORD_SWITCH % 32 | 1U << TICKTRAIL_RECORD_READY % 32 |
      1U << TICKTRAIL_RECORD_DELETED % 32 | 1U << TICKTRAIL_RECORD_SUSPEND % 32;
  return wire::kind_of(tag) >= TICKTRAIL_RECORD_KEYED &&
         (kKinds >> wire::kind_of(tag) % 32 & 1) != 0;
}

/// Moves on to the next record that bears on a watched task, and returns that. A Sync does after a
/// loss, as does the scheduler's first switch.
TICKTRAIL_OUTLINE Record find_next(wire::Header& memory, uint32_t index, Place& place) {
  const wire::Core& core = memory.core(index);
  for (;; place = {place.sequence + 1, 0, 0, place.running}) {
    const uint32_t ahead = wire::live<Barrier>(core.sequence) - place.sequence;
    if (ahead >= memory.block_count) return {0, 0, 0};
    const wire::Block& block = memory.block(index, place.sequence);
    const auto* const slots = reinterpret_cast<const wire::Slot*>(&block + 1);
    const uint32_t size = memory.block_bytes / 4;
    uint32_t count = wire::slots_in<Barrier>(memory, core, block);
    if (block.sequence != place.sequence || count > size / 2) count = 0;
    for (uint32_t words = place.words, slot = place.slot; slot < count;) {
      const uint32_t tag = slots[slot].tag;
      const uint32_t end = words + wire::words_of(tag);
      if ((is_about_scheduling(tag) || tag == wire::kSyncTag) && end != words && end < size) {
        const uint32_t* const own = &block.sequence + size - end;
        const auto& sync = *reinterpret_cast<const wire::Sync*>(own);
        place.slot = slot;
        place.words = words;
        if (tag == wire::kSyncTag) {
          if (has_loss(sync.causes)) return {tag, slots[slot].clock, sync.state.task};
        } else {
          const bool switches = wire::kind_of(tag) == TICKTRAIL_RECORD_SWITCH;
          if ((own[0] != 0 && watch_of(own[0]) != nullptr) ||
              (switches && place.running == wire::kNoScheduler)) {
            return {tag, slots[slot].clock, own[0]};
          }
          if (switches) place.running = own[0];
        }
      }
      words = end;
      if (++slot == count) place = {place.sequence, slot, words, place.running};
    }
    if (ahead == 0) return {0, 0, 0};
  }
}

/// Takes in a record, with interrupts masked. Returns the watch whose wait it ends, or null.
TICKTRAIL_OUTLINE Watch* take(const Record& record, Place& place) {
  const uint32_t kind = wire::kind_of(record.tag);
  Watch* const watch = record.task != 0 ? watch_of(record.task) : nullptr;
  if (kind == TICKTRAIL_RECORD_SYNC) forget_waits();
  if (kind == TICKTRAIL_RECORD_SYNC || kind == TICKTRAIL_RECORD_SWITCH) {
    // Nothing waits for a scheduler that has not started.
    if (place.running == wire::kNoScheduler && &place == places) {
      for (Watch& each : watches) each.woken_at = record.clock;
    }
    place.running = record.task;
  }
  if (watch == nullptr) return nullptr;
  const bool waited = watch->waits;
  watch->waits = kind == TICKTRAIL_RECORD_READY;
  // A task can be woken before it has left its core.
  for (const Place& each : places) watch->waits &= each.running != record.task;
  if (!waited) watch->woken_at = record.clock;
  if (kind == TICKTRAIL_RECORD_DELETED) watch->task = 0;
  return waited && kind == TICKTRAIL_RECORD_SWITCH ? watch : nullptr;
}

TICKTRAIL_OUTLINE void fire_for(const Watch& watch, uint32_t elapsed, uint32_t since_end) {
  wire::Trigger trigger = overrun_of(watch.limit, elapsed);
  trigger.task = watch.task;
  trigger.since_end = since_end;
  fire(0, trigger, wire::kWaitWords);
}

/// Makes `next` the core's place and takes in the record, unless `changes` is no longer `seen`.
TICKTRAIL_OUTLINE bool commit(uint32_t seen, uint32_t index, const Place& next,
                              const Record& record) {
  bool holds = false;
  Watch* ended = nullptr;
  uint32_t elapsed = 0;
  exclusively(TICKTRAIL_JOB {
    holds = changes == seen;
    if (!holds) return;
    changes = seen + 1;
    places[index] = next;
    if (record.tag != 0) ended = take(record, places[index]);
    if (ended != nullptr) elapsed = record.clock - ended->woken_at;
  });
  if (ended != nullptr && exceeds(ended->limit, elapsed))
    fire_for(*ended, elapsed, ticktrail_clock() - record.clock);
  return holds;
}

/// Starts at the open blocks, in a new trace or when a ring has overtaken this.
TICKTRAIL_INLINE void find_places(wire::Header& memory) {
  exclusively(TICKTRAIL_JOB {
    bool known = flags.follows_waits;
    for (uint32_t index = 0; index < kCores; ++index)
      known &= memory.core(index).sequence - places[index].sequence < memory.block_count;
    if (known) return;
    flags.follows_waits = true;
    changes = changes + 1;
    forget_waits();
    for (uint32_t index = 0; index < kCores; ++index) {
      const uint32_t sequence = memory.core(index).sequence;
      places[index] = {sequence, 0, 0, memory.block(index, sequence).before.state.task};
    }
  });
}

/// Takes in the records of all cores in order of time, up to a moment ago. Returns that moment.
TICKTRAIL_OUTLINE uint32_t catch_up(wire::Header& memory) {
  find_places(memory);
  for (;;) {
    const uint32_t seen = changes;
    const uint32_t now = ticktrail_clock();
    Barrier::between_cores();
    Record oldest = {0, 0, 0};
    uint32_t its_core = 0;
    Place reached[kCores];
    for (uint32_t index = 0; index < kCores; ++index) {
      reached[index] = places[index];
      const Record record = find_next(memory, index, reached[index]);
      // What a later record has followed from may not have been there to see on another core.
      if (record.tag == 0 || (kCores > 1 && is_ahead(record.clock, now))) continue;
      if (oldest.tag != 0 && now - record.clock <= now - oldest.clock) continue;
      oldest = record;
      its_core = index;
    }
    if (oldest.tag != 0) {
      Place& after = reached[its_core];
      ++after.slot;
      after.words += wire::words_of(oldest.tag);
      commit(seen, its_core, after, oldest);
      continue;
    }
    uint32_t index = 0;
    while (index < kCores && commit(seen + index, index, reached[index], oldest)) ++index;
    if (index == kCores) return now;
  }
}

TICKTRAIL_INLINE void check_open_waits(wire::Header& memory, uint32_t now, uint32_t seen) {
  if (places[0].running == wire::kNoScheduler) return;
  for (uint32_t index = 0; index < kCores; ++index) {
    if (has_loss(memory.core(index).pending)) return;  // The switch may be among the lost.
  }
  for (Watch& watch : watches) {
    const uint32_t elapsed = now - watch.woken_at;
    if (!watch.waits || !exceeds(watch.limit, elapsed)) continue;
    bool is_news = false;
    exclusively(TICKTRAIL_JOB {
      is_news = changes == seen && watch.waits && !is_ahead(watch.woken_at, now);
      if (is_news) watch.waits = false;
    });
    if (is_news) fire_for(watch, elapsed, 0);
  }
}

TICKTRAIL_UNTRACED bool check(wire::Header& memory, uint32_t tag, const uint32_t* words) {
  uint32_t tasks = 0;
  for (const Watch& watch : watches) tasks |= watch.task;
  if (tasks == 0) return false;
  if (tag != 0 && !is_about_scheduling(tag)) return true;
  for (;;) {
    const uint32_t now = catch_up(memory);
    const uint32_t seen = changes;
    if (tag == 0) check_open_waits(memory, now, seen);
    if (tag == 0 || commit(seen, this_core(), places[this_core()], {tag, now, words[0]}))
      return true;
  }
}

}  // namespace
}  // namespace ticktrail

using namespace ticktrail;

TICKTRAIL_UNTRACED bool ticktrail_watch_task(const volatile void* task, uint32_t microseconds) {
  if (ticktrail_lacks_access()) return false;
  // Its earlier waits are passed over.
  if (state.memory != nullptr && Mask().alone()) catch_up(*state.memory);
  const uint32_t handle = ticktrail_handle(task);
  Watch* watch = nullptr;
  exclusively(TICKTRAIL_JOB {
    watch = watch_of(handle);
    if (watch == nullptr) watch = watch_of(0);
    if (watch == nullptr || handle == 0) return;
    watch->task = microseconds != 0 ? handle : 0;
    watch->waits = false;
    watch->limit.microseconds = microseconds;
    watch->limit.rate = 0;
    changes = changes + 1;
  });
  check_waits = check;
  install_trigger_hook();
  return handle != 0 && (watch != nullptr || microseconds == 0);
}

#endif
