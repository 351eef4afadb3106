#include "read/formats/recorder/sequencer.h"

#include <algorithm>
#include <cstring>

#include "model/notes.h"
#include "read/formats/recorder/clock_source.h"

namespace ticktrail::recorder {
namespace {

constexpr std::uint64_t kWrap = std::uint64_t{1} << 32;

bool is_doubtful(wire::SyncCauses causes, std::uint8_t doubts = wire::kClockDoubtful) {
  return (std::bit_cast<wire::SyncCauses::Each>(causes).clock & doubts) != 0;
}

std::optional<GapCause> cause_of(wire::SyncCauses causes) {
  const auto each = std::bit_cast<wire::SyncCauses::Each>(causes);
  if (each.dropped != 0) return GapCause::kDropped;
  if (each.refused != 0) return GapCause::kRefused;
  if (each.paused != 0) return GapCause::kPaused;
  if (is_doubtful(causes)) return GapCause::kClockStopped;
  return std::nullopt;
}

/// After a gap the core may be in interrupts, which only their exits show. The outermost is first.
std::vector<std::uint32_t> interrupts_in_progress(std::span<const PackedRecord> records) {
  std::vector<std::uint32_t> numbers;
  std::size_t depth = 0;
  for (const PackedRecord& record : records) {
    const std::uint32_t kind = wire::kind_of(record.tag);
    if (kind == TICKTRAIL_RECORD_SYNC) break;
    if (kind == TICKTRAIL_RECORD_IRQ) ++depth;
    if (kind != TICKTRAIL_RECORD_IRQ + 1) continue;
    if (depth == 0) numbers.insert(numbers.begin(), record.tag & TICKTRAIL_OPERAND_MASK);
    if (depth != 0) --depth;
  }
  return numbers;
}

bool starts_with_switch(std::span<const PackedRecord> records) {
  return !records.empty() && wire::kind_of(records[0].tag) == TICKTRAIL_RECORD_SWITCH &&
         wire::words_of(records[0].tag) != 0;
}

bool may_begin_span(std::uint32_t tag) {
  switch (wire::kind_of(tag)) {
    case TICKTRAIL_RECORD_ZONE:
    case TICKTRAIL_RECORD_IRQ:
    case TICKTRAIL_RECORD_STATE:
    case TICKTRAIL_RECORD_ASYNC:
    case TICKTRAIL_RECORD_FLOW:
    case TICKTRAIL_RECORD_LOCK:
    case TICKTRAIL_RECORD_FUNCTION: return true;
    default: return false;
  }
}

/// A switch that opens a block or follows a Sync has already put its own task in the state, and
/// the one that ran until then is not known.
bool is_ahead(const wire::CoreState& state, std::span<const PackedRecord> next) {
  return starts_with_switch(next) && next[0].words[0] == state.task;
}

}  // namespace

Sequencer::Sequencer(Catalog& catalog, Interpreter& interpreter, std::uint32_t cores,
                     bool from_start)
    : catalog_(catalog), interpreter_(interpreter), from_start_(from_start), cores_(cores) {
  // The other cores enter the catalog, in this order, once they have recorded something.
  catalog.intern_core(0);
  for (std::uint32_t index = 0; index < cores; ++index) {
    cores_[index].id = static_cast<CoreId>(index);
    if (cores > 1) merger_.advance(cores_[index].id, 0);
  }
}

void Sequencer::note_damage() {
  for (Ring& core : cores_) core.damaged = true;
  core_ = nullptr;
}

bool Sequencer::place(std::uint32_t core, const wire::Context& context) {
  if (core >= cores_.size() || context.state.rate == 0 || context.time.value() > kMaxTime / 4)
    return false;
  core_ = &cores_[core];
  core_->position = context;
  return true;
}

void Sequencer::take_position(const wire::Context& context, std::span<const PackedRecord> next,
                              Batch& batch) {
  Ring& core = *core_;
  const bool damaged = std::exchange(core.damaged, false);
  // A long history may skip ahead within what is being repeated.
  const std::uint64_t before = core.repeated != 0 ? core.event_ticks : core.ticks;
  core.ticks = context.time.value() + core.offset;
  // Billions may have been overwritten, so it takes the time to tell that from a long repeat.
  const std::uint32_t missing = context.events - core.events;
  const bool repeats =
      static_cast<std::int32_t>(missing) < 0 && (-missing < 1 << 20 || core.ticks <= before);
  // A snapshot that overlaps the last begins at the Sync after that one's end.
  const bool overlaps = core.placed && (repeats || missing == 0) && core.ticks <= before;
  if (core.awaits_snapshot && !overlaps) core.placed = false;
  core.repeated = core.placed && repeats ? -missing : 0;
  if (core.repeated != 0) return;
  // What is known then begins with the switch.
  const std::uint64_t unknown = missing != 0 && is_ahead(context.state, next) ? next[0].delay : 0;

  if (!core.placed && core.awaits_snapshot) {
    core.placed = true;
    core.events = context.events;
    core.state.lost = context.state.lost;
    core.foretold = 0;
    core.reached = std::max(core.reached, core.ticks + unknown);
    take_state(context.state, std::nullopt, 0, batch);
    return enter_snapshot(core.ticks, GapCause::kOverwritten, batch);
  }
  if (!core.placed && damaged && from_start_) {
    // All since the start is missing.
    const std::uint32_t words[] = {0, context.state.rate};
    emit(0, TICKTRAIL_TAG(kSyncRecord, 2), words, batch);
    emit(0, TICKTRAIL_TAG(kProgressRecord, 0), nullptr, batch);
  } else if (!core.placed) {
    const bool late = context.events != 0 || context.state.lost != 0;
    if (from_start_) {
      catalog_.overwritten_events += context.events;
    } else if (late) {
      catalog_.note(NoteKind::kEventsBeforeStart,
                    "the trace was joined late; these events came before it", context.events);
    }
    core.placed = core.unsettled = true;
    core.events = context.events;
    core.state.lost = context.state.lost;
    // Another core's history may reach further back.
    const bool behind = late && cores_.size() > 1;
    core.reached = core.ticks + unknown;
    return take_state(context.state, behind ? std::optional(GapCause::kOverwritten) : std::nullopt,
                      0, batch);
  }
  core.placed = true;
  // A ring that is never ticked may have missed wraps in what it overwrote.
  if (core.ticks < before) {
    const std::uint64_t missed = (before - core.ticks + kWrap - 1) / kWrap * kWrap;
    core.offset += missed;
    core.ticks += missed;
  }
  core.events = context.events;
  if (unknown != 0) core.reached = std::max(core.reached, core.ticks + unknown);
  if (missing != 0 || core.ticks != before || core.state.rate == 0) {
    take_state(context.state, damaged ? GapCause::kDamaged : GapCause::kOverwritten, missing,
               batch);
  }
}

void Sequencer::take_state(const wire::CoreState& state, std::optional<GapCause> cause,
                           std::uint32_t missing, Batch& batch, bool tick_waited) {
  Ring& core = *core_;
  const std::uint32_t dropped = take_lost(state.lost);
  core.foretold = core.state.lost - state.lost;
  const std::uint32_t words[] = {state.generation, state.rate, missing + dropped,
                                 tick_waited ? 1U : 0U};
  emit(core.ticks, TICKTRAIL_TAG(kSyncRecord, 2), words, batch);
  if (cause || dropped > 0) {
    emit(core.ticks, TICKTRAIL_TAG(kGapRecord, 2) + flavor_of(cause.value_or(GapCause::kRefused)),
         &words[2], batch);
    core.unsettled = true;
  }
  core.state = {core.state.lost, state.task, state.generation, state.rate};
}

/// How many of the recorder's count are news. It wraps, and a status may have run ahead of it.
std::uint32_t Sequencer::take_lost(std::uint32_t lost) {
  constexpr std::uint64_t kMostBehind = 1 << 16;  // It is copied with nothing masked.
  std::uint32_t& known = core_->state.lost;
  if (known - lost <= core_->foretold + kMostBehind) return 0;
  return lost - std::exchange(known, lost);
}

void Sequencer::take_sync(const std::uint32_t* words, Batch& batch) {
  wire::Sync sync{};
  std::memcpy(&sync, words, sizeof sync);
  core_->ticks += std::min<std::uint64_t>(
      sync.skipped.value(), kMaxTime - std::min<std::uint64_t>(core_->ticks, kMaxTime));
  const bool tick_waited = is_doubtful(sync.causes, wire::kTickWaited);
  if (is_doubtful(sync.causes, wire::kClockDoubtful | wire::kPauseDoubtful))
    note_doubt(catalog_, source_, tick_waited);
  if (core_->awaits_snapshot && std::bit_cast<wire::SyncCauses::Each>(sync.causes).paused != 0) {
    enter_snapshot(core_->ticks, GapCause::kPaused, batch);
    return take_state(sync.state, std::nullopt, 0, batch);
  }
  take_state(sync.state, cause_of(sync.causes), 0, batch, tick_waited);
}

void Sequencer::begin_snapshot(std::uint32_t number, Batch& batch) {
  add_damage_at_end(batch);
  snapshot_ = number;
  for (Ring& core : cores_) {
    core.awaits_snapshot = true;
    core.damaged = false;
  }
  core_ = nullptr;
}

void Sequencer::enter_snapshot(std::uint64_t ticks, GapCause if_late, Batch& batch) {
  core_->awaits_snapshot = false;
  core_->unsettled = true;
  const std::uint32_t words[] = {snapshot_, flavor_of(if_late)};
  emit(ticks, TICKTRAIL_TAG(kSnapshotRecord, 2) + kCoreBegins, words, batch);
}

/// For what belongs to no core. One that has recorded nothing is left out of the trace, so it
/// cannot carry this.
void Sequencer::emit_for_all(std::uint32_t tag, const std::uint32_t* words, Batch& batch) {
  Ring* const last = std::exchange(core_, &*std::ranges::max_element(cores_, {}, &Ring::events));
  if (core_->placed) emit(core_->ticks, tag, words, batch);
  core_ = last;
}

void Sequencer::add_stack(std::uint32_t task, std::uint32_t unused_bytes, Batch& batch) {
  const std::uint32_t words[] = {task, unused_bytes};
  emit_for_all(TICKTRAIL_TAG(TICKTRAIL_RECORD_STACK, 2), words, batch);
}

void Sequencer::add_missed_triggers(Batch& batch) {
  if (const std::uint32_t count = triggers_.take_missed())
    emit_for_all(TICKTRAIL_TAG(kSnapshotRecord, 1) + kTriggersMissed, &count, batch);
  drain(batch);
}

void Sequencer::skip_repeated(const PackedRecord& record) {
  Ring& core = *core_;
  if (record.tag == wire::kSyncTag) {
    core.ticks += wire::Ticks{record.words[5], record.words[6]}.value() % kMaxTime;
  } else if (--core.repeated == 0 && core.ticks < core.event_ticks) {
    const std::uint64_t missed = core.event_ticks - core.ticks;
    core.offset += missed;
    core.ticks += missed;
  }
}

void Sequencer::settle(std::span<const PackedRecord> next, Batch& batch) {
  Ring& core = *core_;
  core.unsettled = false;
  // Code that does nothing but start a scheduler is not worth a task of its own.
  const bool starts = starts_with_switch(next) && core.state.task == wire::kNoScheduler;
  if (!starts && !is_ahead(core.state, next)) {
    emit(core.ticks, TICKTRAIL_TAG(kRunningRecord, 1), &core.state.task, batch);
  }
  if (core.events == 0 && core.state.lost == 0) return;
  for (const std::uint32_t number : interrupts_in_progress(next)) {
    emit(core.ticks, TICKTRAIL_TAG(kInterruptedRecord, 0) + number, nullptr, batch);
  }
}

/// SysTick tells the time only while it runs, and only if its handler has a hook.
bool Sequencer::is_untimed(const PackedRecord& record) const {
  if (source_ == wire::ClockSource::kKernelSysTick) return core_->state.task == wire::kNoScheduler;
  return source_ == wire::ClockSource::kAbsent ||
         (source_ == wire::ClockSource::kSysTick && core_->ticks + record.delay == 0);
}

void Sequencer::add_clock_gap(std::uint64_t ticks, Batch& batch) {
  const std::uint32_t lost = 0;
  note_doubt(catalog_, source_);
  emit(ticks, TICKTRAIL_TAG(kGapRecord, 1) + flavor_of(GapCause::kClockStopped), &lost, batch);
  core_->unsettled = true;
  core_->untimed = false;
}

void Sequencer::add_untimed(const PackedRecord& record, Batch& batch) {
  Ring& core = *core_;
  const bool has_no_clock = source_ == wire::ClockSource::kAbsent;
  // Where there will be a clock, the trace's time starts with it.
  if (has_no_clock) {
    core.ticks += record.delay;
  } else {
    core.offset -= record.delay;
  }
  if (record.tag == wire::kSyncTag) {
    wire::Sync sync{};
    std::memcpy(&sync, record.words, sizeof sync);
    std::optional<GapCause> cause = cause_of(sync.causes);
    if (cause == GapCause::kClockStopped) cause.reset();
    return take_state(sync.state, cause, 0, batch);
  }
  if (core.untimed) add_clock_gap(core.ticks, batch);
  add_event(record, batch);
  core.untimed = has_no_clock || may_begin_span(record.tag);
  if (!starts_with_switch({&record, 1})) return;
  core.state.task = record.words[0];
  core.unsettled = false;
}

inline void Sequencer::add_event(const PackedRecord& record, Batch& batch) {
  Ring& core = *core_;
  ++core.events;
  core.event_ticks = core.ticks;
  if (wire::kind_of(record.tag) == TICKTRAIL_RECORD_TRIGGER && wire::words_of(record.tag) != 0)
      [[unlikely]] {
    triggers_.add_record(record.words[0]);
  }
  // No recorder uses the decoder's kinds, so such a record is as unknown as a Sync of another size.
  const bool is_known = wire::kind_of(record.tag) < kFirstDecoderKind;
  emit(core.ticks, is_known ? record.tag : TICKTRAIL_TAG(TICKTRAIL_RECORD_SYNC, 0), record.words,
       batch);
}

void Sequencer::add(std::span<const PackedRecord> records, Batch& batch) {
  Ring& core = *core_;
  if (core.position) take_position(*std::exchange(core.position, std::nullopt), records, batch);
  if (!records.empty() && std::exchange(described_, source_) != source_)
    describe_clock(catalog_, source_);
  std::size_t index = 0;
  for (; index < records.size() && core.repeated == 0 && is_untimed(records[index]); ++index)
    add_untimed(records[index], batch);
  if (index < records.size() && core.untimed)
    add_clock_gap(core.ticks + records[index].delay, batch);
  for (; index < records.size(); ++index) {
    const PackedRecord& record = records[index];
    if (core.unsettled && core.repeated == 0) [[unlikely]]
      settle(records.subspan(index), batch);
    core.ticks += record.delay;
    if (core.repeated != 0) [[unlikely]] {
      skip_repeated(record);
    } else if (record.tag == wire::kSyncTag) [[unlikely]] {
      take_sync(record.words, batch);
    } else {
      add_event(record, batch);
    }
  }
  drain(batch);
}

void Sequencer::add_status(std::uint32_t lost, wire::SyncCauses causes, bool stopped,
                           std::uint64_t ahead, Batch& batch) {
  Ring& core = *core_;
  const std::uint64_t now = core.ticks + ahead % kMaxTime;
  // The core has recorded nothing since the last snapshot.
  if (core.awaits_snapshot) enter_snapshot(now, GapCause::kPaused, batch);
  const std::uint32_t dropped = take_lost(lost);
  if (dropped != 0) {
    const bool refused = std::bit_cast<wire::SyncCauses::Each>(causes).dropped == 0;
    emit(
        now,
        TICKTRAIL_TAG(kGapRecord, 1) + flavor_of(refused ? GapCause::kRefused : GapCause::kDropped),
        &dropped, batch);
    core.foretold += dropped;
  } else if (stopped && (is_doubtful(causes) || core.untimed)) {
    add_clock_gap(now, batch);
  } else if (stopped || (cores_.size() == 1 && !cause_of(causes) && !core.untimed)) {
    if (core.unsettled) settle({}, batch);
    emit(now, TICKTRAIL_TAG(kProgressRecord, 0), nullptr, batch);
  } else if (cores_.size() > 1) {
    // The core may have read the clock for a record that it had yet to store.
    const std::uint64_t sure = now - std::min<std::uint64_t>(now, core.state.rate / 10);
    if (sure > core.reached && !cause_of(causes) && !core.unsettled)
      emit(sure, TICKTRAIL_TAG(kProgressRecord, 0), nullptr, batch);
    merger_.advance(core.id, static_cast<Nanos>(std::min<std::uint64_t>(sure, kMaxTime)));
  }
  drain(batch);
}

void Sequencer::add_damage_at_end(Batch& batch) {
  const std::uint64_t end = std::ranges::max(cores_, {}, &Ring::reached).reached;
  const bool began = std::ranges::any_of(cores_, &Ring::placed);
  for (Ring& core : cores_) {
    core_ = &core;
    const std::uint32_t unknown = 0;
    if (core.damaged && began)
      emit(end, TICKTRAIL_TAG(kGapRecord, 1) + flavor_of(GapCause::kDamaged), &unknown, batch);
  }
}

void Sequencer::finish(Batch& batch) {
  add_missed_triggers(batch);
  add_damage_at_end(batch);
  merger_.finish();
  drain(batch);
}

void Sequencer::emit(std::uint64_t ticks, std::uint32_t tag, const std::uint32_t* words,
                     Batch& batch) {
  core_->reached = ticks = std::clamp<std::uint64_t>(ticks, core_->reached, kMaxTime - 1);
  if (cores_.size() == 1) [[likely]]
    return interpreter_.add({ticks, tag, core_->id, words}, batch);
  // Handles are resolved after the merge, since one core may use what another has made.
  merger_.queue(core_->id).add(
      {.time = static_cast<Nanos>(ticks), .subject = tag, .core = core_->id},
      Details({reinterpret_cast<const char*>(words), 4 * wire::words_of(tag)}));
}

void Sequencer::drain(Batch& batch) {
  if (cores_.size() == 1) return;
  std::array<std::uint32_t, TICKTRAIL_MAX_WORDS> words{};
  for (merger_.drain(merged_); !merged_.empty(); merger_.drain(merged_)) {
    for (const Event& event : merged_.events()) {
      if (event.core >= catalog_.cores().size()) [[unlikely]] {
        // Firmware often has room for a core that it never starts.
        if (cores_[event.core].events == 0 && wire::kind_of(event.subject) != kGapRecord) continue;
        for (std::uint32_t index = 1; index <= event.core; ++index) catalog_.intern_core(index);
      }
      merged_.details(event).bytes().copy(reinterpret_cast<char*>(words.data()), sizeof words);
      interpreter_.add(
          {static_cast<std::uint64_t>(event.time), event.subject, event.core, words.data()}, batch);
    }
    merged_.clear();
  }
}

}  // namespace ticktrail::recorder
