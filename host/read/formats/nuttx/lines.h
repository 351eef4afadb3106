// The lines of NuttX's `trace dump`, which look much like those of ftrace.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>

#include "read/formats/ftrace/text_line.h"
#include "read/formats/ftrace/text_source.h"

namespace ticktrail::nuttx {

/// `name-pid [cpu] seconds: body`. False for a line of Linux, whose CPU has three digits.
bool parse_line(std::string_view text, ftrace::Line& line);

/// Gives the lines of a dump, and can look a little ahead.
class Lines {
 public:
  Lines(Input& input, Catalog& catalog) : source_(input, &catalog) {}

  /// The line lasts until the next call.
  bool next(std::string_view& line);
  /// In the file.
  std::uint64_t number() const { return current_.number; }
  /// What follows `sched_switch: ` in the CPU's next switch, if that comes soon; else empty.
  std::string_view next_switch(std::uint32_t cpu);

 private:
  struct Held {
    std::string text;
    std::uint64_t number = 0;
  };

  bool fetch(Held& line);

  ftrace::TextSource source_;
  Held current_;
  std::deque<Held> ahead_;
  /// What is left of the source's last line.
  std::string_view rest_;
};

}  // namespace ticktrail::nuttx
