/* Small objects through which a kernel's threads communicate, such as a counter or a histogram on
 * the host's stack. Each access to one would cross the link, so a kernel works on a copy. */
#ifndef TRY_PROGRAM_RUNTIME_STAGING_H
#define TRY_PROGRAM_RUNTIME_STAGING_H

#include "../tables.h"

/* Queues the upload, and points the uniforms' values at the copies. */
void be_stage(const RegionTable *region, char **values);
/* After the launch, queues the download. */
void be_staged_download(void);
/* After the wait, puts the results back. */
void be_unstage(void);

#endif
