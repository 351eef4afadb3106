#include "read/formats/ftrace/perf_samples.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "format/sampled_names.h"
#include "model/limits.h"
#include "model/notes.h"
#include "read/formats/ftrace/text_source.h"
#include "read/text/scan.h"

namespace ticktrail::ftrace {
namespace {

constexpr std::string_view kInlined = " (inlined)";

/// Takes `cycles:ppp:` or `cpu_core/cycles/:` off, and returns `cycles`. Empty for anything else.
std::string_view take_event(std::string_view& body) {
  std::string_view name = take_while(body, [](char each) { return each != ' '; });
  if (!name.ends_with(':') || name.starts_with("PERF_RECORD_")) return {};
  name.remove_suffix(1);
  // A processor with two kinds of core has a counter for each.
  if (std::string_view unit; take_until(name, "/", unit)) {
    const std::string_view own = name.substr(0, name.find_first_of("/:"));
    return own.find('=') == kNowhere || unit == "cpu" ? own : unit;
  }
  // What follows the colon is a modifier, or else the name of a tracepoint.
  const std::size_t colon = std::min(name.find(':'), name.size());
  return name.find_first_not_of(":ukhIGHpPSDWeb", colon) == kNowhere ? name.substr(0, colon) : "";
}

/// Whether threads start in this function of a C library, of Go or of the kernel.
bool starts_threads(std::string_view function) {
  constexpr std::array<std::string_view, 12> kPrefixes{
      "_start",       "__libc_start",      "_dl_start",      "start_thread",
      "thread_start", "__clone",           "runtime.goexit", "ret_from_fork",
      "start_kernel", "secondary_startup", "common_startup", "__secondary_switched"};
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return function.starts_with(prefix); });
}

/// The mean over the events, and not over the samples, of the first samples of `event`.
double usual_period_of(Input& input, std::string_view event) {
  constexpr int kLines = 100'000;
  double sum = 0;
  double squares = 0;
  TextSource source(input);
  std::string_view text;
  for (int count = 0; count < kLines && source.next(text); ++count) {
    if (Line line; parse_perf_line(text, line) && take_event(line.body) == event) {
      const auto period = static_cast<double>(line.period);
      sum += period;
      squares += period * period;
    }
  }
  return squares / std::max(sum, 1.0);
}

}  // namespace

bool PerfSamples::is_sample(std::string_view body) { return !take_event(body).empty(); }

// perf starts each thread with a period of 1, and raises it until samples come at the rate asked
// for. Samples all count alike here, so the early ones are kept only as they add up to a usual one.
bool PerfSamples::is_thinned_out(std::uint64_t period) {
  if (period == 0 || static_cast<double>(period) * 10 >= usual_period_) return false;
  left_over_ += static_cast<double>(period);
  if (left_over_ < usual_period_) return true;
  left_over_ -= usual_period_;
  return false;
}

void PerfSamples::begin(const Event& place, const Line& line) {
  std::string_view body = line.body;
  const std::string_view event = take_event(body);
  if (event_.empty()) {
    event_ = event;
    usual_period_ = usual_period_of(input_, event_);
  }
  is_of_other_event_ = event != event_;
  is_thinned_out_ = !is_of_other_event_ && is_thinned_out(line.period);
  place_ = place;
  stack_.clear();
  is_named_ = false;
  has_only_place_ = add_frame(body);
}

bool PerfSamples::continue_with(std::string_view line) {
  return add_frame(line) || add_source_line(line);
}

// `address function+0x1c (file)`
bool PerfSamples::add_frame(std::string_view text) {
  text = trimmed(text);
  std::uint64_t address = 0;
  if (!take_number(text, address, 16) || !(text.empty() || text.starts_with(' '))) return false;
  if (text.ends_with(kInlined)) text.remove_suffix(kInlined.size());
  std::string_view file;
  const std::size_t bracket = std::min(text.rfind(" (/"), text.rfind(" (["));
  if (bracket != kNowhere && text.ends_with(')')) {
    file = text.substr(bracket + 2, text.size() - bracket - 3);
    text = text.substr(0, bracket);
  }
  const std::string_view name = trimmed(text.substr(0, text.rfind("+0x")));
  const bool is_named = !name.empty() && name != "[unknown]";
  if (stack_.empty()) is_named_ = is_named;
  // One past the limit is enough to show that the stack is too deep.
  if (stack_.size() > limits::kStackDepth) return true;
  const bool is_kernel = file.starts_with("[kernel.") || file.starts_with("/lib/modules/") ||
                         file.find("/vmlinux") != kNowhere || address >> 48 == 0xffff;
  stack_.push_back(!is_named   ? catalog_.intern_site(sampled_names::somewhere_in(file))
                   : is_kernel ? catalog_.intern_site(sampled_names::in_kernel(name))
                               : catalog_.intern_site(name));
  return true;
}

// `file.c:12`, or `libc.so.6[14fee0]` where there is none.
bool PerfSamples::add_source_line(std::string_view text) {
  text = trimmed(text);
  if (text.ends_with(kInlined)) text.remove_suffix(kInlined.size());
  if (stack_.empty()) return false;
  const std::size_t colon = text.rfind(':');
  std::uint32_t line = 0;
  if (colon == kNowhere || !is_number(text.substr(colon + 1), line)) {
    return text.ends_with(']') || text.ends_with(":?");
  }
  if (line != 0) {
    stack_.back() =
        catalog_.intern_site(catalog_.site_name(stack_.back()), text.substr(0, colon), line);
  }
  return true;
}

// perf does not say where it gave up. Without frame pointers, that is often after a frame or two.
StackExtent PerfSamples::extent() const {
  if (has_only_place_) return StackExtent::kPlaceOnly;
  constexpr std::size_t kOutermost = 3;
  const bool is_whole =
      std::ranges::any_of(std::span(stack_).last(std::min(stack_.size(), kOutermost)),
                          [&](SiteId site) { return starts_threads(catalog_.site_name(site)); });
  return is_whole ? StackExtent::kWhole : StackExtent::kPartial;
}

void PerfSamples::finish(Batch& batch) {
  const std::optional<Event> place = std::exchange(place_, std::nullopt);
  if (!place) return;
  if (is_of_other_event_) {
    return catalog_.note(NoteKind::kOtherSamples,
                         fmt::format("several events were sampled, and only {} is shown", event_));
  }
  if (is_thinned_out_) {
    return catalog_.note(NoteKind::kThinnedSamples,
                         "samples with a far shorter period than usual were thinned out");
  }
  if (!is_named_) {
    catalog_.note(NoteKind::kUnnamedSamples, "perf found no names for some sampled functions");
  }
  if (stack_.empty()) stack_.push_back(catalog_.intern_site(sampled_names::somewhere_in("")));
  batch.add_sample(*place, stack_, extent());
}

}  // namespace ticktrail::ftrace
