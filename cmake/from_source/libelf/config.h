/* What elfutils' libelf and libdw need of Unix, to read an image that is already in memory. */
#pragma once

#include <stdint.h>
#include <sys/types.h>
#ifdef __APPLE__ /* For basename, and before the macros below replace what these declare. */
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#endif

#define HAVE_ERROR_H 1
#define HAVE_GCC_STRUCT 1
#define CHECK_UNDEFINED 1

#define __LITTLE_ENDIAN __ORDER_LITTLE_ENDIAN__
#define __BIG_ENDIAN __ORDER_BIG_ENDIAN__
#define __BYTE_ORDER __BYTE_ORDER__
#define bswap_16 __builtin_bswap16
#define bswap_32 __builtin_bswap32
#define bswap_64 __builtin_bswap64
#define htobe64 __builtin_bswap64
#define be64toh __builtin_bswap64
#define dgettext(domain, text) (text)
#define stpcpy(to, from) (strcpy(to, from) + strlen(from))

/* It is given no file descriptor, so these are never reached. */
#define MAP_FAILED ((void*)-1)
#define mmap(...) MAP_FAILED
#define munmap(...) (-1)
#define pread(...) (-1)
#define pwrite(...) (-1)
#define fcntl(...) (-1)
#define realpath(...) NULL

#define error(...) abort()
#define sysconf(page_size) 4096
void tdestroy(void* root, void (*release)(void*));

/* It tells an archive from an ELF file, and is given only the latter. */
#define ARMAG "!<arch>\n"
#define SARMAG 8
#define ARFMAG "`\n"
struct ar_hdr {
  char ar_name[16], ar_date[12], ar_uid[6], ar_gid[6], ar_mode[8], ar_size[10], ar_fmag[2];
};

#include <eu-config.h>

/* It gives functions their deprecated names, and Mach-O has no aliases. */
#undef strong_alias
#define strong_alias(name, alias)
