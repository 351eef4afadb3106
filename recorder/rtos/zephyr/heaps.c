/* Allocations. k_malloc, k_heap and Zephyr's own malloc all call these functions, which the linker
 * wraps. Their callers hold the heap's lock, and may be user threads. */
#include "support.h"

void* __real_sys_heap_alloc(struct sys_heap* heap, size_t size);
void* __real_sys_heap_noalign_alloc(struct sys_heap* heap, size_t align, size_t size);
void* __real_sys_heap_aligned_alloc(struct sys_heap* heap, size_t align, size_t size);
void* __real_sys_heap_realloc(struct sys_heap* heap, void* old, size_t size);
void* __real_sys_heap_aligned_realloc(struct sys_heap* heap, void* old, size_t align, size_t size);
void __real_sys_heap_free(struct sys_heap* heap, void* block);

/* A request for 0 bytes gives NULL, and is no failure. A failure leaves the old block in use. */
static void* record(struct sys_heap* heap, void* old, void* block, size_t size) {
  if (old != NULL && (block != NULL || size == 0)) ticktrail_freed(heap, old);
  if (size != 0) ticktrail_allocated(heap, block, size);
  return block;
}

void* __wrap_sys_heap_alloc(struct sys_heap* heap, size_t size) {
  return record(heap, NULL, __real_sys_heap_alloc(heap, size), size);
}

void* __wrap_sys_heap_noalign_alloc(struct sys_heap* heap, size_t align, size_t size) {
  return record(heap, NULL, __real_sys_heap_noalign_alloc(heap, align, size), size);
}

void* __wrap_sys_heap_aligned_alloc(struct sys_heap* heap, size_t align, size_t size) {
  return record(heap, NULL, __real_sys_heap_aligned_alloc(heap, align, size), size);
}

void* __wrap_sys_heap_realloc(struct sys_heap* heap, void* old, size_t size) {
  return record(heap, old, __real_sys_heap_realloc(heap, old, size), size);
}

void* __wrap_sys_heap_aligned_realloc(struct sys_heap* heap, void* old, size_t align, size_t size) {
  return record(heap, old, __real_sys_heap_aligned_realloc(heap, old, align, size), size);
}

void __wrap_sys_heap_free(struct sys_heap* heap, void* block) {
  record(heap, block, NULL, 0);
  __real_sys_heap_free(heap, block);
}
