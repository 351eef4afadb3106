#pragma once

#include <functional>
#include <memory>
#include <string>

#include "io/input.h"
#include "model/batch.h"
#include "read/reader.h"

namespace ticktrail {

/// All that one call of a reader gave.
struct Parcel {
  Batch batch;
  /// From CatalogWatcher.
  std::string news;
  bool is_last = false;
};

/// Fills an empty parcel with what comes next.
using ParcelSource = std::function<void(Parcel&)>;

/// The parcels of a reader. `open` is given a catalog that is the reader's alone.
ParcelSource parcels_of(const std::function<std::unique_ptr<Reader>(Catalog&)>& open);

/// Keeps the parcels of one reading in a scratch file, so that the next need not parse the input.
/// That only saves time, so it gives up on a long trace, and if the file cannot be written.
class SavedParcels {
 public:
  /// Call it at the start of each reading. It drops what an unfinished one has left.
  void begin(bool is_wanted);
  void add(const Parcel& parcel);

  bool is_complete() const { return saved_ != nullptr; }
  /// Only when it is complete.
  ParcelSource replay();

 private:
  bool is_saving_ = false;
  std::unique_ptr<ScratchFile> saving_;
  std::unique_ptr<Input> saved_;
  std::string bytes_;
};

}  // namespace ticktrail
