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

void memory_copy(void *to, const void *from, size_t bytes, int threads) {
    if (threads <= 1) {
        memcpy(to, from, bytes);
        return;
    }
    /* Dealt out as threads come free, so that one disturbed core does not hold up the link. */
    size_t part = bytes / (size_t)threads < COPIED_BYTES ? (bytes / (size_t)threads / 64 + 1) * 64
                                                         : COPIED_BYTES;
#pragma omp parallel for num_threads(threads) schedule(dynamic)
    for (size_t first = 0; first < bytes; first += part)
        memcpy((char *)to + first, (const char *)from + first,
               bytes - first < part ? bytes - first : part);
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

void memory_leave(void *memory) {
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
