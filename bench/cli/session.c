#include "session.h"

#include "contents.h"
#include "folder.h"
#include "input_flags.h"
#include "machine/facts.h"
#include "machine/monitor.h"
#include "support/clock.h"

#include <math.h>
#include <unistd.h>

/* On a terminal, one line that rewrites itself; in a log, a line for each stage. */
static void show_progress(const char *stage, const char *detail, double left_s) {
    static Short shown;
    Short line = short_text("%s: %s; about %.0f s left", stage, detail, ceil(left_s));
    bool terminal = isatty(STDERR_FILENO);
    if (terminal || !same(shown.text, stage)) {
        fputs(terminal ? "\r" : "", stderr);
        text_print(stderr, terminal ? short_text("%-78.78s", line.text).text : line.text);
        fputs(terminal ? "\r" : "\n", stderr);
    }
    shown = short_text("%s", stage);
}

static void note_file(Sentence *list, const char *path) {
    APPEND(list->text, "%s%s (%zu bytes)", list->text[0] ? ", " : "", path, file_bytes(path));
}

/* All that a resumed run must repeat, but for the budget. */
static bool note_request(const Options *options, Results *results, Error *error) {
    Sentence request = {""}, inputs = {""}, plugins = {""};
    APPEND(request.text, "%s", options->quick ? "quick" : options->full ? "full" : "default");
    for (size_t i = 0; i < options->word_count; i++)
        APPEND(request.text, " %s", options->words[i]);
    for (size_t i = 0; i < options->job.count; i++)
        APPEND(request.text, " %s=%s", options->job.names[i], options->job.values[i]);
    if (options->suites)
        APPEND(request.text, " suite=%s", suite_choice_of(options->suites)->name);
    if (options->sweep)
        APPEND(request.text, " sweep=%s", options->sweep);
    APPEND(request.text, "%s", input_flags_text(options).text);
    for (size_t i = 0; i < options->inputs.count; i++)
        note_file(&inputs, options->inputs.values[i]);
    if (options->model)
        note_file(&inputs, options->model);
    for (size_t i = 0; i < options->machine.plugins.count; i++)
        note_file(&plugins, options->machine.plugins.values[i]);
    return fact_add(results, "request", request.text, error) &&
           fact_add(results, "input", inputs.text, error) &&
           fact_add(results, "plugins", plugins.text, error) &&
           fact_add_number(results, "seed", (double)options->seed, error);
}

bool session_open(Session *session, const Options *options, Results *results, Error *error) {
    session->sweeps = (Sweeps){0};
    session->run =
        (Run){.machine = &session->machine, .results = results, .start_s = clock_now_s()};
    bool opened = machine_open_cpu(&session->machine, &options->machine, error) &&
                  sweeps_read_files(&session->machine.registry, options, &session->sweeps, error);
    /* Reading large files counts against a budget only if the user set it. */
    if (options->budget_s == 0)
        session->run.start_s = clock_now_s();
    return opened;
}

double session_budget_s(const Options *options, PresetKind kind, bool has_gpu) {
    if (options->budget_s > 0)
        return options->budget_s;
    const SuiteChoice *suite = suite_choice_of(options->suites);
    double budget_s = preset_of(kind, has_gpu).budget_s *
                      (kind == PRESET_QUICK ? suite->quick_share : suite->share);
    const char *situation = settings_get(&options->job, "situation");
    bool calls_wait = situation && same(situation, situation_names[SITUATION_OCCASIONAL]);
    return calls_wait && kind != PRESET_ONE_CASE ? 3 * budget_s : budget_s;
}

bool session_start(Session *session, const Options *options, PresetKind kind, const char *folder,
                   Error *error) {
    Run *run = &session->run;
    if (!options->machine.cpu_only)
        monitor_look_before_start();
    if (!machine_open_gpu(&session->machine, &options->machine, error) ||
        !note_request(options, run->results, error) ||
        (folder && !contents_note(options, &session->sweeps, run->results, error)) ||
        !facts_add_machine(&session->machine, run->results, error) ||
        (folder && !folder_claim(folder, options->resume, kind != PRESET_ONE_CASE, run->results,
                                 &run->earlier, error)))
        return false;
    if (!machine_has_gpu(run->machine) && !options->keeps_quiet)
        fprintf(stderr, "No GPU: %s. Measuring the CPU alone.\n", run->machine->no_gpu);
    run->preset = preset_of(kind, machine_has_gpu(run->machine));
    run->preset.budget_s = session_budget_s(options, kind, machine_has_gpu(run->machine));
    run->progress = kind != PRESET_ONE_CASE || isatty(STDERR_FILENO) ? show_progress : NULL;
    return true;
}

void session_tell_of_input(const Job *job, bool swept) {
    Job whole = *job;
    Instance all = {0}, taken = {0};
    Error ignored;
    settings_remove(&whole.settings, "size");
    bool resized = swept || settings_get(&job->settings, "size");
    if (job->input_count > 0 && resized && instance_describe(&all, &whole, &ignored) &&
        instance_describe(&taken, job, &ignored)) {
        size_t rows = all.problem.items, size = taken.problem.items;
        if (swept)
            fprintf(stderr,
                    "The input has size %zu. A smaller size takes its first rows, and a larger one "
                    "cycles through them.\n",
                    rows);
        else if (size != rows)
            fprintf(stderr, "The input has size %zu, so size %zu %s.\n", rows, size,
                    size < rows ? "takes its first rows" : "cycles through its rows");
    }
    instance_close(&all);
    instance_close(&taken);
}

void session_close(Session *session) {
    if (session->run.progress && isatty(STDERR_FILENO))
        fprintf(stderr, "\r%78s\r", "");
    results_free(&session->run.earlier);
    sweeps_free(&session->sweeps);
    machine_close(&session->machine);
}

bool all_right(size_t wrong_answers, Error *error) {
    return wrong_answers == 0 ||
           FAIL(error, EXIT_FAILED, "%zu of the cases gave a wrong answer", wrong_answers);
}
