#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "model/batch.h"
#include "model/catalog.h"
#include "read/formats/recorder/arguments.h"
#include "read/formats/recorder/handles.h"
#include "read/formats/recorder/printed_text.h"
#include "read/formats/recorder/samples.h"
#include "read/formats/recorder/symbol_table.h"

namespace ticktrail::recorder {

/// The name of the site of every line that the firmware has printed.
inline constexpr std::string_view kConsoleSite = "console";

struct Record {
  std::uint64_t ticks = 0;
  std::uint32_t tag = 0;
  CoreId core = 0;
  const std::uint32_t* words = nullptr;
};

/// What the decoder has worked out travels with the records, under kinds that no recorder uses.
enum DecoderKind : std::uint32_t {
  kFirstDecoderKind = 58,
  kGapRecord = kFirstDecoderKind,  ///< A GapCause; events lost, and 1 if the tick waited.
  kSyncRecord,                     ///< None; generation, rate.
  kRunningRecord,                  ///< None; task.
  kInterruptedRecord,              ///< The number of an interrupt whose entry was not seen.
  kProgressRecord,
  kSnapshotRecord,  ///< A SnapshotFact; what that lists.
};
enum SnapshotFact : std::uint32_t {
  /// The core's part of a snapshot begins. A number for the snapshot; the GapCause to use if
  /// another core's part began earlier.
  kCoreBegins,
  kTriggersMissed,  ///< How many.
};

/// Turns the records of all cores, in order of time, into events.
class Interpreter {
 public:
  Interpreter(Catalog& catalog, SymbolTable& symbol_table)
      : catalog_(catalog), symbol_table_(symbol_table) {}

  /// What follows is from another boot, whose ticks start anew. A snapshot brings its own gap.
  void reboot(bool begins_with_snapshot, Batch& batch);
  void add(const Record& record, Batch& batch);
  /// A line that the firmware printed on the link. It gets the time of the last record.
  void add_text(std::string_view line, Batch& batch);
  /// Adds the lines of ticktrail_print that still lack their newline.
  /// With the time of the last record, a gap that follows keeps its length.
  void flush_printed_text(Batch& batch) { flush_printed_text(now_, batch); }
  void flush_printed_text(Nanos time, Batch& batch);
  void flush_printed_text_of(TaskId task, Nanos time, Batch& batch);
  PrintedText& printed_text() { return printed_text_; }
  /// None until the clock's rate is known.
  std::optional<Nanos> time_if_known(std::uint64_t ticks) const {
    return rate_ != 0 ? std::optional(time_of(ticks)) : std::nullopt;
  }
  /// The high halves of the first two words of the records that follow, where those are addresses
  /// or ids. Only a Linux program has any.
  void set_high_halves(std::array<std::uint32_t, 2> halves) { high_halves_ = halves; }
  Handles& handles() { return handles_; }

 private:
  struct KnownSite {
    SiteId id = kNone;
    SiteId state = kNone;
    const SiteText* text = nullptr;
    std::vector<std::string> argument_names;
  };
  using Words = std::span<const std::uint32_t>;

  std::uint64_t whole(Words words, std::size_t index) const {
    return words[index] | std::uint64_t{high_halves_[index]} << 32;
  }
  Nanos time_of(std::uint64_t ticks) const;
  void set_rate(std::uint64_t ticks, std::uint32_t hertz);
  const KnownSite& site(std::uint32_t operand);
  void learn_site(std::uint32_t id, KnownSite& known);
  SiteId interrupt(std::uint32_t number);
  SiteId function(std::uint32_t address);
  TaskId running(CoreId core, std::uint32_t handle);
  /// Adds those of `unstarted_` that must come before this record.
  void release_unstarted(const Record& record, Batch& batch);
  /// The scheduler runs `next`. True if that ends the code before it, which never runs again.
  bool end_main(CoreId core, std::uint32_t next);

  /// A word after a record's own names the waiting task for which the kernel has done it.
  Event on_behalf(const Event& event, Words words, std::size_t index);
  bool add_with_words(const Event& event, std::uint32_t kind, std::uint32_t operand, Words words,
                      Batch& batch);
  bool add_keyed(const Event& event, std::uint32_t kind, std::uint32_t operand, Words words,
                 Batch& batch);
  /// Takes TICKTRAIL_WRAPPED off the number. False for the records of a handler's own TRAIL_IRQ, if
  /// its wrapper has recorded it too.
  bool unwrap(CoreId core, std::uint32_t& number, bool enters);
  void enter_interrupt(const Event& event, std::uint32_t number, Batch& batch);
  void leave_interrupt(const Event& event, std::uint32_t number, Batch& batch);
  void add_printed(Event event, std::uint32_t count, Words words, Batch& batch);
  void add_line(const Event& event, std::string_view line, Batch& batch);
  bool add_trigger(Event event, const Record& record, Batch& batch);
  void add_snapshot_fact(const Event& event, std::uint32_t fact, Words words, Batch& batch);
  void add_switch(const Event& event, std::uint32_t why, Words words, Batch& batch);
  void add_family_switch(const Event& event, Words words, Batch& batch);
  void add_action(Event event, std::uint32_t number, Words words, Batch& batch);
  void add_zone_arguments(const KnownSite& known, Words words, Batch& batch);
  void add_log_text(const KnownSite& known, Words words, Batch& batch);

  Catalog& catalog_;
  SymbolTable& symbol_table_;
  Handles handles_{catalog_, &symbol_table_};
  std::array<std::uint32_t, 2> high_halves_{};
  std::vector<KnownSite> sites_;
  /// Those with high ids, so that one such id does not take megabytes.
  absl::flat_hash_map<std::uint32_t, KnownSite> sparse_sites_;
  absl::flat_hash_map<std::uint32_t, SiteId> interrupts_;
  absl::flat_hash_map<std::uint32_t, SiteId> functions_;
  /// By core: the task that stands for the code before any scheduler, while that runs.
  absl::flat_hash_map<CoreId, TaskId> mains_;
  bool has_scheduler_ = false;
  Handle last_created_ = 0;
  /// The wake-ups of tasks that were made ready as they were created, before any scheduler ran.
  /// They cannot be waiting for it yet, so these are held back until the first switch.
  std::vector<Event> unstarted_;
  /// The interrupts in progress that a wrapper has recorded.
  std::vector<std::pair<CoreId, std::uint32_t>> wrapped_;
  Samples samples_{catalog_, symbol_table_};
  PrintedText printed_text_;
  std::vector<Value> values_;
  std::vector<std::string> early_text_;

  // Since `base_ticks_` a tick has lasted `whole_` and `fraction_` / 2^64 nanoseconds.
  std::uint32_t rate_ = 0;
  std::uint64_t base_ticks_ = 0;
  Nanos base_time_ = 0;
  std::uint64_t whole_ = 0;
  std::uint64_t fraction_ = 0;
  Nanos now_ = 0;
  /// The time of ticktrail_start, if the trace holds that.
  std::optional<Nanos> start_time_;
  /// The number and the time of the last snapshot's beginning.
  std::pair<std::uint32_t, Nanos> snapshot_;
  CoreId last_core_ = kNoCore;
};

}  // namespace ticktrail::recorder
