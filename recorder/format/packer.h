// Turns the recorder's memory into frames. ticktrail_read runs it on the target; the host runs it
// on a dump, and on the copy that it makes through a probe.
#pragma once

#include "record_packer.h"

namespace ticktrail {
namespace wire {

/// How far one core's ring has been packed.
struct Progress {
  Context context;
  uint32_t slot;      ///< In the block that the core's `unread` names.
  uint32_t words;     ///< Of the slots before that one.
  uint32_t placed;    ///< 1 while the context follows from the records that were packed.
  uint32_t reported;  ///< What status_of gave for the last status frame.
  uint32_t spoiled;   ///< The sequence of a block that was overwritten or damaged as it was read.
};

/// What a Packer needs where there is no long history. history.h has the other kind.
struct WithoutHistory {
  TICKTRAIL_INLINE static uint32_t& unread_of(Core& core, uint32_t /*index*/) {
    return core.unread;
  }
  TICKTRAIL_INLINE static void rewind_history() {}
  TICKTRAIL_INLINE static bool owes_history() { return false; }
  template <class Packer>
  TICKTRAIL_INLINE static uint32_t pack_history(Packer& /*packer*/, uint8_t* /*frame*/) {
    return 0;
  }
};

/// Frames are made in rounds. In a round each core has a turn, in which it sends its records and
/// then its status. Keys and names come in between when they are due.
///
/// It takes no lock, and the recorder may be writing meanwhile. `Platform` has static members:
///
///   between_cores()  orders memory accesses as other cores see them
///   cores(memory)    their number
///   now(memory)      the ticks since the start, or fewer
///   kHasTriggers     whether a status tells of triggers
template <class Platform, class Past = WithoutHistory>
class Packer : public Past {
 public:
  /// Starts anew. `progress` has an element for each core.
  TICKTRAIL_INLINE void attach(Header& memory, Progress* progress, Entry* entries, uint32_t size) {
    memory_ = &memory;
    progress_ = progress;
    records_.dictionary.entries = entries;
    records_.dictionary.size = size;
    forget();
  }

  /// Forgets what was sent since so many keys, and goes on from the oldest block of each ring.
  TICKTRAIL_INLINE void rewind(uint32_t keys) {
    forget();
    sent_.keys = keys;
    sent_.repeats_flag = kRepeatsFlag;
    for (uint32_t index = 0; index < cores(); ++index) {
      unread(index) = memory_->core(index).sequence - memory_->block_count;
    }
  }

  /// Makes the next frame a key, and has all names sent again.
  TICKTRAIL_INLINE void request_key() {
    sent_.keyed = false;
    sent_.names_requested = true;
  }
  /// Has each core send its status in the next round, though nothing has changed.
  TICKTRAIL_INLINE void request_status() { sent_.status_requested = true; }
  TICKTRAIL_INLINE bool keyed() const { return sent_.keyed; }
  TICKTRAIL_INLINE uint32_t keys() const { return sent_.keys; }

  /// kFilling means that a whole block is waiting.
  enum Backlog { kNothing, kSome, kFilling };
  TICKTRAIL_INLINE bool is_filling() const {
    for (uint32_t index = 0; index < cores(); ++index) {
      const uint32_t sequence = unread(index);
      if (live(memory_->core(index).sequence) != sequence) return true;
    }
    return false;
  }
  /// Of the core that has most to send.
  TICKTRAIL_INLINE Backlog backlog() const {
    if (is_filling()) return kFilling;
    for (uint32_t index = 0; index < cores(); ++index) {
      if (has_records(index) || progress_[index].reported != status_of(memory_->core(index)))
        return kSome;
    }
    return kNothing;
  }

  /// Changes with every record that is packed, and every block that is left behind.
  TICKTRAIL_INLINE uint32_t position() const {
    uint32_t sum = 0;
    for (uint32_t index = 0; index < cores(); ++index)
      sum += (unread(index) << 16) + progress_[index].slot;
    return sum;
  }

  TICKTRAIL_INLINE void begin_round() {
    sent_.turns = cores();
    sent_.written = 0;
  }
  TICKTRAIL_INLINE bool in_round() const { return sent_.turns != 0; }

  /// Makes the round's next frame in `frame`, which has room for kMaxFrame bytes. Returns its
  /// size, or 0 once the round is over.
  TICKTRAIL_INLINE uint32_t pack(uint8_t* frame) {
    uint32_t size = 0;
    while (size == 0 && in_round()) size = step(frame);
    return size;
  }

  TICKTRAIL_INLINE static uint8_t* body(uint8_t* frame) { return frame + kFrameHead; }
  TICKTRAIL_INLINE static uint8_t* body_limit(uint8_t* frame) {
    return frame + kMaxFrame - kFrameTail;
  }

  /// Finishes the frame whose body ends at `end`, and returns its size; 0 if it has no body.
  TICKTRAIL_OUTLINE uint32_t seal(uint8_t* frame, FrameType type, uint8_t* end) {
    const auto length = static_cast<uint32_t>(end - body(frame));
    if (length == 0) return 0;
    // Byte by byte, since uncached memory may fault on an unaligned word.
    volatile uint8_t* const head = frame;
    head[0] = kFrameStart;
    head[1] = type;
    head[2] = static_cast<uint8_t>(length);
    head[3] = static_cast<uint8_t>(sent_.previous_check);
    head[4] = static_cast<uint8_t>(sent_.previous_check >> 8);
    TICKTRAIL_COMPILER_BARRIER();
    uint32_t check = frame_check(frame + 1, end);
    sent_.previous_check = chained_part(check);
    for (volatile uint8_t* tail = end; tail != end + kFrameTail; check >>= 8)
      *tail++ = static_cast<uint8_t>(check);
    return kFrameHead + length + kFrameTail;
  }

  /// Makes a key for records that have been packed through a dictionary of so many entries.
  TICKTRAIL_INLINE uint32_t seal_key(uint8_t* frame, uint32_t entries) {
    const uint32_t fields[] = {memory_->build_id,
                               sent_.keys++,
                               cores() + sent_.repeats_flag,
                               entries,
                               memory_->names(cores()).lost,
                               sent_.key_news / 4};
    *body(frame) = kStreamVersion;
    return seal(frame, kKeyFrame, put_all(body(frame) + 1, fields, 6));
  }

 private:
  /// On a busy link, a byte of names is repeated for so many bytes of records.
  static constexpr uint32_t kBytesPerNameByte = 15;

  /// A pass over the name table, which can take several frames.
  struct NamePass {
    uint32_t next;   ///< The word of the next entry; 0 between passes.
    uint32_t after;  ///< It sends the entries of later generations than this.
  };

  TICKTRAIL_INLINE static uint32_t live(const volatile uint32_t& word) {
    return wire::live<Platform>(word);
  }

  TICKTRAIL_INLINE uint32_t cores() const { return Platform::cores(*memory_); }
  TICKTRAIL_INLINE uint32_t turn() const { return cores() > 1 ? cores() - sent_.turns : 0; }

  TICKTRAIL_INLINE uint32_t& unread(uint32_t index) const {
    return this->unread_of(memory_->core(index), index);
  }

  TICKTRAIL_OUTLINE void forget() {
    this->rewind_history();
    clear_words(&sent_.keys, sizeof sent_ / 4);
    clear_words(&progress_->context.state.lost, cores() * uint32_t{sizeof(Progress) / 4});
  }

  TICKTRAIL_INLINE static uint32_t lost_by(const Core& core) {
    return live(core.dropped) + live(core.refused);
  }
  TICKTRAIL_INLINE uint32_t triggers() const {
    return Platform::kHasTriggers ? memory_->core(0).triggers() : 0;
  }
  /// Changes when there is something to say that no record will. Bit 0 is set after a stop.
  TICKTRAIL_INLINE uint32_t status_of(const Core& core) const {
    return (lost_by(core) + triggers()) * 2 + live(memory_->stopped);
  }

  TICKTRAIL_OUTLINE bool has_records(uint32_t index) const {
    Header& memory = *memory_;
    const Core& core = memory.core(index);
    const Progress& done = progress_[index];
    const uint32_t sequence = unread(index);
    return live(core.sequence) != sequence ||
           (done.spoiled != sequence &&
            done.slot != slots_in<Platform>(memory, core, memory.block(index, sequence)));
  }

  /// Makes a frame, or else moves on.
  TICKTRAIL_INLINE uint32_t step(uint8_t* frame) {
    const NameTable& names = memory_->names(cores());
    // A key tells of the clock and of lost names. After a stop it also mends the chain of checks,
    // which a fault may have cut.
    const uint32_t news = static_cast<uint32_t>(memory_->core(0).clock_source) * 4 +
                          (names.lost != 0 ? 2 : 0) + live(memory_->stopped);
    if (news != sent_.key_news) sent_.keyed = false;
    sent_.key_news = news;
    // The more there is to learn again after a key, the rarer keys are.
    const Dictionary& dictionary = records_.dictionary;
    const uint32_t learnt = dictionary.added < dictionary.size ? dictionary.added : dictionary.size;
    if (!sent_.keyed || sent_.bytes_since_key > 3072 + 16 * learnt) return pack_key(frame);

    if (sent_.new_names.after != live(names.lifetimes) + kOldGeneration && needs_new_names())
      return pack_new_names(frame);
    if (this->owes_history()) return this->pack_history(*this, frame);
    if (repeats_names(names)) return pack_names(frame, sent_.all_names);
    return sent_.caught_up ? pack_status(frame) : pack_records(frame);
  }

  TICKTRAIL_OUTLINE uint32_t pack_key(uint8_t* frame) {
    sent_.names_requested |= sent_.names_debt == 0;
    sent_.keyed = true;
    sent_.caught_up = false;
    sent_.bytes_since_key = sent_.announced = 0;
    records_.clear();
    return seal_key(frame, records_.dictionary.size);
  }

  /// Objects can be created faster than a link carries their names. So a round makes a further
  /// pass only after a new record or a stop, and a full or frozen ring gets its turn.
  TICKTRAIL_INLINE bool needs_new_names() {
    if (sent_.new_names.next != 0) return true;
    uint32_t written = live(memory_->stopped);
    for (uint32_t index = 0; index < cores(); ++index) {
      const Core& core = memory_->core(index);
      written += (live(core.sequence) << 20) + live(core.window[0]);
    }
    if (written == sent_.written) return false;
    sent_.written = written;
    return true;
  }

  /// New names go before the records that use them.
  TICKTRAIL_INLINE uint32_t pack_new_names(uint8_t* frame) {
    const NameTable& names = memory_->names(cores());
    NamePass& pass = sent_.new_names;
    if (pass.next == 0) sent_.generation = live(names.lifetimes) + kOldGeneration;
    const uint32_t size = pack_names(frame, pass);
    if (pass.next == 0) pass.after = sent_.generation;
    return size;
  }

  /// All names are sent again for whoever attaches late, and after a renaming. While blocks are
  /// waiting they get only their share of the link.
  TICKTRAIL_INLINE bool repeats_names(const NameTable& names) {
    const bool due =
        sent_.all_names.next != 0 || sent_.names_requested || sent_.renamed != live(names.renamed);
    return due && (sent_.names_debt == 0 || !is_filling());
  }

  TICKTRAIL_OUTLINE uint32_t pack_names(uint8_t* frame, NamePass& pass) {
    NameTable& names = memory_->names(cores());
    if (pass.next == 0 && pass.after == 0) {
      sent_.names_requested = false;
      sent_.renamed = live(names.renamed);
    }
    uint8_t* out = nullptr;
    uint32_t next = 0;
    uint32_t changes = 0;
    do {
      changes = live(names.changes);
      out = body(frame);
      // From the first entry each time, since a change can move where the later ones begin.
      for (next = 0; next < names.used && out <= body_limit(frame) - 4 * Name::kMaxWords;) {
        const Name& name = names.name_at(next);
        const uint32_t words = name.words();
        const bool wanted = next >= pass.next && name.generation() > pass.after;
        next += words != 0 ? words : names.used;
        if (!wanted || next > names.used) continue;
        uint8_t& kind = out[offsetof(Name, fields)];
        out = put_bytes(out, &name, 4 * words);
        if (name.dead() && name.generation() <= names.unlisted)
          kind |= kKindWithheld << Name::kKindShift;
      }
    } while (live(names.changes) != changes);
    pass.next = next < names.used ? next : 0;
    const uint32_t size = seal(frame, kNamesFrame, out);
    if (sent_.names_debt < kBytesPerNameByte * 4 * names.used)
      sent_.names_debt += kBytesPerNameByte * size;
    return size;
  }

  TICKTRAIL_OUTLINE uint32_t pack_records(uint8_t* frame) {
    const uint32_t index = turn();
    Header& memory = *memory_;
    Core& core = memory.core(index);
    Progress& done = progress_[index];
    records_.out = body(frame);
    records_.limit = body_limit(frame);
    records_.context = &done.context;
    FrameType type = kRecordsFrame;
    for (;;) {
      const uint32_t sequence = unread(index);
      const uint32_t ahead = live(core.sequence) - sequence;
      const Block& block = memory.block(index, sequence);
      const bool gone = done.spoiled == sequence || live(block.sequence) != sequence;
      // The count of events in a position tells the host how many are missing before it.
      if (gone || (done.slot == 0 && done.context.events != block.before.events)) done.placed = 0;
      if (done.placed == 0 && records_.out != body(frame)) break;
      if (gone) {
        if (ahead != 0) {
          unread(index) += 1 + (ahead >= memory.block_count ? ahead - memory.block_count : 0);
          continue;
        }
        if (done.spoiled != sequence) return discard(done, sequence, true);
        sent_.caught_up = true;
        break;
      }
      if (done.placed == 0) {
        copy_words(&done.context.state.lost, &block.before.state.lost, sizeof(Context) / 4);
        done.slot = done.words = sent_.announced = 0;
        done.placed = 1;
      }
      if (sent_.announced != index + 1) {
        sent_.announced = index + 1;
        type = kPositionFrame;
        records_.out = put_all(put(records_.out, index), &done.context.state.lost, kPositionWords);
      }
      if (!pack_block(block, slots_in<Platform>(memory, core, block), done) ||
          live(block.sequence) != sequence)
        return discard(done, sequence, live(core.sequence) == sequence);
      if (records_.slot < records_.end) break;
      if (ahead != 0) {
        done.slot = done.words = 0;
        unread(index) = sequence + 1;
      }
      // With several cores, a busy one must not keep the turn.
      if (ahead == 0 || (cores() > 1 && ahead > 1)) {
        sent_.caught_up = true;
        break;
      }
    }
    const auto length = static_cast<uint32_t>(records_.out - body(frame));
    if (length != 0) done.reported &= ~1U;  // These may have come between two stops.
    sent_.bytes_since_key += length;
    sent_.names_debt -= length < sent_.names_debt ? length : sent_.names_debt;
    return seal(frame, type, records_.out);
  }

  /// Packs the block's first `slots` records, from where it left off. False if they are damaged.
  TICKTRAIL_INLINE bool pack_block(const Block& block, uint32_t slots, Progress& done) {
    if (slots > (memory_->block_bytes - sizeof block) / sizeof(Slot)) return false;
    const Slot* const first = reinterpret_cast<const Slot*>(&block + 1);
    const uint32_t* const block_end = &block.sequence + memory_->block_bytes / 4;
    records_.slot = first + done.slot;
    records_.end = first + slots;
    records_.words = block_end - done.words;
    const bool whole = records_.pack();
    done.slot = static_cast<uint32_t>(records_.slot - first);
    done.words = static_cast<uint32_t>(block_end - records_.words);
    return whole;
  }

  /// Drops a block and the frame that was being made. The dictionary has learnt from that frame, so
  /// a key must follow. After a core's last block no position comes to show the loss, so the chain
  /// of checks is broken on purpose.
  TICKTRAIL_INLINE uint32_t discard(Progress& done, uint32_t sequence, bool is_last) {
    done.spoiled = sequence;
    sent_.previous_check += is_last ? 1 : 0;
    sent_.keyed = false;
    return 0;
  }

  /// Ends the turn.
  TICKTRAIL_OUTLINE uint32_t pack_status(uint8_t* frame) {
    const uint32_t index = turn();
    const Core& core = memory_->core(index);
    Progress& done = progress_[index];
    // With several cores, the host needs each one's time to merge them.
    const bool requested = sent_.status_requested || cores() > 1;
    sent_.caught_up = sent_.status_requested = false;
    sent_.turns = cores() > 1 ? sent_.turns - 1 : 0;
    const uint32_t status = status_of(core);
    if (!requested && done.reported == status) return 0;
    const uint32_t stopped = status & 1;
    Ticks ahead = core.tail;
    if (stopped == 0) {
      const uint64_t now = Platform::now(*memory_);
      ahead = {0, 0};
      if (now > done.context.time.value()) ahead.add(now - done.context.time.value());
    }
    const uint32_t fields[] = {lost_by(core), core.pending.any, stopped,
                               ahead.low,     ahead.high,       triggers()};
    // A record that came meanwhile may be older than that, or tell of these losses itself.
    if (has_records(index)) return 0;
    done.reported = status;
    if (done.placed == 0) return 0;
    return seal(frame, kStatusFrame, put_all(body(frame), fields, Platform::kHasTriggers ? 6 : 5));
  }

  /// What the host has been sent.
  struct {
    uint32_t keys;
    bool keyed;
    bool caught_up;  ///< The turn has only its status left.
    bool names_requested;
    bool status_requested;
    uint32_t repeats_flag;
    uint32_t key_news;
    uint32_t bytes_since_key;
    uint32_t announced;  ///< One more than the core of the last position.
    uint32_t turns;      ///< Left in this round.
    uint32_t previous_check;
    NamePass new_names;
    uint32_t generation;  ///< The last one when the pass for new names began.
    uint32_t written;     ///< Where the recorder was then; 0 if that was in an earlier round.
    NamePass all_names;
    uint32_t renamed;
    uint32_t names_debt;  ///< Bytes of records to send before names have their share again.
  } sent_;
  Header* memory_;
  Progress* progress_;
  RecordPacker records_;
};

}  // namespace wire
}  // namespace ticktrail
