// What the kernel's latency tracers print in a form of their own.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "read/formats/ftrace/kernel_events.h"
#include "read/formats/ftrace/text_line.h"

namespace ticktrail::ftrace {

/// Reads a sample of `timerlat`, `osnoise` or `hwlat`, or the wake-up or the switch of a `wakeup`
/// tracer. Gives kInstant for anything else.
Meaning parse_tracer_line(std::string_view body, Fields& fields);

/// The `irqsoff`, `preemptoff` and `wakeup` tracers keep only the worst case that they saw. Its
/// length is in the header; the lines below were stamped a little before or after its ends.
class WorstCase {
 public:
  WorstCase(Catalog& catalog, KernelEvents& events) : catalog_(catalog), events_(events) {}

  void read_header(Batch& batch, std::string_view comment);
  /// Whether the two calls below are needed, around KernelEvents::at for each line.
  bool is_active() const { return !tracer_.empty(); }
  /// Moves the switch that ends a wait to the time that the kernel measured.
  void before_line(Batch& batch, Line& line);
  /// Begins the zone of a masked section at its first line.
  void after_line(Batch& batch);
  void finish(Batch& batch);

 private:
  Catalog& catalog_;
  KernelEvents& events_;
  std::string tracer_, started_at_, ended_at_;
  /// How `sched_switch`, if that is recorded too, names the task that waits.
  std::string woken_;
  Nanos latency_ = kUnstated;
  /// Of the wait or the masked section, once its first line has been seen.
  Nanos end_ = kUnstated;
  Nanos last_time_ = 0;
  bool has_begun_ = false;
  std::optional<Event> zone_end_;
};

}  // namespace ticktrail::ftrace
