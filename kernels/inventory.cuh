#pragma once

#include "common.cuh"
#include "device.h"

// Needs no context, so it also describes a GPU that cannot be used.
cudaError_t read_device_info(int index, DeviceInfo *info, DeviceLimits *limits);
