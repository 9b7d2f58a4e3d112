/* The linker's --wrap sends the program's own allocations to the pool. Those of shared libraries,
 * CUDA's driver among them, stay in the system's heap. But either may free what the other has
 * allocated, so `free` and `realloc` are replaced for all. */
#include "pool.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-parameter-name)
 */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#define ALSO_NAMED(name, original) __typeof__(original)(name) __attribute__((alias(#original)))

enum { USUAL_ALIGNMENT = 16 };

static void *allocate(size_t bytes, size_t alignment, bool is_zeroed) {
    void *block = be_pool_allocate(bytes, alignment > USUAL_ALIGNMENT ? alignment : USUAL_ALIGNMENT,
                                   is_zeroed);
    if (!block)
        errno = ENOMEM;
    return block;
}

void *__wrap_malloc(size_t bytes) {
    return allocate(bytes, 0, false);
}

void *__wrap_calloc(size_t count, size_t each) {
    return allocate(each > 0 && count > SIZE_MAX / each ? SIZE_MAX : count * each, 0, true);
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes) {
    return allocate(bytes, alignment, false);
}
ALSO_NAMED(__wrap_memalign, __wrap_aligned_alloc);

int __wrap_posix_memalign(void **block, size_t alignment, size_t bytes) {
    *block = allocate(bytes, alignment, false);
    return *block ? 0 : ENOMEM;
}

/* C++'s new and new[], by their mangled names. They cannot throw from here. */
void *__wrap__ZnwmSt11align_val_t(size_t bytes, size_t alignment) {
    void *block = allocate(bytes, alignment, false);
    if (!block)
        abort();
    return block;
}
ALSO_NAMED(__wrap__ZnamSt11align_val_t, __wrap__ZnwmSt11align_val_t);

void *__wrap__Znwm(size_t bytes) {
    return __wrap__ZnwmSt11align_val_t(bytes, 0);
}
ALSO_NAMED(__wrap__Znam, __wrap__Znwm);
ALSO_NAMED(__wrap__ZnwmRKSt9nothrow_t, __wrap_malloc);
ALSO_NAMED(__wrap__ZnamRKSt9nothrow_t, __wrap_malloc);

__attribute__((weak)) void free(void *block) {
    static void (*system_free)(void *);
    static _Thread_local volatile bool is_looking; /* dlsym itself may call free */
    if (!block || be_pool_free(block) || is_looking)
        return;
    if (!system_free) {
        is_looking = true;
        *(void **)&system_free = dlsym(RTLD_NEXT, "free");
        is_looking = false;
    }
    system_free(block);
}

__attribute__((weak)) void *realloc(void *block, size_t bytes) {
    static void *(*system_realloc)(void *, size_t);
    Extent old = be_pool_find(block);
    if (!old.start) {
        if (!system_realloc)
            *(void **)&system_realloc = dlsym(RTLD_NEXT, "realloc");
        return system_realloc(block, bytes);
    }
    if (bytes <= old.bytes)
        return block;
    /* With room to spare, an array that grows by one element at a time is not copied each time. */
    void *larger =
        allocate(bytes > old.bytes + old.bytes / 4 ? bytes : old.bytes + old.bytes / 4, 0, false);
    if (larger) {
        memcpy(larger, block, old.bytes);
        be_pool_free(block);
    }
    return larger;
}

void *__real_realloc(void *block, size_t bytes);

void *__wrap_realloc(void *block, size_t bytes) {
    return block ? __real_realloc(block, bytes) : allocate(bytes, 0, false);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,readability-inconsistent-declaration-parameter-name) */
