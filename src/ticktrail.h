/* Arduino finds a library by a header in this folder. */
#include "ticktrail/ticktrail.h"
