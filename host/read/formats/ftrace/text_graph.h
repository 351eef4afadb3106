#pragma once

#include <absl/container/flat_hash_map.h>

#include <string_view>
#include <vector>

#include "read/formats/ftrace/kernel_events.h"
#include "read/formats/ftrace/text_line.h"

namespace ticktrail::ftrace {

/// A line of a function graph, from the duration on.
struct GraphStep {
  enum class Type : std::uint8_t { kEntry, kLeaf, kExit, kComment, kDecoration };

  Type type = Type::kDecoration;
  /// The function, which an exit may leave out, or the comment.
  std::string_view text;
  Nanos duration = kUnstated;
  /// 0 where the indentation is lost.
  std::size_t indent = 0;
  /// It has the column of durations, even if that is empty here.
  bool has_column = false;

  bool parse(std::string_view body);
};

/// Turns a printed function graph back into entries and exits.
class TextGraph {
 public:
  TextGraph(Catalog& catalog, KernelEvents& events) : catalog_(catalog), events_(events) {}

  /// A line without a time gets the earliest that the durations so far allow.
  Nanos earliest_time(const Line& line, const GraphStep& step);
  /// Ends the leaf calls that are over by the time of the next line. Call it before each.
  void catch_up(Batch& batch, const Origin& next) {
    if (!leaves_.empty()) end_leaves(batch, next);
  }
  /// Follows KernelEvents::at.
  void add(const Line& line, const GraphStep& step);

 private:
  struct Frame {
    SiteId site;
    std::size_t indent;
    Nanos begin;
  };
  struct Leaf {
    Origin end;
    SiteId site;
    Nanos duration;
  };

  std::vector<Frame>& stack_of(const Origin& origin);
  void end_leaves(Batch& batch, const Origin& next);

  Catalog& catalog_;
  KernelEvents& events_;
  absl::flat_hash_map<std::int64_t, std::vector<Frame>> stacks_;
  /// A leaf is printed at its entry, so other CPUs' lines come before its end. At most one a CPU.
  std::vector<Leaf> leaves_;
  Nanos clock_ = 0;
};

}  // namespace ticktrail::ftrace
