#include "read/ahead/parcels.h"

#include "model/error.h"
#include "read/ahead/catalog_copy.h"
#include "read/ahead/packing.h"

namespace ticktrail {
namespace {

constexpr std::uint64_t kMostBytes = 256 << 20;

void take_parcel(Cursor& cursor, Parcel& parcel) {
  const auto take_bytes = [&](std::size_t size) {
    const std::string_view bytes = cursor.peek(size);
    if (bytes.size() < size) throw Error("cannot read a temporary file back");
    cursor.skip(size);
    return bytes;
  };
  std::string_view bytes = take_bytes(sizeof(std::size_t));
  bytes = take_bytes(unpack<std::size_t>(bytes));
  parcel.is_last = unpack<bool>(bytes);
  parcel.news = unpack<std::string_view>(bytes);
  for (auto events = unpack<std::string_view>(bytes); !events.empty();) {
    const auto event = unpack<Event>(events);
    parcel.batch.add(event, Details(event.details != 0 ? unpack<std::string_view>(bytes) : ""));
  }
}

}  // namespace

ParcelSource parcels_of(const std::function<std::unique_ptr<Reader>(Catalog&)>& open) {
  struct Reading {
    Catalog catalog;
    CatalogWatcher watcher{catalog};
    std::unique_ptr<Reader> reader;
  };
  const auto reading = std::make_shared<Reading>();
  reading->reader = open(reading->catalog);
  return [reading](Parcel& parcel) {
    parcel.is_last = !reading->reader->read(parcel.batch);
    parcel.news = reading->watcher.take_news();
  };
}

void SavedParcels::begin(bool is_wanted) {
  is_saving_ = is_wanted && !is_complete();
  saving_.reset();
}

void SavedParcels::add(const Parcel& parcel) {
  const std::uint64_t before = saving_ ? saving_->size() : 0;
  if (!is_saving_ || before + parcel.batch.bytes() + parcel.news.size() > kMostBytes) {
    return begin(false);
  }
  const std::span<const Event> events = parcel.batch.events();
  bytes_.clear();
  pack(bytes_, parcel.is_last);
  pack(bytes_, parcel.news);
  pack(bytes_, std::string_view(reinterpret_cast<const char*>(events.data()), events.size_bytes()));
  for (const Event& event : events) {
    if (event.details != 0) pack(bytes_, parcel.batch.details(event).bytes());
  }
  std::string size;
  pack(size, bytes_.size());
  try {
    if (!saving_) saving_ = std::make_unique<ScratchFile>();
    saving_->append(size);
    saving_->append(bytes_);
    if (parcel.is_last) saved_ = std::make_unique<Input>("saved events", std::move(saving_));
  } catch (const Error&) {
    begin(false);
  }
}

ParcelSource SavedParcels::replay() {
  return [cursor = Cursor(*saved_)](Parcel& parcel) mutable { take_parcel(cursor, parcel); };
}

}  // namespace ticktrail
