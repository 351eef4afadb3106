// Decides when frames are due, and hands them out in pieces of any size.
#include "read.h"

#if TICKTRAIL_ENABLED

namespace ticktrail {

uint64_t OnTarget::read_began;
uint32_t (*snapshot_hook)(Packer&, uint8_t*, bool) TICKTRAIL_NOTHROW;

namespace {

/// Static, so that firmware which is only read through a probe or a dump does not pay for it.
struct Reader {
  // Times are the low half of the ticks since the start.
  uint32_t waiting_since;  ///< When the last round began, or nothing was there to send.
  uint32_t round_began;
  uint32_t key_requested;
  uint32_t polled_at;   ///< The clock's reading when nothing was last found due.
  uint32_t poll_ticks;  ///< For so long after that, only a full block or a stop is looked for.
  uint32_t busy;        ///< During a read, one more than the number of keys when it began.
  uint32_t sites_key;
  uint32_t held_size;  ///< Of the frame in `held`, which did not go straight to the caller.
  uint32_t held_sent;
  Packer packer;
  wire::Progress progress[kCores];
  wire::Entry entries[wire::kMinEntries];
  uint8_t held[wire::kMaxFrame];
} reader;

/// A stream has room for a larger dictionary between its names and its blocks.
TICKTRAIL_OUTLINE void attach(wire::Header& memory) {
  wire::clear_words(
      &reader.waiting_since,
      (TICKTRAIL_ADDRESS(&reader.packer) - TICKTRAIL_ADDRESS(&reader)) / 4 & UINT32_MAX);
  wire::NameTable& table = memory.names(kCores);
  auto* const entries = reinterpret_cast<wire::Entry*>(table.entries() + table.capacity);
  const auto count = reinterpret_cast<wire::Entry*>(memory.at(memory.blocks)) - entries;
  const bool own = state.memory == nullptr || memory.overwrites != 0;
  reader.packer.attach(memory, reader.progress, own ? reader.entries : entries,
                       own ? wire::kMinEntries : static_cast<uint32_t>(count));
#if TICKTRAIL_LONG_HISTORY
  reader.packer.attach_history(wire::history_of(memory, ticktrail_memory.size));
#endif
  reader_attached = true;
}

TICKTRAIL_OUTLINE uint32_t read_clock() {
  Mask mask;
  return state.clock.now();
}

/// Most calls find nothing due. This tells so with a few instructions, if the last one has just
/// found the same.
TICKTRAIL_INLINE bool is_needless(const wire::Header& memory) {
  return reader.poll_ticks != 0 && read_clock() - reader.polled_at - 1 < reader.poll_ticks &&
         memory.stopped == 0 && !reader.packer.is_filling();
}

TICKTRAIL_INLINE bool put_off(uint32_t flush) {
  reader.polled_at = read_clock();
  reader.poll_ticks = flush / 8 < 1U << 18 ? flush / 8 : 1U << 18;
  return false;
}

TICKTRAIL_INLINE bool is_due(const wire::Header& memory) {
  const auto now = static_cast<uint32_t>(OnTarget::read_began);
  const Packer::Backlog backlog = reader.packer.backlog();
  // Within 1% of a thousandth, with no call to divide.
  const uint32_t flush = ((memory.rate >> 10) + (memory.rate >> 16)) * TICKTRAIL_FLUSH_MS;
  // A clock that has not moved would keep them waiting for ever.
  const bool may_wait = memory.stopped == 0 && OnTarget::read_began != 0;
  if (backlog == Packer::kNothing) {
    reader.waiting_since = now;
    if (!may_wait) return false;
  }
  // Twice a second the host hears that nothing has happened, so that it sees a hang.
  const bool waits = backlog == Packer::kNothing ? now - reader.round_began <= memory.rate / 2
                                                 : now - reader.waiting_since < flush;
  if (backlog != Packer::kFilling && may_wait && waits) return put_off(flush);
  if (backlog == Packer::kNothing) reader.packer.request_status();
  reader.waiting_since = reader.round_began = now;
  // Whoever attaches late waits about two seconds for a key and the names.
  if ((now - reader.key_requested) / 2 > memory.rate) {
    reader.key_requested = now;
    reader.packer.request_key();
  }
  return true;
}

TICKTRAIL_INLINE uint32_t next_frame(const wire::Header& memory, uint8_t* frame, bool is_first) {
  Packer& packer = reader.packer;
  for (bool asked = false;; asked = true) {
#if TICKTRAIL_PORTABLE_IDS
    // Texts go before the records that need them. The last boot's went with its RAM.
    if (packer.in_round() && packer.keyed() && state.memory != nullptr) {
      if (const uint32_t size = pack_site(packer, frame, reader.sites_key)) return size;
    }
#endif
    const uint32_t size = packer.pack(frame);
    if (size != 0 || asked) return size;
    if (TICKTRAIL_TRIGGERS && flags.sends_snapshots) {
      if (TICKTRAIL_PORTABLE_IDS) reader.sites_key = 0;
      const uint32_t own_size = snapshot_hook(packer, frame, is_first);
      if (own_size != 0 || !packer.in_round()) return own_size;
      continue;
    }
#if TICKTRAIL_LONG_HISTORY
    // A history is read only while it stands still, and from its beginning.
    if (memory.has_history != 0 && memory.stopped == 0) return 0;
    if (packer.history_has_grown()) packer.rewind(packer.keys());
#endif
    if (!is_due(memory)) return 0;
    packer.begin_round();
  }
}

}  // namespace
}  // namespace ticktrail

using namespace ticktrail;

TICKTRAIL_UNTRACED size_t ticktrail_read(void* bytes, size_t capacity) {
  if (ticktrail_lacks_access()) return 0;
  wire::Header* const memory = ticktrail_memory.address;
  if (memory == nullptr) return 0;
  if (!reader_attached) attach(*memory);
  if (is_needless(*memory)) return 0;
  reader.poll_ticks = 0;
  if (reader.busy != 0) {
    // A fault has taken over from a read that will never finish. The host skips what comes twice.
    reader.packer.rewind(reader.busy - 1);
    reader.held_size = reader.held_sent = reader.sites_key = 0;
  }
  reader.busy = reader.packer.keys() + 1;
  TICKTRAIL_COMPILER_BARRIER();
  OnTarget::read_began = keep_time();

  auto* out = static_cast<uint8_t*>(bytes);
  const bool whole_frames = capacity >= wire::kMaxFrame;
  size_t room = capacity;
  // A large buffer that is nearly full is left so, since the next frame would have to be copied.
  while (room > (whole_frames ? 64 : 0)) {
    size_t count = reader.held_size - reader.held_sent;
    if (count == 0) {
      const bool direct = room >= wire::kMaxFrame;
      count = next_frame(*memory, direct ? out : reader.held, room == capacity);
      if (count == 0) break;
      if (!direct) {
        reader.held_size = static_cast<uint32_t>(count);
        reader.held_sent = 0;
        continue;
      }
    } else {
      if (count > room && whole_frames) break;
      if (count > room) count = room;
      wire::put_bytes(out, reader.held + reader.held_sent, count);
      reader.held_sent += static_cast<uint32_t>(count);
    }
    out += count;
    room -= count;
  }
  TICKTRAIL_COMPILER_BARRIER();
  memory->names(kCores).keys_sent = reader.packer.keys();
  reader.busy = 0;
  return capacity - room;
}

TICKTRAIL_UNTRACED bool ticktrail_recover(void* address, size_t size) {
  if (ticktrail_lacks_access()) return false;
  if (size < sizeof(wire::Header) + 4) return false;
  wire::Header& memory = header_in(address, size);
  if (state.memory != nullptr || memory.magic != wire::kMemoryMagic ||
      memory.version != wire::kMemoryVersion || memory.check != memory.expected_check() ||
      memory.cores != kCores || memory.size() > size) {
    return false;
  }
  // The header's check does not cover what changes, and the crash may have written anywhere.
  const wire::NameTable& table = memory.names(kCores);
  if (table.capacity > (memory.size() - wire::names_offset(kCores)) / 4 ||
      table.used > table.capacity) {
    return false;
  }
  memory.freeze(kCores);
  ticktrail_memory = {&memory, size};
  attach(memory);
  reader.packer.rewind(table.keys_sent);
  return true;
}

#endif
