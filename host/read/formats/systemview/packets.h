// The framing of SEGGER SystemView's data: an id, for some ids a length, a payload, and the ticks
// since the packet before.
#pragma once

#include <cstdint>
#include <protozero/varint.hpp>
#include <string_view>
#include <vector>

#include "io/input.h"

namespace ticktrail::systemview {

enum Id : std::uint32_t {
  kNop,
  kOverflow,
  kInterruptEnter,
  kInterruptExit,
  kTaskStart,
  kTaskStop,
  kTaskReady,
  kTaskBlock,
  kTaskCreate,
  kTaskInfo,
  kTraceStart,
  kTraceStop,
  kSystemCycles,
  kSystemMicros,
  kSystemDescription,
  kMarkerStart,
  kMarkerStop,
  kIdle,
  kInterruptToScheduler,
  kTimerEnter,
  kTimerExit,
  kStackInfo,
  kModuleDescription,
  kDataSample,
  kInit,  ///< From here on, packets state their length.
  kNameResource,
  kPrint,
  kModuleCount,
  kEndCall,
  kTaskTerminate,
  kExtended = 31,
  kFirstCall,
  /// Not in the data: stands for bytes that could not be decoded, which `ticks` counts.
  kDamage = ~std::uint32_t{0},
};

enum ExtendedId : std::uint32_t {
  kMark,
  kNameMarker,
  kHeapDefine,
  kHeapAllocate,
  kHeapAllocateTagged,
  kHeapFree,
  kRegisterData,
};

/// The fields of a payload. Taking one that is not there throws protozero::exception.
class Payload {
 public:
  explicit Payload(std::string_view bytes = {}) : at_(bytes.data()), end_(at_ + bytes.size()) {}

  bool empty() const { return at_ == end_; }
  const char* position() const { return at_; }
  std::uint32_t number() {
    const std::uint64_t value = protozero::decode_varint(&at_, end_);
    if (value >> 32 != 0) throw protozero::varint_too_long_exception();
    return static_cast<std::uint32_t>(value);
  }
  std::string_view bytes(std::size_t size);
  std::string_view string();

 private:
  const char* at_;
  const char* end_;
};

struct Packet {
  std::uint32_t id = kNop;
  Payload payload;
  std::uint64_t ticks = 0;
  /// Only where cores share a stream.
  std::uint32_t core = 0;
  std::uint64_t offset = 0;
};

/// The part of a file that one core, or two interleaved, wrote.
struct Extent {
  std::int64_t core = 0;
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  /// Espressif's extension: a bit of the id is the core.
  bool interleaved = false;
  /// Espressif's OpenOCD split one stream by core, and gave each the packets that concern all.
  bool has_copies = false;
};

/// The interrupts that a core is in.
class InterruptStack {
 public:
  bool empty() const { return numbers_.empty(); }
  std::uint32_t innermost() const { return numbers_.back(); }
  void enter(std::uint32_t number) {
    // No interrupt preempts itself, so an exit is missing.
    if (empty() || innermost() != number) numbers_.push_back(number);
  }
  /// False if it is in none.
  bool leave() {
    if (empty()) return false;
    numbers_.pop_back();
    return true;
  }

 private:
  std::vector<std::uint32_t> numbers_;
};

bool has_header(std::string_view head);
/// Also true of packets that lack the start of their recording.
bool is_systemview(std::string_view head);
/// Throws Error if the header contradicts the file.
std::vector<Extent> find_extents(Input& input);

class PacketReader {
 public:
  PacketReader(Input& input, const Extent& extent)
      : cursor_(input, extent.begin), extent_(extent) {}

  /// False at the end. The payload lasts until the next call.
  bool next(Packet& packet);
  /// Where the last packet ends.
  std::uint64_t offset() const { return cursor_.offset(); }

 private:
  std::string_view peek();
  void find_sync();

  Cursor cursor_;
  Extent extent_;
};

}  // namespace ticktrail::systemview
