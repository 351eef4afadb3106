#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <tuple>

#include "model/catalog.h"

namespace ticktrail {

/// The threads and counters of a trace that tells them apart by process and names them anywhere.
class Processes {
 public:
  explicit Processes(Catalog& catalog) : catalog_(catalog) {}

  /// With `process` kUnstated, it is the last thread that was seen with this id.
  TaskId thread(std::int64_t process, std::int64_t id) {
    if (last_ == kNone || last_key_ != Key(process, id)) find_thread({process, id});
    return last_;
  }
  /// Takes on the tasks that the catalog has so far.
  void adopt_tasks();
  void name_process(std::int64_t process, std::string_view name) {
    names_[process] = catalog_.intern(name);
  }
  /// Gives all tasks the names of their processes, and names those that have none.
  void finish();

  /// A counter is named after its event, with the `series` if the event has several. Another
  /// series, process or id with the same name is told apart by a suffix.
  SiteId counter(std::string_view name, std::string_view series, bool is_only_series,
                 std::int64_t process, std::int64_t id);

 private:
  using Key = std::pair<std::int64_t, std::int64_t>;

  void find_thread(Key key);

  Catalog& catalog_;
  absl::flat_hash_map<Key, TaskId> threads_;
  Key last_key_;
  TaskId last_ = kNone;
  absl::flat_hash_map<std::int64_t, NameId> names_;
  absl::flat_hash_map<std::tuple<NameId, NameId, std::int64_t, std::int64_t>, SiteId> counters_;
  /// How many counters wanted each name, and the series of the first.
  absl::flat_hash_map<std::string, std::pair<int, NameId>> counter_names_;
};

}  // namespace ticktrail
