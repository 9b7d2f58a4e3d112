/* Finds mistakes in a region's OpenMP while its traced version runs: two accesses to one address
 * that OpenMP puts in no order, of which one changes it. It goes by what OpenMP allows, and not by
 * what the threads happened to do, so one thread is enough. */
#ifndef TRY_PROGRAM_RUNTIME_RACES_H
#define TRY_PROGRAM_RUNTIME_RACES_H

#include "region_call.h"
#include "shadow.h"

/* One thread's state. A *segment* is one run of a shared loop, or one reduction, or all other code
 * between two barriers. All threads come to them in the same order, and so number them alike. A
 * *task* is an iteration of a loop, or one thread's part of the other code. */
typedef struct {
    const RegionCall *call;
    const Site *sites;
    uint32_t thread, team;
    uint32_t phase;  /* the segment that began at the latest barrier */
    uint32_t latest; /* the segment that began last */
    uint64_t task;
    int64_t accesses_left; /* after which only the sampled pages are watched */
    int64_t reads_left;    /* after which only the arrays that are written are */
    bool is_on;
    /* It may have waited for another thread, in this iteration or since the barrier. Then its
     * accesses may have an order that we do not see, and are not judged. */
    bool waited_in_iteration, waited_in_phase;
    bool has_ever_waited; /* outside a loop, as to draw a number that serves as its thread's */
} RaceWatch;

typedef struct {
    uint32_t site;
    int64_t iterations;
    int64_t chunk;    /* so many iterations run on one thread, in order */
    bool is_static;   /* loops that are alike then give each thread the same iterations */
    bool is_in_turns; /* how the traced run shares it out; otherwise in blocks */
} Schedule;

/* Before and after a run. The second notes the first mistake in the findings, as LOOP_RACES. */
void be_races_start(void);
void be_races_finish(const RegionCall *call);

RaceWatch be_races_thread(const RegionCall *call, int32_t thread, int32_t team, bool is_on);
void be_races_barrier(RaceWatch *watch);
void be_races_loop(RaceWatch *watch, Schedule schedule);
void be_races_iteration(RaceWatch *watch, int64_t iteration);
void be_races_reduction(RaceWatch *watch);
void be_races_loop_end(RaceWatch *watch); /* or a reduction's */
void be_races_may_wait(RaceWatch *watch);

/* `page` is that of the first byte, and a write is reported before it is made. `is_locked` holds in
 * a critical section or a reduction, or under a lock. Only what these two tests pass is reported.
 */
static inline bool races_wants_write(const RaceWatch *watch, const Page *page) {
    return watch->is_on && (page->is_sampled || watch->accesses_left > 0);
}

static inline bool races_wants_read(const RaceWatch *watch, const Page *page, uint32_t site) {
    int64_t flags = watch->sites[site].flags;
    return flags & SITE_MAY_WAIT ||
           (races_wants_write(watch, page) &&
            (flags & SITE_IS_IN_WRITTEN_ARRAY || page->has_writes || watch->reads_left > 0));
}

void be_races_read(RaceWatch *watch, Page *page, const char *address, size_t bytes, uint32_t site,
                   bool is_locked);
void be_races_write(RaceWatch *watch, Page *page, const char *address, size_t bytes, uint32_t site,
                    bool is_locked, const char *value);
void be_races_unset(RaceWatch *watch, uint32_t site);

#endif
