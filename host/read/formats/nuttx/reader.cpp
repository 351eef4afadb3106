// Reads NuttX's `trace dump`, in every layout since 2020.
//
// Each line is labelled with the task at the head of the ready list, which changes some time before
// the switch. So the task that runs is taken from the switches, and from the label only until then.
#include "read/reader.h"

#include <absl/container/flat_hash_set.h>

#include "model/error.h"
#include "model/notes.h"
#include "read/formats/ftrace/text_events.h"
#include "read/formats/nuttx/lines.h"
#include "read/text/scan.h"
#include "symbols/function_table.h"

namespace ticktrail::nuttx {
namespace {

using ftrace::Fields;
using ftrace::Line;
using ftrace::Meaning;

constexpr std::int64_t kUnknownPid = -1;
/// What the dump gives as the priority of the task that a CPU starts with.
constexpr std::int64_t kUnsetPriority = 255;
/// Cores may write their notes a little out of order. A longer step back is the clock's.
constexpr Nanos kMostDisorder = 1'000'000;

// `comm=name pid=3`, where each key has `prefix`. A priority follows since 2022.
bool take_task(std::string_view& text, std::string_view prefix, std::string_view& name,
               std::int64_t& pid, std::int64_t& priority) {
  const std::string pid_key = ' ' + std::string(prefix) + "pid=";
  if (!take(text, prefix) || !take(text, "comm=") || !take_until(text, pid_key, name) ||
      !take_number(text, pid) || pid < 0) {
    return false;
  }
  if (name == "<noname>") name = {};
  std::string_view rest = text;
  if (take(rest, ' ') && take(rest, prefix) && take(rest, "prio=") && take_number(rest, priority)) {
    text = rest;
  }
  return true;
}

bool parse_switch(std::string_view text, Fields& fields) {
  return take_task(text, "prev_", fields.name, fields.id, fields.value) &&
         take(text, " prev_state=") && take_until(text, " ==> ", fields.state) &&
         take_task(text, "next_", fields.next_name, fields.next_id, fields.next_priority);
}

bool recognises(std::string_view head, Input& input) {
  ftrace::TextSource source(input);
  std::string_view text;
  for (std::size_t seen = 0; seen < head.size() && source.next(text); seen += text.size() + 1) {
    if (Line line; ftrace::parse_event_line(text, line)) return parse_line(text, line);
  }
  return false;
}

class NuttxReader final : public Reader {
 public:
  explicit NuttxReader(const ReadContext& context)
      : catalog_(context.catalog),
        functions_(context.symbols),
        lines_(context.input, catalog_),
        events_(catalog_),
        text_events_(catalog_, events_) {
    events_.allow_nesting();
  }

  bool read(Batch& batch) override {
    batch_ = &batch;
    for (std::string_view text; !batch.full();) {
      if (!lines_.next(text)) {
        events_.finish(batch);
        return false;
      }
      try {
        read_line(text);
      } catch (const Error& error) {
        throw Error("line {}: {}", lines_.number(), error.what());
      }
    }
    return true;
  }

 private:
  struct Cpu {
    std::int64_t running = kUnknownPid;
    /// The task that the CPU's first line creates, which the dump wrongly takes to be running.
    std::int64_t created_first = kUnknownPid;
    std::uint64_t interrupts = 0;
    bool has_lines = false;
    bool is_exiting = false;
  };

  void read_line(std::string_view text) {
    Line line;
    const bool has_columns = parse_line(text, line);
    if (has_columns && read_event(text, line)) return;
    text = trimmed(text);
    if (text.starts_with("# tracer:")) {
      // Of the time between two dumps, nothing is known.
      stray_bytes_ = 0;
      return lose(GapCause::kPaused);
    }
    if (text.empty() || text.starts_with('#') || text.starts_with("nsh>")) return;
    catalog_.note(NoteKind::kUnreadableLines, fmt::format("line {} was not understood: {}",
                                                          lines_.number(), text.substr(0, 120)));
    // A title above the dump or a prompt below it is no damage.
    if (has_columns || ftrace::resembles_event(text)) {
      count_damage(text.size());
    } else if (!cpus_.empty()) {
      stray_bytes_ += text.size();
    }
  }

  void count_damage(std::uint64_t bytes) {
    catalog_.damaged_bytes += bytes;
    lose(GapCause::kDamaged);
  }

  void lose(GapCause cause) {
    events_.lose_all(cause);
    cpus_.clear();
  }

  bool read_event(std::string_view text, Line& line) {
    if (stray_bytes_ > 0) count_damage(std::exchange(stray_bytes_, 0));
    origin_ = line.origin;
    follow_clock();
    cpu_ = &cpus_[origin_.cpu];
    const bool is_first = !std::exchange(cpu_->has_lines, true);
    std::string_view body = line.body;
    if (take(body, "sched_switch: ")) return switch_task(body);
    if (take(body, "sched_waking: ")) return resume(body);
    if (take(body, "sched_wakeup_new: ")) return create(body, is_first);
    if (take(body, "irq_handler_entry: ")) return enter_interrupt(body);
    if (take(body, "irq_handler_exit: ")) return leave_interrupt(body);

    if (cpu_->running == kUnknownPid && cpu_->interrupts == 0) {
      at(origin_.pid);
      name_task(trimmed(text.substr(0, line.prefix.size() + line.task_name.size())));
    } else {
      at(cpu_->interrupts > 0 ? kUnknownPid : cpu_->running);
    }
    const ftrace::EventType* type = text_events_.take_type(body);
    if (type == nullptr) return text_events_.add_unnamed(*batch_, body);
    if (type->meaning != Meaning::kMarker) {
      return text_events_.add(*batch_, ftrace::EventType(*type), body);
    }
    mark(body);
    return true;
  }

  // The time may come from a cycle counter of 32 bits, or be that of another boot.
  void follow_clock() {
    if (origin_.time + offset_ < latest_ - kMostDisorder) {
      catalog_.note(NoteKind::kClockRestarted,
                    fmt::format("the clock goes back at line {}", lines_.number()));
      offset_ = latest_ - origin_.time;
      lose(GapCause::kClockStopped);
    }
    origin_.time += offset_;
    if (origin_.time > kMaxTime) throw Error("its times add up to more than 73 years");
    latest_ = std::max(latest_, origin_.time);
  }

  void at(std::int64_t pid) {
    origin_.pid = pid;
    events_.at(*batch_, origin_);
  }

  void name_task(std::string_view name) {
    if (origin_.pid == 0) name_idle(name);
    if (events_.wants_name()) events_.suggest_name(name);
  }

  // KernelEvents gives it the name that it has in Linux.
  void name_idle(std::string_view name) {
    std::string& own = catalog_.task(events_.task_of(0)).name;
    if (name.empty() || name == "<noname>") name = "idle";
    if (own != name) catalog_.rename(own, name);
  }

  void add(Kind kind, std::int64_t pid) {
    batch_->add({.time = origin_.time,
                 .subject = events_.task_of(pid),
                 .core = catalog_.intern_core(origin_.cpu),
                 .kind = kind});
  }

  bool switch_task(std::string_view text) {
    Fields fields;
    if (!parse_switch(text, fields)) return false;
    const bool is_first = cpu_->running == kUnknownPid;
    if (is_first && fields.value == kUnsetPriority) fields.value = kUnstated;
    // Until 2021, the end of a task was printed as a switch to the task that ran.
    if (fields.state == "X" && fields.next_priority == kUnstated &&
        (fields.next_id == cpu_->running || fields.next_id == fields.id)) {
      at(cpu_->running);
      cpu_->is_exiting |= fields.id == fields.next_id;
      if (!cpu_->is_exiting) add(Kind::kDelete, fields.id);
      return true;
    }
    // Some ports note a switch after every interrupt, also when the task stays.
    if (fields.id == fields.next_id) {
      at(cpu_->running = fields.id);
      name_task(fields.name);
      if (is_first) add(Kind::kRunning, fields.id);
      return true;
    }
    if (std::exchange(cpu_->is_exiting, false)) fields.state = "X";
    if (is_first && fields.id == cpu_->created_first) fields.id = kUnstated;
    at(is_first ? kUnknownPid : cpu_->running);
    events_.apply({Meaning::kSwitch}, fields);
    if (fields.id == 0) name_idle(fields.name);
    if (fields.next_id == 0) name_idle(fields.next_name);
    cpu_->running = fields.next_id;
    return true;
  }

  // `sched_waking` only says which task runs after this interrupt. If it preempts another, it has
  // just become ready. Otherwise it may have been ready for long.
  bool resume(std::string_view text) {
    Fields woken;
    if (!take_task(text, "", woken.name, woken.id, woken.value)) return false;
    at(cpu_->running);
    if (Fields next; parse_switch(lines_.next_switch(origin_.cpu), next) && next.state == "R" &&
                     next.next_id == woken.id && next.id != woken.id && woken.id != 0) {
      events_.apply({Meaning::kWake}, woken);
    }
    return true;
  }

  bool create(std::string_view text, bool is_first) {
    Fields fields;
    if (!take_task(text, "", fields.name, fields.id, fields.value)) return false;
    at(cpu_->running);
    if (fields.id == 0) return true;
    if (is_first) cpu_->created_first = fields.id;
    events_.apply({Meaning::kFirstWake}, fields);
    return true;
  }

  // `0x8001234`, or with the kernel's own symbols `name+0x1c/0x40`. Empty if it has no name.
  std::string function_at(std::string_view text) const {
    if (std::uint64_t address = 0; take(text, "0x") && is_number(text, address, 16)) {
      return functions_.find(address) != nullptr ? functions_.name_of(address) : "";
    }
    // Searching backwards is slow, and most texts have no offset.
    const std::size_t offset = text.find('+') != kNowhere ? text.rfind("+0x") : kNowhere;
    return std::string(offset != kNowhere ? text.substr(0, offset) : "");
  }

  bool enter_interrupt(std::string_view text) {
    Fields fields;
    if (!take(text, "irq=") || !take_number(text, fields.id)) return false;
    std::string& name = interrupt_names_[fields.id];
    if (name.empty()) {
      if (take(text, " name=")) name = function_at(trimmed(text));
      // Devices of one kind share a handler.
      if (name.empty() || !handlers_.insert(name).second) name = fmt::format("IRQ {}", fields.id);
    }
    fields.name = name;
    at(cpu_->running);
    events_.apply({Meaning::kIrqEntry}, fields);
    ++cpu_->interrupts;
    return true;
  }

  bool leave_interrupt(std::string_view text) {
    Fields fields;
    if (!take(text, "irq=") || !take_number(text, fields.id)) return false;
    at(cpu_->running);
    if (cpu_->interrupts == 0) {
      catalog_.note(NoteKind::kExitWithoutEntry,
                    "an interrupt was left that was not seen to be entered");
      return true;
    }
    --cpu_->interrupts;
    events_.apply({Meaning::kIrqExit}, fields);
    return true;
  }

  // Critical sections and scheduler locks need not nest with other zones, so an end goes by name.
  void mark(std::string_view text) {
    std::string_view name = trimmed(text);
    // All tasks share one memory, so a counter is the same whoever sets it.
    if (std::string_view pid; take(name, "C|") && take_until(name, "|", pid)) {
      return events_.marker(fmt::format("C|0|{}", name));
    }
    const bool begins = take(name, "B|");
    if (std::string_view pid; !(begins || take(name, "E|")) || !take_until(name, "|", pid)) {
      return events_.marker(text);
    }
    if (name.starts_with("sched_lock:")) name = "sched_lock";
    // In 2023, `trace dump -a` printed system calls with their arguments as zones.
    if (name.starts_with("sys_")) name = name.substr(0, name.find_first_of("( "));
    const std::string function = function_at(name);
    if (!function.empty()) name = function;
    events_.marker(begins ? std::string_view(marker_.assign("B|0|").append(name)) : "E");
    const absl::string_view key(name.data(), name.size());
    Event& event = batch_->events().back();
    if (begins) {
      zones_.try_emplace(key, event.subject);
    } else if (const auto zone = zones_.find(key); zone != zones_.end()) {
      event.subject = zone->second;
    }
  }

  Catalog& catalog_;
  FunctionTable functions_;
  Lines lines_;
  ftrace::KernelEvents events_;
  ftrace::TextEvents text_events_;
  /// Since the last gap.
  absl::node_hash_map<std::uint32_t, Cpu> cpus_;
  absl::flat_hash_map<std::int64_t, std::string> interrupt_names_;
  absl::flat_hash_set<std::string> handlers_;
  absl::flat_hash_map<std::string, SiteId> zones_;
  std::string marker_;  ///< Kept for its storage.
  Nanos offset_ = 0;
  Nanos latest_ = 0;
  /// Of the unreadable lines since the last event. They are damage if another follows.
  std::uint64_t stray_bytes_ = 0;

  // Of the line at hand.
  Batch* batch_ = nullptr;
  ftrace::Origin origin_;
  Cpu* cpu_ = nullptr;
};

}  // namespace
}  // namespace ticktrail::nuttx

namespace ticktrail {

extern const InputFormat kNuttxInput = {"NuttX trace dump", nuttx::recognises,
                                        [](const ReadContext& context) -> std::unique_ptr<Reader> {
                                          return std::make_unique<nuttx::NuttxReader>(context);
                                        }};

}  // namespace ticktrail
