#include "disturbance.h"

#include <math.h>

/* Of the leaders that have several rounds, since a single one always counts as quiet. */
typedef struct {
    Noise noise;
    double rounds;
} Tally;

static Tally tally_side(const Analysis *analysis, BeSide side) {
    Tally tally = {0};
    FOR_EACH_CURVE (curve, analysis) {
        FOR_EACH_POINT (point, curve) {
            FOR_EACH_MODE (mode, ANY_MODE) {
                const Result *best = point->best[mode];
                if (!best || best->rounds < 2 || best->timing->key.side != side)
                    continue;
                noise_add(&tally.noise, best->quiet.noise);
                tally.rounds += (double)best->rounds;
            }
        }
    }
    return tally;
}

LongString disturbance_sentence(const Analysis *analysis) {
    LongString sentence = {""};
    for (BeSide side = BE_CPU; side <= BE_GPU; side++) {
        Tally tally = tally_side(analysis, side);
        if (tally.noise.disturbed > 0)
            APPEND(sentence.text, "%s %s of the %s's (%s as slow)",
                   sentence.text[0] ? " and" : "The times leave out disturbed rounds:",
                   format_percent(tally.noise.disturbed / tally.rounds).text,
                   side == BE_CPU ? "CPU" : "GPU",
                   format_ratio(exp(tally.noise.delay / tally.noise.disturbed)).text);
    }
    APPEND(sentence.text, "%s", sentence.text[0] ? "." : "");
    return sentence;
}
