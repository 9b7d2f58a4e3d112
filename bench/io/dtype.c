#include "dtype.h"

#include "halves.h"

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
DEFINE_ACCESS(int8_t)

static double load_bf16(const void *array, size_t i) {
    return be_number_at(array, BE_BF16, i);
}

static void store_bf16(void *array, size_t i, double value) {
    ((uint16_t *)array)[i] = bf16_from((float)value);
}

static double load_f16(const void *array, size_t i) {
    return be_number_at(array, BE_F16, i);
}

static void store_f16(void *array, size_t i, double value) {
    ((uint16_t *)array)[i] = f16_from((float)value);
}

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
     .factor_roundoff = 0x1p-10, .tolerance = 1e-2, .ceiling = BE_F32, .tensor_cores_from = 80},
    {BE_BF16, DTYPE_REAL, "bf16", "bfloat16", 2, load_bf16, store_bf16, .interface = 2,
     .roundoff = 0x1p-8, .least_normal = FLT_MIN, .largest = 0x1.FEp127, .tolerance = 3e-2,
     .ceiling = BE_F32, .summed_in = BE_F32, .tensor_cores_from = 80},
    {BE_F16, DTYPE_REAL, "f16", "float16", 2, load_f16, store_f16, .interface = 2,
     .roundoff = 0x1p-11, .least_normal = 0x1p-14, .largest = 65504, .tolerance = 4e-3,
     .ceiling = BE_F32, .summed_in = BE_F32, .tensor_cores_from = 70},
    {BE_I8, DTYPE_SIGNED, "i8", "int8", HELD_AS(int8_t), .interface = 2, .ceiling = BE_F32,
     .summed_in = BE_I32, .tensor_cores_from = 72},
    {.name = "", .numpy_name = ""},
};
