/* The engine's allocation functions, on the guest's allocator (src/heap.rs). That never returns
   NULL: running out of memory ends the run. */

void *heap_alloc(size_t size) __attribute__((returns_nonnull));
void *heap_realloc(void *ptr, size_t size) __attribute__((returns_nonnull));
void heap_free(void *ptr);
size_t heap_usable_size(const void *ptr);

/* Every block follows a header, in which the engine keeps its count of references. */
static inline size_t js_size_with_header(size_t size)
{
    return __builtin_add_overflow(size, sizeof(JSMallocBlockHeader), &size) ? SIZE_MAX : size;
}

void *js_malloc_rt(JSRuntime *rt, size_t size)
{
    return ((JSMallocBlockHeader *)heap_alloc(js_size_with_header(size)))->user_data;
}

void *js_calloc_rt(JSRuntime *rt, size_t count, size_t size)
{
    if (__builtin_mul_overflow(count, size, &size))
        return NULL;
    return memset(js_malloc_rt(rt, size), 0, size);
}

void js_free_rt(JSRuntime *rt, void *ptr)
{
    if (ptr)
        heap_free(js_rc(ptr));
}

void *js_realloc_rt(JSRuntime *rt, void *ptr, size_t size)
{
    if (size == 0) {
        js_free_rt(rt, ptr);
        return NULL;
    }
    JSMallocBlockHeader *block = heap_realloc(ptr ? js_rc(ptr) : NULL, js_size_with_header(size));
    return block->user_data;
}

size_t js_malloc_usable_size_rt(JSRuntime *rt, const void *ptr)
{
    return ptr ? heap_usable_size(js_rc(ptr)) - sizeof(JSMallocBlockHeader) : 0;
}
