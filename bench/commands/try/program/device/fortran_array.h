/* How flang describes an array to its run-time library. */
#ifndef TRY_PROGRAM_DEVICE_FORTRAN_ARRAY_H
#define TRY_PROGRAM_DEVICE_FORTRAN_ARRAY_H

#include <stdbool.h>
#include <stdint.h>

/* CFI_cdesc_t, of flang's ISO_Fortran_binding.h. A scalar has rank 0. */
typedef struct {
    char *data;
    int64_t element_bytes;
    int32_t version;
    uint8_t rank;
    int8_t type;
    uint8_t attribute, extra;
    struct {
        int64_t lower_bound, extent, stride_bytes;
    } dimensions[];
} Array;

enum { INTEGER4 = 9, INTEGER8 = 10, REAL4 = 27, REAL8 = 28, CHARACTER = 40 };
enum { ALLOCATABLE = 2 };
enum { HAS_TYPE_INFO = 1 };

static inline int64_t array_size(const Array *array) {
    int64_t size = 1;
    for (int i = 0; i < array->rank; i++)
        size *= array->dimensions[i].extent;
    return size;
}

/* The index counts through all dimensions, from 0. A scalar is the same at every index. */
static inline char *array_element(const Array *array, int64_t index) {
    char *address = array->data;
    for (int i = 0; i < array->rank; i++) {
        int64_t extent = array->dimensions[i].extent,
                rest = i + 1 < array->rank ? index / extent : 0;
        address += (index - rest * extent) * array->dimensions[i].stride_bytes;
        index = rest;
    }
    return address;
}

#endif
