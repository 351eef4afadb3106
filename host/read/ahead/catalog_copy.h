// A reader that runs ahead has a catalog of its own, so that two threads share none. With each
// batch it sends the news of that catalog, and whoever takes the batch first brings a copy up to
// date.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/catalog.h"
#include "read/ahead/parcels.h"
#include "read/merge/id_map.h"

namespace ticktrail {

class CatalogWatcher {
 public:
  explicit CatalogWatcher(Catalog& catalog) : catalog_(catalog) {}

  /// What the catalog has gained or changed since the last call.
  std::string take_news();

 private:
  Catalog& catalog_;
  // How many of each have been told.
  NameId names_ = 0;
  SiteId sites_ = 0;
  std::size_t cores_ = 0;
};

/// Keeps a catalog up to date with the news of another. Others may add to it too.
class CatalogCopy {
 public:
  explicit CatalogCopy(Catalog& catalog) : catalog_(catalog) {}

  /// Takes in the parcel's news, and gives its batch with this catalog's ids. That lasts until the
  /// next call, and no longer than the parcel.
  const Batch& receive(const Parcel& parcel);

 private:
  void update(std::string_view news);
  template <class Id>
  void map_next(std::vector<Id>& ids, Id id);
  void update_task(TaskId id, Task task);
  void update_object(ObjectId id, Object object);

  Catalog& catalog_;
  std::vector<NameId> names_;
  IdMap ids_;
  bool has_same_ids_ = true;
  Batch translated_;
};

}  // namespace ticktrail
