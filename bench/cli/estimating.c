/* The command that predicts a loop that has not been ported: estimate. */
#include "commands.h"

#include "folder.h"
#include "report/estimate.h"
#include "report/missing_gpu.h"
#include "support/dtype.h"
#include "support/quantity.h"
#include "support/streams.h"

#include <math.h>

static const char *parse_items(const char *text, double *items) {
    size_t count = 0;
    const char *wrong = parse_count(text, &count);
    *items = (double)count;
    return wrong || count > 0 ? wrong : "it must be at least 1";
}

static const char *parse_passes(const char *text, double *passes) {
    const char *wrong = parse_amount(text, passes);
    return wrong || *passes >= 1 ? wrong : "it must be at least 1";
}

static const char *parse_branchiness(const char *text, double *share) {
    *share = same(text, "none") ? 0 : same(text, "low") ? 0.1 : same(text, "medium") ? 0.3 : 1;
    if (*share < 1 || same(text, "high") || !parse_share(text, share))
        return NULL;
    return "expected none, low, medium, high, or a share such as 20%";
}

static BeDtype precision_named(const char *text) {
    if (same(text, "double"))
        return BE_F64;
    return same(text, "single") || same(text, "float") ? BE_F32 : dtype_named(text);
}

/* What is not given is NaN. */
static bool read_numbers(const Options *options, Proposal *proposal, double *passes, Error *error) {
    Loop *loop = &proposal->loop;
    const struct {
        const char *name;
        const char *(*parse)(const char *text, double *value);
        double *value;
    } inputs[] = {{"cpu-time", parse_seconds, &loop->cpu_s},
                  {"cpu-threads", parse_items, &loop->cpu_threads},
                  {"bytes-in", parse_bytes, &loop->bytes_in},
                  {"bytes-out", parse_bytes, &loop->bytes_out},
                  {"flops", parse_amount, &loop->flops},
                  {"items", parse_items, &loop->items},
                  {"branchiness", parse_branchiness, &loop->branchiness},
                  {"launches", parse_items, &loop->launches},
                  {"passes", parse_passes, passes},
                  {"calls", parse_items, &proposal->calls},
                  {"share", parse_share, &proposal->share}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        const char *text = settings_get(&options->job, inputs[i].name);
        *inputs[i].value = NAN;
        const char *wrong = text ? inputs[i].parse(text, inputs[i].value) : NULL;
        if (wrong)
            return FAIL(error, EXIT_USAGE, "--%s %.80s: %s", inputs[i].name, text, wrong);
    }
    const char *precision = settings_get(&options->job, "dtype");
    loop->dtype = precision ? precision_named(precision) : 0;
    if (precision && !(loop->dtype & (BE_F32 | BE_F64)))
        return FAIL(error, EXIT_USAGE, "--dtype %.80s: expected f32 or f64", precision);
    if (isnan(loop->cpu_s))
        return FAIL(error, EXIT_USAGE,
                    "estimate needs --cpu-time, the time of one call of the loop; see `breakeven "
                    "estimate --help`");
    return (loop->cpu_s >= 1e-12 && loop->cpu_s <= 1e9) ||
           FAIL(error, EXIT_USAGE, "--cpu-time must be from a picosecond to 1e9 s");
}

static void note_assumed(Proposal *proposal, const char *words) {
    APPEND(proposal->assumed.text, "%s%s", proposal->assumed.text[0] ? "; " : "", words);
}

static void assume(Proposal *proposal, double *value, double otherwise, const char *words) {
    if (!isnan(*value))
        return;
    *value = otherwise;
    note_assumed(proposal, words);
}

static void assume_the_rest(const Analysis *machine, double passes, Proposal *proposal) {
    Loop *loop = &proposal->loop;
    double threads = fmax(1, machine->model.threads);
    proposal->lacks_bytes = isnan(loop->bytes_in) && isnan(loop->bytes_out);
    proposal->lacks_items = isnan(loop->items);
    assume(proposal, &loop->bytes_in, 0, "nothing goes in (--bytes-in)");
    assume(proposal, &loop->bytes_out, 0, "nothing comes back (--bytes-out)");
    if (!loop->dtype) {
        loop->dtype = BE_F32;
        note_assumed(proposal, "f32 (--dtype)");
    }
    assume(proposal, &loop->cpu_threads, threads,
           short_text("the time is that of %.0f threads (--cpu-threads)", threads).text);
    assume(proposal, &loop->flops, NAN,
           "the loop uses the GPU as well as it does the CPU (--flops)");
    assume(proposal, &loop->items, INFINITY, "enough independent items (--items)");
    assume(proposal, &loop->launches, 1, "one kernel (--launches)");
    assume(proposal, &passes, 1, "one pass over the bytes (--passes)");
    proposal->passes = passes;
    loop->traffic_bytes = passes * (loop->bytes_in + loop->bytes_out);
    assume(proposal, &loop->branchiness, 0, "neighbouring items branch alike (--branchiness)");
    assume(proposal, &proposal->calls, NAN, "so many calls that start-up does not count (--calls)");
    assume(proposal, &proposal->share, NAN, "the loop is the whole program (--share)");
    APPEND(proposal->assumed.text, "%s", proposal->assumed.text[0] ? "." : "");
}

bool command_estimate(const Options *options, Error *error) {
    static Analysis machines[MOST_REPEATS];
    static Proposal proposals[MOST_REPEATS];
    Outlook outlooks[MOST_REPEATS];
    Proposal given = {.keeps = options->keeps};
    double passes = NAN;
    size_t count = options->recorded.count ? options->recorded.count : 1, opened = 0;
    if (!read_numbers(options, &given, &passes, error))
        return false;
    for (; opened < count && folder_open_machine(options->recorded.values[opened],
                                                 folder_recorded(), &machines[opened], error);
         opened++) {
        proposals[opened] = given;
        assume_the_rest(&machines[opened], passes, &proposals[opened]);
        outlooks[opened] = outlook_of(&machines[opened], &proposals[opened]);
    }
    bool printed =
        opened == count && print_estimates(our_stdout(), outlooks, count, options->format, error);
    for (size_t i = 0; i < opened; i++)
        analysis_close(&machines[i]);
    return printed;
}

/* Without --machine the estimate is a courtesy, and a job on another node has no results for it. */
static bool do_without(const Options *options, Error *error) {
    if (options->recorded.count > 0)
        return false;
    text_print_wrapped(stderr, "No estimate for the GPU: ", error->message);
    *error = (Error){EXIT_DONE, ""};
    return true;
}

bool estimate_missing_gpu(const Options *options, const Analysis *measured, Table *data,
                          Error *error) {
    Analysis machine = {0};
    bool done = true;
    const char *count = settings_get(&options->job, "calls");
    double calls = NAN;
    if (count)
        parse_items(count, &calls); /* the job has been described, so it is a count */
    FOR_EACH_CURVE (curve, measured) {
        if (curve->suite != SUITE_PLUG_IN || !curve->key.dtype ||
            curve_last(curve, MODE_RESIDENT) || !curve_last(curve, MODE_HOST))
            continue;
        if (!machine.curves.curves &&
            !folder_open_machine(options->recorded.values[0], folder_recorded(), &machine, error))
            return do_without(options, error);
        if (data)
            missing_gpu_add(data, &machine, curve, calls, FORMAT_JSON);
        else
            done &= missing_gpu_print(options->format == FORMAT_TABLE ? our_stdout() : stderr,
                                      &machine, curve, calls, error);
    }
    analysis_close(&machine);
    return done;
}
