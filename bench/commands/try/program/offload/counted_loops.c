#include "counted_loops.h"

#include "arrays.h"

static bool is_invariant_within(const Loop *loop, Value value, Block only_in, int depth) {
    if (!loop_has(loop, value))
        return true;
    bool is_pure =
        LLVMIsABinaryOperator(value) || LLVMIsACastInst(value) || LLVMIsAGetElementPtrInst(value) ||
        LLVMIsALoadInst(value) || LLVMIsASelectInst(value) || LLVMIsACmpInst(value) ||
        starts_with(callee_name(value), "llvm.sm") || starts_with(callee_name(value), "llvm.um");
    if (!is_pure || depth == 0 || (only_in && LLVMGetInstructionParent(value) != only_in))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!is_invariant_within(loop, LLVMGetOperand(value, i), only_in, depth - 1))
            return false;
    return true;
}

enum { MAX_EXPRESSION_DEPTH = 10 };

bool is_invariant(const Loop *loop, Value value) {
    return is_invariant_within(loop, value, NULL, MAX_EXPRESSION_DEPTH);
}

/* The header runs even if the body does not, so what it works out may move ahead of the loop. */
static bool can_move_ahead(const Loop *loop, Value value) {
    return is_invariant_within(loop, value, loop->header, MAX_EXPRESSION_DEPTH);
}

void move_ahead(const Loop *loop, Value value) {
    if (!loop_has(loop, value))
        return;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        move_ahead(loop, LLVMGetOperand(value, i));
    LLVMInstructionRemoveFromParent(value);
    build_before(LLVMGetBasicBlockTerminator(loop->preheader));
    LLVMInsertIntoBuilder(builder, value);
}

static Value step_of(const Loop *loop, Value phi) {
    Value next = incoming_from(phi, loop->latch);
    int64_t bytes = 0;
    if (LLVMIsAGetElementPtrInst(next))
        return LLVMGetOperand(next, 0) == phi && constant_offset_of(next, &bytes)
                   ? i64_constant(bytes)
                   : NULL;
    if (!LLVMIsAInstruction(next) || LLVMGetInstructionOpcode(next) != LLVMAdd ||
        LLVMGetTypeKind(LLVMTypeOf(phi)) != LLVMIntegerTypeKind)
        return NULL;
    for (unsigned i = 0; i < 2; i++)
        if (LLVMGetOperand(next, i) == phi && !loop_has(loop, LLVMGetOperand(next, 1 - i)))
            return LLVMGetOperand(next, 1 - i);
    return NULL;
}

static const struct {
    LLVMIntPredicate relation, negated, mirrored;
    int direction; /* in which the index must go for the loop to end; 0 for either */
    bool is_signed, includes_bound;
} relations[] = {
    {LLVMIntEQ, LLVMIntNE, LLVMIntEQ, 2, true, false},
    {LLVMIntNE, LLVMIntEQ, LLVMIntNE, 0, true, false},
    {LLVMIntUGT, LLVMIntULE, LLVMIntULT, -1, false, false},
    {LLVMIntUGE, LLVMIntULT, LLVMIntULE, -1, false, true},
    {LLVMIntULT, LLVMIntUGE, LLVMIntUGT, 1, false, false},
    {LLVMIntULE, LLVMIntUGT, LLVMIntUGE, 1, false, true},
    {LLVMIntSGT, LLVMIntSLE, LLVMIntSLT, -1, true, false},
    {LLVMIntSGE, LLVMIntSLT, LLVMIntSLE, -1, true, true},
    {LLVMIntSLT, LLVMIntSGE, LLVMIntSGT, 1, true, false},
    {LLVMIntSLE, LLVMIntSGT, LLVMIntSGE, 1, true, true},
};
#define RELATION(predicate) relations[(predicate)-LLVMIntEQ]

/* LLVM writes `i < (is_long ? n : 0)` as `is_long && i < n`, and that as a select or an and. */
static Value take_guard(CountedLoop *counted, Value branch) {
    const Loop *loop = counted->loop;
    Value condition = LLVMGetCondition(branch);
    bool is_and =
        LLVMIsASelectInst(condition)
            ? LLVMGetOperand(condition, 2) == LLVMConstNull(bool_type)
            : LLVMIsAInstruction(condition) && LLVMGetInstructionOpcode(condition) == LLVMAnd;
    for (unsigned side = 0; is_and && LLVMGetSuccessor(branch, 1) == loop->exit && side < 2; side++)
        if (can_move_ahead(loop, LLVMGetOperand(condition, side))) {
            counted->guard = LLVMGetOperand(condition, side);
            return LLVMGetOperand(condition, 1 - side);
        }
    return condition;
}

static bool is_widening(Value value) {
    return LLVMIsASExtInst(value) || LLVMIsAZExtInst(value);
}

/* LLVM turns `for (j = k + 1; j < n; j++)` into a loop from k that tests its index plus 1. */
static bool find_test(CountedLoop *counted) {
    const Loop *loop = counted->loop;
    Value branch = LLVMGetBasicBlockTerminator(loop->header),
          test = LLVMIsAICmpInst(take_guard(counted, branch));
    for (unsigned side = 0; test && side < 2; side++) {
        Value tested = LLVMGetOperand(test, side);
        Value phi = is_widening(tested) ? LLVMGetOperand(tested, 0) : tested;
        counted->offset = LLVMIsAInstruction(phi) && LLVMGetInstructionOpcode(phi) == LLVMAdd
                              ? LLVMIsAConstantInt(LLVMGetOperand(phi, 1))
                              : NULL;
        phi = counted->offset ? LLVMGetOperand(phi, 0) : phi;
        LLVMIntPredicate relation = LLVMGetICmpPredicate(test);
        relation = side == 1 ? RELATION(relation).mirrored : relation;
        relation =
            LLVMGetSuccessor(branch, 0) == loop->exit ? RELATION(relation).negated : relation;
        for (const Induction *index = counted->inductions;
             index < counted->inductions + counted->induction_count; index++) {
            if (index->phi != phi || !LLVMIsAConstantInt(index->step) ||
                !can_move_ahead(loop, LLVMGetOperand(test, 1 - side)))
                continue;
            int64_t step = LLVMConstIntGetSExtValue(index->step);
            counted->counter = *index;
            counted->tested = tested;
            counted->bound = LLVMGetOperand(test, 1 - side);
            counted->relation = relation;
            return step != 0 && (RELATION(relation).direction == 0 ||
                                 RELATION(relation).direction == (step > 0 ? 1 : -1));
        }
    }
    return false;
}

static bool header_has_effects(const Loop *loop) {
    for (Value at = LLVMGetFirstInstruction(loop->header); at; at = LLVMGetNextInstruction(at))
        if (written_by(at))
            return true;
    return false;
}

bool counted_loop_find(const Loop *loop, CountedLoop *counted) {
    *counted = (CountedLoop){.loop = loop};
    if (!loop->exit || loop->header == loop->latch || header_has_effects(loop))
        return false;
    Values phis = phis_of(loop->header);
    FOR_EACH (phi, phis) {
        Value step = step_of(loop, phi);
        if (step)
            *ADD_TO(counted->inductions, counted->induction_count) = (Induction){phi, step};
        else if (!accumulator_find(loop, phi,
                                   ADD_TO(counted->accumulators, counted->accumulator_count)))
            return false;
    }
    FOR_EACH (result, phis_of(loop->exit)) {
        Value value = incoming_from(result, loop->header);
        if (!values_have(phis, value) && !can_move_ahead(loop, value))
            return false;
    }
    return find_test(counted);
}

static Value build_wide(Value value, bool is_signed) {
    return LLVMTypeOf(value) == pointer_type
               ? LLVMBuildPtrToInt(builder, value, i64_type, "")
               : LLVMBuildIntCast2(builder, value, i64_type, is_signed, "");
}

/* With constants, the builder folds all this and makes no instruction. */
static Value build_trips(const CountedLoop *counted) {
    int64_t step = LLVMConstIntGetSExtValue(counted->counter.step),
            stride = step > 0 ? step : -step;
    bool is_signed = RELATION(counted->relation).is_signed;
    Value start = incoming_from(counted->counter.phi, counted->loop->preheader);
    if (counted->offset)
        start = LLVMBuildAdd(builder, start, counted->offset, "");
    start = build_wide(
        start, is_widening(counted->tested) ? LLVMIsASExtInst(counted->tested) != NULL : is_signed);
    Value bound = build_wide(counted->bound, is_signed);
    Value distance = LLVMBuildSub(builder, step > 0 ? bound : start, step > 0 ? start : bound, "");
    distance =
        LLVMBuildAdd(builder, distance,
                     i64_constant(RELATION(counted->relation).includes_bound + stride - 1), "");
    Value is_empty = LLVMBuildICmp(builder, LLVMIntSLT, distance, i64_constant(0), "");
    return LLVMBuildUDiv(builder, LLVMBuildSelect(builder, is_empty, i64_constant(0), distance, ""),
                         i64_constant(stride), "");
}

int64_t counted_loop_constant_trips(const CountedLoop *counted) {
    if (!LLVMIsAConstantInt(counted->bound) ||
        !LLVMIsAConstantInt(incoming_from(counted->counter.phi, counted->loop->preheader)))
        return -1;
    Value trips = LLVMIsAConstantInt(build_trips(counted));
    return trips ? LLVMConstIntGetSExtValue(trips) : -1;
}

/* The index's value in an iteration. It overflows only if the original does. */
static Value build_index(const Loop *loop, Induction index, Value iteration) {
    Value start = incoming_from(index.phi, loop->preheader),
          next = incoming_from(index.phi, loop->latch);
    Value count = LLVMBuildIntCast2(builder, iteration, LLVMTypeOf(index.step), false, "");
    if (LLVMTypeOf(start) == pointer_type)
        return LLVMBuildGEP2(builder, i8_type, start,
                             (Value[]){LLVMBuildMul(builder, count, index.step, "")}, 1, "");
    if (LLVMGetNSW(next))
        return LLVMBuildNSWAdd(builder, start, LLVMBuildNSWMul(builder, count, index.step, ""), "");
    return LLVMBuildAdd(builder, start, LLVMBuildMul(builder, count, index.step, ""), "");
}

/* Returns its number of trips, and makes what it leaves behind independent of those that it runs.
 * The builder is left before the loop. */
static Value detach_results(const CountedLoop *counted) {
    const Loop *loop = counted->loop;
    const Induction *indices = counted->inductions, *end = indices + counted->induction_count;
    move_ahead(loop, counted->bound);
    if (counted->guard)
        move_ahead(loop, counted->guard);
    FOR_EACH (result, phis_of(loop->exit))
        if (!LLVMIsAPHINode(incoming_from(result, loop->header)))
            move_ahead(loop, incoming_from(result, loop->header));

    /* A 32-bit counter is faster, and is enough where the loop's own was. */
    build_before(LLVMGetBasicBlockTerminator(loop->preheader));
    Type type = LLVMTypeOf(counted->counter.phi) == i32_type ? i32_type : i64_type;
    Value trips = LLVMBuildIntCast2(builder, build_trips(counted), type, false, "");
    if (counted->guard)
        trips = LLVMBuildSelect(builder, counted->guard, trips, LLVMConstNull(type), "");
    FOR_EACH (result, phis_of(loop->exit))
        for (const Induction *index = indices; index < end; index++)
            if (incoming_from(result, loop->header) == index->phi)
                LLVMSetOperand(result, 0, build_index(loop, *index, trips));
    return trips;
}

/* LLVM unrolls only a loop that counts in steps which it knows. */
static void renumber(const CountedLoop *counted, Value first, Value stride, Value own_trips) {
    const Loop *loop = counted->loop;
    const Induction *indices = counted->inductions, *end = indices + counted->induction_count;
    Type type = LLVMTypeOf(own_trips);
    Value one = LLVMConstInt(type, 1, false);
    build_before(LLVMGetFirstInstruction(loop->header));
    Value turn = LLVMBuildPhi(builder, type, "");
    build_before(LLVMGetBasicBlockTerminator(loop->latch));
    Value next = LLVMBuildNUWAdd(builder, turn, one, "");
    LLVMAddIncoming(turn, (Value[]){LLVMConstNull(type), next},
                    (Block[]){loop->preheader, loop->latch}, 2);
    build_before(first_after_phis(loop->header));
    Value iteration =
        LLVMBuildNUWAdd(builder, first, LLVMBuildNUWMul(builder, turn, stride, ""), "");
    for (const Induction *index = indices; index < end; index++)
        LLVMReplaceAllUsesWith(index->phi, build_index(loop, *index, iteration));

    Value branch = LLVMGetBasicBlockTerminator(loop->header);
    build_before(branch);
    LLVMSetCondition(
        branch,
        LLVMBuildICmp(builder, LLVMGetSuccessor(branch, 0) == loop->exit ? LLVMIntUGE : LLVMIntULT,
                      turn, own_trips, ""));
}

void counted_loop_share(const CountedLoop *counted, Value first, Value stride) {
    Value trips = detach_results(counted);
    Type type = LLVMTypeOf(trips);
    first = LLVMBuildIntCast2(builder, first, type, false, "");
    stride = LLVMBuildIntCast2(builder, stride, type, false, "");
    Value rounding = LLVMBuildSub(builder, stride, LLVMConstInt(type, 1, false), "");
    Value beyond_first =
        LLVMBuildSub(builder, LLVMBuildAdd(builder, trips, rounding, ""), first, "");
    renumber(counted, first, stride, LLVMBuildUDiv(builder, beyond_first, stride, ""));
}

Value counted_loop_keep_one(const CountedLoop *counted, Value iteration) {
    Value trips = detach_results(counted);
    Type type = LLVMTypeOf(trips);
    iteration = LLVMBuildIntCast2(builder, iteration, type, false, "");
    Value exists = LLVMBuildICmp(builder, LLVMIntULT, iteration, trips, "");
    renumber(counted, iteration, LLVMConstNull(type), LLVMBuildZExt(builder, exists, type, ""));
    return trips;
}
