#include "staging.h"

#include "cuda.h"
#include "memory.h"

#include <string.h>

enum { STAGING_BYTES = 64 << 10, ALIGNMENT = 64 };

typedef struct {
    char *start, *end;
    bool is_whole_object; /* so any pointer into it can be moved to the copy */
    size_t offset;        /* in the buffers */
} Staged;

static struct {
    _Alignas(ALIGNMENT) char pinned[STAGING_BYTES];
    char *on_gpu;
    Staged objects[MAX_UNIFORMS];
    size_t count, bytes;
} staging;

/* One that overlaps others is joined with them. */
static void add(Staged added) {
    for (size_t i = staging.count; i-- > 0;) {
        Staged other = staging.objects[i];
        if (other.start >= added.end || added.start >= other.end)
            continue;
        added = (Staged){other.start < added.start ? other.start : added.start,
                         other.end > added.end ? other.end : added.end,
                         other.is_whole_object || added.is_whole_object, 0};
        staging.objects[i] = staging.objects[--staging.count];
    }
    staging.objects[staging.count++] = added;
}

static void choose(const Uniform *uniform, char *pointer) {
    if (!(uniform->flags & UNIFORM_IS_STAGED) || !be_is_reachable(pointer) ||
        be_pool_is_managed(pointer))
        return;
    Extent object = be_find_object(pointer);
    if (object.start && object.bytes <= MAX_PINNED_BYTES)
        add((Staged){object.start, object.start + object.bytes, true, 0});
    else if (uniform->staged_bytes > 0 && be_is_reachable(pointer + uniform->staged_bytes - 1))
        add((Staged){pointer, pointer + uniform->staged_bytes, false, 0});
}

/* Those that do not fit stay where they are. */
static void pack(void) {
    size_t kept = 0;
    staging.bytes = 0;
    for (const Staged *object = staging.objects; object < staging.objects + staging.count;
         object++) {
        size_t offset = (staging.bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT +
                        (uintptr_t)object->start % ALIGNMENT;
        size_t bytes = (size_t)(object->end - object->start);
        if (offset + bytes > STAGING_BYTES)
            continue;
        memcpy(staging.pinned + offset, object->start, bytes);
        staging.bytes = offset + bytes;
        staging.objects[kept] = *object;
        staging.objects[kept++].offset = offset;
    }
    staging.count = kept;
}

static char *copy_of(const Uniform *uniform, char *pointer) {
    for (const Staged *object = staging.objects; object < staging.objects + staging.count; object++)
        if (pointer >= object->start && pointer < object->end &&
            (object->is_whole_object || uniform->flags & UNIFORM_IS_STAGED))
            return staging.on_gpu + object->offset + (pointer - object->start);
    return pointer;
}

void be_stage(const RegionTable *region, char **values) {
    staging.count = 0;
    for (int64_t i = 0; i < region->uniform_count; i++)
        choose(&region->uniforms[i], values[i]);
    if (staging.count > 0 && !staging.on_gpu && !(staging.on_gpu = be_cuda_allocate(STAGING_BYTES)))
        staging.count = 0;
    pack();
    if (staging.count == 0)
        return;
    be_cuda_upload(staging.on_gpu, staging.pinned, staging.bytes);
    for (int64_t i = 0; i < region->uniform_count; i++)
        if (region->uniforms[i].flags & UNIFORM_IS_POINTER)
            values[i] = copy_of(&region->uniforms[i], values[i]);
}

void be_staged_download(void) {
    if (staging.count > 0)
        be_cuda_download(staging.pinned, staging.on_gpu, staging.bytes);
}

void be_unstage(void) {
    for (const Staged *object = staging.objects; object < staging.objects + staging.count; object++)
        memcpy(object->start, staging.pinned + object->offset,
               (size_t)(object->end - object->start));
}
