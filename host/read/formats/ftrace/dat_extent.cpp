#include "read/formats/ftrace/dat_extent.h"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>

#include "io/unpack.h"
#include "model/error.h"
#include "model/limits.h"

namespace ticktrail::ftrace {

bool unpack(Compression compression, std::string_view packed, std::size_t size, std::string& out) {
  // zstd packs at best 128 KiB into 4 bytes, and zlib less well.
  if (size >> 15 > packed.size()) return false;
  out.resize(size);
  if (compression == Compression::kZstd) {
    return ZSTD_decompress(out.data(), size, packed.data(), packed.size()) == size;
  }
  auto got = static_cast<uLongf>(size);
  return uncompress(reinterpret_cast<Bytef*>(out.data()), &got,
                    reinterpret_cast<const Bytef*>(packed.data()),
                    static_cast<uLong>(packed.size())) == Z_OK &&
         got == size;
}

ExtentReader::ExtentReader(Input& input, const Extent& extent, ByteOrder order, std::size_t unit,
                           std::size_t sharers)
    : input_(&input),
      rest_(extent),
      order_(order),
      piece_size_(unit * std::max<std::size_t>((32 << 10) / unit, 1)),
      sharers_(sharers) {
  check_share(piece_size_);
  if (extent.compression == Compression::kNone) return;
  // Some versions of trace-cmd leave the count out of the size.
  rest_.size += 4;
  const std::string_view count = read(4);
  chunks_ = count.size() == 4 ? order_.read<std::uint32_t>(count.data()) : 0;
}

void ExtentReader::check_share(std::size_t size) const {
  if (size <= limits::kTraceDatHeldBytes / sharers_) return;
  throw Error("{} bytes for each of its {} ring buffers are more than {} GiB, which is the limit",
              size, sharers_, limits::kTraceDatHeldBytes >> 30);
}

std::string_view ExtentReader::read(std::uint64_t size) {
  stored_.resize(std::min(size, rest_.size));
  const std::size_t got = input_->read_at(rest_.offset, stored_);
  rest_.offset += got;
  rest_.size -= got;
  if (got < stored_.size()) damaged_bytes_ += std::exchange(rest_.size, 0);
  return {stored_.data(), got};
}

std::string_view ExtentReader::next() {
  if (rest_.compression == Compression::kNone) return read(piece_size_);
  while (chunks_ > 0) {
    --chunks_;
    const std::string_view sizes = read(8);
    if (sizes.size() < 8) break;
    const auto packed_size = order_.read<std::uint32_t>(sizes.data());
    const auto size = order_.read<std::uint32_t>(sizes.data() + 4);
    if (std::max(packed_size, size) > limits::kTraceDatChunkBytes) {
      damaged_bytes_ += 8 + rest_.size;
      break;
    }
    check_share(std::max(packed_size, size));
    const std::string_view packed = read(packed_size);
    if (!unpack(rest_.compression, packed, size, unpacked_)) {
      damaged_bytes_ += 8 + packed.size();
    } else if (size > 0) {
      check_unpacked_size(input_->size(), unpacked_bytes_ += size);
      return unpacked_;
    }
  }
  chunks_ = 0;
  return {};
}

}  // namespace ticktrail::ftrace
