/* What libdw calls and this build leaves out: other files of debug information, and a machine's
 * default rules for unwinding, which DebugInfo does not use. */
#include <search.h>
#include <stddef.h>

void* dwarf_getalt(void) { return NULL; }
void* __dwarf_getalt_internal(void) { return NULL; }
void* __libdw_find_split_unit(void) { return NULL; }
void* ebl_openbackend(void) { return NULL; }
void ebl_closebackend(void) {}
int ebl_abi_cfi(void) { return -1; }

static int same(const void* left, const void* right) { return (void)left, (void)right, 0; }

/* MinGW and macOS have the rest of <search.h>. A node begins with its key. */
void tdestroy(void* root, void (*release)(void*)) {
  while (root != NULL) {
    void* const key = *(void**)root;
    tdelete(key, &root, same);
    release(key);
  }
}
