#include "analyze/explain/explanation.h"

#include <absl/strings/str_join.h>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "analyze/explain/short_name.h"
#include "analyze/measure/kinds.h"

namespace ticktrail {
namespace {

using Why = Account::Kind;
using enum Unit;

constexpr std::size_t kRowsPerLevel = 8;
// The inside of a zone is shown only if the zone has this share of the instance.
constexpr double kLeastShare = 0.05;

std::string_view key_of(Why kind) {
  switch (kind) {
    case Why::kRunning:
    case Why::kZone: return "running";
    case Why::kInterrupt: return "interrupt";
    case Why::kPreempted:
    case Why::kNotYielded: return "preempted";
    case Why::kBlocked: return "blocked";
    case Why::kAwaited: return "awaited";
    case Why::kLateTimer: return "late_timer";
    case Why::kHeldBy: return "held";
    case Why::kWokenByTask:
    case Why::kWokenByInterrupt: return "woken";
    case Why::kTaskLeg: return "task";
    case Why::kHandlerLeg: return "irq";
    case Why::kUnknown: break;
  }
  return "unknown";
}

/// A sample is an interrupt that the trace does not show, and its length is not recorded. Three or
/// more show that time really passed, since each sets off the period to the next.
bool may_be_sampler(const Account& account, Nanos typical) {
  constexpr Nanos kLongestSample = 250'000;  // With its stack, on a slow core.
  const Nanos extra = account.time - typical;
  return account.samples_taken < 3 && extra > typical / 20 &&
         extra <= static_cast<Nanos>(account.samples_taken) * kLongestSample;
}

std::string in_zone(const Cause& cause) {
  return cause.zones.empty() ? "" : fmt::format(" (in {})", brief(cause.zones.back()));
}

/// A running zone and those inside it that hold its extra time: `filter > fir > multiply`.
std::string call_path(const Cause& cause) {
  std::vector<std::string> path{cause.by};
  path.insert(path.end(), cause.zones.begin(), cause.zones.end());
  if (path.size() > 4) path = {path[0], "...", path[path.size() - 2], path.back()};
  std::ranges::transform(path, path.begin(), brief);
  return absl::StrJoin(path, " > ");
}

void add_tasks(const std::vector<Cause>& causes, Nanos least, std::vector<TaskId>& tasks) {
  for (const Cause& cause : causes) {
    if (cause.time < least && !cause.is_leg()) continue;
    if (cause.task != kNone && std::ranges::count(tasks, cause.task) == 0) {
      tasks.push_back(cause.task);
    }
    add_tasks(cause.causes, least, tasks);
  }
}

}  // namespace

std::string Culprit::actor_in_zone() const {
  return zone.empty() ? actor : fmt::format("{} (in {})", actor, zone);
}

std::string Culprit::kept_the_core(std::string_view how) const {
  return fmt::format("{} had the core when it was due, most likely {}.", actor_in_zone(), how);
}

Explanation::Explanation(const Catalog& catalog, Nanos origin, std::string name,
                         const Instance& instance, const Account& account, const Account* typical)
    : catalog_(catalog),
      words_(catalog, origin),
      name_(std::move(name)),
      instance_(instance),
      causes_(causes_of(account, typical, catalog, words_)) {
  if (typical != nullptr) typical_duration_ = typical->time;
  may_be_sampler_ = may_be_sampler(account, typical_duration_.value_or(0));
}

bool Explanation::is_of_core() const {
  const Place& place = instance_.place;
  return instance_.legs.empty() && !place.in_handler && place.task == kNone &&
         place.core != kNoCore;
}

std::vector<Explanation::Charge> Explanation::charges() const {
  const Place& place = instance_.place;
  const bool own_task = !place.in_handler && place.task != kNone;
  std::vector<Charge> charges;
  for (const Cause& cause : causes_) {
    if (!cause.is_leg()) {
      charges.push_back({own_task ? words_.distinct_task(place.task) : name_,
                         own_task ? words_.task(place.task) : name_, place.in_handler, &cause});
      continue;
    }
    for (const Cause& inner : cause.causes) {
      charges.push_back({cause.by.empty() ? name_ : cause.by, cause.by.empty() ? name_ : cause.name,
                         cause.kind == Why::kHandlerLeg, &inner});
    }
  }
  std::ranges::stable_sort(charges, std::greater(),
                           [](const Charge& charge) { return charge.cause->time; });
  return charges;
}

std::optional<Explanation::Charge> Explanation::main_charge() const {
  const std::vector<Charge> all = charges();
  if (all.empty()) return std::nullopt;
  return std::ranges::max(all, {}, [](const Charge& charge) { return charge.cause->extra(); });
}

std::string Explanation::sentence(const std::string& who, const Cause& cause, bool nested) const {
  const std::string time = words_.duration(cause.time) + (nested ? " of that" : "");
  const std::string zone = in_zone(cause);
  const std::string sampled = cause.sampled.clause();
  if (is_of_core()) return fmt::format("For {}, {}{}.", time, label(cause, true), sampled);
  switch (cause.kind) {
    case Why::kRunning:
      if (cause.by.empty()) return fmt::format("{} was running for {}{}.", who, time, sampled);
      return fmt::format("{} was running {} for {}{}.", who, call_path(cause), time, sampled);
    case Why::kInterrupt:
      return fmt::format("{} was held up by interrupt {}{} for {}{}.", who, cause.by, zone, time,
                         sampled);
    case Why::kPreempted:
      if (cause.by.empty()) {
        return fmt::format("{} was ready for {} while the core stayed idle.", who, time);
      }
      return fmt::format("{} could not run for {}, because {}{} had the core{}.", who, time,
                         cause.by, zone, sampled);
    case Why::kNotYielded:
      return fmt::format("{} could not run for {}, because the less urgent {}{} did not yield.",
                         who, time, cause.by, zone);
    case Why::kAwaited: return fmt::format("Interrupt {} did not come for {}.", who, time);
    case Why::kLateTimer: {
      const std::string late = fmt::format("The timer of {} fired {} late", who, time);
      if (cause.causes.empty()) return late + ".";
      const Cause& core = most_unusual(cause.causes);
      return fmt::format("{}. For {} of that, {}.", late, words_.duration(core.time),
                         label(core, true));
    }
    case Why::kBlocked: break;
    case Why::kUnknown:
    case Why::kHeldBy:
    case Why::kWokenByTask:
    case Why::kWokenByInterrupt:
    case Why::kZone:
    case Why::kTaskLeg:
    case Why::kHandlerLeg:
      return fmt::format("The trace does not say what {} was doing for {}.", who, time);
  }
  const std::string waited = cause.by.empty()
                                 ? fmt::format("{} slept or waited for {}{}", who, time, zone)
                                 : fmt::format("{} waited {} for {}{}", who, time, cause.by, zone);
  if (cause.causes.empty()) return waited + ".";
  const Cause& other = most_unusual(cause.causes);
  if (other.kind != Why::kHeldBy) return fmt::format("{}, {}.", waited, label(other, false));
  std::string held = fmt::format("{}, which {} held.", waited, other.by);
  if (other.causes.empty()) return held;
  return fmt::format("{} {}", held, sentence(other.by, most_unusual(other.causes), true));
}

std::string Explanation::main_cause() const {
  const std::optional<Charge> charge = main_charge();
  if (!charge) return "It took no time.";
  return (may_be_sampler_ ? "It holds a sample, whose own time may be all of the delay. " : "") +
         sentence(charge->who, *charge->cause, false);
}

std::string Explanation::diagnosis() const {
  const std::optional<Charge> charge = main_charge();
  if (!charge || !typical_duration_) return main_cause();
  const Cause& cause = *charge->cause;
  const Nanos extra = instance_.duration - *typical_duration_;
  if (extra <= *typical_duration_ / 20)
    return fmt::format("It is not unusually long. {}", main_cause());
  const double explained = std::min(share(cause.extra(), extra), 1.0);
  return fmt::format(
      "{} {} {} of the extra {}.", main_cause(),
      cause.typical == 0
          ? "That is absent from a typical one, and explains"
          : fmt::format("That is typically {}, and explains", words_.duration(cause.typical)),
      explained >= 0.995 ? "all" : fmt::format("{:.0f}%", explained * 100), words_.duration(extra));
}

Culprit Explanation::culprit() const {
  if (may_be_sampler_) return {};
  Culprit culprit = follow_blame();
  if (culprit.actor.empty()) return culprit;
  // A zone's own time is that zone's fault, and bare metal has only a stand-in for a task.
  const bool is_zone = culprit.is_own && instance_.place.lane != kNone;
  const bool is_stand_in = std::ranges::any_of(tasks(), [&](TaskId task) {
    return catalog_.tasks()[task].id < 0 && words_.task(task) == culprit.actor;
  });
  if (is_zone && culprit.zone.empty() && culprit.actor != name_) culprit.zone = name_;
  const bool names_zone = (is_zone || is_stand_in) && !culprit.zone.empty();
  culprit.name = names_zone ? culprit.zone : culprit.actor;
  return culprit;
}

Culprit Explanation::follow_blame() const {
  const std::optional<Charge> charge = main_charge();
  if (!charge) return {};
  Culprit culprit{charge->name, {}, charge->is_handler, true};
  const Cause* cause = charge->cause;
  while (cause->kind == Why::kBlocked && !cause->causes.empty()) {
    const Cause& holder = most_unusual(cause->causes);
    if (holder.kind != Why::kHeldBy) break;
    culprit = {holder.name};
    if (holder.causes.empty()) return culprit;
    cause = &most_unusual(holder.causes);
  }
  if (cause->kind == Why::kLateTimer && !cause->causes.empty())
    cause = &most_unusual(cause->causes);
  const std::string zone = cause->zones.empty() ? "" : cause->zones.back();
  if (cause->kind == Why::kRunning) {
    culprit.zone = zone.empty() ? cause->name : zone;
    return culprit;
  }
  const bool is_handler = cause->kind == Why::kInterrupt;
  if (is_handler || cause->task != kNone) return {cause->name, zone, is_handler};
  // A holder that sleeps is to blame. A task's own wait may be anybody's doing.
  if (!culprit.is_own) return {culprit.actor, zone};
  const Cause* waker = cause->causes.empty() ? nullptr : &most_unusual(cause->causes);
  if (waker != nullptr && waker->kind == Why::kWokenByTask) return {.name = waker->name};
  // Work that is on its way has to wait for a task that sleeps.
  const bool sleeps = cause->kind == Why::kBlocked && cause->by.empty() && !instance_.legs.empty();
  return {.name = sleeps ? charge->name : ""};
}

std::vector<TaskId> Explanation::tasks() const {
  std::vector<TaskId> tasks;
  const Place& place = instance_.place;
  if (!place.in_handler && place.task != kNone) tasks.push_back(place.task);
  add_tasks(causes_, instance_.duration / 10, tasks);
  return tasks;
}

std::string window_around(const Instance& stretch, const std::vector<TaskId>& tasks,
                          const Words& words) {
  constexpr std::size_t kTasksInView = 5;
  constexpr Nanos kAroundAMoment = 1'000'000;
  const Nanos margin =
      stretch.duration == 0 ? kAroundAMoment : std::max<Nanos>(stretch.duration / 2, 1000);
  // Round ends are easier to read and to change.
  Nanos step = 1;
  while (step <= margin / 100) step *= 10;
  const Nanos origin = words.origin();
  const auto rounded = [&](Nanos time) {
    return words.argument(origin + (time - origin) / step * step);
  };
  std::string options = fmt::format("--from {} --until {}", rounded(stretch.begin - margin),
                                    rounded(stretch.end() + margin));
  std::set<std::string> names;
  for (const TaskId task : tasks) {
    if (names.size() < kTasksInView && names.insert(words.task(task)).second) {
      options += " --focus " + shell_word(words.task(task));
    }
  }
  return options;
}

std::string Explanation::window() const { return window_around(instance_, tasks(), words_); }

void Explanation::write(Json& json, const Cause& cause, const std::string& own_name) const {
  json.add("kind", std::string(key_of(cause.kind)));
  json.add("by", !cause.by.empty()               ? cause.name
                 : cause.kind == Why::kRunning   ? own_name
                 : cause.kind == Why::kPreempted ? "idle"
                                                 : "");
  json.add("ns", cause.time);
  if (typical_duration_) json.add("typical_ns", cause.typical);
  if (!cause.zones.empty()) json.add("in", cause.zones.back());
  if (cause.sampled.all > 0) {
    json.add("samples", cause.sampled.all);
    json.add("function", cause.sampled.function);
    json.add("function_samples", cause.sampled.in_function);
  }
  if (cause.kind == Why::kNotYielded) json.add("less_urgent", true);
  if (cause.causes.empty() || cause.is_leg()) return;
  json.array("causes", [&] {
    for (const Cause& inner : cause.causes) json.object({}, [&] { write(json, inner, ""); });
  });
}

void Explanation::write(Json& json) const {
  write_figures(json);
  json.add("text", diagnosis());
}

void Explanation::write_figures(Json& json) const {
  const bool has_legs = !instance_.legs.empty();
  json.add("name", name_);
  if (instance_.place.task != kNone) json.add("task", words_.task(instance_.place.task));
  json.add("begin_ns", words_.since_start(instance_.begin));
  json.add("duration_ns", instance_.duration);
  json.add("unfinished", instance_.unfinished);
  if (typical_duration_) json.add("typical_ns", *typical_duration_);
  json.array("causes", [&] {
    for (const Charge& charge : charges()) {
      json.object({}, [&] {
        write(json, *charge.cause, has_legs ? charge.name : name_);
        if (has_legs) json.add("task", charge.name);
      });
    }
  });
  if (!has_legs) return;
  json.array("path", [&] {
    for (const Cause& leg : causes_) json.object({}, [&] { write(json, leg, ""); });
  });
}

std::string Explanation::label(const Cause& cause, bool of_core) const {
  const bool named = !cause.by.empty();
  const std::string by = cause.by + in_zone(cause);
  switch (cause.kind) {
    case Why::kRunning:
    case Why::kZone: return named ? fmt::format("running {}", brief(cause.by)) : "running";
    case Why::kInterrupt:
      return of_core ? fmt::format("interrupt {} had the core", by) : "interrupted by " + by;
    case Why::kPreempted:
      if (of_core) return named ? by + " had the core" : "the core was idle";
      return named ? "preempted by " + by : "ready, on an idle core";
    case Why::kNotYielded: return fmt::format("ready, until {} yielded", by);
    case Why::kBlocked: return (named ? "blocked on " : "asleep or blocked") + by;
    case Why::kAwaited: return "until it came";
    case Why::kLateTimer: return "until its timer fired";
    case Why::kHeldBy: return "held by " + by;
    case Why::kWokenByTask:
    case Why::kWokenByInterrupt: return "until woken by " + by;
    case Why::kTaskLeg: return named ? cause.by : "outside any task";
    case Why::kHandlerLeg: return cause.by;
    case Why::kUnknown: break;
  }
  return of_core ? "the trace does not say what ran" : "unknown" + by;
}

void Explanation::add_rows(const std::vector<Cause>& causes, std::size_t depth, bool of_core,
                           std::vector<Record>& rows) const {
  const auto add = [&](const std::string& text, Nanos time, Nanos typical) {
    rows.push_back({{"", "where the time went", kText, std::string(depth * 2, ' ') + text},
                    {"", "time", kDuration, time},
                    {"", "share", kShare, share(time, instance_.duration)},
                    {"", "typical", kDuration, typical > 0 ? Value(typical) : Value()}});
  };
  Cause rest;
  for (std::size_t index = 0; index < causes.size(); ++index) {
    const Cause& cause = causes[index];
    if (index >= kRowsPerLevel && !cause.is_leg()) {
      rest.time += cause.time;
      rest.typical += cause.typical;
      continue;
    }
    add(label(cause, of_core) + cause.sampled.clause(), cause.time, cause.typical);
    const bool is_small =
        cause.kind == Why::kRunning && share(cause.time, instance_.duration) < kLeastShare;
    if (!is_small)
      add_rows(cause.causes, depth + 1, of_core || cause.kind == Why::kLateTimer, rows);
  }
  if (rest.time > 0) {
    add(counted(causes.size() - kRowsPerLevel, "smaller cause"), rest.time, rest.typical);
  }
}

Table Explanation::table() const {
  std::vector<Record> rows;
  add_rows(causes_, 0, is_of_core(), rows);
  return make_table("", "", std::move(rows), std::identity());
}

void Explanation::write(Terminal& terminal, std::string_view open) const {
  terminal.paragraph("", diagnosis());
  terminal.table(table(), words_, SIZE_MAX);
  write_open(terminal.line(), open, window());
}

void write_open(Terminal& terminal, std::string_view open, std::string_view window) {
  terminal.put("See it: ", Style::kFaint);
  terminal.line(fmt::format(
      "{} {}", open.empty() ? "save the input to a file, and open that with" : open, window));
}

void write_open(Json& json, std::string_view open, std::string_view window) {
  json.add("open", open.empty() ? Value() : fmt::format("{} {}", open, window));
}

}  // namespace ticktrail
