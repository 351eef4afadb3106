#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>
#include <vector>

#include "format/sample.h"
#include "model/batch.h"
#include "model/catalog.h"
#include "read/formats/recorder/symbol_table.h"

namespace ticktrail::recorder {

/// Unwinds the firmware's samples over the few words of the stack that it has kept.
class Samples {
 public:
  using Words = std::span<const std::uint32_t>;

  Samples(Catalog& catalog, SymbolTable& symbol_table)
      : catalog_(catalog), symbol_table_(symbol_table) {}

  void add_stack_words(CoreId core, Words words);
  void add(const Event& event, Words words, Batch& batch);
  /// Records of the core have been lost.
  void forget_core(CoreId core) { kept_.erase(core); }
  void reboot();

 private:
  struct Known {
    SiteId site = kNone;
    std::optional<FrameRule> rule;
    bool is_main = false;
  };

  const Known& place(std::uint32_t address);
  StackExtent unwind(const wire::Sample& sample, Words kept);

  Catalog& catalog_;
  SymbolTable& symbol_table_;
  absl::flat_hash_map<std::uint32_t, Known> places_;
  /// By core: the words that belong to its next sample.
  absl::flat_hash_map<CoreId, std::vector<std::uint32_t>> kept_;
  std::vector<SiteId> stack_;
};

}  // namespace ticktrail::recorder
