#include "mappings.h"

#include "findings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* About twice as many as a large GPU holds at once. */
static const double ample_threads = 1 << 19;

typedef struct {
    Mapping mapping;
    uint32_t lanes;
    double trips_each; /* the fewest iterations that a worker is to get */
} Style;

/* The plain one must come last. */
static const Style styles[] = {
    {MAP_INNERMOST, 1, 1},   {MAP_INNERMOST, 1, 4},   {MAP_INNERMOST, 32, 1}, {MAP_INNERMOST, 8, 1},
    {MAP_INNERMOST, 128, 1}, {MAP_INNERMOST, 256, 1}, {MAP_OUTERMOST, 32, 1}, {MAP_OUTERMOST, 8, 1},
    {MAP_OUTERMOST, 128, 1}, {MAP_OUTERMOST, 256, 1}, {MAP_COLUMNS, 1, 1},    {MAP_COLUMNS, 32, 1},
    {MAP_WARPS, 32, 1},      {MAP_UNSPREAD, 1, 1},    {MAP_PLAIN, 1, 1},
};
enum { STYLES = sizeof styles / sizeof *styles };
_Static_assert((int)STYLES <= (int)MAX_CANDIDATES, "each style may be a candidate");

typedef struct {
    InnerLoops loops;
    bool prints_in_loop; /* which only a gang of one thread can do */
    size_t winner;
    double raced_work; /* of the sample that the winner won on; 0 before any */
} Known;

static Known *of_regions;

static Known *known_of(const RegionCall *call) {
    if (!of_regions && !(of_regions = be_map(MAX_PROGRAM_LOOPS * sizeof *of_regions)))
        be_fail("out of memory");
    return &of_regions[call->index];
}

void be_forget_inner_loops(void) {
    if (of_regions)
        memset(of_regions, 0, (size_t)be_region_count * sizeof *of_regions);
}

static bool lists_name(const char *list, const char *name) {
    size_t length = strlen(name);
    for (const char *at = list; (at = strstr(at, name)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ',' || !at[length]))
            return true;
    return false;
}

void be_learn_inner_loops(const RegionCall *call, const TraceCounts *seen) {
    InnerLoops *loops = &known_of(call)->loops;
    char *list = call->findings->indices;
    be_inner_loops_add(loops, &seen->inner);
    known_of(call)->prints_in_loop |= seen->prints_in_loop;
    snprintf(list, sizeof call->findings->indices, "%s", call->region->indices);
    for (int64_t i = 0; i < call->region->inner_loop_count; i++) {
        const char *name = call->region->inner_loop_names[i];
        size_t used = strlen(list);
        if ((loops->watched & ~loops->dependent) >> i & 1 && *name && !lists_name(list, name) &&
            used + strlen(name) + 3 <= sizeof call->findings->indices)
            stpcpy(stpcpy(list + used, used ? ", " : ""), name);
    }
}

bool be_has_unseen_nest(const RegionCall *call) {
    for (const NestTable *nest = call->region->nests;
         nest < call->region->nests + call->region->nest_count; nest++) {
        uint64_t loops = nest->worker_loops | nest->lane_loops[MAP_INNERMOST];
        if (loops && !(loops & known_of(call)->loops.entered))
            return true;
    }
    return false;
}

typedef struct {
    double trips;             /* the mean of the busiest loop; 0 unless all may be spread */
    double shared_iterations; /* of the OpenMP loop */
} Level;

static Level level_of(const InnerLoops *loops, uint64_t set, uint64_t forbidden) {
    Level level = {0, 0};
    double most_iterations = 0;
    for (int i = 0; i < MAX_INNER_LOOPS; i++)
        if (set >> i & 1 && loops->counts[i].iterations > most_iterations) {
            most_iterations = loops->counts[i].iterations;
            level = (Level){most_iterations / loops->counts[i].runs,
                            (double)loops->counts[i].shared_iterations};
        }
    if (set & (forbidden | ~loops->watched))
        level.trips = 0;
    return level;
}

/* False if the style has more lanes than any loop can use, spreads nothing, or is not safe. */
static bool shape_gangs(const RegionCall *call, Style style, Candidate *candidate) {
    const InnerLoops *loops = &known_of(call)->loops;
    bool has_kernel = false, has_its_lanes = style.lanes == 1;
    bool is_of_use = style.mapping == MAP_UNSPREAD;
    for (int64_t i = 0; i < call->region->nest_count; i++) {
        const NestTable *nest = &call->region->nests[i];
        Level of_lanes = level_of(loops, nest->lane_loops[style.mapping], loops->dependent);
        bool has_columns = style.mapping == MAP_COLUMNS && nest->column_loops;
        Level of_workers = level_of(loops, nest_worker_loops(nest, style.mapping),
                                    has_columns ? 0 : loops->dependent | loops->tied_to_outer_code);
        if (nest->summing_loops & loops->dependent ||
            (has_columns && (of_workers.trips == 0 || nest->loops & loops->crosses_columns)))
            return false; /* its kernel would be wrong even with one thread to a gang */
        double gangs = fmax(fmax(of_lanes.shared_iterations, of_workers.shared_iterations), 1);
        uint32_t lanes = style.lanes;
        while (lanes > 1 &&
               (lanes > 1.5 * of_lanes.trips || (lanes > WARP_THREADS && lanes != style.lanes)))
            lanes /= 2;
        if (style.mapping == MAP_WARPS && nest->sums_rows && lanes != WARP_THREADS)
            return false;
        double workers = ceil(of_workers.trips / style.trips_each);
        if (lanes > 1)
            workers = fmin(workers, ceil(ample_threads / (gangs * lanes)));
        workers = fmin(fmax(workers, 1), 1 << 24);

        candidate->limits.gangs[i][0] = (uint32_t)workers;
        candidate->limits.gangs[i][1] = lanes;
        candidate->threads = (int64_t)fmax((double)candidate->threads, gangs * workers * lanes);
        has_kernel |= nest_needs_kernel(nest, style.mapping);
        is_of_use |= workers > 1 || lanes > 1;
        /* Few lanes suit only short loops, and a whole block only few gangs. */
        has_its_lanes |= lanes == style.lanes && (lanes >= WARP_THREADS || of_lanes.trips <= 128) &&
                         (lanes <= WARP_THREADS || gangs * WARP_THREADS < ample_threads);
    }
    return has_kernel && is_of_use && has_its_lanes;
}

static double work_of(const TraceCounts *counts) {
    double work = counts->iterations;
    for (int i = 0; i < MAX_INNER_LOOPS; i++)
        work += counts->inner.counts[i].iterations;
    return work;
}

/* One with far fewer threads than another, and too few to fill a GPU, would only take long to lose.
 */
static void mark_narrow_ones(Candidate *candidates, size_t count) {
    double most_threads = 0;
    for (size_t i = 0; i < count; i++)
        most_threads = fmax(most_threads, (double)candidates[i].threads);
    for (size_t i = 0; i < count; i++)
        candidates[i].is_last_resort |=
            (double)candidates[i].threads < fmin(most_threads, ample_threads) / 16;
}

size_t be_list_candidates(const RegionCall *call, const TraceCounts *counts,
                          Candidate *candidates) {
    const Known *known = known_of(call);
    bool races = work_of(counts) > 4 * known->raced_work;
    size_t count = 0;
    for (size_t style = 0; style < STYLES; style++) {
        Candidate *candidate = &candidates[count];
        *candidate = (Candidate){call->findings->limits, counts->longest_loop, .style = style};
        memset(candidate->limits.gangs, 0, sizeof candidate->limits.gangs);
        candidate->limits.mapping = styles[style].mapping;
        candidate->is_tuned = !races && style == known->winner;
        if (!candidate->is_tuned)
            candidate->limits.block_threads = candidate->limits.registers = 0;
        if (styles[style].mapping == MAP_PLAIN) {
            candidate->is_last_resort =
                count > 0 && (!races || candidate[-1].limits.mapping == MAP_UNSPREAD);
            count++;
        } else if ((races || style == known->winner) && !known->prints_in_loop &&
                   shape_gangs(call, styles[style], candidate)) {
            count += count == 0 || memcmp(&candidate->limits, &candidate[-1].limits,
                                          sizeof candidate->limits) != 0;
        }
    }
    mark_narrow_ones(candidates, count);
    return count;
}

void be_choose_candidate(const RegionCall *call, const Candidate *candidate,
                         const TraceCounts *counts) {
    Known *known = known_of(call);
    call->findings->limits = candidate->limits;
    known->winner = candidate->style;
    known->raced_work = fmax(known->raced_work, work_of(counts));
}
