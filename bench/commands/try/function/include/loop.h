/* How the tables that `try` writes describe a user's function to the runtime that it is linked
 * with. Both come from one build of breakeven, so nothing here need stay as it is. */
#ifndef TRY_FUNCTION_LOOP_H
#define TRY_FUNCTION_LOOP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LOOP_RANK = 4,        /* an array's dimensions */
    LOOP_MAX_LOOPS = 128, /* in a file */
    LOOP_MAX_ARRAYS = 256 /* and as many scalars */
};

/* The workload's option that names the arrays which `--keep model` keeps. */
#define LOOP_KEPT_OPTION "kept"

typedef enum { LOOP_SIGNED, LOOP_UNSIGNED, LOOP_REAL, LOOP_BOOL } LoopKind;
typedef union {
    double real;
    int64_t whole;
} LoopValue;

/* A number in an array's element. */
typedef struct {
    const char *name; /* "" or ".position[].x" */
    size_t offset, bytes;
    LoopKind kind;
} LoopField;

typedef struct {
    const char *name;
    LoopKind kind;
    size_t bytes;
    bool has_default;
} LoopScalar;

typedef struct {
    const char *name;
    size_t element_bytes, rank;
    const LoopField *fields;
    size_t field_count;
    bool is_const, is_work, is_set_up;
    bool is_summed;        /* each thread of the way WAY_PRIVATE_SUMS has a copy on its stack */
    int input;             /* the --input that fills it, or -1 */
    int extent_scalars[2]; /* the scalars that are its first two extents, or -1 */
} LoopArray;

typedef enum {
    WAY_SERIAL,
    WAY_OPENMP,
    WAY_SIMD,
    WAY_DYNAMIC,
    WAY_INNER,
    WAY_PRIVATE_SUMS,
    WAY_OFFLOAD, /* by LLVM, with a kernel for each region */
    WAY_WATCHED, /* it reports each access */
    WAY_NOISY,   /* its rounding can be disturbed */
    WAYS
} LoopWay;

typedef enum { NEEDS_NOTHING, NEEDS_AVX2, NEEDS_AVX512 } LoopNeeds;

/* One compilation of the user's file. Each has its own copy of the file's variables. */
typedef struct {
    LoopWay way;
    LoopNeeds needs;
    void (*call)(const void *scalars, void *const *arrays, void *result);
    void (*set_up)(const void *scalars, void *const *arrays);
    void (*expose)(void);  /* never called: it only keeps results from being optimised away */
    char *variables[2][2]; /* the start and the end of its .data and its .bss */
} LoopBuild;

/* The first two scalars. */
enum { LOOP_SIZE, LOOP_STEPS };
/* What the #pragma says, or else the usual values. */
enum { LOOP_USUAL_SIZE, LOOP_USUAL_STEPS, LOOP_LEAST_SIZE, LOOP_TOLERANCE, LOOP_ABSOLUTE };

typedef struct {
    const char *place;
    const char *inner_index;  /* of a loop that WAY_SIMD takes to be parallel; or "" */
    const char *shared_index; /* of one that WAY_INNER does */
} LoopDirective;

typedef struct {
    const char *name;
    const unsigned char *start, *end;
} LoopFile;

typedef struct {
    const char *name, *file;
    size_t growth;
    bool has_f32, has_f64, counts_flops, has_own_steps, has_set_up;
    bool has_state; /* variables that last from one call to the next */
    bool uses_rand; /* it calls rand or drand48 */

    /* After the arrays comes the function's result, which has no bytes if there is none. */
    size_t scalar_count, array_count, build_count, directive_count, kernel_file_count;
    const LoopScalar *scalars;
    const LoopArray *arrays;
    const LoopBuild *builds; /* of one way, those that need more come later */
    const LoopDirective *directives;
    const LoopFile *kernel_files;
} LoopProgram;

/* The code that `try` writes brings these. */
extern const LoopProgram loop_program;
double be_tried_value(int which);
/* Completes the scalars that were not given, and works out the extents. Returns the flops. */
double be_tried_shape(void *scalars, const bool *given, int64_t (*extents)[LOOP_RANK]);

/* arrays[a], where the compiler cannot see it. */
void *be_tried_array(void *const *arrays, int a);
/* The builds call this around the loop of each directive. It returns `begins`. */
int be_tried_mark(int directive, int begins);

#endif
