#include "read/merge/alignment.h"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <algorithm>

#include "model/error.h"
#include "model/notes.h"
#include "model/units.h"

namespace ticktrail {
namespace {

// An RC oscillator is good to a few percent.
constexpr double kPlausibleDrift = 0.05;

ClockMap by_marks(const std::deque<InputSummary>& inputs, const std::vector<ClockMap>& earlier,
                  const std::vector<std::string>& names, Catalog& notes) {
  const InputSummary& input = inputs[earlier.size()];
  std::vector<std::pair<Nanos, Nanos>> pairs;
  for (const std::string& name : names) {
    const auto own = input.marks.find(name);
    if (own == input.marks.end())
      throw Error("{}: it has no mark '{}' to align by", input.path, name);
    std::size_t other = 0;
    while (other < earlier.size() && !inputs[other].marks.contains(name)) ++other;
    if (other == earlier.size()) {
      throw Error("no input before {} has the mark '{}' to align by", input.path, name);
    }
    const InputSummary::Mark& theirs = inputs[other].marks.find(name)->second;
    if (theirs.count != own->second.count) {
      throw Error(
          "{} has {} of the mark '{}' and {} has {}, so they cannot be paired; align by a mark "
          "that each has equally often",
          inputs[other].path, theirs.count, name, input.path, own->second.count);
    }
    pairs.emplace_back(own->second.first, earlier[other](theirs.first));
    pairs.emplace_back(own->second.last, earlier[other](theirs.last));
  }
  const auto [first, last] = std::ranges::minmax(pairs);
  ClockMap map{first.first, first.second};
  if (last.first == first.first) return map;
  const auto length = static_cast<double>(last.first - first.first);
  map.drift =
      static_cast<double>((last.second - first.second) - (last.first - first.first)) / length;
  if (map.drift <= -1 ||
      static_cast<double>(input.end) * map.drift > static_cast<double>(kMaxTime)) {
    throw Error("{}: its marks cannot be the same moments as those of the inputs before it",
                input.path);
  }
  if (std::abs(map.drift) > kPlausibleDrift) {
    notes.note(
        NoteKind::kClockRateDiffers,
        fmt::format("the times of {} were scaled by {:.3f} to fit its marks; check its clock "
                    "rate, and that the marks are the same moments",
                    input.path, 1 + map.drift));
  }
  return map;
}

}  // namespace

Alignment Alignment::parse(const std::string& text) {
  const std::string mark = "mark:";
  if (text == "after") return {.after = true};
  if (text == "handoff") return {.handoff = true};
  if (text == "clock") return {.clock = true};
  if (text.starts_with(mark)) return {.marks = absl::StrSplit(text.substr(mark.size()), ',')};
  if (const auto offset = parse_duration(text)) return {.offset = *offset};
  throw Error(
      "--align {}: give `after`, `handoff`, `clock`, `mark:NAME`, or an offset such as 1.5s", text);
}

std::vector<ClockMap> align(const std::deque<InputSummary>& inputs,
                            const std::vector<Alignment>& alignments, Catalog& notes) {
  if (alignments.empty()) {
    notes.note(NoteKind::kNotAligned,
               "the inputs are not aligned in time, and are shown as if they started together; "
               "see --align");
  }
  std::vector<ClockMap> maps{{}};
  Nanos earliest = inputs.front().begin;
  for (std::size_t index = 1; index < inputs.size(); ++index) {
    const InputSummary& input = inputs[index];
    const Alignment& how =
        alignments.empty() ? Alignment{} : alignments[std::min(index, alignments.size()) - 1];
    const Nanos last_end = maps.back()(inputs[index - 1].end);
    maps.push_back(!how.marks.empty() ? by_marks(inputs, maps, how.marks, notes)
                   : how.after        ? ClockMap{input.begin, last_end}
                   : how.handoff      ? ClockMap{0, last_end}
                   : how.clock        ? maps.back()
                                      : ClockMap{input.begin, inputs.front().begin + how.offset});
    earliest = std::min(earliest, maps.back()(input.begin));
    if (maps.back()(input.end) - std::min<Nanos>(earliest, 0) > kMaxTime) {
      throw Error("{}: aligned like this, it is decades away from the others", input.path);
    }
  }
  for (ClockMap& map : maps) map.shared -= std::min<Nanos>(earliest, 0);
  return maps;
}

}  // namespace ticktrail
