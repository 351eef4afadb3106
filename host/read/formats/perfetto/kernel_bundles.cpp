#include "read/formats/perfetto/kernel_bundles.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdio>

#include "model/error.h"
#include "model/limits.h"
#include "model/notes.h"

namespace ticktrail::perfetto {
namespace {

constexpr std::pair<Field, const char*> kSchemas[] = {
#include "read/formats/perfetto/kernel_schemas.inc"
};

// A record that is put aside has two numbers in its value.
std::int64_t pack(std::uint64_t high, std::uint64_t low) {
  return static_cast<std::int64_t>(high << 32 | (low & 0xffffffff));
}
std::int32_t high_of(const Event& record) { return static_cast<std::int32_t>(record.value >> 32); }
std::int32_t low_of(const Event& record) { return static_cast<std::int32_t>(record.value); }

ftrace::Context context_of(std::int32_t flags) {
  if ((flags & 0x08) != 0) return ftrace::Context::kInterrupt;
  return (flags & 0x10) != 0 ? ftrace::Context::kSoftInterrupt : ftrace::Context::kTask;
}

/// The field of an event that holds the symbol of a work item or a timer, or 0.
Field callback_field(Field event) {
  constexpr Field kWorkqueueActivateWork = 56, kWorkqueueQueueWork = 59, kHrtimerStart = 551,
                  kHrtimerExpireEntry = 553, kTimerStart = 555, kTimerExpireEntry = 557;
  if ((event >= kWorkqueueActivateWork && event <= kWorkqueueQueueWork) || event == kHrtimerStart ||
      event == kTimerStart) {
    return 2;
  }
  return event == kHrtimerExpireEntry || event == kTimerExpireEntry ? 3 : 0;
}

}  // namespace

KernelBundles::KernelBundles(Catalog& catalog, Clocks& clocks, SortedReader& unsorted)
    : catalog_(catalog), clocks_(clocks), unsorted_(unsorted), events_(catalog) {}

KernelBundles::Cpu& KernelBundles::cpu_numbered(std::uint64_t number) {
  if (number >= limits::kCores) {
    throw Error("CPU {} is past the limit of {} cores", number, limits::kCores);
  }
  if (cpus_.empty()) {
    switch_type_ = events_.type_named("sched_switch");
    waking_type_ = events_.type_named("sched_waking");
  }
  if (number >= cpus_.size()) cpus_.resize(number + 1);
  return cpus_[number];
}

void KernelBundles::read_system_info(std::string_view info) {
  const std::string release(bytes_in(bytes_in(info, system_info::kUtsname), system_info::kRelease));
  unsigned major = 0;
  unsigned minor = 0;
  if (std::sscanf(release.c_str(), "%4u.%4u", &major, &minor) != 2) return;
  has_new_states_ = std::pair(major, minor) >= std::pair(4U, 14U);
}

void KernelBundles::read_statistics(std::string_view statistics) {
  const bool at_end = number_in(statistics, ftrace_stats::kPhase) == ftrace_stats::kEnd;
  for (Fields field(statistics); field.next();) {
    if (field.id() != ftrace_stats::kCpus) continue;
    cpu_numbered(number_in(field.bytes(), ftrace_stats::kCpu)).lost[at_end] =
        number_in(field.bytes(), ftrace_stats::kOverrun) +
        number_in(field.bytes(), ftrace_stats::kCommitOverrun) +
        number_in(field.bytes(), ftrace_stats::kDropped);
  }
}

void KernelBundles::lose_bundles() {
  for (Cpu& cpu : cpus_) cpu.has_loss = cpu.has_events;
}

void KernelBundles::put_aside(Event record, Record form, std::uint64_t timestamp, Details details) {
  record.time = static_cast<Nanos>(timestamp + clock_offset_);
  record.core = cpu_;
  record.kind = Kind::kProgress;
  record.is_incidental = true;
  record.flavor = flavor_of(form);
  earliest_ = std::min(earliest_, record.time);
  unsorted_.add_opaque(record, details, form == Record::kLoss ? -1 : 0);
}

void KernelBundles::read_bundle(std::string_view bundle, const CompactSched& compact,
                                const absl::flat_hash_map<std::uint64_t, NameId>& symbols) {
  std::array<std::uint64_t, bundle::kBootTimestamp + 1> numbers{};
  for (Fields field(bundle); field.next();) {
    if (field.id() < numbers.size()) numbers[field.id()] = field.number();
    if (field.id() == bundle::kGenericDescriptors) describe_generic(field.bytes());
  }
  Cpu& cpu = cpu_numbered(numbers[bundle::kCpu]);
  cpu_ = static_cast<CoreId>(numbers[bundle::kCpu]);
  if (numbers[bundle::kFtraceTimestamp] != 0) {
    to_boot_time_ = numbers[bundle::kBootTimestamp] - numbers[bundle::kFtraceTimestamp];
  }
  constexpr std::uint64_t kMonotonicRaw = 4;
  clock_offset_ = numbers[bundle::kClock] == kMonotonicRaw
                      ? clocks_.convert(clock::kMonotonicRaw, 0)
                      : clocks_.convert(clock::kBoottime, to_boot_time_);
  cpu.has_loss = cpu.has_loss || numbers[bundle::kLostEvents] != 0;

  earliest_ = kMaxTime;
  read_compact(compact);
  for (Fields field(bundle); field.next();) {
    if (field.id() == bundle::kEvent) read_plain(field.bytes(), symbols);
  }
  if (earliest_ == kMaxTime) return;
  cpu.has_events = true;
  if (std::exchange(cpu.has_loss, false)) {
    put_aside({}, Record::kLoss, static_cast<std::uint64_t>(earliest_) - clock_offset_);
  }
}

void KernelBundles::read_compact(const CompactSched& compact) {
  std::vector<NameId> names;
  names.reserve(compact.names().size());
  for (const std::string_view name : compact.names()) names.push_back(catalog_.intern(name));
  const auto record_of = [&](Field high, Field low, Field pid, Field name, std::size_t row) {
    const std::uint64_t index = compact.cell(name, row);
    return Event{.value = pack(compact.cell(high, row), compact.cell(low, row)),
                 .subject = index < names.size() ? names[index] : 0,
                 .task = static_cast<std::uint32_t>(compact.cell(pid, row))};
  };
  using namespace compact;
  for (std::uint64_t row = 0, time = 0; row < compact.switches(); ++row) {
    put_aside(
        record_of(kSwitchPrevState, kSwitchNextPriority, kSwitchNextPid, kSwitchNextComm, row),
        Record::kSwitch, time += compact.cell(kSwitchTimestamp, row));
  }
  for (std::uint64_t row = 0, time = 0; row < compact.wakings(); ++row) {
    put_aside(record_of(kWakingPriority, kWakingFlags, kWakingPid, kWakingComm, row),
              Record::kWaking, time += compact.cell(kWakingTimestamp, row));
  }
}

void KernelBundles::read_plain(std::string_view event,
                               const absl::flat_hash_map<std::uint64_t, NameId>& symbols) {
  Event record{.task = 0};
  std::uint64_t timestamp = 0;
  std::uint64_t flags = 0;
  std::string_view payload;
  for (Fields field(event); field.next();) {
    if (field.id() == ftrace_event::kTimestamp) timestamp = field.number();
    if (field.id() == ftrace_event::kPid) record.task = static_cast<std::uint32_t>(field.number());
    if (field.id() == ftrace_event::kCommonFlags) flags = field.number();
    if (field.is_bytes()) std::tie(record.subject, payload) = std::pair(field.id(), field.bytes());
  }
  if (record.subject == kNone) return;
  // The sequence's symbols may be replaced before the event is interpreted.
  const Field symbol_field = record.subject == ftrace_event::kFuncgraphExit ? 3 : 2;
  NameId symbol = 0;
  if (record.subject == ftrace_event::kFuncgraphEntry ||
      record.subject == ftrace_event::kFuncgraphExit ||
      record.subject == ftrace_event::kSchedBlockedReason) {
    const std::uint64_t iid = number_in(payload, symbol_field);
    const auto found = symbols.find(iid);
    symbol = found != symbols.end() ? found->second : catalog_.intern(fmt::format("{:#x}", iid));
  }
  if (const Field field = callback_field(record.subject); field != 0) {
    const auto found = symbols.find(number_in(payload, field));
    if (found != symbols.end()) symbol = found->second;
  }
  record.value = pack(symbol, flags);
  put_aside(record, Record::kPlain, timestamp, Details(payload));
}

// Newer versions describe the events that they have no number for, as a DescriptorProto.
void KernelBundles::describe_generic(std::string_view description) {
  constexpr Field kEventId = 1, kDescriptor = 2, kName = 1, kField = 2, kNumber = 3;
  const std::string_view descriptor = bytes_in(description, kDescriptor);
  Type& type = types_[static_cast<Field>(number_in(description, kEventId))];
  type = {events_.type_named(bytes_in(descriptor, kName))};
  for (Fields field(descriptor); field.next();) {
    if (field.id() != kField) continue;
    type.keys[static_cast<Field>(number_in(field.bytes(), kNumber))] =
        bytes_in(field.bytes(), kName);
  }
}

const KernelBundles::Type& KernelBundles::type_of(Field id) {
  const auto [entry, added] = types_.try_emplace(id);
  Type& type = entry->second;
  if (!added) return type;
  const auto* schema = std::ranges::find(kSchemas, id, &std::pair<Field, const char*>::first);
  if (schema == std::end(kSchemas)) {
    type.event = events_.type_named(fmt::format("ftrace event {}", id));
    return type;
  }
  const std::vector<std::string> words = absl::StrSplit(schema->second, ' ');
  type.event = events_.type_named(words[0]);
  for (Field number = 1; number < words.size(); ++number) {
    if (words[number] != "-") type.keys[number] = words[number];
  }
  return type;
}

std::string_view KernelBundles::letters_of(std::int64_t state) const {
  if (!has_new_states_) {
    if (state == 64) return "x";
    if (state == 512) return "P";
    if (state == 1026) return "I";
  }
  return ftrace::usual_state_letters(state);
}

void KernelBundles::switch_task(Cpu& cpu, const ftrace::Fields& fields) {
  cpu.running = fields.next_id;
  events_.apply(switch_type_, fields);
}

void KernelBundles::interpret(const Event& record, Details details, Batch& batch) {
  Cpu& cpu = cpus_[record.core];
  const std::int64_t pid = static_cast<std::int32_t>(record.task);
  switch (record.flavor_as<Record>()) {
    case Record::kLoss:
      // The statistics only give the sum of a CPU's losses, which its first gap takes.
      events_.lose(record.core, std::max(cpu.lost[1], cpu.lost[0]) - cpu.lost[0],
                   GapCause::kDropped);
      cpu.lost = {};
      cpu.running = -1;
      return;
    case Record::kSwitch:
      events_.at(batch, {record.time, record.core, cpu.running});
      return switch_task(cpu, {.id = cpu.running < 0 ? kUnstated : cpu.running,
                               .state = letters_of(high_of(record)),
                               .next_name = catalog_.name(record.subject),
                               .next_id = pid,
                               .next_priority = low_of(record)});
    case Record::kWaking:
      events_.at(batch, {record.time, record.core, cpu.running, context_of(low_of(record))});
      events_.apply(waking_type_, {.name = catalog_.name(record.subject), .id = pid});
      return;
    case Record::kPlain: try { return interpret_plain(record, details.bytes(), batch);
      } catch (const protozero::exception&) {
        catalog_.damaged_bytes += details.bytes().size();
        catalog_.note(NoteKind::kBadPacket, "a kernel event is damaged");
      }
  }
}

void KernelBundles::interpret_plain(const Event& record, std::string_view payload, Batch& batch) {
  const auto value_of = [](const Fields& field) {
    return field.is_bytes() ? Argument::Value(field.bytes()) : Argument::Value(field.integer());
  };
  arguments_.clear();
  if (record.subject == ftrace_event::kGeneric) {
    constexpr Field kName = 1, kField = 2;
    for (Fields field(payload); field.next();) {
      if (field.id() != kField) continue;
      Argument& argument = arguments_.emplace_back(Argument{bytes_in(field.bytes(), kName), ""});
      for (Fields part(field.bytes()); part.next();) {
        if (part.id() != kName) argument.value = value_of(part);
      }
    }
    return apply(events_.type_named(bytes_in(payload, kName)), record, batch);
  }
  const Type& type = type_of(record.subject);
  for (Fields field(payload); field.next();) {
    const auto key = type.keys.find(field.id());
    arguments_.push_back({key != type.keys.end()
                              ? key->second
                              : catalog_.name(catalog_.intern(fmt::format("field {}", field.id()))),
                          value_of(field)});
  }
  apply(type.event, record, batch);
}

void KernelBundles::apply(const ftrace::EventType& type, const Event& record, Batch& batch) {
  const auto find = [&](std::string_view key) {
    const auto found = std::ranges::find(arguments_, key, &Argument::key);
    return found != arguments_.end() ? &found->value : nullptr;
  };
  const auto text = [&](std::string_view key) {
    const auto* found = std::get_if<std::string_view>(find(key));
    return found != nullptr ? *found : "";
  };
  const auto number = [&](std::string_view key, std::int64_t otherwise = 0) {
    const auto* found = std::get_if<std::int64_t>(find(key));
    return found != nullptr ? *found : otherwise;
  };
  // An ftrace event of pid 0 that does not come from idle is one that a converter made up.
  const std::int64_t pid = static_cast<std::int32_t>(record.task);
  const bool is_made_up =
      pid == 0 && type.meaning != ftrace::Meaning::kSwitch && cpus_[record.core].running > 0;
  events_.at(batch, {record.time, record.core, is_made_up ? -1 : pid, context_of(low_of(record))});
  const std::string_view symbol = catalog_.name(high_of(record));
  // Some drivers have an event of a marker's name, with other fields.
  if (type.meaning == ftrace::Meaning::kMarker && find("buf") != nullptr)
    return events_.marker(text("buf"));
  if (type.meaning == ftrace::Meaning::kGraphEntry)
    return events_.enter_function(catalog_.intern_site(symbol));
  if (type.meaning == ftrace::Meaning::kGraphExit)
    return events_.leave_function(catalog_.intern_site(symbol), kUnstated);
  ftrace::Fields fields;
  for (const ftrace::FieldUse& use : type.uses) {
    if (use.text != nullptr) fields.*use.text = text(use.key);
    if (use.number != nullptr) fields.*use.number = number(use.key, use.optional ? kUnstated : 0);
  }
  if (type.meaning == ftrace::Meaning::kCallbackEntry) fields.name = symbol;
  if (type.meaning == ftrace::Meaning::kSwitch) {
    fields.state = letters_of(number("prev_state"));
    return switch_task(cpus_[record.core], fields);
  }
  if (!events_.apply(type, fields)) return;
  for (const Argument& argument : arguments_) {
    const bool is_symbol = argument.key == "caller" || argument.key == "function";
    batch.attach(argument.key, is_symbol && !symbol.empty() ? symbol : argument.value);
  }
}

void KernelBundles::finish(Batch& batch) {
  for (const Cpu& cpu : cpus_) {
    if (cpu.lost[1] > cpu.lost[0]) events_.count_earlier_loss(cpu.lost[1] - cpu.lost[0]);
  }
  events_.finish(batch);
}

}  // namespace ticktrail::perfetto
