#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>
#include <utility>

#include "model/batch.h"
#include "model/catalog.h"
#include "read/tracks/processes.h"

namespace ticktrail::ftrace {

/// Interprets what programs write to `trace_marker`, by Android's convention:
///
///     B|pid|name  E|pid               a zone
///     C|pid|name|value                a counter
///     S|pid|name|id  F|pid|name|id    an async span
///     G|pid|track|name|id  H|pid|track|id
///     I|pid|name  N|pid|track|name    a mark
///     I|pid|warning: text             a log line of that level
///     I|pid|trigger: name|cause=wait  a trigger
///
/// Any other text is a log line.
class Markers {
 public:
  explicit Markers(Catalog& catalog) : catalog_(catalog), processes_(catalog) {}

  /// Adds its events, at the time, core and task of `where`. The task learns its process.
  void add(Batch& batch, const Event& where, std::string_view text);

 private:
  void add_log(Batch& batch, Event event, LogLevel level, std::string_view text);
  bool add_trigger(Batch& batch, Event mark, std::string_view fields);
  void block_on_lock(Batch& batch, Event event, std::string_view marker);
  bool interpret(Event& event, char type, std::int64_t process, std::string_view rest);

  Catalog& catalog_;
  Processes processes_;
  absl::flat_hash_map<std::string, ObjectId> locks_;
  /// The name of each open `G`, by track and id, since an `H` need not repeat it.
  absl::flat_hash_map<std::pair<NameId, std::int64_t>, SiteId> on_tracks_;
};

}  // namespace ticktrail::ftrace
