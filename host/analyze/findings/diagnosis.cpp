#include "analyze/findings/diagnosis.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "analyze/findings/ranking.h"

namespace ticktrail {
namespace {

using Hook = Detector::Hook;

// Each explanation adds to the work for every event that it spans.
constexpr std::size_t kExplained = 100;

/// Adds what the explanation says to its finding.
void take_cause(Finding& finding) {
  const Explanation& explanation = *finding.explanation;
  for (const TaskId task : explanation.tasks()) {
    if (std::ranges::count(finding.tasks, task) == 0) finding.tasks.push_back(task);
  }
  finding.names_culprit = !finding.by.empty();
  if (finding.names_culprit) return;
  finding.by = explanation.culprit().name;
  const std::string cause =
      finding.tell_cause ? finding.tell_cause(explanation) : explanation.main_cause();
  if (!cause.empty()) finding.text += " " + cause;
}

/// The task's wait for a semaphore that serves as a lock, up to the change.
Span semaphore_wait(const SchedulerState::TaskView& task, const StateChange& change) {
  return {.owner = task.id,
          .kind = SpanKind::kLockWait,
          .subject = task.lock,
          .begin = task.semaphore_since,
          .cut = change.to == TaskState::kUnknown,
          .end = change.time,
          .duration = change.time - task.semaphore_since};
}

}  // namespace

Diagnosis::Diagnosis(Catalog& catalog) : profile_(catalog), scheduler_(catalog), periods_(catalog) {
  for (const FindingKind& kind : finding_kinds()) {
    Detector& detector = *detectors_.emplace_back(kind.make({profile_, scheduler_, periodic_}));
    for (const Hook hook : detector.hooks) hooked_[flavor_of(hook)].push_back(&detector);
  }
}

inline void Diagnosis::advance(Nanos now) {
  if (now <= now_) return;
  if (lock_waits_ > 0) [[unlikely]] {
    for (Detector* detector : hooked(Hook::kContention)) detector->on_contention(now - now_);
  }
  now_ = now;
}

void Diagnosis::on_begin(const Span& span, Details /*details*/) {
  if (!is_call(span.kind)) begin_other(span);
}

void Diagnosis::begin_other(const Span& span) {
  profile_.on_begin(span, {});
  advance(span.begin);
  scheduler_.begin(span);
  if (span.kind == SpanKind::kLockWait) tell_lock_wait(span, true);
}

void Diagnosis::tell_lock_wait(const Span& span, bool begins) {
  begins ? ++lock_waits_ : --lock_waits_;
  for (Detector* detector : hooked(Hook::kLockWait)) detector->on_lock_wait(span, begins);
}

void Diagnosis::on_end(const Span& span, Details details) {
  if (!is_call(span.kind)) end_other(span);
  profile_.on_end(span, details);
}

void Diagnosis::end_other(const Span& span) {
  advance(span.end);
  scheduler_.end(span);
  if (span.kind == SpanKind::kInterrupt && !span.cut) {
    periods_.on_interrupt(span, scheduler_.core(span.actor.core));
    for (Detector* detector : hooked(Hook::kInterrupt)) detector->on_interrupt(span);
  } else if (span.kind == SpanKind::kLockWait) {
    tell_lock_wait(span, false);
  }
}

void Diagnosis::on_core(const CoreChange& change) {
  profile_.on_core(change);
  advance(change.time);
  scheduler_.apply(change);
}

void Diagnosis::on_state(const StateChange& change) {
  profile_.on_state(change);
  advance(change.time);
  if (change.time - change.since >= Detector::kLongWait && waits_to_run(change.from)) {
    for (Detector* detector : hooked(Hook::kLongWait)) detector->on_long_wait(change);
  }
  const SchedulerState::TaskView before = scheduler_.task(change.task);
  // Getting a lock is part of a beat, not the start of the next.
  if (is_blocked(change.from) &&
      (change.to == TaskState::kRunning || change.to == TaskState::kReady) &&
      before.lock == kNone) {
    periods_.on_wake(change, before.awaited,
                     scheduler_.core(before.core != kNoCore ? before.core : 0));
  }
  scheduler_.apply(change);
  if (before.semaphore_since != kUnstated) tell_lock_wait(semaphore_wait(before, change), false);
  if (const auto& after = scheduler_.task(change.task); after.semaphore_since != kUnstated) {
    tell_lock_wait(semaphore_wait(after, change), true);
  }
}

void Diagnosis::on_point(const Event& event, const Actor& actor, Details details) {
  profile_.on_point(event, actor, details);
  if (event.kind == Kind::kSend || event.kind == Kind::kReceive) {
    advance(event.time);
    scheduler_.transfer(event, actor);
    for (Detector* detector : hooked(Hook::kTransfer)) detector->on_transfer(event, actor);
  } else if (event.kind == Kind::kPriority) {
    advance(event.time);
    scheduler_.set_priority(event.subject, event.value);
  }
}

void Diagnosis::on_gap(const Gap& gap) {
  profile_.on_gap(gap);
  periods_.on_gap();
  for (Detector* detector : hooked(Hook::kGap)) detector->on_gap(gap);
}

void Diagnosis::on_finish(const Totals& totals) {
  profile_.on_finish(totals);
  const Words words = profile_.words();
  periodic_ = periods_.periodic(words);
  const std::set<TaskId> real_time = real_time_threads(profile_.catalog);
  for (std::size_t index = 0; index < detectors_.size(); ++index) {
    Findings found = detectors_[index]->conclude(words);
    for (Finding& finding : found) {
      finding.kind = finding_kinds()[index].name;
      finding.impact = finding_kinds()[index].impact;
      finding.is_real_time = !finding.tasks.empty() && real_time.contains(finding.tasks.front());
    }
    std::ranges::move(merge_subjects(std::move(found)), std::back_inserter(findings_));
  }
  rank(findings_);
}

void Diagnosis::find_causes(const Replay& replay, std::string_view explain,
                            std::string_view wanted) {
  std::vector<Instance> instances;
  std::vector<Finding*> explained;
  for (Finding& finding : findings_) {
    if (!explain.empty())
      finding.command = fmt::format("{} --finding {}", explain, shell_word(finding.name()));
    if (!finding.instance || (explained.size() >= kExplained && finding.name() != wanted)) continue;
    explained.push_back(&finding);
    instances.push_back(*finding.instance);
    if (finding.typical) instances.push_back(*finding.typical);
  }
  const std::vector<Account> accounts =
      account_for(instances, profile_.totals.context_switches > 0, replay);
  std::size_t next = 0;
  for (Finding* finding : explained) {
    const std::size_t own = next++;
    finding->explanation = std::make_shared<Explanation>(
        profile_.catalog, profile_.origin, finding->subject, instances[own], accounts[own],
        finding->typical ? &accounts[next++] : nullptr);
    take_cause(*finding);
  }
  group_by_cause(findings_);
}

}  // namespace ticktrail
