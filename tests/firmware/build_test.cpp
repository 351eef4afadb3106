// The recorder builds, and gives the same trace, with every core, compiler and linker script.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/firmware.h"

namespace ticktrail::test {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kEveryMacro = "-include " + program("own_clock.h") + " ";

void expect_every_macro(const Shell& shell, const std::string& board) {
  capture_firmware(shell, board);
  EXPECT_EQ(shell.output_of("ticktrail convert run.trail -o - --to text"),
            read_file(TICKTRAIL_SOURCE "/tests/firmware/programs/every_macro.txt"));
}

struct Variant {
  std::string name;
  std::string board;
  std::string flags;
};
void PrintTo(const Variant& variant, std::ostream* out) { *out << variant.name; }

class GccBuild : public testing::TestWithParam<Variant> {};

TEST_P(GccBuild, GivesTheKnownTrace) {
  const Shell shell;
  build_firmware(shell, GetParam().board,
                 kEveryMacro + GetParam().flags + " " + program("every_macro.c"));
  expect_every_macro(shell, GetParam().board);
}

INSTANTIATE_TEST_SUITE_P(
    Each, GccBuild,
    testing::Values(Variant{"M0", "m0", "-Os"}, Variant{"M0AtO0", "m0", "-O0"},
                    Variant{"M3WithLto", "m3", "-Os -flto"}, Variant{"M4AtO0", "m4", "-O0"},
                    Variant{"M4AsCpp", "m4", "-fno-exceptions -x c++"},
                    Variant{"M4WithPortableIds", "m4", "-DTICKTRAIL_PORTABLE_IDS=1"},
                    Variant{"M7", "m7", "-O3 -Wconversion -Wno-sign-conversion -Wdouble-promotion"},
                    Variant{"M33WithLtoInParts", "m33", "-flto=2 -flto-partition=max"},
                    Variant{"A15", "a15", "-Os"}, Variant{"Rv32", "rv32", ""},
                    Variant{"Rv64", "rv64", "-Os"}));

class ClangBuild : public testing::TestWithParam<Variant> {};

TEST_P(ClangBuild, GivesTheKnownTrace) {
  const Shell shell;
  const std::string folder = GetParam().board == "m0" ? "microbit" : "mps2";
  shell.output_of(fmt::format(
      R"(set -e; boards=$SOURCE/examples/boards
      clang --target=arm-none-eabi -mcpu=cortex-{board} -mfloat-abi=soft -ffreestanding -ffunction-sections {flags} {clock} \
        -Wall -Wextra -Wpedantic -Werror -I"$SOURCE/recorder/include" -I"$boards" -I"$boards/{folder}" \
        -c "$boards"/cortex_m/*.c "$boards"/{folder}/*.c "$SOURCE"/recorder/src/*.cpp {program}
      library() {{ arm-none-eabi-gcc -mthumb -mcpu=cortex-{board} -print-file-name=$1; }}
      ld.lld --gc-sections -L"$boards" -T"$boards/{folder}/link.ld" ./*.o $(library libc.a) $(library libgcc.a) -o firmware.elf)",
      fmt::arg("board", GetParam().board), fmt::arg("flags", GetParam().flags),
      fmt::arg("clock", kEveryMacro), fmt::arg("folder", folder),
      fmt::arg("program", program("every_macro.c"))));
  expect_every_macro(shell, GetParam().board);
}

INSTANTIATE_TEST_SUITE_P(Each, ClangBuild,
                         testing::Values(Variant{"M0", "m0", "-Os"}, Variant{"M4AtO0", "m4", "-O0"},
                                         Variant{"M4WithLto", "m4", "-O2 -flto"}));

TEST(Build, NeedsNoChangeToALinkerScript) {
  for (const char* style : {"stm32_style", "cmsis_style"}) {
    const Shell shell;
    shell.output_of(fmt::format(
        R"(LINKER_SCRIPT="$SOURCE"/tests/firmware/scripts/{}.ld "$SOURCE"/examples/build m4 firmware.elf {} {})",
        style, kEveryMacro, program("every_macro.c")));
    expect_every_macro(shell, "m4");
    shell.output_of("arm-none-eabi-objcopy -O binary firmware.elf flash.bin");
    EXPECT_THAT(shell.read("flash.bin"), Not(HasSubstr("wide unsigned")));
    EXPECT_LT(shell.read("flash.bin").size(), 16384);
  }
}

TEST(Build, NeedsNoFlagAndBringsNoRuntime) {
  const Shell shell;
  const std::string needed = shell.output_of(
      "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -finstrument-functions -r -nostdlib "
      "\"$SOURCE\"/recorder/src/*.cpp -o all.o && arm-none-eabi-nm -u all.o | grep -Ev "
      "'ticktrail_| w ';"
      "arm-none-eabi-objdump -hr all.o | grep -E 'init_array|exidx|CALL.*__cyg' || true");
  EXPECT_THAT(needed, testing::MatchesRegex("( *U __aeabi_u?ldivmod\n)+"));
}

TEST(Build, ClangBringsNoRuntime) {
  const Shell shell;
  EXPECT_THAT(shell.output_of("clang --target=arm-none-eabi -mcpu=cortex-m4 -ffreestanding -c "
                              "-DTICKTRAIL_LONG_HISTORY=1 \"$SOURCE\"/recorder/src/*.cpp &&"
                              "arm-none-eabi-nm -u ./*.o"),
              Not(HasSubstr("__gxx_personality")));
}

TEST(Build, SitesWorkInTemplatesLambdasAndInlineFunctions) {
  const Shell shell;
  shell.write("second.cpp", "#define SECOND_COPY\n#include \"cpp_sites.cpp\"\n");
  build_firmware(
      shell, "m4",
      fmt::format("-fno-exceptions -I{} {} second.cpp", program(""), program("cpp_sites.cpp")));
  capture_firmware(shell, "m4");
  const auto report = shell.report("run.trail");
  EXPECT_EQ(row(report["zones"], "inline")["count"], 2);
  EXPECT_EQ(row(report["counters"], "template")["max"], 2);
  EXPECT_EQ(row(report["locks"], "flag")["contended"], 1);
  EXPECT_NEAR(row(report["locks"], "flag")["wait_ns"].get<double>(), 100'000, 3000);
  EXPECT_THAT(shell.output_of("ticktrail convert run.trail -o - --to text"),
              HasSubstr(R"(raw "text" \n 3)"));
}

TEST(Build, APortOfOnesOwnCanHaveLinkedIds) {
  const Shell shell;
  shell.write("config.h", R"c(#define TICKTRAIL_PORT "my_port.h"
    #define TICKTRAIL_PORTABLE_IDS 0
    #define TICKTRAIL_NUMBER(operand) "%c" #operand
    #define TICKTRAIL_LOAD_ID(id) "movw %0, #:lower16:(" id ")\nmovt %0, #:upper16:(" id ")"
    #define TICKTRAIL_ID_REGISTER "=r"
  )c");
  shell.write("my_port.h", R"(namespace ticktrail { namespace port {
    TICKTRAIL_INLINE uint32_t mask_interrupts() { return 0; }
    TICKTRAIL_INLINE void restore_interrupts(uint32_t) {}
    TICKTRAIL_INLINE uint32_t active_interrupt() {
      uint32_t number;
      __asm volatile("mrs %0, ipsr" : "=r"(number));
      return number;
    }
  }})");
  build_firmware(shell, "m4", "-I. -include config.h " + kEveryMacro + program("every_macro.c"));
  expect_every_macro(shell, "m4");
  EXPECT_THAT(shell.output_of("arm-none-eabi-objdump -d firmware.elf | grep movt"),
              HasSubstr("r0, #0\n"));
}

TEST(Build, AZoneLeavesNoHelperOutsideTheRamSection) {
  const Shell shell;
  shell.write("zone.c", R"(#include <ticktrail/ticktrail.h>
    __attribute__((section(".ram"), optimize("O0"))) void zone(void) { TRAIL_ZONE("zone"); })");
  for (const char* level : {"-O0", "-Og", "-Os"}) {
    EXPECT_EQ(shell.output_of(fmt::format(
                  R"(arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb {} '-DTICKTRAIL_RAM_SECTION=".ram"' \
                  -I"$SOURCE"/recorder/include -c zone.c &&
                  arm-none-eabi-objdump -t zone.o | awk '$3 == "F" {{ print $4 }}' | sort -u)",
                  level)),
              ".ram\n")
        << level;
  }
}

// STM32CubeMX gives each task 128 words of stack, and builds at -O0.
TEST(Build, HooksAddNothingToTheFrameOfAnUnoptimisedKernel) {
  const Shell shell;
  shell.write("kernel.c", R"(#include <ticktrail/hooks.h>
    void call(void* queue);
    void plain(void* queue) { call(queue); }
    void hooked(void* queue) {
      ticktrail_lock_wait(queue), ticktrail_lock_taken(queue), ticktrail_task_ready(queue);
      ticktrail_sent(queue, 1), ticktrail_received(queue, 0);
    })");
  shell.output_of(R"(arm-none-eabi-gcc -mcpu=cortex-m0 -mthumb -O0 -fstack-usage \
      -I"$SOURCE"/recorder/include -c kernel.c)");
  EXPECT_EQ(shell.output_of("awk '/:hooked\t/ { print $2 }' kernel.su"),
            shell.output_of("awk '/:plain\t/ { print $2 }' kernel.su | grep ."));
}

TEST(Build, TheRecordPathCallsNothingOutsideTheRamSection) {
  const Shell shell;
  for (const char* flags : {"-mcpu=cortex-m0 -O0", "-mcpu=cortex-m4 -O0", "-mcpu=cortex-m4 -O2"}) {
    shell.output_of(fmt::format(
        R"(arm-none-eabi-gcc -mthumb {} '-DTICKTRAIL_RAM_SECTION=".ram"' -r -nostdlib \
        "$SOURCE"/recorder/src/*.cpp -o all.o)",
        flags));
    const std::string called = shell.output_of(
        R"(arm-none-eabi-objdump -r -j .ram all.o | awk '/CALL|JUMP/ { print $3 }' | sort -u |
        while read -r name; do arm-none-eabi-objdump -t all.o | grep " $name\$"; done)");
    EXPECT_THAT(called, HasSubstr("update_clock")) << flags;
    shell.write("called", called);
    EXPECT_EQ(shell.output_of("sed '/ F .ram/d' called"), "") << flags;
  }
}

TEST(Build, CompilesAsGnuCpp11) {
  const Shell shell;
  for (const std::string& flags :
       {std::string("-mcpu=cortex-m0"), "-mcpu=cortex-m4 -include " + program("called_clock.h")}) {
    EXPECT_EQ(shell.output_of(fmt::format(
                  R"(arm-none-eabi-gcc -mthumb {} -std=gnu++11 -Wall -Wextra -Wpedantic \
                  -fsyntax-only "$SOURCE"/recorder/src/*.cpp 2>&1)",
                  flags)),
              "");
  }
}

TEST(Build, ATracePointInCExpandsToLittle) {
  const Shell shell;
  shell.write("zone.c", "#include <ticktrail/ticktrail.h>\nHERE TRAIL_ZONE(\"control step\");\n");
  for (const std::string level : {"-O0", "-O2"}) {
    const std::string source = shell.output_of(
        "arm-none-eabi-gcc -mcpu=cortex-m4 -E -P -I\"$SOURCE\"/recorder/include zone.c " + level);
    EXPECT_LT(source.substr(source.rfind("HERE")).size(), 8000) << level;
  }
}

TEST(Build, DisabledLeavesNothing) {
  const Shell shell;
  build_firmware(shell, "m4",
                 "-DTICKTRAIL_ENABLED=0 -O0 " + kEveryMacro + program("every_macro.c"));
  EXPECT_THAT(shell.output_of("arm-none-eabi-readelf -SsW firmware.elf"),
              Not(HasSubstr("ticktrail")));
}

TEST(Build, MisuseIsACompileErrorThatSaysWhy) {
  const Shell shell;
  const auto errors = [&](const std::string& flags, const std::string& statement) {
    shell.write("bad.c", "#include <ticktrail/ticktrail.h>\nvoid f(const char* s) {(void)s; " +
                             statement + ";}");
    const Outcome outcome = shell.run(
        "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -fsyntax-only -I\"$SOURCE\"/recorder/include " +
        flags + " bad.c");
    return outcome.status != 0 ? outcome.err : "it compiled";
  };
  EXPECT_EQ(errors("", R"(TRAIL_LOG("%s %d", s, 1))"), "it compiled");
  EXPECT_THAT(errors("", R"(TRAIL_LOG("%d", s))"), HasSubstr("expects argument of type"));
  EXPECT_THAT(errors("-x c++", R"(TRAIL_LOG("%d %d", 1))"), HasSubstr("expects a matching"));
  EXPECT_THAT(errors("", R"(TRAIL_LOG("%s%s%s%s", s, s, s, s))"), HasSubstr("fewer strings"));
  EXPECT_THAT(errors("", R"(TRAIL_COUNTER("c", s))"), HasSubstr("is a number"));
  EXPECT_THAT(errors("", "TRAIL_MARK(s)"), HasSubstr("error"));
  EXPECT_THAT(errors("-DTICKTRAIL_CORES=2", ""), HasSubstr("define TICKTRAIL_CORE_ID()"));
  EXPECT_THAT(
      errors("-DTICKTRAIL_CORES=2 '-DTICKTRAIL_CORE_ID()=0' \"$SOURCE\"/recorder/src/read.cpp", ""),
      HasSubstr("define TICKTRAIL_CLOCK()"));
  shell.write("half_port.h",
              "namespace ticktrail { namespace port { uint32_t active_interrupt(); } }");
  EXPECT_THAT(
      errors("-I. '-DTICKTRAIL_PORT=\"half_port.h\"' \"$SOURCE\"/recorder/src/record.cpp", ""),
      testing::AllOf(HasSubstr("define TICKTRAIL_CLOCK()"), HasSubstr("mask_interrupts")));
}

TEST(Build, LinksAsACMakeTarget) {
  const Shell shell;
  shell.write("CMakeLists.txt",
              "cmake_minimum_required(VERSION 3.21)\nproject(app C)\n"
              "add_subdirectory(" TICKTRAIL_SOURCE
              " ticktrail)\n"
              "add_executable(app app.c)\ntarget_link_libraries(app ticktrail::recorder)\n");
  shell.write("app.c", "#include <ticktrail/ticktrail.h>\nint main(void) { TRAIL_MARK(\"m\"); }");
  EXPECT_THAT(
      shell.output_of("cmake -S . -B out -G Ninja -DCMAKE_SYSTEM_NAME=Generic"
                      " -DCMAKE_C_COMPILER=arm-none-eabi-gcc -DCMAKE_CXX_COMPILER=arm-none-eabi-g++"
                      " -DCMAKE_{C,CXX}_FLAGS='-mcpu=cortex-m4 -mthumb --specs=nosys.specs' &&"
                      "cmake --build out && arm-none-eabi-nm out/app"),
      HasSubstr("T ticktrail_record0"));
}

}  // namespace
}  // namespace ticktrail::test
