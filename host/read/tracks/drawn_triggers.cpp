#include "read/tracks/drawn_triggers.h"

#include <optional>
#include <string>

#include "format/track_names.h"
#include "model/vocabulary.h"
#include "read/text/scan.h"
#include "read/tracks/drawn_tracks.h"

namespace ticktrail {
namespace {

namespace names = track_names;

std::string_view text_argument(Details details, std::string_view key) {
  for (Argument argument; details.take(argument);) {
    const auto* text = std::get_if<std::string_view>(&argument.value);
    if (argument.key == key && text != nullptr) return *text;
  }
  return {};
}

}  // namespace

bool add_drawn_trigger(const Event& mark, Details details, Catalog& catalog,
                       const std::function<TaskId(std::string_view)>& task_named, Batch& batch) {
  std::string_view name = catalog.site_name(mark.subject);
  if (const auto count =
          name == names::kMissedTriggers ? details.integer(names::kCountArgument) : 0;
      count > 0) {
    batch.add({.time = mark.time, .value = count, .kind = Kind::kMissedTriggers});
    return true;
  }
  if (!take(name, names::kTrigger)) return false;
  const auto cause = value_named<TriggerCause>(text_argument(details, names::kCauseArgument));
  if (!cause) return false;
  const std::string_view task = text_argument(details, names::kTaskArgument);
  batch.add({.time = mark.time,
             .value = details.integer(names::kLimitArgument),
             .subject = catalog.intern_site(std::string(name)),
             .task = task.empty() ? kNone : task_named(task),
             .kind = Kind::kTrigger,
             .flavor = flavor_of(*cause)});
  if (const std::string_view text = text_argument(details, "text"); !text.empty()) {
    batch.attach_text(text);
  }
  for (const std::string_view key : {kElapsedArgument, kEndedAgoArgument, kUptimeArgument}) {
    if (const Nanos time = details.integer(key); time != kUnstated) batch.attach(key, time);
  }
  return true;
}

}  // namespace ticktrail
