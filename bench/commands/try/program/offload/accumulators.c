#include "accumulators.h"

static bool take_update(Accumulator *accumulator, Value update, LLVMOpcode operation,
                        const char *intrinsic) {
    bool is_like_others = accumulator->updates.count == 0 || (accumulator->operation == operation &&
                                                              accumulator->intrinsic == intrinsic);
    accumulator->operation = operation;
    accumulator->intrinsic = intrinsic;
    values_add(&accumulator->updates, update);
    return is_like_others;
}

static const char *const extremes[] = {"llvm.minnum", "llvm.maxnum", "llvm.smin",
                                       "llvm.smax",   "llvm.umin",   "llvm.umax"};

/* For `a < b ? a : b` and its like, on reals. LLVM has turned those on integers into calls. */
static const char *extreme_chosen_by(Value select) {
    Value test = LLVMIsASelectInst(select) ? LLVMIsAFCmpInst(LLVMGetOperand(select, 0)) : NULL;
    if (!test || users_of(test).count != 1)
        return NULL;
    LLVMRealPredicate order = LLVMGetFCmpPredicate(test);
    bool is_less = order == LLVMRealOLT || order == LLVMRealOLE || order == LLVMRealULT ||
                   order == LLVMRealULE;
    bool is_greater = order == LLVMRealOGT || order == LLVMRealOGE || order == LLVMRealUGT ||
                      order == LLVMRealUGE;
    for (unsigned first = 0; first < 2 && (is_less || is_greater); first++)
        if (LLVMGetOperand(select, 1) == LLVMGetOperand(test, first) &&
            LLVMGetOperand(select, 2) == LLVMGetOperand(test, 1 - first))
            return extremes[is_less == (first == 0) ? 0 : 1];
    return NULL;
}

static size_t operands_among(Value user, Values values) {
    size_t count = 0;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(user); i++)
        count += values_have(values, LLVMGetOperand(user, i));
    return count;
}

/* Whether one of the values that it flows into is a proper use of it. */
static bool classify(Accumulator *accumulator, Value user) {
    Values values = accumulator->values;
    size_t count = operands_among(user, values);
    LLVMOpcode operation = LLVMGetInstructionOpcode(user);
    if (extreme_chosen_by(user) && count == 2) /* the test, and one of the choices */
        return take_update(accumulator, user, LLVMCall, extreme_chosen_by(user));
    if (operation == LLVMFCmp)
        return users_of(user).count == 1 && extreme_chosen_by(users_of(user).items[0]);
    if (operation == LLVMPHI)
        return count == (size_t)LLVMGetNumOperands(user);
    if (operation == LLVMSelect)
        return count == 2 && !values_have(values, LLVMGetOperand(user, 0));
    if (count != 1)
        return false;
    if (operation == LLVMFPExt || operation == LLVMFPTrunc)
        return true;
    if (operation == LLVMFSub || operation == LLVMSub)
        return values_have(values, LLVMGetOperand(user, 0)) &&
               take_update(accumulator, user, operation == LLVMSub ? LLVMAdd : LLVMFAdd, NULL);
    if (is_multiply_add(user))
        return values_have(values, LLVMGetOperand(user, 2)) &&
               take_update(accumulator, user, LLVMFAdd, NULL);
    for (size_t i = 0; i < sizeof extremes / sizeof *extremes; i++)
        if (starts_with(callee_name(user), format_text("%s.", extremes[i])))
            return take_update(accumulator, user, LLVMCall, extremes[i]);
    return (operation == LLVMAdd || operation == LLVMFAdd || operation == LLVMMul ||
            operation == LLVMFMul || operation == LLVMAnd || operation == LLVMOr ||
            operation == LLVMXor) &&
           take_update(accumulator, user, operation, NULL);
}

bool accumulator_find(const Loop *loop, Value phi, Accumulator *accumulator) {
    enum { MAX_VALUES = 200 };
    Type type = LLVMTypeOf(phi);
    bool is_number = LLVMGetTypeKind(type) == LLVMIntegerTypeKind
                         ? LLVMGetIntTypeWidth(type) <= 64
                         : real_bits(type) && LLVMGetTypeKind(type) != LLVMVectorTypeKind;
    *accumulator = (Accumulator){.phi = phi};
    Values *values = &accumulator->values;
    values_add(values, phi);
    for (size_t i = 0; i < values->count && values->count < MAX_VALUES; i++)
        FOR_EACH (user, users_of(values->items[i]))
            if (loop_has(loop, user) && !values_have(*values, user))
                values_add(values, user);
    if (!is_number || values->count >= MAX_VALUES ||
        !values_have(*values, incoming_from(phi, loop->latch)))
        return false;
    for (size_t i = 1; i < values->count; i++)
        if (!classify(accumulator, values->items[i]))
            return false;
    return accumulator->updates.count > 0;
}

Value accumulator_neutral(const Accumulator *accumulator, Value initial) {
    Type type = LLVMTypeOf(initial);
    LLVMOpcode operation = accumulator->operation;
    if (operation == LLVMAdd || operation == LLVMFAdd || operation == LLVMXor)
        return LLVMConstNull(type);
    if (operation == LLVMMul || operation == LLVMFMul)
        return operation == LLVMMul ? LLVMConstInt(type, 1, false) : LLVMConstReal(type, 1);
    return initial; /* it does no harm to take the largest of it twice */
}

Value accumulator_combine(const Accumulator *accumulator, Value one, Value other) {
    Type type = LLVMTypeOf(one);
    if (accumulator->operation != LLVMCall)
        return LLVMBuildBinOp(builder, accumulator->operation, one, other, "");
    const char *name =
        real_bits(type) ? format_text("%s.f%u", accumulator->intrinsic, real_bits(type))
                        : format_text("%s.i%u", accumulator->intrinsic, LLVMGetIntTypeWidth(type));
    return BUILD_CALL(name, type, one, other);
}
