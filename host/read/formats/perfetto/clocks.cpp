#include "read/formats/perfetto/clocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "model/notes.h"
#include "read/formats/perfetto/fields.h"

namespace ticktrail::perfetto {
namespace {

bool is_private(std::uint64_t id) {
  return id >= clock::kFirstOfSequence && id <= clock::kLastOfSequence;
}

}  // namespace

Clocks::Key Clocks::key_of(std::uint64_t id, std::uint64_t sequence) {
  return {id, is_private(id) ? sequence : 0};
}

void Clocks::read_snapshot(std::string_view snapshot, std::uint64_t sequence) {
  std::vector<std::pair<Key, Clock>> readings;
  for (Fields field(snapshot); field.next();) {
    if (field.id() != clock::kClocks) continue;
    const std::string_view stated = field.bytes();
    readings.emplace_back(
        key_of(number_in(stated, clock::kId), sequence),
        Clock{0, std::max<std::uint64_t>(number_in(stated, clock::kUnit), 1),
              number_in(stated, clock::kIsIncremental) != 0, number_in(stated, clock::kTimestamp)});
  }
  if (readings.empty()) return;
  const bool is_first = clocks_.empty();
  if (is_first) {
    const std::uint64_t primary = number_in(snapshot, clock::kPrimary);
    reference_ = key_of(primary != 0 ? primary : std::uint64_t{clock::kBoottime}, sequence);
  }
  const auto anchor = std::ranges::max_element(readings, {}, [&](const auto& entry) {
    return std::tuple(entry.first == reference_, !is_private(entry.first.first),
                      clocks_.contains(entry.first));
  });
  if (is_first) reference_ = anchor->first;
  const std::uint64_t now =
      anchor->second.reading * anchor->second.unit + clocks_[anchor->first].offset;
  for (auto& [key, stated] : readings) {
    stated.offset = now - stated.reading * stated.unit;
    clocks_[key] = stated;
  }
}

std::optional<Nanos> Clocks::convert(std::uint64_t id, std::uint64_t sequence,
                                     std::uint64_t reading) {
  const Key key = key_of(id, sequence);
  auto found = clocks_.find(key);
  if (found == clocks_.end()) {
    if (is_private(id)) return std::nullopt;
    if (clocks_.empty()) {
      reference_ = key;
    } else {
      catalog_.note(NoteKind::kUnrelatedClock,
                    fmt::format("no snapshot relates clock {} to the others before it is used, so "
                                "it is taken to agree with them",
                                id));
    }
    found = clocks_.try_emplace(key).first;
  }
  Clock& used = found->second;
  if (used.incremental) reading = used.reading += reading;
  return static_cast<Nanos>(reading * used.unit + used.offset);
}

}  // namespace ticktrail::perfetto
