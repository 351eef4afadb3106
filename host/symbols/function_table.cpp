#include "symbols/function_table.h"

#include <cxxabi.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <tuple>

#include "io/line_reader.h"
#include "model/error.h"

namespace ticktrail {
namespace {

using Function = FunctionTable::Function;

// Labels of the linker, such as `_stext`, yield to the function that they stand before.
bool comes_before(const Function& left, const Function& right) {
  if (left.address != right.address) return left.address < right.address;
  const auto rank = [](const Function& function) {
    return std::tuple(!function.is_function, function.name.find_first_not_of('_'));
  };
  return rank(left) < rank(right);
}

}  // namespace

std::string demangle(std::string_view name) {
  std::string mangled(name);
  if (!name.starts_with("_Z")) return mangled;
  const std::unique_ptr<char, decltype(&std::free)> text(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), std::free);
  return text ? text.get() : mangled;
}

FunctionTable::FunctionTable(const Symbols& symbols) {
  for (const std::filesystem::path& path : symbols.paths) {
    if (is_directory(path)) continue;
    Input input(path.string());
    add(input);
  }
}

void FunctionTable::add(Input& input) {
  const std::size_t before = functions_.size();
  if (Cursor cursor(input, 0, 4); ElfFile::recognises(cursor.peek(4))) {
    add(ElfFile(input));
  } else {
    add_map(read_symbol_file(input));
  }
  if (functions_.size() == before) {
    throw Error("{} names no functions; give a System.map, or an ELF that is not stripped",
                input.name());
  }
}

void FunctionTable::add(const ElfFile& elf, ElfFile::Table table) {
  std::vector<Function> added;
  for (const ElfFile::Symbol& symbol : elf.symbols(table)) {
    // `$t` and the like only tell a disassembler what follows.
    if (!symbol.in_code || symbol.name.starts_with('$') || symbol.name.starts_with(".L")) continue;
    added.push_back(
        {symbol.address, symbol.size, names_.emplace_back(symbol.name), symbol.is_function});
  }
  for (const ElfFile::Section& section : elf.sections()) {
    if (section.address != 0 || section.name == ".text") {
      added.push_back({section.address + section.size});
    }
  }
  merge(std::move(added));
}

void FunctionTable::add_map(std::string text) {
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::vector<Function> added;
  for (std::string_view rest = without_bom(names_.emplace_back(std::move(text))); !rest.empty();) {
    std::string_view line = take_line(rest);
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    std::uint64_t address = 0;
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), address, 16);
    line.remove_prefix(end - line.data());
    if (error != std::errc() || line.size() < 4 || line[0] != ' ' || line[2] != ' ') continue;
    const char type = line[1];
    if (type == 'a' || type == 'A' || line[3] == '$') continue;
    const bool is_code = type == 't' || type == 'T' || type == 'w' || type == 'W';
    // A module's name follows a tab.
    line = line.substr(3, line.find('\t', 3) - 3);
    added.push_back({address, 0, is_code ? line.substr(0, line.find_last_not_of(' ') + 1) : ""});
  }
  merge(std::move(added));
}

void FunctionTable::merge(std::vector<Function> added) {
  std::stable_sort(added.begin(), added.end(), comes_before);
  for (auto entry = added.begin(), next = entry; entry != added.end(); ++entry) {
    while (next != added.end() && next->address <= entry->address) ++next;
    if (entry->size == 0) entry->size = next != added.end() ? next->address - entry->address : 1;
  }
  // A label inside a function must not hide the rest of it.
  const auto old_count = static_cast<std::ptrdiff_t>(functions_.size());
  Function outer;
  for (const Function& entry : added) {
    const bool inside = entry.address > outer.address && entry.address - outer.address < outer.size;
    if (entry.name.empty() || (inside && !entry.is_function)) continue;
    if (entry.is_function) outer = entry;
    functions_.push_back(entry);
  }
  std::inplace_merge(functions_.begin(), functions_.begin() + old_count, functions_.end(),
                     comes_before);
}

const Function* FunctionTable::find(std::uint64_t address) const {
  const auto after = std::ranges::upper_bound(functions_, address, {}, &Function::address);
  if (after == functions_.begin()) return nullptr;
  const auto best = std::ranges::lower_bound(functions_, after[-1].address, {}, &Function::address);
  return address - best->address < best->size ? &*best : nullptr;
}

std::string FunctionTable::name_of_pointer(std::uint64_t pointer) const {
  const std::uint64_t address = pointer & ~std::uint64_t{1};
  const Function* function = find(address);
  return function != nullptr && function->address == address ? demangle(function->name) : "";
}

std::string FunctionTable::name_of(std::uint64_t address) const {
  const Function* function = find(address);
  return function != nullptr ? demangle(function->name) : fmt::format("{:#x}", address);
}

}  // namespace ticktrail
