#include "data.h"

#include "core/analysis/curves/interpolation.h"
#include "core/analysis/curves/sensitivity.h"
#include "core/analysis/curves/zones.h"
#include "core/analysis/model/accuracy.h"
#include "report/wording.h"

#include <math.h>

static void add_curve(Table *table, const Curve *curve) {
    table_text(table, curve->key.workload);
    table_text(table, key_sweep_params(&curve->key).text);
}

static void add_interval(Table *table, Interval interval) {
    table_number(table, interval.value);
    table_number(table, interval.low);
    table_number(table, interval.high);
}

/* Of the GPU's slots before `end`. */
static Table crossings_data(const Analysis *analysis, Mode end) {
    Table table =
        table_start("workload|params|mode|outcome|low|high|best_guess|axis|largest|speedup|"
                    "speedup_low|speedup_high|travel_low|travel_high");
    FOR_EACH_CURVE (curve, analysis) {
        FOR_EACH_SLOT (mode, ON_GPU) {
            const Point *last = curve_last(curve, mode);
            if (!last || mode >= end)
                continue;
            add_curve(&table, curve);
            table_text(&table, slot_name(mode));
            table_text(&table, outcome_names[curve->crossings[mode].outcome]);
            table_number(&table, (double)curve->crossings[mode].low);
            table_number(&table, (double)curve->crossings[mode].high);
            table_number(&table, curve->crossings[mode].best_guess);
            table_text(&table, curve->axis);
            table_number(&table, (double)last->position);
            add_interval(&table, last->speedup[mode]);
            Sensitivity sensitivity = sensitivity_of(curve, mode);
            table_number(&table, sensitivity.low);
            table_number(&table, sensitivity.high);
        }
    }
    return table;
}

Table breakeven_data(const Analysis *analysis) {
    return crossings_data(analysis, MODE_COUNT);
}

Table verdicts_data(const Analysis *analysis) {
    return crossings_data(analysis, MODE_SLOTS);
}

Table headline_data(const Analysis *analysis) {
    Table table = table_start("workload|params|data|outcome|low|high|best_guess|axis|cpu_s");
    FOR_EACH_CURVE (curve, analysis) {
        FOR_EACH_HEADLINE (mode) {
            Crossing crossing = curve->crossings[mode];
            if (crossing.outcome == OUTCOME_NONE)
                continue;
            add_curve(&table, curve);
            table_text(&table, modes[mode].label);
            table_text(&table, outcome_names[crossing.outcome]);
            table_number(&table, (double)crossing.low);
            table_number(&table, (double)crossing.high);
            table_number(&table, crossing.best_guess);
            table_text(&table, curve->axis);
            table_number(
                &table, isnan(crossing.best_guess) ? NAN : cpu_time_at(curve, crossing.best_guess));
        }
    }
    return table;
}

Table speedup_data(const Analysis *analysis) {
    Table table = table_start("workload|params|axis|position|mode|cpu_variant|cpu_threads|cpu_s|"
                              "gpu_variant|gpu_s|speedup|speedup_low|speedup_high|rounds|"
                              "calls_to_repay_transfer|calls_to_repay_start|tuned");
    FOR_EACH_CURVE (curve, analysis) {
        FOR_EACH_POINT (point, curve) {
            const Result *cpu = point->best[MODE_HOST];
            FOR_EACH_MODE (mode, ON_GPU) {
                const Result *gpu = point->best[mode];
                if (!cpu || !gpu)
                    continue;
                add_curve(&table, curve);
                table_text(&table, curve->axis);
                table_number(&table, (double)point->position);
                table_text(&table, modes[mode].name);
                table_text(&table, cpu->timing->key.variant);
                table_number(&table, (double)cpu->timing->key.threads);
                table_number(&table, cpu->time_s.value);
                table_text(&table, gpu->timing->key.variant);
                table_number(&table, gpu->time_s.value);
                add_interval(&table, point->speedup[mode]);
                table_number(&table, fmin((double)cpu->rounds, (double)gpu->rounds));
                table_number(&table, mode_has(mode, MOVES_DATA)
                                         ? calls_to_repay_transfer(point, mode)
                                         : NAN);
                table_number(&table, calls_to_repay_start(&analysis->model, point, mode));
                table_text(&table, gpu == point->best[MODE_TUNED] ? "yes" : "no");
            }
        }
    }
    return table;
}

Table roof_data(const Analysis *analysis) {
    Table table = table_start("workload|params|size|side|variant|threads|mode|rounds|time_s|low_s|"
                              "high_s|roof|share");
    FOR_EACH_CURVE (curve, analysis) {
        FOR_EACH_POINT (point, curve) {
            for (size_t i = 0; i < point->result_count; i++) {
                const Result *result = &point->results[i];
                const Timing *timing = result->timing;
                Roof roof = roof_of(&analysis->model, result);
                table_text(&table, timing->key.workload);
                table_text(&table, key_params(&timing->key).text);
                table_number(&table, (double)timing->key.size);
                table_text(&table, side_names[timing->key.side]);
                table_text(&table, timing->key.variant);
                table_number(&table, (double)timing->key.threads);
                table_text(&table, modes[timing->key.mode].name);
                table_number(&table, (double)result->rounds);
                add_interval(&table, result->time_s);
                table_text(&table, roof_names[roof.kind]);
                table_number(&table, roof.share);
            }
        }
    }
    return table;
}

static void add_accuracies(Table *table, const Analysis *analysis, const char *name, Scope scope) {
    FOR_EACH_MODE (mode, ANY_MODE) {
        Accuracy accuracy = prediction_accuracy(analysis, scope, mode);
        if (accuracy.cases == 0)
            continue;
        table_text(table, name);
        table_text(table, scope.curve ? key_sweep_params(&scope.curve->key).text : "");
        table_text(table, mode == MODE_HOST ? "with-copies" : modes[mode].name);
        table_number(table, (double)accuracy.cases);
        table_number(table, accuracy.median_error);
        table_number(table, (double)accuracy.in_range);
        table_number(table, (double)accuracy.clear_cases);
        table_number(table, (double)accuracy.right_winners);
        table_number(table, accuracy.median_bias);
    }
}

Table accuracy_data(const Analysis *analysis) {
    Table table = table_start(
        "workload|params|mode|cases|median_error|in_range|clear_cases|right_winners|median_bias");
    add_accuracies(&table, analysis, "all", (Scope){0});
    add_accuracies(&table, analysis, "all patterns", (Scope){.suite = SUITE_PATTERNS});
    FOR_EACH_CURVE (curve, analysis)
        add_accuracies(&table, analysis, curve->key.workload, (Scope){.curve = curve});
    return table;
}
