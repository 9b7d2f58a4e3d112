/* A loop whose iterations can be numbered before it starts, and which carries nothing from one to
 * the next in registers but indices and accumulators. Whether they depend on each other through
 * memory is found as the program runs. */
#ifndef TRY_PROGRAM_OFFLOAD_COUNTED_LOOPS_H
#define TRY_PROGRAM_OFFLOAD_COUNTED_LOOPS_H

#include "accumulators.h"

typedef struct {
    Value phi, step; /* a pointer's step is a constant, in bytes */
} Induction;

typedef struct {
    const Loop *loop;
    Induction *inductions;
    size_t induction_count;
    Accumulator *accumulators;
    size_t accumulator_count;

    /* The loop goes on while `tested` stands so to the bound. It is the counter, perhaps with an
     * offset, or a cast of that. */
    Induction counter;
    Value tested, offset, bound;
    LLVMIntPredicate relation;
    Value guard; /* NULL, or a further condition that does not change */
} CountedLoop;

bool counted_loop_find(const Loop *loop, CountedLoop *counted);
/* -1 if it is no constant. */
int64_t counted_loop_constant_trips(const CountedLoop *counted);
/* Whether it has one value throughout the loop, if the memory that it reads does not change. */
bool is_invariant(const Loop *loop, Value value);
/* Such a value is then worked out before the loop. */
void move_ahead(const Loop *loop, Value value);

/* Makes it run only the iterations first, first + stride and so on. Both are 32-bit values, and the
 * first is the smaller. */
void counted_loop_share(const CountedLoop *counted, Value first, Value stride);
/* Makes it run only that iteration, if it has it. Returns how many it had, as known before it. */
Value counted_loop_keep_one(const CountedLoop *counted, Value iteration);

#endif
