#include "read/formats/recorder/interpreter.h"

#include <absl/numeric/int128.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "model/error.h"
#include "model/lifetimes.h"
#include "model/notes.h"
#include "model/vocabulary.h"

namespace ticktrail::recorder {
namespace {

constexpr std::size_t kMostEarlyLines = 1000;
constexpr std::size_t kMostUnstarted = 1000;

/// Adds an event with the time, task and core of `at`. It is written in place, since a copy would
/// read whole what has just been stored in pieces, and processors stall on that.
[[gnu::always_inline, gnu::flatten]] inline Event& emit(Batch& batch, const Event& at, Kind kind,
                                                        std::uint32_t subject,
                                                        std::uint8_t flavor = 0,
                                                        std::int64_t value = kUnstated) {
  batch.add({});
  Event& event = batch.events().back();
  event.time = at.time;
  event.value = value;
  event.subject = subject;
  event.task = at.task;
  event.core = at.core;
  event.kind = kind;
  event.flavor = flavor;
  return event;
}

struct Action {
  Kind kind;
  ObjectKind object;
  std::string_view title;  ///< Of a mark or a zone, around the object's name.
  std::string_view value;
};

// By ticktrail_action.
constexpr auto kActions = std::to_array<Action>({
    {Kind::kSend, ObjectKind::kQueue, "", kToFrontArgument},
    {Kind::kMark, ObjectKind::kQueue, "peek at {}", ""},
    {Kind::kMark, ObjectKind::kQueue, "reset {}", ""},
    {Kind::kSend, ObjectKind::kNotification, "", "value"},
    {Kind::kReceive, ObjectKind::kNotification, "", "value"},
    {Kind::kSend, ObjectKind::kEventGroup, "", "bits"},
    {Kind::kReceive, ObjectKind::kEventGroup, "", "bits"},
    {Kind::kMark, ObjectKind::kEventGroup, "clear bits in {}", "bits"},
    {Kind::kMark, ObjectKind::kTimer, "start {}", "period_ticks"},
    {Kind::kMark, ObjectKind::kTimer, "stop {}", ""},
    {Kind::kBegin, ObjectKind::kTimer, "{} callback", ""},
    {Kind::kEnd, ObjectKind::kTimer, "{} callback", ""},
    {Kind::kBegin, ObjectKind::kOther, "tickless sleep", ""},
    {Kind::kEnd, ObjectKind::kOther, "tickless sleep", ""},
});

// By the bits of ticktrail_family.
constexpr auto kFamilies = std::to_array<std::string_view>(
    {"queues", "mutexes", "notifications", "event groups", "stream buffers", "timers", "heap",
     "tick interrupt", "stacks"});

Kind begin_or_end(std::uint32_t bit) { return bit % 2 == 0 ? Kind::kBegin : Kind::kEnd; }

}  // namespace

void Interpreter::reboot(bool begins_with_snapshot, Batch& batch) {
  for (Event ready : std::exchange(unstarted_, {})) {
    ready.time = now_;
    batch.add(ready);
  }
  flush_printed_text(batch);
  printed_text_ = {};
  if (!begins_with_snapshot)
    emit(batch, {now_}, Kind::kGap, kNone, flavor_of(GapCause::kRebooted), 0);
  handles_.end_all();
  for (const auto& [core, main] : mains_) catalog_.lifetimes().end_task(main);
  sites_.clear();
  sparse_sites_.clear();
  interrupts_.clear();
  functions_.clear();
  wrapped_.clear();
  samples_.reboot();
  mains_.clear();
  has_scheduler_ = false;
  rate_ = 0;
}

Nanos Interpreter::time_of(std::uint64_t ticks) const {
  const std::uint64_t passed = ticks - std::min(ticks, base_ticks_);
  const absl::uint128 time = absl::uint128(passed) * whole_ + absl::uint128(base_time_) +
                             ((absl::uint128(passed) * fraction_ + (std::uint64_t{1} << 63)) >> 64);
  if (time > absl::uint128(kMaxTime)) throw Error("a time in the trace is beyond 73 years");
  return static_cast<Nanos>(time);
}

void Interpreter::set_rate(std::uint64_t ticks, std::uint32_t hertz) {
  if (hertz == rate_ || hertz == 0) return;
  constexpr std::uint64_t kSecond = 1'000'000'000;
  base_time_ = rate_ != 0 ? time_of(ticks) : now_;
  if (rate_ == 0) start_time_ = ticks == 0 ? std::optional(base_time_) : std::nullopt;
  base_ticks_ = ticks;
  rate_ = hertz;
  whole_ = kSecond / hertz;
  fraction_ = absl::Uint128Low64(absl::MakeUint128(kSecond % hertz, 0) / hertz);
}

const Interpreter::KnownSite& Interpreter::site(std::uint32_t operand) {
  constexpr std::uint32_t kDenseSites = 1 << 13;
  const std::uint32_t index = operand / 2;
  if (index >= sites_.size() && index < kDenseSites) sites_.resize(index + 1);
  KnownSite& known = index < kDenseSites ? sites_[index] : sparse_sites_[index];
  if (known.text == nullptr) [[unlikely]]
    learn_site(operand & ~1U, known);
  return known;
}

void Interpreter::learn_site(std::uint32_t id, KnownSite& known) {
  known.text = symbol_table_.find(SymbolTable::kSites, id);
  if (known.text != nullptr) {
    known.id = catalog_.intern_site(known.text->text, known.text->file, known.text->line);
    known.state = catalog_.intern_site(known.text->detail, known.text->file, known.text->line);
    known.argument_names = split_spelling(known.text->detail);
  } else if (known.id == kNone) {
    known.id = known.state = catalog_.intern_site(fmt::format("site {}", id / 2));
    catalog_.note(NoteKind::kUnnamedSites,
                  "trace points are shown as numbers; give the firmware's ELF with --symbols");
  }
}

SiteId Interpreter::interrupt(std::uint32_t number) {
  const auto [entry, added] = interrupts_.try_emplace(number);
  if (added) {
    std::string name(number == TICKTRAIL_TICK ? "tick" : handles_.name(number + 1));
    // A handler that was installed at run time is named by its address.
    if (std::uint32_t address = 0;
        name.size() == 10 && name.starts_with("0x") && absl::SimpleHexAtoi(name, &address)) {
      const SiteText* text = symbol_table_.find(SymbolTable::kFunctions, address);
      name = text != nullptr ? text->text : "";
    }
    if (name.empty()) {
      const SiteText* text = symbol_table_.find(SymbolTable::kInterrupts, number);
      name = text != nullptr ? text->text : fmt::format("interrupt {}", number);
    }
    entry->second = catalog_.intern_site(name);
  }
  return entry->second;
}

SiteId Interpreter::function(std::uint32_t address) {
  const auto [entry, added] = functions_.try_emplace(address);
  if (added) {
    const SiteText* text = symbol_table_.find(SymbolTable::kFunctions, address);
    if (text == nullptr) {
      catalog_.note(NoteKind::kUnnamedFunctions,
                    "functions are shown as addresses; give the firmware's ELF with --symbols");
    }
    entry->second =
        catalog_.intern_site(text != nullptr ? text->text : fmt::format("{:#x}", address));
  }
  return entry->second;
}

TaskId Interpreter::running(CoreId core, std::uint32_t handle) {
  if (handle == 0) return kNone;
  if (handle != wire::kNoScheduler) return handles_.task(handle);
  const auto [entry, added] = mains_.try_emplace(core);
  if (added) {
    const std::int64_t number = catalog_.cores()[core].id;
    entry->second = catalog_.lifetimes().begin_task(
        {.id = number, .name = number == 0 ? "main" : fmt::format("main {}", number)});
  }
  return entry->second;
}

void Interpreter::add_text(std::string_view line, Batch& batch) {
  if (rate_ == 0 || last_core_ == kNoCore) {
    if (early_text_.size() < kMostEarlyLines) return (void)early_text_.emplace_back(line);
    return catalog_.note(NoteKind::kEarlyText,
                         "lines printed before the trace began were left out");
  }
  add_line({.time = now_, .core = last_core_, .is_incidental = true}, line, batch);
}

void Interpreter::add_line(const Event& event, std::string_view line, Batch& batch) {
  emit(batch, event, Kind::kLog, catalog_.intern_site(kConsoleSite), flavor_of(LogLevel::kInfo))
      .is_incidental = event.is_incidental;
  batch.attach_text(line);
}

void Interpreter::add_printed(Event event, std::uint32_t count, Words words, Batch& batch) {
  const std::string_view text(reinterpret_cast<const char*>(words.data()),
                              std::min<std::size_t>(count, words.size_bytes()));
  printed_text_.add(event.core, text, [&](std::string_view line, TaskId task) {
    event.task = task;
    add_line(event, line, batch);
  });
}

void Interpreter::flush_printed_text(Nanos time, Batch& batch) {
  printed_text_.flush([&](std::string_view line, TaskId task) {
    // A provisional id may have been given up since the task printed.
    add_line({.time = time,
              .task = is_provisional(task) ? kNone : task,
              .core = task != kNone ? kNoCore : last_core_},
             line, batch);
  });
}

void Interpreter::flush_printed_text_of(TaskId task, Nanos time, Batch& batch) {
  printed_text_.flush(task, [&](std::string_view line, TaskId /*task*/) {
    add_line({.time = time, .task = task}, line, batch);
  });
}

bool Interpreter::unwrap(CoreId core, std::uint32_t& number, bool enters) {
  constexpr std::uint32_t kExceptions = 512;
  const bool by_wrapper = number - TICKTRAIL_WRAPPED < kExceptions;
  if (!by_wrapper && wrapped_.empty()) return true;
  if (by_wrapper) number -= TICKTRAIL_WRAPPED;
  const std::pair entry(core, number);
  if (!by_wrapper) return std::ranges::find(wrapped_, entry) == wrapped_.end();
  std::erase(wrapped_, entry);
  if (enters) wrapped_.push_back(entry);
  return true;
}

void Interpreter::enter_interrupt(const Event& event, std::uint32_t number, Batch& batch) {
  if (!unwrap(event.core, number, true)) return;
  const SiteId site = interrupt(number);
  printed_text_.enter_interrupt(event.core, site);
  Event& begin = emit(batch, event, Kind::kBegin, site, flavor_of(SpanKind::kInterrupt));
  if (event.is_uncertain) begin.is_uncertain = true;
}

void Interpreter::leave_interrupt(const Event& event, std::uint32_t number, Batch& batch) {
  if (!unwrap(event.core, number, false)) return;
  printed_text_.leave_interrupt(event.core);
  emit(batch, event, Kind::kEnd, interrupt(number), flavor_of(SpanKind::kInterrupt));
}

void Interpreter::add(const Record& record, Batch& batch) {
  const std::uint32_t kind = wire::kind_of(record.tag);
  const std::uint32_t operand = record.tag & TICKTRAIL_OPERAND_MASK;
  const Words words(record.words, wire::words_of(record.tag));
  if (kind == kSyncRecord) [[unlikely]] {
    handles_.catch_up(words[0]);
    return set_rate(record.ticks, words[1]);
  }
  if (kind == kGapRecord || kind == kSnapshotRecord) [[unlikely]] {
    flush_printed_text(batch);
    printed_text_.forget_core(record.core);
    samples_.forget_core(record.core);
    std::erase_if(wrapped_, [&](const auto& entry) { return entry.first == record.core; });
  }
  if (!unstarted_.empty()) [[unlikely]] {
    release_unstarted(record, batch);
  }
  now_ = time_of(record.ticks);
  last_core_ = record.core;
  const Event event{.time = now_, .core = record.core};
  switch (kind) {
    case TICKTRAIL_RECORD_ZONE: {
      const KnownSite& known = site(operand);
      // Without their texts, an end can only be taken for the innermost zone's.
      const bool nameless_end = known.text == nullptr && operand % 2 == 1;
      emit(batch, event, begin_or_end(operand), nameless_end ? kNone : known.id);
      if (!words.empty()) add_zone_arguments(known, words, batch);
      break;
    }
    case TICKTRAIL_RECORD_MARK: emit(batch, event, Kind::kMark, site(operand).id); break;
    case TICKTRAIL_RECORD_IRQ: enter_interrupt(event, operand, batch); break;
    case TICKTRAIL_RECORD_IRQ + 1: leave_interrupt(event, operand, batch); break;
    case TICKTRAIL_RECORD_TEXT: add_printed(event, operand, words, batch); break;
    case TICKTRAIL_RECORD_LOG:
    case TICKTRAIL_RECORD_LOG + 1:
    case TICKTRAIL_RECORD_LOG + 2:
    case TICKTRAIL_RECORD_LOG + 3:
      emit(batch, event, Kind::kLog, site(operand).id, flavor_of(kind - TICKTRAIL_RECORD_LOG));
      add_log_text(site(operand), words, batch);
      break;
    case TICKTRAIL_RECORD_STATE: {
      const KnownSite& known = site(operand);
      emit(batch, event, Kind::kState, known.id, 0, known.state);
      break;
    }
    case kInterruptedRecord:
      enter_interrupt({.time = now_, .core = record.core, .is_uncertain = true}, operand, batch);
      break;
    case kProgressRecord: emit(batch, event, Kind::kProgress, kNone); break;
    case kSnapshotRecord: add_snapshot_fact(event, operand, words, batch); break;
    case TICKTRAIL_RECORD_TRIGGER:
      if (add_trigger(event, record, batch)) break;
      [[fallthrough]];
    default:
      if (words.empty() || !add_with_words(event, kind, operand, words, batch)) {
        catalog_.note(NoteKind::kUnknownRecord,
                      "records of a kind from a newer recorder were skipped");
      }
  }
  if (!early_text_.empty()) [[unlikely]] {
    for (const std::string& line : std::exchange(early_text_, {})) add_text(line, batch);
  }
}

[[gnu::always_inline]] inline Event Interpreter::on_behalf(const Event& event, Words words,
                                                           std::size_t index) {
  if (words.size() <= index) [[likely]] {
    return event;
  }
  return {.time = event.time, .task = handles_.task(words[index])};
}

bool Interpreter::add_with_words(const Event& event, std::uint32_t kind, std::uint32_t operand,
                                 Words words, Batch& batch) {
  const bool wide = words.size() > 1;
  const auto bits =
      static_cast<std::int64_t>(words[0] | (wide ? std::uint64_t{words[1]} << 32 : 0));
  const auto id = static_cast<std::int64_t>(whole(words, 0));
  const auto counter = [&](NumberType type, std::int64_t value) {
    emit(batch, event, Kind::kCounter, site(operand).id, flavor_of(type), value);
  };
  switch (kind) {
    case TICKTRAIL_RECORD_SIGNED:
      counter(NumberType::kSigned, wide ? bits : static_cast<std::int32_t>(words[0]));
      return true;
    case TICKTRAIL_RECORD_UNSIGNED: counter(NumberType::kUnsigned, bits); return true;
    case TICKTRAIL_RECORD_REAL:
      counter(NumberType::kReal,
              wide ? bits : std::bit_cast<std::int64_t>(double{std::bit_cast<float>(words[0])}));
      return true;
    case TICKTRAIL_RECORD_ASYNC: {
      const KnownSite& known = site(operand);
      emit(batch, event, begin_or_end(operand),
           known.text != nullptr ? known.id : catalog_.intern_site("async"),
           flavor_of(SpanKind::kAsync), id);
      return true;
    }
    case TICKTRAIL_RECORD_FLOW:
    case TICKTRAIL_RECORD_FLOW + 1:
    case TICKTRAIL_RECORD_FLOW + 2:
      emit(batch, event, Kind::kFlow, site(operand).id, flavor_of(kind - TICKTRAIL_RECORD_FLOW),
           id);
      return true;
    case TICKTRAIL_RECORD_HEAP:
      if (!wide) return false;
      emit(batch, on_behalf(event, words, 3), words.size() > 2 ? Kind::kAllocate : Kind::kFree,
           handles_.object(whole(words, 1), ObjectKind::kHeap), 0, id);
      if (words.size() > 2) batch.attach("size", std::int64_t{words[2]});
      return true;
    case TICKTRAIL_RECORD_STACK_WORDS: samples_.add_stack_words(event.core, words); return true;
    case TICKTRAIL_RECORD_SAMPLE:
      samples_.add({.time = event.time,
                    .value = operand != 0 ? interrupt(operand) : kUnstated,
                    .core = event.core},
                   words, batch);
      return true;
    case kGapRecord:
      emit(batch, event, Kind::kGap, kNone, flavor_of(operand), words[0]);
      if (wide && words[1] != 0) batch.attach(kTickWaitedArgument, std::int64_t{1});
      return true;
    case kRunningRecord:
      // A gap may have hidden the first switch.
      if (words[0] != wire::kNoScheduler) end_main(event.core, words[0]);
      emit(batch, event, Kind::kRunning, running(event.core, words[0]));
      printed_text_.run_task(event.core, batch.events().back().subject);
      return true;
    default: return add_keyed(event, kind, operand, words, batch);
  }
}

bool Interpreter::add_keyed(const Event& event, std::uint32_t kind, std::uint32_t operand,
                            Words words, Batch& batch) {
  const Handle handle = whole(words, 0);
  const std::uint32_t last = words.back();
  const auto about_task = [&](Kind what, std::int64_t value = kUnstated, std::uint8_t flavor = 0) {
    emit(batch, event, what, handles_.task(handle), flavor, value);
    return true;
  };
  const auto about_object = [&](std::string_view what) {
    emit(batch, event, Kind::kMark, catalog_.intern_site(what));
    const std::string_view name = handles_.name_or_variable(handle);
    batch.attach("object", name.empty() ? fmt::format("{:#x}", handle) : std::string(name));
    return true;
  };
  switch (kind) {
    case TICKTRAIL_RECORD_SWITCH:
      if (operand > TICKTRAIL_SUSPENDED) return false;
      add_switch(event, operand, words, batch);
      return true;
    case TICKTRAIL_RECORD_READY:
      if (!has_scheduler_ && handle == last_created_ && unstarted_.size() < kMostUnstarted) {
        last_created_ = 0;
        unstarted_.push_back(
            {.subject = handles_.task(handle), .core = event.core, .kind = Kind::kReady});
        return true;
      }
      if (words.size() > 1) {
        const ObjectId queue = handles_.object(words[1], ObjectKind::kQueue);
        emit(batch, event, Kind::kSend, queue, 0, 1);
        about_task(Kind::kReady, operand != 0 ? interrupt(operand) : kUnstated);
        emit(batch, on_behalf(event, words, 0), Kind::kReceive, queue, 0, 0);
        return true;
      }
      return about_task(Kind::kReady, operand != 0 ? interrupt(operand) : kUnstated);
    case TICKTRAIL_RECORD_CREATED:
      if (words.size() < 3) return false;
      last_created_ = handle;
      handles_.begin(handle, words[1], operand, static_cast<std::int32_t>(words[2]));
      if (operand == TICKTRAIL_INTERRUPT) {
        interrupts_.erase(words[0] - 1);
        return about_object("named");
      }
      return handles_.is_task(handle)
                 ? about_task(Kind::kCreate, static_cast<std::int32_t>(words[2]))
                 : about_object("created");
    case TICKTRAIL_RECORD_DELETED:
      if (handles_.is_task(handle)) flush_printed_text_of(handles_.task(handle), now_, batch);
      handles_.is_task(handle) ? about_task(Kind::kDelete) : about_object("deleted");
      handles_.end(handle);
      return true;
    case TICKTRAIL_RECORD_PRIORITY:
      return about_task(Kind::kPriority, static_cast<std::int32_t>(last));
    case TICKTRAIL_RECORD_SUSPEND:
      return about_task(Kind::kSuspend, kUnstated, flavor_of(TaskState::kSuspended));
    case TICKTRAIL_RECORD_STACK: return about_task(Kind::kStackHeadroom, last);
    case TICKTRAIL_RECORD_LOCK:
      if (operand > 3) return false;
      emit(batch, on_behalf(event, words, 1),
           static_cast<Kind>(flavor_of(Kind::kLockWait) + operand),
           handles_.object(handle, ObjectKind::kMutex));
      return true;
    case TICKTRAIL_RECORD_SENT:
    case TICKTRAIL_RECORD_RECEIVED:
      emit(batch, on_behalf(event, words, 1),
           kind == TICKTRAIL_RECORD_SENT ? Kind::kSend : Kind::kReceive,
           handles_.object(handle, ObjectKind::kQueue), operand == TICKTRAIL_FAILED ? 1 : 0,
           operand >= TICKTRAIL_NO_LEVEL ? kUnstated : operand);
      return true;
    case TICKTRAIL_RECORD_FUNCTION:
      emit(batch, event, begin_or_end(operand), function(words[0]), flavor_of(SpanKind::kFunction));
      return true;
    case TICKTRAIL_RECORD_ACTION:
      if (operand == TICKTRAIL_FAMILIES_SWITCHED) {
        add_family_switch(event, words, batch);
        return true;
      }
      if (operand >= kActions.size()) return false;
      add_action(event, operand, words, batch);
      return true;
    default: return false;
  }
}

void Interpreter::add_action(Event event, std::uint32_t number, Words words, Batch& batch) {
  const Action& action = kActions[number];
  const bool alone = action.object == ObjectKind::kOther;
  const bool has_index = action.object == ObjectKind::kNotification;
  if (!has_index) event = on_behalf(event, words, 2);
  event.kind = action.kind;
  event.subject = alone ? kNone : handles_.object(whole(words, 0), action.object);
  if (!action.title.empty()) {
    event.subject = catalog_.intern_site(
        fmt::format(fmt::runtime(action.title), alone ? "" : catalog_.object(event.subject).name));
  }
  if (words.size() < 2 || action.value.empty()) return batch.add(event);
  std::int64_t value = words[1];
  if (number == TICKTRAIL_SENT_TO_FRONT) event.value = std::exchange(value, 1);
  batch.add(event);
  if (action.object == ObjectKind::kEventGroup) {
    return batch.attach(action.value, fmt::format("{:#x}", value));
  }
  batch.attach(action.value, value);
  if (has_index && words.size() > 2) batch.attach("index", std::int64_t{words[2]});
}

bool Interpreter::add_trigger(Event event, const Record& record, Batch& batch) {
  const std::uint32_t count = wire::words_of(record.tag);
  if (count < wire::kByHandWords) return false;
  wire::Trigger trigger{};
  std::memcpy(&trigger, record.words, std::min<std::size_t>(4 * count, sizeof trigger));
  const TriggerCause cause = count >= wire::kWaitWords       ? TriggerCause::kWait
                             : count >= wire::kDeadlineWords ? TriggerCause::kDeadline
                                                             : TriggerCause::kByHand;
  if (cause != TriggerCause::kByHand && trigger.rate == 0) return false;
  if (cause == TriggerCause::kWait) event.task = handles_.task(trigger.task);
  const SiteId name = cause == TriggerCause::kWait
                          ? catalog_.intern_site(catalog_.task(event.task).name)
                          : site(record.tag & TICKTRAIL_OPERAND_MASK).id;
  emit(batch, event, Kind::kTrigger, name, flavor_of(cause),
       cause != TriggerCause::kByHand ? Nanos{trigger.microseconds} * 1000 : kUnstated);

  const auto attach_ticks = [&](std::string_view key, std::uint64_t ticks, std::uint32_t rate) {
    const absl::uint128 time = (absl::uint128(ticks) * 1'000'000'000 + rate / 2) / rate;
    if (time <= absl::uint128(kMaxTime)) batch.attach(key, static_cast<Nanos>(time));
  };
  // A Linux program's records have no core, and its ticks do not count from a start.
  if (record.core != kNoCore && start_time_) {
    batch.attach(kUptimeArgument, event.time - *start_time_);
  } else if (record.core != kNoCore && trigger.rate_changed == 0) {
    attach_ticks(kUptimeArgument, record.ticks, rate_);
  }
  if (cause != TriggerCause::kByHand) attach_ticks(kElapsedArgument, trigger.elapsed, trigger.rate);
  if (trigger.since_end != 0) attach_ticks(kEndedAgoArgument, trigger.since_end, trigger.rate);
  return true;
}

void Interpreter::add_snapshot_fact(const Event& event, std::uint32_t fact, Words words,
                                    Batch& batch) {
  if (fact == kTriggersMissed) {
    emit(batch, event, Kind::kMissedTriggers, kNone, 0, words[0]);
  } else if (words[0] != snapshot_.first) {
    snapshot_ = {words[0], event.time};
    emit(batch, {event.time}, Kind::kGap, kNone, flavor_of(GapCause::kBetweenSnapshots), 0);
  } else if (event.time != snapshot_.second) {
    emit(batch, event, Kind::kGap, kNone, flavor_of(words[1]), 0);
  }
}

void Interpreter::release_unstarted(const Record& record, Batch& batch) {
  const std::uint32_t kind = wire::kind_of(record.tag);
  const Words words(record.words, wire::words_of(record.tag));
  const bool stops_one = !words.empty() &&
                         (kind == TICKTRAIL_RECORD_SUSPEND || kind == TICKTRAIL_RECORD_DELETED) &&
                         handles_.is_task(whole(words, 0));
  const bool is_gap = kind == kGapRecord || kind == kSnapshotRecord;
  if (!stops_one && kind != TICKTRAIL_RECORD_SWITCH && !is_gap) return;
  std::erase_if(unstarted_, [&](Event ready) {
    if (stops_one && ready.subject != handles_.task(whole(words, 0))) return false;
    ready.time = is_gap ? now_ : time_of(record.ticks);
    batch.add(ready);
    return true;
  });
}

bool Interpreter::end_main(CoreId core, std::uint32_t next) {
  has_scheduler_ = true;
  if (mains_.empty()) return false;
  const auto main = mains_.extract(core);
  if (!main) return false;
  // A kernel may have a task of the same name, perhaps the one that runs first.
  running(core, next);
  if (std::ranges::count(catalog_.tasks(), "main", &Task::name) > 1) {
    if (Task& stand_in = catalog_.task(main.mapped()); stand_in.name == "main") {
      stand_in.name = "startup";
    }
  }
  catalog_.lifetimes().end_task(main.mapped());
  return true;
}

// What was open may now end unseen, and what ends may have begun unseen, as at any gap.
void Interpreter::add_family_switch(const Event& event, Words words, Batch& batch) {
  std::vector<std::string_view> off;
  for (std::size_t bit = 0; bit < kFamilies.size(); ++bit) {
    if ((words.back() >> bit & 1) != 0) off.push_back(kFamilies[bit]);
  }
  emit(batch, event, Kind::kMark, catalog_.intern_site("families switched"));
  batch.attach("off", off.empty() ? "none" : fmt::format("{}", fmt::join(off, ", ")));
  emit(batch, event, Kind::kGap, kNone, flavor_of(GapCause::kPaused), 0);
  emit(batch, event, Kind::kRunning, running(event.core, words[0]));
  catalog_.note(NoteKind::kFamiliesOff,
                "some kinds of kernel events were off for part of the trace");
}

void Interpreter::add_switch(const Event& event, std::uint32_t why, Words words, Batch& batch) {
  // ticktrail_wait follows TaskState from kPreempted.
  auto state = static_cast<TaskState>(flavor_of(TaskState::kPreempted) + why);
  if (end_main(event.core, words[0])) state = TaskState::kDead;
  if (words.size() > 1) {
    emit(batch, event, Kind::kBlock, handles_.object(words[1]), flavor_of(state));
    batch.events().back().is_incidental = true;
  }
  emit(batch, event, Kind::kSwitch, running(event.core, words[0]), flavor_of(state));
  printed_text_.run_task(event.core, batch.events().back().subject);
}

void Interpreter::add_zone_arguments(const KnownSite& known, Words words, Batch& batch) {
  if (known.text == nullptr) return;
  read_values(known.text->signature, {}, words, values_);
  for (std::size_t index = 0; index < std::min(values_.size(), known.argument_names.size());
       ++index) {
    const Value& value = values_[index];
    const std::string& name = known.argument_names[index];
    switch (value.type) {
      case TICKTRAIL_STRING: batch.attach(name, value.text); break;
      case TICKTRAIL_FLOAT:
      case TICKTRAIL_DOUBLE: batch.attach(name, value.real); break;
      case TICKTRAIL_UINT64: batch.attach(name, value.bits); break;
      default: batch.attach(name, static_cast<std::int64_t>(value.bits));
    }
  }
}

void Interpreter::add_log_text(const KnownSite& known, Words words, Batch& batch) {
  if (known.text == nullptr) {
    return batch.attach_text(
        fmt::format("{} {:#x}", catalog_.site_name(known.id), fmt::join(words, " ")));
  }
  read_values(known.text->signature, known.text->text, words, values_);
  batch.attach_text(format_log(known.text->text, values_));
}

}  // namespace ticktrail::recorder
