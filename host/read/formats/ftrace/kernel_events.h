#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/node_hash_map.h>

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "model/batch.h"
#include "model/catalog.h"
#include "read/formats/ftrace/markers.h"
#include "read/formats/ftrace/tracepoints.h"

namespace ticktrail::ftrace {

/// What the CPU was doing, by a record's flags.
enum class Context : std::uint8_t { kTask, kSoftInterrupt, kInterrupt };

/// What every record says of itself.
struct Origin {
  Nanos time = 0;
  std::uint32_t cpu = 0;
  /// Negative if it is not known.
  std::int64_t pid = -1;
  Context context = Context::kTask;
};

/// A tracepoint with its site in the catalog.
struct EventType {
  Meaning meaning = Meaning::kInstant;
  std::span<const FieldUse> uses;
  SiteId site = kNone;
  Callback callback = Callback::kInitcall;
};

/// The one interpretation of the Linux kernel's events, for text and binary traces alike. For each
/// record, in order of time, call `at` and then say what the record is.
class KernelEvents {
 public:
  explicit KernelEvents(Catalog& catalog) : catalog_(catalog), markers_(catalog) {}

  EventType type_named(std::string_view name);
  /// For an RTOS, in which interrupts nest, and so do system calls.
  void allow_nesting() { nests_ = true; }

  /// The CPU lost events before its next record; `count` is 0 if it is not known.
  void lose(std::uint32_t cpu, std::uint64_t count, GapCause cause);
  /// Nothing is known of any CPU from its last record to its next.
  void lose_all(GapCause cause);
  /// Gives the count that an earlier `lose` lacked.
  void count_earlier_loss(std::uint64_t count) { late_count_ += count; }
  /// Whether the record is one that another instance has just brought as well. `content` is all of
  /// it but the time.
  bool is_copy(std::uint32_t cpu, std::size_t instance, std::string_view content);

  /// What follows goes to `batch`.
  void at(Batch& batch, const Origin& origin);
  /// True if the record's fields should be attached to the event that this adds.
  bool apply(const EventType& type, const Fields& fields);
  void instant(SiteId site) { add(Kind::kMark, site); }
  void marker(std::string_view text) { markers_.add(*batch_, here_, text); }
  void enter_function(SiteId site) {
    has_functions_ = true;
    add(Kind::kBegin, site, flavor_of(SpanKind::kFunction));
  }
  /// `duration` is as for Kind::kEnd.
  void leave_function(SiteId site, Nanos duration) {
    add(Kind::kEnd, site, flavor_of(SpanKind::kFunction), duration);
  }
  /// Ends a span whose real end is not in the trace.
  void cut_span(SpanKind kind, SiteId site) {
    add(Kind::kEnd, site, flavor_of(kind));
    batch_->events().back().is_uncertain = true;
  }

  /// The present lifetime of a thread, for events that come from elsewhere. `pid` is not 0.
  TaskId task_of(std::int64_t pid) { return thread_of(pid).task; }
  /// The time, task and core of the record at hand.
  const Event& here() const { return here_; }
  /// The record's own task has no name yet.
  bool wants_name() const { return thread_ != nullptr && !thread_->named; }
  /// A name from the kernel's cache of them, which may be stale or cut short.
  void suggest_name(std::string_view name);
  /// The process of the record's own task.
  void set_process(std::int64_t process);
  /// Warns that the trace's clock has no known rate.
  void note_ticks();

  /// Reports the losses that no record followed, and names the processes.
  void finish(Batch& batch);

 private:
  struct OpenCallback {
    Callback family;
    Context context;
    SiteId site;
    Nanos begin;
    /// kNone if its span lies in that of an interrupt.
    TaskId task;
    bool has_span;
  };
  struct Thread {
    TaskId task = kNone;
    bool named = false;
    bool has_run = false;
    bool has_exited = false;
    bool has_ended = false;  ///< The catalog has been told.
    /// It was seen to be created, and has yet to return from the call that made it.
    bool is_new = false;
    /// System calls by number and by name may both be traced.
    std::array<bool, 2> in_syscall{};
    bool syscalls_overlap = false;
    /// The innermost is last.
    std::vector<OpenCallback> callbacks;
  };
  struct Cpu {
    CoreId core = kNoCore;
    Thread idle;
    /// Of the last record.
    std::int64_t pid = -1;
    Thread* thread = nullptr;
    /// By the last switch.
    TaskId running = kNone;
    TaskId left = kNone;
    std::int64_t exited = kUnstated;  ///< The pid of `left`, if that has exited.
    SiteId interrupt = kNone;
    /// The handlers that `interrupt` is nested in. Only firmware has any.
    std::vector<SiteId> outer_interrupts;
    void return_from_interrupt() {
      interrupt = outer_interrupts.empty() ? kNone : outer_interrupts.back();
      if (!outer_interrupts.empty()) outer_interrupts.pop_back();
    }
    SiteId soft_interrupt = kNone;
    SiteId idle_state = kNone;
    SiteId frequency = kNone;
    bool has_gap = false;
    GapCause gap_cause = GapCause::kDropped;
    std::uint64_t lost = 0;
    std::string last_content;
    std::size_t last_instance = 0;
  };

  Cpu& cpu_numbered(std::uint64_t number) {
    if (number >= cpus_.size()) add_cpus(number);
    return *cpus_[number];
  }
  void add_cpus(std::uint64_t last);
  Thread& thread_of(std::int64_t pid);
  Thread& named_thread(std::int64_t pid, std::string_view name);
  void start_lifetime(Thread& thread, std::int64_t pid);
  void end_lifetime(Thread& thread);
  void end_exited_thread();
  void name_process(TaskId id);
  void report_gap(Cpu& cpu);

  void add(Kind kind, std::uint32_t subject, std::uint8_t flavor = 0,
           std::int64_t value = kUnstated) {
    batch_->add({here_.time, value, subject, here_.task, here_.core, kind, flavor});
  }
  void switch_task(const Fields& fields);
  void repeat_switch(Fields fields);
  void wake(const Fields& fields);
  void enter_interrupt(SpanKind kind, SiteId site);
  void leave_interrupt(SpanKind kind, SiteId site);
  void cut_interrupts(SpanKind down_to);
  void enter_syscall(SiteId site, bool by_name);
  void leave_syscall(SiteId site, bool by_name);
  // These four are in callbacks.cpp.
  void enter_callback(const EventType& type, std::string_view function);
  void leave_callback(const EventType& type);
  void begin_callback(const OpenCallback& callback);
  void cut_callbacks(std::size_t kept);
  void sample_latency(Meaning meaning, const Fields& fields);
  void sample_power(Meaning meaning, const Fields& fields);
  SiteId numbered_site(Meaning family, std::int64_t number);

  Catalog& catalog_;
  Markers markers_;
  std::vector<std::unique_ptr<Cpu>> cpus_;
  absl::node_hash_map<std::int64_t, Thread> threads_;
  absl::flat_hash_map<std::pair<Meaning, std::int64_t>, SiteId> numbered_sites_;
  std::vector<TaskId> tasks_;
  SiteId untraced_ = kNone;
  bool has_switches_ = false;
  bool has_functions_ = false;
  bool has_timer_exits_ = false;
  Nanos last_gap_ = 0;
  bool nests_ = false;
  std::uint64_t late_count_ = 0;

  // Of the record at hand.
  Batch* batch_ = nullptr;
  Event here_;
  Context context_ = Context::kTask;
  Cpu* cpu_ = nullptr;
  Thread* thread_ = nullptr;
};

}  // namespace ticktrail::ftrace
