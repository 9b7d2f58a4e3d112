/* The function that is tried, and what its #pragma breakeven says of it. */
#ifndef TRY_FUNCTION_SIGNATURE_H
#define TRY_FUNCTION_SIGNATURE_H

#include "elements.h"

typedef struct {
    const char *name;
    const char *value; /* the default, in C; or NULL */
    bool is_parameter; /* a size or steps need not be one */
    LoopField type;
} Scalar;

typedef struct {
    const char *name;
    Words extents; /* in C */
    Element element;
    bool is_const, is_work, is_set_up;
    int input;
} ArrayParameter;

typedef struct {
    const char *name; /* NULL if there is no such function */
    size_t start, end;
    Words parameters;
} Function;

/* As in a LoopProgram, the first scalar is the size and the second the steps. The others stand in
 * the order in which their values can be worked out. */
typedef struct {
    Function step, set_up;
    Scalar scalars[LOOP_MAX_ARRAYS];
    ArrayParameter arrays[LOOP_MAX_ARRAYS];
    size_t scalar_count, array_count;
    Element result;                                        /* of no bytes, if there is none */
    const char *least_size, *tolerance, *absolute, *flops; /* in C; or NULL */
    bool is_strict;
} Signature;

bool signature_read(const ParsedFile *parsed, Signature *signature, Error *error);
/* The place of the scalar or array of that name, or -1. */
int signature_scalar(const Signature *signature, const char *name);
int signature_array(const Signature *signature, const char *name);

#endif
