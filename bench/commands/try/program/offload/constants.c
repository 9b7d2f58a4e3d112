#include "constants.h"

#include <search.h>
#include <stdlib.h>

typedef struct {
    Value constant, replacement;
} Replaced;

typedef struct {
    GlobalReplacer *replacer;
    void *data;
    void *done; /* a tree of Replaced, for tsearch */
} Replacing;

static int compare_constants(const void *a, const void *b) {
    uintptr_t first = (uintptr_t)((const Replaced *)a)->constant,
              second = (uintptr_t)((const Replaced *)b)->constant;
    return (first > second) - (first < second);
}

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
    Value replacement = has_changed ? build_like(constant, operands) : constant;
    free(operands.items);
    return replacement;
}

static Value replace(Replacing *replacing, Value constant) {
    if (!LLVMIsAGlobalVariable(constant) && !LLVMIsAConstantExpr(constant) &&
        !LLVMIsAConstantStruct(constant) && !LLVMIsAConstantArray(constant) &&
        !LLVMIsAConstantVector(constant))
        return constant;
    Replaced **found = tfind(&(Replaced){constant, NULL}, &replacing->done, compare_constants);
    if (found)
        return (*found)->replacement;
    Replaced *entry = grow(NULL, 0, sizeof *entry);
    *entry = (Replaced){constant, replace_anew(replacing, constant)};
    if (!tsearch(entry, &replacing->done, compare_constants))
        die("out of memory");
    return entry->replacement;
}

void replace_globals_in(Value function, GlobalReplacer *replacer, void *data) {
    Replacing replacing = {replacer, data, NULL};
    Values instructions = instructions_of(function);
    build_at_start(function);
    FOR_EACH (instruction, instructions)
        for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
            Value operand = LLVMGetOperand(instruction, i),
                  replacement = replace(&replacing, operand);
            if (replacement != operand)
                LLVMSetOperand(instruction, i, replacement);
        }
    tdestroy(replacing.done, free);
}
