#include "constants.h"

typedef struct {
    GlobalReplacer *replacer;
    void *data;
    ValueMap done;
} Replacing;

static Value build_like(Value constant, Values operands) {
    Type type = LLVMTypeOf(constant);
    if (!LLVMIsAConstantExpr(constant)) {
        Value whole = LLVMGetPoison(type);
        for (unsigned i = 0; i < operands.count; i++)
            whole =
                LLVMIsAConstantVector(constant)
                    ? LLVMBuildInsertElement(builder, whole, operands.items[i], i32_constant(i), "")
                    : LLVMBuildInsertValue(builder, whole, operands.items[i], i, "");
        return whole;
    }
    LLVMOpcode operation = LLVMGetConstOpcode(constant);
    if (operation == LLVMGetElementPtr)
        return LLVMBuildGEP2(builder, LLVMGetGEPSourceElementType(constant), operands.items[0],
                             operands.items + 1, (unsigned)operands.count - 1, "");
    if (operands.count == 1)
        return LLVMBuildCast(builder, operation, operands.items[0], type, "");
    if (operation == LLVMInsertElement)
        return LLVMBuildInsertElement(builder, operands.items[0], operands.items[1],
                                      operands.items[2], "");
    return LLVMBuildBinOp(builder, operation, operands.items[0], operands.items[1], "");
}

static Value replace(Replacing *replacing, Value constant);

static Value replace_anew(Replacing *replacing, Value constant) {
    if (LLVMIsAGlobalVariable(constant)) {
        Value replacement = replacing->replacer(constant, replacing->data);
        return replacement ? replacement : constant;
    }
    Values operands = {0};
    bool has_changed = false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(constant); i++) {
        values_add(&operands, replace(replacing, LLVMGetOperand(constant, i)));
        has_changed |= operands.items[i] != LLVMGetOperand(constant, i);
    }
    return has_changed ? build_like(constant, operands) : constant;
}

static Value replace(Replacing *replacing, Value constant) {
    if (!LLVMIsAGlobalVariable(constant) && !LLVMIsAConstantExpr(constant) &&
        !LLVMIsAConstantStruct(constant) && !LLVMIsAConstantArray(constant) &&
        !LLVMIsAConstantVector(constant))
        return constant;
    Value *found = map_find(replacing->done, constant);
    if (found)
        return *found;
    Value replacement = replace_anew(replacing, constant);
    map_add(&replacing->done, constant, replacement);
    return replacement;
}

void replace_globals_in(Value function, GlobalReplacer *replacer, void *data) {
    Replacing replacing = {replacer, .data = data};
    Values instructions = instructions_of(function);
    build_at_start(function);
    FOR_EACH (instruction, instructions)
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
            Value operand = LLVMGetOperand(instruction, i),
                  replacement = replace(&replacing, operand);
            if (replacement != operand)
                LLVMSetOperand(instruction, i, replacement);
        }
}
