#include "read/formats/ftrace/tracepoints.h"

#include <algorithm>
#include <array>
#include <bit>

namespace ticktrail::ftrace {
namespace {

constexpr FieldUse text(std::string_view key, std::string_view Fields::*place = &Fields::name) {
  return {key, place};
}
constexpr FieldUse number(std::string_view key, std::int64_t Fields::*place = &Fields::id) {
  return {key, nullptr, place};
}

constexpr std::array kSwitch{text("prev_comm"),
                             number("prev_pid"),
                             number("prev_prio", &Fields::value),
                             text("prev_state", &Fields::state),
                             text("next_comm", &Fields::next_name),
                             number("next_pid", &Fields::next_id),
                             number("next_prio", &Fields::next_priority)};
constexpr std::array kWake{text("comm"), number("pid")};
constexpr std::array kTracerSwitch{
    number("prev_pid"), number("next_pid", &Fields::next_id), number("prev_prio", &Fields::value),
    number("prev_state", &Fields::other_value), number("next_prio", &Fields::next_priority)};
constexpr std::array kTracerWake{number("next_pid")};
constexpr std::array kNewTask{number("pid"), text("comm"), FieldUse{"clone_flags"}};
constexpr std::array kFork{text("child_comm"), number("child_pid")};
// Some kernels leave out the pid.
constexpr std::array kRename{FieldUse{"pid", nullptr, &Fields::id, true}, text("newcomm"),
                             FieldUse{"oom_score_adj"}};
constexpr std::array kIrqEntry{number("irq"), text("name")};
constexpr std::array kIrqExit{number("irq")};
constexpr std::array kSoftIrq{number("vec")};
constexpr std::array kPower{number("state", &Fields::value), number("cpu_id")};
constexpr std::array kRawSyscall{number("id")};
constexpr std::array kInitcall{text("func")};
constexpr std::array kWork{text("function")};
constexpr std::array kTimer{FieldUse{"function", &Fields::name, nullptr, true}};
constexpr std::array kTimerLatency{number("context"), number("timer_latency", &Fields::value)};
constexpr std::array kNoise{number("noise", &Fields::value),
                            number("max_sample", &Fields::other_value)};
constexpr std::array kHardwareLatency{number("duration", &Fields::value),
                                      number("outer_duration", &Fields::other_value)};

constexpr std::array<Tracepoint, 37> kKnown{{
    {Meaning::kSwitch, "sched_switch", kSwitch},
    {Meaning::kTracerSwitch, "context_switch", kTracerSwitch},
    {Meaning::kTracerWake, "wakeup", kTracerWake},
    {Meaning::kWake, "sched_waking", kWake},
    {Meaning::kWake, "sched_wakeup", kWake},
    {Meaning::kFirstWake, "sched_wakeup_new", kWake},
    {Meaning::kNewTask, "task_newtask", kNewTask},
    {Meaning::kNewTask, "sched_process_fork", kFork},
    {Meaning::kRename, "task_rename", kRename},
    {Meaning::kIrqEntry, "irq_handler_entry", kIrqEntry},
    {Meaning::kIrqExit, "irq_handler_exit", kIrqExit},
    {Meaning::kSoftEntry, "softirq_entry", kSoftIrq},
    {Meaning::kSoftExit, "softirq_exit", kSoftIrq},
    {Meaning::kIdle, "cpu_idle", kPower},
    {Meaning::kFrequency, "cpu_frequency", kPower},
    {Meaning::kRawEnter, "sys_enter", kRawSyscall},
    {Meaning::kRawExit, "sys_exit", kRawSyscall},
    {Meaning::kCallbackEntry, "initcall_start", kInitcall, Callback::kInitcall},
    {Meaning::kCallbackExit, "initcall_finish", {}, Callback::kInitcall},
    {Meaning::kCallbackEntry, "workqueue_execute_start", kWork, Callback::kWork},
    {Meaning::kCallbackExit, "workqueue_execute_end", {}, Callback::kWork},
    {Meaning::kCallbackEntry, "timer_expire_entry", kTimer, Callback::kTimer},
    {Meaning::kCallbackExit, "timer_expire_exit", {}, Callback::kTimer},
    {Meaning::kCallbackEntry, "hrtimer_expire_entry", kTimer, Callback::kHighResolutionTimer},
    {Meaning::kCallbackExit, "hrtimer_expire_exit", {}, Callback::kHighResolutionTimer},
    {Meaning::kTimerLatency, "timerlat", kTimerLatency},
    {Meaning::kNoise, "osnoise", kNoise},
    {Meaning::kHardwareLatency, "hwlat", kHardwareLatency},
    {Meaning::kMarker, "tracing_mark_write"},
    {Meaning::kMarker, "print"},
    // What a marker's address prints as, where the kernel has no symbols or hides them.
    {Meaning::kMarker, "0"},
    {Meaning::kPrintk, "bprint"},
    {Meaning::kPrintk, "bputs"},
    {Meaning::kCall, "function"},
    {Meaning::kGraphEntry, "funcgraph_entry"},
    {Meaning::kGraphEntry, "fgraph_retaddr_entry"},
    {Meaning::kGraphExit, "funcgraph_exit"},
}};

// x86's `irq_vectors`.
constexpr std::array<std::string_view, 11> kVectors{
    "local_timer",    "spurious_apic",       "error_apic",    "x86_platform_ipi",
    "irq_work",       "reschedule",          "call_function", "call_function_single",
    "threshold_apic", "deferred_error_apic", "thermal_apic"};

}  // namespace

Tracepoint tracepoint_named(std::string_view name) {
  const auto* known = std::ranges::find(kKnown, name, &Tracepoint::title);
  if (known != kKnown.end()) return *known;
  if (name.starts_with("0x")) return {Meaning::kMarker, name};
  if (name.starts_with("sys_enter_")) return {Meaning::kSyscallEnter, name.substr(10)};
  if (name.starts_with("sys_exit_")) return {Meaning::kSyscallExit, name.substr(9)};
  const std::string_view stem = name.substr(0, name.rfind('_'));
  if (std::ranges::find(kVectors, stem) != kVectors.end()) {
    if (name.ends_with("_entry")) return {Meaning::kVectorEntry, stem};
    if (name.ends_with("_exit")) return {Meaning::kVectorExit, stem};
  }
  return {Meaning::kInstant, name};
}

std::string_view usual_state_letters(std::int64_t bits) {
  constexpr std::string_view kLetters = "SDTtXZPIR";
  return kLetters.substr(std::countr_zero(static_cast<std::uint8_t>(bits)), 1);
}

}  // namespace ticktrail::ftrace
