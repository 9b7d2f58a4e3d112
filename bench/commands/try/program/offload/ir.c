#include "ir.h"

#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

LLVMContextRef context;
LLVMBuilderRef builder;
Type void_type, bool_type, i8_type, i32_type, i64_type, pointer_type;

/* Warnings are about our own mixing of modules, and no use to the user. */
static void on_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *unused) {
    (void)unused;
    if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        die("%s", LLVMGetDiagInfoDescription(diagnostic));
}

void ir_start(void) {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
    LLVMInitializeAllAsmPrinters();
    LLVMInitializeAllAsmParsers();
    context = LLVMContextCreate();
    LLVMContextSetDiagnosticHandler(context, on_diagnostic, NULL);
    builder = LLVMCreateBuilderInContext(context);
    void_type = LLVMVoidTypeInContext(context);
    bool_type = LLVMInt1TypeInContext(context);
    i8_type = LLVMInt8TypeInContext(context);
    i32_type = LLVMInt32TypeInContext(context);
    i64_type = LLVMInt64TypeInContext(context);
    pointer_type = LLVMPointerTypeInContext(context, 0);
}

void die(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _Exit(EXIT_FAILURE);
}

char *format_text(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        die("out of memory");
    return text;
}

/* The room doubles whenever the count is a power of two. */
void *grow(void *array, size_t count, size_t element_bytes) {
    if ((count & (count - 1)) == 0)
        array = reallocarray(array, count ? 2 * count : 1, element_bytes);
    if (!array)
        die("out of memory");
    memset((char *)array + count * element_bytes, 0, element_bytes);
    return array;
}

bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool is_listed(const char *word, const char *list) {
    size_t length = strlen(word);
    for (const char *at = list; length > 0 && (at = strstr(at + 1, word));)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

void values_add(Values *list, Value value) {
    list->items = grow(list->items, list->count, sizeof(Value));
    list->items[list->count++] = value;
}

bool values_have(Values list, Value value) {
    FOR_EACH (item, list)
        if (item == value)
            return true;
    return false;
}

void map_add(ValueMap *map, Value key, Value value) {
    values_add(&map->keys, key);
    values_add(&map->values, value);
}

Value *map_find(ValueMap map, Value key) {
    for (size_t i = 0; i < map.keys.count; i++)
        if (map.keys.items[i] == key)
            return &map.values.items[i];
    return NULL;
}

Values functions_of(Module module) {
    Values list = {0};
    for (Value next = LLVMGetFirstFunction(module); next; next = LLVMGetNextFunction(next))
        values_add(&list, next);
    return list;
}

Values defined_functions_of(Module module) {
    Values list = {0};
    FOR_EACH (function, functions_of(module))
        if (!LLVMIsDeclaration(function))
            values_add(&list, function);
    return list;
}

Values globals_of(Module module) {
    Values list = {0};
    for (Value next = LLVMGetFirstGlobal(module); next; next = LLVMGetNextGlobal(next))
        values_add(&list, next);
    return list;
}

Values instructions_of(Value function) {
    Values list = {0};
    for (Block block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
        for (Value next = LLVMGetFirstInstruction(block); next; next = LLVMGetNextInstruction(next))
            values_add(&list, next);
    return list;
}

Values users_of(Value value) {
    Values list = {0};
    for (LLVMUseRef use = value ? LLVMGetFirstUse(value) : NULL; use; use = LLVMGetNextUse(use))
        values_add(&list, LLVMGetUser(use));
    return list;
}

Values arguments_of(Value call) {
    Values arguments = {0};
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        values_add(&arguments, LLVMGetOperand(call, i));
    return arguments;
}

Values calls_in(Value function, const char *callee) {
    Values list = {0};
    FOR_EACH (instruction, instructions_of(function))
        if (strcmp(callee_name(instruction), callee) == 0)
            values_add(&list, instruction);
    return list;
}

Value call_in_block(Block block, const char *callees) {
    for (Value at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
        if (is_listed(callee_name(at), callees))
            return at;
    return NULL;
}

void add_with_callees(Values *functions, Value function) {
    if (!LLVMIsAFunction(function) || LLVMIsDeclaration(function) ||
        values_have(*functions, function))
        return;
    values_add(functions, function);
    FOR_EACH (instruction, instructions_of(function))
        if (is_call(instruction))
            add_with_callees(functions, LLVMGetCalledValue(instruction));
}

const char *name_of(Value value) {
    size_t length = 0;
    const char *name = LLVMGetValueName2(value, &length);
    return length > 0 ? name : "";
}

void set_name(Value value, const char *name) {
    LLVMSetValueName2(value, name, strlen(name));
}

bool is_call(Value instruction) {
    return LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction);
}

const char *callee_name(Value instruction) {
    Value callee = is_call(instruction) ? LLVMIsAFunction(LLVMGetCalledValue(instruction)) : NULL;
    return callee ? name_of(callee) : "";
}

Value function_of(Value instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

Module module_of(Value instruction) {
    return LLVMGetGlobalParent(function_of(instruction));
}

int64_t bytes_of(Module module, Type type) {
    return (int64_t)LLVMABISizeOfType(LLVMGetModuleDataLayout(module), type);
}

unsigned real_bits(Type type) {
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMFloatTypeKind ? 32 : kind == LLVMDoubleTypeKind ? 64 : 0;
}

Value base_of(Value pointer) {
    while (LLVMIsAGetElementPtrInst(pointer) ||
           (LLVMIsAConstantExpr(pointer) && LLVMGetConstOpcode(pointer) == LLVMGetElementPtr))
        pointer = LLVMGetOperand(pointer, 0);
    return pointer;
}

bool constant_offset_of(Value address_arithmetic, int64_t *offset) {
    Module module = module_of(address_arithmetic);
    Type type = LLVMGetGEPSourceElementType(address_arithmetic);
    *offset = 0;
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(address_arithmetic); i++) {
        Value operand = LLVMGetOperand(address_arithmetic, i);
        if (!LLVMIsAConstantInt(operand))
            return false;
        int64_t index = LLVMConstIntGetSExtValue(operand);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            *offset += (int64_t)LLVMOffsetOfElement(LLVMGetModuleDataLayout(module), type,
                                                    (unsigned)index);
            type = LLVMStructGetTypeAtIndex(type, (unsigned)index);
        } else {
            type = i > 1 ? LLVMGetElementType(type) : type;
            *offset += index * bytes_of(module, type);
        }
    }
    return true;
}

bool is_lifetime_marker(Value instruction) {
    return starts_with(callee_name(instruction), "llvm.lifetime.");
}

bool is_multiply_add(Value instruction) {
    return starts_with(callee_name(instruction), "llvm.fmuladd.") ||
           starts_with(callee_name(instruction), "llvm.fma.");
}

unsigned input_count(Value instruction) {
    return is_call(instruction) ? LLVMGetNumArgOperands(instruction)
                                : (unsigned)LLVMGetNumOperands(instruction);
}

Value i32_constant(int64_t value) {
    return LLVMConstInt(i32_type, (unsigned long long)value, true);
}

Value i64_constant(int64_t value) {
    return LLVMConstInt(i64_type, (unsigned long long)value, true);
}

Value text_constant(const char *text) {
    return LLVMConstStringInContext2(context, text, strlen(text), false);
}

Value add_variable(Module module, const char *name, Value initial) {
    Value variable = LLVMAddGlobal(module, LLVMTypeOf(initial), name);
    LLVMSetInitializer(variable, initial);
    if (!*name)
        LLVMSetLinkage(variable, LLVMPrivateLinkage);
    return variable;
}

Value variable_named(Module module, const char *name, Type type) {
    Value variable = LLVMGetNamedGlobal(module, name);
    return variable ? variable : LLVMAddGlobal(module, type, name);
}

void build_before(Value instruction) {
    LLVMPositionBuilderBefore(builder, instruction);
}

void build_after(Value instruction) {
    build_before(LLVMGetNextInstruction(instruction));
}

void build_at_end(Block block) {
    LLVMPositionBuilderAtEnd(builder, block);
    LLVMSetCurrentDebugLocation2(builder, NULL);
}

void build_at_start(Value function) {
    build_before(LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function)));
}

Value build_local(Value function, Type type) {
    Block entry = LLVMGetEntryBasicBlock(function);
    LLVMPositionBuilder(builder, entry, LLVMGetFirstInstruction(entry));
    return LLVMBuildAlloca(builder, type, "");
}

Value build_address(Value base, int64_t offset) {
    return LLVMBuildInBoundsGEP2(builder, i8_type, base, (Value[]){i64_constant(offset)}, 1, "");
}

Value build_call_of(Value function, Value *arguments, size_t count) {
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, arguments,
                          (unsigned)count, "");
}

Value build_call(const char *name, Type result, ...) {
    enum { MAX_ARGUMENTS = 8 };
    Value arguments[MAX_ARGUMENTS];
    Type types[MAX_ARGUMENTS];
    unsigned count = 0;
    va_list list;
    va_start(list, result);
    for (; (arguments[count] = va_arg(list, Value)); count++)
        types[count] = LLVMTypeOf(arguments[count]);
    va_end(list);

    Module module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    Type type = LLVMFunctionType(result, types, count, false);
    Value function = LLVMGetNamedFunction(module, name);
    Value call =
        LLVMBuildCall2(builder, type, function ? function : LLVMAddFunction(module, name, type),
                       arguments, count, "");
    /* C passes a bool as a whole byte. */
    unsigned extend = LLVMGetEnumAttributeKindForName("zeroext", strlen("zeroext"));
    for (unsigned i = 0; i < count; i++)
        if (types[i] == bool_type)
            LLVMAddCallSiteAttribute(call, i + 1, LLVMCreateEnumAttribute(context, extend, 0));
    return call;
}

/* It returns nothing, and the builder is left in its first block. */
Value add_function(Module module, const char *name, Type *parameters, size_t count) {
    Value function = LLVMAddFunction(
        module, name, LLVMFunctionType(void_type, parameters, (unsigned)count, false));
    build_at_end(LLVMAppendBasicBlockInContext(context, function, ""));
    return function;
}

void replace_instruction(Value old, Value replacement) {
    LLVMReplaceAllUsesWith(old, replacement);
    LLVMInstructionEraseFromParent(old);
}

void add_attribute(Value function, const char *name) {
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, (unsigned)LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(context, kind, 0));
}

void remove_attributes(Value function, const char *names) {
    unsigned index = (unsigned)LLVMAttributeFunctionIndex;
    for (size_t length = 0; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        unsigned kind = LLVMGetEnumAttributeKindForName(names, length);
        if (kind)
            LLVMRemoveEnumAttributeAtIndex(function, index, kind);
        else
            LLVMRemoveStringAttributeAtIndex(function, index, names, (unsigned)length);
    }
}

void make_internal(Value global) {
    LLVMSetComdat(global, NULL);
    LLVMSetVisibility(global, LLVMDefaultVisibility);
    LLVMSetLinkage(global, LLVMInternalLinkage);
}

static unsigned metadata_kind(const char *name) {
    return LLVMGetMDKindIDInContext(context, name, (unsigned)strlen(name));
}

void set_metadata(Value instruction, const char *name, LLVMMetadataRef *items, size_t count) {
    LLVMSetMetadata(instruction, metadata_kind(name),
                    LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, items, count)));
}

void add_mark(Value instruction, const char *name) {
    set_metadata(instruction, name, NULL, 0);
}

bool has_mark(Value instruction, const char *name) {
    return LLVMGetMetadata(instruction, metadata_kind(name));
}

Module module_read(const char *path) {
    LLVMMemoryBufferRef bytes = NULL;
    Module module = NULL;
    char *cause = NULL;
    if (LLVMCreateMemoryBufferWithContentsOfFile(path, &bytes, &cause) ||
        LLVMParseBitcodeInContext2(context, bytes, &module))
        die("cannot read %s: %s", path, cause ? cause : "it is not LLVM's bitcode");
    LLVMDisposeMemoryBuffer(bytes);
    return module;
}

void module_link(Module module, Module added) {
    if (LLVMLinkModules2(module, added))
        die("the program's parts do not link");
}

void module_verify(Module module, const char *stage) {
    char *cause = NULL;
    if (LLVMVerifyModule(module, LLVMReturnStatusAction, &cause))
        die("internal error after %s: %.2000s", stage, cause);
}

LLVMTargetMachineRef target_machine(const char *triple, const char *cpu, const char *features) {
    LLVMTargetRef target = NULL;
    char *cause = NULL;
    if (LLVMGetTargetFromTriple(triple, &target, &cause))
        die("this LLVM cannot compile for %s: %s", triple, cause);
    return LLVMCreateTargetMachine(target, triple, cpu, features, LLVMCodeGenLevelAggressive,
                                   LLVMRelocPIC, LLVMCodeModelDefault);
}

void run_passes(Module module, const char *passes, LLVMTargetMachineRef machine) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    bool is_for_gpu = starts_with(LLVMGetTarget(module), "nvptx");
    LLVMPassBuilderOptionsSetLoopVectorization(options, !is_for_gpu);
    LLVMPassBuilderOptionsSetSLPVectorization(options, !is_for_gpu);
    LLVMErrorRef error = LLVMRunPasses(module, passes, machine, options);
    if (error)
        die("internal error in LLVM's passes: %s", LLVMGetErrorMessage(error));
    LLVMDisposePassBuilderOptions(options);
}

/* The file appears only when it is whole. */
void emit_file(Module module, LLVMTargetMachineRef machine, LLVMCodeGenFileType kind,
               const char *path) {
    char *cause = NULL, *draft = format_text("%s.part", path);
    if (LLVMTargetMachineEmitToFile(machine, module, draft, kind, &cause) ||
        rename(draft, path) != 0)
        die("cannot write %s: %s", path, cause ? cause : "it cannot be renamed");
    free(draft);
}
