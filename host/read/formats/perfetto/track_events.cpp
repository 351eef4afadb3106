#include "read/formats/perfetto/track_events.h"

#include <fmt/format.h>

#include "model/notes.h"
#include "model/vocabulary.h"
#include "read/tracks/chrome_phase.h"
#include "read/tracks/sample.h"

namespace ticktrail::perfetto {
namespace {

std::uint8_t level_of(std::uint64_t priority) {
  if (priority == log_message::kVerbose || priority == log_message::kDebug) {
    return flavor_of(LogLevel::kDebug);
  }
  if (priority == log_message::kWarning) return flavor_of(LogLevel::kWarning);
  return flavor_of(priority > log_message::kWarning ? LogLevel::kError : LogLevel::kInfo);
}

}  // namespace

struct TrackEvents::Parsed {
  std::string_view message;
  std::uint64_t type = track_event::kUnspecified;
  std::uint64_t name_iid = 0;
  std::uint64_t location_iid = 0;
  std::string_view name;
  std::string_view location;
  std::string_view legacy;
  std::string_view log;
  Argument::Value sample = std::int64_t{0};
  bool is_interrupt = false;
  bool has_annotations = false;
  bool has_companions = false;
};

void TrackEvents::read_interned(std::string_view interned, SequenceState& state) {
  for (Fields field(interned); field.next();) {
    const std::string_view entry = field.bytes();
    const auto text = [&] { return catalog_.intern(bytes_in(entry, interned::kText)); };
    const auto define = [&](auto& table, auto value) {
      if (!table.insert_or_assign(number_in(entry, interned::kIid), value).second) {
        state.sites.clear();
      }
    };
    switch (field.id()) {
      case interned::kEventNames: define(state.event_names, text()); break;
      case interned::kAnnotationNames: define(state.annotation_names, text()); break;
      case interned::kAnnotationStrings: define(state.annotation_strings, text()); break;
      case interned::kLogBodies: define(state.log_bodies, text()); break;
      case interned::kKernelSymbols: define(state.kernel_symbols, text()); break;
      case interned::kSourceLocations:
        define(state.locations,
               SequenceState::Location{
                   text(), static_cast<std::uint32_t>(number_in(entry, source_location::kLine))});
        break;
      default: break;
    }
  }
}

void TrackEvents::read_defaults(std::string_view defaults, SequenceState& state) {
  const std::uint64_t id = number_in(defaults, defaults::kClockId);
  state.clock = id != 0 ? id : std::uint64_t{clock::kBoottime};
  state.extra_tracks.clear();
  state.extra_double_tracks.clear();
  for (Fields field(bytes_in(defaults, defaults::kTrackEvent)); field.next();) {
    if (field.id() == track_event::kTrackUuid) state.track = tracks_.by_uuid(field.number());
    if (field.id() == track_event::kExtraTracks) field.append_varints(state.extra_tracks);
    if (field.id() == track_event::kExtraDoubleTracks)
      field.append_varints(state.extra_double_tracks);
  }
}

std::string_view TrackEvents::look_up(const SequenceState::Table& table, std::uint64_t iid) {
  const auto found = table.find(iid);
  if (found != table.end()) return catalog_.name(found->second);
  catalog_.note(NoteKind::kUndefinedName,
                "an event uses a name whose definition is not in the trace");
  return kUnknownName;
}

SiteId TrackEvents::site_of(const Parsed& parsed, SequenceState& state) {
  const bool is_interned = parsed.name_iid != 0 && parsed.location.empty();
  const std::pair key(parsed.name_iid, parsed.location_iid);
  if (const auto found = state.sites.find(key); is_interned && found != state.sites.end()) {
    return found->second;
  }
  std::string_view file = bytes_in(parsed.location, source_location::kFile);
  auto line = static_cast<std::uint32_t>(number_in(parsed.location, source_location::kLine));
  if (const auto found = state.locations.find(parsed.location_iid);
      found != state.locations.end()) {
    file = catalog_.name(found->second.file);
    line = found->second.line;
  }
  const SiteId site = catalog_.intern_site(
      parsed.name_iid != 0 ? look_up(state.event_names, parsed.name_iid) : parsed.name, file, line);
  if (is_interned && state.event_names.contains(parsed.name_iid)) state.sites[key] = site;
  return site;
}

template <class Take>
void TrackEvents::flatten(std::string_view annotation, const SequenceState& state, int depth,
                          Take& take) {
  if (depth > 32) throw protozero::invalid_length_exception();
  for (Fields field(annotation); field.next();) {
    if (field.id() == annotation::kName) key_ += field.bytes();
    if (field.id() == annotation::kNameIid) key_ += look_up(state.annotation_names, field.number());
  }
  const std::size_t key_size = std::min<std::size_t>(key_.size(), 1024);
  int index = 0;
  for (Fields field(annotation); field.next();) {
    key_.resize(key_size);
    switch (field.id()) {
      case annotation::kBool:
      case annotation::kUint:
      case annotation::kPointer: take(field.number()); break;
      case annotation::kInt: take(field.integer()); break;
      case annotation::kDouble: take(field.real()); break;
      case annotation::kString:
      case annotation::kJson: take(field.bytes()); break;
      case annotation::kStringIid: take(look_up(state.annotation_strings, field.number())); break;
      case annotation::kEntries:
      case annotation::kElements:
        key_ += field.id() == annotation::kEntries ? "." : fmt::format("[{}]", index++);
        flatten(field.bytes(), state, depth + 1, take);
        break;
      default: break;
    }
  }
}

// Gives each value, with its path in `key_`.
template <class Take>
void TrackEvents::each_annotation(std::string_view message, const SequenceState& state, Take take) {
  for (Fields field(message); field.next();) {
    key_.clear();
    if (field.id() == track_event::kAnnotations) flatten(field.bytes(), state, 0, take);
  }
}

std::optional<Nanos> TrackEvents::read_event(std::string_view message, std::optional<Nanos> time,
                                             SequenceState& state) {
  if (instant_.event) release_instant();
  Parsed parsed{message};
  std::uint32_t track = state.track;
  for (Fields field(message); field.next();) {
    switch (field.id()) {
      case track_event::kType: parsed.type = field.number(); break;
      case track_event::kTrackUuid: track = tracks_.by_uuid(field.number()); break;
      case track_event::kNameIid: parsed.name_iid = field.number(); break;
      case track_event::kName: parsed.name = field.bytes(); break;
      case track_event::kCategories:
        parsed.is_interrupt = field.bytes() == name_of(SpanKind::kInterrupt);
        break;
      case track_event::kSourceLocationIid: parsed.location_iid = field.number(); break;
      case track_event::kSourceLocation: parsed.location = field.bytes(); break;
      case track_event::kLegacyEvent: parsed.legacy = field.bytes(); break;
      case track_event::kLogMessage: parsed.log = field.bytes(); break;
      case track_event::kCounterValue: parsed.sample = field.integer(); break;
      case track_event::kDoubleCounterValue: parsed.sample = field.real(); break;
      case track_event::kAnnotations: parsed.has_annotations = true; break;
      case track_event::kExtraValues:
      case track_event::kExtraDoubleValues:
      case track_event::kFlowIds:
      case track_event::kOldFlowIds:
      case track_event::kTerminatingFlowIds:
      case track_event::kOldTerminatingFlowIds: parsed.has_companions = true; break;
      case track_event::kDeltaMicros:
        time = clocks_.convert(clock::kMonotonic, (state.micros += field.number()) * 1000);
        break;
      case track_event::kAbsoluteMicros:
        time = clocks_.convert(clock::kMonotonic, field.number() * 1000);
        break;
      default: break;
    }
  }
  if (!time) {
    catalog_.note(NoteKind::kNoTime, "an event has no time, or one of a clock that was never set");
    return time;
  }
  const Event event{.time = *time, .task = track != kNone ? track : tracks_.by_uuid(0)};
  if (parsed.type == track_event::kCounter) {
    add_sample(event, parsed.sample, state);
  } else if (parsed.type == track_event::kUnspecified && !parsed.legacy.empty()) {
    add_legacy(event, parsed, state);
  } else {
    add_slice(event, parsed, state);
  }
  if (parsed.has_companions) add_companions(event, message, state);
  return time;
}

void TrackEvents::release_instant() {
  if (!instant_.event) return;
  Event mark = *instant_.event;
  instant_.event.reset();
  mark.subject = catalog_.intern_site(instant_.name, catalog_.name(instant_.location.file),
                                      instant_.location.line);
  unsorted_.add(mark);
}

void TrackEvents::add_slice(Event event, const Parsed& parsed, SequenceState& state) {
  if (parsed.type == track_event::kInstant && parsed.name_iid == 0 && parsed.location.empty() &&
      parsed.log.empty() && !parsed.has_annotations && !parsed.has_companions) {
    const auto location = state.locations.find(parsed.location_iid);
    instant_.event = event;
    instant_.name = parsed.name;
    instant_.location =
        location != state.locations.end() ? location->second : SequenceState::Location();
    return;
  }
  if (parsed.type == track_event::kSliceBegin) event.kind = Kind::kBegin;
  if (parsed.type == track_event::kSliceEnd) event.kind = Kind::kEnd;
  if (event.kind != Kind::kEnd) event.subject = site_of(parsed, state);
  if (event.kind == Kind::kMark && !parsed.log.empty()) {
    event.kind = Kind::kLog;
    event.flavor = level_of(number_in(parsed.log, log_message::kPriority));
  }
  if (parsed.is_interrupt && event.kind == Kind::kBegin)
    event.flavor = flavor_of(SpanKind::kInterrupt);
  tracks_.preview_slice(event);
  Batch& batch = unsorted_.add(event);
  if (!parsed.log.empty()) {
    batch.attach_text(look_up(state.log_bodies, number_in(parsed.log, log_message::kBodyIid)));
  }
  if (!parsed.has_annotations) return;
  each_annotation(parsed.message, state,
                  [&](const Argument::Value& value) { batch.attach(key_, value); });
}

void TrackEvents::add_legacy(Event event, const Parsed& parsed, SequenceState& state) {
  using namespace legacy_event;
  const auto phase = static_cast<char>(number_in(parsed.legacy, kPhase));
  if (phase == 'M') return;
  if (!set_phase(event, phase)) {
    return catalog_.note(NoteKind::kUnknownPhase,
                         fmt::format("events of phase {} are not shown", phase));
  }
  if (const std::int64_t tid = integer_in(parsed.legacy, kTidOverride); tid != 0) {
    const std::int64_t pid = integer_in(parsed.legacy, kPidOverride);
    event.task = tracks_.of_thread(pid != 0 ? pid : tracks_.process_of(event.task), tid);
  }
  Parsed named = parsed;
  if (named.name_iid == 0) named.name_iid = number_in(parsed.legacy, kNameIid);
  const bool is_named = named.name_iid != 0 || !named.name.empty();
  if (phase != 'E' && (is_named || event.kind != Kind::kEnd)) event.subject = site_of(named, state);

  const std::int64_t process = tracks_.process_of(event.task);
  std::uint64_t id = number_in(parsed.legacy, kUnscopedId) | number_in(parsed.legacy, kGlobalId);
  if (const std::uint64_t local = number_in(parsed.legacy, kLocalId); local != 0) {
    id = local ^ static_cast<std::uint64_t>(process) << 40;
  }
  // The top bit keeps these apart from the indexes of tracks.
  if (has_id(event)) event.value = static_cast<std::int64_t>(id | std::uint64_t{1} << 63);
  if (event.kind == Kind::kCounter) {
    const std::string_view name = catalog_.site_name(event.subject);
    int series = 0;
    each_annotation(parsed.message, state, [&](const Argument::Value&) { ++series; });
    return each_annotation(parsed.message, state, [&](const Argument::Value& value) {
      event.subject = tracks_.processes().counter(name, key_, series == 1, process,
                                                  static_cast<std::int64_t>(id));
      if (set_sample(event, value)) unsorted_.add(event);
    });
  }
  const auto duration = static_cast<Nanos>(number_in(parsed.legacy, kDurationMicros) * 1000);
  Batch& batch =
      phase == 'X' && duration >= 0 ? unsorted_.add_span(event, duration) : unsorted_.add(event);
  each_annotation(parsed.message, state,
                  [&](const Argument::Value& value) { batch.attach(key_, value); });
}

void TrackEvents::add_sample(Event event, Argument::Value value, SequenceState& state) {
  if (tracks_.is_builtin(event.task)) return;
  set_sample(event, value);
  if (tracks_.is_incremental(event.task))
    set_sample(event, state.sums[event.task] += event.number());
  unsorted_.add(event);
}

// Flows and samples of counters, which ride on a slice or an instant.
void TrackEvents::add_companions(const Event& event, std::string_view message,
                                 SequenceState& state) {
  Numbers values, tracks, reals, real_tracks, flows, ended_flows;
  for (Fields field(message); field.next();) {
    switch (field.id()) {
      case track_event::kExtraValues: field.append_varints(values); break;
      case track_event::kExtraTracks: field.append_varints(tracks); break;
      case track_event::kExtraDoubleValues: field.append_fixed64s(reals); break;
      case track_event::kExtraDoubleTracks: field.append_varints(real_tracks); break;
      case track_event::kFlowIds: field.append_fixed64s(flows); break;
      case track_event::kOldFlowIds: field.append_varints(flows); break;
      case track_event::kTerminatingFlowIds: field.append_fixed64s(ended_flows); break;
      case track_event::kOldTerminatingFlowIds: field.append_varints(ended_flows); break;
      default: break;
    }
  }
  const auto add_samples = [&]<class Number>(const Numbers& bits, const Numbers& uuids, Number) {
    for (std::size_t index = 0; index < std::min(bits.size(), uuids.size()); ++index) {
      add_sample({.time = event.time, .task = tracks_.by_uuid(uuids[index])},
                 std::bit_cast<Number>(bits[index]), state);
    }
  };
  add_samples(values, tracks.empty() ? state.extra_tracks : tracks, std::int64_t{});
  add_samples(reals, real_tracks.empty() ? state.extra_double_tracks : real_tracks, double{});
  // Perfetto does not say which event of a flow is its first.
  for (const auto& [ids, phase] :
       {std::pair(&flows, FlowPhase::kStep), {&ended_flows, FlowPhase::kEnd}}) {
    for (const std::uint64_t id : *ids) {
      unsorted_.add({event.time, static_cast<std::int64_t>(id), catalog_.intern_site("flow"),
                     event.task, kNoCore, Kind::kFlow, flavor_of(phase)});
    }
  }
}

void TrackEvents::read_android_log(std::string_view log) {
  using namespace android_log;
  for (Fields field(log); field.next();) {
    if (field.id() != kEvents) continue;
    const std::string_view line = field.bytes();
    const std::int64_t tid = integer_in(line, kTid);
    const std::string_view message = bytes_in(line, kMessage);
    Event event{
        .time = clocks_.convert(clock::kRealtime, number_in(line, kTimestamp)),
        .task = tid != 0 ? tracks_.of_thread(integer_in(line, kPid), tid) : tracks_.by_uuid(0),
        .kind = Kind::kLog,
        .flavor = level_of(number_in(line, kPriority))};
    SequenceState::Location location;
    if (instant_.event && instant_.event->time == event.time && instant_.name == message) {
      event.task = instant_.event->task;
      location = instant_.location;
      instant_.event.reset();
    }
    release_instant();
    event.subject =
        catalog_.intern_site(bytes_in(line, kTag), catalog_.name(location.file), location.line);
    unsorted_.add(event).attach_text(message);
  }
}

}  // namespace ticktrail::perfetto
