/* The function that is tried, and what its #pragma breakeven says of it. */
#ifndef LOOPS_SIGNATURE_H
#define LOOPS_SIGNATURE_H

#include "unit.h"

typedef struct {
    const Token *name;
    const Variable *parameter; /* NULL for a size or steps that the function does not take */
    Span value;                /* the default; empty if it has none */
} Scalar;

typedef struct {
    const Variable *parameter;
    bool is_work, is_set_up;
    int input;
} ArrayParameter;

/* As in a LoopProgram, the first scalar is the size and the second the steps, which may have no
 * name. The others stand in the order in which their values can be worked out. */
typedef struct {
    Item *step, *set_up; /* the second may be NULL */
    Scalar scalars[LOOP_MAX_ARRAYS];
    ArrayParameter arrays[LOOP_MAX_ARRAYS];
    size_t scalar_count, array_count;
    Span least_size, tolerance, absolute, flops; /* empty if not given */
    bool is_strict, returns;
} Signature;

bool old_signature_read(const Unit *unit, Signature *signature, Error *error);
/* The place of the scalar or array of that name, or -1. */
int old_signature_scalar(const Signature *signature, const char *name);
int old_signature_array(const Signature *signature, const char *name);

#endif
