#pragma once

#include <array>
#include <span>
#include <vector>

#include "read/formats/recorder/frames.h"

namespace ticktrail::recorder {

struct PackedRecord {
  std::uint32_t tag = 0;
  std::uint32_t delay = 0;
  const std::uint32_t* words = nullptr;
};

/// Undoes wire::Packer's prediction, a frame at a time.
class Unpacker {
 public:
  /// For a key frame. False if no dictionary has that many entries.
  bool restart(std::uint32_t entries);
  /// The records that fill the rest of `body`, until the next call. If the body has failed
  /// afterwards, they and all up to the next key are worthless.
  std::span<const PackedRecord> unpack(Fields& body);

 private:
  std::array<wire::Entry, 256> entries_{};
  wire::Dictionary known_{};
  // A byte gives at most one record, and a word with the record's key.
  std::array<PackedRecord, 256> records_{};
  std::array<std::uint32_t, 2 * 256 + TICKTRAIL_MAX_WORDS> words_{};
};

}  // namespace ticktrail::recorder
