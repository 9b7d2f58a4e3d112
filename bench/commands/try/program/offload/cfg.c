#include "cfg.h"

#include <stdlib.h>

typedef struct {
    size_t *predecessors, predecessor_count;
    bool is_visited, is_on_path;
    size_t latch_count, latch;
} Node;

void loops_normalize(Module module) {
    run_passes(module, "function(loop-simplify,lcssa)", NULL);
}

static int compare_blocks(const void *a, const void *b) {
    uintptr_t first = (uintptr_t) * (const Block *)a, second = (uintptr_t) * (const Block *)b;
    return (first > second) - (first < second);
}

static size_t index_of(const Cfg *cfg, Block block) {
    Block *found = bsearch(&block, cfg->blocks, cfg->block_count, sizeof(Block), compare_blocks);
    return found ? (size_t)(found - cfg->blocks) : cfg->block_count;
}

/* An edge to a block on the search's own path closes a loop. */
static void search(const Cfg *cfg, Node *nodes, size_t at) {
    Value branch = LLVMGetBasicBlockTerminator(cfg->blocks[at]);
    nodes[at].is_visited = nodes[at].is_on_path = true;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        size_t next = index_of(cfg, LLVMGetSuccessor(branch, i));
        *ADD_TO(nodes[next].predecessors, nodes[next].predecessor_count) = at;
        if (nodes[next].is_on_path) {
            nodes[next].latch_count++;
            nodes[next].latch = at;
        } else if (!nodes[next].is_visited) {
            search(cfg, nodes, next);
        }
    }
    nodes[at].is_on_path = false;
}

static void mark_backwards(const Node *nodes, size_t at, bool *is_marked) {
    if (is_marked[at])
        return;
    is_marked[at] = true;
    for (size_t i = 0; i < nodes[at].predecessor_count; i++)
        mark_backwards(nodes, nodes[at].predecessors[i], is_marked);
}

static bool *new_marks(const Cfg *cfg) {
    return grow(NULL, 0, cfg->block_count + 1);
}

static void find_exit(Loop *loop, const bool *reaches_return) {
    const Cfg *cfg = loop->cfg;
    size_t exits = 0;
    for (size_t at = 0; at < cfg->block_count; at++) {
        Value branch = LLVMGetBasicBlockTerminator(cfg->blocks[at]);
        for (unsigned i = 0; loop->has_block[at] && i < LLVMGetNumSuccessors(branch); i++) {
            size_t next = index_of(cfg, LLVMGetSuccessor(branch, i));
            if (loop->has_block[next] || !reaches_return[next])
                continue;
            exits++;
            if (cfg->blocks[at] == loop->header && LLVMIsABranchInst(branch))
                loop->exit = cfg->blocks[next];
        }
    }
    if (exits != 1)
        loop->exit = NULL;
}

static Loop loop_at(const Cfg *cfg, const Node *nodes, size_t header, const bool *reaches_return) {
    const Node *node = &nodes[header];
    Loop loop = {cfg->blocks[header], cfg->blocks[node->predecessors[0]], cfg->blocks[node->latch],
                 .has_block = new_marks(cfg), .cfg = cfg};
    loop.has_block[header] = true;
    mark_backwards(nodes, node->latch, loop.has_block);
    for (size_t at = 0; at < cfg->block_count; at++)
        loop.block_count += loop.has_block[at];
    if (node->predecessor_count == 2)
        find_exit(&loop, reaches_return);
    return loop;
}

static int compare_sizes(const void *a, const void *b) {
    const Loop *first = a, *second = b;
    return (first->block_count < second->block_count) - (first->block_count > second->block_count);
}

const Cfg *cfg_of(Value function) {
    Cfg *cfg = grow(NULL, 0, sizeof *cfg);
    cfg->block_count = LLVMCountBasicBlocks(function);
    cfg->blocks = grow(NULL, 0, cfg->block_count * sizeof(Block));
    LLVMGetBasicBlocks(function, cfg->blocks);
    qsort(cfg->blocks, cfg->block_count, sizeof(Block), compare_blocks);
    Node *nodes = grow(NULL, 0, cfg->block_count * sizeof *nodes);
    size_t entry = index_of(cfg, LLVMGetEntryBasicBlock(function));
    search(cfg, nodes, entry);
    bool *reaches_return = new_marks(cfg);
    for (size_t at = 0; at < cfg->block_count; at++)
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(cfg->blocks[at])))
            mark_backwards(nodes, at, reaches_return);

    /* In the function's own order, so that the result does not depend on addresses. */
    for (Block block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block)) {
        size_t at = index_of(cfg, block);
        if (nodes[at].latch_count == 0)
            continue;
        Loop loop = loop_at(cfg, nodes, at, reaches_return);
        if (nodes[at].latch_count > 1 || loop.has_block[entry]) {
            cfg->loop_count = 0;
            break;
        }
        *ADD_TO(cfg->loops, cfg->loop_count) = loop;
    }
    if (cfg->loop_count > 0)
        qsort(cfg->loops, cfg->loop_count, sizeof(Loop), compare_sizes);
    Values instructions = instructions_of(function);
    for (Loop *loop = cfg->loops; loop < cfg->loops + cfg->loop_count; loop++) {
        for (Loop *outer = cfg->loops; outer < loop; outer++)
            if (outer->has_block[index_of(cfg, loop->header)])
                loop->parent = outer;
        FOR_EACH (instruction, loop->parent ? loop->parent->instructions : instructions)
            if (loop_has(loop, instruction))
                values_add(&loop->instructions, instruction);
    }
    return cfg;
}

bool loop_has(const Loop *loop, Value value) {
    return LLVMIsAInstruction(value) &&
           loop->has_block[index_of(loop->cfg, LLVMGetInstructionParent(value))];
}

static void add_reached(Values *reached, Block block, Block barred, const char *barring_callees) {
    if (block == barred || values_have(*reached, LLVMBasicBlockAsValue(block)) ||
        call_in_block(block, barring_callees))
        return;
    values_add(reached, LLVMBasicBlockAsValue(block));
    Value branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        add_reached(reached, LLVMGetSuccessor(branch, i), barred, barring_callees);
}

Values blocks_reached(Block start, Block barred, const char *barring_callees) {
    Values reached = {0};
    add_reached(&reached, start, barred, barring_callees);
    return reached;
}

Value incoming_from(Value phi, Block block) {
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != block)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

Values phis_of(Block block) {
    Values phis = {0};
    for (Value at = LLVMGetFirstInstruction(block); LLVMIsAPHINode(at);
         at = LLVMGetNextInstruction(at))
        values_add(&phis, at);
    return phis;
}

Value first_after_phis(Block block) {
    Value at = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(at))
        at = LLVMGetNextInstruction(at);
    return at;
}
