// Mutual exclusion: against interrupts, and against other cores. state.h includes this.
#pragma once

namespace ticktrail {

#ifdef TICKTRAIL_PORT_HAS_MASK
using port::Mask;
#else
/// Masks interrupts for as long as it lives. Its entry point has asked ticktrail_lacks_access. Do
/// not declare one const: GCC then keeps it in memory.
class Mask {
 public:
  TICKTRAIL_INLINE Mask()
      : before_(port::mask_interrupts()), inside_(per_core[kFlagged ? this_core() : 0].inside) {
    if (kFlagged && TICKTRAIL_LIKELY(inside_ == 0 && is_masked())) {
      inside_ = flag();
      entered_ = true;
    }
    TICKTRAIL_COMPILER_BARRIER();
  }
  TICKTRAIL_INLINE ~Mask() {
    TICKTRAIL_COMPILER_BARRIER();
    if (entered_) inside_ = 0;
    port::restore_interrupts(before_);
  }

  /// False if the caller could not mask interrupts, or may have interrupted the recorder.
  TICKTRAIL_INLINE bool alone() const {
#ifdef TICKTRAIL_PORT_KNOWS_INTRUDERS
    if (!kFlagged) return TICKTRAIL_LIKELY(before_ == 0) ? is_masked() : !port::passes_mask();
#endif
    return TICKTRAIL_LIKELY(entered_);
  }
  /// Whether the caller is a trace point in TICKTRAIL_CLOCK(), which the recorder is reading.
  TICKTRAIL_INLINE bool is_from_clock() const {
    return kClockMayBeTraced && !entered_ && inside_ == flag();
  }

 private:
  /// A flag tells that the recorder has been entered, unless the core's own state does.
#ifdef TICKTRAIL_PORT_KNOWS_INTRUDERS
  static constexpr bool kFlagged = kClockMayBeTraced;
#else
  static constexpr bool kFlagged = true;
#endif
  TICKTRAIL_INLINE static bool is_masked() {
    return TICKTRAIL_CHECKS_ACCESS || !ticktrail_is_unprivileged();
  }
  TICKTRAIL_INLINE static uint32_t flag() {
    return kClockMayBeTraced ? port::active_interrupt() + 1 : 1;
  }

  uint32_t before_;
  uint32_t& inside_;
  bool entered_ = false;
};
#endif

/// Excludes the other cores without an atomic instruction. Take it with interrupts masked, and
/// never for an ordinary record.
class CoreLock {
 public:
  TICKTRAIL_INLINE CoreLock() {
    if (kCores == 1) return;
    // Burns' algorithm: yield to lower cores, then wait for higher ones to yield or finish.
    const uint32_t me = this_core();
    do {
      wants(me, false);
      while (any_wants(0, me)) {
      }
      wants(me, true);
    } while (any_wants(0, me));
    while (any_wants(me + 1, kCores)) {
    }
    Barrier::between_cores();
  }
  TICKTRAIL_INLINE ~CoreLock() {
    if (kCores > 1) wants(this_core(), false);
  }

 private:
  TICKTRAIL_INLINE static volatile bool* flags() {
    static volatile bool wanted[kCores];
    return wanted;
  }
  TICKTRAIL_INLINE static void wants(uint32_t core, bool wanted) {
    Barrier::between_cores();
    flags()[core] = wanted;
    Barrier::between_cores();
  }
  TICKTRAIL_INLINE static bool any_wants(uint32_t from, uint32_t to) {
    while (from < to && !flags()[from]) ++from;
    return from < to;
  }
};

}  // namespace ticktrail
