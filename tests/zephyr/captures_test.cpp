// Captures of the real kernel, running the programs in examples/zephyr.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/shell.h"

namespace ticktrail::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

std::string capture(const std::string& name) {
  return "\"$SOURCE\"/examples/zephyr/" + name + ".trail";
}

TEST(ZephyrCaptures, NameTheCulpritOfTheInversion) {
  const Shell shell;
  const auto report = shell.report(capture("inversion"));
  EXPECT_EQ(report["findings"][0]["kind"], "priority_inversion");
  EXPECT_THAT(report["findings"][0]["text"],
              ContainsRegex("^control .* for bus, .* logger.* radio "));
  EXPECT_THAT(report["notes"], testing::IsEmpty());
  EXPECT_THAT(shell.output_of("ticktrail explain --zone control_step " + capture("inversion")),
              HasSubstr("preempted by radio (in transmit)"));
}

class ZephyrTour : public testing::TestWithParam<const char*> {};

TEST_P(ZephyrTour, AgreesWithTheKernel) {
  const auto report = Shell().report(capture(GetParam()));
  const auto kernel = [&](const std::string& name) -> double {
    return row(report["counters"], "kernel " + name)["max"];
  };
  const auto& cruncher = row(report["tasks"], "cruncher");
  EXPECT_NEAR(cruncher["run_ns"], kernel("run_ns"), kernel("run_ns") / 500);
  EXPECT_EQ(cruncher["stack_headroom"], kernel("headroom"));
  EXPECT_LT(cruncher["max_latency_ns"], 1e6);  // It was created 20 ms before its start.
  EXPECT_NEAR(report["duration_ns"], kernel("uptime_ns"), 1e6);
  EXPECT_THAT(report["notes"], testing::IsEmpty());
}

TEST_P(ZephyrTour, AgreesWithTheProgram) {
  const Shell shell;
  const auto report = shell.report(capture(GetParam()));
  for (const char* name : {"doorbell", "jobs", "letters"}) {
    EXPECT_EQ(row(report["queues"], name)["sent"], 3) << name;
    EXPECT_EQ(row(report["queues"], name)["received"], 3) << name;
  }
  EXPECT_EQ(row(report["queues"], "jobs")["failed_sends"], 1);
  EXPECT_EQ(row(report["queues"], "doorbell")["failed_receives"], 1);
  EXPECT_EQ(row(report["locks"], "spi")["acquired"], 2);
  EXPECT_EQ(row(report["zones"], "beat callback")["count"], 3);
  EXPECT_EQ(row(report["zones"], "blink")["count"], 3);
  EXPECT_EQ(row(report["heaps"], "pool")["failed"], 1);
  EXPECT_THAT(shell.output_of("ticktrail convert --to text -o - " + capture(GetParam())),
              ContainsRegex("ring +wake +porter"));
}

INSTANTIATE_TEST_SUITE_P(Kernels, ZephyrTour, testing::Values("tour-3.4", "tour-4.3"));

}  // namespace
}  // namespace ticktrail::test
