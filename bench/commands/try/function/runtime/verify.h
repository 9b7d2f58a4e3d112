/* Every variant's answer is held to that of LLVM's build on the CPU, by the rule for rounding that
 * a whole program's loops are held to. Where they differ, the noisy build shows how far rounding
 * alone can move each element. */
#ifndef TRY_FUNCTION_RUNTIME_VERIFY_H
#define TRY_FUNCTION_RUNTIME_VERIFY_H

#include "problem.h"

/* The reference is a block of all arrays, and the result. */
const char *verify_expect(const BeProblem *described, void *const *buffers, void *reference);
double verify_outputs(const BeProblem *described, void *const *buffers, const void *reference);
/* The result is the problem's own. */
double verify_arrays(Problem *problem, void *const *arrays, const void *reference);

#endif
