#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.h"
#include "model/batch.h"
#include "model/catalog.h"
#include "read/formats/ftrace/text_line.h"

namespace ticktrail::ftrace {

/// Reads the samples that `perf script` prints: a line that names the event, and then a line for
/// each frame, each perhaps followed by its source line.
class PerfSamples {
 public:
  PerfSamples(Catalog& catalog, Input& input) : catalog_(catalog), input_(input) {}

  /// Whether what follows a line's time and period is a sample, not a tracepoint or another record.
  static bool is_sample(std::string_view body);

  /// `place` has the sample's time, task and core.
  void begin(const Event& place, const Line& line);
  bool is_open() const { return place_.has_value(); }
  /// False if the line is no part of the sample. It must not be that of another event.
  bool continue_with(std::string_view line);
  /// Adds the sample that is open, if there is one.
  void finish(Batch& batch);

 private:
  bool add_frame(std::string_view text);
  bool add_source_line(std::string_view text);
  StackExtent extent() const;
  bool is_thinned_out(std::uint64_t period);

  Catalog& catalog_;
  Input& input_;
  /// How many events a sample usually stands for, and how many those that were left out did.
  double usual_period_ = 0;
  double left_over_ = 0;
  bool is_thinned_out_ = false;
  /// That of the first sample.
  std::string event_;
  std::optional<Event> place_;
  bool is_of_other_event_ = false;
  bool has_only_place_ = false;
  bool is_named_ = false;
  std::vector<SiteId> stack_;
};

}  // namespace ticktrail::ftrace
