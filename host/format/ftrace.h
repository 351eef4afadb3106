// What readers and writers of Linux's ftrace share: its ring buffer, and trace-cmd's file.
#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ticktrail::ftrace {

// A page starts with its time and its commit word: the length of its data, and these flags.
inline constexpr std::uint64_t kMissedEvents = 1U << 31;
inline constexpr std::uint64_t kMissedCountStored = 1U << 30;

// A record starts with 5 bits of type and 27 of time. Types 1 to 28 are its length in words.
inline constexpr unsigned kDeltaBits = 27;
enum : std::uint32_t { kLong = 0, kPadding = 29, kTimeExtend = 30, kTimeStamp = 31 };

inline constexpr std::string_view kDatMagic = "\x17\x08\x44tracing";
inline constexpr std::size_t kSectionHeaderSize = 16;

enum Option : std::uint16_t {
  kDone = 0,
  kDate = 1,
  kCpuStat = 2,
  kBuffer = 3,
  kTraceClock = 4,
  kUname = 5,
  kOffset = 7,
  kCpuCount = 8,
  kTscToNanos = 14,
  kStrings = 15,
  // Each of these gives the place of a section. Version 6 has the same, one after another.
  kHeaderInfo = 16,
  kFtraceEvents = 17,
  kEventFormats = 18,
  kKallsyms = 19,
  kPrintk = 20,
  kCmdlines = 21,
  kBufferText = 22,
};

inline constexpr std::array<std::string_view, 10> kSoftIrqs{
    "HI", "TIMER", "NET_TX", "NET_RX", "BLOCK", "IRQ_POLL", "TASKLET", "SCHED", "HRTIMER", "RCU"};

/// We number interrupts from here on. Unlike those of Linux, they may nest.
inline constexpr std::uint32_t kFirstMadeUpIrq = 100'000;

/// A CPU's frequency or idle state, which the model has as a counter.
struct PowerCounter {
  std::int64_t cpu = 0;
  bool is_idle = false;
};

inline std::string power_counter_name(PowerCounter counter) {
  return "cpu" + std::to_string(counter.cpu) +
         (counter.is_idle ? " idle state" : " frequency (kHz)");
}

inline std::optional<PowerCounter> power_counter_named(std::string_view name) {
  std::uint16_t cpu = 0;
  if (!name.starts_with("cpu")) return std::nullopt;
  std::from_chars(name.data() + 3, name.data() + name.size(), cpu);
  for (const bool is_idle : {false, true}) {
    if (name == power_counter_name({cpu, is_idle})) return PowerCounter{cpu, is_idle};
  }
  return std::nullopt;
}

/// Ends a marker `E`, `F` or `H` of ours whose span is cut.
inline constexpr std::string_view kCutField = "|(cut)";

}  // namespace ticktrail::ftrace
