#pragma once

#include <absl/container/node_hash_map.h>

#include <memory>
#include <span>
#include <string>
#include <tuple>

#include "model/catalog.h"
#include "model/error.h"
#include "symbols/debug_info.h"
#include "symbols/firmware.h"
#include "symbols/symbols.h"

namespace ticktrail::recorder {

class Fields;

/// What a build's numbers stand for: from the trace itself, or else from the ELF of that build.
class SymbolTable {
 public:
  enum Table : std::uint32_t { kSites, kInterrupts, kFunctions, kVariables, kPlaces };

  SymbolTable(const Symbols& symbols, Catalog& catalog) : symbols_(symbols), catalog_(catalog) {}

  /// A boot of this build begins. Throws Error if symbols were given and none are its own.
  void select(std::uint32_t build_id);
  /// Null if it is not known. The text lasts until the next `select`. Throws Error for a function
  /// or a place if the ELF has other code.
  const SiteText* find(Table table, std::uint32_t number);

  void add_site(std::uint32_t id, SiteText text) { texts_[{0, kSites, id}] = std::move(text); }
  void take_site_frame(Fields body);
  void take_symbol_frame(Fields body);

  /// Symbol frames of what has been taken from an ELF since the last call.
  std::string take_news() { return std::exchange(news_, {}); }

  /// Makes a later mismatch a note, so that a capture does not end when the target is reflashed.
  void outlive_mismatches() { outlives_mismatches_ = true; }

 private:
  using Key = std::tuple<std::uint32_t, Table, std::uint32_t>;

  void load_firmware(std::uint32_t build_id);
  /// Its text is empty if the ELF does not know it.
  SiteText read_from_elf(Table table, std::uint32_t number);
  SiteText place_from_elf(std::uint32_t address);
  void refuse(const Error& error);
  void take_piece(std::uint32_t build_id, Table table, Fields& body);
  void announce(const Key& key, const SiteText& text);

  const Symbols& symbols_;
  Catalog& catalog_;
  std::optional<std::uint32_t> build_id_;
  std::unique_ptr<ElfFile> elf_;
  std::unique_ptr<Firmware> firmware_;
  /// Made for the first sample.
  std::unique_ptr<DebugInfo> debug_info_;
  /// The path of that ELF, if it has the build's trace points but not its code.
  std::string other_code_;
  absl::node_hash_map<Key, SiteText> texts_;
  Key partial_key_;
  std::string partial_;
  std::string news_;
  bool outlives_mismatches_ = false;
};

}  // namespace ticktrail::recorder
