#include "analyze/diff/changes.h"

#include <absl/container/btree_map.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "analyze/diff/slowdown.h"
#include "analyze/measure/loads.h"
#include "model/error.h"

namespace ticktrail {
namespace {

using enum Change::Way;

/// Before and after.
template <class Item>
using Pair = std::array<Item, 2>;

/// One kind of duration.
struct Measure {
  std::string_view kind;
  /// What follows the statistic in a metric's name, as in `p99 latency`.
  std::string_view noun;
  bool is_wait = false;
  /// It spans other things that are compared, whose changes it repeats.
  bool is_end_to_end = false;

  auto operator<=>(const Measure&) const = default;
};

constexpr Measure kZone{"zone"}, kInterrupt{"irq"}, kSoftInterrupt{"softirq"};
constexpr Measure kLatency{"task", "latency", true};
constexpr Measure kChain{"chain", "", false, true}, kFlow{"flow", "", false, true};
constexpr Measure kResponse{"task", "response", true, true};
constexpr Measure kLockWait{"lock", "wait", true}, kLockHold{"lock", "hold"};

/// What one trace has of one measure under one name.
struct Series {
  absl::InlinedVector<const Distribution*, 1> parts;
  /// The longest that an instance lasted without being seen to end.
  Nanos unfinished = 0;

  Timings timings() const {
    Timings all;
    for (const Distribution* part : parts) all.add(*part);
    return all;
  }
};

/// The tasks of one name in one trace.
struct Tasks {
  Series turns;
  double load = 0;
  double least = 0;
  double unseen = 0;
};

Nanos rounded(double duration) {
  return std::llround(std::min(duration, static_cast<double>(kMaxTime)));
}

class Comparer {
 public:
  Comparer(const Profile& before, const Profile& after) : profiles_{&before, &after} {}

  Changes run() {
    for (const std::size_t side : {0U, 1U}) {
      gather_durations(side);
      gather_unfinished(side);
      gather_loads(side);
    }
    // The more is compared, the more often chance alone gives a large difference.
    significance_ = std::min(significance_, 0.01 / static_cast<double>(series_.size() + 1));
    // Of two changes with the same effect, the part goes before the whole.
    for (const bool is_end_to_end : {false, true}) {
      for (const auto& [key, sides] : series_) {
        if (key.first.is_end_to_end == is_end_to_end) compare(key.first, key.second, sides);
      }
    }
    if (Loads(*profiles_[0]).are_known() && Loads(*profiles_[1]).are_known()) {
      for (const auto& [name, sides] : tasks_) compare_loads(name, sides[0], sides[1]);
    }
    std::ranges::stable_sort(changes_, std::greater(), [](const Change& change) {
      return static_cast<float>(std::abs(change.effect));
    });
    compare_triggers();
    return {std::move(changes_), compared_};
  }

 private:
  /// The time for which the trace is whole.
  double covered(std::size_t side) const {
    const Profile& profile = *profiles_[side];
    return static_cast<double>(std::max<Nanos>(profile.duration() - profile.totals.missing, 1));
  }

  void add_unfinished(std::size_t side, const Measure& measure, const std::string& name,
                      Nanos duration) {
    Nanos& longest = series_[{measure, name}][side].unfinished;
    longest = std::max(longest, duration);
  }

  void gather_durations(std::size_t side) {
    const Profile& profile = *profiles_[side];
    const Words words = profile.words();
    const auto add = [&](const Measure& measure, std::string_view name, const Distribution& part) {
      if (part.count() > 0) series_[{measure, std::string(name)}][side].parts.push_back(&part);
    };
    const auto add_end_to_end = [&](const Measure& measure, std::string_view name,
                                    const SpanTimes& part) {
      add(measure, name, part);
      if (const auto open = part.unfinished())
        add_unfinished(side, measure, std::string(name), open->duration);
    };
    for (const ChainStats& row : profile.chains) {
      if (row.is_regular()) add_end_to_end(kChain, row.chain.name(profile.catalog), row.durations);
    }
    for (const SpanStats& row : profile.flows)
      add_end_to_end(kFlow, profile.catalog.name(row.id), row.durations);
    for (const auto& [measure, rows] : {std::pair(kZone, &profile.zones),
                                        {kInterrupt, &profile.interrupts},
                                        {kSoftInterrupt, &profile.soft_interrupts}}) {
      for (const SpanStats& row : *rows) add(measure, profile.catalog.name(row.id), row.durations);
    }
    for (const TaskStats& task : profile.tasks) {
      if (profile.catalog.tasks()[task.id].idle) continue;
      if (task.has_latencies()) add(kLatency, words.task(task.id), task.latencies);
      waits_ += task.latencies.count();
      add_end_to_end(kResponse, words.task(task.id), task.responses);
    }
    for (const LockStats& lock : profile.locks) {
      add(kLockWait, words.object(lock.id), lock.waits);
      add(kLockHold, words.object(lock.id), lock.holds);
      if (lock.acquired > 0 && lock.contended == 0)
        uncontended_[side].insert(words.object(lock.id));
    }
  }

  void gather_unfinished(std::size_t side) {
    const Profile& profile = *profiles_[side];
    const Words words = profile.words();
    for (const auto& [key, span] : profile.unfinished) {
      if (span.kind == SpanKind::kState) continue;
      add_unfinished(side,
                     is_zone(span.kind)                      ? kZone
                     : span.kind == SpanKind::kInterrupt     ? kInterrupt
                     : span.kind == SpanKind::kSoftInterrupt ? kSoftInterrupt
                     : span.kind == SpanKind::kLockWait      ? kLockWait
                                                             : kLockHold,
                     words.span(span), span.duration);
    }
    for (const StateChange& task : profile.ending.tasks) {
      if (waits_to_run(task.from))
        add_unfinished(side, kLatency, words.task(task.task), task.time - task.since);
    }
  }

  void gather_loads(std::size_t side) {
    const Profile& profile = *profiles_[side];
    const Loads loads(profile);
    for (const TaskStats& task : profile.tasks) {
      if (task.runs == 0 || profile.catalog.tasks()[task.id].idle) continue;
      const Load load = loads.of_task(task);
      Tasks& named = tasks_[profile.words().task(task.id)][side];
      named.turns.parts.push_back(&task.turns);
      named.load += load.seen.value_or(0);
      named.least += load.min;
      named.unseen = std::min(named.unseen + load.max - load.min, loads.unseen());
    }
  }

  void add(Change::Way way, const Measure& measure, const std::string& name,
           std::string_view statistic, Pair<std::optional<double>> values, double effect) {
    Change change{way, measure.kind, name, std::string(statistic)};
    if (!measure.noun.empty()) change.metric.append(" ").append(measure.noun);
    const auto& [before, after] = values;
    if (before) change.before = rounded(*before);
    if (after) change.after = rounded(*after);
    if (before && after && *before > 0) change.relative = *after / *before - 1;
    change.effect = effect;
    changes_.push_back(std::move(change));
  }

  void compare(const Measure& measure, const std::string& name, const Pair<Series>& sides) {
    const Timings before = sides[0].timings();
    const Timings after = sides[1].timings();
    // A wakeup tracer keeps only the worst of many waits, which varies no more than work does.
    const SlowdownTest test{significance_, measure.is_wait && (measure != kLatency || waits_ > 2)};
    const auto open_for = static_cast<double>(sides[1].unfinished);
    // What also stays open in the first trace, as a wait for more input does, has not hung.
    const double usual =
        static_cast<double>(sides[0].unfinished) * std::max(covered(1) / covered(0), 1.0) * 2;
    const bool is_hung = !before.empty() && test.is_hung(before, sides[1].unfinished) &&
                         (open_for > usual || !test.is_hung(before, sides[0].unfinished));
    if (is_hung)
      add(kSlower, measure, name, "unfinished", {before.max(), open_for}, open_for / covered(1));
    if (!before.empty() && (is_hung || !after.empty())) ++compared_;

    if (!before.empty() && !after.empty()) {
      const double effect = (after.mean() - before.mean()) * after.count() / covered(1);
      if (const auto slower = test.find(before, after)) {
        add(kSlower, measure, name, slower->statistic, {slower->before, slower->after}, effect);
      } else if (const auto faster = test.find(after, before)) {
        add(kFaster, measure, name, faster->statistic, {faster->after, faster->before}, effect);
      }
      if (measure.noun.empty()) compare_rates(measure.kind, name, before, after);
    } else if (measure.kind == "task") {
      return;  // Its load tells whether a task is new or gone.
    } else if (!after.empty()) {
      const std::optional<double> from = mean_of_none(0, measure, name);
      add(from ? kMore : kNew, measure, name, "mean", {from, after.mean()},
          after.total() / covered(1));
    } else if (!before.empty() && !is_hung) {
      const std::optional<double> to = mean_of_none(1, measure, name);
      add(to ? kLess : kGone, measure, name, "mean", {before.mean(), to},
          -before.total() / covered(0));
    }
  }

  /// 0 for the wait of a lock that was always free. Of anything else, no instance means no figure.
  std::optional<double> mean_of_none(std::size_t side, const Measure& measure,
                                     const std::string& name) const {
    if (measure != kLockWait || !uncontended_[side].contains(name)) return std::nullopt;
    return 0.0;
  }

  bool differs_in_rate(const Timings& before, const Timings& after) const {
    const SlowdownTest test{significance_};
    return test.is_more_frequent(before.count(), covered(0), after.count(), covered(1)) ||
           test.is_more_frequent(after.count(), covered(1), before.count(), covered(0));
  }

  // Periodic work keeps its rate in a longer trace, and a fixed job its count. Only what keeps
  // neither has changed.
  void compare_rates(std::string_view kind, const std::string& name, const Timings& before,
                     const Timings& after) {
    const Pair<double> rates{before.count() / covered(0), after.count() / covered(1)};
    if (!differs_in_rate(before, after) || std::abs(std::log(rates[1] / rates[0])) < 0.1 ||
        std::abs(std::log(after.count() / before.count())) < 0.1) {
      return;
    }
    changes_.push_back({rates[1] > rates[0] ? kMore : kLess, kind, name, "per second",
                        Unit::kNumber, std::round(rates[0] * 1e10) / 10,
                        std::round(rates[1] * 1e10) / 10, rates[1] / rates[0] - 1,
                        (rates[1] - rates[0]) * before.mean()});
  }

  void compare_loads(const std::string& name, const Tasks& before, const Tasks& after) {
    const bool is_more = after.load > before.load;
    // Where time is missing, the nearest ends of the two ranges give the least that it has changed.
    const double from = before.least + (is_more ? before.unseen : 0);
    const double to = after.least + (is_more ? 0 : after.unseen);
    const bool is_exact = before.unseen == 0 && after.unseen == 0;
    Change change{is_more ? kMore : kLess,
                  "task",
                  name,
                  is_exact ? "load" : "load bound",
                  Unit::kShare,
                  from,
                  to,
                  {},
                  to - from};
    if (before.turns.parts.empty() || after.turns.parts.empty()) {
      change.way = before.turns.parts.empty() ? kNew : kGone;
      (change.way == kNew ? change.before : change.after) = Value();
      return changes_.push_back(std::move(change));
    }
    ++compared_;
    const Pair<Timings> turns{before.turns.timings(), after.turns.timings()};
    if (turns[0].empty() || turns[1].empty()) return;
    // The ends of a trace cut a turn or two off a periodic task.
    const double noise = std::clamp(2 / std::min(turns[0].count(), turns[1].count()), 0.05, 0.25);
    const Tasks& lower = is_more ? before : after;
    const Tasks& higher = is_more ? after : before;
    if (higher.least - (lower.least + lower.unseen) <= std::max(noise * before.load, 0.005)) return;
    // A load changes through the length of a task's turns or through their rate.
    if (!SlowdownTest{significance_}.find(turns[is_more ? 0 : 1], turns[is_more ? 1 : 0]) &&
        !differs_in_rate(turns[0], turns[1])) {
      return;
    }
    if (from > 0) change.relative = change.effect / from;
    changes_.push_back(std::move(change));
  }

  // Triggers are rare, and snapshots give them no rate. So only one that is new or gone is shown,
  // and before all else.
  void compare_triggers() {
    absl::btree_map<std::string_view, Pair<std::uint64_t>> counts;
    for (const std::size_t side : {0U, 1U}) {
      for (const TriggerStats& row : profiles_[side]->triggers.by_name()) {
        counts[profiles_[side]->catalog.name(row.id)][side] = row.count;
      }
    }
    std::vector<Change> found;
    for (const auto& [name, sides] : counts) {
      if (sides[0] > 0 && sides[1] > 0) continue;
      found.push_back({sides[0] == 0 ? kNew : kGone, "trigger", std::string(name), "count",
                       Unit::kCount, sides[0], sides[1]});
    }
    changes_.insert(changes_.begin(), found.begin(), found.end());
  }

  Pair<const Profile*> profiles_;
  absl::btree_map<std::pair<Measure, std::string>, Pair<Series>> series_;
  absl::btree_map<std::string, Pair<Tasks>> tasks_;
  Pair<std::set<std::string>> uncontended_;
  double significance_ = SlowdownTest().significance;
  std::vector<Change> changes_;
  std::uint64_t compared_ = 0;
  /// How many waits to run the two traces have together.
  std::uint64_t waits_ = 0;
};

}  // namespace

Changes find_changes(const Profile& before, const Profile& after) {
  if (before.catalog.counts_instructions != after.catalog.counts_instructions) {
    throw Error("one trace counts instructions and the other has times, so they do not compare");
  }
  return Comparer(before, after).run();
}

}  // namespace ticktrail
