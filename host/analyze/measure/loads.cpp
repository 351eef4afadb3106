#include "analyze/measure/loads.h"

#include <algorithm>

#include "analyze/measure/losses.h"
#include "model/notes.h"

namespace ticktrail {

std::string Load::text() const {
  if (!seen) return "unknown";
  return percent(min) == percent(max) ? percent(max) : percent(min) + " to " + percent(max);
}

Loads::Loads(const Profile& profile)
    : profile_(profile),
      are_known_(profile.totals.context_switches > 0 && !is_filtered(profile) &&
                 !profile.catalog.has_note(NoteKind::kWorstCaseOnly)),
      sees_all_tasks_(!profile.catalog.has_note(NoteKind::kOwnThreadsOnly)),
      was_narrowed_(profile.catalog.has_note(NoteKind::kFiltered)) {
  for (const CoreStats& core : profile.cores) {
    const auto id = static_cast<CoreId>(core.id);
    unseen_ += share(in_gaps(id), recorded(id));
    find_late_start(core);
  }
}

void Loads::find_late_start(const CoreStats& core) {
  const Catalog& catalog = profile_.catalog;
  if (core.first_task == kNone || catalog.tasks()[core.first_task].idle) return;
  // Each of several devices has a start of its own.
  Nanos start = catalog.devices.size() > 1 ? core.first_seen_at : profile_.totals.begin;
  for (const CoreStats& other : profile_.cores) {
    if (other.first_seen_at != kUnstated &&
        catalog.cores()[other.id].device == catalog.cores()[core.id].device) {
      start = std::min(start, other.first_seen_at);
    }
  }
  const auto id = static_cast<CoreId>(core.id);
  const double late = share(core.first_seen_at - start, recorded(id));
  // In any trace of several cores, each has its first event a little after the start.
  if (late >= 0.01) late_starts_.push_back({id, core.first_task, late});
}

Nanos Loads::in_gaps(CoreId core) const {
  return std::min(profile_.cores.find(core)->in_gaps + profile_.in_gaps_of_all_cores,
                  profile_.duration());
}

Load Loads::of_core(CoreId core) const {
  if (recorded(core) <= 0) return {};
  if (!are_known_) return {.min = share(profile_.cores.find(core)->interrupted, recorded(core))};
  const Nanos busy = std::min(profile_.totals.cores[core].busy, profile_.covered(core));
  double most = sees_all_tasks_ ? share(busy + in_gaps(core), recorded(core)) : 1;
  for (const LateStart& late : late_starts_) {
    if (late.core == core) most = std::min(most + late.share, 1.0);
  }
  return {share(busy, profile_.covered(core)), share(busy, recorded(core)), most};
}

Load Loads::of_task(const TaskStats& task) const {
  if (!are_known_ || (task.runs == 0 && was_narrowed_)) return {};
  double seen = 0;
  double least = 0;
  // In a gap it may have run on any core, but on only one at a time.
  double unseen = share(profile_.totals.missing, profile_.duration());
  for (const auto& [core, run] : task.run_by_core) {
    if (core == kNoCore) continue;
    seen += std::min(share(run, profile_.covered(core)), 1.0);
    least += std::min(share(run, recorded(core)), 1.0);
    unseen = std::max(unseen, share(in_gaps(core), recorded(core)));
  }
  for (const LateStart& late : late_starts_) unseen += late.task == task.id ? late.share : 0;
  const double most = std::max(std::min(least + unseen, 1.0), least);
  return {std::clamp(seen, least, most), least, most};
}

double Loads::coverage(const TaskStats& task) const {
  const double seen = of_task(task).seen.value_or(0);
  return seen > 0 ? std::min(share(task.run, profile_.duration()) / seen, 1.0)
                  : profile_.coverage();
}

Load Loads::of_spans(const SpanStats& spans) const {
  const auto cut = profile_.cut_cpu.find(spans.id);
  const double in_cut = cut == profile_.cut_cpu.end() ? 0 : share(cut->second, profile_.duration());
  const double least = share(spans.cpu, profile_.duration());
  return {share(spans.cpu, profile_.duration() - profile_.totals.missing), least,
          least + in_cut + unseen_};
}

}  // namespace ticktrail
