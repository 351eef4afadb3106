/* How AArch64 code gets a site's id from the linker. 32-bit code does it as a Cortex-M does. */
#ifndef TICKTRAIL_PORTS_CORTEX_AR_SITE_H
#define TICKTRAIL_PORTS_CORTEX_AR_SITE_H

#define TICKTRAIL_NUMBER(operand) "%c" #operand
#define TICKTRAIL_LOAD_ID(id) "movz %w0, #:abs_g0:" id
#define TICKTRAIL_ID_REGISTER "=r"

#endif
