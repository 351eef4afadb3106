#include "analyze/report/tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyze/measure/loads.h"
#include "analyze/measure/losses.h"
#include "analyze/report/trigger_tables.h"
#include "model/notes.h"

namespace ticktrail {
namespace {

using enum Unit;

Value when(bool known, Value value) { return known ? std::move(value) : Value(); }

/// A table of `rows`, the greatest weight first.
template <class Row, class Weigh, class Describe>
Table ranked(std::string_view key, std::string_view title, const Rows<Row>& rows, Weigh weigh,
             const Describe& describe) {
  std::vector<std::pair<std::int64_t, std::uint32_t>> order;
  for (const Row& row : rows) order.emplace_back(-static_cast<std::int64_t>(weigh(row)), row.id);
  std::sort(order.begin(), order.end());
  return make_table(key, title, std::move(order), [&rows, describe](const auto& entry) {
    return describe(*rows.find(entry.second));
  });
}

Value known(std::optional<double> share) { return share ? Value(*share) : Value(); }

/// How many tasks or objects a row stands for. People see it only if any row stands for several.
Record::value_type lifetimes(const Catalog& catalog, std::uint64_t count) {
  return {"lifetimes", catalog.has_note(NoteKind::kFoldedLifetimes) ? "lifetimes" : "",
          Unit::kCount, count};
}

/// People see one figure only where it is the whole truth.
void add_load(Record& record, std::size_t column, const Load& load, bool is_exact) {
  const bool has_range = load.seen && !is_exact;
  record.insert(record.begin() + static_cast<std::ptrdiff_t>(column),
                {{"load", is_exact ? "load" : "", kShare, load.seen ? Value(*load.seen) : Value()},
                 {"min_load", has_range ? "min load" : "", kShare, load.min},
                 {"max_load", has_range ? "max load" : "", kShare, load.max}});
}

bool has_interrupts(const Profile& profile) {
  return profile.interrupts.size() + profile.soft_interrupts.size() > 0;
}

Table cores(const Profile& profile, const Words& words) {
  const Catalog& catalog = profile.catalog;
  return ranked(
      "cores", "Cores", profile.cores,
      [&](const CoreStats& row) {
        const Core& core = catalog.cores()[row.id];
        return -(core.id % (Nanos{1} << 40) + (Nanos{core.device} << 41));
      },
      [&, loads = Loads(profile), losses = Losses(profile)](const CoreStats& row) {
        const auto core = static_cast<CoreId>(row.id);
        const Nanos covered = profile.covered(core);
        Record record{
            {"id", "", kNumber, catalog.cores()[core].id},
            {"name", "core", kText, words.core(core)},
            {"busy_ns", "busy", kDuration,
             when(loads.are_known(), profile.totals.cores[core].busy)},
            {"irq_ns", "in interrupts", kDuration, when(has_interrupts(profile), row.interrupted)},
            {"coverage", "coverage", kShare,
             known(losses.coverage(profile.duration() > 0 ? share(covered, profile.duration())
                                                          : profile.coverage())),
             kLessIsWorse}};
        add_load(record, 2, loads.of_core(core), loads.are_exact_for_cores());
        return record;
      });
}

Table tasks(const Profile& profile, const Words& words) {
  return ranked(
      "tasks", "Tasks", profile.tasks,
      [&](const TaskStats& row) { return profile.catalog.tasks()[row.id].idle ? -1 : row.run; },
      [&, loads = Loads(profile), losses = Losses(profile)](const TaskStats& row) {
        const Task& task = profile.catalog.tasks()[row.id];
        const Distribution& latencies = row.latencies;
        const Load load = loads.of_task(row);
        const bool scheduled = load.seen || row.run + row.ready + row.blocked > 0;
        const bool timed = row.has_latencies() && !task.idle;
        const Distribution& responses = row.responses;
        const bool responds = responses.count() > 0;
        Record record{
            {"name", "task", kText, words.task(row.id)},
            {"id", "id", kIdentity, when(task.lifetimes == 1, task.id)},
            {"priority", "prio", kNumber, stated(task.priority)},
            {"idle", "", kText, task.idle},
            {"coverage", profile.coverage() < 1 ? "coverage" : "", kShare,
             known(losses.coverage(loads.coverage(row))), kLessIsWorse},
            {"run_ns", "running", kDuration, when(scheduled, row.run)},
            {"ready_ns", "ready", kDuration, when(scheduled && !row.lacks_wakeups(), row.ready)},
            {"blocked_ns", "blocked", kDuration, when(scheduled, row.blocked)},
            {"runs", "runs", kCount, row.runs},
            {"preemptions", "", kCount, row.preemptions},
            {"p50_latency_ns", "", kDuration, when(timed, latencies.percentile(0.5))},
            {"p99_latency_ns", "", kDuration, when(timed, latencies.percentile(0.99))},
            {"max_latency_ns", "max latency", kDuration, when(timed, latencies.max())},
            {"max_latency_at_ns", "", kMoment, when(timed, words.since_start(latencies.max_at()))},
            {"p50_response_ns", "", kDuration, when(responds, responses.percentile(0.5))},
            {"p99_response_ns", "", kDuration, when(responds, responses.percentile(0.99))},
            {"max_response_ns", "max response", kDuration, when(responds, responses.max())},
            {"max_response_at_ns", "", kMoment,
             when(responds, words.since_start(responses.max_at()))},
            {"stack_headroom", "stack left", kCount, stated(row.stack_headroom), kLessIsWorse},
            lifetimes(profile.catalog, task.lifetimes)};
        add_load(record, 4, load, loads.are_exact());
        return record;
      });
}

Table spans(std::string_view key, std::string_view title, const Rows<SpanStats>& rows,
            const Profile& profile, const Words& words) {
  const bool zones = &rows == &profile.zones;
  const bool flows = &rows == &profile.flows;
  return ranked(
      key, title, rows, [](const SpanStats& row) { return row.durations.total(); },
      [&, zones, flows](const SpanStats& row) {
        const Distribution& durations = row.durations;
        const bool any = durations.count() > 0;
        return Record{
            {"name", "name", kText, std::string(profile.catalog.name(row.id))},
            {"count", "count", kCount, durations.count()},
            {"total_ns", "total", kDuration, durations.total()},
            {"self_ns", zones ? "self" : "", kDuration, flows ? durations.total() : row.self},
            {"cpu_ns", zones ? "cpu" : "", kDuration, when(!flows, row.cpu)},
            {"min_ns", "min", kDuration, when(any, durations.min())},
            {"p50_ns", "p50", kDuration, when(any, durations.percentile(0.5))},
            {"p99_ns", "p99", kDuration, when(any, durations.percentile(0.99))},
            {"max_ns", "max", kDuration, when(any, durations.max())},
            {"max_at_ns", "", kMoment, when(any, words.since_start(durations.max_at()))}};
      });
}

Table chains(const Profile& profile, const Words& words) {
  std::vector<const ChainStats*> rows;
  for (const ChainStats& row : profile.chains) {
    if (row.ends_here()) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [](const ChainStats* row) { return row->durations.count(); });
  return make_table("chains", "Chains", std::move(rows), [&](const ChainStats* row) {
    const Distribution& durations = row->durations;
    std::vector<std::string> via;
    via.reserve(row->chain.tasks.size());
    for (const TaskId task : row->chain.tasks) via.push_back(words.task(task));
    via.pop_back();
    return Record{{"from", "from", kText, std::string(profile.catalog.name(row->chain.from))},
                  {"via", "via", kText, std::move(via)},
                  {"to", "to", kText, words.task(row->chain.tasks.back())},
                  {"count", "count", kCount, durations.count()},
                  {"p50_ns", "p50", kDuration, durations.percentile(0.5)},
                  {"p99_ns", "p99", kDuration, durations.percentile(0.99)},
                  {"max_ns", "max", kDuration, durations.max()},
                  {"max_at_ns", "", kMoment, words.since_start(durations.max_at())}};
  });
}

Table periodic(const Diagnosis& diagnosis) {
  std::vector<Periodic> rows = diagnosis.periodic();
  std::erase_if(rows, [](const Periodic& row) { return !row.is_strict; });
  return make_table("periodic", "Periodic", std::move(rows), [](const Periodic& row) {
    return Record{{"name", "name", kText, row.name},
                  {"kind", "kind", kText, std::string(row.task != kNone ? "task" : "irq")},
                  {"period_ns", "period", kDuration, row.period},
                  {"jitter_ns", "jitter", kDuration, row.jitter},
                  {"max_interval_ns", "longest", kDuration, row.beats->intervals.max()},
                  {"beats", "beats", kCount, row.beats->intervals.count()},
                  {"missed", "missed", kCount, row.missed}};
  });
}

Table locks(const Profile& profile, const Words& words) {
  return ranked(
      "locks", "Locks", profile.locks, [](const LockStats& row) { return row.waits.total(); },
      [&](const LockStats& row) {
        const bool has_waits = row.waits.count() > 0 || row.contended == 0;
        const bool has_holds = row.holds.count() > 0;
        return Record{{"name", "lock", kText, words.object(row.id)},
                      {"acquired", "acquired", kCount, row.acquired},
                      {"contended", "contended", kCount, row.contended},
                      {"abandoned", "gave up", kCount, row.abandoned},
                      {"wait_ns", "waited", kDuration, when(has_waits, row.waits.total())},
                      {"max_wait_ns", "max wait", kDuration, when(has_waits, row.waits.max())},
                      {"hold_ns", "held", kDuration, when(has_holds, row.holds.total())},
                      {"max_hold_ns", "max hold", kDuration, when(has_holds, row.holds.max())},
                      lifetimes(profile.catalog, profile.catalog.objects()[row.id].lifetimes)};
      });
}

Table queues(const Profile& profile, const Words& words) {
  return ranked(
      "queues", "Queues and semaphores", profile.queues,
      [](const QueueStats& row) { return row.sent + row.failed_sends; },
      [&](const QueueStats& row) {
        return Record{
            {"name", "name", kText, words.object(row.id)},
            {"sent", "sent", kCount, row.sent},
            {"received", "received", kCount, row.received},
            {"failed_sends", "failed sends", kCount, row.failed_sends},
            {"failed_receives", "failed receives", kCount, row.failed_receives},
            {"peak_level", "peak", kCount, stated(row.peak)},
            {"capacity", "capacity", kCount, stated(profile.catalog.objects()[row.id].capacity)},
            lifetimes(profile.catalog, profile.catalog.objects()[row.id].lifetimes)};
      });
}

Table counters(const Profile& profile) {
  return ranked(
      "counters", "Counters", profile.counters, [](const CounterStats& row) { return row.count; },
      [&](const CounterStats& row) {
        return Record{{"name", "counter", kText, std::string(profile.catalog.name(row.id))},
                      {"count", "count", kCount, row.count},
                      {"min", "min", kNumber, when(row.numbers > 0, value_of(row.min))},
                      {"max", "max", kNumber, when(row.numbers > 0, value_of(row.max))},
                      {"last", "last", kNumber, value_of(row.last)}};
      });
}

Table states(const Profile& profile) {
  return ranked(
      "states", "States", profile.states,
      [](const StateStats& row) { return -std::int64_t{row.machine}; },
      [&](const StateStats& row) {
        return Record{{"machine", "machine", kText, std::string(profile.catalog.name(row.machine))},
                      {"name", "state", kText, std::string(profile.catalog.name(row.state))},
                      {"count", "entered", kCount, row.entered},
                      {"total_ns", "total", kDuration, row.stays.total()},
                      {"max_ns", "max", kDuration, row.stays.max()}};
      });
}

Table marks(const Profile& profile, const Words& words) {
  // The user's own marks have a place in the source. They go before the kernel's operations.
  constexpr std::uint64_t kAboveAnyCount = std::uint64_t{1} << 60;
  const auto source_of = [&](const MarkStats& row) { return profile.catalog.sites()[row.site]; };
  return ranked(
      "marks", "Marks", profile.marks,
      [&](const MarkStats& row) {
        return row.count + (source_of(row).file != 0 ? kAboveAnyCount : 0);
      },
      [&, source_of](const MarkStats& row) {
        const Site site = source_of(row);
        const std::string_view file = profile.catalog.name(site.file);
        return Record{
            {"name", "mark", kText, std::string(profile.catalog.name(row.id))},
            {"count", "count", kCount, row.count},
            {"first_at_ns", "first", kMoment, words.since_start(row.first_at)},
            {"last_at_ns", "last", kMoment, words.since_start(row.last_at)},
            {"source", "source", kText,
             when(site.file != 0,
                  fmt::format("{}:{}", file.substr(file.find_last_of("/\\") + 1), site.line))}};
      });
}

Table heaps(const Profile& profile, const Words& words) {
  return ranked(
      "heaps", "Heaps", profile.heaps.stats(), [](const HeapStats& row) { return row.peak; },
      [&](const HeapStats& row) {
        const HeapBlocks& blocks = profile.heaps.blocks();
        const bool whole = blocks.is_whole(row.id);
        return Record{{"name", "heap", kText, words.object(row.id)},
                      {"allocations", "allocations", kCount, row.allocations},
                      {"frees", "frees", kCount, row.frees},
                      {"unmatched_frees", "", kCount, row.unmatched_frees},
                      {"failed", "failed", kCount, row.failed},
                      {"in_use_bytes", "bytes in use", kCount, when(whole, blocks.bytes(row.id))},
                      {"peak_bytes", "peak", kCount, when(whole, row.peak)},
                      {"least_peak_bytes", "peak, at least", kCount, when(!whole, row.peak)}};
      });
}

Table unfreed(const Profile& profile, const Words& words) {
  return make_table("unfreed", "Never freed", profile.heaps.unfreed(), [&](const Unfreed& row) {
    return Record{{"heap", "heap", kText, words.object(row.heap)},
                  {"task", "allocated by", kText, when(row.task != kNone, words.task(row.task))},
                  {"blocks", "blocks", kCount, std::uint64_t{row.times.size()}},
                  {"bytes", "bytes", kCount, row.bytes},
                  {"largest_bytes", "largest", kCount, row.largest},
                  {"first_at_ns", "first", kMoment, words.since_start(row.times.front())},
                  {"last_at_ns", "last", kMoment, words.since_start(row.times.back())}};
  });
}

Table gaps(const Profile& profile, const Words& words) {
  return ranked(
      "gaps", "Gaps", profile.gaps, [](const GapStats& row) { return row.lengths.total(); },
      [&](const GapStats& row) {
        return Record{{"cause", "cause", kText, std::string(name_of(GapCause(row.id)))},
                      {"count", "gaps", kCount, row.lengths.count()},
                      {"lost_events", "lost events", kCount, lost_events_of(row)},
                      {"total_ns", "total", kDuration, row.lengths.total()},
                      {"max_ns", "longest", kDuration, row.lengths.max()},
                      {"first_at_ns", "first", kMoment, words.since_start(row.first_at)}};
      });
}

Value owner_of(const Span& span, const Words& words) {
  if (span.owner_kind == LaneOwner::kCore) return words.core(static_cast<CoreId>(span.owner));
  return when(span.actor.task != kNone, words.task(span.actor.task));
}

}  // namespace

Value lost_events_of(const GapStats& gaps) {
  return when(gaps.lost_events > 0 || !is_loss(static_cast<GapCause>(gaps.id)), gaps.lost_events);
}

std::vector<Table> statistics_tables(const Diagnosis& diagnosis, const Words& words) {
  const Profile& profile = diagnosis.profile();
  return {triggers_table(profile.triggers, profile.catalog, words),
          snapshots_table(profile.triggers, profile.catalog, words),
          cores(profile, words),
          tasks(profile, words),
          spans("zones", "Zones", profile.zones, profile, words),
          spans("irqs", "Interrupts", profile.interrupts, profile, words),
          spans("softirqs", "Soft interrupts", profile.soft_interrupts, profile, words),
          chains(profile, words),
          spans("flows", "Flows", profile.flows, profile, words),
          periodic(diagnosis),
          locks(profile, words),
          queues(profile, words),
          counters(profile),
          states(profile),
          marks(profile, words),
          heaps(profile, words),
          unfreed(profile, words),
          gaps(profile, words)};
}

std::vector<Table> ending_tables(const Profile& profile, const Words& words) {
  const Ending& ending = profile.ending;
  // What happened last comes first.
  std::vector<Span> open(ending.spans.rbegin(), ending.spans.rend());
  std::ranges::stable_sort(open, {}, &Span::begin);
  std::ranges::reverse(open);
  std::vector<StateChange> waiting = ending.tasks;
  std::erase_if(waiting, [&](const StateChange& task) {
    const bool just_asleep = task.from == TaskState::kSleeping && task.object == kNone;
    return task.from == TaskState::kRunning || just_asleep ||
           profile.catalog.tasks()[task.task].idle;
  });
  std::ranges::stable_sort(waiting, std::greater(), &StateChange::since);
  return {make_table("running", "Running at the end", ending.cores,
                     [&](const CoreChange& core) {
                       return Record{{"core", "core", kText, words.core(core.core)},
                                     {"task", "task", kText, words.task(core.previous)}};
                     }),
          make_table("open", "Open at the end, innermost first", std::move(open),
                     [&](const Span& span) {
                       return Record{{"name", "name", kText, words.span(span)},
                                     {"kind", "kind", kText, std::string(name_of(span.kind))},
                                     {"owner", "in", kText, owner_of(span, words)},
                                     {"begin_ns", "since", kMoment, words.since_start(span.begin)},
                                     {"open_ns", "for", kDuration, span.end - span.begin}};
                     }),
          make_table("waiting", "Waiting at the end", std::move(waiting),
                     [&](const StateChange& task) {
                       return Record{{"task", "task", kText, words.task(task.task)},
                                     {"state", "state", kText, std::string(name_of(task.from))},
                                     {"object", "on", kText,
                                      when(task.object != kNone, words.object(task.object))},
                                     {"waited_ns", "for", kDuration, task.time - task.since}};
                     }),
          make_table("logs", "Last log lines", ending.logs, [&](const LogLine& line) {
            return Record{{"at_ns", "at", kMoment, words.since_start(line.time)},
                          {"text", "text", kText,
                           line.text.empty() && line.site != kNone
                               ? std::string(profile.catalog.site_name(line.site))
                               : line.text}};
          })};
}

}  // namespace ticktrail
