/* The arrays of a checked run, far apart, so that an address outside one still tells which it
 * missed. Each has a cell of notes for every number in it. */
#ifndef RUNTIME_ARENA_H
#define RUNTIME_ARENA_H

#include "problem.h"

typedef struct {
    uint32_t launch;           /* the latest that touched it */
    int32_t first[LOOP_DEPTH]; /* that one's first iteration to do so */
    uint8_t differing;         /* a bit for each index in which another iteration differed */
    uint8_t ways;              /* in which they touched it */
    bool is_written;           /* since the function began */
} Cell;

typedef struct {
    char *memory;
    size_t bytes, shift; /* each array lies in the middle of 2^shift bytes */
    void *arrays[LOOP_MAX_ARRAYS];
    Cell *cells[LOOP_MAX_ARRAYS];
    size_t cell_shifts[LOOP_MAX_ARRAYS]; /* a cell stands for 2^this bytes */
} Arena;

/* Close it even if this fails. */
const char *arena_open(Arena *arena, const Problem *problem);
void arena_close(Arena *arena);

/* The nearest array, or NO_ARRAY for an address that is far from all. */
static inline int arena_array_near(const Arena *arena, const void *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)arena->memory;
    return offset < arena->bytes ? (int)(offset >> arena->shift) : NO_ARRAY;
}

#endif
