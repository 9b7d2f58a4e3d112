/* What to measure, as the command line says it. Each group of flags here fills part of a Request.
 */
#ifndef CLI_REQUEST_H
#define CLI_REQUEST_H

#include "shared_flags.h"

typedef enum {
    INPUT_COLUMNS,
    INPUT_LABEL,
    INPUT_HEADER,
    INPUT_SEPARATOR,
    INPUT_DECIMAL,
    INPUT_FLAGS
} InputFlag;

enum { DEFAULT_SEED = 1 };

typedef struct {
    const char *const *workloads; /* as they were named */
    size_t workload_count;
    unsigned suites; /* a bit for each Suite; 0 if --suite was not given */
    Settings job;
    Repeated inputs, input_flags[INPUT_FLAGS];
    const char *model, *sweep;
    size_t seed;
    bool quick, full, resume;
    double budget_s; /* 0 if not given */
    MachineChoices machine;
    UserCodeOptions user_code;
    bool is_our_port; /* of a user's function, which `try` has built */
} Request;

/* The problem, its data and the machine. */
extern const FlagGroup job_flags;
/* --plugin, --model and the built-in workloads' own options. */
extern const FlagGroup workload_flags;
/* --budget, --calls, --situation and --sweep. */
extern const FlagGroup timing_flags;
extern const FlagGroup suite_flag, quick_flag;
/* --quick, --full and --resume. */
extern const FlagGroup effort_flags;

static inline void request_name_workloads(Request *request, const Arguments *arguments) {
    request->workloads = arguments->words;
    request->workload_count = arguments->count;
}

/* Starts the supervisor, if the request has plug-ins. */
bool request_supervise(const Request *request, Error *error);

#endif
