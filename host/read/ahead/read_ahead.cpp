#include "read/ahead/read_ahead.h"

#include <algorithm>
#include <utility>

namespace ticktrail {
namespace {

constexpr std::size_t kUsualWeight = Batch::kEnough * sizeof(Event);
/// The source waits while so much is queued.
constexpr std::size_t kMostWeight = 16 * kUsualWeight;
/// Waking a thread can take as long as a batch does, so one is woken only for this much work.
constexpr std::size_t kWorthWaking = kMostWeight / 2;

std::size_t weight_of(const Parcel& parcel) {
  return std::max(parcel.batch.bytes() + parcel.news.size(), kUsualWeight);
}

}  // namespace

ReadAhead::~ReadAhead() {
  if (!thread_.joinable()) return;
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  lock.unlock();
  has_room_.notify_one();
  thread_.join();
}

const Parcel* ReadAhead::next() {
  if (current_.is_last) return nullptr;
  if (thread_.joinable()) {
    take_next();
  } else {
    // A trace of one batch needs no thread.
    source_(current_);
    if (!current_.is_last) thread_ = std::thread(&ReadAhead::run, this);
  }
  return &current_;
}

void ReadAhead::take_next() {
  std::unique_lock lock(mutex_);
  has_parcels_.wait(lock, [this] { return !queue_.empty() || error_; });
  if (queue_.empty()) std::rethrow_exception(error_);
  if (weight_of(current_) < kWorthWaking) spare_.push_back(std::move(current_.batch));
  current_ = std::move(queue_.front());
  queue_.pop_front();
  weight_ -= weight_of(current_);
  if (weight_ <= kMostWeight - kWorthWaking) has_room_.notify_one();
}

void ReadAhead::run() {
  try {
    fill_queue();
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    error_ = std::current_exception();
    has_parcels_.notify_one();
  }
}

void ReadAhead::fill_queue() {
  for (Parcel parcel;; parcel.batch.clear()) {
    source_(parcel);
    std::unique_lock lock(mutex_);
    weight_ += weight_of(parcel);
    const bool is_last = queue_.emplace_back(std::exchange(parcel, {})).is_last;
    if (is_last || weight_ >= kWorthWaking) has_parcels_.notify_one();
    if (is_last) return;
    has_room_.wait(lock, [this] { return is_stopping_ || weight_ < kMostWeight; });
    if (is_stopping_) return;
    if (spare_.empty()) continue;
    parcel.batch = std::move(spare_.back());
    spare_.pop_back();
  }
}

}  // namespace ticktrail
