#include "symbols/firmware.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "format/build_id.h"
#include "model/error.h"
#include "symbols/interrupt_names.h"
#include "symbols/zephyr_interrupts.h"

namespace ticktrail {
namespace {

/// As many of `count` words as the ELF loads at `address`.
std::vector<std::uint32_t> words_at(const ElfFile& elf, std::uint64_t address, std::size_t count) {
  const std::string_view bytes = elf.bytes_at(address, 4 * count);
  std::vector<std::uint32_t> words(bytes.size() / 4);
  if (!words.empty()) std::memcpy(words.data(), bytes.data(), 4 * words.size());
  return words;
}

const ElfFile::Symbol* find_symbol(const std::vector<ElfFile::Symbol>& symbols,
                                   std::string_view name) {
  const auto found = std::ranges::find(symbols, name, &ElfFile::Symbol::name);
  return found != symbols.end() ? &*found : nullptr;
}

/// Without the suffix that makes a static variable's symbol unique, as in `lock.3`.
std::string source_name(std::string_view symbol) {
  symbol = symbol.substr(0, std::min(symbol.find(".lto_priv"), symbol.find(".llvm")));
  const std::size_t last = symbol.find_last_not_of("0123456789");
  if (last != std::string_view::npos && symbol[last] == '.') symbol = symbol.substr(0, last);
  return demangle(symbol);
}

}  // namespace

BuildId::BuildId(const ElfFile& elf) {
  const std::vector<ElfFile::Symbol> symbols = elf.symbols();
  const auto words_of = [&](std::string_view name, std::size_t count) {
    const ElfFile::Symbol* symbol = find_symbol(symbols, name);
    return symbol != nullptr ? words_at(elf, symbol->address, count) : std::vector<std::uint32_t>();
  };
  std::vector<std::uint32_t> code;
  if (const auto words = words_of("ticktrail_code", 2); words.size() == 2) {
    const wire::CodeRange range{words[0], static_cast<std::int32_t>(words[1])};
    code = words_at(elf, range.first_word(), static_cast<std::size_t>(std::max(range.words(), 0)));
  }
  const auto sites = words_of("ticktrail_build", wire::kSiteWords);
  covers_code = !code.empty();
  value = wire::make_build_id(sites.size() == wire::kSiteWords ? sites.data() : nullptr,
                              code.data(), static_cast<std::int32_t>(code.size()));
}

BuildId::Match BuildId::match(std::uint32_t reported) const {
  if (reported == value) return Match::kWhole;
  const std::uint32_t code_bits =
      (value & wire::kLinkedIds) != 0 ? wire::kCodeBits : ~wire::kLinkedIds;
  return covers_code && ((reported ^ value) & ~code_bits) == 0 ? Match::kSitesOnly : Match::kOther;
}

Firmware::Firmware(const ElfFile& elf) : is_riscv_(elf.machine() == ElfFile::kRiscv) {
  const std::vector<ElfFile::Symbol> symbols = elf.symbols();
  functions_.add(elf);
  read_sites(elf);
  read_variables(symbols);
  zephyr_interrupts_ = zephyr_interrupt_names(elf, symbols, functions_);
  // ticktrail/gic.h defines this.
  if (const ElfFile::Symbol* gic = find_symbol(symbols, "ticktrail_gic")) {
    has_gic_ = true;
    has_generic_timer_ = gic->address != 0;
  }
  if (elf.machine() != ElfFile::kArm || has_gic_) return;
  read_vectors(elf, symbols);
  // The Pico SDK installs handlers in a table in RAM, of which the ELF knows nothing.
  if (find_symbol(symbols, "__unhandled_user_irq") != nullptr) {
    const bool is_rp2350 = find_symbol(symbols, "isr_irq51") != nullptr;
    chip_interrupt_name_ = is_rp2350 ? rp2350_interrupt_name : rp2040_interrupt_name;
  }
}

void Firmware::read_sites(const ElfFile& elf) {
  const auto ids = elf.section("ticktrail_ids");
  const auto texts = elf.section("ticktrail_text");
  if (!ids) return;
  if (!texts) throw Error("its section ticktrail_text is gone; do not discard or strip it");
  const std::uint64_t limit = is_riscv_ ? wire::kNamelessSite : 0x10000;
  if (ids->address + ids->size + 2 > limit) {
    throw Error(
        "its trace points do not fit their ids: it has {}, from address {:#x}, and the limit is {} "
        "from 0. Define TICKTRAIL_PORTABLE_IDS=1",
        ids->size / 2, ids->address, limit / 2 - 1);
  }
  std::array<std::uint32_t, 3> numbers{};
  for (std::string_view rest = texts->bytes; !rest.empty();) {
    const std::size_t length = rest.find('\0');
    if (length == std::string_view::npos || rest.size() - length <= sizeof numbers) {
      throw Error("its section ticktrail_text is damaged");
    }
    std::vector<std::string> parts = read_literals(rest.substr(0, length));
    std::memcpy(numbers.data(), &rest[length + 1], sizeof numbers);
    rest.remove_prefix(length + 1 + sizeof numbers);
    // Where the compiler has shared one copy of a site's code, the spelling may stand apart.
    if (length == 0) continue;
    parts.resize(std::max<std::size_t>(parts.size(), 3));
    const SiteText site{parts[0], parts[1], parts[2], numbers[1], numbers[2]};
    const SiteText& first = sites_.try_emplace(numbers[0], site).first->second;
    if (first.text != site.text || first.signature != site.signature) {
      if (first.text == site.text && first.file == site.file) continue;
      throw Error("the trace points at {}:{} and {}:{} have one id; move either by a line",
                  first.file, first.line, site.file, site.line);
    }
  }
}

void Firmware::read_vectors(const ElfFile& elf, const std::vector<ElfFile::Symbol>& symbols) {
  // The table is the first place, at a section or a symbol, whose words look like handlers.
  const auto is_handler = [&](std::uint32_t word) {
    const auto* function = functions_.find(word & ~1U);
    return word % 2 == 1 && function != nullptr && function->address == (word & ~1U);
  };
  std::vector<std::uint64_t> places;
  for (const ElfFile::Section& section : elf.sections()) {
    if (section.loaded) places.push_back(section.address);
  }
  for (const ElfFile::Symbol& symbol : symbols) {
    if (symbol.address % 128 == 0) places.push_back(symbol.address);
  }
  for (const std::uint64_t place : places) {
    std::vector<std::uint32_t> words = words_at(elf, place, 512);
    if (words.size() < 16 || words[0] == 0 || words[0] % 4 != 0 || !is_handler(words[1])) continue;
    const auto end = std::find_if(words.begin() + 16, words.end(), [&](std::uint32_t word) {
      return word != 0 && !is_handler(word);
    });
    vectors_.assign(words.begin(), end);
    return;
  }
}

void Firmware::read_variables(const std::vector<ElfFile::Symbol>& symbols) {
  for (const ElfFile::Symbol& symbol : symbols) {
    if (!symbol.is_variable || symbol.size == 0 || symbol.name.starts_with(".L")) continue;
    variables_.try_emplace(symbol.address, Variable{std::string(symbol.name), symbol.size});
  }
}

const SiteText* Firmware::site(std::uint32_t id) const {
  const auto found = sites_.find(id);
  return found != sites_.end() ? &found->second : nullptr;
}

std::string Firmware::interrupt_name(std::uint32_t number) const {
  const std::uint32_t line = is_riscv_ ? number : number - kFirstChipInterrupt;
  if (line < zephyr_interrupts_.size() && !zephyr_interrupts_[line].empty()) {
    return zephyr_interrupts_[line];
  }
  if (is_riscv_) return std::string(riscv_interrupt_name(number));
  if (const auto name = cortex_ar_exception_name(number); !name.empty()) return std::string(name);
  if (has_gic_) return gic_interrupt_name(number, has_generic_timer_);
  if (chip_interrupt_name_ != nullptr && !chip_interrupt_name_(number).empty()) {
    return std::string(chip_interrupt_name_(number));
  }
  // A handler that stands in several places is the default one, or does not tell them apart.
  if (number >= 2 && number < vectors_.size() &&
      std::ranges::count(vectors_, vectors_[number]) == 1) {
    if (std::string name = function_name(vectors_[number]); !name.empty()) return name;
  }
  return vectors_.empty() ? "" : std::string(cortex_m_exception_name(number));
}

std::string Firmware::variable_name(std::uint32_t address) const {
  const auto after = variables_.upper_bound(address);
  if (after == variables_.begin()) return {};
  const auto& [start, variable] = *std::prev(after);
  const std::uint64_t offset = address - start;
  if (offset >= variable.size) return {};
  std::string name = source_name(variable.name);
  if (offset == 0) return name;
  // What is allocated from an array, such as FreeRTOS's ucHeap, is not a part of it.
  if (absl::AsciiStrToLower(name).ends_with("heap")) return {};
  return fmt::format("{}+{:#x}", name, offset);
}

std::string Firmware::function_around(std::uint32_t address) const {
  const auto* function = functions_.find(address);
  return function != nullptr ? demangle(function->name) : "";
}

std::string Firmware::function_name(std::uint32_t address) const {
  return functions_.name_of_pointer(address);
}

}  // namespace ticktrail
