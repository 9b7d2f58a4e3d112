#include "memory.h"

#include "random.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20, COPIED_BYTES = 64 << 10, FIRST_CAPACITY = 16 };

void *memory_allocate(size_t bytes) {
    size_t page = bytes >= HUGE_PAGE_BYTES / 4 ? HUGE_PAGE_BYTES : PAGE_BYTES;
    size_t rounded = (bytes / page + 1) * page;
    void *memory = aligned_alloc(page, rounded);
    if (memory && page == HUGE_PAGE_BYTES)
        madvise(memory, rounded, MADV_HUGEPAGE);
    return memory;
}

void memory_fill(void *memory, int byte, size_t bytes) {
#pragma omp parallel for if (bytes >= PARALLEL_BYTES)
    for (size_t first = 0; first < bytes; first += HUGE_PAGE_BYTES)
        memset((char *)memory + first, byte,
               bytes - first < HUGE_PAGE_BYTES ? bytes - first : HUGE_PAGE_BYTES);
}

/* Up to `bytes` from `first`, as if the pieces lay end to end. */
static void copy_part(const Piece *piece, const Piece *end, size_t first, size_t bytes) {
    for (; piece < end && bytes > 0; piece++) {
        size_t skipped = first < piece->bytes ? first : piece->bytes;
        size_t taken = piece->bytes - skipped < bytes ? piece->bytes - skipped : bytes;
        memcpy((char *)piece->to + skipped, (const char *)piece->from + skipped, taken);
        first -= skipped;
        bytes -= taken;
    }
}

/* A long copy is scheduled dynamically, so that one disturbed core does not hold up the link. For a
 * short one, that would cost more than it saves. */
void memory_copy(const Piece *pieces, size_t count, int threads) {
    size_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += pieces[i].bytes;
    if (threads <= 1) {
        copy_part(pieces, pieces + count, 0, bytes);
    } else if (bytes <= PARALLEL_BYTES) {
        size_t part = (bytes / (size_t)threads + 64) / 64 * 64;
#pragma omp parallel for num_threads(threads) schedule(static)
        for (size_t first = 0; first < bytes; first += part)
            copy_part(pieces, pieces + count, first, part);
    } else {
#pragma omp parallel for num_threads(threads) schedule(dynamic)
        for (size_t first = 0; first < bytes; first += COPIED_BYTES)
            copy_part(pieces, pieces + count, first, COPIED_BYTES);
    }
}

void memory_repeat(void *memory, size_t period, size_t bytes) {
    if (period == 0)
        return;
#pragma omp parallel for if (bytes >= PARALLEL_BYTES)
    for (size_t at = period; at < bytes; at += period)
        memcpy((char *)memory + at, memory, bytes - at < period ? bytes - at : period);
}

/* The capacity is the next power of two, so it need not be stored. */
void *memory_grow(void *array, size_t count, size_t element_bytes) {
    if (array && (count < FIRST_CAPACITY || (count & (count - 1)) != 0))
        return array;
    return realloc(array, (count < FIRST_CAPACITY ? FIRST_CAPACITY : 2 * count) * element_bytes);
}

void memory_free_nothing(void *memory) {
    (void)memory;
}

uint64_t memory_hash(const void *memory, size_t bytes) {
    uint64_t sum = 0, last = 0;
    size_t whole = bytes - bytes % sizeof sum;
#pragma omp parallel for reduction(+ : sum) if (bytes >= PARALLEL_BYTES)
    for (size_t at = 0; at < whole; at += sizeof sum) {
        uint64_t word = 0;
        memcpy(&word, (const char *)memory + at, sizeof word);
        sum += random_bits(word, at);
    }
    if (whole < bytes)
        memcpy(&last, (const char *)memory + whole, bytes - whole);
    return sum + random_bits(last, bytes);
}
