/* Memory comes in segments, which are cut into slabs. A slab holds small blocks of one size, or a
 * part of one large block. All records lie elsewhere, so that to allocate touches no managed page.
 */
#include "pool.h"

#include "findings.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>

enum { SLAB_BYTES = 64 << 10, MAX_SMALL_BYTES = SLAB_BYTES / 2, MAX_SEGMENTS = 256 };
/* Up to 2^47 bytes; below LEAST_MANAGED_BYTES; and up to MAX_PINNED_BYTES. */
enum { SIZE_CLASSES = 168, USUAL_PINNED_CLASSES = 27, PINNED_CLASSES = 36 };
enum { CACHED_CLASSES = 28, CACHED_BLOCKS = 16 };

typedef struct {
    uint32_t first; /* the slab in which its block starts */
    uint8_t size_class;
    bool is_marked;
    /* In a large block's first slab: */
    unsigned sent_epoch;
    size_t offset, bytes; /* of the part that the program was given */
} Slab;

typedef struct {
    char *start;
    size_t slab_count, used_slabs;
    Slab *slabs;
} Segment;

typedef struct {
    char **freed;
    size_t freed_count, freed_room;
    char *unused, *unused_end; /* in the latest slab of small blocks */
    bool has_had_slab;
} SizeClass;

static void *system_memory(size_t bytes, bool is_required) {
    (void)is_required;
    void *memory = be_map(bytes);
    if (memory)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static _Alignas(4096) char pinned[PINNED_CLASSES * SLAB_BYTES];
static Slab pinned_slabs[PINNED_CLASSES];

static struct {
    pthread_mutex_t lock;
    PoolSource *source;
    Segment segments[MAX_SEGMENTS];
    atomic_size_t segment_count;
    SizeClass classes[SIZE_CLASSES];
    size_t large_blocks, pinned_classes;
} pool = {PTHREAD_MUTEX_INITIALIZER,
          system_memory,
          {{pinned, PINNED_CLASSES, 0, pinned_slabs}},
          1,
          .pinned_classes = USUAL_PINNED_CLASSES};

/* Each thread keeps a few small blocks, for which it needs no lock. */
static _Thread_local struct {
    char *blocks[CACHED_BLOCKS];
    size_t count;
} cache[CACHED_CLASSES];

void be_pool_use(PoolSource *source) {
    pool.source = source;
}

void be_pool_pin_more(void) {
    pool.pinned_classes = PINNED_CLASSES;
}

/* 16, 32, 48, 64, and then four sizes to each doubling: 80, 96, 112, 128, 160... */
static size_t class_bytes(size_t size_class) {
    return size_class < 4 ? 16 * (size_class + 1) : (5 + size_class % 4) << (3 + size_class / 4);
}

static size_t class_for(size_t bytes) {
    if (bytes <= 64)
        return bytes == 0 ? 0 : (bytes - 1) / 16;
    size_t top_bit = 63 - (size_t)__builtin_clzl(bytes - 1);
    return 4 * (top_bit - 5) + ((bytes - 1) >> (top_bit - 2)) % 4;
}

static Segment *segment_of(const void *address) {
    for (Segment *segment = pool.segments, *end = segment + pool.segment_count; segment < end;
         segment++)
        if ((uintptr_t)address - (uintptr_t)segment->start < segment->slab_count * SLAB_BYTES)
            return segment;
    return NULL;
}

static Slab *slab_of(const Segment *segment, const void *address) {
    return &segment->slabs[((const char *)address - segment->start) / SLAB_BYTES];
}

/* Segments grow from 64 MiB to 4 GiB, so that there are few. */
static Segment *add_segment(size_t least_slabs) {
    size_t count = pool.segment_count, slabs = (size_t)256 << 2 * (count < 4 ? count : 4);
    char *start =
        count < MAX_SEGMENTS && slabs > least_slabs ? pool.source(slabs * SLAB_BYTES, false) : NULL;
    if (!start && count < MAX_SEGMENTS) {
        slabs = least_slabs;
        start = pool.source(slabs * SLAB_BYTES, true);
    }
    Slab *records = start ? be_map(slabs * sizeof *records) : NULL;
    if (!records)
        return NULL;
    pool.segments[count] = (Segment){start, slabs, 0, records};
    pool.segment_count++;
    return &pool.segments[count];
}

static char *take_slabs(size_t size_class) {
    size_t count = (class_bytes(size_class) + SLAB_BYTES - 1) / SLAB_BYTES;
    bool is_pinned = size_class < pool.pinned_classes && !pool.classes[size_class].has_had_slab;
    Segment *segment = pool.segments + !is_pinned, *end = pool.segments + pool.segment_count;
    while (segment < end && segment->used_slabs + count > segment->slab_count)
        segment++;
    if (segment == end && !(segment = add_segment(count)))
        return NULL;
    size_t first = segment->used_slabs;
    for (size_t i = 0; i < count; i++)
        segment->slabs[first + i] =
            (Slab){(uint32_t)first, (uint8_t)size_class, .is_marked = false};
    segment->used_slabs += count;
    pool.classes[size_class].has_had_slab = true;
    return segment->start + first * SLAB_BYTES;
}

/* A large block may be up to twice the size that is needed, so that freed ones do not pile up. */
static char *take_freed(size_t size_class) {
    size_t last = class_bytes(size_class) > MAX_SMALL_BYTES ? size_class + 4 : size_class;
    for (; size_class <= last && size_class < SIZE_CLASSES; size_class++)
        if (pool.classes[size_class].freed_count > 0)
            return pool.classes[size_class].freed[--pool.classes[size_class].freed_count];
    return NULL;
}

static char *take_new(size_t size_class) {
    SizeClass *class = &pool.classes[size_class];
    size_t bytes = class_bytes(size_class);
    if (bytes > MAX_SMALL_BYTES)
        return take_slabs(size_class);
    if ((size_t)(class->unused_end - class->unused) < bytes) {
        char *slab = take_slabs(size_class);
        if (!slab)
            return NULL;
        class->unused = slab;
        class->unused_end = slab + SLAB_BYTES;
    }
    class->unused += bytes;
    return class->unused - bytes;
}

/* Arrays that all began at a slab's start would compete for the same sets of the CPU's caches. */
static char *take_large(size_t bytes, size_t alignment, bool *is_new) {
    enum { STAGGER_BYTES = 4096 + 256, STAGGERS = 15 };
    bool is_staggered = bytes / SLAB_BYTES >= 16;
    size_t stagger =
        is_staggered && alignment <= 256 ? pool.large_blocks++ % STAGGERS * STAGGER_BYTES : 0;
    size_t size_class = class_for(bytes + (alignment > 4096 ? alignment
                                           : is_staggered   ? SLAB_BYTES
                                                            : 0));
    char *block = take_freed(size_class);
    *is_new = !block;
    if (!block && !(block = take_new(size_class)))
        return NULL;
    Slab *slab = slab_of(segment_of(block), block);
    slab->offset = stagger + (alignment - (uintptr_t)block % alignment) % alignment;
    slab->bytes = bytes;
    return block + slab->offset;
}

void *be_pool_allocate(size_t bytes, size_t alignment, bool is_zeroed) {
    if (bytes > class_bytes(SIZE_CLASSES - 1) / 4 || alignment > (size_t)1 << 30)
        return NULL;
    size_t size_class = class_for(bytes);
    while (class_bytes(size_class) % alignment != 0)
        size_class++;
    bool is_new = false;
    char *block = NULL;
    if (size_class < CACHED_CLASSES && cache[size_class].count > 0) {
        block = cache[size_class].blocks[--cache[size_class].count];
    } else {
        pthread_mutex_lock(&pool.lock);
        if (class_bytes(size_class) > MAX_SMALL_BYTES || alignment > 4096) {
            block = take_large(bytes > MAX_SMALL_BYTES ? bytes : MAX_SMALL_BYTES + 1, alignment,
                               &is_new);
        } else if (!(block = take_freed(size_class))) {
            block = take_new(size_class);
            is_new = true;
        }
        pthread_mutex_unlock(&pool.lock);
    }
    return block && is_zeroed && !is_new ? memset(block, 0, bytes) : block;
}

static void add_freed(SizeClass *class, char *block) {
    if (class->freed_count == class->freed_room) {
        size_t bytes = class->freed_room * sizeof block;
        void *larger =
            bytes ? mremap(class->freed, bytes, 2 * bytes, MREMAP_MAYMOVE) : be_map(4096);
        if (!larger || larger == MAP_FAILED)
            return;
        class->freed = larger;
        class->freed_room = (bytes ? 2 * bytes : 4096) / sizeof block;
    }
    class->freed[class->freed_count++] = block;
}

bool be_pool_free(void *block) {
    const Segment *segment = segment_of(block);
    if (!segment)
        return false;
    const Slab *slab = slab_of(segment, block);
    if (slab->size_class < CACHED_CLASSES && cache[slab->size_class].count < CACHED_BLOCKS) {
        cache[slab->size_class].blocks[cache[slab->size_class].count++] = block;
        return true;
    }
    bool is_large = class_bytes(slab->size_class) > MAX_SMALL_BYTES;
    pthread_mutex_lock(&pool.lock);
    add_freed(&pool.classes[slab->size_class],
              is_large ? segment->start + (size_t)slab->first * SLAB_BYTES : block);
    pthread_mutex_unlock(&pool.lock);
    return true;
}

Extent be_pool_find(const void *address) {
    const Segment *segment = segment_of(address);
    if (!segment || (size_t)(slab_of(segment, address) - segment->slabs) >= segment->used_slabs)
        return (Extent){NULL, 0};
    size_t first = slab_of(segment, address)->first;
    const Slab *slab = &segment->slabs[first];
    char *start = segment->start + first * SLAB_BYTES;
    size_t bytes = class_bytes(slab->size_class);
    if (bytes > MAX_SMALL_BYTES)
        return (Extent){start + slab->offset, slab->bytes};
    return (Extent){start + (size_t)((const char *)address - start) / bytes * bytes, bytes};
}

bool be_pool_is_managed(const void *address) {
    const Segment *segment = segment_of(address);
    return segment && segment != pool.segments;
}

Extent be_pool_find_unsent(const void *address, unsigned epoch) {
    Extent block = be_pool_find(address);
    if (block.bytes <= MAX_SMALL_BYTES)
        return (Extent){NULL, 0};
    const Segment *segment = segment_of(address);
    Slab *slab = &segment->slabs[slab_of(segment, address)->first];
    if (slab->sent_epoch == epoch)
        return (Extent){NULL, 0};
    slab->sent_epoch = epoch;
    return block;
}

void be_pool_mark(const void *address) {
    if (be_pool_is_managed(address))
        slab_of(segment_of(address), address)->is_marked = true;
}

void be_pool_visit_marked(void (*visit)(Extent)) {
    for (const Segment *segment = pool.segments + 1; segment < pool.segments + pool.segment_count;
         segment++)
        for (size_t first = 0, end = 0; first < segment->used_slabs; first = end + 1) {
            for (end = first; end < segment->used_slabs && segment->slabs[end].is_marked; end++)
                segment->slabs[end].is_marked = false;
            if (end > first)
                visit((Extent){segment->start + first * SLAB_BYTES, (end - first) * SLAB_BYTES});
        }
}
