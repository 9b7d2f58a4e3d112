/* What a traced run has touched, page by page, and what it has overwritten. */
#ifndef TRY_PROGRAM_RUNTIME_SHADOW_H
#define TRY_PROGRAM_RUNTIME_SHADOW_H

#include "../tables.h"

#include <stdbool.h>
#include <stddef.h>

enum { PAGE_BYTES = 4096, LINE_BYTES = 64, PAGE_LINES = PAGE_BYTES / LINE_BYTES };

typedef struct {
    unsigned char before[PAGE_BYTES];
    unsigned char kinds[PAGE_BYTES]; /* a StoredKind for each byte */
    /* For the check: the page after the CPU's run and after the GPU's, and how far rounding can
     * move each element. Each is NULL until it is needed. */
    unsigned char *expected, *from_gpu;
    double *slack;
    size_t slack_step; /* the bytes for which it has one entry */
} Changes;

/* races.c keeps a cell for each address at which an access starts. They come in planes, by the
 * address's last bits, so that an array of doubles needs one plane of the eight. */
typedef struct RaceCell RaceCell;
enum { CELL_PLANES = 8 };

typedef struct Page {
    struct Page *next;
    unsigned char *address;
    bool has_writes;
    bool is_sampled; /* one of the first to be touched, or of a share that changes with each run */
    RaceCell *_Atomic cells[CELL_PLANES];
    bool is_read[PAGE_LINES], is_written[PAGE_LINES];
    Changes *_Atomic changes; /* NULL if it is only read, or if no changes are kept */
    _Atomic bool is_being_saved;
} Page;

/* Forgets the last run. */
void be_shadow_start(bool keeps_changes);
/* Any thread may call these, the third before its write. There must be at least one byte, and
 * each returns the page of the first. */
Page *be_shadow_page(const void *address);
Page *be_shadow_read(const void *address, size_t bytes);
Page *be_shadow_write(void *address, size_t bytes, StoredKind kind);
Page *be_shadow_pages(void);
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_CHANGED(page)                                                                     \
    for (Page *page = be_shadow_pages(); page; page = page->next)                                  \
        if (page->changes)
/* NOLINTEND(bugprone-macro-parentheses) */
/* Only the bytes that the region wrote: the page may hold our own variables too. */
void be_shadow_restore(const Page *page, const unsigned char *content);
/* Restores what every page held before the run. */
void be_shadow_undo(void);
/* It lasts until the next start, and is not zeroed. */
void *be_shadow_allocate(size_t bytes);

#endif
