#include "read/formats/recorder/frames.h"

#include <cstring>
#include <protozero/buffer_string.hpp>
#include <protozero/varint.hpp>

namespace ticktrail::recorder {
namespace {

std::uint32_t check_of(std::string_view without_tail) {
  const auto* start = reinterpret_cast<const std::uint8_t*>(without_tail.data());
  return wire::frame_check(start + 1, start + without_tail.size());
}

template <class Number>
Number load(const char* bytes) {
  Number number = 0;
  std::memcpy(&number, bytes, sizeof number);
  return number;
}

}  // namespace

std::uint16_t Frame::previous_checksum() const { return load<std::uint16_t>(&bytes[3]); }

std::uint16_t Frame::chained_checksum() const {
  return wire::chained_part(load<std::uint32_t>(&bytes[bytes.size() - wire::kFrameTail]));
}

Scan scan_frame(std::string_view bytes, bool last) {
  constexpr auto kStart = static_cast<char>(wire::kFrameStart);
  for (std::size_t at = 0; (at = bytes.find(kStart, at)) != std::string_view::npos; ++at) {
    const std::string_view rest = bytes.substr(at);
    const auto type =
        static_cast<std::uint8_t>(rest.size() > 1 ? rest[1] : static_cast<char>(wire::kFirstType));
    if (type < wire::kFirstType || type > wire::kLastType) continue;
    const std::size_t checked =
        wire::kFrameHead + (rest.size() > 2 ? static_cast<std::uint8_t>(rest[2]) : 0);
    if (rest.size() < checked + wire::kFrameTail) {
      if (last) continue;
      return {bytes.substr(0, at), {}};
    }
    if (check_of(rest.substr(0, checked)) == load<std::uint32_t>(&rest[checked])) {
      return {bytes.substr(0, at), {rest.substr(0, checked + wire::kFrameTail)}};
    }
  }
  return {bytes, {}};
}

bool is_unfinished_frame(std::string_view bytes, std::uint16_t previous_checksum) {
  std::string head = {static_cast<char>(wire::kFrameStart), static_cast<char>(wire::kFirstType), 0};
  head.append(reinterpret_cast<const char*>(&previous_checksum), sizeof previous_checksum);
  bytes.copy(&head[1], 2, 1);  // Its type and its size.
  const auto type = static_cast<std::uint8_t>(head[1]);
  return head.starts_with(bytes.substr(0, head.size())) && type >= wire::kFirstType &&
         type <= wire::kLastType &&
         bytes.size() < wire::kFrameHead + static_cast<std::uint8_t>(head[2]) + wire::kFrameTail;
}

std::string make_frame(wire::FrameType type, std::span<const std::uint32_t> numbers,
                       std::string_view bytes) {
  std::string frame = {static_cast<char>(wire::kFrameStart), static_cast<char>(type), 0, 0, 0};
  for (const std::uint32_t number : numbers) protozero::add_varint_to_buffer(&frame, number);
  frame += bytes;
  frame[2] = static_cast<char>(frame.size() - wire::kFrameHead);
  const std::uint32_t check = check_of(frame);
  return frame.append(reinterpret_cast<const char*>(&check), sizeof check);
}

}  // namespace ticktrail::recorder
