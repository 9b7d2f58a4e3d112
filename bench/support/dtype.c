#include "dtype.h"

#include <float.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type */
#define DEFINE_ACCESS(Type)                                                                        \
    static double load_##Type(const void *array, size_t i) {                                       \
        return (double)((const Type *)array)[i];                                                   \
    }                                                                                              \
    static void store_##Type(void *array, size_t i, double value) {                                \
        ((Type *)array)[i] = (Type)value;                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
DEFINE_ACCESS(float)
DEFINE_ACCESS(double)
DEFINE_ACCESS(uint32_t)
DEFINE_ACCESS(int32_t)
DEFINE_ACCESS(uint64_t)
DEFINE_ACCESS(int64_t)

#define HELD_AS(Type) .bytes = sizeof(Type), .load = load_##Type, .store = store_##Type
#define F32_RANGE .roundoff = 0x1p-24, .least_normal = FLT_MIN, .largest = FLT_MAX
#define F64_RANGE .roundoff = 0x1p-53, .least_normal = DBL_MIN, .largest = DBL_MAX

const Dtype dtype_table[] = {
    {BE_F32, DTYPE_REAL, "f32", "float32", HELD_AS(float), .interface = 1, F32_RANGE,
     .tolerance = 1e-4, .ceiling = BE_F32},
    {BE_F64, DTYPE_REAL, "f64", "float64", HELD_AS(double), .interface = 1, F64_RANGE,
     .tolerance = 1e-10, .ceiling = BE_F64},
    {BE_U32, DTYPE_UNSIGNED, "u32", "uint32", HELD_AS(uint32_t), .interface = 1, .ceiling = BE_F32},
    {BE_I32, DTYPE_SIGNED, "i32", "int32", HELD_AS(int32_t), .interface = 1, .ceiling = BE_F32},
    {BE_U64, DTYPE_UNSIGNED, "u64", "uint64", HELD_AS(uint64_t), .interface = 1, .ceiling = BE_F32},
    {BE_I64, DTYPE_SIGNED, "i64", "int64", HELD_AS(int64_t), .interface = 1, .ceiling = BE_F32},
    {BE_TF32, DTYPE_REAL, "tf32", "tf32", HELD_AS(float), .interface = 1, F32_RANGE,
     .factor_roundoff = 0x1p-10, .tolerance = 1e-2, .ceiling = BE_F32},
    {.name = "", .numpy_name = ""},
};
