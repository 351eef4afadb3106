#include "model/catalog.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <deque>
#include <tuple>
#include <utility>

#include "model/error.h"
#include "model/lifetimes.h"
#include "model/limits.h"
#include "model/notes.h"

namespace ticktrail {
namespace {

template <class Id, class Row>
Id append(std::vector<Row>& table, Row row, std::size_t limit, std::string_view what) {
  if (table.size() >= limit) {
    throw Error("the trace has more than {} {}, which is the limit", limit, what);
  }
  table.push_back(std::move(row));
  return static_cast<Id>(table.size() - 1);
}

/// Each id once, in the order in which they were first added.
class IdList {
 public:
  std::uint32_t add(std::uint32_t id) {
    if (id >= is_listed_.size()) is_listed_.resize(std::size_t{id} + 1);
    if (!is_listed_[id]) ids_.push_back(id);
    is_listed_[id] = true;
    return id;
  }
  std::vector<std::uint32_t> take() {
    for (const std::uint32_t id : ids_) is_listed_[id] = false;
    return std::exchange(ids_, {});
  }

 private:
  std::vector<std::uint32_t> ids_;
  std::vector<bool> is_listed_;
};

}  // namespace

struct Catalog::Index {
  /// Each holds many names, and never outgrows the room that it was made with.
  std::deque<std::string> storage;
  std::size_t stored_bytes = 0;
  absl::flat_hash_map<absl::string_view, NameId> names;
  absl::flat_hash_map<std::tuple<NameId, NameId, std::uint32_t>, SiteId> sites;
  std::vector<SiteId> plain_sites;  ///< By NameId.
  absl::flat_hash_map<std::pair<std::int64_t, DeviceId>, CoreId> cores;
  IdList changed_tasks, changed_objects;
  absl::flat_hash_map<const Note*, CatalogChanges::Noted> changed_notes;

  std::string_view store(std::string_view name) {
    if (storage.empty() || storage.back().capacity() - storage.back().size() < name.size()) {
      storage.emplace_back().reserve(std::max<std::size_t>(name.size(), 4096));
    }
    std::string& block = storage.back().append(name);
    return std::string_view(block).substr(block.size() - name.size());
  }

  /// Counts a name that is about to be stored, in place of `replaced` bytes.
  void admit(std::string_view name, std::size_t replaced = 0) {
    if (name.size() > limits::kLineBytes) {
      throw Error("the name that starts with '{}' is longer than {} MiB, which is the limit",
                  name.substr(0, 40), limits::kLineBytes >> 20);
    }
    stored_bytes += name.size() - std::min(name.size(), replaced);
    if (stored_bytes > limits::kNameBytes) {
      throw Error("the trace has more than {} MiB of names, which is the limit",
                  limits::kNameBytes >> 20);
    }
  }
};

Catalog::Catalog()
    : index_(std::make_unique<Index>()), lifetimes_(std::make_unique<Lifetimes>(*this)) {
  intern("");
}
Catalog::~Catalog() = default;

NameId Catalog::intern(std::string_view name) {
  if (const auto found = index_->names.find({name.data(), name.size()});
      found != index_->names.end()) {
    return found->second;
  }
  index_->stored_bytes += sizeof(std::string);
  index_->admit(name);
  const auto id = static_cast<NameId>(names_.size());
  const std::string_view stored = names_.emplace_back(index_->store(name));
  index_->names.emplace(absl::string_view(stored.data(), stored.size()), id);
  index_->plain_sites.push_back(kNone);
  return id;
}

SiteId Catalog::intern_site(std::string_view name, std::string_view file, std::uint32_t line) {
  const Site site{intern(name), file.empty() ? 0 : intern(file), line};
  // Text formats look up a name with no file for almost every event.
  SiteId& id = site.file == 0 && line == 0
                   ? index_->plain_sites[site.name]
                   : index_->sites.try_emplace({site.name, site.file, line}, kNone).first->second;
  if (id == kNone) id = append<SiteId>(sites_, site, limits::kSites, "distinct trace points");
  return id;
}

CoreId Catalog::intern_core(std::int64_t id, DeviceId device) {
  const auto [entry, added] = index_->cores.try_emplace({id, device});
  if (added) entry->second = append<CoreId>(cores_, Core{id, device}, limits::kCores, "cores");
  return entry->second;
}

TaskId Catalog::add_task(Task task) {
  index_->admit(task.name);
  index_->admit(task.process_name);
  return index_->changed_tasks.add(
      append<TaskId>(tasks_, std::move(task), limits::kTasks, "tasks"));
}

ObjectId Catalog::add_object(Object object) {
  index_->admit(object.name);
  return index_->changed_objects.add(
      append<ObjectId>(objects_, std::move(object), limits::kObjects, "locks and queues"));
}

Task& Catalog::provisional_task(TaskId id) const { return lifetimes_->tasks_.described(id); }

Task& Catalog::task(TaskId id) {
  return is_provisional(id) ? provisional_task(id) : tasks_[index_->changed_tasks.add(id)];
}

Object& Catalog::object(ObjectId id) {
  return is_provisional(id) ? lifetimes_->objects_.described(id)
                            : objects_[index_->changed_objects.add(id)];
}

void Catalog::rename(std::string& name, std::string_view text) {
  index_->admit(text, name.capacity());
  name = text;
}

void Catalog::note(NoteKind kind, std::string_view text, std::uint64_t count) {
  copy_note(type_of(kind).key, text, count);
}

const Note* Catalog::find_note(NoteKind kind) const {
  const auto found = notes_.find(type_of(kind).key);
  return found != notes_.end() ? &found->second : nullptr;
}

void Catalog::copy_note(std::string_view key, std::string_view text, std::uint64_t count) {
  if (!takes_notes) return;
  auto found = notes_.find(key);
  if (found == notes_.end()) {
    // A `trail` file brings notes of its own.
    index_->stored_bytes += 2 * sizeof(Note);
    index_->admit(key);
    found = notes_.emplace(key, Note()).first;
    rename(found->second.text, text);
  }
  Note& note = found->second;
  note.count += count;
  index_->changed_notes.try_emplace(&note, CatalogChanges::Noted{found->first, note.text})
      .first->second.count += count;
}

CatalogChanges Catalog::take_changes() {
  CatalogChanges changes{index_->changed_tasks.take(), index_->changed_objects.take(), {}};
  for (const auto& [note, noted] : index_->changed_notes) changes.notes.push_back(noted);
  index_->changed_notes.clear();
  return changes;
}

}  // namespace ticktrail
