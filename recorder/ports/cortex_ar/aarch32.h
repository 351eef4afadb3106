// The system registers of a 32-bit Cortex-A or Cortex-R, in any mode but User.
#pragma once

namespace ticktrail {
namespace port {

TICKTRAIL_INLINE uint32_t mask_interrupts() {
  uint32_t before;
  __asm volatile("mrs %0, cpsr\ncpsid if" : "=r"(before)::"memory");
  return before;
}

TICKTRAIL_INLINE void restore_interrupts(uint32_t before) {
  __asm volatile("msr cpsr_c, %0" ::"r"(before) : "memory");
}

TICKTRAIL_INLINE uint32_t active_interrupt() {
  const uint32_t mode = ticktrail_processor_mode();
  if (mode == TICKTRAIL_ABORT_MODE || mode == TICKTRAIL_UNDEFINED_MODE) return TICKTRAIL_ARM_FAULT;
  return mode == TICKTRAIL_FIQ_MODE ? TICKTRAIL_ARM_FIQ : TICKTRAIL_ARM_IRQ;
}

// A register is given as the operands of mrc and mcr.
#define TICKTRAIL_READ(name) "mrc p15, 0, %0, " name
#define TICKTRAIL_WRITE(name) "mcr p15, 0, %0, " name
#define TICKTRAIL_CNTFRQ "c14, c0, 0"
#define TICKTRAIL_CTR "c0, c0, 1"
#define TICKTRAIL_PMCCNTR "c9, c13, 0"
#define TICKTRAIL_PMCNTENSET "c9, c12, 1"
#define TICKTRAIL_PMCR "c9, c12, 0"
#define TICKTRAIL_CLEAN_LINE TICKTRAIL_WRITE("c7, c10, 1")  // DCCMVAC
#define TICKTRAIL_READ_CNTPCT "mrrc p15, 0, %Q0, %R0, c14"
#define TICKTRAIL_READ_CNTVCT "mrrc p15, 1, %Q0, %R0, c14"

}  // namespace port
}  // namespace ticktrail
