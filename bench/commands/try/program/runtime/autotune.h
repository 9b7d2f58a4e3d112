/* Times a sampled run's candidates on the GPU. */
#ifndef TRY_PROGRAM_RUNTIME_AUTOTUNE_H
#define TRY_PROGRAM_RUNTIME_AUTOTUNE_H

#include "mappings.h"

/* Sends to one side all managed memory that the traced run has touched. */
void be_move_touched_data(bool to_gpu);

/* Sets each one's time, and sorts them by it. A last resort is not timed. The region's inputs must
 * be in place, and are so again afterwards. */
void be_autotune(const RegionCall *call, Candidate *candidates, size_t count);

#endif
