/* branch: an item's top five bits choose one of 32 paths. Each path is BRANCH_ROUNDS rounds of
 * x = (x ^ x >> shift) * multiplier, with constants of its own compiled in. */
#ifndef WORKLOADS_BRANCH_BRANCH_H
#define WORKLOADS_BRANCH_BRANCH_H

#include "breakeven.h"

enum { BRANCH_IN, BRANCH_OUT };
enum { BRANCH_PATHS = 32, BRANCH_PATH_SHIFT = 27, BRANCH_ROUNDS = 64 };
#define BRANCH_SHIFT(path) (9 + (path) % 13)
#define BRANCH_MULTIPLIER(path) (0x2C1B3C6DU + 0x01234568U * (uint32_t)(path))

/* Expands to action(0) action(1) ... action(31). */
#define BRANCH_FOUR(action, n) action(n) action((n) + 1) action((n) + 2) action((n) + 3)
#define BRANCH_SIXTEEN(action, n)                                                                  \
    BRANCH_FOUR(action, n)                                                                         \
    BRANCH_FOUR(action, (n) + 4) BRANCH_FOUR(action, (n) + 8) BRANCH_FOUR(action, (n) + 12)
#define BRANCH_EACH_PATH(action) BRANCH_SIXTEEN(action, 0) BRANCH_SIXTEEN(action, 16)

#endif
