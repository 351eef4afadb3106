// Reads Chrome's trace event format, as an array or an object, whole or cut short.
#include <absl/strings/charconv.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>

#include "io/line_reader.h"
#include "model/error.h"
#include "model/notes.h"
#include "read/formats/ftrace/text_reader.h"
#include "read/formats/json/values.h"
#include "read/order/sorted_reader.h"
#include "read/text/scan.h"
#include "read/tracks/chrome_phase.h"
#include "read/tracks/processes.h"
#include "read/tracks/sample.h"

namespace ticktrail::json {
namespace {

constexpr std::string_view kSystemKey = "\"systemTraceEvents\"";
// These faults are damage; the others are data of a kind that is not shown.
constexpr char kNoPhase[] = "an event has no phase";
constexpr char kNoTime[] = "an event has no time, or one past 73 years";
constexpr std::string_view kBlank = " \t\r\n";

// Where the JSON starts, below any title or prompt.
std::size_t find_start(std::string_view head) {
  std::string_view rest = without_bom(head);
  for (int titles = 0; titles < 20 && !rest.empty(); ++titles) {
    rest.remove_prefix(std::min(rest.find_first_not_of(kBlank), rest.size()));
    const std::size_t second = rest.find_first_not_of(kBlank, 1);
    if (second == kNowhere || rest[0] == '<') break;
    if ((rest[0] == '[' && rest[second] == '{') || (rest[0] == '{' && rest[second] == '"')) {
      return head.size() - rest.size();
    }
    take_line(rest);
  }
  return kNowhere;
}

bool recognises(std::string_view head, Input& /*input*/) {
  return find_start(head) != kNowhere &&
         std::ranges::any_of(std::array<std::string_view, 4>{"\"ph\"", "\"traceEvents\"",
                                                             kSystemKey, "\"displayTimeUnit\""},
                             [&](std::string_view key) { return head.find(key) != kNowhere; });
}

bool parse_real(std::string_view text, double& real) {
  const auto [end, error] = absl::from_chars(text.data(), text.data() + text.size(), real);
  return error == std::errc() && end == text.data() + text.size();
}

std::optional<Nanos> parse_micros(std::string_view text) {
  std::string_view rest = text;
  // Tenths of a nanosecond round away the error of a program that printed a double.
  if (std::int64_t tenths = 0; take_decimal<4>(rest, tenths) && rest.empty()) {
    return (tenths + 5) / 10;
  }
  rest = text;
  if (Nanos exact = 0; take_decimal<3>(rest, exact) && rest.empty()) return exact;
  double real = 0;
  if (!parse_real(text, real) || !(std::abs(real * 1000) <= static_cast<double>(kMaxTime)))
    return std::nullopt;
  return std::llround(real * 1000);
}

Argument::Value value_of(std::string_view text) {
  if (std::int64_t integer = 0; is_number(text, integer)) return integer;
  if (std::uint64_t natural = 0; is_number(text, natural)) return natural;
  if (double real = 0; parse_real(text, real)) return real;
  return text;
}

struct TraceEvent {
  explicit TraceEvent(const std::vector<Leaf>& leaves) {
    for (const Leaf& leaf : leaves) {
      if (leaf.path.starts_with("args.")) {
        if (arguments.empty()) arguments = {&leaf, 1};
        arguments = {arguments.data(), &leaf + 1};
      } else if (std::string_view* field = field_at(leaf.path)) {
        *field = leaf.text;
      }
    }
  }

  std::string_view* field_at(std::string_view path) {
    if (path == "ph") return &phase;
    if (path == "ts") return &time;
    if (path == "pid") return &pid;
    if (path == "tid") return &tid;
    if (path == "name") return &name;
    if (path == "dur") return &duration;
    if (path == "cat") return &category;
    if (path == "id" || path == "id2.global") return &id;
    if (path == "id2.local") return &local_id;
    if (path == "bind_id") return &flow_id;
    if (path == "flow_in") return &flow_in;
    return path == "flow_out" ? &flow_out : nullptr;
  }

  std::string_view phase, time, duration, pid, tid, name, category, id, local_id;
  std::string_view flow_id, flow_in, flow_out;
  std::span<const Leaf> arguments;
};

std::int64_t id_of(std::string_view text) {
  std::uint64_t number = 0;
  if (!is_number(text, number) && !(take(text, "0x") && is_number(text, number, 16))) {
    number = std::hash<std::string_view>()(text);
  }
  return static_cast<std::int64_t>(number);
}

class JsonReader : public SortedReader {
 public:
  explicit JsonReader(const ReadContext& context)
      : SortedReader(context), values_(input_, find_start(Cursor(input_).peek(256 << 10))) {}

 private:
  void scan() override {
    read_system_events();
    try {
      if (values_.take('[')) {
        read_events();
      } else {
        read_object();
      }
      if (values_.peek() != 0)
        note(NoteKind::kTrailingText, values_.offset(), "what follows the trace is left out");
    } catch (const Values::CutShort&) {
      catalog_.damaged_bytes += input_.size() - values_.offset();
      note(NoteKind::kCutShort, values_.offset(), "the file ends inside a value");
    }
  }

  void finish(Batch& /*batch*/) override { processes_.finish(); }

  void note(NoteKind kind, std::uint64_t offset, std::string_view text) {
    // Finding the line takes time, and only the first is shown.
    const bool is_first = !catalog_.has_note(kind);
    catalog_.note(kind, is_first ? fmt::format("{}: {}", values_.place(offset), text) : "");
  }

  // These come first, wherever they are, since they say which threads there are.
  void read_system_events() {
    for (Cursor cursor(input_); cursor.offset() + kSystemKey.size() < input_.size();) {
      const std::string_view bytes = cursor.peek(64 << 10);
      // The capital is the rarest letter.
      const std::size_t at = bytes.find(kSystemKey.substr(7), 7);
      cursor.skip(at == kNowhere ? bytes.size() - kSystemKey.size() : at - 6);
      if (at == kNowhere || !bytes.substr(at - 7).starts_with(kSystemKey)) continue;
      Values value(input_, cursor.offset() - 1 + kSystemKey.size());
      if (!value.take(':') || value.peek() != '"') continue;
      auto text = std::make_unique<ScratchFile>();
      value.take_string(*text);
      system_text_end_ = value.offset();
      return read_ftrace(std::make_unique<Input>(input_.name(), std::move(text)));
    }
  }

  void read_ftrace(std::unique_ptr<Input> text) {
    const auto reader = ftrace::open_text(std::move(text), catalog_);
    Batch batch;
    for (bool more = true; more; batch.clear()) {
      more = reader->read(batch);
      for (const Event& event : batch.events()) add_opaque(event, batch.details(event));
    }
    processes_.adopt_tasks();
  }

  void resolve(const Event& event, Details details, Batch& batch) override {
    // Only the kernel's events have a core, and they are complete.
    if (event.core != kNoCore) return drawn().add(event, details, batch);
    emit(event, details, batch);
  }

  void read_object() {
    const std::uint64_t start = values_.offset();
    values_.take('{');
    bool has_events = false;
    while (values_.peek() == '"') {
      const std::string key(values_.take_value()[0].text);
      // Some programs write one event a line, with no array around them.
      if (key == "ph" && !has_events) {
        values_.seek(start);
        return read_events();
      }
      if (!values_.take(':') && values_.peek() != 0) break;
      if (key == "traceEvents" && values_.take('[')) {
        has_events = true;
        read_events();
      } else if (key == "systemTraceEvents" && system_text_end_ > values_.offset()) {
        values_.seek(system_text_end_);
      } else {
        if (key == "samples") catalog_.note(NoteKind::kOtherData, "stack samples are not shown");
        skip_value();
      }
      values_.take(',');
    }
    if (values_.take('}')) return;
    if (values_.peek() != 0)
      throw Error("{}: it is not valid JSON", values_.place(values_.offset()));
    // The format lets only a bare array go without its end.
    note(NoteKind::kCutShort, values_.offset(), "the file ends before its object does");
  }

  // An array may be too long for memory.
  void skip_value() {
    if (!values_.take('[')) return values_.skip_value();
    while (!values_.take(']') && values_.peek() != 0) {
      if (!values_.take(',')) values_.skip_value();
    }
  }

  void read_events() {
    while (!values_.take(']') && values_.peek() != 0) {
      if (values_.take(',')) continue;
      const std::uint64_t offset = values_.offset();
      const std::vector<Leaf>& leaves = values_.take_value();
      // An empty object is a common way to end after a comma.
      if (leaves.empty()) continue;
      const char* const fault = read_event(TraceEvent(leaves));
      if (fault != nullptr) note(NoteKind::kBadEvent, offset, fault);
      if (fault == kNoPhase || fault == kNoTime)
        catalog_.damaged_bytes += values_.offset() - offset;
    }
  }

  // An id may be a name.
  std::int64_t number_of(std::string_view id) {
    std::int64_t number = 0;
    if (id.ends_with(".0") && is_number(id.substr(0, id.size() - 2), number)) return number;
    return id.empty() || is_number(id, number) ? number : -1 - std::int64_t{catalog_.intern(id)};
  }

  TaskId thread_of(const TraceEvent& stated) {
    const std::int64_t pid = number_of(stated.pid);
    const std::int64_t tid = stated.tid.empty() ? pid : number_of(stated.tid);
    const TaskId task = drawn().thread(processes_, pid, tid);
    if (tid < 0 && !stated.tid.starts_with('-') && drawn().described(task).name.empty()) {
      catalog_.rename(drawn().described(task).name, stated.tid);
    }
    if (pid < 0 && !stated.pid.starts_with('-')) {
      catalog_.rename(drawn().described(task).process_name, stated.pid);
    }
    return task;
  }

  void read_metadata(const TraceEvent& stated) {
    const auto name = std::ranges::find(stated.arguments, "args.name", &Leaf::path);
    if (name == stated.arguments.end()) return;
    if (stated.name == "thread_name") {
      catalog_.rename(drawn().described(thread_of(stated)).name, name->text);
    }
    if (stated.name == "process_name") processes_.name_process(number_of(stated.pid), name->text);
  }

  // Gives the reason if it is left out.
  const char* read_event(const TraceEvent& stated) {
    if (stated.phase.size() != 1) return kNoPhase;
    const char phase = stated.phase[0];
    if (phase == 'M') {
      read_metadata(stated);
      return nullptr;
    }
    Event event;
    if (!set_phase(event, phase)) return "an event has a phase that is not shown";
    const std::optional<Nanos> time = parse_micros(stated.time);
    if (!time) return kNoTime;
    event.time = *time;
    event.task = thread_of(stated);
    if (phase == 'C') return add_samples(event, stated);
    if (event.kind == Kind::kMark && add_log(event, stated)) return nullptr;
    if (phase == 'B' || phase == 'E') {
      event.flavor = flavor_of(drawn_kind(stated.category, drawn().described(event.task).id));
    }
    if (phase != 'E' && (event.kind != Kind::kEnd || !stated.name.empty())) {
      event.subject = catalog_.intern_site(stated.name);
    }
    if (has_id(event)) {
      event.value = stated.local_id.empty() ? id_of(stated.id)
                                            : id_of(stated.local_id) ^ number_of(stated.pid) << 40;
      if (!stated.category.empty()) event.value ^= id_of(stated.category);
    }
    // Chrome leaves out the duration of what had not ended.
    const Nanos duration = phase == 'X' ? parse_micros(stated.duration).value_or(-1) : -1;
    event.is_uncertain = phase == 'X' && duration < 0;
    Batch& batch = duration >= 0 ? add_span(event, duration) : add(event);
    for (const Leaf& leaf : stated.arguments) {
      batch.attach(leaf.path.substr(5), leaf.is_string ? leaf.text : value_of(leaf.text));
    }
    if (!stated.flow_id.empty()) add_flow(event, stated);
    return nullptr;
  }

  bool add_log(Event event, const TraceEvent& stated) {
    if (stated.arguments.size() != 1 || stated.arguments[0].path != "args.level") return false;
    const auto level = drawn_log(stated.category, stated.arguments[0].text);
    if (!level) return false;
    event.kind = Kind::kLog;
    event.flavor = flavor_of(*level);
    event.subject = catalog_.intern_site("log");
    add(event).attach_text(stated.name);
    return true;
  }

  void add_flow(Event event, const TraceEvent& stated) {
    const bool arrives = stated.flow_in == "true";
    const bool leaves = stated.flow_out == "true";
    if ((!arrives && !leaves) || event.subject == kNone) return;
    event.is_uncertain = false;
    // A flow is paired by name and id, and the slices that it binds have names of their own.
    event.subject = catalog_.intern_site("flow");
    set_phase(event, !arrives ? 's' : leaves ? 't' : 'f');
    event.value = id_of(stated.flow_id);
    add(event);
  }

  const char* add_samples(Event event, const TraceEvent& stated) {
    const char* fault = stated.arguments.empty() ? "a counter has no value" : nullptr;
    for (const Leaf& leaf : stated.arguments) {
      if (!set_sample(event, value_of(leaf.text))) {
        fault = "a counter's value is not a number";
        continue;
      }
      event.subject =
          processes_.counter(stated.name, leaf.path.substr(5), stated.arguments.size() == 1,
                             number_of(stated.pid), id_of(stated.id));
      add(event);
    }
    return fault;
  }

  Values values_;
  Processes processes_{catalog_};
  std::uint64_t system_text_end_ = 0;
};

}  // namespace
}  // namespace ticktrail::json

namespace ticktrail {

extern const InputFormat kChromeJsonInput = {
    "Chrome JSON", json::recognises, [](const ReadContext& context) -> std::unique_ptr<Reader> {
      return std::make_unique<json::JsonReader>(context);
    }};

}  // namespace ticktrail
