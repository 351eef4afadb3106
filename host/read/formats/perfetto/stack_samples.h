#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "read/formats/perfetto/tracks.h"

namespace ticktrail::perfetto {

/// The stacks that the packets of one writer share.
struct InternedStacks {
  struct Frame {
    std::uint64_t name = 0;
    std::uint64_t mapping = 0;
    std::uint64_t source_path = 0;
    std::uint32_t line = 0;
    /// Made on first use, since a frame may come before its strings.
    SiteId site = kNone;
    bool is_named = true;
  };
  template <class Entry>
  using Table = absl::flat_hash_map<std::uint64_t, Entry>;

  Table<NameId> function_names, source_paths, mapping_paths;
  /// The last part of each one's path.
  Table<std::uint64_t> mappings;
  Table<Frame> frames;
  /// As they are encoded, which takes the least memory.
  Table<std::string> callstacks;
  /// The event that is sampled, encoded.
  std::string timebase;
};

/// Reads PerfSample messages.
class SampleReader {
 public:
  SampleReader(Catalog& catalog, TrackTable& tracks, SortedReader& unsorted)
      : catalog_(catalog), tracks_(tracks), unsorted_(unsorted) {}

  void read_interned(std::string_view interned, InternedStacks& state);
  static void read_defaults(std::string_view defaults, InternedStacks& state);
  void read_sample(std::string_view message, std::optional<Nanos> time, InternedStacks& state);

 private:
  /// Sets `stack_`, with the outermost frame first.
  void look_up_stack(std::uint64_t iid, InternedStacks& state);
  void name_frame(InternedStacks::Frame& frame, const InternedStacks& state);
  /// Removes the frames of `stack_` that are no functions, and adds the sample.
  void add(Event event, StackExtent extent);

  Catalog& catalog_;
  TrackTable& tracks_;
  SortedReader& unsorted_;
  /// That of the first sample.
  std::optional<std::string> timebase_;
  std::vector<std::uint64_t> frame_iids_;
  std::vector<SiteId> stack_;
};

}  // namespace ticktrail::perfetto
