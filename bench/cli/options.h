/* The command line, read but not yet acted on. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "machine/machine.h"
#include "report/table.h"
#include "support/settings.h"

/* The groups of flags that a command may take. */
enum {
    TAKES_MACHINE = 1,
    TAKES_JOB = 2,
    TAKES_OUT = 4,
    TAKES_FORMAT = 8,
    TAKES_QUICK = 16,
    TAKES_FULL = 32,
    TAKES_SEED = 64,
    TAKES_TIMING = 128,
    TAKES_COMPARISON = 256,
    TAKES_SCHEDULER = 512,
    TAKES_PLUGIN = 1024,
    TAKES_QUESTION = 2048,
    TAKES_LOOP = 4096,
    TAKES_RECORDED = 8192,
    TAKES_OWN_LOOPS = 16384,
    TAKES_WORKLOAD = 32768, /* the built-in ones' options */
    TAKES_SUITE = 65536,
    TAKES_WATCH = 131072,
    TAKES_DETAILS = 262144,
    MEASURING_TAKES = TAKES_MACHINE | TAKES_PLUGIN | TAKES_JOB | TAKES_WORKLOAD | TAKES_TIMING |
                      TAKES_SEED | TAKES_OUT | TAKES_FORMAT | TAKES_RECORDED,
    RUN_TAKES = MEASURING_TAKES | TAKES_QUICK | TAKES_FULL | TAKES_SUITE | TAKES_DETAILS,
};

enum { MOST_WORDS = 1000 };

typedef struct {
    const char *text; /* as typed; NULL if not given */
    double seconds;
} TimeLimit;

/* A flag that may come once for each argument. */
typedef struct {
    const char *values[MOST_WORDS];
    size_t count;
} Many;

typedef struct {
    const char *account, *partition, *memory;
    Repeated modules, options;
    TimeLimit time;
    int cpus; /* 0 if not given */
    bool submit, build, cpu_nodes;
} SchedulerChoices;

typedef enum {
    INPUT_COLUMNS,
    INPUT_LABEL,
    INPUT_HEADER,
    INPUT_SEPARATOR,
    INPUT_DECIMAL,
    INPUT_FLAGS
} InputFlag;

typedef struct {
    const char *words[MOST_WORDS]; /* the arguments that are not flags */
    size_t word_count;
    size_t words_before_dashes; /* all of them, if there is no -- */
    char **watched;             /* the command after --, of which `words` has only the first */
    MachineChoices machine;
    Settings job;
    SchedulerChoices scheduler;
    Repeated recorded, inputs, input_flags[INPUT_FLAGS];
    Many names, costs;
    const char *program; /* as the user called it */
    const char *out, *model, *save_output, *save_plugin, *sweep;
    Format format;
    unsigned suites; /* a bit for each Suite; 0 if --suite was not given */
    bool details, keeps, quick, full, resume, fail_on_regression, no_sandbox, help;
    bool tries_loops;              /* the one plug-in is that of `try` */
    bool keeps_quiet;              /* about having no GPU */
    double budget_s, call_limit_s; /* 0 if not given */
    size_t seed;
} Options;

bool options_read(int count, char **arguments, const char *command, unsigned groups,
                  Options *options, Error *error);
void options_print_help(FILE *out, unsigned groups);

#endif
