/* All that `info` tells of each GPU. */
#ifndef INFO_INVENTORY_H
#define INFO_INVENTORY_H

#include "core/results/results.h"
#include "device.h"

/* The f32 units that NVIDIA calls CUDA cores. NaN for an architecture that is not known here. */
double inventory_cores(const DeviceInfo *gpu);

/* Opens the GPU, to find out whether it is usable, and closes it again. */
bool inventory_add_gpu(int index, Results *metadata, Error *error);

#endif
