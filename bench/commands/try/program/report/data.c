#include "data.h"

#include "first_step.h"
#include "report/escape.h"
#include "report/table.h"
#include "support/macros.h"

#include <math.h>

/* An object that is being written: as JSON, or into a table's one row. */
typedef struct {
    FILE *json;
    Table *table;
    size_t count;
} Object;

static void put_key(Object *object, const char *key) {
    fprintf(object->json, "%s\"%s\": ", object->count++ ? ", " : "{", key);
}

static void put_text(Object *object, const char *key, const char *text) {
    if (object->table) {
        table_put_text(object->table, key, text);
        return;
    }
    put_key(object, key);
    json_print_text(object->json, text);
}

static void put_number(Object *object, const char *key, double number) {
    if (object->table) {
        table_put_number(object->table, key, number);
        return;
    }
    put_key(object, key);
    json_print_number(object->json, number);
}

static void put_truth(Object *object, const char *key, bool truth) {
    const char *word = truth ? "true" : "false";
    if (object->table) {
        table_put_text(object->table, key, word);
        return;
    }
    put_key(object, key);
    fputs(word, object->json);
}

/* Each of a list's objects is started by `list_add`, and ended by the next or by `list_close`. */
static Object list_open(Object *object, const char *key) {
    put_key(object, key);
    fputc('[', object->json);
    return (Object){.json = object->json};
}

static void list_add(Object *item) {
    fputs(item->count ? "},\n" : "\n", item->json);
    item->count = 0;
}

static void list_close(const Object *item) {
    fputs(item->count ? "}]" : "]", item->json);
}

/* The GPU's output; or with no GPU, that of the build that would run on one. */
static void put_same_output(Object *object, const Findings *findings) {
    const RunRecord *run = !findings_have_gpu(findings) ? findings->profile
                           : findings->best_gpu         ? findings->best_gpu
                                                        : findings->obstacle_run;
    if (run && (run->fate == FATE_RIGHT || run->fate == FATE_DIFFERS))
        put_truth(object, "same_output", run->fate == FATE_RIGHT);
    else
        put_number(object, "same_output", NAN);
}

static const char *cause_of(const ProgramAnswer *answer) {
    static const char *const obstacles[] = {[OBSTACLE_BUILD_FAILS] = "llvm-build-fails",
                                            [OBSTACLE_NO_LOOPS] = "no-openmp",
                                            [OBSTACLE_CHECK_FAILS] = "check-fails",
                                            [OBSTACLE_NO_LOOP_PORTED] = "no-loop-on-gpu",
                                            [OBSTACLE_RUN_FAILS] = "gpu-run-fails",
                                            [OBSTACLE_OUTPUT_DIFFERS] = "output-differs",
                                            [OBSTACLE_TOO_SLOW] = "too-slow"};
    static const char *const costs[] = {[COST_START] = "start-up",
                                        [COST_HOST_CODE] = "host-code",
                                        [COST_MOVING] = "moving-data",
                                        [COST_KERNELS] = "kernels",
                                        [COST_LOOPS_ON_CPU] = "loops-on-cpu"};
    const Findings *findings = answer->findings;
    return findings->obstacle != OBSTACLE_NONE        ? obstacles[findings->obstacle]
           : !findings_have_gpu(findings)             ? "no-gpu"
           : answer->judgement.is_gain_unexplained    ? "noise"
           : answer->judgement.more_threads_might_win ? "few-threads"
                                                      : costs[answer->judgement.limit];
}

static void put_summary(Object *object, const ProgramAnswer *answer) {
    static const char *const verdicts[] = {[VERDICT_NO_GPU] = "no-gpu",
                                           [VERDICT_UNKNOWN] = "unknown",
                                           [VERDICT_CPU] = "cpu",
                                           [VERDICT_TIE] = "tie",
                                           [VERDICT_GPU] = "gpu"};
    const Findings *findings = answer->findings;
    const Judgement *judgement = &answer->judgement;
    put_text(object, "program", findings->name.text);
    put_text(object, "verdict", verdicts[judgement->verdict]);
    put_text(object, "cause", cause_of(answer));
    put_number(object, "cpu_s", findings->as_built->wall_s);
    put_number(object, "tuned_cpu_s", findings->best_cpu->wall_s);
    put_number(object, "gpu_s", judgement->gpu_s);
    put_number(object, "start_s", judgement->costs[COST_START]);
    put_number(object, "speedup", judgement->speedup);
    put_number(object, "least_gpu_s", judgement->least_gpu_s);
    put_same_output(object, findings);
    put_number(object, "moving_s", judgement->costs[COST_MOVING]);
    put_number(object, "kernels_s", judgement->costs[COST_KERNELS]);
    put_number(object, "host_cpu_s", findings->host_cpu_s);
    put_number(object, "host_gpu_s", judgement->costs[COST_HOST_CODE] + judgement->host_moving_s);
    put_number(object, "threads", run_threads(findings, findings->as_built));
    put_number(object, "tolerance", findings->tolerance);
    put_text(object, "built_with", cpu_run_words(findings, findings->as_built).text);
    put_text(object, "tuned_with", cpu_run_words(findings, findings->best_cpu).text);
    put_text(object, "gpu", findings_have_gpu(findings) ? findings->ceilings.name.text : "");
    put_text(object, "estimated_for", findings_have_gpu(findings) ? "" : gpu_words(findings).text);
    put_text(object, "no_gpu", findings->no_gpu.text);
    put_text(object, "answer", answer_sentence(answer).text);
    put_text(object, "first_step", first_step_sentence(answer).text);
    put_number(object, "measuring_s", findings->measuring_s);
}

static void put_ceilings(Object *object, const GpuCeilings *ceilings) {
    Object item = {.json = object->json};
    put_key(object, "ceilings");
    put_number(&item, "start_s", ceilings->start_s);
    put_number(&item, "launch_s", ceilings->launch_s);
    put_number(&item, "f32_flops", ceilings->f32_flops);
    put_number(&item, "f64_flops", ceilings->f64_flops);
    put_number(&item, "bytes_a_second", ceilings->bytes_a_second);
    fputc('}', object->json);
}

static void put_samples(Object *object, const Findings *findings, const ProgramLoop *loop) {
    Object item = list_open(object, "samples");
    for (int i = 0; i < MAX_LOOP_SAMPLES; i++) {
        const LoopSample *sample = &loop->facts.samples[i];
        if (!sample->is_counted && !sample->is_checked)
            continue;
        list_add(&item);
        put_number(&item, "run", ldexp(1, i));
        put_number(&item, "cpu_s", findings->profile->fate == FATE_RIGHT ? sample->cpu_s : NAN);
        put_number(&item, "gpu_s", sample->is_checked ? sample->gpu_s : NAN);
        put_number(&item, "compared", sample->is_checked ? sample->elements : NAN);
        put_number(&item, "iterations", sample->iterations);
        put_number(&item, "f32_flops", sample->flops_f32);
        put_number(&item, "f64_flops", sample->flops_f64);
        put_number(&item, "bytes", sample->bytes);
    }
    list_close(&item);
}

/* The most GPU threads that share one iteration of an OpenMP loop. */
static double threads_each(const LaunchLimits *limits) {
    uint64_t most = 1;
    for (size_t i = 0; i < COUNT_OF(limits->gangs); i++) {
        uint64_t threads = (uint64_t)limits->gangs[i][0] * limits->gangs[i][1];
        most = threads > most ? threads : most;
    }
    return (double)most;
}

static void put_loop(Object *item, const Findings *findings, const ProgramLoop *loop) {
    static const char *const outcomes[] = {"fine",  "unportable", "wrong",
                                           "races", "faulted",    "hung"};
    const LoopFindings *facts = &loop->facts;
    put_text(item, "loop", facts->place);
    put_text(item, "function", facts->function);
    put_number(item, "runs", (double)facts->runs);
    put_number(item, "share", loop_share(findings, loop));
    put_number(item, "cpu_s", loop->cpu_s);
    put_number(item, "gpu_s", loop->gpu_s);
    put_number(item, "speedup", loop->cpu_s / loop->gpu_s);
    put_truth(item, "portable", facts->outcome == LOOP_FINE);
    LongString reason = loop_reason(findings, loop);
    put_text(item, "reason", reason.text[0] || !loop_races(loop) ? reason.text : facts->mistake);
    put_number(item, "iterations", loop->iterations);
    put_number(item, "flops", loop->flops_f32 + loop->flops_f64);
    put_number(item, "bytes", loop->bytes);
    put_text(item, "parallel", facts->indices);
    put_text(item, "outcome", outcomes[loop_races(loop) ? LOOP_RACES : facts->outcome]);
    put_truth(item, "on_gpu", loop->is_on_gpu);
    put_number(item, "least_gpu_s", loop_least_gpu_s(findings, loop));
    put_number(item, "resident_s", loop->resident_s);
    put_number(item, "moving_s", loop_moving_s(loop));
    put_number(item, "prefetch_s", isnan(loop->gpu_s) ? NAN : loop->prefetch_s);
    put_truth(item, "uses_thread_number", facts->uses_thread_number);
    put_number(item, "max_threads",
               facts->limits.max_threads ? (double)facts->limits.max_threads : NAN);
    put_number(item, "threads_each", threads_each(&facts->limits));
    put_number(item, "private_bytes", (double)facts->limits.private_bytes);
    put_samples(item, findings, loop);
}

static void put_function(Object *item, const HostFunction *function) {
    put_text(item, "function", function->name.text);
    put_text(item, "line", function->line.text);
    put_number(item, "cpu_s", function->cpu_s);
    put_number(item, "gpu_s", function->gpu_s);
    put_number(item, "page_faults", function->page_faults);
}

static void put_run(Object *item, const RunRecord *run) {
    static const char *const kinds[] = {"as-built", "best-flags", "llvm-on-cpu",
                                        "counted",  "checked",    "on-gpu"};
    static const char *const fates[] = {"finished",    "right",  "differs",
                                        "loop-failed", "failed", "timed-out"};
    put_text(item, "kind", kinds[run->kind]);
    put_text(item, "fate", fates[run->fate]);
    put_number(item, "elapsed_s", run->wall_s);
    put_number(item, "start_s", run->start_s);
    put_number(item, "loops_s", run->loops_s);
    put_number(item, "limit_s", run->limit_s > 0 ? run->limit_s : NAN);
    put_number(item, "threads", run->threads);
    put_truth(item, "bound_threads", run->binds_threads);
    put_truth(item, "wide_teams", run->has_wide_teams);
    put_number(item, "loops_on_gpu", (double)run->loops_on_gpu);
    put_number(item, "numbers_compared", (double)run->output.compared);
    put_number(item, "numbers_left_out", (double)run->output.varying);
    put_text(item, "trouble", run->trouble.text);
    put_text(item, "difference", run->output.difference.text);
}

void program_print_json(FILE *out, const ProgramAnswer *answer) {
    const Findings *findings = answer->findings;
    Object object = {.json = out};
    put_summary(&object, answer);
    put_ceilings(&object, &findings->ceilings);
    Object item = list_open(&object, "loops");
    for (EACH_LOOP(loop, findings)) {
        list_add(&item);
        put_loop(&item, findings, loop);
    }
    list_close(&item);
    item = list_open(&object, "host_code");
    for (size_t i = 0; i < findings->function_count; i++) {
        list_add(&item);
        put_function(&item, &findings->functions[i]);
    }
    list_close(&item);
    item = list_open(&object, "runs");
    for (size_t i = 0; i < findings->run_count; i++) {
        list_add(&item);
        put_run(&item, &findings->runs[i]);
    }
    list_close(&item);
    fputs("}\n", out);
}

bool program_print_csv(FILE *out, const ProgramAnswer *answer, Error *error) {
    Table table = {.single = true};
    put_summary(&(Object){.table = &table}, answer);
    return table_finish(&table, out, FORMAT_CSV, error);
}
