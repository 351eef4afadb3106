// Initcalls, work items and timers: each becomes a zone, named after the function that is called.
#include <fmt/format.h>

#include <algorithm>

#include "model/category.h"
#include "read/formats/ftrace/kernel_events.h"

namespace ticktrail::ftrace {
namespace {

std::string_view category_of(Callback family) {
  return family == Callback::kInitcall ? category::kInitcall
         : family == Callback::kWork   ? category::kWork
                                       : category::kTimer;
}

}  // namespace

void KernelEvents::enter_callback(const EventType& type, std::string_view function) {
  function = function.substr(0, function.find_first_of("+/ "));
  if (thread_ == nullptr || function.empty()) return instant(type.site);
  std::vector<OpenCallback>& open = thread_->callbacks;
  // One of the same family and context that is still open has lost its exit.
  const auto stale = std::ranges::find_if(open, [&](const OpenCallback& each) {
    return each.family == type.callback && each.context == context_;
  });
  cut_callbacks(static_cast<std::size_t>(stale - open.begin()));

  // A function graph has a span for the same call, which must not be counted twice.
  const SiteId site =
      has_functions_
          ? catalog_.intern_site(fmt::format("{} {}", category_of(type.callback), function))
          : catalog_.intern_site(function);
  const bool in_handler = cpu_->interrupt != kNone || cpu_->soft_interrupt != kNone;
  // This entry is often recorded with no exit, for the timer's deadline, which is read from a mark.
  const bool is_mark = type.callback == Callback::kHighResolutionTimer;
  open.push_back({type.callback, context_, site, here_.time, in_handler ? kNone : here_.task,
                  !is_mark || has_timer_exits_});
  if (open.back().has_span) begin_callback(open.back());
  if (!is_mark) return;
  instant(type.site);
  batch_->events().back().is_incidental = open.back().has_span;
}

void KernelEvents::begin_callback(const OpenCallback& callback) {
  batch_->add({here_.time, kUnstated, callback.site, callback.task, here_.core, Kind::kBegin,
               flavor_of(SpanKind::kZone)});
  batch_->attach(category::kKey, category_of(callback.family));
}

void KernelEvents::leave_callback(const EventType& type) {
  if (thread_ == nullptr) return instant(type.site);
  std::vector<OpenCallback>& open = thread_->callbacks;
  const auto found =
      std::ranges::find(open.rbegin(), open.rend(), type.callback, &OpenCallback::family);
  if (found == open.rend() || (!found->has_span && found->begin < last_gap_))
    return instant(type.site);
  cut_callbacks(static_cast<std::size_t>(open.rend() - found));
  const OpenCallback callback = open.back();
  open.pop_back();
  // The first exit of a timer shows that exits are recorded. Its span has only a stated duration.
  if (!callback.has_span) begin_callback(callback);
  batch_->add({here_.time, callback.has_span ? kUnstated : here_.time - callback.begin,
               callback.site, callback.task, here_.core, Kind::kEnd, flavor_of(SpanKind::kZone)});
  if (type.callback != Callback::kHighResolutionTimer) return;
  has_timer_exits_ = true;
  instant(type.site);
  batch_->events().back().is_incidental = true;
}

void KernelEvents::cut_callbacks(std::size_t kept) {
  for (auto& open = thread_->callbacks; open.size() > kept; open.pop_back()) {
    if (!open.back().has_span) continue;
    cut_span(SpanKind::kZone, open.back().site);
    batch_->events().back().task = open.back().task;
  }
}

}  // namespace ticktrail::ftrace
