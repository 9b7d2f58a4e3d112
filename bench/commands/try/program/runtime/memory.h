/* The memory that a kernel can reach: the pool, and the static data and main stack, which are
 * pinned. */
#ifndef TRY_PROGRAM_RUNTIME_MEMORY_H
#define TRY_PROGRAM_RUNTIME_MEMORY_H

#include "pool.h"

Extent be_static_data(void);
/* The main thread must be the first to call it. */
Extent be_main_stack(void);
bool be_is_reachable(const void *address);
/* The block or the global that holds an address. */
Extent be_find_object(const void *address);

/* Gives the large globals their places in the pool. */
void be_place_globals(void);

/* The local arrays that offload/ has moved off the host's stack. */
void *be_host_stack_push(size_t bytes);
void *be_host_stack_mark(void);
void be_host_stack_release(void *mark);

#endif
