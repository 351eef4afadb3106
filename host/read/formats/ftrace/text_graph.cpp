#include "read/formats/ftrace/text_graph.h"

#include <algorithm>

#include "model/vocabulary.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

using Type = GraphStep::Type;

// `trace-cmd report -N`: `--> name (depth)` and `<-- name (depth) (start: hex  end: hex)`.
bool parse_unformatted(std::string_view body, GraphStep& step) {
  step.type = body.starts_with("-->") ? Type::kEntry : Type::kExit;
  body.remove_prefix(4);
  if (!take_until(body, " (", step.text)) return false;
  std::string_view skipped;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  if (take_until(body, "start: ", skipped) && take_number(body, start, 16) &&
      take_until(body, "end: ", skipped) && take_number(body, end, 16) && end - start < kMaxTime) {
    step.duration = static_cast<Nanos>(end - start);
  }
  return true;
}

// `trace-cmd report -R`: `func=name depth=1`, and for an exit `calltime=hex rettime=hex` too.
bool parse_raw(std::string_view body, GraphStep& step) {
  const auto number_of = [body](std::string_view key, std::uint64_t& number, int base) {
    std::string_view rest = body;
    std::string_view skipped;
    return take_until(rest, key, skipped) &&
           take_number(rest, number, take(rest, "0x") ? 16 : base);
  };
  std::uint64_t depth = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  if (number_of(" depth=", depth, 10)) step.indent = 2 + 2 * (depth % UINT16_MAX);
  if (number_of(" calltime=", start, 16) && number_of(" rettime=", end, 16) &&
      end - start < kMaxTime) {
    step.duration = static_cast<Nanos>(end - start);
  }
  step.type =
      body.find(" overrun=") != kNowhere || step.duration != kUnstated ? Type::kExit : Type::kEntry;
  take(body, "func=");
  step.text = take_while(body, is_word_or_dot);
  return !step.text.empty();
}

std::string_view function_in(std::string_view text) {
  return text.substr(0, text.find_first_of("( "));
}

}  // namespace

bool GraphStep::parse(std::string_view body) {
  *this = {};
  if (body.starts_with("--> ") || body.starts_with("<-- ")) return parse_unformatted(body, *this);
  if (body.starts_with("func=")) return parse_raw(body, *this);
  std::string_view rest = body;
  static constexpr Characters kOverheadMarks(" +!#*@$");
  take_while(rest, kOverheadMarks);
  if (rest.starts_with("=====") || rest.starts_with("<=====")) return true;
  if (Nanos stated = 0; take_decimal<3>(rest, stated) && take(rest, " us")) duration = stated;
  skip_spaces(rest);
  has_column = take(rest, '|');
  if (has_column) body = rest;
  indent = skip_spaces(body) + (has_column ? 0 : 2);
  if (indent < 2) indent = 0;
  body = trimmed(body);
  if (take(body, "/*")) {
    type = Type::kComment;
    text = trimmed(body.substr(0, body.rfind("*/")));
    return true;
  }
  if (take(body, '}')) {
    type = Type::kExit;
    if (take(body, " /* ")) text = function_in(body);
    return true;
  }
  text = function_in(body);
  type = body.find(");") != kNowhere ? Type::kLeaf : Type::kEntry;
  return !text.empty() && body.find('(') != kNowhere &&
         (type == Type::kLeaf || body.find(" {") != kNowhere);
}

std::vector<TextGraph::Frame>& TextGraph::stack_of(const Origin& origin) {
  // Every CPU's idle task has pid 0.
  return stacks_[origin.pid > 0 ? origin.pid : -std::int64_t{origin.cpu}];
}

Nanos TextGraph::earliest_time(const Line& line, const GraphStep& step) {
  for (const Leaf& leaf : leaves_) {
    if (leaf.end.cpu == line.origin.cpu || (leaf.end.pid > 0 && leaf.end.pid == line.origin.pid)) {
      clock_ = std::max(clock_, leaf.end.time);
    }
  }
  const std::vector<Frame>& stack = stack_of(line.origin);
  if (step.type == Type::kExit && step.duration >= 0 && !stack.empty() &&
      stack.back().indent == step.indent) {
    clock_ = std::clamp(stack.back().begin + step.duration, clock_, kMaxTime);
  }
  return clock_;
}

void TextGraph::end_leaves(Batch& batch, const Origin& next) {
  // Printed times are rounded, so a leaf can seem to outlast the next line of its own CPU.
  for (Leaf& leaf : leaves_) {
    if (leaf.end.cpu == next.cpu) leaf.end.time = std::min(leaf.end.time, next.time);
  }
  while (!leaves_.empty()) {
    const auto first =
        std::ranges::min_element(leaves_, {}, [](const Leaf& leaf) { return leaf.end.time; });
    if (first->end.time > next.time) return;
    events_.at(batch, first->end);
    events_.leave_function(first->site, first->duration);
    leaves_.erase(first);
  }
}

void TextGraph::add(const Line& line, const GraphStep& step) {
  std::vector<Frame>& stack = stack_of(line.origin);
  const bool is_exit = step.type == Type::kExit;
  // The indentation shows which exits are missing.
  while (step.indent > 0 && !stack.empty() &&
         stack.back().indent >= step.indent + (is_exit ? 1 : 0)) {
    events_.cut_span(SpanKind::kFunction, stack.back().site);
    stack.pop_back();
  }
  if (is_exit) {
    const bool matches = !stack.empty() && stack.back().indent == step.indent;
    const SiteId site = !step.text.empty() ? catalog_.intern_site(step.text)
                        : matches          ? stack.back().site
                                           : catalog_.intern_site(kUnknownName);
    if (matches) stack.pop_back();
    const bool is_timed = line.has_time || step.duration != kUnstated;
    return is_timed ? events_.leave_function(site, step.duration)
                    : events_.cut_span(SpanKind::kFunction, site);
  }
  const SiteId site = catalog_.intern_site(step.text);
  events_.enter_function(site);
  if (step.type == Type::kEntry) return stack.push_back({site, step.indent, line.origin.time});
  if (step.duration == kUnstated) return events_.cut_span(SpanKind::kFunction, site);
  Origin end = line.origin;
  end.time = std::min(end.time + step.duration, kMaxTime);
  leaves_.push_back({end, site, step.duration});
}

}  // namespace ticktrail::ftrace
