#include "foreign.h"
#include "support/kernel_files.h"

namespace ticktrail::test {
namespace {

const std::string kReport = R"(Timer summary in microseconds (5 records):
       Mark    Elapsed  Stage
          0          0  reset
     20,000     20,000  board_init_f
  1,020,000  1,000,000  main_loop
  1,100,000     80,000  start_kernel

Accumulated time:
                 6,835  SPI read
)";

const std::string kLog = R"([    0.000000] Linux version 6.1.0
[    0.100000] calling  pci_init+0x0/0x20 @ 1
[    0.250000] probe of 0000:00:01.0 returned 0 after 120000 usecs
[    0.300100] initcall pci_init+0x0/0x20 returned 0 after 200000 usecs
[    0.300200] Waiting for root device /dev/sda
[    0.900200] Run /sbin/init as init process
[    1.500000] calling  snd_init+0x0/0x1000 [snd] @ 90
[    1.503000] initcall snd_init+0x0/0x1000 [snd] returned -19 after 2900 usecs
)";

std::string stash(Machine machine, bool has_next_id) {
  std::string records;
  std::string names;
  const auto add = [&](std::string_view name, std::uint64_t time, std::uint64_t start) {
    machine.put(records, time, machine.long_size);
    machine.put(records, start, 4);
    records.append(machine.long_size - 4, '\0');
    machine.put(records, 0x5ce45e70, machine.long_size);
    machine.put(records, 171, 8);
    names.append(name) += '\0';
  };
  add("reset", 0, 0);
  add("main_loop", 1'020'000, 0);
  add("SPI read", 6835, 30'000);
  add("board_init_f", 20'000, 0);
  add("start_kernel", 1'100'000, 0);
  std::string bytes;
  const std::uint64_t size = (has_next_id ? 20 : 16) + records.size() + names.size();
  for (const std::uint64_t word : {std::uint64_t{0}, std::uint64_t{5}, size}) {
    machine.put(bytes, word, 4);
  }
  machine.put(bytes, 0xb00757a3, 4);
  if (has_next_id) machine.put(bytes, 207, 4);
  return bytes + records + names + std::string(64, '\0');
}

class Boot : public ForeignTrace {
 protected:
  Boot() {
    shell.write("stages", kReport);
    shell.write("log", kLog);
  }
  void boot(const std::string& arguments) {
    report = nlohmann::json::parse(shell.output_of("ticktrail boot --json " + arguments));
  }
};

TEST_F(Boot, AReportAndEachLayoutOfAStashGiveTheSameStages) {
  read(kReport);
  EXPECT_THAT(zones(), UnorderedElementsAre("board_init_f 1 20000000", "main_loop 1 1000000000",
                                            "start_kernel 1 80000000"));
  EXPECT_EQ(row(report["counters"], "SPI read_ns")["max"], 6'835'000);
  const auto from_text = report;
  for (const Machine machine : {Machine{false, 4}, Machine{false, 8}, Machine{true, 4}}) {
    for (const bool has_next_id : {false, true}) {
      read(stash(machine, has_next_id));
      EXPECT_EQ(report, from_text);
    }
  }
  read(kReport + kReport);
  EXPECT_EQ(report, from_text);
  EXPECT_THAT(refusal(stash({}, true).substr(0, 100)), HasSubstr("cut short"));
}

TEST_F(Boot, ReadsColumnsThatTouchAndNotesAMissingStage) {
  read(
      "  Mark    Elapsed  Stage\n  0  0  reset\n101,000,000100,000,000  bootm_start\n"
      "Accumulated time:\n");
  EXPECT_THAT(zones(), ElementsAre("bootm_start 1 100000000000"));
  EXPECT_EQ(report["notes"]["stages_lost"], 1);
}

TEST_F(Boot, EachFormOfTheKernelsLogGivesTheStatedDurations) {
  for (const std::string command : {
           "cat log",
           "sed 's/^/<7>/' log",
           R"(sed 's/^/\x1b[32m/; s/] /&\x1b[0m/; s/ /\xc2\xa0/g' log)",
           "sed 's/] /][    T1] /' log",
           "sed 's/] /] board kernel: /' log",
           "sed 's/^/Jan  4 17:00:00 board kernel: /' log",
           "sed 's/^/[2027-01-04 17:00:00.123] /; s/$/\\r/' log",
           R"(sed -E 's/^. *(.)\.(.{6}). /7,12,\1\2,-;/' log)",
           "sed 's/^[^]]*]/[Mon Jan  4 17:00:00 2027]/' log",
           "grep returned log | sort -r",
       }) {
    SCOPED_TRACE(command);
    read(shell.output_of(command));
    EXPECT_THAT(zones(), UnorderedElementsAre("pci_init 1 200000000", "snd_init 1 2900000",
                                              "probe of 0000:00:01.0 1 120000000"));
  }
}

TEST_F(Boot, TimesInitcallsThatOverlapByTheLog) {
  read(
      "[ 1.000000] calling  a+0x0/0x1 [a] @ 8\n[ 1.001000] calling  b+0x0/0x1 [b] @ 9\n"
      "[ 1.003000] initcall a+0x0/0x1 [a] returned 0 after 2000 usecs\n"
      "[ 1.005000] initcall b+0x0/0x1 [b] returned 0 after 3990 usecs\n");
  EXPECT_THAT(zones(), UnorderedElementsAre("a 1 3000000", "b 1 4000000"));
}

TEST_F(Boot, ShowsABootFromResetToInit) {
  shell.write("console", "U-Boot 2026.01\n" + kReport + "Starting kernel ...\n" + kLog);
  for (const std::string inputs : {"stages log", "console"}) {
    boot(inputs);
    EXPECT_EQ(report["duration_ns"], 2'000'200'000);
    EXPECT_THAT(rows("phases", {"duration_ns"}),
                ElementsAre("U-Boot 1100000000", "before initcalls 100000000",
                            "initcalls 200100000", "after initcalls 600100000"));
    EXPECT_EQ(report["steps"][0]["name"], "main_loop");
    EXPECT_EQ(report["steps"][1]["name"], "after \"Waiting for root device /dev/sda\"");
    EXPECT_EQ(row(report["steps"], "pci_init")["at_ns"], 1'200'000'000);
    EXPECT_THAT(rows("after_init", {"duration_ns"}), ElementsAre("snd_init 2900000"));
  }
  EXPECT_THAT(shell.output_of("ticktrail boot stages log"),
              HasSubstr("From reset to init took at least 2.00 s."));
}

TEST_F(Boot, TakesPhasesFromTheLevelsOfFtrace) {
  shell.write("trace", R"(swapper/0-1 [000] 0.100000: initcall_level: level=core
swapper/0-1 [000] 0.100000: initcall_start: func=a+0x0/0x1
swapper/0-1 [000] 0.300000: initcall_finish: func=a+0x0/0x1 ret=0
swapper/0-1 [000] 0.300000: initcall_level: level=late
swapper/0-1 [000] 0.300000: initcall_start: func=b+0x0/0x1
swapper/0-1 [000] 0.350000: initcall_finish: func=b+0x0/0x1 ret=0
init-1 [000] 0.360000: sched_process_exec: filename=/init pid=1 old_pid=1
)");
  boot("trace");
  EXPECT_THAT(rows("phases", {"duration_ns"}),
              ElementsAre("before initcalls 100000000", "core initcalls 200000000",
                          "late initcalls 50000000", "after initcalls 10000000"));
}

TEST_F(Boot, NamesAnInitcallThatHangsAndRefusesWhatIsNotOneBoot) {
  EXPECT_THAT(shell.output_of("head -n 2 log | ticktrail boot -"),
              HasSubstr("The end of the initcall pci_init is not in"));
  EXPECT_THAT(shell.output_of("tail -n 5 log | ticktrail boot -"), HasSubstr("log_buf_len"));
  EXPECT_THAT(shell.run("cat log log | ticktrail boot -").err, HasSubstr("more than one boot"));
  EXPECT_THAT(shell.run("ticktrail boot log stages").err, HasSubstr("U-Boot's file first"));
  EXPECT_THAT(shell.run("ticktrail boot log log").err, HasSubstr("one input"));
  EXPECT_THAT(shell.run("echo 'a-1 [000] 1.0: b: c' | ticktrail boot -").err, HasSubstr("no boot"));
}

TEST_F(Boot, AlignsByASharedClockAndGivesTheSourcesTimes) {
  shell.write("first", "a-1 [000] 100.000000: tracing_mark_write: I|1|start\n");
  shell.write("second",
              "b-2 [000] 102.000000: tracing_mark_write: B|2|work\n"
              "b-2 [000] 103.000000: tracing_mark_write: E\n");
  const auto place = [&](const std::string& arguments) {
    return row(shell.report(arguments)["zones"], "work")["max_at_ns"].get<std::int64_t>();
  };
  EXPECT_EQ(place("first second --align clock"), 2'000'000'000);
  EXPECT_EQ(place("first second --align handoff"), 102'000'000'000);
  EXPECT_EQ(place("second --source-times"), 102'000'000'000);
  EXPECT_EQ(place("first second --align clock --source-times --from 101s"), 102'000'000'000);
}

}  // namespace
}  // namespace ticktrail::test
