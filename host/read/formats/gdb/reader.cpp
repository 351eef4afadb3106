// Reads GDB's function call and instruction histories, as saved or pasted from a session.
#include "read/reader.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

#include "io/line_reader.h"
#include "model/error.h"
#include "model/notes.h"
#include "read/formats/gdb/calls.h"
#include "read/order/event_sorter.h"

namespace ticktrail::gdb {
namespace {

enum class Form : std::uint8_t { kNames, kRanges, kInstructions };

/// The output of one command. Pages may come in any order, overlap, and differ in their flags.
struct Page {
  Form form = Form::kNames;
  std::uint64_t lines = 0;
  bool spaces_vary = false;
  bool columns_vary = false;
};

GapCause cause_of(std::string_view text) {
  if (text.starts_with("overflow")) return GapCause::kDropped;
  return text.starts_with("decode error") ? GapCause::kDamaged : GapCause::kPaused;
}

bool recognises(std::string_view head, Input& input) {
  std::string scratch;
  std::array<std::string, 2> names;
  std::uint64_t number = 0;
  LineReader lines(input, LineReader::LongLines::kCut);
  std::size_t size = 0;
  for (std::string_view text; size < head.size() && lines.next(text); size += text.size() + 1) {
    const Line line = parse_line(text, scratch);
    if (line.kind == LineKind::kInstruction ||
        (line.kind == LineKind::kHistoryPrompt && text.find("rec") != std::string_view::npos)) {
      return true;
    }
    if (line.kind != LineKind::kSegment) continue;
    // Names alone could be any numbered list, until one comes back.
    if (line.number != std::exchange(number, line.number) + 1) names = {};
    if (line.first != 0 || line.source_line != 0 || line.function == names[0]) return true;
    names = {names[1], std::string(line.function)};
  }
  return false;
}

class GdbReader : public Reader {
 public:
  explicit GdbReader(const ReadContext& context)
      : catalog_(context.catalog),
        task_(catalog_.add_task({.id = 1, .name = "program"})),
        calls_(catalog_, task_) {
    catalog_.counts_instructions = true;
    scan(context.input);
    choose_pages();
    rewind();
    for (Step step; next_step(step);) follow(step);
    rewind();
  }

  bool read(Batch& batch) override {
    calls_.emit_into(batch);
    Step step;
    while (!batch.full()) {
      const Nanos before = time_;
      const bool more = next_step(step);
      if (before > 0 && (!more || after_gap_)) batch.add({.time = before, .kind = Kind::kProgress});
      if (!more) return false;
      if (before > 0 && after_gap_) add_gap(step, batch);
      follow(step);
      if (step.instruction == kNone) continue;
      batch.add({.time = step.begin, .subject = step.instruction, .task = task_});
      batch.attach("address", fmt::format("{:#x}", step.address));
      if (step.speculative) batch.attach("speculative", std::int64_t{1});
    }
    return true;
  }

 private:
  void scan(Input& input) {
    LineReader lines(input);
    std::string scratch;
    bool other_output = false;
    for (std::string_view text; lines.next(text);) {
      Line line = parse_line(text, scratch);
      if (line.kind == LineKind::kHistoryPrompt || line.kind == LineKind::kOtherPrompt) {
        // An empty command repeats the last.
        if (text.find_last_not_of(' ') > 5) other_output = line.kind == LineKind::kOtherPrompt;
        number_ = 0;
      } else if (line.kind == LineKind::kSource) {
        source_ = {catalog_.intern(line.file), line.source_line, true};
      } else if (line.kind == LineKind::kInstruction ||
                 (line.kind == LineKind::kSegment && (line.first != 0 || !other_output))) {
        store(line, lines.number());
      } else if (number_ != 0 && (line.kind == LineKind::kGap ||
                                  (line.kind == LineKind::kAuxiliary && line.number != 0))) {
        if (line.number == 0) line.number = number_ + 1;
        store(line, lines.number());
      } else if (line.kind == LineKind::kUnknown && !other_output) {
        catalog_.note(NoteKind::kUnreadableLine,
                      fmt::format("line {} was not understood", lines.number()));
      }
    }
  }

  void store(const Line& line, std::uint64_t input_line) {
    Step step{.begin = static_cast<Nanos>(line.first),
              .end = static_cast<Nanos>(line.last) + 1,
              .input_line = input_line,
              .spaces = line.spaces,
              .column = line.column,
              .kind = line.kind};
    if (line.kind == LineKind::kGap) step.cause = cause_of(line.text);
    if (line.kind == LineKind::kSegment) describe_segment(line, step);
    if (line.kind == LineKind::kInstruction) describe_instruction(line, step);
    if (step.site != kNone) {
      turn_page(line);
      last_stored_ = step;
    }
    step.page = static_cast<std::uint32_t>(pages_.size() - 1);
    number_ = line.number;
    sorter_.add({.time = static_cast<Nanos>(line.number)},
                Details({reinterpret_cast<const char*>(&step), sizeof step}));
  }

  void turn_page(const Line& line) {
    const Form form = line.kind == LineKind::kInstruction ? Form::kInstructions
                      : line.first != 0                   ? Form::kRanges
                                                          : Form::kNames;
    if (pages_.empty() || number_ == 0 || line.number <= number_ || pages_.back().form != form) {
      pages_.push_back({form});
    } else if (form != Form::kInstructions) {
      pages_.back().spaces_vary |= line.spaces != last_stored_.spaces;
      pages_.back().columns_vary |= line.column != last_stored_.column;
      // Levels are two apart. Where tabs became a fixed run of spaces, a longer number shifts them.
      by_column_ = by_column_ && line.column % 2 == last_stored_.column % 2;
    }
    ++pages_.back().lines;
  }

  void describe_segment(const Line& line, Step& step) {
    step.site = catalog_.intern_site(line.function, line.file, line.source_line);
    step.function = catalog_.sites()[step.site].name;
    step.source_line = line.source_line;
    if (line.source_line != 0) calls_.learn_line(step.function, line.source_line);
  }

  void describe_instruction(const Line& line, Step& step) {
    const bool has_symbol = line.offset != kUnstated;
    const std::uint64_t start = has_symbol ? line.address - line.offset : line.address;
    // With /f, only the operand of a call names its function.
    if (has_symbol && line.function.empty()) {
      std::string name = fmt::format("{:#x}", start);
      const std::string_view call =
          last_stored_.instruction == kNone ? "" : catalog_.site_name(last_stored_.instruction);
      if (const auto at = call.find(name + " <"); at < call.size() && call.ends_with('>')) {
        name = call.substr(at + name.size() + 2, call.size() - at - name.size() - 3);
      }
      step.function = names_at_.try_emplace(start, catalog_.intern(name)).first->second;
    } else {
      step.function = catalog_.intern(line.function);
    }
    // A source line holds until the next, but not into a function that has none.
    if (!std::exchange(source_.fresh, false) && step.function != last_stored_.function)
      source_ = {};

    Described& known = described_[line.address];
    const std::string_view file = catalog_.name(source_.file);
    if (known.site == kNone || known.text != line.text || known.function != step.function ||
        catalog_.sites()[known.site].line != source_.line) {
      std::string tidy(line.text);
      std::ranges::replace(tidy, '\t', ' ');
      tidy.erase(std::unique(tidy.begin(), tidy.end(),
                             [](char a, char b) { return a == ' ' && b == ' '; }),
                 tidy.end());
      const std::string name =
          has_symbol ? std::string(catalog_.name(step.function)) : fmt::format("{:#x}", start);
      known = {std::string(line.text), step.function,
               catalog_.intern_site(name, file, source_.line),
               catalog_.intern_site(tidy, file, source_.line), transfer_of(line.text)};
    }
    step.begin = static_cast<Nanos>(line.number);
    step.end = step.begin + 1;
    step.address = line.address;
    step.offset = line.offset;
    step.site = known.site;
    step.instruction = known.instruction;
    step.transfer = known.transfer;
    step.speculative = line.speculative;
  }

  bool is_indented(const Page& page) const {
    return by_column_ ? page.columns_vary : page.spaces_vary;
  }

  bool is_chosen(const Page& page) const {
    return page.form == form_ && (is_indented(page) == indented_ || page.lines == 1);
  }

  // Of several ways to show one recording, the one with the most lines is read.
  void choose_pages() {
    std::map<std::pair<Form, bool>, std::uint64_t> lines;
    std::uint64_t most = 0;
    for (const Page& page : pages_) lines[{page.form, is_indented(page)}] += page.lines;
    for (const auto& [way, count] : lines) {
      if (count >= most) std::tie(form_, indented_) = way;
      most = std::max(most, count);
    }
    for (const Page& page : pages_) {
      if (is_chosen(page)) continue;
      catalog_.note(NoteKind::kOtherHistory,
                    "lines that were printed with other flags were left out", page.lines);
    }
    if (most == 0 || form_ == Form::kInstructions) return;
    if (form_ == Form::kNames) {
      catalog_.note(NoteKind::kNoInstructionCounts,
                    "the history has no instruction counts, so each line is one unit; add /i");
    }
    if (!indented_) {
      catalog_.note(NoteKind::kNoIndentation,
                    "the history has no indentation, so calls are inferred from the order of "
                    "names; add /c and keep the white space");
    }
  }

  void rewind() {
    sorter_.rewind();
    number_ = 0;
    time_ = 0;
    last_ = {};
  }

  // Gives each segment or instruction once, in order.
  bool next_step(Step& step) {
    after_gap_ = false;
    Event event;
    for (Details details; sorter_.next(event, details);) {
      std::memcpy(&step, details.bytes().data(), sizeof step);
      if (!is_chosen(pages_[step.page])) continue;
      const auto number = static_cast<std::uint64_t>(event.time);
      if (form_ == Form::kNames) step.end = (step.begin = event.time) + 1;
      const bool repeats = number == number_ && last_.input_line != 0;
      if (repeats ? step.function != last_.function || step.begin != last_.begin ||
                        step.address != last_.address
                  : step.site != kNone && step.begin < time_) {
        throw Error("line {} contradicts line {}; keep one recording in a file", step.input_line,
                    last_.input_line);
      }
      if (repeats) continue;
      if (step.kind == LineKind::kGap || (number != number_ + 1 && !after_gap_)) {
        after_gap_ = true;
        gap_ = step;
      }
      number_ = number;
      last_ = step;
      if (step.site == kNone) continue;
      time_ = step.end;
      return true;
    }
    return false;
  }

  void add_gap(const Step& next, Batch& batch) {
    if (gap_.kind == LineKind::kGap) {
      catalog_.note(NoteKind::kHistoryGap,
                    fmt::format("line {}: GDB has no record here", gap_.input_line));
    } else {
      catalog_.note(NoteKind::kMissingLines,
                    fmt::format("part of the history is missing before line {}", gap_.input_line));
    }
    batch.add(
        {.time = next.begin, .value = 0, .kind = Kind::kGap, .flavor = flavor_of(gap_.cause)});
  }

  void follow(const Step& step) {
    if (after_gap_) calls_.forget();
    if (form_ == Form::kInstructions) return calls_.follow_instruction(step);
    if (indented_) return calls_.follow_indented(step, by_column_ ? step.column : step.spaces);
    calls_.follow_flat(step);
  }

  struct Source {
    NameId file = 0;
    std::uint32_t line = 0;
    bool fresh = false;
  };
  /// Saves working out the same instruction again.
  struct Described {
    std::string text;
    NameId function = 0;
    SiteId site = kNone;
    SiteId instruction = kNone;
    Transfer transfer = Transfer::kNone;
  };

  Catalog& catalog_;
  TaskId task_;
  Calls calls_;
  EventSorter sorter_;
  /// Of the last line that was stored or given; 0 at the start of a page.
  std::uint64_t number_ = 0;

  std::vector<Page> pages_;
  Step last_stored_;
  Source source_;
  absl::flat_hash_map<std::uint64_t, NameId> names_at_;
  absl::flat_hash_map<std::uint64_t, Described> described_;
  bool by_column_ = true;
  Form form_ = Form::kNames;
  bool indented_ = false;

  Step last_;
  Nanos time_ = 0;
  bool after_gap_ = false;
  /// The gap, or the step that follows missing lines.
  Step gap_;
};

}  // namespace
}  // namespace ticktrail::gdb

namespace ticktrail {

extern const InputFormat kGdbInput = {"GDB history", gdb::recognises,
                                      [](const ReadContext& context) -> std::unique_ptr<Reader> {
                                        return std::make_unique<gdb::GdbReader>(context);
                                      }};

}  // namespace ticktrail
