// The lines that GDB prints for `record function-call-history` and `record instruction-history`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/event.h"

namespace ticktrail::gdb {

enum class LineKind : std::uint8_t {
  kUnknown,
  kChatter,        ///< Blank, or what GDB says around a history.
  kHistoryPrompt,  ///< A command that prints a history.
  kOtherPrompt,
  kSegment,  ///< A stretch of one function, between calls and returns.
  kInstruction,
  kSource,
  kGap,
  kAuxiliary,  ///< Data or an event that the processor wrote between instructions.
};

struct Line {
  LineKind kind = LineKind::kUnknown;
  /// Of the segment or instruction; 0 if it has none.
  std::uint64_t number = 0;
  /// The white space after the number, and the column where it ends. After a tab, they are equal.
  std::uint32_t spaces = 0;
  std::uint32_t column = 0;
  /// Empty if it is not named.
  std::string_view function;
  /// The instructions of a segment, inclusive; 0 if they are not stated.
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  std::string_view file;
  std::uint32_t source_line = 0;
  std::uint64_t address = 0;
  /// From the start of the function, or kUnstated.
  std::int64_t offset = kUnstated;
  /// The disassembly, or the cause of a gap.
  std::string_view text;
  /// The processor ran the instruction in a transaction, which may have been undone.
  bool speculative = false;
};

/// The result's views are into `text` or `scratch`.
Line parse_line(std::string_view text, std::string& scratch);

/// What an instruction can do to the program counter.
enum class Transfer : std::uint8_t { kNone, kCall, kReturn, kJump };

/// For x86 in either syntax, Arm, Thumb, AArch64 and RISC-V.
Transfer transfer_of(std::string_view disassembly);

}  // namespace ticktrail::gdb
