// Running sums on the GPU, by CUB, which reads the array only once. Their twin is cpu/scan.c.
#include "patterns.cuh"
#include "workloads/scan.h"

#include <cub/device/device_scan.cuh>

namespace {

// With no scratch, CUB only says how much it needs.
const char *scan(const BeCall *call, size_t &scratch_bytes) {
    return with_real(call, [call, &scratch_bytes](auto zero) {
        using T = decltype(zero);
        return cause(cub::DeviceScan::InclusiveSum(
            call->scratch, scratch_bytes, buffer<T>(call, SCAN_IN), buffer<T>(call, SCAN_OUT),
            static_cast<int>(call->problem->items), stream_of(call)));
    });
}

const char *open_cub(BeCall *call) {
    return beyond_cub(call) ? beyond_cub(call) : scan(call, call->scratch_bytes);
}

const char *run_cub(const BeCall *call) {
    size_t scratch_bytes = call->scratch_bytes;
    return scan(call, scratch_bytes);
}

} // namespace

void scan_register(BeRegistrar *registrar) {
    static const BeVariant variants[] = {
        {sizeof(BeVariant), "scan", "cub", BE_GPU, REALS, VARIANT_LIBRARY, "CUB", open_cub, run_cub,
         nullptr},
    };
    add_variants(registrar, variants);
}
