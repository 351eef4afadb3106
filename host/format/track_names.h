// Viewers' formats have no word for a lock or a gap, so ticktrail draws them as slices. These are
// the names by which a person knows them, and so does read/tracks/drawn_tracks.h.
#pragma once

#include <cstdint>
#include <string_view>

namespace ticktrail::track_names {

// Tracks of a core are "Core 0 interrupts" and so on, with the number of its CPU in the file.
inline constexpr std::string_view kCore = "Core ";
inline constexpr std::string_view kInterrupts = "interrupts";
inline constexpr std::string_view kEvents = "events";
inline constexpr std::string_view kEventsOfAll = "Events";
inline constexpr std::string_view kLostData = "lost data";
inline constexpr std::string_view kLostDataOfAll = "Lost data";

// Tracks of a task. A format with no child tracks puts the task's name in front.
inline constexpr std::string_view kZones = "zones";
inline constexpr std::string_view kFunctions = "functions";
inline constexpr std::string_view kSyscalls = "system calls";
inline constexpr std::string_view kLockWaits = "lock waits";
inline constexpr std::string_view kHeadroom = "stack headroom";

inline constexpr std::string_view kStatesGroup = "States";
/// The thread that runs during a gap.
inline constexpr std::string_view kLostThread = "(lost)";

// Slices and instants.
inline constexpr std::string_view kHeld = "held";
inline constexpr std::string_view kHeldBy = "held by ";
inline constexpr std::string_view kWaitFor = "wait for ";
inline constexpr std::string_view kCut = "(cut)";
inline constexpr std::string_view kTrigger = "trigger: ";
inline constexpr std::string_view kMissedTriggers = "triggers while frozen";
/// The category of a log line.
inline constexpr std::string_view kLog = "log";

// The arguments of those instants that stand for triggers.
inline constexpr std::string_view kCauseArgument = "cause";
inline constexpr std::string_view kLimitArgument = "limit_ns";
inline constexpr std::string_view kTaskArgument = "task";
inline constexpr std::string_view kCountArgument = "count";

// What a trace lacks as a whole stands at its end: "338 earlier events overwritten", "12 bytes
// damaged", or "incomplete: " and the key of a note.
inline constexpr std::string_view kOverwritten = " earlier events overwritten";
inline constexpr std::string_view kDamaged = " bytes damaged";
inline constexpr std::string_view kIncomplete = "incomplete: ";

/// Threads and processes that ticktrail makes up are numbered from here. Linux stops at 2^22.
inline constexpr std::int32_t kFirstMadeUpThread = 5'000'000;

constexpr bool is_made_up(std::int64_t thread) {
  return thread >= kFirstMadeUpThread && thread < kFirstMadeUpThread + 3'000'000;
}

}  // namespace ticktrail::track_names
