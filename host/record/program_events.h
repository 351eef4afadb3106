#pragma once

#include <absl/container/node_hash_map.h>

#include <map>

#include "read/formats/recorder/interpreter.h"
#include "record/kernel.h"
#include "record/pool.h"
#include "symbols/function_table.h"

namespace ticktrail::record {

/// Turns the records of a program's threads into events, with the firmware's interpreter.
class ProgramEvents {
 public:
  ProgramEvents(Catalog& catalog, const Pool& pool, Kernel& kernel);

  /// Adds one event at most, or the lines that a printed text completes. Each has its task but no
  /// core.
  void add(const shared::Owner& owner, Nanos time, std::uint32_t tag, const std::uint32_t* words,
           Batch& batch);
  /// The kernel has told something, so a thread's id may now stand for another.
  void forget_thread() { task_ = kNone; }
  /// Adds the lines of ticktrail_print that still lack their newline.
  void flush_printed_text(Nanos time, Batch& batch) {
    interpreter_.flush_printed_text(time, batch);
  }
  bool has_begun() const { return process_ != nullptr; }
  /// Forgets the processes that ended well before `settled`, the time of the last record.
  void sweep(Nanos settled);

 private:
  struct Module {
    std::uint32_t site;
    std::uint64_t start, size, bias;
  };
  /// An address means something only in its own process.
  struct Process {
    recorder::Handles handles;
    std::vector<Module> modules;
    absl::flat_hash_map<std::uint64_t, SiteId> functions;
    std::uint32_t image = 0;
    std::int32_t forked_from = 0;
    Nanos gone_by = kMaxTime;
  };

  void enter(const shared::Owner& owner);
  void add_own(std::uint32_t tag, std::span<const std::uint32_t> words, std::uint32_t high_half);
  void learn_site(std::uint32_t id);
  SiteId function(std::uint64_t address);

  Catalog& catalog_;
  const Pool& pool_;
  Kernel& kernel_;
  Symbols symbols_;
  recorder::SymbolTable symbol_table_{symbols_, catalog_};
  recorder::Interpreter interpreter_{catalog_, symbol_table_};
  std::vector<bool> known_sites_;
  std::map<std::uint32_t, FunctionTable> function_tables_;
  absl::node_hash_map<int, Process> processes_;
  std::uint32_t generation_ = 0;

  // Of the record at hand. The interpreter has the process's handles on loan.
  shared::Owner owner_{};
  Process* process_ = nullptr;
  TaskId task_ = kNone;
};

}  // namespace ticktrail::record
