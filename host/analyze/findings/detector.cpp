#include "analyze/findings/detector.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string_view>

namespace ticktrail {
namespace {

// Kernel threads that do deferred or background work, by how their names start. Those of threaded
// interrupts, irq/N, do a driver's work and are not here.
constexpr auto kHousekeepers = std::to_array<std::string_view>(
    {"ksoftirqd/", "ktimers/",  "ktimersoftd/", "kworker/", "migration/", "cpuhp/",
     "irq_work/",  "watchdog/", "rcu_",         "rcuc/",    "rcub/",      "rcuog/",
     "rcuop/",     "rcuos/",    "kcompactd",    "kswapd",   "khugepaged", "khungtaskd",
     "ksmd",       "kthreadd",  "kauditd",      "jbd2/",    "swapper/"});

// The kernel's timer is set anew for each deadline, and the others are calls between cores.
constexpr auto kKernelInterrupts =
    std::to_array<std::string_view>({"local_timer", "arch_timer", "riscv-timer", "reschedule",
                                     "call_function", "call_function_single", "irq_work", "IPI"});

// ThreadX wakes it on those ticks at which any sleep or timer ends, so it has no period of its own.
constexpr std::string_view kThreadXTimers = "System Timer Thread";

bool names_a_housekeeper(std::string_view name) {
  return name == kSenderName || name == kThreadXTimers ||
         std::ranges::any_of(kHousekeepers,
                             [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace

bool Detector::is_housekeeping(TaskId task) const {
  return scheduler.is_idle(task) || names_a_housekeeper(profile.catalog.tasks()[task].name);
}

bool Detector::is_housekeeping_interrupt(NameId name) const {
  return std::ranges::count(kKernelInterrupts, profile.catalog.name(name)) > 0;
}

Nanos Detector::period_of(TaskId task) const {
  const TaskStats* stats = task == kNone ? nullptr : profile.tasks.find(task);
  if (stats == nullptr || stats->responses.count() == 0) return profile.duration();
  return (stats->run + stats->ready + stats->blocked) /
         static_cast<Nanos>(stats->responses.count());
}

std::set<TaskId> real_time_threads(const Catalog& catalog) {
  constexpr std::int64_t kFirstTimeShared = 100;
  std::set<DeviceId> linux_devices;
  for (const Task& task : catalog.tasks()) {
    if (task.idle && task.name.starts_with("swapper")) linux_devices.insert(task.device);
  }
  std::set<TaskId> threads;
  for (TaskId id = 0; id < catalog.tasks().size(); ++id) {
    const Task& task = catalog.tasks()[id];
    if (linux_devices.contains(task.device) && task.priority != kUnstated &&
        task.priority < kFirstTimeShared && !names_a_housekeeper(task.name) &&
        !task.name.starts_with("irq/")) {
      threads.insert(id);
    }
  }
  return threads;
}

std::string recurrence(std::uint64_t count) {
  return count == 1 ? "" : fmt::format(" This is the worst of {} times.", grouped(count));
}

}  // namespace ticktrail
