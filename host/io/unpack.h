#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "io/scratch_file.h"

namespace ticktrail {

/// Throws Error if so few `packed` bytes are not allowed to give so many. Call it as data unpacks.
void check_unpacked_size(std::uint64_t packed, std::uint64_t unpacked);

struct Unpacked {
  std::unique_ptr<ScratchFile> contents;
  bool cut_short = false;
};

enum class Compression : std::uint8_t { kGzipOrZlib, kZstd, kXz };

/// That of a file which starts with `head`. Six bytes are enough.
std::optional<Compression> compression_of(std::string_view head);

/// Unpacks any number of members, frames or streams in a row, and ignores what follows them.
/// `next_piece` gives nothing at the end. Throws Error for damage, and past the limit.
Unpacked unpack_all(Compression compression, const std::function<std::string_view()>& next_piece);

/// Unpacks a record that does not state its size into `buffer`. Gives nothing if it is damaged or
/// cut short, and throws Error past the limit for a record.
std::optional<std::string_view> unpack_record(Compression compression, std::string_view packed,
                                              std::string& buffer);

}  // namespace ticktrail
