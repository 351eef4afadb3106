#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"

namespace ticktrail {

struct Site {
  NameId name = 0;
  NameId file = 0;  ///< 0, the empty name, if it is not known.
  std::uint32_t line = 0;
};

/// A task or thread. A reader may rename it until the trace ends.
struct Task {
  std::int64_t id = 0;  ///< As the source knows it: a handle or a thread id.
  std::string name;
  std::int64_t process = kUnstated;
  std::string process_name;
  std::int64_t priority = kUnstated;  ///< Its usual one, or the first that is known.
  bool idle = false;                  ///< Its core is not busy while it runs.
  DeviceId device = 0;
  /// How many it has stood for, one after another. `id` is that of the first.
  std::uint64_t lifetimes = 1;

  bool operator==(const Task&) const = default;
};

enum class ObjectKind : std::uint8_t {
  kOther,
  kMutex,
  kSemaphore,
  kQueue,
  kEventGroup,
  kStreamBuffer,
  kTimer,
  kNotification,
  kHeap,
};

/// Something that tasks wait for. A reader may rename it until the trace ends.
struct Object {
  std::string name;
  ObjectKind kind = ObjectKind::kOther;
  std::int64_t capacity = kUnstated;
  DeviceId device = 0;
  std::uint64_t lifetimes = 1;

  bool operator==(const Object&) const = default;
};

struct Core {
  std::int64_t id = 0;
  DeviceId device = 0;
};

class Lifetimes;

/// An id of a task or object that only its reader may use; see model/lifetimes.h.
inline constexpr std::uint32_t kFirstProvisionalId = 1U << 31;
constexpr bool is_provisional(std::uint32_t id) { return id >= kFirstProvisionalId && id != kNone; }

enum class NoteKind : std::uint16_t;  // In model/notes.h.

/// Something that was skipped, repaired or assumed, counted under its own name.
struct Note {
  std::uint64_t count = 0;
  std::string text;  ///< For the user; it describes the first occurrence.
};

struct CatalogChanges {
  /// Its key and text last as long as the catalog.
  struct Noted {
    std::string_view key;
    std::string_view text;
    std::uint64_t count = 0;  ///< By how much it has grown.
  };

  // Those that are new, in order, among those that may have changed.
  std::vector<TaskId> tasks;
  std::vector<ObjectId> objects;
  std::vector<Noted> notes;
};

/// All that events refer to, and what is known of the trace as a whole. It only grows, and an entry
/// exists before the first event that uses it.
class Catalog {
 public:
  Catalog();
  Catalog(const Catalog&) = delete;
  Catalog& operator=(const Catalog&) = delete;
  ~Catalog();

  // Equal names, sites and cores get equal ids. Each throws Error past its limit.
  NameId intern(std::string_view name);
  SiteId intern_site(std::string_view name, std::string_view file = {}, std::uint32_t line = 0);
  CoreId intern_core(std::int64_t id, DeviceId device = 0);
  TaskId add_task(Task task);
  ObjectId add_object(Object object);
  /// Sets the name of a task, process, object or device to text from the trace. Throws Error past
  /// the limits on names.
  void rename(std::string& name, std::string_view text);

  std::string_view name(NameId id) const { return names_[id]; }
  std::string_view site_name(SiteId id) const { return names_[sites_[id].name]; }
  std::size_t name_count() const { return names_.size(); }
  const std::vector<Site>& sites() const { return sites_; }
  const std::vector<Core>& cores() const { return cores_; }
  const std::vector<Task>& tasks() const { return tasks_; }
  const std::vector<Object>& objects() const { return objects_; }
  const Task& task(TaskId id) const {
    return id < kFirstProvisionalId ? tasks_[id] : provisional_task(id);
  }
  // These count as a change, so keep no reference from one batch to the next.
  Task& task(TaskId id);
  Object& object(ObjectId id);
  /// For tasks and objects that may come and go without end.
  Lifetimes& lifetimes() { return *lifetimes_; }

  /// Counts something that the user should know of. Every command shows the notes.
  void note(NoteKind kind, std::string_view text, std::uint64_t count = 1);
  /// The same for a note of a file or of another catalog, whose key may be from a newer ticktrail.
  void copy_note(std::string_view key, std::string_view text, std::uint64_t count);
  /// Null if there has been none.
  const Note* find_note(NoteKind kind) const;
  bool has_note(NoteKind kind) const { return find_note(kind) != nullptr; }
  /// By key.
  const std::map<std::string, Note, std::less<>>& notes() const { return notes_; }

  /// Since the last call. Names, sites and cores never change; there are only more of them.
  CatalogChanges take_changes();

  std::vector<std::string> devices{""};
  std::uint64_t damaged_bytes = 0;
  std::uint64_t overwritten_events = 0;
  /// What the source says that its time came from; empty if it does not say.
  std::string clock;
  /// The source has no clock: one instruction stands as one nanosecond.
  bool counts_instructions = false;
  /// In a window, the start of the whole trace, from which times are still counted.
  Nanos origin = kUnstated;
  bool takes_notes = true;

 private:
  struct Index;

  Task& provisional_task(TaskId id) const;

  std::unique_ptr<Index> index_;
  std::unique_ptr<Lifetimes> lifetimes_;
  std::vector<std::string_view> names_;
  std::vector<Site> sites_;
  std::vector<Core> cores_;
  std::vector<Task> tasks_;
  std::vector<Object> objects_;
  std::map<std::string, Note, std::less<>> notes_;
};

}  // namespace ticktrail
