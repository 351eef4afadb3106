#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "watch/limit_monitor.h"
#include "watch/recent_events.h"
#include "write/trail.h"

namespace ticktrail {

/// `control_step after 640 us (limit 250 us)`, or what is known of that. Not yet safe to show.
std::string describe_trigger(const Event& trigger, const Catalog& catalog, Details details);

/// Stores only the stretches of a trace around its triggers, and makes a trigger of each broken
/// limit. Its memory does not grow with the trace.
class Watch final : public Writer {
 public:
  /// Takes a line for the user, which is not yet safe to show.
  using Tell = std::function<void(const std::string&)>;

  /// It keeps `keep` before the begin of what took too long, and `keep` after the trigger.
  Watch(Sink sink, Catalog& catalog, const Budgets& budgets, Nanos keep, Tell tell);

  void feed(const Batch& batch) override;
  /// Writes nothing unless something new was kept.
  void flush() override;
  void finish() override;

  /// The first snapshot has all of its time.
  bool has_caught() const { return caught_at_ && now_ - *caught_at_ >= keep_; }
  bool has_trigger() const { return caught_at_.has_value(); }
  /// A limit was broken, or had nothing held against it and is not optional.
  bool has_failed() const;
  /// What was caught and kept, a line each, and the limits that nothing was held against.
  std::vector<std::string> summary() const;

 private:
  struct Score {
    std::uint64_t count = 0;
    Breach worst;
  };
  /// The stretch that a trigger is about.
  struct Overrun {
    Nanos begin = 0;
    Nanos end = 0;
  };

  void add(const Event& event, Details details);
  /// `is_own`: it came in the trace.
  void add_trigger(const Event& trigger, Details details, bool is_own);
  Overrun overrun_of(const Event& trigger, Details details) const;
  void add_breach(const Breach& breach);
  bool keep_around(const Event& trigger, Details details);
  std::string compared(const Breach& breach) const;
  void tell_unseen() const;
  void tell_caught(const std::string& what) const;

  Catalog& catalog_;
  Nanos keep_;
  Tell tell_;
  TrailWriter writer_;
  LimitMonitor monitor_;
  RecentEvents recent_{catalog_, writer_};
  /// How far back a trigger can reach.
  Nanos reach_;
  std::vector<Score> scores_;  ///< By limit.
  /// The last that a budget caught, and the last that the device did.
  absl::flat_hash_map<std::pair<NameId, TriggerCause>, std::array<Overrun, 2>> last_overruns_;
  std::uint64_t own_triggers_ = 0;
  /// Those that may hide events.
  std::uint64_t gaps_ = 0;
  std::optional<Nanos> origin_;
  /// The time of the first trigger.
  std::optional<Nanos> caught_at_;
  Nanos now_ = 0;
  bool has_had_trial_ = false;
  std::uint64_t flushed_events_ = 0;
  std::chrono::steady_clock::time_point flushed_at_;
};

}  // namespace ticktrail
