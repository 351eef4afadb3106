// `record` in a kernel of its own, and built for other processors.
#include "recording.h"

namespace ticktrail::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

void expect_preempted_to_differ_from_blocked(const Shell& shell) {
  const json report = shell.report("cores.trail");
  EXPECT_GE(row(report["tasks"], "linux_subject")["blocked_ns"], 15'000'000);
  const json& rival = row(report["tasks"], "rival");
  EXPECT_GE(rival["run_ns"], 39'000'000);
  EXPECT_GE(rival["ready_ns"], 10'000'000);
  const auto core = std::ranges::find(report["cores"], json(std::stoi(shell.read("core"))),
                                      [](const json& each) { return each["id"]; });
  ASSERT_NE(core, report["cores"].end());
  EXPECT_GE((*core)["busy_ns"], 70'000'000);
  EXPECT_EQ(agreement_of(shell.path("cores.trail")).on_core, 24);
}

void expect_real_time_to_be_understood(const Shell& shell) {
  // The thread's own figure also has its way back from the scheduler.
  const json cyclic = row(shell.report("cyclic.trail")["tasks"], "cyclic");
  const double own_median = std::stod(shell.read("median"));
  EXPECT_EQ(cyclic["priority"], 9);
  // It also waits a few times as it starts, and a stalled guest may miss one of its 101 sleeps.
  const int timer_waits = std::stoi(shell.output_of(R"(nth=0
    while ticktrail explain cyclic.trail --task cyclic --nth $((++nth)) >one; do
      sed -n '/until its timer fired/{p;q}' one
    done | wc -l)"));
  EXPECT_THAT(timer_waits, testing::AllOf(testing::Ge(95), testing::Le(101)));
  EXPECT_LT(cyclic["p50_latency_ns"], 1.02 * own_median);

  const json inversion = shell.report("inversion.trail");
  const json& findings = inversion["findings"];
  const auto found = std::ranges::find(findings, json("priority_inversion"),
                                       [](const json& each) { return each["kind"]; });
  ASSERT_NE(found, findings.end()) << findings;
  EXPECT_THAT(found->dump(),
              testing::AllOf(HasSubstr("high"), HasSubstr("low"), HasSubstr("middle")));
  EXPECT_GT(row(inversion["marks"], "signal_generate")["count"], 0);
  EXPECT_THAT(shell.read("unknown_event"), HasSubstr("has no sched/absent"));
}

void expect_a_spike_to_be_caught(const Shell& shell) {
  EXPECT_THAT(shell.read("caught"), HasSubstr("caught task.cyclic max_latency"));
  const json report = shell.report("spike.trail");
  EXPECT_EQ(report["snapshots"].size(), 1);
  EXPECT_LT(row(report["tasks"], "cyclic")["runs"], 20);
  EXPECT_EQ(report["findings"][0]["kind"], "missed_deadline");
  EXPECT_EQ(report["findings"][0]["by"], "hog");
}

// One test, since the guest takes a while to boot.
TEST(Guest, RecordsTheSystemAndLeavesNothingBehind) {
  const Shell shell;
  shell.output_of(R"(tests=$SOURCE/tests/linux/board
    "$tests/guest" "$SOURCE/build/guest" $(which ticktrail linux_example linux_subject) < "$tests/system")");
  SCOPED_TRACE(shell.read("log"));
  EXPECT_EQ(shell.read("leftovers"), "");
  EXPECT_EQ(shell.read("stopped"), "0\n");
  EXPECT_THAT(shell.read("unmounted"), HasSubstr("mount -t tracefs"));
  EXPECT_THAT(shell.read("unprivileged"), HasSubstr("needs root"));
  EXPECT_THAT(shell.read("paranoid"), HasSubstr("perf_event_paranoid"));

  for (const std::string name : {"example.trail", "user.trail"}) {
    const json report = shell.report(name);
    EXPECT_EQ(report["lost_events"], 0);
    EXPECT_EQ(zone_count(report, "consume"), 200);
    EXPECT_GT(row(report["tasks"], "producer")["blocked_ns"], 0);
    const Agreement found = agreement_of(shell.path(name));
    EXPECT_EQ(found.on_core, 2 * (4 * 200 + 4)) << name;
    EXPECT_EQ(found.off_core, 0) << name;
  }
  const json system = shell.report("example.trail");
  EXPECT_GT(row(system["irqs"], "local_timer")["count"], 0);
  EXPECT_GT(row(system["tasks"], "ticktrail")["run_ns"], 0);
  const std::string text = shell.output_of("ticktrail convert example.trail -o - --to text");
  for (const char* word : {"softirq", "wake", "idle state"}) EXPECT_THAT(text, HasSubstr(word));

  EXPECT_EQ(zone_count(shell.report("calls.trail"), "sys_clock_nanosleep"), 10);
  EXPECT_GT(shell.report("timed.trail")["context_switches"], 0);
  EXPECT_GT(shell.report("stopped.trail")["context_switches"], 0);

  expect_real_time_to_be_understood(shell);
  expect_a_spike_to_be_caught(shell);
  expect_preempted_to_differ_from_blocked(shell);
  // A core is not idle while a thread waits for it.
  EXPECT_THAT(shell.output_of("ticktrail explain crowded.trail --zone spin"),
              HasSubstr("preempted by other programs"));
  const Agreement many = agreement_of(shell.path("many.trail"));
  EXPECT_EQ(many.on_core, 16'000);
  EXPECT_EQ(many.off_core, 0);
}

void record_on(const std::string& board, const std::string& triple, const std::string& emulator) {
  const Shell shell;
  shell.output_of("set -e; board=" + board + " triple=" + triple + " emulator=" + emulator + R"(
    "$SOURCE/scripts/cross" $board
    made=$SOURCE/build/$board/install
    $triple-g++ -static "$SOURCE/examples/linux/pipeline.cpp" -o example \
      $(PKG_CONFIG_PATH=$made/lib/pkgconfig pkg-config --cflags --libs ticktrail)
    cp "$made/bin/ticktrail" tool
    $emulator tool record -o t.trail -- $emulator example)");
  EXPECT_LT(file_size(shell.path("tool")), 3 << 20);
  const json report = shell.report("t.trail");
  EXPECT_EQ(zone_count(report, "consume"), 200);
  EXPECT_GE(row(report["zones"], "checkpoint")["min_ns"], 2'990'000);
  EXPECT_GE(row(report["locks"], "queue lock")["acquired"], 400);
}

TEST(Board, Arm64) { record_on("arm64", "aarch64-linux-gnu", "qemu-aarch64"); }
TEST(Board, Armhf) { record_on("armhf", "arm-linux-gnueabihf", "qemu-arm"); }

}  // namespace
}  // namespace ticktrail::test
