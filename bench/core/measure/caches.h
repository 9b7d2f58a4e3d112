/* Putting memory out of the CPU's caches, or into one core's. */
#ifndef MEASURE_CACHES_H
#define MEASURE_CACHES_H

#include <stddef.h>

#if defined(__x86_64__) || defined(__aarch64__)
#define CACHES_CAN_FLUSH 1
#else
#define CACHES_CAN_FLUSH 0
#endif

enum { LINE_BYTES = 64 };

/* Takes it out of the caches of every core. The work is shared among `threads`, if that is over 1.
 */
void caches_flush(const void *memory, size_t bytes, int threads);
/* Leaves its content as it is, and its cache lines as if the calling thread had just written it. */
void caches_rewrite(void *memory, size_t bytes);

#endif
