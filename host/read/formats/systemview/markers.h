#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <array>
#include <cstdint>
#include <utility>

#include "read/formats/systemview/packets.h"

namespace ticktrail::systemview {

/// Finds the markers that start in one task or interrupt and stop in another. SystemView allows
/// that, and the data does not declare it, so it takes a pass of its own.
class MarkerUse {
 public:
  /// Call it before the packets of each stream.
  void begin_stream() { forget(); }
  /// Throws protozero::exception if the packet is too short.
  void learn(Packet packet);
  absl::flat_hash_set<std::uint32_t> crossing() const;

 private:
  /// A task, an interrupt, or idle.
  using Context = std::uint64_t;
  static constexpr Context kUnknown = ~Context{0};

  struct Core {
    Context task = kUnknown;
    InterruptStack interrupts;
  };
  struct Counts {
    std::uint64_t starts = 0;
    std::uint64_t stops = 0;
  };
  struct Marker {
    /// Of the last start, if no stop has followed it since `stretch` began.
    Context starter = kUnknown;
    std::uint64_t stretch = 0;
    bool was_handed_over = false;
    bool was_started_by_two = false;
  };

  void forget();
  void count(std::uint32_t id, bool starts, const Core& core);

  std::array<Core, 2> cores_;
  /// How many times the recording has begun, or gone on after a gap.
  std::uint64_t stretches_ = 0;
  absl::flat_hash_map<std::uint32_t, Marker> markers_;
  absl::flat_hash_map<std::pair<std::uint32_t, Context>, Counts> counts_;
};

}  // namespace ticktrail::systemview
