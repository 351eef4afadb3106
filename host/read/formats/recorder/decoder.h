#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <string>

#include "read/formats/recorder/capture_frames.h"
#include "read/formats/recorder/frames.h"
#include "read/formats/recorder/interpreter.h"
#include "read/formats/recorder/line_buffer.h"
#include "read/formats/recorder/sequencer.h"
#include "read/formats/recorder/symbol_table.h"
#include "read/formats/recorder/unpacker.h"

namespace ticktrail::recorder {

/// Whether `bytes` could have been printed for a person.
bool is_text(std::string_view bytes);
/// Whether it is the first key since the recorder was started.
bool starts_boot(const Frame& frame);
/// Whether a status frame is that of a ring that a trigger has frozen.
bool says_frozen(const Frame& status);

/// Turns what came over the link into events: it follows the chain of frames, tells text from
/// damage, and notices reboots.
class Decoder {
 public:
  /// How far a frame of records has brought its core.
  struct Progress {
    Nanos time = 0;
    /// The recorder had nothing more to send after the previous frame of records.
    bool had_caught_up = false;
  };

  Decoder(Catalog& catalog, const Symbols& symbols)
      : catalog_(catalog), symbol_table_(symbols, catalog), interpreter_(catalog, symbol_table_) {}

  /// Takes the next part of the link. Throws Error for a newer format or a wrong ELF.
  void take(const Scan& scan, Batch& batch);
  void finish(Batch& batch);
  /// The next key begins a ring that had frozen before it was read, which is a snapshot.
  void expect_frozen_ring() { expects_frozen_ring_ = true; }

  SymbolTable& symbol_table() { return symbol_table_; }
  CaptureFacts& facts() { return facts_; }
  const CaptureFacts& facts() const { return facts_; }
  /// None unless the last `take` brought records.
  const std::optional<Progress>& progress() const { return progress_; }
  /// Whether the recorder has been stopped, and has sent all that it had.
  bool is_stopped() const { return is_stopped_ && sending_cores_.none(); }
  /// Whether a trigger has frozen the recorder, and it has sent all that it had.
  bool is_frozen() const { return is_stopped() && is_frozen_; }
  bool is_in_snapshot() const { return snapshot_ && !snapshot_->has_ended; }
  /// How many snapshots have been read to their end.
  std::uint32_t snapshots() const { return snapshots_; }
  /// Whether there has been a key frame.
  bool has_begun() const { return sequencer_.has_value(); }
  std::uint32_t build_id() const { return key_.build_id; }
  /// The clock rate that the firmware states; 0 until it has.
  std::uint32_t rate() const { return sequencer_ ? sequencer_->rate() : 0; }

 private:
  struct Key {
    std::uint32_t build_id = 0;
    std::uint32_t number = 0;
    std::uint32_t cores = 0;
    std::uint32_t names_lost = 0;
    bool repeats = false;
  };

  struct Snapshot {
    std::uint32_t number = 0;
    std::uint64_t ticks = 0;
    bool is_of_new_boot = false;
    bool awaits_key = true;
    bool is_whole = true;
    bool has_ended = false;
  };

  void end_capture(Batch& batch);
  void settle_last_text(Batch& batch);
  void diagnose_damage();
  void settle_other(bool is_whole, Batch& batch);
  void break_chain();
  void end_boot(std::string_view why, Batch& batch);
  bool take_frame(const Frame& frame, Batch& batch);
  bool take_key(const Frame& frame, Batch& batch);
  bool take_snapshot_frame(Fields body, Batch& batch);
  void begin_snapshot(Snapshot next);
  void note_unfinished_snapshot();
  void begin_boot(const Key& key, Batch& batch);
  bool take_records(const Frame& frame, Fields body, Batch& batch);

  Catalog& catalog_;
  SymbolTable symbol_table_;
  Interpreter interpreter_;
  CaptureFacts facts_{catalog_};
  Unpacker unpacker_;
  std::optional<Sequencer> sequencer_;
  Key key_;
  /// The last keys of this boot, by their number.
  std::array<std::string, 32> recent_keys_;
  /// Empty from a break until the next key.
  std::optional<std::uint16_t> previous_checksum_;
  /// What has come since the last frame, and an unfinished line from before it.
  std::string other_;
  LineBuffer line_;
  /// How many more times damage is searched for its cause.
  int diagnoses_left_ = 32;

  std::optional<Progress> progress_;
  /// The core of the last position, and the cores whose records no status has followed.
  std::uint32_t core_ = 0;
  std::bitset<wire::kRepeatsFlag> sending_cores_;
  /// What the last frame of records left unused.
  std::size_t spare_bytes_ = 0;
  bool is_stopped_ = false;
  bool is_frozen_ = false;
  bool noted_unprivileged_ = false;
  bool expects_frozen_ring_ = false;
  /// The last that began in this boot.
  std::optional<Snapshot> snapshot_;
  std::uint32_t snapshots_begun_ = 0;
  std::uint32_t snapshots_ = 0;
};

}  // namespace ticktrail::recorder
