#include "analyze/measure/profile.h"

#include <cmath>
#include <utility>

namespace ticktrail {
namespace {

constexpr std::size_t kEndingSpans = 1000;
constexpr std::size_t kEndingLogs = 5;

void add_run(TaskStats& task, CoreId core, Nanos time) {
  task.run += time;
  auto& runs = task.run_by_core;
  auto* row = std::ranges::lower_bound(runs, core, {}, &std::pair<CoreId, Nanos>::first);
  if (row == runs.end() || row->first != core) row = runs.emplace(row, core, 0);
  row->second += time;
}

}  // namespace

Number number_of(const Event& event) {
  switch (event.flavor_as<NumberType>()) {
    case NumberType::kReal: return event.number();
    case NumberType::kUnsigned: return static_cast<std::uint64_t>(event.value);
    case NumberType::kSigned: break;
  }
  return event.value;
}

StateStats& Profile::state_of(const Span& span) {
  const NameId name = name_of(span.subject);
  const auto next = static_cast<std::uint32_t>(state_ids_.size());
  StateStats& state = states[state_ids_.try_emplace({span.owner, name}, next).first->second];
  state.machine = span.owner;
  state.state = name;
  return state;
}

void Profile::on_response(const Instance& instance, Nanos cpu) {
  TaskStats& task = tasks[instance.place.task];
  task.responses.add(instance);
  if (!instance.unfinished) task.work.add(cpu, instance);
}

void Profile::on_chain(ChainId id, const Instance& instance, bool goes_on) {
  ChainStats& stats = chains[id];
  if (stats.chain.tasks.empty()) stats.chain = chain_tracker_.chain(id);
  stats.durations.add(instance);
  stats.passed_on += goes_on && !instance.unfinished ? 1 : 0;
}

void Profile::end_other(const Span& span) {
  chain_tracker_.on_end(span);
  if (span.continues) return;
  // Like a task's, a machine's time in a state counts as far as it is known.
  if (span.kind == SpanKind::kState) state_of(span).stays.add(span.duration, span.begin);
  if (span.cut) {
    end_cut(span);
  } else if (span.kind == SpanKind::kAsync) {
    SpanStats& zone = zones[name_of(span.subject)];
    zone.durations.add(flow_tracker_.trace_back(span));
    accumulate(zone.self, span.self);
    accumulate(zone.cpu, span.cpu);
  } else if (is_interrupt(span.kind)) {
    Rows<SpanStats>& rows = span.kind == SpanKind::kInterrupt ? interrupts : soft_interrupts;
    rows[name_of(span.subject)].add(span);
    if (span.depth == 0) cores[span.owner].interrupted += span.duration;
  } else if (span.kind == SpanKind::kLockWait) {
    locks[span.subject].waits.add(span);
  } else if (span.kind == SpanKind::kLockHold &&
             span.depth == 0) {  // A recursive take adds no time.
    locks[span.subject].holds.add(span);
  }
}

void Profile::end_cut(const Span& span) {
  ++cut_spans;
  if (is_zone(span.kind) || is_interrupt(span.kind)) {
    accumulate(cut_cpu[name_of(span.subject)], span.cpu);
  }
  if (ended_) {
    if (ending.spans.size() < kEndingSpans) ending.spans.push_back(span);
    return keep_unfinished(span);
  }
  if (!just_cut_.empty() && just_cut_.back().end != span.end) just_cut_.clear();
  if (just_cut_.size() < kEndingSpans) just_cut_.push_back(span);
}

void Profile::keep_unfinished(const Span& span) {
  Span& longest = unfinished.try_emplace({span.kind, span.subject}, span).first->second;
  if (span.duration > longest.duration) longest = span;
}

void Profile::on_state(const StateChange& change) {
  chain_tracker_.on_state(change);
  triggers.on_state(change);
  TaskStats& task = tasks[change.task];
  const Nanos length = std::max<Nanos>(change.time - change.since, 0);
  switch (change.from) {
    case TaskState::kRunning:
      add_run(task, change.actor.core, length);
      task.turns.add(length, change.since);
      break;
    case TaskState::kReady:
    case TaskState::kPreempted: task.ready += length; break;
    case TaskState::kSleeping:
    case TaskState::kBlocked:
    case TaskState::kSuspended:
      task.blocked += length;
      task.was_seen_to_wake |= change.to == TaskState::kReady;
      task.has_woken_unseen |= change.to == TaskState::kRunning;
      break;
    case TaskState::kUnknown:
    case TaskState::kDead: break;
  }
  if (ends_latency(change)) task.latencies.add(length + change.late, change.since - change.late);
  task.runs += change.to == TaskState::kRunning ? 1 : 0;
  task.preemptions += change.to == TaskState::kPreempted ? 1 : 0;
  if (ended_) [[unlikely]] {
    ending.tasks.push_back(change);
    ending.tasks.back().object = task.awaited;
  }
  task.awaited = change.object;
}

void Profile::on_point(const Event& event, const Actor& actor, Details details) {
  switch (event.kind) {
    case Kind::kCounter: return count(event);
    case Kind::kSend:
    case Kind::kReceive: chain_tracker_.on_transfer(event, actor, details); return transfer(event);
    case Kind::kCreate: return chain_tracker_.on_create(event.subject);
    case Kind::kFlow:
      if (const std::optional<Instance> flow = flow_tracker_.on_flow(event, actor)) {
        flows[name_of(event.subject)].durations.add(*flow);
      }
      break;
    case Kind::kAllocate:
    case Kind::kFree: return heaps.on_point(event, actor.task, details);
    case Kind::kLog: return log(event, details);
    case Kind::kTrigger:
    case Kind::kMissedTriggers: return triggers.on_point(event, actor, details);
    case Kind::kSample: return samples.add(event, actor, details);
    case Kind::kLockTake: ++locks[event.subject].acquired; break;
    case Kind::kLockAbandon: ++locks[event.subject].abandoned; break;
    case Kind::kMark: {
      MarkStats& mark = marks[name_of(event.subject)];
      if (mark.count++ == 0) {
        mark.site = event.subject;
        mark.first_at = event.time;
      }
      mark.last_at = event.time;
      break;
    }
    case Kind::kStackHeadroom: {
      TaskStats& task = tasks[event.subject];
      if (task.stack_headroom == kUnstated || event.value < task.stack_headroom) {
        task.stack_headroom = event.value;
        task.stack_headroom_at = event.time;
      }
      break;
    }
    case Kind::kBegin:
    case Kind::kEnd:
    case Kind::kState:
    case Kind::kDelete:
    case Kind::kPriority:
    case Kind::kReady:
    case Kind::kBlock:
    case Kind::kSwitch:
    case Kind::kRunning:
    case Kind::kSuspend:
    case Kind::kLockWait:
    case Kind::kLockGive:
    case Kind::kGap:
    case Kind::kProgress:
    case Kind::kWindowStart:
    case Kind::kStart:
    case Kind::kStop:
    case Kind::kNextTask:
    case Kind::kNextObject: break;
  }
}

void Profile::count(const Event& event) {
  CounterStats& counter = counters[name_of(event.subject)];
  ++counter.count;
  counter.last = number_of(event);
  if (event.flavor_as<NumberType>() == NumberType::kReal && std::isnan(event.number())) return;
  const bool first = counter.numbers++ == 0;
  if (first || is_less(counter.last, counter.min)) {
    counter.min = counter.last;
    counter.min_at = event.time;
  }
  if (first || is_less(counter.max, counter.last)) {
    counter.max = counter.last;
    counter.max_at = event.time;
  }
}

void Profile::transfer(const Event& event) {
  QueueStats& queue = queues[event.subject];
  const bool failed = event.flavor != 0;
  if (event.kind == Kind::kReceive) {
    ++(failed ? queue.failed_receives : queue.received);
  } else if (!failed) {
    ++queue.sent;
  } else if (queue.failed_sends++ == 0) {
    queue.first_failed_send_at = event.time;
  }
  if (event.value > queue.peak) {
    queue.peak = event.value;
    queue.peak_at = event.time;
  }
}

void Profile::log(const Event& event, Details details) {
  // The oldest line's storage serves the newest.
  if (ending.logs.size() < kEndingLogs) ending.logs.emplace_back();
  LogLine& line = ending.logs[log_lines++ % kEndingLogs];
  line.time = event.time;
  line.site = event.subject;
  line.text.assign(details.empty() ? std::string_view() : details.text());
}

void Profile::count_gap(const Gap& gap) {
  GapStats& stats = gaps[flavor_of(gap.cause)];
  if (stats.lengths.count() == 0) stats.first_at = gap.begin;
  stats.lost_events += gap.lost_events;
  stats.uncounted += gap.lost_events == 0 ? 1 : 0;
  stats.lengths.add(gap.end - gap.begin, gap.begin);
  (gap.core == kNoCore ? in_gaps_of_all_cores : cores[gap.core].in_gaps) += gap.end - gap.begin;
}

void Profile::on_gap(const Gap& gap) {
  if (gap.cause != GapCause::kBetweenSnapshots) count_gap(gap);
  cut_by_gap = std::exchange(just_cut_, {});
  std::erase_if(cut_by_gap, [&](const Span& span) { return span.end != gap.begin; });
  for (const Span& span : cut_by_gap) keep_unfinished(span);
  heaps.on_gap(gap);
  triggers.on_gap(gap);
  chain_tracker_.on_gap();
  flow_tracker_.on_gap();
  whole_since = gap.end;
}

void Profile::on_finish(const Totals& finished) {
  totals = finished;
  triggers.on_finish(totals);
  flow_tracker_.for_each_open(totals.end, [&](NameId flow, const Instance& instance) {
    flows[flow].durations.add(instance);
  });
  const auto oldest = ending.logs.begin() + static_cast<std::ptrdiff_t>(log_lines % kEndingLogs);
  std::rotate(ending.logs.begin(), oldest, ending.logs.end());
  // Everything in the catalog has a row, even if it did nothing.
  for (TaskId task = 0; task < catalog.tasks().size(); ++task) tasks[task];
  for (std::uint32_t core = 0; core < totals.cores.size(); ++core) cores[core];
}

double Profile::coverage() const {
  return duration() > 0 ? 1 - share(totals.missing, duration()) : totals.lost_events == 0 ? 1 : 0;
}

}  // namespace ticktrail
