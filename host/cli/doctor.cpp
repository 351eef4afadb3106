#include "capture/doctor.h"

#include <algorithm>
#include <chrono>

#include "capture/self_test.h"
#include "cli/live.h"
#include "model/error.h"
#include "model/text.h"
#include "os/system.h"
#include "read/reader.h"

namespace ticktrail {

extern const InputFormat kRecorderStream;
extern const InputFormat kRecorderStreamInText;

namespace {

constexpr std::chrono::seconds kDefaultDuration(3);
/// Enough for the rest of one run of the self-test, and a whole one.
constexpr Nanos kLongestSelfTest = 60'000'000'000;

/// Returns whether all are healthy.
bool print(const std::vector<Verdict>& verdicts) {
  for (const Verdict& verdict : verdicts) {
    const char* const health = verdict.healthy ? "ok" : "problem";
    fmt::print("{:<9}{}\n", verdict.is_known ? health : "unknown", printable(verdict.finding));
    if (!verdict.advice.empty()) fmt::print("{:<9}{}.\n", "", printable(verdict.advice));
  }
  return std::ranges::all_of(verdicts, &Verdict::healthy);
}

class DoctorCommand final : public Command {
 public:
  Usage usage() override {
    return {"doctor", "Find out why there is no trace, or a poor one",
            fmt::format("  ticktrail doctor serial:{}@921600 --symbols firmware.elf\n"
                        "  ticktrail doctor uart.bin --symbols firmware.elf\n",
                        os::kTypicalSerialPort),
            options_.after(
                {{"SOURCE", &source_, "SOURCE", "A file, or " + std::string(kSourceForms), true}},
                "How long to listen; 3s, or until a self-test ends, unless given")};
  }

  int run() override {
    const std::optional<Nanos> duration = options_.parsed_duration();
    const SourceOptions options = options_.for_source();
    std::optional<Input> input;
    if (!names_source(source_)) {
      // A serial port that was read as a file would never end.
      std::error_code ignored;
      const auto file = std::filesystem::status(source_, ignored);
      if (source_ != "-" && (!exists(file) || is_character_file(file))) {
        throw Error("'{}' is not a file or a source; use {}", source_, kSourceForms);
      }
      input.emplace(source_);
    }
    std::vector<Verdict> verdicts;
    try {
      verdicts = input ? examine(*input, options.symbols) : listen(options, duration);
    } catch (const Error& error) {
      verdicts = {{false, error.what()}};
    }
    bool healthy = print(verdicts);
    if (!self_test_verdicts_.empty()) {
      fmt::print("\nSelf-test, by ticktrail {}\n{}\n", TICKTRAIL_VERSION, printable(board_));
      healthy &= print(self_test_verdicts_);
    }
    return healthy ? 0 : 1;
  }

 private:
  std::vector<Verdict> listen(const SourceOptions& options, std::optional<Nanos> duration) {
    catch_interrupts();
    const auto source = open_source(source_, options);
    const auto deadline = std::chrono::steady_clock::now() + kDefaultDuration;
    bool is_done = false;
    const auto see_if_done = [&] {
      is_done = self_test_.is_seen() ? self_test_.is_complete()
                                     : std::chrono::steady_clock::now() >= deadline;
    };
    Session session(options.symbols, source->baud(),
                    {.events = observer_of(session),
                     .clock = [this](const auto& clock) { self_test_.add(clock); },
                     .progress = see_if_done,
                     .has_enough = [&] { return is_done && !duration; }});
    session.run(*source, duration.value_or(kLongestSelfTest));
    return judge(session, source->other_readers());
  }

  std::vector<Verdict> examine(Input& input, const Symbols& symbols) {
    const InputFormat* format = nullptr;
    try {
      if (input.size() != 0) format = &recognise(input);
    } catch (const UnknownFormat&) {
      format = nullptr;  // It is taken to be what came over a link.
    }
    if (format == nullptr || format == &kRecorderStream || format == &kRecorderStreamInText) {
      Session session(symbols, 0, {.events = observer_of(session)});
      Cursor cursor(input);
      for (std::string_view bytes; !(bytes = cursor.peek(1)).empty(); cursor.skip(bytes.size())) {
        session.take(bytes, 0);
      }
      session.finish(recorder::Ending::kSourceEnded);
      return judge(session, {});
    }
    Catalog catalog;
    const auto reader = format->open({input, catalog, symbols});
    Batch batch;
    for (bool more = true; more; batch.clear()) {
      more = reader->read(batch);
      observe(batch, catalog);
    }
    return judge(catalog, {});
  }

  void observe(const Batch& batch, const Catalog& catalog) {
    doctor_.observe(batch, catalog);
    self_test_.observe(batch, catalog);
  }

  std::function<void(const Batch&)> observer_of(Session& session) {
    return [this, &session](const Batch& batch) { observe(batch, session.catalog()); };
  }

  std::vector<Verdict> judge(Session& session, const std::vector<std::string>& other_readers) {
    const bool through_probe = names_probe(source_);
    if (!session.has_begun()) return {explain_silence(session, through_probe, other_readers)};
    if (!other_readers.empty() && session.catalog().damaged_bytes > wire::kMaxFrame) {
      return {blame_readers(other_readers)};
    }
    return judge(session.catalog(),
                 {through_probe ? 0 : session.tally().frame_bytes, session.decoder().rate(),
                  session.clock(), session.decoder().facts().link()});
  }

  std::vector<Verdict> judge(const Catalog& catalog, const LinkEvidence& link) {
    if (self_test_.is_seen()) {
      board_ = self_test_.describe(catalog);
      self_test_verdicts_ = self_test_.judge(link.clock);
    }
    return doctor_.judge(catalog, link);
  }

  std::string source_;
  LiveOptions options_;
  Doctor doctor_;
  SelfTest self_test_;
  std::string board_;
  std::vector<Verdict> self_test_verdicts_;
};

}  // namespace

std::unique_ptr<Command> make_doctor() { return std::make_unique<DoctorCommand>(); }

}  // namespace ticktrail
