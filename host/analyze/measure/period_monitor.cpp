#include "analyze/measure/period_monitor.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace ticktrail {
namespace {

// So many like intervals give a first period to measure against.
constexpr std::uint64_t kLeastAlike = 4;
constexpr std::uint64_t kBeatsAnEstimate = 64;
// A shorter delay is never a finding, and most intervals differ by less.
constexpr Nanos kLeastDelay = 5000;
// A handler that begins this soon after another ended was waiting for it.
constexpr Nanos kTailChain = 5000;

bool names_a_timer(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower(std::string(name));
  return absl::StrContains(lower, "tick") || absl::StrContains(lower, "timer");
}

std::optional<Periodic> find_period(const Beats& beats) {
  const Distribution& intervals = beats.intervals;
  const Nanos median = intervals.percentile(0.5);
  if (intervals.count() < 16 || median == 0) return std::nullopt;
  std::uint64_t kept = intervals.count();
  std::uint64_t missed = 0;
  const auto whole_time = static_cast<double>(intervals.total());
  double kept_time = whole_time;
  for (const auto& [interval, count] : intervals.buckets()) {
    if (std::abs(interval - median) <= median / 10) continue;
    kept -= count;
    kept_time -= static_cast<double>(interval) * static_cast<double>(count);
    if (interval >= median + median / 2) missed += count;
  }
  // Bursts are regular too, but much of their time is the silence between them.
  if (kept * 10 < intervals.count() * 7 || kept_time < 0.7 * whole_time) return std::nullopt;
  const double mean_square = beats.squared_steps / std::max(static_cast<double>(beats.alike), 1.0);
  return Periodic{.period = std::llround(kept_time / static_cast<double>(kept)),
                  .jitter = std::llround(std::sqrt(mean_square)),
                  .missed = missed,
                  .is_strict = kept * 10 >= intervals.count() * 9 && kept_time >= 0.8 * whole_time,
                  .beats = &beats};
}

}  // namespace

void PeriodMonitor::estimate(Row& row, Nanos interval) {
  if (row.alike <= kLeastAlike) {
    row.steady_at = row.last;
    row.steady = interval;
  }
  if (row.alike >= kLeastAlike)
    row.period = std::llround(row.alike_total / static_cast<double>(row.alike));
}

void PeriodMonitor::beat(Row& row, Nanos time) const {
  const Nanos interval = row.epoch == epoch_ ? std::max<Nanos>(time - row.last, 0) : 0;
  if (row.epoch == epoch_) {
    row.intervals.add(interval, row.last);
    const auto step = static_cast<double>(interval - row.last_interval);
    if (std::abs(step) * 5 <= static_cast<double>(interval)) {
      row.alike_total += static_cast<double>(interval);
      row.squared_steps += step * step;
      if (std::has_single_bit(++row.alike) || row.alike % kBeatsAnEstimate == 0)
        estimate(row, interval);
    }
  }
  row.epoch = epoch_;
  row.last = time;
  row.last_interval = interval;
}

void PeriodMonitor::on_wake(const StateChange& change, ObjectId awaited,
                            const SchedulerState::CoreView& core) {
  Row& row = tasks_[change.task];
  if (awaited == kNone && row.awaited == kNone && row.epoch == epoch_ && row.period > 0) {
    measure_sleep(row, change, core);
  }
  beat(row, change.time);
  row.awaited = awaited;
}

// A task that masks interrupts or suspends the scheduler keeps the tick from waking the others. If
// ticks are lost, the wake-up comes even after that task has gone.
void PeriodMonitor::measure_sleep(Row& row, const StateChange& wake,
                                  const SchedulerState::CoreView& core) {
  // A sleep may be until the next beat, or for a fixed time. It is late only if it is by both.
  const Nanos due = std::max(row.last + row.period, wake.since + row.usual_sleep);
  const Nanos delay = wake.time - due;
  if (delay < row.period / 4) {
    row.usual_sleep = wake.time - wake.since;
    return;
  }
  const bool was_kept = core.idle ? core.busy_since <= due && core.since - due >= delay / 2
                                  : core.known && core.since <= due;
  if (!was_kept) return;
  Beats::LateWakes& late = row.late_wakes;
  if (delay > late.delay) late = {late.count, due, delay};
  ++late.count;
}

void PeriodMonitor::on_interrupt(const Span& span, const SchedulerState::CoreView& core) {
  Named& named = interrupts_[catalog_.sites()[span.subject].name];
  if (!named.is_timer) named.is_timer = names_a_timer(catalog_.name(named.id));
  InterruptRow& row = named.cores[span.owner];
  if (*named.is_timer && was_stopped(row, span, core)) row.epoch = 0;
  if (row.epoch == epoch_) measure_delay(row, span.begin - row.last);
  beat(row, span.begin);
  row.idle_time = core.idle_time(span.end);
  row.previous_task_since = core.previous_since;
  last_handlers_[span.owner] = {span.owner, span.begin, span.end};
}

// A kernel stops its tick while it is idle, and that is neither a missed beat nor a late one.
bool PeriodMonitor::was_stopped(const InterruptRow& row, const Span& span,
                                const SchedulerState::CoreView& core) {
  const Nanos interval = span.begin - row.last;
  const Nanos usual = row.steady > 0 ? row.steady : row.intervals.min();
  if (usual == 0 || interval <= usual + usual / 4) return false;
  const Nanos due = row.last + usual;
  const LastHandler& before = last_handlers_[span.owner];
  const bool held_up = (core.known && !core.idle && core.busy_since <= due) ||
                       (before.begin <= due && std::abs(span.begin - before.end) <= kTailChain);
  return !held_up && core.idle_time(span.end) - row.idle_time > interval / 2;
}

// A timer keeps its phase, so the interval after a late entry is short by as much. A source that
// merely paused does not do that.
void PeriodMonitor::measure_delay(InterruptRow& row, Nanos interval) {
  const Nanos period = row.period;
  if (period == 0) return;
  row.deviations.add(std::abs(interval - period), row.last);
  const Nanos late = row.last_interval - period;
  const Nanos early = period - interval;
  // If a task came and went meanwhile, nothing held the interrupt back, so its source was late.
  if (row.previous_task_since > row.last - late) return;
  if (late >= kLeastDelay && early > 0 && std::abs(late % period - early) <= early / 2) {
    row.delays.add(late, row.last - late);
  }
}

std::vector<Periodic> PeriodMonitor::periodic(const Words& words) const {
  std::vector<Periodic> found;
  for (const Row& row : tasks_) {
    if (std::optional<Periodic> periodic = find_period(row)) {
      periodic->name = words.distinct_task(row.id);
      periodic->task = row.id;
      found.push_back(*periodic);
    }
  }
  for (const Named& named : interrupts_) {
    for (const InterruptRow& row : named.cores) {
      if (std::optional<Periodic> periodic = find_period(row)) {
        periodic->interrupt = named.id;
        periodic->punctuality = &row;
        periodic->core = static_cast<CoreId>(row.id);
        periodic->name = interrupt_name(catalog_, named.id, periodic->core);
        found.push_back(*periodic);
      }
    }
  }
  std::ranges::stable_sort(found, {}, &Periodic::period);
  return found;
}

std::string interrupt_name(const Catalog& catalog, NameId name, CoreId core) {
  if (catalog.cores().size() == 1) return std::string(catalog.name(name));
  return fmt::format("{} on {}", catalog.name(name), Words(catalog, 0).core(core));
}

}  // namespace ticktrail
