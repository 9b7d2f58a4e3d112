#include "function.h"

#include "arrays.h"
#include "host.h"
#include "host_pointers.h"
#include "regions.h"
#include "source.h"
#include "tracing.h"

void function_prune(Module module) {
    FOR_EACH (function, defined_functions_of(module))
        if (!starts_with(name_of(function), "be_tried_"))
            make_internal(function);
    run_passes(module, "globaldce", NULL);
    FOR_EACH (global, globals_of(module))
        if (!LLVMIsDeclaration(global) && !starts_with(name_of(global), "llvm.") &&
            users_of(global).count == 0)
            make_internal(global);
    run_passes(module, "globaldce", NULL);
}

void function_remove_hooks(Module module) {
    FOR_EACH (function, defined_functions_of(module)) {
        FOR_EACH (mark, calls_in(function, "be_tried_mark"))
            replace_instruction(mark, LLVMGetOperand(mark, 1));
        FOR_EACH (check, calls_in(function, "__ubsan_handle_out_of_bounds"))
            LLVMInstructionEraseFromParent(check);
    }
}

static void write_object(Module module, const char *passes, const char *processor,
                         const char *path) {
    LLVMTargetMachineRef cpu = host_machine(module, processor);
    run_passes(module, passes, cpu);
    emit_file(module, cpu, LLVMObjectFile, path);
}

static Value build_text(const char *text) {
    return LLVMBuildGlobalStringPtr(builder, text, "");
}

static void report_indices(Value function) {
    FOR_EACH (store, instructions_of(function)) {
        const char *index = regions_index_stored_by(store);
        if (!*index || LLVMGetTypeKind(LLVMTypeOf(LLVMGetOperand(store, 0))) != LLVMIntegerTypeKind)
            continue;
        build_before(store);
        BUILD_CALL("be_tried_index", void_type, build_text(index),
                   LLVMBuildIntCast2(builder, LLVMGetOperand(store, 0), i64_type, true, ""));
    }
}

/* Only an array that comes from outside matters. Writes are numbered from 1, and reads have 0. */
static void report_access(Value access, Value pointer, Value bytes, int64_t *writes) {
    if (LLVMIsAAllocaInst(base_of(pointer)) || LLVMIsAConstant(base_of(pointer)))
        return;
    BUILD_CALL("be_tried_access", void_type, pointer, bytes, i64_constant(writes ? ++*writes : 0),
               build_text(source_place(access)));
}

static bool calls_own_code(Value at) {
    return is_call(at) && (!*callee_name(at) || !LLVMIsDeclaration(LLVMGetCalledValue(at)));
}

/* As stderr is. */
static bool is_from_library(Value pointer) {
    Value variable = LLVMIsALoadInst(pointer) ? LLVMIsAGlobalVariable(read_by(pointer)) : NULL;
    return variable && LLVMIsDeclaration(variable);
}

static void report_accesses(Value at, int64_t *writes) {
    build_before(at);
    if (read_by(at))
        report_access(at, read_by(at), build_bytes_accessed(at), NULL);
    if (written_by(at))
        report_access(at, written_by(at), build_bytes_accessed(at), writes);
    FOR_EACH (argument, calls_library(at) || calls_own_code(at) ? arguments_of(at) : (Values){0}) {
        if (LLVMTypeOf(argument) != pointer_type || LLVMIsAConstant(argument) ||
            is_from_library(argument))
            continue;
        /* A call that never runs may write to the array, even if the same code was seen with
         * another. */
        report_access(at, argument, i64_constant(0), writes);
        if (calls_library(at))
            BUILD_CALL("be_tried_pass", void_type, argument, build_text(source_place(at)));
    }
}

/* The count of instructions tells how large a run can be watched in little time. */
static void instrument(Value function, Value work, int64_t *writes) {
    int64_t in_block = 0;
    FOR_EACH (instruction, instructions_of(function)) {
        in_block += calls_library(instruction) ? 20 : 1;
        if (!LLVMIsAPHINode(instruction))
            report_accesses(instruction, writes);
        if (!LLVMIsATerminatorInst(instruction))
            continue;
        Value before = LLVMBuildLoad2(builder, i64_type, work, "");
        LLVMBuildStore(builder, LLVMBuildAdd(builder, before, i64_constant(in_block), ""), work);
        in_block = 0;
    }
}

/* One thread is watched, and a mistake ends its run by a long jump, which no team survives. */
static void call_regions_directly(Value function) {
    FOR_EACH (call, calls_in(function, "__kmpc_push_num_threads"))
        LLVMInstructionEraseFromParent(call);
    FOR_EACH (fork, calls_in(function, "__kmpc_fork_call")) {
        Values arguments = arguments_of(fork);
        Value body = arguments.items[FORK_BODY], thread = build_local(function, i32_type);
        build_before(fork);
        LLVMBuildStore(
            builder, BUILD_CALL("__kmpc_global_thread_num", i32_type, arguments.items[0]), thread);
        arguments.items[FORK_BODY - 1] = arguments.items[FORK_BODY] = thread;
        build_call_of(body, arguments.items + 1, arguments.count - 1);
        LLVMInstructionEraseFromParent(fork);
    }
}

void function_write_watched(Module module, const char *path) {
    Value work = LLVMAddGlobal(module, i64_type, "be_tried_work");
    int64_t writes = 0;
    add_variable(module, "be_tried_host_may_touch",
                 i64_constant((int64_t)arrays_that_host_may_touch(LLVMCloneModule(module))));
    Value set_up = LLVMGetNamedFunction(module, "be_tried_set_up");
    FOR_EACH (function, defined_functions_of(module)) {
        source_restore_names(function);
        report_indices(function);
        call_regions_directly(function);
    }
    run_passes(module, "function(sroa,early-cse)", NULL);
    Values set_up_calls = {0};
    FOR_EACH (call, instructions_of(set_up))
        if (is_call(call) && users_of(LLVMGetCalledValue(call)).count == 1)
            values_add(&set_up_calls, LLVMGetCalledValue(call));
    FOR_EACH (function, defined_functions_of(module))
        if (!values_have(set_up_calls, function))
            instrument(function, work, &writes);
    add_variable(module, "be_tried_write_count", i64_constant(writes));
    write_object(module, "function(simplifycfg)", "generic", path);
}

void function_write_noisy(Module module, const char *processor, const char *path) {
    function_remove_hooks(module);
    run_passes(module, "function(sroa)", NULL);
    FOR_EACH (function, defined_functions_of(module))
        tracing_add_noise(function);
    FOR_EACH (global, globals_of(module)) /* so that loops can keep the factors in registers */
        if (starts_with(name_of(global), "be_noise_"))
            LLVMSetGlobalConstant(global, true);
    write_object(module, "default<O2>", processor, path);
}
