// Chrome JSON, FXT and Perfetto.
#include <fmt/format.h>

#include "foreign.h"
#include "support/foreign_files.h"

namespace ticktrail::test {
namespace {

using namespace std::string_literals;
using ChromeJson = ForeignTrace;
using Fxt = ForeignTrace;
using Perfetto = ForeignTrace;

const std::string kEvents = R"([
{"ph":"X","name":"inner","pid":1,"tid":2,"ts":1700000000000000.001,"dur":2},
{"ph":"X","name":"outer","pid":1,"tid":2,"ts":1700000000000000.001,"dur":1e1,"args":{"a":[{"b":1}]}},
{"ph":"E","pid":3,"tid":2,"ts":"1700000000000007"},
{"ph":"B","name":"other","pid":3,"tid":2,"ts":1700000000000004},
{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"motor"}},
)";

TEST_F(ChromeJson, NestsEventsThatComeInAnyOrder) {
  read(kEvents);
  EXPECT_THAT(rows("zones", {"total_ns", "self_ns"}),
              UnorderedElementsAre("outer 10000 8000", "inner 2000 2000", "other 3000 3000"));
  EXPECT_EQ(row(report["tasks"], "motor")["id"], 2);
  EXPECT_THAT(text(), HasSubstr("a[0].b=1"));
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(ChromeJson, ReadsAlikeHoweverItWasSaved) {
  read(kEvents + "{}]");
  const nlohmann::json clean = report;
  for (const std::string& saved :
       {"\xef\xbb\xbf" + kEvents, "[INFO] My trace\r\n\r\n" + kEvents, kEvents.substr(1),
        R"({"meta":{"x":[1]},"traceEvents":)" + kEvents + R"(],"displayTimeUnit":"ns"})"}) {
    read(saved);
    EXPECT_EQ(report, clean) << saved;
  }
}

TEST_F(ChromeJson, KeepsTheWholeEventsOfAFileCutAnywhere) {
  const std::string last = R"({"ph":"i","name":"\u00e9","ts":-1.5e1,"args":{"on":true}})";
  for (std::size_t size = 1; size < last.size(); size += 3) {
    read(kEvents + last.substr(0, size));
    EXPECT_EQ(report["events"], 6);
    EXPECT_THAT(warnings, HasSubstr("line 7"));
  }
}

TEST_F(ChromeJson, AnObjectThatDoesNotEndIsCutShort) {
  for (const char* ending : {"", "{}", "{}]", R"({}],"systemTraceEvents":"# tracer: nop\n)"}) {
    read(R"({"traceEvents":)" + kEvents + ending);
    EXPECT_EQ(report["events"], 6);
    EXPECT_EQ(report["complete"], false) << ending;
  }
}

TEST_F(ChromeJson, SaysWhereItIsWrong) {
  EXPECT_THAT(refusal(kEvents + R"({"ph" 1}, {}])"), HasSubstr("line 7"));
  EXPECT_THAT(refusal(R"({"traceEvents":[]})"), HasSubstr("no events"));
  EXPECT_THAT(refusal(kEvents + std::string(1000, '[')), HasSubstr("limit"));
  read(kEvents + R"({"ph":"B","name":"timeless"}])");
  EXPECT_THAT(warnings, HasSubstr("line 7"));
}

TEST_F(ChromeJson, AnEndClosesABeginAndNotACompleteEvent) {
  read(R"([{"ph":"X","name":"x","ts":-5,"dur":9},{"ph":"B","name":"b","ts":-5},{"ph":"E","ts":-2},
           {"ph":"b","name":"io","id":"0x1","ts":0},{"ph":"b","name":"io","id":2,"ts":1},
           {"ph":"e","id":1,"ts":2},{"ph":"e","name":"io","id":2,"ts":7},
           {"ph":"X","name":"unfinished","ts":8}])");
  EXPECT_THAT(zones(), UnorderedElementsAre("x 1 9000", "b 1 3000", "io 2 8000"));
}

TEST_F(ChromeJson, KeepsCountersApart) {
  read(R"([{"ph":"C","name":"heap","pid":1,"ts":0,"args":{"bytes":5}},
           {"ph":"C","name":"heap","pid":2,"ts":0,"args":{"bytes":"6"}},
           {"ph":"C","name":"pets","pid":1,"ts":0,"args":{"cats":1,"dogs":2.5}}])");
  EXPECT_THAT(rows("counters", {"max"}),
              UnorderedElementsAre("heap 5", "heap #2 6", "pets cats 1", "pets dogs 2.5"));
}

TEST_F(ChromeJson, JoinsTheKernelsEventsToItsThreads) {
  constexpr auto kSwitch =
      R"(x-{0} [000] d..2 0.0000{2}: sched_switch: prev_comm=t{0} prev_pid={0} prev_prio=1 )"
      R"(prev_state=S ==> next_comm=t{1} next_pid={1} next_prio=1\n)";
  read(R"({"traceEvents":[{"ph":"X","name":"job","pid":1,"tid":2,"ts":11,"dur":30}],)"
       R"("systemTraceEvents":"# tracer: nop\n)" +
       fmt::format(kSwitch, 3, 2, 10) + fmt::format(kSwitch, 2, 3, 20) +
       fmt::format(kSwitch, 3, 2, 40) + fmt::format(kSwitch, 2, 3, 50) + "\"}");
  EXPECT_EQ(row(report["tasks"], "t2")["run_ns"], 20000);
  EXPECT_EQ(row(report["zones"], "job")["cpu_ns"], 10000);
}

const std::string kFxtStart = kFxtMagic + fxt_record(1, 0, fxt_words({1'000'000})) +
                              fxt_record(3, 1, fxt_words({5, 6})) + fxt_string(1, "step");

TEST_F(Fxt, ReadsEventsAndScheduling) {
  const auto switch_at = [](std::uint64_t time, std::uint64_t from, std::uint64_t to) {
    return fxt_record(8, 3 << 20 | std::uint64_t{1} << 44, fxt_words({time, from, to}));
  };
  const std::string minus_four = fxt_record(1, std::uint64_t{0xfffffffc} << 16);
  read(kFxtStart + fxt_event(4, 1, 1, 12, fxt_words({20})) + switch_at(10, 0, 6) +
       switch_at(14, 6, 0) + switch_at(19, 0, 6) + switch_at(30, 6, 0) +
       fxt_event(1, 1, 1, 13, minus_four + fxt_words({0}), 1) +
       fxt_record(7, 2 | 0x8005 << 8, fxt_words({6}) + fxt_text("motor")) +
       fxt_record(9, 5 | 1 << 16, fxt_words({21}) + fxt_text("hello")));
  EXPECT_THAT(rows("zones", {"total_ns", "cpu_ns"}), ElementsAre("step 8000 3000"));
  EXPECT_THAT(rows("tasks", {"run_ns", "blocked_ns"}), ElementsAre("motor 15000 5000"));
  EXPECT_THAT(rows("counters", {"min"}), ElementsAre("step -4"));
  EXPECT_THAT(text(), HasSubstr("hello"));
}

TEST_F(Fxt, EachProviderHasItsOwnTables) {
  const auto provider = [](std::uint64_t id) { return fxt_record(0, 2 | id << 4); };
  read(kFxtMagic + provider(1) + kFxtStart + provider(2) + fxt_record(1, 0, fxt_words({1000})) +
       fxt_record(3, 1, fxt_words({7, 8})) + fxt_string(1, "slow") +
       fxt_event(4, 1, 1, 0, fxt_words({2})) + provider(1) + fxt_event(4, 1, 1, 0, fxt_words({2})));
  EXPECT_THAT(zones(), UnorderedElementsAre("slow 1 2000000", "step 1 2000"));
}

TEST_F(Fxt, CountsWhatIsLostOrDamaged) {
  const std::string whole = fxt_event(4, 1, 1, 20, fxt_words({21}));
  read(kFxtStart + fxt_event(2, 1, 1, 1) + fxt_record(0, 3) + fxt_event(3, 1, 1, 9) +
       fxt_event(0, 1, 99, 10) + whole + whole.substr(0, 20));
  EXPECT_THAT(zones(), ElementsAre("step 1 1000"));
  EXPECT_EQ(report["damaged_bytes"], 16 + 20);
  EXPECT_THAT(warnings, HasSubstr("buffer filled up"));
}

TEST_F(Fxt, ComputesNothingAcrossADamagedEvent) {
  read(kFxtStart + fxt_event(2, 1, 1, 1) + fxt_event(3, 1, 99, 2) + fxt_event(2, 1, 99, 8) +
       fxt_event(3, 1, 1, 9) + fxt_event(4, 1, 1, 20, fxt_words({21})));
  EXPECT_THAT(zones(), ElementsAre("step 1 1000"));
}

std::string packet(const std::string& fields, std::uint64_t sequence = 1) {
  return field(1, fields + field(10, sequence));
}
std::string slice(std::uint64_t time, std::uint64_t type, const std::string& more = {}) {
  return field(8, time) + field(11, field(9, type) + more);
}
std::string thread_track(std::uint64_t uuid, std::uint64_t tid, const std::string& name) {
  return packet(field(60, field(1, uuid) + field(4, field(1, 1) + field(2, tid) + field(5, name))));
}

TEST_F(Perfetto, FollowsInternedNamesAndClocks) {
  const auto clock = [](std::uint64_t id, std::uint64_t time, const std::string& more = {}) {
    return field(1, field(1, id) + field(2, time) + more);
  };
  const auto start = [&](const std::string& name) {
    return packet(field(13, 1) + field(59, field(58, 64) + field(11, field(11, 7))) +
                  field(12, field(2, field(1, 1) + field(2, name))) +
                  field(6, clock(3, 1000) + clock(64, 50, field(3, 1) + field(4, 1000))));
  };
  read(packet(field(6, clock(6, 9000) + clock(3, 1000))) + start("first") +
       packet(slice(2, 1, field(10, 1))) + packet(slice(3, 2)) + start("second") +
       packet(slice(10, 1, field(10, 1))) + packet(slice(19'500, 2) + field(58, 6)) +
       thread_track(7, 2, "motor"));
  EXPECT_THAT(zones(), UnorderedElementsAre("first 1 3000", "second 1 500"));
  EXPECT_EQ(row(report["tasks"], "motor")["id"], 2);
  EXPECT_THAT(warnings, IsEmpty());
}

TEST_F(Perfetto, ComputesNothingAcrossDroppedPackets) {
  const std::string begin = field(11, 7) + field(23, "step"s);
  read(thread_track(7, 2, "motor") + packet(field(13, 1) + field(42, 1)) +
       packet(slice(0, 1, begin)) + packet(slice(5, 1, begin) + field(42, 1) + field(13, 2)) +
       packet(slice(9, 2, field(11, 7))) + packet(slice(10, 1, begin)) +
       packet(slice(13, 2, field(11, 7))) + "\x0a\x20\x08");
  EXPECT_THAT(zones(), ElementsAre("step 1 3"));
  EXPECT_THAT(warnings, HasSubstr("dropped packets"));
  EXPECT_EQ(report["damaged_bytes"], 3);
}

TEST_F(Perfetto, ComputesNothingAcrossADamagedPacket) {
  const std::string begin = field(11, 7) + field(23, "step"s);
  read(thread_track(7, 2, "motor") + packet(slice(0, 1, begin)) +
       packet(slice(3, 2, field(11, 7))) + packet(slice(5, 1, begin)) + field(1, "\x5a\x20\x08"s) +
       packet(slice(99, 2, field(11, 7))));
  EXPECT_THAT(zones(), ElementsAre("step 1 3"));
  EXPECT_EQ(report["damaged_bytes"], 3);
}

TEST_F(Perfetto, UnpacksPacketsAndCountsThoseCutShort) {
  const std::string step =
      packet(slice(0, 1, field(11, 7) + field(23, "step"s))) + packet(slice(3, 2, field(11, 7)));
  // More than the first buffer holds.
  shell.write("packets", packet(field(900, std::string(3 << 20, 'x'))) + step);
  for (const auto& [id, packer] : {std::pair(50U, "gzip"), std::pair(133U, "zstd")}) {
    const std::string packed = shell.output_of(packer + " -c packets"s);
    read(thread_track(7, 2, "motor") + field(1, field(id, packed)));
    EXPECT_THAT(zones(), ElementsAre("step 1 3")) << packer;
    EXPECT_EQ(report["damaged_bytes"], 0) << packer;

    const std::string cut = field(id, packed.substr(0, packed.size() - 1));
    read(thread_track(7, 2, "motor") + step + field(1, cut));
    EXPECT_THAT(zones(), ElementsAre("step 1 3")) << packer;
    EXPECT_EQ(report["damaged_bytes"], cut.size()) << packer;
  }
}

TEST_F(Perfetto, ReadsPlainAndCompactSchedulingAlike) {
  const auto event = [](std::uint64_t time, std::uint64_t pid, std::uint64_t id,
                        const std::string& body) {
    return field(2, field(1, time) + field(2, pid) + field(id, body));
  };
  const auto plain = [&](std::uint64_t time, std::uint64_t from, std::uint64_t state,
                         std::uint64_t to) {
    return event(time, from, 4,
                 field(2, from) + field(4, state) + field(5, "motor"s) + field(6, to));
  };
  const std::string others = field(1, 0) + event(110, 2, 3, field(2, "B|1|step\n"s)) +
                             event(112, 2, 36, field(1, 9) + field(2, "uart"s)) +
                             event(115, 2, 37, field(1, 9)) + event(190, 2, 3, field(2, "E|1\n"s));
  const std::string bundles[] = {
      plain(100, 0, 0, 2) + plain(130, 2, 2, 0) + event(150, 0, 20, field(2, 2)) +
          plain(160, 0, 0, 2) + plain(200, 2, 1, 0),
      field(4, field(5, "motor"s) + field(1, varints({100, 30, 30, 40})) +
                   field(2, varints({0, 2, 0, 1})) + field(3, varints({2, 0, 2, 0})) +
                   field(7, varints({150})) + field(8, varints({2})))};
  for (const std::string& bundle : bundles) {
    read(packet(field(1, bundle + others)));
    const nlohmann::json& motor = row(report["tasks"], "motor");
    EXPECT_EQ(motor["run_ns"], 70);
    EXPECT_EQ(motor["blocked_ns"], 20);
    EXPECT_EQ(motor["max_latency_ns"], 10);
    EXPECT_EQ(report["context_switches"], 4);
    EXPECT_THAT(rows("zones", {"total_ns", "cpu_ns"}), ElementsAre("step 80 47"));
    EXPECT_THAT(rows("irqs", {"total_ns"}), ElementsAre("uart 3"));
  }
}

TEST_F(Perfetto, NamesTheKernelsEventsAndTheirFields) {
  const auto event = [](std::uint64_t id, const std::string& body) {
    return field(2, field(1, 10) + field(2, 2) + field(id, body));
  };
  read(packet(field(1, event(58, field(1, 7) + field(2, 8)) + event(9999, field(1, 3)))));
  EXPECT_THAT(text(), testing::ContainsRegex("workqueue_execute_start +work=7 function=8"));
  EXPECT_THAT(text(), testing::ContainsRegex("ftrace event 9999 +field 1=3"));
}

TEST_F(Perfetto, NamesAFunctionInAFieldFromTheInternedSymbols) {
  const std::string symbols = field(12, field(26, field(1, 8) + field(2, "flush"s)));
  const std::string queued = field(1, 10) + field(2, 2) + field(59, field(1, 7) + field(2, 8));
  read(packet(symbols + field(1, field(2, queued))));
  EXPECT_THAT(text(), HasSubstr("work=7 function=flush"));
}

TEST_F(Perfetto, FrequencyAndIdleStayKernelEventsInFtraceFormats) {
  const auto event = [](std::uint64_t id, std::uint64_t state) {
    return field(2, field(1, 10) + field(2, 2) + field(id, field(1, state) + field(2, 1)));
  };
  read(packet(field(1, event(11, 600'000) + event(13, 0xffffffff))));
  const std::string lines = shell.output_of(
      "ticktrail convert trace -o trace.dat && ticktrail convert trace.dat --to systrace -o -");
  EXPECT_THAT(lines, HasSubstr("cpu_frequency: state=600000 cpu_id=1\n"));
  EXPECT_THAT(lines, HasSubstr("cpu_idle: state=4294967295 cpu_id=1\n"));
  EXPECT_THAT(shell.output_of("strings trace.dat"), Not(HasSubstr("C|")));
}

TEST_F(Perfetto, CountsTheKernelsLosses) {
  const auto marker = [](std::uint64_t time, const std::string& text,
                         const std::string& more = {}) {
    return packet(
        field(1, more + field(2, field(1, time) + field(2, 2) + field(3, field(2, text)))));
  };
  const auto statistics = [](std::uint64_t phase, std::uint64_t overrun) {
    return packet(field(34, field(1, phase) + field(2, field(3, overrun))));
  };
  read(statistics(1, 5) + marker(10, "B|1|step") + marker(20, "E|1", field(3, 1)) +
       statistics(2, 47));
  EXPECT_EQ(report["lost_events"], 42);
  EXPECT_THAT(zones(), IsEmpty());
}

}  // namespace
}  // namespace ticktrail::test
