#include "read/formats/recorder/clock_source.h"

#include <string_view>

#include "model/notes.h"

namespace ticktrail::recorder {
namespace {

using wire::ClockSource;

std::string_view name_of(ClockSource source) {
  switch (source) {
    case ClockSource::kUnstated: break;
    case ClockSource::kUser: return "TICKTRAIL_CLOCK";
    case ClockSource::kChipTimer: return "a timer of the chip";
    case ClockSource::kSystem: return "the system's monotonic clock";
    case ClockSource::kCycles: return "the cycle counter";
    case ClockSource::kPmuCycles:
    case ClockSource::kUncheckedCycles: return "the cycle counter, unchecked";
    case ClockSource::kCheckedCycles: return "the cycle counter, checked against SysTick";
    case ClockSource::kSysTickAndCycles: return "SysTick and the cycle counter";
    case ClockSource::kSysTick:
    case ClockSource::kKernelSysTick: return "SysTick";
    case ClockSource::kGenericTimer:
    case ClockSource::kDisputedGenericTimer: return "the generic timer";
    case ClockSource::kAbsent: return "none";
  }
  return {};
}

}  // namespace

void describe_clock(Catalog& catalog, ClockSource source) {
  catalog.clock = name_of(source);
  if (source == ClockSource::kUncheckedCycles) {
    catalog.note(NoteKind::kClockUnchecked,
                 "the clock was the cycle counter, with no SysTick at the core's rate to check it, "
                 "so any time that the core slept may be missing");
  } else if (source == ClockSource::kPmuCycles) {
    catalog.note(NoteKind::kClockUnchecked,
                 "the clock was the cycle counter, which may stop in WFI and WFE, so any time that "
                 "the core slept may be missing");
  } else if (source == ClockSource::kDisputedGenericTimer) {
    catalog.note(NoteKind::kClockRateDiffers,
                 "times follow the generic timer's rate in CNTFRQ, but the firmware passed another "
                 "rate; pass 0 if CNTFRQ is right");
  }
}

void note_doubt(Catalog& catalog, ClockSource source, bool tick_waited) {
  if (source == ClockSource::kAbsent) {
    return catalog.note(NoteKind::kNoClock,
                        "events have no true times: the core has no cycle counter, and no hook had "
                        "run in SysTick's handler");
  }
  if (tick_waited) {
    return catalog.note(NoteKind::kClockStopped,
                        "time is in doubt at a gap, and just before it: SysTick is the only clock, "
                        "and its interrupt was kept waiting, as when interrupts stay masked");
  }
  catalog.note(
      NoteKind::kClockStopped,
      source == ClockSource::kCheckedCycles
          ? "time is in doubt at a gap: the core slept, and SysTick's handler has no hook"
          : "time is in doubt at a gap, and just before it: the clock had stopped, was set "
            "up anew, or may have had periods that no hook counted, as when interrupts stay "
            "masked");
}

}  // namespace ticktrail::recorder
