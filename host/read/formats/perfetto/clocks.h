#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string_view>

#include "model/catalog.h"

namespace ticktrail::perfetto {

/// Brings the times of all clocks onto one, by the latest snapshot of each.
class Clocks {
 public:
  explicit Clocks(Catalog& catalog) : catalog_(catalog) {}

  void read_snapshot(std::string_view snapshot, std::uint64_t sequence);
  /// Advances an incremental clock. Empty for a sequence's clock that has had no snapshot.
  std::optional<Nanos> convert(std::uint64_t id, std::uint64_t sequence, std::uint64_t reading);
  /// For a clock that all sequences share.
  Nanos convert(std::uint64_t id, std::uint64_t reading) { return *convert(id, 0, reading); }

 private:
  /// The arithmetic wraps, and the result is checked.
  struct Clock {
    std::uint64_t offset = 0;
    std::uint64_t unit = 1;
    bool incremental = false;
    std::uint64_t reading = 0;
  };
  using Key = std::pair<std::uint64_t, std::uint64_t>;

  static Key key_of(std::uint64_t id, std::uint64_t sequence);

  Catalog& catalog_;
  absl::flat_hash_map<Key, Clock> clocks_;
  /// The one that the others are brought onto.
  Key reference_;
};

}  // namespace ticktrail::perfetto
