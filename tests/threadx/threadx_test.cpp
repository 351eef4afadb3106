// The hooks, fired by stand_in.c, and captures of the real kernel running examples/threadx.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/shell.h"

namespace ticktrail::test {
namespace {

using testing::HasSubstr;

const std::string kInversion = "\"$SOURCE\"/examples/threadx/inversion.trail";
const std::string kTour = "\"$SOURCE\"/examples/threadx/tour.trail";
/// Leaves the task and what it did.
const std::string kAsText = " --to text -o - | sed -E 's/^ *[0-9.]+ +(0 +)?//' | tr -s ' '";

TEST(ThreadX, ExplainNamesTheCulpritOfTheInversion) {
  const Shell shell;
  const auto finding = shell.report(kInversion)["findings"][0];
  EXPECT_EQ(finding["kind"], "priority_inversion");
  EXPECT_EQ(finding["subject"], "control");
  EXPECT_EQ(finding["by"], "radio");
  EXPECT_THAT(shell.output_of("ticktrail explain " + kInversion),
              testing::ContainsRegex("held by logger.*\n +preempted by radio \\(in transmit\\)"));
}

// Three of the worker's gets time out, are aborted, or lose their semaphore.
TEST(ThreadX, ATakeThatFailedIsNotAReceive) {
  const auto report = Shell().report(kTour);
  const auto counts = [&](const char* name) {
    const auto& queue = row(report["queues"], name);
    return std::vector<int>{queue["sent"], queue["received"], queue["failed_sends"],
                            queue["failed_receives"]};
  };
  EXPECT_THAT(counts("bell"), testing::ElementsAre(3, 3, 1, 3));
  EXPECT_THAT(counts("jobs"), testing::ElementsAre(5, 3, 3, 3));
  EXPECT_THAT(counts("flags"), testing::ElementsAre(2, 2, 0, 2));
  EXPECT_EQ(row(report["locks"], "spi")["acquired"], 4);
  EXPECT_EQ(row(report["heaps"], "blocks")["allocations"], 2);
  EXPECT_THAT(report["notes"], testing::IsEmpty());
}

TEST(ThreadX, TheTourHasInheritanceCallbacksAndStacks) {
  const Shell shell;
  const auto report = shell.report(kTour);
  EXPECT_EQ(row(report["zones"], "beat callback")["count"], 3);
  EXPECT_EQ(row(report["tasks"], "worker")["stack_headroom"],
            row(report["counters"], "worker's headroom")["max"]);
  EXPECT_THAT(shell.output_of("ticktrail convert " + kTour + kAsText),
              testing::AllOf(
                  HasSubstr("helper lock_wait spi\nhelper priority guide = 3\n"),
                  HasSubstr("guide priority guide = 9\nguide wake helper\nhelper lock_take spi\n"),
                  HasSubstr("Sensor_Handler wake worker\n")));
}

TEST(ThreadX, HooksTellHowEachWaitEndsAndWrapCallbacks) {
  const std::string events =
      Shell().output_of(R"(
      "$SOURCE"/examples/build m4 a.elf "$SOURCE"/tests/threadx/stand_in.c -DTICKTRAIL_THREADX_CALLBACKS=2 &&
      timeout 20 "$SOURCE"/examples/run m4 a.elf >link.bin &&
      ticktrail convert link.bin --symbols a.elf)" +
                        kAsText + " | sed -E '1,/switch/d; / wake /d; s/ [0-9.]+ us$//'");
  EXPECT_EQ(events, R"(waiter receive_failed bell
waiter receive_failed bell
giver send bell = 1
waiter receive bell = 0
giver send bell = 2
waiter receive bell = 1
giver receive bell = 0
waiter send jobs = 2
waiter lock_abandon spi
waiter lock_take spi
waiter receive flags bits=0x10
waiter allocate bytes = 0 size=24
giver zone_begin beat callback
giver log info first 7
giver zone_end beat callback
giver zone_begin beat callback
giver log info second 7
giver zone_end beat callback
giver log info ticktrail: a callback is not traced; raise TICKTRAIL_THREADX_CALLBACKS
giver log info third 7
giver zone_begin beat callback
giver log info first 7
giver zone_end beat callback
)");
}

// The port for Cortex-M0 has the first of these pops, which that core lacks.
TEST(ThreadX, TheHeaderServesTheAssemblerAndCpp) {
  const Shell shell;
  shell.write("port.S",
              "#include <ticktrail/threadx.h>\n.syntax unified\n"
              "_tx_timer_interrupt:\nPOP {r0, lr}\nPOP {r0}\nPOP {r0-r3, pc}\n");
  shell.write("app.cpp",
              "extern \"C\" {\n#include \"tx_api.h\"\n}\n#include <ticktrail/threadx_api.h>\n");
  EXPECT_EQ(shell.output_of(R"(arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -Wall -Wextra -Werror -c \
      -I"$SOURCE"/recorder/include -I"$SOURCE"/tests/threadx port.S app.cpp &&
      arm-none-eabi-objdump -d port.o | cut -sf3- | tr '\t\n' ' ;')"),
            "pop {r0, r1};mov lr, r1;pop {r0};pop {r0, r1, r2, r3, pc};");
}

}  // namespace
}  // namespace ticktrail::test
