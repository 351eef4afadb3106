#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <vector>

#include "model/batch.h"
#include "model/catalog.h"
#include "read/formats/gdb/lines.h"

namespace ticktrail::gdb {

/// A segment, an instruction or a gap.
struct Step {
  /// Until the steps are in order, these are the instructions as stated.
  Nanos begin = 0;
  Nanos end = 0;
  std::uint64_t address = 0;
  std::int64_t offset = kUnstated;
  std::uint64_t input_line = 0;
  /// Tells functions apart; 0 if it is not known.
  NameId function = 0;
  /// Names a call that begins here.
  SiteId site = kNone;
  SiteId instruction = kNone;
  std::uint32_t source_line = 0;
  std::uint32_t page = 0;
  std::uint32_t spaces = 0;
  std::uint32_t column = 0;
  LineKind kind = LineKind::kGap;
  Transfer transfer = Transfer::kNone;
  GapCause cause = GapCause::kDropped;
  bool speculative = false;
};

/// Works out calls and returns from steps. It is given them twice, because what is around a call,
/// and whether it is certain, may only show later: a history usually starts deep in the stack.
class Calls {
 public:
  Calls(Catalog& catalog, TaskId task) : catalog_(catalog), task_(task) {}

  /// Before the first pass, for each segment that has a source line.
  void learn_line(NameId function, std::uint32_t line);
  /// Starts the second pass, or goes on with it in another batch.
  void emit_into(Batch& batch);

  void follow_instruction(const Step& step);
  void follow_indented(const Step& step, std::uint32_t depth);
  void follow_flat(const Step& step);
  /// At a gap.
  void forget() { stack_.clear(); }

 private:
  struct Frame {
    NameId function = 0;
    std::uint32_t depth = 0;
    /// Its index in `certain_`.
    std::size_t call = 0;
    /// It was entered by a jump, so it returns to its caller's caller.
    bool tail = false;
  };
  static constexpr std::size_t kAbsent = ~std::size_t{0};

  std::size_t find_caller(NameId function, bool skip_tail_calls = false) const;
  bool is_root(NameId function) const;
  void enter(const Step& step, bool certain);
  void leave_until(std::size_t size, Nanos time);
  void start(const Step& step);
  void return_to_unseen(const Step& step);
  void add(Kind kind, SiteId site, Nanos time, bool certain = true);

  Catalog& catalog_;
  TaskId task_;
  Batch* batch_ = nullptr;
  std::vector<Frame> stack_;
  Step previous_;
  std::size_t calls_ = 0;
  std::size_t stretches_ = 0;

  // What the first pass finds.
  std::vector<bool> certain_;
  /// For each stretch between gaps, the calls in progress at its start, innermost first.
  std::vector<std::vector<SiteId>> unseen_;
  absl::flat_hash_set<NameId> recursive_;
  absl::flat_hash_map<NameId, std::uint32_t> first_lines_;
};

}  // namespace ticktrail::gdb
