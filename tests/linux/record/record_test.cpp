#include <sstream>

#include "recording.h"

namespace ticktrail::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

class Record : public testing::Test, public Shell {
 protected:
  Outcome record(const std::string& arguments) {
    return run("ticktrail record -o t.trail " + arguments);
  }
  /// The report of a recording that must be whole.
  json recorded(const std::string& arguments) {
    outcome_ = record(arguments);
    EXPECT_EQ(outcome_.status, 0) << outcome_.err;
    json result = report("t.trail");
    EXPECT_EQ(result["lost_events"], 0);
    return result;
  }
  std::string text() const { return output_of("ticktrail convert t.trail -o - --to text"); }

  Outcome outcome_;
};

TEST_F(Record, ShowsTheExamplesZonesMessagesAndLock) {
  const json result = recorded("-- linux_example");
  EXPECT_EQ(outcome_.out, "200 jobs done\n");
  EXPECT_EQ(zone_count(result, "produce"), 200);
  EXPECT_EQ(zone_count(result, "consume"), 200);
  EXPECT_GE(row(result["zones"], "checkpoint")["min_ns"], 2'990'000);
  EXPECT_GE(row(result["locks"], "queue lock")["acquired"], 400);
  EXPECT_GE(row(result["locks"], "queue lock")["hold_ns"], 4 * 2'990'000);
  EXPECT_NO_THROW(row(result["tasks"], "producer"));
  EXPECT_THAT(text(), HasSubstr("checkpoint at job 150"));
  EXPECT_THAT(run("ticktrail report t.trail").err, Not(HasSubstr("without")));
}

TEST_F(Record, KeepsOnlyWhatBreaksALimit) {
  write("b.toml", "[zone.checkpoint]\nmax = \"2ms\"\n");
  EXPECT_EQ(record("--budgets b.toml --keep 100us -- linux_example").status, 1);
  const json result = report("t.trail");
  EXPECT_EQ(result["triggers"].size(), 4);
  EXPECT_EQ(zone_count(result, "checkpoint"), 4);
  EXPECT_EQ(result["findings"][0]["subject"], "checkpoint");

  write("b.toml", "[zone.checkpoint]\nmax = \"1h\"\n");
  EXPECT_EQ(record("--budgets b.toml --keep 1s -- linux_example").status, 0);
  EXPECT_THAT(run("ticktrail report t.trail").err, HasSubstr("nothing was caught"));

  write("b.toml", "[task.producer]\nmax_latency = \"1ms\"\n");
  EXPECT_THAT(record("--budgets b.toml --keep 1s -- true").err,
              HasSubstr("b.toml:2: this limit needs"));
  EXPECT_THAT(record("--budgets b.toml -- true").err, HasSubstr("needs --keep"));
}

TEST_F(Record, KeepsAllThatCameBeforeAKill) {
  EXPECT_EQ(record("-- linux_subject crash 5000; exit $?").status, 128 + 9);
  EXPECT_EQ(zone_count(report("t.trail"), "work"), 5000);
  EXPECT_THAT(text(), HasSubstr("last words: goodbye 5000"));
}

TEST_F(Record, ReusesTheBlocksOfThreadsThatHaveEnded) {
  // 1,200 threads in 512 blocks, with a rest so that a busy machine keeps up.
  const json result = recorded(
      "--buffer 4 -- sh -c 'for i in 1 2 3 4 5 6; do linux_subject threads 200; sleep .3; done'");
  EXPECT_EQ(zone_count(result, "work"), 1200);
  EXPECT_EQ(sum_of(result["tasks"], "worker", "lifetimes"), 1200);
}

TEST_F(Record, FollowsForkAndExec) {
  const json result = recorded("-- linux_subject family 100");
  EXPECT_EQ(zone_count(result, "work"), 300);
  // Each process has a lock of its own.
  ASSERT_EQ(result["locks"].size(), 2);
  for (const json& lock : result["locks"])
    EXPECT_THAT(lock["name"].get<std::string>(), HasSubstr("inherited"));
}

TEST_F(Record, TakesZonesFromSignalHandlers) {
  const json result = recorded("-- linux_subject signals 100");
  std::uint64_t made = 0;
  std::uint64_t handled = 0;
  std::istringstream(outcome_.out) >> made >> handled;
  EXPECT_EQ(zone_count(result, "work"), made);
  EXPECT_EQ(zone_count(result, "handler"), handled);
}

TEST_F(Record, KeepsTheNamesOfAStrippedAndUnloadedLibrary) {
  const std::string command =
      "linux_subject plugin 3 $(dirname $(which linux_subject))/linux_plugin.so";
  EXPECT_EQ(zone_count(recorded("-- " + command), "in plugin"), 3);
  EXPECT_EQ(run(command).status, 0);
}

TEST_F(Record, CountsWhatDidNotFitAndMeasuresNothingAcrossIt) {
  EXPECT_THAT(record("--buffer 1 -- linux_subject flood 100000").err, HasSubstr("larger --buffer"));
  const json result = report("t.trail");
  const std::uint64_t seen =
      2 * zone_count(result, "work") + result["lost_events"].get<std::uint64_t>();
  EXPECT_GT(result["lost_events"], 100'000);
  // The kernel's few events in the gap are counted too, and a zone may have lost only its end.
  EXPECT_NEAR(static_cast<double>(seen), 200'100, 101);
  EXPECT_LT(result["coverage"], 1);
  EXPECT_EQ(zone_count(result, "after"), 1);
  for (const json& zone : result["zones"])
    EXPECT_FALSE(zone["name"] == "across" && zone["count"] != 0);
}

// Many containers refuse perf_event_open. The guest test always has it.
TEST_F(Record, AgreesWithTheSchedulerIfTheKernelAllowsPerf) {
  const bool allowed = run("linux_subject try-perf 0").status == 0;
  const json result =
      recorded("-- sh -c 'for i in 1 2 3 4; do linux_subject zones 200000 & done; wait'");
  EXPECT_EQ(result["notes"].contains("no_context_switches"), !allowed) << outcome_.err;
  const Agreement found = agreement_of(path("t.trail"));
  EXPECT_EQ(found.on_core, allowed ? 1'600'000 : 0);
  EXPECT_EQ(found.off_core, allowed ? 0 : 1'600'000);
  // Other programs may have had the rest of each core.
  for (const json& core : result["cores"]) EXPECT_EQ(core["max_load"], 1);
}

TEST_F(Record, TellsApartAddressesAndIdsThatAre4GiBApart) {
  const json result = recorded("-- linux_subject far 1");
  EXPECT_EQ(row(result["locks"], "near")["acquired"], 1);
  EXPECT_EQ(row(result["locks"], "far")["acquired"], 2);
  EXPECT_EQ(row(result["locks"], "mutex 0x200001000")["acquired"], 1);
  EXPECT_EQ(row(result["heaps"], "heap 0x100002000")["peak_bytes"], 30);
  EXPECT_EQ(row(result["heaps"], "heap 0x2000")["peak_bytes"], 5);
  EXPECT_THAT(text(), HasSubstr("4294967303"));
  // With one id, the second request would nest in the first.
  const json& request = row(result["zones"], "request");
  EXPECT_EQ(request["count"], 2);
  EXPECT_EQ(request["self_ns"], request["total_ns"]);
  EXPECT_THAT(text(), HasSubstr("0x300001000"));
}

TEST_F(Record, SaysOnceThatPerfIsForbiddenAndRecordsTheRest) {
  const Outcome outcome =
      run("linux_subject without-perf ticktrail record -o t.trail -- linux_example 2>&1 | grep -c "
          "perf_event_open");
  EXPECT_EQ(outcome.out, "1\n");
  const json result = report("t.trail");
  EXPECT_EQ(zone_count(result, "consume"), 200);
  EXPECT_THAT(text(), HasSubstr("consumer"));
}

TEST_F(Record, PassesInputOutputAndStatusThrough) {
  const Outcome outcome =
      run("echo in | ticktrail record -o t.trail -- sh -c 'cat; echo err >&2; exit 7'");
  EXPECT_EQ(outcome.status, 7);
  EXPECT_EQ(outcome.out, "in\n");
  EXPECT_THAT(outcome.err, testing::StartsWith("err\n"));
  const std::string inherited = "sh -c 'grep ^Sig[BI] /proc/self/status; ls /proc/self/fd'";
  EXPECT_EQ(output_of("trap '' PIPE; ticktrail record -o t.trail -- " + inherited),
            output_of("trap '' PIPE; " + inherited));
}

TEST_F(Record, PassesSignalsOn) {
  EXPECT_EQ(
      run(R"(ticktrail record -o t.trail -- sh -c 'trap "exit 9" TERM; touch ready; while :; do sleep .05; done' &
                   until [ -e ready ]; do sleep .05; done; kill $!; wait $!)")
          .status,
      9);
}

TEST_F(Record, StopsAfterTheDuration) {
  const json result = recorded("--duration 1s -- sh -c 'linux_subject zones 3; exec sleep 600'");
  EXPECT_EQ(zone_count(result, "work"), 3);
  EXPECT_LE(result["duration_ns"], 1'000'000'000);
}

TEST_F(Record, SharesItsMemoryWithNoOtherUser) {
  EXPECT_EQ(record("-- sh -c 'stat -L -c %a $TICKTRAIL_RECORD'").out, "600\n");
}

TEST_F(Record, RefusesBadUsageAndKeepsTheOldFile) {
  write("t.trail", "old");
  for (const auto& [arguments, message] : {std::pair{"-- ./absent", "cannot run ./absent"},
                                           {"", "name a program"},
                                           {"--duration 5 -- true", "such as 5s"},
                                           {"--buffer 0 -- true", "MiB from 1"},
                                           {"--events ../../x -- true", "give names such as"},
                                           {"--syscalls -- true", "needs --system"}}) {
    const Outcome outcome = record(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(read("t.trail"), "old");
  EXPECT_EQ(run("ticktrail record -o absent/t.trail -- touch ran").status, 2);
  EXPECT_FALSE(exists(path("ran")));
  EXPECT_THAT(
      run(R"(cp "$SOURCE"/tests/stored/ring.dump . && ticktrail record -o ring.dump -- true)").err,
      HasSubstr("which would be lost"));
}

TEST_F(Record, LeavesTheFirmwareApiWorkingOutsideIt) {
  output_of("linux_subject firmware 50 > link.bin");
  EXPECT_EQ(zone_count(report("link.bin"), "work"), 50);
}

TEST_F(Record, LetsAChildMakeALockOutsideItWhateverItsParentsThreadsWereDoing) {
  EXPECT_EQ(run("timeout -s KILL 100 linux_subject forks 200").status, 0);
}

TEST_F(Record, WorksWithTheInstalledLibraryAndNamesInstrumentedFunctions) {
  write("app.c", R"(#include <ticktrail/ticktrail.h>
                    void helper(void) { TRAIL_ZONE("work"); }
                    int main(void) { helper(); helper(); })");
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
                             project(app C)
                             find_package(ticktrail 0.1 REQUIRED)
                             add_executable(app app.c)
                             target_link_libraries(app ticktrail::recorder))");
  output_of(R"sh(set -e
    cmake --install "$(dirname "$(which ticktrail)")/.." --prefix "$PWD/usr"
    export PKG_CONFIG_PATH=$(dirname "$(find "$PWD/usr" -name ticktrail.pc)")
    cc -finstrument-functions app.c $(pkg-config --cflags --libs ticktrail) -o app
    cmake -S . -B made -G Ninja -DCMAKE_PREFIX_PATH="$PWD/usr" && cmake --build made)sh");
  EXPECT_EQ(zone_count(recorded("-- ./app"), "helper"), 2);
  EXPECT_EQ(zone_count(recorded("-- made/app"), "work"), 2);
}

}  // namespace
}  // namespace ticktrail::test
