// Reads SEGGER SystemView recordings and the raw streams of its target library.
#include "read/reader.h"

#include <algorithm>
#include <optional>

#include "model/error.h"
#include "model/lifetimes.h"
#include "model/notes.h"
#include "model/units.h"
#include "read/formats/recorder/arguments.h"
#include "read/formats/systemview/names.h"

namespace ticktrail::systemview {
namespace {

struct CoreState {
  CoreId id = kNoCore;
  /// Meaningful if `known`.
  TaskId task = kNone;
  bool known = false;
  SiteId timer = kNone;
  InterruptStack interrupts;
};

struct Stream {
  Stream(const ReadContext& context, const Extent& where, MarkerUse& markers)
      : extent(where), names(context, where, markers), packets(context.input, where) {}

  Extent extent;
  Names names;
  PacketReader packets;
  std::array<CoreState, 2> cores;
  Packet packet;
  bool started = false;
  bool stopped = false;
  std::uint64_t ticks = 0;
  Nanos time = 0;
  std::uint32_t dropped = 0;
  /// NuttX's hooks stop the task at each interrupt, and record no wait and no wake-up.
  bool is_nuttx = names.runs("NuttX");
  /// The last reading of the system's own time, less our ticks if it is in cycles.
  std::optional<std::uint64_t> system_time;
};

struct TaskRecord {
  TaskId id = kNone;
  bool has_run = false;
  bool deleted = false;
  Nanos created = -1;
  std::int64_t priority = kUnstated;
};

// Kernels number the idle tasks of several cores.
bool is_idle_name(std::string_view name) {
  name = name.substr(0, name.find_last_not_of("0123456789 ") + 1);
  return name == "IDLE" || name == "idle" || name == "Idle_Task" || name == "Idle Task";
}

class SystemViewReader : public Reader {
 public:
  explicit SystemViewReader(const ReadContext& context) : catalog_(context.catalog) {
    MarkerUse markers;
    for (const Extent& extent : find_extents(context.input)) {
      auto stream = std::make_unique<Stream>(context, extent, markers);
      if (advance(*stream)) streams_.push_back(std::move(stream));
    }
    has_one_core_ = streams_.size() == 1 && !streams_[0]->extent.interleaved;
    // NuttX's markers are the system calls of each task.
    if (!streams_.empty() && !streams_[0]->is_nuttx) crossing_markers_ = markers.crossing();
    // A link starts with a greeting of at most this size; more is the tail of earlier packets.
    Cursor start(context.input);
    if (!streams_.empty() && !start.peek(1).starts_with(';') && streams_[0]->extent.begin > 32) {
      catalog_.note(NoteKind::kBytesBeforeSync, "bytes before the first sync could not be decoded",
                    streams_[0]->extent.begin);
    }
  }

  bool read(Batch& batch) override {
    batch_ = &batch;
    while (!batch.full() && !streams_.empty()) {
      const auto earliest =
          std::ranges::min_element(streams_, {}, [](const auto& stream) { return stream->time; });
      stream_ = earliest->get();
      core_ = &stream_->cores[stream_->packet.core];
      if (core_->id == kNoCore) {
        core_->id = catalog_.intern_core(stream_->extent.core + stream_->packet.core);
      }
      try {
        if (!is_copy()) interpret(stream_->packet.id, stream_->packet.payload);
      } catch (const protozero::exception&) {
        note_packet(NoteKind::kBadPacket, "is too short");
        catalog_.damaged_bytes += stream_->packets.offset() - stream_->packet.offset;
        gap(GapCause::kDamaged, 0);
      }
      if (!advance(*stream_)) streams_.erase(earliest);
    }
    return !streams_.empty();
  }

 private:
  static bool advance(Stream& stream) {
    if (!stream.packets.next(stream.packet)) return false;
    // The first delay counts from some moment before the trace.
    if (stream.started && stream.packet.id != kDamage) stream.ticks += stream.packet.ticks;
    stream.started = true;
    stream.time = ticks_to_nanos(stream.ticks, stream.names.hertz);
    return true;
  }

  // Whether another core's stream has just brought the packet in hand.
  bool is_copy() {
    const Packet& packet = stream_->packet;
    if (!stream_->extent.has_copies || has_one_core_ ||
        (packet.id != kOverflow && packet.id != kTaskReady && packet.id != kStackInfo)) {
      return false;
    }
    if (std::exchange(originals_time_, stream_->ticks) != stream_->ticks) originals_.clear();
    const std::uint32_t number = Payload(packet.payload).number();
    const auto [original, is_new] = originals_.try_emplace({packet.id, number}, core_->id);
    return !is_new && original->second != core_->id;
  }

  template <class Flavor = std::uint8_t>
  void add(Kind kind, std::uint32_t subject, Flavor flavor = {}, std::int64_t value = kUnstated) {
    batch_->add({.time = stream_->time,
                 .value = value,
                 .subject = subject,
                 .core = core_->id,
                 .kind = kind,
                 .flavor = flavor_of(flavor)});
  }

  SiteId site(Names::Table table, Payload& payload) {
    return stream_->names.find(table, payload.number()).site;
  }

  void note_packet(NoteKind kind, std::string_view fault) {
    catalog_.note(kind, fmt::format("the packet at byte {} {}", stream_->packet.offset, fault));
  }

  void interpret(std::uint32_t id, Payload& payload) {
    switch (id) {
      case kInterruptEnter:
        core_->interrupts.enter(Payload(payload).number());
        return add(Kind::kBegin, site(Names::kInterrupts, payload), SpanKind::kInterrupt);
      case kInterruptExit:
      case kInterruptToScheduler: return leave_interrupt(id);
      case kTaskStart: return start_task(payload.number());
      case kTaskStop:
        if (stream_->is_nuttx) return;
        core_->known = false;
        add(Kind::kSwitch, kNone, TaskState::kPreempted);
        batch_->events().back().is_to_scheduler = true;
        return;
      case kIdle: return run(idle_task_);
      case kTaskReady: return wake(payload.number());
      case kTaskBlock: return block(task(payload.number()).id);
      case kTaskCreate: return create_task(payload.number());
      case kTaskTerminate: {
        TaskRecord& record = task(payload.number());
        if (!std::exchange(record.deleted, true)) add(Kind::kDelete, record.id);
        return;
      }
      case kTaskInfo: return describe_task(payload);
      case kStackInfo: return describe_stack(payload);
      case kMarkerStart: return add_marker(Kind::kBegin, payload);
      case kMarkerStop: return add_marker(Kind::kEnd, payload);
      case kTimerEnter: return add(Kind::kBegin, core_->timer = site(Names::kResources, payload));
      case kTimerExit:
        if (core_->timer == kNone) core_->timer = catalog_.intern_site("timer");
        return add(Kind::kEnd, std::exchange(core_->timer, kNone));
      case kDataSample: return sample(payload);
      case kPrint: return print(payload);
      case kEndCall:
        add(Kind::kEnd, site(Names::kCalls, payload), SpanKind::kSyscall);
        if (!payload.empty()) batch_->attach("result", std::uint64_t{payload.number()});
        return;
      case kExtended: return interpret_extended(payload);
      default: return id >= kFirstCall && id != kDamage ? call(id, payload) : control(id, payload);
    }
  }

  void leave_interrupt(std::uint32_t id) {
    if (core_->interrupts.leave()) return add(Kind::kEnd, kNone, SpanKind::kInterrupt);
    add(Kind::kProgress, kNone);
    // SEGGER's patch for FreeRTOS records an exit to the scheduler at each yield of a task.
    if (id == kInterruptToScheduler) return;
    catalog_.note(NoteKind::kExitWithoutEntry,
                  "an interrupt was left that was not seen to be entered");
  }

  void add_marker(Kind edge, Payload& payload) {
    if (crossing_markers_.contains(Payload(payload).number())) {
      return add(edge, site(Names::kMarkers, payload), SpanKind::kAsync, 0);
    }
    add(edge, site(Names::kMarkers, payload));
  }

  void wake(std::uint32_t id) {
    // The file of one core also has the wake-ups of the other's tasks.
    const bool is_elsewhere = stream_->extent.has_copies && has_one_core_ &&
                              stream_->names.has_two_cores && !stream_->names.is_ever_started(id);
    if (is_elsewhere) return add(Kind::kProgress, kNone);
    add(Kind::kReady, task(id).id);
    if (!stream_->extent.has_copies || has_one_core_) return;
    // Every core has a copy, so the waker is known only if the others are idle.
    CoreId waker = kNoCore;
    int busy = 0;
    for (const auto& stream : streams_) {
      const CoreState& core = stream->cores[0];
      const bool idles = core.task == kNone || catalog_.task(core.task).idle;
      if (core.known && idles && core.interrupts.empty()) continue;
      waker = core.id;
      ++busy;
    }
    batch_->events().back().core = busy == 1 ? waker : kNoCore;
  }

  // The packets about the recording itself.
  void control(std::uint32_t id, Payload& payload) {
    Stream& stream = *stream_;
    switch (id) {
      case kOverflow: {
        // The count runs on from one overflow to the next.
        const std::uint32_t total = payload.number();
        const std::uint32_t before = std::exchange(stream.dropped, total);
        gap(GapCause::kDropped, total >= before ? total - before : total);
        if (!stream.extent.has_copies || has_one_core_) return;
        // The cores lost their packets together.
        batch_->events().back().core = kNoCore;
        for (const auto& each : streams_) {
          each->dropped = total;
          each->cores[0] = {each->cores[0].id};
        }
        return;
      }
      case kDamage:
        catalog_.damaged_bytes += stream.packet.ticks;
        note_packet(NoteKind::kBadPacket, "is damaged or cut short");
        stream.system_time.reset();
        return gap(GapCause::kDamaged, 0);
      case kTraceStop: stream.stopped = true; return add(Kind::kProgress, kNone);
      case kTraceStart:
        if (!std::exchange(stream.stopped, false)) return;
        stream.system_time.reset();
        return gap(GapCause::kPaused, 0);
      case kInit:
        if (const std::uint32_t hertz = payload.number(); hertz != stream.names.hertz) {
          throw Error("byte {}: the clock's rate changes from {} to {} Hz", stream.packet.offset,
                      stream.names.hertz, hertz);
        }
        return;
      case kSystemCycles:
      case kSystemMicros: return check_for_reboot(id, payload);
      case kNop:
      case kSystemDescription:
      case kModuleDescription:
      case kNameResource:
      case kModuleCount: return;
      default: return note_packet(NoteKind::kUnknownPacket, "is of an unknown kind");
    }
  }

  // A target announces itself alike after a reset and when asked again. Only its time tells which.
  void check_for_reboot(std::uint32_t id, Payload& payload) {
    // Zephyr sends its cycle counter as microseconds.
    const bool in_micros = id == kSystemMicros && !stream_->names.runs("Zephyr");
    std::uint64_t now = payload.number();
    now = in_micros ? now | std::uint64_t{payload.number()} << 32 : now - stream_->ticks;
    const auto before = std::exchange(stream_->system_time, now);
    if (!before) return;
    // Some counters have just 24 bits, and they are read a little before the packet's time is.
    constexpr std::uint64_t kSlack = 1 << 17;
    if (in_micros ? now >= *before : (now - *before + kSlack) % (1 << 24) < 2 * kSlack) {
      return;
    }
    stream_->dropped = 0;
    gap(GapCause::kRebooted, 0);
  }

  void gap(GapCause cause, std::int64_t lost_events) {
    add(Kind::kGap, kNone, cause, lost_events);
    if (stream_->extent.interleaved) batch_->events().back().core = kNoCore;
    for (CoreState& core : stream_->cores) core = {core.id};
  }

  // Cores that share their memory share their tasks.
  TaskRecord& task(std::uint32_t id) {
    TaskRecord& record = tasks_[stream_->names.address(id)];
    return record.id == kNone ? new_life(record, id) : record;
  }

  TaskRecord& new_life(TaskRecord& record, std::uint32_t id) {
    const std::string name = fmt::format("task {:#x}", stream_->names.address(id));
    if (record.id == idle_task_) idle_task_ = kNone;
    catalog_.lifetimes().end_task(record.id);
    const bool idle = has_one_core_ && stream_->names.is_unnamed_idle(id);
    record = {
        catalog_.lifetimes().begin_task({.id = id, .name = idle ? "IDLE" : name, .idle = idle})};
    if (idle) idle_task_ = record.id;
    return record;
  }

  void create_task(std::uint32_t id) {
    TaskRecord& record = task(id);
    if (record.created == stream_->time) return;  // Each core's stream has a copy.
    if (record.has_run && !record.deleted) add(Kind::kDelete, record.id);
    if (record.has_run || record.deleted) new_life(record, id);
    record.created = stream_->time;
    add(Kind::kCreate, record.id);
  }

  void start_task(std::uint32_t id) {
    TaskRecord& record = task(id);
    if (record.deleted && record.id != core_->task) new_life(record, id);
    record.has_run = true;
    run(record.id);
  }

  void run(TaskId next) {
    const bool stays = core_->known && core_->task == next;
    add(stays ? Kind::kRunning : Kind::kSwitch, next,
        stream_->is_nuttx ? TaskState::kUnknown : TaskState::kPreempted);
    core_->task = next;
    core_->known = true;
  }

  void block(TaskId id) {
    if (core_->known && core_->task == id) return add(Kind::kBlock, kNone, TaskState::kBlocked);
    add(Kind::kSuspend, id, TaskState::kBlocked);
  }

  void describe_task(Payload& payload) {
    TaskRecord& record = task(payload.number());
    const std::int64_t priority = static_cast<std::int32_t>(payload.number());
    Task& described = catalog_.task(record.id);
    if (const std::string_view name = payload.string(); !name.empty()) {
      catalog_.rename(described.name, name);
    }
    described.idle = is_idle_name(described.name);
    if (described.idle && has_one_core_ && !stream_->names.has_two_cores) idle_task_ = record.id;
    if (record.priority == kUnstated) described.priority = record.priority = priority;
    if (std::exchange(record.priority, priority) != priority) {
      add(Kind::kPriority, record.id, 0, priority);
    }
  }

  void describe_stack(Payload& payload) {
    const TaskId id = task(payload.number()).id;
    const std::uint32_t base = payload.number();
    const std::uint32_t size = payload.number();
    const std::uint32_t used = payload.number();
    // For a new thread, Zephyr swaps the base and the size. It leaves the usage unset there, as
    // NuttX does everywhere.
    const bool is_swapped = size > base && (size >= 1 << 24 || stream_->names.runs("Zephyr"));
    if (is_swapped || stream_->is_nuttx) return;
    if (used != 0 && used <= size) add(Kind::kStackHeadroom, id, 0, size - used);
  }

  void sample(Payload& payload) {
    const Names::Entry& data = stream_->names.find(Names::kData, payload.number());
    const std::uint32_t bits = payload.number();
    if (data.type == DataType::kFloat) {
      const double value = std::bit_cast<float>(bits);
      return add(Kind::kCounter, data.site, NumberType::kReal, std::bit_cast<std::int64_t>(value));
    }
    add(Kind::kCounter, data.site, NumberType::kSigned,
        data.type == DataType::kSigned ? std::int64_t{static_cast<std::int32_t>(bits)} : bits);
  }

  void print(Payload& payload) {
    constexpr std::array kLevels = {LogLevel::kInfo, LogLevel::kWarning, LogLevel::kError,
                                    LogLevel::kError};
    const std::string_view format = payload.string();
    const LogLevel level = kLevels[payload.number() % kLevels.size()];
    std::vector<recorder::Value> values;
    for (payload.number(); !payload.empty();)
      values.push_back({TICKTRAIL_UINT32, payload.number()});
    // With no arguments, the target has formatted the text.
    add(Kind::kLog, catalog_.intern_site(values.empty() ? "log" : format), level);
    batch_->attach_text(values.empty()
                            ? std::string(format.substr(0, format.find_last_not_of("\r\n") + 1))
                            : recorder::format_log(format, values));
  }

  ObjectId heap(std::uint32_t address, const std::string* name) {
    const auto [entry, added] = heaps_.try_emplace(address);
    if (added) entry->second = catalog_.add_object({name ? *name : "heap", ObjectKind::kHeap});
    return entry->second;
  }

  void interpret_extended(Payload& payload) {
    const Names& names = stream_->names;
    const std::uint32_t id = payload.number();
    if (id == kMark) return add(Kind::kMark, site(Names::kMarkers, payload));
    if (id == kNameMarker || id == kRegisterData) return;
    if (id > kHeapFree) return note_packet(NoteKind::kUnknownPacket, "is of an unknown kind");
    const std::uint32_t heap_id = payload.number();
    const ObjectId object = heap(names.address(heap_id), names.resource_name(heap_id));
    const std::uint32_t address = names.address(payload.number());
    if (id == kHeapFree) return add(Kind::kFree, object, 0, address);
    const std::int64_t size = std::int64_t{payload.number()} << names.id_shift;
    if (id == kHeapDefine) {
      catalog_.object(object).capacity = size;
      return;
    }
    add(Kind::kAllocate, object, 0, address);
    batch_->attach("size", size);
  }

  void call(std::uint32_t id, Payload& payload) {
    Names& names = stream_->names;
    if (names.heap_events != 0 && id - names.heap_events < 2) {
      const bool allocates = id == names.heap_events;
      add(allocates ? Kind::kAllocate : Kind::kFree, heap(0, nullptr), 0, payload.number());
      if (allocates) batch_->attach("size", std::int64_t{payload.number()});
      return;
    }
    const Names::Entry& entry = names.find(Names::kCalls, id);
    if (entry.returns) {
      add(Kind::kBegin, entry.site, SpanKind::kSyscall);
    } else {
      add(Kind::kMark, entry.site);
    }
    for (const Names::Parameter& parameter : entry.parameters) {
      if (payload.empty()) return;
      batch_->attach(parameter.name, take_argument(parameter.format, payload));
    }
    if (!entry.parameters.empty()) return;
    // Without a description, all that is known is that most arguments are numbers.
    try {
      for (std::string key = "arg0"; !payload.empty() && key.back() <= '9'; ++key.back()) {
        batch_->attach(key, std::uint64_t{payload.number()});
      }
    } catch (const protozero::exception&) {
      note_packet(NoteKind::kUndescribedCall, "has text; name its SYSVIEW_*.txt with --symbols");
    }
  }

  Argument::Value take_argument(char format, Payload& payload) {
    if (format == 's') return payload.string();
    const std::uint32_t value = payload.number();
    if (format == 'd') return std::int64_t{static_cast<std::int32_t>(value)};
    if (format != 't' && format != 'I') return std::uint64_t{value};
    const std::uint32_t address = stream_->names.address(value);
    if (const std::string* name = stream_->names.resource_name(value)) return *name;
    const auto found = tasks_.find(address);
    if (found != tasks_.end()) return catalog_.task(found->second.id).name;
    return std::uint64_t{address};
  }

  Catalog& catalog_;
  std::vector<std::unique_ptr<Stream>> streams_;
  bool has_one_core_ = false;
  /// What runs when the stream says idle, if it is known.
  TaskId idle_task_ = kNone;
  absl::flat_hash_set<std::uint32_t> crossing_markers_;
  /// The core that brought each packet first, by id and first number, of those at this tick.
  absl::flat_hash_map<std::pair<std::uint32_t, std::uint32_t>, CoreId> originals_;
  std::uint64_t originals_time_ = 0;
  /// Both by address.
  absl::flat_hash_map<std::uint32_t, TaskRecord> tasks_;
  absl::flat_hash_map<std::uint32_t, ObjectId> heaps_;

  // Those of the packet in hand.
  Batch* batch_ = nullptr;
  Stream* stream_ = nullptr;
  CoreState* core_ = nullptr;
};

}  // namespace
}  // namespace ticktrail::systemview

namespace ticktrail {

extern const InputFormat kSystemViewInput = {
    "SystemView",
    [](std::string_view head, Input& /*input*/) { return systemview::is_systemview(head); },
    [](const ReadContext& context) -> std::unique_ptr<Reader> {
      return std::make_unique<systemview::SystemViewReader>(context);
    }};

}  // namespace ticktrail
