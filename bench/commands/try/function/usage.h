/* Where the user's own functions use which variables, and which statement each directive is on. */
#ifndef TRY_FUNCTION_USAGE_H
#define TRY_FUNCTION_USAGE_H

#include "libclang.h"
#include "pragmas.h"

typedef struct {
    const char *name;
    size_t at, declared_at;
    size_t assignment_end; /* 0 unless it is the x of `x = ...` */
    bool is_read;          /* not in x++ or &x. An array counts as read. */
    bool is_aggregate;
} Reference;

typedef struct {
    size_t start, end; /* 0 for a directive that no statement follows */
    /* How often an addition names its target: once with +=, -=, ++ or --, and twice in x = x + y.
     */
    unsigned additions_targets;
    const char *function;
} Statement;

typedef struct {
    const char *caller, *callee;
    size_t at;
} Call;

typedef struct {
    Pragmas directives; /* of OpenMP and OpenACC */
    Statement *statements;
    Statement *for_loops; /* all, in order */
    size_t for_loop_count;
    Reference *references;
    size_t reference_count;
    Call *calls; /* and any other mentions of a function */
    size_t call_count;
    Words callees;  /* that the file only declares */
    Words results;  /* global variables that may hold results which the file never reads */
    bool has_state; /* variables that last from one call to the next */
    bool has_f32, has_f64;
} Usage;

/* The directives that matter here. Those that only declare differ between compilers' headers. */
Pragmas directives_in(const char *text);
Usage usage_find(const ParsedFile *parsed);

#endif
