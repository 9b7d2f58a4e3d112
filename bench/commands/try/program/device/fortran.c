/* The parts of flang's run-time library that loops commonly need. A region's call of _FortranAName
 * goes to ported_Name here. What these cannot do they leave to the original, which keeps the region
 * on the CPU. Parameters that are not needed, at the end, are left out. */
#include "fortran_array.h"
#include "team.h"

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-macro-parentheses,misc-unused-parameters) */
#pragma clang diagnostic ignored "-Wmissing-prototypes"
#pragma clang diagnostic ignored "-Wunused-parameter"

void _FortranAAssign(Array *to, const Array *from, const char *file, int line);
void _FortranAAssignTemporary(Array *to, const Array *from, const char *file, int line);
void _FortranACopyInAssign(Array *copy, const Array *original, const char *file, int line);
void _FortranACopyOutAssign(Array *original, Array *copy, const char *file, int line);

int64_t ported_Size(const Array *array) {
    return array_size(array);
}

bool ported_IsContiguous(const Array *array) {
    int64_t bytes = array->element_bytes;
    bool has_gaps = false;
    for (int i = 0; i < array->rank; i++) {
        has_gaps |= array->dimensions[i].extent != 1 && array->dimensions[i].stride_bytes != bytes;
        bytes *= array->dimensions[i].extent;
    }
    return !has_gaps || bytes == 0;
}

/* Its rank, extents and element_bytes are set already. */
static void allocate(Array *array) {
    int64_t bytes = array->element_bytes;
    for (int i = 0; i < array->rank; i++) {
        array->dimensions[i].stride_bytes = bytes;
        bytes *= array->dimensions[i].extent;
    }
    array->data = be_allocate((size_t)bytes);
}

static void allocate_like(Array *array, const Array *model) {
    for (int i = 0; i < model->rank; i++)
        array->dimensions[i] = model->dimensions[i];
    allocate(array);
}

static void allocate_result(Array *result, int8_t type, int64_t element_bytes, int rank,
                            int64_t rows, int64_t columns) {
    result->type = type;
    result->element_bytes = element_bytes;
    result->rank = (uint8_t)rank;
    for (int i = 0; i < rank; i++) {
        result->dimensions[i].lower_bound = 1;
        result->dimensions[i].extent = i == 0 ? rows : columns;
    }
    allocate(result);
}

/* Assignment. */

/* The GPU copies an unknown number of bytes one by one. */
static void copy_element(void *to, const void *from, int64_t bytes) {
    uintptr_t both = (uintptr_t)to | (uintptr_t)from;
    if (bytes == 8 && both % 8 == 0)
        __builtin_memcpy((uint64_t *)to, (const uint64_t *)from, 8);
    else if (bytes == 4 && both % 4 == 0)
        __builtin_memcpy((uint32_t *)to, (const uint32_t *)from, 4);
    else
        __builtin_memcpy(to, from, (size_t)bytes);
}

static void copy_elements(const Array *to, const Array *from) {
    for (int64_t i = 0, size = array_size(to); i < size; i++)
        copy_element(array_element(to, i), array_element(from, i), to->element_bytes);
}

/* The address of its lowest byte, or the one after its highest. */
static uintptr_t edge(const Array *array, bool is_upper) {
    int64_t offset = is_upper ? array->element_bytes : 0;
    for (int i = 0; i < array->rank; i++)
        if ((array->dimensions[i].stride_bytes > 0) == is_upper)
            offset += (array->dimensions[i].extent - 1) * array->dimensions[i].stride_bytes;
    return (uintptr_t)array->data + (uintptr_t)offset;
}

static void copy_overlapping(const Array *to, const Array *from) {
    int64_t size = array_size(to), bytes = to->element_bytes;
    char *saved = be_allocate((size_t)(size * bytes));
    for (int64_t i = 0; i < size; i++)
        copy_element(saved + i * bytes, array_element(from, i), bytes);
    for (int64_t i = 0; i < size; i++)
        copy_element(array_element(to, i), saved + i * bytes, bytes);
    be_free(saved);
}

static bool has_shape_of(const Array *array, const Array *model) {
    bool is_same = array->data != NULL;
    for (int i = 0; i < model->rank; i++)
        is_same &= array->dimensions[i].extent == model->dimensions[i].extent;
    return is_same;
}

/* A derived type may have allocatable parts, or an assignment of its own. */
static bool has_intrinsic_type(const Array *array) {
    return array->type > 0 && array->type <= CHARACTER && !(array->extra & HAS_TYPE_INFO);
}

static bool try_to_assign(Array *to, const Array *from) {
    if (!has_intrinsic_type(to) || to->type != from->type ||
        to->element_bytes != from->element_bytes)
        return false;
    char *old = NULL; /* `from` may be a part of it */
    if (!has_shape_of(to, from) && to->attribute == ALLOCATABLE && to->rank == from->rank) {
        old = to->data;
        allocate_like(to, from);
    } else if (!has_shape_of(to, from)) {
        return false;
    }
    if (edge(to, false) < edge(from, true) && edge(from, false) < edge(to, true))
        copy_overlapping(to, from);
    else
        copy_elements(to, from);
    be_free(old);
    return true;
}

void ported_Assign(Array *to, const Array *from, const char *file, int line) {
    if (!try_to_assign(to, from))
        _FortranAAssign(to, from, file, line);
}

void ported_AssignTemporary(Array *to, const Array *from, const char *file, int line) {
    if (!try_to_assign(to, from))
        _FortranAAssignTemporary(to, from, file, line);
}

/* An argument with gaps is copied for a procedure that expects none. */
void ported_CopyInAssign(Array *copy, const Array *original, const char *file, int line) {
    if (!has_intrinsic_type(original)) {
        _FortranACopyInAssign(copy, original, file, line);
        return;
    }
    *copy = *original;
    copy->attribute = ALLOCATABLE;
    allocate_like(copy, original);
    copy_elements(copy, original);
}

void ported_CopyOutAssign(Array *original, Array *copy, const char *file, int line) {
    if (!has_intrinsic_type(copy)) {
        _FortranACopyOutAssign(original, copy, file, line);
        return;
    }
    if (original)
        copy_elements(original, copy);
    be_free(copy->data);
    copy->data = NULL;
}

/* Allocation with `stat=`, or of a part of a derived type. flang does the rest by itself. */

void ported_AllocatableSetBounds(Array *array, int dimension, int64_t lower, int64_t upper) {
    if (array->data)
        return;
    array->dimensions[dimension].lower_bound = upper < lower ? 1 : lower;
    array->dimensions[dimension].extent = upper < lower ? 0 : upper - lower + 1;
}

/* Their other parameters differ among flang's versions, but zeros always ask for nothing. */
enum { NOT_ALLOCATED = 11, ALREADY_ALLOCATED = 12 };
int _FortranAAllocatableAllocate(Array *, void *, void *, void *, void *, void *, void *);
int _FortranAAllocatableDeallocate(Array *, void *, void *, void *, void *);

int ported_AllocatableAllocate(Array *array) {
    if (array->data)
        return ALREADY_ALLOCATED;
    if (!has_intrinsic_type(array))
        return _FortranAAllocatableAllocate(array, NULL, NULL, NULL, NULL, NULL, NULL);
    allocate(array);
    return 0;
}

int ported_AllocatableDeallocate(Array *array) {
    if (!array->data)
        return NOT_ALLOCATED;
    if (!has_intrinsic_type(array))
        return _FortranAAllocatableDeallocate(array, NULL, NULL, NULL, NULL);
    be_free(array->data);
    array->data = NULL;
    return 0;
}

/* Reductions of a whole array, and products. */

static bool is_chosen(const Array *mask, int64_t index) {
    if (!mask)
        return true;
    char bits = 0;
    for (int64_t i = 0; i < mask->element_bytes; i++)
        bits |= array_element(mask, index)[i];
    return bits != 0;
}

int64_t ported_Count(const Array *mask) {
    int64_t count = 0;
    for (int64_t i = 0, size = array_size(mask); i < size; i++)
        count += is_chosen(mask, i);
    return count;
}

bool ported_Any(const Array *mask) {
    return ported_Count(mask) > 0;
}

bool ported_All(const Array *mask) {
    return ported_Count(mask) == array_size(mask);
}

#define AT(Number, array, index) (*(Number *)array_element(array, index))
#define REDUCTION(name, Number, start, next)                                                       \
    Number ported_##name(const Array *array, const char *file, int line, int dimension,            \
                         const Array *mask) {                                                      \
        Number total = start;                                                                      \
        for (int64_t i = 0, size = array_size(array), chosen = 0; i < size; i++) {                 \
            Number x = AT(Number, array, i);                                                       \
            if (is_chosen(mask, i))                                                                \
                total = chosen++ == 0 ? x : next;                                                  \
        }                                                                                          \
        return total;                                                                              \
    }

/* A vector counts as one row on the left, and as one column on the right. */
#define ARITHMETIC(Kind, Number, type_code, least, most)                                           \
    REDUCTION(Sum##Kind, Number, 0, total + x)                                                     \
    REDUCTION(Product##Kind, Number, 1, total *x)                                                  \
    REDUCTION(Minval##Kind, Number, most, (x < total || total != total ? x : total))               \
    REDUCTION(Maxval##Kind, Number, least, (x > total || total != total ? x : total))              \
    Number _FortranADotProduct##Kind(const Array *, const Array *, const char *, int);             \
    Number ported_DotProduct##Kind(const Array *a, const Array *b, const char *file, int line) {   \
        if (a->type != type_code || b->type != type_code)                                          \
            return _FortranADotProduct##Kind(a, b, file, line);                                    \
        Number total = 0;                                                                          \
        for (int64_t i = 0; i < a->dimensions[0].extent; i++)                                      \
            total += AT(Number, a, i) * AT(Number, b, i);                                          \
        return total;                                                                              \
    }                                                                                              \
    static void multiply_##Kind(Array *result, const Array *a, const Array *b, bool turns_a) {     \
        int along = a->rank == 2 && !turns_a, across = a->rank == 2 && turns_a;                    \
        int64_t rows = a->rank == 2 ? a->dimensions[across].extent : 1;                            \
        int64_t columns = b->dimensions[b->rank - 1].extent, inner = b->dimensions[0].extent;      \
        columns = b->rank == 2 ? columns : 1;                                                      \
        allocate_result(result, type_code, sizeof(Number), a->rank + b->rank - 2,                  \
                        a->rank == 2 ? rows : columns, columns);                                   \
        for (int64_t j = 0; j < columns; j++)                                                      \
            for (int64_t i = 0; i < rows; i++) {                                                   \
                const char *row = a->data + i * a->dimensions[across].stride_bytes;                \
                const char *column = b->data + j * b->dimensions[b->rank - 1].stride_bytes;        \
                Number total = 0;                                                                  \
                for (int64_t k = 0; k < inner; k++)                                                \
                    total += *(const Number *)(row + k * a->dimensions[along].stride_bytes) *      \
                             *(const Number *)(column + k * b->dimensions[0].stride_bytes);        \
                ((Number *)result->data)[i + j * rows] = total;                                    \
            }                                                                                      \
    }                                                                                              \
    void ported_Matmul##Kind##Kind(Array *result, const Array *a, const Array *b) {                \
        multiply_##Kind(result, a, b, false);                                                      \
    }                                                                                              \
    void ported_MatmulTranspose##Kind##Kind(Array *result, const Array *a, const Array *b) {       \
        multiply_##Kind(result, a, b, true);                                                       \
    }
ARITHMETIC(Integer4, int32_t, INTEGER4, INT32_MIN, INT32_MAX)
ARITHMETIC(Integer8, int64_t, INTEGER8, INT64_MIN, INT64_MAX)
ARITHMETIC(Real4, float, REAL4, -__FLT_MAX__, __FLT_MAX__)
ARITHMETIC(Real8, double, REAL8, -__DBL_MAX__, __DBL_MAX__)

/* Where the least or the largest element is. */

static bool fits_double(const Array *array) {
    return array->type == INTEGER4 || array->type == REAL4 || array->type == REAL8;
}

static double as_double(const Array *array, int64_t index) {
    if (array->type == INTEGER4)
        return AT(int32_t, array, index);
    return array->type == REAL4 ? AT(float, array, index) : AT(double, array, index);
}

/* `sign` is 1 for the largest. The result has rank 0 where a vector's dimension was named. */
static void locate(Array *result, int rank, const Array *array, const Array *mask, int sign,
                   bool takes_last) {
    int64_t found = -1;
    double best = 0;
    for (int64_t i = 0, size = array_size(array); i < size; i++) {
        double x = sign * as_double(array, i);
        if (is_chosen(mask, i) && (found < 0 || x > best || (takes_last && x == best) ||
                                   (__builtin_isnan(best) && !__builtin_isnan(x)))) {
            found = i;
            best = x;
        }
    }
    allocate_result(result, INTEGER4, sizeof(int32_t), rank, array->rank, 0);
    for (int64_t i = 0, before = 1; i < array->rank; before *= array->dimensions[i++].extent)
        ((int32_t *)result->data)[i] =
            found < 0 ? 0 : (int32_t)(found / before % array->dimensions[i].extent + 1);
}

#define LOCATION(name, sign)                                                                       \
    void _FortranA##name(Array *, const Array *, int, const char *, int, const Array *, bool);     \
    void ported_##name(Array *result, const Array *array, int kind, const char *file, int line,    \
                       const Array *mask, bool takes_last) {                                       \
        if (kind == 4)                                                                             \
            locate(result, 1, array, mask, sign, takes_last);                                      \
        else                                                                                       \
            _FortranA##name(result, array, kind, file, line, mask, takes_last);                    \
    }
#define LOCATIONS(name, sign)                                                                      \
    LOCATION(name##Integer4, sign)                                                                 \
    LOCATION(name##Real4, sign)                                                                    \
    LOCATION(name##Real8, sign)                                                                    \
    void _FortranA##name##Dim(Array *, const Array *, int, int, const char *, int, const Array *,  \
                              bool);                                                               \
    void ported_##name##Dim(Array *result, const Array *array, int kind, int dimension,            \
                            const char *file, int line, const Array *mask, bool takes_last) {      \
        if (kind == 4 && array->rank == 1 && fits_double(array))                                   \
            locate(result, 0, array, mask, sign, takes_last);                                      \
        else                                                                                       \
            _FortranA##name##Dim(result, array, kind, dimension, file, line, mask, takes_last);    \
    }
LOCATIONS(Minloc, -1)
LOCATIONS(Maxloc, 1)

/* Reals and complex numbers. Dividing by the largest element keeps a norm from overflowing. */

#define REAL_FUNCTIONS(Real, kind, suffix, complex_power)                                          \
    Real ported_ModReal##kind(Real a, Real b) {                                                    \
        return __builtin_fmod##suffix(a, b);                                                       \
    }                                                                                              \
    Real ported_ModuloReal##kind(Real a, Real b) {                                                 \
        Real rest = __builtin_fmod##suffix(a, b);                                                  \
        return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;                               \
    }                                                                                              \
    Real ported_Norm2_##kind(const Array *array) {                                                 \
        int64_t size = array_size(array);                                                          \
        Real scale = __FLT_MIN__, total = 0;                                                       \
        for (int64_t i = 0; i < size; i++)                                                         \
            scale = __builtin_fmax##suffix(scale, __builtin_fabs##suffix(AT(Real, array, i)));     \
        for (int64_t i = 0; i < size; i++)                                                         \
            total += (AT(Real, array, i) / scale) * (AT(Real, array, i) / scale);                  \
        return scale * __builtin_sqrt##suffix(total);                                              \
    }                                                                                              \
    Real _Complex ported_##complex_power(Real _Complex z, int32_t power) {                         \
        Real _Complex result = 1;                                                                  \
        for (int32_t rest = power; rest != 0; rest /= 2, z *= z)                                   \
            result = rest % 2 ? result * z : result;                                               \
        return power < 0 ? 1 / result : result;                                                    \
    }
REAL_FUNCTIONS(float, 4, f, cpowi)
REAL_FUNCTIONS(double, 8, , zpowi)

/* Text, of which the shorter is taken to go on with blanks. */

int ported_CharacterCompareScalar1(const unsigned char *a, const unsigned char *b, size_t a_length,
                                   size_t b_length) {
    for (size_t i = 0; i < a_length || i < b_length; i++) {
        int difference = (i < a_length ? a[i] : ' ') - (i < b_length ? b[i] : ' ');
        if (difference != 0)
            return difference < 0 ? -1 : 1;
    }
    return 0;
}

void _FortranATrim(Array *result, const Array *text, const char *file, int line);
void ported_Trim(Array *result, const Array *text, const char *file, int line) {
    if (text->type != CHARACTER) {
        _FortranATrim(result, text, file, line);
        return;
    }
    int64_t length = text->element_bytes;
    while (length > 0 && text->data[length - 1] == ' ')
        length--;
    allocate_result(result, CHARACTER, length, 0, 0, 0);
    __builtin_memcpy(result->data, text->data, (size_t)length);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-macro-parentheses,misc-unused-parameters) */
