#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/batch.h"
#include "model/catalog.h"
#include "read/formats/recorder/interpreter.h"
#include "read/formats/recorder/trigger_count.h"
#include "read/formats/recorder/unpacker.h"
#include "read/order/core_merger.h"

namespace ticktrail::recorder {

/// Gives the records of one boot their times, finds what is missing between them, and passes those
/// of all cores on in order.
class Sequencer {
 public:
  /// `from_start`: the first frame of this boot was seen, so what is not here was overwritten.
  Sequencer(Catalog& catalog, Interpreter& interpreter, std::uint32_t cores, bool from_start);

  /// Where the time of the next records comes from.
  void set_clock_source(wire::ClockSource source) { source_ = source; }
  /// Frames are missing before the next position.
  void note_damage();
  /// False if the position cannot be true.
  bool place(std::uint32_t core, const wire::Context& context);
  /// Whether frames are missing, and more of the core's events have come than the position counts.
  bool has_passed(std::uint32_t core, const wire::Context& context) const {
    return core < cores_.size() && cores_[core].placed && cores_[core].damaged &&
           static_cast<std::int32_t>(context.events - cores_[core].events) < 0;
  }
  bool is_placed() const { return core_ != nullptr; }
  /// These two are for the core of the last position.
  void add(std::span<const PackedRecord> records, Batch& batch);
  void add_status(std::uint32_t lost, wire::SyncCauses causes, bool stopped, std::uint64_t ahead,
                  Batch& batch);
  void finish(Batch& batch);

  /// What follows is a snapshot, which `number` tells from all others. It is never 0.
  void begin_snapshot(std::uint32_t number, Batch& batch);
  /// These come after the last status of a snapshot.
  void add_stack(std::uint32_t task, std::uint32_t unused_bytes, Batch& batch);
  void add_missed_triggers(Batch& batch);
  TriggerCount& triggers() { return triggers_; }

  /// Of the last record that was added.
  std::uint64_t ticks() const { return core_->ticks; }
  std::uint32_t rate() const { return core_ != nullptr ? core_->state.rate : 0; }

 private:
  struct Ring {
    CoreId id = 0;
    bool placed = false;
    bool damaged = false;
    /// Its part of the last snapshot has yet to begin.
    bool awaits_snapshot = false;
    /// The running task is still to be told.
    bool unsettled = false;
    /// The last event has no true time, and may have begun something.
    bool untimed = false;
    std::optional<wire::Context> position;
    wire::CoreState state{};
    std::uint32_t events = 0;
    /// Losses that a status has told of, and no Sync or position yet.
    std::uint32_t foretold = 0;
    /// Events that are being sent a second time.
    std::uint32_t repeated = 0;
    std::uint64_t ticks = 0;
    std::uint64_t event_ticks = 0;
    /// What the recorder's own count of ticks is behind by.
    std::uint64_t offset = 0;
    /// Of the last record passed on.
    std::uint64_t reached = 0;
  };

  void take_position(const wire::Context& context, std::span<const PackedRecord> next,
                     Batch& batch);
  void enter_snapshot(std::uint64_t ticks, GapCause if_late, Batch& batch);
  void add_damage_at_end(Batch& batch);
  void take_sync(const std::uint32_t* words, Batch& batch);
  void take_state(const wire::CoreState& state, std::optional<GapCause> cause,
                  std::uint32_t missing, Batch& batch, bool tick_waited = false);
  std::uint32_t take_lost(std::uint32_t lost);
  void settle(std::span<const PackedRecord> next, Batch& batch);
  bool is_untimed(const PackedRecord& record) const;
  void add_untimed(const PackedRecord& record, Batch& batch);
  void add_event(const PackedRecord& record, Batch& batch);
  void add_clock_gap(std::uint64_t ticks, Batch& batch);
  void skip_repeated(const PackedRecord& record);
  void emit(std::uint64_t ticks, std::uint32_t tag, const std::uint32_t* words, Batch& batch);
  void emit_for_all(std::uint32_t tag, const std::uint32_t* words, Batch& batch);
  void drain(Batch& batch);

  Catalog& catalog_;
  Interpreter& interpreter_;
  bool from_start_;
  wire::ClockSource source_ = wire::ClockSource::kUnstated;
  wire::ClockSource described_ = wire::ClockSource::kUnstated;
  std::vector<Ring> cores_;
  Ring* core_ = nullptr;
  std::uint32_t snapshot_ = 0;
  TriggerCount triggers_;
  CoreMerger merger_;
  Batch merged_;
};

}  // namespace ticktrail::recorder
