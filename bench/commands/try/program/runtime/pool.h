/* The program's heap. It keeps what is freed, since new memory is slow on both sides.
 *
 * The first few small blocks of each size lie in the program's static data, which is pinned. They
 * are typically structs and counters that the host uses between kernels. In managed memory they
 * would drag their pages to and fro. */
#ifndef TRY_PROGRAM_RUNTIME_POOL_H
#define TRY_PROGRAM_RUNTIME_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *start; /* NULL for none */
    size_t bytes;
} Extent;

static inline bool extent_holds(Extent extent, const void *address) {
    return (uintptr_t)address - (uintptr_t)extent.start < extent.bytes;
}

/* It gives zeroed memory, or NULL. The usual one gives the system's. */
typedef void *PoolSource(size_t bytes, bool is_required);
void be_pool_use(PoolSource *source);
/* From now on, blocks up to this size count as small. With a wide team, that takes in an array with
 * a slot for each thread, which the host reads after every kernel. */
enum { MAX_PINNED_BYTES = 16 << 10 };
void be_pool_pin_more(void);

void *be_pool_allocate(size_t bytes, size_t alignment, bool is_zeroed);
/* False if the block is not the pool's. */
bool be_pool_free(void *block);
/* The block that holds an address. */
Extent be_pool_find(const void *address);
bool be_pool_is_managed(const void *address);

/* The large block that holds an address, if it has not been asked for since the epoch changed. */
Extent be_pool_find_unsent(const void *address, unsigned epoch);

/* Marks the managed memory around an address, until it is visited. */
void be_pool_mark(const void *address);
void be_pool_visit_marked(void (*visit)(Extent));

#endif
