#include "read/formats/gdb/lines.h"

#include <algorithm>
#include <initializer_list>

#include "read/text/plain_text.h"
#include "read/text/scan.h"

namespace ticktrail::gdb {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view word, Words words) { return std::ranges::count(words, word) != 0; }
bool contains(std::string_view text, std::string_view part) { return text.find(part) != kNowhere; }

bool starts_with_any(std::string_view text, Words starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}

std::string_view take_token(std::string_view& text) {
  const std::string_view word(text.begin(), std::ranges::find_if(text, is_space));
  text = trimmed(text.substr(word.size()));
  return word;
}

// Removes colours, the no-break spaces of a web page, and a pager's question from the start.
std::string_view cleaned(std::string_view text, std::string& scratch) {
  text = plain_text(text, scratch);
  if (!text.starts_with("--") || !contains(text, "-Type <")) return text;
  const std::size_t end = text.find("--", 4);
  text = text.substr(std::min(text.find_first_not_of("-\r", end), text.size()));
  return text.size() == 1 ? "" : text;
}

// "file:12" or "file:12,15"
bool parse_place(std::string_view text, Line& line) {
  const std::size_t colon = text.rfind(':');
  if (colon == kNowhere) return false;
  std::string_view numbers = text.substr(colon + 1);
  if (!take_number(numbers, line.source_line) || !(numbers.empty() || numbers[0] == ',')) {
    return false;
  }
  line.file = text.substr(0, colon);
  return true;
}

// The place of a field's label, which stands between blanks or at the end.
std::size_t find_label(std::string_view text, std::string_view label) {
  for (auto at = text.find(label, 1); at != kNowhere; at = text.find(label, at + 1)) {
    const std::size_t end = at + label.size();
    if (is_space(text[at - 1]) && (end == text.size() || text[end] == ' ')) return at;
  }
  return kNowhere;
}

// "name  inst 1,10  at file:47,49", where the last two are optional.
LineKind parse_segment(std::string_view text, Line& line) {
  if (const std::size_t at = find_label(text, "at"); at != kNowhere) {
    const std::string_view place = trimmed(text.substr(at + 2));
    if (!parse_place(place, line)) line.file = place;
    text = trimmed(text.substr(0, at));
  }
  if (const std::size_t at = find_label(text, "inst"); at != kNowhere) {
    std::string_view range = trimmed(text.substr(at + 4));
    if (!take_number(range, line.first) || !take(range, ",") || !take_number(range, line.last) ||
        !range.empty() || line.first == 0 || line.last < line.first || line.last >= kMaxTime) {
      return LineKind::kUnknown;
    }
    text = trimmed(text.substr(0, at));
  }
  line.function = text;
  const bool is_source = is_digit(text.front()) || text.front() == '}' || text.back() == ';' ||
                         text.back() == '{' || contains(text, "\t");
  return is_source && line.first == 0 ? LineKind::kUnknown : LineKind::kSegment;
}

// With /r, groups of hex digits come before the mnemonic.
std::string_view without_opcodes(std::string_view text) {
  for (std::string_view rest = text; !rest.empty(); text = rest) {
    const std::string_view word = take_token(rest);
    if (rest.empty() || word.size() % 2 != 0 || word == "fadd" ||
        word.find_first_not_of("0123456789abcdef") != kNowhere) {
      break;
    }
  }
  return text;
}

// "401702 <name+0>:  push %rbp"; the part in brackets is optional, and so is the name in it.
LineKind parse_instruction(std::string_view text, Line& line) {
  if (!take_number(text, line.address, 16)) return LineKind::kUnknown;
  if (take(text, " <")) {
    // The name may hold ">:" too, but not after a sign and digits.
    for (std::size_t end = 0; line.offset == kUnstated; ++end) {
      if ((end = text.find(">:", end)) == kNowhere) return LineKind::kUnknown;
      std::size_t digits = end;
      while (digits > 0 && is_digit(text[digits - 1])) --digits;
      std::string_view number = text.substr(digits, end - digits);
      std::uint32_t offset = 0;
      if (digits == 0 || !contains("+-", text.substr(digits - 1, 1)) ||
          !take_number(number, offset) || text.substr(end + 1).starts_with("::")) {
        continue;
      }
      line.offset = text[digits - 1] == '-' ? -std::int64_t{offset} : offset;
      line.function = text.substr(0, digits - 1);
      text.remove_prefix(end + 1);
    }
  }
  if (!take(text, ":")) return LineKind::kUnknown;
  line.text = without_opcodes(trimmed(text));
  return LineKind::kInstruction;
}

LineKind parse_bracketed(std::string_view text, Line& line) {
  line.text = text.substr(1, text.size() - 2);
  const bool is_gap = starts_with_any(line.text, {"decode error", "overflow", "disabled",
                                                  "non-contiguous", "trace decode cancelled"});
  return is_gap ? LineKind::kGap : LineKind::kAuxiliary;
}

LineKind parse_numbered(std::string_view text, Line& line) {
  if (text.starts_with('[') && text.ends_with(']')) return parse_bracketed(text, line);
  std::string_view rest = text;
  line.speculative = take(rest, "?");
  take(rest, "=");
  take(rest, ">");
  if (rest = trimmed(rest); take(rest, "0x")) return parse_instruction(rest, line);
  // Where a source file is missing, GDB puts the line's number first.
  if (take(text, "in ") || text.ends_with(": No such file or directory.")) {
    line.file = text.substr(0, text.rfind(": No such"));
    line.source_line = static_cast<std::uint32_t>(line.number);
    return LineKind::kSource;
  }
  return parse_segment(text, line);
}

LineKind parse_unnumbered(std::string_view text, Line& line) {
  if (take(text, "(gdb)") || text.starts_with("+rec")) {
    text = trimmed(text);
    take(text, "+");
    const bool repeats = text.empty();
    return repeats || (take_token(text).starts_with("rec") && starts_with_any(text, {"fun", "ins"}))
               ? LineKind::kHistoryPrompt
               : LineKind::kOtherPrompt;
  }
  if (text.starts_with('[') && text.ends_with(']')) return parse_bracketed(text, line);
  if (text.empty() ||
      starts_with_any(text, {"Active record target", "Recording format", "Buffer size", "Recorded ",
                             "Replay in progress", "At the end of", "At the start of",
                             "warning: ", "Quit", "```"})) {
    return LineKind::kChatter;
  }
  const std::size_t tab = text.find('\t');
  return parse_place(text.substr(0, tab), line) || parse_place(take_token(text), line)
             ? LineKind::kSource
             : LineKind::kUnknown;
}

bool is_arm(std::string_view mnemonic, std::string_view stem) {
  if (mnemonic.ends_with(".w") || mnemonic.ends_with(".n")) mnemonic.remove_suffix(2);
  return take(mnemonic, stem) &&
         is_one_of(mnemonic, {"", "eq", "ne", "cs", "hs", "cc", "lo", "mi", "pl", "vs", "vc", "hi",
                              "ls", "ge", "lt", "gt", "le", "al"});
}

}  // namespace

Line parse_line(std::string_view text, std::string& scratch) {
  text = cleaned(text, scratch);
  // A quotation in an e-mail.
  const std::size_t start = std::min(text.find_first_not_of("> \t"), text.size());
  const std::string_view whole = trimmed(text.substr(start));
  std::string_view rest = whole;
  Line line;
  if (!take_number(rest, line.number) || rest.empty() || !is_space(rest[0]) ||
      line.number >= kMaxTime) {
    line.number = 0;
    line.kind = parse_unnumbered(whole, line);
    return line;
  }
  const std::size_t spaces = rest.find_first_not_of(" \t");
  line.spaces = static_cast<std::uint32_t>(spaces);
  line.column = static_cast<std::uint32_t>(rest[0] == '\t' ? spaces : &rest[spaces] - text.data());
  line.kind = parse_numbered(rest.substr(spaces), line);
  return line;
}

Transfer transfer_of(std::string_view disassembly) {
  std::string_view operands = disassembly;
  std::string_view mnemonic = take_token(operands);
  while (is_one_of(mnemonic, {"rep", "repz", "bnd", "notrack", "addr32", "data16", "rex.W"})) {
    mnemonic = take_token(operands);
  }
  const bool sets_pc = operands.starts_with("pc,");
  if (starts_with_any(mnemonic, {"ret", "iret", "lret", "eret"}) ||
      is_one_of(mnemonic, {"mret", "sret"}) || (mnemonic == "jr" && operands == "ra") ||
      ((is_arm(mnemonic, "bx") || mnemonic == "bxns") && operands.starts_with("lr")) ||
      (starts_with_any(mnemonic, {"pop", "ldm"}) && contains(operands, "pc}")) ||
      (sets_pc && starts_with_any(operands.substr(3), {" lr", " [sp"}))) {
    return Transfer::kReturn;
  }
  if (starts_with_any(mnemonic, {"call", "lcall", "blr", "jal"}) || is_arm(mnemonic, "bl") ||
      is_arm(mnemonic, "blx")) {
    return Transfer::kCall;
  }
  const bool jumps = sets_pc || starts_with_any(mnemonic, {"j", "b.", "cb", "tb"}) ||
                     mnemonic == "br" || is_arm(mnemonic, "b") || is_arm(mnemonic, "bx");
  return jumps ? Transfer::kJump : Transfer::kNone;
}

}  // namespace ticktrail::gdb
