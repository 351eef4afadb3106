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
  const auto cause = value_named<TriggerCause>(details.string(names::kCauseArgument));
  if (!cause) return false;
  const std::string_view task = details.string(names::kTaskArgument);
  batch.add({.time = mark.time,
             .value = details.integer(names::kLimitArgument),
             .subject = catalog.intern_site(std::string(name)),
             .task = task.empty() ? kNone : task_named(task),
             .kind = Kind::kTrigger,
             .flavor = flavor_of(*cause)});
  if (const std::string_view text = details.string("text"); !text.empty()) {
    batch.attach_text(text);
  }
  for (const std::string_view key : {kElapsedArgument, kEndedAgoArgument, kUptimeArgument}) {
    if (const Nanos time = details.integer(key); time != kUnstated) batch.attach(key, time);
  }
  return true;
}

}  // namespace ticktrail
