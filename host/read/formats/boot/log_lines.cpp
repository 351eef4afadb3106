#include "read/formats/boot/log_lines.h"

#include "read/text/scan.h"

namespace ticktrail::boot {
namespace {

LogLevel level_of(unsigned priority) {
  const unsigned level = priority % 8;
  return level <= 3   ? LogLevel::kError
         : level == 4 ? LogLevel::kWarning
         : level == 7 ? LogLevel::kDebug
                      : LogLevel::kInfo;
}

// `priority,sequence,microseconds,flags;text`.
bool parse_kmsg(std::string_view line, KernelMessage& message) {
  unsigned priority = 0;
  Nanos time = 0;
  std::string_view flags;
  if (!take_number(line, priority) || !take(line, ',') || take_while(line, is_digit).empty() ||
      !take(line, ',') || !take_decimal<3>(line, time) || !take(line, ',') ||
      !take_until(line, ";", flags)) {
    return false;
  }
  message = {time, level_of(priority), line};
  return true;
}

// `[   1.234567]`, or `[   1.234567 <   0.000012>]` from `dmesg -d`.
bool take_stamp(std::string_view& text, Nanos& time) {
  std::string_view rest = text;
  std::string_view inside;
  Nanos stated = 0;
  if (!take(rest, '[') || !take_until(rest, "]", inside)) return false;
  inside = trimmed(inside);
  if (inside.find('.') == kNowhere || !take_decimal<9>(inside, stated) ||
      !(inside.empty() || inside.starts_with(" <"))) {
    return false;
  }
  time = stated;
  text = rest;
  return true;
}

}  // namespace

KernelMessage parse_kernel_message(std::string_view line) {
  KernelMessage message;
  line = trimmed(line);
  if (parse_kmsg(line, message)) return message;
  std::string_view rest = line;
  if (unsigned priority = 0; take(rest, '<') && take_number(rest, priority) && take(rest, '>')) {
    message.level = level_of(priority);
    line = rest;
  }
  constexpr std::size_t kFurthestStamp = 96;
  const std::string_view start = line.substr(0, kFurthestStamp);
  for (std::size_t at = start.find('['); at != kNowhere; at = start.find('[', at + 1)) {
    if (rest = line.substr(at); !take_stamp(rest, message.time)) continue;
    // A terminal's own stamp stands before the kernel's.
    for (line = rest; take(rest, ' ') && take_stamp(rest, message.time);) line = rest;
    break;
  }
  // The caller's id, or a time of day.
  if (std::string_view skipped; line.starts_with('[')) take_until(line, "]", skipped);
  // A system log has the host's name, and may have a date.
  if (const std::size_t at = line.substr(0, kFurthestStamp).find(" kernel: ");
      at != kNowhere && (message.time == kUnstated || line.rfind(' ', at - 1) == 0)) {
    line.remove_prefix(at + 9);
  }
  message.text = trimmed(line);
  return message;
}

DebugLine::DebugLine(std::string_view text) {
  const auto take_result = [&] {
    return take_number(text, number) && take(text, " after ") && take_decimal<3>(text, duration) &&
           text.starts_with(" usecs");
  };
  // `%pS` adds an offset and a module.
  const auto function = [&] { return trimmed(name).substr(0, trimmed(name).find_first_of("+ ")); };
  std::string_view driver;
  if (take(text, "calling ")) {
    if (!take_until(text, " @ ", name) || !is_number(text, number)) return;
    type = Type::kCalling;
    name = function();
  } else if (take(text, "initcall ")) {
    if (!take_until(text, " returned ", name) || !take_result()) return;
    type = Type::kReturned;
    name = function();
  } else if (take(text, "probe of ")) {
    if (take_until(text, " returned ", name) && take_result()) type = Type::kProbed;
  } else if (take_until(text, ": probe with driver ", name)) {
    // Newer kernels print the driver or the bus, and then the device.
    name.remove_prefix(name.rfind(' ') + 1);
    if (take_until(text, " returned ", driver) && take_result()) type = Type::kProbed;
  }
}

bool take_grouped_micros(std::string_view& text, Nanos& time) {
  std::string_view rest = text;
  skip_spaces(rest);
  Nanos micros = 0;
  // A number of nine digits fills its column, so only the groups show where the one before ends.
  do {
    std::string_view group = rest.substr(0, 3);
    group = take_while(group, is_digit);
    if (group.empty() || micros > kMaxTime / 1'000'000 - 1) return false;
    for (const char digit : group) micros = 10 * micros + (digit - '0');
    rest.remove_prefix(group.size());
  } while (take(rest, ','));
  time = micros * 1000;
  text = rest;
  return true;
}

}  // namespace ticktrail::boot
