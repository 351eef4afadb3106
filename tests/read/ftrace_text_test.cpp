#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/shell.h"

namespace ticktrail::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kTrace = R"(# tracer: nop
#
# entries-in-buffer/entries-written: 12/12   #P:2
          <idle>-0       [000] d..2.    10.000100: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=ui [a] 1-2 next_pid=7 next_prio=100
      ui [a] 1-2-7       [000] .....    10.000110: tracing_mark_write: B|7|draw "x"
      ui [a] 1-2-7       [000] d.h1.    10.000120: irq_handler_entry: irq=4 name=uart rx
      ui [a] 1-2-7       [000] d.h1.    10.000125: irq_handler_exit: irq=4 ret=handled
      ui [a] 1-2-7       [000] .....    10.000135: tracing_mark_write: E|7
      ui [a] 1-2-7       [000] .....    10.000140: tracing_mark_write: C|7|a|b|-5
      ui [a] 1-2-7       [000] .....    10.000145: tracing_mark_write: S|7|frame|1
      ui [a] 1-2-7       [000] d..2.    10.000150: sched_switch: prev_comm=ui [a] 1-2 prev_pid=7 prev_prio=100 prev_state=D ==> next_comm=swapper/0 next_pid=0 next_prio=120
           <...>-8       [001] .....    10.000160: tracing_mark_write: F|7|frame|1
           <...>-8       [001] d..2.    10.000170: sched_waking: comm=ui [a] 1-2 pid=7 prio=100 target_cpu=000
          <idle>-0       [000] d..2.    10.000200: sched_switch: prev_comm=swapper/0 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=ui [a] 1-2 next_pid=7 next_prio=100
      ui [a] 1-2-7       [000] d..2.    10.000210: sched_switch: prev_comm=ui [a] 1-2 prev_pid=7 prev_prio=100 prev_state=S ==> next_comm=swapper/0 next_pid=0 next_prio=120
)";

class FtraceText : public testing::Test {
 protected:
  FtraceText() { shell.write("trace", kTrace); }

  nlohmann::json report_of(std::string_view text) const {
    shell.write("other", text);
    return shell.report("other");
  }
  /// Each of `bodies` is an event of task 5 on CPU 0, 10 us after the last.
  static std::string lines(std::initializer_list<std::string_view> bodies) {
    std::string text;
    int micros = 100;
    for (const std::string_view body : bodies) {
      text += "app-5 [000] 1.000" + std::to_string(micros += 10) + ": " + std::string(body) + '\n';
    }
    return text;
  }
  std::string listing_of(std::string_view text) const {
    shell.write("other", text);
    return shell.output_of("ticktrail convert other -o out.txt && cat out.txt");
  }

  Shell shell;
};

TEST_F(FtraceText, CountersOfOneNameInTwoProcessesAreTwo) {
  const auto report =
      report_of(lines({"tracing_mark_write: C|10|depth|1", "tracing_mark_write: C|20|depth|900",
                       "tracing_mark_write: C|10|depth|2"}));
  EXPECT_EQ(row(report["counters"], "depth")["max"], 2);
  EXPECT_EQ(row(report["counters"], "depth #2")["max"], 900);
}

TEST_F(FtraceText, ReadsSchedulingInterruptsAndMarkers) {
  const auto report = shell.report("trace");
  EXPECT_EQ(report["events"], 12);
  EXPECT_EQ(report["context_switches"], 4);
  const auto& task = row(report["tasks"], "ui [a] 1-2");
  EXPECT_EQ(task["run_ns"], 60'000);
  EXPECT_EQ(task["blocked_ns"], 20'000);
  EXPECT_EQ(task["max_latency_ns"], 30'000);
  EXPECT_EQ(row(report["zones"], "draw \"x\"")["total_ns"], 25'000);
  EXPECT_EQ(row(report["zones"], "draw \"x\"")["cpu_ns"], 20'000);
  EXPECT_EQ(row(report["zones"], "frame")["total_ns"], 15'000);
  EXPECT_EQ(row(report["irqs"], "uart rx")["total_ns"], 5'000);
  EXPECT_EQ(row(report["counters"], "a|b")["min"], -5);
  EXPECT_TRUE(report["notes"].empty());
}

TEST_F(FtraceText, EveryLayoutAndWayOfSavingGivesTheSameReport) {
  const auto clean = shell.report("trace");
  shell.write("page",
              "<!DOCTYPE html>\n<script>find('var linuxPerfData = \"', '# tracer:')</script>\n");
  for (
      const std::string command : {
          R"(sed 's/\[00.\]/(-------) &/' trace)",
          R"(sed -E 's/(\[00.\]) ...../\1/' trace)",
          R"(sed -E 's/\[00(.)\] (.....) +10\.000(...)/\1\2 \3us+/' trace)",
          R"(sed 's/tracing_mark_write/print:   &/' trace)",
          R"(sed 's/tracing_mark_write/0/' trace)",
          R"(sed -E 's/ +/ /g; s/^ //' trace)",
          R"(grep -Hn : trace)",
          R"(printf '\xef\xbb\xbf'; sed 's/$/\r/; G' trace)",
          R"(tr '\n' '\r' < trace)",
          R"(sed 's/ /\xc2\xa0/g' trace)",
          R"(head -n 3 trace; grep -F '[000]' trace; head -n 3 trace; grep -F '[001]' trace)",
          R"(sed 's/^ */[   99.123456] /' trace)",
          R"(iconv -t UTF-16 trace)",
          R"(head -c -1 trace)",
          R"(sed 's/$/\\n\\/' trace)",
          R"(cat page; echo ' var linuxPerfData = "\'; sed 's/$/\\n\\/' trace; echo '\n";</script>')",
          R"(cat page; echo '<script class="trace-data">'; cat trace; echo '</script></html>')",
          R"(printf 'capturing trace... done\nTRACE:\n'; cat trace)",
      }) {
    shell.output_of("{ " + command + "; } > other");
    auto report = shell.report("other");
    // grep's prefix hides the header.
    if (command.starts_with("grep")) report["notes"].erase("unreadable_lines");
    EXPECT_EQ(report, clean) << command;
  }
}

TEST_F(FtraceText, ReadsCompressedAtraceEvenThroughAnOldAdbShell) {
  // A zlib stream is gzip's data between another header and checksum.
  std::uint32_t low = 1;
  std::uint32_t high = 0;
  for (const char each : kTrace) high = (high + (low = (low + each) % 65521)) % 65521;
  std::string file =
      "TRACE:\n\x78\x9c" + shell.output_of("gzip -n < trace | tail -c +11 | head -c -8");
  for (const std::uint32_t byte : {high >> 8, high, low >> 8, low}) file += static_cast<char>(byte);
  EXPECT_EQ(report_of(file), shell.report("trace"));
  shell.output_of(R"(LC_ALL=C sed -z 's/\n/\r\n/g' other > mangled; head -c -40 other > short)");
  EXPECT_EQ(shell.report("mangled"), shell.report("trace"));
  EXPECT_EQ(shell.report("short")["notes"]["cut_short"], 1);
}

TEST_F(FtraceText, CountsALineThatItCannotReadAndSaysWhere) {
  shell.output_of("sed '1i My trace\n6s/10.0/ten/; 13s/pid=7/pid=?/' trace > other");
  const Outcome outcome = shell.run("ticktrail report other");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("line 1 was not understood: My trace (unreadable_lines: 3)"));
}

TEST_F(FtraceText, AnUnreadableLineIsDamageUnlessItIsBesideTheTrace) {
  shell.write("budgets", "[task.'ui [a] 1-2']\nmax_cpu = '100%'");
  const auto check = [&](const std::string& edit) {
    return shell.run("sed '" + edit + "' trace > other; ticktrail check other --budgets budgets")
        .status;
  };
  EXPECT_EQ(check("1i $ cat trace\n$a $ exit"), 0);
  for (const char* edit : {"4s/-0 /-? /", "$s/10.000210.*/10./", "13s/pid=7/pid=?/", "7i ..."}) {
    EXPECT_EQ(check(edit), 1) << edit;
    EXPECT_GT(shell.report("other")["damaged_bytes"], 0) << edit;
  }
  const auto across = shell.report("other");
  EXPECT_THROW(row(across["zones"], "draw \"x\""), std::exception);
  EXPECT_EQ(report_of("# tracer: wakeup\n" +
                      lines({"0:120:R   + [000]  5: 94:R sleep", "f <-g"}))["damaged_bytes"],
            0);
}

TEST_F(FtraceText, ReadsAddressesAfterSymbolsAndCategoriesAfterIds) {
  const std::string listing =
      listing_of(lines({"tracing_mark_write <ffffffff81000010>: S|5|load|1|gfx",
                        "vfs_read <c0001000> <-ksys_read <c0002000>",
                        "tracing_mark_write+0x8/0x20 <c0003000>: F|5|load|1|gfx"}));
  EXPECT_THAT(listing, testing::ContainsRegex("vfs_read +caller=ksys_read\n"));
  EXPECT_EQ(row(shell.report("other")["zones"], "load")["total_ns"], 20'000);
}

TEST_F(FtraceText, AHeaderAloneIsAnError) {
  const Outcome outcome = shell.run("head -n 3 trace | ticktrail report -");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("no events"));
}

TEST_F(FtraceText, ComputesNothingAcrossALoss) {
  for (const std::string loss : {"CPU:0 [LOST 9 EVENTS]", "CPU:0 [9 EVENTS DROPPED]"}) {
    shell.output_of("sed '8i " + loss + "' trace > other");
    const auto report = shell.report("other");
    EXPECT_EQ(report["lost_events"], 9);
    EXPECT_THROW(row(report["zones"], "draw \"x\""), std::exception);
  }
  shell.output_of("sed '8i # tracer: nop' trace > joined");
  const auto joined = shell.report("joined");
  EXPECT_THROW(row(joined["zones"], "draw \"x\""), std::exception);
  shell.output_of("sed 's|12/12|12/40|' trace > other");
  EXPECT_EQ(shell.report("other")["lost_events"], 28);
}

TEST_F(FtraceText, KeepsAnyOtherEventWithItsFields) {
  const std::string listing = listing_of(lines({
      "regulator_enable: name=vdd core uV=900000",
      "tracing_mark_write: plain words",
      "vfs_read <-ksys_read",
      "<stack trace>\n => schedule",
      "cpu_frequency: state=300000 cpu_id=4",
  }));
  EXPECT_THAT(listing, testing::ContainsRegex("regulator_enable +name=.?vdd core.? uV=900000"));
  EXPECT_THAT(listing, HasSubstr("plain words"));
  EXPECT_THAT(listing, testing::ContainsRegex("vfs_read +caller=ksys_read"));
  EXPECT_THAT(listing, testing::ContainsRegex("kernel_stack +frame=schedule"));
  EXPECT_THAT(listing, HasSubstr("cpu4 frequency (kHz) = 300000"));
}

TEST_F(FtraceText, PairsSystemCallsByNameAndNumberAtOnce) {
  const auto report = report_of(lines({"sys_enter: NR 0 (3, 0, 1, 0, 0, 0)", "sys_read(fd: 3)",
                                       "sys_exit: NR 0 = 1", "sys_read -> 0x1"}));
  EXPECT_EQ(row(report["zones"], "sys_read")["count"], 1);
  EXPECT_EQ(row(report["zones"], "syscall 0")["count"], 1);
  EXPECT_TRUE(report["notes"].empty());
}

TEST_F(FtraceText, EntriesWithoutExitsDoNotNest) {
  const auto report = report_of(lines({"sys_read(fd: 3)", "irq_handler_entry: irq=1 name=a",
                                       "irq_handler_entry: irq=2 name=b", "irq_handler_exit: irq=2",
                                       "sys_read(fd: 4)", "sys_read -> 0x1"}));
  EXPECT_EQ(report["events"], 6);
  EXPECT_EQ(report["notes"]["end_not_recorded"], 2);
  EXPECT_EQ(row(report["zones"], "sys_read")["total_ns"], 10'000);
  EXPECT_EQ(report["irqs"].size(), 1);
}

TEST_F(FtraceText, AReusedPidIsANewTask) {
  const auto report = report_of(lines(
      {"sched_switch: app:5 [120] Z ==> sh:6 [120]", "sched_wakeup_new: sh:5 [120] CPU:000"}));
  EXPECT_EQ(row(report["tasks"], "app")["id"], 5);
  EXPECT_EQ(report["tasks"].size(), 3);
}

TEST_F(FtraceText, AWakeFromAnInterruptIsNotBlamedOnTheTaskItInterrupted) {
  EXPECT_THAT(listing_of("app-5 [000] d.h1. 1.0: sched_waking: comm=b pid=6 prio=1\n"),
              testing::ContainsRegex("untraced interrupt. +wake"));
}

TEST_F(FtraceText, AGraphWithoutTimesKeepsEachTasksStack) {
  const auto report = report_of(R"( 0)               |  outer() {
 0) + 25.000 us   |    leaf(); /* = 0x0 */
 0)               |    schedule() {
 ------------------------------------------
 0)   first-10    =>   second-11
 ------------------------------------------

 0)   ==========> |
 0)               |  no_exit() {
 0)   1.500 us    |  leaf();
 1)   third-12    =>   first-10
 1) ! 100.000 us  |    }
 1) ! 130.250 us  |  } /* outer */
)");
  EXPECT_EQ(row(report["zones"], "leaf")["total_ns"], 26'500);
  EXPECT_EQ(row(report["zones"], "schedule")["total_ns"], 100'000);
  EXPECT_EQ(row(report["zones"], "outer")["self_ns"], 5'250);
  EXPECT_EQ(report["zones"].size(), 3);
  EXPECT_TRUE(report["notes"].contains("no_timestamps"));
}

TEST_F(FtraceText, ProftoolsDelayIsTheSameBeforeAndAfterDecember2024) {
  for (const std::string delay : {"25.000", "0.025"}) {
    const auto report =
        report_of(fmt::format(R"(u-boot-1 [000] 2.000000: funcgraph_entry: |  init() {{
u-boot-1 [000] 2.000000: funcgraph_entry: {0} us |    udelay();
u-boot-1 [000] 2.000025: funcgraph_exit: {0} us |    }})",
                              delay));
    EXPECT_EQ(row(report["zones"], "udelay")["total_ns"], 25'000) << delay;
    EXPECT_EQ(row(report["zones"], "init")["total_ns"], 25'000) << delay;
  }
}

}  // namespace
}  // namespace ticktrail::test
