#include "symbols/debug_info.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>

namespace ticktrail {
namespace {

/// DWARF's numbers of the two registers.
struct Registers {
  unsigned stack_pointer;
  unsigned frame_pointer;
};

std::optional<Registers> registers_of(unsigned machine) {
  switch (machine) {
    case EM_ARM: return Registers{13, 7};  // As Thumb code has it.
    case EM_AARCH64: return Registers{31, 29};
    case EM_RISCV: return Registers{2, 8};
    case EM_X86_64: return Registers{7, 6};
    default: return std::nullopt;
  }
}

/// How far below the frame's top a register is saved; 0 if it is not. None if it is somewhere else.
std::optional<std::uint64_t> saved_at(Dwarf_Frame* frame, int number) {
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* steps = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_register(frame, number, room.data(), &steps, &count) != 0) return std::nullopt;
  if (count == 0) return 0;
  if (count != 2 || steps[0].atom != DW_OP_call_frame_cfa || steps[1].atom != DW_OP_plus_uconst)
    return std::nullopt;
  return 0 - steps[1].number;
}

std::optional<FrameRule> rule_of(Dwarf_Frame* frame, Registers registers) {
  Dwarf_Op* top = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_cfa(frame, &top, &count) != 0 || count != 1 || top->atom != DW_OP_bregx ||
      (top->number != registers.stack_pointer && top->number != registers.frame_pointer)) {
    return std::nullopt;
  }
  const auto return_address = saved_at(frame, dwarf_frame_info(frame, nullptr, nullptr, nullptr));
  const auto frame_pointer = saved_at(frame, static_cast<int>(registers.frame_pointer));
  if (!return_address || !frame_pointer) return std::nullopt;
  if (top->number == registers.frame_pointer) {
    return FrameRule{FrameRule::Base::kFramePointer, top->number2, *return_address, *frame_pointer};
  }
  // GCC's tables do not say when an epilogue has popped the frame pointer back into its register.
  const bool popped = *frame_pointer > top->number2;
  return FrameRule{FrameRule::Base::kStackPointer, top->number2, *return_address,
                   popped ? 0 : *frame_pointer};
}

/// Where the function that holds `address` is declared.
SourceLine declaration_in(Dwarf_Die& unit, std::uint64_t address) {
  struct Search {
    std::uint64_t address;
    SourceLine found;
  } search{address, {}};
  const auto look = [](Dwarf_Die* function, void* argument) -> int {
    auto& own = *static_cast<Search*>(argument);
    Dwarf_Addr start = 0;
    int line = 0;
    if (dwarf_lowpc(function, &start) != 0 || start <= 1 ||
        dwarf_haspc(function, own.address) != 1 || dwarf_decl_line(function, &line) != 0) {
      return DWARF_CB_OK;
    }
    const char* file = dwarf_decl_file(function);
    if (file != nullptr) own.found = {file, static_cast<std::uint32_t>(line)};
    return DWARF_CB_ABORT;
  };
  dwarf_getfuncs(&unit, look, &search, 0);
  return search.found;
}

}  // namespace

DebugInfo::DebugInfo(ElfFile& elf)
    : machine_(elf.machine()),
      dwarf_(dwarf_begin_elf(elf.handle(), DWARF_C_READ, nullptr), dwarf_end),
      eh_frame_(dwarf_getcfi_elf(elf.handle()), dwarf_cfi_end) {
  if (!dwarf_) return;
  hide_discarded_frames(elf);
  debug_frame_ = dwarf_getcfi(dwarf_.get());
  index_units();
}

// Where flash starts at 0, they would be taken for those of real code. libdw passes over an entry
// whose length is 0.
void DebugInfo::hide_discarded_frames(ElfFile& elf) {
  const auto section = elf.section(".debug_frame");
  if (!section) return;
  Elf_Data* data = elf_getdata(elf_getscn(elf.handle(), section->index), nullptr);
  if (data == nullptr || data->d_buf == nullptr) return;
  const auto* identity = reinterpret_cast<unsigned char*>(elf_getident(elf.handle(), nullptr));
  const std::size_t width = elf.pointer_size();
  Dwarf_CFI_Entry entry;
  for (Dwarf_Off at = 0; dwarf_next_cfi(identity, data, false, at, &at, &entry) == 0;) {
    if (dwarf_cfi_cie_p(&entry) || entry.fde.start + 2 * width > entry.fde.end) continue;
    std::uint64_t start = 0;
    std::uint64_t length = 0;
    std::memcpy(&start, entry.fde.start, width);
    std::memcpy(&length, entry.fde.start + width, width);
    if (start > 1) continue;
    discarded_end_ = std::max(discarded_end_, length + 2);
    std::memset(const_cast<std::uint8_t*>(entry.fde.start) + width, 0, width);
  }
}

// Clang writes no .debug_aranges, which libdw's own search needs.
void DebugInfo::index_units() {
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr;
       dwarf_get_units(dwarf_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&unit, next, &base, &start, &end)) > 0;) {
      if (start > 1 && end > start) units_[start] = {end, dwarf_dieoffset(&unit)};
    }
  }
}

std::optional<FrameRule> DebugInfo::frame_rule(std::uint64_t address) const {
  const std::optional<Registers> registers = registers_of(machine_);
  for (Dwarf_CFI* table : {debug_frame_, eh_frame_.get()}) {
    Dwarf_Frame* found = nullptr;
    if (!registers || dwarf_cfi_addrframe(table, address, &found) != 0) continue;
    const std::unique_ptr<Dwarf_Frame, void (*)(void*)> frame(found, std::free);
    return rule_of(frame.get(), *registers);
  }
  return std::nullopt;
}

SourceLine DebugInfo::source_line(std::uint64_t address) const {
  const auto after = units_.upper_bound(address);
  Dwarf_Die unit;
  if (after == units_.begin() || address >= std::prev(after)->second.end ||
      dwarf_offdie(dwarf_.get(), std::prev(after)->second.offset, &unit) == nullptr) {
    return {};
  }
  if (address < discarded_end_) return declaration_in(unit, address);
  Dwarf_Line* row = dwarf_getsrc_die(&unit, address);
  const char* file = dwarf_linesrc(row, nullptr, nullptr);
  int line = 0;
  if (file == nullptr || dwarf_lineno(row, &line) != 0) return {};
  return {file, static_cast<std::uint32_t>(line)};
}

}  // namespace ticktrail
