#include "read/formats/perfetto/packets.h"

#include "model/error.h"
#include "model/limits.h"
#include "model/notes.h"
#include "read/formats/perfetto/fields.h"

namespace ticktrail::perfetto {
namespace {

constexpr char kPacketKey = trace::kPacket << 3 | 2;
constexpr std::size_t kLongestPrefix = 1 + protozero::max_varint_length;

// Takes a packet's key and length off `bytes`.
std::uint64_t take_prefix(std::string_view& bytes) {
  if (!bytes.starts_with(kPacketKey)) throw protozero::invalid_tag_exception();
  const char* at = bytes.data() + 1;
  const std::uint64_t size = protozero::decode_varint(&at, bytes.data() + bytes.size());
  bytes.remove_prefix(at - bytes.data());
  return size;
}

}  // namespace

// There is no magic number, and a packet starts like a blank line, so the first few must parse.
bool is_perfetto(std::string_view head, Input& input) {
  constexpr int kEnough = 4;
  const char* const start = head.data();
  int whole = 0;
  try {
    for (; whole < kEnough && !head.empty(); ++whole) {
      const std::uint64_t size = take_prefix(head);
      if (size > head.size()) {
        return whole > 1 || (size > 64 << 10 && size <= input.size() - (head.data() - start));
      }
      for (Fields field(head.substr(0, size)); field.next();) {
      }
      head.remove_prefix(size);
    }
  } catch (const protozero::end_of_buffer_exception&) {
    return whole > 1 && head.size() < kLongestPrefix;
  } catch (const protozero::exception&) {
    return false;
  }
  // Blank lines are packets too, of a field of ten bytes.
  return std::string_view(start, head.data()).find_first_not_of("\n\r \t") !=
         std::string_view::npos;
}

void PacketWalk::give(std::string_view packet) {
  try {
    take_(packet);
  } catch (const protozero::exception&) {
    catalog_.damaged_bytes += packet.size();
    catalog_.note(NoteKind::kBadPacket, fmt::format("the packet at byte {} is damaged", offset_));
    on_damage_();
  }
}

void PacketWalk::walk(Input& input) {
  Cursor cursor(input);
  try {
    while ((offset_ = cursor.offset()) < input.size()) {
      std::string_view bytes = cursor.peek(kLongestPrefix);
      const std::size_t available = bytes.size();
      const std::uint64_t size = take_prefix(bytes);
      cursor.skip(available - bytes.size());
      if (size > input.size() - cursor.offset()) throw protozero::end_of_buffer_exception();
      if (size > limits::kRecordBytes) {
        throw Error("a packet has more than {} MiB, which is the limit",
                    limits::kRecordBytes >> 20);
      }
      give(cursor.peek(size).substr(0, size));
      cursor.skip(size);
    }
  } catch (const protozero::exception&) {
    catalog_.damaged_bytes += input.size() - offset_;
    catalog_.note(NoteKind::kCutShort,
                  fmt::format("the packet at byte {} is damaged or cut short; nothing "
                              "after it was read",
                              offset_));
  } catch (const Error& error) {
    throw Error("byte {}: {}", offset_, error.what());
  }
}

void PacketWalk::walk_compressed(std::string_view packed, Compression compression) {
  if (unpacking_) throw protozero::invalid_tag_exception();
  const auto packets = unpack_record(compression, packed, unpacked_);
  if (!packets) throw protozero::end_of_buffer_exception();
  unpacking_ = true;
  const std::unique_ptr<bool, void (*)(bool*)> reset(&unpacking_,
                                                     [](bool* flag) { *flag = false; });
  for (Fields field(*packets); field.next();) {
    if (field.id() == trace::kPacket) give(field.bytes());
  }
}

}  // namespace ticktrail::perfetto
