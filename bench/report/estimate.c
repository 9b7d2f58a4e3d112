#include "estimate.h"

#include "answer.h"

#include <math.h>

static const double slow_cpu_rate = 1e9; /* flops or bytes a second, of plain serial code */

static void add_flip(Table *table, const char *topic, const char *text) {
    table_text(table, topic);
    table_text(table, text);
}

static void add_growth(Table *table, const Outlook *outlook) {
    static const char *const topics[] = {"size", "work", "items"};
    static const char *const changes[] = {"data and work a call", "work on the same bytes",
                                          "independent items for the same work"};
    for (Growing part = GROWING_ALL; part <= GROWING_ITEMS; part++) {
        double factor = growth_that_wins(outlook, part);
        if (factor > 0)
            add_flip(
                table, topics[part],
                short_text("About %s× the %s.", format_count(factor).text, changes[part]).text);
        else if (part == GROWING_ALL)
            add_flip(table, topics[part],
                     "No larger size: the GPU's costs grow as fast as the CPU's.");
    }
}

static Table flips_table(const Outlook *outlook) {
    const Interval *warm_s = outlook->forecast.call_s;
    double cpu_s = outlook->proposal->loop.cpu_s,
           ordinary_s = warm_s[outlook->forecast.ordinary].value;
    double resident_s = warm_s[MODE_RESIDENT].value,
           pinned_s = fmin(warm_s[MODE_PINNED].value, warm_s[MODE_OVERLAPPED].value);
    Table table = table_start("topic|text");
    Sentence text = {""};
    if (likely_winner(cpu_s / ordinary_s) != WINNER_GPU) {
        add_growth(&table, outlook);
        if (likely_winner(cpu_s / pinned_s) == WINNER_GPU)
            add_flip(&table, "copies",
                     short_text("Pinned memory: %s.", format_ratio(cpu_s / pinned_s).text).text);
    } else if (warm_s[MODE_PAGEABLE].value > cpu_s) {
        add_flip(&table, "copies",
                 short_text("With a first port's plain copies it loses: %s.",
                            format_ratio(cpu_s / warm_s[MODE_PAGEABLE].value).text)
                     .text);
    }
    APPEND(text.text,
           "With the data kept on the GPU, a warm call's speed-up is %s. What limits that is %s.",
           format_ratio(cpu_s / resident_s).text, causes[outlook->forecast.resident_cause].meaning);
    add_flip(&table, "resident", text.text);
    double call_s = ordinary_s < cpu_s ? ordinary_s : resident_s;
    SET_TEXT(text.text, "Start-up costs %s once. ", format_seconds(outlook->start_s).text);
    if (resident_s >= cpu_s)
        APPEND(text.text, "No number of calls repays it.");
    else
        APPEND(
            text.text, "Calls that repay it%s: %s.",
            ordinary_s < cpu_s ? "" : " and one round trip, with the data resident",
            format_calls(ceil((outlook->start_s + ordinary_s - call_s) / (cpu_s - call_s))).text);
    add_flip(&table, "calls", text.text);
    return table;
}

/* Where the inputs or the machine's results make the estimate doubtful. */
static Sentence cautions_of(const Outlook *outlook) {
    const Loop *loop = &outlook->proposal->loop;
    double bytes = loop->bytes_in + loop->bytes_out,
           memory_bytes = outlook->machine->model.gpu_memory_bytes;
    Sentence text = {""};
    if (bytes > memory_bytes)
        APPEND(text.text,
               "The data does not fit this GPU's %s, so it cannot stay resident, and must pass "
               "through in pieces. ",
               format_bytes(memory_bytes).text);
    if (loop->cpu_s > 30 * (loop->flops + bytes) / slow_cpu_rate)
        APPEND(text.text,
               "These flops and bytes are far too few to take the CPU that long. If the time goes "
               "into other work, leave --flops out; if into waiting, a GPU will not help. ");
    if (isnan(outlook->forecast.call_s[MODE_STAGED].value))
        APPEND(text.text, "These results lack the transfer probe, so staged, overlapped and "
                          "managed copies are left out; a whole `breakeven run` has it. ");
    return text;
}

static Short format_range(Interval seconds) {
    return short_text("%s (%s to %s)", format_seconds(seconds.value).text,
                      format_seconds(seconds.low).text, format_seconds(seconds.high).text);
}

/* A small gain needs more digits than a ratio usually gets. */
static Short format_gain(double gain) {
    return fabs(gain - 1) < 0.1 ? short_text("%.3f×", gain) : format_ratio(gain);
}

static Table modes_table(const Outlook *outlook, Format format) {
    const Proposal *proposal = outlook->proposal;
    Table table = table_start(format == FORMAT_TABLE
                                  ? "copies|>a call, estimated|>speed-up|>whole program"
                                  : "mode|gpu_s|gpu_low_s|gpu_high_s|speedup|program_speedup");
    FOR_EACH_MODE (mode, ON_GPU) {
        Interval gpu_s = outlook->gpu_s[mode], speedup = speedup_of(proposal->loop.cpu_s, gpu_s);
        double gain = program_gain(proposal, speedup.value),
               numbers[] = {gpu_s.value, gpu_s.low, gpu_s.high, speedup.value, gain};
        const Short texts[] = {format_range(gpu_s), format_speedup(speedup), format_gain(gain)};
        if (isnan(gpu_s.value))
            continue;
        table_text(&table, modes[mode].name);
        for (size_t i = 0; i < COUNT_OF(texts) && format == FORMAT_TABLE; i++)
            table_text(&table, texts[i].text);
        for (size_t i = 0; i < COUNT_OF(numbers) && format != FORMAT_TABLE; i++)
            table_number(&table, numbers[i]);
    }
    return table;
}

static bool print_data(FILE *out, const Outlook *outlook, Format format, Error *error) {
    const Proposal *proposal = outlook->proposal;
    Interval gpu_s = outlook->gpu_s[outlook->forecast.ordinary],
             speedup = speedup_of(proposal->loop.cpu_s, gpu_s);
    Table table = {.single = true};
    table_put_text(&table, "basis", "estimate");
    table_put_text(&table, "machine", outlook->machine->results.folder.text);
    table_put_text(&table, "gpu", results_fact(&outlook->machine->results, "gpu"));
    table_put_text(&table, "verdict", verdict_names[outlook->winner]);
    table_put_text(&table, "cause", causes[outlook->cause].name);
    table_put_text(&table, "mode", modes[outlook->forecast.ordinary].name);
    table_put_number(&table, "calls", proposal->calls);
    table_put_number(&table, "cpu_s", proposal->loop.cpu_s);
    table_put_number(&table, "gpu_s", gpu_s.value);
    table_put_number(&table, "speedup", speedup.value);
    table_put_number(&table, "speedup_low", speedup.low);
    table_put_number(&table, "speedup_high", speedup.high);
    table_put_number(&table, "program_speedup", program_gain(proposal, speedup.value));
    table_put_number(&table, "start_s", outlook->start_s);
    FOR_EACH_MODE (mode, ON_GPU)
        table_put_number(&table, short_text("%s_s", modes[mode].name).text,
                         outlook->forecast.call_s[mode].value);
    table_put_text(&table, "assumed", proposal->assumed.text);
    table_put_text(&table, "caution", cautions_of(outlook).text);
    NamedTable lists[] = {{"modes", modes_table(outlook, FORMAT_JSON)},
                          {"would_flip", flips_table(outlook)}};
    return table_finish_with_lists(&table, lists, COUNT_OF(lists), out, format, error);
}

static void print_verdict(FILE *out, const Outlook *outlook) {
    static const char *const openings[] = {[WINNER_CPU] = "The CPU should win",
                                           [WINNER_TIE] = "It should be about a tie",
                                           [WINNER_GPU] = "The GPU should win"};
    const Proposal *proposal = outlook->proposal;
    Mode mode = outlook->forecast.ordinary;
    Interval speedup = speedup_of(proposal->loop.cpu_s, outlook->gpu_s[mode]);
    bool unsure = outlook->winner != WINNER_TIE && winner_of(speedup, 1) == WINNER_TIE;
    Sentence text = {""};
    APPEND(text.text,
           "%s%s: from ordinary memory, with %s copies, a call takes the GPU about %s against the "
           "CPU's %s",
           openings[outlook->winner], unsure ? ", though the range reaches both ways" : "",
           mode == MODE_STAGED ? "staged" : "plain",
           format_seconds(outlook->gpu_s[mode].value).text,
           format_seconds(proposal->loop.cpu_s).text);
    if (!isnan(proposal->calls))
        APPEND(text.text, ", with start-up shared among %s call%s",
               format_calls(proposal->calls).text, proposal->calls == 1 ? "" : "s");
    APPEND(text.text, ". %s", cause_sentence(outlook->cause, outlook->winner).text);
    text_print_wrapped(out, "", text.text);
    SET_TEXT(text.text,
             "By Amdahl's law, with the loop at %.3g%% of the program, the whole runs %s as fast; "
             "no GPU could make that more than %s.",
             100 * proposal->share, format_gain(program_gain(proposal, speedup.value)).text,
             format_gain(1 / (1 - proposal->share)).text);
    if (proposal->share < 1)
        text_print_wrapped(out, "", text.text);
}

Sentence estimate_source(const Analysis *machine) {
    Sentence source = {""};
    APPEND(source.text, "the %s measured in %s on %.10s", results_fact(&machine->results, "gpu"),
           machine->results.folder.text, results_fact(&machine->results, "date"));
    return source;
}

bool print_estimate(FILE *out, const Analysis *machine, const Proposal *proposal, Format format,
                    Error *error) {
    Outlook outlook = outlook_of(machine, proposal);
    if (format != FORMAT_TABLE)
        return print_data(out, &outlook, format, error);
    Sentence text = {""};
    APPEND(text.text, "This is an estimate, and not a measurement, for %s.",
           estimate_source(machine).text);
    text_print_wrapped(out, "", text.text);
    fputc('\n', out);
    print_verdict(out, &outlook);
    Sentence cautions = cautions_of(&outlook);
    if (cautions.text[0])
        text_print_wrapped(out, "Caution: ", cautions.text);
    fputc('\n', out);
    Table times = modes_table(&outlook, format), flips = flips_table(&outlook);
    bool printed = table_finish(&times, out, format, error);
    fprintf(out, "\nWhat would %s it:\n", outlook.winner == WINNER_GPU ? "change" : "flip");
    for (size_t i = flips.columns; i + 1 < flips.count && !flips.starved; i += 2)
        text_print_wrapped(out, short_text("  %-10s ", flips.cells[i].text).text,
                           flips.cells[i + 1].text);
    if (proposal->assumed.text[0]) {
        fputc('\n', out);
        text_print_wrapped(out, "Assumed: ", proposal->assumed.text);
    }
    return table_finish(&flips, NULL, format, error) && printed;
}
