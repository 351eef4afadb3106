#include <fmt/format.h>

#include "analyze/commands.h"
#include "model/notes.h"

namespace ticktrail::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using enum Kind;

TEST_F(Commands, CheckTakesUnitsAsPeopleTypeThem) {
  for (const std::string limit : {"250us", "250 \u00b5s", "250\u03bcs", "0.25ms", "250 US"}) {
    const std::string budgets = "\xef\xbb\xbf[Zone.control_step]\r\nMax = \"" + limit + "\"\r\n";
    EXPECT_EQ(check("good.trail", budgets).status, 0) << limit;
    const Outcome broken = check("bad.trail", budgets);
    EXPECT_EQ(broken.status, 1);
    EXPECT_THAT(broken.out, AllOf(HasSubstr("FAIL zone.control_step max: 640 us (limit 250 us)"),
                                  HasSubstr("40.002 ms"), HasSubstr("which logger held")));
  }
}

TEST_F(Commands, FailedSendsOfQueuesWithOneNameAddUp) {
  Script script;
  script.run("producer");
  for (int each = 0; each < 2; ++each) {
    script.add(kSend, script.catalog.add_object({.name = "rx", .kind = ObjectKind::kQueue}), 1);
  }
  save(script, shell.path("own.trail"));
  EXPECT_THAT(check("own.trail", "queue.rx.max_failed_sends = 1").out, HasSubstr("2 (limit 1)"));
}

TEST_F(Commands, DoctorTellsOfDroppedEventsThatWereNotCounted) {
  Script script;
  script.run("producer").at(kMs).gap(0).run("consumer");
  save(script, shell.path("own.trail"));
  const Outcome outcome = shell.run("ticktrail doctor own.trail");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("does not say how many"));
}

TEST_F(Commands, EachKindOfBudgetPassesAtItsLimitAndFailsBeyond) {
  Script script;
  Motor().write(script);
  const ObjectId queue = script.object("rx", ObjectKind::kQueue);
  script.add(kSend, queue, 0, 5).add(kStackHeadroom, script.task("ui"), 0, 300);
  script.add(kCounter, script.catalog.intern_site("mv"), 0, -7);
  allocate(script, 8, 100);
  const SiteId flow = script.catalog.intern_site("sample");
  script.at(101 * kMs).add(kFlow, flow, flavor_of(FlowPhase::kBegin), 1);
  script.at(101 * kMs + 30).add(kFlow, flow, flavor_of(FlowPhase::kEnd), 1);
  save(script, shell.path("own.trail"));
  for (const auto& [key, kept, broken] :
       {std::tuple("zone.control_step.max", "'640us'", "'639999ns'"),
        {"zone.control_step.p50", "'101us'", "'99us'"},
        {"zone.control_step.min_count", "100", "101"},
        {"irq.uart.max", "'7us'", "'6us'"},
        {"chain.'SysTick,motor'.max", "'642us'", "'641us'"},
        {"chain.'SysTick,motor'.min_count", "100", "101"},
        {"flow.sample.max", "'30ns'", "'29ns'"},
        {"task.motor.max_response", "'642us'", "'641us'"},
        {"task.motor.max_latency", "'2us'", "'1us'"},
        {"task.motor.max_cpu", "'10%'", "'9.9 %'"},
        {"task.ui.min_stack", "300", "301"},
        {"lock.bus.max_wait", "'540us'", "0"},
        {"lock.bus.max_hold", "'662us'", "'661us'"},
        {"queue.rx.max_level", "5", "4"},
        {"heap.heap.max_bytes", "100", "99"},
        {"counter.mv.min", "-7", "-6.5"},
        {"core.0.max_load", "'11%'", "'10%'"},
        {"findings.priority_inversion", "1", "0"},
        {"findings.any", "1", "0"}}) {
    EXPECT_EQ(check("own.trail", std::string(key) + " = " + kept).status, 0) << key;
    EXPECT_EQ(check("own.trail", std::string(key) + " = " + broken).status, 1) << key;
  }
}

TEST_F(Commands, CheckNeverPassesBySeeingNothing) {
  EXPECT_THAT(check("good.trail", "zone.control.max = '1s'").out,
              AllOf(HasSubstr("FAIL"), HasSubstr(R"(the nearest are "control_step")")));
  EXPECT_EQ(check("good.trail", "task.ui.max_latency = '1s'").status, 1);
  EXPECT_EQ(check("good.trail", "zone.filter.max = '900000 instr'").status, 1);
  EXPECT_EQ(check("good.trail", "[zone.control]\nmax = '1s'\noptional = true").status, 0);

  Script script;
  script.run("a").begin("z").at(10).end("z").at(20).gap(3).run("a").begin("z").at(90).wake("b");
  save(script, shell.path("own.trail"));
  const std::string budget = "zone.z.max = '70ns'\n";
  EXPECT_THAT(check("own.trail", budget).out, HasSubstr("FAIL trace complete: 3 lost events"));
  EXPECT_EQ(check("own.trail", budget + "trace.allow_loss = true").status, 0);
  EXPECT_EQ(check("own.trail", budget + "trace.max_lost_events = 3").status, 0);
  EXPECT_EQ(check("own.trail", budget + "trace.max_lost_events = 2").status, 1);
  EXPECT_THAT(check("own.trail", "zone.z.max = '69ns'").out, HasSubstr("max: at least 70 ns"));
}

TEST_F(Commands, AMistakeInTheBudgetsNamesItsLine) {
  for (const auto& [budgets, message] :
       {std::pair("[zone.a]\n\nmaxx = '1s'", "b.toml:3: \"maxx\""),
        {"[zone.a]\nmax = '250 uss'", "b.toml:2: max needs a time"},
        {"[zone.a]\nmax = 250", "b.toml:2: max needs a time"},
        {"[zone.a]\nmax = '-1s'", "b.toml:2: max needs a time"},
        {"[zone.a]\nmax = 250us", "need quotes"},
        {"[task.a]\nmax_cpu = 0.3", "b.toml:2: max_cpu needs"},
        {"\n[zones.a]\nmax = '1s'", "b.toml:2: \"zones\""},
        {"[zone.a.b]\nmax = '1s'", "[zone.\"a.b\"]"},
        {"[zone.a]", "b.toml:1: [zone.a] sets no limit"},
        {"[findings]\ndeadlock = true", "b.toml:2: deadlock needs"},
        {"[findings]\nany = 0\naccept = 'deadlock:a'", "b.toml:3: accept needs a list"},
        {"[findings]\nany = 0\naccept = ['dedlock:a']", "b.toml:3: \"dedlock\" is not a kind"},
        {"# nothing", "sets no limits"}}) {
    const Outcome outcome = check("good.trail", budgets);
    EXPECT_EQ(outcome.status, 2) << budgets;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Commands, AFirstBudgetFileCatchesTheRegression) {
  Script script;
  Motor{.contended = 0}.write(script);
  script.begin("a \"b\".\xff\n").end("a \"b\".\xff\n").gap(2);
  save(script, shell.path("own.trail"));
  for (const std::string name : {"own", "good"}) {
    const std::string command = fmt::format("ticktrail check {0}.trail --budgets {0}.toml", name);
    shell.output_of(fmt::format("{0} --init && {0}", command));
    EXPECT_EQ(shell.run(command + " --init").status, 2);
  }
  EXPECT_EQ(check("bad.trail", shell.read("good.toml"), "--junit out.xml").status, 1);
  EXPECT_EQ(shell.output_of(R"(xmllint --xpath 'count(//failure) = //testsuite/@failures and
      contains(//testcase[@classname="zone.control_step"][@name="max"], "which logger held")' out.xml)"),
            "true\n");
}

TEST_F(Commands, CheckFailsATraceThatEndedBadly) {
  const std::string budget = "zone.filter.max = '1s'\n";
  for (const NoteKind note : {NoteKind::kCutShort, NoteKind::kSourceBroke, NoteKind::kBadEvent}) {
    Script script;
    Motor().write(script);
    script.catalog.note(note, "it went wrong");
    const std::string trace = saved(script);
    EXPECT_THAT(check(trace, budget).out, HasSubstr("FAIL trace complete"));
    EXPECT_EQ(check(trace, budget + "trace.min_coverage = '50%'").status, 1);
    EXPECT_EQ(check(trace, budget + "trace.max_lost_events = 1000").status, 1);
    EXPECT_EQ(check(trace, budget + "trace.allow_loss = true").status, 0);
    EXPECT_EQ(shell.report(trace)["complete"], false);
    shell.output_of(
        "rm -f new.toml; c='ticktrail check own.trail --budgets new.toml'; $c --init && $c");
  }
}

TEST_F(Commands, ALimitOnGapsDoesNotAcceptWhatElseWasLeftOut) {
  for (const auto& [note, status] : {std::pair(NoteKind::kLostPackets, 0),
                                     {NoteKind::kFiltered, 1},
                                     {NoteKind::kUnknownFrame, 1}}) {
    Script script;
    script.begin("z").at(100).end("z").at(110).gap(2);
    script.catalog.note(note, "it went wrong");
    EXPECT_EQ(check(saved(script), "trace.min_coverage = '50%'").status, status);
    EXPECT_EQ(check("own.trail", "trace.max_lost_events = 2").status, status);
  }
}

TEST_F(Commands, CheckFailsAWrongClockWhateverIsAllowed) {
  Script script;
  Motor().write(script);
  script.catalog.note(NoteKind::kClockWrong, "the clock runs at half speed");
  EXPECT_EQ(check(saved(script), "zone.filter.max = '1s'\ntrace.allow_loss = true").status, 1);
  EXPECT_EQ(shell.run("ticktrail diff own.trail own.trail --fail-above 9% --allow-loss").status, 1);
  EXPECT_THAT(shell.output_of("ticktrail report own.trail"), HasSubstr("is wrong: the clock runs"));
}

TEST_F(Commands, CheckFailsDoubtfulTime) {
  Script script;
  script.begin("z").at(10).end("z").begin("z").at(20).add(kGap, kNone,
                                                          flavor_of(GapCause::kClockStopped), 0);
  script.at(100).end("z");
  const std::string budget = "zone.z.max = '1s'\n";
  EXPECT_THAT(check(saved(script), budget).out, HasSubstr("1 stretch of doubtful time"));
  EXPECT_EQ(check("own.trail", budget + "trace.max_lost_events = 0").status, 1);
  EXPECT_EQ(check("own.trail", budget + "trace.min_coverage = '90%'").status, 0);
}

TEST_F(Commands, OnlyAllowLossAcceptsARingAndNothingAcceptsAGuessedPeak) {
  Script script;
  Motor().write(script);
  allocate(script, 8, 100);
  script.catalog.overwritten_events = 5;
  const std::string ring = saved(script);
  const std::string budget = "zone.filter.max = '1s'\n";
  EXPECT_THAT(check(ring, budget).out, HasSubstr("5 events that the ring overwrote"));
  EXPECT_EQ(check(ring, budget + "trace.max_lost_events = 0").status, 1);
  EXPECT_EQ(check(ring, budget + "trace.allow_loss = true").status, 0);
  EXPECT_THAT(check(ring, "heap.heap.max_bytes = 500\ntrace.allow_loss = true").out,
              HasSubstr("FAIL heap.heap max_bytes: at least 100 (limit 500), but"));
  shell.output_of("c='ticktrail check own.trail --budgets new.toml'; $c --init && $c");
}

TEST_F(Commands, AHungZoneBreaksItsLimits) {
  for (const bool restarts : {false, true}) {
    Script script;
    script.run("a").begin("z").at(100).end("z").begin("z");
    // More spans are open than a report lists.
    for (int depth = 0; depth < 1100 && !restarts; ++depth) script.begin("deep");
    script.at(10'000 * kMs + 100).add(kProgress, kNone);
    if (restarts) script.gap(1).run("a").begin("z").end("z");
    for (const std::string key : {"max", "p99", "mean"}) {
      const Outcome outcome =
          check(saved(script), "trace.allow_loss = true\nzone.z." + key + " = '1ms'");
      EXPECT_THAT(outcome.out, HasSubstr("FAIL zone.z " + key + ": at least"));
    }
  }
}

TEST_F(Commands, ALoadIsHeldToTheSafeEndOfItsRange) {
  Script script;
  script.run("a")
      .begin("z")
      .at(25)
      .end("z")
      .run("idle", TaskState::kSleeping)
      .at(100)
      .add(kProgress, kNone);
  script.at(200).gap(7);
  saved(script);
  for (const std::string key : {"task.a.max_cpu", "zone.z.max_cpu"}) {
    const std::string budget = "trace.allow_loss = true\n" + key;
    EXPECT_THAT(check("own.trail", budget + " = '62%'").out,
                HasSubstr("12.5% to 62.5% (limit 62.0%)"));
    EXPECT_EQ(check("own.trail", budget + " = '62%'").status, 1);
    EXPECT_EQ(check("own.trail", budget + " = '63%'").status, 0);
  }
}

TEST_F(Commands, AFilteredKernelTraceIsNotWhole) {
  std::string text = "# tracer: nop\n# entries-in-buffer/entries-written: 40/40   #P:1\n";
  const std::array<std::string, 4> names{"idle", "motor", "ui", "net"};
  for (std::size_t turn = 0; turn < 40; ++turn) {
    text += fmt::format(
        "{0}-{1} [000] d..2 1.{4:03}000: sched_switch: prev_comm={0} prev_pid={1} prev_prio=120 "
        "prev_state=S ==> next_comm={2} next_pid={3} next_prio=120\n",
        names[turn % 4], turn % 4, names[(turn + 1) % 4], (turn + 1) % 4, turn);
  }
  shell.write("whole.txt", text);
  shell.output_of("head -30 whole.txt > cut.txt; grep motor whole.txt > filtered.txt");
  for (const auto& [trace, status] :
       {std::pair("whole.txt", 0), {"cut.txt", 1}, {"filtered.txt", 1}}) {
    EXPECT_EQ(check(trace, "trace.min_coverage = '10%'").status, status) << trace;
  }
  const auto filtered = shell.report("filtered.txt");
  expect_fields(filtered["cores"][0],
                R"({"load": null, "min_load": 0, "max_load": 1, "coverage": null})");
  for (const char* trace : {"cut.txt", "filtered.txt"})
    expect_fields(shell.report(trace), R"({"coverage": null})");
}

TEST_F(Commands, ATaskMayHaveRunAllTheTimeBeforeItsCoresFirstSwitch) {
  const auto line = [](int cpu, const char* time, int from, int to) {
    return fmt::format(
        "t{2}-{2} [00{0}] d..2 {1}: sched_switch: prev_comm=t{2} prev_pid={2} prev_prio=120 "
        "prev_state=S ==> next_comm=t{3} next_pid={3} next_prio=120\n",
        cpu, time, from, to);
  };
  shell.write("late.txt", line(0, "1.000000", 1, 2) + line(1, "1.750000", 3, 0) +
                              line(2, "1.750000", 0, 4) + line(0, "2.000000", 2, 1));
  EXPECT_THAT(check("late.txt", "task.t3.max_cpu = '50%'").out,
              HasSubstr("FAIL task.t3 max_cpu: 0.0% to 75.0%"));
  EXPECT_EQ(check("late.txt", "core.1.max_load = '50%'").status, 1);
  EXPECT_EQ(check("late.txt", "core.2.max_load = '25%'\ntask.t4.max_cpu = '25%'").status, 0);
}

TEST_F(Commands, AFindingIsAcceptedByName) {
  const auto finding = shell.report("bad.trail")["findings"][0];
  const std::string name =
      finding["kind"].get<std::string>() + ":" + finding["subject"].get<std::string>();
  EXPECT_THAT(check("bad.trail", "findings.any = 0").out, HasSubstr(name + " at "));
  EXPECT_EQ(check("bad.trail", "[findings]\nany = 0\naccept = ['" + name + "']").status, 0);
  EXPECT_EQ(check("bad.trail", "[findings]\nany = 0\naccept = ['" + name + "2']").status, 1);
  shell.output_of("c='ticktrail check bad.trail --budgets new.toml'; $c --init && $c");
  EXPECT_THAT(shell.read("new.toml"), HasSubstr(name));
}

TEST_F(Commands, ALatencyNeedsWakeUps) {
  Script script;
  script.run("a").at(10).run("b").at(11).run("a", TaskState::kSleeping);
  script.at(20).run("b", TaskState::kSleeping).at(90).run("a", TaskState::kSleeping);
  EXPECT_EQ(check(saved(script), "task.a.max_latency = '1s'").status, 1);
  expect_fields(row(shell.report("own.trail")["tasks"], "a"),
                R"({"max_latency_ns": null, "p99_latency_ns": null, "ready_ns": null})");
}

}  // namespace
}  // namespace ticktrail::test
