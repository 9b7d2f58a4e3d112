#include "tracing.h"

#include "arrays.h"
#include "loops.h"
#include "maths.h"
#include "nests.h"
#include "uniforms.h"
#include "unset.h"

#include <llvm-c/DebugInfo.h>

static bool is_private(Value pointer) {
    Value base = base_of(pointer);
    return LLVMIsAAllocaInst(base) || (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base));
}

/* An integer that was only moved, or that has a real's bits, may well be a real. */
static StoredKind kind_of(Value stored) {
    Type type = LLVMTypeOf(stored);
    if (real_bits(type))
        return real_bits(type) == 32 ? STORED_F32 : STORED_F64;
    bool is_computed = LLVMIsAConstantInt(stored) || LLVMIsABinaryOperator(stored) ||
                       (LLVMIsACastInst(stored) && !LLVMIsABitCastInst(stored));
    return type == pointer_type || is_computed ? STORED_INTEGER : STORED_UNKNOWN;
}

typedef struct {
    Nests nests;
    Sites *sites; /* NULL in a function that a region could not inline */
    Values *arrays;
} Tracer;

/* A sum in memory counts as if it were added after its loop, as it is in a kernel. */
static int64_t place_among_loops(const Nest *nest, Value access) {
    int64_t depth = nest_depth_of(nest, (Values){&access, 1});
    for (const InnerLoop *inner = nest->inner; inner < nest->inner + nest->inner_count; inner++) {
        if (values_have(inner->sums, access))
            return depth - 1;
        if (!inner->has_inner_loop && loop_has(inner->counted.loop, access))
            return depth | ACCESS_IS_IN_COLUMN;
    }
    return depth;
}

/* Its ACCESS_ flags. An atomic update whose result is unused may come in any order, and a private
 * array matters only if an inner loop writes to it. */
static int64_t place_in_nest(Tracer tracer, Value access, Value pointer) {
    Nests nests = tracer.nests;
    if (LLVMIsAAtomicRMWInst(access) && users_of(access).count == 0)
        return 0;
    for (const Nest *nest = nests.items; nest < nests.items + nests.count; nest++) {
        if (!loop_has(nest->loop, access))
            continue;
        int64_t place = ACCESS_IS_WATCHED | place_among_loops(nest, access) |
                        (int64_t)array_number(tracer.arrays, pointer) << ACCESS_ARRAY_SHIFT;
        if (!is_private_array(base_of(pointer)))
            return is_private(pointer) ? 0 : place;
        for (const PrivateArray *array = nest->arrays; array < nest->arrays + nest->array_count;
             array++)
            FOR_EACH (write, array->array == base_of(pointer) ? array->writes : (Values){0})
                if (nest_depth_of(nest, (Values){&write, 1}) > 0)
                    return place | ACCESS_IS_PRIVATE |
                           nest_depth_of(nest, array->accesses) << ACCESS_PRIVATE_SHIFT;
    }
    return 0;
}

static Value site_of(Tracer tracer, Value access, Value pointer, bool writes) {
    return tracer.sites && !is_private(pointer)
               ? sites_add_access(tracer.sites, access, pointer, writes)
               : i32_constant(0);
}

static void report_read(Tracer tracer, Value access) {
    Value pointer = read_by(access);
    int64_t place = place_in_nest(tracer, access, pointer);
    if (place || !is_private(pointer))
        BUILD_CALL("be_trace_read", void_type, pointer, build_bytes_accessed(access),
                   i32_constant(place), site_of(tracer, access, pointer, false));
}

/* Where the runtime can read what is about to be written. For a memset, eight bytes of it. */
static Value build_address_of_value(Value write) {
    Value value = value_accessed(write);
    if (LLVMIsAMemSetInst(write))
        value = LLVMBuildMul(builder, LLVMBuildZExt(builder, value, i64_type, ""),
                             i64_constant(0x0101010101010101), "");
    else if (LLVMIsAMemIntrinsic(write))
        return value;
    Value copy = build_local(function_of(write), LLVMTypeOf(value));
    build_before(write);
    LLVMBuildStore(builder, value, copy);
    return copy;
}

static void report_write(Tracer tracer, Value access) {
    Value pointer = written_by(access);
    int64_t place = place_in_nest(tracer, access, pointer);
    if (!place && is_private(pointer))
        return;
    StoredKind kind =
        LLVMIsAMemIntrinsic(access) ? STORED_UNKNOWN : kind_of(value_accessed(access));
    Value value = build_address_of_value(access);
    BUILD_CALL("be_trace_write", void_type, pointer, build_bytes_accessed(access),
               i32_constant(place), site_of(tracer, access, pointer, true), i32_constant(kind),
               value);
}

static void report_schedules(Tracer tracer, Value function) {
    FOR_EACH (mark, calls_in(function, SCHEDULE_MARK)) {
        build_before(mark);
        BUILD_CALL("be_trace_schedule", void_type,
                   tracer.sites ? sites_add_place(tracer.sites, mark, "") : i32_constant(0),
                   LLVMGetOperand(mark, 0), LLVMGetOperand(mark, 1));
        LLVMInstructionEraseFromParent(mark);
    }
}

static void report_inner_loops(Value function, Nests nests) {
    for (const Nest *nest = nests.items; nest < nests.items + nests.count; nest++)
        for (const InnerLoop *inner = nest->inner; inner < nest->inner + nest->inner_count;
             inner++) {
            build_before(LLVMGetBasicBlockTerminator(inner->counted.loop->preheader));
            BUILD_CALL("be_trace_loop", void_type, i32_constant(inner->number),
                       i32_constant(inner->depth));
            build_before(LLVMGetBasicBlockTerminator(inner->counted.loop->latch));
            BUILD_CALL("be_trace_next_iteration", void_type, i32_constant(inner->depth));
        }
    FOR_EACH (mark, calls_in(function, INNER_LOOP_MARK))
        LLVMInstructionEraseFromParent(mark);
}

/* Division, a root or a sine counts as one, as for a GPU's peak. */
static int64_t flops_of(Value instruction) {
    Type type = LLVMTypeOf(instruction);
    if (!real_bits(type))
        return 0;
    int64_t lanes = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
    const char *callee = callee_name(instruction);
    if (is_multiply_add(instruction))
        return 2 * lanes;
    return LLVMIsABinaryOperator(instruction) || starts_with(callee, "llvm.sqrt.") ||
                   maths_gpu_name(callee)
               ? lanes
               : 0;
}

typedef struct {
    Value turn; /* a variable that counts the operations as they run */
    size_t places;
} Noise;

static Value build_noise(Noise *noise, Type type) {
    Module module = module_of(noise->turn);
    Value factors = variable_named(module, real_bits(type) == 32 ? "be_noise_f32" : "be_noise_f64",
                                   LLVMArrayType2(type, NOISE_FACTORS));
    Value mask =
        LLVMBuildLoad2(builder, i64_type, variable_named(module, "be_noise_mask", i64_type), "");
    Value turn = LLVMBuildLoad2(builder, i64_type, noise->turn, "");
    Value index = LLVMBuildAdd(builder, LLVMBuildAnd(builder, turn, mask, ""),
                               i64_constant((int64_t)(noise->places++ % NOISE_PLACES)), "");
    return LLVMBuildLoad2(builder, type, LLVMBuildGEP2(builder, type, factors, &index, 1, ""), "");
}

/* The product within a multiply-add gets a factor of its own, since the GPU may round it or not. */
static void add_noise(Noise *noise, Value instruction) {
    Type type = LLVMTypeOf(instruction);
    if (is_multiply_add(instruction)) {
        build_before(instruction);
        Value factor = build_noise(noise, type);
        LLVMSetOperand(instruction, 0,
                       LLVMBuildFMul(builder, LLVMGetOperand(instruction, 0), factor, ""));
    }
    build_after(instruction);
    Value noisy = LLVMBuildFMul(builder, instruction, build_noise(noise, type), "");
    LLVMReplaceAllUsesWith(instruction, noisy);
    LLVMSetOperand(noisy, 0, instruction);
}

/* The count goes up once for each block, past the factors that it took. The step is odd, so that
 * every factor gets its turn. */
void tracing_add_noise(Value function) {
    Values instructions = instructions_of(function);
    Noise noise = {build_local(function, i64_type), 0};
    LLVMBuildStore(builder, i64_constant(0), noise.turn);
    size_t earlier_places = 0;
    FOR_EACH (instruction, instructions) {
        if (flops_of(instruction) > 0 &&
            LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMVectorTypeKind)
            add_noise(&noise, instruction);
        if (!LLVMIsATerminatorInst(instruction) || noise.places == earlier_places)
            continue;
        build_before(instruction);
        Value taken = i64_constant(2 * (int64_t)(noise.places - earlier_places) + 1);
        LLVMBuildStore(
            builder,
            LLVMBuildAdd(builder, LLVMBuildLoad2(builder, i64_type, noise.turn, ""), taken, ""),
            noise.turn);
        earlier_places = noise.places;
    }
}

static void count_flops(Value function, Values instructions) {
    Value counters[2];
    for (size_t i = 0; i < 2; i++) {
        counters[i] = build_local(function, i64_type);
        LLVMBuildStore(builder, i64_constant(0), counters[i]);
    }
    int64_t in_block[2] = {0, 0};
    FOR_EACH (instruction, instructions) {
        in_block[real_bits(LLVMTypeOf(instruction)) == 64] += flops_of(instruction);
        if (!LLVMIsATerminatorInst(instruction))
            continue;
        Value totals[2];
        build_before(instruction);
        for (size_t i = 0; i < 2; i++) {
            totals[i] = LLVMBuildAdd(builder, LLVMBuildLoad2(builder, i64_type, counters[i], ""),
                                     i64_constant(in_block[i]), "");
            LLVMBuildStore(builder, totals[i], counters[i]);
            in_block[i] = 0;
        }
        if (LLVMIsAReturnInst(instruction))
            BUILD_CALL("be_trace_flops", void_type, totals[0], totals[1]);
    }
}

static void instrument(Value function) {
    Sites sites;
    Tracer tracer = {nests_find(function), NULL, &(Values){0}};
    if (starts_with(name_of(function), "be_region_")) {
        sites = sites_start(function);
        tracer.sites = &sites;
    }
    Values instructions = instructions_of(function);
    FOR_EACH (load, tracer.sites ? uniforms_find_loads(function) : (Values){0})
        if (LLVMIsALoadInst(load))
            add_mark(load, "be.uniform");
    if (tracer.sites)
        unset_instrument(&sites);

    FOR_EACH (instruction, instructions) {
        build_before(instruction);
        if (read_by(instruction) && !has_mark(instruction, "be.uniform"))
            report_read(tracer, instruction);
        if (written_by(instruction))
            report_write(tracer, instruction);
    }
    count_flops(function, instructions);
    tracing_add_noise(function);
    report_inner_loops(function, tracer.nests);
    report_schedules(tracer, function);
    if (tracer.sites)
        sites_finish(&sites, function);
    remove_attributes(function, "alwaysinline memory");
}

void tracing_instrument(const Program *program, Module regions) {
    FOR_EACH (function, defined_functions_of(regions))
        instrument(function);
    unset_forget(regions);
    LLVMStripModuleDebugInfo(regions);
    for (size_t i = 0; i < program->region_count; i++) {
        Value entry = LLVMGetNamedFunction(regions, entry_name(i));
        if (entry)
            set_name(entry, traced_entry_name(i));
    }
    module_verify(regions, "tracing");
}
