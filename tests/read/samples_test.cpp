// The samples of other tools.
#include "foreign.h"
#include "support/foreign_files.h"

namespace ticktrail::test {
namespace {

using namespace std::string_literals;

class ForeignSamples : public ForeignTrace {
 protected:
  std::string folded() {
    return shell.output_of("ticktrail convert trace --to folded -o - | LC_ALL=C sort");
  }
};

TEST_F(ForeignSamples, ComeFromPerfScript) {
  read(R"(pool-1 14720  1457.411819:    1000000 cpu-clock:ppp:
	ffffffff823d4b00 memcpy+0x150 ([kernel.kallsyms])
  [kernel.kallsyms][ffffffff823d4b00]
	            6a00 Queue<int (*)()>::add(int) const+0x430
  add.h:176 (inlined)
	            6a00 main+0x430 (/opt/my app/a (deleted))
  main.c:12
	           27249 __libc_start_call_main+0x79 (/usr/lib/libc.so.6)

              dd 14801  1457.435663:    1000000 cpu-clock:ppp:
	           fd001 crc32+0x41 (/usr/bin/dd)
  crc.c:39
	            2438 [unknown] (/usr/bin/dd)

              dd 14801  1457.435664:    1000000 page-faults:
	           fd001 crc32+0x41 (/usr/bin/dd)

              dd 14801  1457.435665: PERF_RECORD_LOST lost 3
)");
  EXPECT_EQ(
      folded(),
      "dd;(unknown callers);[dd];crc32 1\n"
      "pool-1;__libc_start_call_main;main;Queue<int (*)()>::add(int) const;memcpy [kernel] 1\n");
  EXPECT_EQ(row(report["profile"], "crc32")["source"], "crc.c:39");
  EXPECT_THAT(report["cores"], IsEmpty());
  EXPECT_EQ(report["notes"], (nlohmann::json{{"lost_samples", 3}, {"other_samples", 1}}));
}

TEST_F(ForeignSamples, WithATinyPeriodCountOnlyAsTheyAddUp) {
  read(R"(app 10 1.000001:       1 cycles:  401000 start_up+0x1 (/app)
app 10 1.000002:       1 cycles:  401000 start_up+0x1 (/app)
app 10 1.000003:     230 cycles:  401000 start_up+0x1 (/app)
app 10 1.001000: 3000000 cycles:  402000 work+0x1 (/app)
app 10 1.002000: 2000000 cycles:  402000 work+0x1 (/app)
)");
  EXPECT_THAT(rows("profile", {"self_samples"}), ElementsAre("work 2"));
  EXPECT_EQ(report["notes"], (nlohmann::json{{"thinned_samples", 3}}));
}

TEST_F(ForeignSamples, OfBothKindsOfCoreAreOneProfile) {
  read(R"(  xz 7/8 [001] 5.000100: 1 cpu_core/cycles:P/:  55d0 crc32+0x10 (/bin/xz)
  xz 7/8 [002] 5.000200: 1 cpu_atom/cycles:P/:  55d4 crc32+0x14 (/bin/xz)
)");
  EXPECT_THAT(rows("profile", {"self_samples", "total_samples"}), ElementsAre("crc32 2 null"));
}

TEST_F(ForeignSamples, ComeFromPerfettosRecorder) {
  const auto packet = [](std::uint64_t sequence, const std::string& fields) {
    return field(1, field(10, sequence) + fields);
  };
  const auto entry = [](std::uint64_t table, std::uint64_t iid, const std::string& fields) {
    return field(table, field(1, iid) + fields);
  };
  const auto sample = [&](std::uint64_t sequence, std::uint64_t time, std::uint64_t stack) {
    return packet(sequence, field(8, time) + field(66, field(1, 2) + field(2, 10) + field(3, 11) +
                                                           field(4, stack) + field(5, 2)));
  };
  const std::string tables = field(
      12, entry(6, 1, field(2, 1) + field(3, 1)) + entry(6, 2, field(2, 2) + field(3, 1)) +
              entry(6, 3, field(3, 1)) + entry(6, 4, field(2, 3)) + entry(5, 1, field(2, "main"s)) +
              entry(5, 2, field(2, "_Z5crc32v"s)) + entry(5, 3, field(2, "ERROR MEMORY_INVALID"s)) +
              entry(17, 1, field(2, "lib"s)) + entry(17, 2, field(2, "libz.so"s)) +
              entry(19, 1, field(7, 1) + field(7, 2)) + entry(7, 1, field(2, 1) + field(2, 2)) +
              entry(7, 2, field(2, 4) + field(2, 3)));
  const auto start = [&](std::uint64_t sequence, std::uint64_t counter) {
    return packet(sequence,
                  field(13, 1) + field(59, field(12, field(1, field(4, counter)))) + tables);
  };
  read(start(1, 1) + start(2, 2) + sample(1, 200, 1) + sample(1, 100, 1) + sample(1, 300, 2) +
       sample(2, 400, 1) + packet(1, field(8, 500) + field(66, field(1, 2) + field(17, 7))) +
       packet(3, field(2, field(2, field(1, 11) + field(2, "worker"s) + field(3, 10)))));
  EXPECT_EQ(folded(), "worker;(unknown callers);[libz.so] 1\nworker;main;crc32() 2\n");
  EXPECT_EQ(report["notes"],
            (nlohmann::json{{"lost_samples", 7}, {"other_samples", 1}, {"unnamed_samples", 1}}));
}

}  // namespace
}  // namespace ticktrail::test
