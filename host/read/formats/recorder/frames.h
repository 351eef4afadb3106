// Finds the recorder's frames among whatever else a link carries.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "format/stream.h"

namespace ticktrail::recorder {

/// Reads a frame's body. Past its end it gives zeros, and has failed.
class Fields {
 public:
  explicit Fields(std::string_view body) : next_(body.data()), end_(body.data() + body.size()) {}

  bool empty() const { return next_ == end_; }
  bool failed() const { return failed_; }
  void fail() { failed_ = true; }
  std::string_view rest() const { return {next_, end_}; }

  std::uint32_t byte() {
    if (empty()) [[unlikely]] {
      failed_ = true;
      return 0;
    }
    return static_cast<std::uint8_t>(*next_++);
  }

  std::uint32_t number() {
    std::uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 7) {
      const std::uint32_t part = byte();
      value |= (part & 127) << shift;
      if (part < 128) return value;
    }
    failed_ = true;
    return 0;
  }

 private:
  const char* next_;
  const char* end_;
  bool failed_ = false;
};

struct Frame {
  std::string_view bytes;  ///< All of it; empty for no frame.

  wire::FrameType type() const { return static_cast<wire::FrameType>(bytes[1]); }
  Fields body() const {
    return Fields(
        bytes.substr(wire::kFrameHead, bytes.size() - wire::kFrameHead - wire::kFrameTail));
  }
  std::uint16_t previous_checksum() const;
  /// The part of its checksum that the next frame repeats.
  std::uint16_t chained_checksum() const;
};

struct Scan {
  std::string_view other;  ///< What comes before the frame.
  Frame frame;

  std::size_t size() const { return other.size() + frame.bytes.size(); }
};

/// The first frame in `bytes` that passes its check. Without one, `other` stops short of what may
/// yet become a frame, unless `bytes` are the `last` there will be.
Scan scan_frame(std::string_view bytes, bool last);

/// A frame that stands outside the chain of checksums.
std::string make_frame(wire::FrameType type, std::span<const std::uint32_t> numbers,
                       std::string_view bytes);

/// Whether `bytes`, of which there is at least one, are only the start of the frame that follows
/// the one with this checksum.
bool is_unfinished_frame(std::string_view bytes, std::uint16_t previous_checksum);

}  // namespace ticktrail::recorder
