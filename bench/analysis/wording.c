#include "wording.h"

#include <math.h>

const char *const mode_labels[MODE_COUNT] = {"CPU",        "ordinary memory", "staged",  "pinned",
                                             "overlapped", "managed",         "resident"};

const char *const verdict_openings[] = {[WINNER_NONE] = "",
                                        [WINNER_CPU] = "The CPU wins.",
                                        [WINNER_TIE] = "It is a tie.",
                                        [WINNER_GPU] = "The GPU wins."};

Sentence cause_sentence(Cause cause, Winner winner) {
    Sentence sentence = {""};
    APPEND(sentence.text, "%s %s.", winner == WINNER_GPU ? "What limits it is" : "The cause is",
           cause.meaning);
    return sentence;
}

Short format_size(size_t size) {
    return format_count((double)size);
}

Short format_crossing(Crossing crossing) {
    Short range =
        short_text("%s–%s", format_size(crossing.low).text, format_size(crossing.high).text);
    switch (crossing.outcome) {
    case OUTCOME_NONE:
        return short_text("-");
    case OUTCOME_CROSSES:
        return range;
    case OUTCOME_SEVERAL:
        return short_text("several, %s", range.text);
    default:
        return short_text("%s", outcome_names[crossing.outcome]);
    }
}

static Short bare_ratio(double ratio) {
    Short text = format_ratio(ratio);
    text.text[strlen(text.text) - strlen("×")] = '\0';
    return text;
}

Short format_speedup(Interval speedup) {
    return isnan(speedup.value)
               ? short_text("-")
               : short_text("%s (%s–%s)", format_ratio(speedup.value).text,
                            bare_ratio(speedup.low).text, bare_ratio(speedup.high).text);
}

Short format_case(const Timing *timing) {
    return timing->side == BE_GPU ? short_text("%s", timing->variant)
                                  : short_text("%s, %zu thread%s", timing->variant, timing->threads,
                                               timing->threads == 1 ? "" : "s");
}

Short format_roof(Roof roof) {
    return roof.kind == ROOF_NONE
               ? short_text("-")
               : short_text("%s of %s", format_percent(roof.share).text, roof_names[roof.kind]);
}

Short format_calls(double calls) {
    return isnan(calls)   ? short_text("-")
           : isinf(calls) ? short_text("never")
                          : format_count(calls);
}

Sentence machine_sentence(const Results *results) {
    Sentence sentence = {""};
    const char *gpu = results_fact(results, "gpu"), *threads = results_fact(results, "threads");
    APPEND(sentence.text, "%s%s%s thread%s of %s (%s)", gpu, *gpu ? " against " : "", threads,
           same(threads, "1") ? "" : "s", results_fact(results, "cpu"),
           results_fact(results, "cpu_isa"));
    return sentence;
}
