#pragma once

#include <cstdint>
#include <string_view>

#include "io/input.h"

namespace ticktrail {

/// `head` without the byte order mark that some editors put first.
std::string_view without_bom(std::string_view head);

/// Removes the first line from `text` and returns it without its LF or CRLF.
std::string_view take_line(std::string_view& text);

/// The lines of a text. `Input` has already turned UTF-16 into UTF-8.
class LineReader {
 public:
  /// What to do with a line past limits::kLineBytes: throw Error, or give only its start.
  enum class LongLines : std::uint8_t { kRefuse, kCut };

  explicit LineReader(Input& input, LongLines long_lines = LongLines::kRefuse);

  /// Gives the next line, without its ending, or false at the end. It lasts until the next call.
  bool next(std::string_view& line);
  /// Of the last line, from 1.
  std::uint64_t number() const { return number_; }

 private:
  void skip_rest_of_line();

  Cursor cursor_;
  LongLines long_lines_;
  std::uint64_t number_ = 0;
  char ending_ = '\n';
  bool terminated_ = true;
};

}  // namespace ticktrail
