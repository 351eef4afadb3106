#include "read/formats/recorder/samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "model/notes.h"
#include "symbols/place.h"

namespace ticktrail::recorder {
namespace {

/// The recorder passes over the stack twice at most.
constexpr std::size_t kMostKept = 2 * wire::kMaxStackWords;
/// No function that calls another has a smaller frame.
constexpr std::uint64_t kLeastFrameWords = 2;

}  // namespace

void Samples::reboot() {
  places_.clear();
  kept_.clear();
}

void Samples::add_stack_words(CoreId core, Words words) {
  std::vector<std::uint32_t>& kept = kept_[core];
  if (kept.size() > kMostKept) kept.clear();
  kept.insert(kept.end(), words.begin(), words.end());
}

void Samples::add(const Event& event, Words words, Batch& batch) {
  stack_.assign({place(words[0]).site});
  wire::Sample sample{};
  if (words.size_bytes() < sizeof sample)
    return batch.add_sample(event, stack_, StackExtent::kPlaceOnly);
  std::memcpy(&sample, words.data(), sizeof sample);
  std::vector<std::uint32_t>& kept = kept_[event.core];
  // Each word has its own index, so any that are missing only end the unwinding early.
  const StackExtent extent =
      unwind(sample, Words(kept).last(std::min<std::size_t>(sample.stack_words, kept.size())));
  kept.clear();
  batch.add_sample(event, stack_, extent);
}

const Samples::Known& Samples::place(std::uint32_t address) {
  const auto [entry, added] = places_.try_emplace(address);
  if (!added) return entry->second;
  Known& known = entry->second;
  if (const SiteText* text = symbol_table_.find(SymbolTable::kPlaces, address)) {
    known = {catalog_.intern_site(text->text, text->file, text->line), unpack_rule(text->signature),
             text->text == "main"};
  } else {
    known.site = catalog_.intern_site(fmt::format("{:#x}", address));
    catalog_.note(NoteKind::kUnnamedSamples,
                  "samples are shown as addresses; give the firmware's ELF with --symbols");
  }
  return known;
}

// Stack addresses count from the sample's stack pointer.
StackExtent Samples::unwind(const wire::Sample& sample, Words kept) {
  const std::uint64_t width = sample.word_bytes;
  const auto read = [&](std::uint64_t address) -> std::optional<std::uint64_t> {
    const auto word = std::ranges::find_if(
        kept, [&](std::uint32_t each) { return each % wire::kMaxStackWords * width == address; });
    if (word == kept.end()) return std::nullopt;
    const std::uint64_t value = *word >> wire::kStackValueShift;
    if ((*word & wire::kPointsIntoStack) == 0) return sample.code_start + 2 * value;
    return value == wire::kExceptionReturn ? wire::kLeastExceptionReturn : value * width;
  };

  StackFrame frame{sample.address, 0, sample.frame_pointer, sample.link_register};
  for (Known known = place(sample.address); !known.is_main; stack_.push_back(known.site)) {
    if (!known.rule) return StackExtent::kPartial;
    const auto top = top_of(frame, *known.rule);
    const std::uint64_t end = sample.depth * width;
    if (top && *top <= end && *top + kLeastFrameWords * width > end && end != 0) break;
    const auto caller = caller_of(frame, *known.rule, read);
    if (!caller || caller->address < 2) return StackExtent::kPartial;
    if (caller->address >= wire::kLeastExceptionReturn) break;
    frame = *caller;
    // The call is the instruction before the return address.
    known = place(static_cast<std::uint32_t>(frame.address & ~std::uint64_t{1}) - 1);
  }
  return StackExtent::kWhole;
}

}  // namespace ticktrail::recorder
