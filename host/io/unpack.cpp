#include "io/unpack.h"

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <new>
#include <span>
#include <string>
#include <utility>

#include "model/error.h"
#include "model/limits.h"

namespace ticktrail {
namespace {

/// Enough for every level of xz, and of zstd without --long=28 or more.
constexpr unsigned kLargestWindowLog = 27;

enum class Status : std::uint8_t { kMore, kEnd, kDamaged, kWindowTooLarge };

// Each of these three has a `step`, which moves `in` and `out` past what it has used. After a step
// that returns Status::kEnd, `continues_with` tells whether more of the same format follows.

class Gzip {
 public:
  Gzip() {
    constexpr int kEitherHeader = 32 + MAX_WBITS;
    inflateInit2(&stream_, kEitherHeader);
  }

  Status step(std::string_view& in, std::span<char>& out) {
    stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(in.data()));
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int result = inflate(&stream_, Z_NO_FLUSH);
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (result == Z_OK || result == Z_BUF_ERROR) return Status::kMore;
    inflateReset(&stream_);
    return result == Z_STREAM_END ? Status::kEnd : Status::kDamaged;
  }

  static bool continues_with(char next) { return next == '\x1f'; }

 private:
  z_stream stream_{};
  std::unique_ptr<z_stream, decltype(&inflateEnd)> closer_{&stream_, inflateEnd};
};

class Zstd {
 public:
  Zstd() { ZSTD_DCtx_setParameter(context_.get(), ZSTD_d_windowLogMax, kLargestWindowLog); }

  Status step(std::string_view& in, std::span<char>& out) {
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_.get(), &to, &from);
    in.remove_prefix(from.pos);
    out = out.subspan(to.pos);
    if (ZSTD_isError(result) == 0) return result == 0 ? Status::kEnd : Status::kMore;
    return ZSTD_getErrorCode(result) == ZSTD_error_frameParameter_windowTooLarge
               ? Status::kWindowTooLarge
               : Status::kDamaged;
  }

  /// A frame, or one of the sixteen kinds that are skipped.
  static bool continues_with(char next) { return next == '\x28' || (next & 0xf0) == 0x50; }

 private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

class Xz {
 public:
  Status step(std::string_view& in, std::span<char>& out) {
    if (!std::exchange(started_, true) &&
        lzma_stream_decoder(&stream_, std::uint64_t{1} << kLargestWindowLog, 0) != LZMA_OK) {
      throw std::bad_alloc();
    }
    stream_.next_in = reinterpret_cast<const std::uint8_t*>(in.data());
    stream_.avail_in = in.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(out.data());
    stream_.avail_out = out.size();
    const lzma_ret result = lzma_code(&stream_, LZMA_RUN);
    in.remove_prefix(in.size() - stream_.avail_in);
    out = out.last(stream_.avail_out);
    if (result == LZMA_OK || result == LZMA_BUF_ERROR) return Status::kMore;
    started_ = false;
    if (result == LZMA_STREAM_END) return Status::kEnd;
    return result == LZMA_MEMLIMIT_ERROR ? Status::kWindowTooLarge : Status::kDamaged;
  }

  static bool continues_with(char next) { return next == '\xfd'; }

 private:
  lzma_stream stream_{};
  std::unique_ptr<lzma_stream, decltype(&lzma_end)> closer_{&stream_, lzma_end};
  bool started_ = false;
};

template <class Job>
auto with_format(Compression compression, Job job) {
  switch (compression) {
    case Compression::kZstd: return job(Zstd());
    case Compression::kXz: return job(Xz());
    case Compression::kGzipOrZlib: break;
  }
  return job(Gzip());
}

template <class Format>
std::optional<std::string_view> unpack_record_with(Format& format, std::string_view packed,
                                                   std::string& buffer) {
  for (std::size_t used = 0; used < limits::kRecordBytes;) {
    if (used == buffer.size()) buffer.resize(std::max<std::size_t>(used * 2, 1 << 20));
    std::span<char> out = std::span(buffer).subspan(used);
    const Status status = format.step(packed, out);
    used = buffer.size() - out.size();
    if (status == Status::kEnd) {
      if (packed.empty()) return std::string_view(buffer.data(), used);
    } else if (status != Status::kMore || (packed.empty() && !out.empty())) {
      return std::nullopt;
    }
  }
  throw Error("a record unpacks to more than {} MiB, which is the limit",
              limits::kRecordBytes >> 20);
}

template <class Format>
Unpacked unpack_all_with(Format& format, const std::function<std::string_view()>& next_piece) {
  auto contents = std::make_unique<ScratchFile>();
  std::string buffer(256 << 10, '\0');
  std::uint64_t taken = 0;
  std::string_view in;
  bool has_more_output = false;
  for (Status status = Status::kMore;;) {
    if (in.empty() && !has_more_output) {
      in = next_piece();
      if (in.empty()) return {std::move(contents), status != Status::kEnd};
      taken += in.size();
    }
    if (status == Status::kEnd) {
      // Zeros may pad one member from the next.
      in.remove_prefix(std::min(in.find_first_not_of('\0'), in.size()));
      if (in.empty()) continue;
      if (!Format::continues_with(in.front())) return {std::move(contents)};
    }
    std::span<char> out(buffer);
    status = format.step(in, out);
    if (status == Status::kDamaged) {
      throw Error("its compressed data is damaged after {} bytes", taken - in.size());
    }
    if (status == Status::kWindowTooLarge) {
      throw Error("unpacking it takes over {} MiB of memory, which is the limit; unpack it first",
                  1U << (kLargestWindowLog - 20));
    }
    has_more_output = status == Status::kMore && out.empty();
    contents->append({buffer.data(), buffer.size() - out.size()});
    check_unpacked_size(taken, contents->size());
  }
}

}  // namespace

void check_unpacked_size(std::uint64_t packed, std::uint64_t unpacked) {
  if (unpacked <= limits::kFreelyUnpackedBytes || unpacked / limits::kUnpackedRatio <= packed) {
    return;
  }
  throw Error(
      "it unpacks to more than {} GiB and {} times its size, which is the limit; if it is sound, "
      "unpack it first",
      limits::kFreelyUnpackedBytes >> 30, limits::kUnpackedRatio);
}

std::optional<Compression> compression_of(std::string_view head) {
  using namespace std::string_view_literals;
  if (head.starts_with("\x1f\x8b\x08")) return Compression::kGzipOrZlib;
  // pzstd starts with a frame to be skipped.
  if (head.starts_with("\x28\xb5\x2f\xfd") || head.starts_with("\x50\x2a\x4d\x18")) {
    return Compression::kZstd;
  }
  if (head.starts_with("\3757zXZ\0"sv)) return Compression::kXz;
  return std::nullopt;
}

Unpacked unpack_all(Compression compression, const std::function<std::string_view()>& next_piece) {
  return with_format(compression, [&](auto format) { return unpack_all_with(format, next_piece); });
}

std::optional<std::string_view> unpack_record(Compression compression, std::string_view packed,
                                              std::string& buffer) {
  return with_format(compression,
                     [&](auto format) { return unpack_record_with(format, packed, buffer); });
}

}  // namespace ticktrail
