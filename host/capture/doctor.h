// Works out why a newcomer's trace is missing or poor, and what to change.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "capture/sender_watch.h"
#include "capture/session.h"
#include "capture/verdict.h"

namespace ticktrail {

/// Why a session has not begun. `other_readers` are those of its source.
Verdict explain_silence(Session& session, bool through_probe,
                        const std::vector<std::string>& other_readers);
/// For a source that has other readers.
Verdict blame_readers(const std::vector<std::string>& other_readers);

/// What a link has shown, beside the events. It is all unknown for a trace that no link carried.
struct LinkEvidence {
  /// Those that carried the events.
  std::uint64_t bytes = 0;
  /// The clock's, as the firmware states it.
  std::uint32_t hertz = 0;
  std::optional<recorder::ClockComparison> clock;
  recorder::LinkUse use;
};

/// Watches a trace's events, and judges them at the end.
class Doctor {
 public:
  void observe(const Batch& batch, const Catalog& catalog);
  std::vector<Verdict> judge(const Catalog& catalog, const LinkEvidence& link) const;

 private:
  Verdict judge_clock(const Catalog& catalog, const LinkEvidence& link) const;
  Verdict judge_loss(const Catalog& catalog, const LinkEvidence& link) const;
  Verdict find_bottleneck(const recorder::LinkUse& use) const;
  std::string busiest(const Catalog& catalog) const;

  std::uint64_t events_ = 0;
  std::uint64_t dropped_ = 0;
  std::uint64_t refused_ = 0;
  bool has_uncounted_gap_ = false;
  std::optional<Nanos> first_;
  Nanos last_ = 0;
  /// By NameId.
  std::vector<std::uint64_t> by_name_;
  std::uint64_t of_scheduler_ = 0;
  SenderWatch sender_;
};

}  // namespace ticktrail
