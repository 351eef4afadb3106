#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "model/event.h"
#include "read/formats/recorder/line_buffer.h"

namespace ticktrail::recorder {

/// Joins the pieces that ticktrail_print records into lines. Another task or interrupt may print
/// between two pieces, so each has a line of its own.
///
/// A `Take` is called with each line, and with the task that printed it, or kNone.
class PrintedText {
 public:
  // Who is running. These are on the hot path, so they only store.
  void run_task(CoreId core, TaskId task) { state_of(core).task = task; }
  void enter_interrupt(CoreId core, SiteId site) {
    CoreState& state = state_of(core);
    state.interrupts[state.depth++ % kMostNested] = site;
  }
  void leave_interrupt(CoreId core) {
    CoreState& state = state_of(core);
    state.depth -= std::min(state.depth, 1U);
  }
  void forget_core(CoreId core) { state_of(core) = {}; }

  template <class Take>
  void add(CoreId core, std::string_view text, const Take& take) {
    if (lines_.size() == kMostUnfinished) flush(take);
    const auto line = lines_.try_emplace(printer_on(core)).first;
    line->second.add(text, [&](std::string_view whole) { take(whole, line->first.task); });
    if (line->second.empty()) lines_.erase(line);
  }

  /// Gives up waiting for the ends of all lines.
  template <class Take>
  void flush(const Take& take) {
    for (auto& line : lines_) {
      line.second.flush([&](std::string_view start) { take(start, line.first.task); });
    }
    lines_.clear();
  }

  /// The same for one task.
  template <class Take>
  void flush(TaskId task, const Take& take) {
    if (auto line = lines_.extract({.task = task})) {
      line.mapped().flush([&](std::string_view start) { take(start, task); });
    }
  }

 private:
  static constexpr std::uint32_t kMostNested = 16;
  static constexpr std::size_t kMostUnfinished = 1024;

  struct CoreState {
    TaskId task = kNone;
    std::uint32_t depth = 0;
    std::array<SiteId, kMostNested> interrupts{};
  };
  /// A task, which may move between cores; or an interrupt or the idle loop of one core.
  struct Printer {
    TaskId task = kNone;
    CoreId core = kNoCore;
    SiteId interrupt = kNone;

    auto operator<=>(const Printer&) const = default;
  };

  CoreState& state_of(CoreId core) {
    const auto index = static_cast<CoreId>(core + 1);  // kNoCore wraps to 0.
    if (index >= cores_.size()) [[unlikely]] {
      cores_.resize(index + 1U);
    }
    return cores_[index];
  }

  Printer printer_on(CoreId core) {
    const CoreState& state = state_of(core);
    if (state.depth != 0) return {kNone, core, state.interrupts[(state.depth - 1) % kMostNested]};
    return state.task != kNone ? Printer{.task = state.task} : Printer{.core = core};
  }

  std::vector<CoreState> cores_;
  std::map<Printer, LineBuffer> lines_;
};

}  // namespace ticktrail::recorder
