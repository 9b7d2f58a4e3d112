/* What `watch` saw of one program: the content of its folder. docs/watch.md describes the files. */
#ifndef WATCH_RECORDING_H
#define WATCH_RECORDING_H

#include "core/results/key.h"
#include "support/files.h"
#include "traits.h"

enum { RECORDING_FORMAT = 1 };

#define RECORDING_PROGRAM "program.csv"
#define RECORDING_SITES "sites.csv"

/* In the shape of an SVD that is not the thin one. */
#define SHAPE_ALL_VECTORS "vectors=all"

typedef enum { SITE_LIBRARY, SITE_REGION, SITE_OTHER } SiteKind;
extern const char *const site_kind_names[];

/* A routine in one shape, a parallel region, or a function that was sampled outside of those. Times
 * and bytes are those of all its calls together, and NaN where they are not known. */
typedef struct {
    SiteKind kind;
    char name[128], shape[96], library[256];
    char caller[256]; /* the file that made the calls, or whose region they were in; or "" */
    size_t calls, threads;
    size_t by_numpy; /* 1 if NumPy or scipy.linalg made the calls */
    double cpu_s;    /* its share of the wall time: calls that overlap share those moments out */
    double summed_s; /* over the threads and processes that made them */
    double bytes_in, bytes_out;
    double new_bytes_in, new_bytes_out;       /* in arrays that no recent call had */
    double serial_bytes_in, serial_bytes_out; /* read or written, and written, before a region */

    /* A problem that stands in for one call, which is `factor` times as much work. */
    Operation operation;
    char dtype[8], problem[96];
    size_t batch;
    double factor;
} Site;

/* That problem, as a built-in workload describes it. */
typedef struct {
    CaseKey key; /* with no workload if none takes it */
    unsigned traits;
    double work, bytes;
} ProxyWorkload;

typedef enum {
    VISIBILITY_FULL,
    VISIBILITY_PARTIAL,
    VISIBILITY_NO_INTERPOSER,
    VISIBILITY_STATIC,
    VISIBILITY_SETUID,
    VISIBILITY_NOT_CHILDREN,
    VISIBILITY_NO_ROOM
} Visibility;
/* Only recordings of release 0.2 have the bytes of regions. */
typedef enum {
    BYTES_UNASKED,
    BYTES_COUNTED,
    BYTES_TOUCHED_ONLY,
    BYTES_UNAVAILABLE,
    BYTES_OF_OTHER_WORK
} ByteCounts;

typedef struct {
    size_t format;
    char command[512], date[32], cpu[96];
    size_t has_only_names; /* 0 in a file with the whole command, which reading cuts down */
    double wall_s;
    double beside_s; /* the most that one thread ran its own code during the calls and regions */
    double cupy_import_s; /* in its Python; NaN if that was not timed */
    char ending[64];      /* "" for status 0 */
    Visibility visibility;
    size_t is_sampled;
    size_t has_sklearn; /* 1 if it loaded scikit-learn, which calls NumPy as the user's lines do */
    char sources[256];  /* its own, if they are few; with blanks between */
    ByteCounts bytes;
} WatchedProgram;

typedef struct {
    WatchedProgram program;
    Site *sites; /* the longest first */
    size_t count;
} Recording;

/* A site whose bytes and factor are unknown. */
Site site_empty(SiteKind kind);
bool recording_add(Recording *recording, const Site *site, Error *error);
/* Joins sites that are alike, and orders them. */
void recording_merge_and_sort(Recording *recording);
double recording_unexplained_s(const Recording *recording);

bool recording_exists(const char *folder);
bool recording_write(const Recording *recording, const char *folder, Error *error);
bool recording_read(Recording *recording, const char *folder, Error *error);
void recording_free(Recording *recording);

#endif
