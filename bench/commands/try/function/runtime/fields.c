#include "fields.h"

#include <limits.h>
#include <math.h>

BeDtype fields_dtype(size_t array) {
    static const BeDtype dtypes[][2] = {[LOOP_SIGNED] = {BE_I32, BE_I64},
                                        [LOOP_UNSIGNED] = {BE_U32, BE_U64},
                                        [LOOP_REAL] = {BE_F32, BE_F64}};
    const LoopField *field = loop_program.arrays[array].fields;
    return loop_program.arrays[array].field_count == 1 && field->bytes >= 4
               ? dtypes[field->kind][field->bytes == 8]
               : 0;
}

/* clang-format off */
#define BY_TYPE(field, DO)                                                                         \
    if ((field)->kind == LOOP_REAL) {                                                              \
        if ((field)->bytes == 4) DO(float) else DO(double)                                         \
    } else if ((field)->kind == LOOP_SIGNED) {                                                     \
        if ((field)->bytes == 1) DO(int8_t) else if ((field)->bytes == 2) DO(int16_t)              \
        else if ((field)->bytes == 4) DO(int32_t) else DO(int64_t)                                 \
    } else {                                                                                       \
        if ((field)->bytes == 1) DO(uint8_t) else if ((field)->bytes == 2) DO(uint16_t)            \
        else if ((field)->bytes == 4) DO(uint32_t) else DO(uint64_t)                               \
    }
/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type */
#define LOAD(Type) { Type number; memcpy(&number, at, sizeof number); return (double)number; }
#define STORE(Type) { Type number = (Type)value; memcpy(at, &number, sizeof number); }
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

double field_load(const LoopField *field, const void *element) {
    const char *at = (const char *)element + field->offset;
    BY_TYPE(field, LOAD)
}

bool field_holds(const LoopField *field, double value) {
    if (field->kind == LOOP_REAL)
        return field->bytes == 8 || !isfinite(value) || fabs(value) <= 0x1.fffffep127;
    double span = field->kind == LOOP_BOOL ? 2 : ldexp(1, CHAR_BIT * (int)field->bytes);
    double least = field->kind == LOOP_SIGNED ? -span / 2 : 0;
    return value >= least && value < least + span && value == floor(value);
}

void field_store(const LoopField *field, void *element, double value) {
    char *at = (char *)element + field->offset;
    BY_TYPE(field, STORE)
}
