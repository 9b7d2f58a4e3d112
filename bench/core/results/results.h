/* What a run measured: the content of a results folder. docs/results.md describes the files. */
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "support/files.h"
#include "timing.h"

enum { RESULTS_FORMAT = 1 };
/* Every results folder has it. */
#define RESULTS_METADATA_FILE "machine.csv"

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
    CaseKey key;
    double call_s, watts;
} Energy;

typedef struct {
    char key[64], value[5120]; /* room for the CPUs of 1,024 threads */
} MetadataEntry;

typedef enum { TABLE_METADATA, TABLE_TIMINGS, TABLE_CEILINGS, TABLE_ENERGY, TABLE_COUNT } TableKind;

typedef struct {
    Path folder; /* empty for results that live in memory only */
    void *rows[TABLE_COUNT];
    size_t counts[TABLE_COUNT];
} Results;

Timing timing_blank(void);

bool results_exist(const char *folder);
/* Whether a results folder keeps measurements in a file of that name. */
bool results_use_name(const char *name);
/* Gives results that so far hold only metadata an empty folder, where those appear all at once. */
bool results_create(Results *results, const char *folder, Error *error);
/* Adds a row, and with a folder has it on disk before returning. */
bool results_add(Results *results, TableKind kind, const void *row, Error *error);
/* Adds a row that is on disk already. */
bool results_add_stored(Results *results, TableKind kind, const void *row, Error *error);
bool results_read(Results *results, const char *folder, Error *error);
void results_free(Results *results);

/* The last value stored under the key, or "". */
const char *results_metadata(const Results *results, const char *key);
/* The same as a number, or NaN. */
double results_number(const Results *results, const char *key);

#endif
