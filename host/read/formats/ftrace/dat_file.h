// The container of trace-cmd's trace.dat, versions 6 and 7.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "format/ftrace.h"
#include "read/formats/ftrace/dat_extent.h"
#include "read/formats/ftrace/record_decoder.h"

namespace ticktrail::ftrace {

struct DatFile {
  /// One CPU's pages in one instance.
  struct Ring {
    std::string instance;
    std::uint32_t cpu = 0;
    std::uint32_t page_size = 0;
    Extent pages;
    // By the kernel's statistics.
    std::uint64_t overwritten = 0;
    std::uint64_t dropped = 0;
  };

  /// Reads all but the events. Throws Error.
  explicit DatFile(Input& input);

  KernelDescription kernel;
  std::vector<Ring> rings;
  /// Latency tracers leave text in place of pages.
  std::vector<Extent> texts;
  /// A time is `(timestamp * multiplier >> shift) + offset`.
  std::uint32_t multiplier = 1;
  int shift = 0;
  std::int64_t offset = 0;
  bool counts_ticks = false;
  /// Those that the instances with events say they use.
  std::set<std::string> clocks;
};

}  // namespace ticktrail::ftrace
