#include "read/formats/systemview/packets.h"

#include <algorithm>
#include <array>
#include <cstdio>

#include "io/line_reader.h"
#include "model/error.h"

namespace ticktrail::systemview {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kSync = "\0\0\0\0\0\0\0\0\0\0"sv;
constexpr std::size_t kLongestPacket = 20 << 10;
constexpr std::size_t kMostCores = 64;
constexpr std::size_t kLongestFragment = 128;
constexpr std::uint32_t kFirstModuleCall = 512;

// The fields of the packets that state no length: a number or a string for each letter.
constexpr std::array<std::string_view, kInit> kFields = {
    "",  "n",  "n", "",  "n", "", "n", "nn", "n", "nns",  "",    "",
    "n", "nn", "s", "n", "n", "", "",  "n",  "",  "nnnn", "nns", "nn"};

// Where the target announced itself: a sync, the start of the trace, and the clock's rate.
std::size_t find_start(std::string_view bytes) {
  const std::string start = std::string(kSync) + char{kTraceStart};
  for (auto at = bytes.find(start); at != std::string_view::npos; at = bytes.find(start, at + 1)) {
    try {
      Payload rest(bytes.substr(at + start.size()));
      rest.number();
      if (rest.number() != kInit) continue;
      Payload init(rest.bytes(rest.number()));
      if (init.number() != 0 && !init.empty()) return at;
    } catch (const protozero::exception&) {
      continue;
    }
  }
  return std::string_view::npos;
}

// Returns the packet's size, or throws protozero::exception.
std::size_t decode(std::string_view bytes, bool interleaved, Packet& packet) {
  Payload rest(bytes);
  packet.id = rest.number();
  if (packet.id >= 1 << 15) throw protozero::invalid_tag_exception();
  if (interleaved) {
    const std::uint32_t core_bit = rest.position() == bytes.data() + 1 ? 1 << 6 : 1 << 13;
    packet.core = (packet.id & core_bit) != 0 ? 1 : 0;
    packet.id &= ~core_bit;
  }
  if (packet.id >= kInit) {
    packet.payload = Payload(rest.bytes(rest.number()));
  } else {
    const char* start = rest.position();
    for (const char field : kFields[packet.id]) {
      if (field == 'n') {
        rest.number();
      } else {
        rest.string();
      }
    }
    packet.payload = Payload({start, rest.position()});
  }
  packet.ticks = rest.number();
  return rest.position() - bytes.data();
}

// Whether `bytes` start with many packets as a scheduler makes them. Any bytes decode as packets of
// some kind, so interrupts must be left in turn and tasks must come back.
bool starts_with_packets(std::string_view bytes) {
  constexpr int kEnough = 24;
  int evidence = 0;
  int depth = 0;
  std::array<std::uint32_t, 4> tasks{};
  try {
    for (int count = 0; count < 8 * kEnough && evidence < kEnough; ++count) {
      Packet packet;
      bytes.remove_prefix(decode(bytes, false, packet));
      if (packet.id == kNop || packet.id >= kFirstModuleCall) return false;
      if (packet.id == kInterruptEnter && ++depth > 8) return false;
      if ((packet.id == kInterruptExit || packet.id == kInterruptToScheduler) && depth > 0) {
        --depth;
        ++evidence;
      } else if (packet.id == kTaskStart) {
        const std::uint32_t task = packet.payload.number();
        if (task != tasks.back() && std::ranges::count(tasks, task) > 0) ++evidence;
        std::shift_left(tasks.begin(), tasks.end(), 1);
        tasks.back() = task;
      }
    }
  } catch (const protozero::exception&) {
    return false;
  }
  return evidence == kEnough;
}

// The data may also begin after its start packet, or in the middle of any other.
std::size_t find_first_packet(std::string_view bytes) {
  if (const std::size_t start = find_start(bytes); start != std::string_view::npos) return start;
  for (std::size_t at = 0; at < std::min(bytes.size(), kLongestFragment); ++at) {
    if (starts_with_packets(bytes.substr(at))) return at;
  }
  return std::string_view::npos;
}

}  // namespace

std::string_view Payload::bytes(std::size_t size) {
  if (size > static_cast<std::size_t>(end_ - at_)) throw protozero::end_of_buffer_exception();
  at_ += size;
  return {at_ - size, size};
}

std::string_view Payload::string() {
  const auto byte = [&] { return std::size_t{static_cast<std::uint8_t>(bytes(1)[0])}; };
  const std::size_t size = byte();
  if (size < 0xff) return bytes(size);
  const std::size_t high = byte();
  return bytes(high << 8 | byte());
}

bool has_header(std::string_view head) {
  if (!head.starts_with(";\n") && !head.starts_with(";\r\n")) return false;
  head = head.substr(0, 100);
  // pyOCD's does not name SystemView.
  return std::ranges::any_of(std::array{"SystemView", "; RecordTime ", "; Offset Core"},
                             [&](const char* text) { return head.find(text) < head.size(); });
}

bool is_systemview(std::string_view head) {
  return has_header(head) || find_first_packet(head) != std::string_view::npos;
}

std::vector<Extent> find_extents(Input& input) {
  Cursor cursor(input);
  const std::string_view head = cursor.peek(256 << 10);
  if (!has_header(head)) return {{0, find_first_packet(head), input.size()}};

  std::vector<Extent> extents;
  bool interleaved = false;
  bool is_espressifs = false;
  std::string_view rest = head;
  take_line(rest);
  for (std::string line; (line = take_line(rest)) != ";";) {
    if (rest.empty()) throw Error("its header has no closing line, so it was cut short");
    interleaved = interleaved || line == "; ESP_Extension";
    is_espressifs |= line.starts_with("; Author") && line.find("Espressif") < line.size();
    unsigned core = 0;
    unsigned long long offset = 0;
    if (std::sscanf(line.c_str(), "; Offset Core%4u %18llu", &core, &offset) != 2) continue;
    if (offset > input.size())
      throw Error("core {} starts past its end, so it was cut short", core);
    extents.push_back({core, offset});
  }
  if (extents.size() > kMostCores)
    throw Error("it has more than {} cores, which is the limit", kMostCores);
  if (extents.empty()) extents.push_back({.interleaved = interleaved});
  std::ranges::stable_sort(extents, {}, &Extent::begin);
  std::uint64_t end = input.size();
  std::for_each(extents.rbegin(), extents.rend(), [&](Extent& extent) {
    extent.end = end;
    extent.has_copies = is_espressifs && !interleaved;
    end = extent.begin = std::min(extent.begin + (head.size() - rest.size()), end);
  });
  return extents;
}

std::string_view PacketReader::peek() {
  return cursor_.peek(kLongestPacket)
      .substr(0, std::min<std::uint64_t>(extent_.end - cursor_.offset(), kLongestPacket));
}

bool PacketReader::next(Packet& packet) {
  std::string_view bytes;
  while (!(bytes = peek()).empty() && bytes.front() == kNop) cursor_.skip(1);
  if (bytes.empty()) return false;
  packet.offset = cursor_.offset();
  try {
    cursor_.skip(decode(bytes, extent_.interleaved, packet));
  } catch (const protozero::exception&) {
    find_sync();
    packet.id = kDamage;
    packet.ticks = cursor_.offset() - packet.offset;
  }
  return true;
}

void PacketReader::find_sync() {
  for (std::string_view bytes; !(bytes = peek()).empty();) {
    if (const auto at = bytes.find(kSync); at != std::string_view::npos) return cursor_.skip(at);
    cursor_.skip(bytes.size() < kLongestPacket ? bytes.size() : bytes.size() - kSync.size());
  }
}

}  // namespace ticktrail::systemview
