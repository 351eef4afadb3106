// The self-test for real boards, on emulated ones whose clocks are right or wrong in known ways.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/firmware.h"

namespace ticktrail::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

const std::string kSysTickAndCycles =
    "-DUSE_PORT_CLOCK -DTICKTRAIL_CYCLE_COUNTER_ADDRESS=0x40028018";

class SelfTest : public testing::Test, protected Shell {
 protected:
  void build(const std::string& board, const std::string& flags, const std::string& options,
             int factor) {
    build_firmware(
        *this, board,
        fmt::format(R"('-DFLAGS=({})' -DFACTOR={} {} {} "$SOURCE"/examples/self_test/*.c)", flags,
                    factor, options, program("self_tested.c")));
  }

  /// What doctor says of a stored capture. Each instruction takes 64 ns.
  Outcome stored(const std::string& board, const std::string& flags,
                 const std::string& options = "", int factor = 1) {
    build(board, flags, options, factor);
    capture_firmware(*this, board, "SHIFT=6");
    return run("ticktrail doctor run.trail");
  }

  /// What doctor says as it listens to a board in real time, whose loops are then unsteady.
  Outcome live(int factor) {
    build("m4", "SLOW_LINK", "", factor);
    const std::string port = free_port();
    return run(serving(fmt::format("SHIFT=real SERIAL=tcp:127.0.0.1:{},server=on,wait=on timeout "
                                   R"(100 "$SOURCE"/examples/run m4 firmware.elf)",
                                   port),
                       port) +
               "ticktrail doctor --symbols firmware.elf tcp:127.0.0.1:" + port);
  }
};

auto says(const std::string& health, const std::string& subject) {
  return ContainsRegex(fmt::format("\n{} +{}", health, subject));
}

TEST_F(SelfTest, ATimerIsRightButAFileDoesNotShowItsRate) {
  for (const std::string board : {"m4", "rv32"}) {
    const Outcome outcome = stored(board, "0");
    EXPECT_EQ(outcome.status, 0) << outcome.out;
    EXPECT_THAT(outcome.out, AllOf(says("unknown", "rate: not known"), says("ok", "awake"),
                                   says("ok", "asleep"), says("ok", "masked"), says("ok", "cost"),
                                   HasSubstr("clock: TICKTRAIL_CLOCK; core: ")));
  }
}

TEST_F(SelfTest, AZoneCostsWhatItsInstructionsTake) {
  const std::string said = stored("m4", "NEVER_SLEEPS").out;
  EXPECT_THAT(said, AllOf(HasSubstr("core: 25000000 Hz; CPUID 410fc240, compiler "),
                          says("unknown", "asleep: not known")));
  // An instruction is 1.6 cycles here. A zone has 33, and a few more in so small a memory.
  const std::string before = "a zone takes ";
  EXPECT_NEAR(std::stod(said.substr(said.find(before) + before.size())) / 1.6, 36, 6) << said;
}

TEST_F(SelfTest, SysTickAloneCannotTimeMaskedInterrupts) {
  const Outcome outcome = stored("m0", "0", "-DUSE_PORT_CLOCK");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(says("ok", "awake"), says("ok", "asleep"),
                                 says("problem", "masked: (time is lost|the recorder doubted)")));
}

TEST_F(SelfTest, ACounterThatStopsLosesTimeAsleep) {
  const Outcome outcome = stored("m4", "STOPS_IN_SLEEP");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, AllOf(says("ok", "awake"), says("problem", "asleep: time is lost"),
                                 says("ok", "masked")));
}

TEST_F(SelfTest, TheDefaultClockNeedsItsHookToMakeUpForThat) {
  const Outcome hooked = stored("m4", "STOPS_IN_SLEEP", kSysTickAndCycles);
  EXPECT_EQ(hooked.status, 0) << hooked.out;
  EXPECT_THAT(hooked.out, AllOf(says("ok", "asleep"), says("ok", "masked")));
  EXPECT_THAT(stored("m4", "STOPS_IN_SLEEP + NO_HOOK", kSysTickAndCycles).out,
              says("problem", "asleep: the recorder doubted its clock"));
}

TEST_F(SelfTest, ACoarseClockGivesNoFigures) {
  EXPECT_THAT(stored("m4", "0", "'-DTICKTRAIL_CLOCK()=(BOARD_CLOCK() & ~0xFFFu)'").out,
              AllOf(says("unknown", "masked: not known"), says("unknown", "cost: not known")));
}

TEST_F(SelfTest, TheHostsClockConfirmsARightRate) {
  EXPECT_THAT(live(1).out,
              AllOf(says("ok", "rate"), says("ok", "asleep[^\n]*by the host's clock")));
}

TEST_F(SelfTest, TheHostsClockShowsAWrongRateAndDoesNotBlameSleep) {
  const Outcome outcome = live(2);
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              AllOf(says("problem", "rate[^\n]*not the 50000000 Hz stated"),
                    says("unknown", "cost: not known"), Not(says("problem", "asleep"))));
}

}  // namespace
}  // namespace ticktrail::test
