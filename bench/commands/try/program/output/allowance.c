#include "allowance.h"

#include <float.h>

/* One pair of runs may show less than the usual spread. */
static const double MARGIN = 10;
/* Runs of one build that differ by more than this share show a timing, a date or chance. */
static const double WIDELY = 1e-3;
/* The largest share of a result that is ever put down to rounding. */
static const double ROUNDING_CAP = 1e-3;
/* Below this size, or this share of its column's, a number that moves may be all rounding noise,
 * as a residual is. Another run's noise may be many times as large. */
static const double NOISE = 1e-5, NOISE_MARGIN = 1000, NOISE_CAP = 30;
/* The deeper noise lies, the more it varies: 1e-15 may come out as 1e-12, and 1e-50 as 1e-40. */
static const double NOISE_POWER = 0.8;
/* The share of a column's scale that doubles lose to cancellation, even if no run has shown it. */
static const double CANCELLATION = 1e-12;
/* A number adds no more to its scale than this, so that a large one hides no other's error. */
static const double SCALE_CAP = 100;

enum { MAX_UNITS = 64 };

void scale_add(Scale *scale, double value) {
    if (isfinite(value) && value != 0) {
        scale->sum += cbrt(fmin(fabs(value), SCALE_CAP));
        scale->count++;
    }
}

/* A column of zeros tells nothing of its scale. */
static double scale_of(const Column *column) {
    const Scale *scale = column->scale;
    double root = scale->count ? scale->sum / (double)scale->count : 1;
    return root * root * root;
}

static bool are_equal(double one, double other) {
    return one == other || (isnan(one) && isnan(other));
}

static void widen(double *limit, double to) {
    *limit = fmax(*limit, fmin(to, DBL_MAX));
}

void allowance_learn(Allowance *allowance, Column *column, Evidence evidence, double one,
                     double other) {
    if (are_equal(one, other))
        return;
    double spread = fabs(one - other), size = fmax(fabs(one), fabs(other));
    bool is_wide = !isfinite(spread) || spread > WIDELY * size;
    bool is_tiny = isfinite(spread) && size <= NOISE;
    if (evidence == FROM_VARIATION && is_wide && !is_tiny) {
        *allowance = LEFT_OUT;
        return;
    }
    if (!isfinite(spread))
        return;

    if (evidence == FROM_VARIATION)
        widen(allowance, is_wide ? NOISE_MARGIN * size : MARGIN * spread);
    if (is_tiny && is_wide)
        widen(allowance, pow(size, NOISE_POWER));
    if (is_tiny)
        widen(allowance, fmin(NOISE_MARGIN * spread, NOISE_CAP * size));
    else
        widen(allowance, fmin(MARGIN * spread, ROUNDING_CAP * fabs(one)));

    if (spread <= ROUNDING_CAP * size)
        widen(&column->spread, spread);
    else if (spread <= NOISE * scale_of(column))
        widen(&column->noise, spread);
    else
        return;
    widen(&column->share, spread / size);
}

bool real_is_allowed(double expected, double found, double tolerance, Allowance allowance,
                     const Column *column) {
    if (are_equal(expected, found) || allowance == LEFT_OUT)
        return true;
    double off = fabs(expected - found), size = fabs(expected);
    if (!isfinite(off))
        return false;
    if (off <= tolerance * size || off <= allowance)
        return true;
    if (off <= MARGIN * fmax(column->spread, column->noise) &&
        off <= fmin(MARGIN * column->share, ROUNDING_CAP) * size)
        return true;
    /* However small it is, a number that moved only in its last digits is no noise. */
    bool is_significant = allowance > 0 && MARGIN * allowance < ROUNDING_CAP * size;
    double cancelled = column->has_floats ? 0 : CANCELLATION * scale_of(column);
    return !is_significant && off <= fmax(MARGIN * column->noise, cancelled);
}

static bool is_multiple(double value, double unit, double precision) {
    double count = value / unit;
    return fabs(count) <= MAX_UNITS && fabs(count - round(count)) <= precision * fabs(count);
}

bool are_rounding_units(double expected, double found, double last_place) {
    double size = fabs(expected), precision = fmax(10 * last_place / size, 1e-12);
    if (size == 0 || size > NOISE || precision > 1e-3)
        return false;
    /* A difference of two reals is a few times a power of two: 7.275958e-12 is 2^-37. */
    double unit = ldexp(1, ilogb(size) - 9);
    bool is_no_chance = last_place <= 2e-3 * unit && size <= 1e-9;
    if (is_no_chance && fabs(remainder(size, unit)) <= last_place &&
        fabs(found) <= NOISE_CAP * size)
        return true;
    /* With fewer digits to go by, both must look so. */
    unit = ldexp(1, ilogb(size) - 4);
    if (is_multiple(size, unit, precision) && found != 0 && fabs(found) <= NOISE_CAP * size &&
        is_multiple(found, ldexp(1, ilogb(found) - 5), precision))
        return true;
    /* Divided by one of them, it is a few times something between 2^-53 and 2^-52. */
    for (int count = 1; count <= MAX_UNITS / 4; count++) {
        unit = size / count;
        if (unit >= DBL_EPSILON / 2 && unit <= DBL_EPSILON && is_multiple(found, unit, precision))
            return true;
    }
    return false;
}
