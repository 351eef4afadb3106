#pragma once

#include <absl/container/flat_hash_map.h>

#include <string>
#include <string_view>

#include "read/formats/ftrace/kernel_events.h"

namespace ticktrail::ftrace {

/// Reads events as the kernel and trace-cmd print them.
class TextEvents {
 public:
  TextEvents(Catalog& catalog, KernelEvents& events) : catalog_(catalog), events_(events) {}

  /// If `body` starts with `name:`, takes that off and gives the type, valid until the next call.
  const EventType* take_type(std::string_view& body);
  /// Each of these follows KernelEvents::at and adds an event. False means that the text was not
  /// understood, and is kept as it is.
  bool add(Batch& batch, const EventType& type, std::string_view payload);
  /// For what has no `name:`: a system call, a function's call, a stack trace, or a line of a
  /// latency tracer.
  bool add_unnamed(Batch& batch, std::string_view body);
  /// For `perf script`'s `system:name: fields`, or one of perf's own records.
  bool add_from_perf(Batch& batch, std::string_view body);
  /// For what the function graph prints as a comment: a marker or any event.
  bool add_comment(Batch& batch, std::string_view text);

 private:
  const EventType& type_named(std::string_view name);
  bool add_syscall(Batch& batch, std::string_view body);
  bool add_tracer_line(std::string_view body);
  void add_call(Batch& batch, std::string_view text);

  Catalog& catalog_;
  KernelEvents& events_;
  absl::flat_hash_map<std::string, EventType> types_;
};

}  // namespace ticktrail::ftrace
