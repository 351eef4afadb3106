#include "read/formats/ftrace/futexes.h"

#include <fmt/format.h>

#include <optional>
#include <string_view>
#include <variant>

#include "model/limits.h"
#include "model/vocabulary.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

/// How far ahead the holder of a lock is looked for.
constexpr std::size_t kHeldBytes = 8 << 20;

// From the kernel's uapi/linux/futex.h.
enum Command : std::uint64_t { kWait = 0, kWake = 1, kLockPi = 6, kUnlockPi = 7, kLockPi2 = 13 };
constexpr std::uint64_t kPrivateFlag = 128;
constexpr std::uint64_t kCommandMask = 127;
constexpr std::uint64_t kWaitersFlag = 0x80000000;
/// The value changed before the caller slept.
constexpr std::int64_t kTryAgain = -11;

/// Condition variables, semaphores and joins wait on futexes too, but nobody holds those. A
/// contended mutex has the value 2 in glibc, and the top bit in musl or if it is robust.
bool waits_for_lock(std::uint64_t command, std::uint64_t value) {
  return command == kLockPi || command == kLockPi2 ||
         (command == kWait && (value == 2 || (value & kWaitersFlag) != 0));
}

/// A binary trace has arguments, and a text has `uaddr: 7f00, op: 80` in hexadecimal.
std::optional<std::uint64_t> number_in(Details details, std::string_view key) {
  std::string_view text = details.text();
  for (Argument argument; details.take(argument);) {
    if (argument.key != key) continue;
    if (const auto* number = std::get_if<std::uint64_t>(&argument.value)) return *number;
    if (const auto* number = std::get_if<std::int64_t>(&argument.value)) {
      return static_cast<std::uint64_t>(*number);
    }
  }
  if (std::string_view before;
      key != "ret" && !take_until(text, fmt::format("{}: ", key), before)) {
    return std::nullopt;
  }
  take(text, "0x");
  std::uint64_t number = 0;
  return take_number(text, number, 16) ? std::optional(number) : std::nullopt;
}

}  // namespace

void Futexes::hold(Batch& batch) {
  for (; sites_seen_ < catalog_.sites().size(); ++sites_seen_) {
    const auto site = static_cast<SiteId>(sites_seen_);
    const std::string_view name = catalog_.site_name(site);
    if (name == "sys_futex" || name == "sys_futex_time32") calls_.insert(site);
  }
  if (calls_.empty() || batch.empty()) return;
  held_bytes_ += batch.bytes();
  find_steps(held_.emplace_back(Held{std::exchange(batch, {})}));
}

void Futexes::find_steps(Held& held) {
  for (std::size_t index = 0; index < held.batch.size(); ++index) {
    const Event& event = held.batch.events()[index];
    if (event.kind == Kind::kGap) {
      ++gaps_held_;
      waiting_.clear();
      in_traced_wait_.clear();
      held.steps.push_back({index, Step::Kind::kGap});
    } else if (event.kind == Kind::kLockWait) {
      in_traced_wait_.insert(event.task);
    } else if (event.kind == Kind::kLockTake || event.kind == Kind::kLockAbandon) {
      in_traced_wait_.erase(event.task);
    } else if (is_span_edge(event.kind) && event.flavor_as<SpanKind>() == SpanKind::kSyscall &&
               event.task != kNone && !event.is_initial_state) {
      find_step_of_call(held, index);
    }
  }
}

void Futexes::find_step_of_call(Held& held, std::size_t index) {
  const Event& event = held.batch.events()[index];
  const Details details = held.batch.details(event);
  if (event.kind == Kind::kEnd) {
    const auto wait = waiting_.extract(event.task);
    if (!wait) return;
    const auto result = static_cast<std::int64_t>(number_in(details, "ret").value_or(0));
    const bool failed = result < 0 && result != kTryAgain;
    held.steps.push_back({index, failed ? Step::Kind::kFailed : Step::Kind::kWoken, wait.mapped()});
    return;
  }
  if (!calls_.contains(event.subject)) return;
  const auto address = number_in(details, "uaddr");
  const auto operation = number_in(details, "op");
  if (!address || !operation) return;
  const bool is_private = (*operation & kPrivateFlag) != 0;
  const Key key = key_of(*address, is_private ? catalog_.tasks()[event.task].process : kUnstated);
  const std::uint64_t command = *operation & kCommandMask;
  if (command == kWake || command == kUnlockPi) {
    futexes_[key].wakers.push_back({event.task, gaps_held_});
    held.steps.push_back({index, Step::Kind::kWake, key});
  } else if (waits_for_lock(command, number_in(details, "val").value_or(0)) &&
             !in_traced_wait_.contains(event.task) &&
             waiting_.try_emplace(event.task, key).second) {
    ++futexes_[key].waits_held;
    held.steps.push_back({index, Step::Kind::kWait, key});
  }
}

// A trace often lacks the process of some threads. They are taken to mean the futex in use.
Futexes::Key Futexes::key_of(std::uint64_t address, std::int64_t process) const {
  const auto first = futexes_.lower_bound({address, kUnstated});
  const bool matches = first != futexes_.end() && first->first.first == address &&
                       (process == kUnstated || first->first.second == kUnstated);
  return matches ? first->first : Key{address, process};
}

bool Futexes::release(Batch& batch, bool all) {
  if (held_.empty() || (!all && held_bytes_ < kHeldBytes)) return false;
  const Held& oldest = held_.front();
  auto step = oldest.steps.begin();
  for (std::size_t index = 0; index < oldest.batch.size(); ++index) {
    const Event& event = oldest.batch.events()[index];
    if (step != oldest.steps.end() && step->index == index) take(*step++, event, batch);
    batch.add(event, oldest.batch.details(event));
  }
  held_bytes_ -= oldest.batch.bytes();
  held_.pop_front();
  return true;
}

TaskId Futexes::next_waker(const Futex& futex) const {
  const bool is_known = !futex.wakers.empty() && futex.wakers.front().gaps_before == gaps_released_;
  return is_known ? futex.wakers.front().task : kNone;
}

void Futexes::take(const Step& step, const Event& event, Batch& batch) {
  if (step.kind == Step::Kind::kGap) return (void)++gaps_released_;
  Futex& futex = futexes_[step.key];
  if (std::exchange(futex.gaps_before, gaps_released_) != gaps_released_) {
    futex.holder = kNone;
    futex.waiters.clear();
  }
  const auto add = [&](Kind kind, TaskId task) {
    if (futex.object == kNone) futex.object = object_for(step.key);
    if (kind == Kind::kLockTake) futex.holder = task;
    if (kind == Kind::kLockGive) futex.holder = kNone;
    batch.add({.time = event.time,
               .subject = futex.object,
               .task = task,
               .core = task == event.task ? event.core : kNoCore,
               .kind = kind,
               // When the holder took it is not known, so the hold is cut.
               .is_uncertain = kind == Kind::kLockGive,
               .is_incidental = kind != Kind::kLockGive});
  };

  if (step.kind == Step::Kind::kWake) {
    futex.wakers.pop_front();
    if (futex.holder != kNone) add(Kind::kLockGive, futex.holder);
  } else if (step.kind == Step::Kind::kWait) {
    if (futex.holder == event.task) add(Kind::kLockGive, event.task);
    futex.waiters.insert(event.task);
    --futex.waits_held;
  } else {
    futex.waiters.erase(event.task);
    const bool gets_it = step.kind == Step::Kind::kWoken && futex.holder == kNone;
    add(gets_it ? Kind::kLockTake : Kind::kLockAbandon, event.task);
    if (gets_it && next_waker(futex) != event.task) add(Kind::kLockGive, event.task);
  }
  // While anybody waits, the next to wake one has the lock, or will once its own wait is over.
  if (const TaskId waker = next_waker(futex);
      futex.holder == kNone && !futex.waiters.empty() && waker != kNone &&
      !futex.waiters.contains(waker) &&
      (step.kind != Step::Kind::kWake || futex.waiters.size() > 1)) {
    add(Kind::kLockTake, waker);
  }
  if (step.kind == Step::Kind::kWait) add(Kind::kLockWait, event.task);

  if (futex.holder != kNone || !futex.waiters.empty() || !futex.wakers.empty() ||
      futex.waits_held > 0)
    return;
  if (futex.object != kNone && !objects_.contains(step.key)) spare_objects_.push_back(futex.object);
  futexes_.erase(step.key);
}

ObjectId Futexes::object_for(const Key& key) {
  if (const auto own = objects_.find(key); own != objects_.end()) return own->second;
  if (objects_.size() < limits::kSeparateLifetimes) {
    return objects_[key] = catalog_.add_object(
               {.name = fmt::format("futex {:#x}", key.first), .kind = ObjectKind::kMutex});
  }
  if (spare_objects_.empty()) {
    return catalog_.add_object({.name = "other futexes", .kind = ObjectKind::kMutex});
  }
  const ObjectId spare = spare_objects_.back();
  spare_objects_.pop_back();
  return spare;
}

}  // namespace ticktrail::ftrace
