#include "read/formats/boot/bootstage.h"

#include <algorithm>

#include "model/category.h"

namespace ticktrail::boot {

void Bootstage::add_to(SortedReader& reader, Catalog& catalog, Nanos reset) const {
  if (stages.empty()) return;
  const TaskId task = catalog.add_task({.id = -1, .name = "U-Boot"});
  Nanos end = reset;
  for (const Stage& stage : stages) {
    Event event{
        .time = reset + stage.begin, .subject = catalog.intern_site(stage.name), .task = task};
    // Reset itself ends no stage.
    if (stage.end == 0) {
      reader.add(event);
      continue;
    }
    event.kind = Kind::kBegin;
    reader.add(event).attach(category::kKey, category::kBootStage);
    event.kind = Kind::kEnd;
    event.time = reset + stage.end;
    reader.add(event);
    end = std::max(end, event.time);
  }
  for (const Total& total : totals) {
    const SiteId site = catalog.intern_site(total.name + "_ns");
    reader
        .add({end, total.time, site, task, kNoCore, Kind::kCounter, flavor_of(NumberType::kSigned)})
        .attach(category::kKey, category::kAccumulated);
  }
}

}  // namespace ticktrail::boot
