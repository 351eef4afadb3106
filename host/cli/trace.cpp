#include "cli/trace.h"

#include <algorithm>

#include "capture/source.h"
#include "cli/progress.h"
#include "model/error.h"
#include "model/text.h"
#include "model/units.h"
#include "os/system.h"
#include "read/ahead/catalog_copy.h"
#include "read/ahead/read_ahead.h"
#include "read/formats/systemview/core_files.h"
#include "read/merge/merged_reader.h"
#include "read/refusals.h"
#include "timeline/window.h"

namespace ticktrail {
namespace {

/// A smaller input is parsed again in no time.
constexpr double kWorthSaving = 1 << 20;

std::optional<Nanos> parse_edge(std::string_view option, const std::string& text) {
  if (text.empty()) return std::nullopt;
  if (const auto time = parse_duration(text)) return time;
  throw Error("{} {}: give a time with its unit, such as 1.5s, 200us or -10ms", option, text);
}

}  // namespace

std::vector<Option> ReadOptions::after(std::vector<Option> own) {
  own.push_back({"--symbols", &symbols, "PATH",
                 "An ELF, a System.map, or a folder of builds matched by build id; repeatable"});
  own.push_back({"--from", &from, "TIME",
                 "Leave out what is earlier: 1.5s since the trace's start, or -1.5s from its end"});
  own.push_back({"--until", &until, "TIME", "Leave out what is later"});
  own.push_back({"--source-times", &source_times, "",
                 "Give and take times by the source's own clock, to match a log"});
  const bool takes_several = std::ranges::any_of(own, [](const Option& option) {
    return option.names == "INPUT" &&
           std::holds_alternative<std::vector<std::string>*>(option.target);
  });
  if (takes_several) {
    own.push_back({"--align", &align, "HOW",
                   "Where each input after the first goes: an offset such as 1.5s, `mark:NAME`, or "
                   "`after`, `handoff` or `clock` for the one before it; give it once for all or "
                   "once for each"});
  }
  return own;
}

Trace::Trace(const std::vector<std::string>& paths, const ReadOptions& options)
    : from_(parse_edge("--from", options.from)),
      until_(parse_edge("--until", options.until)),
      source_times_(options.source_times) {
  if (std::ranges::count(paths, "-") > 1) throw Error("stdin can be only one of the inputs");
  const std::size_t count = options.align.size();
  if (count != 0 && (paths.size() == 1 || (count != 1 && count != paths.size() - 1))) {
    throw Error("--align is for the inputs after the first; give it once, or once for each");
  }
  for (const std::string& how : options.align) alignments_.push_back(Alignment::parse(how));
  for (const std::string& path : paths) {
    if (std::error_code ignored; names_source(path) && !std::filesystem::exists(path, ignored)) {
      throw Error("{}: it is a live source; save it first with `ticktrail capture`", path);
    }
    refuse_folder_of_ctf(path);
    inputs_.push_back(std::make_unique<Input>(path));
  }
  join_files_of_cores();
  symbols_ = Symbols::from(options.symbols);
}

void Trace::join_files_of_cores() {
  for (auto first = inputs_.begin(); first != inputs_.end(); ++first) {
    for (auto second = first + 1; second != inputs_.end(); ++second) {
      auto joined = systemview::join_cores(**first, **second);
      if (!joined) continue;
      *first = std::move(joined);
      if (alignments_.size() > 1)
        alignments_.erase(alignments_.begin() + (second - inputs_.begin() - 1));
      inputs_.erase(second);
      break;
    }
  }
}

void Trace::summarise_inputs() {
  std::vector<std::string> marks;
  for (const Alignment& how : alignments_)
    marks.insert(marks.end(), how.marks.begin(), how.marks.end());
  for (const auto& input : inputs_) {
    InputSummary& summary = summaries_.emplace_back();
    summary.path = input->name();
    summary.take(*open_reader({*input, summary.catalog, symbols_}), marks);
  }
}

std::pair<Nanos, Nanos> Trace::window(Nanos begin, Nanos end) const {
  const auto place = [&](Nanos edge) {
    return edge + (edge < 0 ? end : source_times_ ? 0 : begin);
  };
  const Nanos from = std::max(place(from_.value_or(0)), begin);
  const Nanos until = until_ ? place(*until_) : 2 * kMaxTime;
  if (until <= from) throw Error("the window is empty: --until is not later than --from");
  return {from, until};
}

void Trace::read(Catalog& catalog, const Feed& feed, bool may_read_again) {
  const bool several = inputs_.size() > 1;
  const bool reads_twice =
      summaries_.empty() && (several || from_.value_or(0) < 0 || until_.value_or(0) < 0);
  const auto total = [this](auto measure) {
    double sum = 0;
    for (const auto& input : inputs_) sum += static_cast<double>(std::invoke(measure, *input));
    return sum;
  };
  std::optional<ProgressBar> bar;
  if (shows_progress) {
    bar.emplace([=, before = total(&Input::bytes_read)] {
      return (total(&Input::bytes_read) - before) /
             (total(&Input::size) * (reads_twice ? 2 : 1) + 1);
    });
  }
  if (reads_twice) summarise_inputs();

  const auto reopen = [&](std::size_t index, Catalog& its_own) {
    return open_reader({*inputs_[index], its_own, symbols_});
  };
  const auto clocks = several ? align(summaries_, alignments_, catalog) : std::vector<ClockMap>(1);
  const auto open = [&](Catalog& own) {
    return several ? merge(summaries_, clocks, reopen, own) : reopen(0, own);
  };
  const double read_before = total(&Input::bytes_read);
  Nanos end = 0;
  for (std::size_t index = 0; index < summaries_.size(); ++index) {
    end = std::max(end, clocks[index](summaries_[index].end));
  }

  if (source_times_) catalog.origin = 0;
  std::optional<Window> cutter;
  std::optional<Filter> filter;
  if (selection) filter.emplace(catalog, *selection);
  ReadAhead ahead(saved_.is_complete() ? saved_.replay() : parcels_of(open));
  const Parcel* parcel = ahead.next();
  // A reader that must go through all its input before its first event would do so each time.
  saved_.begin(may_read_again && total(&Input::size) >= kWorthSaving &&
               total(&Input::bytes_read) - read_before >= total(&Input::size));
  for (CatalogCopy copy(catalog); parcel != nullptr; parcel = ahead.next()) {
    saved_.add(*parcel);
    const Batch& batch = copy.receive(*parcel);
    if (batch.empty()) continue;
    if (!cutter && !ignores_window && (from_ || until_)) {
      const Nanos begin = batch.events().front().time;
      if (!source_times_) catalog.origin = begin;
      const auto [from, until] = window(begin, end);
      cutter.emplace(catalog, from, until);
    }
    end = std::max(end, batch.events().back().time);
    const Batch& inside = cutter ? cutter->cut(batch) : batch;
    feed(filter ? filter->apply(inside) : inside);
  }
  if (cutter && !cutter->was_reached()) {
    throw Error("--from is past the end of the trace, which {} {}",
                source_times_ ? "ends at" : "lasts", format_duration(end - catalog.origin));
  }
}

void Trace::play(Catalog& catalog, Observer& observer) {
  Timeline timeline(catalog, observer);
  read(catalog, [&](const Batch& batch) { timeline.feed(batch); });
  timeline.finish();
}

void Trace::convert(const OutputFormat& format, const Destination& destination) {
  Catalog finished;
  if (format.needs_names_first) {
    Observer nobody;
    play(finished, nobody);
  }
  Catalog catalog;
  const auto writer =
      format.make({destination, catalog, format.needs_names_first ? finished : catalog});
  read(
      catalog, [&](const Batch& batch) { writer->feed(batch); }, false);
  writer->finish();
  print_warnings(catalog);
}

void refuse_to_overwrite(const std::string& output, std::vector<std::string> inputs,
                         const ReadOptions& options) {
  inputs.insert(inputs.end(), options.symbols.begin(), options.symbols.end());
  const auto target = os::identify_file(output, stdout);
  for (const std::string& input : inputs) {
    if (target && os::identify_file(input, stdin) == target) {
      throw Error("{}: it is also an input; write to another file", output);
    }
  }
}

void refuse_other_format(const std::string& output) {
  const OutputFormat* format = format_of_path(output);
  if (format == nullptr || format->name == "trail") return;
  throw Error("-o {}: this writes a .trail file; then run `ticktrail convert` on it to get {}",
              output, format->name);
}

}  // namespace ticktrail
