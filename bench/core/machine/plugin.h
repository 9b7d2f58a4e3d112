/* Users' own workloads and variants, from shared libraries. */
#ifndef MACHINE_PLUGIN_H
#define MACHINE_PLUGIN_H

#include "workloads/registry.h"

/* The library stays loaded, and from now on a crash is reported as its fault. */
bool plugin_load(const char *path, Registry *registry, Error *error);
/* Of the plug-in that `try` has built, before it is added. It is NULL if there is none such. */
bool plugin_symbol(const char *path, const char *name, void **symbol, Error *error);

#endif
