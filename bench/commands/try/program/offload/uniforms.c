/* The region's arguments and the globals' addresses are uniform. So is a load at a fixed offset
 * from a uniform pointer, unless the region writes there through the same pointer.
 *
 * A write through another pointer goes unseen. But all threads read that place, so without a
 * barrier between it would be a race. What remains is caught when the kernel's results are checked.
 */
#include "uniforms.h"

#include "arrays.h"
#include "constants.h"

typedef struct {
    Value instruction;
    int64_t offset, bytes; /* 0 bytes if it is at no fixed place */
    bool writes, is_atomic;
} Access;

typedef struct {
    Uniform uniform;
    Value global;
    Values values; /* all in the region that equal it */
    Access *accesses;
    size_t access_count;
    bool escapes; /* it is used in some way that we do not follow */
} Node;

typedef struct {
    Node *nodes;
    size_t count;
} Tree;

static void add_access(Node *node, Access access, bool is_fixed, Type type) {
    access.bytes = is_fixed && type ? bytes_of(module_of(access.instruction), type) : 0;
    *ADD_TO(node->accesses, node->access_count) = access;
}

static void find_accesses(Node *node, Value pointer, int64_t offset, bool is_fixed) {
    FOR_EACH (user, users_of(pointer)) {
        int64_t step = 0;
        Value first = LLVMGetOperand(user, 0);
        if (LLVMIsAGetElementPtrInst(user)) {
            bool is_constant = constant_offset_of(user, &step);
            find_accesses(node, user, offset + step, is_fixed && is_constant);
        } else if (LLVMIsALoadInst(user)) {
            add_access(node, (Access){user, offset, .writes = false}, is_fixed, LLVMTypeOf(user));
        } else if (LLVMIsAStoreInst(user) && first != pointer) {
            add_access(node, (Access){user, offset, .writes = true}, is_fixed, LLVMTypeOf(first));
        } else if (is_atomic_update(user) && first == pointer) {
            add_access(node, (Access){user, offset, .writes = true, .is_atomic = true}, is_fixed,
                       LLVMTypeOf(LLVMGetOperand(user, 1)));
        } else if (LLVMIsAMemIntrinsic(user)) {
            Value length = LLVMIsAConstantInt(LLVMGetOperand(user, 2));
            add_access(node, (Access){user, offset, .writes = first == pointer}, is_fixed,
                       length ? LLVMArrayType2(i8_type, LLVMConstIntGetZExtValue(length)) : NULL);
        } else if (!LLVMIsAICmpInst(user) && !starts_with(callee_name(user), "llvm.assume")) {
            node->escapes = true;
        }
    }
}

/* An array's first element is not worth having: to read it, the host would fetch the array's page.
 * A number ahead of the arrays in a struct or a Fortran common block is, if those are only read. */
static bool is_uniform(const Node *node, const Access *load) {
    Value instruction = load->instruction;
    if (node->escapes || !LLVMIsALoadInst(instruction) || load->bytes == 0 || load->bytes > 8 ||
        !is_plain_access(instruction))
        return false;
    for (const Access *other = node->accesses; other < node->accesses + node->access_count;
         other++) {
        bool overlaps = other->offset < load->offset + load->bytes &&
                        load->offset < other->offset + other->bytes;
        /* An index is taken to lead upwards from where its array starts. */
        if (other->bytes == 0 ? load->offset >= other->offset || other->writes
                              : other->writes && overlaps)
            return false;
    }
    return true;
}

static void add_load(Tree *tree, size_t parent, const Access *load) {
    int64_t flags = LLVMTypeOf(load->instruction) == pointer_type ? UNIFORM_IS_POINTER : 0;
    Uniform uniform = {(int64_t)parent, load->offset, load->bytes, flags, 0};
    for (Node *node = tree->nodes; node < tree->nodes + tree->count; node++)
        if (memcmp(&node->uniform, &uniform, sizeof uniform) == 0) {
            values_add(&node->values, load->instruction);
            return;
        }
    if (tree->count >= MAX_UNIFORMS)
        return;
    Node *node = ADD_TO(tree->nodes, tree->count);
    node->uniform = uniform;
    values_add(&node->values, load->instruction);
}

static void add_root(Tree *tree, int64_t base, Value global, Value value) {
    Node *node = ADD_TO(tree->nodes, tree->count);
    *node = (Node){{base, 0, 8, UNIFORM_IS_POINTER, 0}, .global = global};
    values_add(&node->values, value);
}

/* `freeze` changes nothing, but has a list of the global's uses in this function alone. */
static Value add_global(Value global, void *tree) {
    if (!LLVMIsDeclaration(global) || LLVMIsThreadLocal(global))
        return NULL;
    Value address = LLVMBuildFreeze(builder, global, "");
    add_root(tree, BASE_GLOBAL, global, address);
    return address;
}

static Tree find_uniforms(Value entry) {
    Tree tree = {0};
    add_root(&tree, BASE_ARGUMENTS, NULL, LLVMGetParam(entry, 2));
    replace_globals_in(entry, add_global, &tree);
    for (size_t i = 0; i < tree.count; i++) {
        if (!(tree.nodes[i].uniform.flags & UNIFORM_IS_POINTER))
            continue;
        FOR_EACH (value, tree.nodes[i].values)
            find_accesses(&tree.nodes[i], value, 0, true);
        for (size_t j = 0; j < tree.nodes[i].access_count; j++)
            if (is_uniform(&tree.nodes[i], &tree.nodes[i].accesses[j]))
                add_load(&tree, i, &tree.nodes[i].accesses[j]);
    }
    return tree;
}

static Values values_in(Tree tree) {
    Values values = {0};
    for (size_t i = 0; i < tree.count; i++)
        FOR_EACH (value, tree.nodes[i].values)
            values_add(&values, value);
    return values;
}

Values uniforms_find_loads(Value entry) {
    return values_in(find_uniforms(entry));
}

/* Threads that pass values to each other, or keep their own in slots, must not do that through the
 * host's memory. */
static void choose_staging(Node *node, bool threads_communicate) {
    bool is_staged = false, is_fixed = true;
    int64_t end = 0;
    for (const Access *access = node->accesses; access < node->accesses + node->access_count;
         access++) {
        is_staged |= access->is_atomic || (access->writes && threads_communicate);
        is_fixed &= access->bytes > 0 && access->offset >= 0;
        end = access->offset + access->bytes > end ? access->offset + access->bytes : end;
    }
    if (!is_staged || node->escapes)
        return;
    node->uniform.flags |= UNIFORM_IS_STAGED;
    node->uniform.staged_bytes = is_fixed ? end : 0;
}

static void note_writes(Node *node) {
    bool may_be_written = node->escapes;
    for (size_t i = 0; i < node->access_count; i++)
        may_be_written |= node->accesses[i].writes;
    if (may_be_written)
        node->uniform.flags |= UNIFORM_MAY_BE_WRITTEN;
    else if (node->access_count > 0 && node->uniform.flags & UNIFORM_IS_PARAMETER)
        node->uniform.flags |= UNIFORM_IS_READ_ONLY;
}

static bool is_needed(Value value, Values hoisted) {
    FOR_EACH (user, users_of(value))
        if (LLVMIsAGetElementPtrInst(user) ? is_needed(user, hoisted) : !values_have(hoisted, user))
            return true;
    return false;
}

void uniforms_hoist(Program *program, Region *region, Value entry) {
    Tree tree = find_uniforms(entry);
    if (tree.count > MAX_UNIFORMS) {
        region->obstacle =
            format_text("uses more than the limit of %d global variables", MAX_UNIFORMS);
        return;
    }
    Values hoisted = values_in(tree);
    bool threads_communicate = calls_in(entry, "be_barrier").count > 0 ||
                               region->features & (REGION_HAS_CRITICAL | REGION_USES_THREAD_NUMBER);
    for (Node *node = tree.nodes; node < tree.nodes + tree.count; node++) {
        FOR_EACH (value, node->values)
            if (is_needed(value, hoisted))
                node->uniform.flags |= UNIFORM_IS_PARAMETER;
        if (node->global)
            node->uniform.offset = (int64_t)program_global(program, name_of(node->global));
        choose_staging(node, threads_communicate);
        note_writes(node);
        *ADD_TO(region->uniforms, region->uniform_count) = node->uniform;
    }

    int64_t word = 0;
    build_at_start(entry);
    for (const Node *node = tree.nodes; node < tree.nodes + tree.count; node++) {
        if (!(node->uniform.flags & UNIFORM_IS_PARAMETER))
            continue;
        Value address = build_address(LLVMGetParam(entry, 0), 8 * word++);
        FOR_EACH (value, node->values)
            LLVMReplaceAllUsesWith(value, LLVMBuildLoad2(builder, LLVMTypeOf(value), address, ""));
    }
}

static bool is_hoisted(Value entry, Value pointer) {
    return LLVMIsALoadInst(pointer) &&
           base_of(LLVMGetOperand(pointer, 0)) == LLVMGetParam(entry, 0);
}

void uniforms_declare_read_only(Value entry) {
    Values written = {0};
    FOR_EACH (write, instructions_of(entry)) {
        if (!writes_shared_memory(write))
            continue;
        Value array = base_of(written_by(write));
        if (!is_hoisted(entry, array))
            return;
        array_number(&written, array);
    }
    FOR_EACH (load, instructions_of(entry)) {
        bool is_read_only = LLVMIsALoadInst(load) && is_plain_access(load) &&
                            is_hoisted(entry, base_of(LLVMGetOperand(load, 0)));
        FOR_EACH (array, is_read_only ? written : (Values){0})
            is_read_only &= !is_same_array(array, LLVMGetOperand(load, 0));
        if (is_read_only)
            add_mark(load, "invariant.load");
    }
}
