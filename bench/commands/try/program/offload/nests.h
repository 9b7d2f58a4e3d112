/* The loops inside each loop that OpenMP shares out. tables.h says how they can be spread. */
#ifndef TRY_PROGRAM_OFFLOAD_NESTS_H
#define TRY_PROGRAM_OFFLOAD_NESTS_H

#include "arrays.h"
#include "counted_loops.h"
#include "program.h"

/* Called in a loop's header with its number, and whether it has sums in memory. */
#define INNER_LOOP_MARK "be_inner_loop"

typedef struct {
    CountedLoop counted;
    int number;
    int depth; /* 1 if no other InnerLoop is around it */
    bool has_inner_loop;
    Values sums; /* as memory_sums_find gives them */
} InnerLoop;

/* A private array, and all that touches it in one nest. */
typedef struct {
    Value array;
    Values accesses, writes;
    bool is_used_outside_nests;
} PrivateArray;

typedef struct {
    const Loop *loop;
    Value start;      /* the call of be_loop_start */
    InnerLoop *inner; /* each comes before those within it */
    size_t inner_count;
    PrivateArray *arrays; /* only those that it writes to */
    size_t array_count;
} Nest;

typedef struct {
    Nest *items;
    size_t count;
} Nests;

/* Marks and names the inner loops that might be spread. Both need normalized loops. */
void nests_mark(Region *region, Value entry);
/* The nests that have marked loops. */
Nests nests_find(Value entry);

/* The outermost loop that OpenMP shares out and that holds this instruction, or NULL. */
const Loop *shared_loop_around(const Cfg *cfg, Value instruction);
/* How many of a nest's inner loops lie around all these instructions. */
int nest_depth_of(const Nest *nest, Values instructions);

#endif
