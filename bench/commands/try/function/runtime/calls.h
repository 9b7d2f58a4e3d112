/* Calls of the user's function. Each starts from the same state: the file's own variables are as
 * they were after its set-up, where that matters, and so are the C library's random numbers. */
#ifndef TRY_FUNCTION_RUNTIME_CALLS_H
#define TRY_FUNCTION_RUNTIME_CALLS_H

#include "problem.h"

/* The one for the widest instructions that this processor has; NULL if there is none of that way.
 */
const LoopBuild *build_of(LoopWay way);

/* `arrays` may be NULL if the set-up can only write to those. */
void call_set_up(const Problem *problem, const LoopBuild *build, void *const *arrays);
/* All steps. */
void call_function(const Problem *problem, const LoopBuild *build, void *const *arrays,
                   void *result);

/* Runs `action`, and returns NULL or what was given to call_abandon meanwhile. */
const char *call_guarded(void (*action)(void));
/* Leaves the user's function at once. Only the main thread can, and in no team. */
_Noreturn void call_abandon(const char *cause);

#endif
