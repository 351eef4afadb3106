#include "capture/doctor.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "model/notes.h"
#include "model/text.h"
#include "model/units.h"
#include "model/vocabulary.h"
#include "read/formats/recorder/memory_image.h"

namespace ticktrail {
namespace {

constexpr Nanos kSecond = 1'000'000'000;

std::size_t count_frame_starts(std::string_view bytes) {
  std::size_t count = 0;
  for (std::size_t at = 0; at + 1 < bytes.size(); ++at) {
    const auto type = static_cast<std::uint8_t>(bytes[at + 1]);
    if (bytes[at] == static_cast<char>(wire::kFrameStart) && type >= wire::kKeyFrame &&
        type <= wire::kStatusFrame) {
      ++count;
    }
  }
  return count;
}

/// A note's first sentence is the finding. The advice is the rest, or else that of its kind.
Verdict from(const Note& note, NoteKind kind) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(note.text, absl::MaxSplits(". ", 1));
  std::string_view advice = type_of(kind).advice;
  advice.remove_suffix(1);  // A verdict has no full stop.
  return {false, parts.first, parts.second.empty() ? std::string(advice) : parts.second};
}

}  // namespace

Verdict blame_readers(const std::vector<std::string>& other_readers) {
  return {false, fmt::format("the port is also open in {}", fmt::join(other_readers, " and ")),
          "Each byte goes to only one reader, so close the other"};
}

Verdict explain_silence(Session& session, bool through_probe,
                        const std::vector<std::string>& other_readers) {
  if (const Note* altered = session.catalog().find_note(NoteKind::kBytesAltered)) {
    return from(*altered, NoteKind::kBytesAltered);
  }
  const std::string_view sample = session.sample();
  if (!other_readers.empty()) {
    Verdict verdict = blame_readers(other_readers);
    verdict.finding.insert(0, sample.empty() ? "no bytes came, and " : "no trace came, and ");
    return verdict;
  }
  if (through_probe) {
    return {
        false, "the recorder has not been started, or cannot be seen",
        "Check that ticktrail_start has run and returned true, that --symbols is the ELF that was "
        "flashed, and that the debug clock stays on while the core sleeps"};
  }
  if (sample.empty()) {
    return {
        false, "no bytes came",
        "Check the port and the wiring, that ticktrail_start has run and returned true, and that "
        "the firmware sends what ticktrail_read gives it. With TICKTRAIL_SNAPSHOTS, nothing comes "
        "until a trigger"};
  }
  if (recorder::find_header(sample)) {
    return {false, "a dump of the recorder's memory came, and not what ticktrail_read gives",
            "A dump needs no capture. Save it, and give the file as the INPUT of a command: "
            "ticktrail report dump.bin --symbols firmware.elf"};
  }
  if (session.tally().frame_bytes != 0) {
    return {false, "frames came, but no whole key frame to start from",
            "Listen for longer; if that does not help, the link is losing bytes"};
  }
  if (recorder::is_text(sample)) {
    return {
        false, "text came, so the link works, but no trace",
        "The recorder was never started or is not read: check that ticktrail_start returns true, "
        "and send what ticktrail_read gives on this port"};
  }
  if (count_frame_starts(sample) * 2 * wire::kMaxFrame > sample.size()) {
    return {
        false, "frames begin, but none arrives whole",
        "Something changes or drops bytes: send them as they are, with no CR added before LF, no "
        "XON/XOFF and no stop at a zero byte, and wait for the UART before each"};
  }
  return {
      false, "bytes came, but they are neither a trace nor text",
      "The baud rate is probably wrong: give the firmware's, as in serial:PORT@921600, and use 8 "
      "data bits and no parity"};
}

void Doctor::observe(const Batch& batch, const Catalog& catalog) {
  by_name_.resize(catalog.name_count());
  for (const Event& event : batch.events()) {
    sender_.observe(event, catalog);
    if (!first_) first_ = event.time;
    last_ = event.time;
    if (event.kind == Kind::kGap) {
      const auto cause = event.flavor_as<GapCause>();
      if (event.value > 0 && cause != GapCause::kDamaged) {
        (cause == GapCause::kRefused ? refused_ : dropped_) += event.value;
      } else if (cause == GapCause::kDropped || cause == GapCause::kOverwritten) {
        has_uncounted_gap_ = true;
      }
    }
    if (!is_counted(event)) continue;
    ++events_;
    if (!has_site(event.kind)) {
      ++of_scheduler_;
    } else if (event.subject != kNone) {
      ++by_name_[catalog.sites()[event.subject].name];
    }
  }
}

std::vector<Verdict> Doctor::judge(const Catalog& catalog, const LinkEvidence& link) const {
  if (const Note* altered = catalog.find_note(NoteKind::kBytesAltered))
    return {from(*altered, NoteKind::kBytesAltered)};
  if (events_ == 0) {
    return {{false, "the recorder runs, but it has recorded no events",
             "Add a TRAIL_ZONE or a TRAIL_MARK to code that runs after ticktrail_start"}};
  }
  std::vector<Verdict> verdicts = {
      {true, fmt::format("{} events in {}", events_, format_duration(last_ - *first_))},
      judge_clock(catalog, link),
      judge_loss(catalog, link)};
  if (catalog.damaged_bytes > wire::kMaxFrame) {
    verdicts.push_back(
        {false, fmt::format("{} bytes were damaged", catalog.damaged_bytes),
         "Check the baud rate and the cable. Print text only between reads of 256 bytes or more"});
  }
  for (const NoteKind kind :
       {NoteKind::kUnnamedSites, NoteKind::kUnnamedFunctions, NoteKind::kWrongBuild,
        NoteKind::kNamesLost, NoteKind::kClockStopped, NoteKind::kSourceBroke}) {
    if (const Note* note = catalog.find_note(kind)) verdicts.push_back(from(*note, kind));
  }
  return verdicts;
}

Verdict Doctor::judge_clock(const Catalog& catalog, const LinkEvidence& link) const {
  if (last_ == *first_ && events_ > 2) {
    return {
        false, "the clock stands still",
        "Start the timer that TICKTRAIL_CLOCK() reads, and its bus clock, before ticktrail_start"};
  }
  // A counter that runs down, or has fewer than 32 bits, seems to wrap between most events.
  const auto average = static_cast<double>(last_ - *first_) / static_cast<double>(events_);
  if (events_ > 20 && average * link.hertz / kSecond > 0.9 * 0x1p32) {
    return {false, "the clock wraps between nearly all events",
            "TICKTRAIL_CLOCK() must count up; for a down-counter put ~ before it"};
  }
  const Note* const stored = catalog.find_note(NoteKind::kClockWrong);
  if (stored == nullptr && !link.clock) return {true, "the clock advances"};
  if (stored == nullptr && link.clock->agrees) return {true, link.clock->describe()};
  return {
      false, stored != nullptr ? stored->text : link.clock->describe(),
      "Give ticktrail_start the rate of the counter itself, and check that it has all 32 bits and "
      "runs while the core sleeps. An emulator keeps its own time"};
}

Verdict Doctor::judge_loss(const Catalog& catalog, const LinkEvidence& link) const {
  if (dropped_ == 0 && refused_ == 0) {
    if (!has_uncounted_gap_) return {true, "no event was dropped"};
    return {false, "events were dropped, and the trace does not say how many",
            "Record less, or give the tracer a larger buffer"};
  }
  if (dropped_ == 0) {
    return {false, fmt::format("{} events could not enter the recorder", refused_),
            "They came from unprivileged code, or from NMI, a fault or an interrupt above "
            "TICKTRAIL_BASEPRI while the recorder was busy"};
  }
  const auto all = static_cast<double>(events_ + dropped_);
  const double per_second =
      all * kSecond / static_cast<double>(std::max<Nanos>(last_ - *first_, 1));
  std::string demand = fmt::format("The firmware makes {:.0f} events a second", per_second);
  if (link.bytes != 0) {
    const double bytes =
        per_second * static_cast<double>(link.bytes) / static_cast<double>(events_);
    demand += fmt::format(", which needs {:.0f} bytes a second, or {:.0f} baud", bytes, 10 * bytes);
  }
  const Verdict cause = find_bottleneck(link.use);
  return {false,
          fmt::format("{}: {} events were dropped, {:.0f}% of all", cause.finding, dropped_,
                      100 * static_cast<double>(dropped_) / all),
          fmt::format("{}. {}. Most events: {}", demand, cause.advice, busiest(catalog))};
}

Verdict Doctor::find_bottleneck(const recorder::LinkUse& use) const {
  constexpr double kMost = 0.75;
  const double used = use.baud != 0 ? 10.0 * use.bytes_a_second / use.baud : 0;
  // A USB device may send faster than the baud rate, which then means nothing.
  const bool knows_use = use.baud != 0 && used < 1.2;
  const std::string of_link =
      knows_use ? fmt::format("The link ran at {:.0f}% of its {} baud. ", 100 * used, use.baud)
                : "";
  if (knows_use && used >= kMost) {
    return {false, "the link is too slow", of_link + "Raise the baud rate, or record less"};
  }
  const std::optional<double> waiting = sender_.share_kept_waiting();
  if (waiting && *waiting >= kMost) {
    const bool has_task = sender_.has_sender_task();
    return {false, "the sender is starved",
            fmt::format("{}Just before the losses, {} for {:.0f}% of the time. {}", of_link,
                        has_task ? "the task ticktrail was kept from running" : "nothing idled",
                        100 * *waiting,
                        has_task ? "Give it a higher priority"
                                 : "An idle hook or a task of low priority cannot send then, so "
                                   "send from a task with a higher priority")};
  }
  if (!waiting && knows_use && used < 0.5) {
    return {false, "the sender is starved, or runs too seldom",
            of_link +
                "Call ticktrail_read more often and until it gives nothing, or give the "
                "recorder more memory for bursts"};
  }
  return {false, "the link is too slow",
          of_link + "Read faster, give it more memory for bursts, or record less"};
}

std::string Doctor::busiest(const Catalog& catalog) const {
  std::vector<std::pair<std::uint64_t, std::string_view>> users = {
      {of_scheduler_, "the scheduler's hooks"}};
  for (NameId name = 0; name < by_name_.size(); ++name)
    users.emplace_back(by_name_[name], catalog.name(name));
  std::sort(users.begin(), users.end(), std::greater());
  std::vector<std::string> shares;
  for (const auto& [count, name] : users) {
    if (count == 0 || shares.size() == 5) break;
    shares.push_back(fmt::format("{} {}%", printable(name), 100 * count / events_));
  }
  return fmt::format("{}", fmt::join(shares, ", "));
}

}  // namespace ticktrail
