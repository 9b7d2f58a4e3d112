#include "arrays.h"

bool is_atomic_update(Value instruction) {
    return LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction);
}

Value written_by(Value instruction) {
    if (LLVMIsAStoreInst(instruction))
        return LLVMGetOperand(instruction, 1);
    bool writes = is_atomic_update(instruction) || LLVMIsAMemIntrinsic(instruction);
    return writes ? LLVMGetOperand(instruction, 0) : NULL;
}

Value accessed_by(Value instruction) {
    return LLVMIsALoadInst(instruction) ? LLVMGetOperand(instruction, 0) : written_by(instruction);
}

bool writes_shared_memory(Value instruction) {
    return written_by(instruction) && !is_private_array(base_of(written_by(instruction)));
}

Value read_by(Value instruction) {
    if (LLVMIsALoadInst(instruction) || is_atomic_update(instruction))
        return LLVMGetOperand(instruction, 0);
    bool copies = LLVMIsAMemIntrinsic(instruction) && !LLVMIsAMemSetInst(instruction);
    return copies ? LLVMGetOperand(instruction, 1) : NULL;
}

Value value_accessed(Value access) {
    if (LLVMIsALoadInst(access))
        return access;
    return LLVMGetOperand(access, LLVMIsAStoreInst(access)           ? 0
                                  : LLVMIsAAtomicCmpXchgInst(access) ? 2
                                                                     : 1);
}

Value build_bytes_accessed(Value access) {
    if (LLVMIsAMemIntrinsic(access))
        return LLVMBuildIntCast2(builder, LLVMGetOperand(access, 2), i64_type, false, "");
    return i64_constant((int64_t)LLVMStoreSizeOfType(LLVMGetModuleDataLayout(module_of(access)),
                                                     LLVMTypeOf(value_accessed(access))));
}

bool is_plain_access(Value instruction) {
    return (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
           !LLVMGetVolatile(instruction) &&
           LLVMGetOrdering(instruction) == LLVMAtomicOrderingNotAtomic;
}

bool is_private_array(Value base) {
    return LLVMIsAAllocaInst(base) || strcmp(callee_name(base), "be_stack_push") == 0;
}

int64_t field_offset_of(Value pointer) {
    int64_t offset = 0;
    return LLVMIsAGetElementPtrInst(pointer) && constant_offset_of(pointer, &offset) ? offset : 0;
}

bool is_same_array(Value a, Value b) {
    a = base_of(a);
    b = base_of(b);
    if (a == b || !LLVMIsALoadInst(a) || !LLVMIsALoadInst(b))
        return a == b;
    a = LLVMGetOperand(a, 0);
    b = LLVMGetOperand(b, 0);
    return field_offset_of(a) == field_offset_of(b) && is_same_array(a, b);
}

size_t array_number(Values *arrays, Value pointer) {
    for (size_t i = 0; i < arrays->count; i++)
        if (is_same_array(arrays->items[i], pointer))
            return i;
    values_add(arrays, pointer);
    return arrays->count - 1;
}

static Value address_of(Value access) {
    return LLVMIsALoadInst(access) || LLVMIsAStoreInst(access) ? accessed_by(access) : NULL;
}

/* A domain is a name, and a scope is a name with its domain. */
static LLVMMetadataRef new_scope(LLVMMetadataRef domain) {
    static size_t count;
    const char *name = format_text("array %zu", count++);
    LLVMMetadataRef parts[] = {LLVMMDStringInContext2(context, name, strlen(name)), domain};
    return LLVMMDNodeInContext2(context, parts, domain ? 2 : 1);
}

void arrays_declare_apart(Values instructions) {
    Values arrays = {0};
    FOR_EACH (access, instructions)
        if (address_of(access))
            array_number(&arrays, address_of(access));
    LLVMMetadataRef domain = new_scope(NULL), others[arrays.count + 1];
    LLVMMetadataRef *scopes = grow(NULL, 0, (arrays.count + 1) * sizeof(LLVMMetadataRef));
    for (size_t i = 0; i < arrays.count; i++)
        scopes[i] = new_scope(domain);
    FOR_EACH (access, instructions) {
        if (!address_of(access))
            continue;
        size_t own = array_number(&arrays, address_of(access)), count = 0;
        for (size_t i = 0; i < arrays.count; i++)
            if (i != own)
                others[count++] = scopes[i];
        set_metadata(access, "alias.scope", &scopes[own], 1);
        set_metadata(access, "noalias", others, count);
    }
}
