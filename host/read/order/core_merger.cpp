#include "read/order/core_merger.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

namespace ticktrail {
namespace {

// Events with long details reach the bound on memory before the bound on their number.
constexpr std::size_t kMostHeldBytes = 16 << 20;

}  // namespace

Nanos CoreMerger::Stream::reached() const {
  return filling.empty() ? promised : std::max(promised, filling.events().back().time);
}

const Event* CoreMerger::Stream::head() {
  if (next == draining.size()) {
    if (filling.empty()) return nullptr;
    promised = reached();
    std::swap(filling, draining);
    filling.clear();
    next = 0;
  }
  return &draining.events()[next];
}

CoreMerger::Stream& CoreMerger::stream(CoreId core) {
  if (core >= streams_.size()) streams_.resize(core + 1);
  Stream& found = streams_[core];
  if (!std::exchange(found.mentioned, true)) found.promised = 0;
  return found;
}

void CoreMerger::advance(CoreId core, Nanos time) {
  Stream& advanced = stream(core);
  advanced.promised = std::max(advanced.promised, time);
}

void CoreMerger::finish() {
  for (Stream& each : streams_) each.promised = kMaxTime;
}

void CoreMerger::drain(Batch& batch) {
  Nanos horizon = kMaxTime;
  std::size_t held = 0;
  std::size_t held_bytes = 0;
  std::vector<std::pair<Nanos, std::size_t>> heads;
  for (std::size_t core = 0; core < streams_.size(); ++core) {
    Stream& each = streams_[core];
    horizon = std::min(horizon, each.reached());
    held += each.held();
    held_bytes += each.filling.details_bytes();
    if (const Event* head = each.head()) heads.emplace_back(head->time, core);
  }
  if (held > kMostHeld || held_bytes > kMostHeldBytes) horizon = kMaxTime;

  std::ranges::make_heap(heads, std::greater());
  while (!heads.empty() && heads.front().first <= horizon && !batch.full()) {
    std::ranges::pop_heap(heads, std::greater());
    const std::size_t core = heads.back().second;
    heads.pop_back();
    // The core runs on until another's turn comes.
    Nanos until = horizon;
    if (!heads.empty()) {
      until = std::min(until, heads.front().first - (heads.front().second < core ? 1 : 0));
    }
    Stream& each = streams_[core];
    const Event* head = each.head();
    for (; head != nullptr && head->time <= until && !batch.full(); head = each.head()) {
      if (head->details == 0) {
        batch.add(*head);
      } else {
        batch.add(*head, each.draining.details(*head));
      }
      ++each.next;
    }
    if (head == nullptr) continue;
    heads.emplace_back(head->time, core);
    std::ranges::push_heap(heads, std::greater());
  }
}

bool CoreMerger::empty() const {
  return std::ranges::all_of(streams_, [](const Stream& each) { return each.held() == 0; });
}

}  // namespace ticktrail
