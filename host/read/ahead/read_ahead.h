#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "read/ahead/parcels.h"

namespace ticktrail {

/// Runs a source on a second thread, a few batches ahead of the caller.
class ReadAhead {
 public:
  explicit ReadAhead(ParcelSource source) : source_(std::move(source)) {}
  ReadAhead(const ReadAhead&) = delete;
  ReadAhead& operator=(const ReadAhead&) = delete;
  ~ReadAhead();

  /// The next parcel, which lasts until the next call, or null after the last. Throws what the
  /// source threw, after all that came before.
  const Parcel* next();

 private:
  void take_next();
  void run();
  void fill_queue();

  /// Only the second thread uses it, once that has started.
  ParcelSource source_;
  // Only the caller uses these two.
  Parcel current_;
  std::thread thread_;

  std::mutex mutex_;
  std::condition_variable has_room_, has_parcels_;
  std::deque<Parcel> queue_;
  std::size_t weight_ = 0;
  std::exception_ptr error_;
  /// Used batches, kept for their storage.
  std::vector<Batch> spare_;
  bool is_stopping_ = false;
};

}  // namespace ticktrail
