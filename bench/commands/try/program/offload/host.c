#include "host.h"

#include "constants.h"
#include "stack.h"

static bool is_local(Value global) {
    return LLVMGetLinkage(global) == LLVMInternalLinkage ||
           LLVMGetLinkage(global) == LLVMPrivateLinkage;
}

/* A static variable has a name for the linker just long enough for the traced code to find it. */
static void link_traced(Module host, Module traced) {
    Values exposed = {0};
    FOR_EACH (wanted, globals_of(traced)) {
        Value global = LLVMIsDeclaration(wanted) ? LLVMGetNamedGlobal(host, name_of(wanted)) : NULL;
        if (global && is_local(global)) {
            LLVMSetLinkage(global, LLVMExternalLinkage);
            values_add(&exposed, global);
        }
    }
    module_link(host, traced);
    FOR_EACH (global, exposed)
        LLVMSetLinkage(global, LLVMInternalLinkage);
}

static bool is_used_outside_code(Value constant) {
    FOR_EACH (user, users_of(constant))
        if (LLVMIsAGlobalValue(user) || (LLVMIsAConstant(user) && is_used_outside_code(user)))
            return true;
    return false;
}

static bool is_ordinary_variable(Value global) {
    return !LLVMIsDeclaration(global) && !LLVMIsThreadLocal(global) && !LLVMGetSection(global) &&
           !starts_with(name_of(global), "llvm.") && !starts_with(name_of(global), "_ZT") &&
           LLVMGetLinkage(global) != LLVMAvailableExternallyLinkage;
}

static bool is_vtable(Value global) {
    return starts_with(name_of(global), "_ZTV") && !LLVMIsDeclaration(global);
}

static int64_t global_bytes(Value global) {
    Type type = LLVMGlobalGetValueType(global);
    return LLVMTypeIsSized(type) ? bytes_of(LLVMGetGlobalParent(global), type) : 0;
}

/* One whose address is in another's initial value cannot move, and is pinned where it is. */
static bool moves_to_managed_memory(Value global) {
    return is_ordinary_variable(global) && global_bytes(global) >= LEAST_MANAGED_BYTES &&
           !is_used_outside_code(global);
}

static Value record_of(Value *fields, size_t count) {
    return LLVMConstStructInContext(context, fields, (unsigned)count, false);
}
#define RECORD(...)                                                                                \
    record_of((Value[]){__VA_ARGS__}, sizeof((Value[]){__VA_ARGS__}) / sizeof(Value))

static Value add_table(Module module, const char *name, Values rows) {
    return add_variable(
        module, name,
        LLVMConstArray2(rows.count ? LLVMTypeOf(rows.items[0]) : i64_type, rows.items, rows.count));
}

static Value add_text(Module module, const char *text) {
    return text ? add_variable(module, "", text_constant(text)) : LLVMConstNull(pointer_type);
}

static Value region_row(Module host, const Region *region, size_t index) {
    Values uniforms = {0};
    for (const Uniform *u = region->uniforms; u < region->uniforms + region->uniform_count; u++)
        values_add(&uniforms,
                   RECORD(i64_constant(u->base), i64_constant(u->offset), i64_constant(u->bytes),
                          i64_constant(u->flags), i64_constant(u->staged_bytes)));
    Values nests = {0}, names = {0};
    for (size_t i = 0; i < region->nest_count * sizeof(NestTable) / 8; i++)
        values_add(&nests, i64_constant(((const int64_t *)region->nests)[i]));
    for (size_t i = 0; i < region->inner_loop_count; i++)
        values_add(&names, add_text(host, region->inner_loop_names[i]));
    Value traced = LLVMGetNamedFunction(host, traced_entry_name(index));
    Value fields[] = {add_text(host, region->place),
                      add_text(host, region->function),
                      add_text(host, region->indices),
                      add_text(host, region->obstacle),
                      add_text(host, region->mistake),
                      LLVMGetNamedFunction(host, entry_name(index)),
                      traced ? traced : LLVMConstNull(pointer_type),
                      i64_constant(region->features),
                      add_table(host, "", uniforms),
                      i64_constant((int64_t)uniforms.count),
                      add_table(host, "", nests),
                      i64_constant((int64_t)region->nest_count),
                      add_table(host, "", names),
                      i64_constant((int64_t)names.count)};
    _Static_assert(sizeof fields == sizeof(RegionTable), "a row must be a RegionTable");
    return record_of(fields, sizeof fields / sizeof(Value));
}

/* Until host_write moves them, the large ones stand as their own images. */
static void add_globals_table(Program *program) {
    Module host = program->host;
    Values rows = {0};
    FOR_EACH (global, globals_of(host))
        if (moves_to_managed_memory(global))
            program_global(program, name_of(global));
    bool moves[program->global_count + 1];
    for (size_t i = 0; i < program->global_count; i++)
        moves[i] = moves_to_managed_memory(LLVMGetNamedGlobal(host, program->globals[i]));
    for (size_t i = 0; i < program->global_count; i++) {
        Value global = LLVMGetNamedGlobal(host, program->globals[i]),
              none = LLVMConstNull(pointer_type);
        values_add(&rows, RECORD(moves[i] ? none : global, i64_constant(global_bytes(global)),
                                 moves[i] ? global : none));
    }
    add_table(host, "be_globals", rows);
    add_variable(host, "be_global_count", i64_constant((int64_t)rows.count));
}

void host_prepare(Program *program, Module traced) {
    Module host = program->host;
    link_traced(host, traced);
    add_globals_table(program);
    Values regions = {0}, reasons = {0};
    for (size_t i = 0; i < program->region_count; i++)
        values_add(&regions, region_row(host, &program->regions[i], i));
    for (size_t i = 0; i < program->stop_count; i++)
        values_add(&reasons, add_text(host, program->stop_reasons[i]));
    add_table(host, "be_regions", regions);
    add_table(host, "be_stop_reasons", reasons);
    add_variable(host, "be_region_count", i64_constant((int64_t)regions.count));
}

typedef struct {
    Value table;
    Values images; /* by index in the table; a null pointer for one that stays */
} Relocation;

static Value load_new_address(Value global, void *data) {
    const Relocation *relocation = data;
    for (size_t i = 0; i < relocation->images.count; i++)
        if (relocation->images.items[i] == global)
            return LLVMBuildLoad2(
                builder, pointer_type,
                build_address(relocation->table, (int64_t)(i * sizeof(GlobalTable))), "");
    return NULL;
}

static void relocate_large_globals(const Program *program) {
    Relocation relocation = {LLVMGetNamedGlobal(program->host, "be_globals"), {0}};
    for (unsigned i = 0; i < program->global_count; i++)
        values_add(&relocation.images,
                   LLVMGetAggregateElement(
                       LLVMGetAggregateElement(LLVMGetInitializer(relocation.table), i), 2));
    FOR_EACH (function, defined_functions_of(program->host))
        replace_globals_in(function, load_new_address, &relocation);

    /* The runtime pins all writable data. A pointer to any constant may be passed to a region. */
    FOR_EACH (global, globals_of(program->host))
        if (is_ordinary_variable(global) || is_vtable(global))
            LLVMSetGlobalConstant(global, values_have(relocation.images, global));
    FOR_EACH (image, relocation.images) {
        if (!LLVMIsAGlobalVariable(image))
            continue;
        make_internal(image);
        if (LLVMIsNull(LLVMGetInitializer(image))) {
            LLVMReplaceAllUsesWith(image, LLVMConstNull(pointer_type));
            LLVMDeleteGlobal(image);
        }
    }
}

/* Large local arrays go to managed memory. The small ones of a function with a region move too, so
 * that the runtime knows their extents. Within a region, variables are private and stay. */
static void move_host_arrays(Module host) {
    Values in_regions = {0};
    FOR_EACH (function, defined_functions_of(host))
        if (starts_with(name_of(function), "be_region_") ||
            starts_with(name_of(function), "be_traced_"))
            add_with_callees(&in_regions, function);
    FOR_EACH (function, defined_functions_of(host)) {
        bool has_region = calls_in(function, "be_fork").count > 0;
        if (values_have(in_regions, function) && !has_region)
            continue;
        Values chosen = {0};
        locals_gather(function);
        FOR_EACH (variable, instructions_of(function))
            if (LLVMIsAAllocaInst(variable) &&
                (local_bytes(variable) >= LEAST_MANAGED_BYTES ||
                 (has_region &&
                  LLVMGetTypeKind(LLVMGetAllocatedType(variable)) == LLVMArrayTypeKind)))
                values_add(&chosen, variable);
        locals_move(function, chosen, "be_host_stack");
    }
}

LLVMTargetMachineRef host_machine(Module module, const char *processor) {
    bool is_native = strcmp(processor, "native") == 0;
    FOR_EACH (function, defined_functions_of(module))
        remove_attributes(function, "target-cpu target-features tune-cpu");
    return target_machine(LLVMGetTarget(module), is_native ? LLVMGetHostCPUName() : processor,
                          is_native ? LLVMGetHostCPUFeatures() : "");
}

/* Data moves after the optimiser has run, so that it still knows which arrays are distinct. */
void host_write(const Program *program, const char *processor, const char *folder) {
    LLVMTargetMachineRef cpu = host_machine(program->host, processor);
    run_passes(program->host, "default<O3>", cpu);
    move_host_arrays(program->host);
    relocate_large_globals(program);
    emit_file(program->host, cpu, LLVMObjectFile, format_text("%s/host-%s.o", folder, processor));
}
