#pragma once

#include <functional>
#include <string_view>

#include "model/batch.h"
#include "model/catalog.h"

namespace ticktrail {

/// If the mark is how ticktrail draws a trigger, adds that trigger and returns true. `task_named`
/// gives kNone for a name that it does not know.
bool add_drawn_trigger(const Event& mark, Details details, Catalog& catalog,
                       const std::function<TaskId(std::string_view)>& task_named, Batch& batch);

}  // namespace ticktrail
