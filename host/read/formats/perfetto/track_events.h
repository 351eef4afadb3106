#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "read/formats/perfetto/tracks.h"

namespace ticktrail::perfetto {

using Numbers = std::vector<std::uint64_t>;

/// What the packets of one writer share until it says that they no longer do.
struct SequenceState {
  using Table = absl::flat_hash_map<std::uint64_t, NameId>;
  struct Location {
    NameId file = 0;
    std::uint32_t line = 0;
  };

  Table event_names;
  Table annotation_names;
  Table annotation_strings;
  Table log_bodies;
  Table kernel_symbols;
  absl::flat_hash_map<std::uint64_t, Location> locations;
  /// By the ids of a name and a location.
  absl::flat_hash_map<std::pair<std::uint64_t, std::uint64_t>, SiteId> sites;
  /// Of incremental counters, by track.
  absl::flat_hash_map<std::uint32_t, double> sums;

  std::uint64_t clock = clock::kBoottime;
  std::uint32_t track = kNone;
  Numbers extra_tracks;
  Numbers extra_double_tracks;
  /// The time that the oldest form of event counts from.
  std::uint64_t micros = 0;
};

/// Reads TrackEvent messages and the logs.
class TrackEvents {
 public:
  TrackEvents(Catalog& catalog, Clocks& clocks, TrackTable& tracks, SortedReader& unsorted)
      : catalog_(catalog), clocks_(clocks), tracks_(tracks), unsorted_(unsorted) {}

  void read_interned(std::string_view interned, SequenceState& state);
  void read_defaults(std::string_view defaults, SequenceState& state);
  /// Gives the time of the event, if it has one.
  std::optional<Nanos> read_event(std::string_view message, std::optional<Nanos> time,
                                  SequenceState& state);
  void read_android_log(std::string_view log);
  /// Adds the instant that was kept back in case a log line repeated it. Call it at the end.
  void release_instant();

 private:
  struct Parsed;

  SiteId site_of(const Parsed& parsed, SequenceState& state);
  std::string_view look_up(const SequenceState::Table& table, std::uint64_t iid);
  void add_slice(Event event, const Parsed& parsed, SequenceState& state);
  void add_legacy(Event event, const Parsed& parsed, SequenceState& state);
  void add_sample(Event event, Argument::Value value, SequenceState& state);
  void add_companions(const Event& event, std::string_view message, SequenceState& state);
  template <class Take>
  void each_annotation(std::string_view message, const SequenceState& state, Take take);
  template <class Take>
  void flatten(std::string_view annotation, const SequenceState& state, int depth, Take& take);

  Catalog& catalog_;
  Clocks& clocks_;
  TrackTable& tracks_;
  SortedReader& unsorted_;
  std::string key_;

  /// ticktrail draws a log line as an instant and then as a line of Android's log. A text must not
  /// become a name, or a long log would fill the memory.
  struct Instant {
    std::optional<Event> event;
    std::string name;
    SequenceState::Location location;
  } instant_;
};

}  // namespace ticktrail::perfetto
