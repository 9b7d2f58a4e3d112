#include "tables.h"

#include "report/run/variant_table.h"
#include "report/wording.h"
#include "support/macros.h"

#include <stdlib.h>

static size_t table_rows(const Table *table) {
    return table_has_rows(table) ? table->count / table->columns - 1 : 0;
}

/* 0 for the rows that a reader needs most. */
static int rank_of(const Point *point, const Result *result) {
    const Timing *timing = result->timing;
    Mode mode = timing->key.mode;
    bool is_best = result == point->best[mode];
    if (is_best && (mode == MODE_HOST || mode_has(mode, IN_HEADLINE)))
        return 0;
    if (timing->rung == RUNG_FIRST && (mode == MODE_PAGEABLE || timing->key.threads == 1))
        return 1;
    return is_best ? 2 : mode == MODE_HOST ? 3 : 4;
}

/* Removes the slowest result of the last rank from `results`, which are the point's own. */
static void drop_least_needed(Point *point, Result *results) {
    Result *least = results, *end = results + point->result_count;
    for (Result *other = results; other < end; other++)
        if (FIRST_ORDER(ORDER(rank_of(point, other), rank_of(point, least)),
                        ORDER(other->warm_s, least->warm_s)) > 0)
            least = other;
    memmove(least, least + 1, (size_t)(end - least - 1) * sizeof *least);
    point->result_count--;
    FOR_EACH_MODE (mode, ANY_MODE)
        if (point->best[mode] && point->best[mode] >= least)
            point->best[mode] = point->best[mode] == least ? NULL : point->best[mode] - 1;
}

Table answer_variant_table(const Answer *answer, size_t max_rows) {
    const MachineModel *model = &answer->analysis->model;
    const Point *whole = answer->point;
    Point point = *whole;
    Result *results = malloc(whole->result_count * sizeof *results);
    if (!results)
        return (Table){.out_of_memory = true};
    point.results = memcpy(results, whole->results, whole->result_count * sizeof *results);
    FOR_EACH_MODE (mode, ANY_MODE) {
        point.best[mode] = NULL; /* an interpolated time has no row */
        for (size_t i = 0; i < whole->result_count; i++)
            if (whole->best[mode] == &whole->results[i])
                point.best[mode] = &results[i];
    }
    Table table = variant_table(model, &point, true);
    while (table_rows(&table) > max_rows) {
        table_free(&table);
        drop_least_needed(&point, results);
        table = variant_table(model, &point, true);
    }
    free(results);
    return table;
}

static bool has_row(const Answer *answer, const Point *point) {
    return point->best[MODE_HOST] && (!answer->gpu || point->position == answer->point->position ||
                                      point_is_surveyed(point) ||
                                      ((point->best[MODE_TUNED] || point->best[MODE_RESIDENT]) &&
                                       curve_is_secondary(answer->curve) && answer->is_stored));
}

/* How many rows to skip, so that the case lies in the middle of those that are left. */
static size_t rows_to_skip(const Answer *answer, size_t max_rows) {
    size_t rows = 0, before = 0;
    FOR_EACH_POINT (point, answer->curve) {
        rows += has_row(answer, point);
        before += has_row(answer, point) && point->position < answer->point->position;
    }
    if (rows <= max_rows || before <= max_rows / 2)
        return 0;
    return before - max_rows / 2 < rows - max_rows ? before - max_rows / 2 : rows - max_rows;
}

Table answer_sweep_table(const Answer *answer, size_t max_rows) {
    Table table = table_start(
        short_string(">%.20s|>CPU%s", answer->curve->axis,
                     answer->gpu ? "|>tuned copies|>speed-up (95%)|>kept on the GPU" : "")
            .text);
    size_t skip = rows_to_skip(answer, max_rows), seen = 0;
    FOR_EACH_POINT (point, answer->curve) {
        const Result *cpu = point->best[MODE_HOST], *gpu = point->best[MODE_TUNED];
        if (!has_row(answer, point) || seen++ < skip || table_rows(&table) == max_rows)
            continue;
        table_text(&table, format_size(point->position).text);
        table_text(&table, format_seconds(cpu->time_s.value).text);
        if (!answer->gpu)
            continue;
        table_text(&table, gpu ? format_seconds(gpu->time_s.value).text : not_measured);
        table_text(&table, format_speedup(point->speedup[MODE_TUNED]).text);
        table_text(&table, format_speedup_at(point, MODE_RESIDENT).text);
    }
    return table;
}
