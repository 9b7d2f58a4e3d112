/* Finds which inner loops have iterations that depend on each other, by watching every access in
 * some iterations of the OpenMP loop around them. Those run whole, so a dependence is seen however
 * far it reaches. */
#ifndef TRY_PROGRAM_RUNTIME_DEPENDENCES_H
#define TRY_PROGRAM_RUNTIME_DEPENDENCES_H

#include "../tables.h"

/* A set has a bit for each loop's number. */
typedef struct {
    uint64_t entered, watched; /* the second only where it had two iterations or more */
    uint64_t dependent;
    uint64_t tied_to_outer_code; /* by data that they exchange, so workers cannot share it */
    uint64_t
        crosses_columns; /* it or a loop in it exchanges data between columns, or between arrays */
    struct {
        double runs, iterations;
        int64_t shared_iterations; /* of the OpenMP loop around it */
    } counts[MAX_INNER_LOOPS];
} InnerLoops;

void be_inner_loops_add(InnerLoops *total, const InnerLoops *added);

/* One thread's state. Its clock ticks at each iteration. Level 0 is the OpenMP loop. */
typedef struct {
    InnerLoops *found;
    bool is_on;
    int64_t shared_iterations, own_iterations;
    size_t accesses;
    uint32_t starts[251]; /* of each OpenMP loop, by a hash */
    struct {
        int32_t number;
        uint32_t trips; /* so far */
        uint64_t entered_at, iteration_at;
    } levels[MAX_NEST_DEPTH + 1];
} DependenceWatch;

/* `loop` is any address that tells it from the others. */
void be_watch_shared_loop(DependenceWatch *watch, const void *loop, int64_t iterations);
void be_watch_shared_iteration(DependenceWatch *watch, bool is_threads_last);
void be_watch_loop(DependenceWatch *watch, int32_t number, int32_t depth);
void be_watch_next_iteration(DependenceWatch *watch, int32_t depth);
/* `place` has the ACCESS_ flags. */
void be_watch_access(DependenceWatch *watch, const void *address, size_t bytes, uint32_t place,
                     bool writes);

#endif
