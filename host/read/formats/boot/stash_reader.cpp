// The memory that U-Boot's `bootstage stash` writes: a header, the records, and their names.
#include <algorithm>
#include <array>
#include <optional>

#include "io/byte_order.h"
#include "model/error.h"
#include "model/limits.h"
#include "read/formats/boot/bootstage.h"
#include "read/text/scan.h"

namespace ticktrail::boot {
namespace {

constexpr std::uint32_t kMagic = 0xb00757a3;
constexpr std::size_t kCountOffset = 4;
constexpr std::size_t kSizeOffset = 8;
constexpr std::size_t kMagicOffset = 12;

/// A record starts with its time as a `long`, and the 32-bit start of an activity or 0.
struct Layout {
  std::size_t header;
  std::size_t record;
  std::size_t long_size;
};

// The file does not state its layout. Headers gained a word in 2017. The smallest comes first,
// since the bytes before the true start of the names hold zeros, and so give too many names.
constexpr std::array<Layout, 4> kLayouts{{{16, 20, 4}, {20, 20, 4}, {16, 32, 8}, {20, 32, 8}}};

std::optional<ByteOrder> order_of(std::string_view head) {
  if (head.size() < kMagicOffset + 4) return std::nullopt;
  for (const ByteOrder order : {ByteOrder(std::endian::little), ByteOrder(std::endian::big)}) {
    if (order.read<std::uint32_t>(head.data() + kMagicOffset) == kMagic) return order;
  }
  return std::nullopt;
}

Bootstage parse(std::string_view stash, ByteOrder order) {
  const std::uint64_t count = order.read<std::uint32_t>(stash.data() + kCountOffset);
  const auto layout = std::ranges::find_if(kLayouts, [&](const Layout& each) {
    const std::uint64_t names = each.header + count * each.record;
    return names < stash.size() && stash.back() == '\0' &&
           std::cmp_equal(std::ranges::count(stash.substr(names), '\0'), count);
  });
  if (layout == kLayouts.end()) {
    throw Error("the bootstage stash is damaged: {} records do not fit its {} bytes", count,
                stash.size());
  }
  Bootstage result;
  std::string_view names = stash.substr(layout->header + count * layout->record);
  const char* record = stash.data() + layout->header;
  for (std::string_view name; take_until(names, {"\0", 1}, name); record += layout->record) {
    const std::uint64_t micros = order.read(record, layout->long_size);
    if (micros > kMaxTime / 1000) {
      throw Error("the bootstage stash is damaged: byte {} has an impossible time",
                  record - stash.data());
    }
    const Nanos time = static_cast<Nanos>(micros) * 1000;
    if (order.read<std::uint32_t>(record + layout->long_size) != 0) {
      result.totals.push_back({std::string(name), time});
    } else {
      result.stages.push_back({std::string(name), 0, time});
    }
  }
  std::ranges::stable_sort(result.stages, {}, &Bootstage::Stage::end);
  Nanos last = 0;
  for (Bootstage::Stage& stage : result.stages) stage.begin = std::exchange(last, stage.end);
  return result;
}

class StashReader final : public SortedReader {
 public:
  explicit StashReader(const ReadContext& context) : SortedReader(context) {}

 private:
  void scan() override {
    Cursor cursor(input_);
    const std::string_view bytes = cursor.peek(limits::kLineBytes);
    const ByteOrder order = order_of(bytes).value_or(ByteOrder());
    if (const auto version = order.read<std::uint32_t>(bytes.data()); version != 0) {
      throw Error("it is a bootstage stash of version {}, and only version 0 is known", version);
    }
    const std::size_t size = order.read<std::uint32_t>(bytes.data() + kSizeOffset);
    if (size < kMagicOffset + 4) {
      throw Error("U-Boot did not finish this bootstage stash; give `bootstage stash` more room");
    }
    if (size > std::min(bytes.size(), limits::kLineBytes)) {
      throw Error("the bootstage stash is cut short or damaged: its header counts {} bytes", size);
    }
    parse(bytes.substr(0, size), order).add_to(*this, catalog_, 0);
  }
};

bool recognises(std::string_view head, Input& /*input*/) { return order_of(head).has_value(); }

std::unique_ptr<Reader> open(const ReadContext& context) {
  return std::make_unique<StashReader>(context);
}

}  // namespace
}  // namespace ticktrail::boot

namespace ticktrail {

extern const InputFormat kBootstageStash{"U-Boot bootstage stash", boot::recognises, boot::open};

}  // namespace ticktrail
