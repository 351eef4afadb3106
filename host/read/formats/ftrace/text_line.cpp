#include "read/formats/ftrace/text_line.h"

#include "read/formats/ftrace/perf_samples.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

constexpr std::size_t kNameWidth = 16;
// Room for a file's name or an instance before the task.
constexpr std::size_t kFurthestDash = 256;

// Interrupts off, need to reschedule, context, preemption depth and more.
Context take_flags(std::string_view& text) {
  const std::string_view flags = take_while(text, is_word_or_dot);
  // PREEMPT_RT puts one more before the context. Elsewhere a digit or a dot stands there.
  const std::size_t place = flags.size() > 3 && (flags[2] == '.' || flags[2] == 'L') ? 3 : 2;
  switch (flags.size() > 2 ? flags[place] : '.') {
    case 'h':
    case 'H':
    case 'z':
    case 'Z': return Context::kInterrupt;
    case 's': return Context::kSoftInterrupt;
    default: return Context::kTask;
  }
}

bool take_time(std::string_view& text, Line& line) {
  std::string_view after = text;
  if (take_while(after, [](char each) { return is_digit(each); }).empty()) return false;
  line.has_time = true;
  line.counts_ticks = false;
  if (after.starts_with('.')) return take_decimal<9>(text, line.origin.time);
  const bool in_micros = take(after, "us") || take(after, " us");
  line.counts_ticks = !in_micros;
  line.is_relative = in_micros;
  if (!(in_micros ? take_decimal<3> : take_decimal<0>)(text, line.origin.time)) return false;
  text = after;
  // A mark says how long it is until the next event.
  if (in_micros && text.size() > 1 && text[1] == ':') text.remove_prefix(1);
  return true;
}

// Flattened, so that `text` stays in registers.
[[gnu::flatten]] bool parse_after_dash(std::string_view text, Line& line) {
  std::uint32_t pid = 0;
  if (!take_number(text, pid) || skip_spaces(text) == 0) return false;
  line.origin.pid = pid;
  line.process = kUnstated;
  if (std::string_view process; take(text, '(')) {
    if (!take_until(text, ")", process)) return false;
    take_number(process = trimmed(process), line.process);
    skip_spaces(text);
  }
  const bool bracketed = take(text, '[');
  if (!take_number(text, line.origin.cpu) || (bracketed && !take(text, ']'))) return false;
  if (bracketed) skip_spaces(text);
  line.origin.context = text.empty() || is_digit(text.front()) ? Context::kTask : take_flags(text);
  skip_spaces(text);
  if (!take_time(text, line) || !take(text, ':')) return false;
  skip_spaces(text);
  // From `trace-cmd report --ts-diff`.
  if (std::string_view delay; text.starts_with("(+") && take_until(text, ")", delay)) {
    skip_spaces(text);
  }
  line.body = text;
  return true;
}

bool parse_at_dash(std::string_view text, std::size_t dash, Line& line) {
  if (!parse_after_dash(text.substr(dash + 1), line)) return false;
  const std::size_t start = dash > kNameWidth ? dash - kNameWidth : 0;
  line.prefix = text.substr(0, start);
  line.task_name = text.substr(start, dash - start);
  return true;
}

std::string_view take_last_word(std::string_view& text) {
  const std::string_view word = text.substr(text.rfind(' ') + 1);
  text = trimmed(text.substr(0, text.size() - word.size()));
  return word;
}

bool parse_perf_at_colon(std::string_view text, std::size_t colon, Line& line) {
  constexpr std::size_t kPlaces = 6;
  std::string_view rest = text.substr(colon + 1);
  text = text.substr(0, colon);
  std::string_view time = take_last_word(text);
  const std::size_t point = time.find('.');
  if (point == kNowhere || time.size() - point <= kPlaces ||
      !take_decimal<9>(time, line.origin.time) || !time.empty()) {
    return false;
  }
  std::string_view ids = take_last_word(text);
  std::int32_t cpu = -1;
  if (take(ids, '[')) {
    if (!take_number(ids, cpu) || ids != "]") return false;
    ids = take_last_word(text);
  }
  line.origin.cpu = cpu < 0 ? kNone : static_cast<std::uint32_t>(cpu);
  std::int32_t id = 0;
  if (!take_number(ids, id)) return false;
  if (const std::int32_t process = id; take(ids, '/')) {
    if (!take_number(ids, id)) return false;
    if (process > 0) line.process = process;
  }
  line.origin.pid = id;
  // A thread whose name is not known is `:tid`.
  if (!text.starts_with(':')) line.task_name = text;
  line.has_time = true;
  skip_spaces(rest);
  is_number(take_while(rest, is_digit), line.period);
  line.body = trimmed(rest);
  return ids.empty() &&
         (cpu >= 0 || PerfSamples::is_sample(line.body) || line.body.starts_with("PERF_RECORD_"));
}

// Takes `column |` if `parse` accepts the column.
template <class Parse>
bool take_column(std::string_view& text, Parse parse) {
  const std::size_t bar = text.substr(0, 32).find(" |");
  if (bar == kNowhere || !parse(trimmed(text.substr(0, bar)))) return false;
  text.remove_prefix(bar + 2);
  return true;
}

}  // namespace

bool parse_event_line(std::string_view text, Line& line) {
  // A name may hold anything, but it is usually padded to its width.
  if (text.size() > kNameWidth && text[kNameWidth] == '-' &&
      parse_at_dash(text, kNameWidth, line)) {
    return true;
  }
  for (std::size_t dash = text.find('-'); dash < kFurthestDash; dash = text.find('-', dash + 1)) {
    if (parse_at_dash(text, dash, line)) return true;
  }
  return false;
}

bool parse_perf_line(std::string_view text, Line& line) {
  for (std::size_t at = text.find(": "); at < kFurthestDash; at = text.find(": ", at + 1)) {
    if (parse_perf_at_colon(text, at, line = {})) return true;
  }
  return false;
}

bool take_perf_frame(std::string_view& text) {
  std::string_view rest = text;
  std::uint64_t address = 0;
  if (skip_spaces(rest) == 0 || !take_number(rest, address, 16) || !take(rest, ' ')) return false;
  text = trimmed(rest);
  return true;
}

bool resembles_event(std::string_view text) {
  for (char before = 0; !text.empty(); before = text.front(), text.remove_prefix(1)) {
    const std::size_t digits = take_while(text, is_digit).size();
    if ((before == '[' && digits == 3 && text.starts_with("] ")) ||
        (before == '.' && digits >= 6 && text.starts_with(':')) ||
        (before == '.' && digits > 0 && text.starts_with(" us "))) {
      return true;
    }
    if (text.empty()) break;
  }
  return false;
}

bool is_stack_frame(std::string_view text) { return trimmed(text).starts_with("=> "); }

bool parse_task(std::string_view text, Line& line) {
  text = trimmed(text);
  const std::size_t dash = text.rfind('-');
  std::uint32_t pid = 0;
  if (dash == kNowhere || !is_number(text.substr(dash + 1), pid)) return false;
  line.origin.pid = pid;
  line.task_name = text.substr(0, dash);
  return true;
}

bool parse_graph_line(std::string_view text, Line& line) {
  line = {};
  const std::size_t size = text.size();
  const auto is_time = [&](std::string_view column) {
    Line timed;
    if (!take_time(column, timed) || !column.empty() || timed.counts_ticks) return false;
    if (std::exchange(line.has_time, true)) return true;
    line.origin.time = timed.origin.time;
    line.is_relative = timed.is_relative;
    return true;
  };
  // The absolute time, then the time since the start.
  if (take_column(text, is_time)) take_column(text, is_time);
  std::string_view rest = text;
  skip_spaces(rest);
  if (std::uint32_t cpu = 0; take_number(rest, cpu) && take(rest, ") ")) {
    line.origin.cpu = cpu;
    text = rest;
  }
  take_column(text, [&](std::string_view column) { return parse_task(column, line); });
  take_column(text, [&](std::string_view column) {
    if (column.size() < 4 || is_digit(column.front())) return false;
    const Context context = take_flags(column);
    if (column.empty()) line.origin.context = context;
    return column.empty();
  });
  line.body = text;
  return text.size() < size;
}

}  // namespace ticktrail::ftrace
