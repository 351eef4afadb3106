#include "watch/watch.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <utility>

#include "analyze/check/metrics.h"
#include "analyze/measure/kinds.h"
#include "model/units.h"

namespace ticktrail {
namespace {

/// How long something that is past its limit is given to end, so that its whole length can be told.
constexpr Nanos kPatience = 100'000'000;
/// A mistyped name should not cost a night, so limits that are still untested are told after this.
constexpr Nanos kTrial = 10'000'000'000;
/// Each flush is a chunk of the file, which packs badly if it is small.
constexpr std::chrono::milliseconds kFlushInterval{200};

std::string time_of_day() {
  const std::time_t now = std::time(nullptr);
  std::array<char, 32> text{};
  // NOLINTNEXTLINE(concurrency-mt-unsafe): no other thread asks for the local time.
  std::strftime(text.data(), text.size(), "%Y-%m-%d %H:%M:%S", std::localtime(&now));
  return text.data();
}

std::string name_of(const Budget& budget) {
  return fmt::format("{} {}", header_of(budget.section, budget.name), budget.key);
}

bool is_missing(const Limit& limit) { return !limit.was_tested && !limit.budget.optional; }

}  // namespace

std::string describe_trigger(const Event& trigger, const Catalog& catalog, Details details) {
  std::string text = std::string(catalog.site_name(trigger.subject));
  if (trigger.value < 0) return text;
  if (const Nanos elapsed = details.integer(kElapsedArgument); elapsed >= 0) {
    text += " after " + format_duration(elapsed);
  }
  return fmt::format("{} (limit {})", text, format_duration(trigger.value));
}

Watch::Watch(Sink sink, Catalog& catalog, const Budgets& budgets, Nanos keep, Tell tell)
    : catalog_(catalog),
      keep_(keep),
      tell_(std::move(tell)),
      writer_(std::move(sink), catalog),
      monitor_(catalog, budgets, kPatience),
      reach_(keep + kPatience),
      scores_(monitor_.limits().size()) {
  for (const Limit& limit : monitor_.limits()) {
    if (limit.budget.unit != Unit::kDuration) continue;
    reach_ = std::max(reach_, keep + kPatience + std::get<Nanos>(limit.budget.limit));
  }
}

void Watch::feed(const Batch& batch) {
  if (batch.empty()) return;
  if (!origin_) origin_ = batch.events().front().time;
  const std::vector<Breach> breaches = monitor_.feed(batch);
  auto breach = breaches.begin();
  for (const Event& event : batch.events()) {
    // A trigger goes before the end that showed it, as one from a tick would.
    for (; breach != breaches.end() && breach->time <= event.time; ++breach) add_breach(*breach);
    if (event.kind != Kind::kTrigger) {
      add(event, batch.details(event));
      continue;
    }
    add_trigger(event, batch.details(event), true);
    ++own_triggers_;
    if (keep_around(event, batch.details(event))) {
      tell_caught("trigger " + describe_trigger(event, catalog_, batch.details(event)));
    }
  }
  for (; breach != breaches.end(); ++breach) add_breach(*breach);
  recent_.forget_before(now_ - reach_);
  if (now_ - *origin_ >= kTrial && !std::exchange(has_had_trial_, true)) tell_unseen();
}

void Watch::tell_unseen() const {
  for (const Limit& limit : monitor_.limits()) {
    if (!is_missing(limit)) continue;
    tell_(fmt::format("warning: the trace has had nothing for {} so far; check its name",
                      name_of(limit.budget)));
  }
}

void Watch::add(const Event& event, Details details) {
  Event in_order = event;
  now_ = in_order.time = std::max(event.time, now_);
  if (event.kind == Kind::kGap && is_loss(event.flavor_as<GapCause>())) ++gaps_;
  recent_.add(in_order, details);
}

Watch::Overrun Watch::overrun_of(const Event& trigger, Details details) const {
  const auto length = [&](Nanos stated) { return std::clamp<Nanos>(stated, 0, now_); };
  const Nanos end = now_ - length(details.integer(kEndedAgoArgument));
  return {end - length(std::max(details.integer(kElapsedArgument), trigger.value)), end};
}

// The device and a budget may both limit one zone or wait. Only the first to catch it is stored.
void Watch::add_trigger(const Event& trigger, Details details, bool is_own) {
  now_ = std::max(trigger.time, now_);
  const Overrun overrun = overrun_of(trigger, details);
  auto& last =
      last_overruns_[{catalog_.sites()[trigger.subject].name, trigger.flavor_as<TriggerCause>()}];
  const Overrun other = std::exchange(last[is_own ? 0 : 1], {});
  if (other.begin < overrun.end && overrun.begin < other.end) return;
  last[is_own ? 1 : 0] = overrun;
  add(trigger, details);
}

bool Watch::keep_around(const Event& trigger, Details details) {
  if (!caught_at_) caught_at_ = now_;
  return recent_.keep(overrun_of(trigger, details).begin - keep_, now_ + keep_);
}

void Watch::add_breach(const Breach& breach) {
  const auto& [budget, measure, was_tested, is_broken] = monitor_.limits()[breach.limit];
  const TriggerCause cause = measure == Measure::kZone || measure == Measure::kInterrupt
                                 ? TriggerCause::kDeadline
                             : measure == Measure::kLatency ? TriggerCause::kWait
                                                            : TriggerCause::kBudget;
  const bool is_duration = budget.unit == Unit::kDuration;
  Batch made;
  made.add({.time = breach.time,
            .value = is_duration ? std::get<Nanos>(budget.limit) : kUnstated,
            .subject = catalog_.intern_site(cause == TriggerCause::kBudget ? name_of(budget)
                                                                           : budget.name),
            .task = breach.task,
            .kind = Kind::kTrigger,
            .flavor = flavor_of(cause)});
  made.attach_text(time_of_day() + (is_duration ? "" : ", " + compared(breach)));
  if (is_duration) made.attach(kElapsedArgument, std::get<Nanos>(breach.value));
  const Event& trigger = made.events().front();
  add_trigger(trigger, made.details(trigger), false);

  Score& score = scores_[breach.limit];
  const bool is_worst = score.count++ == 0 || is_worse(budget.key, breach.value, score.worst.value);
  if (is_worst) score.worst = breach;
  // A limit that is broken all the time must not flood the terminal.
  if (keep_around(trigger, made.details(trigger)) || is_worst) {
    tell_caught(fmt::format("{}: {}", name_of(budget), compared(breach)));
  }
}

std::string Watch::compared(const Breach& breach) const {
  const Budget& budget = monitor_.limits()[breach.limit].budget;
  const auto in_words = [&](const Number& number) {
    return text_of({"", "", budget.unit, value_of(number)}, Words(catalog_, 0));
  };
  return fmt::format("{}{} ({} {})", breach.is_open ? "at least " : "", in_words(breach.value),
                     is_minimum(budget.key) ? "minimum" : "limit", in_words(budget.limit));
}

void Watch::tell_caught(const std::string& what) const {
  tell_(fmt::format("{} caught {} at {}", time_of_day(), what,
                    Words(catalog_, origin_.value_or(0)).moment(now_)));
}

void Watch::flush() {
  const auto now = std::chrono::steady_clock::now();
  if (flushed_events_ == recent_.kept_events() || now - flushed_at_ < kFlushInterval) return;
  flushed_events_ = recent_.kept_events();
  flushed_at_ = now;
  writer_.flush();
}

void Watch::finish() {
  for (const Breach& breach : monitor_.finish()) add_breach(breach);
  recent_.finish();
  writer_.finish();
}

bool Watch::has_failed() const {
  return std::ranges::any_of(monitor_.limits(), is_missing) ||
         std::ranges::any_of(scores_, [](const Score& score) { return score.count > 0; });
}

std::vector<std::string> Watch::summary() const {
  std::vector<std::string> lines;
  for (std::size_t index = 0; index < scores_.size(); ++index) {
    const Limit& limit = monitor_.limits()[index];
    const Score& score = scores_[index];
    if (score.count > 0) {
      lines.push_back(fmt::format("{}: broken {}; the worst was {} at {}", name_of(limit.budget),
                                  counted(score.count, "time"), compared(score.worst),
                                  Words(catalog_, origin_.value_or(0)).moment(score.worst.time)));
    } else {
      const std::string kept =
          gaps_ == 0 ? "kept" : fmt::format("kept, unless it broke in {}", counted(gaps_, "gap"));
      lines.push_back(fmt::format("{}: {}", name_of(limit.budget),
                                  limit.was_tested ? kept : "never seen; check its name"));
    }
  }
  if (own_triggers_ > 0) lines.push_back(counted(own_triggers_, "trigger") + " came in the trace");
  lines.push_back(recent_.snapshots() == 0
                      ? "Nothing was caught."
                      : fmt::format("Stored {} with {}.", counted(recent_.snapshots(), "snapshot"),
                                    counted(recent_.kept_events(), "event")));
  return lines;
}

}  // namespace ticktrail
