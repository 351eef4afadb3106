// Each fault, and a near twin that does not have it.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "analyze/scenarios.h"

namespace ticktrail::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;
using enum Kind;
using TaskState::kBlocked, TaskState::kSleeping;

/// Each finding that is not a symptom of another, as "kind@microseconds text".
std::vector<std::string> findings_of(const std::function<void(Script&)>& write) {
  Script script;
  write(script);
  const Shell shell;
  save(script, shell.path("run.trail"));
  const nlohmann::json report = shell.report("run.trail");
  std::vector<std::string> lines;
  for (const nlohmann::json& finding : report["findings"]) {
    if (!finding["symptom_of"].is_null()) continue;
    lines.push_back(fmt::format("{}@{} {}", finding["kind"].get<std::string>(),
                                finding["at_ns"].get<Nanos>() / kUs,
                                finding["text"].get<std::string>()));
  }
  return lines;
}

std::vector<std::string> findings_of(const Motor& motor) {
  return findings_of([&](Script& script) { motor.write(script); });
}

auto only(const char* start, const char* evidence) {
  return ElementsAre(AllOf(StartsWith(start), HasSubstr(evidence)));
}

TEST(Findings, PriorityInversionWhicheverWayPrioritiesCount) {
  for (const auto& priorities :
       {std::array<std::int64_t, 3>{1, 2, 3}, {120, 50, 10}, {kUnstated, kUnstated, kUnstated}}) {
    EXPECT_THAT(findings_of(Motor{.priorities = priorities}),
                only("priority_inversion@40072 motor", "held by logger. For 493 us of that"));
  }
  EXPECT_THAT(findings_of(Motor{.contended = 0}), IsEmpty());
}

TEST(Findings, WaitingForALockIsNoInversionByItself) {
  const auto contention = [](const char* meanwhile) {
    return findings_of([&](Script& script) {
      for (std::int64_t priority = 1; const char* name : {"low", "middle", "high", "top"}) {
        script.catalog.task(script.task(name)).priority = priority++;
      }
      script.run("low").lock(kLockTake, "bus").at(10).run("high").lock(kLockWait, "bus");
      script.run("low", kBlocked).at(20).run(meanwhile).at(900).run("low", kSleeping);
      script.at(910).lock(kLockGive, "bus").wake("high").run("high").lock(kLockTake, "bus");
    });
  };
  EXPECT_THAT(contention("middle"), only("priority_inversion", "middle (priority 2)"));
  EXPECT_THAT(contention("low"), IsEmpty());
  EXPECT_THAT(contention("top"), IsEmpty());
}

TEST(Findings, InversionThroughAChainOfLocks) {
  const auto findings = findings_of([](Script& script) {
    for (std::int64_t priority = 1; const char* name : {"low", "link", "middle", "high"}) {
      script.catalog.task(script.task(name)).priority = priority++;
    }
    script.run("low").lock(kLockTake, "flash").run("link").lock(kLockTake, "bus");
    script.lock(kLockWait, "flash").run("low", kBlocked).run("middle").run("high");
    script.lock(kLockWait, "bus").run("middle", kBlocked).at(900).run("low", kSleeping);
  });
  EXPECT_THAT(findings, only("priority_inversion@0 high", "bus, whose holder waited for low"));
}

TEST(Findings, InversionOnASemaphoreThatServesAsALock) {
  const auto given_by = [](const char* giver) {
    return findings_of([&](Script& script) {
      for (std::int64_t priority = 0; const char* name : {"low", "mid", "high"})
        script.catalog.task(script.task(name)).priority = ++priority;
      const ObjectId bus = script.object("bus", ObjectKind::kSemaphore);
      script.run("high").run("mid", kSleeping).run("low", kSleeping).add(kReceive, bus, 0, 0);
      script.run(giver).add(kSend, bus, 0, 1).run("low", kSleeping);
      script.at(kMs).add(kReceive, bus, 0, 0).wake("high").run("high");
      script.add(kBlock, bus, flavor_of(kBlocked)).run("low", kBlocked).wake("mid").run("mid");
      script.at(3 * kMs).run("low", kSleeping).add(kSend, bus, 0, 1).wake("high").run("high");
    });
  };
  EXPECT_THAT(given_by("low"), only("priority_inversion@1000", "mid (priority 2) kept low"));
  EXPECT_THAT(given_by("driver"), IsEmpty());
}

TEST(Findings, Deadlock) {
  const auto crossing = [](bool both_ways) {
    return findings_of([&](Script& script) {
      script.run("a").lock(kLockTake, "spi").at(1 * kUs).run("b").lock(kLockTake, "i2c");
      script.lock(kLockWait, "spi").run("a", kBlocked).at(5 * kUs);
      if (both_ways) script.lock(kLockWait, "i2c");
      script.run("idle", kBlocked).at(90 * kUs).add(kProgress, kNone);
    });
  };
  EXPECT_THAT(crossing(true),
              only("deadlock@5", "a waited for i2c, which b held; b waited for spi, which a held"));
  EXPECT_THAT(crossing(false), IsEmpty());
}

TEST(Findings, Starvation) {
  const auto waiting = [](const char* on_core, Nanos length, bool runs) {
    return findings_of([&](Script& script) {
      script.run(on_core).at(100 * kMs).wake("ui").at(100 * kMs + length);
      if (runs) script.run("ui", kSleeping);
      script.at(1000 * kMs).add(kProgress, kNone);
    });
  };
  EXPECT_THAT(waiting("hog", 600 * kMs, true), only("starvation@100000 ui", "hog had the core"));
  EXPECT_THAT(waiting("hog", 0, false), only("starvation@100000 ui", "900 ms and never"));
  EXPECT_THAT(waiting("hog", 30 * kMs, true), IsEmpty());
  EXPECT_THAT(waiting("idle", 600 * kMs, true), IsEmpty());
}

TEST(Findings, InterruptStorm) {
  const auto burst = [](Nanos every, Nanos start, Nanos end) {
    return findings_of([&](Script& script) {
      script.run("main");
      for (int count = 0; count < 640; ++count)
        interrupt(script, "gpio", start + count * every, 4 * kUs);
      script.at(end).add(kProgress, kNone);
    });
  };
  EXPECT_THAT(burst(5 * kUs, 10 * kMs, 100 * kMs),
              only("interrupt_storm@10000", "gpio came 640 times"));
  EXPECT_THAT(burst(87 * kUs, 10 * kMs, 100 * kMs), IsEmpty());
  // A control loop that lives in its handler.
  EXPECT_THAT(burst(6 * kUs, 0, 3840 * kUs), IsEmpty());
}

TEST(Findings, MissedBeat) {
  enum Twist : std::uint8_t { kSteady, kSkip, kSkipInGap, kBursts };
  const auto beating = [](bool task, Twist twist) {
    return findings_of([&](Script& script) {
      script.run("idle");
      for (Nanos beat = 1; beat <= 200; ++beat) {
        if (beat == 90 && twist == kSkipInGap)
          script.add(kGap, kNone, flavor_of(GapCause::kPaused), 0);
        if ((beat == 90 && twist != kSteady) || (twist == kBursts && beat % 50 >= 25)) continue;
        const Nanos time = beat * kMs + beat * 7 % 5 * 10 * kUs;
        if (task) script.at(time).wake("adc").run("adc").at(time + kUs).run("idle", kSleeping);
        if (!task) interrupt(script, "adc", time, kUs);
      }
    });
  };
  for (const bool task : {true, false}) {
    // Four steps in five are 50 us and the other is 0, for a jitter of 44.7 us.
    EXPECT_THAT(beating(task, kSkip), only("missed_beat@900", "every 1.00 ms, give or take 44."));
    for (const Twist twist : {kSteady, kSkipInGap, kBursts}) {
      EXPECT_THAT(beating(task, twist), IsEmpty()) << twist;
    }
  }
}

TEST(Findings, ALateWakeIsTheFaultOfWhoeverKeptTheCore) {
  // `sensor` is woken 900 us late once. `logger` is busy from before it is due until `busy_until`.
  const auto with_logger = [](Nanos busy_until) {
    return findings_of([&](Script& script) {
      script.run("idle");
      for (Nanos beat = 1; beat <= 200; ++beat) {
        const Nanos due = beat * 2 * kMs;
        const Nanos woken = due + (beat == 90 ? 900 * kUs : 0);
        if (beat == 90) {
          script.at(due - 500 * kUs).wake("logger").run("logger");
          if (due + busy_until < woken) script.at(due + busy_until).run("idle", kSleeping);
        }
        script.at(woken).wake("sensor").run("sensor").at(woken + 20 * kUs).run("idle", kSleeping);
      }
    });
  };
  for (const Nanos busy_until : {700 * kUs, 900 * kUs}) {
    EXPECT_THAT(
        with_logger(busy_until),
        only("missed_beat@180000", "woken 900 us late. logger had the core when it was due"));
  }
  EXPECT_THAT(with_logger(-100 * kUs), IsEmpty());
}

TEST(Findings, APeriodicTaskThatGetsStuck) {
  const auto ending_on = [](const char* last) {
    return findings_of([&](Script& script) {
      for (Nanos beat = 0; beat <= 30; ++beat) {
        script.at(beat * kMs).wake("comms").run("comms").at(beat * kMs + 20 * kUs);
        script.add(kBlock, script.object(beat < 30 ? "work" : last, ObjectKind::kQueue),
                   flavor_of(kBlocked));
        script.run("idle", kBlocked);
      }
      script.at(90 * kMs).add(kProgress, kNone);
    });
  };
  EXPECT_THAT(ending_on("reply"),
              only("missed_beat@30020", "never again. comms waited 60.0 ms for reply"));
  EXPECT_THAT(ending_on("work"), IsEmpty());
}

TEST(Findings, MaskingLeadsItsSymptoms) {
  const auto findings = findings_of([](Script& script) {
    script.run("logger").run("idle", kSleeping);
    for (Nanos beat = 1; beat <= 200; ++beat) {
      if (beat == 91 || beat == 92) continue;
      const Nanos entry = beat * kMs + (beat == 90 ? 2500 * kUs : 0);
      script.at(beat * kMs - 100 * kUs).wake("logger").run("logger");
      script.at(entry).begin("TIMER0", SpanKind::kInterrupt).wake("control");
      script.at(entry + kUs).end("TIMER0", SpanKind::kInterrupt).run("control", kSleeping);
      script.at(entry + 30 * kUs).run("idle", kSleeping);
    }
  });
  EXPECT_THAT(findings, only("late_interrupt@90000", "logger had the core"));
}

TEST(Findings, AnInterruptThatIsLateWhileTasksComeAndGoWasNotMasked) {
  const auto findings = findings_of([](Script& script) {
    script.run("main");
    for (Nanos beat = 1; beat <= 200; ++beat) {
      if (beat == 90)
        script.at(beat * kMs + 100 * kUs)
            .run("a")
            .at(beat * kMs + 200 * kUs)
            .run("main", kSleeping);
      interrupt(script, "EXTI", beat * kMs + (beat == 90 ? 400 * kUs : 0), kUs);
    }
  });
  EXPECT_THAT(findings, IsEmpty());
}

TEST(Findings, ABacklogComesAfterWhatLetItGrow) {
  const auto findings = findings_of([](Script& script) {
    const ObjectId queue = script.object("samples", ObjectKind::kQueue);
    for (Nanos beat = 1; beat <= 200; ++beat) {
      const Nanos backlog = beat == 90 ? 5 : 1;
      script.at(beat * kMs).wake("control").run("control");
      for (Nanos taken = 1; taken <= backlog; ++taken) {
        script.add(kReceive, queue, 0, backlog - taken).at(beat * kMs + taken * 150 * kUs);
      }
      script.add(kBlock, queue, flavor_of(kBlocked)).run("logger", kBlocked).begin("save");
      script.at(beat * kMs + (beat == 30 ? 400 : backlog * 150 + 20) * kUs).end("save");
    }
  });
  EXPECT_THAT(findings, ElementsAre(HasSubstr("save took"), HasSubstr("a backlog of 5 messages")));
}

TEST(Findings, ATickThatStopsWhileIdleMissesNothing) {
  const auto ticking = [](const char* in_the_pause) {
    return findings_of([&](Script& script) {
      script.run("main");
      for (Nanos tick = 1; tick <= 200; tick += tick == 90 ? 5 : 1) {
        interrupt(script, "SysTick", tick * kMs, kUs).run(tick == 90 ? in_the_pause : "main");
      }
    });
  };
  EXPECT_THAT(ticking("main"), only("missed_beat@91000", "5.00 ms passed"));
  EXPECT_THAT(ticking("idle"), IsEmpty());
}

TEST(Findings, AHolderThatHasInheritedIsNotInverted) {
  const auto contention = [](bool inherits, bool in_interrupt) {
    return findings_of([&](Script& script) {
      for (std::int64_t priority = 1; const char* name : {"low", "middle", "high"}) {
        script.catalog.task(script.task(name)).priority = priority++;
      }
      script.run("low").lock(kLockTake, "bus").at(10).run("high").lock(kLockWait, "bus");
      if (inherits) script.add(kPriority, script.task("low"), 0, 3);
      script.run("low", kBlocked).run("middle", kSleeping).at(20).wake("low");
      if (in_interrupt) interrupt(script, "uart", 20, 870);
      script.at(900)
          .run("low", kSleeping)
          .lock(kLockGive, "bus")
          .wake("high")
          .run("high")
          .lock(kLockTake, "bus");
    });
  };
  EXPECT_THAT(contention(false, false), only("priority_inversion", "middle"));
  EXPECT_THAT(contention(true, false), IsEmpty());
  EXPECT_THAT(contention(false, true), IsEmpty());
}

TEST(Findings, AWaitForOnesOwnLockThatEndsInAGapIsNoDeadlock) {
  const auto findings = [](const char* next) {
    return findings_of([&](Script& script) {
      script.run("a").lock(kLockTake, "bus").lock(kLockWait, "bus").run("b", kBlocked);
      script.at(kMs).begin("work").at(9 * kMs).gap(3).run(next).at(20 * kMs).begin("work");
    });
  };
  EXPECT_THAT(findings("a"), ElementsAre(StartsWith("gap")));
  EXPECT_THAT(findings("b"), ElementsAre(StartsWith("deadlock"), StartsWith("gap")));
}

TEST(Findings, AGapBlamesABusyTaskOnlyIfItKeptTheSenderWaiting) {
  const auto findings = [](TaskState sender) {
    return findings_of([&](Script& script) {
      script.catalog.task(script.task("idle")).idle = true;
      script.run("idle").at(kMs).run("ticktrail").at(2 * kMs).run("display", sender);
      script.at(8 * kMs).begin("draw").at(9 * kMs).gap(3).run("idle");
    });
  };
  EXPECT_THAT(findings(TaskState::kPreempted), only("gap", "the task ticktrail a higher priority"));
  EXPECT_THAT(findings(kBlocked), ElementsAre(testing::EndsWith("or a faster link.")));
}

TEST(Findings, AGapInSysTickNamesWhoHadTheCore) {
  EXPECT_THAT(findings_of([](Script& script) {
                script.run("display").begin("frame").at(kMs).begin("draw").at(2 * kMs);
                script.add(kGap, kNone, flavor_of(GapCause::kClockStopped), 0);
                script.batch.attach("tick_waited", std::int64_t{1});
                script.run("display");
              }),
              only("late_interrupt@1000", "display (in draw) had the core"));
}

TEST(Findings, AskingForOnesOwnLockIsADeadlockOnlyWithNoTimeout) {
  const auto retaking = [](int timeouts, Nanos last_wait) {
    return findings_of([&](Script& script) {
      script.run("a").lock(kLockTake, "bus");
      for (Nanos round = 1; round <= timeouts; ++round) {
        script.lock(kLockWait, "bus")
            .run("idle", kBlocked)
            .at(round * kMs)
            .run("a")
            .lock(kLockAbandon, "bus");
      }
      script.lock(kLockWait, "bus")
          .run("idle", kBlocked)
          .at(timeouts * kMs + last_wait)
          .add(kProgress, kNone);
    });
  };
  EXPECT_THAT(retaking(3, kMs / 2), IsEmpty());
  EXPECT_THAT(retaking(3, 40 * kMs), only("deadlock@3000", "a waited for bus, which a held"));
  EXPECT_THAT(retaking(0, kMs), only("deadlock@0", "Nothing had moved"));
}

TEST(Findings, HousekeepingDoesNotStarve) {
  EXPECT_THAT(
      findings_of([](Script& script) {
        script.run("hog").wake("idle").wake("kworker/0:1").at(900 * kMs).add(kProgress, kNone);
      }),
      IsEmpty());
}

TEST(Findings, LateInterrupt) {
  enum Twist : std::uint8_t { kMasked, kOtherHandler, kNewPhase, kAlwaysLoose };
  const auto timer = [](Twist twist, const char* clock = "") {
    return findings_of([&](Script& script) {
      script.catalog.clock = clock;
      script.run("idle");
      for (Nanos beat = 1; beat <= 200; ++beat) {
        const bool is_late = twist == kNewPhase ? beat >= 90 : beat == 90 || beat == 150;
        const Nanos late = twist == kAlwaysLoose ? beat * beat % 17 * 5 * kUs
                           : is_late             ? 400 * kUs - beat / 150
                                                 : 0;
        const bool masks = is_late && twist == kMasked;
        if (masks) script.at(beat * kMs - 50 * kUs).run("logger").begin("erase");
        if (is_late && twist == kOtherHandler) interrupt(script, "usb", beat * kMs - kUs, late);
        interrupt(script, "TIMER0", beat * kMs + late, kUs);
        if (masks) script.end("erase").run("idle", kSleeping);
      }
    });
  };
  EXPECT_THAT(timer(kMasked),
              only("late_interrupt@90000",
                   "400 us late. This is the worst of 2 times. logger (in erase) had the core"));
  EXPECT_THAT(timer(kMasked, "SysTick"), only("late_interrupt@90000", "at least 400 us late"));
  EXPECT_THAT(timer(kOtherHandler), only("late_interrupt@90000", "wait for interrupt usb"));
  EXPECT_THAT(timer(kNewPhase), IsEmpty());
  EXPECT_THAT(timer(kAlwaysLoose), IsEmpty());
}

TEST(Findings, Outlier) {
  const auto taking = [](SpanKind kind, const std::function<Nanos(Nanos)>& micros) {
    return findings_of([&](Script& script) {
      script.run("main");
      for (Nanos round = 1; round <= 200; ++round) {
        script.at(round * 10 * kMs)
            .begin("work", kind)
            .at(round * 10 * kMs + micros(round) * kUs)
            .end("work", kind);
      }
    });
  };
  for (const SpanKind kind : {SpanKind::kZone, SpanKind::kInterrupt}) {
    EXPECT_THAT(taking(kind, [](Nanos round) { return round % 70 == 0 ? 300 : 20 + round % 5; }),
                only("outlier@700000", "work took 300 us"));
    EXPECT_THAT(taking(kind, [](Nanos round) { return 20 + round * 37 % 200 * 4; }), IsEmpty());
    EXPECT_THAT(taking(kind, [](Nanos round) { return round % 8 == 0 ? 300 : 20; }), IsEmpty());
    EXPECT_THAT(taking(kind, [](Nanos round) { return round == 70 ? 9 : 1; }), IsEmpty());
  }
  EXPECT_THAT(taking(SpanKind::kSyscall, [](Nanos round) { return round == 70 ? 900 : 20; }),
              IsEmpty());
}

TEST(Findings, ATasksLastRunIsNoOutlier) {
  const auto ending_in = [](TaskState last) {
    return findings_of([&](Script& script) {
      script.run("worker").run("idle", kSleeping);
      for (Nanos round = 1; round <= 50; ++round) {
        script.at(round * kMs).wake("worker").run("worker");
        script.at(round * kMs + (round < 50 ? 30 : 5000) * kUs)
            .run("idle", round < 50 ? kSleeping : last);
      }
    });
  };
  EXPECT_THAT(ending_in(kSleeping), only("outlier@50000", "worker ran for 5.00 ms"));
  EXPECT_THAT(ending_in(TaskState::kDead), IsEmpty());
}

TEST(Findings, AWideSpreadDoesNotExcuseARealTimeThreadsWait) {
  const auto at_priority = [](std::int64_t priority) {
    return findings_of([&](Script& script) {
      script.catalog.task(script.task("swapper/0")).idle = true;
      script.catalog.task(script.task("servo")).priority = priority;
      script.run("servo").run("swapper/0", kSleeping);
      for (Nanos round = 1; round <= 200; ++round) {
        const Nanos wait = round == 70 ? 2000 : round % 8 == 0 ? 4 * round : 50;
        script.at(round * 5 * kMs).wake("servo").at(round * 5 * kMs + wait * kUs).run("servo");
        script.at(round * 5 * kMs + (wait + 20) * kUs).run("swapper/0", kSleeping);
      }
    });
  };
  EXPECT_THAT(at_priority(9), only("outlier@350000", "real-time thread servo waited 2.00 ms"));
  EXPECT_THAT(at_priority(120), IsEmpty());
}

TEST(Findings, AZoneThatHangsIsAnOutlier) {
  const auto ending_after = [](Nanos length) {
    return findings_of([&](Script& script) {
      script.run("main");
      for (Nanos round = 0; round < 30; ++round)
        script.at(round * kMs).begin("read").at(round * kMs + 90 * kUs).end("read");
      script.at(30 * kMs).begin("read").at(30 * kMs + length).add(kProgress, kNone);
    });
  };
  EXPECT_THAT(ending_after(40 * kMs), only("outlier@30000 read", "had not ended"));
  EXPECT_THAT(ending_after(80 * kUs), IsEmpty());
}

TEST(Findings, FullQueue) {
  const auto filling = [](ObjectKind kind, std::int64_t capacity, std::int64_t sends) {
    return findings_of([&](Script& script) {
      const ObjectId queue = script.object("rx", kind);
      script.catalog.object(queue).capacity = capacity;
      script.run("a");
      for (std::int64_t sent = 1; sent <= sends; ++sent) {
        script.at(sent * kUs).add(kSend, queue, sent > capacity ? 1 : 0, std::min(sent, capacity));
      }
    });
  };
  EXPECT_THAT(filling(ObjectKind::kQueue, 4, 6), only("queue_full@4 rx", "2 of 6 sends failed"));
  EXPECT_THAT(filling(ObjectKind::kQueue, 4, 4), only("queue_full@4 rx", "No send failed"));
  EXPECT_THAT(filling(ObjectKind::kQueue, 4, 3), IsEmpty());
  EXPECT_THAT(filling(ObjectKind::kQueue, 1, 1), IsEmpty());
  EXPECT_THAT(filling(ObjectKind::kSemaphore, 4, 6), IsEmpty());
}

TEST(Findings, LowStack) {
  const auto leaving = [](std::int64_t bytes) {
    return findings_of([&](Script& script) {
      script.run("net").at(3 * kUs).add(kStackHeadroom, script.task("net"), 0, bytes);
    });
  };
  EXPECT_THAT(leaving(24), only("stack_low@3 net", "24 bytes"));
  EXPECT_THAT(leaving(200), IsEmpty());
}

TEST(Findings, HeapThatOnlyGrows) {
  const auto keeping = [](const std::function<bool(int)>& kept) {
    return findings_of([&](Script& script) {
      script.run("net");
      for (int block = 1; block <= 100; ++block) {
        allocate(script.at(block * kMs), block, 48);
        if (!kept(block)) script.add(kFree, script.object("heap"), 0, block);
      }
    });
  };
  EXPECT_THAT(keeping([](int block) { return block % 5 == 0; }),
              only("heap_growth@5000", "960 bytes in 20 blocks"));
  EXPECT_THAT(keeping([](int block) { return block <= 20; }), IsEmpty());
  EXPECT_THAT(keeping([](int block) { return block > 80; }), IsEmpty());
}

TEST(Findings, LossIsAFindingAndAPauseIsNot) {
  const auto gap = [](GapCause cause) {
    return findings_of([&](Script& script) {
      script.at(2 * kUs).run("a").at(9 * kUs).add(kGap, kNone, flavor_of(cause), 0);
    });
  };
  EXPECT_THAT(gap(GapCause::kDamaged), only("gap@0", "an unknown number of events"));
  EXPECT_THAT(gap(GapCause::kPaused), IsEmpty());
}

TEST(Findings, TheGravestComesFirst) {
  const auto findings = findings_of([](Script& script) {
    script.run("a").gap(3).run("a");
    allocate(script, 0, 4096);
    for (const auto& [name, bytes] : {std::pair("a", 40), std::pair("b", 8)}) {
      script.add(kStackHeadroom, script.task(name), 0, bytes);
    }
  });
  EXPECT_THAT(findings, ElementsAre(StartsWith("stack_low@0 b"), StartsWith("stack_low@0 a"),
                                    StartsWith("allocation_failed"), StartsWith("gap")));
}

}  // namespace
}  // namespace ticktrail::test
