// The frames that ticktrail_read sends, and the prediction that packs records into them, for the
// recorder and the host. docs/wire-format.md explains them.
//
//   F5, type, length of the body, previous check (2 bytes), body, check (4 bytes)
#pragma once

#include "memory.h"

namespace ticktrail {
namespace wire {

constexpr uint8_t kStreamVersion = 1;

/// No UTF-8 text holds this byte.
constexpr uint8_t kFrameStart = 0xF5;
constexpr uint32_t kFrameHead = 5;
constexpr uint32_t kFrameTail = 4;
constexpr uint32_t kMaxFrame = 256;

/// A number in a body is a LEB128 varint. A decoder skips the types that it does not know.
enum FrameType : uint8_t {
  kFirstType = 0xA0,
  /// Version, build id, number of this key, cores, size of the dictionary, names lost, and the
  /// ClockSource, which may be absent. Decoding can start here: the dictionary is empty, and each
  /// core's next records have a position.
  kKeyFrame = kFirstType,
  /// Entries of the name table, as they are in memory.
  kNamesFrame,
  /// Id, line, signature, offset, then bytes of "file\0text\0detail\0" from that offset.
  kSiteFrame,
  /// Core, the words of a Context but the last, then records.
  kPositionFrame,
  /// More records of the same core.
  kRecordsFrame,
  /// The core of the last position has sent all it has: events lost, SyncCauses, whether it is
  /// stopped, the low and high half of the ticks since its last record, and the number of the last
  /// trigger, which may be absent.
  kStatusFrame,
  /// Put in by `ticktrail capture`, outside the chain of checks: a build id and a table (0 sites,
  /// 1 interrupts, 2 functions, 3 variables, 4 places), then what a site frame has.
  kSymbolFrame,
  /// Put in by `ticktrail capture`, outside the chain of checks: facts about the capture.
  kCaptureFrame,
  /// A SnapshotPart, and what that lists.
  kSnapshotFrame,
  kLastType = 0xAF,
};
enum SnapshotPart : uint8_t {
  /// Its number, from 0, and the low and high half of core 0's ticks since the start. This begins a
  /// new chain of checks.
  kSnapshotBegin,
  /// For each of some tasks, its handle and the bytes of stack that it has never used.
  kSnapshotStacks,
  /// The number of the last trigger before recording went on.
  kSnapshotEnd,
};
/// Added to a key's count of cores once records may be sent a second time.
constexpr uint32_t kRepeatsFlag = 256;
/// In a names frame, the kind of a dead entry that NameTable::unlisted covers. It names only a
/// lifetime whose beginning was seen, and that record has the kind.
constexpr uint32_t kKindWithheld = 15;
constexpr uint32_t kPositionWords = sizeof(Context) / 4 - 1;

/// FNV-1a, of a frame from its type to the end of its body.
TICKTRAIL_INLINE uint32_t frame_check(const uint8_t* bytes, const uint8_t* end) {
  uint32_t check = 2166136261U;
  constexpr uint32_t kPrime = 16777619U;
  // Eight bytes a turn, since the loop would otherwise cost as much as the hash.
  for (const uint8_t* const rest = bytes + ((end - bytes) & 7); bytes != rest;)
    check = (check ^ *bytes++) * kPrime;
  if (bytes == end) return check;
  do {
    check = (((check ^ bytes[0]) * kPrime ^ bytes[1]) * kPrime ^ bytes[2]) * kPrime ^ bytes[3];
    check = (((check * kPrime ^ bytes[4]) * kPrime ^ bytes[5]) * kPrime ^ bytes[6]) * kPrime;
    check = (check ^ bytes[7]) * kPrime;
  } while ((bytes += 8) != end);
  return check;
}

/// The part of a check that the next frame repeats, so that a missing frame shows.
TICKTRAIL_INLINE uint16_t chained_part(uint32_t check) {
  return static_cast<uint16_t>(check >> 16);
}

// A record starts with one of these codes. An explicit delay is its low byte and a varint of the
// rest.
constexpr uint32_t kNearCode = 0x00;     ///< As predicted, with 7 bits of change in delay.
constexpr uint32_t kEntryCode = 0x80;    ///< 6 bits of dictionary index; explicit delay.
constexpr uint32_t kFarCode = 0xC0;      ///< As predicted, with 5 + 8 bits of change in delay.
constexpr uint32_t kLiteralCode = 0xE0;  ///< 4 bits of operand, a varint of the rest; see below.
/// In a literal: the tag's upper 11 bits differ from the last literal's, and follow. Then comes the
/// first word, if the kind is keyed, and an explicit delay.
constexpr uint32_t kNewKindFlag = 0x10;
constexpr uint32_t kNearRange = 128;
constexpr uint32_t kFarRange = 8192;
constexpr uint32_t kIndexedEntries = 63;
/// The last tag plus 1, as a zone's end is to its begin; explicit delay.
constexpr uint32_t kSuccessorCode = kEntryCode + kIndexedEntries;

TICKTRAIL_INLINE bool is_keyed(uint32_t tag) {
  return (tag & TICKTRAIL_TAG(TICKTRAIL_RECORD_KEYED, 0)) != 0;
}
TICKTRAIL_INLINE uint32_t zigzag(uint32_t value) { return value << 1 ^ (0 - (value >> 31)); }
TICKTRAIL_INLINE uint32_t unzigzag(uint32_t value) { return value >> 1 ^ (0 - (value & 1)); }

/// What is known of one kind of record from the last time that it came.
struct Entry {
  uint32_t tag;   ///< 0 if the entry is free.
  uint32_t word;  ///< The key, or else the last first word. The next word is sent less this.
  /// The index of the entry that came next, and above it the low 24 bits of the delay.
  uint32_t history;

  TICKTRAIL_INLINE uint32_t next() const { return history & 0xFF; }
  TICKTRAIL_INLINE uint32_t delay() const { return history >> 8; }
  TICKTRAIL_INLINE void set_next(uint32_t index) {
    reinterpret_cast<uint8_t&>(history) = static_cast<uint8_t>(index);
  }
  TICKTRAIL_INLINE void set_delay(uint32_t ticks) { history = ticks << 8 | next(); }
  TICKTRAIL_INLINE bool matches(uint32_t other_tag, uint32_t key) const {
    return tag == other_tag && (!is_keyed(other_tag) || word == key);
  }
};

/// Firmware repeats itself, so each record predicts the next. Both ends keep this in step.
struct Dictionary {
  Entry* entries;
  uint32_t size;
  uint32_t previous;  ///< The entry of the last record.
  uint32_t kind;      ///< The upper bits of the last literal's tag.
  uint32_t added;

  TICKTRAIL_INLINE void clear() {
    previous = kind = added = 0;
    // Until an entry is taken, only its tag is read, and the first one's successor.
    entries->history = 0;
    Entry* entry = entries + size;
    do {
      (--entry)->tag = 0;
    } while (entry != entries);
  }

  /// The index of the record's entry, which is made if there is none. `key` is 0 unless keyed.
  TICKTRAIL_INLINE uint32_t find(uint32_t tag, uint32_t key) {
    constexpr uint32_t kProbes = 8;
    uint32_t index = ((tag + key * 31) * 0x9E3779B1U >> 16) * size >> 16;
    for (uint32_t left = kProbes; entries[index].tag != 0;) {
      if (entries[index].matches(tag, key)) return index;
      if (++index == size) index = 0;
      if (--left != 0) continue;
      // All are taken, and each gives way in turn.
      const uint32_t back = kProbes - added % kProbes;
      index += (index < back ? size : 0) - back;
      break;
    }
    ++added;
    entries[index] = {tag, key, 0};
    return index;
  }
};
constexpr uint32_t kMinEntries = 8;
constexpr uint32_t kMaxEntries = 255;

}  // namespace wire
}  // namespace ticktrail
