#include "prediction.h"

#include <math.h>

/* An estimate this near to 1 is no verdict. */
static const double too_close = 1.1;

Winner likely_winner(double speedup) {
    return speedup > too_close ? WINNER_GPU : speedup < 1 / too_close ? WINNER_CPU : WINNER_TIE;
}

Interval speedup_of(double cpu_s, Interval gpu_s) {
    return (Interval){cpu_s / gpu_s.value, cpu_s / gpu_s.high, cpu_s / gpu_s.low};
}

double program_gain(const PredictionInput *input, double speedup) {
    double share = isnan(input->share) ? 1 : input->share;
    return 1 / (1 - share + share / speedup);
}

/* Data that stays on the GPU still makes the trip once. */
static void share_one_off_costs(Prediction *prediction) {
    const Loop *loop = &prediction->input->loop;
    const Interval *warm_s = prediction->modelled.call_s;
    Mode copies = prediction->modelled.copies;
    double calls = prediction->input->calls;
    double kept_s =
        copies_s(&prediction->machine->model, MODE_PAGEABLE, loop->kept_in, loop->kept_out);
    FOR_EACH_SLOT (mode, ON_GPU) {
        double trip_s = mode_has(mode, MOVES_DATA) ? 0 : warm_s[copies].value - warm_s[mode].value;
        double share_s = cost_per_call_s(prediction->start_s + kept_s + trip_s, calls);
        prediction->gpu_s[mode] = (Interval){
            warm_s[mode].value + share_s, warm_s[mode].low + share_s, warm_s[mode].high + share_s};
    }
}

/* Treats the assumed inputs as known. */
static Prediction predict(const Analysis *machine, const PredictionInput *input) {
    const Loop *loop = &input->loop;
    bool fits = !(loop->bytes_in + loop->bytes_out > machine->model.gpu_memory_bytes);
    Loop moved = *loop; /* what does not fit crosses the link again in each pass */
    moved.bytes_in *= fits ? 1 : fmax(1, input->passes);
    moved.bytes_out *= fits ? 1 : fmax(1, input->passes);
    Prediction prediction = {.machine = machine,
                             .input = input,
                             .modelled = performance_model_loop(&machine->model, moved),
                             .start_s = fmax(0, machine->model.context_s)};
    if (!fits)
        prediction.modelled.call_s[MODE_RESIDENT] = (Interval){NAN, NAN, NAN};
    share_one_off_costs(&prediction);
    bool is_kept = input->keeps && fits;
    prediction.mode = is_kept ? MODE_RESIDENT : prediction.modelled.copies;
    double warm_s = prediction.modelled.call_s[prediction.mode].value,
           gpu_s = prediction.gpu_s[prediction.mode].value;
    prediction.winner = likely_winner(loop->cpu_s / gpu_s);
    prediction.cause = is_kept ? prediction.modelled.resident_cause : prediction.modelled.cause;
    bool start_up_decides =
        prediction.winner != WINNER_GPU && likely_winner(loop->cpu_s / warm_s) == WINNER_GPU;
    if (start_up_decides || gpu_s > 2 * warm_s)
        prediction.cause =
            2 * prediction.start_s / input->calls >= gpu_s - warm_s ? CAUSE_START_UP : CAUSE_COPIES;
    return prediction;
}

/* With neither bytes nor flops given, a win is no verdict. A loss is one, since any bytes would
 * only add to it. */
Prediction prediction_of(const Analysis *machine, const PredictionInput *input) {
    Prediction prediction = predict(machine, input);
    if (input->lacks_bytes && isnan(input->loop.flops) && prediction.winner == WINNER_GPU)
        prediction.winner = WINNER_NONE;
    return prediction;
}

static bool wins_with(const Prediction *prediction, Loop loop) {
    PredictionInput changed = *prediction->input;
    changed.loop = loop;
    return predict(prediction->machine, &changed).winner == WINNER_GPU;
}

double growth_that_wins(const Prediction *prediction, Growing part) {
    for (int power = 1; power <= 20; power++) {
        double factor = exp2(power);
        Loop loop = prediction->input->loop;
        loop.bytes_in *= part == GROWING_ALL ? factor : 1;
        loop.bytes_out *= part == GROWING_ALL ? factor : 1;
        loop.traffic_bytes *= part == GROWING_ALL ? factor : 1;
        loop.items *= part != GROWING_WORK ? factor : 1;
        loop.cpu_s *= part != GROWING_ITEMS ? factor : 1;
        loop.flops *= part != GROWING_ITEMS ? factor : 1;
        if (wins_with(prediction, loop))
            return factor;
    }
    return 0;
}

double max_bytes_to_win(const Prediction *prediction) {
    Loop loop = prediction->input->loop;
    double max_bytes = 0;
    for (int step = 4; step <= 240; step++) {
        loop.bytes_in = loop.bytes_out = exp2(step / 4.0) / 2;
        loop.traffic_bytes = prediction->input->passes * 2 * loop.bytes_in;
        if (!wins_with(prediction, loop))
            break;
        max_bytes = 2 * loop.bytes_in;
    }
    return max_bytes;
}
