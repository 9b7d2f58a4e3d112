#include "host_pointers.h"

#include "arrays.h"
#include "regions.h"

enum { ARRAYS_PARAMETER = 1 };

static const uint64_t any_array = UINT64_MAX;

/* Of the code outside regions. The first is be_tried_call. */
static Values host_functions;

typedef struct {
    Values pointers, variables;
} Seen;

bool calls_library(Value instruction) {
    const char *name = callee_name(instruction);
    return *name && LLVMIsDeclaration(LLVMGetCalledValue(instruction)) &&
           !starts_with(name, "llvm.") && !starts_with(name, "__kmpc_") &&
           !starts_with(name, "be_tried_") && !starts_with(name, "__ubsan_");
}

/* Each of these gives the arrays that a pointer may point into. */
static uint64_t arrays_of(Value pointer, Seen *seen);

static uint64_t arrays_passed_as(Value parameter, Seen *seen) {
    Value function = LLVMGetParamParent(parameter);
    uint64_t arrays = values_have(host_functions, function) ? 0 : any_array;
    unsigned index = 0;
    while (LLVMGetParam(function, index) != parameter)
        index++;
    FOR_EACH (call, users_of(function))
        if (!is_call(call) || LLVMGetCalledValue(call) != function)
            arrays = any_array;
        else if (values_have(host_functions, function_of(call)))
            arrays |= arrays_of(LLVMGetOperand(call, index), seen);
    return arrays;
}

static uint64_t arrays_stored_in(Value variable, Seen *seen);

/* A region's function takes the arguments of libomp's, but for the first. */
static uint64_t arrays_stored_by(Value call, Value variable, Seen *seen) {
    bool forks = strcmp(callee_name(call), "__kmpc_fork_call") == 0;
    Value callee = forks ? LLVMGetOperand(call, FORK_BODY) : LLVMGetCalledValue(call);
    uint64_t arrays = 0;
    if (!LLVMIsAFunction(callee) || LLVMIsDeclaration(callee))
        return any_array;
    for (unsigned i = forks; i < LLVMGetNumArgOperands(call); i++)
        if (LLVMGetOperand(call, i) == variable)
            arrays |= i - forks < LLVMCountParams(callee)
                          ? arrays_stored_in(LLVMGetParam(callee, i - forks), seen)
                          : any_array;
    return arrays;
}

static uint64_t arrays_stored_in(Value variable, Seen *seen) {
    uint64_t arrays = 0;
    if (values_have(seen->variables, variable))
        return 0;
    values_add(&seen->variables, variable);
    FOR_EACH (user, users_of(variable)) {
        if (LLVMIsALoadInst(user) || is_lifetime_marker(user))
            continue;
        if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != variable)
            arrays |= arrays_of(LLVMGetOperand(user, 0), seen);
        else if (is_call(user))
            arrays |= arrays_stored_by(user, variable, seen);
        else
            return any_array;
    }
    return arrays;
}

/* A variable that is only declared is a library's own, such as stderr. */
static uint64_t arrays_loaded_from(Value address, Seen *seen) {
    Value table = LLVMGetParam(host_functions.items[0], ARRAYS_PARAMETER);
    int64_t offset = 0;
    if (address == table ||
        (LLVMIsAGetElementPtrInst(address) && LLVMGetOperand(address, 0) == table &&
         constant_offset_of(address, &offset)))
        return (uint64_t)1 << offset / 8 % 64;
    if (LLVMIsAGlobalVariable(address) && LLVMIsDeclaration(address))
        return 0;
    return LLVMIsAAllocaInst(address) || LLVMIsAGlobalVariable(address)
               ? arrays_stored_in(address, seen)
               : any_array;
}

static uint64_t arrays_of(Value pointer, Seen *seen) {
    Value base = base_of(pointer);
    uint64_t arrays = 0;
    if (LLVMIsAAllocaInst(base) || LLVMIsAConstant(base) || values_have(seen->pointers, base))
        return 0;
    values_add(&seen->pointers, base);
    if (LLVMIsAArgument(base))
        return arrays_passed_as(base, seen);
    if (LLVMIsALoadInst(base))
        return arrays_loaded_from(LLVMGetOperand(base, 0), seen);
    if (!LLVMIsAPHINode(base) && !LLVMIsASelectInst(base))
        return calls_library(base) ? 0 : any_array;
    for (unsigned i = LLVMIsASelectInst(base) != NULL; i < (unsigned)LLVMGetNumOperands(base); i++)
        arrays |= arrays_of(LLVMGetOperand(base, i), seen);
    return arrays;
}

/* The call itself copies a struct that is passed by value. */
static bool is_followed(Value call, unsigned index) {
    unsigned by_value = LLVMGetEnumAttributeKindForName("byval", strlen("byval"));
    return LLVMTypeOf(LLVMGetOperand(call, index)) == pointer_type &&
           (LLVMIsAMemIntrinsic(call) || LLVMGetCallSiteEnumAttribute(call, index + 1, by_value) ||
            (calls_library(call) && strcmp(callee_name(call), "free") != 0));
}

static uint64_t arrays_touched_by(Value instruction) {
    uint64_t arrays = 0;
    if (!is_call(instruction))
        return accessed_by(instruction) ? arrays_of(accessed_by(instruction), &(Seen){0}) : 0;
    if (!LLVMIsAFunction(LLVMGetCalledValue(instruction)))
        return any_array;
    for (unsigned i = 0; i < LLVMGetNumArgOperands(instruction); i++)
        if (is_followed(instruction, i))
            arrays |= arrays_of(LLVMGetOperand(instruction, i), &(Seen){0});
    return arrays;
}

uint64_t arrays_that_host_may_touch(Module module) {
    uint64_t arrays = 0;
    run_passes(module, "function(sroa,early-cse)", NULL);
    /* A region's function is only an argument of libomp's, and so is not among these. */
    add_with_callees(&host_functions, LLVMGetNamedFunction(module, "be_tried_call"));
    FOR_EACH (function, host_functions)
        FOR_EACH (instruction, instructions_of(function))
            arrays |= arrays_touched_by(instruction);
    return arrays;
}
