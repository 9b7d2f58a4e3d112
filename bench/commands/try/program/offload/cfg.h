/* A function's natural loops. LLVM's C API does not offer its own analysis. */
#ifndef TRY_PROGRAM_OFFLOAD_CFG_H
#define TRY_PROGRAM_OFFLOAD_CFG_H

#include "ir.h"

typedef struct Loop {
    Block header;
    Block preheader, latch; /* the header's two predecessors */
    Block exit;             /* NULL unless the header's test is the only way out, errors apart */
    Values instructions;
    struct Loop *parent;
    bool *has_block; /* by a block's index in the Cfg */
    size_t block_count;
    const struct Cfg *cfg;
} Loop;

typedef struct Cfg {
    Block *blocks; /* sorted by address */
    size_t block_count;
    Loop *loops; /* each comes before those within it */
    size_t loop_count;
} Cfg;

/* Gives each loop a preheader, one latch, and a phi at its exit for each value that leaves it. */
void loops_normalize(Module module);
/* It lists no loops if the function jumps into the middle of one. */
const Cfg *cfg_of(Value function);
/* False for anything but an instruction. */
bool loop_has(const Loop *loop, Value value);
/* The blocks that `start` leads to, itself first. No way enters `barred`, which may be NULL, or a
 * block that calls one of `barring_callees`, a list for is_listed. */
Values blocks_reached(Block start, Block barred, const char *barring_callees);
Value incoming_from(Value phi, Block block);
Values phis_of(Block block);
Value first_after_phis(Block block);

#endif
