#include "shared_flags.h"

#include "core/machine/threads.h"
#include "core/sandbox/supervisor.h"

const char *flag_read_threads(const char *text, void *threads) {
    return flag_read_int(text, 1, MAX_THREADS, threads);
}

static const char *read_device(const char *text, void *device) {
    return flag_read_int(text, 0, 255, device);
}

static bool check_machine(const void *values, Error *error) {
    const MachineChoices *machine = values;
    return !machine->cpu_only || !machine->require_gpu ||
           FAIL(error, EXIT_USAGE, "--cpu-only and --require-gpu exclude each other");
}

static const Flag machine_table[] = {
    {"threads", "N", "the most CPU threads to use (all that the affinity and quota allow)",
     FLAG_OTHER, .read = flag_read_threads, .offset = offsetof(MachineChoices, threads)},
    {"device", "I", "which GPU (0)", FLAG_OTHER, .read = read_device,
     .offset = offsetof(MachineChoices, device)},
    {"cpu-only", "", "leave the GPU alone", FLAG_SWITCH,
     .offset = offsetof(MachineChoices, cpu_only)},
    {"require-gpu", "", "end with status 3 if no GPU is usable", FLAG_SWITCH,
     .offset = offsetof(MachineChoices, require_gpu)},
    {"blas", "FILE", "the CBLAS or LAPACK to load, or none (the best found)", FLAG_TEXT,
     .offset = offsetof(MachineChoices, blas)},
    {"isa", "NAME", "avx512, avx2 or baseline (the widest that this CPU has)", FLAG_TEXT,
     .offset = offsetof(MachineChoices, isa)},
    {0},
};
const FlagGroup machine_flags = {.flags = machine_table, .check = check_machine};

static const Flag plugin_table[] = {
    {"plugin", "FILE", "a plug-in to load; give it once for each", FLAG_REPEATED,
     .offset = offsetof(MachineChoices, plugins)},
    {0},
};
const FlagGroup plugin_flag = {.flags = plugin_table};

static const Flag user_code_table[] = {
    {"call-limit", "TIME",
     "how long one call of a plug-in may take (30s; with --budget, until 5s past that)",
     FLAG_SECONDS, .offset = offsetof(UserCodeOptions, call_limit_s)},
    {"no-sandbox", "", "let your own code change your files, and a debugger attach to it",
     FLAG_SWITCH, .offset = offsetof(UserCodeOptions, no_sandbox)},
    {0},
};
const FlagGroup user_code_flags = {.flags = user_code_table};

static const char *read_format(const char *text, void *field) {
    Format *format = field;
    static const char *const names[] = {"table", "csv", "json"};
    for (*format = FORMAT_TABLE; *format <= FORMAT_JSON; ++*format)
        if (same(text, names[*format]))
            return NULL;
    return "expected table, csv or json";
}

static const Flag format_table[] = {
    {"format", "FORMAT", "table, csv or json", FLAG_OTHER, .read = read_format, .offset = 0},
    {0},
};
const FlagGroup format_flag = {.flags = format_table};

static const Flag out_table[] = {
    {"out", "DIR", "the folder to write", FLAG_TEXT, .offset = 0},
    {0},
};
const FlagGroup out_flag = {.flags = out_table};

static const Flag recorded_table[] = {
    {"machine", "DIR", RECORDED_HELP, FLAG_TEXT, .offset = 0},
    {0},
};
const FlagGroup recorded_flag = {.flags = recorded_table};

static const Flag details_table[] = {
    {"details", "", "print the speed-ups, the other modes and situations, and the claims too",
     FLAG_SWITCH, .offset = 0},
    {0},
};
const FlagGroup details_flag = {.flags = details_table};

static const Flag output_table[] = {
    FLAGS_FOR(OutputOptions, recorded, recorded_flag),
    FLAGS_FOR(OutputOptions, out, out_flag),
    FLAGS_FOR(OutputOptions, format, format_flag),
    {0},
};
const FlagGroup output_flags = {.flags = output_table};

bool supervise_plugins(const MachineChoices *machine, UserCodeOptions options, double budget_s,
                       Error *error) {
    return machine->plugins.count == 0 ||
           supervisor_start((SupervisorOptions){options.call_limit_s, budget_s, options.no_sandbox},
                            error);
}
