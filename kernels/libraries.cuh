// NVIDIA's libraries. None is linked: each is loaded when it is first needed, so the program starts
// at once, and without them. A toolkit that lacks one's header builds without its variants.
#pragma once

#include "common.cuh"
#include "support/error.h"

#include <library_types.h>

void *library_symbol(Library library, const char *name);
// Null unless the call's variant says that it uses the library, and so pays for its start.
void *library_handle(const BeCall *call, Library library);
const char *library_failure(const char *library, int status);

// A function of a library that has been started, looked up once.
#define ROUTINE(library, name)                                                                     \
    ([] {                                                                                          \
        static const auto found =                                                                  \
            reinterpret_cast<decltype(&name)>(library_symbol(library, #name));                     \
        return found;                                                                              \
    }())

inline cudaDataType real_type_of(const BeCall *call) {
    return call->problem->dtype == BE_F64 ? CUDA_R_64F : CUDA_R_32F;
}
