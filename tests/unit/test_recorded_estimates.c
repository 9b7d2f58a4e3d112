/* `estimate` against every case in the folders that are named, with tuned copies and with the data
 * kept on the GPU. */
#include "core/analysis/model/prediction.h"
#include "expect.h"

typedef struct {
    size_t verdicts, wrong, clear, clear_verdicts;
} Score;

static void add_case(Score *score, Winner said, double speedup) {
    bool is_clear = fabs(log(speedup)) > log(1.5), has_verdict = said != WINNER_NONE;
    score->verdicts += has_verdict;
    score->clear += is_clear;
    score->clear_verdicts += is_clear && has_verdict;
    score->wrong += is_clear && has_verdict && (said == WINNER_GPU) != (speedup > 1);
}

static Score given_all, given_bytes;

static void score_point(const Analysis *machine, const Point *point, Mode mode) {
    if (!point->best[MODE_HOST] || !point->best[mode])
        return;
    double speedup = point->best[MODE_HOST]->warm_s / point->best[mode]->warm_s;
    PredictionInput input = {loop_at(point), .keeps = mode == MODE_RESIDENT};
    add_case(&given_all, prediction_of(machine, &input).winner, speedup);
    input.loop.items = input.loop.launches = input.loop.flops = NAN;
    Winner said = prediction_of(machine, &input).winner;
    EXPECT(said != WINNER_GPU);
    add_case(&given_bytes, said, speedup);
}

int main(int count, char **folders) {
    for (int i = 1; i < count; i++) {
        Analysis machine;
        if (!analysis_open(&machine, folders[i], &(Error){0}))
            return 1;
        FOR_EACH_CURVE (curve, &machine) {
            FOR_EACH_POINT (point, curve) {
                score_point(&machine, point, MODE_TUNED);
                score_point(&machine, point, MODE_RESIDENT);
            }
        }
        analysis_close(&machine);
    }
    printf("%zu of %zu verdicts are wrong; %zu of %zu clear cases get one\n", given_all.wrong,
           given_all.verdicts, given_all.clear_verdicts, given_all.clear);
    EXPECT(given_all.clear > 1000);
    EXPECT(100 * given_all.wrong <= given_all.verdicts);
    EXPECT(4 * given_all.clear_verdicts >= 3 * given_all.clear);
    EXPECT(100 * given_bytes.wrong <= given_bytes.verdicts);

    /* What stays on the host bounds the gain, however well the rest would go. */
    Analysis machine;
    EXPECT(analysis_open(&machine, folders[1], &(Error){0}));
    PredictionInput input = {.loop = loop_taking(1)};
    input.loop.bytes_in = input.loop.items = 1e6;
    input.loop.launches = 1;
    EXPECT(prediction_of(&machine, &input).winner == WINNER_GPU);
    input.loop.host_s = 0.99;
    Prediction prediction = prediction_of(&machine, &input);
    EXPECT(prediction.winner == WINNER_NONE && prediction.find_out == FIND_NOTHING);
    EXPECT(prediction.cause == CAUSE_HOST_CODE);
    EXPECT_NEAR(prediction.speedup.high, 1 / 0.99, 0.001);
    analysis_close(&machine);
    return conclude();
}
