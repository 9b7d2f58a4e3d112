/* What the steps in this folder find out about a program, and hand on to each other. */
#ifndef TRY_PROGRAM_OFFLOAD_PROGRAM_H
#define TRY_PROGRAM_OFFLOAD_PROGRAM_H

#include "../tables.h"
#include "ir.h"

typedef struct {
    const char *place, *function, *indices, *obstacle, *mistake;
    int64_t features;
    Uniform *uniforms;
    size_t uniform_count;
    NestTable *nests;
    size_t nest_count;
    const char **inner_loop_names;
    size_t inner_loop_count;
} Region;

typedef struct {
    bool is_one_function; /* whose mistakes are refused, and not worked around */
    Module host;
    Module spreadable; /* the regions, as the kernels that spread inner loops need them */
    Region *regions;
    size_t region_count;
    const char **stop_reasons;
    size_t stop_count;
    const char **globals; /* the names of those in be_globals */
    size_t global_count;
} Program;

/* The name of a region's RegionEntry, and that of its traced version. */
const char *entry_name(size_t region);
const char *traced_entry_name(size_t region);
/* Its index in be_globals, to which it is added if need be. */
size_t program_global(Program *program, const char *name);

#endif
