// What the CUDA runtime knows of a GPU. Attributes are used throughout, as CUDA 13 took several
// fields out of cudaDeviceProp.
#include "device.cuh"

#include <cstdio>

namespace {

int attribute(cudaDeviceAttr which, int index) {
    int value = 0;
    return cudaDeviceGetAttribute(&value, which, index) == cudaSuccess ? value : 0;
}

enum Form { NUMBER, YES_OR_NO, COMPUTE_MODE };

// Several attributes make a size, such as 1024x1024x64.
struct Property {
    const char *key;
    Form form;
    cudaDeviceAttr attributes[3];
};

const Property properties[] = {
    {"constant_memory_bytes", NUMBER, {cudaDevAttrTotalConstantMemory}},
    {"shared_bytes_a_block", NUMBER, {cudaDevAttrMaxSharedMemoryPerBlock}},
    {"shared_bytes_a_block_on_request", NUMBER, {cudaDevAttrMaxSharedMemoryPerBlockOptin}},
    {"shared_bytes_a_multiprocessor", NUMBER, {cudaDevAttrMaxSharedMemoryPerMultiprocessor}},
    {"registers_a_block", NUMBER, {cudaDevAttrMaxRegistersPerBlock}},
    {"registers_a_multiprocessor", NUMBER, {cudaDevAttrMaxRegistersPerMultiprocessor}},
    {"warp_size", NUMBER, {cudaDevAttrWarpSize}},
    {"max_threads_a_block", NUMBER, {cudaDevAttrMaxThreadsPerBlock}},
    {"max_threads_a_multiprocessor", NUMBER, {cudaDevAttrMaxThreadsPerMultiProcessor}},
    {"max_block",
     NUMBER,
     {cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ}},
    {"max_grid", NUMBER, {cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ}},
    {"max_texture_1d", NUMBER, {cudaDevAttrMaxTexture1DWidth}},
    {"max_texture_2d", NUMBER, {cudaDevAttrMaxTexture2DWidth, cudaDevAttrMaxTexture2DHeight}},
    {"max_texture_3d",
     NUMBER,
     {cudaDevAttrMaxTexture3DWidth, cudaDevAttrMaxTexture3DHeight, cudaDevAttrMaxTexture3DDepth}},
    {"max_layered_texture_1d",
     NUMBER,
     {cudaDevAttrMaxTexture1DLayeredWidth, cudaDevAttrMaxTexture1DLayeredLayers}},
    {"max_layered_texture_2d",
     NUMBER,
     {cudaDevAttrMaxTexture2DLayeredWidth, cudaDevAttrMaxTexture2DLayeredHeight,
      cudaDevAttrMaxTexture2DLayeredLayers}},
    {"max_pitch_bytes", NUMBER, {cudaDevAttrMaxPitch}},
    {"texture_alignment_bytes", NUMBER, {cudaDevAttrTextureAlignment}},
    {"texture_pitch_alignment_bytes", NUMBER, {cudaDevAttrTexturePitchAlignment}},
    {"surface_alignment_bytes", NUMBER, {cudaDevAttrSurfaceAlignment}},
    {"copy_engines", NUMBER, {cudaDevAttrAsyncEngineCount}},
    {"concurrent_kernels", YES_OR_NO, {cudaDevAttrConcurrentKernels}},
    {"kernel_time_limit", YES_OR_NO, {cudaDevAttrKernelExecTimeout}},
    {"integrated", YES_OR_NO, {cudaDevAttrIntegrated}},
    {"host_mapping", YES_OR_NO, {cudaDevAttrCanMapHostMemory}},
    {"ecc", YES_OR_NO, {cudaDevAttrEccEnabled}},
    {"unified_addressing", YES_OR_NO, {cudaDevAttrUnifiedAddressing}},
    {"managed_memory", YES_OR_NO, {cudaDevAttrManagedMemory}},
    {"managed_paging", YES_OR_NO, {cudaDevAttrConcurrentManagedAccess}},
    {"compute_preemption", YES_OR_NO, {cudaDevAttrComputePreemptionSupported}},
    {"cooperative_launch", YES_OR_NO, {cudaDevAttrCooperativeLaunch}},
    {"compute_mode", COMPUTE_MODE, {cudaDevAttrComputeMode}},
};

void list_property(const Property &property, int index, DeviceLister list, void *context) {
    static const char *const modes[] = {"shared", "exclusive thread", "prohibited",
                                        "exclusive process"};
    char text[48] = "";
    int length = 0, first = attribute(property.attributes[0], index);
    for (cudaDeviceAttr which : property.attributes)
        if (which)
            length += snprintf(text + length, sizeof text - length, "%s%d", length ? "x" : "",
                               attribute(which, index));
    list(context, property.key,
         property.form == NUMBER         ? text
         : property.form == COMPUTE_MODE ? modes[first & 3]
         : first                         ? "yes"
                                         : "no");
}

// As nvidia-smi writes it, without the GPU- or MIG- before it.
void spell_uuid(const cudaUUID_t &uuid, char *text) {
    for (int i = 0; i < 16; i++)
        text += sprintf(text, i == 4 || i == 6 || i == 8 || i == 10 ? "-%02x" : "%02x",
                        static_cast<unsigned char>(uuid.bytes[i]));
}

} // namespace

int device_count() {
    int count = 0;
    return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

cudaError_t read_device_info(int index, DeviceInfo *info) {
    cudaDeviceProp named;
    if (cudaError_t error = cudaGetDeviceProperties(&named, index))
        return error;
    snprintf(info->name, sizeof info->name, "%s", named.name);
    spell_uuid(named.uuid, info->uuid);
    info->memory_bytes = named.totalGlobalMem;
    info->major = attribute(cudaDevAttrComputeCapabilityMajor, index);
    info->minor = attribute(cudaDevAttrComputeCapabilityMinor, index);
    info->multiprocessors = attribute(cudaDevAttrMultiProcessorCount, index);
    info->clock_mhz = attribute(cudaDevAttrClockRate, index) / 1000;
    info->memory_clock_mhz = attribute(cudaDevAttrMemoryClockRate, index) / 1000;
    info->bus_bits = attribute(cudaDevAttrGlobalMemoryBusWidth, index);
    info->f32_to_f64_ratio = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, index);
    info->cache_bytes = attribute(cudaDevAttrL2CacheSize, index);
    info->has_managed_paging = attribute(cudaDevAttrConcurrentManagedAccess, index) != 0;
    info->shared_bytes = std::max(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, index),
                                  attribute(cudaDevAttrMaxSharedMemoryPerBlock, index));

    return cudaDeviceGetPCIBusId(info->pci_id, sizeof info->pci_id, index);
}

void device_list_properties(int index, DeviceLister list, void *context) {
    for (const Property &property : properties)
        list_property(property, index, list, context);
    for (int other = 0; other < device_count(); other++) {
        int reachable = 0;
        char key[32];
        snprintf(key, sizeof key, "peer_access_to_gpu_%d", other);
        if (other != index && cudaDeviceCanAccessPeer(&reachable, index, other) == cudaSuccess)
            list(context, key, reachable ? "yes" : "no");
    }
}
