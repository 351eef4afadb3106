#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "model/event.h"

namespace ticktrail {

struct Argument {
  using Value = std::variant<std::int64_t, std::uint64_t, double, std::string_view>;
  std::string_view key;
  Value value;
};

/// On an end, this argument says that the span is cut. Formats with no word for that carry it so.
inline constexpr std::string_view kCutArgument = "span_is_cut";

/// An event's text and arguments: a view of self-contained bytes, which can be stored as they are.
class Details {
 public:
  Details() = default;
  explicit Details(std::string_view bytes) : bytes_(bytes) {}

  bool empty() const { return bytes_.empty(); }
  std::string_view bytes() const { return bytes_; }
  std::string_view text() const;
  /// Moves past the next argument and stores it in `argument`; false when there is none left.
  bool take(Argument& argument);
  bool has(std::string_view key) const;
  /// The value of a signed argument, or kUnstated.
  std::int64_t integer(std::string_view key) const;
  /// The value of an argument that is a text, or an empty one.
  std::string_view string(std::string_view key) const;
  /// Sets `stack` to that of the sample whose details these are, innermost first.
  void stack_of(const Event& sample, std::vector<SiteId>& stack) const;

 private:
  std::string_view bytes_;
};

/// Adds an argument to the bytes of some details.
void append_argument(std::string& details, std::string_view key, const Argument::Value& value);

/// Throws the Error for an event whose details are past the limit.
[[noreturn]] void refuse_long_details();

/// A run of events with the storage for their details.
class Batch {
 public:
  /// A reader returns once its batch is this long, which keeps the batch in cache.
  static constexpr std::size_t kEnough = 2048;

  // Not push_back: this is always inlined, so an event that is made here never goes via the stack.
  [[gnu::always_inline]] void add(Event event) {
    if (size_ == events_.size()) [[unlikely]] {
      grow();
    }
    events_[size_++] = event;
  }
  /// Copies an event of another batch.
  void add(Event event, Details details) {
    event.details = 0;
    add(event);
    if (!details.empty()) details_of_last() += details.bytes();
  }
  /// Adds a kSample with the time, task, core and value of `event`. `stack` is innermost first, and
  /// not empty. Each sample carries its own stack, so no table grows with the length of a trace.
  /// One that is deeper than limits::kStackDepth is cut, and is partial.
  void add_sample(Event event, std::span<const SiteId> stack, StackExtent extent);

  // These add to the details of the last event.
  void attach_text(std::string_view text);
  void attach(std::string_view key, const Argument::Value& value) {
    append_argument(details_of_last(), key, value);
  }

  Details details(const Event& event) const {
    return event.details == 0 ? Details() : stored_details(event.details);
  }
  std::span<Event> events() { return {events_.data(), size_}; }
  std::span<const Event> events() const { return {events_.data(), size_}; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::size_t details_bytes() const { return arena_.size(); }
  std::size_t bytes() const { return size_ * sizeof(Event) + arena_.size(); }
  bool full() const { return size_ >= kEnough || arena_.size() >= kEnough * 256; }
  void clear();

 private:
  void grow();
  Details stored_details(std::uint32_t index) const;
  std::string& details_of_last();

  std::vector<Event> events_;  ///< Those past `size_` are room for more.
  std::size_t size_ = 0;
  std::vector<std::uint32_t> details_starts_;
  std::string arena_;
};

}  // namespace ticktrail
