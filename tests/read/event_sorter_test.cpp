#include "read/order/event_sorter.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <tuple>

namespace ticktrail {
namespace {

RC_GTEST_PROP(EventSorter, IsAStableSortWithAnyAmountOfMemory, ()) {
  using Row = std::tuple<Nanos, std::int64_t, std::int64_t, std::string>;
  EventSorter sorter(*rc::gen::element<std::size_t>(1, 200, 1000, 1 << 20));
  std::vector<Row> rows;
  for (const std::string& text : *rc::gen::arbitrary<std::vector<std::string>>()) {
    const auto& [time, rank, order, details] = rows.emplace_back(
        *rc::gen::inRange(-5, 10), *rc::gen::inRange(0, 2), std::ssize(rows), text);
    sorter.add({.time = time, .value = order}, Details(details), rank);
  }
  std::ranges::sort(rows);
  for (int pass = 0; pass < 2; ++pass) {
    sorter.rewind();
    Event event;
    Details details;
    for (const Row& row : rows) {
      RC_ASSERT(sorter.next(event, details));
      RC_ASSERT(event.value == std::get<2>(row));
      RC_ASSERT(std::string(details.bytes()) == std::get<3>(row));
    }
    RC_ASSERT_FALSE(sorter.next(event, details));
  }
}

}  // namespace
}  // namespace ticktrail
