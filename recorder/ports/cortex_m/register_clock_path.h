// The short path for Thumb-2, where the clock is a register at a fixed address. It does what
// try_store does, in 15 instructions for a record with no words; compilers take several more.
// record.cpp includes this.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses, misc-definitions-in-headers): it is included once
namespace ticktrail {

/// For an event that the short path has counted as dropped.
TICKTRAIL_HOT TICKTRAIL_OUTLINE void after_dropping() {
  if (!is_still_dropping(0)) keep_time();
}

}  // namespace ticktrail

// clang-format off
// In unprivileged code cpsid does nothing and PRIMASK reads as 0. No RAM has been touched yet.
#ifdef TICKTRAIL_PRIVILEGED
#define TICKTRAIL_CHECK_MASK(spare, failed)
#else
#define TICKTRAIL_CHECK_MASK(spare, failed) "mrs " spare ", primask\n cbz " spare ", " failed "\n"
#endif

// Stores the record if there is room, and otherwise goes to `full`. The word after a core's window
// is the address of the clock.
#define TICKTRAIL_STORE(cursor, limit, reserve, commit, full)  \
  "ldm r3, {" cursor ", " limit ", ip}\n"                      \
  reserve                                                      \
  "cmp " cursor ", " limit "\n"                                \
  "bhs " full "\n"                                             \
  "ldr ip, [ip]\n"                                             \
  "strd r0, ip, [" cursor "], #8\n"                            \
  commit

#define TICKTRAIL_SHORT_PATH(signature, portable_path, slow_path, cursor, limit, save, reserve, commit, restore, leave) \
  __attribute__((naked)) TICKTRAIL_HOT void signature {                              \
    __asm volatile(                                                                  \
        ".if %c[is_register] == 0\n b %c[portable]\n .else\n"                        \
        save                                                                         \
        "ldr r3, 6f\n"                                                               \
        "mrs " cursor ", primask\n"                                                  \
        "cbnz " cursor ", 4f\n"                                                      \
        "cpsid i\n"                                                                  \
        TICKTRAIL_CHECK_MASK(cursor, "5f")                                           \
        "ldr r3, [r3]\n"                                                             \
        TICKTRAIL_STORE(cursor, limit, reserve, commit, "2f")                        \
        "1: cpsie i\n"                                                               \
        leave                                                                        \
        /* No room. This gives 0 for kOff, and a carry for kDropping. */             \
        "2: adds " cursor ", #2\n"                                                   \
        "beq 1b\n"                                                                   \
        "bcs 3f\n"                                                                   \
        "cpsie i\n"                                                                  \
        "5:" restore "b %c[slow]\n"                                                  \
        /* The word after State::dropping is the address of the count. */            \
        "3: ldr r0, [ip]\n adds r0, #1\n str r0, [ip]\n"                             \
        "cpsie i\n"                                                                  \
        restore "b %c[dropped]\n"                                                    \
        /* Already masked. NMI and HardFault may have interrupted the recorder. */   \
        "4: mrs " cursor ", ipsr\n"                                                  \
        "subs " cursor ", #2\n"                                                      \
        "cmp " cursor ", #2\n"                                                       \
        "blo 5b\n"                                                                   \
        "ldr r3, [r3]\n"                                                             \
        TICKTRAIL_STORE(cursor, limit, reserve, commit, "5b")                        \
        leave                                                                        \
        ".balign 4\n6: .4byte %c[state]\n .endif"                                    \
        ::[is_register] "i"(kClockIsRegister ? 1 : 0), [state] "i"(&state),          \
          [portable] "i"(portable_path), [slow] "i"(slow_path),                      \
          [dropped] "i"(after_dropping));                                            \
  }

TICKTRAIL_SHORT_PATH(ticktrail_record0(uint32_t), record0, record_slowly, "r1", "r2",
                     "", "", "str r1, [r3]\n", "", "bx lr\n")
TICKTRAIL_SHORT_PATH(ticktrail_record1(uint32_t, uint32_t), record1, record_pair_slowly,
                     "r2", "r4",
                     "push {r4, lr}\n", "subs r4, #4\n",
                     "str r1, [r4, #4]\n strd r2, r4, [r3]\n",
                     "pop {r4, lr}\n", "pop {r4, pc}\n")
TICKTRAIL_SHORT_PATH(ticktrail_record2(uint32_t, uint32_t, uint32_t), record2,
                     record_pair_slowly, "r4", "r5",
                     "push {r4, r5, lr}\n", "subs r5, #8\n",
                     "strd r1, r2, [r5, #4]\n strd r4, r5, [r3]\n",
                     "pop {r4, r5, lr}\n", "pop {r4, r5, pc}\n")
// The slow path copies more than eight words with fewer instructions.
TICKTRAIL_SHORT_PATH(ticktrail_record(uint32_t, const uint32_t*), record_array, record_slowly,
                     "r4", "r5",
                     "push {r4, r5, lr}\n lsrs r2, r0, #27\n cmp r2, #8\n bhi 5f\n",
                     "sub r5, r5, r2, lsl #2\n",
                     "cbz r2, 8f\n subs r1, #4\n"
                     "7: ldr ip, [r1, r2, lsl #2]\n str ip, [r5, r2, lsl #2]\n subs r2, #1\n bne 7b\n"
                     "8: strd r4, r5, [r3]\n",
                     "pop {r4, r5, lr}\n", "pop {r4, r5, pc}\n")
// clang-format on
// NOLINTEND(bugprone-macro-parentheses, misc-definitions-in-headers)
