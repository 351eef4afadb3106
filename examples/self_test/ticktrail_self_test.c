/* Measures the recorder's clock and cost on a real board, for `ticktrail doctor` to judge.
 * docs/self-test.md is its manual. host/capture/self_test.cpp knows its names and its counts. */
#include <ticktrail/ticktrail.h>

/* Call it after ticktrail_start in TICKTRAIL_STREAM mode, with interrupts on. It takes about ten
 * seconds, and masks interrupts four times for about 50 ms.
 * `send` sends all that ticktrail_read gives; it is NULL if a sender task or a probe does that.
 * `sleep_ms` puts the core to sleep as the firmware does; it is NULL if the firmware never does. */
void ticktrail_self_test(uint32_t core_hz, void (*send)(void), void (*sleep_ms)(uint32_t));

enum { ZONES = 32, SHORT_LOOPS_IN_LONG = 256, SLEEP_MS = 100 };

/* mask() gives false where it cannot mask interrupts. core_id() needs the same privilege. */
#if defined(__GNUC__) && defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
static bool mask(void) {
  uint32_t masked;
  __asm volatile("cpsid i\nmrs %0, primask" : "=r"(masked)::"memory");
  return masked != 0;
}
static void unmask(void) { __asm volatile("cpsie i\nisb" ::: "memory"); }
static uint32_t core_id(void) { return *(const volatile uint32_t*)0xE000ED00; }
#elif defined(__GNUC__) && defined(__riscv) && !defined(__linux__)
/* csrci and csrsi of mstatus.MIE, in a form that needs no Zicsr in -march. */
static bool mask(void) {
  __asm volatile(".insn i 0x73, 7, x0, x8, 0x300" ::: "memory");
  return true;
}
static void unmask(void) { __asm volatile(".insn i 0x73, 6, x0, x8, 0x300" ::: "memory"); }
static uint32_t core_id(void) { return 0; }
#else
static bool mask(void) { return false; }
static void unmask(void) {}
static uint32_t core_id(void) { return 0; }
#endif

#ifdef __VERSION__
#define COMPILER __VERSION__
#else
#define COMPILER "not known"
#endif
#if defined(__OPTIMIZE_SIZE__)
#define OPTIMISATION ", for size"
#elif defined(__OPTIMIZE__)
#define OPTIMISATION ", optimised"
#else
#define OPTIMISATION ""
#endif

static void count_down(uint32_t rounds) {
  for (volatile uint32_t left = ZONES + rounds; left != 0; left = left - 1) {
  }
}
/* Through this pointer every loop runs the same instructions from the same addresses. */
static void (*const volatile loop)(uint32_t) = count_down;

static void count_down_in_zones(uint32_t rounds) {
  for (volatile uint32_t left = ZONES + rounds; left != 0; left = left - 1) {
    TRAIL_ZONE("self-test zone");
  }
}
static void (*const volatile loop_in_zones)(uint32_t) = count_down_in_zones;

#define MEASURE(name, statement)     \
  do {                               \
    TRAIL_BEGIN("self-test: " name); \
    statement;                       \
    TRAIL_END("self-test: " name);   \
  } while (0)

static void send_nothing(void) {}

/* The host compares each stretch between two pauses with its own clock. */
static void pause_trace(void (*send)(void)) {
  ticktrail_stop();
  send();
  ticktrail_resume();
}

void ticktrail_self_test(uint32_t core_hz, void (*send)(void), void (*sleep_ms)(uint32_t)) {
  /* About 0.2 ms, which is less than a period of SysTick. A long loop has several periods. */
  const uint32_t short_rounds = core_hz / 32768 + 1;
  const uint32_t long_rounds = short_rounds * SHORT_LOOPS_IN_LONG;
  const bool can_mask = mask();
  const uint32_t id = can_mask ? core_id() : 0;
  unmask();
  if (send == NULL) send = send_nothing;

  pause_trace(send);
  TRAIL_COUNTER("self-test: begin", core_hz);
  TRAIL_LOG("self-test: CPUID %08lx, compiler " COMPILER OPTIMISATION, (unsigned long)id);
  for (int step = 0; step < 32; ++step) {
    MEASURE("no zones", loop(0));
    MEASURE("zones", loop_in_zones(0));
    mask();
    MEASURE("short loop", loop(short_rounds));
    unmask();
    send();
    loop(long_rounds / 2); /* This gives a sender task or a probe the time to read. */
  }
  for (int step = 0; can_mask && step < 4; ++step) {
    mask();
    MEASURE("masked", loop(long_rounds));
    unmask();
    send();
  }

  pause_trace(send);
  for (int step = 0; step < 128; ++step) {
    MEASURE("awake", loop(long_rounds));
    send();
  }

  pause_trace(send);
  for (int step = 0; sleep_ms != NULL && step < 32; ++step) {
    MEASURE("asleep", sleep_ms(SLEEP_MS));
    send();
  }

  pause_trace(send);
  TRAIL_MARK("self-test: end");
  pause_trace(send);
}
