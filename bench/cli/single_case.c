#include "single_case.h"

#include "core/sandbox/current_callback.h"
#include "io/arrays/output.h"
#include "io/dtype.h"
#include "present.h"
#include "report/run/terminal.h"
#include "support/streams.h"

#include <libgen.h>
#include <stdlib.h>

static const Flag save_output_table[] = {
    {"save-output", "FILE", "write the computed result, as .npy or .csv", FLAG_TEXT, .offset = 0},
    {0},
};
const FlagGroup save_output_flag = {.flags = save_output_table};

static size_t first_output(const BeProblem *problem) {
    size_t buffer = 0;
    while (buffer + 1 < problem->buffer_count && !(problem->buffer_roles[buffer] & BE_OUT))
        buffer++;
    return buffer;
}

/* Whether the path is, or will be, a file of results: in `out`, which may be NULL, or in any other
 * results folder. */
static bool is_results_file(const char *path, const char *out) {
    Path target = {""};
    if (!realpath(path, target.text)) /* saving follows links */
        target = path_from(path);
    bool has_results_name = results_use_name(path_last_name(target.text));
    const char *folder = dirname(target.text);
    return has_results_name && (path_exists(path_join(folder, RESULTS_METADATA_FILE).text) ||
                                (out && path_is_same_file(folder, out)));
}

static bool can_save(const Job *job, const char *path, const char *out, Error *error) {
    bool is_source = job->model && path_is_same_file(path, job->model->path);
    for (size_t i = 0; i < job->input_count; i++)
        is_source |= path_is_same_file(path, job->inputs[i]->name);
    if (is_source)
        return FAIL(error, EXIT_USAGE, "--save-output %s would replace one of the inputs", path);
    if (is_results_file(path, out))
        return FAIL(error, EXIT_USAGE,
                    "--save-output %s would replace a file of results; give it another name", path);
    Instance instance;
    bool can = output_check_name(path, error) && instance_describe(&instance, job, error);
    if (!can)
        return false;
    can = instance.problem.buffer_dtypes[first_output(&instance.problem)] != 0;
    instance_close(&instance);
    return can ||
           FAIL(error, EXIT_USAGE, "--save-output: the output of %s is not an array of numbers",
                job->workload->base.name);
}

/* Runs the winner once more, and saves what it gives if that passes its check. */
static bool save_output(const Machine *machine, const Job *job, const Answer *answer,
                        const char *path, Error *error) {
    const Timing *winner = (answer->winner == WINNER_GPU ? answer->gpu : answer->cpu)->timing;
    ProblemData problem_data;

    double seconds = 0, relative_error = 0;
    bool saved =
        problem_data_open(&problem_data, job, error) && problem_data_fill(&problem_data, error);
    if (saved) {
        Runner runner;
        Case what = case_of_key(machine, job->workload, &winner->key);
        saved = runner_open(&runner, machine, &problem_data, what, usual_chunking);
        runner_enter(&runner);
        saved = saved && runner_call(&runner, &seconds);
        runner_leave(&runner);
        saved = (saved && runner_verify(&runner, &relative_error)) ||
                FAIL(error, EXIT_FAILED, "--save-output: %s", runner.cause);
        runner_close(&runner);
    }
    const BeProblem *problem = &problem_data.instance.problem;
    size_t buffer = first_output(problem);
    BeDtype dtype = problem->buffer_dtypes[buffer];
    saved =
        saved && output_write(path, dtype,
                              problem_data.instance.host + problem_data.instance.offsets[buffer],
                              be_buffer_bytes(problem, buffer) / dtype_of(dtype)->bytes,
                              problem->result_columns, error);
    problem_data_close(&problem_data);
    return saved;
}

static bool prepare(Session *session, const SingleCase *asked, Question *question, Error *error) {
    const Request *request = asked->request;
    const Workload *workload = NULL;
    if (!choose_one_workload(&session->machine.registry, request, &workload, error))
        return false;
    Job job = sweeps_job(&session->sweeps, request, workload);
    if (!question_prepare(&job, request->sweep, question, error) ||
        (asked->save_output && !can_save(&job, asked->save_output, asked->output->out, error)))
        return false;
    session_print_input_size(&job, request->sweep != NULL);
    return true;
}

static bool measure(Run *run, const SingleCase *asked, Question *question, Error *error) {
    const Pilot *pilot = &question->pilot;
    question->saves = asked->save_output != NULL;
    question->has_parts = asked->measure_more != NULL;
    double min_s = question_run_pilot(run, question);
    /* A tiny budget is always overrun a little, which needs no message. */
    if (min_s > run->preset.budget_s && min_s > 0.5) {
        LongString words = {""};
        APPEND(
            words.text,
            "This will take about %s, more than the budget of %s: one call takes about %s, and "
            "making the data and checking the answer %s. Each side is measured once, and no more.",
            format_seconds(min_s).text,
            without_trailing_zeros(format_seconds(run->preset.budget_s)).text,
            format_seconds(pilot->call_s).text,
            format_seconds(pilot->setup_s + pilot->check_s).text);
        text_print_wrapped(stderr, "", words.text);
        current_callback_expect(pilot_min_s(pilot));
    }
    return question_run(run, question, error);
}

/* The answer is printed even if an estimate for it cannot be had. */
static bool present(const SingleCase *asked, const Answer *answer, Error *error) {
    const Request *request = asked->request;
    const OutputOptions *output = asked->output;
    if (asked->is_brief && output->format == FORMAT_TABLE) {
        print_answer_in_brief(our_stdout(), answer);
        return asked->print_more(asked->context, answer, error) &&
               estimate_missing_gpu(request, output, answer->analysis, answer, NULL, error);
    }
    AnswerLists lists = answer_lists_empty();
    if (asked->fill_lists)
        asked->fill_lists(asked->context, answer, &lists);
    bool in_json = output->format == FORMAT_JSON,
         has_estimate = !in_json || estimate_missing_gpu(request, output, answer->analysis, answer,
                                                         &lists.estimated, error);
    return print_answer(our_stdout(), answer, request->sweep != NULL, lists, output->format,
                        error) &&
           (output->format != FORMAT_TABLE || asked->print_more(asked->context, answer, error)) &&
           has_estimate &&
           (in_json ||
            estimate_missing_gpu(request, output, answer->analysis, answer, NULL, error));
}

/* Warns about the first `rows` only. The later ones are what-if cases, which have few rounds by
 * design. */
static void warn_of_case(const Analysis *analysis, size_t rows) {
    Analysis of_case = {.results = analysis->results};
    of_case.results.counts[TABLE_TIMINGS] = rows;
    if (analysis_build(&of_case, &(Error){0}))
        print_warnings(stderr, &of_case);
    curves_free(&of_case.curves);
}

bool single_case_run(const SingleCase *asked, Error *error) {
    Analysis analysis = {0};
    Session session;
    Question question;
    Answer answer;
    bool answered =
        session_open(&session, asked->request, &analysis.results, error) &&
        prepare(&session, asked, &question, error) &&
        session_start(&session, asked->request, PRESET_ONE_CASE, asked->output->out, error) &&
        measure(&session.run, asked, &question, error) && analysis_build(&analysis, error) &&
        (!asked->request->is_our_port ||
         check_no_wrong_answers(session.run.wrong_answers, error)) &&
        answer_find(&analysis, question.asked.job.workload, question.calls, &answer, error) &&
        (!asked->measure_more || session.run.wrong_answers > 0 ||
         asked->measure_more(asked->context, &session.machine, &question, &answer, error));
    if (answered && question.along.measured > 0 && answer.winner != WINNER_GPU)
        answer.work_grows_like_bytes = work_grows_like_bytes(
            &question.along.job, question.along.axis, question.along.measured);
    bool saved =
        !answered || !asked->save_output ||
        save_output(&session.machine, &question.asked.job, &answer, asked->save_output, error);

    session_close(&session);
    answered = answered && present(asked, &answer, error);
    fflush(our_stdout());

    if (answered)
        warn_of_case(&analysis, question.asked_rows);
    analysis_close(&analysis);
    return answered && saved && check_no_wrong_answers(session.run.wrong_answers, error);
}
