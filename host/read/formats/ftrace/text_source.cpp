#include "read/formats/ftrace/text_source.h"

#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "model/notes.h"
#include "read/formats/ftrace/text_line.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

constexpr const char* kHardSpace = "\xc2\xa0";

// systrace ends a trace with a made-up line of time 0.
bool read_time(std::string_view text, Nanos& time) {
  Line line;
  if (!parse_event_line(text, line) && !parse_graph_line(text, line)) return false;
  if (line.origin.time > 0) time = line.origin.time;
  return line.origin.time > 0;
}

// After an oops, the kernel can dump its trace to the console, where `[ 12.345678] ` precedes it.
std::string_view without_console_time(std::string_view line) {
  std::string_view rest = line;
  if (!take(rest, '[')) return line;
  skip_spaces(rest);
  Nanos time = 0;
  return take_decimal<9>(rest, time) && take(rest, "] ") ? rest : line;
}

bool seems_in_order(Input& input) {
  constexpr std::size_t kSampleSize = 16 << 10;
  const std::uint64_t stride = std::max<std::uint64_t>(input.size() / 256, kSampleSize);
  Nanos latest = 0;
  for (std::uint64_t offset = 0; offset < input.size(); offset += stride) {
    Cursor cursor(input, offset, kSampleSize);
    std::string_view sample = cursor.peek(kSampleSize);
    take_line(sample);
    for (Nanos time = latest; !sample.empty(); latest = time) {
      if (read_time(take_line(sample), time) && time < latest) return false;
    }
  }
  return true;
}

}  // namespace

bool is_web_page(std::string_view head) {
  head = without_bom(head);
  // A title or a prompt may have been saved above it.
  for (int count = 0; count < 8; ++count) {
    const std::string_view line = trimmed(take_line(head));
    const absl::string_view text(line.data(), line.size());
    if (absl::StartsWithIgnoreCase(text, "<!doctype html") ||
        absl::StartsWithIgnoreCase(text, "<html")) {
      return true;
    }
  }
  return false;
}

TextSource::TextSource(Input& input, Catalog* catalog)
    : input_(input),
      catalog_(catalog),
      place_(is_web_page(Cursor(input, 0, 4096).peek(4096)) ? Place::kPage : Place::kText),
      lines_(input, place_ == Place::kPage || catalog == nullptr ? LineReader::LongLines::kCut
                                                                 : LineReader::LongLines::kRefuse),
      has_hard_spaces_(Cursor(input, 0, 4096).peek(4096).find(kHardSpace) != kNowhere) {}

void TextSource::put_in_order() {
  if (seems_in_order(input_)) return;
  auto sorter = std::make_unique<EventSorter>();
  // A line without a time goes with the next that has one; a stack's frame, with the last.
  Batch waiting;
  Nanos time = 0;
  const auto release = [&] {
    for (const Event& each : waiting.events()) {
      sorter->add({.time = time, .value = each.value}, waiting.details(each));
    }
    waiting.clear();
  };
  for (std::string_view line; next(line);) {
    waiting.add({.value = static_cast<std::int64_t>(number_)}, Details(line));
    if (read_time(line, time) || is_stack_frame(line) || waiting.full()) release();
  }
  release();
  sorter->rewind();
  sorted_ = std::move(sorter);
}

bool TextSource::next(std::string_view& line) {
  if (sorted_) {
    Event event;
    Details stored;
    if (!sorted_->next(event, stored)) return false;
    number_ = event.value;
    line = stored.bytes();
    return true;
  }
  while (lines_.next(line)) {
    number_ = lines_.number();
    if (place_ != Place::kText && !follow_page(line)) continue;
    if (has_hard_spaces_) {
      line = softened_ = absl::StrReplaceAll({line.data(), line.size()}, {{kHardSpace, " "}});
    }
    line = without_console_time(line);
    // Old pages hold the trace as one JavaScript string.
    if (line.ends_with("\\n\\")) {
      line.remove_suffix(3);
    } else if (line.ends_with("\\n\";")) {
      line.remove_suffix(4);
    }
    return true;
  }
  return false;
}

// The viewer's code mentions the same names, but never at the start of a line.
bool TextSource::follow_page(std::string_view& line) {
  const std::string_view text = trimmed(line);
  if (place_ == Place::kPage) {
    if (text.starts_with("var linuxPerfData = \"")) place_ = Place::kString;
    if (text.starts_with("<script class=\"trace-data\"")) place_ = Place::kBlockStart;
    return false;
  }
  if (place_ == Place::kBlockStart && !text.empty()) {
    const bool is_json = text.starts_with('{') || text.starts_with("[{") || text == "[";
    if (is_json && catalog_ != nullptr) {
      catalog_->note(NoteKind::kJsonBlock,
                     fmt::format("the page's JSON at line {} was not read", number()));
    }
    const bool lists_tasks = text.starts_with("PROCESS DUMP") || text.starts_with("# cgroup");
    place_ = is_json || lists_tasks ? Place::kOtherBlock : Place::kBlock;
  }
  const bool wanted = place_ != Place::kOtherBlock && place_ != Place::kBlockStart;
  if (const std::size_t end = line.find("</script>"); end != kNowhere) {
    line = line.substr(0, end);
    place_ = Place::kPage;
  }
  return wanted && text != "\";";
}

}  // namespace ticktrail::ftrace
