#include "wording.h"

#include "workloads/workload.h"

#include <math.h>

const char *const outcome_names[] = {"",        "crosses", "always", "never",
                                     "several", "unclear", "unknown"};
const char *const roof_names[] = {"", "launch", "arithmetic", "memory", "link"};

const char *const verdict_names[] = {
    [WINNER_NONE] = "no-gpu", [WINNER_CPU] = "cpu", [WINNER_TIE] = "tie", [WINNER_GPU] = "gpu"};

const char not_measured[] = "not measured",
           tuned_not_measured[] = "Tuned copies were not measured.";

const char host_needs_result[] =
    "* The host needs each result to go on, so a program could not queue these calls.";

const char *const headline_meanings[] = {
    "cudaMemcpy up and down around every call, from pageable (malloc) memory, as in a first port",
    "the faster of that and staging the same data through pinned (page-locked) buffers",
    "the data is resident in device memory, and nothing is copied"};

const char breakeven_meaning[] =
    "Such a size is a break-even. The range after it is its bracket: the CPU clearly wins at the "
    "lower end, and the GPU at the upper end. “Never” and “always” speak only of the sizes that "
    "were measured. Over “a tie” the sides are level, over “unclear” neither clearly wins, and "
    "“several” means that the lead changes more than once.";

const char unknown_meaning[] = "Unknown: our port loses, but a hand-tuned one might win.";

bool has_unknown(const Crossing crossings[MODE_SLOTS]) {
    FOR_EACH_SLOT (mode, ON_GPU)
        if (crossings[mode].outcome == OUTCOME_UNKNOWN)
            return true;
    return false;
}

const char model_meaning[] =
    "A model is the trees or the weights: copied on every call, or kept on the GPU (--keep model).";

const char other_modes_meaning[] =
    "Staged: several threads move ordinary memory through small pinned buffers. Pinned: the "
    "program's own arrays are page-locked (`cudaHostRegister`). Overlapped: the same in slices, "
    "which are copied while others are computed. Managed: unified memory (`cudaMallocManaged`). "
    "Queued: many calls on kept data, and one wait at the end.";

const CauseWords causes[] = {
    [CAUSE_NO_GPU] = {"no-gpu", "no GPU was measured"},
    [CAUSE_UNKNOWN] = {"unknown", "not known, as too few modes were measured at this size"},
    [CAUSE_START_UP] = {"start-up", "start-up: the context, the allocations and the first launch, "
                                    "which a program pays for once"},
    [CAUSE_LAUNCH] = {"launch-latency", "launch latency: the fixed cost of launching, waiting and "
                                        "reading back, however few the bytes"},
    [CAUSE_COPIES] = {"copies", "the copies: moving the data takes longer than computing on it"},
    [CAUSE_PARALLELISM] =
        {"parallelism",
         "too little parallelism: there is not enough regular, independent work to fill the GPU"},
    [CAUSE_MEMORY] = {"memory-bandwidth", "the GPU's memory bandwidth"},
    [CAUSE_F64] = {"f64-rate", "the GPU's f64 rate"},
    [CAUSE_ARITHMETIC] = {"arithmetic", "the GPU's arithmetic"},
    [CAUSE_BRANCHES] = {"branches",
                        "branches: a warp's threads take their different paths in turn"},
    [CAUSE_HOST_CODE] = {"host-code",
                         "the code that stays on the host, with the copies that it needs"},
};

const char *const verdict_openings[] = {[WINNER_NONE] = "There is no verdict.",
                                        [WINNER_CPU] = "The CPU wins.",
                                        [WINNER_TIE] = "It is a tie.",
                                        [WINNER_GPU] = "The GPU wins."};

LongString cause_sentence(Cause cause, Winner winner) {
    LongString sentence = {""};
    APPEND(sentence.text, "%s %s.", winner == WINNER_GPU ? "What limits it is" : "The cause is",
           causes[cause].meaning);
    return sentence;
}

ShortString sweep_label(ShortString name, unsigned traits, const CaseKey *key) {
    bool copies_model = traits & TRAIT_SERVES_MODEL && key->keep == KEEP_NONE;
    return short_string("%s%s", name.text, copies_model ? ", model copied" : "");
}

ShortString curve_label(const Curve *curve) {
    return sweep_label(curve->name, curve->traits, &curve->key);
}

const char *workload_meaning(const CaseKey *key, Suite suite) {
    for (size_t i = 0; workload_built_in(i) && suite != SUITE_PLUG_IN; i++)
        if (same(workload_built_in(i)->base.name, key->workload))
            return workload_built_in(i)->base.summary;
    return "";
}

ShortString format_size(size_t size) {
    return format_count((double)size);
}

ShortString format_crossing(Crossing crossing) {
    ShortString range =
        short_string("%s–%s", format_size(crossing.low).text, format_size(crossing.high).text);
    switch (crossing.outcome) {
    case OUTCOME_NONE:
        return short_string("%s", not_measured);
    case OUTCOME_CROSSES:
        return range;
    case OUTCOME_SEVERAL:
    case OUTCOME_UNCLEAR:
        return short_string("%s, %s", outcome_names[crossing.outcome], range.text);
    default:
        return short_string("%s", outcome_names[crossing.outcome]);
    }
}

static ShortString bare_ratio(double ratio) {
    ShortString text = format_ratio(ratio);
    text.text[strlen(text.text) - strlen("×")] = '\0';
    return text;
}

ShortString format_speedup(Interval speedup) {
    return isnan(speedup.value)
               ? short_string("-")
               : short_string("%s (%s–%s)", format_ratio(speedup.value).text,
                              bare_ratio(speedup.low).text, bare_ratio(speedup.high).text);
}

ShortString format_speedup_at(const Point *point, Mode mode) {
    return point->best[mode] ? format_speedup(point->speedup[mode])
                             : short_string("%s", not_measured);
}

ShortString format_place(Mode mode) {
    return short_string("%s%s", mode == MODE_HOST || mode == MODE_RESIDENT ? "" : "GPU, ",
                        modes[mode].label);
}

const char *mode_in_words(Mode mode) {
    static const char *const words[MODE_SLOTS] = {[MODE_PAGEABLE] = "with plain copies",
                                                  [MODE_STAGED] = "with tuned copies (staged)",
                                                  [MODE_TUNED] = "with tuned copies",
                                                  [MODE_RESIDENT] = "with the data kept there"};
    return words[mode];
}

ShortString format_case(const Timing *timing) {
    return timing->key.side == BE_GPU
               ? short_string("%s", timing->key.variant)
               : short_string("%s, %zu thread%s", timing->key.variant, timing->key.threads,
                              timing->key.threads == 1 ? "" : "s");
}

ShortString format_roof(Roof roof) {
    return roof.kind == ROOF_NONE
               ? short_string("-")
               : short_string("%s of %s", format_percent(roof.share).text, roof_names[roof.kind]);
}

ShortString format_calls(double calls) {
    return isnan(calls)   ? short_string("-")
           : isinf(calls) ? short_string("never")
                          : format_count(calls);
}

/* A folder's name may hold blanks, so a path is taken to reach to its item's last slash. It starts
 * with the item, unless the word with the first slash is absolute, a flag or a setting. */
static void append_item(LongString *out, const char *item, size_t length) {
    const char *first = memchr(item, '/', length), *last = memrchr(item, '/', length);
    const char *start = first;
    while (first && start > item && !strchr(" =", start[-1]))
        start--;
    if (first && start > item && start[-1] == ' ' && !strchr("/-", *start))
        start = item;
    if (first)
        APPEND(out->text, "%.*s…%.*s", (int)(start - item), item, (int)(item + length - last),
               last);
    else
        APPEND(out->text, "%.*s", (int)length, item);
}

LongString without_folders(const char *text) {
    LongString out = {""};
    for (const char *comma; (comma = strstr(text, ", ")); text = comma + 2)
        append_item(&out, text, (size_t)(comma + 2 - text));
    append_item(&out, text, strlen(text));
    return out;
}

LongString machine_sentence(const Results *results) {
    LongString sentence = {""};
    const char *gpu = results_metadata(results, "gpu"),
               *threads = results_metadata(results, "threads");
    APPEND(sentence.text, "%s%s%s thread%s of %s (%s)", gpu, *gpu ? " against " : "", threads,
           same(threads, "1") ? "" : "s", results_metadata(results, "cpu"),
           results_metadata(results, "cpu_isa"));
    return sentence;
}

const char *library_of(const Timing *timing) {
    static const char *const labels[LIBRARY_COUNT] = {
        [LIBRARY_CUBLAS] = "cuBLAS",     [LIBRARY_MKL] = "MKL",
        [LIBRARY_OPENBLAS] = "OpenBLAS", [LIBRARY_LAPACK] = "the system's LAPACK",
        [LIBRARY_FFTW] = "FFTW",         [LIBRARY_CUFFT] = "cuFFT",
        [LIBRARY_CUSOLVER] = "cuSOLVER", [LIBRARY_CUSPARSE] = "cuSPARSE",
        [LIBRARY_CUDNN] = "cuDNN"};
    for (Library library = 0; library < LIBRARY_COUNT && timing->suite == SUITE_PATTERNS; library++)
        if (timing->libraries >> library & 1)
            return labels[library];
    return NULL;
}

LongString linpack_sentence(const MachineModel *model, const Point *point) {
    LongString sentence = {""};
    for (BeSide side = BE_CPU; side <= BE_GPU; side++) {
        const Result *best = point->best[side == BE_CPU ? MODE_HOST : MODE_RESIDENT];
        double rate = best->timing->work / best->warm_s;
        APPEND(sentence.text,
               side == BE_CPU ? "As Linpack counts it, the CPU reaches %s (%s of its peak)"
                              : " and the GPU %s (%s), without the copies.",
               format_rate(rate, "FLOP").text,
               format_percent(rate / peak_flops(model, side, best->timing->key.dtype)).text);
    }
    return sentence;
}

void print_under_topic(FILE *out, const char *topic, const char *text) {
    const char *label = same(topic, modes[MODE_RESIDENT].name) ? "kept" : topic;
    text_print_wrapped(out, short_string("  %-10s ", label).text, text);
}

LongString estimate_source(const Analysis *machine) {
    LongString source = {""};
    APPEND(source.text, "the %s measured in %s on %.10s",
           results_metadata(&machine->results, "gpu"), machine->results.folder.text,
           results_metadata(&machine->results, "date"));
    return source;
}
