#include "read/formats/systemview/core_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "model/error.h"
#include "read/formats/systemview/packets.h"

namespace ticktrail::systemview {
namespace {

constexpr std::size_t kPacketsSearched = 512;
constexpr std::size_t kBlockBytes = 256 << 10;

struct CoreFile {
  Input* input = nullptr;
  Extent extent;
  /// The id and the time in ticks of the first packets that OpenOCD copies to every file.
  std::vector<std::pair<std::uint32_t, std::uint64_t>> copied;
  bool is_second_core = false;
};

std::optional<CoreFile> examine(Input& input) {
  if (!has_header(Cursor(input).peek(kBlockBytes))) return std::nullopt;
  std::vector<Extent> extents;
  try {
    extents = find_extents(input);
  } catch (const Error& error) {
    throw Error("{}: {}", input.name(), error.what());
  }
  if (extents.size() != 1 || !extents[0].has_copies) return std::nullopt;
  CoreFile file{&input, extents[0]};
  PacketReader packets(input, file.extent);
  Packet packet;
  std::uint64_t ticks = 0;
  for (std::size_t count = 0; count < kPacketsSearched && packets.next(packet); ++count) {
    if (packet.id == kDamage) break;
    ticks += packet.ticks;
    if (packet.id == kSystemDescription) {
      file.is_second_core |= packet.payload.string().find("C=core1") != std::string_view::npos;
    } else if (packet.id == kTraceStart || packet.id == kInit || packet.id == kSystemCycles ||
               packet.id == kSystemMicros) {
      file.copied.emplace_back(packet.id, ticks);
    }
  }
  return file;
}

bool have_same_bytes(Input& first, Input& second) {
  if (first.size() != second.size()) return false;
  Cursor one(first);
  Cursor other(second);
  for (; one.offset() < first.size(); one.skip(kBlockBytes), other.skip(kBlockBytes)) {
    if (one.peek(kBlockBytes).substr(0, kBlockBytes) !=
        other.peek(kBlockBytes).substr(0, kBlockBytes)) {
      return false;
    }
  }
  return true;
}

}  // namespace

std::unique_ptr<Input> join_cores(Input& first, Input& second) {
  std::optional<CoreFile> zero = examine(first);
  std::optional<CoreFile> one = zero ? examine(second) : std::nullopt;
  if (!one) return nullptr;
  // Two recordings do not announce themselves in the same cycle.
  const std::size_t common = std::min(zero->copied.size(), one->copied.size());
  zero->copied.resize(common);
  one->copied.resize(common);
  if (common == 0 || zero->copied != one->copied || have_same_bytes(first, second)) return nullptr;
  if (zero->is_second_core) std::swap(zero, one);

  // This is the layout in which OpenOCD itself can save both cores.
  auto joined = std::make_unique<ScratchFile>();
  joined->append(fmt::format(";\n; Author Espressif\n; Offset Core0 0\n; Offset Core1 {}\n;\n",
                             zero->extent.end - zero->extent.begin));
  for (const CoreFile* file : {&*zero, &*one}) {
    Cursor cursor(*file->input, file->extent.begin);
    for (std::string_view block; !(block = cursor.peek(1)).empty(); cursor.skip(block.size())) {
      joined->append(block);
    }
  }
  return std::make_unique<Input>(fmt::format("{} and {}", first.name(), second.name()),
                                 std::move(joined));
}

}  // namespace ticktrail::systemview
