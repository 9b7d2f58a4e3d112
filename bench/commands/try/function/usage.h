/* Where the user's own functions use which variables, and which statement each directive is on. */
#ifndef TRY_FUNCTION_USAGE_H
#define TRY_FUNCTION_USAGE_H

#include "libclang.h"
#include "pragmas.h"

typedef struct {
    const char *name;
    size_t at, declared_at;
    bool is_read, is_assigned; /* neither in x++ or &x. An array counts as read. */
    bool is_aggregate;
} Reference;

typedef struct {
    size_t start, end; /* 0 for a directive that no statement follows */
    bool is_addition;  /* with +=, -=, ++ or -- */
} Statement;

typedef struct {
    Pragmas directives; /* of OpenMP and OpenACC */
    Statement *statements;
    Statement *for_loops; /* all, in order */
    size_t for_loop_count;
    Reference *references;
    size_t reference_count;
    Words callees;  /* that the file only declares */
    Words results;  /* global variables that may hold results which the file never reads */
    bool has_state; /* variables that last from one call to the next */
    bool has_f32, has_f64;
} Usage;

/* The directives that matter here. Those that only declare differ between compilers' headers. */
Pragmas directives_in(const char *text);
Usage usage_find(const ParsedFile *parsed);

#endif
