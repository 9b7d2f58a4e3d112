/* The element types. One that has no row in the table is refused wherever it turns up. */
#ifndef IO_DTYPE_H
#define IO_DTYPE_H

#include "breakeven.h"
#include "support/text.h"

#include <strings.h>

typedef enum { DTYPE_REAL, DTYPE_SIGNED, DTYPE_UNSIGNED } DtypeKind;

typedef struct {
    BeDtype dtype;
    DtypeKind kind;
    const char *name, *numpy_name;
    size_t bytes;
    double (*load)(const void *array, size_t i);
    void (*store)(void *array, size_t i, double value); /* which must be in its range */
    unsigned interface;    /* the first plug-in interface that has it */
    BeDtype ceiling;       /* whose arithmetic ceiling it is held to, on the CPU and in estimates */
    BeDtype summed_in;     /* of a narrow type: the wider one that its products are added up in */
    int tensor_cores_from; /* the compute capability, times ten, that a GPU needs for it */

    /* Of the reals. */
    double roundoff, least_normal, largest;
    double factor_roundoff; /* what a product's factors may lose beyond that */
    double tolerance;       /* against another variant's output, where there is no verifier */
} Dtype;

/* Ends with a row of zeros, which stands for any other type. */
extern const Dtype dtype_table[];

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name being declared */
#define FOR_EACH_DTYPE(type, set)                                                                  \
    for (const Dtype *type = dtype_table; type->dtype; type++)                                     \
        if (type->dtype & (set))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline const Dtype *dtype_of(BeDtype dtype) {
    const Dtype *type = dtype_table;
    while (type->dtype && type->dtype != dtype)
        type++;
    return type;
}

static inline bool dtype_is_real(BeDtype dtype) {
    return dtype_of(dtype)->dtype && dtype_of(dtype)->kind == DTYPE_REAL;
}

static inline bool dtype_is_narrow(BeDtype dtype) {
    return dtype_of(dtype)->summed_in;
}

/* Whether it gives up precision for speed, and so must never be taken for an ordinary type. */
static inline bool dtype_is_reduced(BeDtype dtype) {
    return dtype_of(dtype)->tensor_cores_from > 0;
}

/* Whether the CPU computes it as the more precise type that it is held in. */
static inline bool dtype_is_for_gpus(BeDtype dtype) {
    return dtype_of(dtype)->factor_roundoff > 0;
}

static inline BeDtype dtype_of_sums(BeDtype dtype) {
    return dtype_is_narrow(dtype) ? dtype_of(dtype)->summed_in : dtype;
}

/* 0 if there is none of that name. NumPy's names (float32) work too. */
static inline BeDtype dtype_named(const char *name) {
    FOR_EACH_DTYPE (type, ~0U)
        if (strcasecmp(name, type->name) == 0 || strcasecmp(name, type->numpy_name) == 0)
            return type->dtype;
    return (BeDtype)0;
}

/* "f32, f64" */
static inline ShortString dtype_list(unsigned dtypes) {
    ShortString list = {""};
    FOR_EACH_DTYPE (type, dtypes)
        APPEND(list.text, "%s%s", list.text[0] ? ", " : "", type->name);
    return list;
}

/* One element, of any type. The two commonest bypass the table, so that loops vectorise. */
static inline double number_at(const void *array, BeDtype dtype, size_t i) {
    if (dtype == BE_F32)
        return ((const float *)array)[i];
    return dtype == BE_F64 ? ((const double *)array)[i] : dtype_of(dtype)->load(array, i);
}

static inline void set_number(void *array, BeDtype dtype, size_t i, double value) {
    if (dtype == BE_F32)
        ((float *)array)[i] = (float)value;
    else if (dtype == BE_F64)
        ((double *)array)[i] = value;
    else
        dtype_of(dtype)->store(array, i, value);
}

#endif
