/* The numbers in an array's element: one, or those of a struct. */
#ifndef RUNTIME_FIELDS_H
#define RUNTIME_FIELDS_H

#include "breakeven.h"
#include "commands/try/translator/include/loop.h"

typedef struct {
    const char *name; /* "" or ".position[].x" */
    size_t offset, bytes;
    LoopKind kind;
} Field;

typedef struct {
    Field *fields;
    size_t count;
} Fields;

/* False if memory ran out. */
bool fields_list(void);
const Fields *fields_of(size_t array);
/* 0 unless its element is one number, of a type that the harness has. */
BeDtype fields_dtype(size_t array);

double field_load(const Field *field, const void *element);
/* False, with nothing stored, if the field's type cannot hold it. A real may be rounded. */
bool field_store(const Field *field, void *element, double value);
/* Adds `count` elements that are one number each to as many others. */
void field_add(const Field *field, void *to, const void *from, size_t count);

#endif
