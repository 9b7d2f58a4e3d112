/* How far a number may lie from the baseline's, in text and in binary files alike. */
#ifndef TRY_PROGRAM_OUTPUT_ALLOWANCE_H
#define TRY_PROGRAM_OUTPUT_ALLOWANCE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* What other runs have shown of one number: 0 at first, and LEFT_OUT if it is no result. */
typedef double Allowance;
#define LEFT_OUT INFINITY

/* The usual size of some of the baseline's numbers. It is the mean of their cube roots, cubed,
 * which neither a few large ones nor many tiny ones move far. */
typedef struct {
    double sum;
    size_t count;
} Scale;

void scale_add(Scale *scale, double value);

/* Numbers of one kind: a column of a table, or a stretch of an array. Rounding leaves some of them
 * unmoved by luck, so what it did to the others counts too. */
typedef struct {
    const Scale *scale;
    bool has_floats;      /* and not doubles */
    double spread, share; /* the most that rounding moved one, and the most for its size */
    double noise;         /* the spread of those that cancellation has left with few right digits */
} Column;

typedef enum {
    FROM_VARIATION, /* two runs of one build */
    FROM_ROUNDING,  /* the baseline, and a run with other flags or threads */
} Evidence;

void allowance_learn(Allowance *allowance, Column *column, Evidence evidence, double one,
                     double other);
bool real_is_allowed(double expected, double found, double tolerance, Allowance allowance,
                     const Column *column);
/* Whether two printed numbers both look like the few units of rounding that a subtraction left.
 * Those take so few values that no other run may have moved the baseline's. */
bool are_rounding_units(double expected, double found, double last_place);

#endif
