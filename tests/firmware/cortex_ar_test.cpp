// The recorder on Cortex-R, Cortex-A and AArch64.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/firmware.h"

namespace ticktrail::test {
namespace {

struct Case {
  std::string name;
  std::string board;
  std::string flags;
  std::string clock;
  std::string tick;
  std::string note;
};
void PrintTo(const Case& each, std::ostream* out) { *out << each.name; }

class CortexAr : public testing::TestWithParam<Case> {};

TEST_P(CortexAr, TimesZonesAndNamesInterrupts) {
  const Case& each = GetParam();
  const Shell shell;
  build_firmware(shell, each.board, program("cortex_ar.c ") + each.flags);
  capture_firmware(shell, each.board, "SHIFT=2");
  const auto report = shell.report("run.trail");
  EXPECT_EQ(report["clock"], each.clock);
  EXPECT_NEAR(row(report["zones"], "asleep")["max_ns"].get<double>(),
              1000 * row(report["counters"], "asleep_us")["max"].get<double>(), 3000);
  EXPECT_NEAR(row(report["zones"], "awake")["max_ns"].get<double>(), 3'300'000, 3000);
  EXPECT_EQ(row(report["zones"], "points")["count"], 1);
  EXPECT_EQ(row(report["counters"], "round")["count"], 500);
  EXPECT_EQ(row(report["irqs"], each.tick)["count"], row(report["counters"], "ticks")["max"]);
  EXPECT_EQ(row(report["irqs"], "SGI 3")["count"], 1);
  EXPECT_EQ(report["lost_events"], 0);
  std::string notes;
  for (const auto& note : report["notes"].items()) notes += note.key();
  EXPECT_EQ(notes, each.note);
  EXPECT_THAT(shell.output_of("ticktrail convert run.trail -o - --to text"),
              testing::ContainsRegex("-1 text.*lock_take +lock\n"));
}

const std::string kTimer = "the generic timer";
// QEMU's cycle counter counts nanoseconds. Bit 3 of PMCR divides it by 64.
const std::string kDividedCycles =
    R"x(-DUSE_PORT_CLOCK -DGIVEN_HZ=1000000000 '-DSET_UP=__asm volatile("mcr p15, 0, %0, c9, c12, 0" ::"r"(8))')x";

INSTANTIATE_TEST_SUITE_P(
    Each, CortexAr,
    testing::Values(Case{"A53", "a53", "-DGIVEN_HZ=0", kTimer, "virtual timer", ""},
                    Case{"A53GivenTheCoresRate", "a53",
                         "-DGIVEN_HZ=1200000000 -DTICKTRAIL_PORTABLE_IDS=1", kTimer,
                         "virtual timer", "clock_rate_differs"},
                    Case{"A15WithFiq", "a15", "-DAS_FIQ", kTimer, "FIQ", ""},
                    Case{"R5InThumb", "r5", "-mthumb " + kDividedCycles,
                         "the cycle counter, unchecked", "SP804", "clock_unchecked"}));

TEST(CortexAr, DoesNotStartWithoutARate) {
  const Shell shell;
  build_firmware(shell, "a15",
                 program("cortex_ar.c ") +
                     R"x('-DSET_UP=__asm volatile("mcr p15, 0, %0, c14, c0, 0" ::"r"(0))')x");
  EXPECT_EQ(shell.output_of("timeout 20 \"$SOURCE\"/examples/run a15 firmware.elf || echo $?"),
            "1\n");
}

TEST(CortexAr, GccKeepsTheRecorderOutOfFloatingPointRegisters) {
  const Shell shell;
  EXPECT_EQ(
      shell.output_of(
          "set -e; arm-none-eabi-gcc -mcpu=cortex-a9 -mfpu=neon -mfloat-abi=hard -O3 -S "
          "\"$SOURCE\"/recorder/src/{record,read,time}.cpp; cat ./*.s | grep -cP '^\\tv' || true"),
      "0\n");
}

}  // namespace
}  // namespace ticktrail::test
