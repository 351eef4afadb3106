#include "read/merge/id_map.h"

#include "model/vocabulary.h"

namespace ticktrail {

Event IdMap::operator()(Event event) const {
  if (event.task != kNone) event.task = tasks[event.task];
  if (event.core != kNoCore) event.core = cores[event.core];
  if (value_is_site(event)) event.value = sites[event.value];
  if (event.subject == kNone) return event;
  switch (traits_of(event.kind).subject) {
    case Subject::kSite: event.subject = sites[event.subject]; break;
    case Subject::kTask: event.subject = tasks[event.subject]; break;
    case Subject::kObject: event.subject = objects[event.subject]; break;
    case Subject::kNothing: break;
  }
  return event;
}

void IdMap::add(const Event& mapped, const Event& own, const Batch& from, Batch& to) {
  if (own.kind != Kind::kSample || own.details == 0) return to.add(mapped, from.details(own));
  from.details(own).stack_of(own, stack_);
  for (SiteId& site : stack_) site = sites[site];
  to.add_sample(mapped, stack_, own.flavor_as<StackExtent>());
}

}  // namespace ticktrail
