/* A variable that a loop only adds to, or multiplies, or takes the least or the largest of. Its
 * iterations can then be shared out, and the parts combined. */
#ifndef TRY_PROGRAM_OFFLOAD_ACCUMULATORS_H
#define TRY_PROGRAM_OFFLOAD_ACCUMULATORS_H

#include "cfg.h"

typedef struct {
    Value phi;
    LLVMOpcode operation;   /* or LLVMCall, for the next */
    const char *intrinsic;  /* such as "llvm.maxnum" */
    Values values, updates; /* all that it goes through in the loop, and those that change it */
} Accumulator;

/* For a phi of the loop's header. */
bool accumulator_find(const Loop *loop, Value phi, Accumulator *accumulator);
/* What the other parts start from, where the first starts from `initial`. */
Value accumulator_neutral(const Accumulator *accumulator, Value initial);
Value accumulator_combine(const Accumulator *accumulator, Value one, Value other);

#endif
