// A console's log or the output of dmesg, with U-Boot's bootstage report and the kernel's messages.
#include <absl/container/flat_hash_map.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include <algorithm>

#include "io/line_reader.h"
#include "model/category.h"
#include "model/error.h"
#include "model/notes.h"
#include "read/formats/boot/bootstage.h"
#include "read/formats/boot/log_lines.h"
#include "read/text/plain_text.h"
#include "read/text/scan.h"

namespace ticktrail::boot {
namespace {

using Type = DebugLine::Type;

bool begins(std::string_view text, absl::string_view part) {
  return absl::StartsWithIgnoreCase({text.data(), text.size()}, part);
}

bool is_report_heading(std::string_view text) {
  if (!begins(text, "Mark ")) return false;
  return begins(trimmed(text.substr(5)), "Elapsed ");
}

bool is_banner(std::string_view text) { return text.starts_with("Linux version "); }

class LogReader final : public SortedReader {
 public:
  explicit LogReader(const ReadContext& context) : SortedReader(context) {}

 private:
  enum class Place : std::uint8_t { kLog, kStages, kTotals };
  struct Call {
    TaskId task = kNone;
    std::uint64_t overlaps_before = 0;
  };

  void scan() override {
    std::string storage;
    for (std::string_view line; lines_.next(line);) {
      const KernelMessage message = parse_kernel_message(plain_text(line, storage));
      if (message.text.empty() || read_report(message.text)) continue;
      end_report();
      read_message(message);
    }
    end_report();
    add_stages();
  }

  bool read_report(std::string_view text) {
    if (begins(text, "Timer summary in microseconds") || is_report_heading(text)) {
      if (!report_.stages.empty()) end_report();
      place_ = Place::kStages;
      return true;
    }
    if (place_ == Place::kLog) return false;
    if (begins(text, "Accumulated time")) {
      place_ = Place::kTotals;
      return true;
    }
    if (text.starts_with("Overflowed internal boot id table")) return lose_stages(text);
    if (text.starts_with("Please increase CONFIG_")) return true;
    Nanos time = 0;
    Nanos elapsed = 0;
    if (!take_grouped_micros(text, time) ||
        (place_ == Place::kStages && (!take_grouped_micros(text, elapsed) || elapsed > time)) ||
        skip_spaces(text) == 0) {
      // Other output may come between the rows.
      if (place_ == Place::kTotals || ++strays_ > kMostStrays) return false;
      note_other_line();
      return true;
    }
    if (report_.stages.size() + report_.totals.size() >= kMostRows) {
      throw Error("line {}: the report has more than {} rows, which is the limit", lines_.number(),
                  kMostRows);
    }
    if (place_ == Place::kTotals) {
      report_.totals.push_back({std::string(text), time});
      return true;
    }
    if (time - elapsed != (report_.stages.empty() ? 0 : report_.stages.back().end)) {
      lose_stages("a stage is missing above it");
    }
    report_.stages.push_back({std::string(text), time - elapsed, time});
    return true;
  }

  bool lose_stages(std::string_view cause) {
    catalog_.note(NoteKind::kStagesLost, fmt::format("line {}: {}", lines_.number(), cause));
    return true;
  }

  // A report that is printed again, later in the same boot, replaces the first.
  void end_report() {
    if (place_ == Place::kLog) return;
    if (place_ == Place::kStages) lose_stages("the report ends before its accumulated times");
    place_ = Place::kLog;
    strays_ = 0;
    const auto& old = held_.stages;
    if (has_messages_ || std::ranges::mismatch(old, report_.stages).in1 != old.end()) restart();
    held_ = std::exchange(report_, {});
  }

  void add_stages() {
    if (held_.stages.empty()) return;
    std::exchange(held_, {}).add_to(*this, catalog_, zero_);
    now_ = latest();
  }

  void restart() {
    add_stages();
    catalog_.note(NoteKind::kRestarts,
                  fmt::format("another boot starts at or before line {}", lines_.number()));
    zero_ = now_ = std::max<Nanos>(latest(), 0);
    add({.time = now_, .value = 0, .kind = Kind::kGap, .flavor = flavor_of(GapCause::kRebooted)});
    has_messages_ = has_banner_ = false;
    calls_.clear();
  }

  void note_other_line() {
    catalog_.note(NoteKind::kOtherLines,
                  catalog_.has_note(NoteKind::kOtherLines)
                      ? ""
                      : fmt::format("line {} is neither a kernel's message nor a boot stage",
                                    lines_.number()));
  }

  void read_message(const KernelMessage& message) {
    const DebugLine debug(message.text);
    if (message.text.starts_with("Bootstage space exha")) lose_stages(message.text);
    const bool is_timed = message.time != kUnstated;
    if (!is_timed && debug.type == Type::kOther) return note_other_line();
    if (is_banner(message.text) && has_banner_) restart();
    has_banner_ |= is_banner(message.text);
    if (!std::exchange(has_messages_, true)) {
      add_stages();
      // The kernel's clock starts again from 0, unless it goes on from U-Boot's.
      if (!is_timed || zero_ + message.time < now_) zero_ = now_;
    }
    if (is_timed) {
      now_ = zero_ + message.time;
    } else {
      catalog_.note(NoteKind::kUntimedLog,
                    "the log has no times since the kernel's start, so initcalls are laid end to "
                    "end and only their durations are measured");
      if (debug.type == Type::kReturned) now_ = std::min(now_ + debug.duration, kMaxTime);
    }
    switch (debug.type) {
      case Type::kCalling: return begin_initcall(debug);
      case Type::kReturned: return end_initcall(debug);
      case Type::kProbed:
        return add_ended(fmt::format("probe of {}", debug.name), category::kProbe, debug,
                         task_named(kProbes, "driver probes"));
      case Type::kOther: break;
    }
    if (message.text.starts_with("initcall ") && message.text.find(" after ") != kNowhere) {
      catalog_.note(NoteKind::kUnreadableLines,
                    fmt::format("line {} was not understood: {}", lines_.number(),
                                message.text.substr(0, 120)));
    }
    add({now_, kUnstated, catalog_.intern_site("printk"), task_named(kKernel, "kernel"), kNoCore,
         Kind::kLog, flavor_of(message.level)})
        .attach_text(message.text);
  }

  void begin_initcall(const DebugLine& line) {
    const SiteId site = catalog_.intern_site(line.name);
    const TaskId task = task_named(line.number, fmt::format("pid {}", line.number));
    const std::uint64_t overlaps = overlaps_;
    overlaps_ += calls_.empty() ? 0 : 1;
    calls_[site] = {task, overlaps};
    add({.time = now_, .subject = site, .task = task, .kind = Kind::kBegin})
        .attach(category::kKey, category::kInitcall);
  }

  void end_initcall(const DebugLine& line) {
    const SiteId site = catalog_.intern_site(line.name);
    const auto call = calls_.extract(site);
    if (!call)
      return add_ended(line.name, category::kInitcall, line, task_named(kKernel, "kernel"));
    // The kernel has one start time for all calls, so what it states is wrong if two overlap.
    const bool is_stated = call.mapped().overlaps_before == overlaps_;
    add({now_, is_stated ? line.duration : kUnstated, site, call.mapped().task, kNoCore,
         Kind::kEnd})
        .attach("ret", line.number);
  }

  /// For a span of which only the end is in the log.
  void add_ended(std::string_view name, std::string_view kind, const DebugLine& line, TaskId task) {
    const Event begin{.time = std::max(now_ - line.duration, zero_),
                      .subject = catalog_.intern_site(name),
                      .task = task};
    Batch& added = add_span(begin, line.duration);
    added.attach(category::kKey, kind);
    added.attach("ret", line.number);
  }

  TaskId task_named(std::int64_t id, std::string_view name) {
    const auto [entry, added] = tasks_.try_emplace(id);
    if (added) entry->second = catalog_.add_task({.id = id, .name = std::string(name)});
    return entry->second;
  }

  // Ids for what the log gives no pid.
  static constexpr std::int64_t kKernel = -2;
  static constexpr std::int64_t kProbes = -3;
  static constexpr std::size_t kMostRows = 100'000;
  static constexpr int kMostStrays = 3;

  LineReader lines_{input_, LineReader::LongLines::kCut};
  Place place_ = Place::kLog;
  int strays_ = 0;
  /// The report that is being read, and the last one, which a later one may yet replace.
  Bootstage report_, held_;
  /// When the clock of the lines at hand read 0.
  Nanos zero_ = 0;
  Nanos now_ = 0;
  // Of the present boot.
  bool has_messages_ = false;
  bool has_banner_ = false;
  absl::flat_hash_map<SiteId, Call> calls_;
  std::uint64_t overlaps_ = 0;
  absl::flat_hash_map<std::int64_t, TaskId> tasks_;
};

bool recognises(std::string_view head, Input& input) {
  LineReader lines(input, LineReader::LongLines::kCut);
  std::string_view line;
  std::string storage;
  for (std::size_t seen = 0; seen < head.size() && lines.next(line); seen += line.size() + 1) {
    const KernelMessage message = parse_kernel_message(plain_text(line, storage));
    if (is_report_heading(message.text) || DebugLine(message.text).type != Type::kOther ||
        (message.time != kUnstated && is_banner(message.text))) {
      return true;
    }
  }
  return false;
}

std::unique_ptr<Reader> open(const ReadContext& context) {
  return std::make_unique<LogReader>(context);
}

}  // namespace
}  // namespace ticktrail::boot

namespace ticktrail {

extern const InputFormat kBootLog{"U-Boot bootstage report, dmesg", boot::recognises, boot::open};

}  // namespace ticktrail
