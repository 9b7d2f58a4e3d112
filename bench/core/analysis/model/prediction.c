#include "prediction.h"

#include <math.h>

/* The slow end's margin on start-up: allocations and first launches add to the context's time. */
static const double slow_start = 1.5;

Interval speedup_of(double cpu_s, Interval gpu_s) {
    return (Interval){cpu_s / gpu_s.value, cpu_s / gpu_s.high, cpu_s / gpu_s.low};
}

double program_gain(const PredictionInput *input, double speedup) {
    double share = input->share > 0 ? input->share : 1;
    return 1 / (1 - share + share / speedup);
}

static double bytes_of(Loop loop) {
    return fmax(0, loop.bytes_in) + fmax(0, loop.bytes_out);
}

/* What does not fit the GPU crosses the link again in each pass. */
static ModelledTimes warm_times(const MachineModel *model, Loop loop) {
    if (!(bytes_of(loop) > model->gpu_memory_bytes))
        return performance_model_loop(model, loop);
    loop.bytes_in *= fmax(1, loop.passes);
    loop.bytes_out *= fmax(1, loop.passes);
    loop.passes = 1;
    ModelledTimes modelled = performance_model_loop(model, loop);
    modelled.call_s[MODE_RESIDENT] = (Interval){NAN, NAN, NAN};
    return modelled;
}

/* Data that stays on the GPU still makes the trip once. */
static void share_one_off_costs(Prediction *prediction) {
    const Loop *loop = &prediction->input.loop;
    const Interval *warm_s = prediction->modelled.call_s;
    double calls = prediction->input.calls;
    double once_s = prediction->start_s + copies_s(&prediction->machine->model, MODE_PAGEABLE,
                                                   loop->kept_in, loop->kept_out);
    FOR_EACH_SLOT (mode, ON_GPU) {
        Interval own = warm_s[mode];
        Interval first = mode_has(mode, MOVES_DATA) ? own : warm_s[prediction->modelled.copies];
        prediction->gpu_s[mode] = (Interval){
            own.value + cost_per_call_s(once_s + first.value - own.value, calls),
            own.low + cost_per_call_s(prediction->start_s + first.low - own.low, calls),
            own.high + cost_per_call_s(slow_start * once_s + first.high - own.high, calls)};
    }
}

Winner certain_winner(Interval speedup) {
    if (speedup.high < 1)
        return WINNER_CPU;
    return likely_winner(speedup.low) == WINNER_GPU ? WINNER_GPU : WINNER_NONE;
}

static double middle_or_low(Interval range) {
    return isnan(range.value) ? range.low : range.value;
}

/* One-off costs are not to blame if warm calls lose too. */
static Cause cause_over_calls(const Prediction *prediction) {
    Interval warm = prediction->modelled.call_s[prediction->mode];
    Winner warm_winner = certain_winner(speedup_of(prediction->input.loop.cpu_s, warm));
    double once_s = middle_or_low(prediction->gpu_s[prediction->mode]) - middle_or_low(warm);
    if (warm_winner != WINNER_CPU &&
        (warm_winner != prediction->winner || once_s > middle_or_low(warm)))
        return 2 * prediction->start_s / prediction->input.calls >= once_s ? CAUSE_START_UP
                                                                           : CAUSE_COPIES;
    return prediction->mode == MODE_RESIDENT ? prediction->modelled.resident_cause
                                             : prediction->modelled.cause;
}

static FindOut first_to_find_out(const Prediction *prediction) {
    const Loop *loop = &prediction->input.loop;
    if (prediction->winner != WINNER_NONE ||
        likely_winner(prediction->program_speedup.high) != WINNER_GPU)
        return FIND_NOTHING;
    if (!loop_has_bytes(*loop))
        return FIND_BYTES;
    if (isnan(loop->items + loop->launches))
        return isnan(loop->items) ? FIND_ITEMS : FIND_LAUNCHES;
    return FIND_BY_MEASURING;
}

Prediction prediction_of(const Analysis *machine, const PredictionInput *input) {
    Prediction prediction = {.machine = machine,
                             .input = *input,
                             .modelled = warm_times(&machine->model, input->loop),
                             .start_s = fmax(0, machine->model.context_s)};
    share_one_off_costs(&prediction);
    bool is_kept = input->keeps && !isnan(prediction.gpu_s[MODE_RESIDENT].low);
    prediction.mode = is_kept ? MODE_RESIDENT : prediction.modelled.copies;
    Interval speedup = speedup_of(input->loop.cpu_s, prediction.gpu_s[prediction.mode]);
    prediction.speedup = speedup;
    prediction.program_speedup =
        (Interval){program_gain(input, speedup.value), program_gain(input, speedup.low),
                   program_gain(input, speedup.high)};
    prediction.winner = certain_winner(speedup);
    prediction.cause = cause_over_calls(&prediction);
    prediction.find_out = first_to_find_out(&prediction);
    return prediction;
}

static Winner winner_with(const Prediction *prediction, Loop loop) {
    PredictionInput changed = prediction->input;
    changed.loop = loop;
    return prediction_of(prediction->machine, &changed).winner;
}

double growth_that_wins(const Prediction *prediction, Growing part) {
    Winner wanted = isnan(prediction->speedup.low) ? WINNER_NONE : WINNER_GPU;
    for (int power = 1; power <= 20; power++) {
        double factor = exp2(power);
        Loop loop = prediction->input.loop;
        loop.bytes_in *= part == GROWING_ALL ? factor : 1;
        loop.bytes_out *= part == GROWING_ALL ? factor : 1;
        loop.items *= part != GROWING_WORK ? factor : 1;
        loop.cpu_s *= part != GROWING_ITEMS ? factor : 1;
        loop.host_s *= part != GROWING_ITEMS ? factor : 1;
        loop.flops *= part != GROWING_ITEMS ? factor : 1;
        if (winner_with(prediction, loop) == wanted)
            return factor;
    }
    return 0;
}

enum { STEPS_A_DOUBLING = 4, SEARCH_STEPS = 60 * STEPS_A_DOUBLING };

static double amount_at(int step) {
    return floor(exp2((double)step / STEPS_A_DOUBLING));
}

/* The largest amount with which the ceilings still win. `amount` is a field of `loop`, and so is
 * `also`. */
static double max_amount_to_win(const Prediction *prediction, Loop *loop, double *amount,
                                double *also) {
    double most = 0;
    for (int step = 0; step <= SEARCH_STEPS; step++) {
        *amount = *also = amount_at(step);
        if (winner_with(prediction, *loop) == WINNER_CPU)
            break;
        most = *amount;
    }
    return most;
}

double max_bytes_to_win(const Prediction *prediction) {
    Loop loop = prediction->input.loop;
    return 2 * max_amount_to_win(prediction, &loop, &loop.bytes_in, &loop.bytes_out);
}

double max_launches_to_win(const Prediction *prediction) {
    Loop loop = prediction->input.loop;
    return max_amount_to_win(prediction, &loop, &loop.launches, &loop.launches);
}

double min_items_to_win(const Prediction *prediction) {
    Loop loop = prediction->input.loop;
    loop.launches = fmax(1, loop.launches);
    for (int step = 0; step <= SEARCH_STEPS; step++) {
        loop.items = amount_at(step);
        if (winner_with(prediction, loop) == WINNER_GPU)
            return loop.items;
    }
    return 0;
}
