#include "state.h"

#include "commands/try/program/runtime/pool.h"
#include "commands/try/program/tables.h"
#include "support/memory.h"
#include "support/random.h"

#include <stdlib.h>
#include <string.h>

/* Only chunks that differ are copied, so the unused part of a large array takes no memory. */
enum { CHUNK_BYTES = 4096 };

typedef struct {
    char *start, *as_loaded, *as_saved;
    size_t bytes;
} Part;

typedef struct {
    char *to;
    const char *from;
    size_t bytes;
} Chunk;

typedef struct {
    Part *parts;
    size_t part_count;
    size_t restores; /* since it was saved */
    Chunk *changed;
    size_t changed_count;
} State;

static State states[WAYS];

static void *required(void *memory) {
    if (!memory)
        abort();
    return memory;
}

static void copy_changes(char *to, const char *from, size_t bytes, State *noting) {
    for (size_t at = 0; at < bytes; at += CHUNK_BYTES) {
        Chunk chunk = {to + at, from + at, bytes - at < CHUNK_BYTES ? bytes - at : CHUNK_BYTES};
        if (memcmp(chunk.to, chunk.from, chunk.bytes) == 0)
            continue;
        memcpy(chunk.to, chunk.from, chunk.bytes);
        if (!noting)
            continue;
        noting->changed =
            required(memory_grow(noting->changed, noting->changed_count, sizeof chunk));
        noting->changed[noting->changed_count++] = chunk;
    }
}

static void add_part(State *state, char *start, size_t bytes) {
    Part part = {start, required(calloc(bytes + 1, 1)), required(calloc(bytes + 1, 1)), bytes};
    copy_changes(part.as_loaded, start, bytes, NULL);
    state->parts = required(memory_grow(state->parts, state->part_count, sizeof part));
    state->parts[state->part_count++] = part;
}

/* The engine moves the large variables of its build to its pool. */
static State *state_of(const LoopBuild *build) {
    State *state = &states[build->way];
    if (state->parts || !loop_program.has_state)
        return state;
    for (size_t i = 0; i < 2; i++)
        add_part(state, build->variables[i][0],
                 (size_t)(build->variables[i][1] - build->variables[i][0]));
    for (int64_t i = 0; build->way == WAY_OFFLOAD && i < be_global_count; i++)
        if (be_pool_is_managed(be_globals[i].address))
            add_part(state, be_globals[i].address, (size_t)be_globals[i].bytes);
    return state;
}

void state_reset(const LoopBuild *build) {
    const State *state = state_of(build);
    for (const Part *part = state->parts; part < state->parts + state->part_count; part++)
        copy_changes(part->start, part->as_loaded, part->bytes, NULL);
}

void state_save(const LoopBuild *build) {
    State *state = state_of(build);
    for (const Part *part = state->parts; part < state->parts + state->part_count; part++)
        copy_changes(part->as_saved, part->start, part->bytes, NULL);
    free(state->changed);
    state->changed = NULL;
    state->restores = state->changed_count = 0;
}

/* This is on the clock. So after the first call it looks for what that has changed, and later it
 * touches nothing else. */
void state_restore(const LoopBuild *build) {
    State *state = &states[build->way];
    for (const Chunk *chunk = state->changed; chunk < state->changed + state->changed_count;
         chunk++)
        memcpy(chunk->to, chunk->from, chunk->bytes);
    if (state->restores++ != 1)
        return;
    for (const Part *part = state->parts; part < state->parts + state->part_count; part++)
        copy_changes(part->start, part->as_saved, part->bytes, state);
}

size_t state_bytes(const LoopBuild *build) {
    const State *state = state_of(build);
    size_t bytes = 0;
    for (const Part *part = state->parts; part < state->parts + state->part_count; part++)
        bytes += part->bytes;
    return bytes;
}

uint64_t state_hash(const LoopBuild *build) {
    const State *state = state_of(build);
    uint64_t hash = 0;
    for (const Part *part = state->parts; part < state->parts + state->part_count; part++)
        hash = random_bits(hash, memory_hash(part->start, part->bytes));
    return hash;
}
