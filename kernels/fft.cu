// Fourier transforms on the GPU, by cuFFT. Their twin is cpu/fft.c.
#include "libraries.cuh"
#include "patterns.cuh"
#include "workloads/fft/fft.h"

#if __has_include(<cufft.h>)
#include <cufft.h>

#define CUFFT(name, ...) library_failure("cuFFT", ROUTINE(LIBRARY_CUFFT, name)(__VA_ARGS__))

namespace {

cufftHandle plan; // of the variant that is open

const char *make_plan(BeCall *call) {
    const FftShape &shape = shape_of<FftShape>(call);
    long long extents[3], points = shape.points;
    std::copy(shape.extents, shape.extents + 3, extents);
    RETURN_IF_FAILED(CUFFT(cufftSetAutoAllocation, plan, 0));
    RETURN_IF_FAILED(CUFFT(cufftMakePlanMany64, plan, static_cast<int>(shape.dims), extents,
                           nullptr, 1, points, nullptr, 1, points,
                           call->problem->dtype == BE_F64 ? CUFFT_Z2Z : CUFFT_C2C, shape.batch,
                           &call->scratch_bytes));
    return CUFFT(cufftSetStream, plan, stream_of(call));
}

void close_plan(BeCall *) {
    CUFFT(cufftDestroy, plan);
}

const char *open_plan(BeCall *call) {
    RETURN_IF_FAILED(CUFFT(cufftCreate, &plan));
    const char *failure = make_plan(call);
    if (failure)
        ROUTINE(LIBRARY_CUFFT, cufftDestroy)(plan);
    return failure;
}

const char *transform(const BeCall *call) {
    if (call->scratch)
        RETURN_IF_FAILED(CUFFT(cufftSetWorkArea, plan, call->scratch));
    if (call->problem->dtype == BE_F64)
        return CUFFT(cufftExecZ2Z, plan, buffer<cufftDoubleComplex>(call, FFT_IN),
                     buffer<cufftDoubleComplex>(call, FFT_OUT), CUFFT_FORWARD);
    return CUFFT(cufftExecC2C, plan, buffer<cufftComplex>(call, FFT_IN),
                 buffer<cufftComplex>(call, FFT_OUT), CUFFT_FORWARD);
}

} // namespace

void fft_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "fft", "cufft", BE_GPU, REALS, VARIANT_LIBRARY | USES(LIBRARY_CUFFT),
         "cuFFT", open_plan, transform, close_plan},
    };
    add_variants(registrar, variants);
}
#else
void fft_register(BeRegistrar *) {}
#endif
