/* Every variant is held to the user's function as it was written, run on one thread. */
#ifndef RUNTIME_VERIFY_H
#define RUNTIME_VERIFY_H

#include "problem.h"

/* The reference is a block of all arrays, and the result. */
const char *verify_expect(const BeProblem *described, void *const *buffers, void *reference);
double verify_outputs(const BeProblem *described, void *const *buffers, const void *reference);

#endif
