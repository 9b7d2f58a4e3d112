#include "answer.h"

#include "core/analysis/curves/interpolation.h"
#include "core/analysis/curves/tuned.h"
#include "core/analysis/model/hand_tuned.h"

#include <math.h>

/* Staging is often faster once warm, but its slots take long to set up, so over few calls plain
 * copies may win. Tuned copies that were interpolated belong to neither mode. */
static Mode mode_over_calls(const Point *point, double calls) {
    const Result *plain = point->best[MODE_PAGEABLE], *staged = point->best[MODE_STAGED],
                 *tuned = point->best[MODE_TUNED];
    if (!tuned)
        return plain || !point->best[MODE_RESIDENT] ? MODE_PAGEABLE : MODE_RESIDENT;
    if (calls > 0 && plain && staged)
        return tuned_choice(exp(result_over_calls(plain, calls).log_mean),
                            exp(result_over_calls(staged, calls).log_mean));
    return tuned == point->best[tuned->timing->key.mode] ? tuned->timing->key.mode : MODE_TUNED;
}

/* If tuned copies were not measured, there is a verdict only if the GPU wins with plain copies, or
 * loses even with no copies at all. */
static bool has_verdict(const Answer *answer, LogMean cpu) {
    const Result *kept = answer->point->best[MODE_RESIDENT];
    if (answer->point->best[answer->headline] ||
        (answer->winner == WINNER_GPU && answer->mode == MODE_PAGEABLE))
        return true;
    return kept &&
           winner_of(log_mean_interval(log_mean_ratio(cpu, result_over_calls(kept, answer->calls))),
                     1) == WINNER_CPU;
}

static void fill_verdict(Answer *answer) {
    LogMean cpu = result_over_calls(answer->cpu, answer->calls);
    answer->cpu_s = log_mean_interval(cpu);
    answer->gpu_s = answer->speedup = (Interval){NAN, NAN, NAN};
    answer->least_gpu_s = 0;
    answer->cause = cause_of(&answer->analysis->model, answer->point, answer->mode);
    if (!answer->gpu)
        return;
    LogMean gpu = result_over_calls(answer->gpu, answer->calls);
    answer->gpu_s = log_mean_interval(gpu);
    answer->speedup = log_mean_interval(log_mean_ratio(cpu, gpu));
    answer->winner = winner_of(answer->speedup, 1);
    if (!has_verdict(answer, cpu)) {
        answer->winner = WINNER_NONE;
        answer->cause = CAUSE_UNKNOWN;
        return;
    }
    /* Start-up is the cause if it changes the verdict, or if it is most of a program's only
     * call. */
    bool wins_warm = winner_of(answer->point->speedup[answer->headline], 1) == WINNER_GPU ||
                     winner_of(answer->point->speedup[answer->mode], 1) == WINNER_GPU;
    bool mostly_start = answer->gpu_s.value > 2 * answer->gpu->warm_s;
    if ((wins_warm && answer->winner != WINNER_GPU) || (answer->calls == 1 && mostly_start))
        answer->cause = CAUSE_START_UP;
    if (answer->winner != WINNER_GPU)
        answer->least_gpu_s = hand_tuned_winning_s(answer->point, answer->least_resident_s,
                                                   answer->cpu_s.value, answer->gpu_s.value);
    if (answer->least_gpu_s > 0)
        answer->winner = WINNER_NONE;
}

static void append_once(Error *error, const char *reason) {
    if (!strstr(error->message, reason))
        APPEND(error->message, ". %s", reason);
}

static void append_failed_check(Error *error, const Timing *wrong) {
    LongString reason = {""};
    APPEND(reason.text, "%s failed the check of its answer: ", wrong->key.variant);
    if (strstr(error->message, reason.text)) /* with another thread count */
        return;
    if (isfinite(wrong->error) && wrong->error > 1)
        APPEND(reason.text, "its error is %.3g times what is allowed", wrong->error);
    else
        APPEND(reason.text, "%s", wrong->note);
    append_once(error, reason.text);
}

/* Names the variants that ran and were wrong. Only if there are none does it say why the others did
 * not run, since a missing library is otherwise not the cause. */
static bool fail_without_cpu(const Analysis *analysis, Error *error) {
    const Timing *timings = analysis->results.rows[TABLE_TIMINGS];
    size_t count = analysis->results.counts[TABLE_TIMINGS];
    bool any_wrong = false;
    error_set(error, EXIT_FAILED, "no CPU variant gave a valid answer");
    for (size_t i = 0; i < count; i++) {
        if (timings[i].key.side == BE_CPU && timings[i].status == STATUS_WRONG) {
            append_failed_check(error, &timings[i]);
            any_wrong = true;
        }
    }
    for (size_t i = 0; i < count && !any_wrong; i++)
        if (timings[i].key.side == BE_CPU && timings[i].status != STATUS_OK)
            append_once(error, timings[i].note);
    return false;
}

Answer answer_at(const Analysis *analysis, const Workload *workload, const Curve *curve,
                 const Point *point, const Result *cpu, double calls) {
    Mode mode = mode_over_calls(point, calls);
    Answer answer = {.analysis = analysis,
                     .workload = workload,
                     .point = point,
                     .curve = curve,
                     .headline = MODE_TUNED,
                     .mode = mode,
                     .cpu = cpu,
                     .gpu = point->best[mode],
                     .calls = calls,
                     .crossing = curve->crossings[MODE_TUNED],
                     .least_resident_s =
                         hand_tuned_resident_s(&analysis->results, &analysis->model, point)};
    fill_verdict(&answer);
    return answer;
}

void answer_judge_kept(Answer *answer) {
    answer->headline = answer->mode = MODE_RESIDENT;
    answer->gpu = answer->point->best[MODE_RESIDENT];
    answer->crossing = answer->curve->crossings[MODE_RESIDENT];
    fill_verdict(answer);
}

void answer_judge_with_bound(Answer *answer, double least_resident_s) {
    answer->least_resident_s = least_resident_s;
    fill_verdict(answer);
}

bool answer_find(const Analysis *analysis, const Workload *workload, double calls, Answer *answer,
                 Error *error) {
    const Timing *first = analysis->results.rows[TABLE_TIMINGS];
    const Curve *own = analysis->curves.curves;
    const Point *point =
        analysis->curves.curve_count ? curve_at(own, key_position(&first->key, own->axis)) : NULL;
    if (!point || !point->best[MODE_HOST])
        return fail_without_cpu(analysis, error);
    *answer =
        answer_at(analysis, workload, own, point, cpu_chosen(point, (CpuChoice){0, calls}), calls);
    const char *option = workload->contrast.option;
    FOR_EACH_CURVE (curve, analysis) {
        if (curve->key.situation != own->key.situation)
            answer->situations[curve->key.situation] = curve_last(curve, MODE_PAGEABLE);
        else if (curve->key.keep != own->key.keep)
            answer->with_model_kept = curve_last(curve, MODE_PAGEABLE);
        else if (option &&
                 !same(key_option(&curve->key, option).text, key_option(&own->key, option).text))
            answer->contrasted = curve_last(curve, MODE_RESIDENT);
        else if (curve->point_count > 0)
            answer->curve = curve;
    }
    answer->crossing = answer->curve->crossings[MODE_TUNED];
    return true;
}
