#include "read/formats/ftrace/markers.h"

#include <absl/strings/charconv.h>

#include <cmath>
#include <optional>

#include "format/ftrace.h"
#include "format/track_names.h"
#include "read/text/scan.h"
#include "read/tracks/drawn_tracks.h"
#include "read/tracks/drawn_triggers.h"
#include "read/tracks/sample.h"

namespace ticktrail::ftrace {
namespace {

std::string_view take_last_field(std::string_view& text) {
  const std::size_t bar = text.rfind('|');
  if (bar == kNowhere) return {};
  const std::string_view field = text.substr(bar + 1);
  text = text.substr(0, bar);
  return trimmed(field);
}

bool read_sample(std::string_view text, Event& event) {
  if (std::int64_t integer = 0; is_number(text, integer)) return set_sample(event, integer);
  if (std::uint64_t natural = 0; is_number(text, natural)) return set_sample(event, natural);
  double real = 0;
  const auto [end, error] = absl::from_chars(text.data(), text.data() + text.size(), real);
  return error == std::errc() && end == text.data() + text.size() && std::isfinite(real) &&
         set_sample(event, real);
}

/// Takes all but the message off "pid|warning: message", which is how ticktrail writes a log line.
std::optional<LogLevel> take_log_level(std::string_view& fields) {
  std::string_view rest = fields;
  std::string_view process, name;
  if (!take_until(rest, "|", process) || !take_until(rest, ": ", name)) return std::nullopt;
  const std::optional<LogLevel> level = drawn_log(track_names::kLog, name);
  if (level) fields = rest;
  return level;
}

}  // namespace

void Markers::add(Batch& batch, const Event& where, std::string_view text) {
  text = trimmed(text);
  Event event = where;
  std::int64_t process = kUnstated;
  std::string_view rest = text.substr(text.empty() ? 0 : 1);
  const bool is_cut = rest.ends_with(kCutField);
  if (is_cut) rest.remove_suffix(kCutField.size());
  const bool has_fields = take(rest, '|');
  if (const auto level = text.starts_with("I|") ? take_log_level(rest) : std::nullopt) {
    return add_log(batch, where, *level, rest);
  }
  if (text.starts_with("I|") && add_trigger(batch, where, rest)) return;
  const bool understood = text.starts_with('E')
                              ? (has_fields || rest.empty()) && interpret(event, 'E', process, rest)
                              : has_fields && take_number(rest, process) && take(rest, '|') &&
                                    interpret(event, text.front(), process, rest);
  if (understood) {
    batch.add(event);
    if (is_cut) batch.attach(kCutArgument, std::int64_t{1});
    if (text.starts_with('G')) block_on_lock(batch, where, rest);
    return;
  }
  add_log(batch, where, LogLevel::kInfo, text);
}

// ticktrail writes a trigger as "pid|trigger: NAME|cause=deadline|limit_ns=400000" and so on.
bool Markers::add_trigger(Batch& batch, Event mark, std::string_view fields) {
  std::string_view process, name;
  if (!take_until(fields, "|", process) || !take_until(fields, "|", name) ||
      !(name.starts_with(track_names::kTrigger) || name == track_names::kMissedTriggers)) {
    return false;
  }
  mark.kind = Kind::kMark;
  mark.subject = catalog_.intern_site(name);
  std::string details;
  for (std::string_view key; take_until(fields, "=", key);) {
    std::string_view value;
    if (!take_until(fields, "|", value)) value = std::exchange(fields, {});
    std::int64_t number = 0;
    append_argument(details, key, is_number(value, number) ? Argument::Value(number) : value);
  }
  // A task's name may be cut short here, or come only later.
  const auto no_task = [](std::string_view) { return kNone; };
  return add_drawn_trigger(mark, Details(details), catalog_, no_task, batch);
}

// ticktrail draws a wait for a lock as "TASK lock waits|wait for LOCK|id". Were it taken for a wait
// for more work, it would end the task's response and its chain.
void Markers::block_on_lock(Batch& batch, Event event, std::string_view marker) {
  std::string_view track;
  if (!take_until(marker, "|", track) || !track.ends_with(track_names::kLockWaits) ||
      !marker.starts_with(track_names::kWaitFor)) {
    return;
  }
  marker.remove_prefix(track_names::kWaitFor.size());
  const std::string name(marker.substr(0, marker.rfind('|')));
  const auto [lock, added] = locks_.try_emplace(name);
  if (added) lock->second = catalog_.add_object({.name = name, .kind = ObjectKind::kMutex});
  event.kind = Kind::kBlock;
  event.subject = lock->second;
  event.flavor = flavor_of(TaskState::kBlocked);
  event.is_incidental = true;
  batch.add(event);
}

void Markers::add_log(Batch& batch, Event event, LogLevel level, std::string_view text) {
  event.kind = Kind::kLog;
  event.flavor = flavor_of(level);
  event.subject = catalog_.intern_site("trace_marker");
  batch.add(event);
  batch.attach_text(text);
}

bool Markers::interpret(Event& event, char type, std::int64_t process, std::string_view rest) {
  std::string_view track;
  if ((type == 'G' || type == 'N') && !take_until(rest, "|", track)) return false;
  switch (type) {
    case 'B':
      event.kind = Kind::kBegin;
      if (event.task != kNone && process > 0 &&
          std::as_const(catalog_).task(event.task).process == kUnstated) {
        catalog_.task(event.task).process = process;
      }
      break;
    case 'E': event.kind = Kind::kEnd; return true;
    case 'N':
      if (track == track_names::kLostDataOfAll && count_shortfall(rest, catalog_)) {
        event.kind = Kind::kProgress;
        return true;
      }
      [[fallthrough]];
    case 'I': event.kind = Kind::kMark; break;
    case 'C':
      // Some writers put a category after the value.
      if (!read_sample(take_last_field(rest), event)) {
        if (!read_sample(take_last_field(rest), event)) return false;
      }
      event.subject = processes_.counter(rest, "", true, process, 0);
      return true;
    case 'S':
    case 'F':
    case 'G':
    case 'H':
      event.kind = type == 'S' || type == 'G' ? Kind::kBegin : Kind::kEnd;
      event.flavor = flavor_of(SpanKind::kAsync);
      if (!is_number(take_last_field(rest), event.value) &&
          !is_number(take_last_field(rest), event.value)) {
        return false;
      }
      // Each process counts its own ids.
      event.value ^= static_cast<std::int64_t>(static_cast<std::uint64_t>(process) << 40);
      break;
    default: return false;
  }
  if (type == 'H') {
    rest = rest.substr(0, rest.find('|'));
    if (const auto open = on_tracks_.extract({catalog_.intern(rest), event.value})) {
      event.subject = open.mapped();
      return true;
    }
  }
  event.subject = catalog_.intern_site(rest);
  if (type == 'G') on_tracks_[{catalog_.intern(track), event.value}] = event.subject;
  return true;
}

}  // namespace ticktrail::ftrace
