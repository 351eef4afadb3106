#include "read/formats/ftrace/kernel_events.h"

#include <algorithm>

#include "format/ftrace.h"
#include "model/error.h"
#include "model/lifetimes.h"
#include "model/limits.h"
#include "model/notes.h"
#include "model/vocabulary.h"

namespace ticktrail::ftrace {
namespace {

TaskState state_of(std::string_view letters) {
  switch (letters.empty() ? '?' : letters.front()) {
    case 'R': return TaskState::kPreempted;
    // Before Linux 4.14 an idle kernel thread is `D|N`.
    case 'D': return letters.starts_with("D|N") ? TaskState::kSleeping : TaskState::kBlocked;
    case 'T':
    case 't':
    case 'P': return TaskState::kSuspended;
    case 'X':
    case 'Z':
    case 'x': return TaskState::kDead;
    // trace-cmd prints `I` as `W`.
    default: return TaskState::kSleeping;
  }
}

std::string numbered_name(Meaning family, std::int64_t number) {
  if (family == Meaning::kIrqEntry) return fmt::format("irq {}", number);
  if (family == Meaning::kRawEnter) return fmt::format("syscall {}", number);
  return static_cast<std::uint64_t>(number) < kSoftIrqs.size()
             ? fmt::format("softirq {}", kSoftIrqs[number])
             : fmt::format("softirq {}", number);
}

}  // namespace

EventType KernelEvents::type_named(std::string_view name) {
  const Tracepoint found = tracepoint_named(name);
  const bool is_syscall =
      found.meaning == Meaning::kSyscallEnter || found.meaning == Meaning::kSyscallExit;
  return {found.meaning, found.uses,
          catalog_.intern_site(fmt::format("{}{}", is_syscall ? "sys_" : "", found.title)),
          found.callback};
}

void KernelEvents::add_cpus(std::uint64_t last) {
  if (last >= limits::kCores)
    throw Error("CPU {} is past the limit of {} cores", last, limits::kCores);
  while (cpus_.size() <= last) cpus_.push_back(std::make_unique<Cpu>());
}

void KernelEvents::lose(std::uint32_t cpu, std::uint64_t count, GapCause cause) {
  Cpu& loser = cpu_numbered(cpu);
  if (loser.core == kNoCore) loser.core = catalog_.intern_core(cpu);
  loser.has_gap = true;
  loser.gap_cause = cause;
  loser.lost =
      std::min<std::uint64_t>(loser.lost + std::min<std::uint64_t>(count, kMaxTime), kMaxTime);
}

void KernelEvents::lose_all(GapCause cause) {
  for (const auto& cpu : cpus_) {
    if (cpu->core != kNoCore && !std::exchange(cpu->has_gap, true)) cpu->gap_cause = cause;
  }
}

void KernelEvents::report_gap(Cpu& cpu) {
  batch_->add({.time = here_.time,
               .value = static_cast<std::int64_t>(std::exchange(cpu.lost, 0)),
               .core = cpu.core,
               .kind = Kind::kGap,
               .flavor = flavor_of(cpu.gap_cause)});
  cpu.has_gap = false;
  last_gap_ = here_.time;
  cpu.running = cpu.left = cpu.interrupt = cpu.soft_interrupt = kNone;
  cpu.outer_interrupts.clear();
}

bool KernelEvents::is_copy(std::uint32_t cpu, std::size_t instance, std::string_view content) {
  // A tracepoint writes to each instance in turn, so copies follow their original.
  Cpu& writer = cpu_numbered(cpu);
  if (writer.last_instance != instance && writer.last_content == content) {
    catalog_.note(NoteKind::kDuplicateEvents,
                  "an event that several instances recorded is shown once");
    return true;
  }
  writer.last_instance = instance;
  writer.last_content = content;
  return false;
}

void KernelEvents::at(Batch& batch, const Origin& origin) {
  batch_ = &batch;
  cpu_ = &cpu_numbered(origin.cpu);
  if (cpu_->core == kNoCore) cpu_->core = catalog_.intern_core(origin.cpu);
  if (origin.pid != cpu_->pid) {
    cpu_->pid = origin.pid;
    cpu_->thread = origin.pid >= 0 ? &thread_of(origin.pid) : nullptr;
  }
  thread_ = cpu_->thread;
  context_ = origin.context;
  here_.time = origin.time;
  here_.core = cpu_->core;
  here_.task = thread_ != nullptr ? thread_->task : kNone;
  if (cpu_->has_gap) report_gap(*cpu_);
  if (thread_ == nullptr) return;
  thread_->has_run = true;
  // Each record shows what runs. The task that leaves makes a few more after its switch.
  if (here_.task != cpu_->running && here_.task != cpu_->left && has_switches_) {
    cpu_->running = here_.task;
    batch.add(
        {.time = here_.time, .subject = here_.task, .core = here_.core, .kind = Kind::kRunning});
  }
}

KernelEvents::Thread& KernelEvents::thread_of(std::int64_t pid) {
  Thread& thread = pid == 0 ? cpu_->idle : threads_[pid];
  if (thread.task == kNone) start_lifetime(thread, pid);
  return thread;
}

void KernelEvents::start_lifetime(Thread& thread, std::int64_t pid) {
  const bool idle = pid == 0;
  if (thread.task != kNone) end_lifetime(thread);
  thread = {.named = idle};
  thread.task = catalog_.lifetimes().begin_task(
      {.id = pid,
       .name = idle ? fmt::format("swapper/{}", catalog_.cores()[cpu_->core].id)
                    : fmt::format("pid {}", pid),
       .idle = idle});
  if (!is_provisional(thread.task)) tasks_.push_back(thread.task);
}

void KernelEvents::end_lifetime(Thread& thread) {
  if (std::exchange(thread.has_ended, true)) return;
  name_process(thread.task);
  catalog_.lifetimes().end_task(thread.task);
}

// A task that has exited makes a few more records, but none after its CPU's next switch.
void KernelEvents::end_exited_thread() {
  const auto found = threads_.find(std::exchange(cpu_->exited, kUnstated));
  if (found == threads_.end() || !found->second.has_exited) return;
  end_lifetime(found->second);
  if (!is_provisional(found->second.task)) return;
  for (const auto& cpu : cpus_) {
    if (cpu->thread != &found->second) continue;
    cpu->pid = -1;
    cpu->thread = nullptr;
  }
  if (thread_ == &found->second) thread_ = nullptr;
  threads_.erase(found);
}

void KernelEvents::name_process(TaskId id) {
  Task& task = catalog_.task(id);
  const auto leader = threads_.find(task.process);
  if (leader != threads_.end() && leader->second.task != kNone) {
    catalog_.rename(task.process_name, catalog_.task(leader->second.task).name);
  }
}

KernelEvents::Thread& KernelEvents::named_thread(std::int64_t pid, std::string_view name) {
  Thread& thread = pid == cpu_->pid && thread_ != nullptr ? *thread_ : thread_of(pid);
  if (pid == 0 || name.empty() || std::as_const(catalog_).task(thread.task).name == name)
    return thread;
  if (thread.has_exited) start_lifetime(thread, pid);
  catalog_.rename(catalog_.task(thread.task).name, name);
  thread.named = true;
  return thread;
}

void KernelEvents::suggest_name(std::string_view name) {
  // The kernel prints `<...>` for a name that it has forgotten, and systrace `<1234>`.
  if (name.empty() || (name.starts_with('<') && name.ends_with('>'))) return;
  catalog_.rename(catalog_.task(thread_->task).name, name);
  thread_->named = true;
}

void KernelEvents::set_process(std::int64_t process) {
  if (thread_ != nullptr) catalog_.task(thread_->task).process = process;
}

void KernelEvents::note_ticks() {
  catalog_.note(NoteKind::kClockCountsTicks,
                "the trace's clock counts ticks of no stated length, which are shown as "
                "nanoseconds; record with the clock `local` or `mono` for real times");
}

bool KernelEvents::apply(const EventType& type, const Fields& fields) {
  switch (type.meaning) {
    case Meaning::kSwitch: switch_task(fields); return false;
    case Meaning::kTracerSwitch: repeat_switch(fields); return false;
    case Meaning::kTracerWake: wake(fields); return false;
    case Meaning::kFirstWake:
    case Meaning::kNewTask:
      if (Thread& thread = thread_of(fields.id); thread.has_run && fields.id != 0) {
        start_lifetime(thread, fields.id);
      }
      thread_of(fields.id).is_new = true;
      if (type.meaning == Meaning::kNewTask) {
        named_thread(fields.id, fields.name);
        break;
      }
      [[fallthrough]];
    case Meaning::kWake: wake(fields); return false;
    case Meaning::kRename:
      named_thread(fields.id != kUnstated ? fields.id : cpu_->pid, fields.name);
      break;
    case Meaning::kIrqEntry: {
      // Handlers that share a line take turns.
      SiteId& site = numbered_sites_.try_emplace({type.meaning, fields.id}, kNone).first->second;
      if (site == kNone || catalog_.site_name(site) != fields.name) {
        site = catalog_.intern_site(fields.name);
      }
      if ((nests_ || fields.id >= kFirstMadeUpIrq) && cpu_->interrupt != kNone &&
          cpu_->interrupt != site) {
        cpu_->outer_interrupts.push_back(std::exchange(cpu_->interrupt, site));
        add(Kind::kBegin, site, flavor_of(SpanKind::kInterrupt));
        return false;
      }
      enter_interrupt(SpanKind::kInterrupt, site);
      return false;
    }
    case Meaning::kIrqExit:
      leave_interrupt(SpanKind::kInterrupt, numbered_site(Meaning::kIrqEntry, fields.id));
      return false;
    case Meaning::kVectorEntry: enter_interrupt(SpanKind::kInterrupt, type.site); return false;
    case Meaning::kVectorExit: leave_interrupt(SpanKind::kInterrupt, type.site); return false;
    case Meaning::kSoftEntry:
      enter_interrupt(SpanKind::kSoftInterrupt, numbered_site(Meaning::kSoftEntry, fields.id));
      return false;
    case Meaning::kSoftExit:
      leave_interrupt(SpanKind::kSoftInterrupt, numbered_site(Meaning::kSoftEntry, fields.id));
      return false;
    case Meaning::kIdle:
    case Meaning::kFrequency: sample_power(type.meaning, fields); return false;
    case Meaning::kRawEnter:
      enter_syscall(numbered_site(Meaning::kRawEnter, fields.id), false);
      return true;
    case Meaning::kRawExit:
      leave_syscall(numbered_site(Meaning::kRawEnter, fields.id), false);
      return true;
    case Meaning::kSyscallEnter: enter_syscall(type.site, true); return true;
    case Meaning::kSyscallExit: leave_syscall(type.site, true); return true;
    case Meaning::kCallbackEntry: enter_callback(type, fields.name); return true;
    case Meaning::kCallbackExit: leave_callback(type); return true;
    case Meaning::kTimerLatency:
    case Meaning::kNoise:
    case Meaning::kHardwareLatency: sample_latency(type.meaning, fields); return false;
    case Meaning::kInstant:
    case Meaning::kMarker:
    case Meaning::kPrintk:
    case Meaning::kCall:
    case Meaning::kGraphEntry:
    case Meaning::kGraphExit: break;
  }
  instant(type.site);
  return true;
}

void KernelEvents::switch_task(const Fields& fields) {
  // A span inside an interrupt's cannot follow its thread off the core.
  while (thread_ != nullptr && !thread_->callbacks.empty() &&
         thread_->callbacks.back().task == kNone) {
    cut_callbacks(thread_->callbacks.size() - 1);
  }
  cut_interrupts(SpanKind::kSoftInterrupt);
  if (cpu_->exited != kUnstated) end_exited_thread();
  // Perfetto's compact form does not say who leaves, so at a CPU's first switch it is not known.
  Thread unknown;
  Thread& previous = fields.id != kUnstated ? named_thread(fields.id, fields.name) : unknown;
  Thread& next = named_thread(fields.next_id, fields.next_name);
  const TaskState state = state_of(fields.state);
  previous.has_exited = state == TaskState::kDead;
  if (previous.has_exited) cpu_->exited = fields.id;
  next.has_exited = false;
  previous.has_run = next.has_run = has_switches_ = true;
  if (previous.task != kNone && std::as_const(catalog_).task(previous.task).priority == kUnstated) {
    catalog_.task(previous.task).priority = fields.value;
  }
  here_.task = cpu_->left = previous.task;
  cpu_->running = next.task;
  cpu_->pid = fields.next_id;
  cpu_->thread = &next;
  add(Kind::kSwitch, next.task, flavor_of(state), fields.next_priority);
}

void KernelEvents::repeat_switch(Fields fields) {
  constexpr std::string_view kLetters = "RSDTtXZPI";
  if (static_cast<std::uint64_t>(fields.other_value) < kLetters.size()) {
    fields.state = kLetters.substr(static_cast<std::size_t>(fields.other_value), 1);
  }
  // `sched_switch` may have been recorded as well.
  if (cpu_->running != thread_of(fields.next_id).task) switch_task(fields);
  // The tracer stops here. A trace.dat may hold further waits, and nothing of the time between.
  batch_->add(
      {.time = here_.time, .value = 0, .kind = Kind::kGap, .flavor = flavor_of(GapCause::kPaused)});
  for (const auto& cpu : cpus_) cpu->running = kNone;
}

void KernelEvents::wake(const Fields& fields) {
  // Timers and IPIs wake tasks from interrupts that few traces show.
  std::int64_t interrupt = kUnstated;
  if (context_ == Context::kInterrupt
          ? cpu_->interrupt == kNone
          : context_ != Context::kTask && cpu_->soft_interrupt == kNone) {
    if (untraced_ == kNone) untraced_ = catalog_.intern_site(kUntracedInterrupt);
    interrupt = untraced_;
  }
  Thread& woken = named_thread(fields.id, fields.name);
  woken.has_exited = false;
  add(Kind::kReady, woken.task, 0, interrupt);
}

// Linux nests no handler in one of its own kind, and switches tasks in none. So one that is still
// open then has lost its exit, as it does when only entries are traced.
void KernelEvents::cut_interrupts(SpanKind down_to) {
  while (cpu_->interrupt != kNone) {
    cut_span(SpanKind::kInterrupt, cpu_->interrupt);
    cpu_->return_from_interrupt();
  }
  if (cpu_->soft_interrupt != kNone && down_to == SpanKind::kSoftInterrupt) {
    cut_span(down_to, std::exchange(cpu_->soft_interrupt, kNone));
  }
}

void KernelEvents::enter_interrupt(SpanKind kind, SiteId site) {
  cut_interrupts(kind);
  (kind == SpanKind::kInterrupt ? cpu_->interrupt : cpu_->soft_interrupt) = site;
  add(Kind::kBegin, site, flavor_of(kind));
}

void KernelEvents::leave_interrupt(SpanKind kind, SiteId site) {
  if (kind == SpanKind::kInterrupt && cpu_->interrupt == site) cpu_->return_from_interrupt();
  if (kind == SpanKind::kSoftInterrupt && cpu_->soft_interrupt == site)
    cpu_->soft_interrupt = kNone;
  add(Kind::kEnd, site, flavor_of(kind));
}

void KernelEvents::enter_syscall(SiteId site, bool by_name) {
  if (thread_ == nullptr) return instant(site);
  thread_->is_new = false;
  auto& open = thread_->in_syscall;
  if (open[by_name] && !nests_) {
    for (bool& each : open) {
      if (std::exchange(each, false)) {
        cut_span(SpanKind::kSyscall, kNone);
      }
    }
  }
  open[by_name] = true;
  thread_->syscalls_overlap = open[!by_name];
  add(Kind::kBegin, site, flavor_of(SpanKind::kSyscall));
}

void KernelEvents::leave_syscall(SiteId site, bool by_name) {
  if (thread_ == nullptr || (thread_->is_new && !by_name)) return instant(site);
  // The two kinds of event leave in the order in which they entered, which does not nest.
  const bool innermost =
      std::exchange(thread_->in_syscall[by_name], false) && thread_->syscalls_overlap;
  add(Kind::kEnd, innermost ? kNone : site, flavor_of(SpanKind::kSyscall));
}

// All CPUs share each counter, so that one limit in a budget covers them.
void KernelEvents::sample_latency(Meaning meaning, const Fields& fields) {
  const auto sample = [&](std::string_view name, std::int64_t value, Nanos unit) {
    add(Kind::kCounter, catalog_.intern_site(name), flavor_of(NumberType::kSigned),
        std::clamp(value, -kMaxTime / unit, kMaxTime / unit) * unit);
  };
  if (meaning == Meaning::kTimerLatency) {
    sample(fields.id == 0   ? "timerlat_irq_ns"
           : fields.id == 1 ? "timerlat_thread_ns"
                            : "timerlat_user_ns",
           fields.value, 1);
  } else if (meaning == Meaning::kNoise) {
    sample("osnoise_total_ns", fields.value, 1000);
    sample("osnoise_max_ns", fields.other_value, 1000);
  } else {
    sample("hwlat_ns", std::max(fields.value, fields.other_value), 1000);
  }
}

void KernelEvents::sample_power(Meaning meaning, const Fields& fields) {
  const bool is_idle = meaning == Meaning::kIdle;
  Cpu& subject = cpu_numbered(fields.id);
  SiteId& site = is_idle ? subject.idle_state : subject.frequency;
  if (site == kNone) site = catalog_.intern_site(power_counter_name({fields.id, is_idle}));
  // Leaving idle is -1, printed unsigned.
  add(Kind::kCounter, site, flavor_of(NumberType::kSigned),
      is_idle ? static_cast<std::int32_t>(fields.value) : fields.value);
}

SiteId KernelEvents::numbered_site(Meaning family, std::int64_t number) {
  const auto [entry, added] = numbered_sites_.try_emplace({family, number});
  if (added) entry->second = catalog_.intern_site(numbered_name(family, number));
  return entry->second;
}

void KernelEvents::finish(Batch& batch) {
  batch_ = &batch;
  for (const auto& cpu : cpus_) {
    if (cpu->has_gap) report_gap(*cpu);
  }
  if (late_count_ > 0) {
    // At the very end, a gap of all cores has no length and cuts nothing.
    batch.add({.time = here_.time,
               .value = static_cast<std::int64_t>(std::min<std::uint64_t>(late_count_, kMaxTime)),
               .kind = Kind::kGap,
               .flavor = flavor_of(GapCause::kOverwritten)});
  }
  for (const TaskId id : tasks_) name_process(id);
  for (const auto& [pid, thread] : threads_) {
    if (is_provisional(thread.task)) name_process(thread.task);
  }
}

}  // namespace ticktrail::ftrace
