#include "read/formats/recorder/memory_image.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "format/snapshot.h"
#include "model/error.h"

namespace ticktrail::recorder {
namespace {

constexpr std::uint64_t kLargestMemory = 1 << 30;

}  // namespace

std::optional<wire::Header> read_header(std::string_view bytes) {
  wire::Header header{};
  if (bytes.size() < sizeof header) return std::nullopt;
  std::memcpy(&header, bytes.data(), sizeof header);
  if (header.magic != wire::kMemoryMagic || header.check != header.expected_check())
    return std::nullopt;
  if (header.version != wire::kMemoryVersion) {
    throw Error(
        "the recorder's memory has layout version {}, and this ticktrail reads version {}; update "
        "it",
        header.version, wire::kMemoryVersion);
  }
  const std::uint64_t ring = std::uint64_t{header.block_count} * header.block_bytes;
  if (header.cores == 0 || !std::has_single_bit(header.block_count) ||
      header.block_bytes % 8 != 0 || header.block_bytes <= sizeof(wire::Block) ||
      header.blocks % 4 != 0 || header.blocks < wire::names_offset(header.cores) ||
      ring > kLargestMemory || header.blocks + header.cores * ring > kLargestMemory) {
    throw Error("the header of the recorder's memory describes no possible layout");
  }
  return header;
}

std::optional<std::size_t> find_header(std::string_view bytes) {
  const auto magic = std::bit_cast<std::array<char, 4>>(wire::kMemoryMagic);
  for (std::size_t at = 0; (at = bytes.find(magic.data(), at, magic.size())) != bytes.npos; ++at) {
    if (read_header(bytes.substr(at))) return at;
  }
  return std::nullopt;
}

std::uint64_t MemoryImage::OnCopy::now(wire::Header& memory) {
  std::uint64_t latest = 0;
  for (std::uint32_t index = 0; index < memory.cores; ++index) {
    const wire::Core& core = memory.core(index);
    latest = std::max(latest, core.context.time.value() + core.since_last_record().value());
  }
  return latest;
}

MemoryImage::MemoryImage(const wire::Header& from, const std::optional<wire::History>& history)
    : words_((from.size() + (history ? history->size() + 3 : 0)) / 4),
      progress_(from.cores),
      entries_(wire::kMaxEntries) {
  header() = from;
  packer_.attach(header(), progress_.data(), entries_.data(), wire::kMaxEntries);
}

std::string_view MemoryImage::next_frame() {
  wire::Header& memory = header();
  wire::NameTable& names = memory.names(memory.cores);
  names.used = std::min(names.used, (memory.size() - wire::names_offset(memory.cores)) / 4);
  if (stage_ == Stage::kUnread) {
    packer_.attach_history(history());
    stage_ = memory.is_frozen_by_trigger() ? Stage::kInSnapshot : Stage::kPlain;
    if (stage_ == Stage::kInSnapshot)
      return frame_of(wire::begin_snapshot(packer_, frame_.data(), memory, 0));
  }
  // Rounds go on for as long as they bring records.
  while (packer_.in_round() || std::exchange(progressed_, false)) {
    if (!packer_.in_round()) packer_.begin_round();
    const std::uint32_t size = packer_.pack(frame_.data());
    progressed_ |= packer_.position() != std::exchange(position_, packer_.position());
    if (size != 0) return frame_of(size);
  }
  if (std::exchange(stage_, Stage::kPlain) == Stage::kInSnapshot)
    return frame_of(wire::end_snapshot(packer_, frame_.data(), memory.core(0).triggers()));
  progressed_ = true;
  return {};
}

}  // namespace ticktrail::recorder
