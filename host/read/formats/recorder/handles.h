#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "format/memory.h"
#include "model/catalog.h"

namespace ticktrail::recorder {

class SymbolTable;

/// An address. Only under `ticktrail record` does it have a high half.
using Handle = std::uint64_t;

/// Which task or object an address stands for. Addresses are used again, so the recorder numbers
/// each lifetime with a generation, and names may come before or after the events that use them.
class Handles {
 public:
  /// `symbols` names the static objects that the firmware has not named.
  explicit Handles(Catalog& catalog, SymbolTable* symbols = nullptr)
      : catalog_(&catalog), symbols_(symbols) {}

  /// Takes entries of the recorder's name table. False if they are malformed.
  bool take_names(std::string_view entries);
  /// Names the lifetime that the handle has now.
  void rename(Handle handle, std::string_view text);
  /// What a forked process starts with: objects of its own, under the same names.
  Handles forked() const;
  /// The lifetimes up to `generation` have begun, though not all were seen to.
  void catch_up(std::uint32_t generation);
  void begin(Handle handle, std::uint32_t generation, std::uint32_t kind, std::int32_t value);
  void end(Handle handle);
  /// Ends every lifetime, at a restart or when a process has gone.
  void end_all();

  bool is_task(Handle handle);
  TaskId task(Handle handle);
  /// `likely` is its kind unless the recorder says otherwise.
  ObjectId object(Handle handle, ObjectKind likely = ObjectKind::kOther);
  /// The name that the firmware gave it. Empty if it has none.
  std::string_view name(Handle handle) { return lifetime(handle).name.text; }
  /// That name, or else its variable's, or else empty.
  std::string_view name_or_variable(Handle handle);

 private:
  struct Name {
    std::uint32_t kind = TICKTRAIL_OTHER;
    std::int32_t value = 0;
    std::string text;
    bool is_dead = false;
    /// It still lived when this generation had begun.
    std::uint32_t alive_at = 0;
  };
  struct Lifetime {
    Handle handle = 0;
    /// Its generation is in this range.
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    /// It was seen to begin.
    bool begun = false;
    /// The entry of that very generation has come, so a later one is another lifetime's.
    bool entered = false;
    /// What `unheard_` was when it was last used.
    std::uint32_t unheard = 0;
    Name name;
    TaskId task = kNone;
    ObjectId object = kNone;
  };

  Lifetime& lifetime(Handle handle);
  void offer(Lifetime& lifetime, std::uint32_t generation, const Name& name);
  void advance(std::uint32_t generation);
  /// A lifetime that nothing was heard of may have taken the address in a gap. Then the events
  /// after that gap are not of the one that has the name.
  void drop_doubtful_name(Lifetime& lifetime);
  void drop_name(Lifetime& lifetime);
  void see_end(Lifetime lifetime);
  void describe(const Lifetime& lifetime);
  void tell_end(const Lifetime& lifetime);
  void forget_long_dead();

  Catalog* catalog_;
  SymbolTable* symbols_;
  std::uint32_t generation_ = 0;
  /// The later generations whose entries have come.
  std::set<std::uint32_t> heard_;
  /// The last generation that began in a gap and whose entry had not come by the gap's end.
  std::uint32_t unheard_ = 0;
  absl::flat_hash_map<Handle, std::map<std::uint32_t, Name>> names_;
  absl::flat_hash_map<Handle, Lifetime> living_;
  /// By handle: the generations up to this one are of lifetimes that were seen to end.
  absl::flat_hash_map<Handle, std::uint32_t> ended_;
};

}  // namespace ticktrail::recorder
