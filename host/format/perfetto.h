// Field numbers of Perfetto's trace.proto, in a namespace for each message.
#pragma once

#include <cstdint>

#include "model/event.h"

namespace ticktrail::perfetto {

using Field = std::uint32_t;

namespace trace {
inline constexpr Field kPacket = 1;
}

namespace packet {
inline constexpr Field kFtraceEvents = 1, kProcessTree = 2, kClockSnapshot = 6, kTimestamp = 8,
                       kSequenceId = 10, kTrackEvent = 11, kInternedData = 12, kSequenceFlags = 13,
                       kFtraceStats = 34, kAndroidLog = 39, kStateCleared = 41,
                       kPreviousDropped = 42, kProcessDescriptor = 43, kThreadDescriptor = 44,
                       kSystemInfo = 45, kCompressedPackets = 50, kClockId = 58, kDefaults = 59,
                       kTrackDescriptor = 60, kMachineId = 98, kZstdPackets = 133;
/// ticktrail 0.1 wrote a second copy of some events here. Viewers skip it, and so do we.
inline constexpr Field kRetiredPayload = 1984;
/// No data, or that about the recording and the machine: its configuration, statistics and so on.
inline constexpr Field kBookkeeping[] = {0,  5,  33, 35, 36,  46,  47,  48,  51,  67,  69,
                                         72, 82, 89, 90, 109, 113, 124, 126, 128, 130, 134};
enum SequenceFlag : std::uint8_t { kClearsState = 1, kNeedsState = 2 };
}  // namespace packet

namespace defaults {
inline constexpr Field kTrackEvent = 11, kClockId = 58;
}

/// TrackEventDefaults has the same numbers.
namespace track_event {
inline constexpr Field kDeltaMicros = 1, kAnnotations = 4, kLegacyEvent = 6, kType = 9,
                       kNameIid = 10, kTrackUuid = 11, kExtraValues = 12, kAbsoluteMicros = 16,
                       kLogMessage = 21, kCategories = 22, kName = 23, kCounterValue = 30,
                       kExtraTracks = 31, kSourceLocation = 33, kSourceLocationIid = 34,
                       kOldFlowIds = 36, kOldTerminatingFlowIds = 42, kDoubleCounterValue = 44,
                       kExtraDoubleTracks = 45, kExtraDoubleValues = 46, kFlowIds = 47,
                       kTerminatingFlowIds = 48;
enum Type : std::uint8_t { kUnspecified, kSliceBegin, kSliceEnd, kInstant, kCounter, kState };
}  // namespace track_event

namespace legacy_event {
inline constexpr Field kNameIid = 1, kPhase = 2, kDurationMicros = 3, kUnscopedId = 6,
                       kLocalId = 10, kGlobalId = 11, kPidOverride = 18, kTidOverride = 19;
}

namespace annotation {
inline constexpr Field kNameIid = 1, kBool = 2, kUint = 3, kInt = 4, kDouble = 5, kString = 6,
                       kPointer = 7, kJson = 9, kName = 10, kEntries = 11, kElements = 12,
                       kStringIid = 17;
}

namespace log_message {
inline constexpr Field kSourceLocationIid = 1, kBodyIid = 2, kPriority = 3;
/// Android's log has the same priorities.
enum Priority : std::uint8_t { kVerbose = 2, kDebug, kInfo, kWarning, kError, kFatal };
}  // namespace log_message

namespace android_log {
inline constexpr Field kEvents = 1;
inline constexpr Field kPid = 2, kTid = 3, kTimestamp = 5, kTag = 6, kPriority = 7, kMessage = 8;
}  // namespace android_log

namespace interned {
inline constexpr Field kEventNames = 2, kAnnotationNames = 3, kSourceLocations = 4, kLogBodies = 20,
                       kKernelSymbols = 26, kAnnotationStrings = 29;
/// Of each entry.
inline constexpr Field kIid = 1, kText = 2;
}  // namespace interned

namespace source_location {
inline constexpr Field kIid = 1, kFile = 2, kFunction = 3, kLine = 4;
}

namespace track {
inline constexpr Field kUuid = 1, kName = 2, kProcess = 3, kThread = 4, kParentUuid = 5,
                       kCounter = 8, kStaticName = 10, kSiblingRank = 12, kAtraceName = 13,
                       kProcessOrdering = 19, kThreadOrdering = 20;
/// For both orderings: by kSiblingRank, the lowest first.
inline constexpr std::uint32_t kExplicitOrder = 1;
}  // namespace track

namespace process {
inline constexpr Field kPid = 1, kCommandLine = 2, kName = 6;
}

namespace thread {
inline constexpr Field kPid = 1, kTid = 2, kName = 5, kReferenceMicros = 6;
}

namespace counter {
inline constexpr Field kBuiltinType = 1, kUnit = 3, kMultiplier = 4, kIsIncremental = 5;
}

namespace process_tree {
inline constexpr Field kProcesses = 1, kThreads = 2;
inline constexpr Field kPid = 1, kCommandLine = 3;
inline constexpr Field kTid = 1, kThreadName = 2, kTgid = 3;
}  // namespace process_tree

namespace clock {
inline constexpr Field kClocks = 1, kPrimary = 2;
inline constexpr Field kId = 1, kTimestamp = 2, kIsIncremental = 3, kUnit = 4;
/// Ids from kFirstOfSequence to kLastOfSequence are private to a sequence.
enum Id : std::uint8_t {
  kRealtime = 1,
  kMonotonic = 3,
  kMonotonicRaw = 5,
  kBoottime = 6,
  kFirstOfSequence = 64,
  kLastOfSequence = 127,
};
}  // namespace clock

namespace system_info {
inline constexpr Field kUtsname = 1;
inline constexpr Field kSystem = 1, kRelease = 3;
}  // namespace system_info

namespace ftrace_stats {
inline constexpr Field kPhase = 1, kCpus = 2;
inline constexpr Field kCpu = 1, kOverrun = 3, kCommitOverrun = 4, kDropped = 8;
enum Phase : std::uint8_t { kStart = 1, kEnd };
}  // namespace ftrace_stats

namespace bundle {
inline constexpr Field kCpu = 1, kEvent = 2, kLostEvents = 3, kCompactSched = 4, kClock = 5,
                       kFtraceTimestamp = 6, kBootTimestamp = 7, kGenericDescriptors = 11;
}

namespace compact {
inline constexpr Field kSwitchTimestamp = 1, kSwitchPrevState = 2, kSwitchNextPid = 3,
                       kSwitchNextPriority = 4, kInternTable = 5, kSwitchNextComm = 6,
                       kWakingTimestamp = 7, kWakingPid = 8, kWakingTargetCpu = 9,
                       kWakingPriority = 10, kWakingComm = 11, kWakingFlags = 12;
/// Our own table of names has two empty ones. The second marks an event that is only there to be
/// drawn.
enum Name : std::uint8_t { kRecorded, kAdded };
}  // namespace compact

namespace ftrace_event {
inline constexpr Field kTimestamp = 1, kPid = 2, kCommonFlags = 5, kCpuFrequency = 11,
                       kCpuIdle = 13, kSchedBlockedReason = 18, kSchedWaking = 20, kGeneric = 327,
                       kFuncgraphEntry = 437, kFuncgraphExit = 438;
}

namespace sched_switch {
/// Of the task that leaves, as Linux had them before 4.14.
constexpr std::uint32_t state_bits(TaskState state) {
  switch (state) {
    case TaskState::kRunning:
    case TaskState::kReady: return 0;
    case TaskState::kPreempted: return 2048;
    case TaskState::kSleeping: return 1;
    case TaskState::kBlocked: return 2;
    case TaskState::kSuspended: return 4;
    case TaskState::kDead: return 16;
    case TaskState::kUnknown: break;
  }
  return 1026;  // "I", which is drawn as nothing.
}
}  // namespace sched_switch

namespace sched_waking {
inline constexpr Field kPid = 2;
}  // namespace sched_waking

/// Of both cpu_frequency and cpu_idle.
namespace cpu_power {
inline constexpr Field kState = 1, kCpu = 2;
}

namespace blocked_reason {
inline constexpr Field kPid = 1, kCaller = 2;
}

}  // namespace ticktrail::perfetto
