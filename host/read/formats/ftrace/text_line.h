// The columns that the kernel and trace-cmd print before an event.
#pragma once

#include <optional>
#include <string_view>

#include "read/formats/ftrace/kernel_events.h"

namespace ticktrail::ftrace {

struct Line {
  Origin origin;
  /// What stands before the task: trace-cmd puts the instance there.
  std::string_view prefix;
  std::string_view task_name;
  std::int64_t process = kUnstated;
  bool has_time = false;
  /// The time is a raw count, from a clock such as `x86-tsc`.
  bool counts_ticks = false;
  /// The time is in microseconds since the latency tracer began to measure.
  bool is_relative = false;
  /// How many of perf's events a sample stands for, or 0.
  std::uint64_t period = 0;
  std::string_view body;
};

/// `task-pid [(tgid)] [cpu] [flags] time: body`, or the latency format's `task-pid 0flags 12us:`.
bool parse_event_line(std::string_view text, Line& line);

/// `perf script`'s `task [pid/]tid [cpu] time: [period] body`. A sample may have no CPU, which is
/// then kNone.
bool parse_perf_line(std::string_view text, Line& line);

/// The function graph tracer's `[time |] [cpu)] [task-pid |] [flags |] body`. With no column at
/// all, it is false.
bool parse_graph_line(std::string_view text, Line& line);

/// Whether a line that is neither still has a part of one: a CPU, a time or a duration.
bool resembles_event(std::string_view text);

/// ` => function`, under a stack trace.
bool is_stack_frame(std::string_view text);

/// `address symbol (file)`, under an event of `perf script`. Takes the address off.
bool take_perf_frame(std::string_view& text);

/// `name-pid`, padded with spaces.
bool parse_task(std::string_view text, Line& line);

}  // namespace ticktrail::ftrace
