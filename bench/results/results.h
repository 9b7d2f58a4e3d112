/* What a run measured: the content of a results folder. docs/results.md describes the files. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "breakeven.h"
#include "support/files.h"
#include "support/sampler.h"

enum { RESULTS_FORMAT = 1 };

/* How the data reaches the processor. MODE_HOST is the CPU's; the others are the GPU's. */
typedef enum {
    MODE_HOST,
    MODE_PAGEABLE,
    MODE_STAGED,
    MODE_PINNED,
    MODE_OVERLAPPED,
    MODE_MANAGED,
    MODE_RESIDENT,
    MODE_COUNT,
} Mode;

typedef enum {
    STATUS_OK,
    STATUS_WRONG,
    STATUS_FAILED,
    STATUS_NOT_APPLICABLE,
    STATUS_TOO_SLOW,
    STATUS_NO_MEMORY,
} Status;

/* Each ends with NULL. */
extern const char *const side_names[], *const mode_names[], *const status_names[];

/* One visit to one case. A number that was not measured is NaN. */
typedef struct {
    char workload[64], params[BE_PARAMS_BYTES], variant[64];
    size_t size, threads;
    BeSide side;
    Mode mode;
    Status status;
    size_t round; /* 0 for the first visit */
    double median_s, low_s, high_s;
    Samples samples;
    double upload_s, compute_s, download_s;
    double first_call_s, allocate_s, pin_s, keep_s;
    double once_s; /* all that a program pays once, beyond its calls at full speed */
    size_t slices;
    double work, bytes_in, bytes_out, bytes_up, bytes_down, error;
    char axis[24], size_unit[32], work_unit[16], note[160];
    size_t sweep; /* for the plan alone, and not stored */
} Timing;

/* Something that the machine can do at best. */
typedef struct {
    BeSide side;
    char name[32];
    size_t threads, bytes;
    double value;
    char unit[16];
} Ceiling;

/* Power drawn while one case ran over and over. */
typedef struct {
    char workload[64], params[BE_PARAMS_BYTES], variant[64];
    size_t size;
    BeSide side;
    double call_s, watts;
} Energy;

typedef struct {
    char key[64], value[512];
} Fact;

typedef enum { TABLE_FACTS, TABLE_TIMINGS, TABLE_CEILINGS, TABLE_ENERGY, TABLE_COUNT } TableKind;

typedef struct {
    Path folder; /* empty for results that live in memory only */
    void *rows[TABLE_COUNT];
    size_t counts[TABLE_COUNT];
} Results;

Timing timing_blank(void);

bool results_exist(const char *folder);
/* Gives results that so far hold only facts an empty folder, where those appear all at once. */
bool results_create(Results *results, const char *folder, Error *error);
/* Adds a row, and with a folder has it on disk before returning. */
bool results_add(Results *results, TableKind kind, const void *row, Error *error);
/* Adds a row that is on disk already. */
bool results_recall(Results *results, TableKind kind, const void *row, Error *error);
bool results_read(Results *results, const char *folder, Error *error);
void results_free(Results *results);

/* The last value stored under the key, or "". */
const char *results_fact(const Results *results, const char *key);
/* The same as a number, or NaN. */
double results_number(const Results *results, const char *key);

#endif
