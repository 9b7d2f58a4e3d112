#include "ownership.h"

#include "arrays.h"
#include "cfg.h"

bool is_by_thread(Value value) {
    return LLVMIsAInstruction(value) && has_mark(value, BY_THREAD_MARK);
}

/* No branch of one thread's own leads past a barrier, or into another iteration. */
static Values reached_by(Value branch, unsigned way) {
    return blocks_reached(LLVMGetSuccessor(branch, way), LLVMGetInstructionParent(branch),
                          " be_barrier be_loop_next ");
}

/* The blocks that one way of a branch leads to, and some other way does not. */
static Values blocks_behind(Value branch, unsigned way) {
    Values reached = reached_by(branch, way), behind = {0};
    for (unsigned other = 0; other < LLVMGetNumSuccessors(branch); other++) {
        Values also = reached_by(branch, other);
        FOR_EACH (block, reached)
            if (!values_have(also, block) && !values_have(behind, block))
                values_add(&behind, block);
    }
    return behind;
}

static void mark_block(Value block, const char *mark) {
    for (Value at = LLVMGetFirstInstruction(LLVMValueAsBasicBlock(block)); at;
         at = LLVMGetNextInstruction(at))
        add_mark(at, mark);
}

static void spread_from(Value value);

static void spread_to_phis(Value branch) {
    for (unsigned i = 0; i < LLVMGetNumSuccessors(branch); i++)
        FOR_EACH (phi, phis_of(LLVMGetSuccessor(branch, i)))
            spread_from(phi);
}

static void spread_from_branch(Value branch) {
    spread_to_phis(branch);
    for (unsigned way = 0; way < LLVMGetNumSuccessors(branch); way++)
        FOR_EACH (block, blocks_behind(branch, way)) {
            mark_block(block, CHOSEN_MARK);
            spread_to_phis(LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(block)));
        }
}

static void spread_from(Value value) {
    if (is_by_thread(value))
        return;
    add_mark(value, BY_THREAD_MARK);
    if (LLVMIsATerminatorInst(value))
        spread_from_branch(value);
    if (written_by(value) && is_private_array(base_of(written_by(value))))
        spread_from(base_of(written_by(value)));
    FOR_EACH (user, users_of(value))
        spread_from(user);
}

/* The loops and barriers of a region within this one hide where a `single` ends. */
void ownership_mark(Value entry) {
    bool has_inner_region = calls_in(entry, "be_nest").count > 0;
    FOR_EACH (number, calls_in(entry, "be_thread_number"))
        spread_from(number);
    FOR_EACH (test, calls_in(entry, "be_is_first_thread")) {
        spread_from(test);
        FOR_EACH (branch, has_inner_region ? (Values){0} : users_of(test))
            FOR_EACH (block, LLVMIsABranchInst(branch) ? blocks_behind(branch, 0) : (Values){0})
                mark_block(block, SOLO_MARK);
    }
}
