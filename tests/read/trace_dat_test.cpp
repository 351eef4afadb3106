#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <zlib.h>

#include <nlohmann/json.hpp>

#include "read/formats/ftrace/dat_file.h"
#include "support/kernel_files.h"
#include "support/shell.h"

namespace ticktrail::test {
namespace {

using testing::HasSubstr;

constexpr std::uint16_t kCpuStatOption = 2;
constexpr std::uint16_t kUnameOption = 5;

// Several pages on each of two CPUs, with long records and long pauses.
TraceDat sample(Machine machine = {}) {
  TraceDat file(2, machine);
  file.symbols = "00001000 t tracing_mark_write\n00002000 T vfs_read\n00003000 T _etext\n";
  file.task_names = "10 motor\n11 logger\n";
  for (std::uint64_t round = 0; round < 60; ++round) {
    const std::size_t cpu = round % 2;
    const auto pid = static_cast<std::int64_t>(10 + cpu);
    const std::string_view name = cpu == 0 ? "motor" : "logger";
    const auto time = static_cast<std::int64_t>(round * 200'000'000);
    const auto at = [&](std::uint64_t offset) { return TraceDat::Where{time + offset, cpu, pid}; };
    file.add({at(1).time, cpu, 0}, "sched_switch", {"swapper", 0, 120, 0, name, pid, 120});
    file.add(at(1000), "print", {0x1000, "B|10|" + std::string(150, 'z') + '\n'});
    file.add(at(2000), "irq_handler_entry", {4, "uart"});
    file.add(at(2500), "irq_handler_exit", {4, 1});
    file.add(at(3000), "funcgraph_entry", {0x2000, 0});
    file.add(at(4000), "regulator_set_voltage", {"vdd", -1, 900});
    file.add(at(5000), "funcgraph_exit", {0x2000, 0, 0, time + 3000, time + 4990});
    file.add(at(26'000), "print", {0x1000, "E|10\n"});
    file.add(at(30'001), "sched_switch", {name, pid, 120, 2, "swapper", 0, 120});
  }
  return file;
}

TEST(TraceDat, AgreesWithTraceCmdForEachWordSizeAndByteOrder) {
  const Shell shell;
  for (const Machine machine : {Machine{false, 8}, {false, 4}, {true, 8}, {true, 4}}) {
    shell.write("trace.dat", sample(machine).bytes());
    const auto report = shell.report("trace.dat");
    EXPECT_EQ(report["events"], 540);
    EXPECT_EQ(row(report["tasks"], "motor")["run_ns"], 30 * 30'000);
    EXPECT_EQ(row(report["zones"], std::string(150, 'z'))["total_ns"], 60 * 25'000);
    EXPECT_EQ(row(report["zones"], "vfs_read")["total_ns"], 60 * 1990);
    EXPECT_EQ(row(report["irqs"], "uart")["total_ns"], 60 * 500);
    for (const std::string flags : {"-t", "-t -N"}) {
      shell.output_of("trace-cmd report " + flags + " > trace.txt");
      EXPECT_EQ(shell.report("trace.txt"), report) << flags;
    }
    EXPECT_THAT(shell.output_of("ticktrail convert trace.dat -o out.txt && cat out.txt"),
                HasSubstr("name=vdd min=-1 max=900"));
  }
}

TEST(TraceDat, Version7ReadsAsVersion6Does) {
  const Shell shell;
  shell.write("6.dat", sample().bytes());
  for (const std::string compression : {"none", "zstd"}) {
    shell.output_of("trace-cmd convert -i 6.dat -o 7.dat --file-version 7 --compression " +
                    compression);
    EXPECT_EQ(shell.report("7.dat"), shell.report("6.dat")) << compression;
  }
}

// Debian's trace-cmd cannot write zlib.
TEST(TraceDat, UnpacksZlibChunksAndCountsADamagedOne) {
  std::string bytes;
  Machine().put(bytes, 3, 4);
  for (const std::string text : {"first", "damaged", "last"}) {
    std::array<Bytef, 64> packed{};
    uLongf size = packed.size();
    compress(packed.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size());
    if (text == "damaged") ++packed[size - 1];
    Machine().put(bytes, size, 4);
    Machine().put(bytes, text.size(), 4);
    bytes.append(packed.begin(), packed.begin() + size);
  }
  const Shell shell;
  shell.write("chunks", bytes);
  Input input(shell.path("chunks").string());
  ftrace::ExtentReader chunks(input, {0, bytes.size(), ftrace::Compression::kZlib},
                              ByteOrder(std::endian::little), 1);
  EXPECT_EQ(chunks.next(), "first");
  EXPECT_EQ(chunks.next(), "last");
  EXPECT_GT(chunks.take_damaged_bytes(), 0);
  EXPECT_EQ(chunks.next(), "");
}

TEST(TraceDat, MergesInstancesAndShowsWhatBothRecordedOnce) {
  TraceDat file(1);
  for (const std::uint64_t time : {1000, 5000}) {
    file.add({time, 0, 9}, "irq_handler_entry", {4, "uart"});
    file.add({time + 10, 0, 9, 0, "audio"}, "irq_handler_entry", {4, "uart"});
    file.add({time + 700, 0, 9, 0, "audio"}, "irq_handler_exit", {4, 1});
  }
  const Shell shell;
  shell.write("trace.dat", file.bytes());
  shell.output_of("trace-cmd report -t > trace.txt && trace-cmd convert -i trace.dat -o 7.dat");
  for (const std::string name : {"trace.dat", "trace.txt", "7.dat"}) {
    const auto report = shell.report(name);
    EXPECT_EQ(row(report["irqs"], "uart")["total_ns"], 1400) << name;
    EXPECT_EQ(report["notes"], nlohmann::json({{"duplicate_events", 2}})) << name;
  }
}

TEST(TraceDat, CountsLossesFromPagesAndFromTheKernelsStatistics) {
  TraceDat file(1);
  file.add({1000, 0, 9}, "print", {0, "B|9|crosses"});
  file.lose({2000}, 7);
  file.add({2000, 0, 9}, "print", {0, "E|9"});
  file.lose({3000}, 0);
  file.add({3000, 0, 9}, "print", {0, "after"});
  file.add_option(kCpuStatOption, "CPU: 0\noverrun: 27\ncommit overrun: 0\ndropped events: 100\n");
  const Shell shell;
  shell.write("trace.dat", file.bytes());
  const auto report = shell.report("trace.dat");
  EXPECT_EQ(report["lost_events"], 127);
  EXPECT_TRUE(report["zones"].empty());
}

TEST(TraceDat, PrintsTracePrintkAsTraceCmdDoes) {
  TraceDat file(1);
  file.symbols = "00002000 T probe\n00003000 T _etext\n";
  file.printk_formats = "0x500 : \"%s: %d%% of %04x, %llu in %ps\\n\"\n";
  std::string arguments("dma\0", 4);
  for (const auto& [value, size] : {std::pair{-3, 4}, {0xbe, 4}, {77, 8}, {0x2000, 8}}) {
    Machine().put(arguments, value, size);
  }
  file.add({1000, 0, 9}, "bprint", {0x2004, 0x500, arguments});
  const Shell shell;
  shell.write("trace.dat", file.bytes());
  for (const char* command :
       {"trace-cmd report", "ticktrail convert trace.dat -o out.txt && cat out.txt"}) {
    EXPECT_THAT(shell.output_of(command), HasSubstr("dma: -3% of 00be, 77 in probe")) << command;
  }
}

TEST(TraceDat, TimesAnOldProftoolsFunctionsByTheirRecords) {
  TraceDat file(1);
  file.add({1000, 0, 1}, "funcgraph_entry", {0x2000, 0});
  file.add({26'000, 0, 1}, "funcgraph_exit", {0x2000, 1, 0, 0, 25});
  file.add_option(kUnameOption, "U-Boot");
  file.add_option(kCpuStatOption, "CPU: 0\noverrun: 43565\n");
  const Shell shell;
  shell.write("trace.dat", file.bytes());
  const auto report = shell.report("trace.dat");
  EXPECT_EQ(row(report["zones"], "0x2000")["total_ns"], 25'000);
  EXPECT_EQ(report["lost_events"], 0);
}

TEST(TraceDat, AFileCutShortGivesWhatItHasOrSaysWhere) {
  const Shell shell;
  const std::string bytes = sample().bytes();
  shell.write("pages.dat", bytes.substr(0, bytes.size() - 5000));
  const auto report = shell.report("pages.dat");
  EXPECT_EQ(row(report["tasks"], "motor")["run_ns"], 30 * 30'000);
  EXPECT_GE(report["damaged_bytes"], 5000);
  shell.write("header.dat", bytes.substr(0, 1000));
  const Outcome outcome = shell.run("ticktrail report header.dat");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err,
              HasSubstr("header.dat: this trace.dat is damaged or cut short near byte"));
}

TEST(RingPage, AnyBytesGiveRecordsWithinThePage) {
  EXPECT_TRUE(rc::check([](const std::vector<std::uint8_t>& data, bool big_endian) {
    std::string bytes(8, '\0');
    Machine{big_endian}.put(bytes, data.size(), 8);
    bytes.append(data.begin(), data.end());
    ftrace::RingPage page({ByteOrder(big_endian ? std::endian::big : std::endian::little)}, bytes);
    std::size_t total = 0;
    for (ftrace::Record record; page.next(record);) total += 4 + record.bytes.size();
    RC_ASSERT(total + page.damaged_bytes() <= data.size());
  }));
}

}  // namespace
}  // namespace ticktrail::test
