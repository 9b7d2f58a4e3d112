#include "notes.h"

#include "io/dtype.h"
#include "support/macros.h"

#include <math.h>

#define SAY(...) APPEND(out->text, __VA_ARGS__)

static const Timing *asked(const Answer *answer) {
    return answer->cpu->timing;
}

static double work_a_byte(const Result *copied) {
    const Timing *timing = copied->timing;
    return timing->work / (timing->bytes_up + timing->bytes_down);
}

static void on_few_flops(const Answer *answer, const Point *point, LongString *out) {
    if (answer->headline == MODE_TUNED && counts_flops(asked(answer)) &&
        isfinite(work_a_byte(point->best[MODE_TUNED])) &&
        cause_of(&answer->analysis->model, point, MODE_TUNED) == CAUSE_COPIES)
        SAY(" It does only %s flops for each byte copied, at any size, which is too few to repay "
            "the copies.",
            without_trailing_zeros(format_figure(work_a_byte(point->best[MODE_TUNED]))).text);
}

static void on_no_crossing(const Answer *answer, const Point *last, LongString *out) {
    SAY("None up to %s = %s, where the speed-up is %s.", answer->curve->axis,
        format_size(last->position).text, format_ratio(last->speedup[answer->headline].value).text);
    if (answer->work_grows_like_bytes)
        on_few_flops(answer, last, out);
}

/* Once the data has outgrown the CPU's caches, more of the same changes nothing. */
static void on_one_size(const Answer *answer, LongString *out) {
    const double beyond_caches_bytes = 512 << 20;
    SAY("There was no time or memory to try another; see --budget and --sweep.");
    if (answer->work_grows_like_bytes &&
        winner_of(answer->point->speedup[answer->headline], 1) == WINNER_CPU &&
        asked(answer)->bytes_in + asked(answer)->bytes_out > beyond_caches_bytes)
        on_few_flops(answer, answer->point, out);
}

static void on_size(const Answer *answer, LongString *out) {
    const Curve *curve = answer->curve;
    const Point *last = curve_last(curve, answer->headline);
    Crossing crossing = answer->crossing;
    ShortString low = format_size(crossing.low), high = format_size(crossing.high);
    if (!last)
        SAY("%s", tuned_not_measured);
    else if (curve->point_count < 2)
        on_one_size(answer, out);
    else if (crossing.outcome == OUTCOME_CROSSES)
        SAY("The GPU wins from a break-even between %s = %s and %s%s.", curve->axis, low.text,
            high.text, crossing.is_tie ? ", where the sides stay level" : "");
    else if (crossing.outcome == OUTCOME_ALWAYS)
        SAY("The GPU wins all the way down to %s = %s.", curve->axis, low.text);
    else if (crossing.outcome == OUTCOME_NEVER)
        on_no_crossing(answer, last, out);
    else if (crossing.outcome == OUTCOME_UNCLEAR &&
             winner_of(last->speedup[answer->headline], 1) == WINNER_GPU)
        SAY("The GPU wins from %s = %s; down to %s it is too close to call.", curve->axis,
            high.text, low.text);
    else
        SAY("The lead is %s between %s = %s and %s; at %s the speed-up is %s.",
            crossing.outcome == OUTCOME_SEVERAL ? "taken and lost" : "too close to call",
            curve->axis, low.text, high.text, format_size(last->position).text,
            format_ratio(last->speedup[answer->headline].value).text);
    if (answer_is_wide(answer) && !crossing.is_tie && !answer->is_stored)
        SAY(" It ran out of time to narrow that; see --budget.");
}

static ShortString an_item(const Result *result) {
    return format_seconds(result->warm_s / (double)result->timing->key.size);
}

/* Many calls may be one job in chunks. */
static void on_chunks(const Answer *answer, LongString *out) {
    const Point *last = curve_last(answer->curve, MODE_TUNED);
    if (!(answer->calls > 1) || !last || !same(answer->curve->axis, "size") ||
        last->position <= answer->point->position || asked(answer)->traits & TRAIT_SIZE_IS_EDGE ||
        answer->gpu->timing->bytes_up == 0)
        return;
    SAY("An item now costs the GPU %s and the CPU %s. In chunks of %s it would cost %s and %s.",
        an_item(answer->gpu).text, an_item(answer->cpu).text, format_size(last->position).text,
        an_item(last->best[MODE_TUNED]).text, an_item(last->best[MODE_HOST]).text);
}

static void on_copies(const Answer *answer, LongString *out) {
    FOR_EACH_MODE (mode, MOVES_DATA)
        if (answer->point->best[mode] && !mode_has(mode, PAGES))
            SAY("%s %s %s", out->text[0] ? "," : "The speed-up is",
                format_ratio(answer->point->speedup[mode].value).text,
                mode == MODE_PAGEABLE ? "with plain copies" : modes[mode].name);
    if (out->text[0])
        SAY(".");
}

static void on_model(const Answer *answer, LongString *out) {
    const Point *kept = answer->with_model_kept;
    if (kept)
        SAY(asked(answer)->key.keep == KEEP_MODEL
                ? "With %s copied on every call, it is %s."
                : "With %s left on the GPU (--keep model), it is %s.",
            answer->workload->model_noun ? answer->workload->model_noun : "the model",
            format_speedup_at(kept, MODE_TUNED).text);
}

static void on_resident_data(const Answer *answer, LongString *out) {
    double calls = calls_to_repay_transfer(answer->point, answer->mode);
    if (!answer->point->best[MODE_RESIDENT] || answer->mode == MODE_RESIDENT)
        return;
    SAY("With all data on the GPU and nothing read back, it is %s",
        format_speedup(answer->point->speedup[MODE_RESIDENT]).text);
    if (isinf(calls))
        SAY(": the link is not to blame.");
    else if (calls > 1 && asked(answer)->key.keep != KEEP_ALL)
        SAY("; %s such calls repay one round trip.", format_calls(calls).text);
    else
        SAY(".");
}

static void on_queue(const Answer *answer, LongString *out) {
    const Result *queued = answer->point->best[MODE_QUEUED];
    if (queued)
        SAY("With one wait for many such calls, it is %s%s.",
            format_speedup(answer->point->speedup[MODE_QUEUED]).text,
            queued->timing->traits & TRAIT_HOST_NEEDS_RESULT ? ", but the host needs each result"
                                                             : "");
}

static void on_situations(const Answer *answer, LongString *out) {
    static const char *const settings[SITUATION_COUNT] = {[SITUATION_HOT] = "In a hot loop",
                                                          [SITUATION_COLD] = "On cold data",
                                                          [SITUATION_OCCASIONAL] =
                                                              "For an occasional call"};
    static const char *const turns[] = {
        [WINNER_CPU] = "the CPU wins", [WINNER_TIE] = "it is a tie", [WINNER_GPU] = "the GPU wins"};
    Winner here = winner_of(answer->point->speedup[answer->headline], 1);
    for (Situation other = 0; other < SITUATION_COUNT; other++) {
        const Point *point = answer->situations[other];
        if (other == asked(answer)->key.situation)
            continue;
        SAY("%s%s it ", out->text[0] ? " " : "", settings[other]);
        Winner there = point ? winner_of(point->speedup[answer->headline], 1) : WINNER_NONE;
        if (there == WINNER_NONE)
            SAY("was not measured.");
        else if (there == here || here == WINNER_NONE)
            SAY("is %s.", format_speedup(point->speedup[answer->headline]).text);
        else if (there == WINNER_TIE &&
                 point->speedup[answer->headline].high > 4 * point->speedup[answer->headline].low)
            SAY("was too uncertain to tell.");
        else
            SAY("is %s, which turns the verdict: %s (--situation %s).",
                format_speedup(point->speedup[answer->headline]).text, turns[there],
                situation_names[other]);
    }
}

static void on_calls(const Answer *answer, LongString *out) {
    double calls = calls_to_repay_start(&answer->analysis->model, answer->point, answer->mode);
    double staged_calls =
        calls_to_repay_start(&answer->analysis->model, answer->point, MODE_STAGED);
    double resident_calls = resident_calls_to_repay_all(&answer->analysis->model, answer->point);
    SAY("Start-up adds %s to the first call. ",
        format_seconds(start_cost_s(&answer->analysis->model, answer->point, answer->mode)).text);
    if (answer->gpu->timing->plan_s > 0 && answer->cpu->timing->plan_s > 0)
        SAY("Plans take %s on the GPU and %s on the CPU, whose start-up is %s in all. ",
            format_seconds(answer->gpu->timing->plan_s).text,
            format_seconds(answer->cpu->timing->plan_s).text,
            format_seconds(answer->cpu->timing->once_s).text);
    if (isfinite(calls))
        SAY("Calls that repay it%s: %s.",
            answer->mode == MODE_RESIDENT ? ", with the data kept there" : "",
            format_calls(calls).text);
    else if (answer->mode == MODE_RESIDENT)
        SAY("No number of calls repays it.");
    else if (isfinite(staged_calls))
        SAY("With plain copies no number of calls repays it. Staged ones take longer to set up, "
            "and %s calls repay that.",
            format_calls(staged_calls).text);
    else if (isfinite(resident_calls))
        SAY("No number of these calls repays it; with the data left on the GPU after one round "
            "trip, %s do.",
            format_calls(resident_calls).text);
    else
        SAY("%s", answer->winner == WINNER_NONE ? "With plain copies no number of calls repays it."
                                                : "No number of calls repays it.");
}

static void on_contrast(const Answer *answer, LongString *out) {
    const Workload *workload = answer->workload;
    const Point *other = answer->contrasted;
    const Result *resident = answer->point->best[MODE_RESIDENT];
    if (other && resident)
        SAY("In %s %s the CPU takes %s, against %s in this one, and the GPU's %s %s against %s. %s",
            workload->contrast.value, workload->contrast.option,
            format_seconds(other->best[MODE_HOST]->warm_s).text,
            format_seconds(answer->cpu->warm_s).text, workload->base.name,
            format_seconds(other->best[MODE_RESIDENT]->warm_s).text,
            format_seconds(resident->warm_s).text, workload->contrast.reason);
}

static void on_precision(const Answer *answer, LongString *out) {
    const MachineModel *model = &answer->analysis->model;
    double rate = ceiling_of(model, BE_GPU, "f64", 0, 0), best = peak_flops(model, BE_GPU, BE_F64);
    if (asked(answer)->key.dtype != BE_F64 || !counts_flops(asked(answer)) ||
        work_a_byte(answer->gpu) < 1 || !isfinite(rate) || answer->gpu->timing->bytes_up == 0)
        return;
    SAY("This GPU's f64 rate is %s", format_rate(rate, "FLOP").text);
    if (best > rate)
        SAY(" (%s on tensor cores)", format_rate(best, "FLOP").text);
    SAY(", beside %s in f32. The CPU's are %s and %s.",
        format_rate(peak_flops(model, BE_GPU, BE_F32), "FLOP").text,
        format_rate(peak_flops(model, BE_CPU, BE_F64), "FLOP").text,
        format_rate(peak_flops(model, BE_CPU, BE_F32), "FLOP").text);
}

static void on_tensor_cores(const Answer *answer, LongString *out) {
    const Result *resident = answer->point->best[MODE_RESIDENT];
    double work = asked(answer)->work;
    if (!dtype_is_reduced(asked(answer)->key.dtype) || !resident)
        return;
    SAY("With tensor cores for %s, the GPU reaches %s (%s) against the CPU's %s (%s).",
        dtype_of(asked(answer)->key.dtype)->name, format_rate(work / resident->warm_s, "OP").text,
        format_case(resident->timing).text, format_rate(work / answer->cpu->warm_s, "OP").text,
        format_case(asked(answer)).text);
    if (answer->gpu->warm_s > resident->warm_s && answer->gpu->timing->bytes_up > 0)
        SAY(" The copies bring it down to %s.", format_rate(work / answer->gpu->warm_s, "OP").text);
}

/* Most reports of a huge gain, or of none, compare tuned code on one side with plain code on the
 * other. */
static void on_rungs(const Answer *answer, LongString *out) {
    const Result *port = point_find(answer->point, MODE_PAGEABLE, RUNG_FIRST, 0);
    const Result *loop = point_find(answer->point, MODE_HOST, RUNG_FIRST, 1),
                 *library = point_find(answer->point, MODE_HOST, RUNG_LIBRARY, 0);
    if (!port || !(loop || library))
        return;
    SAY("A first port, the plain kernel with plain copies, is");
    if (loop)
        SAY(" %s as fast as the plain serial loop%s",
            format_ratio(result_ratio(loop, port).value).text, library ? "," : " and");
    if (library)
        SAY(" %s as fast as the BLAS, which NumPy calls, and",
            format_ratio(result_ratio(library, port).value).text);
    SAY(" %s as fast as the best CPU code.",
        format_ratio(result_ratio(answer->point->best[MODE_HOST], port).value).text);
}

static void on_steps(const Answer *answer, LongString *out) {
    const char *option = answer->workload->steps_option;
    double steps = option ? steps_to_repay_transfer(answer->point, answer->mode,
                                                    key_position(&asked(answer)->key, option))
                          : NAN;
    if (isfinite(steps))
        SAY("One trip of the data breaks even at %s %s between copies (worked out).",
            format_calls(steps).text, steps == 1 ? "step" : "steps");
    if (isinf(steps))
        SAY("A step is no quicker on the GPU, so no number of steps repays the copies.");
}

static void on_link(const Answer *answer, LongString *out) {
    const Timing *gpu = answer->gpu->timing;
    double bytes = gpu->bytes_up + gpu->bytes_down;
    if (answer->workload->suite == SUITE_PATTERNS && answer->cause == CAUSE_COPIES &&
        answer->winner == WINNER_CPU && !isnan(gpu->upload_s))
        SAY("The link moves this data at %s. The CPU gets through it at %s, from its own memory.",
            format_rate(bytes / (gpu->upload_s + gpu->download_s), "B").text,
            format_rate(bytes / answer->cpu->warm_s, "B").text);
}

static void on_linpack(const Answer *answer, LongString *out) {
    if (asked(answer)->traits & TRAIT_LINPACK && answer->point->best[MODE_RESIDENT])
        SAY("%s", linpack_sentence(&answer->analysis->model, answer->point).text);
}

static void on_notable_variant(const Answer *answer, LongString *out) {
    const Point *point = answer->point;
    const char *variant = answer->workload->notable_variant.variant;
    for (const Result *notable_variant = point->results;
         variant && notable_variant < point->results + point->result_count; notable_variant++)
        if (notable_variant->timing->key.mode == MODE_RESIDENT &&
            same(notable_variant->timing->key.variant, variant))
            SAY("%s, the GPU takes %s on data that is there, against %s at its best.",
                answer->workload->notable_variant.words,
                format_seconds(notable_variant->warm_s).text,
                format_seconds(point->best[MODE_RESIDENT]->warm_s).text);
}

static void on_caveat(const Answer *answer, LongString *out) {
    if (answer->workload->caveat.text)
        SAY("%s", answer->workload->caveat.text);
}

size_t answer_notes(const Answer *answer, AnswerNote notes[MAX_ANSWER_NOTES]) {
    const Workload *workload = answer->workload;
    const struct {
        const char *topic;
        bool is_change;
        int weight;
        void (*say)(const Answer *, LongString *);
    } topics[] = {{answer->curve->axis, true, 9, on_size},
                  {"chunks", true, 7, on_chunks},
                  {"copies", true, 2, on_copies},
                  {"model", true, 6, on_model},
                  {"situation", true, 3, on_situations},
                  {"resident", true, 8, on_resident_data},
                  {"queued", true, 1, on_queue},
                  {"steps", true, 7, on_steps},
                  {"calls", true, 8, on_calls},
                  {"link", false, 5, on_link},
                  {"peak", false, 6, on_linpack},
                  {answer->workload->notable_variant.variant, false, 6, on_notable_variant},
                  {workload->contrast.option, false, 6, on_contrast},
                  {"f64", false, 5, on_precision},
                  {"precision", false, 6, on_tensor_cores},
                  {"ladder", false, 4, on_rungs},
                  {workload->caveat.topic, false, 6, on_caveat}};
    _Static_assert(COUNT_OF(topics) <= MAX_ANSWER_NOTES, "there is room for every remark");
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(topics) && answer->gpu; i++) {
        notes[count] = (AnswerNote){topics[i].topic, topics[i].is_change, topics[i].weight, {""}};
        topics[i].say(answer, &notes[count].sentence);
        count += notes[count].sentence.text[0] != '\0';
    }
    return count;
}
