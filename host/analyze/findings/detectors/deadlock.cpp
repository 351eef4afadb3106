// Tasks that wait for each other's locks in a circle.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "analyze/findings/detector.h"
#include "model/notes.h"

namespace ticktrail {
namespace {

// These bound the work at each wait, and the memory.
constexpr std::size_t kOpenCycles = 64;
constexpr std::size_t kCases = 10'000;

class Deadlocks final : public Detector {
 public:
  explicit Deadlocks(const Observations& observations)
      : Detector(observations, {Hook::kLockWait}) {}

  void on_lock_wait(const Span& span, bool begins) override {
    begins ? look_for_cycle(span) : close_cycles(span);
  }

  Findings conclude(const Words& words) const override {
    Findings findings;
    for (const auto& [cycle, deadlock] : deadlocks_) {
      // A gap hid the end of its wait for its own lock, but it went on, so that was a timeout.
      if (cycle.size() == 1 && scheduler.task(cycle[0].first).cut_at > deadlock.wait.end())
        continue;
      Finding finding{.count = deadlock.count,
                      .time = deadlock.wait.begin,
                      .harm = static_cast<double>(deadlock.wait.duration),
                      .instance = deadlock.wait};
      for (std::size_t link = 0; link < cycle.size(); ++link) {
        const auto [task, lock] = cycle[link];
        const TaskId holder = cycle[(link + 1) % cycle.size()].first;
        finding.subject.append(link == 0 ? "" : ",").append(words.task(task));
        finding.text +=
            fmt::format("{}{} waited for {}, which {} held", link == 0 ? "" : "; ",
                        words.distinct_task(task), words.object(lock), words.distinct_task(holder));
        finding.tasks.push_back(task);
      }
      finding.by = words.task(deadlock.wait.place.task);
      const std::string length = words.duration(deadlock.wait.duration);
      finding.text += deadlock.wait.unfinished
                          ? fmt::format(". Nothing had moved when last seen, {} later.", length)
                          : fmt::format(". It took {} for one to give up.", length);
      finding.text += recurrence(deadlock.count);
      findings.push_back(std::move(finding));
    }
    return findings;
  }

 private:
  /// Each task waits for its lock, which the next holds.
  using Cycle = std::vector<std::pair<TaskId, ObjectId>>;
  struct Deadlock {
    std::uint64_t count = 0;
    /// Of the task that closed the circle.
    Instance wait;
  };
  struct Timeout {
    TaskId id = kNone;
    Nanos longest = 0;
  };

  void look_for_cycle(const Span& span) {
    TaskId holder = scheduler.holder(span.subject);
    if (holder == kNone || scheduler.task(holder).lock == kNone) return;
    Cycle cycle{{span.owner, span.subject}};
    for (; holder != span.owner; holder = scheduler.holder(cycle.back().second)) {
      if (holder == kNone || cycle.size() == kLongestChain) return;
      cycle.emplace_back(holder, scheduler.task(holder).lock);
    }
    std::rotate(cycle.begin(), std::ranges::min_element(cycle), cycle.end());
    if (open_.size() == kOpenCycles) return note_too_many();
    open_.emplace_back(std::move(cycle), Instance{span.begin, 0, {span.owner}});
  }

  void close_cycles(const Span& span) {
    std::erase_if(open_, [&](const std::pair<Cycle, Instance>& open) {
      const auto& [cycle, began] = open;
      if (std::ranges::count(cycle, std::pair(span.owner, span.subject)) == 0) return false;
      const Instance wait{began.begin, span.end - began.begin, began.place, span.cut};
      if (cycle.size() == 1 && is_expected(wait)) return true;
      if (deadlocks_.size() == kCases && !deadlocks_.contains(cycle)) {
        note_too_many();
        return true;
      }
      Deadlock& deadlock = deadlocks_[cycle];
      if (deadlock.count++ == 0 || span.cut || wait.duration > deadlock.wait.duration) {
        deadlock.wait = wait;
      }
      return true;
    });
  }

  void note_too_many() const {
    profile.catalog.note(NoteKind::kTooManyWaits, "there are too many deadlocks to list each");
  }

  /// A task that asks for its own lock with a timeout holds up nobody else by that. A wait whose
  /// end is not seen is taken for one more such timeout, unless it is far longer.
  bool is_expected(const Instance& wait) {
    Nanos& longest = timeouts_[wait.place.task].longest;
    if (!wait.unfinished) longest = std::max(longest, wait.duration);
    return !wait.unfinished || (longest > 0 && wait.duration / 2 <= longest);
  }

  std::vector<std::pair<Cycle, Instance>> open_;
  std::map<Cycle, Deadlock> deadlocks_;
  Rows<Timeout> timeouts_;
};

}  // namespace

std::unique_ptr<Detector> detect_deadlocks(const Observations& observations) {
  return std::make_unique<Deadlocks>(observations);
}

}  // namespace ticktrail
