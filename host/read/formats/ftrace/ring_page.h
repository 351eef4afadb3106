#pragma once

#include <cstdint>
#include <string_view>

#include "io/byte_order.h"

namespace ticktrail::ftrace {

/// How the traced kernel lays out its pages.
struct PageLayout {
  /// From tracefs's `events/header_page`. Throws Error.
  static PageLayout parse(std::string_view header_page, ByteOrder order = ByteOrder());

  ByteOrder order;
  /// Of the kernel's `long`.
  std::uint32_t long_size = 8;
  std::uint32_t data_offset = 16;
};

struct Record {
  /// In the units of the trace's clock.
  std::uint64_t timestamp = 0;
  std::string_view bytes;
};

/// One page of a CPU's ring buffer, as `trace_pipe_raw` gives it. It views the bytes.
class RingPage {
 public:
  RingPage() = default;
  RingPage(const PageLayout& layout, std::string_view bytes);

  /// Events were lost before this page.
  bool follows_loss() const { return follows_loss_; }
  /// How many; 0 if the page had no room to say.
  std::uint64_t lost_events() const { return lost_events_; }

  bool next(Record& record);
  /// What made no sense, once `next` has been false.
  std::size_t damaged_bytes() const { return damaged_bytes_; }

 private:
  ByteOrder order_;
  std::string_view rest_;
  std::uint64_t timestamp_ = 0;
  std::uint64_t lost_events_ = 0;
  std::size_t damaged_bytes_ = 0;
  bool follows_loss_ = false;
};

}  // namespace ticktrail::ftrace
