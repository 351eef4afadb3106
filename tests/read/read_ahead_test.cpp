#include "read/ahead/read_ahead.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "model/notes.h"
#include "read/ahead/catalog_copy.h"

namespace ticktrail {
namespace {

using testing::ElementsAre;

/// With each batch it adds a row of each kind, renames its first task, and counts a note.
class GrowingReader final : public Reader {
 public:
  GrowingReader(Catalog& catalog, int batches, int failing = -1)
      : catalog_(catalog), batches_(batches), failing_(failing) {}

  bool read(Batch& batch) override {
    if (step_ == failing_) throw Error("batch {} is bad", step_);
    const std::string number = std::to_string(step_);
    const SiteId site = catalog_.intern_site("site " + number, "main.c", step_);
    const TaskId task = catalog_.add_task({.name = "task " + number});
    const CoreId core = catalog_.intern_core(step_);
    const ObjectId queue = catalog_.add_object({.name = "queue " + number});
    catalog_.rename(catalog_.task(0).process_name, "process " + number);
    catalog_.note(NoteKind::kBadEvent, "first at " + number, 2);
    ++catalog_.damaged_bytes;
    batch.add({.time = step_, .subject = queue, .task = task, .core = core, .kind = Kind::kSend});
    batch.attach("step", std::int64_t{step_});
    batch.add_sample({.time = step_}, std::vector<SiteId>{0, site}, StackExtent::kWhole);
    return ++step_ < batches_;
  }

 private:
  Catalog& catalog_;
  int batches_, failing_;
  int step_ = 0;
};

ParcelSource growing(int batches, int failing = -1) {
  return parcels_of(
      [=](Catalog& catalog) { return std::make_unique<GrowingReader>(catalog, batches, failing); });
}

/// Says what the batch means, and then adds to the catalog as a timeline may.
std::string use(const Batch& batch, Catalog& catalog) {
  const Event& send = batch.events()[0];
  std::vector<SiteId> stack;
  batch.details(batch.events()[1]).stack_of(batch.events()[1], stack);
  const Note& note = *catalog.find_note(NoteKind::kBadEvent);
  std::string text =
      fmt::format("{} {} on {} to {}; {}:{} in {}; {} at priority {}; {} x {}; {} damaged",
                  batch.details(send).integer("step"), catalog.tasks()[send.task].name,
                  catalog.cores()[send.core].id, catalog.objects()[send.subject].name,
                  catalog.site_name(stack[1]), catalog.sites()[stack[1]].line,
                  catalog.site_name(stack[0]), catalog.tasks()[0].process_name,
                  catalog.tasks()[0].priority, note.text, note.count, catalog.damaged_bytes);
  text += fmt::format("; ids {} {} {} {}", send.task, send.core, send.subject, stack[1]);
  if (send.time % 7 == 3) {
    catalog.task(0).priority = send.time;
    catalog.add_task({.name = "stand-in"});
    catalog.intern_site(fmt::format("own {}", send.time));
    catalog.intern_core(-send.time);
  }
  return text;
}

std::vector<std::string> read_ahead(ParcelSource source, SavedParcels* saved = nullptr) {
  Catalog catalog;
  CatalogCopy copy(catalog);
  ReadAhead ahead(std::move(source));
  std::vector<std::string> texts;
  while (const Parcel* parcel = ahead.next()) {
    if (saved != nullptr) saved->add(*parcel);
    texts.push_back(use(copy.receive(*parcel), catalog));
  }
  return texts;
}

TEST(ReadAhead, GivesWhatTakingTurnsWithTheReaderDoes) {
  for (const int batches : {1, 2, 200}) {
    Catalog catalog;
    GrowingReader reader(catalog, batches);
    std::vector<std::string> expected;
    Batch batch;
    for (bool more = true; more; batch.clear()) {
      more = reader.read(batch);
      expected.push_back(use(batch, catalog));
    }
    EXPECT_EQ(read_ahead(growing(batches)), expected);
  }
}

TEST(ReadAhead, ThrowsAfterAllThatCameBefore) {
  ReadAhead ahead(growing(10, 3));
  std::vector<Nanos> times;
  EXPECT_THAT(
      [&] {
        while (const Parcel* parcel = ahead.next()) times.push_back(parcel->batch.events()[0].time);
      },
      testing::ThrowsMessage<Error>("batch 3 is bad"));
  EXPECT_THAT(times, ElementsAre(0, 1, 2));
}

TEST(ReadAhead, StopsReadingWhenItIsNoLongerWanted) {
  int calls = 0;
  {
    ReadAhead ahead([&](Parcel& /*parcel*/) { ++calls; });
    ahead.next();
    ahead.next();
  }
  EXPECT_LT(calls, 100);
}

TEST(SavedParcels, ReplayOnlyAWholeReading) {
  SavedParcels saved;
  saved.begin(true);
  EXPECT_THROW(read_ahead(growing(50, 20), &saved), Error);
  EXPECT_FALSE(saved.is_complete());
  saved.begin(true);
  const std::vector<std::string> first = read_ahead(growing(50), &saved);
  ASSERT_TRUE(saved.is_complete());
  for (int pass = 0; pass < 2; ++pass) {
    saved.begin(true);
    EXPECT_EQ(read_ahead(saved.replay(), &saved), first);
  }
}

}  // namespace
}  // namespace ticktrail
