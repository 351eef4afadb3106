#include "timeline/lanes.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "model/error.h"
#include "model/labels.h"
#include "model/notes.h"
#include "model/vocabulary.h"

namespace ticktrail {
namespace {

// Each end may look at so many spans for its begin, and at more with what others have not used. So
// stray ends cannot take quadratic time.
constexpr std::size_t kSearchDepth = 256;
// So many zones of one site may outlive the zone around them. Older ones have lost their ends.
constexpr std::size_t kOverlappingRepeats = 4;
// So many of one site are kept when too many spans are open.
constexpr std::size_t kRecursionDepth = 128;

// The compiler pairs a function's entry with its exit, and only handlers leave interrupts.
bool may_lose_its_end(SpanKind kind) { return kind != SpanKind::kFunction && !is_interrupt(kind); }

}  // namespace

LaneId Lanes::add(LaneOwner owner_kind, std::uint32_t owner) {
  lanes_.push_back({owner_kind, owner});
  return static_cast<LaneId>(lanes_.size() - 1);
}

SiteId Lanes::innermost_interrupt(LaneId lane) const {
  if (!is_open(lane)) return kNone;
  const Span& span = innermost(lane);
  return is_interrupt(span.kind) ? span.subject : span.actor.interrupt;
}

std::vector<Span> Lanes::open_spans() const {
  std::vector<Span> spans;
  for (const Lane& lane : lanes_) {
    for (const OpenSpan& open : lane.open) spans.push_back(open.span);
  }
  return spans;
}

std::uint32_t Lanes::key_of(SpanKind kind, std::uint32_t subject) const {
  return is_lock(kind) || subject == kNone ? subject : catalog_.sites()[subject].name;
}

// Only a later end tells a recursion from a begin that has lost its end, so this is done late.
void Lanes::make_room(Nanos now) {
  for (Lane& lane : lanes_) {
    const auto kept = std::find_if(lane.open.rbegin(), lane.open.rend(), [](const OpenSpan& open) {
      return !may_lose_its_end(open.span.kind);
    });
    const auto first = static_cast<std::size_t>(lane.open.rend() - kept);
    if (lane.open.size() - first <= 2 * kRecursionDepth) continue;
    const std::vector<OpenSpan> survivors =
        take_out(lane, first, now, may_lose_its_end, kRecursionDepth);
    for (auto each = survivors.rbegin(); each != survivors.rend(); ++each) {
      begin_piece(lane, *each, now);
    }
    lane.open.shrink_to_fit();
  }
  // Little room would have this run again for every few spans.
  if (room_ == limits::kOpenSpans && open_spans_ > room_ / 2) {
    throw Error(
        "more than {} spans are open at once, which is the limit; look for a begin that "
        "has no end",
        limits::kOpenSpans);
  }
  // What is left is in use. Doubling keeps the work in proportion to the events.
  room_ = std::clamp(2 * open_spans_, limits::kPatientOpenSpans, limits::kOpenSpans);
}

bool Lanes::search_and_end(LaneId id, SpanKind kind, std::uint32_t subject, Moment now,
                           Details details, StatedEnd stated) {
  Lane& lane = lanes_[id];
  const std::uint32_t key = key_of(kind, subject);
  const std::size_t size = lane.open.size();
  search_credit_ += kSearchDepth;
  for (std::size_t index = size; index-- > 0 && search_credit_ > 0; --search_credit_) {
    const OpenSpan& open = lane.open[index];
    if (open.span.kind == kind && (key == kNone || key == key_of(kind, open.span.subject))) {
      if (index + 1 == size) {
        close_innermost(lane, now, details, stated);
      } else {
        close_under_others(lane, index, now, details, stated);
      }
      return true;
    }
    // A handler cannot end what the code it interrupted began.
    if (is_interrupt(open.span.kind) && !is_interrupt(kind)) break;
  }
  return false;
}

void Lanes::cut_innermost(Lane& lane, Nanos time) {
  lane.open.back().span.cut = true;
  close_innermost(lane, {std::max(time, lane.last_time), lane.open.back().first.away}, {}, {});
}

Lanes::OpenSpan Lanes::end_piece(Lane& lane, Nanos now) {
  OpenSpan& piece = lane.open.back();
  OpenSpan rest = piece;
  // The span around this piece has had these, and the span around the next must not have them too.
  rest.first.away -= std::exchange(rest.interrupted, 0);
  rest.span.end = now;
  piece.span.continues = true;
  piece.first.time = piece.span.begin;
  close_innermost(lane, {std::max(now, lane.last_time), piece.first.away}, {}, {});
  return rest;
}

void Lanes::begin_piece(Lane& lane, OpenSpan open, Nanos now) {
  open.span.begin = lane.last_time = std::max(now, lane.last_time);
  open.span.end = 0;
  open.span.depth = static_cast<std::uint32_t>(lane.open.size());
  lane.open.push_back(open);
  ++open_spans_;
  observer_.on_begin(open.span, {});
}

std::vector<Lanes::OpenSpan> Lanes::take_out(Lane& lane, std::size_t index, Nanos now,
                                             bool (*goes_on)(SpanKind), std::size_t repeats) {
  std::vector<OpenSpan> survivors;
  absl::flat_hash_map<std::uint32_t, std::size_t> counts;
  while (lane.open.size() > index) {
    const Span& inner = lane.open.back().span;
    if (goes_on(inner.kind) && ++counts[inner.subject] <= repeats) {
      survivors.push_back(end_piece(lane, now));
      continue;
    }
    if (is_interrupt(inner.kind)) {
      catalog_.note(NoteKind::kInterruptWithoutExit, "an interrupt was entered and never left");
    } else if (goes_on(inner.kind)) {
      note_lost_end(inner);
    } else {
      catalog_.note(NoteKind::kBeginWithoutEnd, "a span had not ended when the one around it did");
    }
    cut_innermost(lane, now);
  }
  return survivors;
}

void Lanes::note_lost_end(const Span& span) {
  std::string text;
  if (!catalog_.has_note(NoteKind::kBeginWithoutEnd)) {
    text = is_lock(span.kind) ? fmt::format("{} was taken again and again, and not given",
                                            object_label(catalog_, span.subject))
                              : fmt::format("{} was begun again and again, and not ended",
                                            catalog_.site_name(span.subject));
  }
  catalog_.note(NoteKind::kBeginWithoutEnd, text);
}

void Lanes::close_under_others(Lane& lane, std::size_t index, Moment now, Details details,
                               StatedEnd stated) {
  // Zones may overlap on purpose. Anything else inside has lost its end.
  const auto is_zone = [](SpanKind kind) { return kind == SpanKind::kZone; };
  const auto is_none = [](SpanKind /*kind*/) { return false; };
  const std::vector<OpenSpan> survivors =
      take_out(lane, index + 1, now.time, is_zone(lane.open[index].span.kind) ? +is_zone : +is_none,
               kOverlappingRepeats);
  close_innermost(lane, now, details, stated);
  for (auto each = survivors.rbegin(); each != survivors.rend(); ++each) {
    begin_piece(lane, *each, now.time);
  }
}

void Lanes::suspend(LaneId id, TaskId task, Nanos now) {
  suspended_.insert_or_assign(task, end_piece(lanes_[id], now));
}

bool Lanes::resume(LaneId id, TaskId task, Nanos now) {
  auto entry = suspended_.extract(task);
  if (!entry || entry.mapped().span.lane != id) return false;
  OpenSpan& open = entry.mapped();
  open.first.time += now - open.span.end;
  begin_piece(lanes_[id], open, now);
  return true;
}

void Lanes::show_orphan(LaneId id, SpanKind kind, std::uint32_t subject, const Actor& actor,
                        Nanos known_since, Nanos now) {
  Lane& lane = lanes_[id];
  const Nanos begin =
      lane.open.empty() ? std::min(std::max(known_since, lane.last_time), now) : now;
  const auto depth = static_cast<std::uint32_t>(lane.open.size());
  Span span{id, lane.owner_kind, lane.owner, kind, subject, actor, depth, begin, true};
  span.end = lane.last_time = now;
  observer_.on_begin(span, {});
  span.duration = span.cpu = now - begin;
  observer_.on_end(span, {});
}

void Lanes::cut(LaneId id, Nanos time) {
  while (is_open(id)) cut_innermost(lanes_[id], time);
}

}  // namespace ticktrail
