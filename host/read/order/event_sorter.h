#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "io/input.h"
#include "model/batch.h"

namespace ticktrail {

/// Puts any number of events in order of time, in bounded memory: what does not fit goes to a
/// scratch file in sorted runs. Events of one time go by rank, then in the order they were added.
class EventSorter {
 public:
  explicit EventSorter(std::size_t memory_bytes = std::size_t{12} << 20)
      : memory_bytes_(memory_bytes) {}

  void add(const Event& event, Details details = {}, std::int64_t rank = 0) {
    if (keys_.size() * kBytesPerEvent + details_.size() >= memory_bytes_) spill();
    if (details.bytes().size() > Event::kMaxDetails) refuse_long_details();
    const Key key{event.time, rank, keys_.size()};
    in_order_ = in_order_ && (keys_.empty() || keys_.back() < key);
    keys_.push_back(key);
    held_.push_back({event, details_.size()});
    held_.back().event.details = details.bytes().size() & Event::kMaxDetails;
    if (!details.empty()) details_ += details.bytes();
  }

  /// Ends the adding, and starts from the first event. It can be called again.
  void rewind();
  /// Gives the next event, or false at the end. The details last until the next call.
  bool next(Event& event, Details& details);

 private:
  struct Key {
    Nanos time = 0;
    std::int64_t rank = 0;
    std::size_t order = 0;
    auto operator<=>(const Key&) const = default;  // NOLINT(modernize-use-nullptr): no pointer
  };
  /// Here and in the file, `event.details` is the size of the details.
  struct Held {
    Event event;
    std::size_t details_start = 0;
  };
  /// In the file, the details follow.
  struct Stored {
    Event event;
    std::int64_t rank = 0;
  };
  struct Run {
    Cursor cursor;
    std::uint64_t end = 0;
    Stored head;
  };
  static constexpr std::size_t kBytesPerEvent = sizeof(Key) + sizeof(Held);

  void sort_held();
  void spill();
  bool load_head(Key& key);

  std::size_t memory_bytes_;
  std::vector<Key> keys_;
  std::vector<Held> held_;
  std::string details_;
  bool in_order_ = true;
  std::size_t next_held_ = 0;

  std::unique_ptr<ScratchFile> scratch_;
  std::vector<std::uint64_t> run_ends_;
  Key last_spilled_;
  std::unique_ptr<Input> spilled_;
  std::vector<Run> runs_;
  /// The heads of the runs but for the one being read; `order` is the run.
  std::vector<Key> heap_;
  Key current_;
};

}  // namespace ticktrail
