/* Records every interrupt that has a handler in C, under the name of its peripheral.
 *
 * A core has 32 interrupt lines, and a matrix routes any peripheral to any line. The linker sends
 * the calls that route a peripheral or install a handler here. ESP-IDF's own hooks would miss most
 * interrupts, or else run each handler under one spinlock. */
#include <esp_private/cache_utils.h>
#include <soc/interrupts.h>
#include <ticktrail/ticktrail.h>

typedef void (*handler_function)(void* argument);

/* In the trace, the peripherals' numbers follow those of the lines. */
enum { kLines = 32, kFirstLine = TICKTRAIL_ESP_FIRST_LINE, kFirstPeripheral = kFirstLine + kLines };

static struct line {
  handler_function handler;
  void* argument;
  uint16_t number; /* Its peripheral's; its own if it has several; 0 if it has none. */
  uint8_t index;
  bool named;
} lines[TICKTRAIL_CORES][kLines];

volatile uint32_t ticktrail_esp_interrupts[TICKTRAIL_CORES];

/* Returns the interrupt that this one has preempted, or 0. */
TICKTRAIL_HELPER uint32_t enter(uint32_t number) {
  const uint32_t outer = ticktrail_active_interrupt();
  ticktrail_esp_interrupts[TICKTRAIL_THIS_CORE] = number;
  ticktrail_irq_entered(number);
  return outer;
}

TICKTRAIL_HELPER void leave(uint32_t number, uint32_t outer) {
  ticktrail_irq_left(number);
  ticktrail_esp_interrupts[TICKTRAIL_THIS_CORE] = outer;
}

/* The peripherals' names are in flash. */
static TICKTRAIL_OUTLINE void name(uint32_t number) {
  if (number >= kFirstPeripheral) {
    ticktrail_irq_named(number, esp_isr_names[number - kFirstPeripheral]);
    return;
  }
  char text[] = "CPU interrupt 00";
  text[sizeof text - 3] += (number - kFirstLine) / 10;
  text[sizeof text - 2] += (number - kFirstLine) % 10;
  ticktrail_irq_named(number, text);
}

static TICKTRAIL_UNTRACED void dispatch(void* argument) {
  struct line* const line = argument;
  const uint32_t number = line->number != 0 ? line->number : kFirstLine + (uint32_t)line->index;
  /* Flash cannot go off during a handler, since that needs a task to run on each core. */
  if (!line->named && ticktrail_has_started() && spi_flash_cache_enabled()) {
    line->named = true;
    name(number);
  }
  const uint32_t outer = enter(number);
  line->handler(line->argument);
  leave(number, outer);
}

/* It is also called to enable and disable a peripheral, perhaps while flash is off. */
void __real_esp_rom_route_intr_matrix(int core, uint32_t peripheral, uint32_t index);
TICKTRAIL_UNTRACED void __wrap_esp_rom_route_intr_matrix(int core, uint32_t peripheral,
                                                         uint32_t index) {
  if (core < TICKTRAIL_CORES && peripheral < ETS_MAX_INTR_SOURCE && index < kLines) {
    struct line* const line = &lines[core][index];
    uint32_t number = kFirstPeripheral + peripheral;
    if (line->number != 0 && line->number != number) number = kFirstLine + index;
    if (line->number != number) {
      line->number = (uint16_t)number;
      line->named = false;
    }
  }
  __real_esp_rom_route_intr_matrix(core, peripheral, index);
}

/* Puts `dispatch` in place of a handler that is about to be installed, and returns the last one. */
TICKTRAIL_HELPER handler_function interpose(int index, handler_function* handler, void** argument) {
  if (index < 0 || index >= kLines) return NULL;
  struct line* const line = &lines[TICKTRAIL_THIS_CORE][index];
  const handler_function last = line->handler;
  if (*handler == NULL) {
    line->number = 0;
    line->named = false;
    return last;
  }
  line->handler = *handler;
  line->argument = *argument;
  line->index = (uint8_t)index;
  *handler = dispatch;
  *argument = line;
  return last;
}

#ifdef __XTENSA__
handler_function __real_xt_set_interrupt_handler(int, handler_function, void*);
TICKTRAIL_UNTRACED handler_function __wrap_xt_set_interrupt_handler(int index,
                                                                    handler_function handler,
                                                                    void* argument) {
  const handler_function last = interpose(index, &handler, &argument);
  const handler_function installed = __real_xt_set_interrupt_handler(index, handler, argument);
  return installed == dispatch ? last : installed;
}
#else
void __real_intr_handler_set(int, handler_function, void*);
TICKTRAIL_UNTRACED void __wrap_intr_handler_set(int index, handler_function handler,
                                                void* argument) {
  interpose(index, &handler, &argument);
  __real_intr_handler_set(index, handler, argument);
}
#endif

/* Where the core's own timer gives the tick, the kernel's assembly calls this directly. */
#if CONFIG_FREERTOS_SYSTICK_USES_CCOUNT
int __real_xPortSysTickHandler(void);
TICKTRAIL_UNTRACED int __wrap_xPortSysTickHandler(void) {
  const uint32_t outer = enter(TICKTRAIL_TICK);
  const int must_switch = __real_xPortSysTickHandler();
  leave(TICKTRAIL_TICK, outer);
  return must_switch;
}
#endif
