#include "sites.h"

#include "arrays.h"
#include "nests.h"
#include "ownership.h"
#include "source.h"

Sites sites_start(Value entry) {
    Sites sites = {cfg_of(entry), instructions_of(entry), calls_in(entry, "be_fence"),
                   .writes = {0}};
    ownership_mark(entry);
    FOR_EACH (write, sites.instructions)
        if (writes_shared_memory(write))
            values_add(&sites.writes, write);
    sites_add_place(&sites, sites.instructions.items[0], ""); /* number 0 stands for none */
    return sites;
}

static bool is_written(const Sites *sites, const Loop *loop, Value pointer) {
    FOR_EACH (write, sites->writes)
        if ((!loop || loop_has(loop, write)) && is_same_array(pointer, written_by(write)))
            return true;
    return false;
}

static bool is_same_throughout(const Sites *sites, const Loop *loop, Value value, int depth) {
    enum { MAX_DEPTH = 6 };
    if (!loop_has(loop, value))
        return true;
    if (depth == MAX_DEPTH || LLVMIsAPHINode(value) || is_call(value) || written_by(value))
        return false;
    Value first = LLVMGetOperand(value, 0);
    if (LLVMIsALoadInst(value) &&
        (is_private_array(base_of(first)) || is_written(sites, loop, first)))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!is_same_throughout(sites, loop, LLVMGetOperand(value, i), depth + 1))
            return false;
    return true;
}

static bool is_only_tested(Value value) {
    FOR_EACH (user, users_of(value))
        if (LLVMIsACastInst(user) ? !is_only_tested(user)
                                  : !LLVMIsACmpInst(user) && LLVMTypeOf(value) != bool_type)
            return false;
    return true;
}

/* As in `if (!seen[v]) seen[v] = 1`: the loop gives the array one value, and only tests it. */
static bool sets_flag(const Sites *sites, const Loop *loop, Value store) {
    Value value = LLVMGetOperand(store, 0), pointer = written_by(store);
    if (!LLVMIsAStoreInst(store) || !is_same_throughout(sites, loop, value, 0))
        return false;
    bool is_scalar = is_same_throughout(sites, loop, pointer, 0);
    FOR_EACH (other, loop->instructions) {
        Value place = accessed_by(other);
        if (!place || !is_same_array(pointer, place) ||
            (is_scalar && field_offset_of(place) != field_offset_of(pointer)))
            continue;
        if (LLVMIsALoadInst(other) ? !is_only_tested(other) : LLVMGetOperand(other, 0) != value)
            return false;
    }
    return true;
}

static int64_t atomic_flags(Value access) {
    if (LLVMIsAMemIntrinsic(access) || is_plain_access(access))
        return 0;
    return SITE_IS_ATOMIC | (LLVMGetFirstUse(access) ? SITE_MAY_WAIT : 0);
}

/* As in `while (!ready[i - 1]) flush`. The first look at the flag comes before any flush. */
static bool may_spin_on(const Sites *sites, const Loop *loop, Value load) {
    FOR_EACH (fence, LLVMIsALoadInst(load) ? sites->fences : (Values){0})
        if (shared_loop_around(sites->cfg, fence) == loop && is_only_tested(load))
            return true;
    return false;
}

static bool adds_constant(Value store) {
    Value sum = is_plain_access(store) ? LLVMIsABinaryOperator(value_accessed(store)) : NULL;
    Value before = sum ? LLVMIsALoadInst(LLVMGetOperand(sum, 0)) : NULL;
    return before && is_same_array(read_by(before), written_by(store)) &&
           LLVMIsAConstant(LLVMGetOperand(sum, 1));
}

static int64_t flags_of(const Sites *sites, Value access, Value pointer, bool writes) {
    const Loop *loop = shared_loop_around(sites->cfg, access);
    int64_t flags = atomic_flags(access);
    flags |= may_spin_on(sites, loop, access) ? SITE_IS_ATOMIC | SITE_MAY_WAIT : 0;
    flags |= is_by_thread(pointer) ? SITE_IS_BY_THREAD : 0;
    flags |= has_mark(access, CHOSEN_MARK) ? SITE_IS_CHOSEN : 0;
    flags |= has_mark(access, SOLO_MARK) ? SITE_IS_SOLO : 0;
    flags |= is_written(sites, NULL, pointer) ? SITE_IS_IN_WRITTEN_ARRAY : 0;
    flags |= LLVMIsAMemSetInst(access) ? SITE_FILLS : 0;
    if (!loop && writes && !(flags & (SITE_IS_CHOSEN | SITE_IS_BY_THREAD)) && adds_constant(access))
        flags |= SITE_COUNTS_THREADS;
    if (loop && writes) {
        flags |= is_same_throughout(sites, loop, pointer, 0) ? SITE_HAS_ONE_ADDRESS : 0;
        flags |= sets_flag(sites, loop, access) ? SITE_SETS_FLAG : 0;
    }
    return flags;
}

/* With a section of its own, it is not taken for the program's data. */
static Value add_constant(Module module, Value value) {
    Value constant = add_variable(module, "", value);
    LLVMSetSection(constant, ".data.rel.ro.sites");
    return constant;
}

static Value add_site(Sites *sites, Value instruction, const char *variable, int64_t flags) {
    if (sites->rows.count == MAX_SITES)
        return i32_constant(0);
    Module module = module_of(instruction);
    Value fields[] = {add_constant(module, text_constant(source_place_near(instruction))),
                      add_constant(module, text_constant(variable)), i64_constant(flags)};
    _Static_assert(sizeof fields == sizeof(Site), "a row must be a Site");
    values_add(&sites->rows, LLVMConstStructInContext(context, fields, 3, false));
    return i32_constant((int64_t)sites->rows.count - 1);
}

Value sites_add_access(Sites *sites, Value access, Value pointer, bool writes) {
    return add_site(sites, access, writes ? source_written_name(access, pointer) : "",
                    flags_of(sites, access, pointer, writes));
}

Value sites_add_place(Sites *sites, Value instruction, const char *variable) {
    return add_site(sites, instruction, variable, 0);
}

void sites_finish(const Sites *sites, Value entry) {
    Values rows = sites->rows;
    Value table = add_constant(LLVMGetGlobalParent(entry),
                               LLVMConstArray2(LLVMTypeOf(rows.items[0]), rows.items, rows.count));
    build_at_start(entry);
    BUILD_CALL("be_trace_sites", void_type, table);
}
