#include "request.h"

#include "core/plan/preset.h"

static const char *read_pair(const char *text, void *settings) {
    size_t length = strcspn(text, "=");
    if (length == 0 || !text[length])
        return "expected NAME=VALUE";
    return settings_set(settings, short_string("%.*s", (int)length, text).text, text + length + 1)
               ? NULL
               : "that is too long";
}

static void set_seed(void *request) {
    ((Request *)request)->seed = DEFAULT_SEED;
}

static const Flag job_table[] = {
    {"size", "N", "the matrix edge, element count, rows or batch: 4096, 1e6, 16M, 2^24",
     FLAG_SETTING, .offset = offsetof(Request, job)},
    {"dtype", "TYPE", "the element type, such as f64; `breakeven list` has each workload's",
     FLAG_SETTING, .offset = offsetof(Request, job)},
    {"input", "FILE",
     "your own data, as .npy, CSV, Matrix Market or IDX; give it twice for two arrays",
     FLAG_REPEATED, .offset = offsetof(Request, inputs)},
    {"columns", "LIST", "the input's columns to take, by name or from 1: x,y or 2-5,9",
     FLAG_REPEATED, .offset = offsetof(Request, input_flags[INPUT_COLUMNS])},
    {"label", "COLUMN", "the input's column of labels, by name or from 1; or none", FLAG_REPEATED,
     .offset = offsetof(Request, input_flags[INPUT_LABEL])},
    {"header", "ANSWER", "yes or no (whether the input starts with its columns' names)",
     FLAG_REPEATED, .offset = offsetof(Request, input_flags[INPUT_HEADER])},
    {"separator", "C", "what parts the input's cells: a character, tab or blank", FLAG_REPEATED,
     .offset = offsetof(Request, input_flags[INPUT_SEPARATOR])},
    {"decimal", "C", "the input's decimal mark: . or ,", FLAG_REPEATED,
     .offset = offsetof(Request, input_flags[INPUT_DECIMAL])},
    {"keep", "WHAT", "model or all: what stays on the GPU from call to call", FLAG_SETTING,
     .offset = offsetof(Request, job)},
    {"set", "NAME=VALUE", "any other option of the workload, such as a plug-in's own", FLAG_OTHER,
     .read = read_pair, .offset = offsetof(Request, job)},
    {"seed", "N", "of the generated inputs (1)", FLAG_COUNT, .offset = offsetof(Request, seed)},
    FLAGS_FOR(Request, machine, machine_flags),
    FLAGS_FOR(Request, user_code, user_code_flags),
    {0},
};
const FlagGroup job_flags = {.flags = job_table, .set_defaults = set_seed};

/* What an option means to each workload that has it, from the first of them on. */
static LongString help_of_option(const char *name, size_t *first) {
    LongString help = {""};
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

static void print_workload_options(FILE *out) {
    for (size_t i = 0, first = 0; workload_built_in(i); i++) {
        for (const Option *option = workload_built_in(i)->options; option && option->name;
             option++) {
            LongString help = help_of_option(option->name, &first);
            if (first == i)
                flag_print_help(out, option->name, option->value, help.text);
        }
    }
}

static bool find_workload_option(const char *name, Flag *flag) {
    const Option *option = option_built_in(name);
    if (option)
        *flag = (Flag){option->name, option->value, option->help, FLAG_SETTING,
                       .offset = offsetof(Request, job)};
    return option != NULL;
}

static const Flag workload_table[] = {
    FLAGS_FOR(Request, machine, plugin_flag),
    {"model", "FILE", "your own model of trees, from XGBoost or LightGBM", FLAG_TEXT,
     .offset = offsetof(Request, model)},
    {0},
};
const FlagGroup workload_flags = {.flags = workload_table,
                                  .find_more = find_workload_option,
                                  .print_more = print_workload_options};

static const Flag timing_table[] = {
    {"budget", "TIME", "end within this time, resumable if work is left: 90s, 10min", FLAG_SECONDS,
     .offset = offsetof(Request, budget_s)},
    {"calls", "N", "how many calls your program makes; the verdict then counts start-up",
     FLAG_SETTING, .offset = offsetof(Request, job)},
    {"situation", "NAME",
     "hot, cold or occasional (calls back to back; on data in no cache; or after 20 ms of serial "
     "work)",
     FLAG_SETTING, .offset = offsetof(Request, job)},
    {"sweep", "AXIS", "what to vary: size, calls, or a workload's option that takes a number",
     FLAG_TEXT, .offset = offsetof(Request, sweep)},
    {0},
};
const FlagGroup timing_flags = {.flags = timing_table};

static const char *read_suites(const char *text, void *suites) {
    for (const SuiteChoice *choice = suite_choices; choice->name; choice++) {
        if (same(text, choice->name)) {
            *(unsigned *)suites = choice->suites;
            return NULL;
        }
    }
    return "expected classic, patterns, precision or all";
}

static const Flag suite_table[] = {
    {"suite", "NAME", "classic, patterns, precision or all (for run, classic; for check, all)",
     FLAG_OTHER, .read = read_suites, .offset = offsetof(Request, suites)},
    {0},
};
const FlagGroup suite_flag = {.flags = suite_table};

static const Flag quick_table[] = {
    {"quick", "", "do less: small sizes and few rounds, or few cases to check", FLAG_SWITCH,
     .offset = offsetof(Request, quick)},
    {0},
};
const FlagGroup quick_flag = {.flags = quick_table};

static bool check_effort(const void *values, Error *error) {
    const Request *request = values;
    return !request->quick || !request->full ||
           FAIL(error, EXIT_USAGE, "--quick and --full exclude each other");
}

static const Flag effort_table[] = {
    {.group = &quick_flag},
    {"full", "", "larger sizes, longer samples and more rounds", FLAG_SWITCH,
     .offset = offsetof(Request, full)},
    {"resume", "", "go on with the run in --out, measuring only what is missing", FLAG_SWITCH,
     .offset = offsetof(Request, resume)},
    {0},
};
const FlagGroup effort_flags = {.flags = effort_table, .check = check_effort};

bool request_supervise(const Request *request, Error *error) {
    return supervise_plugins(&request->machine, request->user_code, request->budget_s, error);
}
