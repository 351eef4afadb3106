#pragma once

#include <span>
#include <string>
#include <vector>

#include "symbols/elf_file.h"
#include "symbols/function_table.h"

namespace ticktrail {

/// Zephyr's device interrupts share one handler in the vector table, which looks the real one up in
/// `_sw_isr_table`. This names each line of that table; a name is empty where nothing was connected
/// at build time. There are none for other firmware.
std::vector<std::string> zephyr_interrupt_names(const ElfFile& elf,
                                                std::span<const ElfFile::Symbol> symbols,
                                                const FunctionTable& functions);

}  // namespace ticktrail
