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

/* The arrays as a checked call must find them. */
void verify_fill(const Problem *problem, const LoopBuild *build, void *const *arrays);
/* The offload build's results from those, which spare verify_expect a call of its own. */
void verify_keep_answer(const Problem *problem, void *const *arrays, const void *result);

#endif
