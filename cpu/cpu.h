/* What the CPU side offers the harness. */
#ifndef CPU_CPU_H
#define CPU_CPU_H

#include "support/text.h"
#include "traits.h"

/* Loops that do nothing but one thing, to measure the machine's ceilings. Each runs on the calling
 * thread, and returns a value that depends on all its work. */
typedef double MultiplyAdd(size_t flops);
typedef struct {
    MultiplyAdd *multiply_add;
    MultiplyAdd *(*with_tiles)(BeDtype narrow); /* of 32-bit elements; it gives NULL without AMX */
    double (*read)(const void *data, size_t bytes, size_t passes);
} CpuCeilingLoops;

/* Everything in cpu/, compiled for one instruction set. */
typedef struct {
    const char *name;
    bool (*supported)(void);
    void (*add_variants[2])(BeRegistrar *registrar); /* for 32- and 64-bit elements */
    const CpuCeilingLoops *ceilings[2];              /* likewise */
} CpuBuild;

/* The builds in this program, widest first. The last runs everywhere. */
const CpuBuild *cpu_builds(size_t *count);

typedef struct {
    char file[512];           /* as the loader found it */
    char description[256];    /* the library's own words, where it has any */
    char kernel[64];          /* the processor that it takes this one for, where it says */
    char replaced_kernel[64]; /* the slower one that it chose by itself, if any */
} BlasInfo;

/* Loads a CBLAS from `file`, or if that is NULL the first of the usual ones. Returns NULL, or why
 * not. */
const char *cpu_blas_load(const char *file, BlasInfo *info);
/* For the patterns' libraries: the same file, the USES() of those to do without, and why. */
void cpu_libraries_choose(const char *file, unsigned declined, const char *reason);
bool cpu_is_lapack(const char *name);
/* Loads one, unless that has been done or it is none of those. Returns NULL, or where to get it. */
const char *cpu_library_start(Library library);

/* Between the harness and a variant whose `open` plans by trials. */
enum { USUAL_TRIALS_S = 10 }; /* where there is no budget, as in `check` */
typedef struct {
    ShortString processor; /* this one's model, under which plans are stored */
    double allowed_s; /* for trials; a plan that needs longer is refused with NO_TIME_FOR_TRIALS */
    double plan_s;    /* set by `open`: what its plan's trials took, whenever those were run */
    double spent_s;   /* likewise: what it has spent on trials just now */
} PlanTrials;
extern PlanTrials cpu_plan_trials;

#endif
