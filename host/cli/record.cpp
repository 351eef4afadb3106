#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <unistd.h>

#include "cli/trace.h"
#include "io/output.h"
#include "model/error.h"
#include "model/text.h"
#include "model/units.h"
#include "record/child.h"
#include "record/collector.h"
#include "write/trail.h"

// A tool that only records has no analyses, so it cannot watch.
#ifndef TICKTRAIL_RECORD_ONLY
#include "cli/overwrite.h"
#include "cli/watch_options.h"
#endif

namespace ticktrail {
namespace {

using namespace record;

constexpr Nanos kRest = 4'000'000;

class RecordCommand final : public Command {
 public:
  Usage usage() override {
    Usage usage{
        "record",
        "Run a Linux program and save its trace, or save the whole system's",
        "  ticktrail record -o app.trail -- ./app --its-option\n"
        "  ticktrail record -o xz.trail --sample 1kHz -- xz -T2 FILE\n"
        "  sudo ticktrail record -o system.trail --system --duration 5s\n",
        {{"PROGRAM", &command_, "PROGRAM", "The program and its arguments, after --"},
         {"-o,--output", &output_, "OUT", "The .trail file to write", true},
         {"--sample", &sample_, "RATE", "Sample the program's call stacks, at a rate such as 1kHz"},
         {"--system", &system_, "",
          "Add every process, wakers, interrupts, timers and power states"},
         {"--syscalls", &system_calls_, "", "With --system, add system calls"},
         {"--events", &events_, "LIST",
          "As --system, and add these kernel events or groups: block,gpio/gpio_value"},
         {"--duration", &duration_, "TIME", "Stop after so long, and send the program SIGTERM"},
         {"--buffer", &buffer_, "MIB", "The most memory that the program's threads may fill"}}};
#ifndef TICKTRAIL_RECORD_ONLY
    usage.examples +=
        "  sudo ticktrail record -o spikes.trail --system --budgets b.toml --keep 1s\n";
    usage.options = watch_options_.after(std::move(usage.options));
#endif
    return usage;
  }

  int run() override {
    system_ |= !events_.empty();
    check_options();
    sample_period_ = parsed_sample_period();
    extra_ = {system_calls_, parsed_events()};
    const Nanos duration = parsed_duration();
    Clock clock;
    std::optional<Pool> pool(std::in_place, buffer_bytes(), clock.uses_counter());
    Child child(command_, shared::kVariable, pool->path());
    Tally tally;
    try {
      tally = collect(clock, *pool, child, duration);
    } catch (const Error&) {
      // A program that was to be stopped may never end by itself. Any other runs on.
      if (!duration_.empty()) child.terminate();
      throw;
    }
    pool.reset();
    child.terminate();
    conclude(tally);
    const int status = child.pass_on_status();
    return status != 0 ? status : watch_status_.value_or(0);
  }

 private:
  void check_options() {
    if (command_.empty() && !system_) {
      throw Error("name a program after --, or give --system to record the whole system");
    }
#ifndef TICKTRAIL_RECORD_ONLY
    refuse_other_format(output_);
    refuse_to_overwrite_other_trace(output_, "trail");
    watch_options_.load(output_);
    if (!system_) watch_options_.refuse_kernel_limits();
#endif
    if (system_calls_ && !system_) throw Error("--syscalls needs --system");
    if (output_ == "-" && !command_.empty()) {
      throw Error("stdout is the program's; give -o a file");
    }
    std::error_code missing;
    if (!command_.empty() && std::filesystem::equivalent(output_, command_.front(), missing)) {
      throw Error("{} is the program; give -o another file", output_);
    }
  }

  Nanos parsed_duration() const {
    if (duration_.empty()) return kMaxTime;
    const Nanos parsed = parse_duration(duration_).value_or(0);
    if (parsed <= 0) throw Error("--duration {}: give a time such as 5s or 500ms", duration_);
    return parsed;
  }

  /// 0 without --sample.
  Nanos parsed_sample_period() const {
    if (sample_.empty()) return 0;
    if (command_.empty()) throw Error("--sample needs a program after --");
    const std::string text = absl::AsciiStrToLower(absl::StripAsciiWhitespace(sample_));
    absl::string_view number = absl::StripSuffix(text, "hz");
    const double unit = absl::ConsumeSuffix(&number, "k") ? 1000 : 1;
    double rate = 0;
    if (absl::SimpleAtod(number, &rate) && rate * unit >= 1 && rate * unit <= 10'000) {
      return static_cast<Nanos>(1e9 / (rate * unit));
    }
    throw Error("--sample {}: give a rate from 1Hz to 10kHz, such as 1kHz", sample_);
  }

  std::vector<std::string> parsed_events() const {
    std::vector<std::string> names;
    for (const std::string& list : events_) {
      for (const absl::string_view each : absl::StrSplit(list, ',')) {
        const std::string& name = names.emplace_back(absl::StripAsciiWhitespace(each));
        // It becomes part of a path, which must stay inside the recording's own instance.
        if (name.find_first_not_of("/:") == std::string::npos ||
            name.find('.') != std::string::npos) {
          throw Error("--events {}: give names such as block,gpio/gpio_value", list);
        }
      }
    }
    return names;
  }

  std::size_t buffer_bytes() const {
    constexpr std::size_t kMost = std::size_t{shared::kMostBlocks} * shared::kBlockBytes >> 20;
    const auto memory = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize() >> 20;
    auto size = static_cast<std::size_t>(std::clamp<std::uint64_t>(memory / 16, 1, 64));
    if (!buffer_.empty() && (!absl::SimpleAtoi(buffer_, &size) || size < 1 || size > kMost)) {
      throw Error("--buffer {}: give a number of MiB from 1 to {}", buffer_, kMost);
    }
    return size << 20;
  }

  std::unique_ptr<Kernel> follow(int process) {
    const bool samples = sample_period_ != 0;
    std::unique_ptr<Kernel> kernel = system_ ? follow_with_ftrace(catalog_, extra_)
                                             : follow_with_perf(catalog_, process, samples);
    if (!samples) return kernel;
    return add_samples(catalog_, std::move(kernel), process, sample_period_);
  }

  Tally collect(Clock& clock, Pool& pool, Child& child, Nanos duration) {
    Output output(output_);
    if (output.is_terminal()) throw Error("a trace is binary; write it to a file or a pipe");
    const std::unique_ptr<Kernel> kernel = follow(child.id());
    const auto record_into = [&](Writer& writer, bool is_watch) {
      Collector collector(catalog_, clock, pool, *kernel, writer, is_watch);
      const Nanos end = Clock::now() + duration;
      child.start();
      output.commit();
      if (command_.empty() && duration_.empty()) std::fputs("Recording. Ctrl-C stops.\n", stderr);
      while (!child.wait(collector.step() ? 0 : kRest) && Clock::now() < end) continue;
      return collector.finish(std::min(end, Clock::now()));
    };
#ifndef TICKTRAIL_RECORD_ONLY
    if (watch_options_.is_on()) {
      const auto watch = watch_options_.start(output.sink(), catalog_, [](const std::string& news) {
        fmt::print(stderr, "ticktrail: {}\n", printable(news));
      });
      const Tally tally = record_into(*watch, true);
      watch_status_ = conclude_watch(*watch);
      return tally;
    }
#endif
    TrailWriter writer(output.sink(), catalog_);
    return record_into(writer, false);
  }

  void conclude(const Tally& tally) const {
    print_warnings(catalog_);
    if (tally.overflowed > 0) {
      std::fputs("ticktrail: warning: the program filled its buffer; give a larger --buffer\n",
                 stderr);
    }
    if (!system_ && sample_.empty() && !tally.heard_program) {
      std::fputs(
          "ticktrail: warning: the program is not linked with ticktrail, so it has no zones\n",
          stderr);
    }
    fmt::print(stderr, "{}: {} events in {}, {} lost{}\n",
               watch_status_ ? "Watched" : printable(output_), tally.events,
               format_duration(tally.span), tally.lost_events,
               sample_.empty() ? "" : fmt::format("; {} of the events are samples", tally.samples));
  }

  std::vector<std::string> command_;
  std::string output_;
  std::string duration_;
  std::string buffer_;
  std::string sample_;
  Nanos sample_period_ = 0;
  std::vector<std::string> events_;
  ExtraEvents extra_;
  bool system_ = false;
  bool system_calls_ = false;
  Catalog catalog_;
  std::optional<int> watch_status_;
#ifndef TICKTRAIL_RECORD_ONLY
  WatchOptions watch_options_;
#endif
};

}  // namespace

std::unique_ptr<Command> make_record() { return std::make_unique<RecordCommand>(); }

}  // namespace ticktrail
