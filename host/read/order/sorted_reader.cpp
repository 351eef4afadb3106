#include "read/order/sorted_reader.h"

#include <algorithm>

#include "model/error.h"
#include "model/vocabulary.h"

namespace ticktrail {
namespace {

bool is_async(const Event& event) { return event.flavor_as<SpanKind>() == SpanKind::kAsync; }

// Until it is emitted, such a span is a begin whose value is the duration.
bool is_whole_span(const Event& event) {
  return event.kind == Kind::kBegin && !is_async(event) && event.value >= 0;
}

void check_time(Nanos time) {
  if (time < -kMaxTime || time > kMaxTime) throw Error("a time is past the limit of 73 years");
}

void name_the_end(Event& event, std::vector<SiteId>& open) {
  if (event.kind == Kind::kBegin) return open.push_back(event.subject);
  if (open.empty()) return;
  if (event.subject == kNone) event.subject = open.back();
  // Ends that cross are at most a few apart.
  const auto nearest = open.end() - std::min<std::ptrdiff_t>(std::ssize(open), 256);
  const auto found = std::find(open.rbegin(), std::make_reverse_iterator(nearest), event.subject);
  if (found.base() != nearest) open.erase(found.base() - 1);
}

}  // namespace

void SortedReader::make_room(Nanos time) {
  check_time(time);
  earliest_ = std::min(earliest_, time);
  latest_ = std::max(latest_, time);
  if (staged_.full()) flush();
}

Batch& SortedReader::add(const Event& event) {
  make_room(event.time);
  staged_.add(event);
  return staged_;
}

void SortedReader::add_sample(const Event& event, std::span<const SiteId> stack,
                              StackExtent extent) {
  make_room(event.time);
  staged_.add_sample(event, stack, extent);
}

Batch& SortedReader::add_span(Event begin, Nanos duration) {
  check_time(begin.time);
  check_time(duration);
  check_time(begin.time + duration);
  latest_ = std::max(latest_, begin.time + duration);
  has_whole_spans_ = true;
  begin.kind = Kind::kBegin;
  begin.value = duration;
  return add(begin);
}

void SortedReader::add_opaque(const Event& event, Details details, std::int64_t rank) {
  check_time(event.time);
  earliest_ = std::min(earliest_, event.time);
  if (!staged_.empty()) flush();
  sorter_.add(event, details, rank);
}

void SortedReader::flush() {
  for (const Event& event : staged_.events()) {
    // Whole spans come after what else has their time, the longest first, and then the flows that
    // start or end in them.
    const std::int64_t rank = is_whole_span(event) ? 1 + kMaxTime - event.value
                              : event.kind == Kind::kFlow && has_whole_spans_ ? 2 + kMaxTime
                                                                              : 0;
    sorter_.add(event, staged_.details(event), rank);
  }
  staged_.clear();
}

bool SortedReader::read(Batch& batch) {
  if (!scanned_) {
    scanned_ = true;
    scan();
    flush();
    sorter_.rewind();
    drawn_.start(latest_ - earliest_);
  }
  Event event;
  Details details;
  while (!batch.full()) {
    if (!sorter_.next(event, details)) {
      finish(batch);
      emit_ends(kMaxTime, batch);
      drawn_.finish(batch);
      return false;
    }
    event.time -= earliest_;
    check_time(event.time);
    if (!ends_.empty()) emit_ends(event.time, batch);
    drawn_.advance(event.time, batch);
    resolve(event, details, batch);
  }
  return true;
}

void SortedReader::emit_ends(Nanos until, Batch& batch) {
  while (!ends_.empty() && ends_.front().event.time <= until) {
    drawn_.advance(ends_.front().event.time, batch);
    drawn_.add(ends_.front().event, {}, batch);
    std::pop_heap(ends_.begin(), ends_.end());
    ends_.pop_back();
  }
}

void SortedReader::emit_whole_span(Event begin, Details details, Batch& batch) {
  Event end = begin;
  end.kind = Kind::kEnd;
  end.time += begin.value;
  check_time(end.time);
  ends_.push_back({end, spans_begun_++});
  std::push_heap(ends_.begin(), ends_.end());
  begin.value = kUnstated;
  drawn_.add(begin, details, batch);
}

void SortedReader::emit(Event event, Details details, Batch& batch) {
  if (!is_span_edge(event.kind)) return drawn_.add(event, details, batch);
  if (is_whole_span(event)) return emit_whole_span(event, details, batch);
  if (is_async(event)) {
    const auto entry = open_of_id_.try_emplace(event.value).first;
    name_the_end(event, entry->second);
    if (entry->second.empty()) open_of_id_.erase(entry);
    if (event.subject == kNone) event.subject = catalog_.intern_site(kUnknownName);
    return drawn_.add(event, details, batch);
  }
  if (has_whole_spans_ && event.task != kNone && !DrawnTracks::is_track(event.task)) {
    name_the_end(event, open_of_task_[event.task]);
  }
  drawn_.add(event, details, batch);
}

}  // namespace ticktrail
