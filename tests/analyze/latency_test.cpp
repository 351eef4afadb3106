// Chains, flows, async spans and responses: their figures, and how `explain` walks them.
#include <gmock/gmock.h>

#include "analyze/commands.h"

namespace ticktrail::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using enum Kind;
using TaskState::kBlocked, TaskState::kSleeping;

/// Each millisecond `adc` sends to `filter`, which sends to `control`. That takes 10, 50 and 70 us.
/// The flow `sample` and the async span `to_pwm` go from 2 us into the handler to control's end.
struct Pipeline {
  /// In this cycle `comms` keeps `control` from running for `stall`.
  Nanos stalled = 30;
  Nanos stall = 500 * kUs;
  /// In this cycle events are lost while `control` runs.
  Nanos lossy = 0;

  void write(Script& script) const {
    for (std::int64_t priority = 1; const char* name : {"control", "comms", "filter"}) {
      script.catalog.task(script.task(name)).priority = priority++;
    }
    script.run("control");
    wait(script, "ctl_q", "filter");
    wait(script, "adc_q", "idle");
    for (Nanos cycle = 1; cycle <= 60; ++cycle) {
      Nanos now = produce(script, cycle, "control", true);
      if (cycle == stalled) {
        script.run("comms").begin("crc");
        if (stall > kMs) produce(script, ++cycle, "comms", false);
        script.at(now += stall).end("crc").run("control", kSleeping);
      }
      if (cycle == lossy) script.gap(5).run("control");
      const bool has_backlog = cycle == stalled + 1 && stall > kMs;
      if (has_backlog) consume(script, cycle - 1, now += 70 * kUs, 1);
      consume(script, cycle, now + 70 * kUs, 0);
      wait(script, "ctl_q", "idle");
    }
  }

  static ObjectId queue(Script& script, const char* name) {
    return script.object(name, ObjectKind::kQueue);
  }
  static void wait(Script& script, const char* name, const char* next) {
    script.add(kBlock, queue(script, name), flavor_of(kBlocked)).run(next);
  }
  static void mark(Script& script, Nanos cycle, bool begins) {
    script.add(kFlow, script.catalog.intern_site("sample"),
               flavor_of(begins ? FlowPhase::kBegin : FlowPhase::kEnd), cycle);
    script.add(begins ? kBegin : kEnd, script.catalog.intern_site("to_pwm"),
               flavor_of(SpanKind::kAsync), cycle);
  }
  static Nanos produce(Script& script, Nanos cycle, const char* next, bool wakes) {
    const Nanos begin = cycle * kMs;
    mark(script.at(begin).begin("adc", SpanKind::kInterrupt).at(begin + 2 * kUs), cycle, true);
    script.at(begin + 10 * kUs).add(kSend, queue(script, "adc_q"), 0, 1).wake("filter");
    script.end("adc", SpanKind::kInterrupt)
        .run("filter")
        .add(kReceive, queue(script, "adc_q"), 0, 0);
    script.at(begin + 60 * kUs).add(kSend, queue(script, "ctl_q"), 0, wakes ? 1 : 2);
    if (wakes) script.wake("control");
    wait(script, "adc_q", next);
    return begin + 60 * kUs;
  }
  static void consume(Script& script, Nanos cycle, Nanos end, std::int64_t left) {
    mark(script.add(kReceive, queue(script, "ctl_q"), 0, left).at(end), cycle, false);
  }
};

class Latency : public Commands {
 protected:
  json report_of(const Pipeline& pipeline) const {
    Script script;
    pipeline.write(script);
    save(script, shell.path("run.trail"));
    return shell.report("run.trail");
  }
};

TEST_F(Latency, IsMeasuredWithNoAnnotation) {
  const json report = report_of({});
  ASSERT_EQ(report["chains"].size(), 1);
  expect_fields(report["chains"][0], R"({"from": "adc", "via": ["filter"], "to": "control",
      "count": 60, "max_ns": 630000, "max_at_ns": 30000000})");
  EXPECT_NEAR(report["chains"][0]["p50_ns"].get<double>(), 130'000, 1300);
  expect_fields(row(report["flows"], "sample"),
                R"({"count": 60, "min_ns": 128000, "max_ns": 628000})");
  expect_fields(row(report["tasks"], "control"), R"({"max_response_ns": 570000})");
  expect_fields(row(report["tasks"], "filter"), R"({"p50_response_ns": 50000})");
  expect_fields(row(report["tasks"], "idle"), R"({"max_response_ns": null})");
}

TEST_F(Latency, AMessageThatWaitsInAQueueKeepsItsOrigin) {
  const json report = report_of({.stall = 1200 * kUs});
  expect_fields(report["chains"][0], R"({"to": "control", "count": 60, "max_ns": 1330000})");
  expect_fields(json_of("explain run.trail --chain adc,control --nth 2"),
                R"({"begin_ns": 31000000, "duration_ns": 400000})");
}

TEST_F(Latency, NothingIsMeasuredAcrossAGap) {
  const json report = report_of({.lossy = 30});
  EXPECT_EQ(report["chains"][0]["max_ns"], 130'000);
  expect_fields(row(report["flows"], "sample"), R"({"count": 59, "max_ns": 128000})");
  expect_fields(row(report["tasks"], "control"), R"({"max_response_ns": 70000})");
}

TEST_F(Latency, ExplainWalksTheCriticalPath) {
  report_of({});
  for (const auto& [question, in_handler] : {std::pair("--chain adc,control", 10'000),
                                             {"--flow sample", 8000},
                                             {"--zone to_pwm", 8000}}) {
    const json worst = json_of(std::string("explain run.trail ") + question);
    expect_fields(
        worst["causes"][0],
        R"({"kind": "preempted", "by": "comms", "in": "crc", "task": "control", "ns": 500000})");
    ASSERT_EQ(worst["path"].size(), 3) << question;
    EXPECT_EQ(worst["path"][0]["ns"], in_handler);
    expect_fields(worst["path"][1], R"({"by": "filter", "ns": 50000, "typical_ns": 50000})");
    expect_fields(worst["path"][2], R"({"by": "control", "ns": 570000, "typical_ns": 70000})");
  }
  EXPECT_EQ(json_of("explain run.trail --response control")["duration_ns"], 570'000);
  EXPECT_THAT(shell.run("ticktrail explain run.trail --chain adc,contrl").err,
              HasSubstr(R"(the nearest are "adc,control")"));
}

TEST_F(Latency, AWaitForALockIsInsideAResponse) {
  const json report = shell.report("bad.trail");
  expect_fields(row(report["tasks"], "motor"), R"({"max_response_ns": 642000})");
  expect_fields(report["chains"][0],
                R"({"from": "SysTick", "via": [], "count": 100, "max_ns": 642000})");
}

TEST_F(Latency, AWakeUpThatIsPutOffStillCountsFromTheInterrupt) {
  Script script;
  const ObjectId queue = Pipeline::queue(script, "rx");
  Pipeline::wait(script.run("net"), "rx", "logger");
  script.at(10)
      .begin("uart", SpanKind::kInterrupt)
      .at(12)
      .add(kSend, queue, 0, 1)
      .end("uart", SpanKind::kInterrupt);
  script.at(500).wake("net").run("net").add(kReceive, queue, 0, 0).at(520);
  Pipeline::wait(script, "rx", "logger");
  const json chain = explain(script, "--chain uart,net");
  EXPECT_EQ(chain["duration_ns"], 510);
  EXPECT_THAT(chain["text"].get<std::string>(), HasSubstr("until woken by logger"));
}

TEST_F(Latency, AHandlerThatIsNotTracedStartsItsOwnChain) {
  Script script;
  const ObjectId queue = Pipeline::queue(script, "rx");
  Pipeline::wait(script.run("net"), "rx", "logger");
  script.at(12).add(kSend, queue, 0, 1);
  script.add(kReady, script.task("net"), 0, script.catalog.intern_site("uart"));
  script.at(20).run("net").add(kReceive, queue, 0, 0).at(50);
  Pipeline::wait(script, "rx", "logger");
  EXPECT_EQ(explain(script, "--chain uart,net")["duration_ns"], 38);
}

TEST_F(Latency, ASemaphoreThatServesAsALockDoesNotEndAResponse) {
  const auto response = [&](bool is_lock) {
    Script script;
    const ObjectId bus = script.object("bus", ObjectKind::kSemaphore);
    script.run("a").run("b", kSleeping);
    if (is_lock) script.add(kReceive, bus, 0, 0).add(kSend, bus, 0, 1).add(kReceive, bus, 0, 0);
    script.at(10).wake("a").run("a").at(20).add(kBlock, bus, flavor_of(kBlocked)).run("b");
    script.at(90)
        .add(kSend, bus, 0, 1)
        .wake("a")
        .run("a")
        .add(kReceive, bus, 0, 0)
        .at(95)
        .run("b", kSleeping);
    return explain(script, "--response a")["duration_ns"];
  };
  EXPECT_EQ(response(true), 85);
  EXPECT_EQ(response(false), 10);
}

TEST_F(Latency, ASpanThatAnInterruptEndsWaitedForIt) {
  Script script;
  const SiteId dma = script.catalog.intern_site("dma");
  script.run("a").add(kBegin, dma, flavor_of(SpanKind::kAsync), 1).at(10).run("b");
  script.at(90)
      .begin("done", SpanKind::kInterrupt)
      .at(95)
      .add(kEnd, dma, flavor_of(SpanKind::kAsync), 1);
  script.at(99).end("done", SpanKind::kInterrupt);
  expect_fields(explain(script, "--zone dma")["causes"][0],
                R"({"kind": "awaited", "by": "done", "ns": 90})");
}

TEST_F(Latency, SymptomsOfOneCauseAreToldTogether) {
  const json findings = report_of({.stall = 1200 * kUs})["findings"];
  ASSERT_GE(findings.size(), 3);
  for (const json& finding : findings) {
    EXPECT_EQ(finding["by"], "comms");
    EXPECT_EQ(finding["symptom_of"].is_null(), &finding == &findings[0]);
    const json explained =
        json::parse(shell.output_of(finding["explain"].get<std::string>() + " --json"));
    EXPECT_EQ(explained["text"], finding["text"]);
  }
  const json worst = json_of("explain run.trail");
  expect_fields(worst, R"({"kind": "outlier", "by": "comms", "count": 2})");
  EXPECT_EQ(worst["symptoms"].size(), findings.size() - 1);
  expect_fields(json_of("explain good.trail"), R"({"kind": null})");
}

TEST_F(Latency, AMomentAloneIsEnough) {
  report_of({});
  const json moment = json_of("explain run.trail --at 30.3ms");
  expect_fields(moment["running"][0], R"({"name": "comms", "in": "crc"})");
  expect_fields(moment, R"({"name": "adc,control", "duration_ns": 630000})");
  expect_fields(json_of("explain run.trail --at 20.5ms")["running"][0], R"({"name": "idle"})");
  EXPECT_THAT(shell.run("ticktrail explain run.trail --at 9s").err, HasSubstr("the trace lasts"));
}

}  // namespace
}  // namespace ticktrail::test
