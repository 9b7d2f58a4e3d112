/* The dot product of the user's own vectors, and how far rounding may move it. */
#ifndef WORKLOADS_DOT_REFERENCE_H
#define WORKLOADS_DOT_REFERENCE_H

#include "breakeven.h"
#include "dot.h"

typedef struct {
    double sum, allowed;
} ExpectedSum;

ExpectedSum dot_expect_rounded(const BeProblem *problem, void *const *buffers);

#endif
