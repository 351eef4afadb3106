#include "read/formats/recorder/capture_frames.h"

#include <fmt/format.h>

#include "model/notes.h"

namespace ticktrail::recorder {
namespace {

/// The first number of the body.
enum Fact : std::uint8_t { kBegin = 0, kEnd = 1, kClock = 2, kLink = 3 };

constexpr std::size_t kLongestCause = 200;

}  // namespace

std::string ClockComparison::describe() const {
  if (agrees) return "the clock agrees with the host's";
  std::uint32_t unit = 1;
  while (measured_hertz / unit >= 1000) unit *= 10;
  const std::uint64_t rounded = (std::uint64_t{measured_hertz} + unit / 2) / unit * unit;
  return fmt::format(
      "by the host's time the clock ran at about {} Hz, not the {} Hz stated{}", rounded,
      stated_hertz,
      measured_hertz < stated_hertz ? ", or it stood still for part of the time" : "");
}

std::string make_begin_frame() {
  const std::uint32_t numbers[] = {kBegin};
  return make_frame(wire::kCaptureFrame, numbers, {});
}

std::string make_end_frame(Ending ending, std::string_view cause) {
  const std::uint32_t numbers[] = {kEnd, static_cast<std::uint32_t>(ending)};
  return make_frame(wire::kCaptureFrame, numbers, cause.substr(0, kLongestCause));
}

std::string make_clock_frame(const ClockComparison& clock) {
  const std::uint32_t numbers[] = {kClock, clock.agrees ? 1U : 0U, clock.stated_hertz,
                                   clock.measured_hertz};
  return make_frame(wire::kCaptureFrame, numbers, {});
}

std::string make_link_frame(const LinkUse& link) {
  const std::uint32_t numbers[] = {kLink, link.baud, link.bytes_a_second};
  return make_frame(wire::kCaptureFrame, numbers, {});
}

bool CaptureFacts::take(Fields body) {
  switch (body.number()) {
    case kBegin: ++unfinished_; return true;
    case kEnd:
      if (unfinished_ != 0) --unfinished_;
      if (body.number() == static_cast<std::uint32_t>(Ending::kSourceBroke)) {
        catalog_.note(NoteKind::kSourceBroke,
                      fmt::format("the capture was broken off: {}", body.rest()));
      }
      break;
    case kClock: {
      const ClockComparison clock{body.number() != 0, body.number(), body.number()};
      if (!clock.agrees) catalog_.note(NoteKind::kClockWrong, clock.describe());
      if (!clock_ || clock_->agrees) clock_ = clock;
      break;
    }
    case kLink: link_ = {body.number(), body.number()}; break;
    default: break;  // A newer ticktrail may store more.
  }
  return false;
}

void CaptureFacts::finish() {
  if (unfinished_ == 0) return;
  catalog_.note(NoteKind::kCutShort,
                "the capture is unfinished: it was killed or still runs, or the file was cut",
                unfinished_);
}

}  // namespace ticktrail::recorder
