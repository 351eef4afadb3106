// The table of tasks and objects. It lies before the rings, which never overwrite it.
//
// It is searched with interrupts on. A change is then made with them masked, and only if the
// table's count of changes shows that the search still holds.
#include "state.h"

#if TICKTRAIL_ENABLED

namespace ticktrail {
namespace {

using wire::Name;

struct {
  wire::NameTable table;
  uint32_t entries[TICKTRAIL_EARLY_NAME_BYTES / 4];
} early;

struct TICKTRAIL_MAY_ALIAS Entry {
  Name name;
  int16_t value;
  char text[4 * Name::kMaxWords - Name::kTextOffset];
};
constexpr uint32_t kLeastWords = 3;

TICKTRAIL_INLINE Entry& entry_at(wire::NameTable& table, uint32_t word) {
  return reinterpret_cast<Entry&>(table.name_at(word));
}

/// Never 0, though a search can meet an entry that is being changed.
TICKTRAIL_INLINE uint32_t size_of(const Entry& entry) {
  return entry.name.words() != 0 ? entry.name.words() : 1;
}

TICKTRAIL_UNTRACED void move_to(wire::NameTable& table, uint32_t capacity) {
  wire::NameTable& old = *names;
  uint32_t kept = 0;
  for (uint32_t next = 0; next < old.used;) {
    next += old.name_at(next).words();
    if (next <= capacity) {
      kept = next;
    } else {
      ++old.lost;
    }
  }
  old.used = kept;
  wire::copy_words(&table.capacity, &old.capacity, sizeof(table) / 4 + kept);
  ++old.changes;  // A change that this has preempted starts again, with the new table.
}

TICKTRAIL_OUTLINE wire::NameTable& table_in_use() {
  Mask mask;
  early.table.capacity = sizeof early.entries / 4;  // With an initial value it would take flash.
  if (names == nullptr) names = &early.table;
  move_names = move_to;
  return *names;
}

/// Watches the table during a search.
class Search {
 public:
  TICKTRAIL_INLINE Search() : table(table_in_use()), changes_(changes()) {
    Barrier::between_cores();
  }
  /// With interrupts masked and the cores locked: whether the table is still as it was.
  TICKTRAIL_INLINE bool holds() const { return changes() == changes_; }

  wire::NameTable& table;

 private:
  TICKTRAIL_INLINE uint32_t changes() const {
    return static_cast<const volatile uint32_t&>(table.changes);
  }
  uint32_t changes_;
};

TICKTRAIL_INLINE void announce_change(wire::NameTable& table) {
  Barrier::between_cores();
  ++table.changes;
}

TICKTRAIL_OUTLINE Entry* find_living(wire::NameTable& table, uint32_t handle) {
  for (uint32_t at = 0; at < table.used; at += size_of(entry_at(table, at))) {
    const Name& name = table.name_at(at);
    if (name.handle == handle && !name.dead() && name.generation() != 0)
      return &entry_at(table, at);
  }
  return nullptr;
}

struct Lifetime {
  uint32_t fields;  ///< Those of its entry; 0 if it had none.
  int32_t value;
};

/// The last lifetime that found no room. An object is often named just after it is created, which
/// raises its rank.
struct {
  uint32_t handle;
  Lifetime lifetime;
} turned_away;

/// Marks the handle's entry as dead, or frees it. A dead entry stays for as long as there is room,
/// since the ring may still hold its events.
TICKTRAIL_OUTLINE Lifetime retire(uint32_t handle, bool frees) {
  for (;;) {
    Search search;
    Entry* const entry = find_living(search.table, handle);
    Mask mask;
    if (!mask.alone()) return {0, 0};
    CoreLock lock;
    if (!search.holds()) continue;
    Lifetime was = {0, 0};
    if (handle == turned_away.handle) {
      was = turned_away.lifetime;
      turned_away.lifetime = {0, 0};
    }
    if (entry == nullptr) return was;
    was = {entry->name.fields, entry->value};
    entry->name.fields = (frees ? entry->name.words() : was.fields) | Name::kDead;
    announce_change(search.table);
    return was;
  }
}

/// When room is short, an entry gives way to one of a higher rank.
enum Rank : uint32_t { kFree, kDeadUnnamed, kUnnamed, kDead, kNamed, kTask, kBeingWritten };

TICKTRAIL_OUTLINE Rank rank_of(uint32_t kind, bool has_text, bool dead) {
  const bool is_task = kind == TICKTRAIL_TASK || kind == TICKTRAIL_IDLE_TASK;
  if (!has_text && !is_task) return dead ? kDeadUnnamed : kUnnamed;
  return dead ? kDead : is_task ? kTask : kNamed;
}

/// Within a rank, the oldest goes first.
constexpr uint32_t kRankShift = 32 - Name::kGenerationShift;
TICKTRAIL_OUTLINE uint32_t worth_of(const Entry& entry) {
  const Name name = entry.name;
  const Rank rank = name.generation() != 0
                        ? rank_of(name.kind(), entry.text[0] != '\0', name.dead())
                    : name.dead() ? kFree
                                  : kBeingWritten;
  return rank << kRankShift | name.generation();
}

/// Adjacent entries that can make way for a new one.
struct Spot {
  uint32_t at;
  uint32_t words;  ///< 0 if there is no such place.
  uint32_t worth;  ///< Of the one that is worth most.
  uint32_t newest;
};

/// The entry at which the next search for a place begins. Going round meets the oldest first.
uint32_t next_search;

/// Kernels create tasks with interrupts masked. So it looks at only a few places, unless a living
/// name would be lost. If it finds none, `at` is where it ended.
TICKTRAIL_INLINE Spot cheapest_place(wire::NameTable& table, uint32_t words, Rank rank) {
  constexpr uint32_t kFewWords = 128;
  Spot best = {0, 0, rank << kRankShift, 0};
  uint32_t at = next_search;
  for (uint32_t passed = 0; passed < table.used;) {
    if (at >= table.used) at = 0;
    if (passed >= kFewWords && best.worth < kNamed << kRankShift) break;
    Spot place = {at, 0, 0, 0};
    // What is left over must be nothing, or enough for a free entry.
    while (place.words != words && place.words < words + kLeastWords && place.worth < best.worth) {
      if (at + place.words >= table.used) {
        place.worth = best.worth;
        break;
      }
      const Entry& entry = entry_at(table, at + place.words);
      const uint32_t worth = worth_of(entry);
      if (worth > place.worth) place.worth = worth;
      if (entry.name.generation() > place.newest) place.newest = entry.name.generation();
      place.words += size_of(entry);
    }
    if (place.worth < best.worth && place.words - words <= Name::kMaxWords) best = place;
    const uint32_t size = size_of(entry_at(table, at));
    at += size;
    passed += size;
  }
  if (best.words == 0) best.at = at;
  return best;
}

/// A ring's table starts small, and takes the ring's first blocks as it needs them. False if it may
/// not grow; true if it has, or has made that possible.
TICKTRAIL_INLINE bool grow(wire::NameTable& table) {
  wire::Header* const memory = state.memory;
  if (kCores > 1 || memory == nullptr || memory->overwrites == 0) return false;
  {
    Mask mask;
    if (!mask.alone() || memory->stopped != 0 ||
        table.capacity >=
            TICKTRAIL_NAME_BYTES(unpacked_bytes(*memory, ticktrail_memory.size) & ~size_t{7}) / 4) {
      return false;
    }
    if (memory->core(0).block != names_end(*memory)) {
      table.entries()[table.capacity] = 0;  // The block's sequence.
      table.capacity += memory->block_bytes / 4;
      return true;
    }
  }
  leave_block(*memory);
  return true;
}

/// Makes an entry that names nothing yet. Null if there is no room.
TICKTRAIL_OUTLINE Entry* reserve(uint32_t words, Rank rank) {
  for (;;) {
    Search search;
    wire::NameTable& table = search.table;
    const bool appends = table.used + words <= table.capacity;
    if (!appends && grow(table)) continue;
    const Spot place = appends ? Spot{table.used, words, 0, 0} : cheapest_place(table, words, rank);
    Mask mask;
    if (!mask.alone()) return nullptr;
    CoreLock lock;
    if (!search.holds()) continue;
    next_search = place.at;
    if (place.words == 0) return nullptr;
    if (place.worth >= kNamed << kRankShift) ++table.lost;
    if (place.newest > table.unlisted) table.unlisted = place.newest;
    // In this order, each entry's size always leads to the next entry.
    if (place.words != words)
      table.name_at(place.at + words).fields = (place.words - words) | Name::kDead;
    Barrier::between_cores();
    table.name_at(place.at).fields = words;
    Barrier::between_cores();
    if (appends) table.used += words;
    announce_change(table);
    return &entry_at(table, place.at);
  }
}

TICKTRAIL_INLINE void restart_generations(wire::NameTable& table) {
  constexpr uint32_t kOld = wire::kOldGeneration << Name::kGenerationShift;
  for (uint32_t at = 0; at < table.used; at += table.name_at(at).words()) {
    Name& name = table.name_at(at);
    if (name.generation() != 0) name.fields = name.fields % kOld + (name.dead() ? 0 : kOld);
  }
  table.lifetimes = table.unlisted = turned_away.lifetime.fields = 0;
  ++table.renamed;
}

/// Gives the handle an entry. With a `generation` of 0 a lifetime begins. Returns the generation.
TICKTRAIL_OUTLINE uint32_t add(uint32_t handle, uint32_t kind, uint32_t generation,
                               const char* text, int32_t value) {
  uint32_t length = 0;
  while (text != nullptr && length < sizeof(Entry::text) && text[length] != '\0') {
    ++length;
    TICKTRAIL_COMPILER_BARRIER();
  }
  const uint32_t words = (Name::kTextOffset + length + 3) / 4;
  const Rank rank = rank_of(kind, length != 0, false);
  Entry* const entry = reserve(words, rank);
  if (entry != nullptr) {
    (&entry->name.handle)[words - 1] = 0;
    entry->name.handle = handle;
    entry->value = static_cast<int16_t>(value <= INT16_MAX ? value : 0);
    for (; length != 0; TICKTRAIL_COMPILER_BARRIER()) --length, entry->text[length] = text[length];
  }

  Mask mask;
  wire::NameTable& table = *names;
  if (entry == nullptr && rank >= kNamed) ++table.lost;
  if (!mask.alone()) return 0;
  CoreLock lock;
  const bool begins = generation == 0;
  if (begins && table.last_generation() == wire::kLastGeneration) restart_generations(table);
  if (begins) generation = table.last_generation() + 1;
  const uint32_t fields = words | kind << Name::kKindShift | generation << Name::kGenerationShift;
  if (entry != nullptr) {
    entry->name.fields = fields;
  } else {
    turned_away.handle = handle;
    turned_away.lifetime = {fields, value};
    if (generation > table.unlisted) table.unlisted = generation;
  }
  announce_change(table);
  ++(begins ? table.lifetimes : table.renamed);
  return generation;
}

}  // namespace

wire::NameTable* names;
void (*move_names)(wire::NameTable&, uint32_t) TICKTRAIL_NOTHROW;

TICKTRAIL_UNTRACED void adopt(ticktrail_object kind, const volatile void* object, const char* name,
                              int32_t value) {
  const uint32_t handle = ticktrail_handle(object);
  if (find_living(table_in_use(), handle) == nullptr)
    add(handle, kind, wire::kOldGeneration, name, value);
}

TICKTRAIL_UNTRACED uint32_t generation_of(uint32_t handle) {
  const Entry* const entry = find_living(table_in_use(), handle);
  return entry != nullptr ? entry->name.generation() : 0;
}

}  // namespace ticktrail

using namespace ticktrail;

TICKTRAIL_UNTRACED void TICKTRAIL_ENTRY(ticktrail_created)(ticktrail_object kind,
                                                           const volatile void* object,
                                                           const char* name, int32_t value) {
  if (ticktrail_lacks_access()) return;
  const uint32_t handle = ticktrail_handle(object);
  retire(handle, state.memory == nullptr);
  const uint32_t words[] = {handle, add(handle, kind, 0, name, value),
                            static_cast<uint32_t>(value)};
  ticktrail_record(TICKTRAIL_TAG(TICKTRAIL_RECORD_CREATED, 3) + kind, words);
  if (state.memory != nullptr)
    state.memory->core(this_core()).context.state.generation = names->last_generation();
}

TICKTRAIL_UNTRACED void TICKTRAIL_ENTRY(ticktrail_named)(const volatile void* object,
                                                         const char* name) {
  if (ticktrail_lacks_access()) return;
  const uint32_t handle = ticktrail_handle(object);
  const Lifetime was = retire(handle, true);
  const Name old = {handle, was.fields};
  add(handle, old.kind(), old.generation(), name, was.value);
}

TICKTRAIL_UNTRACED void TICKTRAIL_ENTRY(ticktrail_deleted)(const volatile void* object) {
  if (ticktrail_lacks_access()) return;
  ticktrail_about(TICKTRAIL_RECORD_DELETED, 0, object);
  // Before the start, no trace can have seen it.
  retire(ticktrail_handle(object), state.memory == nullptr);
}

#endif
