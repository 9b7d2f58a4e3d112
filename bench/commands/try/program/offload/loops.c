/* For a static schedule, the compiler asks libomp once for a range of iterations:
 *
 *     static_init(&lower, &upper);  for (i = lower; i <= upper; i++) body(i);  static_fini();
 *
 * A range for each thread is the worst order for a GPU. So that code is put inside a loop which
 * hands it one iteration at a time, and LLVM later deletes the inner loop:
 *
 *     be_loop_start(&share);
 *     while (be_loop_next(&share)) { lower = upper = share.index;  for (...) body(i); }
 *
 * For the other schedules, the compiler's code asks again and again already. */
#include "loops.h"

#include "../device/team.h"
#include "cfg.h"

#define STATIC_INIT "__kmpc_for_static_init_"
#define STATIC_FINI "__kmpc_for_static_fini"
#define DISPATCH_INIT "__kmpc_dispatch_init_"
#define DISPATCH_NEXT "__kmpc_dispatch_next_"

/* The calls' arguments. "Is last" is the first of four pointers: to it, lower, upper and stride. */
enum { SCHEDULE = 2, STATIC_IS_LAST = 3, DISPATCH_LOWER = 3, DISPATCH_UPPER = 4, NEXT_IS_LAST = 2 };
enum { SCHEDULE_KIND_MASK = 0xff, SCHEDULE_STATIC = 34, SCHEDULE_GUIDED = 36 };

/* The names end in 4, 4u, 8 or 8u. */
static Type counter_type(Value call) {
    return strrchr(callee_name(call), '_')[1] == '4' ? i32_type : i64_type;
}

static Value widen(Value call, Value counter) {
    return LLVMBuildIntCast2(builder, counter, i64_type,
                             !strchr(strrchr(callee_name(call), '_'), 'u'), "");
}

/* The chunk's size is the last argument. Guided chunks are larger, and start anywhere. */
static void build_schedule(Value call, uint64_t kind) {
    Value chunk = kind == SCHEDULE_STATIC || kind == SCHEDULE_GUIDED
                      ? i64_constant(0)
                      : widen(call, LLVMGetOperand(call, LLVMGetNumArgOperands(call) - 1));
    BUILD_CALL(SCHEDULE_MARK, void_type,
               LLVMConstInt(bool_type, starts_with(callee_name(call), STATIC_INIT), false), chunk);
}

/* The end is found before widening, since flang gives an empty loop an unsigned upper bound of -1.
 */
static void build_start(Value call, Value share, Value lower, Value upper) {
    Value schedule = LLVMGetOperand(call, SCHEDULE);
    uint64_t kind =
        LLVMIsAConstantInt(schedule) ? LLVMConstIntGetZExtValue(schedule) & SCHEDULE_KIND_MASK : 0;
    build_schedule(call, kind);
    Value end = LLVMBuildAdd(builder, upper, LLVMConstInt(LLVMTypeOf(upper), 1, false), "");
    BUILD_CALL("be_loop_start", void_type, share, widen(call, lower), widen(call, end),
               LLVMConstInt(bool_type, kind != SCHEDULE_STATIC, false));
}

/* The stride takes a loop over chunks just past its end. */
static void build_one_iteration(Value call, unsigned first_pointer, Value share) {
    Value index =
        LLVMBuildLoad2(builder, i64_type, build_address(share, offsetof(LoopShare, index)), "");
    Value last =
        LLVMBuildLoad2(builder, i64_type, build_address(share, offsetof(LoopShare, last)), "");
    Value stride =
        LLVMBuildAdd(builder, LLVMBuildSub(builder, last, index, ""), i64_constant(1), "");
    Value is_last =
        LLVMBuildZExt(builder, LLVMBuildICmp(builder, LLVMIntEQ, index, last, ""), i32_type, "");
    Value counters[] = {index, index, stride};
    LLVMBuildStore(builder, is_last, LLVMGetOperand(call, first_pointer));
    for (unsigned i = 0; i < 3; i++)
        LLVMBuildStore(builder,
                       LLVMBuildIntCast2(builder, counters[i], counter_type(call), true, ""),
                       LLVMGetOperand(call, first_pointer + 1 + i));
}

static Value build_share(Value function) {
    return build_local(function, LLVMArrayType2(i64_type, sizeof(LoopShare) / 8));
}

/* The instruction becomes the first of a new block. The function must have no phi. */
static void split_before(Value instruction) {
    Block old = LLVMGetInstructionParent(instruction);
    Block rest = LLVMAppendBasicBlockInContext(context, function_of(instruction), "");
    build_at_end(rest);
    for (Value next = NULL; instruction; instruction = next) {
        next = LLVMGetNextInstruction(instruction);
        LLVMInstructionRemoveFromParent(instruction);
        LLVMInsertIntoBuilder(builder, instruction);
    }
    build_at_end(old);
    LLVMBuildBr(builder, rest);
}

static Value find_fini(Block body) {
    Value fini = NULL;
    FOR_EACH (block, blocks_reached(body, NULL, " "))
        fini = fini ? fini : call_in_block(LLVMValueAsBasicBlock(block), " " STATIC_FINI " ");
    return fini;
}

/* Both calls end their blocks. A loop whose body never ends has no static_fini, and is left. */
static void lower_static_loop(Value init) {
    Value function = function_of(init), to_body = LLVMGetNextInstruction(init);
    Block body = LLVMGetSuccessor(to_body, 0);
    Value fini = find_fini(body);
    if (!fini)
        return;
    Value share = build_share(function), to_after = LLVMGetNextInstruction(fini);
    Block head = LLVMAppendBasicBlockInContext(context, function, "");
    Block iteration = LLVMAppendBasicBlockInContext(context, function, "");

    build_before(init);
    Value lower =
        LLVMBuildLoad2(builder, counter_type(init), LLVMGetOperand(init, STATIC_IS_LAST + 1), "");
    Value upper =
        LLVMBuildLoad2(builder, counter_type(init), LLVMGetOperand(init, STATIC_IS_LAST + 2), "");
    build_start(init, share, lower, upper);
    LLVMBuildStore(builder, i32_constant(0), LLVMGetOperand(init, STATIC_IS_LAST));
    LLVMSetSuccessor(to_body, 0, head);

    build_at_end(head);
    LLVMBuildCondBr(builder, BUILD_CALL("be_loop_next", bool_type, share), iteration,
                    LLVMGetSuccessor(to_after, 0));
    build_at_end(iteration);
    build_one_iteration(init, STATIC_IS_LAST, share);
    LLVMBuildBr(builder, body);
    LLVMSetSuccessor(to_after, 0, head);
    LLVMInstructionEraseFromParent(init);
    LLVMInstructionEraseFromParent(fini);
}

/* The call ends its block. When no iteration is left, "is last" must stay as it is. */
static void lower_dispatch_next(Value next, Value share) {
    Value to_rest = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(next));
    Block rest = LLVMGetSuccessor(to_rest, 0);
    Block iteration = LLVMAppendBasicBlockInContext(context, function_of(next), "");
    build_at_end(iteration);
    build_one_iteration(next, NEXT_IS_LAST, share);
    LLVMBuildBr(builder, rest);

    build_before(next);
    Value has_next = BUILD_CALL("be_loop_next", bool_type, share);
    replace_instruction(next, LLVMBuildZExt(builder, has_next, i32_type, ""));
    build_before(to_rest);
    LLVMBuildCondBr(builder, has_next, iteration, rest);
    LLVMInstructionEraseFromParent(to_rest);
}

static void lower_loops_in(Value function) {
    Values instructions = instructions_of(function), inits = {0};
    Value share = build_share(function);
    FOR_EACH (call, instructions) {
        if (starts_with(callee_name(call), STATIC_INIT)) {
            values_add(&inits, call);
        } else if (starts_with(callee_name(call), DISPATCH_INIT)) {
            build_before(call);
            build_start(call, share, LLVMGetOperand(call, DISPATCH_LOWER),
                        LLVMGetOperand(call, DISPATCH_UPPER));
            LLVMInstructionEraseFromParent(call);
        }
    }
    FOR_EACH (init, inits)
        lower_static_loop(init);
    FOR_EACH (call, instructions_of(function))
        if (starts_with(callee_name(call), DISPATCH_NEXT))
            lower_dispatch_next(call, share);
}

/* With every value that crosses a block's end in a variable, branches can be changed freely. */
void loops_lower(Module module) {
    run_passes(module, "function(reg2mem)", NULL);
    FOR_EACH (function, defined_functions_of(module))
        FOR_EACH (call, instructions_of(function))
            if (starts_with(callee_name(call), STATIC_INIT) ||
                starts_with(callee_name(call), STATIC_FINI) ||
                starts_with(callee_name(call), DISPATCH_NEXT))
                split_before(LLVMGetNextInstruction(call));
    run_passes(module, "function(reg2mem)", NULL);
    FOR_EACH (function, defined_functions_of(module))
        lower_loops_in(function);
}
