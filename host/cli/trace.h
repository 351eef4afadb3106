#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/warnings.h"
#include "io/input.h"
#include "model/catalog.h"
#include "read/ahead/parcels.h"
#include "read/merge/alignment.h"
#include "symbols/symbols.h"
#include "timeline/filter.h"
#include "timeline/observer.h"
#include "write/writer.h"

namespace ticktrail {

/// The options that every command that reads has.
struct ReadOptions {
  std::vector<std::string> symbols;
  std::string from;
  std::string until;
  std::vector<std::string> align;
  bool source_times = false;

  /// `own` followed by these.
  std::vector<Option> after(std::vector<Option> own);
};

/// A command's inputs, opened, on one timeline, and cut to the window asked for.
class Trace {
 public:
  Trace(const std::vector<std::string>& paths, const ReadOptions& options);

  /// Reads all of it through the timeline into `observer`. It can be played again into another
  /// empty catalog, and gives the same ids. Throws Error.
  void play(Catalog& catalog, Observer& observer);
  /// Writes all of it in `format`, and warns of what was lost on the way. Throws Error.
  void convert(const OutputFormat& format, const Destination& destination);

  /// Reads all of it for the names in the catalog.
  void read_names(Catalog& catalog) {
    read(catalog, [](const Batch&) {});
  }

  /// The window's ends, in a trace that lasts from `begin` to `end`. Throws Error if it is empty.
  std::pair<Nanos, Nanos> window(Nanos begin, Nanos end) const;

  bool shows_progress = true;
  bool ignores_window = false;
  /// What `play` and `convert` let through, if not all.
  std::optional<Selection> selection;

 private:
  using Feed = std::function<void(const Batch&)>;

  void read(Catalog& catalog, const Feed& feed, bool may_read_again = true);
  void join_files_of_cores();
  void summarise_inputs();

  std::vector<std::unique_ptr<Input>> inputs_;
  Symbols symbols_;
  std::optional<Nanos> from_, until_;
  bool source_times_;
  std::vector<Alignment> alignments_;
  std::deque<InputSummary> summaries_;
  SavedParcels saved_;
};

/// Throws Error if `output` is one of the inputs or symbol files, under any name.
void refuse_to_overwrite(const std::string& output, std::vector<std::string> inputs,
                         const ReadOptions& options);

/// For a command that writes only .trail files. Throws Error if `output` is named as another
/// format.
void refuse_other_format(const std::string& output);

}  // namespace ticktrail
