// The trace lacks events.
#include <fmt/format.h>

#include <optional>
#include <string_view>

#include "analyze/findings/detector.h"

namespace ticktrail {
namespace {

std::string_view reason_for(GapCause cause) {
  switch (cause) {
    case GapCause::kDropped:
      return "events came faster than they were read; use a larger buffer or a faster link";
    case GapCause::kRefused: return "a trace point ran where the recorder could not be entered";
    case GapCause::kDamaged: return "bytes were lost or damaged on the way";
    case GapCause::kOverwritten: return "the ring overtook its reader; use a larger buffer";
    case GapCause::kRebooted: return "the target restarted";
    case GapCause::kPaused:
    case GapCause::kBetweenSnapshots:
    case GapCause::kClockStopped: break;
  }
  return {};
}

class Gaps final : public Detector {
 public:
  explicit Gaps(const Observations& observations) : Detector(observations, {Hook::kGap}) {}

  void on_gap(const Gap& gap) override {
    // On several cores, another could have sent the trace.
    if (gap.cause == GapCause::kDropped && profile.catalog.cores().size() == 1)
      look_for_busy_core(gap);
  }

  Findings conclude(const Words& words) const override {
    Findings findings;
    for (const GapStats& gaps : profile.gaps) {
      const auto cause = static_cast<GapCause>(gaps.id);
      if (!is_loss(cause)) continue;
      const std::string lost = gaps.lost_events == 0 ? "an unknown number of events"
                                                     : counted(gaps.lost_events, "event");
      Finding finding{.subject = std::string(name_of(cause)),
                      .count = gaps.lengths.count(),
                      .time = gaps.first_at,
                      .harm = static_cast<double>(gaps.lengths.total()),
                      .text = fmt::format("The trace lacks {} in {} of up to {}: {}.", lost,
                                          counted(gaps.lengths.count(), "gap"),
                                          words.duration(gaps.lengths.max()), reason_for(cause))};
      if (cause == GapCause::kDropped && busiest_) {
        finding.instance = busiest_;
        finding.time = busiest_->end();
        const char* const advice =
            sender_ != kNone ? "Give the task ticktrail a higher priority."
                             : "If the trace is sent when idle, send it from a more urgent task.";
        finding.tell_cause = [busy = words.duration(busiest_->duration),
                              advice](const Explanation& why) {
          return fmt::format("Up to this one the core had not been idle for {}. {} {}", busy,
                             why.main_cause(), advice);
        };
      }
      findings.push_back(std::move(finding));
    }
    return findings;
  }

 private:
  // Firmware often sends its trace when it has nothing else to do, so what kept the core busy up to
  // the loss is its likely cause. That is not so if its sender was running, or waiting for the
  // link.
  void look_for_busy_core(const Gap& gap) {
    for (; tasks_searched_ < profile.catalog.tasks().size(); ++tasks_searched_) {
      if (profile.catalog.tasks()[tasks_searched_].name == kSenderName) sender_ = tasks_searched_;
    }
    if (sender_ != kNone) {
      const SchedulerState::TaskView& sender = scheduler.task(sender_);
      if (sender.cut_at != gap.begin || !waits_to_run(sender.cut_state)) return;
    }
    const SchedulerState::CoreView& core = scheduler.core(0);
    const Nanos busy = gap.begin - core.busy_since;
    if (core.idled > 0 && core.since == gap.begin && busy > (busiest_ ? busiest_->duration : 0)) {
      busiest_ = {core.busy_since, busy, {.core = 0}};
    }
  }

  std::optional<Instance> busiest_;
  TaskId sender_ = kNone;
  TaskId tasks_searched_ = 0;
};

}  // namespace

std::unique_ptr<Detector> detect_gaps(const Observations& observations) {
  return std::make_unique<Gaps>(observations);
}

}  // namespace ticktrail
