#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/line_reader.h"
#include "model/catalog.h"
#include "read/order/event_sorter.h"

namespace ticktrail::ftrace {

bool is_web_page(std::string_view head);

/// The lines of a trace, taken out of the systrace page that they may be in or come from.
class TextSource {
 public:
  /// What it skips is counted in `catalog`. Without one it only looks ahead, and refuses nothing.
  explicit TextSource(Input& input, Catalog* catalog = nullptr);

  bool next(std::string_view& line);
  /// In the file.
  std::uint64_t number() const { return number_; }

  /// Lines will come in order of time, as they do not in files of single CPUs that were joined.
  /// It samples the input, and sorts it only if need be. Call it first.
  void put_in_order();
  bool was_sorted() const { return sorted_ != nullptr; }

 private:
  enum class Place : std::uint8_t { kText, kPage, kString, kBlockStart, kBlock, kOtherBlock };

  bool follow_page(std::string_view& line);

  Input& input_;
  Catalog* catalog_;
  Place place_;
  LineReader lines_;
  std::uint64_t number_ = 0;
  /// Text that was copied from a browser or an e-mail has no-break spaces.
  bool has_hard_spaces_;
  std::string softened_;
  std::unique_ptr<EventSorter> sorted_;
};

}  // namespace ticktrail::ftrace
