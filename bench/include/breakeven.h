/* The plug-in interface, which the built-in workloads and variants use too.
 *
 * A workload says what is computed: it describes its buffers, fills the inputs and checks the
 * outputs. A variant is one way to compute it, on the CPU or on the GPU. Neither allocates the
 * buffers, moves them or reads a clock: the harness does that, the same way for all.
 *
 * A struct grows only at its end, and those that cross the interface begin with their own size. A
 * function that can fail returns NULL, or the cause as text that outlives the call. */
#ifndef BREAKEVEN_H
#define BREAKEVEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { BE_INTERFACE = 2, BE_MAX_BUFFERS = 8, BE_PARAMS_BYTES = 256 };

/* Each is one bit, so that a variant can name the set that it serves. */
typedef enum {
    BE_F32 = 1,
    BE_F64 = 2,
    BE_U32 = 4,
    BE_I32 = 8,
    BE_U64 = 16,
    BE_I64 = 32,
    BE_TF32 = 64, /* f32 data whose products may be rounded to 10 bits of mantissa */
    /* The narrow types. The first two are held as uint16_t. */
    BE_BF16 = 128,
    BE_F16 = 256,
    BE_I8 = 512,
} BeDtype;

typedef enum { BE_CPU, BE_GPU } BeSide;

/* The roles of a buffer: BE_IN, BE_OUT or both, and any of the others. One that is both is put back
 * as it was before each call, off the clock. */
enum {
    BE_IN = 1,
    BE_OUT = 2,
    BE_PER_ITEM = 4, /* one part for each item, so that a slice needs only its own part */
    BE_MODEL = 8,    /* weights or trees, as opposed to the data that flows through them */
};

enum { BE_MOST_EXTENTS = 4 };

/* A user's table of numbers. */
typedef struct {
    size_t struct_bytes;
    const char *name;
    size_t rows, columns;
    BeDtype dtype;        /* of the values: the file's own type, or the narrowest that holds it */
    const void *values;   /* rows x columns; NaN where a cell is missing */
    const size_t *lines;  /* for each row, its line in the file; NULL if that is not text */
    size_t label_column;  /* that of --label, or the one headed so; or else `columns` */
    size_t class_count;   /* of labels that were text, and are numbered in its order; or else 0 */
    const size_t *places; /* for each column, its place in the file; NULL if that is the same */
    const struct BeSparse *sparse; /* in place of `values`, for a workload that takes it so */
    /* Of an array with more than two, whose columns are all but the first; otherwise 0. */
    size_t dimensions, extents[BE_MOST_EXTENTS];
} BeTable;

/* What the user asked for. */
typedef struct {
    size_t struct_bytes;
    size_t size;
    uint64_t seed;
    BeDtype dtype;
    size_t input_count;
    const BeTable *const *inputs;
    const struct BeModel *model; /* the trees of --model, or NULL */
    size_t option_count;
    const char *const *option_names, *const *option_values;
} BeRequest;

/* The text of an option, or `otherwise` if it was not given. */
static inline const char *be_option(const BeRequest *request, const char *name,
                                    const char *otherwise) {
    for (size_t i = 0; i < request->option_count; i++)
        if (strcmp(request->option_names[i], name) == 0)
            return request->option_values[i];
    return otherwise;
}

static inline float be_bf16_value(uint16_t half) {
    uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Its fields move to an f32's places, and the product fixes the exponent's bias. */
static inline float be_f16_value(uint16_t half) {
    uint32_t bits = (half & 0x8000U) << 16 | (half & 0x7FFFU) << 13;
    bits |= (half & 0x7C00) == 0x7C00 ? 0x7F800000U : 0;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value * 5192296858534827628530496329220096.0F; /* 2^112 */
}

/* This and the next have a case for each type, so that the compiler names one that is left out. */
static inline size_t be_dtype_bytes(BeDtype dtype) {
    switch (dtype) {
    case BE_I8:
        return 1;
    case BE_BF16:
    case BE_F16:
        return 2;
    case BE_F32:
    case BE_U32:
    case BE_I32:
    case BE_TF32:
        return 4;
    case BE_F64:
    case BE_U64:
    case BE_I64:
        return 8;
    }
    return 0;
}

/* One element of an array of any type. */
static inline double be_number_at(const void *array, BeDtype dtype, size_t i) {
    switch (dtype) {
    case BE_F64:
        return ((const double *)array)[i];
    case BE_U32:
        return ((const uint32_t *)array)[i];
    case BE_I32:
        return ((const int32_t *)array)[i];
    case BE_U64:
        return (double)((const uint64_t *)array)[i];
    case BE_I64:
        return (double)((const int64_t *)array)[i];
    case BE_F32:
    case BE_TF32:
        return ((const float *)array)[i];
    case BE_BF16:
        return be_bf16_value(((const uint16_t *)array)[i]);
    case BE_F16:
        return be_f16_value(((const uint16_t *)array)[i]);
    case BE_I8:
        return ((const int8_t *)array)[i];
    }
    return __builtin_nan("");
}

/* One workload at one size. */
typedef struct {
    size_t struct_bytes;
    size_t items; /* rows or elements: the size, and what slices divide */
    BeDtype dtype;
    char params[BE_PARAMS_BYTES]; /* all but the size that defines it, as "name=value ..." */
    double work;                  /* in the workload's work_unit */
    size_t reference_bytes;       /* what `expect` writes */
    void *shape;                  /* the workload's own: one malloc block, freed by the harness */
    size_t buffer_count;
    unsigned buffer_roles[BE_MAX_BUFFERS];
    size_t buffer_bytes[BE_MAX_BUFFERS];   /* of one item under BE_PER_ITEM, else of the whole */
    BeDtype buffer_dtypes[BE_MAX_BUFFERS]; /* 0 for a buffer that is not an array of numbers */
    size_t result_columns; /* --save-output writes the first output as rows this wide; 0 for flat */
    bool is_whole;         /* this problem cannot be cut into slices, though its workload can */
    /* Optional, for estimates: a port's launches, and the bytes that all of them read and write. */
    double launches, traffic_bytes;
} BeProblem;

static inline void be_add_buffer(BeProblem *problem, unsigned roles, size_t bytes) {
    size_t buffer = problem->buffer_count++;
    if (buffer < BE_MAX_BUFFERS) {
        problem->buffer_roles[buffer] = roles;
        problem->buffer_bytes[buffer] = bytes;
    }
}

/* `count` is the numbers in one item under BE_PER_ITEM, else in the whole. */
static inline void be_add_array(BeProblem *problem, unsigned roles, BeDtype dtype, size_t count) {
    if (problem->buffer_count < BE_MAX_BUFFERS)
        problem->buffer_dtypes[problem->buffer_count] = dtype;
    be_add_buffer(problem, roles, count * be_dtype_bytes(dtype));
}

static inline size_t be_buffer_bytes(const BeProblem *problem, size_t buffer) {
    return problem->buffer_bytes[buffer] *
           (problem->buffer_roles[buffer] & BE_PER_ITEM ? problem->items : 1);
}

/* Workload traits. */
enum {
    BE_SLICEABLE = 1, /* the items can be computed a slice at a time */
    BE_BRANCHY = 2,   /* a branch predictor could learn a small input, so inputs must rotate */
    BE_TAKES_INPUT = 4,
    BE_PROBE = 8,       /* a microbenchmark: it tests the machine, and nobody would port it */
    BE_EVERY_MODE = 16, /* a microbenchmark that is measured in all modes */
    /* A tool wrote its GPU variants: where they lose and a better port might win, say `unknown`. */
    BE_GENERATED_PORT = 32,
};

/* Only struct_bytes, name and describe are required. The defaults of the rest are in brackets. */
typedef struct {
    size_t struct_bytes;
    const char *name, *summary;
    const char *size_unit; /* what the size counts ["items"] */
    const char *work_unit; /* ["flop"], which puts the workload under the arithmetic roof */
    unsigned traits;
    unsigned dtypes; /* the set it takes [BE_F32] */
    BeDtype usual_dtype;
    size_t usual_size;
    /* The names that it takes, through --set. This list and those below end with NULL or 0. */
    const char *const *options;

    /* A sweep multiplies `axis`, which is "size" or an option, by `growth` at each step. There is
     * one sweep for each of `series`, which are written as "name=value ...".
     * ["size", from 16 to 2^26, by 4] */
    const char *axis;
    size_t smallest, largest, growth;
    const char *const *series;

    /* `check` tries each set of options at each of these sizes, or at the size that it names. */
    const size_t *awkward_sizes;
    const char *const *awkward_options;

    /* Completes `problem`, which comes with its items and dtype set from the request. Where the
     * options "size" and "dtype" are absent, it may change them to suit the inputs. */
    const char *(*describe)(const BeRequest *request, BeProblem *problem);
    /* Fills one input buffer. [reals from 0.5 to 1.5; whole numbers from 1 to 100] */
    void (*generate)(const BeProblem *problem, size_t buffer, void *data, uint64_t seed);
    /* Optional: works out from the inputs, once, what `verify` needs. */
    const char *(*expect)(const BeProblem *problem, void *const *buffers, void *reference);
    /* Returns error / allowed error over the whole output. Only `<= 1` passes, so NaN fails.
     * [every output is compared with that of the first CPU variant] */
    double (*verify)(const BeProblem *problem, void *const *buffers, const void *reference);
    /* Of that comparison: a real may be off by this share of its own size plus the array's mean
     * size. Whole numbers must be equal. [1e-4 for f32, 1e-10 for f64] */
    double tolerance;
    /* Optional: frees what a shape points to, just before the shape itself is freed. */
    void (*release)(BeProblem *problem);
} BeWorkload;

/* What a variant is handed. `open` sees the problem and the threads, and sets scratch_bytes and
 * state. `run` computes the items [first, first + count). An output that is not BE_PER_ITEM is
 * overwritten by the slice with first == 0, and added to by the others. */
typedef struct BeCall {
    size_t struct_bytes;
    const BeProblem *problem;
    void *buffers[BE_MAX_BUFFERS]; /* the start of each whole buffer, on the variant's side */
    size_t first, count;
    int threads;   /* CPU */
    void *stream;  /* GPU: queue the work on this cudaStream_t, and do not wait for it */
    void *scratch; /* on the variant's side, aligned to 64 bytes, with any content at first */
    size_t scratch_bytes;
    void *state;
    struct BeDevice *device; /* GPU: the harness's own handle, for its built-in variants */
    size_t state_bytes; /* CPU, optional: that much at `state` is flushed too, for a cold call */
    /* For a `run` that leaves a part of its work to the other side: moves bytes up to the GPU or
     * down from it, after the work queued so far, and on the clock. NULL if there is no GPU. */
    const char *(*copy)(const struct BeCall *call, void *to, const void *from, size_t bytes,
                        bool up);
} BeCall;

/* A plug-in may add a variant to these built-in workloads, whose buffers are, in order:
 *   matmul  A[items x k], B[k x n] and C[items x n], row-major; `shape` points to a BeMatmulShape.
 *           With a narrow type, C is f32, or i32 for i8.
 *   dot     x, y and their product, a single number
 *   sort    the keys, which must stay as they are, and their sorted copy, with NaN last */
typedef struct {
    size_t n, k;
} BeMatmulShape;

/* Variant traits. */
enum {
    BE_PLAIN = 1,       /* the code one would write first: there to show how comparisons mislead */
    BE_SERIAL = 2,      /* uses one thread, whatever it is offered */
    BE_OWN_THREADS = 4, /* a library with a thread pool of its own */
};

typedef struct {
    size_t struct_bytes;
    const char *workload, *name;
    BeSide side;
    unsigned dtypes, traits; /* no dtypes means all that the workload takes, but the narrow ones */
    const char *summary;
    const char *(*open)(BeCall *call); /* optional; a cause means "not for this problem" */
    const char *(*run)(const BeCall *call);
    void (*close)(BeCall *call); /* optional */
} BeVariant;

/* Copies workloads and variants, but not the text and lists that they point to. It reports a bad
 * entry itself. */
typedef struct BeRegistrar {
    size_t struct_bytes;
    void (*add_workload)(struct BeRegistrar *registrar, const BeWorkload *workload);
    void (*add_variants)(struct BeRegistrar *registrar, const BeVariant *variants, size_t count);
} BeRegistrar;

typedef struct {
    size_t struct_bytes;
    unsigned interface;
    void (*add)(BeRegistrar *registrar);
} BePlugin;

extern __attribute__((visibility("default"))) const BePlugin breakeven_plugin;

/* A plug-in has this once, followed by a function body that adds its workloads and variants. */
#define BE_PLUGIN(registrar)                                                                       \
    static void be_plugin_add(BeRegistrar *);                                                      \
    const BePlugin breakeven_plugin = {sizeof(BePlugin), BE_INTERFACE, be_plugin_add};             \
    static void be_plugin_add(BeRegistrar *(registrar))

#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
/* What a GPU variant returns after its launches: NULL, or why CUDA refused one. */
static inline const char *be_launch_failure(void) {
    cudaError_t error = cudaGetLastError();
    return error == cudaSuccess ? NULL : cudaGetErrorString(error);
}
#endif
#endif
