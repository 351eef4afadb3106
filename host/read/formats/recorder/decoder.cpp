#include "read/formats/recorder/decoder.h"

#include <utf8cpp/utf8.h>

#include "model/error.h"
#include "model/notes.h"
#include "read/alteration.h"
#include "read/text/plain_text.h"

namespace ticktrail::recorder {
namespace {

/// No damaged frame looks like text for this long.
constexpr std::size_t kMostUnsettled = 1 << 16;

struct Status {
  std::uint32_t lost;
  wire::SyncCauses causes;
  bool stopped;
  wire::Ticks ahead;

  bool is_frozen() const {
    return stopped &&
           (std::bit_cast<wire::SyncCauses::Each>(causes).paused & wire::kFrozenByTrigger) != 0;
  }
};

Status take_status(Fields& body) {
  return {body.number(), {body.number()}, body.number() != 0, {body.number(), body.number()}};
}

bool starts_snapshot(const Frame& frame) {
  return frame.type() == wire::kSnapshotFrame && frame.body().number() == wire::kSnapshotBegin;
}

/// The packer ends a frame early only if the next record might need more room than is left.
std::size_t room_for(const PackedRecord& record) { return 24 + 5 * wire::words_of(record.tag); }

}  // namespace

bool starts_boot(const Frame& frame) {
  Fields body = frame.body();
  body.number();
  body.number();
  return frame.type() == wire::kKeyFrame && body.number() == 0;
}

bool says_frozen(const Frame& status) {
  Fields body = status.body();
  return take_status(body).is_frozen();
}

bool is_text(std::string_view bytes) {
  // The last character may be cut short.
  return std::none_of(bytes.begin(), bytes.end(), is_binary) &&
         bytes.end() - utf8::find_invalid(bytes.begin(), bytes.end()) < 3 &&
         bytes.find(static_cast<char>(wire::kFrameStart)) == std::string_view::npos;
}

void Decoder::take(const Scan& scan, Batch& batch) {
  progress_.reset();
  other_ += scan.other;
  const Frame& frame = scan.frame;
  if (other_.size() > kMostUnsettled) settle_other(is_text(other_), batch);
  if (frame.bytes.empty()) return;
  if (frame.type() == wire::kSymbolFrame) return symbol_table_.take_symbol_frame(frame.body());
  if (frame.type() == wire::kCaptureFrame) {
    if (facts_.take(frame.body()) && sequencer_) end_capture(batch);
    return;
  }

  // Packed records look much like text, so only what cannot be the remains of a frame is text.
  const bool chained = previous_checksum_ == frame.previous_checksum();
  const bool starts_chain =
      starts_boot(frame) || (starts_snapshot(frame) && (!snapshot_ || snapshot_->has_ended));
  if (!other_.empty()) settle_other(chained || (starts_chain && is_text(other_)), batch);
  if (!chained && !starts_chain) break_chain();
  if (!previous_checksum_ && frame.type() != wire::kKeyFrame && !starts_snapshot(frame)) {
    return catalog_.note(NoteKind::kFramesSkipped,
                         "frames that came without the key before them were skipped");
  }
  previous_checksum_ = frame.chained_checksum();
  if (!take_frame(frame, batch)) {
    catalog_.damaged_bytes += frame.bytes.size();
    break_chain();
  }
}

void Decoder::finish(Batch& batch) {
  settle_last_text(batch);
  note_unfinished_snapshot();
  if (sequencer_) sequencer_->finish(batch);
  interpreter_.flush_printed_text(batch);
  facts_.finish();
}

/// Another capture follows, which may be of any boot and any time.
void Decoder::end_capture(Batch& batch) {
  settle_last_text(batch);
  end_boot("several captures were joined", batch);
  previous_checksum_.reset();
}

void Decoder::settle_last_text(Batch& batch) {
  if (const std::size_t start = other_.find(static_cast<char>(wire::kFrameStart));
      start != std::string::npos && previous_checksum_ &&
      is_unfinished_frame(std::string_view(other_).substr(start), *previous_checksum_)) {
    catalog_.note(NoteKind::kCutShort, "the stream ends inside a frame");
    other_.erase(start);
  }
  if (!other_.empty()) settle_other(previous_checksum_ && is_text(other_), batch);
  line_.flush([&](std::string_view line) { interpreter_.add_text(line, batch); });
}

void Decoder::settle_other(bool is_whole, Batch& batch) {
  if (is_whole) {
    line_.add(other_, [&](std::string_view line) { interpreter_.add_text(line, batch); });
  } else {
    catalog_.damaged_bytes += other_.size();
    break_chain();
    diagnose_damage();
  }
  other_.clear();
}

void Decoder::diagnose_damage() {
  if (diagnoses_left_ == 0) return;
  --diagnoses_left_;
  if (const auto alteration = find_alteration_of_frames(other_)) {
    catalog_.note(NoteKind::kBytesAltered, describe(*alteration));
    diagnoses_left_ = 0;
  }
}

void Decoder::break_chain() {
  previous_checksum_.reset();
  if (sequencer_) sequencer_->note_damage();
  if (snapshot_ && !snapshot_->has_ended) snapshot_->is_whole = false;
}

bool Decoder::take_frame(const Frame& frame, Batch& batch) {
  Fields body = frame.body();
  // Only a key may follow a snapshot's beginning.
  if (snapshot_ && snapshot_->awaits_key && frame.type() != wire::kKeyFrame &&
      !starts_snapshot(frame)) {
    return false;
  }
  switch (frame.type()) {
    case wire::kSnapshotFrame: return take_snapshot_frame(body, batch);
    case wire::kKeyFrame: return take_key(frame, batch);
    case wire::kNamesFrame: return interpreter_.handles().take_names(body.rest());
    case wire::kSiteFrame: symbol_table_.take_site_frame(body); return true;
    case wire::kPositionFrame: {
      const std::uint32_t core = body.number();
      std::array<std::uint32_t, sizeof(wire::Context) / 4> words{};
      for (std::uint32_t index = 0; index < wire::kPositionWords; ++index)
        words[index] = body.number();
      const auto context = std::bit_cast<wire::Context>(words);
      if (body.failed()) return false;
      // The first keys of this boot were lost.
      if (!key_.repeats && sequencer_->has_passed(core, context)) begin_boot(key_, batch);
      core_ = core;
      return sequencer_->place(core, context) && take_records(frame, body, batch);
    }
    case wire::kRecordsFrame: return take_records(frame, body, batch);
    case wire::kStatusFrame: {
      const Status status = take_status(body);
      if (status.stopped && !body.empty()) sequencer_->triggers().add_last(body.number());
      if (body.failed() || !sequencer_->is_placed()) return false;
      sequencer_->add_status(status.lost, status.causes, status.stopped, status.ahead.value(),
                             batch);
      sending_cores_.reset(core_);
      is_stopped_ = status.stopped;
      is_frozen_ = status.is_frozen();
      return true;
    }
    default:
      catalog_.note(NoteKind::kUnknownFrame, "frames of a type from a newer recorder were skipped");
      return true;
  }
}

bool Decoder::take_snapshot_frame(Fields body, Batch& batch) {
  const std::uint32_t part = body.number();
  if (part == wire::kSnapshotBegin) {
    const Snapshot next{body.number(), wire::Ticks{body.number(), body.number()}.value()};
    if (!body.failed()) begin_snapshot(next);
  } else if (part == wire::kSnapshotStacks && sequencer_->is_placed()) {
    while (!body.empty()) {
      const std::uint32_t task = body.number();
      const std::uint32_t unused_bytes = body.number();
      if (!body.failed()) sequencer_->add_stack(task, unused_bytes, batch);
    }
  } else if (part == wire::kSnapshotEnd) {
    const std::uint32_t last_trigger = body.number();
    if (body.failed()) return false;
    sequencer_->triggers().add_last(last_trigger);
    if (sequencer_->is_placed()) sequencer_->add_missed_triggers(batch);
    if (!snapshot_ || snapshot_->has_ended) return true;
    if (!snapshot_->is_whole) note_unfinished_snapshot();
    snapshot_->has_ended = true;
    ++snapshots_;
  }
  return !body.failed();
}

void Decoder::begin_snapshot(Snapshot next) {
  note_unfinished_snapshot();
  if (snapshot_) {
    next.is_of_new_boot = next.number < snapshot_->number || next.ticks < snapshot_->ticks ||
                          (snapshot_->awaits_key && snapshot_->is_of_new_boot);
    if (!next.is_of_new_boot && next.number > snapshot_->number + 1) {
      catalog_.note(NoteKind::kSnapshotsLost, "snapshots are missing between those that are here",
                    next.number - snapshot_->number - 1);
      // The numbers that it skips are of triggers that were lost, and not only of those missed.
      if (sequencer_) sequencer_->triggers() = {};
    }
  }
  snapshot_ = next;
}

void Decoder::note_unfinished_snapshot() {
  if (snapshot_ && !snapshot_->has_ended)
    catalog_.note(NoteKind::kSnapshotsLost, "snapshots are not whole");
}

void Decoder::end_boot(std::string_view why, Batch& batch) {
  sequencer_->finish(batch);
  sequencer_.reset();
  const bool has_snapshot = snapshot_ && snapshot_->awaits_key;
  interpreter_.reboot(has_snapshot, batch);
  if (!has_snapshot) {
    note_unfinished_snapshot();
    snapshot_.reset();
  }
  catalog_.note(NoteKind::kRestarts, fmt::format("{}; the time in between is not known", why));
}

void Decoder::begin_boot(const Key& key, Batch& batch) {
  if (sequencer_) end_boot("the recorder was started again", batch);
  sending_cores_.reset();
  symbol_table_.select(key.build_id);
  sequencer_.emplace(catalog_, interpreter_, key.cores, key.number == 0);
  key_.names_lost = 0;
  recent_keys_ = {};
}

bool Decoder::take_key(const Frame& frame, Batch& batch) {
  Fields body = frame.body();
  if (const std::uint32_t version = body.number(); version != wire::kStreamVersion) {
    throw Error(
        "the recorder sends format version {}, and this ticktrail reads version {}; update it",
        version, wire::kStreamVersion);
  }
  Key key{body.number(), body.number(), body.number()};
  const bool sized = unpacker_.restart(body.number());
  key.names_lost = body.number();
  const std::uint32_t clock = body.empty() ? 0 : body.number();
  // The link itself may have sent some bytes twice.
  std::string& recent = recent_keys_[key.number % recent_keys_.size()];
  const bool again = key.number != 0 && recent == frame.bytes;
  key.repeats = again || key.cores >= wire::kRepeatsFlag;
  key.cores %= wire::kRepeatsFlag;
  if (body.failed() || !sized || key.cores == 0) return false;

  const bool begins_boot = !sequencer_ || key.build_id != key_.build_id ||
                           key.cores != key_.cores || (key.number <= key_.number && !again);
  // The frame that began the next snapshot was lost.
  if (!begins_boot && snapshot_ && snapshot_->has_ended && !sequencer_->is_placed())
    snapshot_ = {.number = snapshot_->number + 1, .ticks = snapshot_->ticks, .is_whole = false};
  const bool begins_snapshot = snapshot_ && snapshot_->awaits_key;
  if (begins_boot || (begins_snapshot && snapshot_->is_of_new_boot)) begin_boot(key, batch);
  if (begins_snapshot) snapshot_->awaits_key = false;
  if (std::exchange(expects_frozen_ring_, false) || begins_snapshot)
    sequencer_->begin_snapshot(++snapshots_begun_, batch);
  if (key.names_lost > key_.names_lost) {
    catalog_.note(NoteKind::kNamesLost, "names of tasks or objects did not fit",
                  key.names_lost - key_.names_lost);
  }
  if ((clock & wire::kUnprivilegedCodeRan) != 0 && !std::exchange(noted_unprivileged_, true)) {
    catalog_.note(NoteKind::kUnprivilegedCode,
                  "the firmware runs unprivileged code; any trace points in it were not recorded "
                  "or counted");
  }
  sequencer_->set_clock_source(static_cast<wire::ClockSource>(clock % wire::kUnprivilegedCodeRan));
  key_ = key;
  recent = frame.bytes;
  return true;
}

bool Decoder::take_records(const Frame& frame, Fields body, Batch& batch) {
  const std::span<const PackedRecord> records = unpacker_.unpack(body);
  if (body.failed() || !sequencer_->is_placed()) return false;
  sequencer_->add(records, batch);
  if (records.empty()) return true;
  // A single core sends no status when it has caught up, but its frame is then not full.
  const bool had_caught_up =
      sending_cores_.none() || (key_.cores == 1 && spare_bytes_ >= room_for(records.front()));
  if (const auto time = interpreter_.time_if_known(sequencer_->ticks())) {
    progress_ = {*time, had_caught_up};
  }
  sending_cores_.set(core_);
  spare_bytes_ = wire::kMaxFrame - std::min<std::size_t>(frame.bytes.size(), wire::kMaxFrame);
  return true;
}

}  // namespace ticktrail::recorder
