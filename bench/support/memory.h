#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Below this, one thread fills or copies faster than a team wakes up. */
enum { PARALLEL_BYTES = 4 << 20 };

/* Page-aligned heap memory, in huge pages where the system gives them, as NumPy's large arrays
 * are. Release it with free(). */
void *memory_allocate(size_t bytes);
void memory_fill(void *memory, int byte, size_t bytes);

typedef struct {
    void *to;
    const void *from;
    size_t bytes;
} Piece;
/* With threads > 1, that many threads share the copy of them all. */
void memory_copy(const Piece *pieces, size_t count, int threads);
/* Fills it with copies of its first `period` bytes. */
void memory_repeat(void *memory, size_t period, size_t bytes);

/* Makes room for one more element in an array of `count` that only ever grew through this call.
 * Returns the array, perhaps moved; or NULL, and then the old one is still there. */
void *memory_grow(void *array, size_t count, size_t element_bytes);

/* Frees nothing: for tdestroy, where the tree points into an array. */
void memory_free_nothing(void *memory);

/* Tells contents apart that differ by accident, and is no defence against a forger. */
uint64_t memory_hash(const void *memory, size_t bytes);

#endif
