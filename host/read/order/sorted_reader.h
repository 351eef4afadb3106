#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "read/order/event_sorter.h"
#include "read/reader.h"
#include "read/tracks/drawn_tracks.h"

namespace ticktrail {

/// The base of readers whose format is in no order. It takes all the events first, then gives them
/// in order of time. Times may be negative; the trace is then moved to start at 0.
class SortedReader : public Reader {
 public:
  bool read(Batch& batch) final;

  /// Details can be attached to the result, until the next call. Throws Error for a time past
  /// kMaxTime.
  Batch& add(const Event& event);
  /// Adds a begin that is not async, and its end.
  Batch& add_span(Event begin, Nanos duration);
  /// As Batch::add_sample.
  void add_sample(const Event& event, std::span<const SiteId> stack, StackExtent extent);
  /// Adds what only `resolve` understands. Of one time, a lower `rank` comes first.
  void add_opaque(const Event& event, Details details, std::int64_t rank = 0);
  /// An end with no site closes the innermost begin of its task or async id that `add` was given.
  void emit(Event event, Details details, Batch& batch);

  /// Of all that `add` and `add_span` were given.
  Nanos latest() const { return latest_; }
  DrawnTracks& drawn() { return drawn_; }

 protected:
  explicit SortedReader(const ReadContext& context)
      : input_(context.input), catalog_(context.catalog) {}

  /// Reads the whole input and adds its events.
  virtual void scan() = 0;
  /// Takes each event in order of time, for what only that order decides, and emits the result.
  virtual void resolve(const Event& event, Details details, Batch& batch) {
    emit(event, details, batch);
  }
  /// Follows the last event.
  virtual void finish(Batch& /*batch*/) {}

  Input& input_;
  Catalog& catalog_;

 private:
  struct PendingEnd {
    Event event;
    std::uint64_t order = 0;
    /// Of two that end together, the later to begin is the inner.
    bool operator<(const PendingEnd& other) const {
      return event.time != other.event.time ? event.time > other.event.time : order < other.order;
    }
  };

  void make_room(Nanos time);
  void flush();
  void emit_ends(Nanos until, Batch& batch);
  void emit_whole_span(Event begin, Details details, Batch& batch);

  Batch staged_;
  DrawnTracks drawn_{catalog_};
  EventSorter sorter_;
  bool scanned_ = false;
  bool has_whole_spans_ = false;
  Nanos earliest_ = 0;
  Nanos latest_ = -kMaxTime;

  std::vector<PendingEnd> ends_;
  std::uint64_t spans_begun_ = 0;
  absl::flat_hash_map<TaskId, std::vector<SiteId>> open_of_task_;
  absl::flat_hash_map<std::int64_t, std::vector<SiteId>> open_of_id_;
};

}  // namespace ticktrail
