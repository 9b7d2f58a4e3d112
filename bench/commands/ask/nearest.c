#include "nearest.h"

#include "core/analysis/curves/interpolation.h"
#include "core/analysis/curves/interpolator.h"
#include "io/dtype.h"
#include "report/wording.h"

#include <math.h>

/* How far each difference counts. A number counts 1 more for each factor of 16. */
static const double other_value = 1, other_keep = 1.5, other_situation = 2, other_precision = 3,
                    no_copies = 3, lone_option = 4;

static double distance_between(double a, double b) {
    return other_value + (a > 0 && b > 0 ? fabs(log2(a / b)) / 4 : 1);
}

void nearest_note(NearestCase *nearest, double distance, const char *difference) {
    nearest->distance += distance;
    APPEND(nearest->differs.text, "%s%s", nearest->differs.text[0] ? "; " : "", difference);
}

static void note_value(NearestCase *nearest, double distance, const char *name, const char *stored,
                       const char *wanted) {
    LongString words = {""};
    APPEND(words.text, "%s %s in place of %s", name, stored, wanted);
    if (!same(stored, wanted))
        nearest_note(nearest, distance, words.text);
}

static void note_count(NearestCase *nearest, const char *name, size_t stored, size_t wanted) {
    if (stored != wanted)
        note_value(nearest, distance_between((double)stored, (double)wanted), name,
                   short_string("%zu", stored).text, short_string("%zu", wanted).text);
}

/* Returns whether the wanted case has an extent that the stored one lacks, such as a product's K.
 * Their sizes then mean different things. */
static bool note_options(NearestCase *nearest, const CaseKey *stored, const CaseKey *wanted) {
    Settings theirs = {0}, ours = {0};
    bool is_reshaped = false;
    settings_read(&theirs, stored->options);
    settings_read(&ours, wanted->options);
    for (size_t i = 0; i < ours.count; i++) {
        const char *name = ours.names[i], *value = settings_get(&theirs, name);
        double number = (double)key_position(wanted, name);
        if (value)
            note_value(nearest, distance_between((double)key_position(stored, name), number), name,
                       value, ours.values[i]);
        else
            nearest_note(nearest, lone_option,
                         short_string("without %s=%.60s", name, ours.values[i]).text);
        is_reshaped |= !value && number > 0;
    }
    for (size_t i = 0; i < theirs.count; i++)
        if (!settings_get(&ours, theirs.names[i]))
            nearest_note(nearest, lone_option,
                         short_string("with %s=%.60s", theirs.names[i], theirs.values[i]).text);
    return is_reshaped;
}

static void note_dtype(NearestCase *nearest, BeDtype stored, BeDtype wanted) {
    const Dtype *a = dtype_of(stored), *b = dtype_of(wanted);
    double distance = distance_between((double)a->bytes, (double)b->bytes);
    if (stored != wanted && stored && wanted)
        note_value(nearest,
                   dtype_is_reduced(stored) == dtype_is_reduced(wanted) ? distance
                                                                        : other_precision,
                   "dtype", a->name, b->name);
}

static void note_keep(NearestCase *nearest, Keep stored, Keep wanted) {
    nearest->as_kept = wanted == KEEP_ALL && stored != KEEP_ALL;
    if (nearest->as_kept)
        nearest_note(
            nearest, stored == KEEP_NONE ? other_value : other_keep,
            "its time with the data kept in place of --keep all, so no result is read back");
    else
        note_value(nearest, other_keep, "keep", keep_names[stored], keep_names[wanted]);
}

static bool has_copies(const Point *point) {
    return point->best[MODE_PAGEABLE] || point->best[MODE_TUNED];
}

static bool covers(const NearestCase *nearest, size_t position, size_t threads) {
    InterpolatedPoint room;
    const Point *point =
        interpolate_point(nearest->curve, position, (CpuChoice){threads, NAN}, &room);
    return point && (point->best[MODE_RESIDENT] || (has_copies(point) && !nearest->as_kept));
}

static size_t position_of_work(const Curve *curve, double work) {
    Interpolator interpolator = {.size = work};
    FOR_EACH_POINT (point, curve)
        if (point->best[MODE_HOST])
            interpolator_add(&interpolator, point->best[MODE_HOST]->timing->work,
                             (double)point->position);
    return (size_t)fmax(1, fmin(1e15, round(interpolator_value(interpolator))));
}

static bool is_nearer(size_t candidate, size_t best, size_t wanted) {
    return best == 0 || distance_between((double)candidate, (double)wanted) <
                            distance_between((double)best, (double)wanted);
}

/* 0 if the curve has both sides nowhere. */
static size_t nearest_position(const NearestCase *nearest, size_t wanted) {
    size_t best = 0;
    if (covers(nearest, wanted, 0))
        return wanted;
    FOR_EACH_POINT (point, nearest->curve)
        if (is_nearer(point->position, best, wanted) && covers(nearest, point->position, 0))
            best = point->position;
    return best;
}

static size_t nearest_threads(const NearestCase *nearest, size_t wanted) {
    size_t best = 0;
    if (covers(nearest, nearest->position, wanted))
        return wanted;
    for (size_t i = 0; i < nearest->curve->row_count; i++) {
        size_t threads = nearest->curve->rows[i].timing->key.threads;
        if (threads && is_nearer(threads, best, wanted) &&
            covers(nearest, nearest->position, threads))
            best = threads;
    }
    return best;
}

static NearestCase nearest_on(const Curve *curve, const WantedCase *wanted) {
    NearestCase nearest = {.curve = curve};
    CaseKey sweep = key_of_sweep(&wanted->key, curve->axis);
    size_t asked = key_position(&wanted->key, curve->axis);
    note_dtype(&nearest, curve->key.dtype, sweep.dtype);
    bool is_reshaped = note_options(&nearest, &curve->key, &sweep);
    note_keep(&nearest, curve->key.keep, sweep.keep);
    note_value(&nearest, other_situation, "situation", situation_names[curve->key.situation],
               situation_names[sweep.situation]);
    note_count(&nearest, "size", curve->key.size, sweep.size);
    nearest.position = nearest_position(
        &nearest, is_reshaped || asked == 0 ? position_of_work(curve, wanted->work) : asked);
    if (nearest.position == 0)
        return (NearestCase){0};
    note_count(&nearest, curve->axis, nearest.position, asked);
    InterpolatedPoint room;
    const Point *point = interpolate_point(curve, nearest.position, (CpuChoice){0, NAN}, &room);
    if (nearest.distance > 0 && !nearest.as_kept && !has_copies(point))
        nearest.distance += no_copies;
    return nearest;
}

/* A sweep that was measured with --calls has start-up in its times, so it stands for no other. Nor
 * does a user's own workload, which may have a built-in one's name. */
NearestCase nearest_case(const Analysis *stored, const WantedCase *wanted) {
    NearestCase best = {0};
    FOR_EACH_CURVE (curve, stored) {
        if (!same(curve->key.workload, wanted->key.workload) || curve->suite == SUITE_PLUG_IN ||
            curve->key.calls || same(curve->axis, "calls"))
            continue;
        NearestCase other = nearest_on(curve, wanted);
        if (other.curve && (!best.curve || other.distance < best.distance))
            best = other;
    }
    if (best.curve && wanted->threads) {
        best.threads = nearest_threads(&best, wanted->threads);
        note_count(&best, "threads", best.threads, wanted->threads);
    }
    return best;
}
