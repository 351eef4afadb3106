// The stretches of a trace.dat, which may be compressed.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "io/byte_order.h"
#include "io/input.h"

namespace ticktrail::ftrace {

enum class Compression : std::uint8_t { kNone, kZlib, kZstd };

/// A stretch of the file. If it is compressed, it is a count and then that many chunks.
struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  Compression compression = Compression::kNone;
};

/// False unless `packed` gives exactly `size` bytes.
bool unpack(Compression compression, std::string_view packed, std::size_t size, std::string& out);

/// Reads an extent piece by piece.
class ExtentReader {
 public:
  /// A piece that was not compressed is a multiple of `unit`, unless it is the last. `sharers` is
  /// how many readers share the limit on memory.
  ExtentReader(Input& input, const Extent& extent, ByteOrder order, std::size_t unit,
               std::size_t sharers = 1);

  /// Empty at the end. It lasts until the next call. Throws Error past a limit.
  std::string_view next();
  /// Of the extent, what the file lacks or what did not unpack, since this was last asked.
  std::uint64_t take_damaged_bytes() { return std::exchange(damaged_bytes_, 0); }

 private:
  void check_share(std::size_t size) const;
  std::string_view read(std::uint64_t size);

  Input* input_;
  Extent rest_;
  ByteOrder order_;
  std::size_t piece_size_;
  std::size_t sharers_;
  std::uint64_t unpacked_bytes_ = 0;
  std::uint32_t chunks_ = 0;
  std::string stored_;
  std::string unpacked_;
  std::uint64_t damaged_bytes_ = 0;
};

}  // namespace ticktrail::ftrace
