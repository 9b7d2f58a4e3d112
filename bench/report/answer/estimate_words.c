#include "estimate_words.h"

#include "report/wording.h"

#include <math.h>

const char *estimate_verdict_name(const Prediction *prediction) {
    return prediction->winner == WINNER_NONE ? "unknown" : verdict_names[prediction->winner];
}

ShortString format_estimated_speedup(Interval speedup) {
    if (isnan(speedup.low))
        return short_string("at most %s", format_ratio(speedup.high).text);
    return short_string("%s to %s", format_ratio(speedup.low).text,
                        format_ratio(speedup.high).text);
}

ShortString format_gain(double gain) {
    return fabs(gain - 1) < 0.1 ? short_string("%.3f×", gain) : format_ratio(gain);
}

/* With no bytes, only one launch bounds the gain, and for a long call that says nothing. */
static bool has_useful_bound(const Prediction *prediction) {
    return loop_has_bytes(prediction->input.loop) || prediction->speedup.high < 1000;
}

LongString estimate_verdict(const Prediction *prediction) {
    static const char *const openings[] = {
        [WINNER_NONE] = "There is no verdict.",
        [WINNER_CPU] = "The CPU wins, even against the GPU's ceilings.",
        [WINNER_GPU] = "The GPU should win, even with a slow port."};
    const PredictionInput *input = &prediction->input;
    Interval gpu_s = prediction->gpu_s[prediction->mode];
    LongString text = {""};
    APPEND(text.text, "%s", openings[prediction->winner]);
    if (!has_useful_bound(prediction)) {
        APPEND(text.text, " Without the loop's bytes, nothing bounds its own gain.");
        return text;
    }
    APPEND(text.text, " The speed-up is %s: %s, a call takes the GPU ",
           format_estimated_speedup(prediction->speedup).text, mode_in_words(prediction->mode));
    if (isnan(gpu_s.high))
        APPEND(text.text, "at least %s", format_seconds(gpu_s.low).text);
    else
        APPEND(text.text, "%s to %s", format_seconds(gpu_s.low).text,
               format_seconds(gpu_s.high).text);
    APPEND(text.text, " against the CPU's %s", format_seconds(input->loop.cpu_s).text);
    if (input->calls > 0)
        APPEND(text.text, ", with start-up shared among %s call%s", format_calls(input->calls).text,
               input->calls == 1 ? "" : "s");
    if (isnan(gpu_s.high) && prediction->winner == WINNER_NONE)
        APPEND(text.text, ". That bound is set by %s.", causes[prediction->cause].meaning);
    else if (prediction->winner == WINNER_NONE)
        APPEND(text.text, ". %s", cause_sentence(prediction->cause, WINNER_GPU).text);
    else
        APPEND(text.text, ". %s", cause_sentence(prediction->cause, prediction->winner).text);
    return text;
}

LongString estimate_for_program(const Prediction *prediction) {
    double share = prediction->input.share;
    Interval gain = prediction->program_speedup;
    LongString text = {""};
    if (!(share > 0 && share < 1))
        return text;
    APPEND(text.text,
           "By Amdahl's law, with the loop at %.3g%% of the program, no GPU could make the whole "
           "more than %s as fast.",
           100 * share, format_gain(1 / (1 - share)).text);
    if (!isnan(gain.low))
        APPEND(text.text, " This one makes it %s to %s.", format_gain(gain.low).text,
               format_gain(gain.high).text);
    else if (has_useful_bound(prediction))
        APPEND(text.text, " This one makes it at most %s.", format_gain(gain.high).text);
    return text;
}
