#include "read/formats/perfetto/packets.h"

#include <zlib.h>
#include <zstd.h>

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

// Makes room after the `used` bytes, since neither form need state its size.
std::span<char> room(std::string& buffer, std::size_t used) {
  if (used >= limits::kRecordBytes) {
    throw Error("a packet unpacks to more than {} MiB, which is the limit",
                limits::kRecordBytes >> 20);
  }
  if (used == buffer.size()) buffer.resize(std::max<std::size_t>(used * 2, 1 << 20));
  return std::span(buffer).subspan(used);
}

std::string_view unpack_zlib(std::string_view packed, std::string& buffer) {
  z_stream stream{};
  inflateInit(&stream);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = static_cast<uInt>(packed.size());
  for (int status = Z_OK; status != Z_STREAM_END;) {
    const std::span<char> free = room(buffer, stream.total_out);
    stream.next_out = reinterpret_cast<Bytef*>(free.data());
    stream.avail_out = static_cast<uInt>(free.size());
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) throw protozero::end_of_buffer_exception();
  }
  return {buffer.data(), stream.total_out};
}

std::string_view unpack_zstd(std::string_view packed, std::string& buffer) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  std::size_t used = 0;
  for (std::size_t status = 1; status != 0 || in.pos < in.size;) {
    const std::span<char> free = room(buffer, used);
    ZSTD_outBuffer out{free.data(), free.size(), 0};
    status = ZSTD_decompressStream(context.get(), &out, &in);
    used += out.pos;
    if (ZSTD_isError(status) != 0 || (status != 0 && in.pos == in.size && out.pos < out.size)) {
      throw protozero::end_of_buffer_exception();
    }
  }
  return {buffer.data(), used};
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

void PacketWalk::walk_compressed(std::string_view packed, bool is_zstd) {
  if (unpacking_) throw protozero::invalid_tag_exception();
  const std::string_view packets = (is_zstd ? unpack_zstd : unpack_zlib)(packed, unpacked_);
  unpacking_ = true;
  const std::unique_ptr<bool, void (*)(bool*)> reset(&unpacking_,
                                                     [](bool* flag) { *flag = false; });
  for (Fields field(packets); field.next();) {
    if (field.id() == trace::kPacket) give(field.bytes());
  }
}

}  // namespace ticktrail::perfetto
