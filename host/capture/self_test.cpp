#include "capture/self_test.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/units.h"

namespace ticktrail {
namespace {

// As in the firmware's file.
constexpr std::string_view kPrefix = "self-test: ";
constexpr std::array<std::string_view, 6> kPartNames = {"no zones", "zones", "short loop",
                                                        "masked",   "awake", "asleep"};
constexpr double kZonesInLoop = 32;
constexpr double kShortLoopsInLong = 256;
constexpr double kSleep = 100e6;

constexpr double kTolerance = 0.05;
/// A sleep function may be off by one tick of a kernel at 100 Hz.
constexpr double kSleepSlack = 11e6;
constexpr std::size_t kMostDurations = 1024;

std::string duration(double nanos) {
  return format_duration(std::llround(std::min(nanos, static_cast<double>(kMaxTime))));
}

Verdict not_known(std::string_view subject, std::string_view why, std::string advice = {}) {
  return {true, fmt::format("{}: not known, since {}", subject, why), std::move(advice), false};
}

}  // namespace

void SelfTest::observe(const Batch& batch, const Catalog& catalog) {
  for (const Event& event : batch.events()) {
    if (event.kind == Kind::kGap) observe_gap(event.flavor_as<GapCause>());
    const bool is_span = event.kind == Kind::kBegin || event.kind == Kind::kEnd;
    const bool is_point =
        event.kind == Kind::kCounter || event.kind == Kind::kMark || event.kind == Kind::kLog;
    if ((!is_span && !is_point) || event.subject == kNone) continue;
    const std::string_view site = catalog.site_name(event.subject);
    if (!site.starts_with(kPrefix)) continue;
    const std::string_view name = site.substr(kPrefix.size());
    if (is_span) {
      observe_span(event, name);
    } else if (event.kind == Kind::kCounter && name == "begin") {
      core_hertz_ = event.number();
    } else if (event.kind == Kind::kMark && name == "end") {
      is_complete_ = core_hertz_.has_value();
    } else if (event.kind == Kind::kLog && name.starts_with("CPUID")) {
      const std::string_view text = batch.details(event).text();
      build_ = text.substr(std::min(text.size(), kPrefix.size()));
    }
  }
}

void SelfTest::observe_span(const Event& event, std::string_view name) {
  const auto index = std::ranges::find(kPartNames, name) - kPartNames.begin();
  if (index == kParts) return;
  is_seen_ = true;
  current_ = static_cast<PartId>(index);
  Part& part = parts_[*current_];
  const std::optional<Nanos> since = std::exchange(part.open_since, std::nullopt);
  if (event.is_uncertain) return;
  if (event.kind == Kind::kBegin) {
    part.open_since = event.time;
  } else if (since && part.durations.size() < kMostDurations) {
    const Nanos length = event.time - *since;
    part.durations.insert(std::ranges::upper_bound(part.durations, length), length);
  }
}

void SelfTest::observe_gap(GapCause cause) {
  if (cause == GapCause::kPaused || cause == GapCause::kRebooted) current_.reset();
  for (Part& part : parts_) {
    if (!std::exchange(part.open_since, std::nullopt)) continue;
    ++(cause == GapCause::kClockStopped ? part.doubted : part.lost);
  }
}

void SelfTest::add(const recorder::ClockComparison& clock) {
  if (!current_) return;
  std::optional<recorder::ClockComparison>& kept = parts_[*current_].by_host;
  if (!kept || kept->agrees) kept = clock;
}

std::string SelfTest::describe(const Catalog& catalog) const {
  std::string text = fmt::format("clock: {}", catalog.clock.empty() ? "not stated" : catalog.clock);
  if (core_hertz_) text += fmt::format("; core: {:.0f} Hz", *core_hertz_);
  if (!build_.empty()) text += fmt::format("; {}", build_);
  return text;
}

std::vector<Verdict> SelfTest::judge(const std::optional<recorder::ClockComparison>& stored) const {
  return {
      judge_rate(stored),
      judge_long_loop(kAwake, "awake",
                      "The clock must count up through all 32 bits, and SysTick's handler must "
                      "begin with ticktrail_tick()"),
      judge_sleep(),
      judge_long_loop(kMasked, "masked",
                      "A clock that needs an interrupt, as SysTick does, cannot count then. Use "
                      "a timer of the chip; see docs/chips.md"),
      judge_cost()};
}

double SelfTest::Part::quartile(std::size_t quarters) const {
  return static_cast<double>(durations[(durations.size() - 1) * quarters / 4]);
}

std::optional<Verdict> SelfTest::Part::explain_absence(std::string_view subject) const {
  if (doubted > durations.size()) {
    return Verdict{
        false,
        fmt::format("{}: the recorder doubted its clock in {} of {} measurements", subject, doubted,
                    doubted + lost + durations.size()),
        "Such time is a gap in the trace. SysTick needs ticktrail_tick() in its handler, "
        "and cannot time masked interrupts. For a timer of the chip, see docs/chips.md"};
  }
  if (!durations.empty()) return std::nullopt;
  if (lost == 0) return not_known(subject, "the trace does not have that part of the self-test");
  return not_known(subject, "events were lost",
                   "Give the recorder more memory, and run the self-test below the sender's "
                   "priority");
}

double SelfTest::resolution() const {
  Nanos least = kMaxTime;
  for (const Part& part : parts_) {
    Nanos before = 0;
    for (const Nanos each : part.durations) {
      // Two durations of the same count of ticks can be rounded a nanosecond apart.
      if (each - before > 1) least = std::min(least, each - before);
      before = each;
    }
  }
  return static_cast<double>(least);
}

std::optional<SelfTest::Range> SelfTest::beyond_empty_loop(PartId part, double widest) const {
  const Part& empty = parts_[kNoZones];
  const Part& full = parts_[part];
  if (empty.durations.empty() || full.durations.empty()) return std::nullopt;
  const Range range{full.quartile(1) - empty.quartile(3) - resolution(),
                    full.quartile(3) - empty.quartile(1) + resolution()};
  if (range.low <= 0 || range.high > widest * range.low) return std::nullopt;
  return range;
}

Verdict SelfTest::judge_rate(const std::optional<recorder::ClockComparison>& stored) const {
  std::optional<recorder::ClockComparison> clock = parts_[kAwake].by_host;
  // A stored one that disagrees may be of the time asleep.
  if (!clock && stored && stored->agrees) clock = stored;
  if (!clock) {
    return not_known("rate", "the time awake was not compared with the host's clock",
                     "Run doctor on the board's port while the self-test runs. If you did, the "
                     "link was unsteady, or the rate is off by between 5% and about 20%");
  }
  return {clock->agrees, fmt::format("rate: {}", clock->describe()),
          clock->agrees ? "" : "Give ticktrail_start the rate at which the clock really counts"};
}

Verdict SelfTest::judge_long_loop(PartId part, std::string_view subject,
                                  const std::string& advice) const {
  const Part& loops = parts_[part];
  if (auto absence = loops.explain_absence(subject)) return *absence;
  const std::optional<Range> unit = beyond_empty_loop(kShortLoop, 1.1);
  if (!unit) return not_known(subject, "the clock is too coarse or unsteady for a short loop");

  // Interrupts and other tasks only add time, so the quickest quarter is the nearest.
  const double measured = loops.quartile(1);
  const std::string evidence =
      fmt::format("a counted loop of {} read as {}",
                  duration(kShortLoopsInLong * (unit->low + unit->high) / 2), duration(measured));
  const bool is_short = measured < kShortLoopsInLong * unit->low * (1 - kTolerance);
  const bool is_long = measured > kShortLoopsInLong * unit->high * (1 + kTolerance);
  if (is_short) return {false, fmt::format("{}: time is lost: {}", subject, evidence), advice};
  if (is_long && part == kMasked) {
    return {false, fmt::format("{}: time is gained: {}", subject, evidence),
            "The clock must count up through all 32 bits"};
  }
  if (is_long && loops.by_host && loops.by_host->agrees) {
    return {true, fmt::format("{}: no time is lost, by the host's clock", subject)};
  }
  if (is_long) {
    return not_known(subject, fmt::format("other code may have run: {}", evidence),
                     "Stop the firmware's other work during the self-test");
  }
  return {true, fmt::format("{}: no time is lost: {}", subject, evidence)};
}

Verdict SelfTest::judge_sleep() const {
  const Part& sleeps = parts_[kAsleep];
  if (auto absence = sleeps.explain_absence("asleep")) return *absence;
  const double measured = sleeps.quartile(2);
  std::string evidence =
      fmt::format("a sleep of {} read as {}", duration(kSleep), duration(measured));
  bool is_right = std::abs(measured - kSleep) <= kSleepSlack;
  bool is_short = measured < kSleep;

  // The host's clock is the better witness. A wrong rate is no fault of sleep.
  const auto& awake = parts_[kAwake].by_host;
  if (const auto& asleep = sleeps.by_host) {
    const double expected = awake && !awake->agrees ? awake->measured_hertz : asleep->stated_hertz;
    const double share = asleep->measured_hertz / std::max(expected, 1.0);
    is_right = asleep->agrees || std::abs(share - 1) <= kTolerance;
    is_short = share < 1;
    evidence +=
        fmt::format("; by the host's clock, it counted at {:.0f}% of its rate", 100 * share);
  }
  if (is_right) return {true, fmt::format("asleep: no time is lost: {}", evidence)};
  return {false, fmt::format("asleep: time is {}: {}", is_short ? "lost" : "gained", evidence),
          "If the rate and the sleep function are right, use a timer that runs in sleep, or put "
          "ticktrail_sleep_begin and ticktrail_sleep_end around it"};
}

Verdict SelfTest::judge_cost() const {
  if (auto absence = parts_[kZones].explain_absence("cost")) return *absence;
  const auto& rate = parts_[kAwake].by_host;
  if (rate && !rate->agrees) return not_known("cost", "the clock's rate is wrong");
  if (!core_hertz_) return not_known("cost", "the trace does not have the self-test's beginning");
  const std::optional<Range> zones = beyond_empty_loop(kZones, 2);
  if (!zones) return not_known("cost", "the clock is too coarse or unsteady for 32 zones");
  const double cycles_in_nano = *core_hertz_ / 1e9 / kZonesInLoop;
  const double low = zones->low * cycles_in_nano;
  const double high = zones->high * cycles_in_nano;
  const std::string cycles = high <= low * (1 + kTolerance)
                                 ? fmt::format("{:.0f}", (low + high) / 2)
                                 : fmt::format("{:.0f} to {:.0f}", low, high);
  return {true, fmt::format("cost: a zone takes {} cycles, at the rates stated", cycles)};
}

}  // namespace ticktrail
