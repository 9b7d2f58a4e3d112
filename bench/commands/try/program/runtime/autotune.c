/* A first launch, and one just after pages have moved, take tens of microseconds too long, which is
 * more than most mappings differ by. So the data stays on the GPU throughout, and what a kernel
 * overwrites comes back from a copy there. */
#include "autotune.h"

#include "clocks.h"
#include "cuda.h"
#include "launch.h"
#include "shadow.h"

#include <math.h>
#include <stdlib.h>

/* Of the managed memory that the region writes. */
static struct {
    char *start; /* NULL if the GPU has no room for it */
    size_t bytes;
} backup;

static void send_to_gpu(Extent extent) {
    be_cuda_prefetch(extent, true);
}

static void fetch_from_gpu(Extent extent) {
    be_cuda_prefetch(extent, false);
}

void be_move_touched_data(bool to_gpu) {
    for (const Page *page = be_shadow_pages(); page; page = page->next)
        be_pool_mark(page->address);
    be_pool_visit_marked(to_gpu ? send_to_gpu : fetch_from_gpu);
    be_cuda_wait_for_moves();
}

static void count_extent(Extent extent) {
    backup.bytes += extent.bytes;
}

static void save_extent(Extent extent) {
    be_cuda_copy(backup.start + backup.bytes, extent.start, extent.bytes);
    count_extent(extent);
}

static void restore_extent(Extent extent) {
    be_cuda_copy(extent.start, backup.start + backup.bytes, extent.bytes);
    count_extent(extent);
}

static void visit_written(void (*visit)(Extent)) {
    FOR_EACH_CHANGED (page)
        be_pool_mark(page->address);
    backup.bytes = 0;
    be_pool_visit_marked(visit);
    be_cuda_wait_for_moves();
}

static void undo_launch(void) {
    if (!backup.start && backup.bytes > 0) {
        be_move_touched_data(false);
        be_shadow_undo();
        be_move_touched_data(true);
        return;
    }
    visit_written(restore_extent);
    FOR_EACH_CHANGED (page)
        if (!be_pool_is_managed(page->address))
            be_shadow_restore(page, page->changes->before);
}

/* The shorter a launch, the more it can be off. */
static double least_launch_s(const RegionCall *call) {
    static const double worth_repeating_s[] = {20e-3, 200e-6, 50e-6, 50e-6, 0};
    double least_s = INFINITY;
    for (const double *limit_s = worth_repeating_s;; limit_s++) {
        double start_s = be_now_s();
        be_launch(call, NULL);
        least_s = fmin(least_s, be_now_s() - start_s);
        undo_launch();
        if (least_s >= *limit_s)
            return least_s;
    }
}

static void try_limits(const RegionCall *call, LaunchLimits limits, Candidate *best) {
    static const double clear_gain = 0.97;
    double seconds =
        be_launch_prepare(call, &limits, best->threads) ? INFINITY : least_launch_s(call);
    if (seconds < clear_gain * best->seconds) {
        best->limits = limits;
        best->seconds = seconds;
    }
}

/* Neighbouring iterations often read the same lines, and those of one block share a cache. */
static void race_block_sizes(const RegionCall *call, Candidate *best) {
    LaunchLimits limits = best->limits;
    while ((limits.block_threads = be_launch_larger_block(call, &limits, best->threads)))
        try_limits(call, limits, best);
}

/* The driver gives a short kernel 32 registers, too few to have many loads under way, and a long
 * one so many that few threads fit. With 64, a block of any size still does. Compiling it again
 * repays only for a kernel that fills the GPU for some time. */
static void race_registers(const RegionCall *call, Candidate *best) {
    enum { REGISTERS = 64, RESIDENT_THREADS = 2048 };
    static const double least_s = 40e-6;
    LaunchLimits limits = best->limits;
    limits.registers = REGISTERS;
    if (best->seconds > least_s && best->threads / RESIDENT_THREADS >= be_cuda_multiprocessors())
        try_limits(call, limits, best);
}

/* Those with no time keep the order of their styles, which ends with the plain one. */
static int compare_times(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    if (a->seconds != b->seconds)
        return a->seconds < b->seconds ? -1 : 1;
    return (a->style > b->style) - (a->style < b->style);
}

void be_autotune(const RegionCall *call, Candidate *candidates, size_t count) {
    enum { FINALISTS = 3 };
    static const double close_behind = 2;
    be_move_touched_data(true);
    visit_written(count_extent);
    backup.start = backup.bytes > 0 ? be_cuda_allocate(backup.bytes) : NULL;
    if (backup.start)
        visit_written(save_extent);
    for (size_t i = 0; i < count; i++) {
        Candidate *candidate = &candidates[i];
        bool is_timed = !candidate->is_last_resort &&
                        !be_launch_prepare(call, &candidate->limits, candidate->threads);
        candidate->seconds = is_timed ? least_launch_s(call) : INFINITY;
    }
    qsort(candidates, count, sizeof *candidates, compare_times);
    for (size_t i = 0; i < count && i < FINALISTS && isfinite(candidates[i].seconds); i++)
        if (!candidates[i].is_tuned && candidates[i].seconds < close_behind * candidates[0].seconds)
            race_block_sizes(call, &candidates[i]);
    qsort(candidates, count, sizeof *candidates, compare_times);
    if (!candidates[0].is_tuned && isfinite(candidates[0].seconds))
        race_registers(call, &candidates[0]);
    be_cuda_free(backup.start, backup.bytes);
}
