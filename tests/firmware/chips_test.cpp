// The chips' timers on the boards of QEMU that have them, and the builds that are refused.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/firmware.h"

namespace ticktrail::test {
namespace {

using testing::HasSubstr;

// QEMU's micro:bit has an nRF52's first three TIMERs, at the same addresses.
const std::string kNrf = "-DUSE_PORT_CLOCK -DNRF52832_XXAA -DTICKTRAIL_NRF_TIMER=";
const std::string kStm32 = "-DTICKTRAIL_STM32_TIMER=";

TEST(ChipTimers, TimeSleepAndMaskedInterrupts) {
  for (const auto& [board, flags] : {std::pair{"stm32", kStm32 + "f4_tim2"}, {"m0", kNrf + "2"}}) {
    SCOPED_TRACE(flags);
    const Shell shell;
    build_firmware(shell, board, program("chip_timer.c ") + flags);
    capture_firmware(shell, board);
    const auto report = shell.report("run.trail");
    // It wakes every other millisecond to look at the time.
    EXPECT_NEAR(row(report["zones"], "sleep")["max_ns"].get<double>(), 1'001'000'000, 1'100'000);
    EXPECT_NEAR(row(report["zones"], "masked")["max_ns"].get<double>(), 20'000'000, 10'000);
    EXPECT_EQ(report["coverage"], 1);
  }
}

TEST(ChipTimers, AreNotTakenFromTheFirmware) {
  for (const auto& [board, flags] : {std::pair{"stm32", kStm32 + "f4_tim5"}, {"m0", kNrf + "0"}}) {
    const Shell shell;
    build_firmware(shell, board, program("chip_timer.c ") + flags);
    EXPECT_EQ(shell.output_of("timeout 200 \"$SOURCE\"/examples/run " + std::string(board) +
                              " firmware.elf"),
              "refused\n")
        << flags;
  }
}

/// What the compiler says of the recorder.
std::string errors(const std::string& compiler, const std::string& flags) {
  const Outcome outcome =
      Shell().run(compiler + " -Wall -Wextra -Wconversion -Werror -fsyntax-only " + flags +
                  " \"$SOURCE\"/recorder/src/control.cpp");
  return outcome.status != 0 ? outcome.err : "it compiled";
}

const std::string kArm = "arm-none-eabi-gcc -mthumb -mcpu=cortex-m33";
const std::string kRiscV = "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -ffreestanding";

TEST(ChipTimers, CompileForTheChipsThatNoEmulatorHas) {
  for (const char* flags :
       {"-DPICO_RP2350=1", "-DTICKTRAIL_SAMD21_TIMER=4", "-DTICKTRAIL_STM32_TIMER=h7_tim5",
        "-DTICKTRAIL_STM32_TIMER_PAIR=l0_tim21_tim22", "-DNRF9160_XXAA -DTICKTRAIL_NRF_TIMER=2",
        "-DNRF52840_XXAA -DTICKTRAIL_SYSTICK"})
    EXPECT_EQ(errors(kArm, flags), "it compiled") << flags;
  EXPECT_EQ(errors(kRiscV, "-DPICO_RP2350=1"), "it compiled");
}

TEST(ChipTimers, EspIdfHasItsOwnClockAndTheCoresOfItsConfiguration) {
  for (const std::string& compiler : {kRiscV, std::string("xtensa-lx106-elf-gcc -ffreestanding")}) {
    const Shell shell;
    const std::string compile = compiler +
                                " -Wall -Wextra -Wconversion -Werror -DESP_PLATFORM -I. -S -o - "
                                "\"$SOURCE\"/recorder/src/record.cpp";
    const auto reads_core_id = testing::ContainsRegex("mhartid|prid");
    shell.write("sdkconfig.h", "");
    EXPECT_THAT(shell.output_of(compile), AllOf(HasSubstr("esp_timer_get_time"), reads_core_id));
    shell.write("sdkconfig.h", "#define CONFIG_FREERTOS_UNICORE 1\n");
    EXPECT_THAT(shell.output_of(compile),
                AllOf(HasSubstr("esp_timer_get_time"), Not(reads_core_id)));
  }
}

TEST(ChipTimers, ABuildThatWouldBeWrongIsRefusedWithTheCure) {
  for (const char* chip : {"-DNRF52840_XXAA", "-DNRF5340_XXAA_APPLICATION", "-DNRF9160_XXAA"})
    EXPECT_THAT(errors(kArm, chip), HasSubstr("#define TICKTRAIL_NRF_TIMER 2"));
  EXPECT_THAT(errors(kArm, "-DNRF51"), HasSubstr("#define TICKTRAIL_NRF_TIMER 0"));
  EXPECT_THAT(errors(kArm, "-DNRF51 -DTICKTRAIL_NRF_TIMER=1"), HasSubstr("no such 32-bit TIMER"));
  EXPECT_THAT(errors(kArm, "-DTICKTRAIL_NRF_TIMER=1"), HasSubstr("needs the chip's name"));
  EXPECT_THAT(errors(kArm, kStm32 + "f1_tim2"), HasSubstr("f1_tim2"));

  const std::string wch = "-D__riscv_xw '-DTICKTRAIL_CLOCK()=0' ";
  EXPECT_THAT(errors(kRiscV, wch), HasSubstr("user mode"));
  EXPECT_EQ(errors(kRiscV, wch + "-DTICKTRAIL_PRIVILEGED"), "it compiled");
}

}  // namespace
}  // namespace ticktrail::test
