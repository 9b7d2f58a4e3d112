/* A parallel loop, with the loops inside it that might run in parallel too, and the variables that
 * it takes from its function. */
#ifndef LOOPS_NEST_H
#define LOOPS_NEST_H

#include "levels.h"
#include "unit.h"

typedef enum {
    CAPTURE_VALUE,
    CAPTURE_POINTER,
    CAPTURE_PRIVATE, /* each iteration has a copy of its own */
    CAPTURE_TABLE,   /* a constant array, which is declared again */
    CAPTURE_TOTAL
} CaptureKind;

typedef struct {
    const Variable *variable;
    CaptureKind kind;
    LoopOperator op;          /* of a total */
    bool assigned, only_adds; /* of a pointer */
    bool is_summed;           /* a pointer in a reduction clause, so adding to it is atomic */
} Capture;

/* target += amount; */
typedef struct {
    Span all, target, amount; /* the amount is empty for 1 */
    bool subtracts;
} Addition;

enum { MAX_CAPTURES = 2 * LOOP_MAX_ARRAYS };

typedef struct {
    const Item *function;
    Statement statement; /* the pragma, whose body is the loop */
    Level levels[LOOP_DEPTH];
    unsigned depth, promised;
    Span body;                      /* of the innermost level */
    Capture captures[MAX_CAPTURES]; /* in the order of their declarations */
    size_t capture_count;
    bool adds, adds_elsewhere;
} Nest;

bool nest_read(const Unit *unit, const Item *function, Token *pragma, Nest *nest, Error *error);
const Capture *nest_capture(const Nest *nest, const Variable *variable);

static inline bool is_atomic_pragma(const Token *token) {
    return token->kind == TOKEN_PRAGMA && is_among(token + 1, " omp acc ") &&
           is(token + 2, "atomic");
}
/* Whether an atomic addition starts here: at its pragma, or at an array that the nest sums into.
 * The nest may be NULL. */
bool addition_at(const Nest *nest, Token *token, Addition *addition);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define FOR_EACH_CAPTURE(capture, nest, wanted)                                                    \
    for (const Capture *capture = (nest)->captures;                                                \
         capture < (nest)->captures + (nest)->capture_count; capture++)                            \
        if ((wanted)&1U << capture->kind)
/* NOLINTEND(bugprone-macro-parentheses) */
enum {
    VALUES = 1 << CAPTURE_VALUE,
    POINTERS = 1 << CAPTURE_POINTER,
    PRIVATES = 1 << CAPTURE_PRIVATE,
    TABLES = 1 << CAPTURE_TABLE,
    TOTALS = 1 << CAPTURE_TOTAL
};

#endif
