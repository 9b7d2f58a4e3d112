/* The two commands that measure: run and ask. */
#include "commands.h"

#include "measure/facts.h"
#include "report/terminal.h"
#include "support/clock.h"
#include "sweeps.h"

#include <math.h>
#include <time.h>
#include <unistd.h>

/* On a terminal, one line that rewrites itself; in a log, a line for each stage. */
static void show_progress(const char *stage, const char *detail, double left_s) {
    static Short shown;
    Short line = short_text("%s: %s; about %.0f s left", stage, detail, ceil(left_s));
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "\r%-78s\r", line.text);
    else if (!same(shown.text, stage))
        fprintf(stderr, "%s\n", line.text);
    shown = short_text("%s", stage);
}

static Path new_folder(void) {
    char stamp[32] = "", host[64] = "";
    time_t now = time(NULL);
    struct tm parts;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &parts));
    gethostname(host, sizeof host - 1);
    host[strcspn(host, "./")] = '\0';
    Path folder = path_join("results", short_text("%s-%s", host, stamp).text);
    for (int number = 2; path_exists(folder.text); number++)
        folder = path_join("results", short_text("%s-%s-%d", host, stamp, number).text);
    return folder;
}

static bool note_input(const Options *options, const Sweeps *sweeps, Results *results,
                       Error *error) {
    if (options->input)
        fprintf(stderr,
                "The input has %zu rows of %zu numbers. A smaller batch takes its first rows, "
                "and a larger one cycles through them.\n",
                sweeps->input.rows, sweeps->input.columns);
    return fact_add(results, "input", options->input ? options->input : "", error) &&
           fact_add_number(results, "seed", (double)options->seed, error);
}

/* With no folder, the results stay in memory. */
static bool measure(const Options *options, PaceKind kind, const char *folder, Results *results,
                    size_t *wrong_answers, Error *error) {
    Rig rig;
    Sweeps sweeps = {0};
    Run run = {.rig = &rig, .results = results, .start_s = clock_now_s()};
    bool measured = rig_open_cpu(&rig, &options->rig, error) &&
                    sweeps_build(&rig.registry, options, kind, &sweeps, error) &&
                    rig_open_gpu(&rig, &options->rig, error) &&
                    (!folder || results_create(results, folder, error)) &&
                    note_input(options, &sweeps, results, error);
    if (measured) {
        if (!rig_has_gpu(&rig))
            fprintf(stderr, "No GPU: %s. Measuring the CPU alone.\n", rig.no_gpu);
        run.pace = pace_of(kind, rig_has_gpu(&rig));
        run.pace.budget_s = options->budget_s > 0 ? options->budget_s : run.pace.budget_s;
        run.progress = kind != PACE_ONE_CASE || isatty(STDERR_FILENO) ? show_progress : NULL;
        measured = plan_run(&run, sweeps.sweeps, sweeps.count, error);
        if (isatty(STDERR_FILENO))
            fprintf(stderr, "\r%78s\r", "");
    }
    *wrong_answers = run.wrong_answers;
    sweeps_free(&sweeps);
    rig_close(&rig);
    return measured;
}

static bool all_right(size_t wrong_answers, Error *error) {
    return wrong_answers == 0 ||
           fail(error, EXIT_FAILED, "%zu of the cases gave a wrong answer", wrong_answers);
}

/* A courtesy: if the recorded results are not there, the run is none the worse. */
static void show_recorded_machine(void) {
    Path folder = path_of_resource("data/machines/h100");
    Analysis recorded;
    Error ignored;
    if (!analysis_open(&recorded, folder.text, &ignored))
        return;
    printf("\n==== ANOTHER MACHINE: these verdicts were recorded on %.10s, and not here ====\n\n",
           results_fact(&recorded.results, "date"));
    print_verdicts(stdout, &recorded, FORMAT_TABLE, &ignored);
    analysis_close(&recorded);
}

bool command_run(const Options *options, Error *error) {
    Path made_up = new_folder();
    const char *folder = options->out ? options->out : made_up.text;
    PaceKind kind = options->quick ? PACE_QUICK : options->full ? PACE_FULL : PACE_USUAL;
    Results results = {0};
    size_t wrong_answers = 0;
    bool measured = measure(options, kind, folder, &results, &wrong_answers, error);
    bool had_gpu = *results_fact(&results, "gpu");
    results_free(&results);
    if (!measured || !present_folder(folder, folder, options->format, error))
        return false;
    if (!had_gpu && !options->rig.cpu_only && options->format == FORMAT_TABLE)
        show_recorded_machine();
    return all_right(wrong_answers, error);
}

bool command_ask(const Options *options, Error *error) {
    Analysis analysis = {0};
    size_t wrong_answers = 0;
    bool answered =
        measure(options, PACE_ONE_CASE, options->out, &analysis.results, &wrong_answers, error) &&
        analysis_build(&analysis, error) && print_answer(stdout, &analysis, options->format, error);
    fflush(stdout);
    if (answered)
        print_warnings(stderr, &analysis);
    analysis_close(&analysis);
    return answered && all_right(wrong_answers, error);
}
