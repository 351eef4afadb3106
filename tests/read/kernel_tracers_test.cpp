#include "foreign.h"

namespace ticktrail::test {
namespace {

using KernelTracers = ForeignTrace;

TEST_F(KernelTracers, AWakeupTracerGivesTheWaitThatItsHeaderStates) {
  const std::string header = "# tracer: wakeup_rt\n# latency: 45 us, #3/3, CPU#1 | (#P:2)\n";
  const std::string wake = "  <idle>-0   1dNh4.  1us :   0:120:R   + [001]   510: 19:R my servo\n";
  const std::string event =
      "  <idle>-0   1d..3.  42us : sched_switch: prev_comm=swapper/1 prev_pid=0 prev_prio=120 "
      "prev_state=R ==> next_comm=my servo next_pid=510 next_prio=19\n";
  const std::string end = "  <idle>-0   1d..3.  43us :   0:120:R ==> [001]   510: 19:R my servo\n";
  for (const std::string& text : {header + wake + end, header + wake + event + end}) {
    read(text);
    EXPECT_EQ(row(report["tasks"], "my servo")["max_latency_ns"], 45'000);
    EXPECT_EQ(report["context_switches"], 1);
    EXPECT_EQ(report["notes"], (nlohmann::json{{"worst_case_only", 1}}));
    EXPECT_TRUE(report["cores"][0]["load"].is_null());
  }
}

TEST_F(KernelTracers, ReadsAWakeupTracerThroughTraceCmd) {
  read(
      "<idle>-0 [000] 1.000000: wakeup:   0:120:0  ==+ 15:98:0 [000]\n"
      "<idle>-0 [000] 1.000042: context_switch:   0:120:0  ==> 15:98:0 [000]\n");
  EXPECT_EQ(row(report["tasks"], "pid 15")["max_latency_ns"], 42'000);
}

TEST_F(KernelTracers, AMaskedSectionIsAZoneEvenAcrossASwitch) {
  read(R"(# tracer: preemptirqsoff
# latency: 310 us, #3/3, CPU#0 | (M:preempt #P:1)
#  => started at: schedule
  logger-70   0d....    1us!: _raw_spin_lock_irq <-schedule
   other-71   0d..1.  309us : _raw_spin_unlock_irq <-finish_task_switch
   other-71   0d..1.  315us : <stack trace>
 => finish_task_switch
)");
  EXPECT_THAT(zones(), ElementsAre("preemptirqsoff 1 310000"));
  EXPECT_EQ(report["notes"], (nlohmann::json{{"worst_case_only", 1}}));
  EXPECT_TRUE(report["cores"][0]["load"].is_null());
}

TEST_F(KernelTracers, SamplesAreCountersInEachPrintedForm) {
  const std::vector<std::array<std::string, 4>> forms{
      {"#1     context    irq timer_latency      1200 ns",
       "#1 context thread timer_latency 87000 ns",
       "1000000        900  99.91000     410      3      0    1000     12      5",
       "#1     inner/outer(us):   12/14    ts:1.000000000 count:1"},
      {"timerlat: seq:1\tcontext:0\ttimer_latency:1200",
       "timerlat: seq:1\tcontext:1\ttimer_latency:87000",
       "osnoise: noise:900\tmax_sample:410\thw:3",
       "hwlat: cnt:1\tts:1.0\tinner:12\touter:14\tcount:1"},
      {"timerlat: seqnum=1 context=0 timer_latency=1200",
       "timerlat: seqnum=1 context=1 timer_latency=87000",
       "osnoise: noise=900 runtime=1000000 max_sample=410",
       "hwlat: duration=12 outer_duration=14"}};
  for (const auto& bodies : forms) {
    std::string text;
    for (const std::string& body : bodies) text += "sampler-9 [000] 1.000000: " + body + '\n';
    read(text);
    EXPECT_THAT(
        rows("counters", {"max"}),
        UnorderedElementsAre("timerlat_irq_ns 1200", "timerlat_thread_ns 87000",
                             "osnoise_total_ns 900000", "osnoise_max_ns 410000", "hwlat_ns 14000"));
  }
}

TEST_F(KernelTracers, ASampleThatCannotBeReadIsDamage) {
  const std::string head = "timerlat/0-300 [000] 1.000000: #1 context thread timer_latency ";
  read("# tracer: timerlat\n" + head + "15000 ns\n" + head + "87000");
  EXPECT_FALSE(report["complete"]);
}

TEST_F(KernelTracers, WorkItemsAndTimersAreZones) {
  read(
      R"(kworker/0:1-7 [000] ..... 1.000000: workqueue_execute_start: work struct 00ab: function flush
kworker/0:1-7 [000] d.h.. 1.000010: local_timer_entry: vector=236
kworker/0:1-7 [000] d.h.. 1.000011: hrtimer_expire_entry: hrtimer=00cd function=tick now=5
kworker/0:1-7 [000] d.h.. 1.000013: hrtimer_expire_exit: hrtimer=00cd
kworker/0:1-7 [000] d.h.. 1.000014: hrtimer_expire_entry: hrtimer=00cd now=5 function=tick/0x0
kworker/0:1-7 [000] d.h.. 1.000019: hrtimer_expire_exit: hrtimer=00cd
kworker/0:1-7 [000] d.h.. 1.000020: local_timer_exit: vector=236
kworker/0:1-7 [000] ..s.. 1.000030: timer_expire_entry: timer=00ef function=timeout now=4
kworker/0:1-7 [000] ..s.. 1.000034: timer_expire_exit: timer=00ef
kworker/0:1-7 [000] ..... 1.000100: workqueue_execute_end: work struct 00ab
)");
  EXPECT_THAT(zones(), UnorderedElementsAre("flush 1 100000", "tick 2 7000", "timeout 1 4000"));
  EXPECT_THAT(report["notes"], IsEmpty());
  shell.output_of("ticktrail convert trace -o copy.trail");
  EXPECT_EQ(shell.report("copy.trail"), report);
}

TEST_F(KernelTracers, ReadsAGraphThatIsRawOrHasNoHeader) {
  for (const char* text :
       {"a-9 [000] 12.000010: funcgraph_entry: func=outer depth=0\n"
        "a-9 [000] 12.000012: funcgraph_entry: func=inner depth=1\n"
        "a-9 [000] 12.000015: funcgraph_exit: func=inner depth=1 overrun=0 calltime=0x0 "
        "rettime=bb8\n"
        "a-9 [000] 12.000020: funcgraph_exit: func=outer depth=0 overrun=0\n",
        "              |  outer() {\n  3.000 us    |    inner();\n+ 10.000 us   |  }\n",
        "1) | outer() {\n1) 3.000 us | inner();\n1) + 10.000 us | }\n"}) {
    read(text);
    EXPECT_THAT(zones(), UnorderedElementsAre("outer 1 10000", "inner 1 3000")) << text;
  }
}

TEST_F(KernelTracers, ReadsPerfScript) {
  read(R"(  swapper     0 [000]   500.000100:  sched:sched_waking: comm=a [1] b pid=510 prio=19
	ffffffff810c5a1e try_to_wake_up+0x1e ([kernel.kallsyms])

  swapper     0 [000]   500.000130:  sched:sched_switch: swapper/0:0 [120] R ==> a [1] b:510 [19]
  a [1] b 509/510 [000] 500.000200:     250000 cpu-clock:pppH:  55d0 main+0x10 (/bin/a)
      :-1    -1 [000]   500.000330000: 1 sched:sched_switch: a [1] b:510 [19] X ==> swapper/0:0 [120]
  swapper     0 [000]   500.000400: PERF_RECORD_LOST lost 7
)");
  EXPECT_EQ(row(report["tasks"], "a [1] b")["run_ns"], 200'000);
  EXPECT_EQ(row(report["tasks"], "a [1] b")["max_latency_ns"], 30'000);
  EXPECT_EQ(report["lost_events"], 7);
  EXPECT_THAT(report["notes"], IsEmpty());
  EXPECT_THAT(text(), HasSubstr("try_to_wake_up"));
}

}  // namespace
}  // namespace ticktrail::test
