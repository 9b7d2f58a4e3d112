#include "regions.h"

#include "../exchange.h"
#include "source.h"

enum { FORK_FIRST_ARGUMENT = 3, BODY_FIRST_ARGUMENT = 2 };

static bool depends_on_iteration(Value value) {
    if (LLVMIsALoadInst(value))
        return starts_with(name_of(LLVMGetOperand(value, 0)), ".omp.iv");
    if (!LLVMIsABinaryOperator(value) && !LLVMIsACastInst(value))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (depends_on_iteration(LLVMGetOperand(value, i)))
            return true;
    return false;
}

/* clang begins each iteration by working out the user's indices from its own counter. */
const char *regions_index_stored_by(Value instruction) {
    return LLVMIsAStoreInst(instruction) && depends_on_iteration(LLVMGetOperand(instruction, 0))
               ? source_variable_name(LLVMGetOperand(instruction, 1))
               : "";
}

static const char *indices_of(Value body) {
    const char *list = "", *seen = " ";
    FOR_EACH (instruction, instructions_of(body)) {
        const char *name = regions_index_stored_by(instruction);
        if (*name && !is_listed(name, seen)) {
            list = format_text("%s%s%s", list, *list ? ", " : "", name);
            seen = format_text("%s%s ", seen, name);
        }
    }
    return list;
}

static void add_entry(Module module, size_t index, Value body, Type arguments) {
    Value entry = add_function(module, entry_name(index),
                               (Type[]){pointer_type, pointer_type, pointer_type}, 3);
    Values passed = {0};
    values_add(&passed, LLVMGetParam(entry, 0));
    values_add(&passed, LLVMGetParam(entry, 1));
    for (unsigned i = 0; i < LLVMCountStructElementTypes(arguments); i++) {
        Value field = LLVMBuildStructGEP2(builder, arguments, LLVMGetParam(entry, 2), i, "");
        const char *name = source_variable_name(LLVMGetParam(body, BODY_FIRST_ARGUMENT + i));
        values_add(&passed, LLVMBuildLoad2(builder, LLVMStructGetTypeAtIndex(arguments, i), field,
                                           format_text("%s." SHARED_SUFFIX, name)));
    }
    build_call_of(body, passed.items, passed.count);
    LLVMBuildRetVoid(builder);
}

static bool asks_for_one_thread(Value fork) {
    enum { COUNT = 2 };
    for (Value at = fork; at && strcmp(callee_name(at), "be_fork") != 0;
         at = LLVMGetPreviousInstruction(at))
        if (strcmp(callee_name(at), "__kmpc_push_num_threads") == 0)
            return LLVMGetOperand(at, COUNT) == i32_constant(1);
    return false;
}

/* flang passes a condition too, ahead of the arguments. */
static void replace_fork(Program *program, Value fork, bool has_condition) {
    Value body = LLVMGetOperand(fork, FORK_BODY);
    size_t index = program->region_count;
    if (index == MAX_PROGRAM_LOOPS)
        die("the program has more than the limit of %d parallel regions", MAX_PROGRAM_LOOPS);
    *ADD_TO(program->regions, program->region_count) =
        (Region){source_place_of_directive(fork), source_name(function_of(fork)), indices_of(body),
                 .features = asks_for_one_thread(fork) ? REGION_ASKS_FOR_ONE_THREAD : 0};

    unsigned count = LLVMCountParams(body) - BODY_FIRST_ARGUMENT;
    Type types[BODY_FIRST_ARGUMENT + count];
    LLVMGetParamTypes(LLVMGlobalGetValueType(body), types);
    Type layout = LLVMStructTypeInContext(context, types + BODY_FIRST_ARGUMENT, count, false);
    add_entry(program->host, index, body, layout);

    Value arguments = build_local(function_of(fork), layout);
    build_before(fork);
    for (unsigned i = 0; i < count; i++)
        LLVMBuildStore(builder, LLVMGetOperand(fork, FORK_FIRST_ARGUMENT + has_condition + i),
                       LLVMBuildStructGEP2(builder, layout, arguments, i, ""));
    Value condition = has_condition ? LLVMGetOperand(fork, FORK_FIRST_ARGUMENT) : i32_constant(1);
    BUILD_CALL("be_fork", void_type, i32_constant((int64_t)index), arguments, condition);
    LLVMInstructionEraseFromParent(fork);
}

static void rename_function(Module module, const char *name, const char *new_name) {
    Value function = LLVMGetNamedFunction(module, name);
    if (function)
        set_name(function, new_name);
}

/* When libomp's threads steal each other's chunks, older versions lose a lastprivate's value. */
static void forbid_stealing(Value function) {
    enum { SCHEDULE = 2, MONOTONIC = 1 << 29, NONMONOTONIC = 1 << 30 };
    FOR_EACH (call, instructions_of(function)) {
        if (!starts_with(callee_name(call), "__kmpc_dispatch_init_") ||
            !LLVMIsAConstantInt(LLVMGetOperand(call, SCHEDULE)))
            continue;
        int64_t schedule = LLVMConstIntGetSExtValue(LLVMGetOperand(call, SCHEDULE));
        if (schedule & NONMONOTONIC)
            LLVMSetOperand(call, SCHEDULE, i32_constant(schedule - NONMONOTONIC + MONOTONIC));
    }
}

void regions_find(Program *program) {
    FOR_EACH (function, defined_functions_of(program->host)) {
        source_restore_names(function);
        forbid_stealing(function);
    }
    FOR_EACH (function, defined_functions_of(program->host)) {
        FOR_EACH (fork, calls_in(function, "__kmpc_fork_call"))
            replace_fork(program, fork, false);
        FOR_EACH (fork, calls_in(function, "__kmpc_fork_call_if"))
            replace_fork(program, fork, true);
    }
    /* The runtime chooses each team's size, and so must hear of num_threads. */
    rename_function(program->host, "__kmpc_push_num_threads", "be_push_num_threads");
    rename_function(program->host, "__kmpc_serialized_parallel", "be_serialized_parallel");
}
