#include "read/tracks/processes.h"

#include <fmt/format.h>

namespace ticktrail {

void Processes::find_thread(Key key) {
  last_key_ = key;
  if (const auto found = threads_.find(key); found != threads_.end()) {
    last_ = found->second;
    return;
  }
  const auto [process, id] = key;
  const auto [by_id, added] = threads_.try_emplace({kUnstated, id});
  const std::int64_t known = added ? kUnstated : catalog_.task(by_id->second).process;
  if (added || (known != kUnstated && known != process)) {
    by_id->second = catalog_.add_task({.id = id});
  }
  last_ = by_id->second;
  catalog_.task(last_).process = process;
  threads_[key] = last_;
}

void Processes::adopt_tasks() {
  for (TaskId id = 0; id < catalog_.tasks().size(); ++id) {
    if (!catalog_.task(id).idle) threads_[{kUnstated, catalog_.task(id).id}] = id;
  }
}

void Processes::finish() {
  for (TaskId id = 0; id < catalog_.tasks().size(); ++id) {
    Task& task = catalog_.task(id);
    if (const auto name = names_.find(task.process); name != names_.end()) {
      catalog_.rename(task.process_name, catalog_.name(name->second));
    }
    if (task.name.empty() && task.id == task.process) catalog_.rename(task.name, task.process_name);
    if (task.name.empty()) task.name = fmt::format("thread {}", task.id);
  }
}

SiteId Processes::counter(std::string_view name, std::string_view series, bool is_only_series,
                          std::int64_t process, std::int64_t id) {
  const NameId series_id = catalog_.intern(series);
  const auto [entry, added] =
      counters_.try_emplace({catalog_.intern(name), series_id, process, id});
  if (!added) return entry->second;
  std::string label(name);
  const auto first = counter_names_.find(label);
  if (!is_only_series || (first != counter_names_.end() && first->second.second != series_id)) {
    label += fmt::format(" {}", series);
  }
  const int uses = ++counter_names_.try_emplace(label, 0, series_id).first->second.first;
  if (uses > 1) label += fmt::format(" #{}", uses);
  return entry->second = catalog_.intern_site(label);
}

}  // namespace ticktrail
