/* What offload/ writes into a program for runtime/ to read. Every field has eight bytes, so that
 * the writer needs no rules of layout. */
#ifndef TRY_PROGRAM_TABLES_H
#define TRY_PROGRAM_TABLES_H

#include <stdint.h>

/* A parallel region's body. `arguments` points to the variables that it shares. */
typedef void RegionEntry(int32_t *thread, int32_t *team_thread, void *arguments);

enum {
    REGION_HAS_LOOP = 1,
    REGION_USES_THREAD_NUMBER = 2,
    REGION_HAS_BARRIER = 4, /* so all its threads must run at once */
    REGION_HAS_CRITICAL = 8,
    REGION_USES_F32 = 16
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
    UNIFORM_IS_STAGED = 4 /* threads communicate through what it points to */
};
enum { MAX_UNIFORMS = 480 }; /* a kernel's parameters may have 4 KiB */

typedef struct {
    const char *place, *function, *indices;
    const char *obstacle; /* NULL, or why it has no traced version and no kernel */
    RegionEntry *run, *run_traced;
    int64_t features;
    const Uniform *uniforms;
    int64_t uniform_count;
} RegionTable;

/* From this size on, an object lies in managed memory, and a smaller one in pinned memory. */
enum { LEAST_MANAGED_BYTES = 4096 };

typedef struct {
    void *address; /* NULL for a large one, until the runtime has found it a place */
    int64_t bytes;
    const void *image; /* what a large one starts with, or NULL for zeros */
} GlobalTable;

/* What a traced store writes. A copy of memory does not say. */
typedef enum { STORED_NOTHING, STORED_INTEGER, STORED_F32, STORED_F64, STORED_UNKNOWN } StoredKind;

/* A traced region multiplies each result by one of this many factors, which are usually 1. */
enum { NOISE_FACTORS = 16 };

extern const RegionTable be_regions[];
extern GlobalTable be_globals[];
extern const char *const be_stop_reasons[];
extern const int64_t be_region_count, be_global_count;

#endif
