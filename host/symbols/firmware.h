#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/elf_file.h"
#include "symbols/function_table.h"

namespace ticktrail {

/// What the source says of a trace point.
struct SiteText {
  std::string file;
  std::string text;
  /// The spelling of a zone's arguments, or a machine's state.
  std::string detail;
  std::uint32_t line = 0;
  std::uint32_t signature = 0;
};

/// The id that firmware reports, as its ELF gives it.
struct BuildId {
  enum class Match {
    kOther,
    kSitesOnly,  ///< The code differs, so the ELF must not name an address.
    kWhole,
  };

  /// 0 for an ELF without the recorder.
  explicit BuildId(const ElfFile& elf);
  Match match(std::uint32_t reported) const;

  std::uint32_t value = 0;
  bool covers_code = false;
};

/// The names in a firmware's ELF file.
class Firmware {
 public:
  /// Throws Error if the trace points cannot be told apart.
  explicit Firmware(const ElfFile& elf);

  // Each gives null or an empty name for what it does not know.
  const SiteText* site(std::uint32_t id) const;
  std::string interrupt_name(std::uint32_t number) const;
  std::string function_name(std::uint32_t address) const;
  std::string function_around(std::uint32_t address) const;
  /// The variable that holds `address`, such as `lock` or `device+0x10`.
  std::string variable_name(std::uint32_t address) const;

 private:
  struct Variable {
    std::string name;
    std::uint64_t size = 0;
  };

  void read_sites(const ElfFile& elf);
  void read_vectors(const ElfFile& elf, const std::vector<ElfFile::Symbol>& symbols);
  void read_variables(const std::vector<ElfFile::Symbol>& symbols);

  absl::flat_hash_map<std::uint32_t, SiteText> sites_;
  FunctionTable functions_;
  std::vector<std::uint32_t> vectors_;
  std::vector<std::string> zephyr_interrupts_;
  /// Null unless the chip is recognised.
  std::string_view (*chip_interrupt_name_)(std::uint32_t) = nullptr;
  /// By address.
  std::map<std::uint64_t, Variable> variables_;
  bool is_riscv_ = false;
  bool has_gic_ = false;
  bool has_generic_timer_ = false;
};

/// The values of the string literals in `spelling`, which is C or C++ source. Adjacent literals
/// are joined, and a comma starts the next value.
std::vector<std::string> read_literals(std::string_view spelling);

}  // namespace ticktrail
