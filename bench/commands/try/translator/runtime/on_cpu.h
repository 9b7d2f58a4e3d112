/* One run of a nest, shared out among threads. */
#ifndef RUNTIME_ON_CPU_H
#define RUNTIME_ON_CPU_H

#include "fields.h"

/* An array that the loop only adds to. Each thread adds to a copy of its own, with no atomics. */
typedef struct {
    size_t pointer; /* among the launch's */
    char *array;
    size_t elements;
    const Field *field;
} Tally;
enum { MAX_TALLIES = 8 };

/* It has no padding, since it is compared as bytes. */
typedef struct {
    int threads;
    int is_dynamic; /* whoever is free takes the next piece */
    size_t pointer_count, tally_count;
    const Tally *tallies;
    char *room; /* for the copies: room_bytes for each thread */
    size_t room_bytes;
} Team;

static inline size_t tally_room(const Tally *tally) {
    return (tally->elements * tally->field->bytes + 255) / 256 * 256;
}

void on_cpu_run(size_t loop, LoopBody *body, LoopLaunch *launch, Team team);

#endif
