#include "read/formats/systemview/markers.h"

namespace ticktrail::systemview {
namespace {

// Task ids and interrupt numbers have 32 bits.
constexpr std::uint64_t kInInterrupt = std::uint64_t{1} << 32;
constexpr std::uint64_t kInIdle = std::uint64_t{1} << 33;

}  // namespace

void MarkerUse::forget() {
  cores_ = {};
  ++stretches_;
}

void MarkerUse::learn(Packet packet) {
  Core& core = cores_[packet.core];
  switch (packet.id) {
    case kTaskStart: core.task = packet.payload.number(); break;
    case kIdle: core.task = kInIdle; break;
    case kInterruptEnter: core.interrupts.enter(packet.payload.number()); break;
    case kInterruptExit:
    case kInterruptToScheduler: core.interrupts.leave(); break;
    case kMarkerStart:
    case kMarkerStop: count(packet.payload.number(), packet.id == kMarkerStart, core); break;
    case kOverflow:
    case kTraceStop:
    case kDamage: forget(); break;
    default: break;
  }
}

void MarkerUse::count(std::uint32_t id, bool starts, const Core& core) {
  // Until its first switch, the stream does not say which task runs. That is one context too.
  const Context context = !core.interrupts.empty() ? kInInterrupt | core.interrupts.innermost()
                          : core.task != kUnknown  ? core.task
                                                   : kInIdle + 1;
  Counts& counts = counts_[{id, context}];
  ++(starts ? counts.starts : counts.stops);
  Marker& marker = markers_[id];
  if (marker.stretch == stretches_ && marker.starter != kUnknown && marker.starter != context) {
    (starts ? marker.was_started_by_two : marker.was_handed_over) = true;
  }
  marker.starter = starts ? context : kUnknown;
  marker.stretch = stretches_;
}

absl::flat_hash_set<std::uint32_t> MarkerUse::crossing() const {
  absl::flat_hash_set<std::uint32_t> crossing;
  absl::flat_hash_set<std::uint32_t> started;
  absl::flat_hash_set<std::uint32_t> paired;
  for (const auto& [key, counts] : counts_) {
    if (counts.starts > 0) started.insert(key.first);
    if (counts.starts > 0 && counts.stops > 0) paired.insert(key.first);
    // Each stretch may begin with a stop whose start was not recorded.
    if (counts.stops > counts.starts + stretches_) crossing.insert(key.first);
  }
  for (const auto& [key, counts] : counts_) {
    const Marker& marker = markers_.at(key.first);
    // Tasks that run the same code have a marker open at once, and each stops its own.
    if ((marker.was_handed_over && !marker.was_started_by_two) ||
        (counts.stops > 0 && started.contains(key.first) && !paired.contains(key.first))) {
      crossing.insert(key.first);
    }
  }
  return crossing;
}

}  // namespace ticktrail::systemview
