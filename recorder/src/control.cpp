// Starting and stopping a trace.
#include "state.h"

#if TICKTRAIL_ENABLED

#include "../format/stream.h"

ticktrail_range ticktrail_memory;
volatile uint32_t ticktrail_categories_off;

namespace ticktrail {
namespace {

/// Unlike the usual contents of fresh memory. A ring begins at its third block, so that the name
/// table can grow into the first two during the first lap without harm.
constexpr uint32_t kFirstSequence = 0x40000002;
constexpr uint32_t kLeastMemory = 1024;
constexpr uint32_t kMostMemory = 1 << 30;
/// It holds a Sync and the longest record.
constexpr uint32_t kSmallestBlock = 216;

/// Divides `bytes` of memory, a multiple of 8. Returns the words for names, and leaves block_bytes
/// 0 if it is too small.
TICKTRAIL_INLINE uint32_t divide(wire::Header& memory, uint32_t bytes) {
  uint32_t name_bytes = TICKTRAIL_NAME_BYTES(bytes);
  uint32_t dictionary_bytes = 0;
  if (memory.overwrites == 0) {
    const uint32_t entries = wire::kMinEntries + (bytes + 8 - kLeastMemory) / 512 * 7;
    dictionary_bytes =
        (entries < wire::kMaxEntries ? entries : wire::kMaxEntries) * uint32_t{sizeof(wire::Entry)};
  } else if (kCores == 1 && name_bytes >= 1024 && name_bytes <= bytes / 4) {
    // A flight recorder's memory is better spent on history. The names take this back if need be.
    if (names == nullptr || 4 * names->used <= name_bytes - 960) name_bytes -= 960;
  }
  const uint32_t fixed = wire::names_offset(kCores) + name_bytes + dictionary_bytes;
  if (fixed + kCores * 2 * kSmallestBlock > bytes) return 0;
  // Large blocks make a change of block rare. A ring loses a whole one at a time, so a small ring
  // has eight.
  uint32_t count = 2;
  uint32_t size = (bytes - fixed) / kCores / 2;
  const uint32_t wanted = memory.overwrites != 0 && size < 4096 ? 8 : 4;
  while (size > 4096 || (size >= 512 && count < wanted)) {
    size /= 2;
    count *= 2;
  }
  memory.block_count = count;
  memory.block_bytes = size & ~7U;
  memory.blocks = bytes - kCores * count * memory.block_bytes;
  return (memory.blocks - wire::names_offset(kCores) - dictionary_bytes) / 4;
}

// The initial values have an element for each core, and C++11 has no other way to write that.
template <uint32_t... kIndex>
struct Indexes {};
template <uint32_t kCount, uint32_t... kIndex>
struct IndexesTo : IndexesTo<kCount - 1, kCount - 1, kIndex...> {};
template <uint32_t... kIndex>
struct IndexesTo<0, kIndex...> : Indexes<kIndex...> {};

template <uint32_t... kIndex>
TICKTRAIL_UNTRACED constexpr State initial_state(Indexes<kIndex...> /*cores*/) {
  return {{&state.off + 0 * kIndex...},
          Clock(&state.clock),
          {kClosed, kNoRoom},
          {kOff, kNoRoom},
          {kDropping, kNoRoom},
          nullptr,
          nullptr};
}

template <uint32_t... kIndex>
TICKTRAIL_UNTRACED constexpr ticktrail_cores no_scheduler(Indexes<kIndex...> /*cores*/) {
  return {{(wire::kNoScheduler + 0 * kIndex)...}};
}

}  // namespace

// A constant first, so that it can never come to need a constructor.
constexpr State kInitialState = initial_state(IndexesTo<kCores>());
State state = kInitialState;
PerCore per_core[kCores];
bool reader_attached;
Flags flags;
bool (*volatile trigger_hook)(uint32_t, const uint32_t*) TICKTRAIL_NOTHROW;

}  // namespace ticktrail

using namespace ticktrail;

ticktrail_cores ticktrail_tasks = no_scheduler(IndexesTo<kCores>());

TICKTRAIL_UNTRACED bool(ticktrail_start)(void* address, size_t size, ticktrail_mode mode,
                                         uint32_t clock_hz) {
  if (ticktrail_lacks_access()) return false;
  // A trace point that this call has preempted must not reopen the way into the old memory.
  if (state.memory != nullptr) request_sync(*state.memory, &wire::SyncCauses::Each::paused);
  state.memory = nullptr;
  ticktrail_memory.address = nullptr;
  reader_attached = false;
  if (TICKTRAIL_TRIGGERS) wire::clear_words(reinterpret_cast<uint32_t*>(&flags), 1);
  Barrier::between_cores();

  if (size < kLeastMemory || reinterpret_cast<uintptr_t>(address) % 4 != 0) return false;
  wire::Header& memory = header_in(address, size);
  if (size > kMostMemory) size = kMostMemory;
  wire::clear_words(&memory.magic, (sizeof memory + kCores * sizeof(wire::Core)) / 4);
  memory.overwrites = mode != TICKTRAIL_STREAM ? 1 : 0;
  const uint32_t name_words =
      divide(memory, static_cast<uint32_t>(unpacked_bytes(memory, size)) & ~7U);
  if (memory.block_bytes == 0 || (memory.rate = TICKTRAIL_CLOCK_START(clock_hz)) == 0) return false;
  memory.version = wire::kMemoryVersion;
  memory.cores = kCores;
  memory.address = ticktrail_handle(&memory);
  memory.build_id = build_id();

  wire::NameTable& table = memory.names(kCores);
  if (move_names != nullptr) {
    move_names(table, name_words);
  } else {
    wire::clear_words(&table.capacity, sizeof table / 4);
  }
  table.capacity = name_words;
  table.keys_sent = 0;
  names = &table;

  state.clock.start();
  const uint32_t now = state.clock.now();
  for (uint32_t index = 0; index < kCores; ++index) {
    wire::Core& core = memory.core(index);
    core.context.state.generation = table.last_generation();
    core.context.state.rate = memory.rate;
    core.context.clock = now;
    core.clock_source = state.clock.source();
    core.sequence = kFirstSequence - 1;
    core.unread = kFirstSequence;
    per_core[index].refused = 0;
    if (kCores > 1) wire::clear_words(&shared_time[index].slept.low, sizeof(SharedTime) / 4);
      // A short path in assembly loads this with the window.
#if defined(TICKTRAIL_CLOCK) && defined(TICKTRAIL_PORT_REGISTER_CLOCK_PATH)
    core.window[2] = clock_address();
    state.dropped = &core.dropped;
#elif !defined(TICKTRAIL_CLOCK)
    core.window[2] = reinterpret_cast<uintptr_t>(core.window);
#endif
    open_block(memory, index);
    close_gate(index);
  }
  start_history(memory, size);
  memory.magic = wire::kMemoryMagic;
  memory.check = memory.expected_check();
  Barrier::between_cores();
  ticktrail_memory = {state.memory = &memory, size};
  return true;
}

TICKTRAIL_UNTRACED void ticktrail_stop() {
  if (ticktrail_lacks_access()) return;
  wire::Header* const memory = state.memory;
  if (memory == nullptr) return;
  close_gate(this_core());
  keep_time();
  {
    Mask mask;
    memory->freeze(kCores);
    request_sync(*memory, &wire::SyncCauses::Each::paused);
  }
#ifdef TICKTRAIL_PORT_HAS_CACHE
  port::write_back(reinterpret_cast<uintptr_t>(memory), ticktrail_memory.size);
#endif
}

TICKTRAIL_UNTRACED void ticktrail_resume() {
  if (ticktrail_lacks_access()) return;
  wire::Header* const memory = state.memory;
  if (memory == nullptr || memory->stopped == 0) return;
  memory->stopped = 0;
  request_sync(*memory, &wire::SyncCauses::Each::paused);
  sync_now();
}

TICKTRAIL_UNTRACED void ticktrail_set_categories(uint32_t on) {
  if (ticktrail_lacks_access()) return;
  ticktrail_categories_off = ~on;
}

#endif
