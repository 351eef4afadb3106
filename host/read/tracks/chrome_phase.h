#pragma once

#include "model/event.h"

namespace ticktrail {

/// Sets the kind and flavor that a phase of Chrome's trace events stands for, in JSON and in
/// Perfetto's legacy events. False for a phase that is no event on a timeline.
inline bool set_phase(Event& event, char phase) {
  const auto set = [&](Kind kind, auto flavor) {
    event.kind = kind;
    event.flavor = flavor_of(flavor);
    return true;
  };
  switch (phase) {
    case 'B':
    case 'X': return set(Kind::kBegin, SpanKind::kZone);
    case 'E': return set(Kind::kEnd, SpanKind::kZone);
    case 'b':
    case 'S': return set(Kind::kBegin, SpanKind::kAsync);
    case 'e':
    case 'F': return set(Kind::kEnd, SpanKind::kAsync);
    case 's': return set(Kind::kFlow, FlowPhase::kBegin);
    case 't': return set(Kind::kFlow, FlowPhase::kStep);
    case 'f': return set(Kind::kFlow, FlowPhase::kEnd);
    case 'C': return set(Kind::kCounter, NumberType::kSigned);
    case 'i':
    case 'I':
    case 'n':
    case 'R':
    case 'T':
    case 'p':
    case 'P':
    case 'N':
    case 'O':
    case 'D':
    case 'c': return set(Kind::kMark, 0);
    default: return false;
  }
}

/// Whether the event's value is an id that ties it to others.
inline bool has_id(const Event& event) {
  return event.kind == Kind::kFlow || ((event.kind == Kind::kBegin || event.kind == Kind::kEnd) &&
                                       event.flavor_as<SpanKind>() == SpanKind::kAsync);
}

}  // namespace ticktrail
