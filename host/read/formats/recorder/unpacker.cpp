#include "read/formats/recorder/unpacker.h"

namespace ticktrail::recorder {

bool Unpacker::restart(std::uint32_t entries) {
  entries_ = {};
  known_ = {.size = entries};
  return entries >= wire::kMinEntries && entries <= wire::kMaxEntries;
}

std::span<const PackedRecord> Unpacker::unpack(Fields& whole_body) {
  Fields body = whole_body;  // A copy can stay in registers.
  wire::Dictionary& known = known_;
  known.entries = entries_.data();
  PackedRecord* record = records_.data();
  std::uint32_t* word = words_.data();
  std::uint32_t index = known.previous;
  for (; !body.empty() && !body.failed(); ++record) {
    wire::Entry& previous = entries_[index];
    const std::uint32_t code = body.byte();
    std::uint32_t delay = 0;
    if (code < wire::kEntryCode) {
      index = previous.next();
      delay = entries_[index].delay() + code - wire::kNearRange / 2;
    } else if (code >= wire::kFarCode && code < wire::kLiteralCode) {
      index = previous.next();
      delay = entries_[index].delay() + ((code - wire::kFarCode) << 8 | body.byte()) -
              wire::kFarRange / 2;
    } else {
      index = code - wire::kEntryCode;
      if (code == wire::kSuccessorCode) index = known.find(previous.tag + 1, 0);
      if (code >= wire::kLiteralCode) {
        const std::uint32_t operand = (body.number() << 4 | (code & 15)) & TICKTRAIL_OPERAND_MASK;
        if ((code & wire::kNewKindFlag) != 0) known.kind = body.number();
        const std::uint32_t tag = known.kind << TICKTRAIL_KIND_SHIFT | operand;
        index = known.find(tag, wire::is_keyed(tag) ? body.number() : 0);
      }
      delay = body.byte();
      delay |= body.number() << 8;
      previous.set_next(index);
    }
    wire::Entry& entry = entries_[index];
    entry.set_delay(delay);
    *record = {entry.tag, delay, word};
    if (entry.tag == 0) body.fail();
    std::uint32_t count = wire::words_of(entry.tag);
    if (count == 0) continue;
    const bool keyed = wire::is_keyed(entry.tag);
    *word++ = keyed ? entry.word : entry.word += wire::unzigzag(body.number());
    for (std::uint32_t base = keyed ? entry.word : 0; --count != 0; base = 0) {
      *word++ = base + wire::unzigzag(body.number());
    }
  }
  known.previous = index;
  whole_body = body;
  return {records_.data(), record};
}

}  // namespace ticktrail::recorder
