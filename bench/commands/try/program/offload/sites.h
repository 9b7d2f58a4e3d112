/* Describes each access of a traced region, for the search for races. */
#ifndef TRY_PROGRAM_OFFLOAD_SITES_H
#define TRY_PROGRAM_OFFLOAD_SITES_H

#include "cfg.h"

typedef struct {
    const Cfg *cfg;
    Values instructions, fences, writes;
    Values rows; /* each is a Site */
} Sites;

/* It must see the function before anything is added to it. */
Sites sites_start(Value entry);
/* Each returns the new site's number, or 0 if there is no room. */
Value sites_add_access(Sites *sites, Value access, Value pointer, bool writes);
Value sites_add_place(Sites *sites, Value instruction, const char *variable);
/* Hands the table to the runtime at the function's start. */
void sites_finish(const Sites *sites, Value entry);

#endif
