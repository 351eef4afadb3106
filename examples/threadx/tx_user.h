/* ThreadX's options for these examples. */
#ifndef TX_USER_H
#define TX_USER_H

#define TX_TIMER_TICKS_PER_SECOND 1000

#include <ticktrail/threadx.h>

#endif
