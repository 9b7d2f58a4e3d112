/* What the plug-in that `try` builds offers to `try` itself, beyond the plug-in interface. */
#ifndef LOOPS_STUDY_H
#define LOOPS_STUDY_H

#include "breakeven.h"
#include "include/loop.h"

#define STUDY_SYMBOL "breakeven_loops"

typedef struct {
    const LoopProgram *program;
    size_t (*steps)(const BeProblem *problem);
    unsigned (*parallel)(const BeProblem *problem, size_t loop); /* a bit for each index */
    size_t (*all_bytes)(const BeProblem *problem);               /* of the arrays */

    /* If this is set, it is called before and after each run of a loop. */
    void (*mark)(void *context, size_t loop, bool ends);
    void *context;

    /* While `gpu_variant` is set, a CPU variant runs the loop `ported` as that one would. The other
     * fields are the harness's stream, and all_bytes on the GPU. */
    const char *gpu_variant;
    size_t ported;
    void *stream, *block;

    double bytes_up, bytes_down;                   /* that the latest call moved by itself */
    const char *costliest_place, *costliest_array; /* the host code that fetched most, if any */
} LoopStudy;

#endif
