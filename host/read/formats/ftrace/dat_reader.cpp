#include <absl/numeric/int128.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/error.h"
#include "model/notes.h"
#include "read/formats/ftrace/dat_file.h"
#include "read/formats/ftrace/text_reader.h"

namespace ticktrail::ftrace {
namespace {

class DatReader final : public Reader {
 public:
  DatReader(DatFile file, const ReadContext& context)
      : file_(std::move(file)),
        layout_(file_.kernel.layout),
        from_proftool_(file_.kernel.from_proftool),
        catalog_(context.catalog),
        events_(context.catalog),
        decoder_(std::move(file_.kernel), context.symbols, context.catalog, events_) {
    std::ranges::stable_sort(file_.rings, {}, &DatFile::Ring::cpu);
    rings_.reserve(file_.rings.size());
    for (const DatFile::Ring& stored : file_.rings) {
      catalog_.intern_core(stored.cpu);
      has_instances_ |= stored.instance != file_.rings.front().instance;
      Ring& ring =
          rings_.emplace_back(Ring{stored, ExtentReader(context.input, stored.pages, layout_.order,
                                                        stored.page_size, file_.rings.size())});
      if (advance(ring)) {
        turns_.push_back({ring.record.timestamp, &ring});
      } else {
        report_loss(ring);
      }
    }
    std::sort(turns_.begin(), turns_.end());
    if (file_.counts_ticks) events_.note_ticks();
    if (file_.clocks.size() > 1) {
      catalog_.note(NoteKind::kClocksDiffer,
                    fmt::format("its instances use different clocks ({}), which need not agree",
                                fmt::join(file_.clocks, ", ")));
    }
  }

  bool read(Batch& batch) override {
    while (!turns_.empty()) {
      if (batch.full()) return true;
      Ring& ring = *turns_.front().ring;
      const std::uint32_t cpu = ring.stored.cpu;
      if (ring.has_loss) report_loss(ring);
      if (!has_instances_ ||
          !events_.is_copy(cpu, &ring - rings_.data(), decoder_.content_of(ring.record.bytes))) {
        decoder_.decode(batch, nanos(ring.record.timestamp), cpu, ring.record.bytes);
      }
      if (advance(ring)) {
        turns_.front().timestamp = ring.record.timestamp;
      } else {
        report_loss(ring);
        turns_.front() = turns_.back();
        turns_.pop_back();
      }
      sink_first_turn();
    }
    for (Ring& ring : rings_) report_statistics(ring);
    events_.finish(batch);
    return false;
  }

 private:
  struct Ring {
    const DatFile::Ring& stored;
    ExtentReader pieces;
    std::string_view pages;
    std::string padded_page;
    RingPage page;
    Record record;
    // Before `record`.
    bool has_loss = false;
    GapCause cause = GapCause::kOverwritten;
    std::uint64_t lost = 0;
    // In all pages so far.
    std::uint64_t counted_losses = 0;
    std::uint64_t uncounted_losses = 0;
  };
  struct Turn {
    std::uint64_t timestamp;
    Ring* ring;
    bool operator<(const Turn& other) const {
      return timestamp != other.timestamp ? timestamp < other.timestamp : ring < other.ring;
    }
  };

  // `turns_` is a heap of the rings by their next record. One pass down is half of a pop and push.
  void sink_first_turn() {
    for (std::size_t parent = 0, child = 1; child < turns_.size(); child = 2 * parent + 1) {
      child += child + 1 < turns_.size() && turns_[child + 1] < turns_[child] ? 1 : 0;
      if (turns_[parent] < turns_[child]) return;
      std::swap(turns_[parent], turns_[child]);
      parent = child;
    }
  }

  bool advance(Ring& ring) {
    while (!ring.page.next(ring.record)) {
      count_damage(ring, ring.page.damaged_bytes());
      if (ring.pages.empty()) ring.pages = ring.pieces.next();
      count_damage(ring, ring.pieces.take_damaged_bytes());
      if (ring.pages.empty()) return false;
      std::string_view bytes = ring.pages.substr(0, ring.stored.page_size);
      ring.pages.remove_prefix(bytes.size());
      // proftool can write one word past the end of a page; it is never a word that matters.
      if (from_proftool_) bytes = ring.padded_page.assign(bytes).append(4, '\0');
      ring.page = RingPage(layout_, bytes);
      if (!ring.page.follows_loss()) continue;
      ring.has_loss = true;
      ring.lost += ring.page.lost_events();
      ring.counted_losses += ring.page.lost_events();
      ring.uncounted_losses += ring.page.lost_events() == 0 ? 1 : 0;
    }
    return true;
  }

  void count_damage(Ring& ring, std::uint64_t bytes) {
    if (bytes == 0) return;
    catalog_.damaged_bytes += bytes;
    catalog_.note(NoteKind::kDamagedPages,
                  fmt::format("CPU {}'s data, from byte {}, is damaged or cut short",
                              ring.stored.cpu, ring.stored.pages.offset));
    ring.has_loss = true;
    ring.cause = GapCause::kDamaged;
  }

  void report_loss(Ring& ring) {
    if (!std::exchange(ring.has_loss, false)) return;
    events_.lose(ring.stored.cpu, std::exchange(ring.lost, 0),
                 std::exchange(ring.cause, GapCause::kOverwritten));
  }

  // Losses that only the kernel's statistics count. Events that found the ring full leave no mark
  // in any page, and most likely come last.
  void report_statistics(const Ring& ring) {
    const DatFile::Ring& stored = ring.stored;
    if (stored.dropped > 0) events_.lose(stored.cpu, stored.dropped, GapCause::kDropped);
    if (ring.uncounted_losses > 0 && stored.overwritten > ring.counted_losses) {
      events_.count_earlier_loss(stored.overwritten - ring.counted_losses);
    }
  }

  Nanos nanos(std::uint64_t timestamp) const {
    const absl::uint128 scaled = absl::uint128(timestamp) * file_.multiplier >> file_.shift;
    const std::uint64_t time = absl::Uint128Low64(scaled) + file_.offset;
    if (absl::Uint128High64(scaled) != 0 || time > kMaxTime) {
      throw Error("it is damaged: a page has the impossible timestamp {}", timestamp);
    }
    return static_cast<Nanos>(time);
  }

  DatFile file_;
  PageLayout layout_;
  bool from_proftool_;
  Catalog& catalog_;
  KernelEvents events_;
  RecordDecoder decoder_;
  std::vector<Ring> rings_;
  std::vector<Turn> turns_;
  bool has_instances_ = false;
};

bool recognises(std::string_view head, Input& /*input*/) { return head.starts_with(kDatMagic); }

std::unique_ptr<Reader> open(const ReadContext& context) {
  DatFile file(context.input);
  if (file.texts.empty()) return std::make_unique<DatReader>(std::move(file), context);
  if (file.texts.size() > 1 || !file.rings.empty()) {
    context.catalog.note(NoteKind::kInstancesSkipped,
                         "only the first latency trace in the file was read");
  }
  auto text = std::make_unique<ScratchFile>();
  ExtentReader pieces(context.input, file.texts.front(), file.kernel.layout.order, 1);
  for (std::string_view piece; !(piece = pieces.next()).empty();) text->append(piece);
  context.catalog.damaged_bytes += pieces.take_damaged_bytes();
  return open_text(std::make_unique<Input>(context.input.name(), std::move(text)), context.catalog);
}

}  // namespace
}  // namespace ticktrail::ftrace

namespace ticktrail {

extern const InputFormat kTraceDat{"trace.dat", ftrace::recognises, ftrace::open};

}  // namespace ticktrail
