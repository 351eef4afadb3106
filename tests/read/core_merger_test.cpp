#include "read/order/core_merger.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <array>

namespace ticktrail::test {
namespace {

TEST(CoreMerger, GivesEveryEventInOrderWithItsDetails) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& steps) {
    CoreMerger merger;
    std::array<Nanos, 3> clocks{};
    for (CoreId core = 0; core < 3; ++core) merger.advance(core, 0);
    Batch merged;
    for (const std::uint8_t step : steps) {
      const auto core = static_cast<CoreId>(step % 3);
      merger.queue(core).add({.time = clocks[core] += step / 16, .core = core});
      merger.queue(core).attach_text(std::to_string(clocks[core]));
      merger.drain(merged);
    }
    merger.finish();
    merger.drain(merged);
    RC_ASSERT(merger.empty() && merged.size() == steps.size());
    RC_ASSERT(std::ranges::is_sorted(merged.events(), {}, &Event::time));
    for (const Event& event : merged.events()) {
      RC_ASSERT(merged.details(event).text() == std::to_string(event.time));
    }
  }));
}

TEST(CoreMerger, WaitsForASilentCoreOnlyAsFarAsItMust) {
  CoreMerger merger;
  Batch merged;
  merger.advance(1, 25);
  for (const Nanos time : {10, 20, 30}) merger.queue(0).add({.time = time});
  merger.drain(merged);
  EXPECT_EQ(merged.size(), 2);

  for (std::size_t count = 0; count < CoreMerger::kMostHeld; ++count) {
    merger.queue(0).add({.time = 40});
  }
  merger.drain(merged);
  EXPECT_TRUE(merged.full());
}

}  // namespace
}  // namespace ticktrail::test
