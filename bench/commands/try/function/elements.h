/* The numbers that a value of some type is made of. */
#ifndef TRY_FUNCTION_ELEMENTS_H
#define TRY_FUNCTION_ELEMENTS_H

#include "include/loop.h"
#include "libclang.h"

typedef struct {
    size_t bytes;
    LoopField *fields;
    size_t field_count;
    bool is_number;
} Element;

/* NULL, or why such a value cannot travel. That reads on from its name: ".next is a pointer". */
const char *element_of_type(ClangType type, Element *element);

#endif
