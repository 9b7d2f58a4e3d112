#include "parts.h"

#include "core/measure/situation.h"
#include "core/measure/trial.h"
#include "core/sandbox/current_callback.h"
#include "support/clock.h"

#include <math.h>

enum { MAX_CALLS = 15 };

typedef struct {
    const Machine *machine;
    FunctionStudy *study;
    ProblemData problem_data;
    Porting *porting;
    double each_s; /* allowed for each of the three measurements */

    bool lacks_memory;

    Device *gpu; /* to wait for after each loop, or NULL */
    double started_s, seconds[LOOP_MAX_LOOPS + 1][MAX_CALLS];
    size_t call;
} Parts;

/* Called before and after each loop. A GPU's error persists, so the wait after the call reports it.
 */
static void mark(void *context, size_t loop, bool ends) {
    Parts *parts = context;
    if (parts->gpu)
        parts->gpu->finish(parts->gpu, STREAM_COMPUTE);
    double now_s = clock_now_s();
    if (ends) {
        parts->seconds[loop][parts->call] += now_s - parts->started_s;
        parts->porting->parts[loop].runs += parts->call == 0 && !parts->gpu;
    }
    parts->started_s = now_s;
}

static bool time_calls(Parts *parts, Runner *runner) {
    size_t host = parts->porting->loop_count;
    double end_s = clock_now_s() + parts->each_s, excess = 0, call_s = 0;
    if (!runner_call(runner, &call_s))
        return false;
    parts->study->mark = mark;
    for (parts->call = 0;
         parts->call < MAX_CALLS && (parts->call == 0 || clock_now_s() + call_s < end_s);
         parts->call++) {
        if (!runner_passes(runner, sampler_time(situation_timed_call(runner), 1, &call_s),
                           STATUS_FAILED))
            return false;
        parts->seconds[host][parts->call] = call_s;
        for (size_t loop = 0; loop < host; loop++)
            parts->seconds[host][parts->call] -= parts->seconds[loop][parts->call];
    }
    parts->study->mark = NULL;
    return runner_verify(runner, &excess);
}

static bool time_each_loop(Parts *parts, const Result *best, Error *error) {
    const CaseKey *key = &best->timing->key;
    Case what = case_of_key(parts->machine, parts->problem_data.instance.workload, key);
    Runner runner;
    memset(parts->seconds, 0, sizeof parts->seconds);
    parts->gpu = key->side == BE_GPU ? parts->machine->gpu : NULL;
    parts->study->context = parts;
    bool timed = runner_open(&runner, parts->machine, &parts->problem_data, what, usual_chunking);
    runner_enter(&runner);
    timed = timed && time_calls(parts, &runner);
    runner_leave(&runner);
    parts->study->mark = NULL;
    for (size_t part = 0; part <= parts->porting->loop_count && timed; part++)
        parts->porting->parts[part].seconds[key->side] =
            fmax(0, median_interval(parts->seconds[part], parts->call).value);
    parts->lacks_memory = !timed && runner.status == STATUS_NO_MEMORY;
    timed = timed || FAIL(error, EXIT_FAILED, "timing each loop: %s", runner.cause);
    runner_close(&runner);
    return timed;
}

/* The serial variant is the file as it was written, and has no loops to tell apart. */
static const Result *best_with_loops(const Point *point) {
    return point_find(point, MODE_HOST, RUNG_TOP, 0);
}

static bool time_hottest_alone(Parts *parts, Error *error) {
    Porting *porting = parts->porting;
    FunctionStudy *study = parts->study;
    const BeProblem *problem = &parts->problem_data.instance.problem;
    double end_s = clock_now_s() + parts->each_s, *seconds = parts->seconds[porting->hottest];
    size_t runs = porting->parts[porting->hottest].runs;
    const char *failure = NULL;
    memset(parts->seconds, 0, sizeof parts->seconds);
    parts->gpu = parts->machine->gpu;
    study->mark = mark;
    for (parts->call = 0;
         parts->call < MAX_CALLS && !failure && (parts->call == 0 || clock_now_s() < end_s);
         parts->call++) {
        ENTER_CALLBACK(study, call_with_one_ported, "the hottest loop");
        failure = study->call_with_one_ported(problem, porting->hottest);
        current_callback_leave();
    }
    study->mark = NULL;
    porting->parts[porting->hottest].runs = runs;
    if (failure)
        return FAIL(error, EXIT_FAILED, "with only the hottest loop on the GPU: %s", failure);
    porting->has_alone = true;
    porting->alone_s = median_interval(seconds, parts->call);
    ENTER_CALLBACK(study, travel, "the hottest loop");
    porting->alone_travel = study->travel(problem, (long)porting->hottest);
    current_callback_leave();
    return true;
}

static void describe_parts(const FunctionStudy *study, const BeProblem *problem, Porting *porting) {
    porting->steps = study->steps(problem);
    for (size_t i = 0; i < porting->loop_count; i++)
        porting->parts[i].loop = study->loop(problem, i);
    ENTER_CALLBACK(study, travel, "all loops");
    porting->travel = study->travel(problem, ALL_LOOPS);
    current_callback_leave();
}

static bool check_for_work(const Porting *porting, Error *error) {
    const Part *idle = NULL;
    for (const Part *part = porting->parts; part < porting->parts + porting->loop_count; part++) {
        if (part->runs > 0 && !part->loop.obstacle)
            return true;
        idle = idle || part->loop.obstacle ? idle : part;
    }
    return FAIL(error, EXIT_USAGE,
                "%s: at this size and with this data the loop never runs, so there is nothing to "
                "port. A setup function or --set can give it other data",
                (idle ? idle : porting->parts)->loop.place);
}

static bool measure_all(Parts *parts, const Answer *answer, Error *error) {
    Porting *porting = parts->porting;
    const Result *resident = answer->point->best[MODE_RESIDENT];
    *porting = (Porting){parts->study->loop_count(), .steps = 0};
    for (size_t i = 0; i <= porting->loop_count; i++)
        porting->parts[i].seconds[BE_GPU] = NAN;
    if (!time_each_loop(parts, best_with_loops(answer->point), error))
        return false;
    describe_parts(parts->study, &parts->problem_data.instance.problem, porting);
    if (!check_for_work(porting, error))
        return false;
    for (size_t i = 0; i < porting->loop_count; i++)
        if (porting->parts[i].seconds[BE_CPU] > porting->parts[porting->hottest].seconds[BE_CPU])
            porting->hottest = i;
    if (!resident)
        return true;
    if (!time_each_loop(parts, resident, error))
        return false;
    return porting->loop_count == 1 || porting->parts[porting->hottest].loop.obstacle ||
           time_hottest_alone(parts, error);
}

bool parts_measure(const Machine *machine, const Job *job, FunctionStudy *study,
                   const Answer *answer, double allowed_s, Porting *porting, Error *error) {
    Parts parts = {machine, study, .porting = porting, .each_s = allowed_s / 4};
    if (!best_with_loops(answer->point))
        return true;
    bool measured = problem_data_open(&parts.problem_data, job, error) &&
                    problem_data_fill(&parts.problem_data, error) &&
                    measure_all(&parts, answer, error);
    problem_data_close(&parts.problem_data);
    if (!parts.lacks_memory)
        return measured;
    /* The answer for the whole file stands without its parts. */
    *porting = (Porting){0};
    *error = (Error){EXIT_DONE, ""};
    return true;
}
