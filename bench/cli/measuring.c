/* The two commands that measure: run and ask. */
#include "commands.h"

#include "folder.h"
#include "measure/facts.h"
#include "report/terminal.h"
#include "support/clock.h"
#include "sweeps.h"

#include <math.h>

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

static volatile sig_atomic_t stop_requested;

static void request_stop(int signal) {
    (void)signal;
    stop_requested = 1;
}

/* A scheduler may send its signal more than once; a second Ctrl-C ends the run at once. */
static void catch_signals(void) {
    static const int signals[] = {SIGINT, SIGTERM, SIGUSR1};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction action = {.sa_handler = request_stop,
                                   .sa_flags =
                                       SA_RESTART | (signals[i] == SIGINT ? (int)SA_RESETHAND : 0)};
        sigaction(signals[i], &action, NULL);
    }
}

/* All that a resumed run must repeat, but for the budget. */
static bool note_request(const Options *options, const Sweeps *sweeps, Results *results,
                         Error *error) {
    Sentence request = {""};
    APPEND(request.text, "%s", options->quick ? "quick" : options->full ? "full" : "default");
    for (size_t i = 0; i < options->word_count; i++)
        APPEND(request.text, " %s", options->words[i]);
    for (size_t i = 0; i < options->job.count; i++)
        APPEND(request.text, " %s=%s", options->job.names[i], options->job.values[i]);
    if (options->inputs.count)
        fprintf(stderr,
                "The input has %zu rows of %zu numbers. A smaller batch takes its first rows, "
                "and a larger one cycles through them.\n",
                sweeps->tables[0].rows, sweeps->tables[0].columns);
    return fact_add(results, "request", request.text, error) &&
           fact_add(results, "input", options->inputs.count ? options->inputs.values[0] : "",
                    error) &&
           fact_add_number(results, "seed", (double)options->seed, error);
}

/* With no folder, the results stay in memory. */
static bool measure(const Options *options, PaceKind kind, const char *folder, Results *results,
                    size_t *wrong_answers, Error *error) {
    Rig rig;
    Sweeps sweeps = {0};
    Run run = {.rig = &rig,
               .results = results,
               .stop = &stop_requested,
               .budget_stops = kind != PACE_ONE_CASE && options->budget_s > 0,
               .start_s = clock_now_s()};
    bool measured =
        rig_open_cpu(&rig, &options->rig, error) &&
        sweeps_build(&rig.registry, options, kind, &sweeps, error) &&
        rig_open_gpu(&rig, &options->rig, error) &&
        note_request(options, &sweeps, results, error) && facts_add_machine(&rig, results, error) &&
        (!folder || folder_claim(folder, options->resume, results, &run.earlier, error));
    if (measured && !*results_fact(&run.earlier, "duration_s")) {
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
    results_free(&run.earlier);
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
    Path made_up = folder_make_up();
    const char *folder = options->out ? options->out : made_up.text;
    PaceKind kind = options->quick ? PACE_QUICK : options->full ? PACE_FULL : PACE_USUAL;
    Results results = {0};
    size_t wrong_answers = 0;
    catch_signals();
    bool measured = measure(options, kind, folder, &results, &wrong_answers, error);
    bool had_gpu = *results_fact(&results, "gpu"), has_timings = results.counts[TABLE_TIMINGS] > 0;
    results_free(&results);
    if (!measured && error->status == EXIT_STOPPED) {
        APPEND(error->message, "; run it again with --resume --out %s", folder);
        if (has_timings && present_folder(folder, folder, options->format, error))
            all_right(wrong_answers, error);
        return false;
    }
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
