/* What the code that `try` writes has in common with the runtime that it is linked with. Both come
 * from one build of breakeven, so nothing here need stay as it is. */
#ifndef LOOPS_LOOP_H
#define LOOPS_LOOP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define LOOP_ANYWHERE __host__ __device__
#else
#define LOOP_ANYWHERE
#endif

enum {
    LOOP_DEPTH = 3,        /* the loops of a nest that can run in parallel */
    LOOP_RANK = 4,         /* an array's dimensions */
    LOOP_MAX_LOOPS = 128,  /* nests in a file */
    LOOP_MAX_ARRAYS = 256, /* and as many scalars */
    LOOP_MAX_USES = 8192,  /* of an array by a loop or a statement */
    LOOP_MAX_TOTALS = 16,  /* reductions in a loop */
    LOOP_MAX_BLOCKS = 1024 /* of a kernel that has one */
};

/* ---- Numbers of any type ---- */

typedef enum { LOOP_SIGNED, LOOP_UNSIGNED, LOOP_REAL, LOOP_TRUTH } LoopKind;
typedef union {
    double real;
    int64_t whole;
} LoopValue;

typedef enum { LOOP_SUM, LOOP_MIN, LOOP_MAX } LoopOperator;
typedef struct {
    LoopValue value;
    LoopKind kind;
    LoopOperator op;
} LoopTotal;

static inline LOOP_ANYWHERE LoopValue loop_combine(LoopKind kind, LoopOperator op, LoopValue a,
                                                   LoopValue b) {
    if (op == LOOP_SUM && kind == LOOP_REAL) {
        a.real += b.real;
        return a;
    }
    if (op == LOOP_SUM) {
        a.whole = (int64_t)((uint64_t)a.whole + (uint64_t)b.whole);
        return a;
    }
    bool less = kind == LOOP_REAL     ? a.real < b.real
                : kind == LOOP_SIGNED ? a.whole < b.whole
                                      : (uint64_t)a.whole < (uint64_t)b.whole;
    return less == (op == LOOP_MIN) ? a : b;
}

/* ---- One run of a nest ---- */

typedef struct {
    int64_t first, step, count;
} LoopRange;

typedef struct {
    LoopRange ranges[LOOP_DEPTH]; /* outermost first */
    unsigned parallel;            /* a bit for each whose iterations are independent */
    const void *scalars;          /* the variables that the body reads, in a struct of its own */
    size_t scalar_bytes;
    void **pointers;
    size_t total_count;
    LoopTotal *totals;

    /* On the CPU. */
    bool vectors; /* the innermost loop is to be vectorised, whatever the compiler thinks */
    bool alone;   /* no other thread adds to the same memory */

    /* On the GPU. */
    unsigned blocks[3], threads[3];
    void *stream;
    LoopValue *partials; /* [blocks x totals], in host memory that the GPU can write */
} LoopLaunch;

typedef void LoopBody(const LoopLaunch *launch);
typedef const char *LoopKernel(const LoopLaunch *launch);

/* ---- What the file declares ---- */

typedef struct {
    const char *name;
    unsigned number; /* among all uses */
    bool assigned;   /* as far as the text shows */
    bool only_adds;  /* atomically */
} LoopUse;

typedef struct {
    const char *place, *function; /* "heat.c:12" */
    unsigned depth, promised;     /* the user's word is that the first `promised` are parallel */
    const char *indices[LOOP_DEPTH];
    bool adds_elsewhere; /* atomically, and not just to pointers that it `only_adds` to */
    size_t use_count;
    const LoopUse *uses; /* in the order of a launch's pointers */
} LoopInfo;

typedef struct {
    const char *name;
    LoopKind kind;
    size_t bytes;
    bool has_default;
} LoopScalar;

typedef struct {
    const char *name;
    size_t element_bytes, rank;
    bool is_const, is_work, is_set_up;
    int input;             /* the --input that fills it, or -1 */
    int extent_scalars[2]; /* the scalars that are its first two extents, or -1 */
} LoopArray;

/* One compilation of the user's function. */
typedef struct {
    void (*call)(const LoopValue *scalars, void *const *arrays, void *result);
    LoopBody *const *bodies;
} LoopBuild;

/* The first two scalars. */
enum { LOOP_SIZE, LOOP_STEPS };

typedef struct {
    const char *name, *file;
    size_t usual_size, least_size, growth, usual_steps;
    double tolerance, absolute; /* 0 if not given */
    bool has_f32, has_f64, counts_flops, has_own_steps;
    bool draws; /* its host code calls rand or drand48 */

    /* After the arrays comes the function's
     * result, which has no bytes if there is none. */
    size_t scalar_count, array_count, loop_count, writing_uses;
    const LoopScalar *scalars;
    const LoopArray *arrays;
    const LoopInfo *loops;

    /* Completes the scalars that were not given, and works out the extents and the flops. */
    double (*shape)(LoopValue *scalars, const bool *given, int64_t (*extents)[LOOP_RANK]);
    /* Calls loop_field for each number in an element of each array. */
    void (*list_fields)(void);
    void (*set_up)(const LoopValue *scalars, void *const *arrays);
    LoopBuild serial; /* the function as it was written */
} LoopProgram;

#ifdef __cplusplus
extern "C" {
#endif

/* The written code brings these. Those that it lacks are NULL. */
extern const LoopProgram loop_program;
extern const LoopBuild loop_checked, loop_usual;
extern const LoopBuild loop_avx2 __attribute__((weak)), loop_avx512 __attribute__((weak));
typedef struct {
    LoopKernel *const *kernels;
    const char *(*allocate_partials)(LoopValue **partials, size_t count);
    const char *(*wait)(void *stream);
} LoopGpu;

/* And it calls these. */
void loop_field(size_t array, const char *name, size_t offset, size_t bytes, LoopKind kind);
void loop_run(size_t loop, LoopLaunch *launch);
void loop_use(LoopUse use, const char *place, const void *pointer);
/* Only when it is being checked. */
void loop_iteration(unsigned level, int64_t index);
void loop_adding(bool adding);
void *loop_memmove(void *to, const void *from, size_t bytes);
void *loop_memset(void *to, int byte, size_t bytes);

#ifdef __cplusplus
}
#endif
#endif
