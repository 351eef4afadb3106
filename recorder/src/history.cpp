// Packs a ring's past into the long history, whose layout is in format/history.h.
#include "read.h"
#include "triggers.h"

#if TICKTRAIL_ENABLED && TICKTRAIL_LONG_HISTORY

namespace ticktrail {
namespace {

/// With less than this left for a history, all the memory is a plain ring.
constexpr uint32_t kLeastHistory = 1536;
/// The history is overwritten from one key to the next, and after each key the dictionary must
/// learn again. This many parts lose about as much either way.
constexpr uint32_t kParts = 8;
constexpr uint32_t kLeastPart = 400;

struct {
  wire::History* history;
  uint32_t key_at;      ///< `written`, at the last key.
  uint32_t trigger_at;  ///< Likewise at the trigger.
  uint32_t held;        ///< The size of an entry in `frame` that a stop has kept out.
  uint32_t unread[kCores];
  uint32_t stored[kCores];  ///< What `unread` was at the last entry that is stored.
  wire::Progress progress[kCores];
  Packer packer;
  uint8_t frame[wire::kMaxFrame];
} writer;

/// A stopped trace may be being read, so its history must stand still.
TICKTRAIL_OUTLINE bool move_unless_stopped(const wire::Header& memory, uint32_t& offset,
                                           uint32_t to, uint32_t bytes) {
  Barrier::between_cores();
  Mask mask;
  if (memory.stopped != 0) return false;
  writer.history->written += bytes;
  Barrier::between_cores();
  offset = to;
  Barrier::between_cores();
  return true;
}

TICKTRAIL_INLINE bool append(const wire::Header& memory, const uint8_t* entry, uint32_t size) {
  wire::History& history = *writer.history;
  uint8_t* const circle = history.circle();
  while (history.used() + size >= history.capacity) {
    uint32_t oldest = history.oldest;
    uint32_t left = history.used();
    do {
      const uint32_t freed = history.entry_size(oldest) < left ? history.entry_size(oldest) : left;
      oldest = history.after(oldest, freed);
      left -= freed;
    } while (left != 0 && circle[oldest] != wire::kKeyFrame);
    if (!move_unless_stopped(memory, history.oldest, oldest, 0)) return false;
  }
  const uint32_t before_wrap = history.capacity - history.end;
  const uint32_t first = size < before_wrap ? size : before_wrap;
  wire::put_bytes(circle + history.end, entry, first);
  wire::put_bytes(circle, entry + first, size - first);
  return move_unless_stopped(memory, history.end, history.after(history.end, size), size);
}

/// Makes the round's next entry, and returns its size; 0 once the round is over.
TICKTRAIL_INLINE uint32_t next_entry(uint8_t* entry) {
  const wire::History& history = *writer.history;
  const uint32_t part = history.capacity / kParts;
  if (history.written - writer.key_at > (part > kLeastPart ? part : kLeastPart))
    writer.packer.request_key();
  // Names and statuses are made afresh by whoever reads the history.
  uint8_t type = 0;
  while (type != wire::kKeyFrame && type != wire::kPositionFrame && type != wire::kRecordsFrame) {
    if (writer.packer.pack(writer.frame) == 0) return 0;
    type = writer.frame[1];
  }
  if (type == wire::kKeyFrame) writer.key_at = history.written;
  entry[1] = type != wire::kKeyFrame ? writer.frame[2] : 0;
  entry[0] = type;
  const uint16_t check = wire::entry_check(entry);
  volatile uint8_t* const tail = entry + wire::kEntryHead + entry[1];
  tail[0] = static_cast<uint8_t>(check);
  tail[1] = static_cast<uint8_t>(check >> 8);
  return wire::kEntryHead + entry[1] + wire::kEntryTail;
}

/// Fewer events would make entries that are mostly head and check.
TICKTRAIL_INLINE bool is_due(wire::Header& memory) {
  for (uint32_t index = 0; index < kCores; ++index) {
    if (memory.core(index).sequence - writer.unread[index] > memory.block_count / 8) return true;
  }
  return false;
}

}  // namespace

TICKTRAIL_UNTRACED size_t unpacked_bytes(const wire::Header& memory, size_t size) {
  const size_t bytes = TICKTRAIL_UNPACKED_BYTES(size);
  return memory.overwrites != 0 && bytes + kLeastHistory <= size ? bytes : size;
}

TICKTRAIL_UNTRACED void start_history(wire::Header& memory, size_t size) {
  if (unpacked_bytes(memory, size) == size) return;
  memory.has_history = 1;
  wire::History& history = *reinterpret_cast<wire::History*>(memory.at(memory.size()));
  const auto bytes = static_cast<uint32_t>(size - memory.size()) & ~3U;
  const uint32_t entries = 24 + bytes / 340;
  history.entries = entries < wire::kMaxEntries ? entries : wire::kMaxEntries;
  history.capacity = history.oldest = history.end = history.written = 0;
  history.capacity = bytes - history.size();
  history.check = history.expected_check();

  writer.history = &history;
  writer.key_at = writer.held = 0;
  for (uint32_t index = 0; index < kCores; ++index)
    writer.unread[index] = writer.stored[index] = memory.core(index).unread;
  writer.packer.keep_places_in(writer.unread);
  writer.packer.attach(memory, writer.progress, history.dictionary(), history.entries);
}

TICKTRAIL_UNTRACED void mark_history() {
  if (state.memory->has_history != 0) writer.trigger_at = writer.history->written;
}

TICKTRAIL_UNTRACED bool history_runs_on(wire::Header& memory, uint32_t index, uint32_t blocks) {
  if (memory.has_history == 0) return false;
  const wire::History& history = *writer.history;
  // The trigger's own part must stay, and the blocks are history too.
  constexpr uint32_t kPerCent = TICKTRAIL_AFTER_TRIGGER < 50 ? TICKTRAIL_AFTER_TRIGGER : 50;
  return history.written - writer.trigger_at < history.capacity / 100 * kPerCent &&
         memory.core(index).sequence - writer.stored[index] + 1 < blocks;
}

}  // namespace ticktrail

using namespace ticktrail;

TICKTRAIL_UNTRACED size_t ticktrail_pack() {
  if (ticktrail_lacks_access()) return 0;
  wire::Header* const memory = state.memory;
  if (memory == nullptr || memory->has_history == 0 || memory->stopped != 0) return 0;
  if (!writer.packer.in_round()) {
    if (!is_due(*memory)) return 0;
    writer.packer.begin_round();
  }
  uint8_t* const entry = wire::entry_in(writer.frame);
  size_t total = 0;
  while (writer.held != 0 || (writer.held = next_entry(entry)) != 0) {
    if (!append(*memory, entry, writer.held)) break;
    total += writer.held;
    writer.held = 0;
    wire::copy_words(writer.stored, writer.unread, kCores);
  }
  return total;
}

#endif
