/* Where a build takes place, and what it is for. */
#ifndef TRY_PROGRAM_BUILD_SITE_H
#define TRY_PROGRAM_BUILD_SITE_H

#include "request.h"
#include "stored.h"

typedef struct Site {
    const BuildRequest *request;
    const char *here;    /* the folder where `try` runs */
    const char *work;    /* for everything on the way, */
    const char *product; /* and for what stays (stored.h) */
    const Processor *processors;
    size_t processor_count;
} Site;

#endif
