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
    uint64_t reads;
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

void be_races_barrier(RaceWatch *watch); /* also at the thread's start */
void be_races_loop(RaceWatch *watch, Schedule schedule);
void be_races_iteration(RaceWatch *watch, int64_t iteration);
void be_races_reduction(RaceWatch *watch);
void be_races_loop_end(RaceWatch *watch); /* or a reduction's */
void be_races_may_wait(RaceWatch *watch);

typedef struct {
    const void *address;
    size_t bytes;
    uint32_t site;
    bool is_locked; /* in a critical section or a reduction, or under a lock */
} TracedAccess;

/* `page` is that of its first byte. A write is reported before it is made. */
void be_races_read(RaceWatch *watch, Page *page, TracedAccess access);
void be_races_write(RaceWatch *watch, Page *page, TracedAccess access, const void *value);
void be_races_unset(RaceWatch *watch, uint32_t site);

#endif
