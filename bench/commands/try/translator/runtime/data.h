/* What the arrays hold at first: the user's files, what the set-up function writes, or else random
 * numbers. */
#ifndef RUNTIME_DATA_H
#define RUNTIME_DATA_H

#include "problem.h"

/* NULL, or why the files do not suit the arrays. */
const char *data_check_shapes(const Problem *problem);
const char *data_check_values(const Problem *problem);
/* Whether the files hold whole numbers. Those may be indices, which no other size would suit. */
bool data_fixes_size(const Problem *problem);
/* Fills all but the work arrays. */
void data_fill(const Problem *problem, void *const *arrays);

#endif
