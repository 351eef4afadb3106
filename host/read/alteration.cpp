#include "read/alteration.h"

#include <utf8cpp/utf8.h>

#include <algorithm>
#include <string>

#include "format/ftrace.h"
#include "read/formats/recorder/frames.h"
#include "read/text/plain_text.h"
#include "read/text/scan.h"

namespace ticktrail {
namespace {

/// From "1.234 " to "[2024-01-02T12:34:56.789012+01:00] ".
constexpr std::size_t kShortestTimestamp = 6;
constexpr std::size_t kLongestTimestamp = 40;

/// Whether a frame appears once each LF has lost a CR before it, and so many bytes after it.
bool has_frame_without(std::string_view bytes, bool carriage_return, std::size_t after) {
  std::string restored;
  for (std::size_t index = 0; index < bytes.size(); ++index) {
    if (bytes[index] == '\n' && carriage_return && restored.ends_with('\r')) restored.pop_back();
    restored += bytes[index];
    if (bytes[index] == '\n') index += after;
  }
  return !recorder::scan_frame(restored, true).frame.bytes.empty();
}

/// Whether the line starts with a time such as 12:34:56 or 12.345, after a date or a bracket.
bool starts_with_timestamp(std::string_view line) {
  line = line.substr(0, kLongestTimestamp);
  const std::string_view start = take_while(line, Characters("[]-+/:., ", true));
  return std::ranges::count_if(start, is_digit) >= 4 && start.find_first_of(":.") != kNowhere;
}

}  // namespace

std::string_view describe(Alteration alteration) {
  switch (alteration) {
    case Alteration::kAddedCr:
      return "something adds a CR before each LF byte, which damages binary data. Write to the "
             "UART itself and not through printf or stdio (on a Pico, use putchar_raw), and save "
             "and copy in binary mode";
    case Alteration::kTimestamps:
      return "a terminal has put a timestamp after each LF byte, which damages binary data. Save "
             "it with ticktrail capture, or as a binary log with timestamps turned off";
    case Alteration::kSavedAsText: break;
  }
  return "it is binary data that was saved as text, as by PowerShell's > and |, and is beyond "
         "repair. Make it again with the program's own option for an output file, or redirect in "
         "cmd.exe or in PowerShell 7.4 or later";
}

std::optional<Alteration> find_alteration_of_frames(std::string_view bytes) {
  constexpr std::size_t kSample = 8 * wire::kMaxFrame;
  const std::size_t start = bytes.find(static_cast<char>(wire::kFrameStart));
  if (start == kNowhere) return std::nullopt;
  bytes = bytes.substr(start, kSample);
  if (bytes.find('\n') == kNowhere || has_frame_without(bytes, false, 0)) return std::nullopt;
  if (has_frame_without(bytes, true, 0)) return Alteration::kAddedCr;
  for (std::size_t length = kShortestTimestamp; length <= kLongestTimestamp; ++length) {
    if (has_frame_without(bytes, false, length) || has_frame_without(bytes, true, length)) {
      return Alteration::kTimestamps;
    }
  }
  return std::nullopt;
}

std::optional<Alteration> find_alteration_at_newlines(std::string_view head) {
  constexpr std::size_t kEnough = 4;
  // Text inside a binary file has such lines by right, so only those next to binary bytes count.
  // A trace.dat starts with much text, but none of it has them.
  const bool is_trace_dat = head.substr(0, 64).find(ftrace::kDatMagic) != kNowhere;
  std::size_t binary_lines = 0;
  bool all_after_cr = true;
  bool all_stamped = true;
  for (std::string_view line; (all_after_cr || all_stamped) && take_until(head, "\n", line);) {
    all_after_cr &= line.ends_with('\r');
    all_stamped &= head.size() < kLongestTimestamp || starts_with_timestamp(head);
    const std::string_view end = line.substr(line.size() - std::min<std::size_t>(line.size(), 3));
    if (is_trace_dat || std::ranges::any_of(end, is_binary)) ++binary_lines;
  }
  if (binary_lines < kEnough || !(all_after_cr || all_stamped)) return std::nullopt;
  return all_stamped ? Alteration::kTimestamps : Alteration::kAddedCr;
}

bool was_saved_as_text(std::string_view head) {
  const auto is_ascii = [](char each) { return static_cast<unsigned char>(each) < 0x80; };
  const auto controls = static_cast<std::size_t>(std::ranges::count_if(head, is_binary));
  // Input leaves UTF-16 as it is if it holds NULs. Such a file ends its lines with CRLF.
  using namespace std::string_view_literals;
  if (head.starts_with("\xff\xfe")) return head.find("\r\0\n\0"sv) != kNowhere;
  // The last character may be cut short.
  return controls > head.size() / 100 && !std::ranges::all_of(head, is_ascii) &&
         head.end() - utf8::find_invalid(head.begin(), head.end()) < 4;
}

}  // namespace ticktrail
