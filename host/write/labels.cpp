#include "write/labels.h"

#include <fmt/format.h>

#include <algorithm>

#include "format/track_names.h"
#include "model/vocabulary.h"

namespace ticktrail {

std::string on_device(const Catalog& catalog, DeviceId device, std::string_view label) {
  const std::string prefix = catalog.devices[device] + ": ";
  if (catalog.devices.size() == 1 || label.starts_with(prefix)) return std::string(label);
  return prefix + std::string(label);
}

std::string gap_label(const Gap& gap) {
  std::string cause(name_of(gap.cause));
  std::ranges::replace(cause, '_', ' ');
  if (gap.lost_events == 0) return fmt::format("no data ({})", cause);
  return fmt::format("{} event{} lost ({})", gap.lost_events, gap.lost_events == 1 ? "" : "s",
                     cause);
}

std::string trigger_details(const Catalog& catalog, const Event& event, Details details) {
  std::string described(details.bytes());
  if (event.kind == Kind::kMissedTriggers) {
    append_argument(described, track_names::kCountArgument, event.value);
    return described;
  }
  append_argument(described, track_names::kCauseArgument, name_of(event.flavor_as<TriggerCause>()));
  if (event.value != kUnstated)
    append_argument(described, track_names::kLimitArgument, event.value);
  if (event.task != kNone) {
    append_argument(described, track_names::kTaskArgument, task_label(catalog, event.task));
  }
  return described;
}

void add_number(Bytes& out, const Event& counter) {
  switch (counter.flavor_as<NumberType>()) {
    case NumberType::kSigned: out << counter.value; break;
    case NumberType::kUnsigned: out << static_cast<std::uint64_t>(counter.value); break;
    case NumberType::kReal: out << counter.number(); break;
  }
}

void add_details(Bytes& out, Details details) {
  if (details.empty()) return;
  const std::size_t start = out.size();
  out << details.text();
  for (Argument argument; details.take(argument);) {
    if (out.size() > start) out << ' ';
    out << argument.key << '=';
    std::visit([&](auto value) { out << value; }, argument.value);
  }
}

Labels::Labels(const Catalog& catalog, Escape escape) {
  for (const Site& site : catalog.sites()) sites_.push_back(escape(catalog.name(site.name)));
  for (TaskId id = 0; id < catalog.tasks().size(); ++id) {
    tasks_.push_back(escape(task_label(catalog, id)));
  }
  for (ObjectId id = 0; id < catalog.objects().size(); ++id) {
    objects_.push_back(escape(object_label(catalog, id)));
  }
}

std::string_view Labels::subject(const Event& event) const {
  if (event.subject == kNone) return {};
  switch (traits_of(event.kind).subject) {
    case Subject::kSite: return site(event.subject);
    case Subject::kTask: return task(event.subject);
    case Subject::kObject: return object(event.subject);
    case Subject::kNothing: break;
  }
  return {};
}

}  // namespace ticktrail
