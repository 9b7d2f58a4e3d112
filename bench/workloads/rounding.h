/* The range and precision of the real types, for checking sums of the user's own numbers. Such
 * checks work in long double, whose range holds the square of any product. */
#ifndef WORKLOADS_ROUNDING_H
#define WORKLOADS_ROUNDING_H

#include "builtin.h"

/* However a sum was rounded, one that is off by this share of its size is no answer. */
static const long double greatest_error = 0.25L;

/* What one operation may lose below the normal range. AMX flushes all of that to zero. */
static inline long double underflow_of(BeDtype dtype) {
    if (dtype_is_narrow(dtype))
        return dtype_of(dtype_of_sums(dtype))->least_normal;
    return 2 * (long double)dtype_of(dtype)->roundoff * dtype_of(dtype)->least_normal;
}

/* Refuses a magnitude outside the type's normal range. `what` comes before the number in the
 * message. */
static inline const char *check_in_range(const char *path, const char *what, BeDtype dtype,
                                         long double magnitude) {
    bool large = 2 * magnitude > dtype_of(dtype)->largest;
    if (!large && (magnitude == 0 || magnitude >= dtype_of(dtype)->least_normal))
        return NULL;
    return refuse("%s: %s %.3Lg, which is too %s for %s; scale the data%s", path, what, magnitude,
                  large ? "large" : "small", dtype_of(dtype)->name,
                  dtype == BE_F64 ? "" : " or use --dtype f64");
}

/* `magnitude` is the sum of the absolute values of the products of the first two inputs. */
static inline const char *check_magnitude(const BeRequest *request, BeDtype dtype,
                                          long double magnitude) {
    const char *path = request->input_count ? request->inputs[0]->name : "the generated data";
    return check_in_range(path, "the sums of products may reach", dtype, magnitude);
}

#endif
