// What `ticktrail capture` stores about a capture, in frames of the type wire::kCaptureFrame.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/catalog.h"
#include "read/formats/recorder/frames.h"

namespace ticktrail::recorder {

/// Files store these numbers.
enum class Ending : std::uint8_t {
  kSourceEnded = 0,
  kDurationPassed = 1,
  kInterrupted = 2,
  kSourceBroke = 3,
};

/// How the recorder's clock compared with the host's.
struct ClockComparison {
  bool agrees = false;
  std::uint32_t stated_hertz = 0;
  std::uint32_t measured_hertz = 0;

  /// The finding, as a sentence for the user.
  std::string describe() const;
};

/// How much of a serial port's capacity was used while events were being lost.
struct LinkUse {
  std::uint32_t baud = 0;
  std::uint32_t bytes_a_second = 0;
};

std::string make_begin_frame();
/// `cause` is for a source that broke.
std::string make_end_frame(Ending ending, std::string_view cause);
std::string make_clock_frame(const ClockComparison& clock);
std::string make_link_frame(const LinkUse& link);

/// Reads those frames back, and notes what a user must know of them.
class CaptureFacts {
 public:
  explicit CaptureFacts(Catalog& catalog) : catalog_(catalog) {}

  /// True if a capture begins with this frame.
  bool take(Fields body);
  void finish();

  /// Of several comparisons, one that does not agree.
  const std::optional<ClockComparison>& clock() const { return clock_; }
  const LinkUse& link() const { return link_; }

 private:
  Catalog& catalog_;
  /// A count, since captures may be joined, or captured again from stdin.
  std::uint64_t unfinished_ = 0;
  std::optional<ClockComparison> clock_;
  LinkUse link_;
};

}  // namespace ticktrail::recorder
