#include "port_rows.h"

#include "core/analysis/curves/interpolator.h"

#include <math.h>

/* Two hosts of one kind differ by up to the first factor. Start-up differs more, with the driver's
 * state and the libraries that are loaded. */
static const double alike = 1.5, alike_start = 3;

static PortRow row_of(double seconds, bool is_worked_out) {
    return (PortRow){seconds, seconds / alike, seconds * alike, is_worked_out};
}

/* A batch's items are its products. */
CaseScale case_scale(const Workload *workload, const CaseKey *key, double work, double bytes) {
    const char *batch = workload->stands_for.option, *steps = workload->steps_option;
    return (CaseScale){work, bytes, batch ? key_position(key, batch) : key->size,
                       steps ? key_position(key, steps) : 0};
}

static double warm_s(const Result *result) {
    return result ? result->warm_s : NAN;
}

/* A plain variant is timed at few sizes, so the others' times follow its work. */
static PortRow plain_row(const Answer *answer, Mode mode, size_t threads) {
    const Result *here = point_find(answer->point, mode, RUNG_FIRST, threads);
    Interpolator interpolator = {.size = answer->cpu->timing->work};
    FOR_EACH_POINT (point, answer->curve) {
        const Result *there = point_find(point, mode, RUNG_FIRST, threads);
        if (there)
            interpolator_add(&interpolator, there->timing->work, there->warm_s);
    }
    return row_of(here ? here->warm_s : interpolator_value(interpolator), !here);
}

static double one_thread_s(const Point *point) {
    double least_s = NAN;
    for (size_t i = 0; i < point->result_count; i++) {
        const Timing *timing = point->results[i].timing;
        if (timing->key.mode == MODE_HOST && timing->key.threads == 1 && timing->rung != RUNG_FIRST)
            least_s = fmin(least_s, point->results[i].warm_s);
    }
    return least_s;
}

/* All but a launch's time grows with the work or the bytes. */
static double scaled_s(const Answer *answer, double seconds, double factor) {
    double fixed_s = fmin(seconds, fmax(0, answer->analysis->model.launch_s));
    return fixed_s + (seconds - fixed_s) * factor;
}

static double copies_in(const Answer *answer, Mode mode, CaseScale scale) {
    const Point *point = answer->point;
    double seconds = warm_s(point->best[mode]) - fmax(0, warm_s(point->best[MODE_RESIDENT]));
    return scaled_s(answer, seconds < 0 ? 0 : seconds, scale.bytes);
}

/* Queued launches are quicker than those that each wait. */
static PortRow launch_each_item(const Answer *answer, size_t items, double rest_s) {
    const MachineModel *model = &answer->analysis->model;
    double queued_s = rest_s + launches_s(model, (double)items),
           waited_s = rest_s + model->launch_s * (double)items;
    return items > 1 ? (PortRow){waited_s, queued_s / alike, waited_s * alike, true}
                     : row_of(NAN, true);
}

static void add_gpu_rows(const Answer *answer, CaseScale scale, PortRow *rows) {
    const Point *point = answer->point;
    bool is_scaled = scale.work != 1 || scale.bytes != 1;
    bool copies = answer->cpu->timing->key.keep != KEEP_ALL && answer->headline == MODE_TUNED;
    double kept_s = scaled_s(answer, warm_s(point->best[MODE_RESIDENT]), scale.work);
    double kernel_s = fmax(0, kept_s);
    double plain_copies_s = copies ? copies_in(answer, MODE_PAGEABLE, scale) : 0;
    double first_port_s = kernel_s + plain_copies_s;
    PortRow plain_kernel = plain_row(answer, MODE_RESIDENT, 0);

    rows[ROW_GOOD_PORT] = row_of(kernel_s + copies_in(answer, answer->headline, scale), is_scaled);
    rows[ROW_PLAIN_KERNEL] =
        row_of(scaled_s(answer, plain_kernel.seconds, scale.work) + plain_copies_s,
               is_scaled || plain_kernel.is_worked_out || copies);
    rows[ROW_LAUNCH_EACH_ITEM] = launch_each_item(answer, scale.items, first_port_s);
    double start_s =
        start_cost_s(&answer->analysis->model, point, answer->mode) / fmax(1, answer->calls);
    double call_s = isnan(first_port_s) ? rows[ROW_GOOD_PORT].seconds : first_port_s;
    rows[ROW_START_UP] = (PortRow){start_s + call_s, start_s / alike_start + call_s,
                                   start_s * alike_start + call_s, true};
    if (!copies)
        return;
    rows[ROW_KEPT] = row_of(kept_s, is_scaled);
    rows[ROW_PLAIN_COPIES] = row_of(first_port_s, is_scaled);
    rows[ROW_MANAGED] = row_of(kernel_s + copies_in(answer, MODE_MANAGED, scale), is_scaled);
    if (scale.steps > 1)
        rows[ROW_COPIES_EACH_STEP] = row_of(kernel_s + (double)scale.steps * plain_copies_s, true);
}

static void add_cpu_rows(const Answer *answer, CaseScale scale, PortRow *rows) {
    rows[ROW_BEST_CPU] = row_of(answer->point->best[MODE_HOST]->warm_s, false);
    rows[ROW_ONE_THREAD] = row_of(one_thread_s(answer->point), false);
    rows[ROW_PLAIN_THREADS] = plain_row(answer, MODE_HOST, 0);
    rows[ROW_PLAIN_SERIAL] = plain_row(answer, MODE_HOST, 1);
    for (RowKind kind = ROW_BEST_CPU; kind < ROW_COUNT; kind++)
        rows[kind] =
            row_of(rows[kind].seconds * scale.work, rows[kind].is_worked_out || scale.work != 1);
}

/* A mistake that costs next to nothing here explains nothing. */
static void drop_if_harmless(PortRow *row, PortRow without) {
    if (row->seconds < 1.2 * without.seconds)
        *row = row_of(NAN, false);
}

void port_rows_of(const Answer *answer, CaseScale scale, PortRow rows[ROW_COUNT]) {
    for (RowKind kind = 0; kind < ROW_COUNT; kind++)
        rows[kind] = row_of(NAN, false);
    add_gpu_rows(answer, scale, rows);
    add_cpu_rows(answer, scale, rows);
    PortRow first_port =
        rows[isnan(rows[ROW_PLAIN_COPIES].seconds) ? ROW_GOOD_PORT : ROW_PLAIN_COPIES];
    for (RowKind kind = ROW_PLAIN_KERNEL; kind < GPU_ROW_COUNT; kind++)
        drop_if_harmless(&rows[kind], kind == ROW_MANAGED ? rows[ROW_GOOD_PORT] : first_port);
    drop_if_harmless(&rows[ROW_PLAIN_COPIES], rows[ROW_GOOD_PORT]);
    if (rows[ROW_PLAIN_THREADS].seconds * 1.2 > rows[ROW_PLAIN_SERIAL].seconds)
        rows[ROW_PLAIN_THREADS] = row_of(NAN, false);
    for (RowKind kind = ROW_ONE_THREAD; kind < ROW_COUNT; kind++)
        drop_if_harmless(&rows[kind], rows[ROW_BEST_CPU]);
}

RowKind row_resembled(const PortRow *rows, RowKind first, RowKind end, double seconds) {
    RowKind best = end;
    for (RowKind kind = first; kind < end; kind++)
        if (resembles(rows[kind], seconds) &&
            (best == end ||
             fabs(log(seconds / rows[kind].seconds)) < fabs(log(seconds / rows[best].seconds))))
            best = kind;
    return best;
}
