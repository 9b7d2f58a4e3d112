/* All threads of a gang run the code outside the spread loops, and so agree on its values. Lanes
 * even store the same values to the same places. They wait for each other before each such store
 * and around each of their loops, so none runs ahead. Workers cannot wait for each other, so there
 * must be no store outside their loops. */
#include "spreading.h"

#include "../device/team.h"
#include "arrays.h"
#include "memory_sums.h"
#include "nests.h"
#include "stack.h"

static uint64_t bit_of(const InnerLoop *inner) {
    return (uint64_t)1 << inner->number;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_EACH_INNER(inner, nest, mask)                                                          \
    for (const InnerLoop *inner = (nest)->inner; inner < (nest)->inner + (nest)->inner_count;      \
         inner++)                                                                                  \
        if ((mask)&bit_of(inner))
/* NOLINTEND(bugprone-macro-parentheses) */

static const InnerLoop *loop_around(const Nest *nest, uint64_t loops, Value instruction) {
    FOR_EACH_INNER (inner, nest, loops)
        if (loop_has(inner->counted.loop, instruction))
            return inner;
    return NULL;
}

/* One that the loops write to, and that is not just a temporary of one of their iterations. */
static bool is_passed_between(const Nest *nest, uint64_t loops, const PrivateArray *array) {
    const InnerLoop *writer = NULL;
    FOR_EACH (write, array->writes)
        writer = writer ? writer : loop_around(nest, loops, write);
    FOR_EACH (access, array->accesses)
        if (writer && !loop_has(writer->counted.loop, access))
            return true;
    return false;
}

static bool suits_lanes(const Nest *nest, uint64_t loops) {
    FOR_EACH (instruction, nest->loop->instructions)
        if (is_atomic_update(instruction) && !loop_around(nest, loops, instruction))
            return false;
    for (const PrivateArray *array = nest->arrays; array < nest->arrays + nest->array_count;
         array++)
        if (array->is_used_outside_nests)
            return false;
    return true;
}

/* An OpenMP reduction that only the workers' loops add to. Each worker can keep its own part. */
static bool is_summed_by_workers(const Nest *nest, uint64_t loops, Value phi,
                                 Accumulator *accumulator) {
    if (!accumulator_find(nest->loop, phi, accumulator))
        return false;
    FOR_EACH (update, accumulator->updates)
        if (!loop_around(nest, loops, update))
            return false;
    return true;
}

static bool suits_workers(const Nest *nest, uint64_t loops) {
    FOR_EACH (instruction, nest->loop->instructions)
        if (writes_shared_memory(instruction) && !loop_around(nest, loops, instruction))
            return false;
    for (const PrivateArray *array = nest->arrays; array < nest->arrays + nest->array_count;
         array++)
        if (array->is_used_outside_nests || is_passed_between(nest, loops, array))
            return false;
    Values summed = {0};
    FOR_EACH (phi, phis_of(nest->loop->header)) {
        Accumulator accumulator;
        if (is_summed_by_workers(nest, loops, phi, &accumulator))
            FOR_EACH (value, accumulator.values)
                values_add(&summed, value);
    }
    FOR_EACH_INNER (inner, nest, loops)
        for (size_t i = 0; i < inner->counted.accumulator_count; i++)
            if (!values_have(summed, inner->counted.accumulators[i].phi))
                return false;
    return true;
}

/* Turning a nest inside out gains where a loop's columns go on from what they left before. */
static bool updates_columns(const Nest *nest, uint64_t loops) {
    FOR_EACH_INNER (inner, nest, loops)
        FOR_EACH (store, inner->depth > 1 ? inner->counted.loop->instructions : (Values){0})
            FOR_EACH (load, written_by(store) ? inner->counted.loop->instructions : (Values){0})
                if (LLVMIsALoadInst(load) &&
                    is_same_array(LLVMGetOperand(load, 0), written_by(store)))
                    return true;
    return false;
}

/* A worker repeats the code around its columns, so only they may add to the nest's results. */
static bool suits_columns(const Nest *nest, uint64_t loops) {
    FOR_EACH (result, phis_of(nest->loop->exit)) {
        Value phi = incoming_from(result, nest->loop->header);
        if (LLVMIsAPHINode(phi) && loop_has(nest->loop, phi) &&
            !is_summed_by_workers(nest, loops, phi, &(Accumulator){0}))
            return false;
    }
    return suits_workers(nest, loops) && updates_columns(nest, loops);
}

static NestTable plan_nest(const Nest *nest) {
    uint64_t all = 0, outermost = 0, innermost = 0;
    FOR_EACH_INNER (inner, nest, UINT64_MAX) {
        all |= bit_of(inner);
        outermost |= inner->depth == 1 ? bit_of(inner) : 0;
        innermost |= inner->has_inner_loop ? 0 : bit_of(inner);
    }
    uint64_t workers = outermost == innermost ? outermost : outermost & ~innermost;
    NestTable plan = {all, .worker_loops = suits_workers(nest, workers) ? workers : 0};
    uint64_t lanes = innermost & ~plan.worker_loops;
    plan.lane_loops[MAP_INNERMOST] = suits_lanes(nest, lanes) ? lanes : 0;
    plan.lane_loops[MAP_OUTERMOST] = suits_lanes(nest, outermost) ? outermost : 0;
    plan.lane_loops[MAP_WARPS] = plan.lane_loops[MAP_INNERMOST];
    FOR_EACH_INNER (inner, nest, outermost == innermost ? plan.lane_loops[MAP_WARPS] : 0)
        plan.sums_rows |= inner->counted.accumulator_count > 0;
    plan.column_loops = suits_columns(nest, innermost) ? innermost : 0;
    plan.lane_loops[MAP_COLUMNS] = plan.column_loops ? 0 : plan.lane_loops[MAP_INNERMOST];
    return plan;
}

static Values arrays_to_share(const Nest *nest, uint64_t lane_loops) {
    Values arrays = {0};
    for (const PrivateArray *array = nest->arrays; array < nest->arrays + nest->array_count;
         array++)
        if (is_passed_between(nest, lane_loops, array))
            values_add(&arrays, array->array);
    return arrays;
}

uint64_t spreading_move_sums(Value entry) {
    Nests nests = nests_find(entry);
    uint64_t moved = 0;
    for (const Nest *nest = nests.items; nest < nests.items + nests.count; nest++)
        FOR_EACH_INNER (inner, nest, UINT64_MAX) {
            memory_sums_move_out(inner->counted.loop);
            moved |= inner->sums.count > 0 ? bit_of(inner) : 0;
        }
    return moved;
}

void spreading_plan(Region *region, Value entry, uint64_t summing_loops) {
    Nests nests = region->features & REGION_USES_THREAD_NUMBER ? (Nests){0} : nests_find(entry);
    for (size_t i = 0; i < nests.count && i < MAX_NESTS; i++) {
        NestTable *plan = ADD_TO(region->nests, region->nest_count);
        *plan = plan_nest(&nests.items[i]);
        plan->summing_loops = summing_loops;
        for (Mapping mapping = MAP_INNERMOST; mapping < MAPPINGS; mapping++)
            FOR_EACH (array, arrays_to_share(&nests.items[i], plan->lane_loops[mapping]))
                if (LLVMIsAAllocaInst(array))
                    plan->shared_bytes[mapping] +=
                        (int64_t)private_block_bytes((size_t)local_bytes(array));
    }
}

bool spreading_has_kernel(const Region *region, Mapping mapping) {
    bool has_kernel = mapping == MAP_PLAIN;
    for (const NestTable *plan = region->nests; plan < region->nests + region->nest_count; plan++)
        has_kernel |= nest_needs_kernel(plan, mapping);
    return has_kernel;
}

static void replace_uses_but_own(Value old, Value replacement, Value own_user, unsigned operand) {
    LLVMReplaceAllUsesWith(old, replacement);
    LLVMSetOperand(own_user, operand, old);
}

static Value build_word(Value number) {
    Type type = LLVMTypeOf(number);
    Value bits =
        real_bits(type)
            ? LLVMBuildBitCast(builder, number, LLVMIntTypeInContext(context, real_bits(type)), "")
            : number;
    return LLVMBuildIntCast2(builder, bits, i64_type, false, "");
}

static Value build_number(Value word, Type type) {
    Type bits = real_bits(type) ? LLVMIntTypeInContext(context, real_bits(type)) : type;
    return LLVMBuildBitCast(builder, LLVMBuildIntCast2(builder, word, bits, false, ""), type, "");
}

static Value add_combiner(Module module, const Accumulator *accumulator) {
    Type type = LLVMTypeOf(accumulator->phi);
    Value combiner = LLVMAddFunction(
        module, "be_combine", LLVMFunctionType(i64_type, (Type[]){i64_type, i64_type}, 2, false));
    build_at_end(LLVMAppendBasicBlockInContext(context, combiner, ""));
    Value one = build_number(LLVMGetParam(combiner, 0), type),
          other = build_number(LLVMGetParam(combiner, 1), type);
    LLVMBuildRet(builder, build_word(accumulator_combine(accumulator, one, other)));
    return combiner;
}

static void combine_lanes(const Loop *loop, const Accumulator *accumulator, Value lane) {
    Value phi = accumulator->phi, initial = incoming_from(phi, loop->preheader);
    Value combiner = add_combiner(module_of(phi), accumulator);
    build_before(LLVMGetBasicBlockTerminator(loop->preheader));
    Value is_first = LLVMBuildICmp(builder, LLVMIntEQ, lane, i32_constant(0), "");
    LLVMSetOperand(
        phi, LLVMGetIncomingBlock(phi, 0) == loop->preheader ? 0 : 1,
        LLVMBuildSelect(builder, is_first, initial, accumulator_neutral(accumulator, initial), ""));
    FOR_EACH (result, phis_of(loop->exit)) {
        if (incoming_from(result, loop->header) != phi)
            continue;
        build_before(first_after_phis(loop->exit));
        Value own = LLVMBuildFreeze(builder, result, "");
        Value total = BUILD_CALL("be_lanes_combine", i64_type, build_word(own), combiner);
        replace_uses_but_own(result, build_number(total, LLVMTypeOf(phi)), own, 0);
        replace_instruction(own, result); /* LLVM would move it between each product and sum */
    }
}

static void spread_over_lanes(const CountedLoop *counted) {
    const Loop *loop = counted->loop;
    build_before(LLVMGetBasicBlockTerminator(loop->preheader));
    BUILD_CALL("be_lanes_wait", void_type);
    Value lane = BUILD_CALL("be_lane", i32_type);
    counted_loop_share(counted, lane, BUILD_CALL("be_lanes", i32_type));
    for (size_t i = 0; i < counted->accumulator_count; i++)
        combine_lanes(loop, &counted->accumulators[i], lane);
    build_before(first_after_phis(loop->exit));
    BUILD_CALL("be_lanes_wait", void_type);
}

static void spread_over_workers(const CountedLoop *counted) {
    build_before(LLVMGetBasicBlockTerminator(counted->loop->preheader));
    Value worker = BUILD_CALL("be_worker", i32_type);
    counted_loop_share(counted, worker, BUILD_CALL("be_workers", i32_type));
}

/* The traced run has shown that no two arrays overlap, which lets LLVM keep a column in a register.
 */
static void spread_over_columns(const Nest *nest, uint64_t loops) {
    Value next = call_in_block(nest->loop->header, " be_loop_next ");
    arrays_declare_apart(nest->loop->instructions);
    build_before(next);
    Value has_next = BUILD_CALL("be_column_next", bool_type, LLVMGetOperand(next, 0));
    Value column = BUILD_CALL("be_column", i32_type);
    FOR_EACH_INNER (inner, nest, loops) {
        Value trips = counted_loop_keep_one(&inner->counted, column);
        build_before(LLVMGetBasicBlockTerminator(inner->counted.loop->preheader));
        BUILD_CALL("be_note_columns", void_type,
                   LLVMBuildIntCast2(builder, trips, i32_type, false, ""));
    }
    replace_instruction(next, has_next);
}

/* What a gang has worked out must count once. So its other threads come out of the loop as if they
 * had run no iteration. */
static void forget_repeated_work(const Nest *nest, uint64_t worker_loops) {
    const Loop *loop = nest->loop;
    FOR_EACH (result, phis_of(loop->exit)) {
        Value phi = incoming_from(result, loop->header);
        if (!LLVMIsAPHINode(phi) || !loop_has(loop, phi))
            continue;
        bool is_own_part = is_summed_by_workers(nest, worker_loops, phi, &(Accumulator){0});
        build_before(first_after_phis(loop->exit));
        Value rank = BUILD_CALL("be_lane", i32_type);
        if (!is_own_part)
            rank = LLVMBuildOr(builder, rank, BUILD_CALL("be_worker", i32_type), "");
        Value kept =
            LLVMBuildSelect(builder, LLVMBuildICmp(builder, LLVMIntEQ, rank, i32_constant(0), ""),
                            result, incoming_from(phi, loop->preheader), "");
        replace_uses_but_own(result, kept, kept, 1);
    }
}

static void share_array(const Nest *nest, Value array) {
    build_before(LLVMGetBasicBlockTerminator(nest->loop->preheader));
    Value shared = BUILD_CALL("be_first_lanes_copy", pointer_type, array);
    FOR_EACH (user, users_of(array))
        for (unsigned i = 0; loop_has(nest->loop, user) && !is_lifetime_marker(user) &&
                             i < (unsigned)LLVMGetNumOperands(user);
             i++)
            if (LLVMGetOperand(user, i) == array)
                LLVMSetOperand(user, i, shared);
}

static void spread_nest(const Nest *nest, size_t index, const NestTable *plan, Mapping mapping) {
    uint64_t lane_loops = plan->lane_loops[mapping],
             worker_loops = nest_worker_loops(plan, mapping);
    bool has_columns = mapping == MAP_COLUMNS && plan->column_loops;
    int64_t lanes = !lane_loops ? 1 : mapping == MAP_WARPS && plan->sums_rows ? WARP_THREADS : 0;
    forget_repeated_work(nest, worker_loops);
    FOR_EACH (array, arrays_to_share(nest, lane_loops))
        share_array(nest, array);
    FOR_EACH (instruction, lane_loops ? nest->loop->instructions : (Values){0})
        if (writes_shared_memory(instruction) && !loop_around(nest, lane_loops, instruction)) {
            build_before(instruction);
            BUILD_CALL("be_lanes_wait", void_type);
        }
    FOR_EACH_INNER (inner, nest, lane_loops)
        spread_over_lanes(&inner->counted);
    FOR_EACH_INNER (inner, nest, has_columns ? 0 : worker_loops)
        spread_over_workers(&inner->counted);
    if (has_columns)
        spread_over_columns(nest, worker_loops);

    build_before(nest->start);
    BUILD_CALL("be_nest_start", void_type, LLVMGetOperand(nest->start, 0),
               LLVMGetOperand(nest->start, 1), LLVMGetOperand(nest->start, 2),
               i32_constant((int64_t)index), LLVMConstInt(bool_type, worker_loops != 0, false),
               i32_constant(lanes));
    LLVMInstructionEraseFromParent(nest->start);
}

void spreading_apply(const Region *region, Mapping mapping, Value entry) {
    Nests nests = mapping == MAP_PLAIN ? (Nests){0} : nests_find(entry);
    Values shared = {0};
    for (size_t i = 0; i < nests.count && i < region->nest_count; i++) {
        const NestTable *plan = &region->nests[i];
        FOR_EACH (array, arrays_to_share(&nests.items[i], plan->lane_loops[mapping]))
            values_add(&shared, array);
        if (plan->lane_loops[mapping] || nest_worker_loops(plan, mapping))
            spread_nest(&nests.items[i], i, plan, mapping);
    }
    locals_move(entry, shared, "be_stack"); /* where another lane can reach them */
    FOR_EACH (mark, calls_in(entry, INNER_LOOP_MARK))
        LLVMInstructionEraseFromParent(mark);
}
