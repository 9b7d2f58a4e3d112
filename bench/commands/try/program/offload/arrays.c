#include "arrays.h"

Value written_by(Value instruction) {
    if (LLVMIsAStoreInst(instruction))
        return LLVMGetOperand(instruction, 1);
    bool writes = LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
                  LLVMIsAMemIntrinsic(instruction);
    return writes ? LLVMGetOperand(instruction, 0) : NULL;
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
    return LLVMIsALoadInst(access)    ? LLVMGetOperand(access, 0)
           : LLVMIsAStoreInst(access) ? LLVMGetOperand(access, 1)
                                      : NULL;
}

/* A domain is a name, and a scope is a name with its domain. */
static LLVMMetadataRef new_scope(LLVMMetadataRef domain) {
    static size_t count;
    const char *name = format_text("array %zu", count++);
    LLVMMetadataRef parts[] = {LLVMMDStringInContext2(context, name, strlen(name)), domain};
    return LLVMMDNodeInContext2(context, parts, domain ? 2 : 1);
}

static void set_scopes(Value access, const char *kind, LLVMMetadataRef *scopes, size_t count) {
    LLVMSetMetadata(access, LLVMGetMDKindIDInContext(context, kind, (unsigned)strlen(kind)),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, scopes, count)));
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
        set_scopes(access, "alias.scope", &scopes[own], 1);
        set_scopes(access, "noalias", others, count);
    }
}
