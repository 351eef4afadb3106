#pragma once

#include <string>
#include <string_view>

namespace ticktrail::recorder {

/// Joins pieces of printed text into lines. It drops every CR and every empty line, and breaks a
/// line that grows too long.
class LineBuffer {
 public:
  /// Calls `take` with each line that `text` completes.
  template <class Take>
  void add(std::string_view text, const Take& take) {
    for (const char each : text) {
      if (each != '\n' && each != '\r') line_ += each;
      if (each == '\n' || line_.size() == kLongestLine) flush(take);
    }
  }

  /// Calls `take` with the unfinished line, if there is one.
  template <class Take>
  void flush(const Take& take) {
    if (!line_.empty()) take(std::string_view(line_));
    line_.clear();
  }

  bool empty() const { return line_.empty(); }

 private:
  static constexpr std::size_t kLongestLine = 4096;

  std::string line_;
};

}  // namespace ticktrail::recorder
