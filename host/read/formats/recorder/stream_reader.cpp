// The recorder's frames, as saved from the link or by `ticktrail capture`.
#include <utility>

#include "read/formats/recorder/decoder.h"
#include "read/reader.h"

namespace ticktrail {
namespace {

constexpr std::size_t kWanted = 2 * wire::kMaxFrame;

/// Whether the boot whose first key ends at `offset` had frozen before any of it was read. Only its
/// first status says so, and that follows the records.
bool is_frozen_ring(Input& input, std::uint64_t offset) {
  constexpr std::uint64_t kLargestRing = 4 << 20;
  for (Cursor cursor(input, offset, 4096); cursor.offset() - offset < kLargestRing;) {
    const std::string_view bytes = cursor.peek(kWanted);
    if (bytes.empty()) break;
    const recorder::Scan scan = recorder::scan_frame(bytes, bytes.size() < kWanted);
    cursor.skip(scan.size());
    if (scan.frame.bytes.empty()) continue;
    if (scan.frame.type() == wire::kStatusFrame) return recorder::says_frozen(scan.frame);
    if (recorder::starts_boot(scan.frame)) break;
  }
  return false;
}

class StreamReader : public Reader {
 public:
  explicit StreamReader(const ReadContext& context)
      : input_(context.input), cursor_(input_), decoder_(context.catalog, context.symbols) {}

  bool read(Batch& batch) override {
    while (!batch.full()) {
      const std::string_view bytes = cursor_.peek(kWanted);
      if (bytes.empty()) {
        decoder_.finish(batch);
        return false;
      }
      const recorder::Scan scan = recorder::scan_frame(bytes, bytes.size() < kWanted);
      if (is_first_key(scan.frame) && is_frozen_ring(input_, cursor_.offset() + scan.size()))
        decoder_.expect_frozen_ring();
      decoder_.take(scan, batch);
      cursor_.skip(scan.size());
    }
    return true;
  }

 private:
  /// Of a boot or of the file. A recovered ring's keys go on from those that were sent before.
  bool is_first_key(const recorder::Frame& frame) {
    return !frame.bytes.empty() && frame.type() == wire::kKeyFrame &&
           (!std::exchange(has_had_key_, true) || recorder::starts_boot(frame));
  }

  Input& input_;
  Cursor cursor_;
  recorder::Decoder decoder_;
  bool has_had_key_ = false;
};

std::size_t bytes_in_frames(std::string_view bytes) {
  std::size_t count = 0;
  while (!bytes.empty()) {
    const recorder::Scan scan = recorder::scan_frame(bytes, true);
    count += scan.frame.bytes.size();
    bytes.remove_prefix(scan.size());
  }
  return count;
}

bool is_mostly_frames(std::string_view head, Input& /*input*/) {
  return bytes_in_frames(head) > head.size() / 2;
}

bool has_frames(std::string_view /*head*/, Input& input) {
  Cursor cursor(input);
  return bytes_in_frames(cursor.peek(16 << 20)) > 0;
}

std::unique_ptr<Reader> open(const ReadContext& context) {
  return std::make_unique<StreamReader>(context);
}

}  // namespace

extern const InputFormat kRecorderStream = {"ticktrail capture", is_mostly_frames, open};
// A dump of RAM holds a frame or two as well, so this is tried after it.
extern const InputFormat kRecorderStreamInText = {"serial log with frames", has_frames, open};

}  // namespace ticktrail
