// The names that a core's or a chip's manual gives to interrupts. Each function takes the number
// that the recorder stores, and returns an empty name for one that it does not know.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ticktrail {

/// A Cortex-M numbers the chip's interrupts after its own exceptions.
constexpr std::uint32_t kFirstChipInterrupt = 16;

std::string_view riscv_interrupt_name(std::uint32_t number);
std::string_view cortex_m_exception_name(std::uint32_t number);
std::string_view cortex_ar_exception_name(std::uint32_t number);
/// Cores without the generic timer give its numbers to other things.
std::string gic_interrupt_name(std::uint32_t number, bool has_generic_timer);
std::string_view rp2040_interrupt_name(std::uint32_t number);
std::string_view rp2350_interrupt_name(std::uint32_t number);

}  // namespace ticktrail
