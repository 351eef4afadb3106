// The lines that U-Boot and Linux print about their boot.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/event.h"

namespace ticktrail::boot {

struct KernelMessage {
  /// kUnstated if the line has none that counts from the kernel's start.
  Nanos time = kUnstated;
  LogLevel level = LogLevel::kInfo;
  std::string_view text;
};

/// Takes off what the console, dmesg, /dev/kmsg, a system log or a terminal put before the message.
KernelMessage parse_kernel_message(std::string_view line);

/// What `initcall_debug` prints.
struct DebugLine {
  enum class Type : std::uint8_t { kOther, kCalling, kReturned, kProbed };

  /// `text` is a kernel's message.
  explicit DebugLine(std::string_view text);

  Type type = Type::kOther;
  /// The function, or the device that was probed.
  std::string_view name;
  /// The pid that calls, or what was returned.
  std::int64_t number = 0;
  Nanos duration = 0;
};

/// Takes a count of microseconds as U-Boot's report has it: `1,650,848`.
bool take_grouped_micros(std::string_view& text, Nanos& time);

}  // namespace ticktrail::boot
