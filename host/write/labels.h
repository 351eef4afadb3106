// The words that writers use for things, so that every viewer shows the same.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/labels.h"
#include "timeline/observer.h"
#include "write/bytes.h"

namespace ticktrail {

/// Makes any text safe for a format.
using Escape = std::string (*)(std::string_view);

/// `label`, after the name of its device if the trace has several.
std::string on_device(const Catalog& catalog, DeviceId device, std::string_view label);
/// "12 events lost (dropped)"
std::string gap_label(const Gap& gap);
/// The bytes of its details, with all else that the event says added as arguments.
std::string trigger_details(const Catalog& catalog, const Event& event, Details details);

/// Adds the value of a counter's event.
void add_number(Bytes& out, const Event& counter);
/// Adds the text and the arguments, unescaped: `text key=1 other=2`.
void add_details(Bytes& out, Details details);

/// The names of a finished catalog, each escaped once for a format.
class Labels {
 public:
  Labels(const Catalog& catalog, Escape escape);

  std::string_view site(SiteId id) const { return sites_[id]; }
  std::string_view task(TaskId id) const { return tasks_[id]; }
  std::string_view object(ObjectId id) const { return objects_[id]; }
  /// The name of the site, task or object that the event is about; empty for none.
  std::string_view subject(const Event& event) const;

 private:
  std::vector<std::string> sites_, tasks_, objects_;
};

}  // namespace ticktrail
