/* The numbers in an array's element: one, or those of a struct. */
#ifndef TRY_FUNCTION_RUNTIME_FIELDS_H
#define TRY_FUNCTION_RUNTIME_FIELDS_H

#include "breakeven.h"
#include "commands/try/function/include/loop.h"

/* 0 unless its element is one number, of a type that the harness has. */
BeDtype fields_dtype(size_t array);

double field_load(const LoopField *field, const void *element);
/* A real may be rounded. Only what a field holds may be stored in it. */
bool field_holds(const LoopField *field, double value);
void field_store(const LoopField *field, void *element, double value);

#endif
