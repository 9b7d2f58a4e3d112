/* Builds a plug-in of a user's function, and measures that as one case or as a sweep. */
#ifndef TRY_ONE_FUNCTION_H
#define TRY_ONE_FUNCTION_H

#include "cli/single_case.h"

typedef struct {
    const char *file;
    Request *request;
    const OutputOptions *output;
    const char *save_output, *save_plugin; /* or NULL */
} FunctionRequest;

bool try_function(const FunctionRequest *asked, Error *error);

#endif
