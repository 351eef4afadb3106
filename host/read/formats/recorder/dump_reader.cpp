// The recorder's memory, wherever it lies in a raw image, an ELF core, an Intel HEX file or a
// hex listing.
#include <cstring>

#include "io/hex_listing.h"
#include "io/intel_hex.h"
#include "model/error.h"
#include "model/notes.h"
#include "read/formats/recorder/decoder.h"
#include "read/formats/recorder/memory_image.h"
#include "read/reader.h"
#include "symbols/elf_file.h"

namespace ticktrail {
namespace {

struct Found {
  std::uint64_t offset = 0;
  wire::Header header{};
};

std::optional<Found> find_memory(Input& input, std::uint64_t from) {
  constexpr std::size_t kChunk = 1 << 20;
  for (Cursor cursor(input, from);;) {
    const std::string_view bytes = cursor.peek(kChunk);
    if (const auto at = recorder::find_header(bytes)) {
      return Found{cursor.offset() + *at, *recorder::read_header(bytes.substr(*at))};
    }
    if (bytes.size() < kChunk) return std::nullopt;
    cursor.skip(bytes.size() - sizeof(wire::Header) + 1);
  }
}

/// The head of the long history that follows the blocks. If that is damaged, they can still be
/// read.
std::optional<wire::History> find_history(Input& input, std::span<const Segment> segments,
                                          const Found& found, Catalog& catalog) {
  if (found.header.has_history == 0 || found.header.size() > input.size()) return std::nullopt;
  wire::History history{};
  std::string bytes(found.header.size() + sizeof history, '\0');
  if (read_by_address(input, segments, found.offset, bytes) < bytes.size()) {
    throw Error(
        "the dump ends before the recorder's long history, or has a hole there; it must "
        "cover all the memory given to ticktrail_start");
  }
  std::memcpy(&history, &bytes[found.header.size()], sizeof history);
  if (history.is_sound()) return history;
  catalog.damaged_bytes += sizeof history;
  return std::nullopt;
}

recorder::MemoryImage load_memory(Input& input, std::span<const Segment> segments,
                                  Catalog& catalog) {
  const auto found = find_memory(input, 0);
  if (!found) {
    throw Error(
        "the recorder's memory is not in it. A firmware's own ELF goes after --symbols; a dump "
        "must be taken after ticktrail_start and cover the memory given to it");
  }
  const std::optional<wire::History> history = find_history(input, segments, *found, catalog);
  const std::uint32_t size = found->header.size() + (history ? history->size() : 0);
  const auto cut_short = [&](std::uint64_t count) {
    return Error(
        "the recorder's memory at {:#x} takes {} bytes, but the dump ends after {} of them, or has "
        "a hole there",
        found->header.address, size, count);
  };
  if (size > input.size()) throw cut_short(input.size() - found->offset);
  // Some chips show one RAM at several addresses.
  for (auto other = found; (other = find_memory(input, other->offset + size));) {
    if (other->header.check != found->header.check) {
      catalog.note(
          NoteKind::kOtherRecorders,
          fmt::format("only the recorder at {:#x} was read; dump the one at {:#x} by itself",
                      found->header.address, other->header.address));
    }
  }
  recorder::MemoryImage image(found->header, history);
  const std::size_t count = read_by_address(input, segments, found->offset, image.bytes());
  if (count < size) throw cut_short(count);
  image.header() = found->header;
  image.freeze();
  image.rewind();
  return image;
}

class DumpReader : public Reader {
 public:
  DumpReader(Input& input, std::span<const Segment> segments, const ReadContext& context)
      : image_(load_memory(input, segments, context.catalog)),
        decoder_(context.catalog, context.symbols) {}

  bool read(Batch& batch) override {
    while (!batch.full()) {
      const std::string_view frame = image_.next_frame();
      if (frame.empty()) {
        decoder_.finish(batch);
        return false;
      }
      decoder_.take({{}, {frame}}, batch);
    }
    return true;
  }

 private:
  recorder::MemoryImage image_;
  recorder::Decoder decoder_;
};

bool is_dump(std::string_view head, Input& input) {
  return ElfFile::recognises(head) || find_memory(input, 0).has_value();
}

std::unique_ptr<Reader> open_dump(const ReadContext& context) {
  return std::make_unique<DumpReader>(context.input, ElfFile::segments_of(context.input), context);
}

std::unique_ptr<Reader> open_hex(const ReadContext& context) {
  SparseImage hex = read_intel_hex(context.input);
  Input image(context.input.name(), std::move(hex.bytes));
  return std::make_unique<DumpReader>(image, hex.segments, context);
}

/// Reads the bytes that a listing stands for, as a file of any format.
class ListedFileReader : public Reader {
 public:
  ListedFileReader(std::unique_ptr<Input> file, const InputFormat& format,
                   const ReadContext& context)
      : file_(std::move(file)), reader_(format.open({*file_, context.catalog, context.symbols})) {}

  bool read(Batch& batch) override { return reader_->read(batch); }

 private:
  std::unique_ptr<Input> file_;
  std::unique_ptr<Reader> reader_;
};

/// Debuggers print values and xxd prints bytes, so the order is the one in which it makes sense.
std::unique_ptr<Reader> open_listing(const ReadContext& context) {
  std::vector<std::unique_ptr<Input>> whole_files;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    SparseImage image = read_hex_listing(context.input, order);
    auto file = std::make_unique<Input>(context.input.name(), std::move(image.bytes));
    if (find_memory(*file, 0)) return std::make_unique<DumpReader>(*file, image.segments, context);
    if (image.segments.size() == 1) whole_files.push_back(std::move(file));
  }
  for (std::unique_ptr<Input>& file : whole_files) {
    if (const InputFormat* format = find_format(*file)) {
      return std::make_unique<ListedFileReader>(std::move(file), *format, context);
    }
  }
  throw Error(
      "it lists memory, but the recorder's is not in it, nor a whole trace of another kind. List "
      "all the memory given to ticktrail_start, in hexadecimal");
}

}  // namespace

extern const InputFormat kHexListing = {
    "hex listing", [](std::string_view /*head*/, Input& input) { return is_hex_listing(input); },
    open_listing};
extern const InputFormat kRecorderDump = {"RAM or core dump", is_dump, open_dump};
extern const InputFormat kRecorderHexDump = {
    "Intel HEX", [](std::string_view /*head*/, Input& input) { return is_intel_hex(input); },
    open_hex};

}  // namespace ticktrail
