/* What offload/ writes into a program for runtime/ to read. Every field has eight bytes, so that
 * the writer needs no rules of layout. */
#ifndef TRY_PROGRAM_TABLES_H
#define TRY_PROGRAM_TABLES_H

#include "device/launch.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A parallel region's body. `arguments` points to the variables that it shares. */
typedef void RegionEntry(int32_t *thread, int32_t *team_thread, void *arguments);

enum {
    REGION_HAS_LOOP = 1,
    REGION_USES_THREAD_NUMBER = 2,
    REGION_HAS_BARRIER = 4, /* so all its threads must run at once */
    REGION_HAS_CRITICAL = 8,
    REGION_USES_F32 = 16,
    REGION_USES_ATOMIC_RESULT =
        32, /* it uses what an atomic counter held, as to append to a list */
    REGION_PRINTS = 64,
    REGION_ASKS_FOR_ONE_THREAD = 128, /* so it cannot race */
    REGION_READS_CLOCK = 256
};

/* A value that is the same for all threads throughout a kernel, such as `grid->nx`. The host reads
 * it before the launch, since a kernel reads the host's memory slowly. */
typedef struct {
    int64_t base;   /* an earlier uniform, or one of the two below */
    int64_t offset; /* from the base; or the global's index */
    int64_t bytes;
    int64_t flags;
    int64_t staged_bytes; /* 0 for the whole object that it points into */
} Uniform;

enum { BASE_ARGUMENTS = -1, BASE_GLOBAL = -2 };
enum {
    UNIFORM_IS_PARAMETER = 1, /* of the kernel; the others only lead to further uniforms */
    UNIFORM_IS_POINTER = 2,
    /* The rest speak of what it points to. */
    UNIFORM_IS_STAGED = 4, /* threads communicate through it */
    UNIFORM_MAY_BE_WRITTEN = 8,
    UNIFORM_IS_READ_ONLY = 16 /* and the kernel reads it, through this pointer */
};
enum { MAX_UNIFORMS = 480 }; /* a kernel's parameters may have 4 KiB */

/* A nest is a loop that OpenMP shares out, with the inner loops that might run in parallel too. The
 * words for its threads are OpenACC's. A *gang* runs one iteration of the OpenMP loop. Its
 * *workers* share the outermost inner loops, and each worker's *lanes* share further ones. Lanes
 * are neighbours in a warp or a block, so they can wait for each other and their loads coalesce.
 *
 * A region has a kernel for each mapping. How many workers and lanes a nest gets is chosen at each
 * launch, and stays 1 for loops that have not been seen to be independent. */
typedef enum {
    MAP_PLAIN,     /* a gang is one thread */
    MAP_INNERMOST, /* lanes take the innermost loops */
    MAP_OUTERMOST, /* lanes take the outermost ones, and there is one worker */
    /* Each worker runs the whole iteration, but in each innermost loop only one *column*: the n-th
     * trip. So `for k, for j` is turned inside out. A nest that does not suit it is MAP_INNERMOST.
     */
    MAP_COLUMNS,
    /* As MAP_INNERMOST, but a nest that only sums its rows has one warp of lanes. With that step
     * known, its loads need no arithmetic between them. */
    MAP_WARPS,
    /* As MAP_PLAIN, but compiled like the others: it takes arrays with different names to be
     * apart, and keeps sums in registers. */
    MAP_UNSPREAD,
    MAPPINGS
} Mapping;

#define KERNEL_NAME_FORMAT "kernel-%d-%d" /* by region and mapping */

enum { MAX_INNER_LOOPS = 64, MAX_NEST_DEPTH = 6 };

/* A set of loops has a bit for each one's number. */
typedef struct {
    uint64_t loops, worker_loops, column_loops, lane_loops[MAPPINGS];
    uint64_t summing_loops; /* of the whole region. Only MAP_PLAIN leaves their sums in memory. */
    int64_t sums_rows;
    int64_t shared_bytes[MAPPINGS]; /* of local arrays, which move to where all lanes reach them */
} NestTable;

static inline uint64_t nest_worker_loops(const NestTable *nest, Mapping mapping) {
    if (mapping == MAP_COLUMNS && nest->column_loops)
        return nest->column_loops;
    bool has_one = mapping == MAP_PLAIN || mapping == MAP_OUTERMOST || mapping == MAP_UNSPREAD;
    return has_one ? 0 : nest->worker_loops;
}

static inline bool nest_needs_kernel(const NestTable *nest, Mapping mapping) {
    uint64_t lanes = nest->lane_loops[mapping];
    if (mapping == MAP_UNSPREAD)
        return true;
    if (mapping == MAP_COLUMNS || mapping == MAP_WARPS)
        return mapping == MAP_COLUMNS ? nest->column_loops != 0 : nest->sums_rows != 0;
    return mapping == MAP_INNERMOST ? lanes || nest->worker_loops
                                    : lanes && lanes != nest->lane_loops[MAP_INNERMOST];
}

/* Where a traced access lies in its nest. It is passed as one number. */
enum {
    ACCESS_DEPTH_MASK = 0xf, /* how many inner loops are around it */
    /* For a private array: how many are around all that touches it. Each iteration of those could
     * have a copy of its own. */
    ACCESS_PRIVATE_SHIFT = 4,
    ACCESS_IS_PRIVATE = 0x100,
    ACCESS_IS_WATCHED = 0x200,
    ACCESS_IS_IN_COLUMN = 0x400, /* in an innermost loop */
    ACCESS_ARRAY_SHIFT = 16      /* the rest numbers its array, as the text has it */
};

typedef struct {
    const char *place, *function, *indices;
    const char *obstacle; /* NULL, or why it has no traced version and no kernel */
    const char *mistake;  /* NULL, or a race that our port has corrected */
    RegionEntry *run, *run_traced;
    int64_t features;
    const Uniform *uniforms;
    int64_t uniform_count;
    const NestTable *nests;
    int64_t nest_count;
    const char *const *inner_loop_names;
    int64_t inner_loop_count;
} RegionTable;

/* From this size on, an object lies in managed memory, and a smaller one in pinned memory. */
enum { LEAST_MANAGED_BYTES = 4096 };

typedef struct {
    void *address; /* NULL for a large one, until the runtime has found it a place */
    int64_t bytes;
    const void *image; /* what a large one starts with, or NULL for zeros */
} GlobalTable;

/* What a traced store writes. A copy of memory does not say. */
typedef enum {
    STORED_NOTHING,
    STORED_INTEGER,
    STORED_BYTE, /* the runtime tells these two by their sizes */
    STORED_SHORT,
    STORED_F32,
    STORED_F64,
    STORED_UNKNOWN,
    STORED_THREAD_COUNT /* by a SITE_COUNTS_THREADS. It is not compared. */
} StoredKind;

/* A place in a traced region that accesses memory, or that the search for races must name. */
typedef struct {
    const char *place, *variable;
    int64_t flags;
} Site;

enum { MAX_SITES = 1 << 13 }; /* in one region. Further ones are not watched. */
enum {
    SITE_IS_ATOMIC = 1,    /* or volatile */
    SITE_MAY_WAIT = 2,     /* it is atomic, and what it reads is used */
    SITE_IS_BY_THREAD = 4, /* its address may follow from the thread's number */
    SITE_IS_CHOSEN = 8,    /* that number may decide whether it runs */
    SITE_IS_SOLO = 16,     /* under `single` or `master` */
    SITE_IS_IN_WRITTEN_ARRAY = 32,
    SITE_HAS_ONE_ADDRESS = 64, /* in all iterations */
    SITE_SETS_FLAG = 128,      /* to one value, which other iterations may test */
    SITE_FILLS = 256,          /* as memset does */
    SITE_COUNTS_THREADS = 512  /* as a plain `calls++` does that all run, outside any shared loop */
};

/* Noisy code multiplies each result by a factor, which is usually 1. The factor's index is the
 * operation's place in the code, plus the count of all operations so far under be_noise_mask. */
enum { NOISE_PLACES = 256, NOISE_TURNS = 1024, NOISE_FACTORS = NOISE_PLACES + NOISE_TURNS };

extern const RegionTable be_regions[];
extern GlobalTable be_globals[];
extern const char *const be_stop_reasons[];
extern const int64_t be_region_count, be_global_count;

#endif
