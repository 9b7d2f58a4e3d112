// A convolution layer on the GPU. Its twin is cpu/conv.c.
#pragma once

#include "../patterns.cuh"
#include "workloads/conv/conv.h"

// Adds cuDNN's variant, if this program was built with its header.
void conv_register_cudnn(BeRegistrar *registrar);
