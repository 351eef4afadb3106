#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.h"
#include "symbols/elf_file.h"
#include "symbols/symbols.h"

namespace ticktrail {

/// A C++ name as it is written in source; any other name as it is.
std::string demangle(std::string_view name);

/// Which function an address is in.
class FunctionTable {
 public:
  struct Function {
    std::uint64_t address = 0;
    /// Where the source gives no size, it reaches to the next symbol.
    std::uint64_t size = 0;
    /// Mangled. It lasts as long as the table.
    std::string_view name;
    /// False for a label in an ELF's code, and for every symbol of a map, which does not say.
    bool is_function = false;
  };

  FunctionTable() = default;
  /// From each file that `--symbols` names. Folders need a build id, and are passed over.
  explicit FunctionTable(const Symbols& symbols);
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): a deque allocates as it moves.
  FunctionTable(FunctionTable&&) = default;
  FunctionTable& operator=(FunctionTable&&) = default;

  /// An ELF or a System.map. Throws Error, naming the file, if it has no functions.
  void add(Input& input);
  void add(const ElfFile& elf, ElfFile::Table table = ElfFile::Table::kFull);
  /// Lines of `address type name`, as in a System.map, /proc/kallsyms or the output of `nm`.
  void add_map(std::string text);

  /// In order of address. Of several names for one address, the best comes first.
  std::span<const Function> functions() const { return functions_; }
  /// The function that holds `address`, or null.
  const Function* find(std::uint64_t address) const;
  /// Its demangled name, or the address in hex.
  std::string name_of(std::uint64_t address) const;
  /// The demangled name of the function that begins at a pointer, which may have Thumb's bit set.
  /// Empty if none does.
  std::string name_of_pointer(std::uint64_t pointer) const;

 private:
  /// Entries with no name only mark where the code before them ends.
  void merge(std::vector<Function> added);

  std::deque<std::string> names_;
  std::vector<Function> functions_;
};

}  // namespace ticktrail
