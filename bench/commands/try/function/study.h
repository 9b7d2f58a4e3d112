/* What the plug-in that `try` builds offers to `try` itself, beyond the plug-in interface. */
#ifndef TRY_FUNCTION_STUDY_H
#define TRY_FUNCTION_STUDY_H

#include "breakeven.h"
#include "include/loop.h"

#define STUDY_SYMBOL "breakeven_function"

enum { ALL_LOOPS = -1 };

typedef struct {
    const char *place, *function;
    const char *parallel; /* the indices that may run so: "i, j" */
    const char *obstacle; /* NULL, or why it stays on the CPU. It reads on from "The loop ". */
    double iterations, flops_f32, flops_f64, bytes; /* of a mean run, as is the next */
    double items; /* that could run at once, with those of its inner loops */
} StudiedLoop;

/* The bytes that must cross the link in a call, element by element. */
typedef struct {
    double bytes_up, bytes_down;
    double copies;             /* how often some cross it, one way */
    const char *place, *array; /* the host code that fetches most, if any does */
} Travel;

/* All but the first few need a problem for which a variant has been opened. */
typedef struct {
    /* `try` may set these. The first hears how long the next step of checking may take. */
    void (*expect_s)(double seconds);
    void (*mark)(void *context, size_t loop, bool ends); /* around each run of a loop */
    void *context;

    char failure[768]; /* why no variant would open, if a check of the loops has failed */
    bool is_mistake;   /* in the user's code, as opposed to on the GPU */

    size_t (*loop_count)(void);
    size_t (*steps)(const BeProblem *problem);
    StudiedLoop (*loop)(const BeProblem *problem, size_t loop);
    /* With all loops on the GPU the data starts and ends there, and with one on the host. */
    Travel (*travel)(const BeProblem *problem, long ported);
    /* Calls the function with one loop on the GPU, and checks its answer. Around the call itself it
     * marks that loop, and no other. Returns NULL, or the cause of a failure. */
    const char *(*call_with_one_ported)(const BeProblem *problem, size_t loop);
} FunctionStudy;

#endif
