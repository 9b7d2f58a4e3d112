#include "porting_report.h"

#include "core/analysis/model/prediction.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

static const char host_code[] = "host code";

Table porting_loops_data(const Porting *porting) {
    Table table = table_start(
        "loop|function|parallel|runs|share|cpu_s|gpu_s|speedup|iterations|flops|bytes|reason");
    for (size_t i = 0; i <= porting->loop_count && porting->loop_count > 0; i++) {
        const Part *part = &porting->parts[i];
        const double *seconds = part->seconds;
        bool is_loop = i < porting->loop_count;
        double numbers[] = {is_loop ? (double)part->runs : NAN,
                            porting_share(porting, i),
                            seconds[BE_CPU],
                            seconds[BE_GPU],
                            is_loop ? seconds[BE_CPU] / seconds[BE_GPU] : NAN,
                            is_loop ? part->loop.iterations : NAN,
                            is_loop ? part->loop.flops_f32 + part->loop.flops_f64 : NAN,
                            is_loop ? part->loop.bytes : NAN};
        table_text(&table, is_loop ? part->loop.place : host_code);
        table_text(&table, is_loop ? part->loop.function : "");
        table_text(&table, is_loop ? part->loop.parallel : "");
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            table_number(&table, numbers[n]);
        table_text(&table, part->loop.obstacle ? part->loop.obstacle : "");
    }
    return table;
}

typedef struct {
    const char *name;
    LongString words;
    double seconds;
    Interval speedup;
    double bytes_up, bytes_down;
    double steps_to_repay;
} Plan;

enum { MAX_PLANS = 3 };

static size_t plans_of(const Porting *porting, const Answer *answer, Plan plans[MAX_PLANS]) {
    const Result *resident = answer->point->best[MODE_RESIDENT];
    size_t count = 0;
    if (porting->has_alone) {
        plans[count] = (Plan){"hottest",
                              {""},
                              porting->alone_s.value,
                              speedup_of(answer->cpu->warm_s, porting->alone_s),
                              porting->alone_travel.bytes_up,
                              porting->alone_travel.bytes_down,
                              NAN};
        APPEND(plans[count].words.text, "only the hottest, %s",
               porting->parts[porting->hottest].loop.place);
        count++;
    }
    if (porting->loop_count == 0 || !answer->gpu || !resident)
        return count;
    plans[count++] = (Plan){"all",
                            {"all, copied at the start and the end"},
                            answer->gpu->warm_s,
                            answer->point->speedup[answer->mode],
                            answer->gpu->timing->bytes_up + porting->travel.bytes_up,
                            answer->gpu->timing->bytes_down + porting->travel.bytes_down,
                            steps_to_repay_transfer(answer->point, answer->mode, porting->steps)};
    plans[count++] = (Plan){"kept",
                            {"all, kept on the GPU"},
                            resident->warm_s,
                            answer->point->speedup[MODE_RESIDENT],
                            porting->travel.bytes_up,
                            porting->travel.bytes_down,
                            NAN};
    return count;
}

Table porting_plans_data(const Porting *porting, const Answer *answer) {
    Table table = table_start(
        "port|time_s|speedup|speedup_low|speedup_high|bytes_up|bytes_down|steps_to_repay");
    Plan plans[MAX_PLANS];
    for (size_t i = 0, count = plans_of(porting, answer, plans); i < count; i++) {
        const Plan *plan = &plans[i];
        double numbers[] = {plan->seconds,       plan->speedup.value, plan->speedup.low,
                            plan->speedup.high,  plan->bytes_up,      plan->bytes_down,
                            plan->steps_to_repay};
        table_text(&table, plan->name);
        for (size_t n = 0; n < COUNT_OF(numbers); n++)
            table_number(&table, numbers[n]);
    }
    return table;
}

static Table loops_table(const Porting *porting, bool has_gpu) {
    Table table = table_start(has_gpu ? "loop|in|parallel in|>runs|>share|>CPU|>GPU|>speed-up"
                                      : "loop|in|parallel in|>runs|>share|>CPU");
    for (size_t i = 0; i <= porting->loop_count; i++) {
        const Part *part = &porting->parts[i];
        const double *seconds = part->seconds;
        bool is_loop = i < porting->loop_count, has_run = !is_loop || part->runs > 0;
        table_text(&table, is_loop ? part->loop.place : host_code);
        table_text(&table, is_loop ? part->loop.function : "");
        table_text(&table, is_loop ? part->loop.parallel : "");
        table_text(&table, is_loop ? format_size(part->runs).text : "");
        table_text(&table, format_percent(porting_share(porting, i)).text);
        for (BeSide side = BE_CPU; side <= (has_gpu ? BE_GPU : BE_CPU); side++)
            table_text(&table, has_run ? format_seconds(seconds[side]).text : "-");
        if (has_gpu)
            table_text(&table, is_loop && has_run
                                   ? format_ratio(seconds[BE_CPU] / seconds[BE_GPU]).text
                                   : "");
    }
    return table;
}

static bool print_plans(FILE *out, const Porting *porting, const Answer *answer, Error *error) {
    Table table = table_start("what is ported|>a call|>speed-up|>copied up|>copied down");
    Plan plans[MAX_PLANS];
    for (size_t i = 0, count = plans_of(porting, answer, plans); i < count; i++) {
        table_text(&table, plans[i].words.text);
        table_text(&table, format_seconds(plans[i].seconds).text);
        table_text(&table, format_speedup(plans[i].speedup).text);
        table_text(&table, format_bytes(plans[i].bytes_up).text);
        table_text(&table, format_bytes(plans[i].bytes_down).text);
    }
    fputc('\n', out);
    return table_finish(&table, out, FORMAT_TABLE, error);
}

static LongString conclusion(const Porting *porting, const Answer *answer) {
    LongString words = {""};
    double steps = steps_to_repay_transfer(answer->point, answer->mode, porting->steps);
    double host_share = porting_share(porting, porting->loop_count);

    if (isfinite(steps))
        APPEND(words.text,
               "With all loops on the GPU, copying the data there and back breaks even at %s %s "
               "between copies (worked out). ",
               format_calls(steps).text, steps == 1 ? "step" : "steps");
    if (isinf(steps))
        APPEND(words.text,
               "A step is no quicker on the GPU, so no number of steps repays the copies. ");
    if (porting->travel.place)
        APPEND(words.text,
               "The largest part of what comes down between the loops is %s, for the host code at "
               "%s. ",
               porting->travel.array, porting->travel.place);
    if (host_share >= 0.01 && porting_host_is_measurable(porting))
        APPEND(words.text,
               "Host code takes %s of the time, so no port of these loops gains more than %s.",
               format_percent(host_share).text, format_ratio(1 / host_share).text);
    return words;
}

static void print_paragraph(FILE *out, LongString words) {
    if (!words.text[0])
        return;
    fputc('\n', out);
    text_print_wrapped(out, "", words.text);
}

bool print_porting(FILE *out, const Porting *porting, const Answer *answer, Error *error) {
    bool has_gpu = !isnan(porting->parts[0].seconds[BE_GPU]);
    if (porting->loop_count == 0)
        return true;
    fprintf(out, "\nWhere the time of %s %s goes%s:\n\n", format_size(porting->steps).text,
            porting->steps == 1 ? "step" : "steps",
            has_gpu ? ", with the data on the GPU and a wait after each loop" : "");
    Table table = loops_table(porting, has_gpu);
    if (!table_finish(&table, out, FORMAT_TABLE, error) ||
        (has_gpu && answer->gpu && !print_plans(out, porting, answer, error)))
        return false;
    for (const Part *part = porting->parts; part < porting->parts + porting->loop_count; part++) {
        LongString words = {""};
        if (part->runs == 0)
            APPEND(words.text, "The loop at %s never runs at this size and with this data.",
                   part->loop.place);
        else if (part->loop.obstacle)
            APPEND(words.text, "The loop at %s stays on the CPU: it %s.", part->loop.place,
                   part->loop.obstacle);
        print_paragraph(out, words);
    }
    print_paragraph(out, conclusion(porting, answer));
    return true;
}
