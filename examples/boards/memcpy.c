/* These boards have no C library, and the compiler copies structures with this. */
#include <stddef.h>

void* memcpy(void* to, const void* from, size_t size) {
  for (size_t index = 0; index < size; ++index)
    ((volatile char*)to)[index] = ((const char*)from)[index];
  return to;
}
