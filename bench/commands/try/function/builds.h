/* The user's file is compiled once for each LoopWay. Each object then gets names of its own, so
 * that all can be in one plug-in. */
#ifndef TRY_FUNCTION_BUILDS_H
#define TRY_FUNCTION_BUILDS_H

#include "glue.h"
#include "toolchain.h"

/* Lists them in `tried`, and leaves the kernels in the toolchain's folder. */
bool builds_make(const Toolchain *tools, TriedFile *tried, Words *objects, Error *error);

#endif
