/* What the arrays hold at first: the user's files, what the set-up function writes, or else random
 * numbers. */
#ifndef TRY_FUNCTION_RUNTIME_DATA_H
#define TRY_FUNCTION_RUNTIME_DATA_H

#include "problem.h"

/* NULL, or why the files do not suit the arrays. */
const char *data_check_shapes(const Problem *problem);
const char *data_check_values(const Problem *problem);
/* Whether the files hold whole numbers. Those may be indices, which no other size would suit. */
bool data_fixes_size(const Problem *problem);
/* Fills all but the work arrays, and so prepares the build for calls. */
void data_fill(const Problem *problem, const LoopBuild *build, void *const *arrays);
/* Only prepares it. Its set-up function may write to the file's variables too. */
const char *data_prepare(const Problem *problem, const LoopBuild *build);

#endif
