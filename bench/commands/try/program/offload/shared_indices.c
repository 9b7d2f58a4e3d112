#include "shared_indices.h"

#include "arrays.h"
#include "nests.h"
#include "source.h"

/* Empty unless what `store` writes is a lone variable, which is only loaded and stored whole. */
static Values accesses_of_variable(Values instructions, Value store) {
    Values accesses = {0};
    FOR_EACH (access, instructions) {
        Value place = accessed_by(access);
        if (!place || !is_same_array(place, written_by(store)))
            continue;
        if (place != base_of(place) || !is_plain_access(access) ||
            LLVMTypeOf(value_accessed(access)) != LLVMTypeOf(value_accessed(store)))
            return (Values){0};
        values_add(&accesses, access);
    }
    return accesses;
}

/* Whether every way from this block to the iteration's end stores the variable before any load. */
static bool is_set_first(const Loop *loop, Block block, Values accesses, Values *seen) {
    if (values_have(*seen, LLVMBasicBlockAsValue(block)))
        return true;
    values_add(seen, LLVMBasicBlockAsValue(block));
    for (Value at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
        if (values_have(accesses, at))
            return LLVMIsAStoreInst(at);
    Value branch = LLVMGetBasicBlockTerminator(block);
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++) {
        Block next = LLVMGetSuccessor(branch, i);
        if (next == loop->header || (loop_has(loop, LLVMGetFirstInstruction(next)) &&
                                     !is_set_first(loop, next, accesses, seen)))
            return false;
    }
    return true;
}

/* A loop around the access, within one that the threads share, whose iterations each start the
 * variable afresh; or NULL. */
static const Loop *loop_that_restarts(const Cfg *cfg, Value access, Values accesses) {
    for (const Loop *loop = cfg->loops; loop < cfg->loops + cfg->loop_count; loop++)
        if (loop_has(loop, access) &&
            shared_loop_around(cfg, LLVMGetFirstInstruction(loop->header)) &&
            is_set_first(loop, loop->header, accesses, &(Values){0}))
            return loop;
    return NULL;
}

/* The optimiser may have passed the last value on in a phi, in place of a load. */
static bool adds_step(Value value, Values accesses) {
    if (!LLVMIsAInstruction(value) || LLVMGetInstructionOpcode(value) != LLVMAdd)
        return false;
    Value before = LLVMGetOperand(value, 0);
    for (unsigned i = 0; LLVMIsAPHINode(before) && i < LLVMCountIncoming(before); i++)
        if (LLVMGetIncomingValue(before, i) == value)
            return true;
    return values_have(accesses, before);
}

static bool counts_a_loop(Value store, Values accesses) {
    Value value = LLVMGetOperand(store, 0);
    for (unsigned i = 0; LLVMIsAPHINode(value) && i < LLVMCountIncoming(value); i++)
        if (adds_step(LLVMGetIncomingValue(value, i), accesses))
            return true;
    return adds_step(value, accesses);
}

static bool is_shared_index(const Cfg *cfg, Value store, Values accesses) {
    const Loop *restarting = loop_that_restarts(cfg, store, accesses);
    bool is_in_inner_loop = false;
    for (const Loop *loop = cfg->loops; loop < cfg->loops + cfg->loop_count; loop++)
        is_in_inner_loop |= restarting && loop->parent == restarting && loop_has(loop, store);
    if (!is_in_inner_loop || !counts_a_loop(store, accesses))
        return false;
    FOR_EACH (access, accesses)
        if (!loop_that_restarts(cfg, access, accesses))
            return false;
    return true;
}

/* What the compiler hands a region, or a global. */
static bool is_shared_variable(Value entry, Value pointer) {
    return LLVMIsAGlobalVariable(pointer) ||
           (LLVMIsALoadInst(pointer) &&
            base_of(LLVMGetOperand(pointer, 0)) == LLVMGetParam(entry, 2));
}

void shared_indices_privatize(Region *region, Value entry) {
    if (region->features & REGION_ASKS_FOR_ONE_THREAD ||
        calls_in(entry, "be_critical_begin").count + calls_in(entry, "be_set_lock").count > 0)
        return; /* so it may be no mistake */
    const Cfg *cfg = cfg_of(entry);
    Values instructions = instructions_of(entry);
    FOR_EACH (store, instructions) {
        if (!LLVMIsAStoreInst(store) || !is_shared_variable(entry, written_by(store)))
            continue;
        Values accesses = accesses_of_variable(instructions, store);
        if (!is_shared_index(cfg, store, accesses))
            continue;
        const char *name = source_written_name(store, written_by(store));
        if (!region->mistake)
            region->mistake = format_text("has a race on `%s`: all threads count the loop at %s "
                                          "with it. It should be private",
                                          name, basename(source_place_near(store)));
        Value own = build_local(entry, LLVMTypeOf(value_accessed(store)));
        set_name(own, name);
        if (LLVMIsAPHINode(LLVMGetOperand(store, 0))) /* which will be the index itself */
            set_name(LLVMGetOperand(store, 0), format_text("%s.index", name));
        FOR_EACH (access, accesses)
            LLVMSetOperand(access, LLVMIsAStoreInst(access) ? 1 : 0, own);
    }
}
