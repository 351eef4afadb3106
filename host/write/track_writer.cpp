#include "write/track_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "format/track_names.h"
#include "model/notes.h"
#include "model/vocabulary.h"
#include "write/labels.h"

namespace ticktrail {

void TrackWriter::on_point(const Event& event, const Actor& actor, Details details) {
  const auto instant = [&](Title::Form form, Arrow arrow = {}) {
    draw_instant(event.time, actor, {form, event.subject}, details, arrow);
  };
  switch (event.kind) {
    case Kind::kMark: return instant(Title::kSite);
    case Kind::kFlow: return instant(Title::kSite, follow_flow(event));
    case Kind::kTrigger:
    case Kind::kMissedTriggers: return draw_trigger(event, details);
    case Kind::kSample: return draw_sample(event, actor, details);
    case Kind::kLog: return draw_log(event, actor, details);
    case Kind::kCounter:
      return draw_counter(tracks_.of(Track::kCounter, catalog_.sites()[event.subject].name,
                                     device_of(catalog_, actor)),
                          event, actor);
    case Kind::kCreate: return instant(Title::kCreate);
    case Kind::kDelete: return instant(Title::kDelete);
    case Kind::kPriority: {
      std::string described(details.bytes());
      append_argument(described, "priority", event.value);
      details = Details(described);
      return instant(Title::kPriority);
    }
    case Kind::kStackHeadroom: return draw_amount(Track::kHeadroom, event, actor, event.value);
    case Kind::kSend:
    case Kind::kReceive: {
      const bool sends = event.kind == Kind::kSend;
      if (event.flavor != 0) return instant(sends ? Title::kSendFailed : Title::kReceiveFailed);
      instant(sends ? Title::kSend : Title::kReceive, follow_message(event, details));
      return draw_amount(Track::kLevel, event, actor, event.value);
    }
    case Kind::kAllocate:
      if (event.value == 0) return instant(Title::kAllocationFailed);
      [[fallthrough]];
    case Kind::kFree: heaps_.on_point(event, actor.task, details); return draw_heap(event, actor);
    // These are drawn from the spans, states and gaps that the timeline makes of them.
    case Kind::kBegin:
    case Kind::kEnd:
    case Kind::kState:
    case Kind::kReady:
    case Kind::kBlock:
    case Kind::kSwitch:
    case Kind::kRunning:
    case Kind::kSuspend:
    case Kind::kLockWait:
    case Kind::kLockTake:
    case Kind::kLockGive:
    case Kind::kLockAbandon:
    case Kind::kGap:
    case Kind::kProgress:
    case Kind::kWindowStart:
    case Kind::kStart:
    case Kind::kStop:
    case Kind::kNextTask:
    case Kind::kNextObject: return;
  }
}

void TrackWriter::on_initial_state(const Event& event, const Actor& actor, Details details) {
  heaps_.on_initial_state(event, details);
  if (event.kind == Kind::kFree) return;
  if (event.kind == Kind::kAllocate) {
    // Only the sum of all of a heap's blocks was ever true.
    if (details.has(HeapBlocks::kLastArgument)) draw_heap(event, actor);
    return;
  }
  if (event.kind == Kind::kSend || event.kind == Kind::kReceive) {
    return draw_amount(Track::kLevel, event, actor, event.value);
  }
  on_point(event, actor, {});
}

void TrackWriter::on_gap(const Gap& gap) {
  const auto affects = [&](DeviceId device) {
    return gap.core == kNoCore || catalog_.cores()[gap.core].device == device;
  };
  for (std::size_t device = 0; device < epochs_.size(); ++device) {
    if (affects(static_cast<DeviceId>(device))) ++epochs_[device];
  }
  heaps_.on_gap(gap);
  flows_.clear();
  draw_gap(gap);
}

void TrackWriter::draw_sample(const Event& /*sample*/, const Actor& /*actor*/,
                              Details /*details*/) {
  leave_out(NoteKind::kLeftOutSamples, "samples of call stacks");
}

void TrackWriter::leave_out(NoteKind kind, const char* what) {
  if (std::ranges::find(left_out_, what) != left_out_.end()) return;
  left_out_.push_back(what);
  notes_.note(kind, fmt::format("{} cannot hold {}", format_, what));
}

std::vector<std::string> TrackWriter::shortfalls() const {
  std::vector<std::string> labels;
  if (notes_.overwritten_events > 0) {
    labels.push_back(fmt::format("{}{}", notes_.overwritten_events, track_names::kOverwritten));
  }
  if (notes_.damaged_bytes > 0) {
    labels.push_back(fmt::format("{}{}", notes_.damaged_bytes, track_names::kDamaged));
  }
  for (const auto& [key, note] : notes_.notes()) {
    if (note_type(key).severity == Severity::kLoss) {
      labels.push_back(fmt::format("{}{}", track_names::kIncomplete, key));
    }
  }
  return labels;
}

bool TrackWriter::is_finite(const Event& sample) {
  if (std::isfinite(sample.number())) return true;
  leave_out(NoteKind::kLeftOutSamples, "samples that are infinite or not a number");
  return false;
}

void TrackWriter::draw_amount(Track::Role role, const Event& event, const Actor& actor,
                              std::int64_t amount) {
  if (amount == kUnstated) return;
  draw_counter(tracks_.of(role, event.subject),
               {.time = event.time, .value = amount, .kind = Kind::kCounter}, actor);
}

// Triggers are what a user looks for first, so they all stand on one track.
void TrackWriter::draw_trigger(const Event& event, Details details) {
  const std::string described = trigger_details(catalog_, event, details);
  const Title title = event.kind == Kind::kTrigger ? Title{Title::kTrigger, event.subject}
                                                   : Title{Title::kMissedTriggers};
  draw_instant(event.time, {}, title, Details(described), {});
}

Arrow TrackWriter::follow_flow(const Event& event) {
  // Flows that never end must not fill the memory. The older half is given up.
  constexpr std::size_t kMostOpen = 400'000;
  if (flows_.size() >= kMostOpen) {
    absl::erase_if(flows_,
                   [&](const auto& flow) { return flow.second + kMostOpen / 2 < flow_count_; });
  }
  const auto phase = event.flavor_as<FlowPhase>();
  const auto [flow, added] =
      flows_.try_emplace({catalog_.sites()[event.subject].name, event.value});
  const bool begins = added || phase == FlowPhase::kBegin;
  if (begins) flow->second = ++flow_count_;
  const Arrow arrow{flow->second, begins ? FlowPhase::kBegin : phase};
  if (phase != FlowPhase::kEnd) return arrow;
  flows_.erase(flow);
  return added ? Arrow{} : arrow;
}

// The level says whether the message taken is one that was seen to be sent.
Arrow TrackWriter::follow_message(const Event& event, Details details) {
  const Object& object = catalog_.objects()[event.subject];
  if (object.kind != ObjectKind::kQueue && object.kind != ObjectKind::kSemaphore) return {};
  Queue& queue = grown(queues_, event.subject);
  const std::uint64_t epoch = grown(epochs_, object.device);
  const bool in_order = event.value >= 0 && !details.has(kToFrontArgument);
  if (std::exchange(queue.epoch, epoch) != epoch || !in_order) queue.known = 0;
  if (!in_order) return {};
  const auto level = static_cast<std::uint64_t>(event.value);
  const std::uint64_t first_id = (std::uint64_t{event.subject} + 1) << 40;
  if (event.kind == Kind::kSend) {
    queue.known = std::min(queue.known + 1, level);
    return {first_id + queue.sent++, FlowPhase::kBegin};
  }
  if (queue.known <= level) return {};
  queue.known = level;
  return {first_id + queue.sent - level - 1, FlowPhase::kEnd};
}

void TrackWriter::draw_heap(const Event& event, const Actor& actor) {
  draw_amount(heaps_.is_whole(event.subject) ? Track::kHeap : Track::kHeapAtLeast, event, actor,
              heaps_.bytes(event.subject));
}

}  // namespace ticktrail
