#include "read/formats/ftrace/text_latency.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/notes.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

bool take_padded(std::string_view& text, std::int64_t& number) {
  skip_spaces(text);
  return take_number(text, number);
}

// `pid:priority:state`.
bool take_task(std::string_view& text, std::int64_t& pid, std::int64_t& priority,
               std::string_view& state) {
  if (!take_padded(text, pid) || pid < 0 || !take(text, ':') || !take_padded(text, priority) ||
      !take(text, ':') || text.empty()) {
    return false;
  }
  state = text.substr(0, 1);
  text.remove_prefix(1);
  skip_spaces(text);
  return true;
}

// `0:120:R + [001] 510: 19:R servo` is a wake-up, and with `==>` it is a switch. trace-cmd prints
// `0:120:0 ==+ 510:19:0 [001]`.
Meaning parse_scheduling(std::string_view text, Fields& fields) {
  fields = {};
  if (!take_task(text, fields.id, fields.value, fields.state)) return Meaning::kInstant;
  is_number(fields.state, fields.other_value);
  const bool is_switch = take(text, "==>");
  if (!is_switch && !take(text, '+') && !take(text, "==+")) return Meaning::kInstant;
  std::string_view skipped;
  const bool has_name = take(text, " [") && take_until(text, "]", skipped);
  if (!take_task(text, fields.next_id, fields.next_priority, skipped)) return Meaning::kInstant;
  if (has_name && !text.starts_with('<')) fields.next_name = text;
  if (is_switch) return Meaning::kTracerSwitch;
  fields = {.name = fields.next_name, .id = fields.next_id};
  return Meaning::kTracerWake;
}

// The runtime, the noise, the share of the CPU that was left, the longest noise, and counts.
bool parse_noise(std::string_view text, Fields& fields) {
  std::int64_t unused = 0;
  return take_padded(text, unused) && take_padded(text, fields.value) &&
         take_padded(text, unused) && take(text, '.') && take_number(text, unused) &&
         take_padded(text, fields.other_value) && take_padded(text, unused);
}

// `#1 context irq timer_latency 1200 ns` or `#1 inner/outer(us): 12/14 ts:...`, after the `#`.
Meaning parse_numbered_sample(std::string_view text, Fields& fields) {
  if (take_while(text, is_digit).empty()) return Meaning::kInstant;
  skip_spaces(text);
  if (take(text, "inner/outer(us):")) {
    return take_padded(text, fields.value) && take(text, '/') &&
                   take_padded(text, fields.other_value)
               ? Meaning::kHardwareLatency
               : Meaning::kInstant;
  }
  std::string_view context;
  if (!take(text, "context") || !take_until(text, "timer_latency", context) ||
      !take_padded(text, fields.value) || text != " ns") {
    return Meaning::kInstant;
  }
  context = trimmed(context);
  fields.id = context == "irq" ? 0 : context == "thread" ? 1 : 2;
  return Meaning::kTimerLatency;
}

}  // namespace

Meaning parse_tracer_line(std::string_view body, Fields& fields) {
  body = trimmed(body);
  if (take(body, '#')) return parse_numbered_sample(body, fields);
  if (body.empty() || !is_digit(body.front())) return Meaning::kInstant;
  return parse_noise(body, fields) ? Meaning::kNoise : parse_scheduling(body, fields);
}

void WorstCase::read_header(Batch& batch, std::string_view comment) {
  take(comment, '#');
  skip_spaces(comment);
  std::string_view name;
  if (take(comment, "tracer: ")) name = comment;
  if (!name.empty() || take_until(comment, " latency trace v", name)) {
    finish(batch);
    tracer_ = name.starts_with("wakeup") || name.ends_with("off") ? name : "";
    if (is_active()) {
      catalog_.note(NoteKind::kWorstCaseOnly,
                    "this tracer keeps only the worst case that it saw, so no load is known");
    }
    latency_ = end_ = kUnstated;
    has_begun_ = false;
  } else if (take(comment, "latency: ")) {
    take_decimal<3>(comment, latency_);
  } else if (take(comment, "=> started at:")) {
    started_at_ = trimmed(comment);
  } else if (take(comment, "=> ended at:")) {
    ended_at_ = trimmed(comment);
  }
}

void WorstCase::before_line(Batch& batch, Line& line) {
  if (latency_ == kUnstated) return;
  Nanos& time = line.origin.time;
  const auto after = [&](Nanos begin) { return std::min(begin + latency_, kMaxTime); };
  if (tracer_.ends_with("off")) {
    if (end_ == kUnstated) end_ = after(line.is_relative ? 0 : time);
    if (time > end_) finish(batch);
  } else {
    std::string_view body = line.body;
    // A function graph has these lines as comments.
    if (std::string_view column; take_until(body, "/* ", column)) skip_spaces(body);
    Fields fields;
    const Meaning meaning = parse_tracer_line(body, fields);
    if (meaning == Meaning::kTracerWake) {
      end_ = after(time);
      woken_ = fmt::format(" next_pid={} ", fields.id);
    } else if (end_ != kUnstated &&
               (meaning == Meaning::kTracerSwitch || body.find(woken_) != kNowhere)) {
      time = end_;
    }
    time = std::max(time, last_time_);
  }
  last_time_ = time;
}

void WorstCase::after_line(Batch& batch) {
  if (end_ == kUnstated || !tracer_.ends_with("off") || std::exchange(has_begun_, true)) return;
  const Event& here = events_.here();
  Event edge{here.time, kUnstated,    catalog_.intern_site(tracer_), here.task,
             here.core, Kind::kBegin, flavor_of(SpanKind::kZone)};
  batch.add(edge);
  if (!started_at_.empty()) batch.attach("started_at", started_at_);
  if (!ended_at_.empty()) batch.attach("ended_at", ended_at_);
  edge.kind = Kind::kEnd;
  edge.time = std::max(end_, here.time);
  edge.value = latency_;
  zone_end_ = edge;
}

void WorstCase::finish(Batch& batch) {
  if (zone_end_) batch.add(*zone_end_);
  zone_end_.reset();
}

}  // namespace ticktrail::ftrace
