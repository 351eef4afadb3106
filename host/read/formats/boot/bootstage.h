// U-Boot's record of when it reached each stage.
#pragma once

#include <string>
#include <vector>

#include "read/order/sorted_reader.h"

namespace ticktrail::boot {

struct Bootstage {
  /// It is named after the mark at which it ends.
  struct Stage {
    std::string name;
    Nanos begin = 0;
    Nanos end = 0;
    bool operator==(const Stage&) const = default;
  };
  /// The time of an activity that may have been spread over several stages.
  struct Total {
    std::string name;
    Nanos time = 0;
  };

  /// Adds a zone for each stage and a sample for each total, with reset at `reset`.
  void add_to(SortedReader& reader, Catalog& catalog, Nanos reset) const;

  std::vector<Stage> stages;
  std::vector<Total> totals;
};

}  // namespace ticktrail::boot
