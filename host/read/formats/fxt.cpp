// Reads the Fuchsia trace format.
#include "format/fxt.h"

#include <algorithm>
#include <map>

#include "io/byte_order.h"
#include "model/error.h"
#include "model/notes.h"
#include "model/units.h"
#include "read/order/sorted_reader.h"
#include "read/tracks/processes.h"
#include "read/tracks/sample.h"

namespace ticktrail {
namespace {

using Word = std::uint64_t;

const ByteOrder kLittle(std::endian::little);
const ByteOrder kBig(std::endian::big);

struct Malformed {
  const char* cause;
};

/// What is left of a record.
class Words {
 public:
  Words(std::string_view bytes, ByteOrder order) : bytes_(bytes), order_(order) {}

  Word next() { return order_.read<Word>(text(sizeof(Word)).data()); }
  std::int64_t next_signed() { return static_cast<std::int64_t>(next()); }
  std::string_view text(std::size_t size) {
    if (size > bytes_.size()) throw Malformed{"is shorter than its fields"};
    const std::string_view start = bytes_.substr(0, size);
    bytes_.remove_prefix((size + 7) / 8 * 8);
    return start;
  }
  std::size_t bytes_left() const { return bytes_.size(); }

 private:
  std::string_view bytes_;
  ByteOrder order_;
};

/// Each source of records has its own tables and clock.
struct Provider {
  struct String {
    NameId name = 0;
    SiteId site = kNone;
  };
  Word hertz = 1'000'000'000;
  absl::flat_hash_map<Word, String> strings;
  absl::flat_hash_map<Word, std::pair<std::int64_t, std::int64_t>> threads;
  Nanos last_time = -1;
};

TaskState state_of(Word state) {
  switch (state) {
    case fxt::scheduling::kNew: return TaskState::kReady;
    case fxt::scheduling::kRunning: return TaskState::kPreempted;
    case fxt::scheduling::kSuspended: return TaskState::kSuspended;
    case fxt::scheduling::kBlocked: return TaskState::kBlocked;
    case fxt::scheduling::kDying:
    case fxt::scheduling::kDead: return TaskState::kDead;
    default: return TaskState::kUnknown;
  }
}

class FxtReader : public SortedReader {
 public:
  explicit FxtReader(const ReadContext& context) : SortedReader(context) {}

 private:
  void scan() override {
    Cursor cursor(input_);
    const ByteOrder order = kBig.read<Word>(cursor.peek(8).data()) == fxt::kMagic ? kBig : kLittle;
    while (cursor.offset() < input_.size()) {
      const Word offset = cursor.offset();
      const std::string_view start = cursor.peek(sizeof(Word));
      const Word header = start.size() < sizeof(Word) ? ~Word{0} : order.read<Word>(start.data());
      const bool large = fxt::kType.of(header) == fxt::kLargeRecord;
      const Word size = (large ? fxt::kLargeSize : fxt::kSize).of(header) * sizeof(Word);
      if (header == 0) {  // The unused part of a buffer.
        cursor.skip(sizeof(Word));
        continue;
      }
      if (size == 0 || size > input_.size() - offset) {
        catalog_.damaged_bytes += input_.size() - offset;
        catalog_.note(NoteKind::kCutShort,
                      fmt::format("the record at byte {} {}; nothing after it was read", offset,
                                  size == 0 ? "has no size" : "is cut short"));
        break;
      }
      try {
        read_record(header, {large ? "" : cursor.peek(size).substr(8, size - 8), order});
      } catch (const Malformed& fault) {
        catalog_.damaged_bytes += size;
        catalog_.note(NoteKind::kBadRecord,
                      fmt::format("the record at byte {} {}", offset, fault.cause));
        const Word type = fxt::kType.of(header);
        if (type == fxt::kEventRecord || type == fxt::kSchedulingRecord) {
          add_gap(provider_->last_time, GapCause::kDamaged);
        }
      } catch (const Error& error) {
        throw Error("byte {}: {}", offset, error.what());
      }
      cursor.skip(size);
    }
  }

  void finish(Batch& /*batch*/) override { processes_.finish(); }

  void read_record(Word header, Words words) {
    switch (fxt::kType.of(header)) {
      case fxt::kMetadataRecord: return read_metadata(header);
      case fxt::kInitializationRecord:
        provider_->hertz = words.next();
        if (provider_->hertz == 0) throw Error("the clock's rate is 0");
        return;
      case fxt::kStringRecord:
        provider_->strings[fxt::string::kIndex.of(header)] = {
            catalog_.intern(words.text(fxt::string::kLength.of(header)))};
        return;
      case fxt::kThreadRecord:
        provider_->threads[fxt::thread::kIndex.of(header)] = {words.next_signed(),
                                                              words.next_signed()};
        return;
      case fxt::kEventRecord: return read_event(header, words);
      case fxt::kKernelObjectRecord: return read_kernel_object(header, words);
      case fxt::kSchedulingRecord: return read_scheduling(header, words);
      case fxt::kLogRecord: return read_log(header, words);
      case fxt::kUserObjectRecord: return;
      case fxt::kBlobRecord:
      case fxt::kLargeRecord: return catalog_.note(NoteKind::kBlobSkipped, "a blob is not shown");
      default: throw Malformed{"is of an unknown type"};
    }
  }

  void read_metadata(Word header) {
    namespace metadata = fxt::metadata;
    const Word kind = metadata::kKind.of(header);
    const Word id = metadata::kProvider.of(header);
    if (kind == metadata::kProviderInfo || kind == metadata::kProviderSection) {
      // The rate may be stated once for all.
      provider_ = &providers_.try_emplace(id, Provider{provider_->hertz}).first->second;
    } else if (kind == metadata::kProviderEvent &&
               metadata::kEvent.of(header) == metadata::kBufferFull) {
      catalog_.note(NoteKind::kBufferFull,
                    "a provider's buffer filled up, and records were dropped");
      const auto found = providers_.find(id);
      add_gap((found != providers_.end() ? found->second : *provider_).last_time,
              GapCause::kDropped);
    }
  }

  void add_gap(Nanos time, GapCause cause) {
    if (time >= 0) add({.time = time, .value = 0, .kind = Kind::kGap, .flavor = flavor_of(cause)});
  }

  Nanos take_time(Words& words) {
    const Nanos time = ticks_to_nanos(words.next(), provider_->hertz);
    provider_->last_time = std::max(provider_->last_time, time);
    return time;
  }

  Provider::String& indexed_string(Word index) {
    const auto found = provider_->strings.find(index);
    if (found == provider_->strings.end()) throw Malformed{"uses a string that was not defined"};
    return found->second;
  }

  std::string_view take_string(Word reference, Words& words) {
    if (reference >= fxt::kInlineString) return words.text(reference - fxt::kInlineString);
    return reference == 0 ? "" : catalog_.name(indexed_string(reference).name);
  }

  SiteId site_of(Word reference, std::string_view name) {
    if (reference == 0 || reference >= fxt::kInlineString) return catalog_.intern_site(name);
    Provider::String& string = indexed_string(reference);
    if (string.site == kNone) string.site = catalog_.intern_site(name);
    return string.site;
  }

  std::pair<std::int64_t, std::int64_t> take_koids(Word reference, Words& words) {
    if (reference == 0) return {words.next_signed(), words.next_signed()};
    const auto found = provider_->threads.find(reference);
    if (found == provider_->threads.end()) throw Malformed{"uses a thread that was not defined"};
    return found->second;
  }

  TaskId take_thread(Word reference, Words& words) {
    const auto [process, thread] = take_koids(reference, words);
    return drawn().thread(processes_, process, thread);
  }

  void take_arguments(Word count, Words& words) {
    namespace argument = fxt::argument;
    arguments_.clear();
    for (; count > 0; --count) {
      const std::size_t start = words.bytes_left();
      const Word header = words.next();
      Argument& taken =
          arguments_.emplace_back(Argument{take_string(argument::kName.of(header), words), ""});
      const Word small = argument::kValue.of(header);
      switch (fxt::kType.of(header)) {
        case argument::kInt32: taken.value = std::int64_t{static_cast<std::int32_t>(small)}; break;
        case argument::kUint32: taken.value = small; break;
        case argument::kBool: taken.value = small & 1; break;
        case argument::kInt64: taken.value = words.next_signed(); break;
        case argument::kUint64:
        case argument::kPointer:
        case argument::kKoid: taken.value = words.next(); break;
        case argument::kDouble: taken.value = std::bit_cast<double>(words.next()); break;
        case argument::kString:
          taken.value = take_string(argument::kStringValue.of(header), words);
          break;
        default: break;
      }
      // Some writers leave the size 0.
      const std::size_t size = fxt::kSize.of(header) * sizeof(Word);
      words.text(size - std::min(size, start - words.bytes_left()));
    }
  }

  std::int64_t integer_argument(std::string_view key) const {
    Event sample;
    const auto found = std::ranges::find(arguments_, key, &Argument::key);
    return found != arguments_.end() && set_sample(sample, found->value) ? sample.value : kUnstated;
  }

  void attach_arguments(Batch& batch) const {
    for (const Argument& argument : arguments_) batch.attach(argument.key, argument.value);
  }

  void read_event(Word header, Words& words) {
    namespace event = fxt::event;
    Event result{.time = take_time(words)};
    result.task = take_thread(event::kThread.of(header), words);
    const std::string_view category = take_string(event::kCategory.of(header), words);
    const std::string_view name = take_string(event::kName.of(header), words);
    take_arguments(event::kArguments.of(header), words);

    const Word kind = event::kKind.of(header);
    if (kind == event::kInstant && add_log(result, category, name)) return;
    result.subject = site_of(event::kName.of(header), name);
    if (kind == event::kBegin || kind == event::kEnd) {
      result.flavor = flavor_of(drawn_kind(category, drawn().described(result.task).id));
    }
    switch (kind) {
      case event::kInstant:
      case event::kAsyncInstant: break;
      case event::kCounter: return add_samples(result, words.next_signed());
      case event::kBegin: result.kind = Kind::kBegin; break;
      case event::kEnd:
        result.kind = Kind::kEnd;
        result.subject = kNone;
        break;
      case event::kComplete: {
        const Nanos end = take_time(words);
        if (end < result.time) throw Malformed{"ends before it begins"};
        return attach_arguments(add_span(result, end - result.time));
      }
      case event::kAsyncBegin:
      case event::kAsyncEnd:
        result.kind = kind == event::kAsyncBegin ? Kind::kBegin : Kind::kEnd;
        result.flavor = flavor_of(SpanKind::kAsync);
        result.value = words.next_signed();
        if (kind == event::kAsyncEnd && event::kName.of(header) == 0) result.subject = kNone;
        break;
      case event::kFlowBegin:
      case event::kFlowStep:
      case event::kFlowEnd:
        result.kind = Kind::kFlow;
        result.flavor = flavor_of(kind == event::kFlowBegin  ? FlowPhase::kBegin
                                  : kind == event::kFlowStep ? FlowPhase::kStep
                                                             : FlowPhase::kEnd);
        result.value = words.next_signed();
        break;
      default: throw Malformed{"is an event of an unknown type"};
    }
    attach_arguments(add(result));
  }

  bool add_log(Event event, std::string_view category, std::string_view message) {
    if (arguments_.size() != 1 || arguments_[0].key != "level") return false;
    const auto* name = std::get_if<std::string_view>(&arguments_[0].value);
    const auto level = name != nullptr ? drawn_log(category, *name) : std::nullopt;
    if (!level) return false;
    event.kind = Kind::kLog;
    event.flavor = flavor_of(*level);
    event.subject = catalog_.intern_site("log");
    add(event).attach_text(message);
    return true;
  }

  void add_samples(Event sample, std::int64_t id) {
    const std::string_view name = catalog_.site_name(sample.subject);
    for (const Argument& series : arguments_) {
      if (!set_sample(sample, series.value)) throw Malformed{"has a sample that is no number"};
      sample.subject = processes_.counter(name, series.key, arguments_.size() == 1,
                                          drawn().described(sample.task).process, id);
      add(sample);
    }
  }

  void read_kernel_object(Word header, Words& words) {
    namespace object = fxt::kernel_object;
    const std::int64_t koid = words.next_signed();
    const std::string_view name = take_string(object::kName.of(header), words);
    take_arguments(object::kArguments.of(header), words);
    if (object::kKind.of(header) == object::kProcess) processes_.name_process(koid, name);
    if (object::kKind.of(header) == object::kThread) {
      catalog_.rename(
          drawn().described(drawn().thread(processes_, integer_argument("process"), koid)).name,
          name);
    }
  }

  TaskId scheduled_thread(std::pair<std::int64_t, std::int64_t> koids) {
    return koids.second == 0 ? kNone : drawn().thread(processes_, koids.first, koids.second);
  }

  void read_scheduling(Word header, Words& words) {
    namespace scheduling = fxt::scheduling;
    const Word kind = scheduling::kKind.of(header);
    if (kind > scheduling::kWakeup) throw Malformed{"is scheduling of an unknown type"};
    const bool legacy = kind == scheduling::kLegacySwitch;
    Event event{.time = take_time(words), .kind = Kind::kSwitch};
    event.core = catalog_.intern_core(
        static_cast<std::int64_t>((legacy ? scheduling::kLegacyCpu : scheduling::kCpu).of(header)));
    event.flavor =
        flavor_of(state_of((legacy ? scheduling::kLegacyState : scheduling::kState).of(header)));
    if (legacy) {
      event.task = scheduled_thread(take_koids(scheduling::kLegacyOutgoing.of(header), words));
      event.subject = scheduled_thread(take_koids(scheduling::kLegacyIncoming.of(header), words));
      event.value = static_cast<std::int64_t>(scheduling::kLegacyIncomingPriority.of(header));
    } else if (kind == scheduling::kSwitch) {
      event.task = scheduled_thread({kUnstated, words.next_signed()});
      event.subject = scheduled_thread({kUnstated, words.next_signed()});
      take_arguments(scheduling::kArguments.of(header), words);
      event.value = integer_argument("incoming_weight");
      // Zircon's idle threads have this weight.
      if (event.subject != kNone && event.value == std::numeric_limits<std::int32_t>::min()) {
        drawn().described(event.subject).idle = true;
      }
    } else {
      event.kind = Kind::kReady;
      event.subject = scheduled_thread({kUnstated, words.next_signed()});
      if (event.subject == kNone) return;
      // The record's core is where the thread will run, which says nothing of who woke it.
      event.core = kNoCore;
      take_arguments(scheduling::kArguments.of(header), words);
      const std::int64_t waker = integer_argument("waker");
      if (waker != kUnstated) event.task = scheduled_thread({kUnstated, waker});
    }
    add(event);
  }

  void read_log(Word header, Words& words) {
    Event event{.time = take_time(words), .kind = Kind::kLog, .flavor = flavor_of(LogLevel::kInfo)};
    event.task = take_thread(fxt::log::kThread.of(header), words);
    event.subject = catalog_.intern_site("log");
    const std::string_view text = words.text(fxt::log::kLength.of(header));
    add(event).attach_text(text);
  }

  Processes processes_{catalog_};
  std::map<Word, Provider> providers_;
  Provider* provider_ = &providers_[0];
  std::vector<Argument> arguments_;
};

}  // namespace

extern const InputFormat kFxtInput = {"Fuchsia FXT",
                                      [](std::string_view head, Input& /*input*/) {
                                        return head.size() >= sizeof(Word) &&
                                               (kLittle.read<Word>(head.data()) == fxt::kMagic ||
                                                kBig.read<Word>(head.data()) == fxt::kMagic);
                                      },
                                      [](const ReadContext& context) -> std::unique_ptr<Reader> {
                                        return std::make_unique<FxtReader>(context);
                                      }};

}  // namespace ticktrail
