#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analyze/measure/profile.h"

namespace ticktrail {

/// A share of one core. Loss is not random: a sender that runs when idle keeps only the quiet
/// stretches. So where time is missing, only the range is sure to hold the truth.
struct Load {
  /// Of the time that the trace covers; none if its context switches do not tell.
  std::optional<double> seen;
  double min = 0;
  double max = 1;

  /// `25.0%`, `10.4% to 89.4%` or `unknown`.
  std::string text() const;
};

/// The loads of a finished profile, to which it refers.
class Loads {
 public:
  explicit Loads(const Profile& profile);

  /// The trace has context switches, and is not a filtered part of them.
  bool are_known() const { return are_known_; }
  Load of_core(CoreId core) const;
  Load of_task(const TaskStats& task) const;
  /// Of the cores that the task ran on.
  double coverage(const TaskStats& task) const;
  Load of_spans(const SpanStats& spans) const;
  /// The share of the time in gaps, added up over the cores.
  double unseen() const { return unseen_; }
  /// No load is a range.
  bool are_exact() const { return unseen_ == 0 && late_starts_.empty(); }
  bool are_exact_for_cores() const { return are_exact() && sees_all_tasks_; }

 private:
  /// With its gaps, but without the time in which only other devices were being recorded.
  Nanos recorded(CoreId core) const { return profile_.covered(core) + in_gaps(core); }
  Nanos in_gaps(CoreId core) const;

  /// A core on which a task was found some time into the trace, where it may have run all along.
  struct LateStart {
    CoreId core = kNoCore;
    TaskId task = kNone;
    double share = 0;
  };
  void find_late_start(const CoreStats& core);

  const Profile& profile_;
  bool are_known_;
  /// Otherwise a core that looks idle may be running another program.
  bool sees_all_tasks_;
  /// `convert` may have left tasks out, so one that never ran in the trace may still have run.
  bool was_narrowed_;
  double unseen_ = 0;
  std::vector<LateStart> late_starts_;
};

}  // namespace ticktrail
