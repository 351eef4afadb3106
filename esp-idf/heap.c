/* Records the allocator below malloc and heap_caps_malloc. The linker sends its calls here.
 *
 * ESP-IDF's own hooks would give a wrong picture. They leave out the block that realloc frees, and
 * they report a free only after another task may have been given the same block. */
#include <multi_heap.h>
#include <ticktrail/freertos.h>

__typeof__(multi_heap_malloc) __real_multi_heap_malloc;
__typeof__(multi_heap_aligned_alloc_offs) __real_multi_heap_aligned_alloc_offs;
__typeof__(multi_heap_realloc) __real_multi_heap_realloc;
__typeof__(multi_heap_free) __real_multi_heap_free;

/* A NULL block is not yet a failure, since the caller goes on to the next region of memory. */
TICKTRAIL_HELPER void* allocated(void* block, size_t size) {
  if (TICKTRAIL_FREERTOS_ON(HEAP) && block != NULL) ticktrail_allocated(NULL, block, size);
  return block;
}

TICKTRAIL_HELPER void freeing(void* block) {
  if (TICKTRAIL_FREERTOS_ON(HEAP) && block != NULL) ticktrail_freed(NULL, block);
}

TICKTRAIL_UNTRACED void* __wrap_multi_heap_malloc(multi_heap_handle_t heap, size_t size) {
  return allocated(__real_multi_heap_malloc(heap, size), size);
}

TICKTRAIL_UNTRACED void* __wrap_multi_heap_aligned_alloc_offs(multi_heap_handle_t heap, size_t size,
                                                              size_t alignment, size_t offset) {
  return allocated(__real_multi_heap_aligned_alloc_offs(heap, size, alignment, offset), size);
}

TICKTRAIL_UNTRACED void* __wrap_multi_heap_realloc(multi_heap_handle_t heap, void* old,
                                                   size_t size) {
  freeing(old);
  void* const block = __real_multi_heap_realloc(heap, old, size);
  if (block == NULL && old != NULL && size != 0) {
    allocated(old, multi_heap_get_allocated_size(heap, old)); /* It is still in use. */
  }
  return allocated(block, size);
}

TICKTRAIL_UNTRACED void __wrap_multi_heap_free(multi_heap_handle_t heap, void* block) {
  freeing(block);
  __real_multi_heap_free(heap, block);
}
