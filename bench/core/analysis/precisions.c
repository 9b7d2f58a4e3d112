#include "precisions.h"

#include "io/dtype.h"

static const Curve *in_type(const Analysis *analysis, const Curve *curve, BeDtype dtype) {
    Curve wanted = *curve;
    wanted.key.dtype = dtype;
    FOR_EACH_CURVE (other, analysis)
        if (other->point_count > 0 && curves_compare(other, &wanted) == 0)
            return other;
    return NULL;
}

/* A sweep whose type the GPU lacks counts by its CPU side. */
static bool find_points(Precisions *precisions, size_t position) {
    for (size_t i = 0; i < precisions->count; i++) {
        const Point *point = precisions->points[i] = curve_at(precisions->curves[i], position);
        if (!point || !point->best[MODE_HOST] ||
            (curve_last(precisions->curves[i], MODE_RESIDENT) && !point_is_surveyed(point)))
            return false;
    }
    return true;
}

Precisions precisions_of(const Analysis *analysis, const Curve *curve) {
    Precisions precisions = {0};
    if (curve->key.dtype != BE_F32 || !is_headline(analysis, curve))
        return precisions;
    const Curve *f64 = in_type(analysis, curve, BE_F64);
    if (f64)
        precisions.curves[precisions.count++] = f64;
    size_t usual = precisions.count;
    precisions.curves[precisions.count++] = curve;
    FOR_EACH_DTYPE (type, ~0U) {
        const Curve *other =
            dtype_is_reduced(type->dtype) ? in_type(analysis, curve, type->dtype) : NULL;
        if (other && precisions.count < MAX_PRECISIONS)
            precisions.curves[precisions.count++] = other;
    }
    for (size_t i = curve->point_count; precisions.count > usual + 1 && i-- > 0;) {
        if (find_points(&precisions, curve->points[i].position)) {
            precisions.usual = precisions.points[usual];
            return precisions;
        }
    }
    return (Precisions){0};
}
