// Reads Perfetto's protobuf traces: track events, logs, samples and the kernel's events.
#include <absl/container/node_hash_map.h>
#include <fmt/format.h>

#include "format/perfetto_samples.h"
#include "model/notes.h"
#include "read/formats/perfetto/drawn_schedule.h"
#include "read/formats/perfetto/packets.h"
#include "read/formats/perfetto/stack_samples.h"
#include "read/formats/perfetto/track_events.h"

namespace ticktrail::perfetto {
namespace {

struct Sequence {
  SequenceState state;
  InternedStacks stacks;
  /// No packet has been lost since the state was last cleared.
  bool is_whole = false;
  bool has_bundles = false;
  /// Of its last track event.
  std::optional<Nanos> time;
};

struct Packet {
  std::optional<std::uint64_t> timestamp;
  std::uint64_t clock = 0;
  std::uint64_t sequence = 0;
  std::uint64_t flags = 0;
  std::uint64_t machine = 0;
  bool follows_loss = false;
  bool has_state = false;
  /// The field that holds its data.
  Field kind = 0;
  std::string_view data;
};

class PerfettoReader : public SortedReader {
 public:
  explicit PerfettoReader(const ReadContext& context) : SortedReader(context) {}

 private:
  void scan() override {
    packets_.walk(input_);
    events_.release_instant();
    schedule_.finish();
  }

  void resolve(const Event& sorted, Details details, Batch& batch) override {
    if (KernelBundles::is_put_aside(sorted)) return kernel_.interpret(sorted, details, batch);
    Event event = sorted;
    if (event.task != kNone && has_site(event.kind) && !tracks_.place(event)) return;
    emit(event, details, batch);
  }

  void finish(Batch& batch) override {
    kernel_.finish(batch);
    tracks_.finish();
  }

  static Packet parse(std::string_view bytes) {
    Packet parsed;
    for (Fields field(bytes); field.next();) {
      switch (field.id()) {
        case packet::kTimestamp: parsed.timestamp = field.number(); break;
        case packet::kClockId: parsed.clock = field.number(); break;
        case packet::kSequenceId: parsed.sequence = field.number(); break;
        case packet::kSequenceFlags: parsed.flags |= field.number(); break;
        case packet::kStateCleared: parsed.flags |= field.number() & packet::kClearsState; break;
        case packet::kPreviousDropped: parsed.follows_loss = field.number() != 0; break;
        case packet::kMachineId: parsed.machine = field.number(); break;
        case packet::kInternedData:
        case packet::kDefaults: parsed.has_state = true; break;
        default:
          if (field.is_bytes())
            std::tie(parsed.kind, parsed.data) = std::pair(field.id(), field.bytes());
      }
    }
    return parsed;
  }

  void read_packet(std::string_view bytes) {
    const Packet parsed = parse(bytes);
    if (parsed.kind == packet::kCompressedPackets || parsed.kind == packet::kZstdPackets) {
      return packets_.walk_compressed(parsed.data, parsed.kind == packet::kZstdPackets
                                                       ? Compression::kZstd
                                                       : Compression::kGzipOrZlib);
    }
    if (parsed.machine != 0) {
      return catalog_.note(NoteKind::kOtherMachine,
                           "packets of other machines than the host are left out");
    }
    if (sequence_ == nullptr || parsed.sequence != sequence_id_) {
      sequence_ = &sequences_[sequence_id_ = parsed.sequence];
    }
    if (!follow_state(parsed, bytes)) return;
    if (parsed.kind == packet::kClockSnapshot)
      return clocks_.read_snapshot(parsed.data, sequence_id_);

    // Any packet can advance an incremental clock.
    const std::uint64_t id = parsed.clock != 0 ? parsed.clock : sequence_->state.clock;
    std::optional<Nanos> time;
    const bool is_timed = parsed.kind == packet::kTrackEvent || parsed.kind == packet::kPerfSample;
    if (parsed.timestamp && (is_timed || id >= clock::kFirstOfSequence)) {
      time = clocks_.convert(id, sequence_id_, *parsed.timestamp);
    }
    read_data(parsed, time);
  }

  // False if the packet depends on what was lost.
  bool follow_state(const Packet& parsed, std::string_view bytes) {
    Sequence& sequence = *sequence_;
    if (parsed.follows_loss) {
      // A sequence's first packet has this flag too.
      if (sequence.has_bundles) kernel_.lose_bundles();
      sequence.is_whole = false;
      if (sequence.time) lose_at(*sequence.time);
    }
    if ((parsed.flags & packet::kClearsState) != 0) {
      sequence.state = {};
      sequence.stacks = {};
      sequence.is_whole = true;
    }
    if ((parsed.flags & packet::kNeedsState) != 0 && !sequence.is_whole) {
      catalog_.note(NoteKind::kLostState,
                    "a packet depends on earlier ones that are not in the trace");
      return false;
    }
    if (!parsed.has_state) return true;
    for (Fields field(bytes); field.next();) {
      if (field.id() == packet::kInternedData) {
        events_.read_interned(field.bytes(), sequence.state);
        samples_.read_interned(field.bytes(), sequence.stacks);
      } else if (field.id() == packet::kDefaults) {
        events_.read_defaults(field.bytes(), sequence.state);
        SampleReader::read_defaults(field.bytes(), sequence.stacks);
      }
    }
    return true;
  }

  void lose_at(Nanos time) {
    catalog_.note(NoteKind::kLostPackets, "the recorder dropped packets");
    add({.time = time, .value = 0, .kind = Kind::kGap, .flavor = flavor_of(GapCause::kDropped)});
  }

  // Its own sequence may not be readable, so it is taken to be that of the packet before.
  void lose_damaged_packet() {
    if (sequence_ == nullptr) return;
    if (sequence_->has_bundles) kernel_.lose_bundles();
    if (const std::optional<Nanos> time = sequence_->time) {
      add({.time = *time, .value = 0, .kind = Kind::kGap, .flavor = flavor_of(GapCause::kDamaged)});
    }
  }

  void read_data(const Packet& parsed, std::optional<Nanos> time) {
    Sequence& sequence = *sequence_;
    const std::string_view data = parsed.data;
    switch (parsed.kind) {
      case packet::kTrackEvent:
        time = events_.read_event(data, time, sequence.state);
        if (time) sequence.time = time;
        return;
      case packet::kFtraceEvents:
        sequence.has_bundles = true;
        compact_.read(bytes_in(data, bundle::kCompactSched));
        return compact_.is_from_ticktrail()
                   ? schedule_.read_bundle(data, compact_, sequence.state.kernel_symbols)
                   : kernel_.read_bundle(data, compact_, sequence.state.kernel_symbols);
      case packet::kPerfSample: return samples_.read_sample(data, time, sequence.stacks);
      case packet::kTrackDescriptor: return tracks_.describe_track(data);
      case packet::kThreadDescriptor:
        sequence.state.track = tracks_.describe_thread(data);
        sequence.state.micros = number_in(data, thread::kReferenceMicros);
        return;
      case packet::kProcessDescriptor: tracks_.describe_process(data); return;
      case packet::kProcessTree: return tracks_.read_process_tree(data);
      case packet::kAndroidLog: return events_.read_android_log(data);
      case packet::kFtraceStats: return kernel_.read_statistics(data);
      case packet::kRetiredPayload: return;
      case packet::kSystemInfo: return kernel_.read_system_info(data);
      default:
        if (std::ranges::count(packet::kBookkeeping, parsed.kind) != 0) return;
        catalog_.note(
            NoteKind::kOtherData,
            fmt::format("packets with field {} of TracePacket are not shown", parsed.kind));
    }
  }

  PacketWalk packets_{catalog_, [this](std::string_view bytes) { read_packet(bytes); },
                      [this] { lose_damaged_packet(); }};
  Clocks clocks_{catalog_};
  KernelBundles kernel_{catalog_, clocks_, *this};
  TrackTable tracks_{catalog_, kernel_, drawn()};
  TrackEvents events_{catalog_, clocks_, tracks_, *this};
  SampleReader samples_{catalog_, tracks_, *this};
  DrawnSchedule schedule_{catalog_, tracks_, *this};
  CompactSched compact_;
  absl::node_hash_map<std::uint64_t, Sequence> sequences_;
  Sequence* sequence_ = nullptr;
  std::uint64_t sequence_id_ = 0;
};

}  // namespace
}  // namespace ticktrail::perfetto

namespace ticktrail {

extern const InputFormat kPerfettoInput = {
    "Perfetto", perfetto::is_perfetto, [](const ReadContext& context) -> std::unique_ptr<Reader> {
      return std::make_unique<perfetto::PerfettoReader>(context);
    }};

}  // namespace ticktrail
