#ifndef CPU_ROUTINES_H
#define CPU_ROUTINES_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* ISO C has no cast from dlsym's result to a function pointer. */
static inline bool find_routine(void *handle, const char *name, void *function_pointer) {
    void *symbol = dlsym(handle, name);
    memcpy(function_pointer, &symbol, sizeof symbol);
    return symbol != NULL;
}

#endif
