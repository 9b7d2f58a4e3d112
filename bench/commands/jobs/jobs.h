/* Job files for a cluster's scheduler: one job for each type of node. */
#ifndef JOBS_JOBS_H
#define JOBS_JOBS_H

#include "support/files.h"

enum { MAX_JOBS = 200, USUAL_CPUS = 8 };

typedef struct {
    ShortString label; /* the type, as the user or the scheduler wrote it */
    ShortString name;  /* of its files */
    ShortString gpu;   /* Slurm's GRES type or HTCondor's DeviceName; empty for any */
    ShortString partition;
    char features[256]; /* with commas between them */
    int cpus;
    double memory_bytes, time_s;
} BatchJob;

/* An argument of `run` or `try`. If it ends with the name of a file to read, `file` points to that
 * name. */
typedef struct {
    const char *text, *file;
} RunArgument;

typedef struct {
    const char *const *types, *const *modules, *const *options;
    const char *const *files; /* that a tried program reads, though no argument names them */
    const RunArgument *arguments;
    size_t type_count, module_count, option_count, file_count, argument_count;
    const char *account, *partition; /* NULL if not given */
    int cpus;                        /* 0 if not given, like the next two */
    double memory_bytes, time_s;
    double usual_memory_bytes, usual_time_s;
    bool build, cpu_only;
    bool tries;                         /* a saved program, in place of `run` */
    Path here, folder, program, source; /* absolute; the source matters only for a build */
    ShortString architecture;           /* the program's, as uname names it */
    char cuda[256]; /* the program's: "nvcc 12.4.131 for 70-real 80"; empty if it has none */
    BatchJob jobs[MAX_JOBS];
    size_t job_count;
} Batch;

typedef struct {
    const char *name, *ending, *submitter;
    /* Refuses what this scheduler's files cannot hold, and adds the jobs. */
    bool (*plan)(Batch *batch, Error *error);
    void (*print_job)(FILE *out, const Batch *batch, const BatchJob *job);
    /* Tells the user which nodes the jobs pass over; may be NULL. */
    void (*print_limits)(FILE *out, const Batch *batch);
    /* The script that all jobs start, or NULL. */
    const char *wrapper;
    void (*print_wrapper)(FILE *out, const Batch *batch);
} Scheduler;

extern const Scheduler slurm_scheduler, condor_scheduler;

/* One of the user's further options. Its value is NULL if it has no =. */
typedef struct {
    ShortString name;
    const char *value;
} BatchOption;
BatchOption batch_option(const Batch *batch, size_t index);
/* Refuses a name, or the start of one, in `own`, which has commas between them and which the jobs
 * set themselves. */
bool batch_check_option(BatchOption option, const char *own, Error *error);
/* A scheduler's files cannot quote, so this refuses a path that has a control character or one of
 * `forbidden`, or that ends with a space. */
bool batch_check_path(const char *path, const char *forbidden, Error *error);

/* Gives the job a name that no other has, and what the user asked for or else the usual. */
bool batch_add(Batch *batch, BatchJob job, Error *error);
Path batch_job_path(const Batch *batch, const Scheduler *scheduler, const BatchJob *job);
/* Writes nothing if a file of one of the names is there and differs. */
bool batch_write(const Batch *batch, const Scheduler *scheduler, Error *error);
/* One refusal does not hold back the other jobs. */
bool batch_submit(const Batch *batch, const Scheduler *scheduler, size_t *submitted, Error *error);

#endif
