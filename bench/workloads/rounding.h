/* The range and precision of f32 and f64, for checking sums of the user's own numbers. Such checks
 * work in long double, whose range holds the square of any product. */
#ifndef WORKLOADS_ROUNDING_H
#define WORKLOADS_ROUNDING_H

#include "builtin.h"

#include <float.h>

/* However a sum was rounded, one that is off by this share of its size is no answer. */
static const long double greatest_error = 0.25L;

static inline long double roundoff_of(BeDtype dtype) {
    return dtype == BE_F64 ? 0x1p-53L : 0x1p-24L;
}

static inline long double least_normal_of(BeDtype dtype) {
    return dtype == BE_F64 ? DBL_MIN : FLT_MIN;
}

/* What one operation may lose below the normal range. */
static inline long double underflow_of(BeDtype dtype) {
    return 2 * roundoff_of(dtype) * least_normal_of(dtype);
}

/* `magnitude` is the sum of the absolute values of the products of the first two inputs. */
static inline const char *check_magnitude(const BeRequest *request, BeDtype dtype,
                                          long double magnitude) {
    bool large = 2 * magnitude > (dtype == BE_F64 ? DBL_MAX : FLT_MAX);
    if (!large && (magnitude == 0 || magnitude >= least_normal_of(dtype)))
        return NULL;
    return refuse(
        "%s: the sums of products may reach %.3Lg, which is too %s for %s; scale the data%s",
        request->inputs[0]->name, magnitude, large ? "large" : "small", dtype_name(dtype),
        dtype == BE_F64 ? "" : " or use --dtype f64");
}

#endif
