/* For the interrupt dispatcher of a Cortex-A or Cortex-R with Arm's GIC. See docs/arm.md. */
#ifndef TICKTRAIL_GIC_H
#define TICKTRAIL_GIC_H

#include "ticktrail.h"

#if TICKTRAIL_ENABLED

/* This symbol tells the host that the numbers are a GIC's, and whether some are the timer's. */
#ifdef TICKTRAIL_CORTEX_AR
__asm__(".weak ticktrail_gic\n.set ticktrail_gic, " TICKTRAIL_SPELL(TICKTRAIL_HAS_GENERIC_TIMER));
#endif

/* With 1020 to 1023, the GIC says that there is no interrupt to handle. */
TICKTRAIL_HELPER uint32_t ticktrail_enter_gic(uint32_t id) {
  if (id / 4 != 255) ticktrail_irq_entered(id);
  return id;
}
TICKTRAIL_HELPER void ticktrail_leave_gic(const uint32_t* id) {
  if (*id / 4 != 255) ticktrail_irq_left(*id);
}

/* The interrupt with this ID runs from here to the end of the scope. */
#define TRAIL_GIC_IRQ(id) \
  TICKTRAIL_ON_LEAVING(ticktrail_leave_gic, uint32_t, ticktrail_gic_scope) = ticktrail_enter_gic(id)

#else
#define TRAIL_GIC_IRQ(id) ((void)(0 && (id)))
#endif

#endif
