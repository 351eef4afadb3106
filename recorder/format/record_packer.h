// Packs the records of a block through the dictionary, as docs/wire-format.md describes.
#pragma once

#include "stream.h"

namespace ticktrail {
namespace wire {

TICKTRAIL_INLINE uint8_t* put_varint(uint8_t* out, uint32_t number) {
  for (;; number >>= 7) {
    *out++ = static_cast<uint8_t>(number);
    if (number < 128) return out;
    out[-1] |= 128;
  }
}

/// The same as a call, for where size matters more than speed.
TICKTRAIL_OUTLINE inline uint8_t* put(uint8_t* out, uint32_t number) {
  return put_varint(out, number);
}

TICKTRAIL_OUTLINE inline uint8_t* put_all(uint8_t* out, const uint32_t* numbers, uint32_t count) {
  while (count-- != 0) out = put(out, *numbers++);
  return out;
}

TICKTRAIL_OUTLINE inline uint8_t* put_bytes(uint8_t* out, const void* bytes, size_t count) {
  // Byte by byte, since uncached memory may fault on an unaligned word.
  const auto* from = static_cast<const volatile uint8_t*>(bytes);
  for (; count % 4 != 0; --count) *out++ = *from++;
  if (count == 0) return out;
  uint8_t* const end = out + count;
  do {
    out[0] = from[0];
    out[1] = from[1];
    out[2] = from[2];
    out[3] = from[3];
    from += 4;
  } while ((out += 4) != end);
  return out;
}

/// Packs a range of a block's records into a frame, and keeps the context in step with them.
struct RecordPacker {
  const Slot* slot;       ///< The next to pack.
  const Slot* end;        ///< Where the slots end, and so the lowest place for words.
  const uint32_t* words;  ///< Those of the record before. The next record's lie just below.
  uint8_t* out;
  const uint8_t* limit;
  Context* context;
  Entry* previous;  ///< Of the record before.
  Dictionary dictionary;

  TICKTRAIL_INLINE void clear() {
    dictionary.clear();
    previous = dictionary.entries;
  }

  /// Packs as many as fit. False if they cannot be records.
  TICKTRAIL_INLINE bool pack() {
    const Slot* const first = slot;
    while (pack_any(pack_predicted())) {
    }
    follow_time(slot);
    context->events += static_cast<uint32_t>(slot - first);
    return words >= &end->tag;
  }

 private:
  /// Of a record with so many words.
  TICKTRAIL_INLINE static ptrdiff_t most_bytes(uint32_t count) {
    return 11 + 5 * static_cast<ptrdiff_t>(count);
  }

  /// A record's count of words, doubled, plus 1 if the first is a key.
  enum Shape : uint32_t { kBare = 0, kKeyOnly = 3, kTwoWords = 4 };
  TICKTRAIL_INLINE static uint32_t shape_of(uint32_t tag) {
    return tag >> (TICKTRAIL_WORDS_SHIFT - 1);
  }

  /// The last record's reading of the clock lies just before a slot.
  TICKTRAIL_INLINE static uint32_t reading_before(const Slot* at) { return (&at->tag)[-1]; }

  /// Brings the context's time up to the record before `at`. A frame holds under 2^8 records, so
  /// this can wait for its end unless a delay has more than 24 bits.
  TICKTRAIL_OUTLINE void follow_time(const Slot* at) const {
    context->advance_to(reading_before(at));
  }

  TICKTRAIL_INLINE void follow_switch(uint32_t tag, uint32_t word) const {
    if (kind_of(tag) == TICKTRAIL_RECORD_SWITCH) context->state.task = word;
  }

  /// Writes the code of a record that `entry` has predicted, and gives the index of the entry that
  /// comes `next`. False if its delay has changed too much.
  TICKTRAIL_INLINE static bool put_predicted(uint8_t*& to, uint32_t delay, Entry& entry,
                                             uint32_t& next) {
    Entry known = {0, 0, entry.history};  // A copy stays in a register while bytes are stored.
    uint32_t change = delay - known.delay() + kNearCode + kNearRange / 2;
    if (change >= kNearRange) {
      change += kFarRange / 2 - kNearRange / 2;
      if (change >= kFarRange) return false;
      *to++ = static_cast<uint8_t>(kFarCode + (change >> 8));
    }
    *to++ = static_cast<uint8_t>(change);
    next = known.next();
    known.set_delay(delay);
    entry.history = known.history;
    return true;
  }

  /// `last`, or an earlier slot if so many bytes may not hold the two-byte codes from `at` to
  /// there.
  TICKTRAIL_INLINE static const Slot* within(const Slot* last, const Slot* at, ptrdiff_t bytes) {
    return last - at > bytes >> 1 ? at + (bytes >> 1) : last;
  }

  /// Nearly all records are as predicted and have at most two words. This packs a run of them as
  /// pack_any would, with its state in registers. False if there was none.
  TICKTRAIL_FAST TICKTRAIL_OUTLINE bool pack_predicted() {
    const Slot* at = slot;
    uint8_t* to = out;
    const uint32_t* own = words;
    Entry* const entries = dictionary.entries;
    Entry* before = previous;
    uint32_t next = before->next();
    // Room is checked once for all records up to `last`, and again by each that sends words.
    const Slot* last = at;
    while (at == last && at < (last = within(end, at, limit - to))) {
      do {
        Entry& entry = entries[next];
        const uint32_t reading = reading_before(at);
        const uint32_t tag = at->tag;
        if (entry.tag != tag) break;
        if (TICKTRAIL_LIKELY(tag < TICKTRAIL_TAG(TICKTRAIL_RECORD_KEYED, 0))) {
          if (!put_predicted(to, at->clock - reading, entry, next)) break;
        } else if (shape_of(tag) == kKeyOnly) {  // As most of a kernel's are.
          if (own[-1] != entry.word || !put_predicted(to, at->clock - reading, entry, next)) break;
          follow_switch(tag, *--own);
        } else {
          const ptrdiff_t room = limit - to - 2 * 5;
          if (room < 2 || words_of(tag) > 2 || (is_keyed(tag) && own[-2] != entry.word) ||
              !put_predicted(to, at->clock - reading, entry, next)) {
            break;
          }
          last = within(last, at, room);
          own -= words_of(tag);
          to = put_one_or_two(to, tag, own, entry);
        }
        before = &entry;
      } while (++at != last);
    }
    const bool any = at != slot;
    slot = at;
    words = own;
    out = to;
    previous = before;
    return any;
  }

  /// What put_words writes for so few, without its loop.
  TICKTRAIL_INLINE uint8_t* put_one_or_two(uint8_t* to, uint32_t tag, const uint32_t* own,
                                           Entry& entry) const {
    uint32_t number = own[0] - entry.word;
    entry.word = own[0];
    if (is_keyed(tag)) {
      follow_switch(tag, own[0]);
      number = own[1] - own[0];
    } else if (shape_of(tag) == kTwoWords) {
      to = put_varint(to, zigzag(number));
      number = own[1];
    }
    return put_varint(to, zigzag(number));
  }

  /// Packs records of any kind: one if work `repeats`, and otherwise until it seems to again, so
  /// that random records are not each tried in vain. False if no more can be packed.
  TICKTRAIL_OUTLINE bool pack_any(bool repeats) {
    do {
      if (slot >= end || limit - out < most_bytes(2)) return false;
      // Read once, since a ring may be overwriting it.
      const uint32_t tag = static_cast<const volatile uint32_t&>(slot->tag);
      uint32_t key = 0;
      if (shape_of(tag) != kBare) {
        // Two words a slot cannot lead out of the block, so the check in pack is soon enough.
        if (words_of(tag) - 1 >= 2 && !admits_long(tag)) return false;
        const uint32_t word = *(words -= words_of(tag));
        follow_switch(tag, word);
        if (is_keyed(tag)) key = word;
      }
      if (put_head(tag, key) && words_of(tag) <= 2) repeats = true;
      if (shape_of(tag) != kBare && shape_of(tag) != kKeyOnly) put_words(tag);
    } while (!repeats);
    return true;
  }

  /// For a record of more than two words, or of none though it is keyed. If it is whole and there
  /// is room for it, this takes in what it changes in the context.
  TICKTRAIL_INLINE bool admits_long(uint32_t tag) {
    const uint32_t count = words_of(tag);
    if (count == 0 || words - &end->tag < static_cast<ptrdiff_t>(count)) {
      words = &end->tag - 1;
      return false;
    }
    if (limit - out < most_bytes(count)) return false;
    const uint32_t* const own = words - count;
    if (kind_of(tag) == TICKTRAIL_RECORD_CREATED) context->state.generation = own[1];
    if (tag != kSyncTag) return true;
    const auto& sync = *reinterpret_cast<const Sync*>(own);
    context->state = sync.state;
    context->time.add(sync.skipped.value());
    --context->events;
    return true;
  }

  /// Writes a record's code and delay, and moves on to its entry. True if it was as predicted.
  TICKTRAIL_INLINE bool put_head(uint32_t tag, uint32_t key) {
    const Slot* const at = slot++;
    const uint32_t delay = at->clock - reading_before(at);
    Entry& before = *previous;
    const uint32_t successor = before.tag + 1;
    uint32_t index = before.next();
    Entry* entry = dictionary.entries + index;
    uint8_t* to = out;
    if (!entry->matches(tag, key)) {
      const uint32_t added = dictionary.added;
      index = dictionary.find(tag, key);
      before.set_next(index);
      entry = dictionary.entries + index;
      if (added != dictionary.added) index = kIndexedEntries;  // The host has yet to make it.
    } else if (put_predicted(to, delay, *entry, index)) {
      previous = entry;
      out = to;
      return true;
    }
    previous = entry;
    entry->set_delay(delay);
    if (tag == successor && !is_keyed(tag)) {
      *to++ = kSuccessorCode;
    } else if (index < kIndexedEntries) {
      *to++ = static_cast<uint8_t>(kEntryCode + index);
    } else {
      to = put_literal(to, tag, key);
    }
    *to = static_cast<uint8_t>(delay);
    out = put_varint(to + 1, delay >> 8);
    if (!TICKTRAIL_LIKELY(delay < 1U << 24)) {
      follow_time(slot - 1);
      follow_time(slot);
    }
    return false;
  }

  TICKTRAIL_INLINE uint8_t* put_literal(uint8_t* to, uint32_t tag, uint32_t key) {
    uint8_t& code = *to;
    code = static_cast<uint8_t>(kLiteralCode + (tag & 15));
    to = put(to + 1, (tag & TICKTRAIL_OPERAND_MASK) >> 4);
    if (tag >> TICKTRAIL_KIND_SHIFT != dictionary.kind) {
      code |= kNewKindFlag;
      to = put(to, dictionary.kind = tag >> TICKTRAIL_KIND_SHIFT);
    }
    return is_keyed(tag) ? put(to, key) : to;
  }

  /// Writes the record's words, but for a key.
  TICKTRAIL_INLINE void put_words(uint32_t tag) {
    const uint32_t* word = words;
    const uint32_t* const last = word + words_of(tag);
    uint32_t base = previous->word;
    previous->word = *word;
    if (is_keyed(tag)) ++word;
    uint8_t* to = out;
    do {
      to = put(to, zigzag(*word - base));
      base = 0;
    } while (++word != last);
    out = to;
  }
};

}  // namespace wire
}  // namespace ticktrail
