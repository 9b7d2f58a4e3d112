#include "parts.h"

#include "core/measure/situation.h"
#include "core/measure/trial.h"
#include "support/clock.h"

#include <math.h>

enum { MAX_CALLS = 15, MAX_ROUNDS_ALONE = 6 };

typedef struct {
    const Machine *machine;
    LoopStudy *study;
    ProblemData problem_data;
    Porting *porting;
    double each_s; /* allowed for each of the three measurements */

    bool lacks_memory;

    Device *gpu; /* to wait for after each loop, or NULL */
    double started_s, seconds[LOOP_MAX_LOOPS + 1][MAX_CALLS];
    size_t call;
} Parts;

/* A fault on the GPU stays, so the call's own wait reports it. */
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
            median_interval(parts->seconds[part], parts->call).value;
    parts->lacks_memory = !timed && runner.status == STATUS_NO_MEMORY;
    timed = timed || FAIL(error, EXIT_FAILED, "timing each loop: %s", runner.cause);
    runner_close(&runner);
    return timed;
}

/* The serial variant is the file as it was written, and has no loops to tell apart. */
static const Result *best_with_loops(const Point *point) {
    return point_find(point, MODE_HOST, RUNG_TOP, 0);
}

static bool time_hottest_alone(Parts *parts, const Answer *answer, Error *error) {
    Porting *porting = parts->porting;
    LoopStudy *study = parts->study;
    Device *gpu = parts->machine->gpu;
    const Instance *instance = &parts->problem_data.instance;
    Case what = case_of_key(parts->machine, instance->workload,
                            &best_with_loops(answer->point)->timing->key);
    if (gpu->allocate(gpu, MEMORY_DEVICE, study->all_bytes(&instance->problem), &study->block))
        return true;
    study->gpu_variant = answer->point->best[MODE_RESIDENT]->timing->key.variant;
    study->ported = porting->hottest;
    study->stream = gpu->streams[STREAM_COMPUTE];
    Interval rounds[MAX_ROUNDS_ALONE];
    size_t count = 0;
    Timing timing = {.status = STATUS_OK};
    for (double end_s = clock_now_s() + parts->each_s; count < MAX_ROUNDS_ALONE &&
                                                       timing.status == STATUS_OK &&
                                                       (count == 0 || clock_now_s() < end_s);) {
        Trial trial = {preset_of(PRESET_ONE_CASE, true).later_trial, false, end_s - clock_now_s(),
                       INFINITY};
        timing = measure_trial(parts->machine, &parts->problem_data, what, trial);
        rounds[count++] = (Interval){timing.median_s, timing.low_s, timing.high_s};
    }
    study->gpu_variant = NULL;
    gpu->release(gpu, MEMORY_DEVICE, study->block);
    if (timing.status == STATUS_NO_MEMORY)
        return true;
    if (timing.status != STATUS_OK)
        return FAIL(error, EXIT_FAILED, "with only the hottest loop on the GPU: %s", timing.note);
    porting->has_alone = true;
    porting->alone = log_mean_from_rounds(rounds, count);
    porting->alone_bytes_up = study->bytes_up;
    porting->alone_bytes_down = study->bytes_down;
    return true;
}

static void name_parts(const LoopStudy *study, const BeProblem *problem, Porting *porting) {
    *porting = (Porting){study->program->loop_count, .steps = study->steps(problem)};
    for (size_t i = 0; i <= porting->loop_count; i++)
        porting->parts[i].seconds[BE_GPU] = NAN;
    for (size_t i = 0; i < porting->loop_count; i++) {
        const LoopInfo *loop = &study->program->loops[i];
        Part *part = &porting->parts[i];
        part->place = short_string("%s", loop->place);
        part->function = short_string("%s", loop->function);
        for (unsigned d = 0; d < loop->depth; d++)
            if (study->parallel(problem, i) >> d & 1)
                APPEND(part->parallel.text, "%s%s", d ? ", " : "", loop->indices[d]);
    }
}

static bool measure_all(Parts *parts, const Answer *answer, Error *error) {
    Porting *porting = parts->porting;
    const Result *resident = answer->point->best[MODE_RESIDENT];
    name_parts(parts->study, &parts->problem_data.instance.problem, porting);
    if (!time_each_loop(parts, best_with_loops(answer->point), error))
        return false;
    for (size_t i = 0; i < porting->loop_count; i++)
        if (porting->parts[i].seconds[BE_CPU] > porting->parts[porting->hottest].seconds[BE_CPU])
            porting->hottest = i;
    if (!resident || !time_each_loop(parts, resident, error))
        return !resident;
    porting->bytes_up = parts->study->bytes_up;
    porting->bytes_down = parts->study->bytes_down;
    if (parts->study->costliest_place && porting->bytes_down > 0) {
        porting->fetcher = short_string("%s", parts->study->costliest_place);
        porting->fetched = short_string("%s", parts->study->costliest_array);
    }
    return porting->loop_count == 1 || time_hottest_alone(parts, answer, error);
}

bool parts_measure(const Machine *machine, const Job *job, LoopStudy *study, const Answer *answer,
                   double allowed_s, Porting *porting, Error *error) {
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
