#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "format/history.h"

namespace ticktrail::recorder {

/// The header at the start of `bytes`, if one stands there and passes its check. Throws Error if
/// it is of a newer version, or describes no possible memory.
std::optional<wire::Header> read_header(std::string_view bytes);

/// The offset of the first header in `bytes`.
std::optional<std::size_t> find_header(std::string_view bytes);

/// A copy of the recorder's memory, which gives the frames that ticktrail_read would.
class MemoryImage {
 public:
  /// `history` is the one that follows the blocks, if the header tells of one.
  explicit MemoryImage(const wire::Header& from, const std::optional<wire::History>& history = {});
  MemoryImage(MemoryImage&&) = default;

  wire::Header& header() { return *reinterpret_cast<wire::Header*>(words_.data()); }
  /// The caller fills these in, and leaves the fixed part of the header as it is.
  std::span<char> bytes() { return {reinterpret_cast<char*>(words_.data()), 4 * words_.size()}; }

  /// Null if there is none, or if its head has been damaged.
  wire::History* history() { return wire::history_of(header(), bytes().size()); }

  /// Takes the copy as the end of the trace.
  void freeze() { header().freeze(header().cores); }
  /// Starts from the oldest block of each ring.
  void rewind() { packer_.rewind(packer_.keys()); }
  /// Has the time told though nothing has happened, so that a hang shows.
  void request_status() { packer_.request_status(); }
  /// Empty once all is sent; after the copy has been brought up to date, there may be more. A copy
  /// that a trigger had frozen from the first is given as a snapshot.
  std::string_view next_frame();

 private:
  struct OnCopy {
    static constexpr bool kHasTriggers = true;
    static void between_cores() {}
    static std::uint32_t cores(const wire::Header& memory) { return memory.cores; }
    static std::uint64_t now(wire::Header& memory);
  };

  enum class Stage : std::uint8_t { kUnread, kInSnapshot, kPlain };

  std::string_view frame_of(std::uint32_t size) const {
    return {reinterpret_cast<const char*>(frame_.data()), size};
  }

  std::vector<std::uint32_t> words_;
  std::vector<wire::Progress> progress_;
  std::vector<wire::Entry> entries_;
  wire::Packer<OnCopy, wire::WithHistory> packer_{};
  std::array<std::uint8_t, wire::kMaxFrame> frame_{};
  std::uint32_t position_ = 0;
  bool progressed_ = true;
  Stage stage_ = Stage::kUnread;
};

}  // namespace ticktrail::recorder
