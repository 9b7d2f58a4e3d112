/* The flags that several commands take, other than those of a request (request.h). */
#ifndef CLI_SHARED_FLAGS_H
#define CLI_SHARED_FLAGS_H

#include "core/machine/machine.h"
#include "flags.h"
#include "report/table.h"

/* --threads, --device, --cpu-only, --require-gpu, --blas and --isa; and --plugin. Both groups fill
 * a MachineChoices. */
extern const FlagGroup machine_flags, plugin_flag;

/* The limits on a user's own code. */
typedef struct {
    double call_limit_s; /* 0 if not given */
    bool no_sandbox;
} UserCodeOptions;
extern const FlagGroup user_code_flags;

/* Each fills one field: --out and --machine a const char *, --format a Format, --details a bool. */
extern const FlagGroup out_flag, recorded_flag, format_flag, details_flag;

#define RECORDED_HELP                                                                              \
    "stored results: ask answers from them, and the others estimate from them; estimate takes "    \
    "several (the latest in results/ with a GPU, or else the recorded H200)"

/* How a measurement is presented. The group has all of it but --details. */
typedef struct {
    const char *out;      /* NULL if not given */
    const char *recorded; /* the results that stand in for a missing GPU; NULL if not given */
    Format format;
    bool details;
} OutputOptions;
extern const FlagGroup output_flags;

/* For a flag's `read`: an int from 1 to the most threads that a run can have. */
const char *flag_read_threads(const char *text, void *threads);

/* Starts the supervisor, if there are plug-ins. `budget_s` is 0 if none was given. */
bool supervise_plugins(const MachineChoices *machine, UserCodeOptions options, double budget_s,
                       Error *error);

#endif
