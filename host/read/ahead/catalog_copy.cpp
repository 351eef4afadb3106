#include "read/ahead/catalog_copy.h"

#include <concepts>
#include <tuple>
#include <utility>

#include "read/ahead/packing.h"

namespace ticktrail {
namespace {

// These name every field, so a new one does not compile until it is here too.
template <class Row>
requires std::same_as<const Row, const Task>
auto fields_of(Row& task) {
  auto& [id, name, process, process_name, priority, idle, device, lifetimes] = task;
  return std::tie(id, name, process, process_name, priority, idle, device, lifetimes);
}
template <class Row>
requires std::same_as<const Row, const Object>
auto fields_of(Row& object) {
  auto& [name, kind, capacity, device, lifetimes] = object;
  return std::tie(name, kind, capacity, device, lifetimes);
}
auto fields_of(Catalog& catalog) {
  return std::tie(catalog.damaged_bytes, catalog.overwritten_events, catalog.clock,
                  catalog.counts_instructions);
}

template <class Row>
void pack_fields(std::string& news, Row& row) {
  std::apply([&](const auto&... field) { (pack(news, field), ...); }, fields_of(row));
}

template <class Row>
void unpack_fields(std::string_view& news, Row& row) {
  std::apply([&]<class... Field>(Field&... field) { ((field = unpack<Field>(news)), ...); },
             fields_of(row));
}

template <class Row>
void pack_rows(std::string& news, const std::vector<std::uint32_t>& ids,
               const std::vector<Row>& rows) {
  pack(news, ids.size());
  for (const std::uint32_t id : ids) {
    pack(news, id);
    pack_fields(news, rows[id]);
  }
}

/// Takes the length of a list, and calls `take_one` so many times.
template <class TakeOne>
void unpack_list(std::string_view& news, TakeOne take_one) {
  for (auto count = unpack<std::size_t>(news); count > 0; --count) take_one();
}

}  // namespace

std::string CatalogWatcher::take_news() {
  std::string news;
  pack(news, catalog_.name_count() - names_);
  while (names_ < catalog_.name_count()) pack(news, catalog_.name(names_++));
  pack(news, catalog_.sites().size() - sites_);
  while (sites_ < catalog_.sites().size()) pack(news, catalog_.sites()[sites_++]);
  pack(news, catalog_.cores().size() - cores_);
  for (; cores_ < catalog_.cores().size(); ++cores_) {
    pack(news, catalog_.cores()[cores_].id);
    pack(news, catalog_.cores()[cores_].device);
  }
  const CatalogChanges changes = catalog_.take_changes();
  pack_rows(news, changes.tasks, catalog_.tasks());
  pack_rows(news, changes.objects, catalog_.objects());
  pack(news, changes.notes.size());
  for (const auto& [key, text, count] : changes.notes) {
    pack(news, key);
    pack(news, text);
    pack(news, count);
  }
  pack(news, catalog_.devices.size());
  for (const std::string& device : catalog_.devices) pack(news, device);
  pack_fields(news, catalog_);
  return news;
}

template <class Id>
void CatalogCopy::map_next(std::vector<Id>& ids, Id id) {
  has_same_ids_ = has_same_ids_ && id == ids.size();
  ids.push_back(id);
}

void CatalogCopy::update(std::string_view news) {
  unpack_list(news, [&] { names_.push_back(catalog_.intern(unpack<std::string_view>(news))); });
  unpack_list(news, [&] {
    const auto [name, file, line] = unpack<Site>(news);
    map_next(ids_.sites,
             catalog_.intern_site(catalog_.name(names_[name]), catalog_.name(names_[file]), line));
  });
  unpack_list(news, [&] {
    const auto id = unpack<std::int64_t>(news);
    map_next(ids_.cores, catalog_.intern_core(id, unpack<DeviceId>(news)));
  });
  unpack_list(news, [&] {
    const auto id = unpack<TaskId>(news);
    Task task;
    unpack_fields(news, task);
    update_task(id, std::move(task));
  });
  unpack_list(news, [&] {
    const auto id = unpack<ObjectId>(news);
    Object object;
    unpack_fields(news, object);
    update_object(id, std::move(object));
  });
  unpack_list(news, [&] {
    const auto key = unpack<std::string_view>(news);
    const auto text = unpack<std::string_view>(news);
    catalog_.copy_note(key, text, unpack<std::uint64_t>(news));
  });
  catalog_.devices.clear();
  unpack_list(news, [&] { catalog_.devices.push_back(unpack<std::string>(news)); });
  unpack_fields(news, catalog_);
}

void CatalogCopy::update_task(TaskId id, Task task) {
  if (id == ids_.tasks.size()) return map_next(ids_.tasks, catalog_.add_task(std::move(task)));
  Task& row = catalog_.task(ids_.tasks[id]);
  // The timeline fills in a priority that the reader does not know.
  if (task.priority == kUnstated && task.lifetimes == row.lifetimes) task.priority = row.priority;
  row = std::move(task);
}

void CatalogCopy::update_object(ObjectId id, Object object) {
  if (id == ids_.objects.size()) {
    return map_next(ids_.objects, catalog_.add_object(std::move(object)));
  }
  catalog_.object(ids_.objects[id]) = std::move(object);
}

const Batch& CatalogCopy::receive(const Parcel& parcel) {
  update(parcel.news);
  if (has_same_ids_) return parcel.batch;
  translated_.clear();
  for (const Event& event : parcel.batch.events()) {
    ids_.add(ids_(event), event, parcel.batch, translated_);
  }
  return translated_;
}

}  // namespace ticktrail
