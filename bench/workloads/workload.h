/* A workload as the harness knows it: the plug-in header's part, and what built-in ones add. */
#ifndef WORKLOADS_WORKLOAD_H
#define WORKLOADS_WORKLOAD_H

#include "support/settings.h"
#include "traits.h"

/* What an option does to the size. */
typedef enum { OPTION_LEAVES_SHAPE, OPTION_RESHAPES, OPTION_SETS_SIZE } Reshaping;

/* It becomes a flag, with a line of help. One that takes a number can be swept along. */
typedef struct {
    const char *name, *value, *help;
    const char *unit; /* on the axis of a plot [its name] */
    size_t growth;    /* of a sweep along it [4] */
    Reshaping reshaping;
    /* An option that, if the user gives it, takes this one out of a series. */
    const char *yields_to;
} Option;

typedef struct {
    BeWorkload base;
    Suite suite;
    unsigned traits;       /* TRAIT_ bits */
    const Option *options; /* they end with one that has no name */

    unsigned known_dtypes; /* by the header that it was built against; the registry sets it */

    bool takes_labels; /* it sets an input's label column apart, so that may be text */
    bool takes_gaps;   /* missing values */
    bool takes_sparse; /* a first input in Matrix Market comes as `sparse`, not `values` */
    /* Optional: the column that it takes as an input's label, if that may be another than the
     * table's own; SIZE_MAX for all of them. */
    size_t (*label_of)(const BeTable *table, size_t input, size_t inputs, const Settings *settings);
    /* Optional: whether that input must have several columns. The `tables` before it are read. */
    bool (*needs_columns)(const BeTable *tables, size_t input, size_t inputs,
                          const Settings *settings);

    /* All optional. */
    const char *const *precisions; /* its series in the suite `precision` */
    Operation operation;  /* for which `watch` measures it, by its option "shape" or its size */
    const char *synonyms; /* words that people may know it by, with blanks between them */
    /* When that workload is given this option, this one runs instead, and the results bear that
     * name. */
    struct {
        const char *workload, *option;
    } stands_for;
    double (*workspace_bytes)(const BeProblem *problem); /* that a library may ask for */
    /* What a call or the reference has found wrong with the first input: "is singular"; or NULL. */
    const char *(*input_fault)(const BeProblem *problem);

    /* The rest is optional, and for `ask`. */
    const char *steps_option; /* it counts steps on data that could stay on the GPU */
    /* A GPU variant whose time is reported though it never wins, as "With ..., it takes". */
    struct {
        const char *variant, *words;
    } notable_variant;
    const char *size_alias; /* another name for the size, in --sweep */
    const char *(*natural_axis)(const BeProblem *problem); /* along which this one would grow */
    const char *model_noun;                                /* what --keep model keeps */
    struct {
        const char *topic, *text;
    } caveat;
    /* Where this option has another value, this value is measured beside it. */
    struct {
        const char *option, *value, *reason;
    } contrast;
} Workload;

/* Each file's workloads, which end with one that has no name. */
#define WORKLOAD(name, bits) extern const Workload name##_workloads[];
#include "list.h"
#undef WORKLOAD

/* The built-in one of that number, as it was declared; NULL past the last. */
const Workload *workload_built_in(size_t index);
/* The name that its results bear. */
static inline const char *workload_shown_name(const Workload *workload) {
    return workload->stands_for.workload ? workload->stands_for.workload : workload->base.name;
}
/* The first built-in workload's option of that name, or NULL. */
const Option *option_built_in(const char *name);
/* The workload's option of that number, or of that name. It has no name if there is none. */
Option workload_option(const Workload *workload, size_t index);
Option workload_option_named(const Workload *workload, const char *name);

#endif
