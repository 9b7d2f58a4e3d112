/* Small arrays that a kernel only reads, such as coefficients. They lie in pinned memory, where
 * each miss in the GPU's cache would cross the link. So the GPU keeps a copy of each. */
#ifndef TRY_PROGRAM_RUNTIME_LOOKUP_TABLES_H
#define TRY_PROGRAM_RUNTIME_LOOKUP_TABLES_H

#include "../tables.h"

/* Queues the upload of those that have changed, and points the uniforms' values at the copies. */
void be_copy_lookup_tables(const RegionTable *region, char **values);

#endif
