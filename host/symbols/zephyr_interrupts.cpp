#include "symbols/zephyr_interrupts.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

namespace ticktrail {
namespace {

constexpr std::uint64_t kMostLines = 4096;
constexpr std::size_t kLongestDeviceName = 64;

/// 0 if the ELF loads nothing there.
std::uint64_t pointer_at(const ElfFile& elf, std::uint64_t address) {
  const std::string_view bytes = elf.bytes_at(address, elf.pointer_size());
  std::uint64_t pointer = 0;
  if (!bytes.empty()) std::memcpy(&pointer, bytes.data(), bytes.size());
  return pointer;
}

/// A `struct device` begins with a pointer to its name.
std::string_view device_name(const ElfFile& elf, std::uint64_t device) {
  const std::string_view bytes = elf.bytes_at(pointer_at(elf, device), kLongestDeviceName);
  return bytes.substr(0, bytes.find('\0'));
}

}  // namespace

std::vector<std::string> zephyr_interrupt_names(const ElfFile& elf,
                                                std::span<const ElfFile::Symbol> symbols,
                                                const FunctionTable& functions) {
  const auto table = std::ranges::find(symbols, "_sw_isr_table", &ElfFile::Symbol::name);
  if (table == symbols.end()) return {};
  std::set<std::uint64_t> devices;
  for (const ElfFile::Symbol& symbol : symbols) {
    if (symbol.name.starts_with("__device_dts_ord_")) devices.insert(symbol.address);
  }

  // An entry is the handler's argument, then the handler.
  const std::uint64_t entry_size = std::uint64_t{2} * elf.pointer_size();
  std::vector<std::string> names(std::min(table->size / entry_size, kMostLines));
  std::map<std::string, int> uses;
  for (std::size_t line = 0; line < names.size(); ++line) {
    const std::uint64_t entry = table->address + line * entry_size;
    const std::uint64_t argument = pointer_at(elf, entry);
    std::string name = functions.name_of_pointer(pointer_at(elf, entry + elf.pointer_size()));
    if (name == "nrfx_isr") name = functions.name_of_pointer(argument);  // It only calls that.
    if (name.empty() || name == "z_irq_spurious") continue;
    if (devices.contains(argument)) name += fmt::format(" ({})", device_name(elf, argument));
    ++uses[name];
    names[line] = std::move(name);
  }
  for (std::size_t line = 0; line < names.size(); ++line) {
    if (uses[names[line]] > 1) names[line] += fmt::format(" IRQ {}", line);
  }
  return names;
}

}  // namespace ticktrail
