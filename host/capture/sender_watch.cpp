#include "capture/sender_watch.h"

#include <algorithm>

#include "model/vocabulary.h"

namespace ticktrail {
namespace {

/// Twice as many fill a small buffer.
constexpr std::uint32_t kEventsInStretch = 48;

}  // namespace

void SenderWatch::observe(const Event& event, const Catalog& catalog) {
  if (event.kind == Kind::kGap) return take_gap(event);
  if (event.core == kNoCore) return;
  cores_.resize(catalog.cores().size());
  if (recent_[0].events++ == kEventsInStretch) recent_ = {Stretch{}, recent_[0]};
  const Nanos passed = event.time - now_.value_or(event.time);
  now_ = event.time;
  recent_[0].time += passed;
  recent_[0].kept_waiting += is_kept_waiting() ? passed : 0;

  std::uint32_t& interrupts = cores_[event.core].interrupts;
  if (event.kind == Kind::kSwitch || event.kind == Kind::kRunning) {
    switch_task(event, catalog);
  } else if (event.kind == Kind::kReady && event.subject == sender_) {
    sender_is_asleep_ = false;
  } else if (event.kind == Kind::kBegin && is_interrupt(event.flavor_as<SpanKind>())) {
    ++interrupts;
  } else if (event.kind == Kind::kEnd && is_interrupt(event.flavor_as<SpanKind>())) {
    interrupts -= std::min(interrupts, 1U);
  }
}

bool SenderWatch::is_kept_waiting() const {
  return !sender_is_asleep_ && std::ranges::none_of(cores_, [](const CoreState& core) {
    return core.interrupts == 0 && (core.runs_sender || core.is_idle);
  });
}

void SenderWatch::switch_task(const Event& event, const Catalog& catalog) {
  CoreState& core = cores_[event.core];
  const Task* const next = event.subject != kNone ? &catalog.tasks()[event.subject] : nullptr;
  if (event.kind == Kind::kSwitch) {
    has_scheduler_ = true;
    if (core.runs_sender) sender_is_asleep_ = event.flavor_as<TaskState>() != TaskState::kPreempted;
  }
  core.is_idle = next == nullptr || next->idle;
  core.runs_sender = next != nullptr && next->name == kSenderName;
  if (!core.runs_sender) return;
  sender_ = event.subject;
  sender_is_asleep_ = false;
}

void SenderWatch::take_gap(const Event& event) {
  const Nanos time = recent_[0].time + recent_[1].time;
  const auto cause = event.flavor_as<GapCause>();
  if (has_scheduler_ && time > 0 &&
      (cause == GapCause::kDropped || cause == GapCause::kOverwritten)) {
    const auto lost = static_cast<double>(event.value);
    lost_ += lost;
    lost_while_waiting_ += lost *
                           static_cast<double>(recent_[0].kept_waiting + recent_[1].kept_waiting) /
                           static_cast<double>(time);
  }
  now_.reset();
  recent_ = {};
  sender_is_asleep_ = false;
  if (event.core < cores_.size()) cores_[event.core] = {};
}

std::optional<double> SenderWatch::share_kept_waiting() const {
  return lost_ > 0 ? std::optional(lost_while_waiting_ / lost_) : std::nullopt;
}

}  // namespace ticktrail
