#include "kernels.h"

#include "../device/launch.h"
#include "arrays.h"
#include "cfg.h"
#include "isolate.h"
#include "loops.h"
#include "maths.h"
#include "printing.h"
#include "spreading.h"
#include "uniforms.h"
#include "unset.h"

#include <llvm-c/BitWriter.h>
#include <llvm-c/DebugInfo.h>

/* Volta is the first GPU whose threads can wait for a lock. The driver compiles for any later one.
 */
#define GPU_TRIPLE "nvptx64-nvidia-cuda"
#define GPU_MODEL "sm_70"
#define GPU_FEATURES "+ptx63"

static bool touches_shared_memory(Value instruction) {
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        return !LLVMIsAAllocaInst(base_of(accessed_by(instruction)));
    return (is_call(instruction) && !is_lifetime_marker(instruction)) ||
           is_atomic_update(instruction);
}

/* Compilers put a barrier after each loop, even just before the region's end or a reduction. */
static bool is_needless_barrier(Value barrier) {
    Value at = LLVMGetNextInstruction(barrier);
    for (int steps = 0; steps < 1000; steps++) {
        if (LLVMIsAReturnInst(at) || is_listed(callee_name(at), " be_barrier be_reduce "))
            return true;
        if (touches_shared_memory(at) ||
            (LLVMIsATerminatorInst(at) && LLVMGetNumSuccessors(at) != 1))
            return false;
        at = LLVMIsATerminatorInst(at) ? LLVMGetFirstInstruction(LLVMGetSuccessor(at, 0))
                                       : LLVMGetNextInstruction(at);
    }
    return false;
}

/* To compare it with 0 is only another way to write `master`. */
static bool needs_thread_number(Value call) {
    FOR_EACH (user, users_of(call))
        if (!LLVMIsAICmpInst(user) || LLVMGetOperand(user, 1) != i32_constant(0))
            return true;
    return false;
}

static int64_t features_of(Value entry) {
    int64_t features = 0;
    FOR_EACH (instruction, instructions_of(entry)) {
        const char *callee = callee_name(instruction);
        if (strcmp(callee, "be_loop_start") == 0)
            features |= REGION_HAS_LOOP;
        if (strcmp(callee, "be_thread_number") == 0 && needs_thread_number(instruction))
            features |= REGION_USES_THREAD_NUMBER;
        if (is_listed(callee, " be_barrier be_reduce "))
            features |= REGION_HAS_BARRIER;
        if (strcmp(callee, "be_critical_begin") == 0)
            features |= REGION_HAS_CRITICAL;
        if (strcmp(callee, "be_print_start") == 0)
            features |= REGION_PRINTS;
        if (strcmp(callee, "be_clock_ns") == 0)
            features |= REGION_READS_CLOCK;
        if (LLVMIsAAtomicRMWInst(instruction) && users_of(instruction).count > 0)
            features |= REGION_USES_ATOMIC_RESULT;
        if (LLVMIsABinaryOperator(instruction) && real_bits(LLVMTypeOf(instruction)) == 32)
            features |= REGION_USES_F32;
    }
    return features;
}

/* The GPU's atomics have no order of their own in older LLVMs, so fences give it. */
static void relax_atomic(Value instruction) {
    bool is_exchange = LLVMIsAAtomicCmpXchgInst(instruction);
    bool is_plain = LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction);
    if (!is_exchange && !is_plain && !LLVMIsAAtomicRMWInst(instruction) &&
        !LLVMIsAFenceInst(instruction))
        return;
    LLVMAtomicOrdering order =
        is_exchange ? LLVMGetCmpXchgSuccessOrdering(instruction) : LLVMGetOrdering(instruction);
    if (order == LLVMAtomicOrderingNotAtomic)
        return;
    if (order > LLVMAtomicOrderingMonotonic) {
        build_before(instruction);
        BUILD_CALL("be_fence", void_type);
        build_after(instruction);
        BUILD_CALL("be_fence", void_type);
    }
    if (LLVMIsAFenceInst(instruction)) {
        LLVMInstructionEraseFromParent(instruction);
    } else if (is_exchange) {
        LLVMSetCmpXchgSuccessOrdering(instruction, LLVMAtomicOrderingMonotonic);
        LLVMSetCmpXchgFailureOrdering(instruction, LLVMAtomicOrderingMonotonic);
    } else {
        LLVMSetOrdering(instruction,
                        is_plain ? LLVMAtomicOrderingNotAtomic : LLVMAtomicOrderingMonotonic);
        LLVMSetVolatile(instruction, is_plain);
    }
}

/* All locks become one. The traced run shows whether a program can bear that. */
static void lower_lock(Value instruction) {
    const char *callee = callee_name(instruction);
    if (!is_listed(callee, " be_set_lock be_test_lock be_unset_lock "))
        return;
    build_before(instruction);
    BUILD_CALL(strcmp(callee, "be_unset_lock") == 0 ? "be_critical_end" : "be_critical_begin",
               void_type);
    if (LLVMTypeOf(instruction) == i32_type)
        LLVMReplaceAllUsesWith(instruction, i32_constant(1));
    LLVMInstructionEraseFromParent(instruction);
}

/* The plain kernel stays as it is, and so is right even where these changes are not. */
static void plan_spreading(Program *program, Module module) {
    uint64_t summing_loops[program->region_count + 1];
    for (size_t i = 0; i < program->region_count; i++) {
        Value entry = LLVMGetNamedFunction(module, entry_name(i));
        summing_loops[i] = program->regions[i].obstacle ? 0 : spreading_move_sums(entry);
    }
    FOR_EACH (entry, defined_functions_of(module))
        printing_stop_in_loops(entry);
    run_passes(module, "function(sroa,simplifycfg,adce)", NULL);
    loops_normalize(module);
    for (size_t i = 0; i < program->region_count; i++)
        if (!program->regions[i].obstacle)
            spreading_plan(&program->regions[i], LLVMGetNamedFunction(module, entry_name(i)),
                           summing_loops[i]);
    program->spreadable = module;
}

void kernels_prepare(Program *program, Module regions) {
    Value stop = LLVMGetNamedFunction(regions, "be_stop");
    if (stop) /* so that whatever follows it is deleted */
        add_attribute(stop, "noreturn");
    LLVMStripModuleDebugInfo(regions);
    FOR_EACH (mark, users_of(LLVMGetNamedFunction(regions, SCHEDULE_MARK)))
        LLVMInstructionEraseFromParent(mark);
    unset_forget(regions);
    simplify(regions);
    for (size_t i = 0; i < program->region_count; i++) {
        Region *region = &program->regions[i];
        Value entry = LLVMGetNamedFunction(regions, entry_name(i));
        if (region->obstacle)
            continue;
        FOR_EACH (instruction, instructions_of(entry))
            lower_lock(instruction);
        FOR_EACH (barrier, calls_in(entry, "be_barrier"))
            if (is_needless_barrier(barrier))
                LLVMInstructionEraseFromParent(barrier);
        region->features |= features_of(entry);
        uniforms_hoist(program, region, entry);
        FOR_EACH (instruction, instructions_of(entry))
            relax_atomic(instruction);
    }
    simplify(regions);
    loops_normalize(regions);
    plan_spreading(program, LLVMCloneModule(regions));
}

static void retarget(Module module, LLVMTargetMachineRef gpu) {
    LLVMSetTarget(module, GPU_TRIPLE);
    LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(gpu));
}

static void inline_all_into(Module module, Value kept) {
    FOR_EACH (function, defined_functions_of(module)) {
        remove_attributes(function,
                          "noinline optnone target-cpu target-features frame-pointer uwtable");
        LLVMSetPersonalityFn(function, NULL);
        add_attribute(function, "convergent");
        if (function != kept) {
            make_internal(function);
            add_attribute(function, "alwaysinline");
        }
    }
    FOR_EACH (global, globals_of(module))
        if (starts_with(name_of(global), "llvm."))
            LLVMDeleteGlobal(global);
        else if (!LLVMIsDeclaration(global))
            make_internal(global);
    /* The second round inlines the functions that reductions are handed. */
    run_passes(
        module,
        "globaldce,function(sroa),always-inline,function(sroa,early-cse),always-inline,globaldce",
        NULL);
}

/* void be_thread_main(words): what each thread does, given a Launch and then the uniforms. */
static Value add_thread_main(Module module, Value entry, const Region *region) {
    Value main = add_function(module, "be_thread_main", &pointer_type, 1);
    Value words = LLVMGetParam(main, 0), unused = LLVMConstNull(pointer_type);
    bool knows_number = region->features & REGION_USES_THREAD_NUMBER;
    bool reads_clock = region->features & REGION_READS_CLOCK;
    BUILD_CALL("be_kernel_begin", void_type, words, LLVMConstInt(bool_type, knows_number, false),
               LLVMConstInt(bool_type, reads_clock, false));
    build_call_of(entry, (Value[]){build_address(words, sizeof(Launch)), unused, unused}, 3);
    LLVMBuildRetVoid(builder);
    return main;
}

/* LLVM knows that a pointer leads to the GPU's global memory only if it is a parameter. */
static Value add_kernel(Module module, Value thread_main, const Region *region) {
    Type types[LAUNCH_WORDS + MAX_UNIFORMS];
    unsigned count = 0;
    for (; count < LAUNCH_WORDS; count++)
        types[count] = count < LAUNCH_POINTERS ? pointer_type : i64_type;
    for (size_t i = 0; i < region->uniform_count; i++)
        if (region->uniforms[i].flags & UNIFORM_IS_PARAMETER)
            types[count++] =
                region->uniforms[i].flags & UNIFORM_IS_POINTER ? pointer_type : i64_type;
    Value kernel = add_function(module, "be_kernel", types, count);
    Value words = LLVMBuildAlloca(builder, LLVMArrayType2(i64_type, count), "");
    for (unsigned i = 0; i < count; i++)
        LLVMBuildStore(builder, LLVMGetParam(kernel, i), build_address(words, 8 * (int64_t)i));
    build_call_of(thread_main, &words, 1);
    LLVMBuildRetVoid(builder);
    LLVMSetFunctionCallConv(kernel, LLVMPTXKernelCallConv);
    return kernel;
}

static void link_for_gpu(Module module, Module library, LLVMTargetMachineRef gpu) {
    retarget(library, gpu);
    module_link(module, library);
}

static bool needs_libdevice(Module module) {
    FOR_EACH (function, functions_of(module))
        if (starts_with(name_of(function), "__nv_") && LLVMGetFirstUse(function))
            return true;
    return false;
}

void kernel_write(const Program *program, size_t index, Mapping mapping, Module regions,
                  GpuLibraries libraries, const char *stem) {
    const Region *region = &program->regions[index];
    LLVMTargetMachineRef gpu = target_machine(GPU_TRIPLE, GPU_MODEL, GPU_FEATURES);
    regions = mapping == MAP_PLAIN ? regions : program->spreadable;
    if (mapping != MAP_PLAIN)
        uniforms_declare_read_only(LLVMGetNamedFunction(regions, entry_name(index)));
    spreading_apply(region, mapping, LLVMGetNamedFunction(regions, entry_name(index)));
    retarget(regions, gpu);
    Value thread_main =
        add_thread_main(regions, LLVMGetNamedFunction(regions, entry_name(index)), region);
    link_for_gpu(regions, libraries.team, gpu);
    inline_all_into(regions, thread_main);
    Value state = build_local(thread_main, LLVMArrayType2(i64_type, THREAD_STATE_WORDS));
    FOR_EACH (call, calls_in(thread_main, "be_this_thread"))
        replace_instruction(call, state);
    module_verify(regions, "inlining the team");
    if (mapping == MAP_COLUMNS) /* for a GPU, LLVM would leave the test for a column in each loop */
        run_passes(regions,
                   "function(sroa,early-cse,instcombine<no-verify-fixpoint>,loop-mssa(licm,"
                   "loop-rotate,indvars,loop-deletion),simplifycfg,loop-mssa(licm,"
                   "simple-loop-unswitch<nontrivial>))",
                   NULL);
    LLVMWriteBitcodeToFile(regions, format_text("%s.bc", stem));

    maths_use_gpu_names(regions);
    Value kernel = add_kernel(regions, thread_main, region);
    link_for_gpu(regions, libraries.hardware, gpu);
    if (libraries.libdevice && needs_libdevice(regions))
        link_for_gpu(regions, libraries.libdevice, gpu);
    inline_all_into(regions, kernel);
    run_passes(regions, "function(sroa,sccp,simplifycfg),default<O3>", gpu);
    emit_file(regions, gpu, LLVMAssemblyFile, format_text("%s.ptx", stem));
}
