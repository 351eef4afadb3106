#pragma once

#include <absl/container/inlined_vector.h>

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "analyze/measure/chain_tracker.h"
#include "analyze/measure/distribution.h"
#include "analyze/measure/flow_tracker.h"
#include "analyze/measure/heaps.h"
#include "analyze/measure/kinds.h"
#include "analyze/measure/number.h"
#include "analyze/measure/rows.h"
#include "analyze/measure/sample_counts.h"
#include "analyze/measure/span_times.h"
#include "analyze/measure/triggers.h"
#include "analyze/measure/words.h"
#include "model/catalog.h"
#include "timeline/observer.h"

namespace ticktrail {

/// The whole spans of one name.
struct SpanStats {
  NameId id = 0;
  bool is_syscall = false;
  SpanTimes durations;
  Nanos self = 0;
  Nanos cpu = 0;

  void add(const Span& span) {
    durations.add(span);
    accumulate(self, span.self);
    accumulate(cpu, span.cpu);
  }
};

struct ChainStats {
  ChainId id = 0;
  Chain chain;
  SpanTimes durations;
  /// How often its last task passed the work on.
  std::uint64_t passed_on = 0;

  /// False for what is only ever the start of longer chains.
  bool ends_here() const { return passed_on < durations.count(); }
  /// It is no coincidence of one run, so another run should have it too.
  bool is_regular() const { return ends_here() && durations.count() >= 10; }
};

struct TaskStats {
  TaskId id = kNone;
  Nanos run = 0;
  Nanos ready = 0;
  Nanos blocked = 0;
  std::uint64_t runs = 0;
  std::uint64_t preemptions = 0;
  /// Of being ready or preempted, and of running.
  Distribution latencies, turns;
  /// From a wake-up to the next wait for anything but a lock, and the time on a core in each.
  SpanTimes responses, work;
  bool was_seen_to_wake = false;
  bool has_woken_unseen = false;
  absl::InlinedVector<std::pair<CoreId, Nanos>, 1> run_by_core;
  std::int64_t stack_headroom = kUnstated;  ///< The least.
  Nanos stack_headroom_at = 0;
  ObjectId awaited = kNone;

  /// It blocks and runs again, and the trace never says when it became ready.
  bool lacks_wakeups() const { return has_woken_unseen && !was_seen_to_wake; }
  bool has_latencies() const { return latencies.count() > 0 && !lacks_wakeups(); }
};

struct CoreStats {
  std::uint32_t id = 0;
  Nanos interrupted = 0;
  Nanos in_gaps = 0;  ///< That are of this core alone.
  /// When it first became known what the core runs, and the task that was found on it.
  Nanos first_seen_at = kUnstated;
  TaskId first_task = kNone;
};

struct LockStats {
  ObjectId id = kNone;
  std::uint64_t acquired = 0;
  std::uint64_t contended = 0;
  std::uint64_t abandoned = 0;
  SpanTimes waits;
  SpanTimes holds;
};

struct QueueStats {
  ObjectId id = kNone;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  std::uint64_t failed_sends = 0;
  std::uint64_t failed_receives = 0;
  Nanos first_failed_send_at = 0;
  std::int64_t peak = kUnstated;
  Nanos peak_at = 0;
};

struct CounterStats {
  NameId id = 0;
  std::uint64_t count = 0;
  /// The samples that are numbers, not NaN. The extremes are of these.
  std::uint64_t numbers = 0;
  Number min, max, last;
  Nanos min_at = 0;
  Nanos max_at = 0;
};

/// A counter's value.
Number number_of(const Event& event);

struct MarkStats {
  NameId id = 0;
  SiteId site = 0;  ///< Of the first.
  std::uint64_t count = 0;
  Nanos first_at = 0;
  Nanos last_at = 0;
};

struct StateStats {
  std::uint32_t id = 0;
  NameId machine = 0;
  NameId state = 0;
  std::uint64_t entered = 0;
  Distribution stays;
};

struct GapStats {
  std::uint32_t id = 0;  ///< The GapCause.
  std::uint64_t lost_events = 0;
  /// The gaps that do not say how many events they hide.
  std::uint64_t uncounted = 0;
  Nanos first_at = 0;
  Distribution lengths;
};

struct LogLine {
  Nanos time = 0;
  SiteId site = kNone;
  std::string text;
};

/// How things stood at the last event.
struct Ending {
  std::vector<CoreChange> cores;   ///< `previous` was running.
  std::vector<StateChange> tasks;  ///< It was in `from`, waiting for `object`.
  std::vector<Span> spans;         ///< Innermost first.
  std::vector<LogLine> logs;
};

/// Every statistic of a trace, gathered in one pass. Times are the source's own.
class Profile final : public Observer, private ChainTracker::Listener {
 public:
  explicit Profile(Catalog& source)
      : catalog(source),
        heaps(source),
        triggers(source),
        chain_tracker_(source, *this),
        flow_tracker_(source, chain_tracker_) {}

  void on_start(Nanos start) override { origin = start; }
  void on_begin(const Span& span, Details /*details*/) override {
    if (is_call(span.kind)) return;
    chain_tracker_.on_begin(span);
    if (span.cut) return;
    if (span.kind == SpanKind::kLockWait) ++locks[span.subject].contended;
    if (span.kind == SpanKind::kState) ++state_of(span).entered;
  }
  void on_end(const Span& span, Details /*details*/) override {
    if (is_call(span.kind) && !span.cut && !span.continues) [[likely]] {
      SpanStats& zone = zones[name_of(span.subject)];
      zone.is_syscall = span.kind == SpanKind::kSyscall;
      zone.add(span);
    } else {
      end_other(span);
    }
  }
  void on_core(const CoreChange& change) override {
    if (CoreStats& core = cores[change.core]; core.first_seen_at == kUnstated) [[unlikely]] {
      core.first_seen_at = change.time;
      core.first_task = change.recorded ? change.previous : change.next;
    }
    if (ended_) ending.cores.push_back(change);
  }
  void on_state(const StateChange& change) override;
  void on_point(const Event& event, const Actor& actor, Details details) override;
  void on_initial_state(const Event& event, const Actor& /*actor*/, Details details) override {
    heaps.on_initial_state(event, details);
    if (event.kind == Kind::kNextObject) chain_tracker_.on_new_object(event.subject);
  }
  void on_gap(const Gap& gap) override;
  void on_last_event() override {
    ended_ = true;
    chain_tracker_.on_last_event();
  }
  void on_finish(const Totals& finished) override;

  Words words() const { return {catalog, origin}; }
  /// Without the time between snapshots.
  Nanos duration() const { return totals.end - totals.begin - totals.between_snapshots; }
  /// The share of the time with nothing missing.
  double coverage() const;
  Nanos covered(CoreId core) const { return duration() - totals.cores[core].missing; }
  /// For a zone or an interrupt.
  const Rows<SpanStats>& rows_of(SpanKind kind) const {
    return is_zone(kind) ? zones : kind == SpanKind::kInterrupt ? interrupts : soft_interrupts;
  }

  Catalog& catalog;
  Nanos origin = 0;
  Totals totals;
  Rows<SpanStats> zones, interrupts, soft_interrupts;
  /// Only `durations` is filled in.
  Rows<SpanStats> flows;
  Rows<ChainStats> chains;
  Rows<TaskStats> tasks;
  Rows<CoreStats> cores;
  Rows<LockStats> locks;
  Rows<QueueStats> queues;
  Rows<CounterStats> counters;
  Rows<MarkStats> marks;
  Rows<StateStats> states;
  Rows<GapStats> gaps;
  Heaps heaps;
  Triggers triggers;
  SampleCounts samples{catalog};
  Ending ending;
  /// The longest span of each kind and subject that a gap or the end of the trace cut off.
  std::map<std::pair<SpanKind, std::uint32_t>, Span> unfinished;
  /// The CPU time of the zones and interrupts that are cut, by name.
  absl::flat_hash_map<NameId, Nanos> cut_cpu;
  Nanos in_gaps_of_all_cores = 0;
  std::uint64_t cut_spans = 0;
  std::uint64_t log_lines = 0;
  /// The end of the last gap, or 0.
  Nanos whole_since = 0;
  /// The spans that the latest gap cut, innermost first.
  std::vector<Span> cut_by_gap;

 private:
  NameId name_of(SiteId site) const { return catalog.sites()[site].name; }
  StateStats& state_of(const Span& span);
  void on_response(const Instance& instance, Nanos cpu) override;
  void on_chain(ChainId id, const Instance& instance, bool goes_on) override;
  void end_other(const Span& span);
  void end_cut(const Span& span);
  void keep_unfinished(const Span& span);
  void count(const Event& event);
  void count_gap(const Gap& gap);
  void transfer(const Event& event);
  void log(const Event& event, Details details);

  ChainTracker chain_tracker_;
  FlowTracker flow_tracker_;
  absl::flat_hash_map<std::pair<NameId, NameId>, std::uint32_t> state_ids_;
  /// The last spans to be cut, all at one time. A gap is told after what it cuts.
  std::vector<Span> just_cut_;
  bool ended_ = false;
};

}  // namespace ticktrail
