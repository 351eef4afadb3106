#include "read/formats/systemview/names.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>

#include "io/line_reader.h"
#include "model/error.h"
#include "model/notes.h"

namespace ticktrail::systemview {
namespace {

constexpr std::uint64_t kMostPacketsInATick = 100;

std::vector<std::string> split(std::string_view text, const char* separators) {
  return absl::StrSplit(std::string(text), absl::ByAnyChar(separators), absl::SkipWhitespace());
}

}  // namespace

Names::Names(const ReadContext& context, const Extent& extent, MarkerUse& markers)
    : catalog_(&context.catalog) {
  for (const std::filesystem::path& path : context.symbols.paths) {
    if (!path.filename().string().starts_with("SYSVIEW_")) continue;
    Input description(path.string());
    LineReader lines(description);
    for (std::string_view line; lines.next(line);) describe_call(line, 0);
  }
  PacketReader packets(context.input, extent);
  markers.begin_stream();
  std::uint64_t count = 0;
  bool clock_runs = false;
  for (Packet packet; packets.next(packet); ++count) {
    clock_runs |= packet.id != kDamage && packet.ticks > 0;
    try {
      markers.learn(packet);
      learn_of_tasks(packet);
      learn(packet);
    } catch (const protozero::exception&) {
      catalog_->note(NoteKind::kBadPacket,
                     fmt::format("the packet at byte {} is too short", packet.offset));
    }
  }
  if (hertz == 0 && extent.begin != extent.end) {
    throw Error(
        "it is SystemView data with no start packet, so its clock's rate is not known. Save the "
        "data from the call of SEGGER_SYSVIEW_Start on, or in post-mortem mode lower "
        "SEGGER_SYSVIEW_SYNC_PERIOD_SHIFT so that the buffer always holds one");
  }
  if (!clock_runs && count > kMostPacketsInATick) {
    catalog_->note(NoteKind::kNoTime,
                   "the target's clock stood still, so all events have one time; start the counter "
                   "that SEGGER_SYSVIEW_GET_TIMESTAMP reads, such as DWT's CYCCNT");
  }
}

void Names::learn_of_tasks(Packet packet) {
  // A task that is past SYSVIEW_FREERTOS_MAX_NOF_TASKS has no name either, but a warning follows.
  if (const auto created = std::exchange(created_, std::nullopt);
      created && packet.id != kTaskReady) {
    is_ordinary_[*created] = true;
  }
  if (packet.id == kTaskCreate) {
    created_ = packet.payload.number();
    is_ordinary_.try_emplace(*created_, false);
  } else if (packet.id == kTaskStart) {
    started_.insert(packet.payload.number());
  } else if (packet.id == kTaskInfo || packet.id == kTaskBlock) {
    is_ordinary_[packet.payload.number()] = true;
  }
}

bool Names::runs(std::string_view system) const {
  return absl::StartsWithIgnoreCase(system_, {system.data(), system.size()});
}

bool Names::is_unnamed_idle(std::uint32_t task) const {
  const auto found = is_ordinary_.find(task);
  return found != is_ordinary_.end() && !found->second && !is_ever_started(task) &&
         runs("FreeRTOS");
}

void Names::learn(Packet& packet) {
  Payload& payload = packet.payload;
  const auto name_in = [&](Table table) -> Entry& {
    Entry& entry = entries_[{table, payload.number()}];
    entry.name = payload.string();
    return entry;
  };
  switch (packet.id) {
    case kInit:
      if (hertz != 0) break;
      hertz = payload.number();
      payload.number();
      ram_base_ = payload.number();
      id_shift = payload.number() % 32;
      break;
    case kSystemDescription: describe_system(payload.string()); break;
    case kModuleDescription: {
      payload.number();
      const std::uint32_t first_id = payload.number();
      describe_module(payload.string(), first_id);
      break;
    }
    case kNameResource: name_in(kResources); break;
    case kEndCall: entries_[{kCalls, payload.number()}].returns = true; break;
    case kExtended: {
      const std::uint32_t id = payload.number();
      if (id == kNameMarker) name_in(kMarkers);
      if (id == kRegisterData) {
        Entry& data = name_in(kData);
        if (!payload.empty()) data.type = static_cast<DataType>(payload.number());
      }
      break;
    }
    default: break;
  }
}

// "N=application,O=system,I#15=SysTick"
void Names::describe_system(std::string_view text) {
  for (const std::string& item : split(text, ",")) {
    std::pair<absl::string_view, std::string> parts =
        absl::StrSplit(absl::StripAsciiWhitespace(item), absl::MaxSplits('=', 1));
    std::uint32_t number = 0;
    if (parts.first == "O") system_ = parts.second;
    if (parts.first == "D") {
      const std::string device = absl::AsciiStrToLower(parts.second);
      has_two_cores = device == "esp32" || device == "esp32s3" || device == "esp32p4";
    }
    if (absl::ConsumePrefix(&parts.first, "I#") && absl::SimpleAtoi(parts.first, &number)) {
      entries_[{kInterrupts, number}].name = parts.second;
    }
  }
}

// "M=module, 0 first_call size=%u, 1 second_call"
void Names::describe_module(std::string_view text, std::uint32_t first_id) {
  if (text.ends_with("SystemView Heap Tracing Module")) heap_events = first_id;
  for (const std::string& item : split(text, ",")) describe_call(item, first_id);
}

// "33 name first=%u second=%s | how to show the result"
void Names::describe_call(std::string_view text, std::uint32_t first_id) {
  const std::vector<std::string> words = split(text.substr(0, text.find('|')), " \t");
  std::uint32_t id = 0;
  if (words.size() < 2 || !absl::SimpleAtoi(words[0], &id)) return;
  Entry& call = entries_[{kCalls, first_id + id}];
  call.name = words[1];
  call.parameters.clear();
  for (const std::string& word : std::span(words).subspan(2)) {
    const std::size_t format = word.find('%');
    if (format == std::string::npos) continue;
    // A longer format names a type that the description defines.
    const bool is_letter = format + 2 >= word.size() || !absl::ascii_isalnum(word[format + 2]);
    call.parameters.push_back(
        {word.substr(0, word.find_first_of("=%")), is_letter ? word[format + 1] : 'u'});
  }
}

const std::string* Names::resource_name(std::uint32_t id) const {
  const auto found = entries_.find(std::pair(kResources, id));
  return found == entries_.end() || found->second.name.empty() ? nullptr : &found->second.name;
}

const Names::Entry& Names::find(Table table, std::uint32_t id) {
  Entry& entry = entries_[{table, id}];
  if (entry.site != kNone) return entry;
  const auto number = [&] {
    switch (table) {
      case kInterrupts: return fmt::format("IRQ {}", id);
      case kMarkers: return fmt::format("marker {}", id);
      case kResources: return fmt::format("timer {:#x}", address(id));
      case kData: return fmt::format("data {}", id);
      default: return fmt::format("{} event {}", system_, id);
    }
  };
  entry.site = catalog_->intern_site(entry.name.empty() ? number() : entry.name);
  return entry;
}

}  // namespace ticktrail::systemview
