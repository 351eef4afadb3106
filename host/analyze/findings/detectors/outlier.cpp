// A zone, interrupt, flow, chain or response takes far longer than it usually does.
#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <utility>

#include "analyze/explain/short_name.h"
#include "analyze/findings/detector.h"

namespace ticktrail {
namespace {

// Fewer instances do not show what is usual.
constexpr std::uint64_t kLeastCount = 20;
// A task or an interrupt that has run so often is part of the system's routine.
constexpr std::uint64_t kRoutineCount = 10;
// A few interrupts, or a cold cache, take this long.
constexpr Nanos kLeastExtra = 50'000;

/// The long end of what is usual.
Nanos usual_of(const Distribution& times) {
  return times.percentile(times.count() < 100 ? 0.9 : 0.95);
}

/// The least duration that lies far beyond the usual spread, and is `factor` times the usual.
Nanos fence_of(const Distribution& times, double factor) {
  const auto usual = static_cast<double>(usual_of(times));
  const auto median = static_cast<double>(std::max<Nanos>(times.percentile(0.5), 1));
  // Timings are skewed, so the spread is measured as a ratio...
  double fence = usual * std::pow(usual / median, 3);
  // ...but a wide spread does not excuse instances that stand well apart from all the others.
  double previous = usual;
  for (const Distribution::Bucket& bucket : times.buckets()) {
    const auto value = static_cast<double>(bucket.value);
    if (value >= 3 * previous && value >= usual + 10 * (usual - median)) {
      fence = std::min(fence, value * 0.98);
    }
    previous = std::max(previous, value);
  }
  fence = std::max({fence, usual * factor, usual + kLeastExtra});
  return static_cast<Nanos>(std::min(fence, static_cast<double>(kMaxTime)));
}

/// The most that it takes, outliers aside; 0 if it is too rare to have a routine.
Nanos routine_of(const Distribution& times) {
  if (times.count() < kRoutineCount) return 0;
  return times.max() < fence_of(times, 2) ? times.max() : usual_of(times);
}

class Outliers final : public Detector {
 public:
  using Detector::Detector;

  Findings conclude(const Words& words) const override {
    Search search{words};
    for (const SpanStats& row : profile.interrupts)
      accumulate(search.routine, routine_of(row.durations));
    Nanos longest_hold = 0;
    for (const LockStats& lock : profile.locks) {
      if (lock.contended > 0) longest_hold = std::max(longest_hold, routine_of(lock.holds));
    }
    accumulate(search.routine, longest_hold);
    for (const TaskStats& task : profile.tasks) {
      if (const Nanos work = routine_of(task.work); work > 0)
        search.work.emplace_back(task.id, work);
    }
    // The innermost comes first, so a name that is open many times, for want of ends, has its
    // latest.
    for (const Span& span : profile.ending.spans) {
      if (is_on_stack(span.kind))
        search.open.try_emplace(profile.catalog.sites()[span.subject].name, instance_of(span));
    }

    // A task's response and a chain that ends in it may be one delay. The wider view tells it.
    for (const SpanStats& flow : profile.flows) add_flow(search, flow);
    for (const ChainStats& chain : profile.chains) {
      if (chain.chain.tasks.size() > 1) add_chain(search, chain);
    }
    for (const TaskStats& task : profile.tasks) add_task(search, task);
    const std::set<TaskId> real_time = real_time_threads(profile.catalog);
    for (const TaskId thread : real_time) add_real_time_wait(search, thread, real_time);
    for (const ChainStats& chain : profile.chains) {
      if (chain.chain.tasks.size() == 1) add_chain(search, chain);
    }
    for (const SpanStats& zone : profile.zones) add_zone(search, zone);
    for (const SpanStats& interrupt : profile.interrupts) add_interrupt(search, interrupt);
    return std::move(search.findings);
  }

 private:
  struct Search {
    const Words& words;
    /// What handlers and held locks routinely take, and what each task routinely does when woken.
    Nanos routine = 0;
    std::vector<std::pair<TaskId, Nanos>> work;
    absl::flat_hash_map<TaskId, Nanos> interference;
    /// The zones and handlers that the trace ends in.
    absl::flat_hash_map<NameId, Instance> open;
    Findings findings;
  };
  /// Something that recurs.
  struct Series {
    const SpanTimes& times;
    std::string subject;
    /// `The chain A > b took`.
    std::string opening;
    Nanos period = 0;
    /// It is an end-to-end latency, which is what a system's deadlines are set on.
    bool is_end_to_end = false;
  };

  /// How long the task is delayed if all that routinely can get in its way does so at once.
  Nanos interference(Search& search, TaskId victim) const {
    const auto [entry, added] = search.interference.try_emplace(victim, search.routine);
    Nanos& total = entry->second;
    if (!added) return total;
    const auto contender = [&](TaskId task) {
      return PriorityOrder::Contender{task, profile.catalog.tasks()[task].priority};
    };
    for (const auto& [task, work] : search.work) {
      const bool yields =
          victim != kNone &&
          (task == victim || scheduler.order().outranks(contender(victim), contender(task)));
      if (!yields) accumulate(total, work);
    }
    const TaskStats* stats = victim == kNone ? nullptr : profile.tasks.find(victim);
    if (stats != nullptr && stats->latencies.count() >= kLeastCount) {
      total = std::max(total, usual_of(stats->latencies));
    }
    return total;
  }

  /// The least outlier among instances that others may have delayed. Routine delays count only if
  /// they take a good part of the period.
  Nanos delay_fence(Search& search, const Series& series, std::span<const TaskId> tasks) const {
    Nanos routine = 0;
    for (const TaskId task : tasks) routine = std::max(routine, interference(search, task));
    const Nanos usual = std::min(usual_of(series.times), kMaxTime);
    return std::min(std::max(fence_of(series.times, 1.5), usual + std::min(routine, kMaxTime)),
                    std::max(fence_of(series.times, 2), usual + series.period / 4));
  }

  static std::optional<Instance> open_at_end(const Search& search, NameId name) {
    const auto open = search.open.find(name);
    return open == search.open.end() ? std::nullopt : std::optional(open->second);
  }

  static bool has_enough(const SpanTimes& times) { return times.count() >= kLeastCount; }

  /// Adds the worst instance if it reaches the fence.
  static bool add(Search& search, const Series& series, Nanos fence,
                  const std::optional<Instance>& unfinished = {}) {
    const SpanTimes& times = series.times;
    const bool hangs = unfinished && unfinished->duration > times.max();
    const Instance worst = hangs ? *unfinished : times.worst();
    const Nanos length = hangs ? worst.duration : times.max();
    if (length < fence) return false;
    const Words& words = search.words;
    const Nanos median = times.percentile(0.5);
    const std::uint64_t count =
        std::max<std::uint64_t>(times.count_between(fence, kMaxTime) + (hangs ? 1 : 0), 1);
    search.findings.push_back(
        {.subject = series.subject,
         .count = count,
         .time = worst.begin,
         .harm = share(length - median, series.period) * (series.is_end_to_end ? 2 : 1),
         .text = fmt::format(
             "{} {}{}, against a usual {}; {} of {} took far too long.", series.opening,
             words.duration(length), hangs ? " and had not ended when the trace did" : "",
             words.duration(median), grouped(count), grouped(times.count() + (hangs ? 1 : 0))),
         .instance = worst,
         .typical = times.typical()});
    Finding& finding = search.findings.back();
    if (!worst.place.in_handler && worst.place.task != kNone) finding.tasks = {worst.place.task};
    // Whatever let the messages pile up is the likelier cause, and is to come first.
    if (worst.messages > 1) {
      finding.harm = share(std::max<Nanos>(length / worst.messages - median, 0), series.period);
      finding.text += fmt::format(" It worked off a backlog of {} messages.", worst.messages);
    }
    return true;
  }

  static bool is_told(const Search& search, const Instance& instance) {
    return std::ranges::any_of(search.findings, [&](const Finding& finding) {
      return finding.instance && finding.instance->place.task == instance.place.task &&
             finding.instance->overlaps(instance);
    });
  }

  Nanos mean_period(const SpanTimes& times) const {
    return (profile.duration() - profile.totals.missing) / static_cast<Nanos>(times.count());
  }

  /// The tasks that the work passes through.
  static std::vector<TaskId> tasks_of(const Instance& instance) {
    std::vector<TaskId> tasks{instance.place.task};
    for (const Leg& leg : instance.legs) {
      if (!leg.is_handler) tasks.push_back(leg.id);
    }
    return tasks;
  }

  void add_flow(Search& search, const SpanStats& flow) const {
    if (!has_enough(flow.durations)) return;
    const std::string name(profile.catalog.name(flow.id));
    const Series series{flow.durations, name, fmt::format("The flow {} took", name),
                        mean_period(flow.durations), true};
    // One that never ends may be a sample that was dropped on purpose, so it is not judged.
    add(search, series, delay_fence(search, series, tasks_of(flow.durations.worst())));
  }

  void add_chain(Search& search, const ChainStats& stats) const {
    const SpanTimes& times = stats.durations;
    const std::vector<TaskId>& tasks = stats.chain.tasks;
    if (!has_enough(times) || !stats.ends_here() || is_housekeeping(tasks.back())) return;
    if (tasks.size() == 1 && is_told(search, times.worst())) return;
    const Series series{
        times, stats.chain.name(profile.catalog),
        fmt::format("The chain {} took", stats.chain.describe(profile.catalog, search.words)),
        mean_period(times), true};
    add(search, series, delay_fence(search, series, tasks), times.unfinished());
  }

  void add_task(Search& search, const TaskStats& task) const {
    if (!has_enough(task.responses) || is_housekeeping(task.id)) return;
    const std::string subject = search.words.task(task.id);
    const std::string name = search.words.distinct_task(task.id);
    const Nanos period = period_of(task.id);
    if (add(search, {task.work, subject, fmt::format("Once woken, {} ran for", name), period},
            fence_of(task.work, 2))) {
      return;
    }
    const Series series{task.responses, subject, fmt::format("The response of {} took", name),
                        period};
    const std::optional<Instance> unfinished = task.responses.unfinished();
    const bool hangs = unfinished && unfinished->duration > task.responses.max();
    if (is_told(search, hangs ? *unfinished : task.responses.worst())) return;
    add(search, series, delay_fence(search, series, {&task.id, 1}), unfinished);
  }

  CoreId main_core(TaskId task) const {
    const auto& runs = profile.tasks.find(task)->run_by_core;
    return runs.empty() ? kNoCore
                        : std::ranges::max(runs, {}, &std::pair<CoreId, Nanos>::second).first;
  }

  /// A real-time thread is meant to wait only for those above it, so a wide spread is no excuse.
  void add_real_time_wait(Search& search, TaskId id, const std::set<TaskId>& real_time) const {
    const TaskStats* task = profile.tasks.find(id);
    if (task == nullptr || task->responses.count() < kLeastCount || !task->has_latencies()) return;
    const std::vector<Task>& tasks = profile.catalog.tasks();
    Nanos routine = 0;
    for (const auto& [other, work] : search.work) {
      if (other != id && real_time.contains(other) && tasks[other].priority <= tasks[id].priority &&
          main_core(other) == main_core(id)) {
        accumulate(routine, work);
      }
    }
    const Distribution& waits = task->latencies;
    const Nanos median = waits.percentile(0.5);
    const Nanos fence =
        std::min(routine, kMaxTime) +
        std::max({10 * std::min(median, kMaxTime / 10), period_of(id) / 4, kLeastExtra});
    const Instance worst{
        .begin = waits.max_at(), .duration = waits.max(), .place = {id}, .has_late_timer = true};
    if (worst.duration < fence || is_told(search, worst)) return;
    const Words& words = search.words;
    const std::uint64_t count = std::max<std::uint64_t>(waits.count_between(fence, kMaxTime), 1);
    search.findings.push_back(
        {.subject = words.task(id),
         .count = count,
         .time = worst.begin,
         .harm = share(worst.duration - median, period_of(id)),
         .text = fmt::format("The real-time thread {} waited {} to run, against a usual {}.{}",
                             words.distinct_task(id), words.duration(worst.duration),
                             words.duration(median), recurrence(count)),
         .tasks = {id},
         .instance = worst});
  }

  void add_zone(Search& search, const SpanStats& zone) const {
    const SpanTimes& times = zone.durations;
    // A system call takes as long as what it waits for.
    if (!has_enough(times) || zone.is_syscall) return;
    const Instance worst = times.worst();
    const bool is_async = !worst.legs.empty();
    const std::string name(profile.catalog.name(zone.id));
    // A zone in a loop recurs far more often than its task's work is due.
    const bool in_task = !is_async && !worst.place.in_handler;
    const Series series{times, name, brief(name) + " took",
                        std::max(mean_period(times), in_task ? period_of(worst.place.task) : 0),
                        is_async};
    const Nanos own = fence_of(times, 2);
    const bool ran_long = !is_async && times.worst_cpu() >= own;
    add(search, series, ran_long ? own : delay_fence(search, series, tasks_of(worst)),
        open_at_end(search, zone.id));
  }

  void add_interrupt(Search& search, const SpanStats& interrupt) const {
    const SpanTimes& times = interrupt.durations;
    if (!has_enough(times) || is_housekeeping_interrupt(interrupt.id)) return;
    const std::string name(profile.catalog.name(interrupt.id));
    // What a nested handler took is that handler's own matter.
    const Nanos fence = fence_of(times, 2);
    const Series series{times, name, fmt::format("Interrupt {} took", name), mean_period(times)};
    add(search, series, times.worst_cpu() >= fence ? fence : std::max(fence, times.max() + 1),
        open_at_end(search, interrupt.id));
  }
};

}  // namespace

std::unique_ptr<Detector> detect_outliers(const Observations& observations) {
  return std::make_unique<Outliers>(observations);
}

}  // namespace ticktrail
