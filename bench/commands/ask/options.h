/* The options of `ask`. */
#ifndef ASK_OPTIONS_H
#define ASK_OPTIONS_H

#include "cli/request.h"
#include "diagnosis.h"

typedef struct {
    Request request;
    OutputOptions output;
    const char *save_output;
    UserTimes times;
} AskOptions;

#endif
