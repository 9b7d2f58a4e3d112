#include "missing_gpu.h"

#include "estimate_words.h"
#include "report/wording.h"
#include "support/macros.h"

#include <math.h>

Table missing_gpu_table(Format format) {
    return table_start(
        format == FORMAT_TABLE
            ? ">size|>CPU, measured|>GPU, estimated|>speed-up, estimated|>if kept, estimated|winner"
            : "machine|size|cpu_s|estimated_gpu_s|estimated_speedup|estimated_resident_s|estimated_"
              "verdict");
}

static Loop known_at(const Point *point, KnownCounts known) {
    Loop loop = point == known.point ? *known.loop : loop_at(point);
    loop.items = point != known.point && known.items_are_unknown ? NAN : loop.items;
    return loop;
}

/* With no slow end, only the bound is known. */
static ShortString speedup_in_words(double cpu_s, Interval gpu_s) {
    Interval speedup = speedup_of(cpu_s, gpu_s);
    return isnan(speedup.low) && !isnan(speedup.high) ? format_estimated_speedup(speedup)
                                                      : format_speedup(speedup);
}

void missing_gpu_add(Table *table, const Analysis *machine, const Curve *curve, KnownCounts known,
                     Format format) {
    FOR_EACH_POINT (point, curve) {
        if (!point->best[MODE_HOST])
            continue;
        Loop loop = known_at(point, known);
        size_t own_calls = point->best[MODE_HOST]->timing->key.calls;
        PredictionInput input = {loop, .calls = own_calls ? (double)own_calls : known.calls};
        Prediction prediction = prediction_of(machine, &input);
        Interval gpu_s = prediction.gpu_s[prediction.mode],
                 resident_s = prediction.gpu_s[MODE_RESIDENT];
        size_t size = point->best[MODE_HOST]->timing->key.size;
        const double numbers[] = {(double)size, loop.cpu_s, gpu_s.value, loop.cpu_s / gpu_s.value,
                                  resident_s.value};
        const ShortString texts[] = {
            format_size(size), format_seconds(loop.cpu_s),
            isnan(gpu_s.value) ? short_string("at least %s", format_seconds(gpu_s.low).text)
                               : format_seconds(gpu_s.value),
            speedup_in_words(loop.cpu_s, gpu_s), speedup_in_words(loop.cpu_s, resident_s)};
        if (format != FORMAT_TABLE)
            table_text(table, machine->results.folder.text);
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            if (format == FORMAT_TABLE)
                table_text(table, texts[i].text);
            else
                table_number(table, numbers[i]);
        }
        table_text(table, estimate_verdict_name(&prediction));
    }
}

bool missing_gpu_print(FILE *out, const Analysis *machine, const Curve *curve, KnownCounts known,
                       Error *error) {
    Table table = missing_gpu_table(FORMAT_TABLE);
    LongString heading = {""};
    APPEND(heading.text,
           "%s has no GPU timings here. These are ESTIMATES, of %s %s of %s, "
           "or with all of it kept on the GPU, for %s:",
           curve->name.text,
           known.calls > 0 || same(curve->axis, "calls") ? "calls, with their share of start-up,"
                                                         : "warm calls",
           mode_in_words(isnan(performance_model_copies_s(&machine->model, MODE_STAGED, 1, 1))
                             ? MODE_PAGEABLE
                             : MODE_TUNED),
           curve->key.keep == KEEP_NONE ? "all their data" : "the data that is not kept",
           estimate_source(machine).text);
    fputc('\n', out);
    text_print_wrapped(out, "", heading.text);
    fputc('\n', out);
    missing_gpu_add(&table, machine, curve, known, FORMAT_TABLE);
    return table_finish(&table, out, FORMAT_TABLE, error);
}
