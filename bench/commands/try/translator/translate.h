/* The three files that a user's one becomes. */
#ifndef LOOPS_TRANSLATE_H
#define LOOPS_TRANSLATE_H

#include "writer.h"

/* The loops as functions that a runtime calls, and host code that tells it which arrays it uses.
 * This comes first, since it counts those uses. */
void write_parallel(Writer *writer);
/* The loops as kernels. */
void write_cuda(Writer *writer);
/* The file as it was written, and the tables that describe it. */
void write_serial(Writer *writer, unsigned writing_uses);

/* What those share. */
void write_host_function(Writer *writer, const Item *function);
void write_launch(Writer *writer, const Nest *nest);
/* The struct loop_scalars_N. */
void write_scalars(Writer *writer, const Nest *nest);
/* Declarations for the top of a loop's function, which has its scalars in `loop_values`. */
void write_locals(Writer *writer, const Nest *nest);
/* And for the top of an iteration. */
void write_privates(Writer *writer, const Nest *nest);
/* A function of that name which calls one of the user's, with the runtime's scalars and arrays. */
void write_caller(Writer *writer, const char *name, const Item *function);

static inline size_t nest_number(const Writer *writer, const Nest *nest) {
    return (size_t)(nest - writer->program->nests);
}

/* Whether the launch hands its value over. A private array has none. */
static inline bool is_handed_over(const Capture *capture) {
    return capture->kind != CAPTURE_POINTER && capture->kind != CAPTURE_TABLE &&
           capture->variable->rank == 0;
}

#endif
