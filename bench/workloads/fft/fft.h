/* fft: `batch` forward transforms of complex numbers, out of place and not scaled. Each number is
 * its real part and then its imaginary part. */
#ifndef WORKLOADS_FFT_FFT_H
#define WORKLOADS_FFT_FFT_H

#include <stddef.h>

enum { FFT_IN, FFT_OUT };

typedef struct {
    size_t dims, extents[3]; /* the last varies fastest */
    size_t points, batch;    /* the first is of one transform */
} FftShape;

#endif
