/* Which plug-in's function the program is in, noted where the supervisor can read it. Nothing here
 * is called between a timing's two readings of the clock. */
#ifndef SANDBOX_CURRENT_CALLBACK_H
#define SANDBOX_CURRENT_CALLBACK_H

#include "support/error.h"

#include <stdatomic.h>

typedef struct {
    atomic_bool in_plugin;
    atomic_uint steps;       /* goes up whenever a call has begun or ended */
    atomic_uint planned_ms;  /* for how long the present step repeats its call on purpose */
    atomic_uint expected_ms; /* how long a step should take, where a pilot has found that out */

    /* To be read only once the program has ended. */
    char plugin[1024],
        location[256]; /* the latest: "./blur.so" and "in the run function of tuned" */
    char loaded[1024]; /* all plug-ins so far */
    bool finished;     /* the program has written all its output, */
    ExitStatus status; /* and means to end with this */
} CurrentCallback;

/* Allocates the record, in memory that a fork shares. NULL if there is none. */
CurrentCallback *current_callback_share(void);

/* Where the plug-in was built from a user's file, messages name that file instead. It is NULL
 * otherwise. Set it before the supervisor starts. */
void current_callback_name_source(const char *file);
const char *current_callback_source(void);

typedef void AnyFunction(void);

/* Before a call of any function that a plug-in may have brought. These do not nest. */
#define ENTER_CALLBACK(table, field, owner)                                                        \
    current_callback_enter((AnyFunction *)(table)->field, #field, owner)
void current_callback_enter(AnyFunction *function, const char *field, const char *owner);
void current_callback_load(const char *plugin);
void current_callback_leave(void);
/* The same function is about to be called anew: once, or over and over for `planned_s`. */
void current_callback_step(double planned_s);
void current_callback_expect(double step_s);
/* All that is left is to unload the plug-ins. Safe in a signal handler. */
void current_callback_finish(ExitStatus status);

#endif
