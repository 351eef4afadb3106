// What is recorded comes out, or is counted, whatever happens on the way.
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <random>

#include "recorder/rig.h"

namespace ticktrail::test {
namespace {

using testing::ElementsAre;

/// Makes events of every size at random, and remembers the counter's samples.
struct Workload {
  explicit Workload(std::uint32_t seed) : random(seed) { test_clock = origin; }

  std::uint32_t below(std::uint64_t limit) { return static_cast<std::uint32_t>(random() % limit); }

  void pass(std::uint64_t ticks) {
    now += static_cast<Nanos>(ticks);
    test_clock = origin + static_cast<std::uint32_t>(now);
  }

  void step() {
    constexpr std::uint64_t kLongest = 0xFFF00000;
    pass(below(50) != 0 ? 100 + below(1U << below(16)) : below(kLongest));
    for (int silences = below(200) == 0 ? 5 : 0; silences > 0; --silences) {
      ticktrail_tick();
      pass(below(kLongest));
    }
    const auto value = static_cast<std::int64_t>(random()) >> below(64);
    switch (below(6)) {
      case 0: TRAIL_BEGIN("zone"); break;
      case 1: TRAIL_END("zone"); break;
      case 2: TRAIL_LOG("%s %f", "some text", 0.5); break;
      case 3:
        ticktrail_task_switched(&memory[below(70)], TICKTRAIL_BLOCKED, &memory[100 + below(2)]);
        break;
      default: TRAIL_COUNTER("value", value); samples.emplace_back(now, value);
    }
    ++events;
  }

  std::mt19937_64 random;
  std::uint32_t origin = below(1ULL << 32);
  Nanos now = 0;
  std::int64_t events = 0;
  std::vector<Sample> samples;
};

bool is_part_of(const std::vector<Sample>& part, const std::vector<Sample>& whole) {
  return std::includes(whole.begin(), whole.end(), part.begin(), part.end());
}

/// A stream with no loss.
std::string long_stream(Workload& work) {
  start(4096);
  std::string link;
  for (int count = 0; count < 5000; ++count) {
    work.step();
    link += drain();
  }
  return link + finish();
}

TEST(Stream, ReceivedAndLostMakeUpWhatWasRecorded) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed) {
    Workload work(seed);
    const bool overwrites = work.below(2) == 0;
    start(1024 + 4 * work.below(2000), overwrites ? TICKTRAIL_RING : TICKTRAIL_STREAM);
    std::string link = (ticktrail_stop(), drain());
    ticktrail_resume();
    std::string bytes(1 + work.below(1U << work.below(10)), '\0');
    const std::uint32_t rarity = 1 + work.below(40);
    for (int count = 0; count < 2000; ++count) {
      work.step();
      if (overwrites) ticktrail_tick();
      if (work.below(rarity) == 0)
        link.append(bytes, 0, ticktrail_read(bytes.data(), bytes.size()));
    }
    const Decoded decoded(link + finish());
    RC_ASSERT(decoded.events + decoded.lost == work.events);
    RC_ASSERT(decoded.catalog.damaged_bytes == 0U);
    RC_ASSERT(is_part_of(decoded.samples, work.samples));
    RC_ASSERT(decoded.lost > 0 || decoded.samples == work.samples);
  }));
}

TEST(Stream, ARingKeepsTheNewestWithTheirIntervals) {
  EXPECT_TRUE(rc::check([](std::uint32_t seed) {
    Workload work(seed);
    start(2048 + 4 * work.below(2000), TICKTRAIL_RING);
    for (int count = 0; count < 3000; ++count) work.step();
    const Decoded decoded(finish());
    RC_ASSERT(decoded.lost == 0);
    RC_ASSERT(decoded.events + static_cast<std::int64_t>(decoded.catalog.overwritten_events) ==
              work.events);
    RC_ASSERT(!decoded.samples.empty());
    std::vector<Sample> newest(work.samples.end() - std::ssize(decoded.samples),
                               work.samples.end());
    const Nanos shift = newest.back().first - decoded.samples.back().first;
    for (Sample& sample : newest) sample.first -= shift;
    RC_ASSERT(decoded.samples == newest);
  }));
}

TEST(Stream, DamageCostsOnlyWhatIsNearAndInventsNothing) {
  Workload work(1);
  const std::string whole = long_stream(work);
  ASSERT_EQ(Decoded(whole).samples, work.samples);
  EXPECT_TRUE(rc::check([&](std::uint32_t seed) {
    std::mt19937 random(seed);
    std::string link = whole;
    const std::size_t at = 200 + random() % (link.size() - 6000);
    const std::size_t size = 1 + random() % 600;
    switch (random() % 3) {
      case 0: link[at] = static_cast<char>(link[at] ^ (1 << random() % 8)); break;
      case 1: link.erase(at, size); break;
      default: link.insert(at, whole.substr(at - std::min<std::size_t>(size, 99), size));
    }
    const Decoded decoded(link);
    RC_ASSERT(is_part_of(decoded.samples, work.samples));
    RC_ASSERT(decoded.events > work.events * 9 / 10);
    RC_ASSERT(decoded.events + decoded.lost == work.events);
  }));
}

TEST(Stream, CanBeJoinedOrCutAtAnyByte) {
  Workload work(2);
  const std::string whole = long_stream(work);
  for (std::size_t cut = 1; cut < 3000; cut += 13) {
    const Decoded head(whole.substr(0, whole.size() - cut));
    ASSERT_TRUE(std::equal(head.samples.begin(), head.samples.end(), work.samples.begin())) << cut;
    ASSERT_GT(head.events, work.events * 8 / 10);
    ASSERT_EQ(head.catalog.damaged_bytes, 0) << cut;
    const Decoded tail(whole.substr(cut));
    ASSERT_GT(tail.events, work.events * 8 / 10) << cut;
    ASSERT_EQ(tail.lost, 0);
    ASSERT_EQ(tail.samples.back().second, work.samples.back().second);
    ASSERT_EQ(
        tail.samples.back().first - tail.samples.front().first,
        work.samples.back().first - work.samples[work.samples.size() - tail.samples.size()].first);
  }
}

TEST(Stream, TextBetweenFramesBecomesLogLines) {
  start(4096);
  TRAIL_LOG("traced");
  test_clock += kGigahertz;
  std::string link = "boot v1\r\n" + drain() + "half a ";
  TRAIL_MARK("mark");
  link += finish() + "line\nlast words";
  const Decoded decoded(link);
  EXPECT_THAT(decoded.logs, ElementsAre("boot v1", "traced", "half a line", "last words"));
  EXPECT_EQ(decoded.events, 2);
  EXPECT_EQ(decoded.catalog.damaged_bytes, 0);
}

TEST(Stream, AFewEventsWaitForTheFlush) {
  start(4096);
  TRAIL_MARK("mark");
  test_clock += 90'000'000;
  EXPECT_EQ(drain(), "");
  test_clock += 10'000'000;
  EXPECT_EQ(Decoded(drain()).events, 1);
  test_clock += kGigahertz / 4;
  EXPECT_EQ(drain(), "");
}

TEST(Stream, AHangShowsWhileReadsGoOn) {
  start(4096);
  TRAIL_BEGIN("hung");
  std::string link;
  for (int count = 0; count < 1000; ++count) {
    test_clock += kGigahertz / 100;
    link += drain();
  }
  EXPECT_NEAR(report_of(link)["duration_ns"].get<double>(), 9.75e9, 0.25e9);
  EXPECT_LT(link.size(), 1000);
}

TEST(Stream, ASlowLinkCarriesFewLongStretches) {
  start(8192);
  std::string link;
  std::string bytes(1, '\0');
  for (int count = 0; count < 100'000; ++count) {
    test_clock += 1000;
    TRAIL_MARK("mark");
    if (count % 4 == 0) link.append(bytes, 0, ticktrail_read(bytes.data(), 1));
  }
  const Decoded decoded(link + finish());
  EXPECT_EQ(decoded.events + decoded.lost, 100'000);
  ASSERT_GT(decoded.gaps, 10);
  // Four blocks hold 560 of these, and the last is still to be sent when recording resumes.
  EXPECT_GT(decoded.events / decoded.gaps, 400);
}

TEST(Stream, OneKibHoldsBurstsThatAreDrainedInBetween) {
  start(1024);
  std::string link;
  for (int burst = 0; burst < 200; ++burst) {
    for (int count = 0; count < 12; ++count) TRAIL_LOG("%d %d", burst, ++test_clock != 0);
    link += drain();
  }
  const Decoded decoded(link + finish());
  EXPECT_EQ(decoded.events, 200 * 12);
  EXPECT_EQ(decoded.lost, 0);
}

TEST(Time, DoesNotDriftWhenATickIsNoWholeNanosecond) {
  start(4096, TICKTRAIL_STREAM, 168'000'000);
  std::string link;
  for (int second = 0; second < 86400; second += 20) {
    test_clock += 20U * 168'000'000;
    link += drain();
  }
  test_clock += 1;
  TRAIL_COUNTER("value", 1);
  EXPECT_THAT(Decoded(link + finish()).samples, ElementsAre(Sample{86'400'000'000'006, 1}));
}

TEST(Time, FollowsAChangeOfRateAndASleep) {
  start(4096, TICKTRAIL_STREAM, 1'000'000);
  test_clock += 10;
  ticktrail_set_clock_rate(4'000'000);
  test_clock += 20;
  TRAIL_COUNTER("value", 1);
  // The first sleep stops the clock, and the second does not.
  for (const std::uint32_t counted : {8, 4'000'000}) {
    const std::uint64_t begin = ticktrail_sleep_begin();
    test_clock += counted;
    ticktrail_sleep_end(begin, 1'000'100, 1000);
    TRAIL_COUNTER("value", 2);
  }
  EXPECT_THAT(Decoded(finish()).samples,
              ElementsAre(Sample{15'000, 1}, Sample{1'000'115'000, 2}, Sample{2'000'115'000, 2}));
}

TEST(Time, CountsOnceTheWrapsOfASleepThatTheClockSaw) {
  start(4096);
  const std::uint64_t begin = ticktrail_sleep_begin();
  for (int second = 0; second < 60; ++second) {
    test_clock += kGigahertz;
    ticktrail_tick();
  }
  ticktrail_sleep_end(begin, 60'000'000, 1000);
  ticktrail_stop();
  ticktrail_sleep_end(ticktrail_sleep_begin(), 7'000'000, 1000);
  ticktrail_resume();
  TRAIL_COUNTER("value", 1);
  EXPECT_THAT(Decoded(finish()).samples, ElementsAre(Sample{67'000'000'000, 1}));
}

TEST(Time, IsKeptByEventsThatAreLost) {
  start(2048);
  Nanos now = 0;
  while (header().core(0).dropped < 3) {
    test_clock += 3 * kGigahertz;
    now += Nanos{3} * kGigahertz;
    TRAIL_MARK("mark");
  }
  const std::string link = drain();
  TRAIL_COUNTER("value", 1);
  EXPECT_THAT(Decoded(link + finish()).samples, ElementsAre(Sample{now, 1}));
}

TEST(Stream, APendingSyncComesBeforeTheNextRecordOfAnySize) {
  start(8192);
  for (int round = 0; round < 30; ++round) {
    // As the default clock does.
    header().core(0).pending.each.clock = wire::kClockDoubtful;
    ticktrail_tick();
    TRAIL_LOG("%s %s", "a string of thirty-one letters.", "and a second one");
  }
  EXPECT_EQ(Decoded(finish()).gaps, 30);
}

TEST(Stream, ATextComesBeforeItsFirstRecord) {
  start(4096);
  TRAIL_LOG("first");
  test_clock += kGigahertz;
  std::string link = drain();
  TRAIL_LOG("second, %d", 2);
  test_clock += kGigahertz;
  link += drain();
  EXPECT_THAT(Decoded(link).logs, ElementsAre("first", "second, 2"));
}

TEST(Stream, CountsBillionsOfMissingEvents) {
  constexpr std::uint32_t kMany = 2'200'000'000;
  for (const ticktrail_mode mode : {TICKTRAIL_STREAM, TICKTRAIL_RING}) {
    start(4096, mode);
    std::string link = finish();
    ticktrail_resume();
    for (int round = 0; round < 3; ++round) {
      for (int count = 0; count < 2000; ++count) {
        ++test_clock;
        TRAIL_MARK("mark");
        wire::Core& core = header().core(0);
        if (count == 1000) (mode == TICKTRAIL_RING ? core.context.events : core.dropped) += kMany;
      }
      link += drain();
    }
    const Decoded decoded(link + finish());
    EXPECT_EQ(decoded.events + decoded.lost, 3 * (2000 + std::int64_t{kMany}));
  }
}

TEST(Recover, ShowsWhatACrashHasWrittenOver) {
  const auto recovered = [](auto damage) {
    start(8192, TICKTRAIL_RING);
    for (int count = 0; count < 400; ++count) TRAIL_COUNTER("value", ++test_clock);
    damage(header().core(0));
    reset();
    EXPECT_TRUE(ticktrail_recover(memory.data(), 8192));
    const Decoded decoded(drain());
    return std::pair(decoded.gaps, decoded.events + decoded.lost == 400);
  };
  for (const std::uint32_t garbage : {0xDEADBEEFU, 0U}) {
    EXPECT_EQ(recovered([&](auto& core) { header().block(0, core.sequence - 1).slots = garbage; }),
              std::pair(1, true));
    // Nothing tells how many the last block held.
    EXPECT_EQ(recovered([&](auto& core) { header().block(0, core.sequence).sequence = garbage; }),
              std::pair(1, false));
    EXPECT_EQ(recovered([&](auto& core) { core.window[0] = garbage; }), std::pair(1, false));
  }
}

TEST(Recover, SendsTheRestAfterAResetWithoutWarningAndNothingTwice) {
  Workload work(3);
  start(4096);
  std::string link;
  for (int count = 0; count < 1000; ++count) {
    work.step();
    if (count < 950) link += drain();
  }
  reset();
  ASSERT_TRUE(ticktrail_recover(memory.data(), 4096));
  const Decoded decoded(link + drain());
  EXPECT_EQ(decoded.samples, work.samples);
  EXPECT_EQ(decoded.events, work.events);
}

TEST(Recover, TakesNoGarbageForATrace) {
  std::mt19937 random(1);
  std::vector<std::uint32_t> garbage(1024);
  std::generate(garbage.begin(), garbage.end(), random);
  EXPECT_FALSE(ticktrail_recover(garbage.data(), 4096));
  garbage[0] = wire::kMemoryMagic;
  garbage[1] = 0x0101;
  EXPECT_FALSE(ticktrail_recover(garbage.data(), 4096));
  EXPECT_EQ(drain(), "");
  EXPECT_FALSE(ticktrail_start(garbage.data(), 512, TICKTRAIL_RING, 1));
}

}  // namespace
}  // namespace ticktrail::test
