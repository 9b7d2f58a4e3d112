/* Finds where a region reads a private variable that has no value. */
#ifndef TRY_PROGRAM_OFFLOAD_UNSET_H
#define TRY_PROGRAM_OFFLOAD_UNSET_H

#include "sites.h"

#define UNSET_MARKER "be_unset." /* how the names of the markers' functions start */

/* Starts each private number off with a marker, a call that the optimiser deletes wherever it can
 * show that nothing reads its result. The variables must still be in memory. */
void unset_mark(Module module);
/* Makes the traced version report each use of a marker that is left. */
void unset_instrument(Sites *sites);
/* Deletes the markers. */
void unset_forget(Module module);

#endif
