/* The API under its usual name, since Arduino has only src on the include path. */
#include "../../recorder/include/ticktrail/ticktrail.h"
