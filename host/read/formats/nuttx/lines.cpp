#include "read/formats/nuttx/lines.h"

#include <algorithm>

#include "read/text/scan.h"

namespace ticktrail::nuttx {
namespace {

constexpr std::size_t kFurthestSwitch = 256;
constexpr std::size_t kNameWidth = 8;
constexpr std::string_view kPrinted = ": tracing_mark_write: ";

std::size_t dash_of(const ftrace::Line& line) { return line.prefix.size() + line.task_name.size(); }

// NuttX ends a printed message only with the message's own newline, so the next event may follow
// it on the same line. The task's name starts that event, padded to kNameWidth.
std::size_t end_of_event(std::string_view text) {
  const std::size_t printed = text.substr(0, 128).find(kPrinted);
  if (printed == kNowhere) return text.size();
  const std::size_t start = printed + kPrinted.size();
  ftrace::Line next;
  if (!parse_line(text.substr(start), next)) return text.size();
  const std::size_t dash = start + dash_of(next);
  ftrace::Line own;
  const std::string_view name = parse_line(text, own) ? trimmed(text.substr(0, dash_of(own))) : "";
  const std::size_t width = text.substr(0, dash).ends_with(name) ? name.size() : 0;
  return dash - std::min(std::max(width, kNameWidth), dash - start);
}

}  // namespace

bool parse_line(std::string_view text, ftrace::Line& line) {
  if (!ftrace::parse_event_line(text, line) || line.counts_ticks) return false;
  std::string_view columns = text.substr(dash_of(line));
  std::string_view skipped;
  if (!take_until(columns, "[", skipped) || take_while(columns, is_digit).size() > 2 ||
      !take(columns, ']')) {
    return false;
  }
  skip_spaces(columns);
  take_while(columns, is_digit);
  return take(columns, '.') && take_while(columns, is_digit).size() == 9;
}

bool Lines::fetch(Held& line) {
  if (rest_.empty() && !source_.next(rest_)) return false;
  line.text = rest_.substr(0, end_of_event(rest_));
  line.number = source_.number();
  rest_.remove_prefix(line.text.size());
  return true;
}

bool Lines::next(std::string_view& line) {
  if (!ahead_.empty()) {
    current_ = std::move(ahead_.front());
    ahead_.pop_front();
  } else if (!fetch(current_)) {
    return false;
  }
  line = current_.text;
  return true;
}

std::string_view Lines::next_switch(std::uint32_t cpu) {
  for (std::size_t index = 0; index < kFurthestSwitch; ++index) {
    if (index == ahead_.size()) {
      Held held;
      if (!fetch(held)) break;
      ahead_.push_back(std::move(held));
    }
    ftrace::Line line;
    if (!parse_line(ahead_[index].text, line) || line.origin.cpu != cpu) continue;
    if (take(line.body, "sched_switch: ")) return line.body;
    if (line.body.starts_with("sched_waking: ")) break;
  }
  return {};
}

}  // namespace ticktrail::nuttx
