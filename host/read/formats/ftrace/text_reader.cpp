#include "read/formats/ftrace/text_reader.h"

#include <optional>

#include "model/error.h"
#include "model/notes.h"
#include "read/formats/ftrace/perf_samples.h"
#include "read/formats/ftrace/text_events.h"
#include "read/formats/ftrace/text_graph.h"
#include "read/formats/ftrace/text_latency.h"
#include "read/formats/ftrace/text_source.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

using Step = GraphStep::Type;

// The function graph's ` 0)  before-1  =>  after-2`.
bool parse_task_change(std::string_view text, Line& before, Line& after) {
  std::string_view first;
  skip_spaces(text);
  return take_number(text, before.origin.cpu) && take(text, ')') &&
         take_until(text, " => ", first) && first.find('|') == kNowhere &&
         parse_task(first, before) && parse_task(text, after);
}

// The kernel's `CPU:1 [LOST 5 EVENTS]` and trace-cmd's `CPU:1 [5 EVENTS DROPPED]`, either of them
// perhaps without the count.
bool parse_loss(std::string_view text, std::uint32_t& cpu, std::uint64_t& count) {
  std::string_view instance;
  if (!take_until(text, "CPU:", instance) || !take_number(text, cpu) || !take(text, " [")) {
    return false;
  }
  take(text, "LOST ");
  if (take_number(text, count)) skip_spaces(text);
  return text.starts_with("EVENTS");
}

bool is_from_proftool(const Line& line) {
  return line.origin.pid == 1 && trimmed(line.task_name) == "u-boot";
}

// Until December 2024, proftool stored microseconds where nanoseconds belong.
Nanos proftool_duration_scale(Input& input) {
  TextSource source(input);
  std::vector<Nanos> entries;
  Line line;
  GraphStep step;
  for (std::string_view text, name; source.next(text);) {
    if (!parse_event_line(text, line) || !take_until(line.body, ": ", name) ||
        !step.parse(trimmed(line.body))) {
      continue;
    }
    if (step.duration > 0 && step.duration % 1000 != 0) return 1000;
    if (step.type == Step::kEntry) entries.push_back(line.origin.time);
    if (step.type != Step::kExit || entries.empty()) continue;
    if (step.duration > 0) return line.origin.time - entries.back() > step.duration ? 1000 : 1;
    entries.pop_back();
  }
  return 1;
}

class TextReader final : public Reader {
 public:
  TextReader(Input& input, Catalog& catalog, std::unique_ptr<Input> owned = nullptr)
      : owned_(std::move(owned)),
        input_(input),
        catalog_(catalog),
        source_(input, &catalog),
        events_(catalog),
        text_events_(catalog, events_),
        graph_(catalog, events_),
        worst_case_(catalog, events_) {
    source_.put_in_order();
  }

  bool read(Batch& batch) override {
    for (; has_text_ || source_.next(text_); has_text_ = false) {
      // The frames of a stack trace belong to the event above them.
      has_text_ = batch.full() && (!frame() || batch.details_bytes() > 1 << 20);
      if (has_text_) return true;
      try {
        if (read_line(batch)) continue;
      } catch (const Error& error) {
        throw Error("line {}: {}", source_.number(), error.what());
      }
      if (unreadable_++ == 0) {
        first_unreadable_ =
            fmt::format("line {} was not understood: {}", source_.number(), text_.substr(0, 120));
      }
      weigh_unreadable();
    }
    samples_.finish(batch);
    graph_.catch_up(batch, {.time = kMaxTime, .cpu = kNone});
    worst_case_.finish(batch);
    events_.finish(batch);
    if (unreadable_ > 0) catalog_.note(NoteKind::kUnreadableLines, first_unreadable_, unreadable_);
    // The file of a single CPU has the header of the whole buffer.
    const bool has_all_cpus = has_one_cpu_ || catalog_.cores().size() > 1;
    if (event_lines_ < promised_lines_ && has_all_cpus && !catalog_.has_note(NoteKind::kCutShort)) {
      catalog_.note(
          NoteKind::kCutShort,
          fmt::format("its header counts {} events and it has {}, so it was cut or filtered",
                      promised_lines_, event_lines_));
    }
    return false;
  }

 private:
  struct GraphTask {
    std::int64_t pid = -1;
    std::string name;
  };

  std::optional<std::string_view> frame() const {
    if (is_stack_frame(text_)) return trimmed(text_).substr(3);
    std::string_view rest = text_;
    if (Line line; is_from_perf_ && take_perf_frame(rest) && !parse_perf_line(text_, line))
      return rest;
    return std::nullopt;
  }

  // A line may have been any event, unless it is a title or a prompt beside the trace.
  void weigh_unreadable() {
    if (Line line; parse_event_line(text_, line) || parse_perf_line(text_, line)) {
      if (line.origin.cpu == kNone) return count_damage(text_.size());
      if (has_own_lines_ && !measures_ && !line.body.starts_with("sched_")) return;
      catalog_.damaged_bytes += text_.size();
      events_.lose(line.origin.cpu, 0, GapCause::kDamaged);
    } else if (resembles_event(text_)) {
      count_damage(text_.size());
    } else if (has_begun_ && !source_.was_sorted()) {
      stray_bytes_ += text_.size();
    }
  }

  void count_damage(std::uint64_t bytes) {
    catalog_.damaged_bytes += bytes;
    events_.lose_all(GapCause::kDamaged);
  }

  bool read_line(Batch& batch) {
    Line line;
    // First, since perf's `:-1 -1 [000]` for a thread that has exited reads as ftrace's too.
    if (is_from_perf_ || !has_begun_) {
      if (parse_perf_line(text_, line)) return read_perf_event(batch, line);
      if (samples_.is_open() && samples_.continue_with(text_)) return true;
      samples_.finish(batch);
      line = {};
    }
    if (!text_.starts_with("# ") && parse_event_line(text_, line)) return read_event(batch, line);
    const std::string_view text = trimmed(text_);
    if (text.starts_with('#')) {
      read_comment(text);
      worst_case_.read_header(batch, text);
      return true;
    }
    if (const auto caller = frame(); caller && !batch.empty()) {
      batch.attach("frame", *caller);
      return true;
    }
    if (!is_graph_ && parse_perf_line(text_, line)) return read_perf_event(batch, line);
    if (Line after; parse_task_change(text, line, after)) {
      graph_tasks_[line.origin.cpu] = {after.origin.pid, std::string(after.task_name)};
      return true;
    }
    const bool has_columns = parse_graph_line(text_, line);
    if (GraphStep step; step.parse(line.body) && (has_columns || is_graph_ || step.has_column)) {
      if (line.origin.pid < 0) find_graph_task(line);
      return read_step(batch, line, step);
    }
    std::uint32_t cpu = 0;
    if (std::uint64_t count = 0; parse_loss(text, cpu, count)) {
      graph_.catch_up(batch, {.time = last_time_, .cpu = cpu});
      events_.lose(cpu, count, GapCause::kOverwritten);
      return true;
    }
    return text.find_first_not_of('-') == kNowhere || text.starts_with("cpus=") ||
           text.starts_with("version = ") || text.ends_with(" is empty") || text == "TRACE:" ||
           text.starts_with("capturing trace") || text.starts_with("(Overruns: ");
  }

  void read_comment(std::string_view text) {
    std::string_view skipped;
    std::uint64_t kept = 0;
    std::uint64_t written = 0;
    if (text.starts_with("# tracer: ")) {
      is_graph_ = text.ends_with("function_graph");
      has_own_lines_ = !is_graph_ && !text.ends_with("nop") && !text.ends_with("function");
      measures_ =
          text.ends_with("timerlat") || text.ends_with("osnoise") || text.ends_with("hwlat");
      // Recordings that were joined end to end say nothing of the time between them.
      if (!source_.was_sorted()) events_.lose_all(GapCause::kPaused);
      stray_bytes_ = 0;
    } else if (std::uint32_t cpu = 0; take(text, "##### CPU ") && take_number(text, cpu)) {
      events_.lose(cpu, 0, GapCause::kOverwritten);
    } else if ((take(text, "# entries-in-buffer/entries-written: ") ||
                (text.starts_with("# latency: ") && take_until(text, ", #", skipped))) &&
               take_number(text, kept) && take(text, '/') && take_number(text, written)) {
      overwritten_ += written - std::min(written, kept);
      // The other tracers do not print a line for each entry.
      if (!is_graph_ && !has_own_lines_) promised_lines_ = std::max(promised_lines_, kept);
      has_one_cpu_ = text.ends_with("#P:1");
    }
  }

  bool read_event(Batch& batch, Line& line) {
    ++event_lines_;
    // systrace ends a trace with a made-up line.
    if (line.origin.time == 0 && line.body.find("trace_event_clock_sync") != kNowhere) return true;
    if (is_copy(line)) return true;
    const EventType* type = text_events_.take_type(line.body);
    if (type != nullptr &&
        (type->meaning == Meaning::kGraphEntry || type->meaning == Meaning::kGraphExit)) {
      GraphStep step;
      if (!step.parse(line.body)) return false;
      if (is_from_proftool(line)) correct_proftool(step);
      return read_step(batch, line, step);
    }
    start(batch, line);
    return type != nullptr ? text_events_.add(batch, EventType(*type), line.body)
                           : text_events_.add_unnamed(batch, line.body);
  }

  bool read_perf_event(Batch& batch, Line& line) {
    is_from_perf_ = true;
    samples_.finish(batch);
    if (PerfSamples::is_sample(line.body)) return begin_sample(batch, line);
    std::string_view rest = line.body;
    if (std::uint64_t count = 0; take(rest, "PERF_RECORD_LOST lost ") && take_number(rest, count)) {
      if (line.origin.cpu != kNone) {
        events_.lose(line.origin.cpu, count, GapCause::kDropped);
      } else {
        catalog_.note(NoteKind::kLostSamples, "perf lost samples", count);
      }
      return true;
    }
    if (line.origin.cpu == kNone) return true;
    // perf's own records may be about a thread that is not running.
    if (line.body.starts_with("PERF_RECORD_")) line.origin.pid = -1;
    start(batch, line);
    return text_events_.add_from_perf(batch, line.body);
  }

  bool begin_sample(Batch& batch, Line& line) {
    Event place{.time = line.origin.time};
    if (line.origin.cpu != kNone) {
      start(batch, line);
      place = events_.here();
    } else if (line.origin.pid > 0) {
      place.task = events_.task_of(line.origin.pid);
    }
    if (line.origin.pid > 0) {
      // A thread's name changes when it runs another program.
      Task& task = catalog_.task(place.task);
      if (!line.task_name.empty()) catalog_.rename(task.name, line.task_name);
      if (line.process != kUnstated) task.process = line.process;
    }
    samples_.begin(place, line);
    return true;
  }

  // trace-cmd puts `instance: ` before an instance's lines, and as many spaces before the others.
  bool is_copy(const Line& line) {
    if (!line.prefix.ends_with(' ')) return false;
    std::string_view name = line.prefix.substr(0, line.prefix.rfind(':'));
    name.remove_prefix(name.find_last_of(": ") + 1);
    const NameId instance = line.prefix.ends_with(": ") ? catalog_.intern(name) : 0;
    return events_.is_copy(line.origin.cpu, instance,
                           fmt::format("{} {}", line.origin.pid, line.body));
  }

  // Its times are right, but its exits are indented too far.
  void correct_proftool(GraphStep& step) {
    if (proftool_scale_ == 0) proftool_scale_ = proftool_duration_scale(input_);
    step.indent = 0;
    const bool scales = step.type == Step::kLeaf && step.duration >= 0;
    step.duration = scales ? std::min(step.duration, kMaxTime / 1000) * proftool_scale_ : kUnstated;
  }

  bool read_step(Batch& batch, Line& line, const GraphStep& step) {
    if (step.type == Step::kDecoration) return true;
    if (!line.has_time) {
      catalog_.note(NoteKind::kNoTimestamps,
                    "this function graph has no times, so calls are laid end to end and only their "
                    "durations are measured; the option funcgraph-abstime adds times");
      line.origin.time = graph_.earliest_time(line, step);
    }
    start(batch, line);
    if (step.type == Step::kComment) return text_events_.add_comment(batch, step.text);
    graph_.add(line, step);
    return true;
  }

  // A CPU's first task is named only when it leaves.
  void find_graph_task(Line& line) {
    if (!std::exchange(knows_first_tasks_, true)) {
      TextSource ahead(input_);
      Line before;
      Line after;
      for (std::string_view text; ahead.next(text);) {
        if (!parse_task_change(text, before, after)) continue;
        graph_tasks_.try_emplace(before.origin.cpu,
                                 GraphTask{before.origin.pid, std::string(before.task_name)});
      }
    }
    const GraphTask& task = graph_tasks_[line.origin.cpu];
    line.origin.pid = task.pid;
    line.task_name = task.name;
  }

  void start(Batch& batch, Line& line) {
    graph_.catch_up(batch, line.origin);
    if (worst_case_.is_active()) [[unlikely]] {
      worst_case_.before_line(batch, line);
    }
    has_begun_ = true;
    if (stray_bytes_ > 0) count_damage(std::exchange(stray_bytes_, 0));
    if (overwritten_ > 0) {
      events_.lose(line.origin.cpu, std::exchange(overwritten_, 0), GapCause::kOverwritten);
    }
    last_time_ = line.origin.time;
    events_.at(batch, line.origin);
    if (events_.wants_name()) events_.suggest_name(trimmed(line.task_name));
    if (line.process != kUnstated) events_.set_process(line.process);
    if (line.counts_ticks) events_.note_ticks();
    if (worst_case_.is_active()) [[unlikely]] {
      worst_case_.after_line(batch);
    }
  }

  std::unique_ptr<Input> owned_;
  Input& input_;
  Catalog& catalog_;
  TextSource source_;
  KernelEvents events_;
  TextEvents text_events_;
  PerfSamples samples_{catalog_, input_};
  TextGraph graph_;
  WorstCase worst_case_;

  std::string_view text_;
  /// `text_` did not fit in the last batch.
  bool has_text_ = false;
  bool is_graph_ = false;
  bool is_from_perf_ = false;
  /// A tracer such as `wakeup` or `hwlat` prints events that have no name.
  bool has_own_lines_ = false;
  /// Each of those is a sample, so one that cannot be read may have been the worst.
  bool measures_ = false;
  bool has_begun_ = false;
  /// Of the unreadable lines since the last event. They are damage if another follows.
  std::uint64_t stray_bytes_ = 0;
  Nanos last_time_ = 0;
  /// By the header, which does not say on which CPUs.
  std::uint64_t overwritten_ = 0;
  std::uint64_t promised_lines_ = 0;
  std::uint64_t event_lines_ = 0;
  bool has_one_cpu_ = false;
  Nanos proftool_scale_ = 0;
  absl::flat_hash_map<std::uint32_t, GraphTask> graph_tasks_;
  bool knows_first_tasks_ = false;
  std::uint64_t unreadable_ = 0;
  std::string first_unreadable_;
};

bool is_trace_line(std::string_view text) {
  Line line;
  GraphStep step;
  if (trimmed(text).starts_with("# tracer: ") || parse_event_line(text, line) ||
      parse_perf_line(text, line)) {
    return true;
  }
  const bool has_columns = parse_graph_line(text, line);
  return step.parse(line.body) && step.has_column && (has_columns || step.duration != kUnstated);
}

bool recognises(std::string_view head, Input& input) {
  TextSource source(input);
  std::string_view text;
  // In a page, the viewer's code comes first.
  if (is_web_page(head)) return source.next(text);
  for (std::size_t seen = 0; seen < head.size() && source.next(text); seen += text.size() + 1) {
    if (is_trace_line(text)) return true;
  }
  return false;
}

std::unique_ptr<Reader> open(const ReadContext& context) {
  return std::make_unique<TextReader>(context.input, context.catalog);
}

}  // namespace

std::unique_ptr<Reader> open_text(std::unique_ptr<Input> text, Catalog& catalog) {
  Input& input = *text;
  return std::make_unique<TextReader>(input, catalog, std::move(text));
}

}  // namespace ticktrail::ftrace

namespace ticktrail {

extern const InputFormat kFtraceText{"ftrace text, systrace, perf script", ftrace::recognises,
                                     ftrace::open};

}  // namespace ticktrail
