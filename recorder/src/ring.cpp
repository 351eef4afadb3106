// The slow path: changing blocks, dropping events while a stream is full, and writing Syncs. Each
// step masks interrupts for one short job, and anything may happen between two of them.
#include "ring.h"

#if TICKTRAIL_ENABLED

namespace ticktrail {
namespace {

TICKTRAIL_INLINE void refresh_state(wire::Core& core, uint32_t index) {
  core.context.state.lost = core.dropped + core.refused;
  core.context.state.task = ticktrail_tasks.running[index];
}

TICKTRAIL_INLINE void seal(wire::Header& memory, wire::Core& core) {
  Window& window = window_of(core);
  auto& block = *reinterpret_cast<wire::Block*>(memory.at(core.block));
  const auto slots =
      static_cast<uint32_t>(window.cursor - reinterpret_cast<uintptr_t>(&block + 1)) / 8;
  window.limit = window.cursor;
  core.context.events += block.slots = slots;
  core.block = 0;
  follow_records(core);
}

/// Seals the caller's block unless it has `bytes` free besides a slot and any pending Sync. False
/// if the trace is stopped or the stream is full.
TICKTRAIL_HOT TICKTRAIL_OUTLINE bool seal_if_full(wire::Header& memory, uint32_t bytes,
                                                  bool is_event) {
  Mask mask;
  const uint32_t index = this_core();
  wire::Core& core = memory.core(index);
  const volatile uint32_t& stopped = memory.stopped;
  if (stopped != 0) {
    state.gates[index] = &state.off;
    Barrier::between_cores();
    if (stopped == 0) close_gate(index);  // Another core, or an NMI, has resumed just now.
    return false;
  }
  if (core.block == 0) return true;
  if (core.pending.any != 0) bytes += uint32_t{sizeof(wire::Slot) + sizeof(wire::Sync)};
  const bool fits = window_of(core).cursor + bytes < window_of(core).limit;
  // After a loss, the reader must first catch up. So a link that is too slow carries a few long
  // stretches, and not one short fragment for each block that it frees.
  const uint32_t waiting = core.sequence - core.unread;
  if (memory.overwrites == 0 &&
      (core.pending.each.dropped != 0 ? waiting != 0
                                      : !fits && waiting + 1 >= memory.block_count)) {
    if (!is_event) return false;
    ++core.dropped;
    core.pending.each.dropped = 1;
    per_core[index].dropping_since = state.clock.now();
    state.gates[index] = &state.dropping;
    return false;
  }
  if (!fits) seal(memory, core);
  return true;
}

/// Appends the pending Sync, if there is room. It tells all that the records before it do not.
TICKTRAIL_HOT TICKTRAIL_OUTLINE void append_sync(wire::Header& memory) {
  Mask mask;
  const uint32_t index = this_core();
  wire::Core& core = memory.core(index);
  Window& window = window_of(core);
  const uintptr_t limit = window.limit - sizeof(wire::Sync);
  if (core.pending.any == 0 || memory.stopped != 0 || window.cursor >= limit) return;
  window.limit = limit;
  auto& sync = *reinterpret_cast<wire::Sync*>(limit + 4);
  sync.causes = core.pending;
  core.pending.any = 0;
  Barrier::between_cores();
  if (memory.stopped != 0) core.pending.each.paused = 1;  // By another core or an NMI, just now.
  refresh_state(core, index);
  sync.state = core.context.state;
  sync.skipped = core.skipped;
  core.context.time.add(core.skipped.value());
  core.skipped = {0, 0};
  --core.context.events;  // It takes a slot, but is no event.
  commit(window, window.cursor, wire::kSyncTag, last_reading(window) + core.silence);
  core.silence = 0;
}

TICKTRAIL_INLINE void open_gate(wire::Header& memory) {
  Mask mask;
  const uint32_t index = this_core();
  wire::Core& core = memory.core(index);
  const volatile uint32_t& pending = core.pending.any;
  if (pending != 0) return;
  core.silence = 0;
  state.gates[index] = &window_of(core);
  Barrier::between_cores();
  if (pending != 0) close_gate(index);  // By another core or an NMI, just now.
}

}  // namespace

TICKTRAIL_HOT TICKTRAIL_OUTLINE void open_block(wire::Header& memory, uint32_t index) {
  Mask mask;
  if (kCores == 1 || index == kCores) index = this_core();
  wire::Core& core = memory.core(index);
  if (core.block != 0) return;
  refresh_state(core, index);
  uint32_t sequence = core.sequence + 1;
  uint32_t offset = memory.block_offset(index, sequence);
  for (; kCores == 1 && offset < names_end(memory); ++sequence) offset += memory.block_bytes;
  core.block = offset;
  auto& block = *reinterpret_cast<wire::Block*>(memory.at(offset));
  // In this order, a reader or a dump never sees old slots under the new number.
  block.sequence = sequence;
  Barrier::between_cores();
  block.slots = wire::kOpenBlock;
  block.before = core.context;
  Barrier::between_cores();
  const auto start = reinterpret_cast<uintptr_t>(&block);
  window_of(core) = {start + sizeof block, start + memory.block_bytes - 4};
  Barrier::between_cores();
  core.sequence = sequence;
}

TICKTRAIL_UNTRACED void leave_block(wire::Header& memory) {
  if (seal_if_full(memory, memory.block_bytes, false)) open_block(memory);
}

TICKTRAIL_HOT TICKTRAIL_OUTLINE bool make_room(uint32_t tag) {
  wire::Header* const memory = state.memory;
  if (memory == nullptr) return false;
  // An open gate means that the block is full and nothing more. With several cores, this may be
  // the only time that a silent one is looked at.
  const bool was_open = kCores == 1 && state.gates[0]->cursor < kClosed;
  if (!was_open) measure_silence();
  if (!seal_if_full(*memory, 4 * wire::words_of(tag), tag != 0)) {
    if (was_open) measure_silence();  // A lost event keeps time too.
    return false;
  }
  open_block(*memory);
  if (!was_open) {
    append_sync(*memory);
    open_gate(*memory);
  }
  return true;
}

TICKTRAIL_UNTRACED void sync_now() {
  update_clock();
  if (Mask().alone()) make_room(0);
}

}  // namespace ticktrail

#endif
