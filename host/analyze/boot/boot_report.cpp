#include "analyze/boot/boot_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/category.h"
#include "model/notes.h"

namespace ticktrail {
namespace {

using enum Unit;
using Step = BootProfile::Step;

bool is_timed(const BootProfile& boot) { return !boot.catalog.has_note(NoteKind::kUntimedLog); }

bool is_complete(const BootProfile& boot) {
  return !boot.has_gaps && !boot.starts_late &&
         std::ranges::none_of(boot.catalog.notes(), [](const auto& note) {
           return note_type(note.first).severity == Severity::kLoss;
         });
}

double share_of(const Step& step, const BootProfile& boot) {
  return static_cast<double>(step.duration) / static_cast<double>(std::max<Nanos>(boot.end, 1));
}

std::vector<Table> tables_of(const BootProfile& boot) {
  const auto table = [&boot](std::string_view key, std::string_view title, std::vector<Step> steps,
                             bool is_part) {
    return make_table(key, title, std::move(steps), [&boot, is_part](const Step& step) -> Record {
      const bool has_place = is_timed(boot) && step.kind != category::kAccumulated;
      const bool has_ended = step.duration != kUnstated;
      return {{"name", "name", kText, step.name},
              {"kind", "kind", kText, step.kind.empty() ? Value() : std::string(step.kind)},
              {"at_ns", "from", kMoment, has_place ? step.begin : Value()},
              {"duration_ns", "time", kDuration, has_ended ? step.duration : Value()},
              {"share", "share", kShare,
               has_ended && is_part && is_timed(boot) ? share_of(step, boot) : Value()}};
    });
  };
  return {table("phases", "Phases", is_timed(boot) ? boot.phases : std::vector<Step>(), true),
          table("steps", "Longest steps", boot.steps, true),
          table("accumulated", "Totalled by U-Boot, within its stages", boot.accumulated, true),
          table("after_init", "After init had started", boot.steps_after_init, false)};
}

std::string describe(const Step& step) {
  if (step.kind == category::kBootStage) return "U-Boot's stage that ends at " + step.name;
  if (step.kind == category::kProbe) return "the " + step.name;
  return fmt::format("the {} {}", step.kind, step.name);
}

std::string headline(const BootProfile& boot, const Words& words) {
  std::string text;
  if (is_timed(boot)) {
    text = fmt::format(
        "From {} to {} took {}{}. ", boot.last_stage.empty() ? "the kernel's start" : "reset",
        boot.reaches_init ? "init"
        : boot.has_kernel ? "the last that is known of the boot"
                          : boot.last_stage,
        boot.has_kernel && !boot.last_stage.empty() ? "at least " : "", words.duration(boot.end));
  }
  const auto longest =
      std::ranges::find_if(boot.steps, [](const Step& step) { return step.duration != kUnstated; });
  if (longest != boot.steps.end()) {
    text += fmt::format("The longest step is {}: {}.", describe(*longest),
                        words.duration(longest->duration));
  }
  if (longest != boot.steps.begin()) {
    text += fmt::format(" The end of {} is not in the trace.", describe(boot.steps.front()));
  }
  return text;
}

}  // namespace

void write_boot(const BootProfile& boot, Json& json) {
  json.add("duration_ns", is_timed(boot) ? boot.end : Value());
  json.add("from_reset", !boot.last_stage.empty());
  json.add("reaches_init", boot.reaches_init);
  json.add("complete", is_complete(boot));
  json.add("initcalls", boot.initcalls);
  for (const Table& table : tables_of(boot)) json.add(table);
  json.object("notes", [&] {
    for (const auto& [key, note] : boot.catalog.notes()) json.add(key, note.count);
  });
}

void write_boot(const BootProfile& boot, Terminal& terminal, std::size_t rows) {
  const Words words(boot.catalog, 0);
  terminal.paragraph("", headline(boot, words), Style::kStrong);
  if (boot.starts_late) {
    terminal.line(
        "The start of the kernel's log is missing. If it has wrapped, raise log_buf_len.");
  }
  if (!is_complete(boot)) terminal.line("The trace is not whole, so steps may be missing.");
  if (boot.has_kernel && !boot.last_stage.empty()) {
    terminal.line(
        "Unless they share a clock, the time between U-Boot's and the kernel's is left out.");
  }
  if (boot.has_kernel && boot.initcalls == 0) {
    terminal.line("To see initcalls, boot with initcall_debug and save the output of dmesg.");
  }
  for (const Table& table : tables_of(boot)) {
    terminal.table(table, words, table.key == "phases" ? SIZE_MAX : rows);
  }
}

}  // namespace ticktrail
