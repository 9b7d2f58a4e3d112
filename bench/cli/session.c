#include "session.h"

#include "core/machine/metadata.h"
#include "core/machine/sensors.h"
#include "folder.h"
#include "input_flags.h"
#include "input_hashes.h"
#include "support/clock.h"

#include <math.h>
#include <unistd.h>

/* On a terminal, one line that rewrites itself; in a log, a line for each stage. */
static void show_progress(const char *stage, const char *detail, double left_s) {
    static ShortString shown;
    ShortString line = short_string("%s: %s; about %.0f s left", stage, detail, ceil(left_s));
    bool terminal = isatty(STDERR_FILENO);
    if (terminal || !same(shown.text, stage)) {
        fputs(terminal ? "\r" : "", stderr);
        text_print(stderr, terminal ? short_string("%-78.78s", line.text).text : line.text);
        fputs(terminal ? "\r" : "\n", stderr);
    }
    shown = short_string("%s", stage);
}

static void append_file(LongString *list, const char *path) {
    APPEND(list->text, "%s%s (%zu bytes)", list->text[0] ? ", " : "", path, file_bytes(path));
}

/* Stores the settings that a resumed run must repeat. The budget may differ. */
static bool add_request_metadata(const Request *request, Results *results, Error *error) {
    LongString words = {""}, inputs = {""}, plugins = {""};
    APPEND(words.text, "%s", request->quick ? "quick" : request->full ? "full" : "default");
    for (size_t i = 0; i < request->workload_count; i++)
        APPEND(words.text, " %s", request->workloads[i]);
    for (size_t i = 0; i < request->job.count; i++)
        APPEND(words.text, " %s=%s", request->job.names[i], request->job.values[i]);
    if (request->suites)
        APPEND(words.text, " suite=%s", suite_choice_of(request->suites)->name);
    if (request->sweep)
        APPEND(words.text, " sweep=%s", request->sweep);
    APPEND(words.text, "%s", input_flags_text(request).text);
    for (size_t i = 0; i < request->inputs.count; i++)
        append_file(&inputs, request->inputs.values[i]);
    if (request->model)
        append_file(&inputs, request->model);
    for (size_t i = 0; i < request->machine.plugins.count; i++)
        append_file(&plugins, request->machine.plugins.values[i]);
    return metadata_add(results, "request", words.text, error) &&
           metadata_add(results, "input", inputs.text, error) &&
           metadata_add(results, "plugins", plugins.text, error) &&
           metadata_add_number(results, "seed", (double)request->seed, error);
}

bool session_open(Session *session, const Request *request, Results *results, Error *error) {
    session->sweeps = (Sweeps){0};
    session->is_quiet = false;
    session->run =
        (Run){.machine = &session->machine, .results = results, .start_s = clock_now_s()};
    bool opened = machine_open_cpu(&session->machine, &request->machine, error) &&
                  sweeps_read_files(&session->machine.registry, request, &session->sweeps, error);
    /* Reading large files counts against a budget only if the user set it. */
    if (request->budget_s == 0)
        session->run.start_s = clock_now_s();
    return opened;
}

double session_budget_s(const Request *request, PresetKind kind, bool has_gpu) {
    if (request->budget_s > 0)
        return request->budget_s;
    const SuiteChoice *suite = suite_choice_of(request->suites);
    double budget_s = preset_of(kind, has_gpu).budget_s *
                      (kind == PRESET_QUICK ? suite->quick_share : suite->share);
    const char *situation = settings_get(&request->job, "situation");
    bool calls_wait = situation && same(situation, situation_names[SITUATION_OCCASIONAL]);
    return calls_wait && kind != PRESET_ONE_CASE ? 3 * budget_s : budget_s;
}

bool session_start(Session *session, const Request *request, PresetKind kind, const char *folder,
                   Error *error) {
    Run *run = &session->run;
    if (!request->machine.cpu_only)
        sensors_look_before_start();
    if (!machine_open_gpu(&session->machine, &request->machine, error) ||
        !add_request_metadata(request, run->results, error) ||
        (folder && !input_hashes_add(request, &session->sweeps, run->results, error)) ||
        !metadata_add_machine(&session->machine, run->results, error) ||
        (folder && !folder_claim(folder, request->resume, kind != PRESET_ONE_CASE, run->results,
                                 &run->earlier, error)))
        return false;
    if (!machine_has_gpu(run->machine) && !session->is_quiet)
        fprintf(stderr, "No GPU: %s. Measuring the CPU alone.\n", run->machine->no_gpu);
    run->preset = preset_of(kind, machine_has_gpu(run->machine));
    run->preset.budget_s = session_budget_s(request, kind, machine_has_gpu(run->machine));
    run->progress = kind != PRESET_ONE_CASE || isatty(STDERR_FILENO) ? show_progress : NULL;
    return true;
}

void session_print_input_size(const Job *job, bool swept) {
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

bool check_no_wrong_answers(size_t wrong_answers, Error *error) {
    return wrong_answers == 0 ||
           FAIL(error, EXIT_FAILED, "%zu of the cases gave a wrong answer", wrong_answers);
}
