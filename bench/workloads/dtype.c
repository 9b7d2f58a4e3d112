#include "dtype.h"

#include <strings.h>

/* In the order of BeDtype's bits. */
static const char *const names[][2] = {
    {"f32", "float32"}, {"f64", "float64"}, {"u32", "uint32"}, {"i32", "int32"},
    {"u64", "uint64"},  {"i64", "int64"},   {"tf32", "tf32"},
};

const char *dtype_name(BeDtype dtype) {
    return names[__builtin_ctz(dtype)][0];
}

BeDtype dtype_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(name, names[i][0]) == 0 || strcasecmp(name, names[i][1]) == 0)
            return (BeDtype)(1U << i);
    return 0;
}

Short dtype_list(unsigned dtypes) {
    Short list = {""};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (dtypes >> i & 1)
            APPEND(list.text, "%s%s", list.text[0] ? ", " : "", names[i][0]);
    return list;
}
