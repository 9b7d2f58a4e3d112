/* How `try` directs a program that it has built, and learns what happened in it.
 *
 * `try` makes a file that holds one Exchange, fills in the orders, and names the file in
 * EXCHANGE_VARIABLE. The program maps it and writes its findings there as it goes, so they survive
 * a crash. A saved program holds this layout, so any change to it needs a new EXCHANGE_VERSION, and
 * the old one must still be served. */
#ifndef TRY_PROGRAM_EXCHANGE_H
#define TRY_PROGRAM_EXCHANGE_H

#include <stdbool.h>
#include <stdint.h>

#define EXCHANGE_VARIABLE "BREAKEVEN_EXCHANGE"
enum { EXCHANGE_VERSION = 1 };
enum { MAX_PROGRAM_LOOPS = 4096, MAX_HOST_PLACES = 4096 };

/* A loop's runs number 1, 2, 4, 8 and so on can be sampled. Sample k is run 2^k. */
enum { MAX_LOOP_SAMPLES = 24 };

/* The team of a loop that keeps something for each thread number, in a program that is told that
 * it has this many threads. Otherwise such a loop has only as many GPU threads as the CPU has. */
enum { WIDE_TEAM = 1024 };

typedef enum {
    RUN_ON_CPU, /* every loop runs on the CPU at full speed, and is timed */
    /* As above, but sampled runs are counted, and the program's clocks are wrong on purpose. So
     * whatever it prints differently from RUN_ON_CPU is a timing. */
    RUN_COUNTED,
    /* As above, and each sampled run is repeated on the GPU from the same inputs, and compared. The
     * program goes on with the CPU's results. */
    RUN_CHECKED,
    RUN_ON_GPU /* each loop that has no order to stay on the CPU runs on the GPU, and is timed */
} RunMode;

typedef enum {
    LOOP_FINE,
    LOOP_UNPORTABLE, /* it does something that the GPU cannot */
    LOOP_WRONG,      /* its results on the GPU are not the CPU's */
    LOOP_RACES,      /* its OpenMP has a mistake, which the reason names */
    LOOP_FAULTED,    /* this and the next end the program at once */
    LOOP_HUNG
} LoopOutcome;

/* What a checked run finds out, and a run on the GPU must be told. */
typedef struct {
    uint64_t private_bytes; /* that each thread allocates */
    uint32_t max_threads;   /* 0 for no limit */
    uint32_t block_threads; /* 0 for the usual number */
    uint32_t registers;     /* of each thread; 0 leaves them to the driver */
    uint32_t mapping;       /* of its inner loops to threads; 0 leaves them serial */
    uint32_t gangs[16][2];  /* the workers and the lanes of each nest */
} LaunchLimits;

typedef struct {
    bool stays_on_cpu;
    uint32_t samples; /* bit k asks for sample k. Sample 0 is always taken. */
    LaunchLimits limits;
} LoopOrders;

typedef struct {
    double cpu_s;      /* RUN_ON_CPU */
    bool is_counted;   /* RUN_COUNTED and RUN_CHECKED, with the next five */
    double iterations; /* of the loops that the threads share */
    double items;      /* that could run at once, with those of inner loops */
    double flops_f32, flops_f64;
    double bytes;    /* distinct cache lines read, plus those written */
    bool is_checked; /* RUN_CHECKED: it ran on the GPU and was right, with the next two */
    double gpu_s;    /* with its data there already */
    double elements; /* that were compared */
} LoopSample;

/* A "loop" is one OpenMP parallel region, which may hold several. */
typedef struct {
    char place[160], function[96]; /* "src/hydro.c:120" and "advect" */
    char indices[64];              /* "j, i"; empty if the compiler does not name them */
    bool uses_thread_number, uses_f32;

    uint64_t runs;
    double seconds;    /* of all runs, on whichever side. On the GPU it includes the next. */
    double prefetch_s; /* sending whole arrays ahead of a kernel */
    LoopSample samples[MAX_LOOP_SAMPLES];
    LaunchLimits limits;
    LoopOutcome outcome;
    char reason[400];  /* it reads on from "The loop ": "calls fwrite at hydro.c:131" */
    char mistake[200]; /* likewise: a race that does not keep it on the CPU */

    /* The tuned build fills in only `runs`, `seconds` and this, and only if gcc built it. Its loops
     * come in the order of their first runs. */
    uint64_t address; /* of the region's function, in the executable file */
} LoopFindings;

/* Where the main thread was, outside all loops, when a timer looked. */
typedef struct {
    uint64_t address; /* in the executable file. A library's time goes to its caller there. */
    double seconds;   /* 0 for an unused entry */
    uint64_t page_faults;
} HostPlace;

typedef struct {
    uint32_t version;

    RunMode mode;
    int32_t device;
    bool has_wide_teams, samples_host_code;
    double tolerance;         /* of a result, as a share of its size; 0 for the usual one */
    double absolute;          /* an error that is allowed at any size */
    double kernel_limit_s;    /* a kernel that takes longer has hung */
    double sampling_s;        /* about what all samples may take together; 0 for no limit */
    char kernel_folder[4096]; /* where the build left its kernels */
    char work_folder[4096];   /* writable. A checked run leaves the GPU's machine code there. */
    LoopOrders orders[MAX_PROGRAM_LOOPS];

    uint32_t loop_count;
    int32_t running_loop; /* its index plus one, or 0 between loops */
    int32_t largest_team; /* that any region was to have */
    double start_s;       /* starting the GPU, and loading the kernels */
    double alive_s;       /* from before its constructors to after its destructors; 0 until then */
    char failure[400];    /* why the run could not go on, if that is no loop's fault */
    LoopFindings loops[MAX_PROGRAM_LOOPS];
    HostPlace places[MAX_HOST_PLACES];
} Exchange;

#endif
