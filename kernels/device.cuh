// What an open GPU holds, for the files that implement it.
#pragma once

#include "common.cuh"

struct CudaDevice : Device {
    cudaEvent_t events[DEVICE_EVENTS];
    struct {
        cudaStream_t bound_stream;
        void *workspace;
    } cublas;
    void *handles[LIBRARY_COUNT]; // of those in libraries.cuh
    void *flush_buffer;           // read to flush the cache; allocated at its first use
};

inline CudaDevice &state_of(Device *device) {
    return *static_cast<CudaDevice *>(device);
}

// Needs no context, so it also describes a GPU that cannot be used.
cudaError_t read_device_info(int index, DeviceInfo *info);
const char *launch_microbenchmark(Device *device, CeilingKernel microbenchmark, void *memory,
                                  size_t bytes, double *amount);
const char *queue_pieces(Device *device, Stream stream, const Piece *pieces, size_t count);
const char *cublas_start(Device *device);
const char *libraries_start(Device *device, Library library);
void libraries_stop(Device *device);
