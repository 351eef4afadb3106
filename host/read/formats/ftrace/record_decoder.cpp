#include "read/formats/ftrace/record_decoder.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/line_reader.h"
#include "model/notes.h"
#include "read/formats/ftrace/printk.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

// Every record starts with its type's id, flags, the preemption count and the pid.
constexpr std::size_t kCommonSize = 8;
constexpr std::size_t kFlagsOffset = 2;
constexpr std::size_t kPidOffset = 4;
constexpr unsigned kInHardIrqOrNmi = 0x08 | 0x40;
constexpr unsigned kInSoftIrq = 0x10;

// The bits of a task's state differ between kernels, but the format lists them: `{ 0x02, "D" }`.
std::vector<std::pair<std::int64_t, std::string_view>> state_letters(std::string_view format) {
  std::vector<std::pair<std::int64_t, std::string_view>> letters;
  for (std::string_view part; take_until(format, "{", part);) {
    std::int64_t bit = 0;
    skip_spaces(format);
    if (take_number(format, bit, take(format, "0x") ? 16 : 10) && take(format, ", \"") &&
        take_until(format, "\"", part)) {
      letters.emplace_back(bit, part);
    }
  }
  // `N` turns a `D` into an idle wait.
  std::stable_partition(letters.begin(), letters.end(),
                        [](const auto& letter) { return letter.second == "N"; });
  return letters;
}

}  // namespace

struct RecordDecoder::Type {
  EventFormat format;
  EventType event;
  /// A shorter record is damaged.
  std::size_t size = kCommonSize;
  /// For each of the event's uses; null for one that it can do without.
  std::vector<const Field*> used;
  /// Those that are not common to all events.
  std::span<const Field> own;
  std::vector<std::pair<std::int64_t, std::string_view>> states;
  bool prints_symbols = false;
  const Field* stack = nullptr;

  std::string_view letters(std::int64_t state) const {
    for (const auto& [bit, letter] : states) {
      if ((state & bit) != 0) return letter;
    }
    return states.empty() ? usual_state_letters(state) : "R";
  }
};

RecordDecoder::RecordDecoder(KernelDescription kernel, const Symbols& symbols, Catalog& catalog,
                             KernelEvents& events)
    : kernel_(std::move(kernel)),
      symbols_(symbols),
      catalog_(catalog),
      events_(events),
      strings_(parse_printk_formats(kernel_.printk_formats)) {
  for (const std::string_view format : kernel_.formats) {
    const std::uint32_t id = EventFormat(format.substr(0, format.find("format:"))).id;
    if (id > UINT16_MAX) continue;
    formats_.resize(std::max<std::size_t>(formats_.size(), id + 1));
    formats_[id] = format;
  }
  types_.resize(formats_.size());
  for (std::string_view rest = kernel_.task_names; !rest.empty();) {
    std::string_view line = take_line(rest);
    if (std::int64_t pid = 0; take_number(line, pid) && take(line, ' ')) task_names_[pid] = line;
  }
}

RecordDecoder::~RecordDecoder() = default;

std::unique_ptr<RecordDecoder::Type> RecordDecoder::prepare(std::string_view format) {
  auto type = std::make_unique<Type>(Type{EventFormat(format)});
  const EventFormat& parsed = type->format;
  type->event = events_.type_named(parsed.name);
  type->own = parsed.fields;
  while (!type->own.empty() && type->own.front().name.starts_with("common_")) {
    type->own = type->own.subspan(1);
  }
  for (const Field& field : type->own) {
    // An array's stated length is only its longest.
    const bool is_array = field.element_size != 0 && field.place <= Field::Place::kToEnd;
    type->size = std::max(type->size, std::size_t{field.offset} + (is_array ? 0 : field.size));
  }
  const auto use = [&](std::string_view key, bool is_number, bool optional = false) {
    const Field* field = parsed.field(key);
    if (field != nullptr && is_number && field->element_size != 0) field = nullptr;
    if (field == nullptr && !optional) type->event.meaning = Meaning::kInstant;
    type->used.push_back(field);
  };
  for (const FieldUse& each : type->event.uses) {
    use(each.key, each.number != nullptr, each.optional);
  }
  switch (type->event.meaning) {
    case Meaning::kMarker: use("buf", false); break;
    case Meaning::kPrintk:
      use("ip", true);
      use(parsed.name == "bputs" ? "str" : "fmt", true);
      use("buf", false, true);
      break;
    case Meaning::kCall:
      use("ip", true);
      use("parent_ip", true);
      break;
    case Meaning::kGraphEntry:
    case Meaning::kGraphExit:
      use("func", true);
      use("calltime", true, true);
      use("rettime", true, true);
      break;
    case Meaning::kSwitch: type->states = state_letters(parsed.print_format); break;
    default: break;
  }
  if (type->event.meaning == Meaning::kInstant) type->event.uses = {};
  if (parsed.name.ends_with("_stack")) type->stack = parsed.field("caller");
  for (const std::string_view conversion : {"%ps", "%pS", "%pf", "%pF"}) {
    type->prints_symbols |= parsed.print_format.find(conversion) != kNowhere;
  }
  return type;
}

const RecordDecoder::Type* RecordDecoder::type_of(std::string_view record) {
  if (record.size() < kCommonSize) return nullptr;
  const auto id = kernel_.layout.order.read<std::uint16_t>(record.data());
  if (id >= types_.size()) return nullptr;
  if (!types_[id] && !formats_[id].empty()) types_[id] = prepare(formats_[id]);
  return types_[id] && record.size() >= types_[id]->size ? types_[id].get() : nullptr;
}

std::int64_t RecordDecoder::number(const Field& field, std::string_view record) const {
  const std::uint64_t bits = kernel_.layout.order.read(record.data() + field.offset, field.size);
  const unsigned unused = field.is_signed ? 64 - 8 * field.size : 0;
  return static_cast<std::int64_t>(bits << unused) >> unused;
}

std::string_view RecordDecoder::bytes(const Field& field, std::string_view record) const {
  if (field.place == Field::Place::kFixed) return record.substr(field.offset, field.size);
  if (field.place == Field::Place::kToEnd) return record.substr(field.offset);
  const auto where = kernel_.layout.order.read<std::uint32_t>(record.data() + field.offset);
  const std::size_t base = field.place == Field::Place::kRelative ? field.offset + 4 : 0;
  return record.substr(std::min(base + (where & 0xffff), record.size()), where >> 16);
}

std::string_view RecordDecoder::text(const Field& field, std::string_view record) const {
  const std::string_view padded = bytes(field, record);
  return padded.substr(0, padded.find('\0'));
}

void RecordDecoder::decode(Batch& batch, Nanos time, std::uint32_t cpu, std::string_view record) {
  const Type* type = type_of(record);
  if (type == nullptr) [[unlikely]] {
    catalog_.note(NoteKind::kUnknownRecords, "a record fits none of the trace's event formats");
    catalog_.damaged_bytes += record.size();
    return events_.lose(cpu, 1, GapCause::kDamaged);
  }
  const auto flags = static_cast<unsigned char>(record[kFlagsOffset]);
  const auto pid = kernel_.layout.order.read<std::int32_t>(record.data() + kPidOffset);
  events_.at(batch, {time, cpu, pid,
                     (flags & kInHardIrqOrNmi) != 0 ? Context::kInterrupt
                     : (flags & kInSoftIrq) != 0    ? Context::kSoftInterrupt
                                                    : Context::kTask});
  if (events_.wants_name()) {
    const auto saved = task_names_.find(pid);
    if (saved != task_names_.end()) events_.suggest_name(saved->second);
  }
  if (is_tracer_record(type->event.meaning)) return decode_own(batch, *type, record);

  Fields fields;
  for (std::size_t index = 0; index < type->event.uses.size(); ++index) {
    const FieldUse& use = type->event.uses[index];
    const Field* field = type->used[index];
    if (field == nullptr) continue;
    if (use.number != nullptr) {
      fields.*use.number = number(*field, record);
    } else if (use.text != nullptr) {
      fields.*use.text =
          field->element_size != 0 ? text(*field, record)
          : type->event.meaning == Meaning::kCallbackEntry
              ? catalog_.site_name(function_at(static_cast<std::uint64_t>(number(*field, record))))
              : type->letters(number(*field, record));
    }
  }
  if (type->event.meaning == Meaning::kTracerSwitch) [[unlikely]] {
    const auto saved = task_names_.find(fields.next_id);
    if (saved != task_names_.end()) fields.next_name = saved->second;
  }
  if (events_.apply(type->event, fields)) attach_fields(batch, *type, record);
}

void RecordDecoder::decode_own(Batch& batch, const Type& type, std::string_view record) {
  if (type.event.meaning == Meaning::kMarker) return events_.marker(text(*type.used[0], record));
  const auto word = [&](std::size_t index) {
    return static_cast<std::uint64_t>(number(*type.used[index], record));
  };
  const SiteId function = function_at(word(0));
  if (type.event.meaning == Meaning::kGraphEntry) return events_.enter_function(function);
  if (type.event.meaning == Meaning::kGraphExit) {
    const bool stated = !kernel_.from_proftool && type.used[1] != nullptr &&
                        type.used[2] != nullptr && word(2) - word(1) < kMaxTime;
    return events_.leave_function(function,
                                  stated ? static_cast<Nanos>(word(2) - word(1)) : kUnstated);
  }
  if (type.event.meaning == Meaning::kCall) {
    events_.instant(function);
    return batch.attach("caller", catalog_.site_name(function_at(word(1))));
  }
  const auto format = strings_.find(word(1));
  const std::string message =
      format == strings_.end() ? fmt::format("(no format at {:#x})", word(1))
      : type.used[2] == nullptr
          ? format->second
          : format_printk(format->second, bytes(*type.used[2], record), kernel_.layout,
                          [&](std::uint64_t address) { return functions().name_of(address); });
  // Drivers write markers from a function of the same name as the kernel's.
  if (catalog_.site_name(function) == "tracing_mark_write") return events_.marker(message);
  events_.instant(function);
  batch.attach_text(trimmed(message));
}

void RecordDecoder::attach_fields(Batch& batch, const Type& type, std::string_view record) {
  if (type.stack != nullptr) return attach_stack(batch, *type.stack, record);
  for (const Field& field : type.own) {
    if (field.is_text) {
      batch.attach(field.name, text(field, record));
    } else if (field.element_size != 0) {
      scratch_.clear();
      const std::size_t size = field.element_size;
      for (auto rest = bytes(field, record); rest.size() >= size; rest.remove_prefix(size)) {
        fmt::format_to(std::back_inserter(scratch_), "{}{:#x}", scratch_.empty() ? "" : " ",
                       kernel_.layout.order.read(rest.data(), size));
      }
      batch.attach(field.name, scratch_);
    } else if (const std::int64_t value = number(field, record);
               field.is_signed || field.size != kernel_.layout.long_size) {
      const bool fits = field.is_signed || value >= 0;
      batch.attach(field.name, fits ? Argument::Value(value) : static_cast<std::uint64_t>(value));
    } else if (const auto known = strings_.find(value); known != strings_.end()) {
      batch.attach(field.name, known->second);
    } else if (type.prints_symbols && value != 0 && functions().find(value) != nullptr) {
      batch.attach(field.name, catalog_.site_name(function_at(value)));
    } else {
      batch.attach(field.name, static_cast<std::uint64_t>(value));
    }
  }
}

void RecordDecoder::attach_stack(Batch& batch, const Field& callers, std::string_view record) {
  const std::size_t size = kernel_.layout.long_size;
  const std::uint64_t end_mark = UINT64_MAX >> (64 - 8 * size);
  for (auto rest = record.substr(callers.offset); rest.size() >= size; rest.remove_prefix(size)) {
    const std::uint64_t address = kernel_.layout.order.read(rest.data(), size);
    if (address == 0 || address == end_mark) break;
    batch.attach("frame", catalog_.site_name(function_at(address)));
  }
}

std::string_view RecordDecoder::content_of(std::string_view record) {
  const Type* type = type_of(record);
  if (type == nullptr) return record;
  scratch_.assign(record, 0, kFlagsOffset).append(record, kPidOffset, 4);
  for (const Field& field : type->own) {
    scratch_ += field.is_text ? text(field, record) : bytes(field, record);
  }
  return scratch_;
}

const FunctionTable& RecordDecoder::functions() {
  if (!functions_) {
    functions_ = std::make_unique<FunctionTable>();
    functions_->add_map(std::move(kernel_.symbols));
    // A kernel that hides its addresses lists them all as 0.
    if (functions_->functions().empty() || functions_->functions().back().address == 0) {
      *functions_ = FunctionTable(symbols_);
    }
  }
  return *functions_;
}

SiteId RecordDecoder::function_at(std::uint64_t address) {
  const auto [entry, added] = function_sites_.try_emplace(address);
  if (added) entry->second = catalog_.intern_site(functions().name_of(address));
  return entry->second;
}

}  // namespace ticktrail::ftrace
