// What a gap does to the timeline: all that might have changed unseen becomes unknown.
#include <algorithm>

#include "model/vocabulary.h"
#include "timeline/timeline.h"

namespace ticktrail {
namespace {

std::pair<std::size_t, std::size_t> cores_meant(CoreId core, std::size_t count) {
  return core == kNoCore ? std::pair(std::size_t{0}, count)
                         : std::pair<std::size_t, std::size_t>(core, core + 1);
}

}  // namespace

void Timeline::apply_gap(const Event& event, Details details) {
  const CoreId core = event.core;
  Nanos begin = core == kNoCore ? totals_.end : std::max(cores_[core].last_time, totals_.begin);
  if (const Nanos length = details.integer(kLengthArgument); length >= 0) {
    begin = std::max(begin, event.time - length);
  }
  const Gap gap{begin,
                event.time,
                core,
                event.flavor_as<GapCause>(),
                static_cast<std::uint64_t>(std::max<std::int64_t>(event.value, 0)),
                details.has(kTickWaitedArgument)};
  forget(core, std::nullopt, begin);
  timers_.forget_all();
  const bool is_between = gap.cause == GapCause::kBetweenSnapshots;
  // If other devices go on, this one's cores count as not being recorded.
  const bool all_pause = is_between && core == kNoCore;
  if (all_pause) totals_.between_snapshots += gap.end - begin;
  const auto [first, last] = cores_meant(core, cores_.size());
  for (std::size_t index = first; index < last; ++index) {
    if (!all_pause) totals_.cores[index].missing += gap.end - begin;
    cores_[index].last_time = gap.end;
  }
  totals_.lost_events += gap.lost_events;
  if (!is_between) count_missing(begin, gap.end);
  known_since_ = gap.end;
  observer_.on_gap(gap);
}

void Timeline::stop_device(DeviceId device, Nanos time) {
  forget(kNoCore, device, time);
  for (std::size_t index = 0; index < cores_.size(); ++index) {
    if (catalog_.cores()[index].device != device) continue;
    if (!std::exchange(cores_[index].stopped, true)) cores_[index].last_time = time;
  }
}

void Timeline::count_unrecorded(CoreId core, Nanos time) {
  totals_.cores[core].missing += time - std::max(cores_[core].last_time, totals_.begin);
}

void Timeline::count_missing(Nanos begin, Nanos end) {
  constexpr std::size_t kRemembered = 1 << 16;
  while (!recent_gaps_.empty() && recent_gaps_.back().second >= begin) {
    begin = std::min(begin, recent_gaps_.back().first);
    totals_.missing -= recent_gaps_.back().second - recent_gaps_.back().first;
    recent_gaps_.pop_back();
  }
  recent_gaps_.emplace_back(begin, end);
  totals_.missing = std::min(totals_.missing + (end - begin), end - totals_.begin);
  if (recent_gaps_.size() > kRemembered) recent_gaps_.pop_front();
}

void Timeline::cut_task(TaskId task, Nanos time) {
  if (lanes_.has_suspended()) lanes_.forget_suspended(task);
  for (const LaneId lane : task_lanes_[task].ids) {
    if (lane != kNone) lanes_.cut(lane, time);
  }
}

void Timeline::forget(CoreId core, std::optional<DeviceId> device, Nanos time) {
  if (core != kNoCore) device = catalog_.cores()[core].device;
  const auto elsewhere = [&](DeviceId other) { return device && other != *device; };
  const auto [first, last] = cores_meant(core, cores_.size());
  for (std::size_t index = first; index < last; ++index) {
    if (elsewhere(catalog_.cores()[index].device)) continue;
    const auto id = static_cast<CoreId>(index);
    lanes_.cut(cores_[id].lane, time);
    track_interrupt(id, time);
    schedule_.forget_core(id, time);
  }
  std::erase_if(live_tasks_, [&](TaskId task) {
    if (elsewhere(catalog_.tasks()[task].device)) return false;
    // A task that has been on another core all along is untouched.
    const bool running = schedule_.core_of(task) != kNoCore;
    if (running && schedule_.state_since(task) <= time) return false;
    cut_task(task, time);
    if (running) return false;
    schedule_.forget_task(task, time);
    task_lanes_[task].live = false;
    return true;
  });

  std::erase_if(live_lanes_, [&](LaneId lane) {
    if (lanes_.is_open(lane)) {
      const Span& span = lanes_.innermost(lane);
      if (elsewhere(device_of(catalog_, span.actor))) return false;
      if (span.kind == SpanKind::kAsync) release_async_lane(span.owner, lane);
      lanes_.cut(lane, time);
    }
    shared_lanes_[lane].live = false;
    return true;
  });
}

}  // namespace ticktrail
