#include "gains.h"

#include "core/analysis/curves/interpolator.h"
#include "core/analysis/model/prediction.h"
#include "cupy.h"
#include "io/dtype.h"
#include "support/macros.h"

#include <math.h>
#include <stdlib.h>

/* Beyond this multiple of a curve's last work, extrapolating gives only an upper bound. */
static const double max_extrapolation = 16;

/* A call that took longer than this for its work was doing something else, such as starting its
 * library, or calling a costly comparison. */
static bool is_plausible(const Site *site, const ProxyWorkload *proxy) {
    const double fixed_s = 1e-3, seconds_per_work = 100e-9, seconds_per_byte = 250e-9;
    return site->cpu_s / (double)site->calls <
           fixed_s +
               site->factor * (seconds_per_work * proxy->work + seconds_per_byte * proxy->bytes);
}

static const Point *point_of(const Analysis *analysis, const ProxyWorkload *proxy) {
    if (!analysis)
        return NULL;
    FOR_EACH_CURVE (curve, analysis)
        FOR_EACH_POINT (point, curve)
            if (key_compare_problems(&point->results->timing->key, &proxy->key) == 0)
                return point;
    return NULL;
}

/* A call's kernels on resident data, and the plain copies of so many bytes. */
typedef struct {
    double kernel_s, start_s;
    const MachineModel *model;
    double seconds_per_byte; /* as measured; NaN to ask the model */
} Cost;

static double copies_for(Cost cost, double bytes_in, double bytes_out) {
    return isnan(cost.seconds_per_byte)
               ? performance_model_copies_s(cost.model, MODE_PAGEABLE, bytes_in, bytes_out)
               : cost.seconds_per_byte * (bytes_in + bytes_out);
}

static double kernel_at(const Site *site, const Point *point) {
    return site->by_numpy ? cupy_kernel_s(point) : point->best[MODE_RESIDENT]->warm_s;
}

static Cost measured_cost(const Gains *gains, const Site *site, const ProxyWorkload *proxy) {
    const Point *point = point_of(gains->measured, proxy);
    if (!point || !point->best[MODE_RESIDENT] || !point->best[MODE_PAGEABLE])
        return (Cost){.kernel_s = NAN};
    double copies_s = point->best[MODE_PAGEABLE]->warm_s - point->best[MODE_RESIDENT]->warm_s;
    return (Cost){kernel_at(site, point),
                  start_cost_s(&gains->measured->model, point, MODE_PAGEABLE),
                  .seconds_per_byte = fmax(0, copies_s) / proxy->bytes};
}

/* Interpolates the workload's own sweep at equal work, or a sweep in another type at equal bytes. A
 * non-square problem may have more bytes for its work, so the time to read those is a lower
 * bound. */
static Cost cost_from_curves(const Analysis *machine, const Site *site,
                             const ProxyWorkload *proxy) {
    const MachineModel *model = &machine->model;
    const char *workload = proxy->key.workload;
    const Curve *curve =
        curves_find(&machine->curves, (CurveFilter){workload, .dtype = proxy->key.dtype});
    if (!curve && !(proxy->traits & TRAIT_SIZE_IS_EDGE))
        curve = curves_find(&machine->curves, (CurveFilter){.workload = workload});
    if (!curve || !curve_last(curve, MODE_RESIDENT) || !curve->key.dtype)
        return (Cost){.kernel_s = NAN};
    Interpolator kernel = {.size = proxy->work * (double)dtype_of(proxy->key.dtype)->bytes /
                                   (double)dtype_of(curve->key.dtype)->bytes};
    Interpolator start = kernel;
    size_t variants = 0;
    FOR_EACH_POINT (point, curve)
        if (site->by_numpy && cupy_cusolver_variants(point) > variants)
            variants = cupy_cusolver_variants(point);
    FOR_EACH_POINT (point, curve) {
        if (point->best[MODE_RESIDENT] && cupy_cusolver_variants(point) >= variants)
            interpolator_add(&kernel, point->results->timing->work, kernel_at(site, point));
        if (point->best[MODE_PAGEABLE])
            interpolator_add(&start, point->results->timing->work,
                             start_cost_s(model, point, MODE_PAGEABLE));
    }
    /* Small problems do not fill a GPU, so far beyond them the extrapolation is only an upper
     * bound. */
    bool is_far = kernel.above == 0 && kernel.size > max_extrapolation * kernel.below;
    if (is_far && interpolator_value(kernel) * site->factor * (double)site->calls > site->cpu_s)
        return (Cost){.kernel_s = NAN};
    double memory_s = model->launch_s + proxy->bytes / ceiling_of(model, BE_GPU, "read", 0, 0);
    return (Cost){fmax(interpolator_value(kernel), memory_s),
                  fmax(model->context_s, fmax(start.below_s, start.above_s)), model, NAN};
}

/* How much longer a call takes than its proxy, whose work is `factor` times less. A small problem
 * mostly waits for launches, so its time grows more slowly than its work, as the curve shows. */
static double growth_on_gpu(const Analysis *machine, const Site *site, const ProxyWorkload *proxy) {
    ProxyWorkload larger = *proxy;
    larger.work *= site->factor;
    double growth = cost_from_curves(machine, site, &larger).kernel_s /
                    cost_from_curves(machine, site, proxy).kernel_s;
    return isnan(growth) ? site->factor : fmin(site->factor, fmax(1, growth));
}

static void predict_call(const Gains *gains, const Site *site, const ProxyWorkload *proxy,
                         Gain *gain) {
    double calls = (double)site->calls;
    if (!proxy->key.workload[0] || !(site->bytes_in + site->bytes_out > 0) ||
        !is_plausible(site, proxy))
        return;
    const Point *on_own_cpu = point_of(gains->on_own_cpu, proxy);
    if (on_own_cpu && on_own_cpu->best[MODE_HOST]) {
        gain->own_cpu_s = calls * site->factor * on_own_cpu->best[MODE_HOST]->warm_s;
        gain->remedy = remedy_for(site, gains->on_own_cpu, on_own_cpu);
    }
    Cost cost = measured_cost(gains, site, proxy);
    gain->is_measured = !isnan(cost.kernel_s);
    if (!gain->is_measured)
        cost = cost_from_curves(gains->machine, site, proxy);
    if (isnan(cost.kernel_s)) {
        gain->lacks_curve = true;
        return;
    }
    double kernels_s = calls * growth_on_gpu(gains->machine, site, proxy) * cost.kernel_s;
    double plain_s = copies_for(cost, site->bytes_in / calls, site->bytes_out / calls);
    double copies = calls * (site->by_numpy ? cupy_copies_s(site, plain_s) : plain_s);
    double new_share =
        (site->new_bytes_in + site->new_bytes_out) / (site->bytes_in + site->bytes_out);
    Winner winner = likely_winner(site->cpu_s / (kernels_s + copies));
    /* Where scikit-learn is at work, NumPy's small calls are its own, and nobody would move them.
     */
    if (site->by_numpy && gains->breakdown->over_numpy == sklearn_package && winner != WINNER_GPU)
        return;
    gain->gpu_s = kernels_s + copies;
    gain->kept_s = kernels_s + copies * fmin(1, new_share);
    gain->start_s =
        fmax(0, cost.start_s) +
        (site->by_numpy ? cupy_import_s(gains->recording) + cupy_start_s(site, plain_s) : 0);
    gain->winner = winner;
}

static void predict_region(const MachineModel *model, const Site *site, Gain *gain) {
    double calls = (double)site->calls;
    if (site->bytes_in + site->bytes_out >= 0)
        gain->copies_s =
            calls * performance_model_copies_s(model, MODE_PAGEABLE, site->bytes_in / calls,
                                               site->bytes_out / calls);
    /* What the host touches comes down, and what it writes goes up again. */
    if (site->serial_bytes_in + site->serial_bytes_out >= 0)
        gain->serial_copies_s =
            calls * performance_model_copies_s(model, MODE_PAGEABLE, site->serial_bytes_out / calls,
                                               site->serial_bytes_in / calls);
    gain->to_beat_s = site->cpu_s - calls * model->launch_s - fmax(0, gain->copies_s);
    gain->winner = gain->to_beat_s > 0 ? WINNER_NONE : WINNER_CPU;
}

/* What moving one site's calls does to the program's time. */
typedef struct {
    const Site *site;
    double saved_s, dropped_s, start_s;
} Move;

static void add_to_port(Port *port, Move move) {
    port->seconds += fmax(0, move.start_s - port->start_s) - move.saved_s - move.dropped_s;
    port->start_s = fmax(port->start_s, move.start_s);
    port->dropped_s += move.dropped_s;
    port->part_s += move.site->cpu_s + move.dropped_s;
    if (port->sites++ == 0 || move.saved_s > port->leader_s) {
        port->leader = move.site;
        port->leader_s = move.saved_s;
    }
}

static int compare_starts(const void *left, const void *right) {
    return ORDER(((const Move *)left)->start_s, ((const Move *)right)->start_s);
}

/* Of two that lose, the better is the one that a shorter run would repay. */
static bool is_better(Port a, Port b, double wall_s) {
    if (fmin(a.seconds, b.seconds) < wall_s)
        return a.seconds < b.seconds;
    return a.start_s / (wall_s - a.seconds + a.start_s) <
           b.start_s / (wall_s - b.seconds + b.start_s);
}

/* A port pays only the longest start-up among its calls. So the sites are added in order of
 * start-up, and the best prefix is taken. `moves` has room for every site. */
static Port fastest_port(const Gains *gains, bool keeps, Move *moves) {
    size_t count = 0;
    for (size_t i = 0; i < gains->recording->count; i++) {
        const Gain *gain = &gains->sites[i];
        double saved_s = gains->recording->sites[i].cpu_s - (keeps ? gain->kept_s : gain->gpu_s);
        if (saved_s > 0)
            moves[count++] =
                (Move){&gains->recording->sites[i], saved_s, gain->dropped_s, gain->start_s};
    }
    qsort(moves, count, sizeof *moves, compare_starts);
    Port port = {.seconds = gains->recording->program.wall_s}, best = port;
    for (size_t i = 0; i < count; i++) {
        add_to_port(&port, moves[i]);
        if (i == 0 || is_better(port, best, gains->recording->program.wall_s))
            best = port;
    }
    return best;
}

/* A thread that computes beside the calls takes as long as before. */
static void wait_for_other_threads(const Recording *recording, Port *port) {
    const WatchedProgram *program = &recording->program;
    double least_s = port->start_s + fmin(program->wall_s, recording_unexplained_s(recording) +
                                                               fmax(0, program->beside_s));
    port->is_limited_by_threads = least_s > 1.1 * port->seconds;
    port->seconds = fmax(port->seconds, least_s);
}

static void predict_site(Gains *gains, size_t index, double dropped_share) {
    const Site *site = &gains->recording->sites[index];
    Gain *gain = &gains->sites[index];
    *gain = (Gain){NAN,
                   NAN,
                   .own_cpu_s = NAN,
                   .remedy.kind = REMEDY_NONE,
                   .copies_s = NAN,
                   .serial_copies_s = NAN,
                   .to_beat_s = NAN};
    if (site->kind == SITE_REGION && site_package(site)->route == ROUTE_OWN_CODE)
        predict_region(&gains->machine->model, site, gain);
    else if (site_is_users_call(site))
        predict_call(gains, site, &gains->proxies[index], gain);
    gain->dropped_s = cupy_dropped_s(site, dropped_share);
    if (site->cpu_s > gain->own_cpu_s)
        add_to_port(&gains->own_cpu, (Move){site, site->cpu_s - gain->own_cpu_s, 0, 0});
    if (gain->remedy.kind != REMEDY_NONE)
        add_to_port(&gains->remedies[gain->remedy.kind],
                    (Move){site, site->cpu_s - gain->remedy.seconds, 0, 0});
    gains->uncovered_cpu_s += gain->lacks_curve ? site->cpu_s : 0;
    if (isnan(gain->gpu_s))
        return;
    add_to_port(&gains->all,
                (Move){site, site->cpu_s - gain->gpu_s, gain->dropped_s, gain->start_s});
    gains->by_cupy |= site->by_numpy;
    gains->predicted_cpu_s += site->cpu_s;
}

const Curve *gains_curve_for(const Gains *gains, const KnownWork *work) {
    const Curve *curve =
        curves_find(&gains->machine->curves, (CurveFilter){work->workload, .dtype = work->dtype});
    return curve && curve_last(curve, MODE_PAGEABLE) && curve_last(curve, MODE_RESIDENT) ? curve
                                                                                         : NULL;
}

static void count_covered(Gains *gains) {
    const Breakdown *breakdown = gains->breakdown;
    gains->covered_cpu_s = gains->predicted_cpu_s;
    for (const WorkTime *work = breakdown->works; work < breakdown->works + breakdown->work_count;
         work++) {
        if (!work->known || !work->known->workload)
            continue;
        if (gains_curve_for(gains, work->known))
            gains->covered_cpu_s += work->seconds;
        else
            gains->uncovered_cpu_s += work->seconds;
    }
}

bool gains_find(Gains *gains, Error *error) {
    const Recording *recording = gains->recording;
    Move *moves = calloc(recording->count + 1, sizeof *moves);
    gains->sites = calloc(recording->count + 1, sizeof *gains->sites);
    if (!gains->sites || !moves) {
        free(moves);
        return FAIL_MEMORY(error);
    }
    gains->all = gains->own_cpu = (Port){.seconds = recording->program.wall_s};
    for (RemedyKind kind = 0; kind < REMEDY_NONE; kind++)
        gains->remedies[kind] = gains->all;
    double dropped_share = cupy_dropped_share(recording);
    for (size_t i = 0; i < recording->count; i++)
        predict_site(gains, i, dropped_share);
    gains->best = fastest_port(gains, false, moves);
    gains->kept = fastest_port(gains, true, moves);
    free(moves);
    wait_for_other_threads(recording, &gains->all);
    wait_for_other_threads(recording, &gains->best);
    wait_for_other_threads(recording, &gains->kept);
    wait_for_other_threads(recording, &gains->own_cpu);
    for (RemedyKind kind = 0; kind < REMEDY_NONE; kind++)
        wait_for_other_threads(recording, &gains->remedies[kind]);
    count_covered(gains);
    return true;
}

double gains_speedup(const Gains *gains) {
    return gains->recording->program.wall_s /
           (gains->best.sites ? gains->best : gains->all).seconds;
}

double gains_context_s(const Gains *gains) {
    return fmax(0, gains->machine->model.context_s);
}

double gains_limit(const Gains *gains, double seconds) {
    double wall_s = gains->recording->program.wall_s;
    return wall_s / (wall_s - seconds + gains_context_s(gains));
}
