// Reads the `trail` format. A damaged chunk is a gap; a sound chunk that makes no sense is an
// error.
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <protozero/pbf_reader.hpp>

#include "format/trail_events.h"
#include "model/error.h"
#include "model/limits.h"
#include "model/notes.h"
#include "model/vocabulary.h"
#include "read/reader.h"

namespace ticktrail {
namespace {

using namespace trail;

/// A protobuf field, whatever its type.
struct Field {
  bool present = false;
  std::uint64_t number = 0;
  std::string_view bytes;

  std::int64_t stated() const { return present ? protozero::decode_zigzag64(number) : kUnstated; }
};

template <class Visit>
void for_each_field(std::string_view message, Visit visit) {
  for (protozero::pbf_reader fields(message.data(), message.size()); fields.next();) {
    const std::uint32_t tag = fields.tag();
    if (fields.wire_type() == protozero::pbf_wire_type::varint) {
      visit(tag, Field{true, fields.get_uint64()});
    } else if (fields.wire_type() == protozero::pbf_wire_type::length_delimited) {
      const protozero::data_view bytes = fields.get_view();
      visit(tag, Field{true, 0, {bytes.data(), bytes.size()}});
    } else {
      fields.skip();
    }
  }
}

[[gnu::always_inline]] inline std::uint64_t take_varint(std::string_view& column) {
  const char* next = column.data();
  const std::uint64_t number = protozero::decode_varint(&next, next + column.size());
  column.remove_prefix(next - column.data());
  return number;
}

/// For a column whose numbers take one byte or two at random, which a branch would mispredict.
[[gnu::always_inline]] inline std::uint64_t take_short_varint(std::string_view& column) {
  if (column.size() < 2 || (column[0] & column[1] & 0x80) != 0) [[unlikely]] {
    return take_varint(column);
  }
  const auto low = static_cast<std::uint8_t>(column[0]);
  const auto high = static_cast<std::uint8_t>(column[1]);
  const unsigned is_long = low >> 7U;
  column.remove_prefix(1 + is_long);
  return (low & 0x7fU) | (high * is_long) << 7U;
}

std::string_view take_bytes(std::string_view& column, std::uint64_t count) {
  if (count > column.size()) throw protozero::end_of_buffer_exception();
  const std::string_view taken = column.substr(0, count);
  column.remove_prefix(count);
  return taken;
}

/// From the file's indexes to the catalog's, which others add to as well.
struct Table {
  std::string_view what;
  std::size_t limit;
  std::vector<std::uint32_t> ids;
};

bool starts_recording(std::string_view bytes) {
  return bytes.size() > kMagic.size() && bytes.starts_with(kMagic);
}

/// Reads the recording that starts at `offset`, up to the end of the file or the start of another.
class TrailReader final : public Reader {
 public:
  TrailReader(const ReadContext& context, std::uint64_t offset)
      : cursor_(context.input, offset), catalog_(context.catalog) {
    const std::string_view header = cursor_.peek(kMagic.size() + 1);
    if (header[kMagic.size()] != kVersion) {
      throw Error("it is in version {} of the trail format; a newer ticktrail can read it",
                  static_cast<std::uint8_t>(header[kMagic.size()]));
    }
    cursor_.skip(kMagic.size() + 1);
  }

  bool read(Batch& batch) override {
    try {
      while (heads_.empty()) {
        if (!next_chunk()) return false;
      }
      while (!heads_.empty() && !batch.full()) take_event(batch);
      return true;
    } catch (const protozero::exception&) {
      throw Error("the chunk at byte {} is malformed", chunk_offset_);
    }
  }

  std::uint64_t offset() const { return cursor_.offset(); }

 private:
  bool is_at_end() {
    const std::string_view bytes = cursor_.peek(kMagic.size() + 1);
    return bytes.empty() || starts_recording(bytes);
  }

  bool next_chunk() {
    while (!is_at_end()) {
      chunk_offset_ = cursor_.offset();
      if (unpack()) {
        previous_ = {};
        times_ = values_ = details_ = {};
        for_each_field(chunk_, [&](std::uint32_t tag, const Field& field) { apply(tag, field); });
        return true;
      }
      const std::size_t skipped = skip_to_next_mark();
      catalog_.damaged_bytes += skipped;
      catalog_.note(NoteKind::kDamagedChunkBytes,
                    fmt::format("the file is damaged or cut off at byte {}", chunk_offset_),
                    skipped);
      damaged_ = gap_is_due_ = true;
    }
    if (!complete_) catalog_.note(NoteKind::kCutShort, "the file ends before its recording did");
    return false;
  }

  /// Moves past the chunk here, if there is a sound one.
  bool unpack() {
    const std::string_view header = cursor_.peek(kChunkHeaderBytes);
    if (header.size() < kChunkHeaderBytes || !header.starts_with(kChunkMark)) return false;
    std::uint32_t size = 0;
    std::memcpy(&size, &header[kChunkMark.size()], sizeof size);
    if (size > kMaxChunkBytes) return false;
    const std::string_view frame =
        cursor_.peek(kChunkHeaderBytes + size).substr(kChunkHeaderBytes, size);
    const auto unpacked = ZSTD_getFrameContentSize(frame.data(), frame.size());
    // zstd packs at best 128 KiB into 4 bytes.
    if (frame.size() < size || unpacked > kMaxChunkBytes || unpacked >> 15 > size) return false;
    chunk_.resize(unpacked);
    if (ZSTD_decompress(chunk_.data(), unpacked, frame.data(), size) != unpacked) return false;
    cursor_.skip(kChunkHeaderBytes + size);
    return true;
  }

  std::size_t skip_to_next_mark() {
    cursor_.skip(1);
    const char starts[] = {kChunkMark.front(), kMagic.front(), '\0'};
    while (!is_at_end()) {
      const std::string_view bytes = cursor_.peek(kChunkMark.size());
      if (bytes.starts_with(kChunkMark)) break;
      cursor_.skip(std::min(bytes.find_first_of(starts, 1), bytes.size()));
    }
    return cursor_.offset() - chunk_offset_;
  }

  void apply(std::uint32_t tag, const Field& field) {
    // The file states totals so far, and the catalog may have counts of its own.
    const auto growth = [&](std::uint64_t& seen) {
      return field.number - std::exchange(seen, field.number);
    };
    switch (tag) {
      case kDamagedBytes: catalog_.damaged_bytes += growth(damaged_bytes_); break;
      case kOverwrittenEvents: catalog_.overwritten_events += growth(overwritten_events_); break;
      case kCountsInstructions: catalog_.counts_instructions = field.number != 0; break;
      case kClock: catalog_.rename(catalog_.clock, field.bytes); break;
      case kHeads: heads_ = field.bytes; break;
      case kTimes: times_ = field.bytes; break;
      case kValues: values_ = field.bytes; break;
      case kDetails: details_ = field.bytes; break;
      case kLast: complete_ = true; break;
      default:
        if (tag <= kNote) add_row(tag, field.bytes);
    }
  }

  void add_row(std::uint32_t table, std::string_view message) {
    std::array<Field, kCount + 1> row;
    for_each_field(message, [&](std::uint32_t tag, const Field& field) {
      if (tag < row.size()) row[tag] = field;
    });
    const std::uint64_t index = row[kIndex].number;
    const std::string name(row[kName].bytes);
    const DeviceId device = known_device(table == kDevice ? index : row[kOnDevice].number);
    const std::uint64_t lifetimes = std::max<std::uint64_t>(row[kCount].number, 1);
    if (table == kDevice) {
      catalog_.rename(catalog_.devices[device], name);
    } else if (table == kCore) {
      slot(cores_, index) = catalog_.intern_core(row[kId].stated(), device);
    } else if (table == kSite) {
      slot(sites_, index) = catalog_.intern_site(name, row[kFile].bytes,
                                                 static_cast<std::uint32_t>(row[kLine].number));
    } else if (table == kTask) {
      TaskId& id = slot(tasks_, index);
      if (id == kNone) id = catalog_.add_task({});
      Task& task = catalog_.task(id);
      // The timeline may have learned a priority that the file's writer did not know.
      catalog_.rename(task.name, name);
      catalog_.rename(task.process_name, row[kProcessName].bytes);
      task = {row[kId].stated(),
              std::move(task.name),
              row[kProcess].stated(),
              std::move(task.process_name),
              row[kPriority].present ? row[kPriority].stated() : task.priority,
              row[kIdle].number != 0,
              device,
              lifetimes};
    } else if (table == kObject) {
      ObjectId& id = slot(objects_, index);
      if (id == kNone) id = catalog_.add_object({});
      Object& object = catalog_.object(id);
      catalog_.rename(object.name, name);
      object = {std::move(object.name), object_kind_of(row[kObjectKind].number),
                row[kCapacity].stated(), device, lifetimes};
    } else {
      const std::uint64_t count = row[kCount].number;
      catalog_.copy_note(name, row[kText].bytes, count - std::exchange(note_counts_[name], count));
    }
  }

  DeviceId known_device(std::uint64_t index) {
    if (index >= limits::kCores) fail("device");
    if (index >= catalog_.devices.size()) catalog_.devices.resize(index + 1);
    return static_cast<DeviceId>(index);
  }

  std::uint32_t& slot(Table& table, std::uint64_t index) {
    if (index >= table.limit) {
      throw Error("the chunk at byte {} has {} {}, and the limit is {}", chunk_offset_, table.what,
                  index, table.limit);
    }
    if (index >= table.ids.size()) table.ids.resize(index + 1, kNone);
    return table.ids[index];
  }

  [[gnu::always_inline]] std::uint32_t find(Table& table, std::uint64_t index) {
    if (index < table.ids.size() && table.ids[index] != kNone) [[likely]] {
      return table.ids[index];
    }
    return stand_in(table, index);
  }

  /// For a row that was in a damaged chunk.
  [[gnu::noinline]] std::uint32_t stand_in(Table& table, std::uint64_t index) {
    if (!damaged_) fail(table.what);
    const std::string name = fmt::format("({} {})", table.what, index);
    const auto number = static_cast<std::int64_t>(index);
    return slot(table, index) = &table == &sites_   ? catalog_.intern_site(name)
                                : &table == &cores_ ? catalog_.intern_core(number)
                                : &table == &tasks_ ? catalog_.add_task({number, name})
                                                    : catalog_.add_object({name});
  }

  [[gnu::always_inline]] std::uint32_t take_reference(Table& table) {
    const std::uint64_t reference = take_short_varint(heads_);
    return reference == 0 ? kNone : find(table, reference - 1);
  }

  void take_event(Batch& batch) {
    const std::string_view head = take_bytes(heads_, 2);
    const auto kind = static_cast<std::uint8_t>(head[0]);
    const auto flags = static_cast<std::uint8_t>(head[1]);
    const LoadedHead loaded = kLoadedHeads[kind][flags & kFlavorMask];
    Event event{.kind = loaded.kind, .flavor = loaded.flavor};
    if (Table* table = table_of(loaded.subject)) {
      event.subject = take_reference(*table);
    } else {
      take_varint(heads_);
    }
    if ((flags & kNewTask) != 0) previous_.task = take_reference(tasks_);
    if ((flags & kNewCore) != 0) previous_.core = static_cast<CoreId>(take_reference(cores_));
    const std::uint64_t time = previous_.time + take_short_varint(times_);
    if (time > kMaxTime) fail("time");
    event.time = previous_.time = static_cast<Nanos>(time);
    event.task = previous_.task;
    event.core = previous_.core;
    if ((flags & kHasValue) != 0)
      load_value(event, protozero::decode_zigzag64(take_varint(values_)));
    Details details;
    if ((flags & kHasDetails) != 0) details = Details(take_bytes(details_, take_varint(details_)));
    if (!loaded.is_known) {
      return catalog_.note(NoteKind::kUnknownEvent, "an event from a newer ticktrail was skipped");
    }
    // Most events have all that any kind needs.
    if (event.subject == kNone || event.core == kNoCore) {
      if (!is_complete(event)) fail("event");
    }
    if (value_is_site(event)) event.value = find(sites_, event.value);
    if (event.kind == Kind::kStop) known_device(event.value);
    if (event.kind == Kind::kWindowStart || initial_events_left_ > 0) [[unlikely]] {
      mark_initial_state(event);
    }

    if (gap_is_due_) [[unlikely]] {
      gap_is_due_ = false;
      batch.add({event.time, 0, kNone, kNone, kNoCore, Kind::kGap, flavor_of(GapCause::kDamaged)});
    }
    if (details.empty()) return batch.add(event);
    if (event.kind == Kind::kSample) return add_sample(event, details, batch);
    batch.add(event, details);
    // Malformed details throw here, not in whoever uses them.
    for_each_field(details.bytes(), [](std::uint32_t, const Field&) {});
  }

  void add_sample(const Event& event, Details details, Batch& batch) {
    details.stack_of(event, stack_);
    for (SiteId& caller : std::span(stack_).subspan(1)) caller = find(sites_, caller);
    batch.add_sample(event, stack_, event.flavor_as<StackExtent>());
  }

  /// A window's start is stored with the number of events of the initial state that follow it.
  void mark_initial_state(Event& event) {
    if (event.kind == Kind::kWindowStart) {
      initial_events_left_ = std::exchange(event.value, kUnstated);
      window_start_ = event.time;
    } else {
      event.is_initial_state = event.time == window_start_;
      initial_events_left_ = event.is_initial_state ? initial_events_left_ - 1 : 0;
    }
  }

  Table* table_of(Subject subject) {
    switch (subject) {
      case Subject::kSite: return &sites_;
      case Subject::kTask: return &tasks_;
      case Subject::kObject: return &objects_;
      case Subject::kNothing: break;
    }
    return nullptr;
  }

  static bool is_complete(Event event) {
    const bool has_subject = event.subject != kNone;
    if (!has_subject && !traits_of(event.kind).subject_is_optional) return false;
    if (event.kind == Kind::kSwitch || event.kind == Kind::kRunning) return event.core != kNoCore;
    if (!is_span_edge(event.kind)) return true;
    const auto span = event.flavor_as<SpanKind>();
    if (span == SpanKind::kAsync) return has_subject;
    return event.core != kNoCore || (is_call(span) && event.task != kNone);
  }

  [[noreturn]] void fail(std::string_view what) const {
    throw Error("the chunk at byte {} has an invalid {}", chunk_offset_, what);
  }

  Cursor cursor_;
  Catalog& catalog_;
  std::string chunk_;
  std::uint64_t chunk_offset_ = 0;
  std::string_view heads_, times_, values_, details_;
  Event previous_;
  std::vector<SiteId> stack_;
  std::int64_t initial_events_left_ = 0;
  Nanos window_start_ = 0;
  bool damaged_ = false;
  bool gap_is_due_ = false;
  bool complete_ = false;

  Table cores_{"core", limits::kCores};
  Table sites_{"site", limits::kSites};
  Table tasks_{"task", limits::kTasks};
  Table objects_{"object", limits::kObjects};
  std::map<std::string, std::uint64_t> note_counts_;
  std::uint64_t damaged_bytes_ = 0;
  std::uint64_t overwritten_events_ = 0;
};

/// Files that were joined with `cat` follow each other in time, as two boots do.
class JoinedTrailsReader final : public Reader {
 public:
  explicit JoinedTrailsReader(const ReadContext& context)
      : context_(context), part_(std::in_place, context, 0) {}

  bool read(Batch& batch) override {
    const std::size_t from = batch.size();
    const bool more = part_->read(batch);
    const std::span<Event> events = batch.events().subspan(from);
    if (!events.empty()) {
      if (!shift_) shift_ = end_ - events.front().time;
      if (*shift_ != 0) shift(events);
      end_ = events.back().time;
    }
    const std::uint64_t offset = part_->offset();
    if (more || offset == context_.input.size()) return more;

    batch.add(
        {.time = end_, .value = 0, .kind = Kind::kGap, .flavor = flavor_of(GapCause::kRebooted)});
    context_.catalog.note(NoteKind::kRestarts,
                          "several recordings were joined; the time in between is not known");
    part_.emplace(context_, offset);
    shift_.reset();
    return true;
  }

 private:
  void shift(std::span<Event> events) const {
    for (Event& event : events) {
      event.time = std::max<Nanos>(event.time + *shift_, 0);
      if (event.time > kMaxTime) throw Error("a time in the trace is beyond 73 years");
    }
  }

  ReadContext context_;
  std::optional<TrailReader> part_;
  /// Not known until the part's first event.
  std::optional<Nanos> shift_ = 0;
  Nanos end_ = 0;
};

}  // namespace

extern const InputFormat kTrailInput{
    "trail", [](std::string_view head, Input&) { return starts_recording(head); },
    [](const ReadContext& context) -> std::unique_ptr<Reader> {
      return std::make_unique<JoinedTrailsReader>(context);
    }};

}  // namespace ticktrail
