#include <fmt/core.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/firmware.h"

namespace ticktrail::test {
namespace {

class AllInterrupts : public testing::TestWithParam<std::string> {};

TEST_P(AllInterrupts, AreEachRecordedOnceUnderTheirNames) {
  const Shell shell;
  build_firmware(shell, "m3", fmt::format("{} {}", GetParam(), program("all_interrupts.c")));
  shell.output_of(R"(timeout 200 "$SOURCE"/examples/run m3 firmware.elf >uart.bin &&
                  ticktrail capture - --symbols firmware.elf -o run.trail <uart.bin)");
  const auto report = shell.report("run.trail");
  EXPECT_EQ(report["irqs"].size(), 4) << report["irqs"];
  EXPECT_EQ(row(report["irqs"], "SysTick_Handler")["count"], 7);
  for (const char* name : {"installed_late", "instrumented", "Sensor_Handler"})
    EXPECT_EQ(row(report["irqs"], name)["count"], 5) << name;
  EXPECT_NEAR(row(report["irqs"], "Sensor_Handler")["p50_ns"].get<double>(), 103'000, 5000);
  EXPECT_EQ(
      shell.output_of("ticktrail convert run.trail -o - --to text | grep -c 'sample *raise_int'"),
      "5\n");
  EXPECT_THAT(shell.output_of("ticktrail convert run.trail -o - --to text"),
              testing::Not(testing::HasSubstr("created")));
  EXPECT_TRUE(report["complete"]);
  EXPECT_THAT(report["notes"], testing::IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Each, AllInterrupts,
                         testing::Values("-O0", "-Os -fno-inline -DUSE_PORT_CLOCK",
                                         "-O2 -fno-inline -mcpu=cortex-m0plus -DUSE_PORT_CLOCK"));

}  // namespace
}  // namespace ticktrail::test
