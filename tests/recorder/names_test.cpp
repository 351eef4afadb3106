// A name goes to its own lifetime, or to none.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "recorder/rig.h"

namespace ticktrail::test {
namespace {

TEST(Names, AnAddressUsedAgainIsAnotherTask) {
  for (const bool dumped : {false, true}) {
    start(4096, TICKTRAIL_RING);
    ticktrail_task_created(handle(1), "old", 1);
    for (int count = 0; count < 1000; ++count) run_for(1, 10);
    ticktrail_deleted(handle(1));
    run_for(0, 5);
    ticktrail_task_created(handle(1), "new", 1);
    ticktrail_named(handle(1), "renamed at some length");
    run_for(1, 77);
    run_for(0, 0);
    const auto tasks = report_of(dumped ? dump() : finish())["tasks"];
    EXPECT_GT(row(tasks, "old")["run_ns"], 1000);
    EXPECT_EQ(row(tasks, "renamed at some length")["run_ns"], 77);
  }
}

TEST(Names, OneGivenAfterADeathIsNotTheDeads) {
  start(4096);
  ticktrail_task_created(handle(1), "worker", 1);
  run_for(1, 10);
  run_for(0, 10);
  ticktrail_deleted(handle(1));
  ticktrail_named(handle(1), "spi");
  ticktrail_lock_taken(handle(1));
  ticktrail_lock_given(handle(1));
  const auto report = report_of(finish());
  EXPECT_EQ(row(report["tasks"], "worker")["run_ns"], 10);
  EXPECT_EQ(row(report["locks"], "spi")["acquired"], 1);
}

TEST(Names, OneThatMadeRoomIsNotReplacedByAnOlderOne) {
  start(2048, TICKTRAIL_RING);
  ticktrail_task_created(handle(1), "init", 1);
  ticktrail_deleted(handle(1));
  ticktrail_task_created(handle(1), "downloader", 1);
  for (int count = 0; count < 1000; ++count) run_for(count % 2, 10);
  ticktrail_deleted(handle(1));
  for (std::uintptr_t queue = 2; queue < 28; ++queue)
    ticktrail_created(TICKTRAIL_QUEUE, handle(queue), "some_queue", 1);
  EXPECT_GT(row(report_of(finish())["tasks"], "task 0x1000")["run_ns"], 0);
}

TEST(Names, FromBeforeTheStartAreKeptAsFarAsTheyFit) {
  for (std::uintptr_t task = 1; task <= 13; ++task)
    ticktrail_task_created(handle(task), ("task " + std::to_string(task % 10)).c_str(), 1);
  start(1024);
  run_for(8, 10);
  const auto report = report_of(finish());
  EXPECT_EQ(row(report["tasks"], "task 8")["run_ns"], 10);
  EXPECT_EQ(report["notes"]["names_lost"], 2);
}

TEST(Names, TasksComeBeforeAllOtherObjects) {
  for (const ticktrail_mode mode : {TICKTRAIL_STREAM, TICKTRAIL_RING}) {
    start(8192, mode);
    std::string link;
    for (std::uintptr_t object = 100; object < 400; ++object) {
      ticktrail_created(TICKTRAIL_TIMER, handle(object), object % 2 == 0 ? "a timer" : nullptr, 0);
      link += drain();
    }
    for (std::uintptr_t task = 1; task <= 85; ++task)
      ticktrail_task_created(handle(task), ("worker " + std::to_string(task)).c_str(), 1);
    for (std::uintptr_t task = 1; task <= 86; ++task) run_for(task % 86, 10);
    const auto tasks = report_of(mode == TICKTRAIL_RING ? dump() : link + finish())["tasks"];
    for (int task = 1; task <= 85; ++task)
      EXPECT_EQ(row(tasks, "worker " + std::to_string(task))["run_ns"], 10);
  }
}

TEST(Names, ShortLivedTasksOfAnyLengthReuseTheRoomOfTheDead) {
  start(2048);
  std::mt19937 random(1);
  std::string link;
  std::vector<std::string> names;
  for (std::uintptr_t job = 0; job < 300; ++job) {
    // Objects that find no room must not cost a task its name.
    ticktrail_created(TICKTRAIL_QUEUE, handle(1000 + job), nullptr, 1);
    names.push_back(std::to_string(job) + std::string(random() % 45, 'x'));
    ticktrail_task_created(handle(1 + job % 3), names.back().c_str(), 1);
    run_for(1 + job % 3, 10);
    run_for(0, kGigahertz / 5);
    ticktrail_deleted(handle(1 + job % 3));
    link += drain();
  }
  const auto report = report_of(link + finish());
  for (const std::string& name : names) EXPECT_EQ(row(report["tasks"], name)["run_ns"], 10);
  EXPECT_FALSE(report["notes"].contains("names_lost"));
}

TEST(Names, TakeRoomFromARingOnlyAsTheyNeedIt) {
  // At each place in the ring, the table grows over blocks that are open, sealed and unused.
  for (int before = 0; before < 500; before += 23) {
    start(4096, TICKTRAIL_RING);
    for (int count = 0; count < before; ++count) TRAIL_COUNTER("value", ++test_clock);
    for (std::uintptr_t task = 1; task <= 40; ++task)
      ticktrail_task_created(handle(task), ("worker " + std::to_string(task)).c_str(), 1);
    for (std::uintptr_t task = 1; task <= 41; ++task) run_for(task % 41, 10);
    const auto report = report_of(dump());
    EXPECT_EQ(report["events"].get<int>() + report["overwritten_events"].get<int>() +
                  report["lost_events"].get<int>(),
              before + 81);
    EXPECT_EQ(report["damaged_bytes"], 0);
    for (int task = 1; task <= 40; ++task)
      EXPECT_EQ(row(report["tasks"], "worker " + std::to_string(task))["run_ns"], 10);
    header().names(1).used = 0;
  }
}

TEST(Names, NeverCrowdEventsOffASlowLink) {
  start(8192);
  std::string link;
  std::string bytes(4, '\0');
  for (std::uintptr_t round = 0; round < 50'000; ++round) {
    if (round < 200) ticktrail_task_created(handle(round + 1), "a long name", 1);
    if (round % 100 == 0) ticktrail_named(handle(1), round % 200 == 0 ? "one" : "other");
    for (std::uintptr_t task = 1; task <= 8; ++task) run_for(task, 100'000);
    link.append(bytes, 0, ticktrail_read(bytes.data(), bytes.size()));
  }
  std::size_t name_bytes = 0;
  for (std::string_view rest = link; !rest.empty();) {
    const recorder::Scan scan = recorder::scan_frame(rest, true);
    if (!scan.frame.bytes.empty() && scan.frame.type() == wire::kNamesFrame)
      name_bytes += scan.frame.bytes.size();
    rest.remove_prefix(scan.size());
  }
  EXPECT_LT(name_bytes, link.size() / 8);
}

TEST(Names, ThatComeFasterThanTheLinkLeaveRoomForEvents) {
  for (const ticktrail_mode mode : {TICKTRAIL_STREAM, TICKTRAIL_RING}) {
    start(32768, mode);
    for (int count = 0; count < 500; ++count) TRAIL_COUNTER("value", ++test_clock);
    if (mode == TICKTRAIL_RING) ticktrail_stop();
    std::string link;
    std::string bytes(8, '\0');
    for (int round = 0; round < 10'000; ++round) {
      ticktrail_created(TICKTRAIL_QUEUE, handle(1), "short-lived", 1);
      ticktrail_deleted(handle(1));
      link.append(bytes, 0, ticktrail_read(bytes.data(), bytes.size()));
    }
    EXPECT_EQ(Decoded(link).samples.size(), 500) << mode;
  }
}

TEST(Names, OneGivenJustAfterACreationThatFoundNoRoomIsKept) {
  start(8192);
  std::string link;
  for (int round = 0; round < 200; ++round) {
    ticktrail_created(TICKTRAIL_QUEUE, handle(1), "long dead", 1);
    ticktrail_deleted(handle(1));
    link += drain();
  }
  for (const char* name : {"first one", "second one", "third one"}) {
    ticktrail_created(TICKTRAIL_MUTEX, handle(2), nullptr, 0);
    ticktrail_named(handle(2), name);
    ticktrail_lock_taken(handle(2));
    ticktrail_lock_given(handle(2));
    ticktrail_deleted(handle(2));
  }
  const auto locks = report_of(link + finish())["locks"];
  for (const char* name : {"first one", "second one", "third one"})
    EXPECT_EQ(row(locks, name)["acquired"], 1);
}

/// Jobs follow each other at one address, on a link that is too slow. Each is named after the
/// length of its turns. With an `object_name`, an object is also created for each step.
std::string jobs_in_turn(std::size_t bytes_per_step, int steps_per_job, const char* object_name) {
  start(8192);
  std::string link;
  std::string bytes(bytes_per_step, '\0');
  for (std::uint32_t job = 1; job <= 200; ++job) {
    ticktrail_task_created(handle(1), std::to_string(job).c_str(), 1);
    for (int step = 0; step < steps_per_job; ++step) {
      if (object_name != nullptr) ticktrail_created(TICKTRAIL_QUEUE, handle(2), object_name, 1);
      for (int turn = 0; turn < 3; ++turn) {
        run_for(1, job);
        run_for(0, 300'000);
      }
      ticktrail_deleted(handle(2));
      link.append(bytes, 0, ticktrail_read(bytes.data(), bytes.size()));
    }
    ticktrail_deleted(handle(1));
  }
  return link + finish();
}

/// The names of the jobs that are not shown under their own.
std::set<std::string> other_names(const std::string& link) {
  const Decoded decoded(link);
  EXPECT_GT(decoded.gaps, 0);
  std::set<std::string> names;
  for (std::size_t next = 1; next < decoded.switches.size(); ++next) {
    const auto [time, task] = decoded.switches[next - 1];
    const Nanos job = decoded.switches[next].first - time;
    if (job <= 200 && task != kNone && decoded.catalog.task(task).name != std::to_string(job))
      names.insert(decoded.catalog.task(task).name);
  }
  return names;
}

TEST(Names, ATaskCreatedInAGapNeverGetsAnEarlierOnes) {
  for (const std::size_t bytes : {3, 11, 30}) {
    for (const int steps : {20, 100}) {
      EXPECT_THAT(other_names(jobs_in_turn(bytes, steps, nullptr)), testing::IsEmpty());
      for (const char* object_name : {"", "a named one"}) {
        EXPECT_THAT(other_names(jobs_in_turn(bytes, steps, object_name)),
                    testing::IsSubsetOf({"task 0x1000"}));
      }
    }
  }
}

TEST(Names, GoOnWhenTheGenerationsRunOut) {
  start(4096);
  ticktrail_task_created(handle(1), "old", 1);
  header().names(1).lifetimes = wire::kLastGeneration - 20;
  std::string link;
  for (int job = 0; job < 40; ++job) {
    ticktrail_task_created(handle(2), ("job " + std::to_string(job)).c_str(), 1);
    run_for(2, 100 + job);
    run_for(1, kGigahertz);
    ticktrail_deleted(handle(2));
    link += drain();
  }
  link += finish();
  for (const std::string& heard : {link, link.substr(link.size() * 3 / 4)}) {
    const auto tasks = report_of(heard)["tasks"];
    EXPECT_EQ(row(tasks, "old")["id"], 0x1000);
    for (int job = heard == link ? 0 : 37; job < 40; ++job)
      EXPECT_EQ(row(tasks, "job " + std::to_string(job))["run_ns"], 100 + job);
  }
}

}  // namespace
}  // namespace ticktrail::test
