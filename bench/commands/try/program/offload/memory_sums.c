#include "memory_sums.h"

#include "arrays.h"
#include "counted_loops.h"

/* The operand that this adds something to, if that is loaded from `place`; or NULL. */
static Value summand_from(Value update, Value place) {
    LLVMOpcode operation = LLVMIsAInstruction(update) ? LLVMGetInstructionOpcode(update) : LLVMRet;
    bool is_fused = starts_with(callee_name(update), "llvm.fmuladd.");
    bool adds = operation == LLVMAdd || operation == LLVMFAdd;
    if (!is_fused && !adds && operation != LLVMSub && operation != LLVMFSub)
        return NULL;
    for (unsigned i = is_fused ? 2 : 0; i <= (is_fused ? 2U : adds); i++) {
        Value load = LLVMIsALoadInst(LLVMGetOperand(update, i));
        if (load && LLVMGetOperand(load, 0) == place)
            return load;
    }
    return NULL;
}

static bool is_in_inner_loop(const Loop *loop, Value instruction) {
    for (const Loop *inner = loop + 1; inner < loop->cfg->loops + loop->cfg->loop_count; inner++)
        if (inner->parent == loop && loop_has(inner, instruction))
            return true;
    return false;
}

/* The load that goes with a store, if they make a sum whose running value nothing else uses. */
static Value load_of_sum(const Loop *loop, Value store) {
    Value update = LLVMGetOperand(store, 0), place = written_by(store);
    Value load = LLVMIsAStoreInst(store) ? summand_from(update, place) : NULL;
    bool is_sum = load && is_plain_access(load) && is_plain_access(store) && loop_has(loop, load) &&
                  users_of(load).count == 1 && users_of(update).count == 1 &&
                  LLVMGetTypeKind(LLVMTypeOf(load)) != LLVMVectorTypeKind &&
                  !is_private_array(base_of(place)) && is_invariant(loop, place) &&
                  !is_in_inner_loop(loop, store);
    return is_sum ? load : NULL;
}

Values memory_sums_find(const Loop *loop) {
    Values accesses = {0};
    FOR_EACH (store, loop->instructions) {
        if (!written_by(store))
            continue;
        if (!load_of_sum(loop, store))
            return (Values){0};
        values_add(&accesses, load_of_sum(loop, store));
        values_add(&accesses, store);
    }
    return accesses;
}

/* If the loop has added nothing, its place may not exist, and a spare one is used. */
static void move_out(const Loop *loop, Value load, Value store) {
    Value function = function_of(store), place = written_by(store);
    Type type = LLVMTypeOf(load);
    Value sum = build_local(function, type), spare = build_local(function, type),
          additions = build_local(function, i32_type);
    move_ahead(loop, place);
    build_before(LLVMGetBasicBlockTerminator(loop->preheader));
    LLVMBuildStore(builder, LLVMConstNull(type), sum);
    LLVMBuildStore(builder, i32_constant(0), additions);

    LLVMSetOperand(load, 0, sum);
    LLVMSetOperand(store, 1, sum);
    build_before(store);
    Value earlier = LLVMBuildLoad2(builder, i32_type, additions, "");
    LLVMBuildStore(builder, LLVMBuildOr(builder, earlier, i32_constant(1), ""), additions);

    build_before(first_after_phis(loop->exit));
    Value has_none = LLVMBuildIsNull(builder, LLVMBuildLoad2(builder, i32_type, additions, ""), "");
    place = LLVMBuildSelect(builder, has_none, spare, place, "");
    Value before = LLVMBuildLoad2(builder, type, place, "");
    Value total = LLVMBuildBinOp(builder, real_bits(type) ? LLVMFAdd : LLVMAdd, before,
                                 LLVMBuildLoad2(builder, type, sum, ""), "");
    LLVMSetAlignment(before, LLVMGetAlignment(load));
    LLVMSetAlignment(LLVMBuildStore(builder, total, place), LLVMGetAlignment(store));
}

void memory_sums_move_out(const Loop *loop) {
    Values accesses = memory_sums_find(loop);
    for (size_t i = 0; i < accesses.count; i += 2)
        move_out(loop, accesses.items[i], accesses.items[i + 1]);
}
