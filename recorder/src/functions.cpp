// The hooks of -finstrument-functions. The host names each address from the ELF.
#include "state.h"

#if TICKTRAIL_ENABLED && TICKTRAIL_FUNCTIONS && defined(__GNUC__)

namespace ticktrail {
namespace {

TICKTRAIL_INLINE void record_function(void* function, uint32_t exit) {
  // Start-up code is instrumented too, and runs before the state has its values.
  if (ticktrail_lacks_access() || state.has_initial_values())
    ticktrail_about(TICKTRAIL_RECORD_FUNCTION, exit, function);
}

}  // namespace
}  // namespace ticktrail

// Weak, so that firmware with hooks of its own still links.
extern "C" __attribute__((weak)) TICKTRAIL_HOT void __cyg_profile_func_enter(void* function,
                                                                             void* /*caller*/) {
  ticktrail::record_function(function, 0);
}
extern "C" __attribute__((weak)) TICKTRAIL_HOT void __cyg_profile_func_exit(void* function,
                                                                            void* /*caller*/) {
  ticktrail::record_function(function, 1);
}

#endif
