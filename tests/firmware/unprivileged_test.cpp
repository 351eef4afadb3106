// Trace points in unprivileged code, with and without an MPU.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/firmware.h"

namespace ticktrail::test {
namespace {

using testing::HasSubstr;
using testing::Not;

nlohmann::json run(const Shell& shell, const std::string& arguments) {
  build_firmware(shell, "m4", arguments);
  capture_firmware(shell, "m4");
  return shell.report("run.trail");
}

class BehindAnMpu : public testing::TestWithParam<std::string> {};

TEST_P(BehindAnMpu, NoCallFaultsAndTheTraceSaysWhatItLacks) {
  const Shell shell;
  const auto report = run(shell, program("behind_mpu.c ") + GetParam());
  EXPECT_EQ(report["lost_events"], 0);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("unprivileged_code"));
  EXPECT_EQ(
      shell.output_of("ticktrail convert run.trail -o - --to text | sed -n 's/.* mark  *//p'"),
      "before\nafter\n");
}

INSTANTIATE_TEST_SUITE_P(
    Each, BehindAnMpu,
    testing::Values("", "-DUSE_PORT_CLOCK -DTICKTRAIL_PORTABLE_IDS=1 -DTICKTRAIL_LONG_HISTORY=1",
                    "-DUSE_PORT_CLOCK -mcpu=cortex-m0plus -DTICKTRAIL_SAMPLE_STACK_WORDS=8",
                    "-DTICKTRAIL_BASEPRI=0x40 -O0 -finstrument-functions"));

TEST(Unprivileged, TheMpuOfTheseTestsDoesCloseTheRam) {
  const Shell shell;
  build_firmware(shell, "m4", program("behind_mpu.c -DTOUCHES_RAM -DTICKTRAIL_ENABLED=0"));
  EXPECT_EQ(shell.output_of("timeout 20 \"$SOURCE\"/examples/run m4 firmware.elf || echo $?"),
            "99\n");
}

TEST(Unprivileged, ASystemCallTakesWhatATaskMayRecordAndCountsTheRest) {
  const Shell shell;
  const auto report = run(shell, program("behind_mpu.c -DTICKTRAIL_SYSTEM_CALL=1"));
  EXPECT_EQ(report["lost_events"], 7);
  EXPECT_THAT(report["notes"].dump(), Not(HasSubstr("unprivileged_code")));
  std::vector<std::string> zones;
  for (const auto& zone : report["zones"]) zones.push_back(zone["name"]);
  EXPECT_THAT(zones, testing::UnorderedElementsAre("zone", "arguments", "deadline", "on", "async",
                                                   "loses privilege", "gains privilege"));
  ASSERT_EQ(report["triggers"].size(), 1);
  EXPECT_EQ(report["triggers"][0]["name"], "trigger");
  EXPECT_THAT(shell.output_of("ticktrail convert run.trail -o - --to text"),
              testing::ContainsRegex("counter = 7.*log 1 2.*log text.*printed"));
}

TEST(Unprivileged, WithNoMpuEventsCanBeCountedAsLost) {
  const Shell shell;
  const auto report = run(shell, program("unprivileged.c -DTICKTRAIL_NO_MPU"));
  EXPECT_EQ(report["lost_events"], 100);
  EXPECT_EQ(report["events"], 50);
}

}  // namespace
}  // namespace ticktrail::test
