// The system registers of AArch64, at EL1 or above.
#pragma once

namespace ticktrail {
namespace port {

TICKTRAIL_INLINE uint32_t mask_interrupts() {
  uint64_t before;
  __asm volatile("mrs %0, daif\nmsr daifset, #3" : "=r"(before)::"memory");
  return static_cast<uint32_t>(before);
}

TICKTRAIL_INLINE void restore_interrupts(uint32_t before) {
  __asm volatile("msr daif, %0" ::"r"(uint64_t{before}) : "memory");
}

/// No register tells an IRQ from an FIQ.
TICKTRAIL_INLINE uint32_t active_interrupt() { return TICKTRAIL_ARM_IRQ; }

#define TICKTRAIL_READ(name) "mrs %0, " name
#define TICKTRAIL_WRITE(name) "msr " name ", %0"
#define TICKTRAIL_CNTFRQ "cntfrq_el0"
#define TICKTRAIL_CTR "ctr_el0"
#define TICKTRAIL_PMCCNTR "pmccntr_el0"
#define TICKTRAIL_PMCNTENSET "pmcntenset_el0"
#define TICKTRAIL_PMCR "pmcr_el0"
#define TICKTRAIL_CLEAN_LINE "dc cvac, %0"
#define TICKTRAIL_READ_CNTPCT TICKTRAIL_READ("cntpct_el0")
#define TICKTRAIL_READ_CNTVCT TICKTRAIL_READ("cntvct_el0")

}  // namespace port
}  // namespace ticktrail
