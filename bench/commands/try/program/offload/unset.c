/* A marker's value travels through phis and selects, which are the variable's *copies*. Each copy
 * gets a twin that holds its state as the program runs.
 *
 * The optimiser may have moved arithmetic ahead of the test that guards it. So what is worked out
 * from an unset copy is only *tainted*, with the site of that read, and the report comes when a
 * tainted value is stored, kept or acted upon.
 *
 * A private array stays in memory. Its twin has a state for each byte, and its loads are copies. */
#include "unset.h"

#include "nests.h"
#include "ownership.h"
#include "source.h"
#include "stack.h"

#define OWN_MARK "be.users" /* on all that is the user's code, and not ours */

/* A stale value was left by an earlier iteration, which another thread might have run. */
enum { STATE_SET, STATE_STALE, STATE_UNSET };

static bool is_marker(Value value) {
    return starts_with(callee_name(value), UNSET_MARKER);
}

static bool shares_work(Value function) {
    FOR_EACH (user, users_of(function))
        if (LLVMIsAInstruction(user) && starts_with(name_of(function_of(user)), "be_region_"))
            return true;
    FOR_EACH (call, instructions_of(function))
        if (starts_with(callee_name(call), "__kmpc_for_static_init") ||
            starts_with(callee_name(call), "__kmpc_dispatch_init"))
            return true;
    return false;
}

static void mark_variable(Value variable, const char *name) {
    static size_t count;
    Type type = LLVMGetAllocatedType(variable);
    build_after(variable);
    Value marker = build_call(format_text(UNSET_MARKER "%zu.%s", count++, name), type, NULL);
    add_attribute(LLVMGetCalledValue(marker), "memory"); /* of none */
    add_attribute(LLVMGetCalledValue(marker), "nounwind");
    add_attribute(LLVMGetCalledValue(marker), "willreturn");
    LLVMBuildStore(builder, marker, variable);
    FOR_EACH (user, users_of(variable))
        if (starts_with(callee_name(user), "llvm.lifetime.start")) {
            build_after(user);
            LLVMBuildStore(builder, marker, variable);
        }
}

void unset_mark(Module module) {
    FOR_EACH (function, defined_functions_of(module))
        FOR_EACH (variable, shares_work(function) ? instructions_of(function) : (Values){0}) {
            Type type = LLVMIsAAllocaInst(variable) ? LLVMGetAllocatedType(variable) : void_type;
            if (!real_bits(type) && LLVMGetTypeKind(type) != LLVMIntegerTypeKind)
                continue;
            const char *name = source_local_name(variable);
            if (*name)
                mark_variable(variable, name);
        }
}

void unset_forget(Module module) {
    FOR_EACH (function, functions_of(module))
        if (starts_with(name_of(function), UNSET_MARKER))
            FOR_EACH (marker, users_of(function))
                replace_instruction(marker, LLVMConstNull(LLVMTypeOf(marker)));
}

typedef struct {
    Sites *sites;
    const char *name;
    bool is_array; /* of which a part may be passed on unused, so only arithmetic counts */
    ValueMap copies, tainted; /* each value's twin, or NULL until that has been made */
} Variable;

static bool copies(Value user, Value value) {
    return LLVMIsAPHINode(user) || LLVMIsAFreezeInst(user) ||
           (LLVMIsASelectInst(user) && LLVMGetOperand(user, 0) != value);
}

/* `state` is NULL unless the value is where the variable's copies start. */
static void find_copies(Variable *variable, Value value, Value state) {
    if (!has_mark(value, OWN_MARK) || map_find(variable->copies, value))
        return;
    build_before(value);
    map_add(&variable->copies, value,
            LLVMIsAPHINode(value) ? LLVMBuildPhi(builder, i32_type, "") : state);
    FOR_EACH (user, users_of(value))
        if (copies(user, value))
            find_copies(variable, user, NULL);
}

static Value state_of(Variable *variable, Value value) {
    Value *state = map_find(variable->copies, value);
    if (!state || *state)
        return state ? *state : i32_constant(STATE_SET);
    if (LLVMIsAFreezeInst(value))
        return *state = state_of(variable, LLVMGetOperand(value, 0));
    Value first = state_of(variable, LLVMGetOperand(value, 1)),
          second = state_of(variable, LLVMGetOperand(value, 2));
    build_before(value);
    return *state = LLVMBuildSelect(builder, LLVMGetOperand(value, 0), first, second, "");
}

static Value build_is_zero(Value value) {
    return LLVMBuildIsNull(builder, value, "");
}

static Value build_first_nonzero(Value first, Value second) {
    return LLVMBuildSelect(builder, build_is_zero(first), second, first, "");
}

static bool steers(const Loop *loop, Value value, int depth) {
    enum { MAX_DEPTH = 3 };
    FOR_EACH (user, users_of(value))
        if (loop_has(loop, user) && has_mark(user, OWN_MARK) &&
            (LLVMIsACmpInst(user) || LLVMIsATerminatorInst(user) ||
             (LLVMIsASelectInst(user) && LLVMGetOperand(user, 0) == value) ||
             (depth < MAX_DEPTH && steers(loop, user, depth + 1))))
            return true;
    return false;
}

/* As in `if (row != last_row) scale = ...`, where a thread knows what it has worked out before. */
static bool remembers_iterations(const Loop *loop) {
    FOR_EACH (phi, phis_of(loop->header))
        if (has_mark(phi, OWN_MARK) && !is_marker(incoming_from(phi, loop->preheader)) &&
            steers(loop, phi, 0))
            return true;
    FOR_EACH (test, loop->instructions)
        if (LLVMIsACmpInst(test) && is_by_thread(test))
            return true;
    return false;
}

static void fill_phi(Variable *variable, Value phi) {
    const Loop *loop = shared_loop_around(variable->sites->cfg, phi);
    bool goes_stale = !variable->is_array && loop &&
                      loop->header == LLVMGetInstructionParent(phi) && !remembers_iterations(loop);
    Value twin = state_of(variable, phi);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        Block from = LLVMGetIncomingBlock(phi, i);
        Value state = state_of(variable, LLVMGetIncomingValue(phi, i));
        if (goes_stale && from == loop->latch) {
            Value at_start = state_of(variable, incoming_from(phi, loop->preheader));
            build_before(LLVMGetBasicBlockTerminator(from));
            state = build_first_nonzero(state, LLVMBuildSelect(builder, build_is_zero(at_start),
                                                               i32_constant(STATE_SET),
                                                               i32_constant(STATE_STALE), ""));
        }
        LLVMAddIncoming(twin, &state, &from, 1);
    }
}

static bool passes_taint_on(Value user) {
    return LLVMTypeOf(user) != void_type && !LLVMIsAPHINode(user) && !LLVMIsALoadInst(user) &&
           !LLVMIsATerminatorInst(user) && !written_by(user);
}

static Value taint_of(Variable *variable, Value value);

/* The site of the read that taints this operand, or 0. The builder is left before the user. */
static Value taint_of_operand(Variable *variable, Value user, unsigned index) {
    Value operand = LLVMGetOperand(user, index);
    Value taint = taint_of(variable, operand), state = state_of(variable, operand);
    build_before(user);
    if (!map_find(variable->copies, operand) || copies(user, operand))
        return taint;
    int64_t least = shared_loop_around(variable->sites->cfg, user) ? STATE_STALE : STATE_UNSET;
    return LLVMBuildSelect(builder,
                           LLVMBuildICmp(builder, LLVMIntUGE, state, i32_constant(least), ""),
                           sites_add_place(variable->sites, user, variable->name), taint, "");
}

/* An `and` with a false operand is false whatever the other is, and likewise for `or`. */
static Value build_taint_of_logic(Value logic, Value first, Value second) {
    Value taints[] = {first, second}, taint = build_first_nonzero(first, second);
    for (unsigned i = 0; i < 2; i++) {
        Value decides = LLVMGetOperand(logic, i);
        if (LLVMGetInstructionOpcode(logic) == LLVMAnd)
            decides = LLVMBuildNot(builder, decides, "");
        decides = LLVMBuildAnd(builder, decides, build_is_zero(taints[i]), "");
        taint = LLVMBuildSelect(builder, decides, i32_constant(0), taint, "");
    }
    return taint;
}

static Value build_taint(Variable *variable, Value value) {
    unsigned count = (unsigned)LLVMGetNumOperands(value);
    LLVMOpcode operation = LLVMGetInstructionOpcode(value);
    Value *taints = grow(NULL, 0, count * sizeof(Value)), taint = i32_constant(0);
    for (unsigned i = 0; i < count; i++)
        taints[i] = taint_of_operand(variable, value, i);
    if (operation == LLVMSelect && LLVMTypeOf(LLVMGetOperand(value, 0)) == bool_type)
        return build_first_nonzero(taints[0], LLVMBuildSelect(builder, LLVMGetOperand(value, 0),
                                                              taints[1], taints[2], ""));
    if ((operation == LLVMAnd || operation == LLVMOr) && LLVMTypeOf(value) == bool_type)
        return build_taint_of_logic(value, taints[0], taints[1]);
    for (unsigned i = 0; i < count; i++)
        taint = build_first_nonzero(taints[i], taint);
    return taint;
}

static Value taint_of(Variable *variable, Value value) {
    Value *taint = map_find(variable->tainted, value);
    if (taint && !*taint)
        *taint = build_taint(variable, value);
    return taint ? *taint : i32_constant(0);
}

static void find_tainted(Variable *variable, Value value, Values *sinks) {
    FOR_EACH (user, users_of(value)) {
        bool is_copied = copies(user, value) && !map_find(variable->tainted, value);
        if (!has_mark(user, OWN_MARK) || is_copied || values_have(*sinks, user) ||
            map_find(variable->tainted, user))
            continue;
        if (passes_taint_on(user)) {
            map_add(&variable->tainted, user, NULL);
            find_tainted(variable, user, sinks);
        } else {
            values_add(sinks, user);
        }
    }
}

static void report_at(Variable *variable, Value sink) {
    bool only_moves = LLVMIsAStoreInst(sink) &&
                      (variable->is_array || is_private_array(base_of(written_by(sink))));
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(sink); i++) {
        Value operand = LLVMGetOperand(sink, i);
        Value taint = LLVMIsAPHINode(sink) || only_moves ? taint_of(variable, operand)
                                                         : taint_of_operand(variable, sink, i);
        build_before(LLVMIsAPHINode(sink)
                         ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(sink, i))
                         : sink);
        if (taint != i32_constant(0))
            BUILD_CALL("be_trace_unset", void_type, taint);
    }
}

static void follow_copies(Variable *variable) {
    Values sinks = {0};
    FOR_EACH (copy, variable->copies.keys) {
        if (LLVMIsAPHINode(copy))
            fill_phi(variable, copy);
        find_tainted(variable, copy, &sinks);
    }
    FOR_EACH (sink, sinks)
        report_at(variable, sink);
}

static void follow_marker(Sites *sites, Value marker) {
    Variable variable = {sites,
                         .name = strchr(callee_name(marker) + strlen(UNSET_MARKER), '.') + 1};
    find_copies(&variable, marker, i32_constant(STATE_UNSET));
    follow_copies(&variable);
}

/* False if it may be written in a way that we do not see, or lives only within an iteration. */
static bool find_accesses(const Sites *sites, Value pointer, Values *accesses) {
    FOR_EACH (user, users_of(pointer)) {
        if (LLVMIsAGetElementPtrInst(user)) {
            if (!find_accesses(sites, user, accesses))
                return false;
        } else if (accessed_by(user) == pointer) {
            values_add(accesses, user);
        } else if (is_lifetime_marker(user) ? shared_loop_around(sites->cfg, user) != NULL
                                            : !LLVMIsAMemIntrinsic(user)) {
            return false;
        }
    }
    return true;
}

static bool is_array_of_numbers(Value array) {
    Type type = LLVMIsAAllocaInst(array) ? LLVMGetAllocatedType(array) : void_type;
    if (LLVMGetTypeKind(type) != LLVMArrayTypeKind)
        return false;
    while (LLVMGetTypeKind(type) == LLVMArrayTypeKind)
        type = LLVMGetElementType(type);
    return real_bits(type) || type == i32_type || type == i64_type;
}

static void follow_array(Sites *sites, Value array, Values accesses) {
    Variable variable = {sites, source_local_name(array), .is_array = true};
    Value states = build_local(function_of(array), LLVMGetAllocatedType(array));
    LLVMBuildMemSet(builder, states, LLVMConstInt(i8_type, STATE_UNSET, false),
                    i64_constant(local_bytes(array)), 1);
    FOR_EACH (access, accesses) {
        build_before(access);
        Value offset = LLVMBuildPtrDiff2(builder, i8_type, accessed_by(access), array, "");
        Value state = LLVMBuildGEP2(builder, i8_type, states, &offset, 1, "");
        if (LLVMIsALoadInst(access)) {
            state = LLVMBuildLoad2(builder, i8_type, state, "");
            find_copies(&variable, access, LLVMBuildZExt(builder, state, i32_type, ""));
            continue;
        }
        LLVMBuildMemSet(builder, state, LLVMConstInt(i8_type, STATE_SET, false),
                        build_bytes_accessed(access), 1);
    }
    follow_copies(&variable);
}

void unset_instrument(Sites *sites) {
    FOR_EACH (instruction, sites->instructions)
        add_mark(instruction, OWN_MARK);
    FOR_EACH (value, sites->instructions) {
        Values accesses = {0};
        if (is_marker(value))
            follow_marker(sites, value);
        else if (is_array_of_numbers(value) && *source_local_name(value) &&
                 find_accesses(sites, value, &accesses))
            follow_array(sites, value, accesses);
    }
}
