// The layout of the recorder's memory, for the recorder and the host. docs/wire-format.md explains
// it, and docs/recorder-internals.md says who writes each field. All fields are little-endian, and
// offsets count bytes from the Header.
//
//   Header, a Core for each core, NameTable and its entries, the packer's dictionary, the blocks
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "../include/ticktrail/detail/compiler.h"
#include "../include/ticktrail/detail/tag.h"

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "ticktrail: only little-endian targets are supported"
#endif

namespace ticktrail {
namespace wire {

constexpr uint32_t kMemoryMagic = 0x6C7274F7;  // F7 "trl"
constexpr uint8_t kMemoryVersion = 1;

constexpr uint32_t kNamelessSite = TICKTRAIL_NAMELESS_SITE;

TICKTRAIL_INLINE uint32_t words_of(uint32_t tag) { return TICKTRAIL_WORDS_OF(tag); }
TICKTRAIL_INLINE uint32_t kind_of(uint32_t tag) { return tag >> TICKTRAIL_KIND_SHIFT & 63; }

/// Makes the build id and the header's check.
TICKTRAIL_OUTLINE inline uint32_t hash_words(const uint32_t* words, uint32_t count) {
  uint32_t hash = 0;
  do {
    hash = (hash + *words++) * 0x9E3779B1U;
    hash ^= hash >> 15;
  } while (--count != 0);
  return hash;
}

TICKTRAIL_INLINE void copy_words(uint32_t* to, const uint32_t* from, uint32_t count) {
  for (; count != 0; --count, TICKTRAIL_COMPILER_BARRIER()) *to++ = *from++;
}

TICKTRAIL_INLINE void clear_words(uint32_t* words, uint32_t count) {
  for (; count != 0; --count, TICKTRAIL_COMPILER_BARRIER()) *words++ = 0;
}

/// 64 bits with the alignment of 32, so that any array of words can be the memory.
struct Ticks {
  uint32_t low;
  uint32_t high;

  TICKTRAIL_INLINE uint64_t value() const { return uint64_t{high} << 32 | low; }
  TICKTRAIL_INLINE void add(uint64_t ticks) {
    ticks += value();
    low = static_cast<uint32_t>(ticks);
    high = static_cast<uint32_t>(ticks >> 32);
  }
};

/// Where a trace's time comes from.
enum class ClockSource : uint8_t {
  kUnstated,
  kUser,  ///< TICKTRAIL_CLOCK().
  kChipTimer,
  kSystem,           ///< The operating system's monotonic clock.
  kCycles,           ///< The cycle counter, which the user says does not stop.
  kUncheckedCycles,  ///< The cycle counter, with nothing to show whether it stops in sleep.
  kCheckedCycles,    ///< The cycle counter, compared with a SysTick whose handler has no hook.
  kSysTickAndCycles,
  kSysTick,
  kKernelSysTick,  ///< SysTick, but only from the start of the scheduler, which brought the hook.
  kAbsent,         ///< There is no cycle counter, and no hook has run in SysTick's handler.
  kGenericTimer,
  kDisputedGenericTimer,  ///< At the rate in CNTFRQ, though the firmware has passed another.
  kPmuCycles,             ///< Of a Cortex-R or A, with nothing to show whether it stops in sleep.
};

/// Added to a ClockSource once code has run whose trace points are neither stored nor counted.
constexpr uint8_t kUnprivilegedCodeRan = 0x40;

/// What a decoder that starts in the middle would otherwise have to have seen.
struct CoreState {
  uint32_t lost;        ///< Events so far that were not stored.
  uint32_t task;        ///< The one that runs; 0 for idle, kNoScheduler before the first switch.
  uint32_t generation;  ///< Of the last task or object that was created.
  uint32_t rate;        ///< Of the clock, in hertz.
};
constexpr uint32_t kNoScheduler = 1;

/// Why a Sync is written. Each cause has a byte to itself, so that any context can set it.
union SyncCauses {
  uint32_t any;
  struct Each {
    uint8_t dropped;
    uint8_t refused;
    uint8_t paused;  ///< 1 by a stop, or kFrozenByTrigger.
    uint8_t clock;   ///< A set of the three bits below.
  } each;
};
constexpr uint8_t kFrozenByTrigger = 2;
constexpr uint8_t kClockAdjusted = 1;
constexpr uint8_t kClockDoubtful = 2;
/// The doubt arose while the trace was stopped, so it is only about the length of the pause.
constexpr uint8_t kPauseDoubtful = 4;
/// The doubt is that SysTick's interrupt was kept waiting.
constexpr uint8_t kTickWaited = 8;

/// The words of the record that follows a loss, a pause, a long silence or news of the clock.
struct Sync {
  CoreState state;
  SyncCauses causes;
  Ticks skipped;  ///< Time since the record before that the 32-bit difference does not show.
};
constexpr uint32_t kSyncWords = sizeof(Sync) / 4;
constexpr uint32_t kSyncTag = TICKTRAIL_TAG(TICKTRAIL_RECORD_SYNC, kSyncWords);

/// The words of a trigger's record. One by hand has the first two, and a deadline all but the last
/// two.
struct Trigger {
  uint32_t number;        ///< From 1 at each start, up to kLastTrigger and round again.
  uint32_t rate_changed;  ///< 1 if the ticks since the start were not all of one length.
  uint32_t microseconds;  ///< The limit.
  uint32_t rate;          ///< Of the ticks here.
  uint32_t elapsed;       ///< The ticks that the zone or the wait has lasted.
  uint32_t task;
  uint32_t since_end;  ///< Of the wait, in ticks; 0 if it has not ended.
};
constexpr uint32_t kByHandWords = 2;
constexpr uint32_t kDeadlineWords = 5;
constexpr uint32_t kWaitWords = sizeof(Trigger) / 4;
constexpr uint32_t kLastTrigger = 0xFFFFFF;

/// All that is needed to start decoding after some record.
struct Context {
  CoreState state;
  uint32_t events;  ///< Stored so far.
  Ticks time;       ///< Of that record, since the start.
  uint32_t clock;   ///< Its reading of the clock.

  TICKTRAIL_INLINE void advance_to(uint32_t reading) {
    time.add(reading - clock);
    clock = reading;
  }
};

struct Slot {
  uint32_t tag;
  uint32_t clock;
};

/// Slots follow this upwards, and their words fill the block from its end downwards.
struct Block {
  uint32_t sequence;
  uint32_t slots;  ///< kOpenBlock while it is written; the core's cursor then tells.
  Context before;  ///< Its last field stands where the clock of a slot before the first would.
};
constexpr uint32_t kOpenBlock = 0xFFFFFFFF;

struct Core {
  uint32_t window[4];  ///< The first is the low half of the next slot's address.
  uint32_t sequence;   ///< Of the last block that was opened.
  uint32_t unread;     ///< The sequence of the first block still needed. The reader owns it.
  Context context;     ///< Its count of events leaves out those of the open block.
  SyncCauses pending;  ///< Not 0 while a Sync must come before the next event.
  Ticks skipped;       ///< For that Sync.
  uint32_t silence;    ///< Ticks since the last record, as last seen, less what `skipped` has.
  uint32_t dropped;    ///< Events that found no room.
  uint32_t refused;    ///< Events that could not enter the recorder.
  Ticks tail;          ///< From the last record to the stop.
  uint32_t block;      ///< The offset of the open block; 0 between two.
  ClockSource clock_source;
  uint8_t trigger_count[3];  ///< In core 0: the number of the last trigger on any core.

  TICKTRAIL_INLINE void set_clock_source(ClockSource source) {
    clock_source = static_cast<ClockSource>(
        (static_cast<uint8_t>(clock_source) & kUnprivilegedCodeRan) | static_cast<uint8_t>(source));
  }
  TICKTRAIL_INLINE void note_unprivileged_code() {
    clock_source =
        static_cast<ClockSource>(static_cast<uint8_t>(clock_source) | kUnprivilegedCodeRan);
  }

  /// The count shares a word with the clock's source, so that it is read and written whole.
  using Word = volatile uint32_t TICKTRAIL_MAY_ALIAS;
  TICKTRAIL_INLINE uint32_t triggers() const {
    return reinterpret_cast<const Word&>(clock_source) >> 8;
  }
  TICKTRAIL_INLINE void count_trigger() {
    Word& word = reinterpret_cast<Word&>(clock_source);
    word = word + (1 << 8);
  }

  TICKTRAIL_INLINE Ticks since_last_record() const {
    Ticks ticks = skipped;
    ticks.add(silence);
    return ticks;
  }
};

/// An entry of the name table is this, a 16-bit value and the text, padded with zeros to a word.
///
/// Addresses are used again, so each lifetime of a task or object has a number, its generation. An
/// entry of generation 0 names nothing: it is free if it is dead, and otherwise being written.
struct Name {
  uint32_t handle;
  /// From the lowest bit: 4 of size in words, 4 of kind, 1 if dead, and the generation.
  uint32_t fields;

  static constexpr uint32_t kSizeMask = 15;
  static constexpr uint32_t kKindShift = 4;
  static constexpr uint32_t kDead = 1 << 8;
  static constexpr uint32_t kGenerationShift = 9;
  static constexpr uint32_t kMaxWords = 15;
  static constexpr uint32_t kTextOffset = 10;

  TICKTRAIL_INLINE uint32_t words() const { return fields & kSizeMask; }
  TICKTRAIL_INLINE uint32_t kind() const { return fields >> kKindShift & 15; }
  TICKTRAIL_INLINE bool dead() const { return (fields & kDead) != 0; }
  TICKTRAIL_INLINE uint32_t generation() const { return fields >> kGenerationShift; }
};

/// The generation of the lifetimes that began before the first start, and are named after it.
constexpr uint32_t kOldGeneration = 1;
/// After this one, dead entries are freed, the others get kOldGeneration, and the count restarts.
constexpr uint32_t kLastGeneration = UINT32_MAX >> Name::kGenerationShift;

struct NameTable {
  uint32_t capacity;  ///< In words, as is `used`. A ring's table can grow into its first blocks.
  uint32_t used;
  uint32_t lifetimes;
  uint32_t lost;     ///< Names that did not fit.
  uint32_t renamed;  ///< Names given to a lifetime after its beginning.
  uint32_t changes;  ///< Rises after each change to an entry.
  /// The newest generation that has no entry. A dead entry up to it may have the same address as a
  /// later lifetime that has none, and must not be taken for that one's.
  uint32_t unlisted;
  /// The key frames that ticktrail_read has given, for a recovery to go on from.
  uint32_t keys_sent;

  TICKTRAIL_INLINE uint32_t last_generation() const { return kOldGeneration + lifetimes; }
  TICKTRAIL_INLINE uint32_t* entries() { return reinterpret_cast<uint32_t*>(this + 1); }
  TICKTRAIL_INLINE Name& name_at(uint32_t word) { return reinterpret_cast<Name&>(entries()[word]); }
};

struct Header {
  uint32_t magic;
  uint8_t version;
  uint8_t cores;
  uint8_t overwrites;   ///< 1 for a ring.
  uint8_t has_history;  ///< 1 if a History follows the blocks; see history.h.
  uint32_t address;     ///< Its own; the low half.
  uint32_t build_id;
  uint32_t blocks;       ///< The offset of core 0's first. Each core's ring follows the last's.
  uint32_t block_bytes;  ///< A multiple of 8.
  uint32_t block_count;  ///< In a ring; a power of two.
  uint32_t check;        ///< Of the words before.
  uint32_t rate;
  uint32_t stopped;

  TICKTRAIL_INLINE uint32_t expected_check() const { return hash_words(&magic, 7); }
  TICKTRAIL_INLINE uint8_t* at(uint32_t offset) {
    return reinterpret_cast<uint8_t*>(this) + offset;
  }
  TICKTRAIL_INLINE Core& core(uint32_t index) { return reinterpret_cast<Core*>(this + 1)[index]; }
  TICKTRAIL_INLINE NameTable& names(uint32_t core_count) {
    return reinterpret_cast<NameTable&>(core(core_count));
  }
  TICKTRAIL_INLINE uint32_t block_offset(uint32_t core_index, uint32_t sequence) const {
    return blocks + (core_index * block_count + (sequence & (block_count - 1))) * block_bytes;
  }
  TICKTRAIL_INLINE Block& block(uint32_t core_index, uint32_t sequence) {
    return *reinterpret_cast<Block*>(at(block_offset(core_index, sequence)));
  }
  TICKTRAIL_INLINE uint32_t size() const { return block_offset(cores, 0); }

  TICKTRAIL_INLINE bool is_frozen_by_trigger() {
    uint32_t causes = 0;
    for (uint32_t index = 0; index < cores; ++index) causes |= core(index).pending.each.paused;
    return stopped != 0 && (causes & kFrozenByTrigger) != 0;
  }

  /// Ends the trace at the last time that each core has seen.
  TICKTRAIL_INLINE void freeze(uint32_t core_count) {
    if (stopped != 0) return;
    for (uint32_t index = 0; index < core_count; ++index)
      core(index).tail = core(index).since_last_record();
    TICKTRAIL_COMPILER_BARRIER();
    stopped = 1;
  }
};

/// Reads what the recorder may be changing. `Order::between_cores` is a barrier.
template <class Order>
TICKTRAIL_INLINE uint32_t live(const volatile uint32_t& word) {
  Order::between_cores();
  const uint32_t value = word;
  Order::between_cores();
  return value;
}

/// How many slots one of the core's blocks has so far.
template <class Order>
TICKTRAIL_OUTLINE uint32_t slots_in(Header& memory, const Core& core, const Block& block) {
  // In this order, since the cursor leaves a block only after its count is written.
  const uint32_t cursor = live<Order>(core.window[0]);
  const uint32_t slots = live<Order>(block.slots);
  if (slots != kOpenBlock) return slots;
  const auto first = reinterpret_cast<const uint8_t*>(&block + 1) - memory.at(0);
  return (cursor - memory.address - static_cast<uint32_t>(first)) / uint32_t{sizeof(Slot)};
}

/// The offset of the name table's first entry.
TICKTRAIL_INLINE constexpr uint32_t names_offset(uint32_t cores) {
  return static_cast<uint32_t>(sizeof(Header) + cores * sizeof(Core) + sizeof(NameTable));
}

static_assert(sizeof(Header) == 40 && sizeof(Core) == 96 && sizeof(Block) == 40 &&
                  sizeof(NameTable) == 32 && sizeof(Sync) == 28,
              "the layout is a released format");

}  // namespace wire
}  // namespace ticktrail
