#include "one_function.h"

#include "cli/sweep_run.h"
#include "commands/try/function/compile.h"
#include "core/analysis/model/hand_tuned.h"
#include "core/machine/plugin.h"
#include "core/sandbox/current_callback.h"
#include "parts.h"
#include "porting_report.h"
#include "support/names.h"
#include "support/streams.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_PLUGIN_BYTES = 1 << 30 };

static bool save_plugin(const char *path, const Compiled *compiled, Error *error) {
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

static bool check_options(const FunctionRequest *asked, bool sweeps, Error *error) {
    const char *saved = asked->save_plugin;
    if (saved && (strlen(saved) < 3 || !same(saved + strlen(saved) - 3, ".so")))
        return FAIL(error, EXIT_USAGE, "--save-plugin %.200s: the name must end in .so", saved);
    if (sweeps && asked->save_output)
        return FAIL(error, EXIT_USAGE, "--save-output is for one size, and not for --sweep size");
    const char *flag = asked->request->resume   ? "resume"
                       : asked->request->quick  ? "quick"
                       : asked->request->full   ? "full"
                       : asked->output->details ? "details"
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

/* --keep a,b becomes --keep model, with those arrays as the workload's model. */
static bool take_kept_arrays(Settings *job, Error *error) {
    const char *value = settings_get(job, "keep");
    if (!value || same(value, keep_names[KEEP_ALL]) || same(value, keep_names[KEEP_NONE]))
        return true;
    LongString names = {""};
    for (; *value; value++)
        if (*value != ' ')
            APPEND(names.text, "%c", *value);
    return (settings_set(job, LOOP_KEPT_OPTION, names.text) &&
            settings_set(job, "keep", keep_names[KEEP_MODEL])) ||
           FAIL(error, EXIT_USAGE, "--keep names too many arrays; --keep all keeps every one");
}

typedef struct {
    FunctionStudy *study;
    Porting porting;
    Loop counted;
} LoopTimes;

static bool measure_loops(void *context, const Machine *machine, const Question *question,
                          Answer *answer, Error *error) {
    LoopTimes *loops = context;
    if (loops->study && !parts_measure(machine, &question->asked.job, loops->study, answer,
                                       question->parts_s, &loops->porting, error))
        return false;
    if (loops->porting.loop_count > 0) {
        loops->counted = porting_counts(&loops->porting, answer);
        answer->counted = &loops->counted;
        answer_judge_with_bound(answer, porting_least_resident_s(&loops->porting, answer));
    }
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

static bool try_one_size(const FunctionRequest *asked, FunctionStudy *study, Error *error) {
    LoopTimes loops = {.study = study};
    SingleCase single = {asked->request,
                         asked->output,
                         asked->save_output,
                         .context = &loops,
                         .measure_more = measure_loops,
                         .fill_lists = list_loops,
                         .print_more = print_loops};
    return single_case_run(&single, error);
}

/* Stores what a hand-tuned port might take at the sweep's largest size. */
static bool bound_sweep(void *study, Session *session, Error *error) {
    static const double parts_s = 0.2;
    Results *results = session->run.results;
    Analysis analysis = {.results = *results};
    if (!study)
        return true;
    if (!analysis_build(&analysis, error))
        return false;
    const Curve *curve = analysis.curves.curves;
    const Point *last = analysis.curves.curve_count > 0 ? curve_last(curve, MODE_RESIDENT) : NULL;
    bool is_done = true;
    if (last) {
        Job job = sweep_job(session->sweeps.sweeps, last->position);
        Answer answer = answer_at(&analysis, job.workload, curve, last, last->best[MODE_HOST], NAN);
        Porting porting = {0};
        is_done =
            parts_measure(&session->machine, &job, study, &answer, parts_s, &porting, error) &&
            (porting.loop_count == 0 ||
             hand_tuned_store(
                 results,
                 (HandTunedBound){last->position, porting_least_resident_s(&porting, &answer)},
                 error));
    }
    curves_free(&analysis.curves);
    return is_done;
}

static bool measure(const FunctionRequest *asked, const char *plugin, bool sweeps, Error *error) {
    FunctionStudy *study = NULL;
    if (!plugin_symbol(plugin, STUDY_SYMBOL, (void **)&study, error))
        return false;
    if (study)
        study->expect_s = current_callback_expect;
    bool is_done =
        sweeps ? sweep_run(asked->request, asked->output, (AfterSweeps){bound_sweep, study}, error)
               : try_one_size(asked, study, error);
    if (study && study->failure[0])
        return FAIL(error, study->is_mistake ? EXIT_USAGE : EXIT_FAILED, "%s", study->failure);
    return is_done;
}

bool try_function(const FunctionRequest *asked, Error *error) {
    Request *request = asked->request;
    Compiled compiled;
    bool sweeps = request->sweep && same(request->sweep, "size");
    Compilation compilation = {asked->file, request->machine.isa, !request->machine.cpu_only,
                               .is_portable = asked->save_plugin,
                               .no_sandbox = request->user_code.no_sandbox};
    if (!check_options(asked, sweeps, error) || !compile_function(&compilation, &compiled, error) ||
        !take_size_by_name(&request->job, compiled.size_name.text, error) ||
        !take_kept_arrays(&request->job, error) ||
        (asked->save_plugin && !save_plugin(asked->save_plugin, &compiled, error)))
        return false;
    request->machine.plugins = (Repeated){{compiled.plugin.text}, 1};
    request->is_our_port = true;
    current_callback_name_source(asked->file);
    return request_supervise(request, error) && streams_discard_others(error) &&
           measure(asked, compiled.plugin.text, sweeps, error);
}
