#include "analyze/boot/boot_profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/category.h"
#include "model/error.h"
#include "model/units.h"

namespace ticktrail {
namespace {

constexpr std::size_t kMostSteps = 20'000;
constexpr Nanos kShortestSilence = 1'000'000;

// A step that never ended comes first, as a boot that hangs does so there.
void keep_longest(std::vector<BootProfile::Step>& steps) {
  std::ranges::stable_sort(steps, std::greater(), [](const BootProfile::Step& step) {
    return step.duration == kUnstated ? kMaxTime : step.duration;
  });
  steps.resize(std::min(steps.size(), kMostSteps));
}

}  // namespace

void BootProfile::on_begin(const Span& span, Details details) {
  const std::string_view stated = details.string(category::kKey);
  for (const std::string_view kind :
       {category::kBootStage, category::kInitcall, category::kProbe}) {
    if (kind == stated) kinds_[span.subject] = kind;
  }
  if (stated != category::kInitcall) return;
  const DeviceId device = device_of(catalog, span.actor);
  if (std::exchange(kernel_device_, device) != device && initcalls > 0) {
    throw Error("initcalls are in more than one input; give the kernel's log or its trace");
  }
  break_silence(span.begin, {});
  ++open_initcalls_;
  ++initcalls;
  // The idle task calls those of the console, long before the others.
  const bool is_early = span.actor.task != kNone && catalog.tasks()[span.actor.task].id == 0;
  if (!is_early && !has_initcall_phase_) begin_phase("initcalls", span.begin);
}

void BootProfile::on_end(const Span& span, Details /*details*/) {
  const auto known = kinds_.find(span.subject);
  if (span.kind != SpanKind::kZone || span.continues || known == kinds_.end()) return;
  const std::string_view kind = known->second;
  const std::string_view name = catalog.site_name(span.subject);
  if (kind == category::kBootStage) {
    if (has_kernel && span.end > silent_since_) {
      throw Error(
          "the kernel starts before U-Boot ends; name U-Boot's file first, and see --align");
    }
    stages_end_ = end = span.end;
    last_stage = name;
  } else if (kind == category::kInitcall) {
    break_silence(span.end, name);
    open_initcalls_ = std::max(open_initcalls_ - 1, 0);
    if (!reaches_init) initcalls_end_ = span.end;
  }
  // A probe that crosses another is told in pieces.
  const Nanos begin = kind == category::kProbe ? span.end - span.duration : span.begin;
  add_step({std::string(name), kind, begin, span.cut ? kUnstated : span.duration});
}

void BootProfile::on_point(const Event& event, const Actor& /*actor*/, Details details) {
  if (event.kind != Kind::kMark && event.kind != Kind::kLog && event.kind != Kind::kCounter) return;
  if (event.subject == kNone) return;
  std::string_view name = catalog.site_name(event.subject);
  if (name == "printk") {
    has_banner_ |= details.text().starts_with("Linux version ");
    starts_late = !has_banner_;
  }
  if (details.string(category::kKey) == category::kAccumulated) {
    if (name.ends_with("_ns")) name.remove_suffix(3);
    accumulated.push_back({std::string(name), category::kAccumulated, event.time, event.value});
  } else if (name == "initcall_level") {
    on_message(fmt::format("entering initcall level: {}", details.string("level")), event.time);
  } else if (name == "printk" || name == "console") {
    on_message(details.text().empty() ? details.string("msg") : details.text(), event.time);
  } else if (name == "sched_process_exec" && event.task != kNone && !reaches_init &&
             catalog.tasks()[event.task].id == 1) {
    break_silence(event.time, {});
    reaches_init = true;
  }
}

void BootProfile::on_message(std::string_view text, Nanos time) {
  break_silence(time, fmt::format("\"{}\"", text));
  constexpr std::string_view kLevel = "entering initcall level: ";
  if (text.starts_with(kLevel) && !text.ends_with("console")) {
    if (!phases.empty() && phases.back().name == "initcalls") phases.pop_back();
    begin_phase(fmt::format("{} initcalls", text.substr(kLevel.size())), time);
  }
  if (text.find("Run /") != std::string_view::npos &&
      text.find(" as init process") != std::string_view::npos) {
    reaches_init = true;
  }
}

void BootProfile::on_gap(const Gap& gap) {
  if (gap.cause == GapCause::kRebooted) {
    throw Error("the trace holds more than one boot; the next starts at {}. Save each in a file",
                format_duration(gap.end));
  }
  has_gaps = true;
  silent_since_ = kUnstated;
}

void BootProfile::break_silence(Nanos time, std::string_view by) {
  has_kernel = true;
  if (reaches_init) return;
  if (silent_since_ != kUnstated && open_initcalls_ == 0 &&
      time - silent_since_ >= kShortestSilence) {
    add_step({"after " + before_silence_, kSilence, silent_since_, time - silent_since_});
  }
  silent_since_ = end = time;
  before_silence_ = by;
}

void BootProfile::begin_phase(std::string name, Nanos time) {
  if (reaches_init || phases.size() >= kMostSteps) return;
  has_initcall_phase_ = true;
  phases.push_back({std::move(name), {}, time});
}

void BootProfile::add_step(Step step) {
  std::vector<Step>& list = reaches_init && step.begin >= end ? steps_after_init : steps;
  list.push_back(std::move(step));
  if (list.size() >= 2 * kMostSteps) keep_longest(list);
}

void BootProfile::on_finish(const Totals& /*totals*/) {
  if (last_stage.empty() && !has_kernel) {
    throw Error(
        "the trace shows no boot. Give U-Boot's bootstage report or stash, the kernel's log with "
        "initcall_debug, or ftrace with the initcall events");
  }
  if (has_initcall_phase_ && initcalls_end_ >= phases.back().begin && reaches_init) {
    phases.push_back({"after initcalls", {}, initcalls_end_});
  }
  if (has_kernel) {
    phases.insert(phases.begin(),
                  {has_initcall_phase_ ? "before initcalls" : "kernel", {}, stages_end_});
  }
  if (!last_stage.empty()) phases.insert(phases.begin(), {"U-Boot", {}, 0});
  for (std::size_t index = 0; index < phases.size(); ++index) {
    phases[index].duration =
        (index + 1 < phases.size() ? phases[index + 1].begin : end) - phases[index].begin;
  }
  keep_longest(steps);
  keep_longest(steps_after_init);
  keep_longest(accumulated);
}

}  // namespace ticktrail
