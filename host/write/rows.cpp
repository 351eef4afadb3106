// The formats with a row for each event: `text` to read and grep, `csv` for spreadsheets.
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "model/text.h"
#include "model/vocabulary.h"
#include "write/labels.h"
#include "write/writer.h"

namespace ticktrail {
namespace {

/// Of a span's begin and its end.
std::pair<std::string_view, std::string_view> edge_names(SpanKind kind) {
  switch (kind) {
    case SpanKind::kZone: return {"zone_begin", "zone_end"};
    case SpanKind::kFunction: return {"function_begin", "function_end"};
    case SpanKind::kSyscall: return {"syscall_begin", "syscall_end"};
    case SpanKind::kInterrupt: return {"irq_begin", "irq_end"};
    case SpanKind::kSoftInterrupt: return {"softirq_begin", "softirq_end"};
    case SpanKind::kAsync: return {"async_begin", "async_end"};
    case SpanKind::kState:
    case SpanKind::kLockHold:
    case SpanKind::kLockWait: break;
  }
  return {};
}

std::string_view flow_name(FlowPhase phase) {
  return phase == FlowPhase::kBegin  ? "flow_begin"
         : phase == FlowPhase::kStep ? "flow_step"
                                     : "flow_end";
}

/// Its texts are escaped.
struct Row {
  Nanos time = 0;
  std::string_view core;
  std::string_view context;
  std::string_view event;
  std::string_view name;
  Nanos duration = kUnstated;
  std::string_view value;
  std::string_view details;
  std::uint32_t depth = 0;
};

struct Text {
  static constexpr std::string_view kHeader =
      "#       time  core  task              event           name and details\n";

  static std::string escape(std::string_view text) { return printable(text); }

  static void add(Bytes& out, const Row& row) {
    constexpr std::uint32_t kDeepestIndent = 32;
    const std::size_t start = out.size();
    if (row.time < 10'000'000'000) out << ' ';
    out.fixed_point(row.time, 9) << "  " << row.core << ' ';
    out.pad_to(start + 20, ' ') << row.context << ' ';
    out.pad_to(start + 38, ' ') << row.event << ' ';
    out.pad_to(start + 54 + 2 * std::min(row.depth, kDeepestIndent), ' ') << row.name;
    if (!row.value.empty()) out << " = " << row.value;
    if (row.duration != kUnstated) (out << "  ").fixed_point(row.duration, 3) << " us";
    if (!row.details.empty()) out << "  " << row.details;
    out << '\n';
  }
};

struct Csv {
  static constexpr std::string_view kHeader =
      "time_ns,core,task,event,name,duration_ns,value,details\r\n";

  static std::string escape(std::string_view text) {
    std::string cell = printable(text);
    // Where the list separator is a semicolon, a spreadsheet starts a cell after each.
    for (std::size_t start = 0; start != std::string::npos;) {
      const std::size_t first = cell.find_first_not_of(" \"", start);
      if (first == std::string::npos) break;
      if (std::string_view("=+-@").find(cell[first]) != std::string::npos)
        cell.insert(start, 1, '\'');
      start = cell.find(';', start);
      if (start != std::string::npos) ++start;
    }
    if (cell.find_first_of(",\"") == std::string::npos) return cell;
    return fmt::format("\"{}\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}));
  }

  static void add(Bytes& out, const Row& row) {
    out << row.time << ',' << row.core << ',' << row.context << ',' << row.event << ',' << row.name
        << ',';
    if (row.duration != kUnstated) out << row.duration;
    out << ',' << row.value << ',' << row.details << "\r\n";
  }
};

template <class Layout>
class RowWriter final : public Observer {
 public:
  explicit RowWriter(const WriteContext& context)
      : catalog_(context.names), sink_(context.sink), labels_(context.names, Layout::escape) {
    for (const Core& core : context.names.cores()) {
      cores_.push_back(
          Layout::escape(on_device(context.names, core.device, std::to_string(core.id))));
    }
    // An instruction means little without its line, where the name of a zone is enough.
    if (context.names.counts_instructions) {
      for (const Site& site : context.names.sites()) {
        sources_.push_back(
            site.line == 0 ? ""
                           : fmt::format("source={}:{}", context.names.name(site.file), site.line));
      }
    }
    out_ << Layout::kHeader;
  }

  void on_start(Nanos origin) override { origin_ = origin; }

  void on_begin(const Span& span, Details details) override {
    // The events of states and locks have rows of their own.
    if (is_derived(span.kind) || span.cut) return;
    add(span.begin, span.actor, details,
        {.event = edge_names(span.kind).first,
         .name = labels_.site(span.subject),
         .depth = span.depth},
        span.subject);
  }

  void on_end(const Span& span, Details details) override {
    if (is_derived(span.kind)) return;
    const bool whole = !span.cut && !span.continues;
    add(span.end, span.actor, details,
        {.event = whole      ? edge_names(span.kind).second
                  : span.cut ? "cut"
                             : "continues",
         .name = labels_.site(span.subject),
         .duration = whole ? span.duration : kUnstated,
         .depth = span.depth});
  }

  void on_core(const CoreChange& change) override {
    if (!change.known) return;
    scratch_.clear();
    if (change.previous != kNone) scratch_ << "leaves=" << name_of(change.previous_state);
    add(change.time, {change.previous, change.core}, {},
        {.event = change.recorded ? "switch" : "running",
         .name = change.next == kNone ? "(idle)" : labels_.task(change.next),
         .details = scratch_.view()});
  }

  void on_point(const Event& event, const Actor& actor, Details details) override {
    Row row{.event = traits_of(event.kind).name, .name = labels_.subject(event)};
    if (event.kind == Kind::kTrigger) {
      const std::string described = trigger_details(catalog_, event, details);
      return add(event.time, actor, Details(described), row);
    }
    value_.clear();
    if (event.kind == Kind::kCounter) {
      add_number(value_, event);
    } else if (event.kind == Kind::kState) {
      value_ << labels_.site(static_cast<SiteId>(event.value));
    } else if (event.kind == Kind::kBlock || event.kind == Kind::kSuspend) {
      value_ << name_of(event.flavor_as<TaskState>());
    } else if (event.kind == Kind::kLog) {
      row.name = name_of(event.flavor_as<LogLevel>());
    } else if (event.kind == Kind::kSample) {
      row.details = callers_of(event, std::exchange(details, {}));
    } else if (event.value != kUnstated && event.kind != Kind::kReady) {
      value_ << event.value;
    }
    if (event.kind == Kind::kFlow) {
      row.event = flow_name(event.flavor_as<FlowPhase>());
    } else if ((event.kind == Kind::kSend || event.kind == Kind::kReceive) && event.flavor != 0) {
      row.event = event.kind == Kind::kSend ? "send_failed" : "receive_failed";
    }
    row.value = value_.view();
    add(event.time, actor, details, row, has_site(event.kind) ? event.subject : kNone);
  }

  void on_gap(const Gap& gap) override {
    add(gap.end, {kNone, gap.core}, {},
        {.event = "gap", .name = gap_label(gap), .duration = gap.end - gap.begin});
  }

  void on_finish(const Totals& /*totals*/) override { out_.drain(sink_); }

 private:
  /// The text lasts until the next call.
  std::string_view callers_of(const Event& sample, Details details) {
    details.stack_of(sample, stack_);
    scratch_.clear();
    for (const SiteId caller : std::span(stack_).subspan(1)) {
      scratch_ << " < " << catalog_.site_name(caller);
    }
    if (sample.flavor_as<StackExtent>() == StackExtent::kPartial)
      scratch_ << " < " << kUnknownCallers;
    return callers_ = Layout::escape(scratch_.view().substr(scratch_.empty() ? 0 : 1));
  }

  void add(Nanos time, const Actor& actor, Details details, Row row, SiteId site = kNone) {
    std::string escaped;
    const bool has_source = site < sources_.size() && !sources_[site].empty();
    if (!details.empty() || has_source) {
      scratch_.clear();
      add_details(scratch_, details);
      if (has_source) scratch_ << (details.empty() ? "" : " ") << sources_[site];
      row.details = escaped = Layout::escape(scratch_.view());
    }
    row.time = time - origin_;
    if (actor.core != kNoCore) row.core = cores_[actor.core];
    if (actor.interrupt != kNone) {
      row.context = labels_.site(actor.interrupt);
    } else if (actor.task != kNone) {
      row.context = labels_.task(actor.task);
    }
    Layout::add(out_, row);
    out_.drain_if_large(sink_);
  }

  const Catalog& catalog_;
  Sink sink_;
  Labels labels_;
  std::vector<std::string> cores_;
  /// By site, or empty.
  std::vector<std::string> sources_;
  Nanos origin_ = 0;
  Bytes out_, value_, scratch_;
  std::vector<SiteId> stack_;
  std::string callers_;
};

}  // namespace

extern const OutputFormat kTextOutput{"text", {".txt"}, observe_with<RowWriter<Text>>, true, true};
extern const OutputFormat kCsvOutput{"csv", {".csv"}, observe_with<RowWriter<Csv>>, true, true};

}  // namespace ticktrail
