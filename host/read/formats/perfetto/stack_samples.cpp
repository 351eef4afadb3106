#include "read/formats/perfetto/stack_samples.h"

#include <algorithm>

#include "format/perfetto_samples.h"
#include "format/sampled_names.h"
#include "format/track_names.h"
#include "model/notes.h"
#include "symbols/function_table.h"

namespace ticktrail::perfetto {
namespace {

/// 0 if there is none.
template <class Table>
auto entry_of(const Table& table, std::uint64_t iid) {
  const auto found = table.find(iid);
  return found != table.end() ? found->second : 0;
}

}  // namespace

void SampleReader::read_interned(std::string_view interned, InternedStacks& state) {
  for (Fields field(interned); field.next();) {
    const std::string_view entry = field.bytes();
    const auto iid = [&] { return number_in(entry, interned::kIid); };
    const auto text = [&] { return catalog_.intern(bytes_in(entry, interned::kText)); };
    switch (field.id()) {
      case interned::kFunctionNames: state.function_names[iid()] = text(); break;
      case interned::kSourcePaths: state.source_paths[iid()] = text(); break;
      case interned::kMappingPaths: state.mapping_paths[iid()] = text(); break;
      case interned::kMappings: state.mappings[iid()] = number_in(entry, mapping::kPathIids); break;
      case interned::kCallstacks: state.callstacks[iid()] = entry; break;
      case interned::kFrames:
        state.frames[iid()] = {number_in(entry, frame::kNameIid),
                               number_in(entry, frame::kMappingIid),
                               number_in(entry, frame::kSourcePathIid),
                               static_cast<std::uint32_t>(number_in(entry, frame::kLine))};
        break;
      default: break;
    }
  }
}

void SampleReader::read_defaults(std::string_view defaults, InternedStacks& state) {
  state.timebase = bytes_in(bytes_in(defaults, defaults::kPerfSample), perf_sample::kTimebase);
}

void SampleReader::read_sample(std::string_view message, std::optional<Nanos> time,
                               InternedStacks& state) {
  using namespace perf_sample;
  Event event;
  auto extent = StackExtent::kPlaceOnly;
  std::optional<std::uint64_t> stack;
  std::uint64_t lost = 0;
  for (Fields field(message); field.next();) {
    switch (field.id()) {
      case kCpu: event.core = catalog_.intern_core(field.integer()); break;
      case kCallstackIid: stack = field.number(); break;
      case kCpuMode: extent = StackExtent::kWhole; break;
      case kRecordsLost: lost = field.number(); break;
      case kSkipReason: lost = field.number() != kNotInScope ? 1 : 0; break;
      default: break;
    }
  }
  if (lost > 0) catalog_.note(NoteKind::kLostSamples, "the recorder lost samples", lost);
  if (!stack) {
    if (lost == 0) catalog_.note(NoteKind::kOtherData, "samples with no call stack are not shown");
    return;
  }
  if (!time) return catalog_.note(NoteKind::kNoTime, "a sample has no time");
  if (!timebase_) timebase_ = state.timebase;
  if (timebase_ != state.timebase) {
    return catalog_.note(NoteKind::kOtherSamples,
                         "several events were sampled, and only the first is shown");
  }
  event.time = *time;
  // A thread that ticktrail made up and did not name stands for a device.
  const std::int64_t tid = integer_in(message, kTid);
  if (tid != 0 && !(track_names::is_made_up(tid) && tracks_.thread_name(tid).empty())) {
    event.task = tracks_.of_thread(integer_in(message, kPid), tid);
  }
  look_up_stack(*stack, state);
  add(event, extent);
}

void SampleReader::look_up_stack(std::uint64_t iid, InternedStacks& state) {
  frame_iids_.clear();
  if (const auto found = state.callstacks.find(iid); found != state.callstacks.end()) {
    for (Fields field(found->second); field.next();) {
      if (field.id() == callstack::kFrameIids) field.append_varints(frame_iids_);
    }
  }
  // No frame has this id, so the sample is counted as one of an unknown function.
  if (frame_iids_.empty()) frame_iids_.push_back(0);
  stack_.clear();
  bool is_named = true;
  for (const std::uint64_t each : frame_iids_) {
    InternedStacks::Frame& frame = state.frames[each];
    if (frame.site == kNone) name_frame(frame, state);
    stack_.push_back(frame.site);
    is_named = frame.is_named;
  }
  if (!is_named) {
    catalog_.note(NoteKind::kUnnamedSamples, "the trace has no names for some sampled functions");
  }
}

void SampleReader::name_frame(InternedStacks::Frame& frame, const InternedStacks& state) {
  std::string name = demangle(catalog_.name(entry_of(state.function_names, frame.name)));
  frame.is_named = !name.empty();
  if (!frame.is_named) {
    const NameId file = entry_of(state.mapping_paths, entry_of(state.mappings, frame.mapping));
    name = sampled_names::somewhere_in(catalog_.name(file));
  }
  frame.site = catalog_.intern_site(
      name, catalog_.name(entry_of(state.source_paths, frame.source_path)), frame.line);
}

void SampleReader::add(Event event, StackExtent extent) {
  std::ranges::reverse(stack_);
  const auto outermost = [&] { return stack_.size() > 1 ? catalog_.site_name(stack_.back()) : ""; };
  if (outermost().starts_with(frame::kInterruptPrefix)) {
    event.value = catalog_.intern_site(outermost().substr(frame::kInterruptPrefix.size()));
    stack_.pop_back();
  }
  if (outermost() == kUnknownCallers || outermost().starts_with(frame::kErrorPrefix)) {
    extent = StackExtent::kPartial;
    stack_.pop_back();
  } else if (stack_.size() > 1) {
    extent = StackExtent::kWhole;
  }
  unsorted_.add_sample(event, stack_, extent);
}

}  // namespace ticktrail::perfetto
