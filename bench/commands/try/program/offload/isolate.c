#include "isolate.h"

#include "calls.h"
#include "loops.h"
#include "maths.h"
#include "nests.h"
#include "obstacles.h"
#include "printing.h"
#include "reductions.h"
#include "shared_indices.h"
#include "stack.h"
#include "unset.h"

#include <llvm-c/Comdat.h>

/* The GPU reserves a kernel's stack for every thread that it could hold, some 270,000. */
enum { MAX_GPU_LOCAL_BYTES = 8 << 10 };

void simplify(Module module) {
    run_passes(module,
               "function(sroa,early-cse,simplifycfg,instcombine<no-verify-fixpoint>,sroa,early-cse,"
               "simplifycfg,adce),globaldce",
               NULL);
}

static void make_declaration(Value global) {
    LLVMSetInitializer(global, NULL);
    LLVMSetComdat(global, NULL);
    LLVMSetLinkage(global, LLVMExternalLinkage);
}

static void resolve_aliases(Module module) {
    for (Value alias = LLVMGetFirstGlobalAlias(module); alias;
         alias = LLVMGetNextGlobalAlias(alias)) {
        LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
        LLVMSetLinkage(alias, LLVMInternalLinkage);
    }
}

static void keep_only_regions(Module module, Values targets) {
    resolve_aliases(module);
    FOR_EACH (global, globals_of(module))
        if (starts_with(name_of(global), "llvm."))
            LLVMDeleteGlobal(global);
        else if (!LLVMIsGlobalConstant(global))
            make_declaration(global);
        else if (!LLVMIsDeclaration(global))
            make_internal(global);
    FOR_EACH (function, defined_functions_of(module)) {
        remove_attributes(
            function, "noinline optnone target-cpu target-features tune-cpu sspstrong ssp sspreq");
        add_attribute(function, "alwaysinline");
        if (!starts_with(name_of(function), "be_region_"))
            make_internal(function);
    }
    add_variable(module, "be_targets", LLVMConstArray2(pointer_type, targets.items, targets.count));
    run_passes(module, "globaldce,function(lower-invoke,simplifycfg)", NULL);
}

static void call_nested_regions(Module module) {
    FOR_EACH (fork, users_of(LLVMGetNamedFunction(module, "be_fork"))) {
        Value entry = LLVMGetNamedFunction(
            module, entry_name(LLVMConstIntGetZExtValue(LLVMGetOperand(fork, 0))));
        Value thread = build_local(function_of(fork), i32_type);
        build_before(fork);
        BUILD_CALL("be_nest", void_type, i32_constant(1));
        build_call_of(entry, (Value[]){thread, thread, LLVMGetOperand(fork, 1)}, 3);
        BUILD_CALL("be_nest", void_type, i32_constant(-1));
        LLVMInstructionEraseFromParent(fork);
    }
}

static bool mentions_global(Value constant) {
    if (LLVMIsAGlobalValue(constant))
        return true;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(constant); i++)
        if (mentions_global(LLVMGetOperand(constant, i)))
            return true;
    return false;
}

/* A table of numbers is copied to the GPU. One of addresses, such as a vtable, stays the host's. */
static void declare_tables_of_addresses(Module module, Module host) {
    FOR_EACH (global, globals_of(module))
        if (!LLVMIsDeclaration(global) && mentions_global(LLVMGetInitializer(global)) &&
            LLVMGetNamedGlobal(host, name_of(global)))
            make_declaration(global);
}

static void move_private_arrays(Value entry, Values chosen) {
    FOR_EACH (variable, instructions_of(entry))
        if (LLVMIsAAllocaInst(variable) && local_bytes(variable) > MAX_GPU_LOCAL_BYTES)
            values_add(&chosen, variable);
    locals_move(entry, chosen, "be_stack");
}

static void inline_calls(Module module) {
    run_passes(module, "function(sroa),always-inline", NULL);
    simplify(module);
}

static void inline_all(const Program *program, Module module, Values targets) {
    enum { ROUNDS = 3, MAX_POINTER_DEPTH = 2 };
    /* Simplifying shows where a call through a pointer leads, and that can then be inlined too. */
    for (int round = 0; round < ROUNDS; round++)
        inline_calls(module);
    for (int depth = 0; depth < MAX_POINTER_DEPTH; depth++) {
        bool has_more = false;
        for (size_t i = 0; i < program->region_count; i++)
            has_more |= calls_try_targets(LLVMGetNamedFunction(module, entry_name(i)), targets);
        if (has_more)
            inline_calls(module);
    }
    LLVMDeleteGlobal(LLVMGetNamedGlobal(module, "be_targets"));
    run_passes(module, "globaldce", NULL);
}

static void privatize_indices(Program *program, Module module) {
    bool has_changed = false;
    for (size_t i = 0; i < program->region_count; i++) {
        Region *region = &program->regions[i];
        if (!region->obstacle)
            shared_indices_privatize(region, LLVMGetNamedFunction(module, entry_name(i)));
        has_changed |= region->mistake != NULL;
    }
    if (has_changed) {
        simplify(module);
        loops_normalize(module);
    }
}

Module isolate_regions(Program *program, Module library, Module fortran) {
    Values in_host = calls_find_targets(program->host), targets = {0};
    Module module = LLVMCloneModule(program->host);
    calls_port_fortran(module, fortran);
    module_link(module, library);
    FOR_EACH (target, in_host)
        values_add(&targets, LLVMGetNamedFunction(module, name_of(target)));
    keep_only_regions(module, targets);
    call_nested_regions(module);
    FOR_EACH (function, defined_functions_of(module)) {
        locals_gather(function);
        calls_peel_recursion(function);
    }
    unset_mark(module);
    loops_lower(module);
    inline_all(program, module, targets);
    maths_shorten_long_doubles(module);
    declare_tables_of_addresses(module, program->host);

    for (size_t i = 0; i < program->region_count; i++) {
        Value entry = LLVMGetNamedFunction(module, entry_name(i));
        locals_gather(entry);
        move_private_arrays(entry, reductions_lower(entry));
        calls_use_host_addresses(entry, program->host);
        printing_lower(program, entry);
        obstacles_mark(program, &program->regions[i], entry);
        if (program->regions[i].obstacle)
            make_internal(entry);
    }
    simplify(module);
    loops_normalize(module);
    if (!program->is_one_function)
        privatize_indices(program, module);
    for (size_t i = 0; i < program->region_count; i++)
        if (!program->regions[i].obstacle)
            nests_mark(&program->regions[i], LLVMGetNamedFunction(module, entry_name(i)));
    return module;
}
