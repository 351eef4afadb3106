// Where and when a program's own threads ran, from perf's context-switch records.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>

#include "model/notes.h"
#include "record/kernel.h"
#include "record/perf_ring.h"

namespace ticktrail::record {
namespace {

/// What a user may lock for each CPU by default.
constexpr std::size_t kRingBytes = 512 << 10;
/// Past this, records stay in the kernel's ring, which counts what it loses.
constexpr std::size_t kMostQueued = 1 << 16;
/// One thread's switch out and the next one's switch in are one switch if they are this close.
constexpr Nanos kOneSwitch = 10'000;

struct Record {
  struct TaskChange {
    std::int32_t process, parent_process, thread, parent_thread;
  };
  struct Naming {
    std::int32_t process, thread;
    char name[16];
  };
  struct Loss {
    std::uint64_t id, count;
  };

  perf_event_header header;
  union {
    TaskChange change;
    Naming naming;
    Loss loss;
  };
  /// What runs on the CPU. It ends each record.
  struct {
    std::int32_t process, thread;
    Nanos time;
  } origin;

  bool is_switch_out() const {
    return header.type == PERF_RECORD_SWITCH && (header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0;
  }
};

class Perf final : public Kernel {
 public:
  using Kernel::Kernel;

  /// False, with errno set, if the kernel refuses.
  bool follow(int process, std::size_t ring_bytes) {
    perf_event_attr wanted{};
    wanted.config = PERF_COUNT_SW_DUMMY;
    wanted.exclude_kernel = wanted.context_switch = 1;
    for (PerfRing& ring : PerfRing::open(wanted, process, 0, ring_bytes)) {
      cpus_.push_back({ring.cpu(), std::move(ring)});
    }
    return !cpus_.empty();
  }

  void hear_of(int /*thread*/, bool /*ends*/) override {}
  bool names_threads() const override { return true; }
  Nanos delay() const override { return 10'000'000; }

  void poll() override {
    for (Cpu& cpu : cpus_) empty_ring(cpu);
    find_first();
  }

  Nanos next_time() const override { return first_ != nullptr ? first_->next_time() : kMaxTime; }

  void take(Batch& batch) override {
    const Record record = first_->queue.front();
    first_->queue.pop_front();
    if (first_->core == kNoCore) first_->core = catalog_.intern_core(first_->number);
    last_time_ = record.origin.time;
    apply(*first_, record, batch);
    find_first();
  }

  void finish(Batch& batch) override {
    for (const Cpu& cpu : cpus_) {
      if (cpu.was_full && cpu.core != kNoCore) add_gap(cpu, 0, batch);
    }
  }

 private:
  struct Cpu {
    int number = 0;
    PerfRing ring;
    std::deque<Record> queue;
    CoreId core = kNoCore;
    TaskId running = kNone;
    TaskId others = kNone;
    int waiters = 0;
    /// The kernel tells of a loss only with the next record that fits.
    bool was_full = false;

    Nanos next_time() const { return queue.empty() ? kMaxTime : queue.front().origin.time; }
  };

  static void empty_ring(Cpu& cpu) {
    if (!cpu.ring.front().empty()) cpu.was_full = cpu.ring.free_bytes() < 2 * sizeof(Record);
    for (std::string_view bytes;
         cpu.queue.size() < kMostQueued && !(bytes = cpu.ring.front()).empty();
         cpu.ring.pop(bytes)) {
      Record& record = cpu.queue.emplace_back();
      std::memcpy(&record, bytes.data(), std::min(bytes.size(), offsetof(Record, origin)));
      std::memcpy(&record.origin, &bytes[bytes.size() - sizeof record.origin],
                  sizeof record.origin);
    }
  }

  void find_first() {
    const auto first = std::ranges::min_element(cpus_, {}, &Cpu::next_time);
    first_ = first != cpus_.end() ? &*first : nullptr;
  }

  void add_gap(const Cpu& cpu, std::uint64_t count, Batch& batch) const {
    batch.add({.time = last_time_,
               .value = static_cast<std::int64_t>(count),
               .core = cpu.core,
               .kind = Kind::kGap,
               .flavor = flavor_of(GapCause::kDropped)});
  }

  void run(Cpu& cpu, TaskId next, TaskState left, Batch& batch, Kind kind = Kind::kSwitch) const {
    const TaskId previous = std::exchange(cpu.running, next);
    batch.add({last_time_, kUnstated, next, previous, cpu.core, kind, flavor_of(left)});
  }

  /// The first half of a switch, which the next one on the core completes.
  void enter_scheduler(Cpu& cpu, TaskState left, Batch& batch) const {
    run(cpu, kNone, left, batch);
    batch.events().back().is_to_scheduler = true;
  }

  // What runs next is not told. But a core that one of our threads waits for is not idle.
  void leave(Cpu& cpu, TaskState state, Batch& batch) {
    if (cpu.next_time() - last_time_ < kOneSwitch) {
      return enter_scheduler(cpu, state, batch);
    }
    if (cpu.waiters > 0 && cpu.others == kNone) {
      cpu.others = catalog_.add_task({.id = -1 - cpu.number, .name = "other programs"});
    }
    run(cpu, cpu.waiters > 0 ? cpu.others : kNone, state, batch);
  }

  void stop_waiting(TaskId task, const Cpu& got, Batch& batch) {
    const auto entry = waiting_.extract(task);
    if (!entry) return;
    Cpu& cpu = *entry.mapped();
    if (--cpu.waiters == 0 && &cpu != &got && cpu.running == cpu.others && cpu.others != kNone) {
      enter_scheduler(cpu, TaskState::kUnknown, batch);
    }
  }

  void apply(Cpu& cpu, const Record& record, Batch& batch) {
    if (record.header.type == PERF_RECORD_LOST) {
      cpu.running = kNone;
      return add_gap(cpu, record.loss.count, batch);
    }
    // A thread that has been reaped has no id left.
    if (record.origin.thread <= 0) return;
    // An exec by another thread takes over the id of the first, which has ended.
    if (threads_[record.origin.thread].has_ended) {
      if (record.header.type != PERF_RECORD_COMM) return;
      forget(record.origin.thread);
    }
    const TaskId task = task_of(record.origin.thread);
    catalog_.task(task).process = record.origin.process;
    if (cpu.running != task) {
      stop_waiting(task, cpu, batch);
      const bool enters = record.header.type == PERF_RECORD_SWITCH && !record.is_switch_out();
      run(cpu, task, TaskState::kUnknown, batch, enters ? Kind::kSwitch : Kind::kRunning);
    }
    if (record.is_switch_out()) {
      const bool preempted = (record.header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
      if (preempted) ++(waiting_[task] = &cpu)->waiters;
      leave(cpu, preempted ? TaskState::kPreempted : TaskState::kBlocked, batch);
    } else if (record.header.type == PERF_RECORD_EXIT) {
      end_thread(record.origin.thread);
      leave(cpu, TaskState::kDead, batch);
    } else if (record.header.type == PERF_RECORD_FORK) {
      forget(record.change.thread);
      const TaskId child = task_of(record.change.thread);
      catalog_.task(child).name = catalog_.task(task).name;
      catalog_.task(child).process = record.change.process;
    } else if (record.header.type == PERF_RECORD_COMM) {
      const char* const name = record.naming.name;
      catalog_.task(task_of(record.naming.thread)).name.assign(name, strnlen(name, 16));
    }
  }

  std::deque<Cpu> cpus_;
  absl::flat_hash_map<TaskId, Cpu*> waiting_;  ///< Preempted threads, and where.
  Cpu* first_ = nullptr;
  Nanos last_time_ = 0;
};

}  // namespace

std::unique_ptr<Kernel> follow_with_perf(Catalog& catalog, int process, bool leaves_room) {
  auto perf = std::make_unique<Perf>(catalog);
  // Older kernels would show every preempted thread as blocked.
  const bool is_old = strverscmp(read_text("/proc/sys/kernel/osrelease").c_str(), "4.17") < 0;
  if (!is_old && perf->follow(process, leaves_room ? kRingBytes / 2 : kRingBytes)) {
    catalog.note(NoteKind::kOwnThreadsOnly, "only the program's own threads are recorded");
    return perf;
  }
  const char* const cause = is_old ? "it is older than 4.17" : std::strerror(errno);
  catalog.note(NoteKind::kNoContextSwitches,
               fmt::format("cores and context switches are not recorded, since the kernel refuses "
                           "perf_event_open ({}); {}",
                           cause, kPerfNeeds));
  return std::make_unique<Kernel>(catalog);
}

}  // namespace ticktrail::record
