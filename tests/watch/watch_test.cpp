// What a watch stores of a stream, as the commands then show it.
#include "watch/watch.h"

#include <gmock/gmock.h>

#include "analyze/scenarios.h"

namespace ticktrail::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;

class Watching : public testing::Test {
 protected:
  /// Stores kept.trail, and gives its report.
  json watch(std::string_view budgets, Nanos keep, std::size_t batch_size = 50) {
    told.clear();
    std::string file;
    Watch watch([&](std::string_view bytes) { file += bytes; }, script.catalog,
                budgets.empty() ? Budgets() : parse_budgets(budgets, "b.toml"), keep,
                [&](const std::string& line) { told.push_back(line); });
    Batch batch;
    for (const Event& event : script.batch.events()) {
      batch.add(event, script.batch.details(event));
      if (batch.size() < batch_size && &event != &script.batch.events().back()) continue;
      watch.feed(batch);
      watch.flush();
      batch.clear();
    }
    watch.finish();
    summary = watch.summary();
    shell.write("kept.trail", file);
    shell.write("b.toml", budgets);
    return summary.back() == "Nothing was caught." ? json() : shell.report("kept.trail");
  }
  json explain() const {
    return json::parse(shell.output_of("ticktrail explain kept.trail --json"));
  }

  /// The fault comes at 400 ms and at 900 ms.
  void write_two_faults() {
    Motor{.cycles = 500, .contended = 400}.write(script);
    for (int cycle = 501; cycle <= 1200; ++cycle)
      Motor{.contended = 900}.write_cycle(script, cycle);
  }

  Script script;
  Shell shell;
  std::vector<std::string> told, summary;
};

TEST_F(Watching, StoresOnlyTheStretchesAroundABrokenLimit) {
  write_two_faults();
  for (const std::size_t batch_size : {1U, 50U, 100'000U}) {
    const json report = watch("[zone.control_step]\nmax = \"250us\"", 10 * kMs, batch_size);
    ASSERT_EQ(told.size(), 2);
    EXPECT_THAT(told[1], HasSubstr("zone.control_step max: 640 us (limit 250 us) at 900.642 ms"));
    ASSERT_EQ(report["snapshots"].size(), 2);
    expect_fields(report["snapshots"][1],
                  R"({"begin_ns": 890002000, "end_ns": 910102000, "trigger": "control_step"})");
    expect_fields(report["triggers"][0], R"({"name": "control_step", "at_ns": 400642000,
        "uptime_ns": null, "limit_ns": 250000, "elapsed_ns": 640000})");
    expect_fields(report, R"({"duration_ns": 40200000, "coverage": 1, "complete": true})");
    EXPECT_EQ(row(report["zones"], "control_step")["count"], 42);
    // Each snapshot begins inside the tick, with motor awake.
    EXPECT_EQ(row(report["tasks"], "motor")["run_ns"], 42 * 100 * kUs);
    EXPECT_EQ(report["cores"][0]["min_load"], report["cores"][0]["max_load"]);
  }
  expect_fields(explain(), R"({"kind": "missed_deadline", "subject": "control_step", "count": 2,
      "by": "ui", "duration_ns": 640000, "typical_ns": 100000})");
  EXPECT_THAT(shell.run("ticktrail check kept.trail --budgets b.toml").out,
              HasSubstr("0 passed, 1 failed"));
}

TEST_F(Watching, EachKindOfLimitFindsTheSameFault) {
  write_two_faults();
  for (const char* budgets :
       {"[lock.bus]\nmax_wait = \"100us\"", "[lock.bus]\nmax_hold = \"100us\"",
        "[task.motor]\nmax_response = \"200us\"", "[task.logger]\nmax_latency = \"200us\"",
        "[chain.\"SysTick,motor\"]\nmax = \"200us\"", "[irq.uart]\nmax = \"5us\""}) {
    SCOPED_TRACE(budgets);
    const json report = watch(budgets, 5 * kMs);
    EXPECT_EQ(report["snapshots"].size(), 2);
    EXPECT_EQ(report["triggers"].size(), 2);
    const json worst = explain();
    EXPECT_EQ(worst["kind"], "missed_deadline");
    EXPECT_EQ(worst["duration_ns"], report["triggers"][0]["elapsed_ns"]);
    EXPECT_THAT(worst["text"].get<std::string>(), testing::Not(HasSubstr("at least")));
  }
}

TEST_F(Watching, StretchesThatOverlapAreOneSnapshot) {
  write_two_faults();
  const json report = watch("[zone.control_step]\nmax = \"250us\"", 260 * kMs);
  EXPECT_EQ(report["snapshots"].size(), 1);
  EXPECT_EQ(report["snapshots"][0]["triggers"], 2);
}

TEST_F(Watching, AZoneThatNeverEndsIsCaught) {
  script.run("motor").at(1000 * kMs).begin("control_step");
  script.lock(Kind::kLockWait, "bus").run("idle", TaskState::kBlocked);
  for (int tick = 1001; tick < 3000; ++tick) interrupt(script, "SysTick", tick * kMs, kUs);
  const json report = watch("[zone.control_step]\nmax = \"1ms\"", 10 * kMs);
  ASSERT_EQ(report["triggers"].size(), 1);
  EXPECT_EQ(report["snapshots"][0]["begin_ns"], 990 * kMs);
  EXPECT_THAT(explain()["text"].get<std::string>(),
              testing::ContainsRegex("had not ended after .* waited .* for bus"));
}

TEST_F(Watching, ALevelBreaksItsLimitOnceUntilItComesBack) {
  const SiteId site = script.catalog.intern_site("volts");
  for (int sample = 0; const int volts : {5, 5, 2, 1, 2, 5, 5, 2, 5}) {
    script.at(sample++ * 1000 * kMs).add(Kind::kCounter, site, 0, volts);
  }
  const json report = watch("[counter.volts]\nmin = 3\n[counter.amps]\nmax = 1", kMs);
  EXPECT_EQ(report["triggers"].size(), 2);
  EXPECT_THAT(summary, Contains(HasSubstr("counter.amps max: never seen")));
}

TEST_F(Watching, ATriggerOfTheDeviceIsKeptWithNoBudgets) {
  Motor{.contended = 0}.write(script);
  script.add(Kind::kTrigger, script.catalog.intern_site("bad checksum"));
  const json report = watch("", 3 * kMs);
  EXPECT_THAT(told, testing::ElementsAre(HasSubstr("caught trigger bad checksum")));
  EXPECT_EQ(report["duration_ns"], 3 * kMs);
}

TEST_F(Watching, AnOverrunThatTheDeviceCatchesTooIsOneTrigger) {
  script.run("motor");
  // The device's trigger comes before the zone's end, with it, and not at all.
  for (Nanos begin = 0; const Nanos elapsed : {Nanos{kMs}, Nanos{2 * kMs}, Nanos{0}}) {
    begin += 3 * kMs;
    script.at(begin).begin("step").at(begin + elapsed);
    if (elapsed != 0) {
      script.add(Kind::kTrigger, script.catalog.intern_site("step"),
                 flavor_of(TriggerCause::kDeadline), 400 * kUs);
      script.batch.attach(kElapsedArgument, elapsed);
    }
    script.at(begin + 2 * kMs).end("step");
  }
  for (const std::size_t batch_size : {1U, 50U}) {
    EXPECT_EQ(watch("[zone.step]\nmax = \"1500us\"", kMs, batch_size)["trigger_count"], 3);
    EXPECT_THAT(summary, Contains(HasSubstr("broken 3 times")));
    EXPECT_EQ(explain()["count"], 3);
  }
}

TEST_F(Watching, LossBetweenSnapshotsIsNotHidden) {
  Motor{.cycles = 200, .contended = 0}.write(script);
  script.gap(7).add(Kind::kRunning, script.task("idle"));
  for (int cycle = 201; cycle <= 600; ++cycle) Motor{.contended = 500}.write_cycle(script, cycle);
  const json report = watch("[zone.control_step]\nmax = \"250us\"", 5 * kMs);
  EXPECT_EQ(report["notes"]["lost_while_watching"], 1);
  EXPECT_EQ(report["complete"], false);
}

TEST_F(Watching, ALimitIsNotCalledKeptInAGap) {
  Motor{.cycles = 20, .contended = 0}.write(script);
  script.gap(7);
  watch("[zone.control_step]\nmax = \"250us\"", kMs);
  EXPECT_THAT(summary, Contains("zone.control_step max: kept, unless it broke in 1 gap"));
}

TEST_F(Watching, AHistoryTooLongForMemoryIsShortenedAndSaysSo) {
  const SiteId site = script.catalog.intern_site("line");
  for (int line = 0; line < 400; ++line) {
    script.at(line).add(Kind::kLog, site).batch.attach_text(std::string(50'000, 'x'));
  }
  script.add(Kind::kTrigger, site);
  const json report = watch("", kMs);
  EXPECT_EQ(report["notes"]["history_shortened"], 1);
  EXPECT_THAT(report["log_lines"].get<int>(), testing::AllOf(testing::Gt(300), testing::Lt(400)));
}

}  // namespace
}  // namespace ticktrail::test
