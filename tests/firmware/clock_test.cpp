// With the default clock, a time is right or is marked as doubtful.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>
#include <sstream>
#include <vector>

#include "support/firmware.h"

namespace ticktrail::test {
namespace {

constexpr double kNanosPerTick = 40;
constexpr double kLongestPeriod = 7000;

struct Verdict {
  int right = 0;
  int gaps = 0;
  /// Times that disagree with those before them, and that are not in the last period before a gap.
  int wrong = 0;
  nlohmann::json report;
};

Verdict judge(const std::string& setup, const std::string& flags) {
  const Shell shell;
  build_firmware(shell, "m3",
                 fmt::format("-DUSE_PORT_CLOCK {} '-DFLAGS=({})' {}", setup, flags,
                             program("default_clock.c")));
  capture_firmware(shell, "m3", "SHIFT=6");
  std::istringstream lines(shell.output_of(
      R"(ticktrail convert run.trail -o - --to csv | awk -F, '
           $4 == "mark" { print $4, $1 }
           $4 == "log" { print $4, $1, $8 }
           $4 == "gap" { printf "gap %.0f\n", $1 - $6 }')"));
  Verdict verdict{.report = shell.report("run.trail")};
  // The trace's time less the true time must stay in this range from one gap to the next.
  constexpr double kAny = std::numeric_limits<double>::infinity();
  double least = -kAny;
  double most = kAny;
  std::vector<std::pair<double, int>> marks;
  std::vector<double> suspects;
  std::string kind;
  for (double nanos = 0; lines >> kind >> nanos;) {
    const double time = nanos / kNanosPerTick;
    if (kind == "mark") {
      marks.emplace_back(time, verdict.gaps);
    } else if (kind == "gap") {
      ++verdict.gaps;
      std::erase_if(suspects, [&](double each) { return time - each < kLongestPeriod; });
      least = -kAny;
      most = kAny;
    } else {
      double before = 0;
      double after = 0;
      lines >> before >> after;
      const auto [marked, gaps_then] = marks.back();
      marks.pop_back();
      if (gaps_then != verdict.gaps) continue;
      if (marked - after > most + 8 || marked - before < least - 8) {
        suspects.push_back(marked);
        continue;
      }
      least = std::max(least, marked - after);
      most = std::min(most, marked - before);
      ++verdict.right;
    }
  }
  verdict.wrong = static_cast<int>(suspects.size());
  return verdict;
}

const std::string kThumb2;
const std::string kThumb1 = "-mcpu=cortex-m0";
const std::string kCounter = "-DTICKTRAIL_CYCLE_COUNTER_ADDRESS=0x40028018";
using Setup = std::pair<std::string, std::string>;

class RightTimes : public testing::TestWithParam<Setup> {};

TEST_P(RightTimes, HaveNoGap) {
  const Verdict verdict = judge(GetParam().first, GetParam().second);
  EXPECT_GE(verdict.right, 1500);
  EXPECT_EQ(verdict.wrong, 0);
  EXPECT_EQ(verdict.gaps, 0);
  EXPECT_THAT(verdict.report["clock"].get<std::string>(), testing::HasSubstr("SysTick"));
}

INSTANTIATE_TEST_SUITE_P(Each, RightTimes,
                         testing::Values(Setup{kThumb2, "LATE+SPARSE+READS_FLAG"},
                                         Setup{kThumb1, "LATE+SPARSE+TWO_HOOKS+FAULTS"},
                                         Setup{"-DTICKTRAIL_BASEPRI=0x40", "LATE+TWO_HOOKS"},
                                         Setup{kCounter + " -DTICKTRAIL_BASEPRI=0x40",
                                               "LATE+SPARSE+SLEEPS"},
                                         Setup{kCounter, "URGENT+LATE+SPARSE+SLEEPS"},
                                         Setup{kCounter, "LONG_MASKS+SPARSE+TWO_HOOKS"},
                                         Setup{kCounter, "NO_HOOK+SPARSE+URGENT+READS_FLAG"}));

class DoubtfulTimes : public testing::TestWithParam<Setup> {};

TEST_P(DoubtfulTimes, AreRightOrMarked) {
  const Verdict verdict = judge(GetParam().first, GetParam().second);
  EXPECT_GT(verdict.right, 1000);
  EXPECT_EQ(verdict.wrong, 0);
  EXPECT_GT(verdict.gaps, 0);
  EXPECT_TRUE(verdict.report["notes"].contains("clock_stopped"));
}

INSTANTIATE_TEST_SUITE_P(
    Each, DoubtfulTimes,
    testing::Values(Setup{kThumb2, "URGENT+LATE+SPARSE"},
                    Setup{kThumb1, "URGENT+LATE+SPARSE+READS_FLAG"},
                    Setup{kThumb2, "NEW_RELOADS+SPARSE"}, Setup{kThumb1, "NEW_RELOADS"},
                    Setup{kThumb1, "STALLS"}, Setup{kCounter, "NEW_RELOADS+SLEEPS"},
                    Setup{kCounter + " -DTICKTRAIL_BASEPRI=0x40", "NO_HOOK+SLEEPS"},
                    Setup{kCounter, "NO_HOOK+SLEEPS"}));

TEST(AGapInTime, IsAFindingOnlyWhereTheTickWasKeptWaiting) {
  const auto late = [](const std::string& faults) {
    const nlohmann::json findings = judge(kThumb1, faults).report["findings"];
    return std::ranges::count_if(findings, [](const nlohmann::json& finding) {
      return finding["kind"] == "late_interrupt" && finding["subject"] == "SysTick";
    });
  };
  EXPECT_EQ(late("STALLS"), 1);
  EXPECT_EQ(late("NEW_RELOADS"), 0);
}

TEST(NoClock, GivesNoDurations) {
  const Verdict verdict = judge(kThumb1, "NO_HOOK+SPARSE");
  EXPECT_EQ(verdict.right + verdict.wrong, 0);
  EXPECT_EQ(verdict.report["coverage"], 0);
  EXPECT_EQ(verdict.report["events"], 3000);
  EXPECT_EQ(verdict.report["clock"], "none");
  EXPECT_TRUE(verdict.report["notes"].contains("no_clock"));
}

}  // namespace
}  // namespace ticktrail::test
