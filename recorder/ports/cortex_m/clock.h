// The default clock of a Cortex-M: SysTick, which runs on in sleep but shows only the place in its
// period, and the cycle counter, which has 32 bits but may stop in sleep or be absent.
//
// It only reads SysTick, and never its control register, since that read would clear COUNTFLAG.
// docs/recorder-internals.md has the reasoning. `Registers` has a static function for each register
// that is used, so that tests can play the part of a chip.
#pragma once

#include "../../format/memory.h"

namespace ticktrail {
namespace port {

constexpr uint32_t kPendSv = 14;
constexpr uint32_t kSysTick = 15;
/// The cycles by which two readings of both counters can disagree when neither has stopped.
constexpr uint32_t kClockSlack = 32;
/// An ordinary critical section keeps the tick waiting for fewer cycles than this.
constexpr uint32_t kOrdinaryWait = 4096;

/// How the short path reads the time. Each value is the offset of its code in read_clock_quickly.
enum ClockPath : uint32_t {
  kBySysTick = 0,
  kBySysTickAndCycles = 32,
  kByCheckedCycles = 62,
  kByCycles = 78,
};

/// What the short path needs. It sends an event to the slow path, which takes a full reading,
/// unless the registers are as this expects.
struct LastReading {
  uint32_t expected;  ///< The reload value; for kBySysTick doubled, plus 1 if it is pending.
  uint32_t base;      ///< The time at which SysTick will next reach 0.
  uint32_t mark;      ///< SysTick's value at that reading, plus the cycle counter's.
  uint32_t context;   ///< The exception that made it, in the low 9 bits.
};

/// A full reading has three steps: take, judge and accept. Interrupts are masked for all functions
/// but judge and is_first_hook.
template <class Registers>
class SysTickClock {
 public:
  /// What the clock knows besides the time.
  struct alignas(4) Status {
    uint8_t pending;
    uint8_t awaited_hooks;  ///< Reloads that are counted, and whose hook is still to come.
    bool in_step;           ///< SysTick runs at the core's rate, as far as can be told.
    bool hooked;            ///< A hook has run, and each reload since has been explained.
  };

  struct Reading {
    Status status;
    bool sure;  ///< False if the time since the last reading is in doubt.
    uint32_t period;
    /// From the period down to 1. The interrupt comes at 0, so that is where a period starts.
    uint32_t left;
    uint32_t cycles;     ///< Just after `left` was read; 0 if there is no counter.
    uint32_t blur;       ///< The cycles that reading `left` took.
    uint32_t by_cycles;  ///< The last reading's time, plus the cycles since.
    uint32_t time;
    LastReading
        last;  ///< The one before, until judge gives it this one's `expected` and `context`.
    wire::ClockSource source;
    ClockPath path;
    /// SysTick's value and the cycles at the start of the reading, and both once more for `left`.
    uint32_t first_value;
    uint32_t first_cycles;
    uint32_t cycles_before;
    uint32_t value;
  };

  /// `self` is where it will lie, as it is made as a constant and then copied.
  TICKTRAIL_UNTRACED constexpr explicit SysTickClock(SysTickClock* self)
      : addresses_(&self->last_.mark), last_{UINT32_MAX, 0, 0, 0} {}

  /// Time starts at 0, and stays there until one of the counters runs.
  TICKTRAIL_INLINE void start() {
    wire::clear_words(reinterpret_cast<uint32_t*>(&own_), sizeof own_ / 4);
    own_.has_counter = Registers::start_cycles();
    own_.source = wire::ClockSource::kAbsent;
    own_.status.in_step = !has_counter();
    own_.period = Registers::reload() + 1;
    last_.base = Registers::value();
    last_.mark = last_.base + cycles();
    start_counting_reloads();
  }

  /// The time of the last reading, plus the cycles since.
  TICKTRAIL_INLINE uint32_t now() const { return last_.base - last_.mark + cycles(); }
  TICKTRAIL_INLINE static wire::ClockSource source() { return own_.source; }
  TICKTRAIL_INLINE static uint32_t period() { return own_.period; }

  /// Reads the present time as default_clock_path.h does. False if that takes a full reading.
  TICKTRAIL_INLINE bool step(uint32_t& time) {
    if (!has_counter()) {
      const uint32_t pending = Registers::pending();
      if (2 * Registers::reload() + pending != last_.expected) return false;
      const uint32_t value = Registers::value();
      if (value > last_.mark) return false;
      last_.mark = value;
      last_.context = Registers::active_interrupt();
      time = last_.base - value;
      return true;
    }
    const uint32_t value = Registers::value();
    const uint32_t count = Registers::cycles();
    const uint32_t rise = value + count - last_.mark;
    if (own_.source != wire::ClockSource::kSysTickAndCycles) {
      time = last_.base - last_.mark + count;
      return last_.expected != UINT32_MAX && (own_.source != wire::ClockSource::kCheckedCycles ||
                                              rise + kClockSlack <= 2 * kClockSlack);
    }
    if (Registers::reload() != last_.expected || is_after(rise, kClockSlack)) return false;
    last_.mark += rise;
    time = last_.base - value;
    return true;
  }

  /// Whether a hook, one bit of `kind` for each, is the first in this run of SysTick's handler. A
  /// handler may have several, so a new run is told by one of them coming again.
  TICKTRAIL_INLINE static bool is_first_hook(uint8_t kind) {
    if (kind == 0 || Registers::active_interrupt() != kSysTick) return false;
    const bool first = own_.hooks_seen == 0 || (own_.hooks_seen & kind) != 0;
    own_.hooks_seen = static_cast<uint8_t>(first ? kind : own_.hooks_seen | kind);
    return first;
  }

  TICKTRAIL_INLINE void take(Reading& reading) const {
    reading.status = own_.status;
    reading.first_value = Registers::value();
    reading.first_cycles = cycles();
    reading.period = Registers::reload() + 1;
    reading.status.pending = Registers::pending();
    reading.cycles_before = cycles();
    reading.value = Registers::value();
    reading.cycles = cycles();
    reading.last = last_;
  }

  /// Works out the reading's time.
  TICKTRAIL_INLINE static void judge(Reading& reading, bool is_hook) {
    Status& status = reading.status;
    const uint32_t context = Registers::active_interrupt();
    complete(reading);

    // Each reload pends the interrupt, and leads to one run of the handler.
    const uint32_t counted = status.awaited_hooks;
    const uint32_t awaited =
        is_hook ? 1U + status.pending : counted + (status.pending > own_.status.pending ? 1 : 0);
    status.awaited_hooks = static_cast<uint8_t>(awaited);
    const uint32_t reloaded = awaited > counted ? (awaited - counted) * reading.period : 0;

    reading.sure = true;
    reading.time = reading.by_cycles;
    if (Registers::kMayCount && !(status.in_step && own_.status.in_step)) {
      // The cycle counter is all there is.
    } else if (reading.period == own_.period && !own_.restart_announced) {
      reading.time = reading.last.base + reloaded - reading.left;
      check_reloads(reading, is_hook && counted == 0, is_hook, context);
    } else {
      // SysTick was set up anew. How long after the last reading is known only if we were told.
      const uint32_t passed = reloaded + reading.period - reading.left;
      reading.sure = own_.restart_announced;
      if (own_.tickless) {
        judge_sleep(reading, passed);
      } else if (!has_counter()) {
        reading.time += 1 + passed;
      }
    }

    if (has_counter() && reading.blur == 0) {
      // pyOCD and probe-rs switch the counter off as they disconnect.
      Registers::start_cycles();
      reading.sure = false;
    }
    // While SysTick has stood still since the start, the host takes no time for right.
    if (reading.by_cycles == 0) reading.sure = true;
    if (is_hook) {
      reading.last.context = 0;
      status.hooked = true;
      --status.awaited_hooks;
    } else {
      reading.last.context = context;
      own_.period_seen = reading.period;
    }
    choose_path(reading);
  }

  /// Makes it the last reading. False if another has been made since it was taken.
  TICKTRAIL_INLINE bool accept(const Reading& reading) {
    if (last_.base != reading.last.base || last_.mark != reading.last.mark) return false;
    own_.status = reading.status;
    own_.source = reading.source;
    own_.period = reading.period;
    own_.blur = reading.blur;
    own_.restart_announced = false;
    last_ = {reading.last.expected, reading.time + reading.left, reading.left + reading.cycles,
             reading.last.context};
    addresses_.choose(reading.path);
    return true;
  }

  /// For a reading that is not sure: wire::kTickWaited, or 0 for any other cause.
  TICKTRAIL_INLINE static uint8_t take_cause() {
    const uint8_t cause = own_.cause;
    own_.cause = 0;
    return cause;
  }

  /// A kernel is about to start SysTick, with a hook in its handler.
  TICKTRAIL_INLINE void announce_restart() {
    own_.restart_announced = true;
    own_.started_by_kernel = own_.source == wire::ClockSource::kAbsent;
    start_counting_reloads();
  }

  /// Tickless idle stretches one period over the sleep, and then returns to its grid of ticks.
  /// Call this just after a full reading.
  TICKTRAIL_INLINE void begin_tickless() {
    own_.tickless = true;
    own_.period_seen = 0;
    own_.sleep_start = now();
    own_.tick_period = own_.period;
    own_.most_ticks = (1U << 30) / own_.period;
    own_.next_tick = last_.base - own_.status.awaited_hooks * own_.period;
    leave_short_path();
  }

  /// In a sleep of so many ticks: whether SysTick was stretched over it, or was not read.
  TICKTRAIL_INLINE static bool followed_sleep(uint32_t ticks) {
    return own_.period_seen != own_.tick_period || ticks < 2;
  }

  /// SysTick is back on the grid, and the kernel has counted so many ticks since begin_tickless.
  /// The work is left to the next reading. Some ports have yet to restore the reload value, and
  /// gain a tick if the short period after the sleep ends before they do.
  TICKTRAIL_INLINE static void announce_ticks(uint32_t ticks) {
    own_.sleep_start = tick_after(ticks) - own_.tick_period - 1;
    own_.restart_announced = true;
    own_.status.awaited_hooks = own_.status.pending = 0;
  }

  /// The kernel has counted so many ticks since begin_tickless.
  TICKTRAIL_INLINE void end_tickless(uint32_t ticks) {
    own_.tickless = false;
    Reading reading;
    take(reading);
    complete(reading);
    // The reload value may still be that of the shortened period after the sleep.
    reading.period = own_.tick_period;
    reading.status.hooked = true;
    reading.status.awaited_hooks = reading.status.pending;
    reading.time = tick_after(ticks) + reading.status.pending * reading.period - reading.left;
    if (is_after(reading.by_cycles, reading.time)) reading.time = reading.by_cycles;
    choose_path(reading);
    accept(reading);
  }

 private:
  TICKTRAIL_INLINE static bool has_counter() { return Registers::kMayCount && own_.has_counter; }
  TICKTRAIL_INLINE static uint32_t cycles() { return has_counter() ? Registers::cycles() : 0; }
  TICKTRAIL_INLINE static bool is_after(uint32_t time, uint32_t other) {
    return static_cast<int32_t>(time - other) > 0;
  }

  /// The time of the tick that follows so many since begin_tickless. A sleep that SysTick cannot
  /// span is left to ticktrail_sleep_end.
  TICKTRAIL_INLINE static uint32_t tick_after(uint32_t ticks) {
    return own_.next_tick + (ticks < own_.most_ticks ? ticks * own_.tick_period : 0);
  }

  TICKTRAIL_INLINE void leave_short_path() {
    last_.expected = UINT32_MAX;
    addresses_.choose(kBySysTick);
  }

  TICKTRAIL_INLINE void start_counting_reloads() {
    own_.status.awaited_hooks = own_.status.pending = Registers::pending();
    leave_short_path();
  }

  /// What follows from the registers alone. It is no part of take, to keep the masked run short.
  TICKTRAIL_INLINE static void complete(Reading& reading) {
    const uint32_t before = reading.cycles_before;
    reading.blur = reading.cycles - before;
    reading.left = reading.value != 0 ? reading.value : reading.period;
    reading.by_cycles = reading.last.base - reading.last.mark + reading.cycles;
    // Less 1, so that 0 counts as the highest value.
    if (reading.value - 1 > reading.first_value - 1) reading.status.pending = 1;
    reading.status.in_step = reading.first_value - reading.value >= before - reading.first_cycles;
  }

  /// How the short path goes on from the reading, and what the trace calls that.
  TICKTRAIL_INLINE static void choose_path(Reading& reading) {
    using wire::ClockSource;
    const Status& status = reading.status;
    uint32_t& expected = reading.last.expected = reading.period - 1;
    bool stays_slow = reading.left == reading.period || own_.tickless;
    reading.path = kBySysTick;
    if (!has_counter()) {
      expected += expected + status.pending;
      reading.source = !status.hooked           ? own_.source
                       : own_.started_by_kernel ? ClockSource::kKernelSysTick
                                                : ClockSource::kSysTick;
      // Each event is in doubt until the hook runs again.
      if (!status.hooked && reading.source != ClockSource::kAbsent) stays_slow = true;
    } else if (!status.in_step) {
      stays_slow = false;
      reading.path = kByCycles;
      reading.source = ClockSource::kUncheckedCycles;
    } else {
      if (!stays_slow) reading.path = status.hooked ? kBySysTickAndCycles : kByCheckedCycles;
      reading.source = status.hooked ? ClockSource::kSysTickAndCycles : ClockSource::kCheckedCycles;
    }
    if (stays_slow) expected = UINT32_MAX;
  }

  /// For a reading in a tickless sleep, so many cycles after SysTick was set up anew.
  TICKTRAIL_INLINE static void judge_sleep(Reading& reading, uint32_t passed) {
    // The first reading after a sleep comes at once. If it seems to come much later than the next
    // tick, the short period before that tick was loaded twice.
    reading.sure = !own_.restart_announced || passed < reading.period * 3 / 2;
    const uint32_t time = own_.sleep_start + 1 + passed;
    if (is_after(time, reading.by_cycles)) reading.time = time;
  }

  /// The reading's time has the reloads that interrupts have told of. This looks for others.
  /// `counts`: it is a hook, and no reading has counted its reload.
  TICKTRAIL_INLINE static void check_reloads(Reading& reading, bool counts, bool is_hook,
                                             uint32_t context) {
    Status& status = reading.status;
    const uint32_t earliest = reading.by_cycles - reading.blur;
    bool missed = false;
    if (is_after(earliest, reading.time)) {
      // Time cannot have run back. One more reload is in order if this reading may have come
      // between the handler's entry and its hook.
      const uint32_t reloads =
          has_counter() ? (earliest - reading.time - 1) / reading.period + 1 : 1;
      reading.time += reloads * reading.period;
      missed = reloads > 1 || status.awaited_hooks != 0 || context == 0;
      if (!missed) status.awaited_hooks = 1;
      if (context == kSysTick) own_.records_before_hook = true;
    } else if (counts) {
      reading.sure = !may_have_been_early(reading.time - reading.period - earliest, reading.last);
    } else if (context == 0 && status.awaited_hooks > status.pending) {
      missed = true;  // The handler has run without its hook.
      status.awaited_hooks = status.pending;
    }
    if (kept_tick_waiting(reading)) {
      reading.sure = status.hooked = false;
      own_.cause = wire::kTickWaited;
      return;
    }
    if (!missed && (is_hook || status.hooked)) return;

    // Nothing has counted the periods, so only a core that has stayed awake knows the time. Before
    // the first hook, the trace's clock source tells the host that.
    if (status.pending == 0) status.hooked = false;
    reading.sure = !missed && own_.source == wire::ClockSource::kAbsent;
    if (has_counter()) {
      reading.sure = reading.time - earliest <= reading.blur + own_.blur + kClockSlack;
      if (!reading.sure || !(is_hook || status.hooked)) reading.time = reading.by_cycles;
    }
  }

  /// With SysTick alone, a tick that has waited for part of a period looks the same as one that has
  /// waited for whole periods more. This is whether that part, since the last reading, is too long
  /// for an ordinary critical section.
  TICKTRAIL_INLINE static bool kept_tick_waiting(const Reading& reading) {
    if (has_counter() || !reading.status.hooked || reading.status.awaited_hooks == 0) return false;
    const uint32_t most = reading.period / 4 > kOrdinaryWait ? reading.period / 4 : kOrdinaryWait;
    return reading.period - reading.left > most && reading.time - reading.by_cycles > most &&
           !own_.tickless;
  }

  /// For a hook whose reload no reading has counted: whether the last one may have come after that
  /// reload unnoticed. `unseen` is the time that this one would show beyond the cycles since, had
  /// there been no reload.
  TICKTRAIL_INLINE static bool may_have_been_early(uint32_t unseen, const LastReading& last) {
    if (has_counter()) return unseen <= kClockSlack;
    const uint32_t context = last.context & 0x1FF;
    return static_cast<int32_t>(unseen) >= 0 &&
           (context == kSysTick ? own_.records_before_hook : context != 0 && context != kPendSv);
  }

  // The short path loads these two with one instruction.
  typename Registers::Addresses addresses_;
  LastReading last_;

  /// What the short path does not touch. It starts as zero, and so takes no flash.
  static struct Own {
    Status status;
    wire::ClockSource source;
    uint8_t hooks_seen;
    bool has_counter;
    bool records_before_hook;  ///< SysTick's own handler has done so.
    bool restart_announced;
    bool started_by_kernel;
    bool tickless;
    uint8_t cause;
    uint32_t period;
    uint32_t period_seen;  ///< By the last reading that was no hook.
    uint32_t blur;
    uint32_t sleep_start;
    uint32_t tick_period;
    uint32_t most_ticks;
    uint32_t next_tick;  ///< The time of the first tick that the kernel had not counted.
  } own_;
};

template <class Registers>
typename SysTickClock<Registers>::Own SysTickClock<Registers>::own_;

}  // namespace port
}  // namespace ticktrail
