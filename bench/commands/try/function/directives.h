/* The user's directives as plain OpenMP for the CPU's threads, which is what every build takes.
 * OpenACC and `omp target` become that too. Only the #pragma lines change. */
#ifndef TRY_FUNCTION_DIRECTIVES_H
#define TRY_FUNCTION_DIRECTIVES_H

#include "signature.h"
#include "usage.h"

typedef enum {
    DIRECTIVE_KEPT,
    DIRECTIVE_DROPPED,
    DIRECTIVE_LOOP,   /* it becomes `omp parallel for` */
    DIRECTIVE_SHARE,  /* an `omp for` that stands in a region */
    DIRECTIVE_REGION, /* any other `omp parallel` */
    DIRECTIVE_ATOMIC
} DirectiveKind;

typedef struct {
    DirectiveKind kind;
    const char *place;
    unsigned line;
    Words implied_clauses; /* each for one variable */
    Words sums;            /* what a loop only adds to, as a reduction would name it */
    /* An inner loop that finds a minimum or maximum is vectorised only if it is told to be. This is
     * its index, or NULL; and how many `for`s come between the directive and it. */
    const char *inner_index;
    size_t loops_before_inner;
    /* A loop may be too short to share out. This is the index of the one in it that could be shared
     * in its place, or NULL; and what that would need private. */
    const char *shared_index;
    Words temporaries;
    bool uses_thread_state; /* a share that uses variables of which each thread has its own */
    bool is_summed;         /* an atomic addition to one of those */
} Directive;

typedef struct {
    Directive *items;
    size_t count;
    bool knows_threads; /* the code asks for its thread's number, so its sharing must stay */
    bool has_nowait;    /* so a later loop may rely on how an earlier one was shared */
    bool has_sums, sums_array[LOOP_MAX_ARRAYS];
} Directives;

bool directives_plan(const ParsedFile *parsed, const Signature *signature, const Usage *usage,
                     Directives *directives, Error *error);

#endif
