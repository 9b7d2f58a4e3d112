#include "options.h"

#include "machine/threads.h"
#include "plan/preset.h"
#include "support/quantity.h"

#include <limits.h>

typedef enum {
    SWITCH,
    TEXT,
    REPEATED,
    MANY,
    SETTING,
    PAIR,
    COUNT,
    THREADS,
    DEVICE,
    SECONDS,
    TIME_LIMIT,
    SUITES,
    FORMAT
} FlagKind;

typedef struct {
    const char *name, *value, *help;
    unsigned group;
    FlagKind kind;
    size_t offset;
} Flag;

#define AT(field) offsetof(Options, field)

static const Flag flags[] = {
    {"quick", "", "do less: small sizes and few rounds, or few cases to check", TAKES_QUICK, SWITCH,
     AT(quick)},
    {"full", "", "larger sizes, longer samples and more rounds", TAKES_FULL, SWITCH, AT(full)},
    {"resume", "", "go on with the run in --out, measuring only what is missing", TAKES_FULL,
     SWITCH, AT(resume)},
    {"suite", "NAME", "classic, patterns, precision or all (for run, classic; for check, all)",
     TAKES_SUITE, SUITES, AT(suites)},
    {"budget", "TIME", "end within this time, resumable if work is left: 90s, 10min", TAKES_TIMING,
     SECONDS, AT(budget_s)},
    {"budget", "TIME", "for measuring the shapes that matter, after the program (7.5s)",
     TAKES_WATCH, SECONDS, AT(budget_s)},
    {"size", "N", "the matrix edge, element count, rows or batch: 4096, 1e6, 16M, 2^24", TAKES_JOB,
     SETTING, 0},
    {"dtype", "TYPE", "the element type, such as f64; `breakeven list` has each workload's",
     TAKES_JOB, SETTING, 0},
    {"input", "FILE",
     "your own data, as .npy, CSV, Matrix Market or IDX; give it twice for two arrays", TAKES_JOB,
     REPEATED, AT(inputs)},
    {"columns", "LIST", "the input's columns to take, by name or from 1: x,y or 2-5,9", TAKES_JOB,
     REPEATED, AT(input_flags[INPUT_COLUMNS])},
    {"label", "COLUMN", "the input's column of labels, by name or from 1; or none", TAKES_JOB,
     REPEATED, AT(input_flags[INPUT_LABEL])},
    {"header", "ANSWER", "yes or no (whether the input starts with its columns' names)", TAKES_JOB,
     REPEATED, AT(input_flags[INPUT_HEADER])},
    {"separator", "C", "what parts the input's cells: a character, tab or blank", TAKES_JOB,
     REPEATED, AT(input_flags[INPUT_SEPARATOR])},
    {"decimal", "C", "the input's decimal mark: . or ,", TAKES_JOB, REPEATED,
     AT(input_flags[INPUT_DECIMAL])},
    {"model", "FILE", "your own model of trees, from XGBoost or LightGBM", TAKES_WORKLOAD, TEXT,
     AT(model)},
    {"keep", "WHAT", "model or all: what stays on the GPU from call to call", TAKES_JOB, SETTING,
     0},
    {"calls", "N", "how many calls your program makes; the verdict then counts start-up",
     TAKES_TIMING | TAKES_LOOP, SETTING, 0},
    {"situation", "NAME",
     "hot, cold or occasional (calls back to back; on data in no cache; or after 20 ms of serial "
     "work)",
     TAKES_TIMING, SETTING, 0},
    {"sweep", "AXIS", "what to vary: size, calls, or a workload's option that takes a number",
     TAKES_TIMING, TEXT, AT(sweep)},
    {"save-output", "FILE", "write the computed result, as .npy or .csv", TAKES_QUESTION, TEXT,
     AT(save_output)},
    {"steps", "N", "how many steps a call makes, between the copies at its start and end",
     TAKES_OWN_LOOPS, SETTING, 0},
    {"save-plugin", "FILE", "leave a plug-in too, built for any processor and GPU", TAKES_OWN_LOOPS,
     TEXT, AT(save_plugin)},
    {"cpu-time", "TIME", "one call of the loop on the CPU: 8ms", TAKES_LOOP, SETTING, 0},
    {"cpu-threads", "N", "the threads that it used (all of that machine's)", TAKES_LOOP, SETTING,
     0},
    {"bytes-in", "BYTES", "what a call reads: 32MiB", TAKES_LOOP, SETTING, 0},
    {"bytes-out", "BYTES", "what a call writes", TAKES_LOOP, SETTING, 0},
    {"flops", "N", "the arithmetic in a call: 5e7 (judged from the time)", TAKES_LOOP, SETTING, 0},
    {"items", "N", "the iterations that do not depend on each other (one a number)", TAKES_LOOP,
     SETTING, 0},
    {"dtype", "TYPE", "the loop's precision: f32 or f64 (f32)", TAKES_LOOP, SETTING, 0},
    {"branchiness", "LEVEL",
     "none, low, medium or high; or the share of the work in which neighbouring items take "
     "different paths (none)",
     TAKES_LOOP, SETTING, 0},
    {"share", "SHARE", "of the whole program's time: 30% (all)", TAKES_LOOP, SETTING, 0},
    {"launches", "N", "the kernels that a call would be, such as one for each loop nest (1)",
     TAKES_LOOP, SETTING, 0},
    {"passes", "N", "how often a call goes through its bytes (1)", TAKES_LOOP, SETTING, 0},
    {"keep", "", "the data stays on the GPU from call to call", TAKES_LOOP, SWITCH, AT(keeps)},
    {"machine", "DIR",
     "stored results: ask answers from them, and the others estimate from them; estimate takes "
     "several (the latest in results/ with a "
     "GPU, or else the recorded H100)",
     TAKES_RECORDED, REPEATED, AT(recorded)},
    {"plugin", "FILE", "a plug-in to load; give it once for each", TAKES_PLUGIN, REPEATED,
     AT(machine.plugins)},
    {"call-limit", "TIME",
     "how long one call of a plug-in may take (30s; with --budget, until 5s past that)",
     TAKES_PLUGIN | TAKES_OWN_LOOPS, SECONDS, AT(call_limit_s)},
    {"no-sandbox", "", "let your own code change your files, and a debugger attach to it",
     TAKES_PLUGIN | TAKES_OWN_LOOPS, SWITCH, AT(no_sandbox)},
    {"set", "NAME=VALUE", "any other option of the workload, such as a plug-in's own", TAKES_JOB,
     PAIR, 0},
    {"seed", "N", "of the generated inputs (1)", TAKES_SEED, COUNT, AT(seed)},
    {"out", "DIR", "the folder to write", TAKES_OUT, TEXT, AT(out)},
    {"name", "DIR=NAME", "what to call a run; give it once for each", TAKES_COMPARISON, MANY,
     AT(names)},
    {"cost", "NAME=PRICE",
     "what an hour of that node costs, in any one unit; give it once for each", TAKES_COMPARISON,
     MANY, AT(costs)},
    {"fail-on-regression", "",
     "status 1 if a second run of one machine is slower, wrong or incomplete", TAKES_COMPARISON,
     SWITCH, AT(fail_on_regression)},
    {"submit", "", "hand the jobs to the scheduler too", TAKES_SCHEDULER, SWITCH,
     AT(scheduler.submit)},
    {"account", "NAME", "the account to charge", TAKES_SCHEDULER, TEXT, AT(scheduler.account)},
    {"partition", "NAME", "only the nodes of this Slurm partition", TAKES_SCHEDULER, TEXT,
     AT(scheduler.partition)},
    {"time", "TIME", "each job's limit: 30min", TAKES_SCHEDULER, TIME_LIMIT, AT(scheduler.time)},
    {"module", "NAME", "a module to load first; give it once for each", TAKES_SCHEDULER, REPEATED,
     AT(scheduler.modules)},
    {"cpus", "N", "the cores to ask for", TAKES_SCHEDULER, THREADS, AT(scheduler.cpus)},
    {"memory", "BYTES", "the memory to ask for: 16GiB", TAKES_SCHEDULER, TEXT,
     AT(scheduler.memory)},
    {"option", "NAME=VALUE",
     "a further option of the scheduler: qos=high, exclusive; give it once for each",
     TAKES_SCHEDULER, REPEATED, AT(scheduler.options)},
    {"cpu-only", "", "write the jobs for the nodes that have no GPU", TAKES_SCHEDULER, SWITCH,
     AT(scheduler.cpu_nodes)},
    {"build", "", "build on the node, from the source", TAKES_SCHEDULER, SWITCH,
     AT(scheduler.build)},
    {"details", "", "print the speed-ups, the other modes and situations, and the claims too",
     TAKES_DETAILS, SWITCH, AT(details)},
    {"format", "FORMAT", "table, csv or json", TAKES_FORMAT, FORMAT, AT(format)},
    {"threads", "N", "the most CPU threads to use (all that the affinity and quota allow)",
     TAKES_MACHINE, THREADS, AT(machine.threads)},
    {"device", "I", "which GPU (0)", TAKES_MACHINE, DEVICE, AT(machine.device)},
    {"cpu-only", "", "leave the GPU alone", TAKES_MACHINE, SWITCH, AT(machine.cpu_only)},
    {"require-gpu", "", "end with status 3 if no GPU is usable", TAKES_MACHINE, SWITCH,
     AT(machine.require_gpu)},
    {"blas", "FILE", "the CBLAS or LAPACK to load, or none (the best found)", TAKES_MACHINE, TEXT,
     AT(machine.blas)},
    {"isa", "NAME", "avx512, avx2 or baseline (the widest that this CPU has)", TAKES_MACHINE, TEXT,
     AT(machine.isa)},
    {"help", "", "this text", UINT_MAX, SWITCH, AT(help)},
};

static void print_flag(FILE *out, const char *name, const char *value, const char *help) {
    text_print_wrapped(out, short_text("  %-20s ", short_text("--%s %s", name, value).text).text,
                       help);
}

/* What an option means to each workload that has it, from the first of them on. */
static Sentence help_of_option(const char *name, size_t *first) {
    Sentence help = {""};
    for (size_t i = 0; workload_built_in(i); i++) {
        const Workload *workload = workload_built_in(i), *next = workload_built_in(i + 1);
        Option option = workload_option_named(workload, name);
        if (!option.name)
            continue;
        if (!help.text[0])
            *first = i;
        if (next && next->options == workload->options)
            APPEND(help.text, "%s, ", workload->base.name);
        else
            APPEND(help.text, "%s: %s; ", workload->base.name, option.help);
    }
    help.text[strlen(help.text) - 2] = '\0';
    return help;
}

void options_print_help(FILE *out, unsigned groups) {
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        if (flag->group & groups)
            print_flag(out, flag->name, flag->value, flag->help);
    for (size_t i = 0, first = 0; groups & TAKES_WORKLOAD && workload_built_in(i); i++) {
        for (const Option *option = workload_built_in(i)->options; option && option->name;
             option++) {
            Sentence help = help_of_option(option->name, &first);
            if (first == i)
                print_flag(out, option->name, option->value, help.text);
        }
    }
}

/* One of the table's, or else a built-in workload's option. It has no name if there is none. */
static Flag flag_named(const char *name, unsigned groups) {
    for (const Flag *flag = flags; flag < flags + COUNT_OF(flags); flag++)
        if (flag->group & groups && same(flag->name, name))
            return *flag;
    const Option *option = groups & TAKES_WORKLOAD ? option_built_in(name) : NULL;
    return option ? (Flag){option->name, option->value, option->help, TAKES_JOB, SETTING, 0}
                  : (Flag){0};
}

static const char *read_int(const char *text, size_t least, size_t most, int *value) {
    static Short wrong;
    size_t count = 0;
    wrong = short_text("expected a whole number from %zu to %zu", least, most);
    if (parse_count(text, &count) || count < least || count > most)
        return wrong.text;
    *value = (int)count;
    return NULL;
}

static const char *read_format(const char *text, Format *format) {
    static const char *const names[] = {"table", "csv", "json"};
    for (*format = FORMAT_TABLE; *format <= FORMAT_JSON; ++*format)
        if (same(text, names[*format]))
            return NULL;
    return "expected table, csv or json";
}

static const char *read_suites(const char *text, unsigned *suites) {
    for (const SuiteChoice *choice = suite_choices; choice->name; choice++) {
        if (same(text, choice->name)) {
            *suites = choice->suites;
            return NULL;
        }
    }
    return "expected classic, patterns, precision or all";
}

static const char *read_pair(const char *text, Settings *settings) {
    size_t length = strcspn(text, "=");
    if (length == 0 || !text[length])
        return "expected NAME=VALUE";
    return settings_set(settings, short_text("%.*s", (int)length, text).text, text + length + 1)
               ? NULL
               : "that is too long";
}

static const char *read_value(const Flag *flag, const char *text, Options *options) {
    void *field = (char *)options + flag->offset;
    switch (flag->kind) {
    case TEXT:
        if (*(const char **)field)
            return "it is given twice";
        *(const char **)field = text;
        return NULL;
    case REPEATED: {
        Repeated *repeated = field;
        if (repeated->count == MOST_REPEATS)
            return "it is given too often";
        repeated->values[repeated->count++] = text;
        return NULL;
    }
    case MANY: {
        Many *many = field;
        if (many->count == MOST_WORDS)
            return "it is given too often";
        many->values[many->count++] = text;
        return NULL;
    }
    case SETTING:
        return settings_set(&options->job, flag->name, text) ? NULL : "that is too long";
    case PAIR:
        return read_pair(text, &options->job);
    case COUNT:
        return parse_count(text, field);
    case THREADS:
        return read_int(text, 1, MOST_THREADS, field);
    case DEVICE:
        return read_int(text, 0, 255, field);
    case SECONDS:
        return parse_seconds(text, field);
    case SUITES:
        return read_suites(text, field);
    case TIME_LIMIT:
        ((TimeLimit *)field)->text = text;
        return parse_seconds(text, &((TimeLimit *)field)->seconds);
    default:
        return read_format(text, field);
    }
}

/* Reads the flag at arguments[*i], and its value, which may be the next argument. */
static bool read_flag(int count, char **arguments, int *i, const char *command, unsigned groups,
                      Options *options, Error *error) {
    const char *given = same(arguments[*i], "-h") ? "--help" : arguments[*i];
    size_t length = strcspn(given, "=");
    const Flag found = strncmp(given, "--", 2) == 0
                           ? flag_named(short_text("%.*s", (int)length - 2, given + 2).text, groups)
                           : (Flag){0},
               *flag = &found;
    if (!flag->name)
        return FAIL(error, EXIT_USAGE, "%s has no option %.*s; `breakeven %s --help` lists them",
                    command, (int)length, given, command);
    if (flag->kind == SWITCH) {
        *(bool *)((char *)options + flag->offset) = true;
        if (flag->offset == AT(keeps) && *i + 1 < count &&
            same(arguments[*i + 1], keep_names[KEEP_ALL]))
            ++*i; /* as `ask` spells it */
        return !given[length] || FAIL(error, EXIT_USAGE, "--%s takes no value", flag->name);
    }
    const char *text = given[length] ? given + length + 1 : *i + 1 < count ? arguments[++*i] : "";
    if (!*text || (!given[length] && strncmp(text, "--", 2) == 0))
        return FAIL(error, EXIT_USAGE, "--%s needs a value: %s", flag->name, flag->help);
    const char *wrong = read_value(flag, text, options);
    return !wrong || FAIL(error, EXIT_USAGE, "--%s %.80s: %s", flag->name, text, wrong);
}

bool options_read(int count, char **arguments, const char *command, unsigned groups,
                  Options *options, Error *error) {
    *options = (Options){.seed = 1};
    bool flags_ended = false;
    for (int i = 0; i < count; i++) {
        if (!flags_ended && same(arguments[i], "--")) {
            flags_ended = true;
        } else if (flags_ended && groups & TAKES_WATCH && options->word_count == 0) {
            options->watched = &arguments[i];
            options->words[options->word_count++] = arguments[i];
            break;
        } else if (!flags_ended && arguments[i][0] == '-') {
            if (!read_flag(count, arguments, &i, command, groups, options, error))
                return false;
        } else if (options->word_count < MOST_WORDS) {
            options->words[options->word_count++] = arguments[i];
            options->words_before_dashes += !flags_ended;
        } else {
            return FAIL(error, EXIT_USAGE, "more than %d arguments", MOST_WORDS);
        }
    }
    if (options->resume && !options->out)
        return FAIL(error, EXIT_USAGE, "--resume needs --out, the folder to go on with");
    if (options->recorded.count > 1 && !(groups & TAKES_LOOP))
        return FAIL(error, EXIT_USAGE, "--machine %.80s: it is given twice",
                    options->recorded.values[1]);
    if (options->quick && options->full)
        return FAIL(error, EXIT_USAGE, "--quick and --full exclude each other");
    return !options->machine.cpu_only || !options->machine.require_gpu ||
           FAIL(error, EXIT_USAGE, "--cpu-only and --require-gpu exclude each other");
}
