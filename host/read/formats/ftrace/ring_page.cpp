#include "read/formats/ftrace/ring_page.h"

#include <utility>

#include "format/ftrace.h"
#include "model/error.h"
#include "read/formats/ftrace/event_format.h"

namespace ticktrail::ftrace {
namespace {

// Of the commit word.
constexpr std::uint64_t kLengthMask = (1U << 27) - 1;

}  // namespace

PageLayout PageLayout::parse(std::string_view header_page, ByteOrder order) {
  const EventFormat format(header_page);
  const Field* commit = format.field("commit");
  const Field* data = format.field("data");
  if (commit == nullptr || data == nullptr || (commit->size != 4 && commit->size != 8) ||
      data->offset < 8 + commit->size) {
    throw Error("its description of the ring buffer's pages is damaged");
  }
  return {order, commit->size, data->offset};
}

RingPage::RingPage(const PageLayout& layout, std::string_view bytes) : order_(layout.order) {
  if (bytes.size() < layout.data_offset) {
    damaged_bytes_ = bytes.size();
    return;
  }
  timestamp_ = order_.read<std::uint64_t>(bytes.data());
  const std::uint64_t commit = order_.read(bytes.data() + 8, layout.long_size);
  const std::size_t length = commit & kLengthMask;
  bytes.remove_prefix(layout.data_offset);
  if (length > bytes.size()) {
    damaged_bytes_ = layout.data_offset + bytes.size();
    return;
  }
  rest_ = bytes.substr(0, length);
  follows_loss_ = (commit & kMissedEvents) != 0;
  if (follows_loss_ && (commit & kMissedCountStored) != 0 &&
      length + layout.long_size <= bytes.size()) {
    lost_events_ = order_.read(bytes.data() + length, layout.long_size);
  }
}

bool RingPage::next(Record& record) {
  while (rest_.size() >= 8) {
    const auto header = order_.read<std::uint32_t>(rest_.data());
    const std::uint32_t type = order_.is_big() ? header >> kDeltaBits : header & 31;
    const std::uint64_t delta = order_.is_big() ? header & ((1U << kDeltaBits) - 1) : header >> 5;
    if (type > kLong && type < kPadding) [[likely]] {
      if (4 + 4 * type > rest_.size()) break;
      record = {timestamp_ += delta, {rest_.data() + 4, 4 * type}};
      rest_.remove_prefix(4 + 4 * type);
      return true;
    }
    const std::uint64_t word = order_.read<std::uint32_t>(rest_.data() + 4);
    if (type == kTimeExtend || type == kTimeStamp) {
      // An absolute time has room for all but the top five bits.
      const std::uint64_t base = type == kTimeExtend ? timestamp_ : timestamp_ >> 59 << 59;
      timestamp_ = base + (word << kDeltaBits) + delta;
      rest_.remove_prefix(8);
      continue;
    }
    if (type == kPadding && delta == 0) {
      rest_ = {};
      break;
    }
    // The length counts its own word.
    const std::uint64_t size = 4 + (word + 3) / 4 * 4;
    if (word < 4 || size > rest_.size()) break;
    record = {timestamp_ += delta, rest_.substr(8, word - 4)};
    rest_.remove_prefix(size);
    if (type == kLong) return true;
  }
  damaged_bytes_ += std::exchange(rest_, {}).size();
  return false;
}

}  // namespace ticktrail::ftrace
