// RV32 and RV64, in machine mode.
#pragma once

// WCH's start-up code enters main in user mode, where mstatus and mcause are out of reach. Its
// compiler is known by its XW extension. The RV32E chips stay in machine mode.
#if defined(__riscv_xw) && !defined(__riscv_32e) && !defined(TICKTRAIL_PRIVILEGED)
// clang-format off
#error "ticktrail: WCH's start-up code enters main in user mode, where the recorder would trap. Make it stay in machine mode, then define TICKTRAIL_PRIVILEGED; see docs/chips.md"
// clang-format on
#endif

// Newer assemblers want Zicsr named in -march, so the instructions are given by their encoding.
#define TICKTRAIL_CSR(function, operands) ".insn i 0x73, " #function ", " operands

namespace ticktrail {
namespace port {

TICKTRAIL_INLINE uint32_t mask_interrupts() {
  uintptr_t status;  // csrrci mstatus, MIE
  __asm volatile(TICKTRAIL_CSR(7, "%0, x8, 0x300") : "=r"(status)::"memory");
  return status & 8;
}

TICKTRAIL_INLINE void restore_interrupts(uint32_t enabled) {
  __asm volatile(TICKTRAIL_CSR(2, "x0, %0, 0x300")::"r"(enabled) : "memory");  // csrs mstatus
}

TICKTRAIL_INLINE uint32_t active_interrupt() {
  uintptr_t cause;  // csrr mcause
  __asm volatile(TICKTRAIL_CSR(2, "%0, x0, 0x342") : "=r"(cause));
#ifdef TICKTRAIL_ESP
  cause += TICKTRAIL_ESP_FIRST_LINE;
#endif
  return cause & 0x7FF;
}

TICKTRAIL_INLINE void memory_barrier() { __asm volatile("fence rw, rw" ::: "memory"); }

#define TICKTRAIL_PORT_HAS_SAMPLER
constexpr uint32_t kReturnAddressBit = 0;
TICKTRAIL_INLINE bool is_exception_return(uintptr_t /*word*/) { return false; }

/// The registers of the code that the sampler has interrupted.
struct Interrupted {
  TICKTRAIL_INLINE Interrupted(uintptr_t ra, uintptr_t sp, uintptr_t s0)
      : link_register(ra), stack_pointer(sp), frame_pointer(s0) {
    __asm volatile(TICKTRAIL_CSR(2, "%0, x0, 0x341") : "=r"(address));  // csrr mepc
  }
  TICKTRAIL_INLINE static uintptr_t known_stack_end() { return 0; }

  uintptr_t address = 0;
  uintptr_t link_register;
  uintptr_t stack_pointer;
  uintptr_t frame_pointer;
  uint32_t interrupt = 0;
};

// The port has no clock. mcycle may stop in WFI and nothing standard would show it, and where mtime
// lies is up to the platform.

}  // namespace port
}  // namespace ticktrail
