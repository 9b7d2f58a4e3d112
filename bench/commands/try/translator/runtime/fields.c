#include "fields.h"

#include "support/memory.h"

#include <limits.h>
#include <math.h>

static Fields lists[LOOP_MAX_ARRAYS + 1];
static bool starved;

void loop_field(size_t array, const char *name, size_t offset, size_t bytes, LoopKind kind) {
    Fields *list = &lists[array];
    Field *fields = memory_grow(list->fields, list->count, sizeof *fields);
    starved |= !fields;
    if (fields) {
        list->fields = fields;
        fields[list->count++] = (Field){name, offset, bytes, kind};
    }
}

bool fields_list(void) {
    static bool listed;
    if (!listed)
        loop_program.list_fields();
    listed = true;
    return !starved;
}

const Fields *fields_of(size_t array) {
    return &lists[array];
}

BeDtype fields_dtype(size_t array) {
    static const BeDtype dtypes[][2] = {[LOOP_SIGNED] = {BE_I32, BE_I64},
                                        [LOOP_UNSIGNED] = {BE_U32, BE_U64},
                                        [LOOP_REAL] = {BE_F32, BE_F64}};
    const Field *field = lists[array].fields;
    return lists[array].count == 1 && field->bytes >= 4 ? dtypes[field->kind][field->bytes == 8]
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
#define ADD(Type) for (size_t i = 0; i < count; i++) { ((Type *)to)[i] += ((const Type *)from)[i]; }
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

double field_load(const Field *field, const void *element) {
    const char *at = (const char *)element + field->offset;
    BY_TYPE(field, LOAD)
}

static bool holds(const Field *field, double value) {
    if (field->kind == LOOP_REAL)
        return field->bytes == 8 || !isfinite(value) || fabs(value) <= 0x1.fffffep127;
    double span = field->kind == LOOP_TRUTH ? 2 : ldexp(1, CHAR_BIT * (int)field->bytes);
    double least = field->kind == LOOP_SIGNED ? -span / 2 : 0;
    return value >= least && value < least + span && value == floor(value);
}

bool field_store(const Field *field, void *element, double value) {
    char *at = (char *)element + field->offset;
    if (!holds(field, value))
        return false;
    BY_TYPE(field, STORE)
    return true;
}

void field_add(const Field *field, void *to, const void *from, size_t count) {
    BY_TYPE(field, ADD)
}
