/* The compiler gives libomp a list of pointers to a thread's private variables, and a function that
 * combines two such lists. But one GPU thread cannot read another's stack. So small variables are
 * packed into words, which travel by value. Any other travels as a pointer, and the region's
 * variables then move to memory that all threads can read. */
#include "reductions.h"

#include "../device/team.h"
#include "stack.h"

enum { MAX_PACKED_BYTES = 64 };

typedef struct {
    Value pointer;
    int64_t packed_bytes; /* 0 if the pointer itself travels */
    int64_t offset;       /* among the words */
} Reduced;

typedef struct {
    Reduced variables[MAX_REDUCED_WORDS];
    size_t count, words;
    bool has_pointers;
} Packing;

static bool holds_pointer(Type type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (kind == LLVMArrayTypeKind)
        return holds_pointer(LLVMGetElementType(type));
    for (unsigned i = 0; kind == LLVMStructTypeKind && i < LLVMCountStructElementTypes(type); i++)
        if (holds_pointer(LLVMStructGetTypeAtIndex(type, i)))
            return true;
    return kind == LLVMPointerTypeKind;
}

static Value stored_at(Value address, int64_t offset) {
    FOR_EACH (user, users_of(address)) {
        int64_t step = 0;
        Value found = NULL;
        if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == address && offset == 0)
            return LLVMGetOperand(user, 0);
        if (LLVMIsAGetElementPtrInst(user) && constant_offset_of(user, &step) &&
            (found = stored_at(user, offset - step)))
            return found;
    }
    return NULL;
}

static bool plan_packing(Value list, size_t count, Packing *packing) {
    *packing = (Packing){.count = count};
    for (size_t i = 0; i < count && count <= MAX_REDUCED_WORDS; i++) {
        Value pointer = stored_at(list, 8 * (int64_t)i);
        if (!pointer)
            return false;
        int64_t bytes = LLVMIsAAllocaInst(pointer) && !holds_pointer(LLVMGetAllocatedType(pointer))
                            ? local_bytes(pointer)
                            : -1;
        size_t words = (size_t)(bytes + 7) / 8, later = count - i - 1;
        bool is_packed = bytes > 0 && bytes <= MAX_PACKED_BYTES &&
                         packing->words + words + later <= MAX_REDUCED_WORDS;
        packing->variables[i] =
            (Reduced){pointer, is_packed ? bytes : 0, 8 * (int64_t)packing->words};
        packing->words += is_packed ? words : 1;
        packing->has_pointers |= !is_packed;
    }
    return count <= MAX_REDUCED_WORDS;
}

static Value add_merge(Module module, const Packing *packing, Value combine) {
    Value merge = add_function(module, "be_merge", (Type[]){pointer_type, pointer_type}, 2),
          lists[2];
    for (unsigned side = 0; side < 2; side++) {
        lists[side] = LLVMBuildAlloca(builder, LLVMArrayType2(pointer_type, packing->count), "");
        for (size_t i = 0; i < packing->count; i++) {
            const Reduced *variable = &packing->variables[i];
            Value word = build_address(LLVMGetParam(merge, side), variable->offset);
            LLVMBuildStore(builder,
                           variable->packed_bytes ? word
                                                  : LLVMBuildLoad2(builder, pointer_type, word, ""),
                           build_address(lists[side], 8 * (int64_t)i));
        }
    }
    build_call_of(combine, lists, 2);
    LLVMBuildRetVoid(builder);
    make_internal(merge);
    add_attribute(merge, "alwaysinline");
    return merge;
}

static void lower_reduction(Value call, const Packing *packing, Values *private_variables) {
    Value merge = add_merge(module_of(call), packing, LLVMGetOperand(call, 2));
    Type type = LLVMArrayType2(i64_type, packing->words);
    Value words = build_local(function_of(call), type);
    values_add(private_variables, words);
    build_before(call);
    LLVMBuildStore(builder, LLVMConstNull(type), words);
    const Reduced *end = packing->variables + packing->count;
    for (const Reduced *variable = packing->variables; variable < end; variable++)
        if (variable->packed_bytes)
            LLVMBuildMemCpy(builder, build_address(words, variable->offset), 8, variable->pointer,
                            1, i64_constant(variable->packed_bytes));
        else
            LLVMBuildStore(builder, variable->pointer, build_address(words, variable->offset));
    Value wins = BUILD_CALL("be_reduce", bool_type, words, i32_constant((int64_t)packing->words),
                            merge, LLVMConstInt(bool_type, packing->has_pointers, false));
    for (const Reduced *variable = packing->variables; variable < end; variable++)
        if (variable->packed_bytes) {
            LLVMBuildMemCpy(builder, variable->pointer, 1, build_address(words, variable->offset),
                            8, i64_constant(variable->packed_bytes));
            values_add(private_variables, variable->pointer);
        }
    values_add(private_variables, LLVMGetOperand(call, 1));
    replace_instruction(call, wins);
}

Values reductions_lower(Value entry) {
    Values private_variables = {0}, shared = {0};
    bool has_pointers = false;
    FOR_EACH (call, calls_in(entry, "be_reduce_list")) {
        Packing packing;
        Value list = LLVMGetOperand(call, 1);
        /* The list is longer than the count where it has the lengths of arrays too. */
        if (!LLVMIsAAllocaInst(list) || !LLVMIsAFunction(LLVMGetOperand(call, 2)) ||
            !plan_packing(list, (size_t)local_bytes(list) / 8, &packing))
            continue;
        lower_reduction(call, &packing, &private_variables);
        has_pointers |= packing.has_pointers;
    }
    FOR_EACH (start, calls_in(entry, "be_loop_start"))
        values_add(&private_variables, LLVMGetOperand(start, 0));
    FOR_EACH (variable, has_pointers ? instructions_of(entry) : shared)
        if (LLVMIsAAllocaInst(variable) && !values_have(private_variables, variable))
            values_add(&shared, variable);
    return shared;
}
