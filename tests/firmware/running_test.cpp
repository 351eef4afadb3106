// The recorder on running cores: clocks, interrupts at every moment, faults, and two cores.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "support/firmware.h"

namespace ticktrail::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using Setup = std::pair<std::string, std::string>;

std::string as_text(const Shell& shell, const std::string& filter) {
  return shell.output_of("ticktrail convert run.trail -o - --to text | " + filter);
}

/// The values of a counter, in order.
std::vector<long> values_of(const Shell& shell, const std::string& counter) {
  std::istringstream lines(as_text(shell, "sed -n 's/.* counter  *" + counter + " = //p'"));
  return {std::istream_iterator<long>(lines), {}};
}

bool rises(const std::vector<long>& values) {
  return !values.empty() &&
         std::adjacent_find(values.begin(), values.end(), std::greater_equal()) == values.end();
}

class Clocks : public testing::TestWithParam<Setup> {};

TEST_P(Clocks, TimeZonesOfKnownLength) {
  const auto& [board, flags] = GetParam();
  const Shell shell;
  build_firmware(shell, board, program("timing.c ") + flags);
  capture_firmware(shell, board, "SHIFT=2");
  const auto report = shell.report("run.trail");
  const bool is_arm = board[0] == 'm';
  for (const char* bound : {"min_ns", "max_ns"}) {
    EXPECT_NEAR(row(report["zones"], "long")[bound].get<double>(), 3'301'000, 1500);
    if (is_arm) {
      EXPECT_NEAR(row(report["zones"], "pending")[bound].get<double>(), 400'500, 1000);
    }
  }
  const char* const tick = is_arm             ? "SysTick_Handler"
                           : board == "lx106" ? "interrupt 1"
                                              : "machine timer";
  EXPECT_NEAR(row(report["irqs"], tick)["count"].get<double>(),
              report["duration_ns"].get<double>() / 1e6, 1);
  EXPECT_EQ(report["coverage"], 1);
}

INSTANTIATE_TEST_SUITE_P(
    Each, Clocks,
    testing::Values(Setup{"m4", ""}, Setup{"m4", "-DUSE_PORT_CLOCK"},
                    Setup{"m3", "-DUSE_PORT_CLOCK -mcpu=cortex-m0"},
                    Setup{"m7", "-DUSE_PORT_CLOCK -DTICKTRAIL_SYSTICK"},
                    Setup{"m3", "-DTICKTRAIL_PRIVILEGED '-DTICKTRAIL_RAM_SECTION=\".RamFunc\"'"},
                    Setup{"rv32", ""}, Setup{"rv64", ""}, Setup{"lx106", ""}));

class Intruders : public testing::TestWithParam<Setup> {};

TEST_P(Intruders, LeaveEachEventWholeOrCounted) {
  const auto& [board, flags] = GetParam();
  const Shell shell;
  build_firmware(shell, board, program("interrupted.c ") + flags);
  // An instruction lasts longer than a tick, so no two delays skip one.
  capture_firmware(shell, board, board[0] == 'm' ? "SHIFT=6" : "SHIFT=7");
  const auto report = shell.report("run.trail");
  const long lost = report["lost_events"];
  EXPECT_EQ(report["events"].get<long>() + lost, row(report["counters"], "made")["max"]);
  EXPECT_EQ(lost > 0, flags.find("PASSES") != std::string::npos);
  EXPECT_EQ(report["damaged_bytes"], 0);
  // Time that ran backwards would show as a wrap of the clock.
  EXPECT_LT(report["duration_ns"], 10'000'000'000);
  EXPECT_EQ(values_of(shell, "main").size(), 6000);
  EXPECT_TRUE(rises(values_of(shell, "main")));
  EXPECT_TRUE(rises(values_of(shell, "intruder")));
  EXPECT_EQ(as_text(shell, R"(grep -cE 'info  (([0-9]+) is \2|whole text)$')"), "12000\n");
}

INSTANTIATE_TEST_SUITE_P(
    Each, Intruders,
    testing::Values(Setup{"m4", "-DINTRUDER=BY_TICK"}, Setup{"m4", "-DINTRUDER=BY_NMI -DPASSES"},
                    Setup{"m4", "-DINTRUDER=BY_TICK -DTICKTRAIL_BASEPRI=0x40 -DPASSES"},
                    Setup{"m0", "-DINTRUDER=BY_TICK -Os"}, Setup{"rv32", "-DINTRUDER=BY_TICK"},
                    Setup{"lx106", "-DINTRUDER=BY_TICK"}));

TEST(Faults, StopAndReadWorkFromAnyInstruction) {
  const Shell shell;
  build_firmware(shell, "m4", "-DINTRUDER=BY_NMI " + program("fault_anywhere.c"));
  capture_firmware(shell, "m4", "SHIFT=6");
  // A frame that was on its way to the UART is lost, and counted.
  std::istringstream lines(as_text(
      shell,
      R"(sed -nE 's/.*(step|finished)( =)? ([0-9]+)$/\1 \3/p; s/.* gap .*[^0-9]([0-9]+) events? .*/lost \1/p')"));
  int boots = 0;
  long next = 0;
  std::string word;
  for (long number = 0; lines >> word >> number;) {
    if (word == "step") {
      ASSERT_EQ(number, next++) << "boot " << boots;
      continue;
    }
    if (word == "lost") {
      next += number;
      continue;
    }
    // The step in progress may have been stored or not.
    ASSERT_THAT(next - 1 - number, testing::AnyOf(0, 1)) << "boot " << boots;
    ++boots;
    next = 0;
  }
  EXPECT_EQ(boots, 700);
}

TEST(Faults, TheNextBootSendsWhatLedUpToIt) {
  const Shell shell;
  build_firmware(shell, "m4", "\"$SOURCE\"/examples/crash/main.c");
  EXPECT_THAT(capture_firmware(shell, "m4"),
              testing::MatchesRegex("cold boot\nthe last boot crashed; this is its trace\n"
                                    ".* error: hard fault at .*"));
  const auto report = shell.report("run.trail");
  EXPECT_GT(report["overwritten_events"], 1000);
  EXPECT_EQ(report["lost_events"], 0);
  EXPECT_THAT(shell.output_of("ticktrail report run.trail"),
              testing::ContainsRegex("Open at the end.*dispatch.*handle_packet.*hard fault at 0x"));
}

TEST(Control, AnInterruptCanBeFilteredOut) {
  const Shell shell;
  build_firmware(shell, "m4", "'-DTICKTRAIL_IRQ_FILTER(n)=(n != 15)' " + program("timing.c"));
  capture_firmware(shell, "m4");
  EXPECT_EQ(shell.report("run.trail")["events"], 8 * 4);
}

TEST(Functions, AreNamedFromTheElfAndNeverRecurse) {
  const Shell shell;
  build_firmware(shell, "m4",
                 fmt::format("-finstrument-functions -include {} {}", program("called_clock.h"),
                             program("functions.c")));
  capture_firmware(shell, "m4");
  const auto report = shell.report("run.trail");
  EXPECT_EQ(row(report["zones"], "fibonacci")["count"], 41);
  EXPECT_EQ(report["events"], 2 * 41 + 2);
}

class TwoCores : public testing::TestWithParam<Setup> {};

TEST_P(TwoCores, MakeOneTimeline) {
  const auto& [board, mode] = GetParam();
  const Shell shell;
  build_firmware(shell, board,
                 fmt::format("-DTICKTRAIL_CORES=2 -DMODE={} {}", mode, program("two_cores.c")));
  capture_firmware(shell, board, "SHIFT=real", "-smp 2 -accel tcg,thread=multi");
  const auto report = shell.report("run.trail");
  EXPECT_EQ(report["events"].get<long>() + report["lost_events"].get<long>() +
                report["overwritten_events"].get<long>(),
            2 * (3 * 20000 + 2) + 2 * 40 + 1);
  EXPECT_EQ(report["cores"].size(), 2);
  EXPECT_TRUE(rises(values_of(shell, "on 0")));
  EXPECT_TRUE(rises(values_of(shell, "on 1")));
  EXPECT_THAT(report["notes"].dump(), Not(HasSubstr("out_of_order")));
  EXPECT_THAT(report["notes"].dump(), Not(HasSubstr("missing_switch")));
  EXPECT_GE(row(report["tasks"], "migrant")["run_ns"], 20'000);
}

INSTANTIATE_TEST_SUITE_P(Each, TwoCores,
                         testing::Values(Setup{"m33", "TICKTRAIL_STREAM"},
                                         Setup{"a53", "TICKTRAIL_RING"},
                                         Setup{"rv32", "TICKTRAIL_RING"},
                                         Setup{"rv64", "TICKTRAIL_STREAM"}));

TEST(Demo, FindsThePlantedInversion) {
  const Shell shell;
  build_firmware(shell, "m4", "\"$SOURCE\"/examples/device/*.c");
  EXPECT_THAT(capture_firmware(shell, "m4"),
              testing::MatchesRegex("motor controller 1.0\n.* info: rpm .*"));
  const auto report = shell.report("run.trail");
  EXPECT_EQ(row(report["zones"], "control_step")["count"], 100);
  EXPECT_EQ(row(report["irqs"], "Sensor_Handler")["count"], 100);
  EXPECT_EQ(row(report["locks"], "spi_bus")["contended"], 1);
  EXPECT_THAT(report["findings"].dump(), HasSubstr("priority_inversion"));
  EXPECT_THAT(shell.output_of("ticktrail explain run.trail --zone control_step"),
              testing::ContainsRegex("spi_bus.*logger.*display"));
}

}  // namespace
}  // namespace ticktrail::test
