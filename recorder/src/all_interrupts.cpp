// Traces a Cortex-M's interrupts through a vector table in RAM, whose entries lead to a wrapper.
#include "state.h"

#if TICKTRAIL_ENABLED
#if defined(TICKTRAIL_PORT_HAS_VECTOR_TABLE) && defined(__GNUC__)

extern "C" {
/// TRAIL_SAMPLER defines this.
extern __attribute__((weak)) void (*const ticktrail_sampler)();
/// The Pico SDK's default handler. The SDK installs a handler only in place of that.
__attribute__((weak)) void __unhandled_user_irq();
}

namespace ticktrail {
namespace {

using Handler = void (*)();

constexpr uint32_t kFirstInterrupt = 16;
constexpr uint32_t kVectors = kFirstInterrupt + TICKTRAIL_INTERRUPTS;
/// The core wants a table aligned to a power of two that holds it.
constexpr uint32_t kAlignment = kVectors <= 64    ? 256
                                : kVectors <= 128 ? 512
                                : kVectors <= 256 ? 1024
                                                  : 2048;

struct alignas(kAlignment) Tables {
  volatile Handler vectors[kVectors];
  volatile Handler handlers[kVectors];  ///< What each wrapped vector was before.
} tables[kCores];

TICKTRAIL_HOT TICKTRAIL_OUTLINE void traced_interrupt() {
  const uint32_t number = port::active_interrupt();
  ticktrail_record0(TICKTRAIL_TAG(TICKTRAIL_RECORD_IRQ, 0) + TICKTRAIL_WRAPPED + number);
  void (*handler)() TICKTRAIL_NOTHROW = nullptr;
  handler = reinterpret_cast<decltype(handler)>(tables[this_core()].handlers[number]);
  handler();
  ticktrail_record0(TICKTRAIL_TAG(TICKTRAIL_RECORD_IRQ + 1, 0) + TICKTRAIL_WRAPPED + number);
}

/// A SysTick that has interrupted a task is a kernel's, whose handler may need its EXC_RETURN. It
/// gets its vector back.
TICKTRAIL_HOT TICKTRAIL_OUTLINE Handler choose_tick(uint32_t exception_return) {
  Tables& own = tables[this_core()];
  if (port::returns_to_process_stack(exception_return)) {
    const Handler handler = own.handlers[port::kSysTick];
    own.vectors[port::kSysTick] = handler;
    return handler;
  }
  keep_time(kWrapperHook);
  return traced_interrupt;
}
TICKTRAIL_JUMP_TO_CHOICE(traced_tick, choose_tick)

TICKTRAIL_INLINE bool is_left_alone(Handler handler) {
  return reinterpret_cast<uintptr_t>(handler) % 2 == 0 || handler == traced_interrupt ||
         handler == traced_tick || handler == __unhandled_user_irq ||
         (&ticktrail_sampler != nullptr && handler == ticktrail_sampler);
}

/// The ELF has only the table in flash. The host takes this name for a function's address.
TICKTRAIL_INLINE void name_by_address(uint32_t number, Handler handler) {
  char name[11];
  auto address = reinterpret_cast<uintptr_t>(handler);
  for (char* digit = name + 9; digit != name + 1; address /= 16)
    *digit-- = "0123456789abcdef"[address % 16];
  name[0] = '0';
  name[1] = 'x';
  name[10] = '\0';
  ticktrail_irq_named(number, name);
}

/// One that stands in several places is the default handler, or does not tell them apart.
TICKTRAIL_INLINE bool is_unique(const volatile Handler* table, uint32_t count, Handler handler) {
  uint32_t found = 0;
  for (uint32_t number = 2; number < count; ++number) found += table[number] == handler ? 1 : 0;
  return found == 1;
}

}  // namespace
}  // namespace ticktrail

using namespace ticktrail;

TICKTRAIL_UNTRACED bool ticktrail_trace_all_interrupts() {
  if (ticktrail_lacks_access() || !Mask().alone()) return false;
  const uint32_t count = kFirstInterrupt + port::interrupt_lines();
  if (count > kVectors) return false;
  Tables& own = tables[this_core()];
  const auto* const old = reinterpret_cast<const volatile Handler*>(port::vector_table());
  for (uint32_t number = 0; number < count && old != own.vectors; ++number)
    own.vectors[number] = old[number];
  {
    Mask mask;
    if (!port::move_vector_table(reinterpret_cast<uintptr_t>(own.vectors))) return false;
  }

  for (uint32_t number = port::kSysTick; number < count; ++number) {
    const Handler handler = own.vectors[number];
    if (!(TICKTRAIL_IRQ_FILTER(number)) || is_left_alone(handler)) continue;
    if (port::is_in_ram(reinterpret_cast<uintptr_t>(old)) && is_unique(old, count, handler))
      name_by_address(number, handler);
    own.handlers[number] = handler;
    own.vectors[number] = number == port::kSysTick ? traced_tick : traced_interrupt;
  }
  port::finish_writes();
  return true;
}

#else
TICKTRAIL_UNTRACED bool ticktrail_trace_all_interrupts() { return false; }
#endif
#endif
