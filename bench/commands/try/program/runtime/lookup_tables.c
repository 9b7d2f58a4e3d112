#include "lookup_tables.h"

#include "cuda.h"
#include "memory.h"

#include <string.h>

enum { SLOTS = 32, ALIGNMENT = 64, SLOT_BYTES = MAX_PINNED_BYTES + ALIGNMENT };

static struct {
    _Alignas(ALIGNMENT) char sent[SLOTS][SLOT_BYTES]; /* what the GPU has. Both start as zeros. */
    char *on_gpu;
    const char *tables[SLOTS];
    uint64_t last_uses[SLOTS], launches;
} cache;

/* The table's own slot, or else the one that has gone unused longest. SLOTS if this launch has
 * taken them all. */
static size_t slot_for(const char *table) {
    size_t oldest = 0;
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (cache.tables[slot] == table)
            return slot;
        oldest = cache.last_uses[slot] < cache.last_uses[oldest] ? slot : oldest;
    }
    return cache.last_uses[oldest] < cache.launches ? oldest : SLOTS;
}

static bool may_be_written(const RegionTable *region, char *const *values, Extent table) {
    for (int64_t i = 0; i < region->uniform_count; i++)
        if (region->uniforms[i].flags & UNIFORM_MAY_BE_WRITTEN && extent_holds(table, values[i]))
            return true;
    return false;
}

static char *copy_on_gpu(Extent table) {
    size_t slot = slot_for(table.start), offset = (uintptr_t)table.start % ALIGNMENT;
    if (slot == SLOTS || (!cache.on_gpu && !(cache.on_gpu = be_cuda_allocate(sizeof cache.sent))))
        return table.start;
    char *sent = cache.sent[slot] + offset, *copy = cache.on_gpu + slot * SLOT_BYTES + offset;
    cache.tables[slot] = table.start;
    cache.last_uses[slot] = cache.launches;
    if (memcmp(sent, table.start, table.bytes) != 0)
        be_cuda_upload(copy, memcpy(sent, table.start, table.bytes), table.bytes);
    return copy;
}

void be_copy_lookup_tables(const RegionTable *region, char **values) {
    cache.launches++;
    for (int64_t i = 0; i < region->uniform_count; i++) {
        if (!(region->uniforms[i].flags & UNIFORM_IS_READ_ONLY) || be_pool_is_managed(values[i]))
            continue;
        Extent table = be_find_object(values[i]);
        if (table.start && table.bytes <= MAX_PINNED_BYTES &&
            !may_be_written(region, values, table))
            values[i] = copy_on_gpu(table) + (values[i] - table.start);
    }
}
