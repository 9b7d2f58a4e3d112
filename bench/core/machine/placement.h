/* Which node's memory holds what. Linux puts a page on the node of the thread that first writes it,
 * unless the user has set another policy. With one node, or unbound threads, nothing here acts. */
#ifndef MACHINE_PLACEMENT_H
#define MACHINE_PLACEMENT_H

#include "device.h"
#include "support/text.h"

bool placement_matters(void);
ShortString placement_in_words(void);

/* Memory from malloc may have been used, and placed, before. This undoes that, and its content. */
void placement_reset(void *memory, size_t bytes);
/* Each of a bound team's threads writes to the share that a static loop would give it. */
void placement_spread(void *memory, size_t bytes, int threads);

/* Pinned memory on the GPU's own node, if this process may run there. */
const char *placement_allocate_pinned(Device *gpu, size_t bytes, void **memory);
/* The node that holds that byte, or -1 if the system does not say. */
int placement_node_of(const void *memory);

#endif
