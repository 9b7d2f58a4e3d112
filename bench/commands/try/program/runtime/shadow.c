#include "shadow.h"

#include "findings.h"

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

/* A page's number has 36 bits. The upper half picks a table, and the lower half its entry. */
enum { TABLE_BITS = 18, TABLE_ENTRIES = 1 << TABLE_BITS };

typedef Page *_Atomic Entry;

static struct {
    Entry *_Atomic *tables;
    Page *_Atomic pages;
    bool keeps_changes;
    size_t runs;
    atomic_size_t page_count;
    char *arena;
    size_t arena_bytes;
    atomic_size_t arena_used;
} shadow;

static _Noreturn void fail_for_memory(void) {
    be_fail("there is not enough memory to check the program's loops; try a smaller input");
}

static Entry *entry_of(const void *address) {
    uintptr_t number = (uintptr_t)address / PAGE_BYTES;
    Entry *_Atomic *slot = &shadow.tables[number / TABLE_ENTRIES % TABLE_ENTRIES];
    Entry *table = atomic_load_explicit(slot, memory_order_acquire);
    if (!table) {
        Entry *made = be_map(TABLE_ENTRIES * sizeof *made);
        if (!made)
            fail_for_memory();
        if (atomic_compare_exchange_strong(slot, &table, made))
            table = made;
        else
            munmap(made, TABLE_ENTRIES * sizeof *made);
    }
    return &table[number % TABLE_ENTRIES];
}

static void reserve_arena(void) {
    shadow.tables = be_map(TABLE_ENTRIES * sizeof *shadow.tables);
    shadow.arena_bytes = (size_t)1 << 40;
    while (shadow.arena_bytes > PAGE_BYTES && !(shadow.arena = be_map(shadow.arena_bytes)))
        shadow.arena_bytes /= 2;
    if (!shadow.tables || !shadow.arena)
        fail_for_memory();
    madvise(shadow.arena, shadow.arena_bytes, MADV_HUGEPAGE);
}

void be_shadow_start(bool keeps_changes) {
    if (!shadow.arena)
        reserve_arena();
    for (const Page *page = shadow.pages; page; page = page->next)
        *entry_of(page->address) = NULL;
    shadow.pages = NULL;
    shadow.arena_used = shadow.page_count = 0;
    shadow.runs++;
    shadow.keeps_changes = keeps_changes;
}

void *be_shadow_allocate(size_t bytes) {
    size_t rounded = (bytes + LINE_BYTES - 1) / LINE_BYTES * LINE_BYTES;
    size_t start = atomic_fetch_add(&shadow.arena_used, rounded);
    if (start + rounded > shadow.arena_bytes)
        fail_for_memory();
    return shadow.arena + start;
}

static __attribute__((noinline)) Page *add_page(Entry *entry, const void *address) {
    enum { FIRST_PAGES = 32, SAMPLED_ONE_IN = 17 }; /* a prime, as rows are often powers of two */
    Page *page = be_shadow_allocate(sizeof *page), *other = NULL;
    *page =
        (Page){.address = (unsigned char *)address - (uintptr_t)address % PAGE_BYTES,
               .is_sampled = shadow.page_count++ < FIRST_PAGES ||
                             ((uintptr_t)address / PAGE_BYTES + shadow.runs) % SAMPLED_ONE_IN == 0};
    if (!atomic_compare_exchange_strong(entry, &other, page))
        return other;
    page->next = atomic_exchange(&shadow.pages, page);
    return page;
}

static inline Page *page_of(const void *address) {
    Entry *entry = entry_of(address);
    Page *page = atomic_load_explicit(entry, memory_order_acquire);
    return page ? page : add_page(entry, address);
}

/* A flag is tested first, since threads that all wrote it would fight over its cache line. */
static inline void mark_lines(bool *lines, size_t offset, size_t bytes) {
    for (size_t line = offset / LINE_BYTES; line * LINE_BYTES < offset + bytes; line++)
        if (!lines[line])
            lines[line] = true;
}

static inline size_t part_in_page(const void *address, size_t bytes) {
    size_t room = PAGE_BYTES - (uintptr_t)address % PAGE_BYTES;
    return bytes < room ? bytes : room;
}

Page *be_shadow_page(const void *address) {
    return page_of(address);
}

static __attribute__((noinline)) Page *read_range(const char *address, size_t bytes) {
    Page *first = page_of(address);
    for (size_t part = 0; bytes > 0; address += part, bytes -= part) {
        part = part_in_page(address, bytes);
        mark_lines(page_of(address)->is_read, (uintptr_t)address % PAGE_BYTES, part);
    }
    return first;
}

/* Most reads are of a line that has been read before, and that way needs no call. */
Page *be_shadow_read(const void *address, size_t bytes) {
    uintptr_t number = (uintptr_t)address / PAGE_BYTES, offset = (uintptr_t)address % PAGE_BYTES;
    Entry *table = shadow.tables[number / TABLE_ENTRIES % TABLE_ENTRIES];
    Page *page = table ? table[number % TABLE_ENTRIES] : NULL;
    bool is_known =
        page && offset % LINE_BYTES + bytes <= LINE_BYTES && page->is_read[offset / LINE_BYTES];
    return is_known ? page : read_range(address, bytes);
}

/* No thread may write to the page until the first has saved it. */
static __attribute__((noinline)) Changes *save_page(Page *page) {
    if (!atomic_exchange(&page->is_being_saved, true)) {
        Changes *changes = be_shadow_allocate(sizeof *changes);
        memset(changes, 0, sizeof *changes);
        memcpy(changes->before, page->address, PAGE_BYTES);
        page->changes = changes;
    }
    while (!page->changes)
        sched_yield();
    return page->changes;
}

static inline void keep_change(Page *page, size_t offset, size_t bytes, StoredKind kind) {
    Changes *changes = atomic_load_explicit(&page->changes, memory_order_acquire);
    unsigned char *kinds = (changes ? changes : save_page(page))->kinds + offset;
    if (bytes > 8 || kinds[0] != kind || kinds[bytes - 1] != kind)
        memset(kinds, (int)kind, bytes);
}

Page *be_shadow_write(void *address, size_t bytes, StoredKind kind) {
    Page *first = page_of(address);
    for (Page *page = first;; page = page_of(address)) {
        size_t offset = (uintptr_t)address % PAGE_BYTES, part = part_in_page(address, bytes);
        mark_lines(page->is_written, offset, part);
        if (!page->has_writes)
            page->has_writes = true;
        if (shadow.keeps_changes)
            keep_change(page, offset, part, kind);
        address = (char *)address + part;
        if ((bytes -= part) == 0)
            return first;
    }
}

Page *be_shadow_pages(void) {
    return shadow.pages;
}

void be_shadow_restore(const Page *page, const unsigned char *content) {
    const unsigned char *kinds = page->changes->kinds;
    if (!memchr(kinds, STORED_NOTHING, PAGE_BYTES)) {
        memcpy(page->address, content, PAGE_BYTES);
        return;
    }
    for (size_t i = 0; i < PAGE_BYTES; i++)
        if (kinds[i] != STORED_NOTHING)
            page->address[i] = content[i];
}

void be_shadow_undo(void) {
    FOR_EACH_CHANGED (page)
        be_shadow_restore(page, page->changes->before);
}
