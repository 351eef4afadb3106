#include "analyze/measure/words.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <set>

#include "model/labels.h"
#include "model/units.h"
#include "os/system.h"

namespace ticktrail {

std::string Words::duration(Nanos duration) const {
  if (!catalog_.counts_instructions) return format_duration(duration);
  return fmt::format("{}{} instr", duration < 0 ? "-" : "", grouped(std::abs(duration)));
}

std::string Words::moment(Nanos time) const {
  const Nanos since = std::max<Nanos>(since_start(time), 0);
  if (catalog_.counts_instructions) return "instr " + grouped(since);
  const Nanos micros = since / 1000;
  if (micros == 0) return fmt::format("{} ns", since);
  if (micros < 1'000'000) return fmt::format("{}.{:03} ms", micros / 1000, micros % 1000);
  return fmt::format("{}.{:06} s", micros / 1'000'000, micros % 1'000'000);
}

std::string Words::argument(Nanos time) const {
  const Nanos since = std::max<Nanos>(since_start(time), 0);
  if (catalog_.counts_instructions || since < 1000) return fmt::format("{}ns", since);
  if (since < 1'000'000'000) return fmt::format("{}ms", static_cast<double>(since) / 1e6);
  return fmt::format("{}s", static_cast<double>(since) / 1e9);
}

std::string Words::task(TaskId task) const {
  return task == kNone ? "idle" : task_label(catalog_, task);
}

std::string Words::distinct_task(TaskId id) const {
  const std::vector<Task>& tasks = catalog_.tasks();
  if (shares_name_.size() != tasks.size()) {
    absl::flat_hash_map<std::string_view, TaskId> first;
    shares_name_.assign(tasks.size(), false);
    for (TaskId other = 0; other < tasks.size(); ++other) {
      if (tasks[other].id < 0) continue;  // A stand-in, whose id is made up.
      const auto entry = first.try_emplace(tasks[other].name, other).first;
      if (tasks[entry->second].id != tasks[other].id && !tasks[other].name.empty()) {
        shares_name_[entry->second] = shares_name_[other] = true;
      }
    }
  }
  return id != kNone && shares_name_[id] ? fmt::format("{} #{}", task(id), identity(tasks[id].id))
                                         : task(id);
}

std::string Words::object(ObjectId object) const {
  return object == kNone ? "" : object_label(catalog_, object);
}

std::string Words::core(CoreId core) const {
  const Core& described = catalog_.cores()[core];
  const std::string_view device =
      catalog_.devices.size() > 1 ? catalog_.devices[described.device] : std::string_view();
  return fmt::format("{}{}core {}", device, device.empty() ? "" : " ", described.id);
}

std::string Words::span(const Span& span) const {
  if (is_lock(span.kind)) return object(span.subject);
  const std::string_view name = catalog_.site_name(span.subject);
  if (span.kind != SpanKind::kState) return std::string(name);
  return fmt::format("{}: {}", catalog_.name(span.owner), name);
}

std::string shell_word(std::string_view text) {
  const bool plain = !text.empty() && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) ||
           std::string_view("_-+./:@=,").find(c) != std::string_view::npos;
  });
  return plain ? std::string(text) : os::quote_for_shell(text);
}

std::string nearest_names(std::string_view wanted, const std::vector<std::string>& names) {
  // Names are alike if they have the same pairs of letters.
  const auto pairs_of = [](std::string_view name) {
    std::bitset<1024> pairs;
    unsigned pair = 0;
    for (const char c : name) pairs.set(pair = (pair << 5 | (c & 31U)) % 1024);
    return pairs;
  };
  const auto wanted_pairs = pairs_of(wanted);
  std::set<std::pair<double, std::string_view>> nearest;
  for (const std::string& name : names) {
    const auto pairs = pairs_of(name);
    nearest.emplace(-static_cast<double>((pairs & wanted_pairs).count()) /
                        static_cast<double>((pairs | wanted_pairs).count() + 1),
                    name);
    if (nearest.size() > 4) nearest.erase(std::prev(nearest.end()));
  }
  std::string list;
  for (const auto& [unlikeness, name] : nearest) {
    list += fmt::format("{}\"{}\"", list.empty() ? "" : ", ", name);
  }
  return list;
}

std::string identity(std::int64_t id) {
  return id >= 1 << 24 ? fmt::format("{:#x}", id) : std::to_string(id);
}

std::string grouped(std::uint64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  const char* plural = noun.ends_with("ch") ? "es" : "s";
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : plural);
}

std::string percent(double share) {
  if (share == 1) return "100%";
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return fmt::format("{:.1f}%", share * 100);
}

}  // namespace ticktrail
