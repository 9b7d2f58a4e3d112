/* try: measures a user's own loops. It builds a plug-in of them, and measures that as one case or
 * as a sweep. */
#include "cli/command.h"
#include "cli/single_case.h"
#include "cli/sweep_run.h"
#include "commands/try/function/compile.h"
#include "core/machine/plugin.h"
#include "parts.h"
#include "porting_report.h"
#include "support/names.h"
#include "support/streams.h"

#include <stdlib.h>

typedef struct {
    Request request;
    OutputOptions output;
    const char *save_output, *save_plugin;
} TryOptions;

enum { MAX_PLUGIN_BYTES = 1 << 30 };

static bool save_plugin(const TryOptions *options, const Compiled *compiled, Error *error) {
    const char *path = options->save_plugin;
    char *content = NULL;
    size_t bytes = 0;
    FILE *out = NULL;
    bool opened = file_read(compiled->plugin.text, MAX_PLUGIN_BYTES, &content, &bytes, error);
    /* A run that has the old one loaded keeps it. */
    opened = opened && (remove(path), file_create(path, &out, error));
    if (opened)
        fwrite(content, 1, bytes, out);
    free(content);
    if (!opened || !file_close(out, path, error))
        return false;
    fputs("The plug-in is built. To measure it: breakeven run --plugin ", stderr);
    name_print_for_shell(stderr, path);
    fputc('\n', stderr);
    return true;
}

static bool check_options(const TryOptions *options, bool sweeps, Error *error) {
    const char *saved = options->save_plugin;
    if (saved && (strlen(saved) < 3 || !same(saved + strlen(saved) - 3, ".so")))
        return FAIL(error, EXIT_USAGE, "--save-plugin %.200s: the name must end in .so", saved);
    if (sweeps && options->save_output)
        return FAIL(error, EXIT_USAGE, "--save-output is for one size, and not for --sweep size");
    const char *flag = options->request.resume   ? "resume"
                       : options->request.quick  ? "quick"
                       : options->request.full   ? "full"
                       : options->output.details ? "details"
                                                 : NULL;
    return sweeps || !flag || FAIL(error, EXIT_USAGE, "--%s needs --sweep size", flag);
}

/* --set n=100 is --size 100, where n is the size. */
static bool take_size_by_name(Settings *job, const char *name, Error *error) {
    const char *value = same(name, "size") ? NULL : settings_get(job, name);
    if (!value)
        return true;
    if (settings_get(job, "size"))
        return FAIL(error, EXIT_USAGE, "--set %s and --size exclude each other", name);
    ShortString size = short_string("%s", value);
    settings_remove(job, name);
    return settings_set(job, "size", size.text);
}

typedef struct {
    const char *plugin;
    Porting porting;
} LoopTimes;

static bool measure_loops(void *context, const Machine *machine, const Question *question,
                          Answer *answer, Error *error) {
    LoopTimes *loops = context;
    LoopStudy *study = plugin_symbol(loops->plugin, STUDY_SYMBOL);
    if (!parts_measure(machine, &question->asked.job, study, answer, question->parts_s,
                       &loops->porting, error))
        return false;
    answer->cause = porting_cause(&loops->porting, answer);
    return true;
}

static void list_loops(void *context, const Answer *answer, AnswerLists *lists) {
    const LoopTimes *loops = context;
    lists->loops = porting_loops_data(&loops->porting);
    lists->ports = porting_plans_data(&loops->porting, answer);
}

static bool print_loops(void *context, const Answer *answer, Error *error) {
    const LoopTimes *loops = context;
    return print_porting(our_stdout(), &loops->porting, answer, error);
}

static bool try_one_size(const TryOptions *options, const char *plugin, Error *error) {
    LoopTimes loops = {.plugin = plugin};
    SingleCase asked = {&options->request,
                        &options->output,
                        options->save_output,
                        .context = &loops,
                        .measure_more = measure_loops,
                        .fill_lists = list_loops,
                        .print_more = print_loops};
    return single_case_run(&asked, error);
}

static bool try_function(TryOptions *options, const char *file, Error *error) {
    Request *request = &options->request;
    Compiled compiled;
    bool sweeps = request->sweep && same(request->sweep, "size");
    Compilation compilation = {file, request->machine.isa, !request->machine.cpu_only,
                               .is_portable = options->save_plugin,
                               .no_sandbox = request->user_code.no_sandbox};
    if (!check_options(options, sweeps, error) || !compile_loops(compilation, &compiled, error) ||
        !take_size_by_name(&request->job, compiled.size_name.text, error))
        return false;
    if (compilation.wants_gpu && !compiled.has_gpu_half) {
        static const char no_nvcc[] =
            "there is no nvcc on the PATH or in CUDACXX to compile the GPU half";
        if (request->machine.require_gpu)
            return FAIL(error, EXIT_NO_GPU, "a GPU is required, but %s", no_nvcc);
        fprintf(stderr, "Only the CPU half is built: %s.\n", no_nvcc);
    }
    request->machine.plugins = (Repeated){{compiled.plugin.text}, 1};
    if (options->save_plugin && !save_plugin(options, &compiled, error))
        return false;
    if (!request_supervise(request, error) || !streams_discard_others(error))
        return false;
    return sweeps ? sweep_run(request, &options->output, error)
                  : try_one_size(options, compiled.plugin.text, error);
}

static bool try_source(void *options, const Arguments *arguments, Error *error) {
    return try_function(options, arguments->words[0], error);
}

static bool check_flags(const void *values, Error *error) {
    const TryOptions *options = values;
    return check_resume(&options->request, &options->output, error);
}

static const Flag flags[] = {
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
    .arguments = "FILE.c",
    .summary = "measure your own loops, in plain C, on both sides",
    .examples = "  breakeven try examples/loops/saxpy.c\n"
                "  breakeven try examples/loops/heat.c --size 512 --steps 200 --set alpha=0.1\n"
                "  breakeven try examples/loops/nbody.c --sweep size\n",
    .examples_in_overview = true,
    .flags = {.flags = flags, .check = check_flags},
    .options_bytes = sizeof(TryOptions),
    .min_words = 1,
    .max_words = 1,
    .act = try_source,
};
