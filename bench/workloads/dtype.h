#ifndef WORKLOADS_DTYPE_H
#define WORKLOADS_DTYPE_H

#include "breakeven.h"
#include "support/text.h"

const char *dtype_name(BeDtype dtype);
/* 0 if there is none of that name. NumPy's names (float32) work too. */
BeDtype dtype_named(const char *name);
/* "f32, f64" */
Short dtype_list(unsigned dtypes);

/* For arrays of f32 or f64. */
static inline double real_at(const void *array, BeDtype dtype, size_t i) {
    return dtype == BE_F64 ? ((const double *)array)[i] : ((const float *)array)[i];
}

static inline void set_real(void *array, BeDtype dtype, size_t i, double value) {
    if (dtype == BE_F64)
        ((double *)array)[i] = value;
    else
        ((float *)array)[i] = (float)value;
}

#endif
