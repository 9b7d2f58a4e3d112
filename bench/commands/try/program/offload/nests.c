#include "nests.h"

#include "memory_sums.h"
#include "source.h"

enum { FEW_TRIPS = 16 }; /* a loop that is known to be shorter is better unrolled */
/* A deeper loop that sums into memory would only take the lanes from the loop around it. */
enum { MAX_SUM_DEPTH = 2 };

/* NULL unless OpenMP shares the loop out. */
static Value call_of_next(const Loop *loop) {
    return call_in_block(loop->header, " be_loop_next ");
}

static Value mark_of(const Loop *loop) {
    return call_in_block(loop->header, " " INNER_LOOP_MARK " ");
}

/* Its body must leave the team alone: no critical section, allocation or region of its own. */
static bool is_nest(const Loop *loop) {
    if (!call_of_next(loop) || !loop->exit)
        return false;
    for (const Loop *outer = loop->parent; outer; outer = outer->parent)
        if (call_of_next(outer))
            return false;
    FOR_EACH (instruction, loop->instructions)
        if (starts_with(callee_name(instruction), "be_") &&
            !is_listed(callee_name(instruction), " be_loop_next be_stop " INNER_LOOP_MARK " ") &&
            !starts_with(callee_name(instruction), "be_print_"))
            return false;
    return true;
}

static bool lies_within(const Loop *loop, const Loop *outer) {
    return loop != outer && loop_has(outer, LLVMGetFirstInstruction(loop->header));
}

/* loops.c has left the compiler's own loop over a range, which has one iteration now. */
static bool starts_at_shared_index(const CountedLoop *counted, Value share) {
    Value start = incoming_from(counted->counter.phi, counted->loop->preheader);
    while (LLVMIsACastInst(start) ||
           (LLVMIsABinaryOperator(start) && LLVMIsAConstant(LLVMGetOperand(start, 1))))
        start = LLVMGetOperand(start, 0);
    if (LLVMIsAPHINode(start) && LLVMCountIncoming(start) == 2 && counted->loop->parent &&
        LLVMGetInstructionParent(start) == counted->loop->parent->header &&
        starts_with(name_of(start), ".omp.lb"))
        return true;
    return LLVMIsALoadInst(start) && base_of(LLVMGetOperand(start, 0)) == share;
}

static bool writes_one_place(const Loop *loop) {
    FOR_EACH (store, loop->instructions)
        if (LLVMIsAStoreInst(store) && writes_shared_memory(store) &&
            is_invariant(loop, written_by(store)))
            return true;
    return false;
}

/* Where the compiler gives the index no name, the loop goes by its line. */
static const char *index_name(const CountedLoop *counted) {
    const char *name = source_variable_name(counted->counter.phi);
    unsigned line = LLVMGetDebugLocLine(LLVMGetBasicBlockTerminator(counted->loop->header));
    FOR_EACH (instruction, *name ? (Values){0} : counted->loop->instructions)
        line = line ? line : LLVMGetDebugLocLine(instruction);
    return *name || !line ? name : format_text("line %u", line);
}

static void mark_nest(Region *region, const Loop *nest) {
    Value share = LLVMGetOperand(call_of_next(nest), 0);
    for (const Loop *loop = nest + 1; loop < nest->cfg->loops + nest->cfg->loop_count; loop++) {
        CountedLoop counted;
        if (!lies_within(loop, nest) || region->inner_loop_count == MAX_INNER_LOOPS ||
            !counted_loop_find(loop, &counted))
            continue;
        int64_t trips = counted_loop_constant_trips(&counted);
        int depth = 1;
        for (const Loop *outer = loop->parent; outer != nest; outer = outer->parent)
            depth += mark_of(outer) != NULL;
        bool has_sums = depth <= MAX_SUM_DEPTH && memory_sums_find(loop).count > 0;
        if ((trips >= 0 && trips < FEW_TRIPS) || depth > MAX_NEST_DEPTH ||
            starts_at_shared_index(&counted, share) || (writes_one_place(loop) && !has_sums))
            continue;
        build_before(LLVMGetBasicBlockTerminator(loop->header));
        BUILD_CALL(INNER_LOOP_MARK, void_type, i32_constant((int64_t)region->inner_loop_count),
                   i32_constant(has_sums));
        *ADD_TO(region->inner_loop_names, region->inner_loop_count) = index_name(&counted);
    }
}

void nests_mark(Region *region, Value entry) {
    const Cfg *cfg = cfg_of(entry);
    for (const Loop *loop = cfg->loops; loop < cfg->loops + cfg->loop_count; loop++)
        if (is_nest(loop))
            mark_nest(region, loop);
}

static void find_inner_loops(Nest *nest) {
    const Cfg *cfg = nest->loop->cfg;
    for (const Loop *loop = nest->loop + 1; loop < cfg->loops + cfg->loop_count; loop++) {
        Value mark = lies_within(loop, nest->loop) ? mark_of(loop) : NULL;
        InnerLoop inner = {.depth = 1};
        if (!mark || !counted_loop_find(loop, &inner.counted))
            continue;
        bool has_sums = LLVMGetOperand(mark, 1) != i32_constant(0);
        inner.sums = has_sums ? memory_sums_find(loop) : (Values){0};
        if (has_sums && inner.sums.count == 0 && writes_one_place(loop))
            continue; /* the optimiser has given them a form that we do not know */
        inner.number = (int)LLVMConstIntGetZExtValue(LLVMGetOperand(mark, 0));
        for (InnerLoop *outer = nest->inner; outer < nest->inner + nest->inner_count; outer++)
            if (lies_within(loop, outer->counted.loop)) {
                outer->has_inner_loop = true;
                inner.depth++;
            }
        *ADD_TO(nest->inner, nest->inner_count) = inner;
    }
}

const Loop *shared_loop_around(const Cfg *cfg, Value instruction) {
    for (const Loop *loop = cfg->loops; loop < cfg->loops + cfg->loop_count; loop++)
        if (loop_has(loop, instruction) && call_of_next(loop))
            return loop;
    return NULL;
}

/* Any use that is not a plain read may be a write. */
static void find_accesses(const Loop *nest, Value pointer, PrivateArray *array) {
    FOR_EACH (user, users_of(pointer)) {
        if (is_lifetime_marker(user))
            continue;
        if (!loop_has(nest, user)) {
            array->is_used_outside_nests |= !shared_loop_around(nest->cfg, user);
            if (!LLVMIsAGetElementPtrInst(user))
                continue;
        }
        if (LLVMIsAGetElementPtrInst(user)) {
            find_accesses(nest, user, array);
            continue;
        }
        values_add(&array->accesses, user);
        if (!LLVMIsALoadInst(user) && !(LLVMIsAMemIntrinsic(user) && written_by(user) != pointer))
            values_add(&array->writes, user);
    }
}

/* The latest before the loop, since a function's dynamic loops have one share between them. */
static Value find_start(const Loop *loop) {
    Block block = loop->preheader;
    for (int steps = 0; block && steps < 8; steps++) {
        for (Value at = LLVMGetLastInstruction(block); at; at = LLVMGetPreviousInstruction(at))
            if (strcmp(callee_name(at), "be_loop_start") == 0)
                return at;
        Values branches = users_of(LLVMBasicBlockAsValue(block));
        block = branches.count == 1 ? LLVMGetInstructionParent(branches.items[0]) : NULL;
    }
    return NULL;
}

Nests nests_find(Value entry) {
    const Cfg *cfg = cfg_of(entry);
    Nests nests = {0};
    for (const Loop *loop = cfg->loops; loop < cfg->loops + cfg->loop_count; loop++) {
        Nest nest = {.loop = loop};
        if (is_nest(loop) && (nest.start = find_start(loop)))
            find_inner_loops(&nest);
        if (nest.inner_count == 0)
            continue;
        FOR_EACH (variable, instructions_of(entry)) {
            PrivateArray array = {.array = variable};
            if (is_private_array(variable) && variable != LLVMGetOperand(nest.start, 0))
                find_accesses(loop, variable, &array);
            if (array.writes.count > 0)
                *ADD_TO(nest.arrays, nest.array_count) = array;
        }
        *ADD_TO(nests.items, nests.count) = nest;
    }
    return nests;
}

int nest_depth_of(const Nest *nest, Values instructions) {
    int depth = 0;
    for (const InnerLoop *inner = nest->inner; inner < nest->inner + nest->inner_count; inner++) {
        bool has_all = true;
        FOR_EACH (instruction, instructions)
            has_all &= loop_has(inner->counted.loop, instruction);
        depth += has_all;
    }
    return depth;
}
