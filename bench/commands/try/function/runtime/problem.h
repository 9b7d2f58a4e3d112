/* The user's function at one size: its scalars, its arrays, and where in the harness's buffers
 * those lie. This is a BeProblem's shape. */
#ifndef TRY_FUNCTION_RUNTIME_PROBLEM_H
#define TRY_FUNCTION_RUNTIME_PROBLEM_H

#include "commands/try/function/include/loop.h"
#include "workloads/builtin.h"

enum { NO_BUFFER = -1, MAX_RESULT_BYTES = 1024 };

/* What a step does. Traffic is the bytes that each launch reads or writes, counted once. */
typedef enum {
    COUNT_INSTRUCTIONS,
    COUNT_ACCESSES,
    COUNT_LAUNCHES,
    COUNT_TRAFFIC,
    COUNT_KINDS
} CountKind;
typedef struct {
    double of[COUNT_KINDS];
} Counts;

/* What watching small runs has shown. Each flag is false until a run shows otherwise. */
typedef struct {
    struct {
        bool is_written, needs_content;
        bool crosses_rows; /* an iteration touches another row than its own */
    } arrays[LOOP_MAX_ARRAYS];
    bool has_unseen_writes; /* in code that never ran */
    bool cannot_be_sliced;  /* it is more than one loop with an iteration for each item */
    bool carries_state;     /* so the file's variables are put back before each call */
    bool is_unrepeatable;   /* even then, as when it keeps data on the heap */
                            /* Each count is about a factor times a power of the size. */
    Counts factors, powers;
} Profile;

typedef struct {
    int64_t extents[LOOP_RANK];
    size_t elements, bytes;
    bool is_kept;
    unsigned roles; /* 0 for a work array, which lies in a variant's scratch */
    int buffer;
    size_t offset;       /* there */
    size_t block_offset; /* in a block of all arrays */
} Array;

typedef struct {
    LoopValue scalars[LOOP_MAX_ARRAYS];
    bool given[LOOP_MAX_ARRAYS];
    Array arrays[LOOP_MAX_ARRAYS + 1];
    size_t block_bytes, work_bytes;
    double flops;
    size_t input_count;
    const BeTable *const *inputs;
    uint64_t seed;
    Profile profile;

    char *initial;                              /* a block, while buffers are being filled */
    _Alignas(16) char result[MAX_RESULT_BYTES]; /* of the latest call */
} Problem;

static inline size_t problem_size(const Problem *problem) {
    return (size_t)problem->scalars[LOOP_SIZE].whole;
}

static inline size_t problem_steps(const Problem *problem) {
    return (size_t)problem->scalars[LOOP_STEPS].whole;
}

/* Works out the scalars and the arrays' sizes. */
const char *problem_read(Problem *problem, const BeRequest *request);
const char *problem_resize(Problem *resized, const Problem *problem, size_t size, size_t steps);
/* Tells apart problems whose answers may differ. Without the size and the steps it is their kind.
 */
uint64_t problem_kind(const Problem *problem);
uint64_t problem_key(const Problem *problem);

/* Gives each array its roles and a place, by the problem's profile. */
void problem_lay_out(Problem *problem, BeProblem *described);
void problem_find_in_buffers(const Problem *problem, void *const *buffers, void *work,
                             void **arrays);
void problem_find_in_block(const Problem *problem, void *block, void **arrays);
static inline void *problem_result_in(const Problem *problem, char *block) {
    return block + problem->arrays[loop_program.array_count].block_offset;
}
/* "u[3][5]" */
ShortString problem_name_element(const Problem *problem, size_t array, size_t element);

#endif
