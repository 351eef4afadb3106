#include "read/order/event_sorter.h"

#include <algorithm>
#include <cstring>
#include <functional>

namespace ticktrail {
namespace {

constexpr std::size_t kBlockBytes = 256 << 10;
constexpr std::size_t kNoRun = ~std::size_t{0};

}  // namespace

void EventSorter::sort_held() {
  // Traces are made of ordered stretches, which suit a merge sort.
  if (!in_order_) std::stable_sort(keys_.begin(), keys_.end());
  in_order_ = true;
}

void EventSorter::spill() {
  if (keys_.empty()) return;
  sort_held();
  if (!scratch_) scratch_ = std::make_unique<ScratchFile>();
  if (run_ends_.empty() || keys_.front() < last_spilled_) run_ends_.emplace_back();
  last_spilled_ = {keys_.back().time, keys_.back().rank, 0};

  std::string block;
  for (const Key& key : keys_) {
    const Held& held = held_[key.order];
    const Stored stored{held.event, key.rank};
    block.append(reinterpret_cast<const char*>(&stored), sizeof stored);
    if (held.event.details != 0) block.append(details_, held.details_start, held.event.details);
    if (block.size() >= kBlockBytes) {
      scratch_->append(block);
      block.clear();
    }
  }
  scratch_->append(block);
  run_ends_.back() = scratch_->size();
  keys_.clear();
  held_.clear();
  details_.clear();
}

void EventSorter::rewind() {
  if (scratch_) {
    spill();
    spilled_ = std::make_unique<Input>("sorted events", std::move(scratch_));
    keys_.shrink_to_fit();
    held_.shrink_to_fit();
    details_.shrink_to_fit();
  }
  sort_held();
  next_held_ = 0;
  runs_.clear();
  heap_.clear();
  current_.order = kNoRun;
  std::uint64_t start = 0;
  for (const std::uint64_t end : run_ends_) {
    const std::size_t share = std::min(memory_bytes_ / run_ends_.size(), kBlockBytes);
    runs_.push_back({Cursor(*spilled_, start, share), end});
    Key& key = heap_.emplace_back(Key{.order = runs_.size() - 1});
    load_head(key);
    start = end;
  }
  std::make_heap(heap_.begin(), heap_.end(), std::greater());
}

bool EventSorter::load_head(Key& key) {
  Run& run = runs_[key.order];
  if (run.cursor.offset() == run.end) return false;
  std::memcpy(&run.head, run.cursor.peek(sizeof run.head).data(), sizeof run.head);
  run.cursor.skip(sizeof run.head);
  key.time = run.head.event.time;
  key.rank = run.head.rank;
  return true;
}

bool EventSorter::next(Event& event, Details& details) {
  if (!spilled_) {
    if (next_held_ == keys_.size()) return false;
    const Held& held = held_[keys_[next_held_++].order];
    event = held.event;
    details = Details({details_.data() + held.details_start, event.details});
    event.details = 0;
    return true;
  }
  const bool goes_on = current_.order != kNoRun && load_head(current_);
  if (!goes_on || (!heap_.empty() && heap_.front() < current_)) {
    if (heap_.empty()) return false;
    std::pop_heap(heap_.begin(), heap_.end(), std::greater());
    std::swap(current_, heap_.back());
    if (goes_on) {
      std::push_heap(heap_.begin(), heap_.end(), std::greater());
    } else {
      heap_.pop_back();
    }
  }
  Run& run = runs_[current_.order];
  event = run.head.event;
  details = Details(run.cursor.peek(event.details).substr(0, event.details));
  run.cursor.skip(event.details);
  event.details = 0;
  return true;
}

}  // namespace ticktrail
