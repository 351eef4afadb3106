#include "analyze/measure/heaps.h"

#include <algorithm>
#include <map>

namespace ticktrail {

void Heaps::on_point(const Event& event, TaskId task, Details details) {
  HeapStats& heap = stats_[event.subject];
  const bool was_seen = blocks_.on_point(event, task, details);
  if (event.kind == Kind::kFree) {
    if (event.value == 0) return;
    ++heap.frees;
    heap.unmatched_frees += was_seen ? 0 : 1;
  } else if (event.value != 0) {
    ++heap.allocations;
    heap.peak = std::max(heap.peak, blocks_.bytes(heap.id));
  } else if (heap.failed++ == 0) {
    heap.first_failed_at = event.time;
  }
}

void Heaps::on_initial_state(const Event& event, Details details) {
  blocks_.on_initial_state(event, details);
  if (event.kind != Kind::kAllocate) return;
  HeapStats& heap = stats_[event.subject];
  heap.peak = std::max(heap.peak, blocks_.bytes(heap.id));
}

std::vector<Unfreed> Heaps::unfreed() const {
  std::map<std::pair<ObjectId, TaskId>, Unfreed> groups;
  for (const auto& [id, heap] : blocks_.heaps()) {
    for (const auto& [address, block] : heap.blocks) {
      if (block.time == kUnstated) continue;
      Unfreed& group = groups.try_emplace({id, block.task}, Unfreed{id, block.task}).first->second;
      group.bytes += block.size;
      group.largest = std::max(group.largest, block.size);
      group.times.push_back(block.time);
    }
  }
  std::vector<Unfreed> sorted;
  for (auto& [key, group] : groups) {
    std::ranges::sort(group.times);
    sorted.push_back(std::move(group));
  }
  std::ranges::stable_sort(sorted, std::greater(), &Unfreed::bytes);
  return sorted;
}

}  // namespace ticktrail
