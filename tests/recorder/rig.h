// The recorder and its decoder, joined by a string.
#pragma once

#include <ticktrail/ticktrail.h>

#include <cstring>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "model/vocabulary.h"
#include "read/formats/recorder/decoder.h"
#include "read/formats/recorder/memory_image.h"
#include "support/shell.h"

namespace ticktrail::test {

/// A tick is a nanosecond.
inline constexpr std::uint32_t kGigahertz = 1'000'000'000;

/// The recorder's memory. It outlives each test, as the next start reads the names in it.
inline std::vector<std::uint32_t> memory(1 << 14);

inline void start(std::size_t bytes, ticktrail_mode mode = TICKTRAIL_STREAM,
                  std::uint32_t hertz = kGigahertz) {
  if (!ticktrail_start(memory.data(), bytes, mode, hertz))
    throw std::runtime_error("it did not start");
}

inline wire::Header& header() { return reinterpret_cast<wire::Header&>(memory[0]); }

/// A start that fails leaves the recorder as a reset would, but for its names.
inline void reset() { ticktrail_start(nullptr, 0, TICKTRAIL_STREAM, 1); }

inline std::string drain(std::size_t capacity = 256) {
  std::string link;
  std::string bytes(capacity, '\0');
  while (const std::size_t count = ticktrail_read(bytes.data(), capacity))
    link.append(bytes, 0, count);
  return link;
}

inline std::string finish() {
  ticktrail_stop();
  return drain();
}

inline std::string dump() {
  return {reinterpret_cast<const char*>(memory.data()), 4 * memory.size()};
}

inline nlohmann::json report_of(const std::string& bytes) {
  const Shell shell;
  shell.write("trace", bytes);
  return shell.report("trace");
}

inline const void* handle(std::uintptr_t number) {
  return reinterpret_cast<const void*>(0x1000 * number);
}

inline void run_for(std::uintptr_t task, std::uint32_t ticks) {
  ticktrail_task_switched(handle(task), TICKTRAIL_SLEEPING, nullptr);
  test_clock += ticks;
}

/// A counter's sample: when, and what.
using Sample = std::pair<Nanos, std::int64_t>;

/// The frames that the host makes of a dump.
inline std::string frames_of(std::string_view bytes) {
  const wire::Header found = recorder::read_header(bytes).value();
  std::optional<wire::History> history;
  if (found.has_history != 0)
    std::memcpy(&history.emplace(), &bytes[found.size()], sizeof *history);
  recorder::MemoryImage image(found, history);
  bytes.copy(image.bytes().data(), image.bytes().size());
  image.freeze();
  image.rewind();
  std::string frames;
  for (std::string_view frame; !(frame = image.next_frame()).empty();) frames += frame;
  return frames;
}

struct Decoded {
  explicit Decoded(std::string_view link) {
    const Symbols none;
    recorder::Decoder decoder(catalog, none);
    Batch batch;
    for (recorder::Scan scan; !link.empty(); link.remove_prefix(scan.size())) {
      scan = recorder::scan_frame(link, true);
      decoder.take(scan, batch);
    }
    decoder.finish(batch);
    for (const Event& event : batch.events()) {
      if (event.kind == Kind::kCounter) samples.emplace_back(event.time, event.value);
      if (event.kind == Kind::kSwitch) switches.emplace_back(event.time, event.subject);
      if (event.kind == Kind::kGap) lost += event.value;
      if (event.kind == Kind::kGap) ++gaps;
      if (event.kind == Kind::kLog) logs.emplace_back(batch.details(event).text());
      if (event.kind == Kind::kTrigger) add_trigger(event, batch.details(event));
      if (event.kind == Kind::kMissedTriggers) missed_triggers += event.value;
      if (is_counted(event)) ++events;
    }
  }

  void add_trigger(const Event& event, const Details& details) {
    std::string& text = triggers.emplace_back(catalog.site_name(event.subject));
    (text += ' ') += name_of(event.flavor_as<TriggerCause>());
    if (const Nanos uptime = details.integer(kUptimeArgument); uptime != kUnstated)
      text += " at " + std::to_string(uptime);
    if (event.value == kUnstated) return;
    text += ": " + std::to_string(details.integer(kElapsedArgument));
    text += " of " + std::to_string(event.value);
  }

  Catalog catalog;
  /// As "NAME CAUSE at UPTIME: ELAPSED of LIMIT".
  std::vector<std::string> triggers;
  std::int64_t missed_triggers = 0;
  std::vector<Sample> samples;
  std::vector<std::pair<Nanos, TaskId>> switches;
  std::vector<std::string> logs;
  std::int64_t events = 0;
  std::int64_t lost = 0;
  int gaps = 0;
};

}  // namespace ticktrail::test
