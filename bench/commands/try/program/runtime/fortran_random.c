/* Each Fortran compiler has random numbers of its own. So where the program is linked with
 * gfortran's library, flang's code draws from that, and a seed gives the baseline's results. */
#include "../device/fortran_array.h"

#include <stddef.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*) */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

typedef struct {
    char *data;
    ptrdiff_t offset;
    size_t element_bytes;
    int version;
    signed char rank, type;
    short attribute;
    ptrdiff_t span, stride, lower_bound, upper_bound;
} GfortranVector;

__attribute__((weak)) void _gfortran_random_r4(float *number);
__attribute__((weak)) void _gfortran_random_r8(double *number);
__attribute__((weak)) void _gfortran_random_seed_i4(int32_t *size, GfortranVector *put,
                                                    GfortranVector *get);

typedef void OfArray(const Array *array, const char *file, int line);
OfArray __real__FortranARandomNumber, __real__FortranARandomSeedSize, __real__FortranARandomSeedPut,
    __real__FortranARandomSeedGet;

static bool has_gfortran(void) {
    return _gfortran_random_r4 && _gfortran_random_r8 && _gfortran_random_seed_i4;
}

void __wrap__FortranARandomNumber(const Array *array, const char *file, int line) {
    if (!has_gfortran() || (array->type != REAL4 && array->type != REAL8)) {
        __real__FortranARandomNumber(array, file, line);
        return;
    }
    for (int64_t i = 0, size = array_size(array); i < size; i++)
        if (array->type == REAL4)
            _gfortran_random_r4((float *)array_element(array, i));
        else
            _gfortran_random_r8((double *)array_element(array, i));
}

static bool suits_gfortran(const Array *seed) {
    return has_gfortran() && seed && seed->data && seed->type == INTEGER4;
}

static GfortranVector as_vector(const Array *seed) {
    enum { GFORTRAN_INTEGER = 1 };
    ptrdiff_t bytes = sizeof(int32_t), stride = seed->dimensions[0].stride_bytes / bytes;
    return (GfortranVector){.data = seed->data,
                            .offset = -stride,
                            .element_bytes = sizeof(int32_t),
                            .rank = 1,
                            .type = GFORTRAN_INTEGER,
                            .span = bytes,
                            .stride = stride,
                            .lower_bound = 1,
                            .upper_bound = seed->dimensions[0].extent};
}

void __wrap__FortranARandomSeedSize(const Array *size, const char *file, int line) {
    if (suits_gfortran(size))
        _gfortran_random_seed_i4((int32_t *)size->data, NULL, NULL);
    else
        __real__FortranARandomSeedSize(size, file, line);
}

void __wrap__FortranARandomSeedPut(const Array *seed, const char *file, int line) {
    if (!suits_gfortran(seed)) {
        __real__FortranARandomSeedPut(seed, file, line);
        return;
    }
    GfortranVector vector = as_vector(seed);
    _gfortran_random_seed_i4(NULL, &vector, NULL);
}

void __wrap__FortranARandomSeedGet(const Array *seed, const char *file, int line) {
    if (!suits_gfortran(seed)) {
        __real__FortranARandomSeedGet(seed, file, line);
        return;
    }
    GfortranVector vector = as_vector(seed);
    _gfortran_random_seed_i4(NULL, NULL, &vector);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
