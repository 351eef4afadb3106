#pragma once

#include <vector>

#include "model/batch.h"

namespace ticktrail {

/// What the ids of one catalog are in another.
class IdMap {
 public:
  /// The event with the other catalog's ids. Its details are not touched.
  Event operator()(Event event) const;
  /// Adds `mapped`, which was made from `own`, with the details that `own` has in `from`.
  void add(const Event& mapped, const Event& own, const Batch& from, Batch& to);

  std::vector<SiteId> sites;
  std::vector<TaskId> tasks;
  std::vector<ObjectId> objects;
  std::vector<CoreId> cores;

 private:
  std::vector<SiteId> stack_;
};

}  // namespace ticktrail
