#include "analyze/check/metrics.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "analyze/measure/loads.h"
#include "analyze/measure/losses.h"
#include "model/text.h"

namespace ticktrail {
namespace {

using MetricList = std::vector<Metric>;

Metric load_metric(std::string_view key, const Load& load) {
  return {.key = key, .value = load.min, .unseen = load.max - load.min};
}

MetricList time_metrics(const SpanTimes& times) {
  if (times.count() == 0) return {};
  return {{"max", times.max(), times.worst()},
          {"p99", times.percentile(0.99), times.worst()},
          {"p50", times.percentile(0.5), times.worst()},
          {"mean", Nanos{std::llround(times.mean())}, times.worst()},
          {"min", times.min()},
          {"min_count", times.count()},
          {"max_count", times.count()}};
}

/// What is known of the figures, with an instance that never ended beside the whole ones.
MetricList lower_bounds(const Distribution& whole, const Instance& open) {
  const double mean = (static_cast<double>(whole.total()) + static_cast<double>(open.duration)) /
                      static_cast<double>(whole.count() + 1);
  MetricList metrics{{"max", open.duration, open}, {"mean", Nanos{std::llround(mean)}, open}};
  // Of fewer than 100 instances, the longest is the 99th percentile.
  if (whole.count() + 1 < 100) metrics.push_back({"p99", open.duration, open});
  return metrics;
}

class SubjectVisitor {
 public:
  SubjectVisitor(const Diagnosis& diagnosis, const std::function<void(const BudgetSubject&)>& visit,
                 const std::set<std::string>& accepted)
      : diagnosis_(diagnosis), profile_(diagnosis.profile()), visit_(visit), accepted_(accepted) {}

  void run() {
    spans("zone", profile_.zones);
    spans("irq", profile_.interrupts);
    spans("irq", profile_.soft_interrupts);
    for (const ChainStats& row : profile_.chains) {
      end_to_end("chain", row.chain.name(profile_.catalog),
                 row.is_regular() ? row.durations.total() : -1, row.durations);
    }
    for (const SpanStats& row : profile_.flows) {
      end_to_end("flow", profile_.catalog.name(row.id), row.durations.total(), row.durations);
    }
    for (const TaskStats& task : profile_.tasks) {
      const bool idle = profile_.catalog.tasks()[task.id].idle;
      add("task", words_.task(task.id), idle ? -1 : task.run, [&] { return metrics_of(task); });
    }
    locks();
    other_objects();
    unfinished();
    for (const CoreStats& core : profile_.cores) {
      const auto id = static_cast<CoreId>(core.id);
      add("core", std::to_string(profile_.catalog.cores()[id].id), 0, [&] {
        const Load load = loads_.of_core(id);
        return load.seen ? MetricList{load_metric("max_load", load)} : MetricList();
      });
    }
    add("findings", "", 0, [&] { return findings(); });
    add("triggers", "", -1, [&] {
      return MetricList{{"max_count", profile_.triggers.count() + profile_.triggers.missed()}};
    });
    add("trace", "", -1, [&] { return losses(); });
  }

 private:
  void add(std::string_view section, std::string_view name, Nanos weight,
           std::function<MetricList()> metrics) {
    visit_({section, valid_utf8(name), static_cast<double>(weight), std::move(metrics)});
  }

  void spans(std::string_view section, const Rows<SpanStats>& rows) {
    for (const SpanStats& row : rows) {
      add(section, profile_.catalog.name(row.id), row.durations.total(), [&] {
        MetricList metrics = time_metrics(row.durations);
        metrics.push_back(load_metric("max_cpu", loads_.of_spans(row)));
        return metrics;
      });
    }
  }

  void end_to_end(std::string_view section, std::string_view name, Nanos weight,
                  const SpanTimes& times) {
    add(section, name, weight, [&] {
      MetricList metrics = time_metrics(times);
      if (const std::optional<Instance> open = times.unfinished()) {
        std::ranges::move(lower_bounds(times, *open), std::back_inserter(metrics));
      }
      return metrics;
    });
  }

  MetricList metrics_of(const TaskStats& task) const {
    MetricList metrics;
    if (task.has_latencies()) {
      const Distribution& latencies = task.latencies;
      const Instance worst{.begin = latencies.max_at(),
                           .duration = latencies.max(),
                           .place = {task.id},
                           .has_late_timer = true};
      metrics = {{"max_latency", latencies.max(), worst},
                 {"p99_latency", latencies.percentile(0.99), worst}};
    }
    if (const SpanTimes& responses = task.responses; responses.count() > 0) {
      metrics.push_back({"max_response", responses.max(), responses.worst()});
      metrics.push_back({"p99_response", responses.percentile(0.99), responses.worst()});
    }
    if (const std::optional<Instance> open = task.responses.unfinished()) {
      metrics.push_back({"max_response", open->duration, open});
    }
    if (const Load load = loads_.of_task(task); load.seen && task.runs > 0) {
      metrics.push_back(load_metric("max_cpu", load));
    }
    if (task.stack_headroom != kUnstated) {
      metrics.push_back({"min_stack", task.stack_headroom, {}, task.stack_headroom_at});
    }
    return metrics;
  }

  void locks() {
    for (const LockStats& lock : profile_.locks) {
      add("lock", words_.object(lock.id), lock.holds.total(), [&] {
        MetricList metrics{{"max_contended", lock.contended}};
        if (lock.waits.count() > 0) {
          metrics.push_back({"max_wait", lock.waits.max(), lock.waits.worst()});
        } else if (lock.contended == 0) {
          metrics.push_back({"max_wait", Nanos{0}});
        }
        if (lock.holds.count() > 0) {
          metrics.push_back({"max_hold", lock.holds.max(), lock.holds.worst()});
        }
        return metrics;
      });
    }
  }

  void other_objects() {
    for (const QueueStats& queue : profile_.queues) {
      add("queue", words_.object(queue.id), -1, [&] {
        MetricList metrics{{"max_failed_sends", queue.failed_sends}};
        if (queue.failed_sends > 0) metrics.back().time = queue.first_failed_send_at;
        if (queue.peak != kUnstated) {
          metrics.push_back({"max_level", queue.peak, {}, queue.peak_at});
        }
        return metrics;
      });
    }
    for (const HeapStats& heap : profile_.heaps.stats()) {
      add("heap", words_.object(heap.id), heap.peak, [&] {
        Metric peak{"max_bytes", heap.peak};
        if (!profile_.heaps.blocks().is_whole(heap.id)) {
          peak.doubt = "the trace lacks some of this heap's allocations";
        }
        return MetricList{peak};
      });
    }
    for (const CounterStats& counter : profile_.counters) {
      add("counter", profile_.catalog.name(counter.id), -1, [&] {
        if (counter.numbers == 0) return MetricList();
        return MetricList{{"min", counter.min, {}, counter.min_at},
                          {"max", counter.max, {}, counter.max_at}};
      });
    }
  }

  // What hangs until a gap or the end of the trace has no duration, but may be over its limit.
  void unfinished() {
    for (const auto& entry : profile_.unfinished) {
      const Span& span = entry.second;
      if (span.kind == SpanKind::kState) continue;
      const char* section = is_zone(span.kind) ? "zone" : is_interrupt(span.kind) ? "irq" : "lock";
      add(section, words_.span(span), -1, [&] { return metrics_of(span); });
    }
    for (const StateChange& task : profile_.ending.tasks) {
      if (!waits_to_run(task.from)) continue;
      add("task", words_.task(task.task), -1, [&] {
        return MetricList{{"max_latency", task.time - task.since + task.late, instance_of(task)}};
      });
    }
  }

  MetricList metrics_of(const Span& open) const {
    const Instance instance = instance_of(open);
    if (open.kind == SpanKind::kLockWait) return {{"max_wait", open.duration, instance}};
    if (open.kind == SpanKind::kLockHold) return {{"max_hold", open.duration, instance}};
    const SpanStats* row =
        profile_.rows_of(open.kind).find(profile_.catalog.sites()[open.subject].name);
    return row != nullptr ? lower_bounds(row->durations, instance) : lower_bounds({}, instance);
  }

  MetricList findings() const {
    MetricList metrics{{"any"}};
    for (const FindingKind& kind : finding_kinds()) metrics.push_back({kind.name});
    for (Metric& metric : metrics) {
      metric.value =
          std::uint64_t{counted_findings(diagnosis_.findings(), metric.key, accepted_).size()};
    }
    return metrics;
  }

  MetricList losses() const {
    const Losses losses(profile_);
    MetricList metrics;
    if (losses.has_known_length) metrics.push_back({"min_coverage", profile_.coverage()});
    if (losses.has_known_count) metrics.push_back({"max_lost_events", profile_.totals.lost_events});
    return metrics;
  }

  const Diagnosis& diagnosis_;
  const Profile& profile_;
  const Words words_ = profile_.words();
  const Loads loads_{profile_};
  const std::function<void(const BudgetSubject&)>& visit_;
  const std::set<std::string>& accepted_;
};

void combine(Metric& worst, const Metric& other, double most_unseen) {
  const std::string_view doubt = worst.doubt.empty() ? other.doubt : worst.doubt;
  if (other.key == "max_cpu") {
    worst.value = as_double(worst.value) + as_double(other.value);
    // They cannot all have run in the same missing time.
    worst.unseen =
        std::max({std::min(worst.unseen + other.unseen, most_unseen), worst.unseen, other.unseen});
  } else if (other.key.ends_with("_count") || other.key == "max_contended" ||
             other.key == "max_failed_sends") {
    worst.value = std::get<std::uint64_t>(worst.value) + std::get<std::uint64_t>(other.value);
  } else if (is_worse(other.key, other.safe_value(), worst.safe_value())) {
    worst = other;
  }
  worst.doubt = doubt;
}

}  // namespace

void for_each_subject(const Diagnosis& diagnosis,
                      const std::function<void(const BudgetSubject&)>& visit,
                      const std::set<std::string>& accepted) {
  SubjectVisitor(diagnosis, visit, accepted).run();
}

std::vector<const Finding*> counted_findings(const Findings& findings, std::string_view key,
                                             const std::set<std::string>& accepted) {
  const auto is_accepted = [&](const Finding& finding) {
    return accepted.contains(valid_utf8(finding.name()));
  };
  std::vector<const Finding*> counted;
  for (const Finding& finding : findings) {
    if (is_accepted(finding) || (finding.symptom_of && is_accepted(findings[*finding.symptom_of])))
      continue;
    const bool is_cause = finding.impact != Impact::kTrace && !finding.symptom_of;
    if (key == finding.kind || (key == "any" && is_cause)) counted.push_back(&finding);
  }
  return counted;
}

std::map<SubjectName, Metrics> collect_metrics(const Diagnosis& diagnosis,
                                               const std::set<SubjectName>& wanted,
                                               const std::set<std::string>& accepted) {
  const double most_unseen = Loads(diagnosis.profile()).unseen();
  std::map<SubjectName, Metrics> found;
  for_each_subject(
      diagnosis,
      [&](const BudgetSubject& subject) {
        const SubjectName name{subject.section, subject.name};
        if (!wanted.contains(name)) return;
        Metrics& metrics = found[name];
        for (const Metric& metric : subject.metrics()) {
          const auto [entry, added] = metrics.try_emplace(metric.key, CombinedMetric{metric});
          entry->second.has_whole |= !metric.instance || !metric.instance->unfinished;
          if (!added) combine(entry->second.worst, metric, most_unseen);
        }
      },
      accepted);
  return found;
}

}  // namespace ticktrail
