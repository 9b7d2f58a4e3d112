#include "stack.h"

int64_t local_bytes(Value variable) {
    Value count = LLVMGetOperand(variable, 0);
    return LLVMIsAConstantInt(count)
               ? LLVMConstIntGetSExtValue(count) *
                     bytes_of(module_of(variable), LLVMGetAllocatedType(variable))
               : -1;
}

static bool is_in_first_block(Value instruction) {
    return LLVMGetInstructionParent(instruction) ==
           LLVMGetEntryBasicBlock(function_of(instruction));
}

/* An array of bytes stays: it may come from C's alloca(), which gives new memory at each call. */
void locals_gather(Value function) {
    FOR_EACH (variable, instructions_of(function)) {
        if (!LLVMIsAAllocaInst(variable) || local_bytes(variable) < 0 ||
            LLVMGetAllocatedType(variable) == i8_type || is_in_first_block(variable))
            continue;
        LLVMInstructionRemoveFromParent(variable);
        build_at_start(function);
        LLVMInsertIntoBuilder(builder, variable);
    }
}

static void move_local(Value variable, const char *prefix) {
    FOR_EACH (user, users_of(variable))
        if (is_lifetime_marker(user))
            LLVMInstructionEraseFromParent(user);
    build_before(variable);
    Value count = LLVMBuildIntCast2(builder, LLVMGetOperand(variable, 0), i64_type, false, "");
    Value each = i64_constant(bytes_of(module_of(variable), LLVMGetAllocatedType(variable)));
    replace_instruction(variable, BUILD_CALL(format_text("%s_push", prefix), pointer_type,
                                             LLVMBuildMul(builder, count, each, "")));
}

void locals_move(Value function, Values chosen, const char *prefix) {
    Values moved = {0};
    FOR_EACH (variable, instructions_of(function))
        if (LLVMIsAAllocaInst(variable) &&
            (local_bytes(variable) < 0 || !is_in_first_block(variable) ||
             values_have(chosen, variable)))
            values_add(&moved, variable);
    FOR_EACH (variable, moved)
        move_local(variable, prefix);

    const char *mark = format_text("%s_mark", prefix), *release = format_text("%s_release", prefix);
    Value first_mark = NULL;
    if (moved.count > 0) {
        build_at_start(function);
        first_mark = BUILD_CALL(mark, pointer_type);
    }
    FOR_EACH (instruction, instructions_of(function)) {
        build_before(instruction);
        if (starts_with(callee_name(instruction), "llvm.stacksave")) {
            replace_instruction(instruction, BUILD_CALL(mark, pointer_type));
        } else if (starts_with(callee_name(instruction), "llvm.stackrestore")) {
            BUILD_CALL(release, void_type, LLVMGetOperand(instruction, 0));
            LLVMInstructionEraseFromParent(instruction);
        } else if (first_mark &&
                   (LLVMIsAReturnInst(instruction) || LLVMIsAResumeInst(instruction))) {
            BUILD_CALL(release, void_type, first_mark);
        }
    }
}
