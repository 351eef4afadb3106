// A task waits for a lock whose holder a less urgent task keeps from running.
#include <absl/container/inlined_vector.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "analyze/findings/detector.h"
#include "model/notes.h"

namespace ticktrail {
namespace {

using Contender = PriorityOrder::Contender;

// These bound the work at each switch, and the memory.
constexpr std::size_t kWaits = 64;
constexpr std::size_t kDelays = 16;
constexpr std::size_t kCases = 10'000;
// A shorter part of the wait is not what made it long.
constexpr double kLeastDelay = 0.1;
// A delay is harmless if it is both this short, and this small a part of the waiter's period.
constexpr Nanos kHarmlessDelay = 50'000;
constexpr double kHarmlessShare = 0.05;

std::string with_priority(const Contender& task, const Words& words) {
  if (task.priority == kUnstated) return words.distinct_task(task.task);
  return fmt::format("{} (priority {})", words.distinct_task(task.task), task.priority);
}

class Inversions final : public Detector {
 public:
  explicit Inversions(const Observations& observations)
      : Detector(observations, {Hook::kLockWait, Hook::kContention}) {}

  void on_lock_wait(const Span& span, bool begins) override {
    if (!begins) return end_wait(span);
    if (waits_.size() < kWaits) return waits_.push_back({contender(span.owner)});
    note_too_many();
  }

  void on_contention(Nanos length) override {
    for (Wait& wait : waits_) {
      const TaskId first_holder = scheduler.blocker(wait.waiter.task);
      if (first_holder == kNone) continue;
      TaskId holder = first_holder;
      for (std::size_t link = 1; link < kLongestChain && scheduler.blocker(holder) != kNone;
           ++link) {
        holder = scheduler.blocker(holder);
      }
      const SchedulerState::TaskView& held_up = scheduler.task(holder);
      if (!waits_to_run(held_up.state) || held_up.core == kNoCore) continue;
      // An interrupt would have delayed the waiter itself just as much.
      const SchedulerState::CoreView& core = scheduler.core(held_up.core);
      if (core.handlers > 0 || scheduler.is_idle(core.task)) continue;
      add_delay(wait, {contender(holder), contender(core.task), length, holder != first_holder});
    }
  }

  Findings conclude(const Words& words) const override {
    const PriorityOrder& order = scheduler.order();
    std::map<TaskId, Finding> by_waiter;
    std::map<std::pair<TaskId, ObjectId>, std::uint64_t> counts;
    for (const auto& [key, suspicion] : suspicions_) {
      const Delay& delay = suspicion.worst;
      // A holder that has inherited a higher priority waits only for the switch.
      const bool inherited =
          delay.holder.priority != kUnstated && order.outranks(delay.holder, delay.runner);
      if (inherited || !order.outranks(suspicion.waiter, delay.runner)) continue;
      const TaskId waiter = suspicion.waiter.task;
      const double harm = share(delay.time, std::max<Nanos>(period_of(waiter), 1));
      if (delay.time < kHarmlessDelay && harm < kHarmlessShare) continue;
      const ObjectId lock = std::get<1>(key);
      // One wait may be prolonged by several tasks, and counts once.
      std::uint64_t& count = counts[{waiter, lock}];
      count = std::max(count, suspicion.count);
      if (!by_waiter.contains(waiter) || harm > by_waiter[waiter].harm) {
        by_waiter[waiter] = describe(suspicion, lock, harm, words);
      }
    }
    Findings findings;
    for (const auto& [key, count] : counts) by_waiter[key.first].count += count;
    for (auto& [waiter, finding] : by_waiter) {
      finding.text += recurrence(finding.count);
      findings.push_back(std::move(finding));
    }
    return findings;
  }

 private:
  /// `runner` kept `holder` off its core.
  struct Delay {
    Contender holder;
    Contender runner;
    Nanos time = 0;
    /// `holder` has a lock further down a chain, not the one waited for.
    bool indirect = false;
  };
  struct Wait {
    Contender waiter;
    absl::InlinedVector<Delay, 2> delays;
  };
  /// The waits of one task for one lock that one other task prolonged.
  struct Suspicion {
    std::uint64_t count = 0;
    Contender waiter;
    Delay worst;
    Instance wait;
  };

  void note_too_many() const {
    profile.catalog.note(NoteKind::kTooManyWaits,
                         "too many tasks waited for locks to look at each for inversions");
  }

  Contender contender(TaskId task) { return {task, scheduler.task(task).priority}; }

  static void add_delay(Wait& wait, const Delay& delay) {
    const auto known = std::ranges::find_if(wait.delays, [&](const Delay& other) {
      return other.holder.task == delay.holder.task &&
             other.holder.priority == delay.holder.priority &&
             other.runner.task == delay.runner.task;
    });
    if (known != wait.delays.end()) {
      known->time += delay.time;
    } else if (wait.delays.size() < kDelays) {
      wait.delays.push_back(delay);
    }
  }

  void end_wait(const Span& span) {
    const auto wait =
        std::ranges::find_if(waits_, [&](const Wait& w) { return w.waiter.task == span.owner; });
    if (wait == waits_.end()) return;
    for (const Delay& delay : wait->delays) {
      if (share(delay.time, span.duration) < kLeastDelay) continue;
      const std::tuple key(span.owner, span.subject, delay.runner.task, delay.holder.priority);
      if (suspicions_.size() == kCases && !suspicions_.contains(key)) {
        note_too_many();
        continue;
      }
      Suspicion& suspicion = suspicions_[key];
      if (++suspicion.count == 1 || delay.time > suspicion.worst.time) {
        suspicion = {suspicion.count,
                     wait->waiter,
                     delay,
                     {span.begin, span.duration, {span.owner}, span.cut}};
      }
    }
    waits_.erase(wait);
  }

  static Finding describe(const Suspicion& inversion, ObjectId lock, double harm,
                          const Words& words) {
    const Delay& delay = inversion.worst;
    const std::string holder = words.distinct_task(delay.holder.task);
    return {
        .subject = words.task(inversion.waiter.task),
        .count = 0,
        .time = inversion.wait.begin,
        .harm = harm,
        .text = fmt::format(
            "{} waited {} for {}, {} {}. For {} of that, the less urgent {} kept {} from running.",
            with_priority(inversion.waiter, words), words.duration(inversion.wait.duration),
            words.object(lock), delay.indirect ? "whose holder waited for" : "held by", holder,
            words.duration(delay.time), with_priority(delay.runner, words), holder),
        .by = words.task(delay.runner.task),
        .tasks = {inversion.waiter.task, delay.holder.task, delay.runner.task},
        .instance = inversion.wait};
  }

  std::vector<Wait> waits_;
  /// By waiter, lock, runner and the holder's priority.
  std::map<std::tuple<TaskId, ObjectId, TaskId, std::int64_t>, Suspicion> suspicions_;
};

}  // namespace

std::unique_ptr<Detector> detect_inversions(const Observations& observations) {
  return std::make_unique<Inversions>(observations);
}

}  // namespace ticktrail
