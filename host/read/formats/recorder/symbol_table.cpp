#include "read/formats/recorder/symbol_table.h"

#include <absl/strings/str_split.h>

#include <filesystem>

#include "format/build_id.h"
#include "model/error.h"
#include "model/limits.h"
#include "model/notes.h"
#include "read/formats/recorder/frames.h"
#include "symbols/place.h"

namespace ticktrail::recorder {
namespace {

constexpr std::size_t kLongestText = 1 << 16;

std::string up_to_zero(const std::string& text) { return text.substr(0, text.find('\0')); }

std::unique_ptr<ElfFile> open_elf(const std::filesystem::path& path) {
  Input input(path.string());
  return ElfFile::recognises(Cursor(input, 0, 4).peek(4)) ? std::make_unique<ElfFile>(input)
                                                          : nullptr;
}

std::unique_ptr<Firmware> load(const ElfFile& elf, const std::filesystem::path& path) {
  try {
    return std::make_unique<Firmware>(elf);
  } catch (const Error& error) {
    throw Error("{}: {}", path.string(), error.what());
  }
}

bool has_linked_ids(std::uint32_t build_id) { return (build_id & wire::kLinkedIds) != 0; }

/// Keeps the ELF that matches a build best.
struct ElfSearch {
  void offer(std::unique_ptr<ElfFile> other, const std::filesystem::path& other_path,
             BuildId::Match other_match) {
    if (other_match == BuildId::Match::kOther || (elf && other_match != BuildId::Match::kWhole))
      return;
    elf = std::move(other);
    path = other_path;
    is_whole = other_match == BuildId::Match::kWhole;
  }

  void offer_folder(const std::filesystem::path& folder, std::uint32_t id) {
    namespace fs = std::filesystem;
    for (const auto& entry :
         fs::recursive_directory_iterator(folder, fs::directory_options::skip_permission_denied)) {
      std::unique_ptr<ElfFile> found;
      try {
        if (entry.is_regular_file()) found = open_elf(entry.path());
      } catch (const Error&) {
        continue;  // A folder of builds holds much else.
      }
      if (!found) continue;
      const BuildId::Match match = BuildId(*found).match(id);
      offer(std::move(found), entry.path(), match);
      if (is_whole) return;
    }
  }

  std::unique_ptr<ElfFile> elf;
  std::filesystem::path path;
  bool is_whole = false;
};

Error mismatch(std::uint32_t id, std::string_view faults) {
  return Error(
      "the trace is from build {:08x}, but {}. Give --symbols the unstripped ELF that was flashed",
      id, faults);
}

}  // namespace

void SymbolTable::load_firmware(std::uint32_t id) {
  ElfSearch search;
  std::string faults;
  for (const std::filesystem::path& path : symbols_.paths) {
    std::string fault;
    if (std::filesystem::is_directory(path)) {
      if (id != 0) search.offer_folder(path, id);
      // A trace with portable ids can do without an ELF.
      if (has_linked_ids(id)) fault = "has no ELF of that build";
    } else if (auto elf = open_elf(path); elf && elf->symbols().empty()) {
      fault = "is stripped";
    } else if (elf) {
      const BuildId own(*elf);
      search.offer(std::move(elf), path, own.match(id));
      fault = own.value != 0 ? fmt::format("is build {:08x}", own.value)
                             : "has no ticktrail trace points";
    }
    if (search.is_whole) break;
    if (!fault.empty())
      faults += fmt::format("{}{} {}", faults.empty() ? "" : ", ", path.string(), fault);
  }
  if (!search.elf && !faults.empty()) throw mismatch(id, faults);
  if (!search.elf) return;
  firmware_ = load(*search.elf, search.path);
  elf_ = std::move(search.elf);
  other_code_ = search.is_whole ? "" : search.path.string();
}

void SymbolTable::refuse(const Error& error) {
  if (!outlives_mismatches_) throw error;
  catalog_.note(NoteKind::kWrongBuild, error.what());
}

void SymbolTable::select(std::uint32_t build_id) {
  // Ids given on first use differ from boot to boot.
  absl::erase_if(texts_, [](const auto& entry) {
    return std::get<0>(entry.first) == 0 && std::get<1>(entry.first) == kSites;
  });
  if (build_id_ == build_id) return;
  build_id_ = build_id;
  debug_info_.reset();
  firmware_.reset();
  try {
    load_firmware(build_id);
  } catch (const Error& error) {
    refuse(error);
  }
}

const SiteText* SymbolTable::find(Table table, std::uint32_t number) {
  const std::uint32_t build_id = build_id_.value_or(0);
  const Key key{table == kSites && !has_linked_ids(build_id) ? 0 : build_id, table, number};
  if (const auto found = texts_.find(key); found != texts_.end()) return &found->second;
  if (!firmware_) {
    // Only now is it a fault: a trace with its own names may lie beside one that needs a
    // System.map.
    if (table == kSites && has_linked_ids(build_id) && symbols_.paths.size() == 1 &&
        !catalog_.has_note(NoteKind::kWrongBuild)) {
      throw mismatch(build_id, symbols_.paths.front().string() + " is not an ELF file");
    }
    return nullptr;
  }
  SiteText text;
  if (table == kSites) {
    const SiteText* site = firmware_->site(number);
    if (site == nullptr) return nullptr;
    text = *site;
  } else {
    text = read_from_elf(table, number);
    if (text.text.empty()) return nullptr;
  }
  announce(key, text);
  return &texts_.emplace(key, std::move(text)).first->second;
}

SiteText SymbolTable::place_from_elf(std::uint32_t address) {
  if (!debug_info_) {
    debug_info_ = std::make_unique<DebugInfo>(*elf_);
    if (!debug_info_->has_unwind_tables()) {
      catalog_.note(NoteKind::kNoUnwindTables,
                    "the ELF has no debug information, so samples have no callers or source lines");
    }
  }
  return describe_place(*elf_, *firmware_, *debug_info_, address);
}

SiteText SymbolTable::read_from_elf(Table table, std::uint32_t number) {
  if (other_code_.empty()) {
    if (table == kPlaces) return place_from_elf(number);
    return {.text = table == kInterrupts  ? firmware_->interrupt_name(number)
                    : table == kFunctions ? firmware_->function_name(number)
                                          : firmware_->variable_name(number)};
  }
  if (table == kFunctions || table == kPlaces) {
    refuse(mismatch(*build_id_, other_code_ + " has other code, so it cannot name functions"));
  } else {
    catalog_.note(NoteKind::kWrongBuild,
                  fmt::format("{} has other code than the firmware that was traced, so it names no "
                              "interrupt or static object",
                              other_code_));
  }
  return {};
}

void SymbolTable::announce(const Key& key, const SiteText& text) {
  constexpr std::size_t kPiece = wire::kMaxFrame - 48;
  const auto [build_id, table, number] = key;
  const std::string bytes =
      text.file + '\0' + up_to_zero(text.text) + '\0' + up_to_zero(text.detail) + '\0';
  for (std::uint32_t offset = 0; offset < bytes.size(); offset += kPiece) {
    const std::uint32_t fields[] = {build_id, table, number, text.line, text.signature, offset};
    news_ += make_frame(wire::kSymbolFrame, fields, std::string_view(bytes).substr(offset, kPiece));
  }
}

void SymbolTable::take_site_frame(Fields body) { take_piece(0, kSites, body); }

void SymbolTable::take_symbol_frame(Fields body) {
  const std::uint32_t build_id = body.number();
  take_piece(build_id, static_cast<Table>(body.number()), body);
}

void SymbolTable::take_piece(std::uint32_t build_id, Table table, Fields& body) {
  const Key key{build_id, table, body.number()};
  const std::uint32_t line = body.number();
  const std::uint32_t signature = body.number();
  const std::uint32_t offset = body.number();
  if (offset == 0) {
    partial_key_ = key;
    partial_.clear();
  }
  if (body.failed() || key != partial_key_ || offset != partial_.size() || offset > kLongestText)
    return;
  partial_ += body.rest();
  const std::vector<std::string> parts = absl::StrSplit(partial_, '\0');
  if (parts.size() < 4) return;
  if (texts_.size() >= limits::kSites) {
    throw Error("it names more than {} trace points, which is the limit", limits::kSites);
  }
  texts_.try_emplace(key, SiteText{parts[0], parts[1], parts[2], line, signature});
}

}  // namespace ticktrail::recorder
