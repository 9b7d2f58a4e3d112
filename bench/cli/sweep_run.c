#include "sweep_run.h"

#include "folder.h"
#include "present.h"
#include "report/run/terminal.h"
#include "support/macros.h"
#include "support/names.h"
#include "support/streams.h"

bool check_resume(const Request *request, const OutputOptions *output, Error *error) {
    return !request->resume || output->out ||
           FAIL(error, EXIT_USAGE, "--resume needs --out, the folder to go on with");
}

static bool check_options(const void *values, Error *error) {
    const SweepOptions *options = values;
    return check_resume(&options->request, &options->output, error);
}

static const Flag sweep_table[] = {
    FLAGS_FOR(SweepOptions, request, effort_flags),
    FLAGS_FOR(SweepOptions, request, suite_flag),
    FLAGS_FOR(SweepOptions, request, timing_flags),
    FLAGS_FOR(SweepOptions, output, output_flags),
    FLAGS_FOR(SweepOptions, output.details, details_flag),
    FLAGS_FOR(SweepOptions, request, job_flags),
    FLAGS_FOR(SweepOptions, request, workload_flags),
    {0},
};
const FlagGroup sweep_flags = {.flags = sweep_table, .check = check_options};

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

static bool measure(const Request *request, const char *folder, AfterSweeps after, Results *results,
                    size_t *wrong_answers, Error *error) {
    Session session;
    Run *run = &session.run;
    bool measured = session_open(&session, request, results, error) &&
                    sweeps_build(request, &session.sweeps, error) &&
                    session_start(&session, request, preset_kind(request), folder, error);
    if (measured && *results_metadata(&run->earlier, "duration_s")) {
        const Timing *timings = run->earlier.rows[TABLE_TIMINGS];
        for (size_t i = 0; i < run->earlier.counts[TABLE_TIMINGS]; i++)
            run->wrong_answers += timings[i].status == STATUS_WRONG;
    } else if (measured) {
        sweeps_drop_those_needing_gpu(&session.sweeps, &session.machine);
        session_print_input_size(&session.sweeps.sweeps->job, session.sweeps.sweeps->axis != NULL);
        run->stop = &stop_requested;
        run->budget_stops = request->budget_s > 0;
        measured = plan_begin(run, error) &&
                   plan_measure(run, session.sweeps.sweeps, session.sweeps.count, error) &&
                   (!after.measure || run->wrong_answers > 0 ||
                    after.measure(after.context, &session, error));
        measured = plan_end(run, measured, error);
    }
    *wrong_answers = run->wrong_answers;
    session_close(&session);
    return measured;
}

/* This is optional, so missing recorded results are no error. */
static void show_recorded_machine(void) {
    Path folder = folder_recorded();
    Analysis recorded;
    Error ignored;
    if (!analysis_open(&recorded, folder.text, &ignored))
        return;
    fprintf(our_stdout(),
            "\n==== ANOTHER MACHINE: these verdicts were recorded on %.10s, and not here ====\n\n",
            results_metadata(&recorded.results, "date"));
    print_verdicts(our_stdout(), &recorded, FORMAT_TABLE, false, &ignored);
    analysis_close(&recorded);
}

static bool estimate_for_plugins(const Request *request, const OutputOptions *output,
                                 const char *folder, Error *error) {
    Analysis measured;
    bool printed = analysis_open(&measured, folder, error) &&
                   estimate_missing_gpu(request, output, &measured, NULL, NULL, error);
    analysis_close(&measured);
    return printed;
}

static void add_how_to_resume(const char *folder, Error *error) {
    Path quoted = {""};
    FILE *text = fmemopen(quoted.text, sizeof quoted.text - 1, "w");
    if (text) {
        name_print_for_shell(text, folder);
        fclose(text);
    }
    APPEND(error->message, "; run it again with --resume --out %s", quoted.text);
}

bool sweep_run(const Request *request, const OutputOptions *output, AfterSweeps after,
               Error *error) {
    Path default_folder = folder_default_name();
    const char *folder = output->out ? output->out : default_folder.text;

    Results results = {0};
    size_t wrong_answers = 0;
    catch_signals();
    bool measured = measure(request, folder, after, &results, &wrong_answers, error);
    bool had_gpu = *results_metadata(&results, "gpu"),
         has_timings = results.counts[TABLE_TIMINGS] > 0;
    results_free(&results);
    if (!measured && error->status == EXIT_STOPPED) {
        add_how_to_resume(folder, error);
        if (has_timings && present_folder(folder, folder, output, error))
            check_no_wrong_answers(wrong_answers, error);
        return false;
    }
    if (!measured || !present_folder(folder, folder, output, error))
        return false;
    if (request->machine.plugins.count > 0)
        return estimate_for_plugins(request, output, folder, error) &&
               check_no_wrong_answers(wrong_answers, error);
    if (!had_gpu && !request->machine.cpu_only && output->format == FORMAT_TABLE)
        show_recorded_machine();
    return check_no_wrong_answers(wrong_answers, error);
}
