#include "memory.h"

#include "../tables.h"
#include "findings.h"

#include <link.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
extern char *__libc_stack_end;

static Extent whole_pages(char *start, const char *end) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    start -= (uintptr_t)start % page;
    return (Extent){start, ((size_t)(end - start) + page - 1) / page * page};
}

/* The segment that holds `data` itself, without the part that is read-only once it is loaded. */
static int find_static_data(struct dl_phdr_info *object, size_t bytes, void *data) {
    Extent own = {NULL, 0}, read_only = own;
    (void)bytes;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        Extent extent = {(char *)(object->dlpi_addr + part->p_vaddr), part->p_memsz};
        own = part->p_type == PT_LOAD && extent_holds(extent, data) ? extent : own;
        read_only = part->p_type == PT_GNU_RELRO ? extent : read_only;
    }
    if (own.start)
        *(Extent *)data = whole_pages(
            extent_holds(own, read_only.start) ? read_only.start + read_only.bytes : own.start,
            own.start + own.bytes);
    return own.start != NULL;
}

Extent be_static_data(void) {
    static Extent data;
    if (!data.start)
        dl_iterate_phdr(find_static_data, &data);
    return data;
}

/* Large variables have left the stack, so a little of it is enough. That must exist to be pinned.
 */
Extent be_main_stack(void) {
    static Extent stack;
    if (stack.start)
        return stack;
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_STACK, &limit);
    size_t bytes = limit.rlim_cur / 2 < 2 << 20 ? limit.rlim_cur / 2 : 2 << 20;
    volatile char depth[bytes];
    for (size_t i = 0; i < bytes; i += 1024)
        depth[bytes - 1 - i] = 0;
    (void)depth[0];
    stack = whole_pages(__libc_stack_end - bytes, __libc_stack_end);
    return stack;
}

bool be_is_reachable(const void *address) {
    return extent_holds(be_main_stack(), address) || extent_holds(be_static_data(), address) ||
           be_pool_is_managed(address);
}

Extent be_find_object(const void *address) {
    Extent object = be_pool_find(address);
    for (int64_t i = 0; !object.start && i < be_global_count; i++) {
        Extent global = {be_globals[i].address, (size_t)be_globals[i].bytes};
        if (extent_holds(global, address))
            return global;
    }
    return object;
}

static void *allocate_or_fail(size_t bytes, bool is_zeroed) {
    void *block = be_pool_allocate(bytes, 64, is_zeroed);
    if (!block)
        be_fail("there is not enough memory for an array of %zu bytes", bytes);
    return block;
}

void be_place_globals(void) {
    for (GlobalTable *global = be_globals; global < be_globals + be_global_count; global++) {
        if (global->address || global->bytes < LEAST_MANAGED_BYTES)
            continue;
        global->address = allocate_or_fail((size_t)global->bytes, !global->image);
        if (global->image)
            memcpy(global->address, global->image, (size_t)global->bytes);
    }
}

/* The list's links are blocks of their own, so that the host need not touch the arrays. */
typedef struct Pushed {
    struct Pushed *below;
    void *array;
} Pushed;

static _Thread_local Pushed *top;

void *be_host_stack_push(size_t bytes) {
    Pushed *pushed = allocate_or_fail(sizeof *pushed, false);
    *pushed = (Pushed){top, allocate_or_fail(bytes, false)};
    top = pushed;
    return pushed->array;
}

void *be_host_stack_mark(void) {
    return top;
}

void be_host_stack_release(void *mark) {
    while (top && top != mark) {
        Pushed *pushed = top;
        top = pushed->below;
        be_pool_free(pushed->array);
        be_pool_free(pushed);
    }
}
