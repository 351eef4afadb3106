// The ways in docs/install.md for a firmware project to get the recorder, from outside the tree.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <regex>

#include "support/firmware.h"

namespace ticktrail::test {
namespace {

/// A project in C alone, whose flags C++ would not take.
class Project : public testing::Test, protected Shell {
 protected:
  Project() {
    output_of(R"(cp -r "$SOURCE"/examples/boards/{board.h,cortex_m,mps2/*} .)");
    write("main.c", R"(#include <ticktrail/ticktrail.h>
      #include "board.h"
      static uint32_t memory[256];
      int main(void) {
        ticktrail_start(memory, sizeof memory, TICKTRAIL_RING, BOARD_HZ);
        for (int round = 0; round < 3; ++round) { TRAIL_ZONE("work"); board_wait_us(100); }
        ticktrail_stop();
        uint8_t bytes[256];
        for (size_t size; (size = ticktrail_read(bytes, sizeof bytes)) != 0;) board_write(bytes, size);
        return 0;
      })");
  }

  void build_with_cmake(const std::string& getting_it) {
    write("arm.cmake", R"(set(CMAKE_SYSTEM_NAME Generic)
      set(CMAKE_C_COMPILER arm-none-eabi-gcc)
      set(CMAKE_C_FLAGS_INIT ")" +
                           kFlags + R"(")
      set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY))");
    write("CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.21)\nproject(app C)\n" + getting_it + R"(
      add_executable(firmware.elf main.c board.c cortex_m/startup.c)
      target_include_directories(firmware.elf PRIVATE .)
      target_link_options(firmware.elf PRIVATE -nostartfiles -L.. -T../link.ld)
      target_link_libraries(firmware.elf PRIVATE ticktrail::recorder))");
    const std::string log = output_of(R"(set -e; PATH=$PWD/moved/bin:$PATH
      cmake -S . -B out -G Ninja --toolchain arm.cmake 2>&1; cmake out 2>&1
      cmake --build out; cp out/firmware.elf .)");
    EXPECT_THAT(log, testing::Not(testing::ContainsRegex("[wW]arning|host/")));
  }

  void expect_trace() {
    capture_firmware(*this, "m4");
    const auto zones = report("run.trail")["zones"];
    EXPECT_EQ(row(zones, "work")["count"], 3);
    EXPECT_NEAR(row(zones, "work")["min_ns"].get<double>(), 100'000, 10'000);
  }

  const std::string kFlags =
      "-mcpu=cortex-m4 -mthumb -mfloat-abi=softfp -std=c11 -Wstrict-prototypes";
};

TEST_F(Project, FetchesItFromGit) {
  output_of(R"(set -e; mkdir origin; cp -r "$SOURCE"/{CMakeLists.txt,recorder} origin; cd origin
    git init -qb main; git add .; git -c user.name=test -c user.email=test@localhost commit -qm all)");
  build_with_cmake(R"(include(FetchContent)
    FetchContent_Declare(ticktrail GIT_REPOSITORY file://${CMAKE_SOURCE_DIR}/origin GIT_TAG main)
    FetchContent_MakeAvailable(ticktrail))");
  expect_trace();
}

TEST_F(Project, FindsItInstalled) {
  output_of(
      R"sh(cmake --install "$(dirname "$(which ticktrail)")/.." --prefix "$PWD/usr" && mv usr moved)sh");
  build_with_cmake("find_package(ticktrail 0.1 REQUIRED)");
  expect_trace();
}

TEST_F(Project, CopiesItForMake) {
  write("Makefile", "CC = arm-none-eabi-gcc\nBUILD_DIR = out\nCFLAGS = -Ilater -I. " + kFlags + R"(
OBJECTS = main.o board.o cortex_m/startup.o
include ticktrail/ticktrail.mk
CFLAGS += $(TICKTRAIL_CFLAGS)
OBJECTS += $(TICKTRAIL_OBJECTS)
firmware.elf: $(OBJECTS)
	$(CC) $(CFLAGS) -nostartfiles -Tlink.ld $^ -o $@
)");
  output_of(R"(cp -r "$SOURCE"/recorder ticktrail && make)");
  expect_trace();
  EXPECT_THAT(output_of("make"), testing::Not(testing::HasSubstr("gcc")));

  // A config that is added later reaches every object, however old its file is.
  output_of(R"(set -e; mkdir later
    cat ticktrail_config.h - <<<'#define TICKTRAIL_ENABLED 0' >later/ticktrail_config.h
    touch -d 2000-01-01 later/ticktrail_config.h; make)");
  EXPECT_THAT(output_of("arm-none-eabi-nm firmware.elf"),
              testing::Not(testing::HasSubstr("ticktrail")));
  EXPECT_THAT(output_of("rm -r later && make main.o && arm-none-eabi-nm main.o"),
              testing::HasSubstr("ticktrail_start"));
}

TEST_F(Project, ImportsItByItsPath) {
  output_of(R"(cp "$SOURCE"/recorder/ticktrail_import.cmake .)");
  // The target stands for a Pico SDK that has been initialised.
  build_with_cmake("add_library(pico_stdlib INTERFACE)\nset(TICKTRAIL_PATH \"" TICKTRAIL_SOURCE
                   "\")\ninclude(ticktrail_import.cmake)");
  expect_trace();
}

// Arduino compiles src with only that folder on the include path, and some cores as C++11.
TEST(Arduino, TheExampleSketchRecords) {
  const Shell shell;
  shell.write("core.cpp", R"(#include "board.h"
    #define ARDUINO_ARCH_SAMD
    #define F_CPU BOARD_HZ
    enum { A0 };
    static int analogRead(int) { board_wait_us(1500); return 512; }
    static void delay(uint32_t milliseconds) { board_wait_us(1000 * milliseconds); }
    static struct {
      void begin(uint32_t) {}
      void write(const uint8_t* bytes, size_t size) { board_write(bytes, size); }
    } Serial;
    #include "TraceLoop.ino"
    void board_tick_handler() { sysTickHook(); }
    int main() {
      board_start_ticks(BOARD_HZ / 1000);
      setup();
      delay(2);
      for (int round = 0; round < 30; ++round) loop();
      ticktrail_stop();
      sendTrace();
    })");
  shell.output_of(R"(set -e; boards=$SOURCE/examples/boards
    gcc() { arm-none-eabi-gcc -mcpu=cortex-m0plus -Os -Wall -Wextra -Werror -ffunction-sections \
      -DUSE_PORT_CLOCK -I"$boards" -I"$boards"/microbit "$@"; }
    gcc -c "$boards"/{cortex_m/startup,microbit/board}.c
    gcc -std=gnu++11 -fno-exceptions -I"$SOURCE"/{src,examples/arduino/TraceLoop} core.cpp \
      "$SOURCE"/src/*.cpp *.o -nostartfiles -Wl,--gc-sections -L"$boards" -Tmicrobit/link.ld -o firmware.elf)");
  capture_firmware(shell, "m0");
  const auto zone = row(shell.report("run.trail")["zones"], "readSensor");
  EXPECT_EQ(zone["count"], 30);
  EXPECT_NEAR(zone["min_ns"].get<double>(), 1'500'000, 20'000);
}

TEST(Arduino, HasEverySourceButTheKernels) {
  const std::regex wanted("(?!freertos|kernel|threadx|zephyr).*[.]cpp");
  const std::string list = read_file(TICKTRAIL_SOURCE "/src/ticktrail.cpp");
  for (const auto& entry : std::filesystem::directory_iterator(TICKTRAIL_SOURCE "/recorder/src")) {
    const std::string name = entry.path().filename();
    if (!std::regex_match(name, wanted)) continue;
    EXPECT_THAT(list, testing::HasSubstr('/' + name));
  }
}

TEST(Manifests, HaveTheProjectsVersion) {
  const std::string version = Shell().output_of("ticktrail --version | cut -d ' ' -f 2");
  for (const char* path :
       {TICKTRAIL_SOURCE "/library.json", TICKTRAIL_SOURCE "/recorder/library.json"}) {
    EXPECT_EQ(nlohmann::json::parse(read_file(path)).at("version").get<std::string>() + "\n",
              version);
  }
  EXPECT_THAT(read_file(TICKTRAIL_SOURCE "/library.properties"),
              testing::HasSubstr("\nversion=" + version));
}

}  // namespace
}  // namespace ticktrail::test
