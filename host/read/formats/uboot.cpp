// What U-Boot's `trace calls` saves: chunks, each a header and then records of one kind.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <optional>

#include "io/byte_order.h"
#include "model/error.h"
#include "model/notes.h"
#include "read/reader.h"
#include "symbols/function_table.h"

namespace ticktrail {
namespace {

enum ChunkType : std::uint32_t { kCounts = 0, kCalls = 1 };
constexpr std::size_t kCountSize = 8;

// A call is the function's offset, its caller's, and its type above 30 bits of microseconds.
constexpr std::size_t kCallSize = 12;
constexpr unsigned kTimeBits = 30;
constexpr std::uint32_t kTimeMask = (1U << kTimeBits) - 1;
enum CallType : std::uint32_t { kExit = 0, kEntry = 1, kTextBase = 2 };

struct HeaderLayout {
  std::size_t size;
  std::size_t count_offset;
  std::size_t count_size;
  /// Offsets are rounded down to this.
  std::uint32_t granule;
};

// Since 2023 a header has a version and the text base. Before, it had only a type and a `size_t`.
constexpr HeaderLayout kVersioned{32, 8, 4, 16};
constexpr std::array<HeaderLayout, 3> kLayouts{{kVersioned, {8, 4, 4, 4}, {16, 8, 8, 4}}};

struct Calls {
  ByteOrder order;
  std::uint64_t offset = 0;
  std::uint64_t count = 0;
  std::uint32_t granule = 0;
  std::uint64_t text_base = 0;
  /// Of earlier chunks, which `trace wipe` kept out of this one.
  std::uint64_t wiped = 0;

  std::uint64_t end() const { return offset + count * kCallSize; }
};

/// The chunk of calls at `offset`, or after a chunk of counts there.
std::optional<Calls> calls_at(Input& input, std::uint64_t offset, const HeaderLayout& layout,
                              ByteOrder order) {
  for (const ChunkType type : {kCounts, kCalls}) {
    Cursor cursor(input, offset, 64);
    const std::string_view bytes = cursor.peek(64);
    const auto word = [&](std::size_t at) { return order.read<std::uint32_t>(bytes.data() + at); };
    if (bytes.size() < layout.size) break;
    const std::uint64_t count = order.read(bytes.data() + layout.count_offset, layout.count_size);
    if (word(0) != type || count > UINT32_MAX) continue;
    offset += layout.size;
    if (type == kCounts) {
      offset += count * kCountSize;
    } else if (layout.size == kVersioned.size) {
      if (word(4) != 1 || word(12) != 0 || word(24) != 0 || word(28) != 0) break;
      // A dump of RAM can start with such small numbers too, but hardly goes on with a call.
      if (count > 0 && bytes.size() >= layout.size + kCallSize &&
          (word(32) == 0 || (word(32) | word(36)) % layout.granule != 0)) {
        break;
      }
      return Calls{order, offset, count, layout.granule, order.read(bytes.data() + 16, 8)};
    } else if (bytes.size() >= layout.size + kCallSize && word(layout.size + 4) == 0 &&
               word(layout.size + 8) == kTextBase << kTimeBits) {
      return Calls{order, offset, count, layout.granule};
    }
  }
  return std::nullopt;
}

bool starts_alike(Input& input, const Calls& first, const Calls& second) {
  std::array<char, kCallSize> one{}, other{};
  input.read_at(first.offset, one);
  input.read_at(second.offset, other);
  return first.count <= second.count && one == other;
}

std::optional<Calls> find_calls(Input& input) {
  for (const HeaderLayout& layout : kLayouts) {
    for (const std::endian endian : {std::endian::little, std::endian::big}) {
      std::optional<Calls> last;
      // Each `trace calls` appends all the records so far, so the last chunk has the others in it.
      while (auto next = calls_at(input, last ? last->end() : 0, layout, ByteOrder(endian))) {
        if (last) next->wiped = last->wiped + (starts_alike(input, *last, *next) ? 0 : last->count);
        last = next;
      }
      if (last) return last;
    }
  }
  return std::nullopt;
}

class UBootReader final : public Reader {
 public:
  UBootReader(const Calls& calls, const ReadContext& context)
      : calls_(calls),
        catalog_(context.catalog),
        cursor_(context.input, calls.offset),
        functions_(context.symbols),
        core_(catalog_.intern_core(0)),
        task_(catalog_.add_task({.id = 1, .name = "u-boot"})) {
    if (calls.wiped > 0) {
      catalog_.overwritten_events += calls.wiped;
      catalog_.note(NoteKind::kEarlierCalls, "the calls from before a `trace wipe` were left out",
                    calls.wiped);
    }
    const auto functions = functions_.functions();
    if (functions.empty()) {
      catalog_.note(NoteKind::kNoSymbols,
                    "functions are shown by offset; give --symbols System.map");
      return;
    }
    // The sandbox is not linked at its text base, and counts from its first function.
    const FunctionTable::Function* first = functions_.find(calls.text_base);
    base_ = first != nullptr && first->address == calls.text_base ? calls.text_base
                                                                  : functions.front().address;
    text_size_ = functions.back().address + functions.back().size - base_;
  }

  bool read(Batch& batch) override {
    const std::string_view bytes = cursor_.peek(kCallSize);
    const auto count =
        std::min<std::uint64_t>({calls_.count, bytes.size() / kCallSize, Batch::kEnough});
    if (count == 0) return finish();
    const ByteOrder order = calls_.order;
    for (const char* call = bytes.data(); call != bytes.data() + count * kCallSize;
         call += kCallSize) {
      const auto flags = order.read<std::uint32_t>(call + 8);
      const std::uint32_t type = flags >> kTimeBits;
      if (type > kEntry) [[unlikely]] {
        if (type != kTextBase || calls_.granule == kVersioned.granule) skip_damaged(batch);
        continue;
      }
      const std::uint32_t micros = flags & kTimeMask;
      if (micros < micros_) [[unlikely]]
        step_back(batch, micros);
      micros_ = micros;
      batch.add({now(), kUnstated, site_at(order.read<std::uint32_t>(call)), task_, core_,
                 type == kEntry ? Kind::kBegin : Kind::kEnd, flavor_of(SpanKind::kFunction)});
    }
    cursor_.skip(count * kCallSize);
    calls_.count -= count;
    return true;
  }

 private:
  static constexpr std::uint32_t kBeforeFirst = UINT32_MAX;

  struct CachedSite {
    std::uint64_t offset = UINT64_MAX;
    SiteId site = kNone;
  };

  Nanos now() const { return epoch_ + Nanos{micros_} * 1000; }

  void add_gap(Batch& batch, GapCause cause) {
    batch.add(
        {.time = now(), .value = 0, .core = core_, .kind = Kind::kGap, .flavor = flavor_of(cause)});
    batch.add({.time = now(), .subject = task_, .core = core_, .kind = Kind::kRunning});
  }

  void step_back(Batch& batch, std::uint32_t micros) {
    const std::uint32_t before = std::exchange(micros_, micros);
    if (before == kBeforeFirst) {
      return batch.add({.time = now(), .subject = task_, .core = core_, .kind = Kind::kRunning});
    }
    const bool wrapped = before - micros > kTimeMask / 2;
    epoch_ += Nanos{wrapped ? kTimeMask + 1 : before - micros} * 1000;
    if (now() > kMaxTime / 2) throw Error("its times make no sense near byte {}", cursor_.offset());
    if (wrapped) return;
    catalog_.note(NoteKind::kClockRestarted,
                  "U-Boot's timer went back, as it can when its driver starts");
    add_gap(batch, GapCause::kClockStopped);
  }

  void skip_damaged(Batch& batch) {
    catalog_.damaged_bytes += kCallSize;
    catalog_.note(NoteKind::kDamagedRecords, "a record is neither an entry nor an exit");
    if (micros_ != kBeforeFirst) add_gap(batch, GapCause::kDamaged);
  }

  SiteId site_at(std::uint32_t offset) {
    CachedSite& cached = cache_[offset / kVersioned.granule % cache_.size()];
    if (cached.offset != offset) [[unlikely]] {
      const auto [entry, added] = sites_.try_emplace(offset);
      if (added) entry->second = catalog_.intern_site(name_at(offset));
      cached = {offset, entry->second};
    }
    return cached.site;
  }

  // A traced function is longer than a granule, so it is the last that starts in its own.
  std::string name_at(std::uint32_t offset) {
    const std::uint64_t address = base_ + offset;
    const FunctionTable::Function* function = functions_.find(address + calls_.granule - 1);
    if (function != nullptr && function->address >= address) return demangle(function->name);
    if (text_size_ > 0) {
      catalog_.note(NoteKind::kUnknownFunctions,
                    fmt::format("no function starts at {:#x}", address));
      // While U-Boot relocates itself, a few offsets lie far outside it.
      strays_ += offset < text_size_ ? 1 : 0;
      if (strays_ > 8) refuse_symbols();
      ++unnamed_;
    }
    return fmt::format("{:#x}", offset);
  }

  [[noreturn]] static void refuse_symbols() {
    throw Error(
        "its calls do not fit the functions of --symbols; give the System.map or the `u-boot` ELF "
        "of the build that made it");
  }

  bool finish() {
    if (unnamed_ * 4 > sites_.size()) refuse_symbols();
    if (calls_.count > 0) {
      catalog_.damaged_bytes += calls_.count * kCallSize;
      catalog_.note(NoteKind::kCutShort,
                    "the file ends before its last calls; save `profoffset` bytes", calls_.count);
    }
    return false;
  }

  /// Those that are left.
  Calls calls_;
  Catalog& catalog_;
  Cursor cursor_;
  FunctionTable functions_;
  CoreId core_;
  TaskId task_;
  std::uint64_t base_ = 0;
  std::uint64_t text_size_ = 0;
  std::uint32_t micros_ = kBeforeFirst;
  Nanos epoch_ = 0;
  absl::flat_hash_map<std::uint32_t, SiteId> sites_;
  std::array<CachedSite, 4096> cache_;
  std::size_t unnamed_ = 0;
  std::size_t strays_ = 0;
};

bool recognises(std::string_view /*head*/, Input& input) { return find_calls(input).has_value(); }

std::unique_ptr<Reader> open(const ReadContext& context) {
  return std::make_unique<UBootReader>(find_calls(context.input).value_or(Calls()), context);
}

}  // namespace

extern const InputFormat kUBoot{"U-Boot", recognises, open};

}  // namespace ticktrail
