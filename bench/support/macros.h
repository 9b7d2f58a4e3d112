/* The length of an array, and orders for sorting. */
#ifndef SUPPORT_MACROS_H
#define SUPPORT_MACROS_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* For sorting by several things: -1, 0 or 1 for two numbers, and the first order that is not 0. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))
#define FIRST_ORDER(...)                                                                           \
    first_nonzero((const int[]){__VA_ARGS__, 0}, COUNT_OF(((int[]){__VA_ARGS__})))
static inline int first_nonzero(const int *orders, size_t count) {
    while (count-- > 0 && *orders == 0)
        orders++;
    return *orders;
}

#endif
