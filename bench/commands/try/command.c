/* try: measures a user's own code, as a whole program or as one function. */
#include "cli/command.h"
#include "cli/sweep_run.h"
#include "one_function.h"
#include "program/build/words.h"
#include "support/macros.h"
#include "support/quantity.h"
#include "whole_program.h"

#include <errno.h>
#include <stdlib.h>

typedef struct {
    Request request;
    OutputOptions output;
    const char *save_output, *save_plugin;
    ProgramOptions program;
} TryOptions;

typedef struct {
    const char *name;
    bool is_given;
} GivenFlag;

static const char *first_given(const GivenFlag *flags, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (flags[i].is_given)
            return flags[i].name;
    return NULL;
}

/* One that was given, or NULL. Any other of the job's settings came from --set. */
static const char *flag_for_function(const TryOptions *options) {
    const Request *request = &options->request;
    static const char *const settings[] = {"size", "dtype", "keep", "steps", "calls", "situation"};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings_get(&request->job, settings[i]))
            return settings[i];
    const GivenFlag flags[] = {{"set", request->job.count > 0},
                               {"input", request->inputs.count > 0},
                               {"columns", request->input_flags[INPUT_COLUMNS].count > 0},
                               {"label", request->input_flags[INPUT_LABEL].count > 0},
                               {"header", request->input_flags[INPUT_HEADER].count > 0},
                               {"separator", request->input_flags[INPUT_SEPARATOR].count > 0},
                               {"decimal", request->input_flags[INPUT_DECIMAL].count > 0},
                               {"seed", request->seed != DEFAULT_SEED},
                               {"sweep", request->sweep != NULL},
                               {"quick", request->quick},
                               {"full", request->full},
                               {"resume", request->resume},
                               {"budget", request->budget_s > 0},
                               {"call-limit", request->user_code.call_limit_s > 0},
                               {"isa", request->machine.isa != NULL},
                               {"details", options->output.details},
                               {"save-output", options->save_output != NULL},
                               {"save-plugin", options->save_plugin != NULL}};
    return request->machine.blas ? "blas" : first_given(flags, COUNT_OF(flags));
}

static const char *flag_for_program(const TryOptions *options) {
    const GivenFlag flags[] = {{"build", options->program.build != NULL},
                               {"save", options->program.save != NULL},
                               {"tolerance", options->program.tolerance > 0}};
    return first_given(flags, COUNT_OF(flags));
}

static const char *flag_for_measuring(const TryOptions *options) {
    const MachineChoices *machine = &options->request.machine;
    const GivenFlag flags[] = {{"tolerance", options->program.tolerance > 0},
                               {"threads", machine->threads > 0},
                               {"device", machine->device > 0},
                               {"require-gpu", machine->require_gpu},
                               {"machine", options->output.recorded != NULL},
                               {"out", options->output.out != NULL},
                               {"format", options->output.format != FORMAT_TABLE}};
    return first_given(flags, COUNT_OF(flags));
}

static bool try_marked(TryOptions *options, const Arguments *arguments, const char *file,
                       Error *error) {
    const char *flag = flag_for_program(options);
    if (flag)
        return FAIL(error, EXIT_USAGE,
                    "--%s is for a whole program, but %.200s has a #pragma breakeven, and so is "
                    "one function%s",
                    flag, file, options->program.save ? "; give --save-plugin" : "");
    if (arguments->count > 1)
        return FAIL(error, EXIT_USAGE,
                    "try does not expect '%.80s': %.200s has a #pragma breakeven, and so is one "
                    "function, with no other source or argument",
                    arguments->words[file == arguments->words[0]], file);
    FunctionRequest request = {file, &options->request, &options->output, options->save_output,
                               options->save_plugin};
    return try_function(&request, error);
}

static bool try_whole(const TryOptions *options, const Arguments *arguments, Error *error) {
    const char *flag = flag_for_function(options);
    if (flag)
        return FAIL(error, EXIT_USAGE,
                    "--%s is for one function, where try reads C with a #pragma breakeven. "
                    "Anything else is a whole program, whose own arguments follow --",
                    flag);
    flag = options->program.save ? flag_for_measuring(options) : NULL;
    if (flag)
        return FAIL(error, EXIT_USAGE,
                    "--save measures nothing, so give --%s to `breakeven try DIR` later", flag);
    ProgramRequest request = {arguments, options->program, &options->request.machine,
                              &options->output, options->request.user_code.no_sandbox};
    return try_program(&request, error);
}

static bool is_marked(const char *file) {
    return file_has_line(file,
                         "^[[:blank:]]*#[^[:alnum:]]*pragma[^[:alnum:]]+breakeven|"
                         "_Pragma[[:blank:]]*\\([[:blank:]]*\"breakeven",
                         0);
}

/* Such a file cannot be a program alone, and a header may hold its pragma. */
static bool is_c_without_main(const char *file) {
    return fits(file, "*.c") && !path_exists(path_join(file, ".").text) &&
           !file_has_line(file, "\\bmain\\b", 0);
}

static bool try_source(void *values, const Arguments *arguments, Error *error) {
    TryOptions *options = values;
    bool is_alone = arguments->count == 1 && !options->program.build;
    for (size_t i = 0; i < (is_alone ? 1 : arguments->before_dashes); i++) {
        const char *file = arguments->words[i];
        if (!path_exists(file))
            return FAIL(error, EXIT_USAGE, "cannot read %.200s: %s", file, strerror(errno));
        if (is_marked(file) || (is_alone && is_c_without_main(file) && !flag_for_program(options)))
            return try_marked(options, arguments, file, error);
    }
    return try_whole(options, arguments, error);
}

static const char *read_tolerance(const char *text, void *field) {
    double *tolerance = field;
    return parse_share(text, tolerance) || *tolerance <= 0 || *tolerance >= 1
               ? "expected a share between 0 and 1, such as 1e-4"
               : NULL;
}

static bool check_flags(const void *values, Error *error) {
    const TryOptions *options = values;
    return check_resume(&options->request, &options->output, error);
}

static const Flag flags[] = {
    {"build", "COMMAND", "the shell command that builds the whole program, which follows --",
     FLAG_TEXT, .offset = offsetof(TryOptions, program.build)},
    {"save", "DIR", "only build the whole program, for `try DIR` on a node with no compiler",
     FLAG_TEXT, .offset = offsetof(TryOptions, program.save)},
    {"tolerance", "X",
     "how far a whole program's results may be off, as a share of their size: 1e-4", FLAG_OTHER,
     .read = read_tolerance, .offset = offsetof(TryOptions, program.tolerance)},
    {"steps", "N", "how many steps a call makes, between the copies at its start and end",
     FLAG_SETTING, .offset = offsetof(TryOptions, request.job)},
    {"save-plugin", "FILE", "leave a plug-in too, built for any processor and GPU", FLAG_TEXT,
     .offset = offsetof(TryOptions, save_plugin)},
    FLAGS_FOR(TryOptions, save_output, save_output_flag),
    FLAGS_FOR(TryOptions, request, effort_flags),
    FLAGS_FOR(TryOptions, request, timing_flags),
    FLAGS_FOR(TryOptions, output, output_flags),
    FLAGS_FOR(TryOptions, output.details, details_flag),
    FLAGS_FOR(TryOptions, request, job_flags),
    {0},
};

const Command try_command = {
    .name = "try",
    .arguments = "SOURCE...",
    .summary = "measure your own OpenMP program, or one function of it, on both sides",
    .examples = "  breakeven try lulesh*.cc -- -s 100\n"
                "  breakeven try --build make --save saved -- ./app input.txt\n"
                "  breakeven try saved\n"
                "  breakeven try examples/loops/saxpy.c\n"
                "  breakeven try examples/loops/heat.c --size 512 --steps 200 --set alpha=0.1\n"
                "  breakeven try examples/loops/nbody.c --sweep size\n",
    .examples_in_overview = true,
    .flags = {.flags = flags, .check = check_flags},
    .options_bytes = sizeof(TryOptions),
    .max_words = MAX_WORDS,
    .act = try_source,
};
