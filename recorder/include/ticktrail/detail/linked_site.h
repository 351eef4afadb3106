/* Ids that the linker gives, with no text in flash and no line in the linker script.
 *
 * Each site adds to sections that are never loaded, and which the linker therefore puts at 0:
 *
 *   ticktrail_ids    two bytes; their address makes the id
 *   ticktrail_text   the source spelling of its file and text, then its id, line and signature
 *   ticktrail_sum*   as many bytes as a hash of the site says
 *
 * The sizes of the sums make the build id. Each object file adds to a sum in two parts, with the
 * second aligned, so that the size also depends on which file the linker put before it. */
#ifndef TICKTRAIL_DETAIL_LINKED_SITE_H
#define TICKTRAIL_DETAIL_LINKED_SITE_H

#include "site_hash.h"

#if defined(TICKTRAIL_LOAD_ID)
/* ticktrail_config.h has the three macros of a site.h. */
#elif defined(__riscv)
#include "../../../ports/riscv/site.h"
#elif defined(__aarch64__)
#include "../../../ports/cortex_ar/site.h"
#elif defined(__arm__)
#include "../../../ports/cortex_m/site.h"
#else
#error "ticktrail: for linked ids on this target, define TICKTRAIL_LOAD_ID in ticktrail_config.h"
#endif

#define TICKTRAIL_SUMS "0,1,2,3,4,5,6,7,8,9"

/* What makes a second section of the same name. Binutils before 2.35 lack `unique`, and Clang
 * before 13 takes any group for one that the linker keeps only once. */
#define TICKTRAIL_FIRST_PART "\"\",%%nobits"
#ifdef __clang__
#define TICKTRAIL_SECOND_PART "\"\",%%nobits,unique,2"
#else
#define TICKTRAIL_SECOND_PART "\"G\",%%nobits,ticktrail_second_parts"
#endif

/* Keeps the lines of an asm from counting against inlining. GCC has it from 7.5 and 8.3. */
#if defined(__clang__) || __GNUC__ >= 9 || (__GNUC__ == 8 && __GNUC_MINOR__ >= 3) || \
    (__GNUC__ == 7 && __GNUC_MINOR__ >= 5)
#define TICKTRAIL_ASM __asm__ __inline__
#else
#define TICKTRAIL_ASM __asm__
#endif

/* Copies of a site that the compiler has put in several files share one symbol. Unoptimised C has
 * no such copies, and its hash is too weak to tell files apart. */
#if defined(__cplusplus) || defined(__OPTIMIZE__)
#define TICKTRAIL_BINDING ".weak "
#else
#define TICKTRAIL_BINDING ".local "
#endif

/* The operands are the id, the hash, the place, the line and the signature. */
#define TICKTRAIL_SYMBOL "ticktrail." TICKTRAIL_NUMBER(1) "." TICKTRAIL_NUMBER(2)

// clang-format off
#define TICKTRAIL_ADD_TO_SUMS(part, start)                                                     \
  ".irp n," TICKTRAIL_SUMS "\n"                                                                \
  ".section ticktrail_sum\\n," part "\n" start                                                 \
  ".set .Lticktrail, (.Lticktrail + " TICKTRAIL_NUMBER(1) " + " TICKTRAIL_NUMBER(3)            \
      " + " TICKTRAIL_NUMBER(4) ") * 48271 %% 2147483647\n"                                    \
  ".skip 1 + (.Lticktrail & 255)\n"                                                            \
  ".endr\n"

#define TICKTRAIL_DEFINE_SITE                                                                  \
  ".pushsection ticktrail_text,\"\",%%progbits\n"                                              \
  ".byte 0\n.4byte " TICKTRAIL_SYMBOL "+2, " TICKTRAIL_NUMBER(3) ", " TICKTRAIL_NUMBER(4) "\n" \
  ".ifndef .Lticktrail\n"                                                                      \
  ".set .Lticktrail, 1\n"                                                                      \
  TICKTRAIL_ADD_TO_SUMS(TICKTRAIL_FIRST_PART, "")                                              \
  TICKTRAIL_ADD_TO_SUMS(TICKTRAIL_SECOND_PART, ".balign 256\n")                                \
  ".endif\n"                                                                                   \
  ".ifndef " TICKTRAIL_SYMBOL "\n"                                                             \
  ".section ticktrail_ids,\"\",%%progbits\n"                                                   \
  TICKTRAIL_BINDING TICKTRAIL_SYMBOL "\n"                                                      \
  TICKTRAIL_SYMBOL ": .2byte 0\n"                                                              \
  TICKTRAIL_ADD_TO_SUMS(TICKTRAIL_FIRST_PART, "")                                              \
  TICKTRAIL_ADD_TO_SUMS(TICKTRAIL_SECOND_PART, "")                                             \
  ".endif\n"                                                                                   \
  ".popsection\n"                                                                              \
  TICKTRAIL_LOAD_ID(TICKTRAIL_SYMBOL "+2")

/* Spelled twice, a literal reaches the assembler with no escape but \\ and \", whatever it holds.
 * Basic asm takes it without looking for operands. */
#define TICKTRAIL_SITE(id, unique, text, detail, signature)                                    \
  TICKTRAIL_HASH(id##_hash, text detail);                                                      \
  enum { id##_place = (__LINE__ % 0x8000) << 16 | (unique) % 0x10000 };                        \
  uint32_t id;                                                                                 \
  TICKTRAIL_ASM(".pushsection ticktrail_text,\"\",%progbits\n.ascii "                          \
                TICKTRAIL_SPELL(TICKTRAIL_SPELL(__FILE__, text, detail)) "\n.popsection");     \
  TICKTRAIL_ASM __volatile__(TICKTRAIL_DEFINE_SITE                                             \
                             : TICKTRAIL_ID_REGISTER(id)                                       \
                             : "i"(TICKTRAIL_HASH_OF(id##_hash)),                              \
                               "i"(id##_place), "i"(__LINE__), "i"(signature))
// clang-format on

/* What a zone keeps for its end. Loading the id again is cheaper than saving it in a register. */
struct ticktrail_zone {
  uint32_t end;
  int hash;
  int place;
};
#define TICKTRAIL_ZONE_OF(id) \
  { (id) + 1, TICKTRAIL_HASH_OF(id##_hash), id##_place }

#ifdef __OPTIMIZE__
/* Not forced inline: a function that is itself not optimised must call it. */
#ifdef TICKTRAIL_RAM_SECTION
__attribute__((section(TICKTRAIL_RAM_SECTION)))
#endif
static inline TICKTRAIL_UNTRACED uint32_t
ticktrail_load_end(uint32_t end, int hash, int place) {
  if (__builtin_constant_p(hash) && __builtin_constant_p(place)) {
    TICKTRAIL_ASM(TICKTRAIL_LOAD_ID(TICKTRAIL_SYMBOL "+3")
                  : TICKTRAIL_ID_REGISTER(end)
                  : "i"(hash), "i"(place));
  }
  return end;
}
#endif

TICKTRAIL_HELPER uint32_t ticktrail_zone_end(const struct ticktrail_zone* zone) {
#ifdef __OPTIMIZE__
  return ticktrail_load_end(zone->end, zone->hash, zone->place);
#else
  return zone->end;
#endif
}

#endif
