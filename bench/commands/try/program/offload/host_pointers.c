#include "host_pointers.h"

#include "nests.h"

bool calls_library(Value instruction) {
    const char *name = callee_name(instruction);
    return *name && LLVMIsDeclaration(LLVMGetCalledValue(instruction)) &&
           !starts_with(name, "llvm.") && !starts_with(name, "__kmpc_") &&
           !starts_with(name, "be_tried_") && !starts_with(name, "__ubsan_");
}

static bool is_hosts_own(Value pointer, Values *seen);

static bool is_own_in_every_call(Value parameter, Values *seen) {
    Value function = LLVMGetParamParent(parameter);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != parameter)
        index++;
    FOR_EACH (call, users_of(function))
        if (!is_call(call) || LLVMGetCalledValue(call) != function ||
            !is_hosts_own(LLVMGetOperand(call, index), seen))
            return false;
    return true;
}

/* A pointer that was read from memory may be anything, but for a library's own, such as stderr. */
static bool is_hosts_own(Value pointer, Values *seen) {
    Value base = base_of(pointer);
    if (LLVMIsAAllocaInst(base) || LLVMIsAConstant(base) || values_have(*seen, base))
        return true;
    values_add(seen, base);
    if (LLVMIsAArgument(base))
        return is_own_in_every_call(base, seen);
    if (LLVMIsALoadInst(base))
        return LLVMIsAGlobalVariable(LLVMGetOperand(base, 0)) &&
               LLVMIsDeclaration(LLVMGetOperand(base, 0));
    if (!LLVMIsAPHINode(base) && !LLVMIsASelectInst(base))
        return calls_library(base);
    for (unsigned i = LLVMIsASelectInst(base) != NULL; i < (unsigned)LLVMGetNumOperands(base); i++)
        if (!is_hosts_own(LLVMGetOperand(base, i), seen))
            return false;
    return true;
}

static Values pointers_followed_by(Value instruction) {
    Values pointers = {0};
    if (LLVMIsALoadInst(instruction))
        values_add(&pointers, LLVMGetOperand(instruction, 0));
    else if (written_by(instruction) && !is_call(instruction))
        values_add(&pointers, written_by(instruction));
    else if (LLVMIsAMemIntrinsic(instruction) ||
             (calls_library(instruction) && strcmp(callee_name(instruction), "free") != 0))
        FOR_EACH (argument, arguments_of(instruction))
            if (LLVMTypeOf(argument) == pointer_type)
                values_add(&pointers, argument);
    return pointers;
}

/* A region's function is only an argument of libomp's, and so is not entered. */
static bool may_touch(Value function, Values *entered) {
    if (LLVMIsDeclaration(function) || values_have(*entered, function))
        return false;
    values_add(entered, function);
    FOR_EACH (instruction, instructions_of(function)) {
        FOR_EACH (pointer, pointers_followed_by(instruction))
            if (!is_hosts_own(pointer, &(Values){0}))
                return true;
        if (is_call(instruction) && (!LLVMIsAFunction(LLVMGetCalledValue(instruction)) ||
                                     may_touch(LLVMGetCalledValue(instruction), entered)))
            return true;
    }
    return false;
}

bool host_may_touch_arrays(Module module) {
    run_passes(module, "function(sroa,early-cse)", NULL);
    return may_touch(LLVMGetNamedFunction(module, "be_tried_call"), &(Values){0});
}
