#include "read/formats/gdb/calls.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/error.h"
#include "model/limits.h"
#include "model/notes.h"

namespace ticktrail::gdb {

void Calls::learn_line(NameId function, std::uint32_t line) {
  std::uint32_t& first = first_lines_.try_emplace(function, line).first->second;
  first = std::min(first, line);
}

void Calls::emit_into(Batch& batch) {
  if (batch_ == nullptr) {
    forget();
    calls_ = stretches_ = 0;
  }
  batch_ = &batch;
}

void Calls::add(Kind kind, SiteId site, Nanos time, bool certain) {
  if (batch_ == nullptr) return;
  batch_->add({.time = time,
               .subject = site,
               .task = task_,
               .kind = kind,
               .flavor = flavor_of(SpanKind::kFunction),
               .is_uncertain = !certain});
}

void Calls::enter(const Step& step, bool certain) {
  if (batch_ == nullptr) certain_.push_back(certain);
  certain = certain_[calls_] && !recursive_.contains(step.function);
  if (!certain && batch_ != nullptr) {
    catalog_.note(NoteKind::kUncertainCall,
                  fmt::format("line {}: a call may be a return or a jump; it is drawn as cut",
                              step.input_line));
  }
  if (stack_.size() >= limits::kOpenSpans) {
    throw Error("line {}: calls nest more than {} deep, which is the limit", step.input_line,
                limits::kOpenSpans);
  }
  stack_.push_back({step.function, 0, calls_++});
  add(Kind::kBegin, step.site, step.begin, certain);
}

void Calls::leave_until(std::size_t size, Nanos time) {
  for (; stack_.size() > size; stack_.pop_back()) add(Kind::kEnd, kNone, time);
}

void Calls::start(const Step& step) {
  if (batch_ == nullptr) unseen_.emplace_back();
  const std::vector<SiteId>& sites = unseen_[stretches_++];
  std::for_each(sites.rbegin(), sites.rend(),
                [&](SiteId site) { add(Kind::kBegin, site, step.begin, false); });
  if (step.offset == 0) return enter(step, true);
  return_to_unseen(step);
}

void Calls::return_to_unseen(const Step& step) {
  leave_until(0, step.begin);
  if (batch_ == nullptr) {
    unseen_.back().push_back(step.site);
    certain_.push_back(false);
  }
  stack_.push_back({step.function, 0, calls_++});
}

std::size_t Calls::find_caller(NameId function, bool skip_tail_calls) const {
  // No return leaves more frames than this, and a limit keeps the time linear.
  const std::size_t lowest = stack_.size() - std::min<std::size_t>(stack_.size(), 256);
  for (std::size_t index = stack_.size() - 1; index-- > lowest;) {
    if (stack_[index].function == function && !(skip_tail_calls && stack_[index + 1].tail)) {
      return index;
    }
  }
  return kAbsent;
}

void Calls::follow_instruction(const Step& step) {
  const Step before = std::exchange(previous_, step);
  if (stack_.empty()) return start(step);
  const bool same_function = step.function == before.function;
  if (same_function && before.transfer != Transfer::kCall && before.transfer != Transfer::kReturn) {
    return;
  }
  // A condition failed, or x86 code called the next instruction to learn its address.
  const std::uint64_t advance = step.address - before.address;
  if (same_function && step.offset != 0 && advance >= 2 && advance <= 5) return;
  if (before.transfer == Transfer::kCall) return enter(step, true);

  const bool returns = before.transfer == Transfer::kReturn;
  std::size_t caller = find_caller(step.function, returns);
  if (caller == kAbsent) caller = find_caller(step.function);
  if (step.offset != 0 && caller != kAbsent && (returns || step.function != 0)) {
    return leave_until(caller + 1, step.begin);
  }
  if (returns && step.offset != 0) return return_to_unseen(step);
  // What is left is a tail call or an interrupt, which may follow straight on another.
  if (returns && stack_.size() > 1) leave_until(stack_.size() - 1, step.begin);
  enter(step, step.offset == 0 || step.function == 0);
  stack_.back().tail = before.transfer == Transfer::kJump;
}

void Calls::follow_indented(const Step& step, std::uint32_t depth) {
  std::size_t size = stack_.size();
  while (size > 0 && stack_[size - 1].depth > depth) --size;
  const bool returns = size < stack_.size();
  if (stack_.empty()) {
    start(step);
  } else if (size == 0) {
    return_to_unseen(step);
  } else if (const Frame frame = stack_[size - 1]; frame.depth < depth) {
    leave_until(size, step.begin);
    enter(step, !returns);
  } else if (frame.function == step.function) {
    leave_until(size, step.begin);
  } else {
    // GDB saw a jump into the middle of another function.
    certain_[frame.call] = false;
    leave_until(size - 1, step.begin);
    enter(step, false);
  }
  stack_.back().depth = depth;
}

bool Calls::is_root(NameId function) const {
  const std::string_view name = catalog_.name(function);
  return name == "main" || name.starts_with("main(") || name == "_start" || name == "Reset_Handler";
}

// A function that is on the stack is taken to be returned to, and any other to be called. That is
// backwards if the guess of the outermost is wrong, so a call only counts once something shows that
// the function around it was indeed resumed.
void Calls::follow_flat(const Step& step) {
  if (stack_.empty()) return start(step);
  if (step.function == stack_.back().function) {
    recursive_.insert(step.function);
    return;
  }
  const auto first_line = first_lines_.find(step.function);
  const bool resumed = (is_root(step.function) && !is_root(stack_.front().function)) ||
                       (first_line != first_lines_.end() && step.source_line > first_line->second);
  const std::size_t caller = find_caller(step.function);
  if (caller == kAbsent) return resumed ? return_to_unseen(step) : enter(step, false);
  if (resumed || is_root(stack_.front().function)) {
    std::fill(certain_.begin() + static_cast<std::ptrdiff_t>(stack_[caller + 1].call),
              certain_.begin() + static_cast<std::ptrdiff_t>(calls_), true);
  }
  leave_until(caller + 1, step.begin);
}

}  // namespace ticktrail::gdb
