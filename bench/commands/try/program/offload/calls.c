#include "calls.h"

#include "maths.h"

enum { MAX_TARGETS = 32 }; /* for one call, as each is inlined there */

void calls_port_fortran(Module module, Module ported) {
    static const char prefix[] = "_FortranA";
    FOR_EACH (function, functions_of(module)) {
        if (!starts_with(name_of(function), prefix))
            continue;
        const char *name = format_text("ported_%s", name_of(function) + strlen(prefix));
        if (LLVMGetNamedFunction(ported, name))
            set_name(function, name);
    }
    module_link(module, ported);
}

/* The builder is left in it. */
static Value add_helper(Module module, const char *name, Type type) {
    Value helper = LLVMAddFunction(module, name, type);
    make_internal(helper);
    build_at_end(LLVMAppendBasicBlockInContext(context, helper, ""));
    return helper;
}

/* Ends a helper with a call that is like `model`, and that passes on the helper's first parameters.
 */
static void build_last_call(Value helper, Value callee, Value model) {
    unsigned count = LLVMGetNumArgOperands(model);
    Value parameters[LLVMCountParams(helper) + 1];
    LLVMGetParams(helper, parameters);
    Value call =
        LLVMBuildCall2(builder, LLVMGetCalledFunctionType(model), callee, parameters, count, "");
    for (unsigned i = LLVMAttributeReturnIndex; i <= count; i++) { /* such as byval */
        unsigned attribute_count = LLVMGetCallSiteAttributeCount(model, i);
        LLVMAttributeRef attributes[attribute_count + 1];
        LLVMGetCallSiteAttributes(model, i, attributes);
        for (unsigned k = 0; k < attribute_count; k++)
            LLVMAddCallSiteAttribute(call, i, attributes[k]);
    }
    LLVMBuildRet(builder, LLVMTypeOf(call) == void_type ? NULL : call);
}

void calls_peel_recursion(Value function) {
    Type type = LLVMGlobalGetValueType(function);
    Value deeper = NULL;
    FOR_EACH (call, calls_in(function, name_of(function))) {
        if (LLVMIsFunctionVarArg(type) || LLVMGetCalledFunctionType(call) != type)
            continue;
        if (!deeper) {
            deeper = add_helper(module_of(call), format_text("%s.deeper", name_of(function)), type);
            build_last_call(deeper, function, call);
        }
        Values arguments = arguments_of(call);
        build_before(call);
        replace_instruction(call, build_call_of(deeper, arguments.items, arguments.count));
    }
}

static bool is_through_pointer(Value instruction) {
    return is_call(instruction) && !LLVMIsAConstant(LLVMGetCalledValue(instruction)) &&
           !LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) &&
           !LLVMIsFunctionVarArg(LLVMGetCalledFunctionType(instruction));
}

static bool has_address_taken(Value function) {
    FOR_EACH (user, users_of(function))
        if (!is_call(user) || LLVMGetCalledValue(user) != function)
            return true;
    return false;
}

/* None if they are too many. */
static Values targets_for(Value call, Values functions) {
    Values targets = {0};
    FOR_EACH (function, functions)
        if (LLVMGlobalGetValueType(function) == LLVMGetCalledFunctionType(call))
            values_add(&targets, function);
    return targets.count <= MAX_TARGETS ? targets : (Values){0};
}

static Value address_variable(Module module, Value function) {
    return variable_named(module, format_text("be_address_of.%s", name_of(function)), pointer_type);
}

static Value build_host_address(Module module, Value function) {
    return LLVMBuildLoad2(builder, pointer_type, address_variable(module, function), "");
}

typedef struct {
    Values possible, seen, targets;
} Search;

static void search_from(Search *search, Value function) {
    if (!LLVMIsAFunction(function) || values_have(search->seen, function))
        return;
    values_add(&search->seen, function);
    FOR_EACH (call, instructions_of(function))
        if (is_through_pointer(call)) {
            FOR_EACH (target, targets_for(call, search->possible)) {
                if (!values_have(search->targets, target))
                    values_add(&search->targets, target);
                search_from(search, target);
            }
        } else if (is_call(call)) {
            search_from(search, LLVMGetCalledValue(call));
        }
}

Values calls_find_targets(Module host) {
    Search search = {0};
    FOR_EACH (function, functions_of(host))
        if ((!LLVMIsDeclaration(function) || maths_gpu_name(name_of(function))) &&
            has_address_taken(function))
            values_add(&search.possible, function);
    FOR_EACH (function, defined_functions_of(host))
        if (starts_with(name_of(function), "be_region_"))
            search_from(&search, function);
    FOR_EACH (target, search.targets)
        LLVMSetInitializer(address_variable(host, target), target);
    return search.targets;
}

/* It takes the call's arguments, and then the pointer. */
static Value add_chooser(Value call, Values arguments, Values targets) {
    Module module = module_of(call);
    Type types[arguments.count];
    for (size_t i = 0; i < arguments.count; i++)
        types[i] = LLVMTypeOf(arguments.items[i]);
    Value chooser =
        add_helper(module, "choose_target",
                   LLVMFunctionType(LLVMTypeOf(call), types, (unsigned)arguments.count, false));
    add_attribute(chooser, "alwaysinline");
    Value pointer = LLVMGetLastParam(chooser);
    FOR_EACH (target, targets) {
        Value address = build_host_address(module, target);
        Block found = LLVMAppendBasicBlockInContext(context, chooser, ""),
              other = LLVMAppendBasicBlockInContext(context, chooser, "");
        LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntEQ, pointer, address, ""), found,
                        other);
        LLVMPositionBuilderAtEnd(builder, found);
        build_last_call(chooser, target, call);
        LLVMPositionBuilderAtEnd(builder, other);
    }
    build_last_call(chooser, pointer, call);
    add_mark(LLVMGetFirstInstruction(LLVMGetInsertBlock(builder)), "be.tried");
    return chooser;
}

bool calls_try_targets(Value entry, Values targets) {
    bool has_any = false;
    FOR_EACH (call, instructions_of(entry)) {
        if (!is_through_pointer(call) || has_mark(call, "be.tried") ||
            targets_for(call, targets).count == 0)
            continue;
        Values arguments = arguments_of(call);
        values_add(&arguments, LLVMGetCalledValue(call));
        Value chooser = add_chooser(call, arguments, targets_for(call, targets));
        build_before(call);
        replace_instruction(call, build_call_of(chooser, arguments.items, arguments.count));
        has_any = true;
    }
    return has_any;
}

void calls_use_host_addresses(Value function, Module host) {
    FOR_EACH (instruction, instructions_of(function)) {
        if (starts_with(callee_name(instruction), "be_"))
            continue;
        for (unsigned i = 0; i < input_count(instruction); i++) {
            Value taken = LLVMIsAFunction(LLVMGetOperand(instruction, i));
            Value original = taken ? LLVMGetNamedFunction(host, name_of(taken)) : NULL;
            if (!original)
                continue;
            LLVMSetInitializer(address_variable(host, original), original);
            build_at_start(function);
            LLVMSetOperand(instruction, i, build_host_address(module_of(instruction), taken));
        }
    }
}
